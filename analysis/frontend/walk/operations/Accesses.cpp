#include "analysis/frontend/walk/operations/Accesses.h"

#include "analysis/frontend/walk/operations/IndexLists.h"
#include "analysis/frontend/walk/values/Handles.h"
#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

/// The keys of the members of `type`, if it is a base of the class at the place.
static std::optional<std::set<std::int64_t>> membersOfBase(Memory &memory, const Lvalue &place, QualType type) {
  const CXXRecordDecl *base = type->getAsCXXRecordDecl(),
                      *whole = base ? memory.typeOf(place)->getAsCXXRecordDecl() : nullptr;
  if (!whole || !whole->hasDefinition() || !whole->isDerivedFrom(base)) return std::nullopt;
  std::set<std::int64_t> keys;
  const auto add = [&](const CXXRecordDecl *record) {
    for (const FieldDecl *field : record->fields()) keys.insert(keyOf(field));
    return true;
  };
  add(base), base->forallBases(add);
  return keys;
}

static const PathStep *lastSubscriptOf(const Lvalue &place) {
  for (const PathStep &step : llvm::reverse(place.path))
    if (!step.field) return &step;
  return nullptr;
}

Accesses::Accesses(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, EarlierValues &earlier,
                   CallStack &stack, Assumptions &assumptions, Recorder &recorder, Environment &environment,
                   Branches &branches, Arithmetic &arithmetic, FixedMemory &invariants, BufferSwaps &swaps)
    : memory(memory), symbols(memory.symbols), fixpoint(fixpoint), point(point), earlier(earlier), stack(stack),
      assumptions(assumptions), recorder(recorder), environment(environment), branches(branches),
      arithmetic(arithmetic), invariants(invariants), swaps(swaps) {}

Value Accesses::load(const Value &pointer, QualType type, const Expr *lvalue) {
  if (!isFollowed(pointer, lvalue) || pointer.places.empty()) return memory.unknown(type);
  const auto loadRedirected = [&](const Value &redirected) { return load(redirected, type, lvalue); };
  if (const auto value = swaps.loadExchanged(pointer, type, lvalue, loadRedirected)) return *value;
  assumptions.commit(pointer.needs, point.here());
  std::optional<Value> result;
  isl::set covered;
  for (const Lvalue &place : pointer.places) {
    const bool touched =
        touch(place, type, false, lvalue, pointer.places.size() == 1 || environment.isExact(pointer)) != nullptr;
    Value value = loadFrom(place, type, lvalue);
    if (const auto keys = membersOfBase(memory, place, type))
      value.members.remove_if([&](const Value::Member &member) { return !keys->contains(member.key); });
    // The guard looks after the tables of rows.
    const bool isRow = value.places.size() == 1 && memory[value.places[0].object].kind == Object::Kind::Rows;
    recorder.trace().readsRows |= isRow;
    if (touched && isRow && !environment.isTracked(place.object))
      recorder.trace().touches.pop_back();
    else if (touched)
      value.loadedBy = count(recorder.trace().touches) - 1;
    if (pointer.places.size() == 1) return value;
    const isl::set where = lift(*place.where, point.rank());
    covered = result ? covered : where;
    result = result ? branches.merge(*result, covered, value, where) : value;
    covered = covered.unite(where);
  }
  result->loadedBy = -1;
  return result->kind == Value::Kind::Unknown ? memory.unknown(type) : *result;
}

void Accesses::store(const Value &pointer, const Value &value, QualType type, const Expr *lvalue) {
  if (!isFollowed(pointer, lvalue) || swaps.storeExchanged(pointer, value, type, lvalue)) return;
  assumptions.commit(pointer.needs, point.here());
  const bool certain = pointer.places.size() == 1 || environment.isExact(pointer);
  for (const Lvalue &place : pointer.places) {
    const Touch *made = touch(place, type, true, lvalue, certain);
    const bool isExactPlace =
        std::ranges::all_of(place.path, [&](const PathStep &step) { return symbols.isExact(step.index); });
    if (made && certain && isExactPlace) point.flow.written.emplace_back(place, made->may);
    const bool tracked = environment.isTracked(place.object);
    // What a variable points to when the region ends can be reached through it.
    const Object &object = memory[place.object];
    const bool lasts = object.kind == Object::Kind::Outer && (object.lifetime.liveOut || object.lifetime.repeated);
    if (made && !object.isOfRegion()) recorder.noteAddresses(value);
    if (made || lasts) environment.noteEscape(value, tracked && !lasts ? std::optional(place.object) : std::nullopt);
    if (!environment.hasKnownValue(place.object)) continue;
    Value whole = value;
    if (const auto keys = membersOfBase(memory, place, type)) {
      whole = lookUp(environment.valueOf(place.object), place.path, memory.typeOf(place));
      for (const std::int64_t key : *keys) whole.member(key) = value.find(key) ? *value.find(key) : Value();
    }
    environment.assign(place, whole, pointer.places.size() == 1);
  }
}

