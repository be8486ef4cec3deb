// The evaluator's pointers, loads and stores.
#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {
namespace {

bool isScalar(QualType type) {
  return type->isIntegralOrEnumerationType() || type->isPointerType() || knownAs(type) == Known::Iterator;
}

void forgetMentions(Value &value) {
  for (Lvalue &place : value.places)
    for (std::size_t length = 0; length <= place.path.size(); length++) place.mentionAt(length) = {};
  for (Value::Member &member : value.members) forgetMentions(member.value);
}

} // namespace

bool Evaluator::isTracked(int index) {
  const Object &object = memory[index];
  if (object.kind != Object::Kind::Outer) return !object.isIndexed();
  return outerCounters.contains(index) || object.standsFor ||
         (object.declaration && !object.handle && object.lifetime.exclusive && isScalar(object.type) &&
          !object.type.isVolatileQualified() && memory.isModifiedInRegion(*object.declaration));
}

bool Evaluator::isSubstituted(int object) {
  if (memory[object].kind != Object::Kind::Outer) return substitutedLocals.contains(object);
  return isTracked(object) && !fixpoint.inMemory.contains(object);
}

bool Evaluator::isExact(const Value &value) {
  if (value.isInteger()) return symbols.isExact(value.number);
  isl::set covered = universe(rank()).complement();
  return value.isPointer() && std::ranges::all_of(value.places, [&](const Lvalue &place) {
           const isl::set where = lift(place.where.value_or(universe(0)), rank());
           const bool alone = covered.is_disjoint(where);
           covered = covered.unite(where);
           const Object::Kind kind = memory[place.object].kind;
           return alone && kind != Object::Kind::Local && kind != Object::Kind::Private &&
                  std::ranges::all_of(place.path,
                                      [&](const PathStep &step) { return symbols.isExact(step.index * step.stride); });
         });
}

void Evaluator::moveToMemory(int object) {
  if (!fixpoint.inMemory.contains(object))
    fixpoint.widenings.emplace_back([object](FixpointState &all) { all.inMemory.insert(object); });
}

bool Evaluator::hasEscaped(int object) {
  const auto isLost = [&](const VarDecl *view) {
    const auto own = memory.outer(*view);
    return !own || memory.opaqueHandles.contains(view) || fixpoint.escaped.contains(*own);
  };
  return fixpoint.escaped.contains(object) || std::ranges::any_of(memory[object].views, isLost) ||
         (memory[object].handle && hasEscaped(memory[object].handle->object));
}

bool Evaluator::leadsToPrivate(const Value &value) {
  return std::ranges::any_of(value.members,
                             [&](const Value::Member &member) { return leadsToPrivate(member.value); }) ||
         std::ranges::any_of(value.places, [&](const Lvalue &place) {
           const Object &object = memory[place.object];
           const bool isLiteral =
               object.type->isArrayType() && innermostOf(object.type)->isAnyCharacterType() && !object.declaration;
           return object.kind == Object::Kind::Private && !isLiteral;
         });
}

Value Evaluator::valueAtStart(int index) {
  const Object &object = memory[index];
  if (object.standsFor) return Value::of(*object.standsFor);
  if (object.declaration && !object.isPrivateCopy && memory.isUntouched(object))
    if (const auto first = initializerOf(*object.declaration)) return *first;
  return memory.valueAt({index}, object.type, object.spelling);
}

Value Evaluator::valueOf(int object) {
  if (flow.values.contains(object)) return flow.values[object];
  if (memory[object].kind != Object::Kind::Outer) return unknown(memory[object].type);
  return valueAtStart(object);
}

int Evaluator::declare(const VarDecl &variable, Value value) {
  const int object = memory.inner(&variable, frames.back().id, variable.getType());
  memory[object] = {.declaration = &variable,
                    .type = variable.getType(),
                    .names = {variable.getNameAsString()},
                    .location = memory.source.locate(variable.getLocation()),
                    .depth = rank()};
  substitutedLocals.erase(object);
  // A callee uses the caller's expression for its argument, but a variable outlives the text of its initializer.
  if (inText() || !isa<ParmVarDecl>(variable)) forgetMentions(value);
  if (innermostOf(variable.getType())->isRealFloatingType() && !memory.isNeverModified(variable)) value = {};
  flow.values[object] = std::move(value);
  return object;
}

Value Evaluator::initialValue(const VarDecl &variable, const Expr *initializer) {
  return initializer ? evaluate(initializer) : unknown(variable.getType());
}

