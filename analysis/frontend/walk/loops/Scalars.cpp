// What becomes of a variable that is declared or assigned between the loops. In order of preference it is
//  1. a binding, whose declaration is repeated before each statement that uses it;
//  2. substituted: each statement gets a copy with the value that it has there, as a formula;
//  3. a variable of the model, whose declaration is a statement;
//  4. an array of the model, whose memory the schedule provides;
//  5. tied into one statement with all that follows it in its block.
#include "analysis/frontend/lifetime/Storage.h"
#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/model/Strings.h"

#include <clang/AST/Attr.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// `type x;` declares one, and `x = y` copies it.
bool isAssignable(const ASTContext &context, QualType type) {
  if (type->isArrayType()) return type->isConstantArrayType() && isAssignable(context, elementOf(type));
  if (type->isReferenceType() || type.isVolatileQualified() || type->isVariablyModifiedType()) return false;
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return true;
  const auto *object = dyn_cast<CXXRecordDecl>(record);
  if (object && (object->isLambda() || !object->hasDefaultConstructor() || !type.isTriviallyCopyableType(context)))
    return false;
  if (record->getParentFunctionOrMethod() || !record->hasNameForLinkage()) return false;
  return std::ranges::all_of(record->fields(), [&](const FieldDecl *field) {
    return !field->getType().isConstant(context) &&
           (field->isAnonymousStructOrUnion() || isAssignable(context, field->getType()));
  });
}

/// Whether anything may assign to a name of the structured binding.
bool changesParts(const DecompositionDecl &group) {
  std::set<const Stmt *> reads;
  return findNode(cast<Decl>(group.getDeclContext())->getBody(), [&](const Stmt *node) {
    if (const auto *read = dyn_cast<CastExpr>(node);
        read && (read->getCastKind() == CK_LValueToRValue || read->getType().isConstQualified()))
      reads.insert(read->getSubExpr()->IgnoreParens());
    const auto *reference = dyn_cast<DeclRefExpr>(node);
    return isa<LambdaExpr>(node) || (reference && !reads.contains(node) && !reference->getType().isConstQualified() &&
                                     llvm::is_contained(group.bindings(), reference->getDecl()));
  });
}

} // namespace

void Walker::bind(const std::string &name, Text declaration) {
  declaredNames.insert(name);
  scope.bindings.push_back({name, std::move(declaration), count(scope.counters)});
}

Walker::Obstacle Walker::declarations(const DeclStmt *statement) {
  const bool keepsText = statement->isSingleDecl() && memory.source.spanOf({statement});
  // Each statement that uses such a type gets a copy of its text.
  const auto mayVary = [&](const Stmt *node) {
    if (const VarDecl *variable = variableOf(node))
      return !variable->getType()->isIntegerType() || !memory.isNeverModified(*variable);
    return isa<CallExpr, CXXThisExpr, StmtExpr>(node);
  };
  for (const Decl *declaration : statement->decls()) {
    const auto *alias = dyn_cast<TypedefNameDecl>(declaration);
    for (const Expr *size : alias ? sizesWrittenIn(alias->getUnderlyingType()) : hiddenChildrenOf(statement))
      if (findNode(size, mayVary)) return because(size, "this size of a type may change");
    if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
      const Declarator declarator = {variable, variable->getInit(), variable->getNameAsString(),
                                     keepsText ? statement : nullptr};
      if (Obstacle obstacle = declare(declarator, evaluateInitial(declarator))) return obstacle;
    } else if (isa<TypedefNameDecl, UsingDecl>(declaration) && keepsText) {
      bind(cast<NamedDecl>(declaration)->getNameAsString(), memory.source.render(statement, qualify(statement)));
    } else if (!isa<StaticAssertDecl>(declaration)) {
      return because(statement, "this declaration has to stay with the statements that follow it");
    }
  }
  return {};
}

Walker::Initial Walker::evaluateInitial(const Declarator &declarator) {
  const Expr *text = declarator.range ? declarator.range : declarator.initializer;
  DeclStmt start(DeclGroupRef(), declarator.variable->getBeginLoc(), declarator.variable->getEndLoc());
  const Stmt *first =
      isa<ParmVarDecl>(declarator.variable) && text->getBeginLoc().isValid() ? static_cast<const Stmt *>(text) : &start;
  Initial initial = {
      prepare(text ? Statements{text} : Statements{}, declarator.whole ? declarator.whole : first), {}, {}};
  initial.trace =
      evaluator.run([&] { initial.value = evaluator.initialValue(*declarator.variable, declarator.initializer); });
  initial.namesVariables = !initial.trace.redirections.empty();
  for (const auto &[name, object] : initial.draft.names)
    initial.namesVariables |= memory[object].kind == Object::Kind::Local ||
                              (evaluator.isTracked(object) && !scope.stable.contains(object) &&
                               (evaluator.isSubstituted(object) || memory[object].kind == Object::Kind::Outer));
  return initial;
}