Value Accesses::memberOf(Value pointer, const FieldDecl &field, const Expr *at) {
  // The elements of a container must not get a second name through its insides, as `std::get` would give them.
  if (knownAs(memory.context.getCanonicalTagType(field.getParent())) == Known::Array) return pointer;
  if (llvm::any_of(pointer.places,
                   [&](const Lvalue &place) { return knownAs(memory.typeOf(place)) == Known::Vector; }) &&
      memory.context.getSourceManager().isInSystemHeader(field.getLocation()))
    return {};
  for (Lvalue &place : pointer.places) place.path.push_back(memory.stepTo(field, memory.typeOf(place)));
  if (std::ranges::any_of(pointer.places, [](const Lvalue &place) { return place.path.back().isCast; })) return {};
  return field.getType()->isReferenceType() ? load(pointer, field.getType(), at) : pointer;
}

/// How many entries of a table the subscripts choose among, going by its first row.
static std::int64_t choicesIn(const Value &table, llvm::ArrayRef<PathStep> path) {
  if (path.empty() || table.members.empty()) return 1;
  const bool varies = !path.front().field && !path.front().index.constant();
  return (varies ? std::ssize(table.members) : 1) * choicesIn(table.members.front().value, path.drop_front());
}

Value Accesses::lookUp(const Value &whole, llvm::ArrayRef<PathStep> path, QualType type) {
  if (path.empty())
    return whole.kind == Value::Kind::Unknown && !type->isRealFloatingType() ? memory.unknown(type) : whole;
  const PathStep &step = path.front();
  if (step.isCast || whole.kind != Value::Kind::Aggregate ||
      (step.field && (step.field->isBitField() || step.field->getParent()->isUnion())))
    return memory.unknown(type);
  if (const auto key = step.field ? keyOf(step.field) : step.index.constant())
    return whole.find(*key) ? lookUp(*whole.find(*key), path.drop_front(), type) : memory.unknown(type);
  if (!symbols.isLinear(step.index) || choicesIn(whole, path) > limits::TableChoices ||
      !(type->isIntegralOrEnumerationType() || type->isPointerType() || type->isRecordType()))
    return memory.unknown(type);

  // A small table: each value at the instances that may pick it.
  const isl::map picks = symbols.range(step.index, point.rank());
  const std::int64_t length = whole.number.constant().value_or(0);
  std::vector<std::pair<Value, isl::set>> entries;
  for (std::int64_t i = 0; i < length; i++) {
    const Value entry =
        whole.find(i) ? arithmetic.settle(lookUp(*whole.find(i), path.drop_front(), type)) : memory.unknown(type);
    const isl::set where = call(isl_map_fix_si, picks, isl_dim_out, 0, i).domain();
    const auto same = std::ranges::find(entries, entry, [](const auto &old) -> const Value & { return old.first; });
    if (same == entries.end())
      entries.emplace_back(entry, where);
    else
      same->second = same->second.unite(where).coalesce();
  }
  if (entries.empty()) return memory.unknown(type);
  if (entries[0].first.isInteger()) {
    std::vector<Alternative> alternatives;
    Value result = Value::of(0);
    for (const auto &[entry, where] : entries) {
      alternatives.push_back({where, entry.number});
      result = result.needing(entry);
    }
    result.number = symbols.choice(alternatives, point.rank());
    return result;
  }
  auto [result, covered] = entries[0];
  for (const auto &[entry, where] : llvm::drop_begin(entries)) {
    result = branches.merge(result, covered, entry, where);
    covered = covered.unite(where);
  }
  return result;
}

void Accesses::touchRun(const Value &pointer, const std::optional<Polynomial> &bytes, bool isWrite, const Expr *at) {
  assumptions.commit(pointer.needs, point.here());
  for (Lvalue place : pointer.places) {
    const bool sure = bytes && symbols.isExact(*bytes) && pointer.places.size() == 1 && point.flow.certain;
    if (!place.path.empty()) place.path.back().mention = {};
    if (Touch *made = touch(place, memory.typeOf(place), isWrite, at, sure)) {
      if (isWrite && place.mayLeaveMember(bytes)) invariants.noteWrite({place.object, {}});
      made->bytes = bytes;
      made->anywhere = !bytes;
      if (isWrite && sure) made->written = made->may;
    }
    if (isWrite && environment.hasKnownValue(place.object)) environment.assign({place.object}, {}, false);
  }
}