Value Evaluator::advance(Value pointer, const Value &count) {
  if (!pointer.isPointer()) return {};
  // An offset of 64 bits that wraps gives the same address.
  const Value steps = !count.isInteger()                       ? Value::of(symbols.data())
                      : count.wraps && count.wraps->bits == 64 ? count
                                                               : settle(count);
  if (steps.number.isZero()) return pointer;
  for (Lvalue &place : pointer.places) {
    if (place.path.empty() || place.path.back().field) return {};
    PathStep &last = place.path.back();
    last.index = last.index + steps.number;
    if (last.index.overflowed) last.index = symbols.data();
    last.mention = {};
  }
  pointer.loadedBy = -1;
  return pointer.needing(steps);
}

Value Evaluator::firstElement(Value array, QualType type) {
  const QualType element = elementOf(type);
  for (Lvalue &place : array.places) place.path.push_back({.stride = memory.sizeOf(element), .type = element});
  array.number = constantExtent(type).value_or(0);
  return array;
}

Value Evaluator::subscript(const Value &pointer, Value index, const Expr *written) {
  if (!index.isInteger()) index = Value::of(symbols.data());
  if (index.wraps && index.wraps->bits < 64) index = settle(index);
  // Data cannot lead out of a true array.
  if (pointer.places.size() == 1 && !symbols.isExact(index.number)) {
    Lvalue array = pointer.places[0];
    const bool atStart = !array.path.empty() && !array.path.back().field && !array.path.back().isCast &&
                         array.path.back().index.isZero();
    if (atStart) array.path.pop_back();
    const bool isTrueArray =
        atStart && (!memory[array.object].isIndexed() || count(array.path) > memory[array.object].tables);
    const auto extent = isTrueArray ? constantExtent(memory.typeOf(array)) : std::nullopt;
    // The last member of a C struct often has a token length.
    if (extent && *extent > 1 && index.number.degree() == 1) {
      const isl::map inside = symbols.range(symbols.between(islValue(0), islValue(*extent - 1)), rank());
      index.number = symbols.data(symbols.range(index.number, rank()).intersect(inside));
    }
  }
  if (makesSites && written && !symbols.isExact(index.number))
    dataIntegers.push_back({index.number, written, frames.back().id});
  return advance(pointer, index);
}

Value Evaluator::reinterpret(Value pointer, QualType element) {
  if (element->isVoidType() || element->isFunctionType()) return pointer;
  for (Lvalue &place : pointer.places) {
    const QualType old = memory.typeOf(place);
    const Polynomial size = memory.sizeOf(element);
    if (context.hasSameUnqualifiedType(old, element) ||
        (old->isArrayType() && element->isArrayType() && memory.sizeOf(old) == size &&
         context.hasSameUnqualifiedType(innermostOf(old), innermostOf(element)) &&
         isArray(elementOf(old)) == isArray(elementOf(element))))
      continue;
    place.path.push_back({.stride = size, .type = element, .isCast = true});
  }
  return pointer;
}

Value Evaluator::memberOf(Value pointer, const FieldDecl &field, const Expr *at) {
  for (Lvalue &place : pointer.places) place.path.push_back(memory.stepTo(field, memory.typeOf(place)));
  if (std::ranges::any_of(pointer.places, [](const Lvalue &place) { return place.path.back().isCast; })) return {};
  return field.getType()->isReferenceType() ? load(pointer, field.getType(), at) : pointer;
}

bool Evaluator::isFollowed(const Value &pointer, const Expr *at) {
  if (!pointer.isPointer() && !flow.dead && !unreadable.empty())
    refuse(at,
           "'" + memory.source.spell(at) + "' needs a pointer from '" + unreadable +
               "', which the loops follow only where data says so, and which may not be valid otherwise",
           {{memory.source.locate(at), "copy that pointer to a local variable before the region"}});
  else if (!pointer.isPointer() && !flow.dead)
    refuse(at, "cannot tell which array '" + memory.source.spell(at) + "' is part of",
           {{memory.source.locate(at),
             "a pointer has to be set before the region, be an offset from such a pointer, or be a "
             "row of a table that the region does not change"}});
  return pointer.isPointer();
}