Walker::Obstacle Walker::declare(const Declarator &declarator, Initial initial) {
  const VarDecl &variable = *declarator.variable;
  const QualType type = variable.getType();
  const std::string name = variable.getNameAsString();
  const Location location = memory.source.locate(variable.getLocation());
  const Trace &trace = initial.trace;
  if (const auto tie = fixpoint.tied.find(evaluator.nodeOf(&variable)); tie != fixpoint.tied.end()) return tie->second;
  const bool isFixed = type->isReferenceType() || memory.isNeverModified(variable);
  if (fixpoint.speculates && declareBuffer(declarator, initial)) return {};
  if (variable.hasExternalStorage() || variable.hasAttr<CleanupAttr>() ||
      (variable.isStaticLocal() && !memory.isFixedStatic(variable)) || type.isDestructedType() ||
      type->isVariableArrayType())
    return Diagnostic{location,
                      "'" + name +
                          "' has to live in one piece with the statements that use it; declare it before the region"};

  const int object = evaluator.declare(variable, initial.value);
  const Value value = evaluator.valueOf(object);
  const bool isScalar = value.isInteger() || type->isPointerType() || knownAs(type) == Known::Iterator;
  // A lambda runs where it is called, and there it must not miss what a binding cannot give it.
  const auto *lambda =
      declarator.initializer ? dyn_cast<LambdaExpr>(declarator.initializer->IgnoreUnlessSpelledInSource()) : nullptr;
  const bool readsFixed = std::ranges::all_of(trace.touches, [&](const Touch &touch) {
    return !touch.isWrite && (touch.holder >= 0 ||
                              (memory[touch.place.object].isConstant && memory[touch.place.object].lifetime.exclusive &&
                               isScalar && evaluator.isExact(value)));
  });
  const bool isPure = !trace.changesMemory() && trace.assigned.empty() && !trace.costly && trace.hostOnly.empty();
  const bool isAlias = isScalar || type->isReferenceType();
  const auto *group = dyn_cast<DecompositionDecl>(&variable);
  // A binding is worked out before the conditions on data around it are tested.
  const auto mayFail = [&](const Stmt *node) {
    const auto *operation = dyn_cast<BinaryOperator>(node);
    if (isa<CallExpr>(node) || (operation && (operation->getOpcode() == BO_Div || operation->getOpcode() == BO_Rem)))
      return true;
    return !type->isReferenceType() && isa<BinaryOperator, UnaryOperator>(node);
  };
  const bool isSafeEarly = !evaluator.isPredicated ||
                           (declarator.initializer && declarator.initializer->isEvaluatable(memory.context)) ||
                           (trace.touches.empty() && !findNode(declarator.initializer, mayFail));
  if (isSafeEarly && (group ? type->isReferenceType() || !changesParts(*group) : isFixed || lambda) &&
      declarator.initializer && isPure && readsFixed && !initial.namesVariables && (isAlias || !trace.calls)) {
    for (const Touch &touch : trace.touches)
      if (touch.holder >= 0) usedHolders.insert(touch.holder);
    const std::string first = group ? group->bindings()[0]->getNameAsString() : declarator.name;
    bind(first, textOf(memory.source, declarator, initial.draft.marks));
    if (group) {
      // Each name calls for the one declaration.
      for (const BindingDecl *part : group->bindings().drop_front())
        bind(part->getNameAsString(), {{.text = "", .hiddenNames = {first}}});
      evaluator.run([&] { evaluator.declareParts(*group); });
    }
    if (declarator.name != name) bind(name, {{memory.source.declare(type, name) + " = " + declarator.name + ";"}});
    return {};
  }
  if (group)
    return Diagnostic{location, "this structured binding has to live in one piece with the statements that use it"};
  if (evaluator.leadsToPrivate(value))
    return Diagnostic{location,
                      "the memory of '" + name +
                          "' has to live in one piece with the statements that use it; allocate it before the region"};
  if (isScalar && !type->isReferenceType() && isPure && !type.isVolatileQualified() &&
      !fixpoint.inMemory.contains(object) && (!declarator.initializer || evaluator.isExact(value))) {
    evaluator.substitutedLocals.insert(object);
    declaredNames.insert(name);
    if (isFixed) {
      scope.bindings.push_back(copyOf(object, value));
      scope.stable.insert(object);
    }
    return {};
  }
  if (variable.isStaticLocal() || type.isVolatileQualified() ||
      !isAssignable(memory.context, type.getUnqualifiedType()) ||
      (evaluator.isPredicated && declarator.initializer && !type->isArithmeticType() && !type->isPointerType()))
    return Diagnostic{location, "'" + name + "' depends on data, and cannot be copied from one statement to the next"};

  declareLocal(declarator, std::move(initial), object);
  return {};
}