bool Accesses::isFollowed(const Value &pointer, const Expr *at) {
  if (!pointer.isPointer() && !point.flow.dead && !invariants.lastUnreadable().empty())
    recorder.refuse(at,
                    "'" + memory.source.spell(at) + "' needs a pointer from '" + invariants.lastUnreadable() +
                        "', which the loops follow only where data says so, and which may not be valid otherwise",
                    {{memory.source.locate(at), "copy that pointer to a local variable before the region"}});
  else if (!pointer.isPointer() && !point.flow.dead)
    recorder.refuse(at, "cannot tell which array '" + memory.source.spell(at) + "' is part of",
                    {{memory.source.locate(at),
                      "a pointer has to be set before the region, be an offset from such a pointer, or be a "
                      "row of a table that the region does not change"}});
  return pointer.isPointer();
}

Touch *Accesses::touch(const Lvalue &place, QualType type, bool isWrite, const Expr *lvalue, bool certain) {
  const Object &object = memory[place.object];
  if (type.isVolatileQualified() && object.kind != Object::Kind::Private) {
    recorder.addEffect(lvalue, "the volatile access to '" + namesOf(memory, place).front() + "'");
    recorder.addHostOnly(lvalue, "a volatile access");
  }
  if (object.kind == Object::Kind::Private || environment.isSubstituted(place.object)) return nullptr;
  swaps.checkNotExchanged(place, lvalue);
  if (!isWrite && object.isConstant && !isArray(object.type) && !object.type->isRecordType()) return nullptr;
  const isl::set may = place.where ? point.flow.may.intersect(lift(*place.where, point.rank())) : point.flow.may;
  Touch made = {place,
                type,
                isWrite,
                lvalue,
                stack.anchor(lvalue),
                may,
                may.space().universe_set().complement(),
                certain && point.flow.certain};
  made.positive = point.flow.positive;
  if (isWrite) {
    recorder.noteWrite();
    invariants.noteWrite(Part::of(place));
  } else {
    for (const auto &[other, where] : point.flow.written)
      if (other.contains(place)) made.written = made.written.unite(where);
  }
  return &recorder.trace().touches.emplace_back(std::move(made));
}

Value Accesses::loadFrom(const Lvalue &place, QualType type, const Expr *lvalue) {
  const Object &object = memory[place.object];
  if (environment.isTracked(place.object)) {
    const bool isOpen = type.isVolatileQualified() || fixpoint.escaped.contains(place.object);
    const Value value = isOpen ? memory.unknown(type) : lookUp(environment.valueOf(place.object), place.path, type);
    if (environment.isSubstituted(place.object) && !point.flow.assigned.contains(place.object) &&
        !environment.isExact(value))
      environment.moveToMemory(place.object);
    return value;
  }
  if (environment.hasKnownValue(place.object) && point.flow.values.contains(place.object) && place.path.empty() &&
      !fixpoint.escaped.contains(place.object))
    return {.range = point.flow.values[place.object].range};
  const auto readsHolder = [&](const LvalueText &spelling) {
    if (!recorder.trace().touches.empty() && recorder.trace().touches.back().lvalue == lvalue &&
        recorder.trace().touches.back().place == place)
      recorder.trace().touches.back().holder = memory.holderOf(place, type, spelling);
  };
  const bool isTable = object.declaration && object.isConstant && !object.isIndexed() &&
                       (isArray(object.type) || object.type->isRecordType());
  if (const auto table = isTable ? earlier.initializerOf(*object.declaration) : std::nullopt) {
    const auto isFixed = [&](const PathStep &step) { return symbols.isInvariant(step.index); };
    const Value entry = lookUp(*table, place.path, type);
    if (entry.isInteger() || entry.isPointer() ||
        (entry.kind == Value::Kind::Aggregate && !std::ranges::all_of(place.path, isFixed))) {
      // A view is no variable of the model, so it can go wherever its array goes.
      if (const auto spelling =
              std::ranges::all_of(place.path, &PathStep::field) ? invariants.spellIfInvariant(place) : std::nullopt)
        readsHolder(*spelling);
      return entry;
    }
  }

  const bool isElement = !place.path.empty() && !place.path.back().field;
  const bool isRow = isHandle(type) && isElement && !type->isFunctionPointerType() &&
                     ((object.isIndexed() && count(place.path) == object.tables + 1) ||
                      !place.path.back().index.constant() || contains(fixpoint.indexedTables, Part::of(place)));
  const PathStep *picker = lastSubscriptOf(place);
  const bool isMemberRow = isHandle(type) && !isElement && picker && !type->isFunctionPointerType() &&
                           (!symbols.isInvariant(picker->index) || contains(fixpoint.indexedTables, Part::of(place)));
  if (isRow || isMemberRow)
    if (const Value row = loadRow(place, type); row.isPointer()) return row;
  // An element that is no integer has no use in the model.
  const bool inArray =
      std::ranges::any_of(place.path, [](const PathStep &step) { return !step.field && !step.type->isRecordType(); });
  if (inArray && type->isRealFloatingType()) return {};
  const auto spelling = type.isVolatileQualified() ? std::nullopt : invariants.spellIfInvariant(place);
  if (!spelling) {
    const Value entry = fixpoint.splitsTables ? loadFromSmallTable(place, type) : memory.unknown(type);
    const auto index = entry.isInteger() && !symbols.isExact(entry.number)
                           ? loadFromIndexList(memory, fixpoint, point, invariants, place, type)
                           : std::nullopt;
    return index ? Value::of(*index) : entry;
  }
  readsHolder(*spelling);
  Value value = valueAt(memory, place, type, *spelling);
  if (knownAs(type) == Known::Vector && place.path.empty() && object.lifetime.allocation)
    value.number = earlier.sizeAsDeclared(*object.declaration).value_or(value.number);
  const bool isOwnersSize = value.isInteger() && object.kind == Object::Kind::Outer && object.lifetime.allocation &&
                            place.path.size() == 1 && place.path[0].field;
  if (const auto sizes = isOwnersSize ? earlier.initializerOf(*object.declaration) : std::nullopt)
    if (const Value *size = sizes->find(keyOf(place.path[0].field)); size && symbols.isInvariant(size->number))
      value.number = size->number;
  return value;
}