Touch *Evaluator::touch(const Lvalue &place, QualType type, bool isWrite, const Expr *lvalue, bool certain) {
  const Object &object = memory[place.object];
  if (type.isVolatileQualified() && object.kind != Object::Kind::Private) {
    addEffect(lvalue, "the volatile access to '" + memory.namesOf(place).front() + "'");
    addHostOnly(lvalue, "a volatile access");
  }
  if (object.kind == Object::Kind::Private || isSubstituted(place.object)) return nullptr;
  checkNotExchanged(place, lvalue);
  if (!isWrite && object.isConstant && !isArray(object.type) && !object.type->isRecordType()) return nullptr;
  const isl::set may = place.where ? flow.may.intersect(lift(*place.where, rank())) : flow.may;
  Touch made = {place,
                type,
                isWrite,
                lvalue,
                anchor(lvalue),
                may,
                may.space().universe_set().complement(),
                certain && flow.certain};
  if (isWrite) {
    changes++;
    const Part part = Part::of(place);
    if (!contains(fixpoint.written, part)) fixpoint.written.push_back(part);
    fixpoint.foundFact |=
        std::ranges::any_of(assumedUnwritten, [&](const Part &other) { return other.overlaps(part); });
  } else {
    for (const auto &[other, where] : flow.written)
      if (other.contains(place)) made.written = made.written.unite(where);
  }
  return &trace.touches.emplace_back(std::move(made));
}

void Evaluator::touchRun(const Value &pointer, const std::optional<Polynomial> &bytes, bool isWrite, const Expr *at) {
  commit(pointer.needs, here());
  for (Lvalue place : pointer.places) {
    const bool sure = bytes && symbols.isExact(*bytes) && pointer.places.size() == 1 && flow.certain;
    if (!place.path.empty()) place.path.back().mention = {};
    if (Touch *made = touch(place, memory.typeOf(place), isWrite, at, sure)) {
      made->bytes = bytes;
      made->anywhere = !bytes;
      if (isWrite && sure) made->written = made->may;
    }
    if (isWrite && isTracked(place.object)) assign({place.object}, {}, false);
  }
}

/// An element may be read before the region only where the original is sure to read it, here or elsewhere.
std::optional<std::string> Evaluator::conditionForReading(const std::string &element, bool isSure) {
  const isl::set now = here().params();
  const auto [entry, isNew] = fixpoint.reached.try_emplace(element, now.subtract(now));
  isl::set &reached = entry->second;
  if (!memory.symbols.possible(now).is_subset(reached)) {
    if (!isSure) {
      unreadable = element;
      return std::nullopt;
    }
    // Earlier uses have to get the same text.
    reached = reached.unite(now).coalesce();
    fixpoint.foundFact |= !isNew;
  }
  return formulaOf(call(isl_set_from_params, reached), memory.target.wideType);
}

std::optional<LvalueText> Evaluator::spellIfInvariant(const Lvalue &place) {
  const Part part = Part::of(place);
  if (std::ranges::any_of(fixpoint.written, [&](const Part &other) { return other.overlaps(part); }))
    return std::nullopt;
  const auto spelling = memory.spell(
      place, [&](const std::string &element) { return conditionForReading(element, flow.certain && !place.where); });
  if (spelling && !contains(assumedUnwritten, part)) assumedUnwritten.push_back(part);
  return spelling;
}

Value Evaluator::lookUp(const Value &whole, llvm::ArrayRef<PathStep> path, QualType type) {
  if (path.empty()) return whole.kind == Value::Kind::Unknown ? unknown(type) : whole;
  const PathStep &step = path.front();
  if (step.isCast || whole.kind != Value::Kind::Aggregate ||
      (step.field && (step.field->isBitField() || step.field->getParent()->isUnion())))
    return unknown(type);
  if (const auto key = step.field ? keyOf(step.field) : step.index.constant())
    return whole.find(*key) ? lookUp(*whole.find(*key), path.drop_front(), type) : unknown(type);
  if (!symbols.isLinear(step.index) ||
      !(type->isIntegralOrEnumerationType() || type->isPointerType() || type->isRecordType()))
    return unknown(type);

  // A small table: each value at the instances that may pick it.
  const isl::map picks = symbols.range(step.index, rank());
  const std::int64_t length = whole.number.constant().value_or(0);
  std::vector<std::pair<Value, isl::set>> entries;
  for (std::int64_t i = 0; i < length; i++) {
    const Value entry = whole.find(i) ? settle(lookUp(*whole.find(i), path.drop_front(), type)) : unknown(type);
    const isl::set where = call(isl_map_fix_si, picks, isl_dim_out, 0, i).domain();
    const auto same = std::ranges::find(entries, entry, [](const auto &old) -> const Value & { return old.first; });
    if (same == entries.end())
      entries.emplace_back(entry, where);
    else
      same->second = same->second.unite(where).coalesce();
  }
  if (entries.empty()) return unknown(type);
  if (entries[0].first.isInteger()) {
    std::vector<Alternative> alternatives;
    Value result = Value::of(0);
    for (const auto &[entry, where] : entries) {
      alternatives.push_back({where, entry.number});
      result = result.needing(entry);
    }
    result.number = symbols.choice(alternatives, rank());
    return result;
  }
  auto [result, covered] = entries[0];
  for (const auto &[entry, where] : llvm::drop_begin(entries)) {
    result = merge(result, covered, entry, where);
    covered = covered.unite(where);
  }
  return result;
}