void Walker::declareLocal(const Declarator &declarator, Initial initial, int object) {
  const QualType type = declarator.variable->getType();
  declaredNames.insert(declarator.name);
  memory[object].kind = Object::Kind::Local;
  memory[object].names = {declarator.name};
  Trace declaring = evaluator.run([&] { evaluator.store(Value::of(Lvalue{object}), initial.value, type, nullptr); });
  initial.trace.touches.push_back(declaring.touches.at(0));
  initial.draft.declarator = declarator;
  emit(std::move(initial.draft), std::move(initial.trace));
}

int Walker::keepValue(const Expr &value, QualType type, const std::string &hint) {
  const Evaluator::Frame &frame = evaluator.frames.back();
  const Declarator declarator = {&memory.variableFor(*frame.function, value, type), &value,
                                 memory.nameFor(&value, frame.id, hint)};
  Initial initial = evaluateInitial(declarator);
  const int object = evaluator.declare(*declarator.variable, initial.value);
  declareLocal(declarator, std::move(initial), object);
  return object;
}

/// Takes over a vector, a variable-length array or a buffer on the heap, so that no statement has to declare it.
bool Walker::declareBuffer(const Declarator &declarator, const Initial &initial) {
  const VarDecl &variable = *declarator.variable;
  const QualType type = variable.getType();
  const bool hasSize = type->isVariableArrayType();
  if (!variable.hasLocalStorage() || isa<ParmVarDecl>(variable) || variable.hasAttrs() ||
      !(hasSize || isHandle(type)) || (type->isPointerType() && !memory.isNeverModified(variable)) ||
      isHandle(elementOf(type)))
    return false;
  const std::optional<sites::FreshMemory> storage = sites::storageOf(variable, true);
  if (!storage || storage->start == Variable::Start::Unknown || initial.trace.changesMemory() ||
      !initial.trace.assigned.empty() || initial.trace.costly ||
      (hasSize && memory.context.getAsVariableArrayType(type)->getSizeExpr()->HasSideEffects(memory.context)))
    return false;
  const bool isFilled = storage->start == Variable::Start::Value;
  if (isFilled &&
      (!storage->element->isArithmeticType() ||
       (storage->fill && (!variablesIn(storage->fill).empty() || !storage->fill->isEvaluatable(memory.context)))))
    return false;
  const int object = memory.inner(&variable, -2 - evaluator.frames.back().id, elementOf(type));
  if (fixpoint.keptWhole.contains(object)) return false;
  memory[object] = {.kind = Object::Kind::Target,
                    .type = elementOf(type),
                    .spelling = {declarator.name},
                    .names = {declarator.name},
                    .location = memory.source.locate(variable.getLocation()),
                    .depth = evaluator.rank(),
                    .handleType = memory.context.getPointerType(elementOf(type)),
                    .address = declarator.name,
                    .isMadeInside = true};
  memory[object].lifetime.start = storage->start;
  if (isFilled) memory[object].lifetime.startValue = storage->fill ? memory.source.spell(storage->fill) : "0";
  Value value = Value::of(Lvalue{object});
  if (!hasSize) value.places[0].path = {{.stride = memory.sizeOf(elementOf(type)), .type = elementOf(type)}};
  value.number = initial.value.isPointer() ? initial.value.number : symbols.data();
  evaluator.declare(variable, {});
  evaluator.flow.values[*evaluator.objectOf(variable)] = value;
  declaredNames.insert(declarator.name);
  buffers.push_back(object);
  return true;
}