/// An integer whose subscript takes only a few values is one of as many parameters.
Value Accesses::loadFromSmallTable(const Lvalue &place, QualType type) {
  constexpr int MostEntries = 9;
  const auto varies = [&](const PathStep &step) { return !symbols.isInvariant(step.index); };
  const auto step = std::ranges::find_if(place.path, varies);
  const bool isCandidate = step != place.path.end() && integerType(memory.context, type) && !type.isVolatileQualified();
  const auto index = isCandidate ? symbols.affine(step->index, point.rank()) : std::nullopt;
  if (!index) return memory.unknown(type);
  const isl::set values = call(isl_map_from_pw_aff, *index).intersect_domain(point.here()).range();
  const isl::val least = values.dim_min_val(0), greatest = values.dim_max_val(0);
  if (!least.is_int() || !greatest.is_int() || greatest.sub(least).ge(MostEntries)) return memory.unknown(type);
  std::vector<Alternative> entries;
  for (std::int64_t number = least.num_si(); number <= greatest.num_si(); number++) {
    const isl::set where = index->eq_set(constant(point.rank(), number));
    if (where.is_disjoint(point.here())) continue;
    const llvm::SaveAndRestore there(point.flow.may, point.flow.may.intersect(where));
    Lvalue entry = place;
    entry.path[step - place.path.begin()].index = number;
    const auto spelling = invariants.spellIfInvariant(entry);
    if (!spelling) return memory.unknown(type);
    entries.push_back({where, valueAt(memory, entry, type, *spelling).number});
  }
  return Value::of(symbols.choice(entries, point.rank()));
}

Value Accesses::loadRow(const Lvalue &place, QualType type) {
  const Part part = Part::of(place);
  invariants.noteTable(part);
  const auto rows = rowsOf(memory, place, type);
  if (!rows || invariants.isWritten(part)) return {};
  invariants.assumeUnwritten(part);
  const Object &object = memory[*rows];
  const PathStep *end = lastSubscriptOf(place) + 1;
  Lvalue row = {*rows, {end - object.tables, end}, {}, place.where};
  row.path.back().type = type;
  for (PathStep &step : row.path) step.mention = {};
  Value pointer = Value::of(row.then({.stride = memory.sizeOf(object.type), .type = object.type}));
  if (knownAs(type) == Known::Vector) {
    const auto spelling = invariants.spellIfInvariant(place);
    pointer.number = spelling ? valueAt(memory, place, type, *spelling).number : symbols.data();
    if (!spelling) rowsBySize[pointer.number] = *rows;
  }
  return pointer;
}

std::optional<int> Accesses::rowsWithLength(const Polynomial &length) const {
  const auto rows = rowsBySize.find(length);
  return rows == rowsBySize.end() ? std::nullopt : std::optional(rows->second);
}

} // namespace loopweave::walk