Value Evaluator::loadRow(const Lvalue &place, QualType type) {
  const Part part = Part::of(place);
  if (!contains(fixpoint.indexedTables, part)) {
    fixpoint.indexedTables.push_back(part);
    fixpoint.foundFact |= contains(assumedUnwritten, part);
  }
  const auto rows = memory.rowsOf(place, type);
  if (!rows || std::ranges::any_of(fixpoint.written, [&](const Part &other) { return other.overlaps(part); }))
    return {};
  if (!contains(assumedUnwritten, part)) assumedUnwritten.push_back(part);
  const Object &object = memory[*rows];
  Lvalue row = {*rows, {place.path.end() - object.tables, place.path.end()}, {}, place.where};
  for (PathStep &step : row.path) step.mention = {};
  Value pointer = Value::of(row.then({.stride = memory.sizeOf(object.type), .type = object.type}));
  if (knownAs(type) == Known::Vector) {
    const auto spelling = spellIfInvariant(place);
    pointer.number = spelling ? memory.valueAt(place, type, *spelling).number : symbols.data();
    if (!spelling) rowsBySize[pointer.number] = *rows;
  }
  return pointer;
}

Value Evaluator::loadFrom(const Lvalue &place, QualType type, const Expr *lvalue) {
  const Object &object = memory[place.object];
  if (isTracked(place.object)) {
    const bool isOpen = type.isVolatileQualified() || fixpoint.escaped.contains(place.object);
    const Value value = isOpen ? unknown(type) : lookUp(valueOf(place.object), place.path, type);
    if (isSubstituted(place.object) && !flow.assigned.contains(place.object) && !isExact(value))
      moveToMemory(place.object);
    return value;
  }
  const auto readsHolder = [&](const LvalueText &spelling) {
    if (!trace.touches.empty() && trace.touches.back().lvalue == lvalue && trace.touches.back().place == place)
      trace.touches.back().holder = memory.holderOf(place, type, spelling);
  };
  const bool isTable = object.declaration && object.isConstant && !object.isIndexed() &&
                       (isArray(object.type) || object.type->isRecordType());
  if (const auto table = isTable ? initializerOf(*object.declaration) : std::nullopt) {
    const auto isFixed = [&](const PathStep &step) { return symbols.isInvariant(step.index); };
    const Value entry = lookUp(*table, place.path, type);
    if (entry.isInteger() || entry.isPointer() ||
        (entry.kind == Value::Kind::Aggregate && !std::ranges::all_of(place.path, isFixed))) {
      // A view is no variable of the model, so it can go wherever its array goes.
      if (const auto spelling =
              std::ranges::all_of(place.path, &PathStep::field) ? spellIfInvariant(place) : std::nullopt)
        readsHolder(*spelling);
      return entry;
    }
  }

  const bool isElement = !place.path.empty() && !place.path.back().field;
  const bool isRow = isHandle(type) && isElement && !type->isFunctionPointerType() &&
                     ((object.isIndexed() && count(place.path) == object.tables + 1) ||
                      !place.path.back().index.constant() || contains(fixpoint.indexedTables, Part::of(place)));
  if (isRow)
    if (const Value row = loadRow(place, type); row.isPointer()) return row;
  // An element that is no integer has no use in the model.
  const bool inArray =
      std::ranges::any_of(place.path, [](const PathStep &step) { return !step.field && !step.type->isRecordType(); });
  if (inArray && type->isRealFloatingType()) return {};
  const auto spelling = type.isVolatileQualified() ? std::nullopt : spellIfInvariant(place);
  if (!spelling) return unknown(type);
  readsHolder(*spelling);
  Value value = memory.valueAt(place, type, *spelling);
  if (knownAs(type) == Known::Vector && place.path.empty() && object.lifetime.allocation)
    value.number = sizeAsDeclared(*object.declaration).value_or(value.number);
  return value;
}