std::string Walker::spell(const Value &value, QualType type) {
  const std::string cast = "(" + memory.source.spell(type.getUnqualifiedType()) + ")";
  if (value.isInteger()) return cast + symbols.spell(value.number);
  if (!reversedBy(type).isNull()) return cast + "(" + spell(value, reversedBy(type)) + ")";
  std::string text;
  for (const Lvalue &place : value.places) {
    const Object &object = memory[place.object];
    usedHolders.insert(object.spelling.holders.begin(), object.spelling.holders.end());
    std::string start = object.kind == Object::Kind::Target ? object.address
                        : object.isIndexed()                ? object.spelling.text
                                                            : "&" + object.spelling.text;
    if (object.kind == Object::Kind::Target && object.handle && evaluator.exchangedAround(*object.handle))
      if (const std::string pointer = memory.pointerTo(place.object); !pointer.empty()) start = pointer;
    Polynomial bytes;
    for (int i = 0; i < count(place.path); i++) {
      if (i < object.tables)
        start += "[" + symbols.spell(place.path[i].index) + "]";
      else
        bytes = bytes + place.path[i].index * place.path[i].stride;
    }
    const bool inVector = object.isIndexed() && knownAs(object.handleType) == Known::Vector;
    if (object.kind == Object::Kind::Rows && inVector) start += ".data()";
    std::string one = cast + "(const void *)((const char *)" + start + " + " + symbols.spell(bytes) + ")";
    if (evaluator.isPredicated && type->isPointerType()) {
      // The pointer may be null where the condition fails, and then takes no offset.
      const std::string size = "(" + memory.target.sizeType + ")";
      one = cast + "(" + size + start + " + " + size + symbols.spell(bytes) + ")";
    } else if (object.isIndexed() && count(place.path) == object.tables + 1) {
      const std::string offset = place.path.back().index.isZero() ? "" : " + " + symbols.spell(place.path.back().index);
      one = cast + "(" + start + offset + ")";
      if (!type->isPointerType() && inVector && object.kind == Object::Kind::Target)
        one = cast + "(" + object.spelling.text + ".begin()" + offset + ")";
    }
    text +=
        &place == &value.places.back() ? one : formulaOf(*place.where, memory.target.wideType) + " ? " + one + " : ";
  }
  return text.empty() ? "0" : text;
}

Binding Walker::copyOf(int index, const Value &value) {
  const Object &object = memory[index];
  const std::string name = object.names.back();
  // If the value is not known, the statement assigns it before it reads it.
  std::string start = knownAs(object.type) == Known::Iterator ? "{}" : "0";
  if (evaluator.isExact(value)) {
    evaluator.commit(value.needs, evaluator.domain);
    start = spell(value, object.type);
  }
  // Clang would round the products of a constant, where it has fused those of the variable.
  const bool isConst = object.type.isConstQualified() && !(value.isInteger() && value.number.constant());
  const QualType type = isConst ? object.type.getUnqualifiedType().withConst() : object.type.getUnqualifiedType();
  return {name, textOfFormula(memory.source.declare(type, name) + " = " + start + ";"), count(scope.counters)};
}

void Walker::noteLastValue(int object, const Value &value) {
  const Variable &lifetime = memory[object].lifetime;
  if (memory[object].kind != Object::Kind::Outer || !(lifetime.liveOut || lifetime.repeated)) return;
  const auto now =
      value.isInteger() && value.needs.empty() ? symbols.affine(value.number, evaluator.rank()) : std::nullopt;
  const auto [entry, isFirst] =
      lastValues.try_emplace(object, now ? std::optional(now->intersect_domain(evaluator.domain)) : now);
  if (isFirst) return;
  if (now && entry->second)
    entry->second = entry->second->subtract_domain(evaluator.domain).union_add(now->intersect_domain(evaluator.domain));
  else
    entry->second.reset();
}

/// It is assigned after the loops, which is too late for code that an effect leads to.
void Walker::checkSetLate(const std::string &name, const std::vector<Note> &notes) {
  for (const Draft &draft : drafts)
    if (!draft.statement.effects.empty() && !evaluator.refusal)
      evaluator.refusal = {draft.statement.effects[0].location,
                           "'" + name + "' could be looked at after " + draft.statement.effects[0].description +
                               ", and the new loops set it only at their end",
                           notes};
}

void Walker::addFinalValues() {
  for (const auto &[index, last] : lastValues) {
    const Object &object = memory[index];
    const Value value = evaluator.valueOf(index);
    FinalValue result = {object.spelling.text, memory.source.spell(object.type), last.value_or(constant(0, 0))};
    if (!last && !evaluator.isExact(value)) {
      evaluator.moveToMemory(index);
      continue;
    }
    if (!last) {
      evaluator.commit(value.needs, evaluator.domain);
      result.text = spell(value, object.type);
    }
    if (!object.lifetime.isLocal || findNode(memory.syntax.function->getBody(), llvm::IsaPred<CXXTryStmt>))
      checkSetLate(object.names[0], {{object.location, "declare it in the loop"}});
    finalValues.push_back(result);
  }
}

} // namespace loopweave::walk