Value Evaluator::load(const Value &pointer, QualType type, const Expr *lvalue) {
  if (!isFollowed(pointer, lvalue) || pointer.places.empty()) return unknown(type);
  if (const auto value = loadExchanged(pointer, type, lvalue)) return *value;
  commit(pointer.needs, here());
  std::optional<Value> result;
  isl::set covered;
  for (const Lvalue &place : pointer.places) {
    const bool touched = touch(place, type, false, lvalue, pointer.places.size() == 1 || isExact(pointer)) != nullptr;
    Value value = loadFrom(place, type, lvalue);
    // The guard looks after the tables of rows.
    const bool isRow = value.places.size() == 1 && memory[value.places[0].object].kind == Object::Kind::Rows;
    trace.readsRows |= isRow;
    if (touched && isRow && !isTracked(place.object))
      trace.touches.pop_back();
    else if (touched)
      value.loadedBy = count(trace.touches) - 1;
    if (pointer.places.size() == 1) return value;
    const isl::set where = lift(*place.where, rank());
    covered = result ? covered : where;
    result = result ? merge(*result, covered, value, where) : value;
    covered = covered.unite(where);
  }
  result->loadedBy = -1;
  return result->kind == Value::Kind::Unknown ? unknown(type) : *result;
}

void Evaluator::assign(const Lvalue &place, const Value &value, bool surely) {
  const int index = place.object;
  const Object &object = memory[index];
  const Value before = valueOf(index);
  Value whole = before;
  Value *part = &whole;
  bool exact = surely;
  for (const PathStep &step : place.path) {
    const auto key = step.field ? keyOf(step.field) : step.index.constant();
    if (!key || step.isCast || (step.field && step.field->getParent()->isUnion())) {
      exact = false;
      break;
    }
    part = &part->member(*key);
  }
  *part = exact ? value : place.path.empty() ? unknown(object.type) : Value();
  part->loadedBy = -1;
  if (!place.path.empty()) whole.origin.reset();
  forgetMentions(whole);
  if (!exact) noteEscape(value, std::nullopt);
  const bool isFloating = innermostOf(object.type)->isRealFloatingType();
  if (!isFloating) flow.values[index] = whole;

  for (const auto &[loop, older] : loops)
    if (!isFloating && (object.kind == Object::Kind::Outer || older.contains(index)))
      fixpoint.foundStore |= fixpoint.storedIn[loop].insert(index).second;
  fixpoint.foundFact |= fixpoint.foundStore;
  if (!inText() || !namedOnce.contains(index) || !isSubstituted(index)) changedObjects.push_back(index);
  if (!isSubstituted(index)) return;
  trace.assigned.insert(index);
  if (surely && place.path.empty()) flow.assigned.insert(index);
}

void Evaluator::noteEscape(const Value &value, std::optional<int> into) {
  for (const Value::Member &member : value.members) noteEscape(member.value, into);
  for (const Lvalue &place : value.places) {
    const Object &object = memory[place.object];
    if (!into && fixpoint.escaped.insert(place.object).second) fixpoint.foundFact |= isTracked(place.object);
    if (isSubstituted(place.object)) moveToMemory(place.object);
    if (object.kind != Object::Kind::Local || !object.declaration) continue;
    // Its storage may move, so its address must not outlast a statement.
    const Diagnostic why = {object.location,
                            "the address of '" + object.names.back() + "' is kept in another variable"};
    for (const Frame &frame : frames)
      if (memory.findInner(object.declaration, frame.id) == place.object)
        fixpoint.widenings.emplace_back(
            [why, node = Node(object.declaration, frame.id)](FixpointState &all) { all.tied.emplace(node, why); });
  }
}

void Evaluator::store(const Value &pointer, const Value &value, QualType type, const Expr *lvalue) {
  if (!isFollowed(pointer, lvalue) || storeExchanged(pointer, value, type, lvalue)) return;
  commit(pointer.needs, here());
  const bool certain = pointer.places.size() == 1 || isExact(pointer);
  for (const Lvalue &place : pointer.places) {
    const Touch *made = touch(place, type, true, lvalue, certain);
    const bool isExactPlace =
        std::ranges::all_of(place.path, [&](const PathStep &step) { return symbols.isExact(step.index); });
    if (made && certain && isExactPlace) flow.written.emplace_back(place, made->may);
    const bool tracked = isTracked(place.object);
    // What a variable points to when the region ends can be reached through it.
    const Object &object = memory[place.object];
    const bool lasts = object.kind == Object::Kind::Outer && (object.lifetime.liveOut || object.lifetime.repeated);
    if (made || lasts) noteEscape(value, tracked && !lasts ? std::optional(place.object) : std::nullopt);
    if (tracked) assign(place, value, pointer.places.size() == 1);
  }
}

} // namespace loopweave::walk
