#include "analysis/frontend/walk/drafting/Declarations.h"

#include "analysis/frontend/ast/Allocations.h"
#include "analysis/frontend/walk/statements/Literals.h"

#include "analysis/frontend/walk/statements/DeviceCopies.h"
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

Declarations::Declarations(Evaluator &evaluator, Outline &outline, Scope &scope, Bindings &binder, Drafter &drafter)
    : memory(evaluator.memory), symbols(evaluator.memory.symbols), fixpoint(evaluator.fixpoint), point(evaluator.point),
      stack(evaluator.stack), environment(evaluator.environment), accesses(evaluator.accesses),
      executor(evaluator.executor), evaluator(evaluator), outline(outline), scope(scope), binder(binder),
      drafter(drafter) {}

Obstacle Declarations::declareAll(const DeclStmt *statement) {
  const bool keepsText = statement->isSingleDecl() && memory.source.spanOf({statement});
  // Each statement that uses such a type gets a copy of its text.
  const auto mayVary = [&](const Stmt *node) {
    if (const VarDecl *variable = variableOf(node))
      return !variable->getType()->isIntegerType() || !memory.constancy.isNeverModified(*variable);
    return isa<CallExpr, CXXThisExpr, StmtExpr>(node);
  };
  for (const Decl *declaration : statement->decls()) {
    const auto *alias = dyn_cast<TypedefNameDecl>(declaration);
    for (const Expr *size : alias ? sizesWrittenIn(alias->getUnderlyingType()) : hiddenChildrenOf(statement))
      if (findNode(size, mayVary)) return because(memory, size, "this size of a type may change");
    if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
      const Declarator declarator = {variable, variable->getInit(), variable->getNameAsString(),
                                     keepsText ? statement : nullptr};
      if (Obstacle obstacle = declare(declarator, evaluateInitial(declarator))) return obstacle;
    } else if (isa<TypedefNameDecl, UsingDecl>(declaration) && keepsText) {
      binder.bind(cast<NamedDecl>(declaration)->getNameAsString(),
                  memory.source.render(statement, drafter.qualify(statement)));
    } else if (!isa<StaticAssertDecl>(declaration)) {
      return because(memory, statement, "this declaration has to stay with the statements that follow it");
    }
  }
  return {};
}

Initial Declarations::evaluateInitial(const Declarator &declarator) {
  const Expr *text = declarator.range ? declarator.range : declarator.initializer;
  DeclStmt start(DeclGroupRef(), declarator.variable->getBeginLoc(), declarator.variable->getEndLoc());
  const Stmt *first =
      isa<ParmVarDecl>(declarator.variable) && text->getBeginLoc().isValid() ? static_cast<const Stmt *>(text) : &start;
  Initial initial = {
      drafter.prepare(text ? Statements{text} : Statements{}, declarator.whole ? declarator.whole : first), {}, {}};
  initial.trace =
      evaluator.run([&] { initial.value = executor.initialValue(*declarator.variable, declarator.initializer); });
  initial.namesVariables = !initial.trace.redirections.empty();
  for (const auto &[name, object] : initial.draft.names)
    initial.namesVariables |= memory[object].kind == Object::Kind::Local ||
                              (environment.isTracked(object) && !scope.stable.contains(object) &&
                               (environment.isSubstituted(object) || memory[object].kind == Object::Kind::Outer));
  return initial;
}

Obstacle Declarations::declare(const Declarator &declarator, Initial initial) {
  const VarDecl &variable = *declarator.variable;
  const QualType type = variable.getType();
  const std::string name = variable.getNameAsString();
  const Location location = memory.source.locate(variable.getLocation());
  const Trace &trace = initial.trace;
  if (const auto tie = fixpoint.tied.find(stack.nodeOf(&variable)); tie != fixpoint.tied.end()) return tie->second;
  const bool isFixed = type->isReferenceType() || memory.constancy.isNeverModified(variable);
  // In C a `const int` makes an array of variable length.
  const bool hasFixedLength = type->isVariableArrayType() && memory.sizeOf(type).constant();
  if ((fixpoint.speculates || hasFixedLength) && declareBuffer(declarator, initial)) return {};
  if (variable.hasExternalStorage() || variable.hasAttr<CleanupAttr>() ||
      (variable.isStaticLocal() && !memory.constancy.isFixedStatic(variable)) || type.isDestructedType() ||
      type->isVariableArrayType())
    return Diagnostic{location,
                      "'" + name +
                          "' has to live in one piece with the statements that use it; declare it before the region"};

  const int object = environment.declare(variable, initial.value);
  const Value value = environment.valueOf(object);
  const bool isScalar = value.isInteger() || type->isPointerType() || knownAs(type) == Known::Iterator;
  // A lambda runs where it is called, and there it must not miss what a binding cannot give it.
  const auto *lambda =
      declarator.initializer ? dyn_cast<LambdaExpr>(declarator.initializer->IgnoreUnlessSpelledInSource()) : nullptr;
  const bool readsFixed = std::ranges::all_of(trace.touches, [&](const Touch &touch) {
    return !touch.isWrite && (touch.holder >= 0 ||
                              (memory[touch.place.object].isConstant && memory[touch.place.object].lifetime.exclusive &&
                               isScalar && environment.isExact(value)));
  });
  const bool isPure = !trace.changesMemory() && trace.assigned.empty() && !trace.costly && trace.hostOnly.empty();
  const bool isAlias = isScalar || type->isReferenceType();
  const auto *group = dyn_cast<DecompositionDecl>(&variable);
  // A binding is worked out before the conditions on data around it are tested.
  const auto mayFail = [&](const Stmt *node) {
    const auto *operation = dyn_cast<BinaryOperator>(node);
    if (isa<CallExpr>(node) || (operation && (operation->getOpcode() == BO_Div || operation->getOpcode() == BO_Rem)))
      return true;
    if (isa<CastExpr>(node) && cast<CastExpr>(node)->getCastKind() == CK_FloatingToIntegral) return true;
    return !type->isReferenceType() && isa<BinaryOperator, UnaryOperator>(node);
  };
  const bool isSafeEarly = !point.isPredicated ||
                           (declarator.initializer && declarator.initializer->isEvaluatable(memory.context)) ||
                           (trace.touches.empty() && !findNode(declarator.initializer, mayFail));
  const bool offloads = memory.syntax.offloads();
  const bool needsHost = offloads && (dependsOnAddresses(memory, initial.draft, trace) ||
                                      globalBehindCalls(memory, declarator.initializer, {}));
  if (isSafeEarly && !needsHost && (group ? type->isReferenceType() || !changesParts(*group) : isFixed || lambda) &&
      declarator.initializer && isPure && readsFixed && !initial.namesVariables && (isAlias || !trace.calls)) {
    for (const Touch &touch : trace.touches)
      if (touch.holder >= 0) outline.usedHolders.insert(touch.holder);
    environment.repeat(variable, object);
    const std::string first = group ? group->bindings()[0]->getNameAsString() : declarator.name;
    if (offloads) copyBoundConstants(memory, declarator.initializer, initial.draft.marks);
    if (offloads) copyMembersBesideArrays(memory, trace.touches, initial.draft.marks);
    binder.bind(first, textOf(memory.source, declarator, initial.draft.marks));
    if (group) {
      // Each name calls for the one declaration.
      for (const BindingDecl *part : group->bindings().drop_front())
        binder.bind(part->getNameAsString(), {{.text = "", .hiddenNames = {first}}});
      evaluator.run([&] { executor.declareParts(*group); });
    }
    const std::string cast = type->isRValueReferenceType() ? "(decltype(" + declarator.name + "))" : "";
    if (declarator.name != name)
      binder.bind(name, {{memory.source.declare(type, name) + " = " + cast + declarator.name + ";"}});
    return {};
  }
  if (group)
    return Diagnostic{location, "this structured binding has to live in one piece with the statements that use it"};
  if (environment.leadsToPrivate(value))
    return Diagnostic{location,
                      "the memory of '" + name +
                          "' has to live in one piece with the statements that use it; allocate it before the region"};
  if (isScalar && !type->isReferenceType() && isPure && !type.isVolatileQualified() &&
      !fixpoint.inMemory.contains(object) && (!declarator.initializer || environment.isExact(value))) {
    environment.substitute(object);
    outline.declaredNames.insert(name);
    if (isFixed) {
      scope.bindings.push_back(binder.copyOf(object, value));
      scope.stable.insert(object);
    }
    return {};
  }
  if (variable.isStaticLocal() || type.isVolatileQualified() ||
      !isAssignable(memory.context, type.getUnqualifiedType()) ||
      (point.isPredicated && declarator.initializer && !type->isArithmeticType() && !type->isPointerType()))
    return Diagnostic{location, "'" + name + "' depends on data, and cannot be copied from one statement to the next"};

  declareLocal(declarator, std::move(initial), object);
  return {};
}

int Declarations::keepValue(const Expr &value, QualType type, const std::string &hint) {
  const Frame &frame = stack.top();
  const Declarator declarator = {&memory.variableFor(*frame.function, value, type), &value,
                                 memory.names.freshFor(&value, frame.id, hint)};
  Initial initial = evaluateInitial(declarator);
  const int object = environment.declare(*declarator.variable, initial.value);
  declareLocal(declarator, std::move(initial), object);
  return object;
}

/// Takes over a vector, a variable-length array or a buffer on the heap, so that no statement has to declare it.
bool Declarations::declareBuffer(const Declarator &declarator, const Initial &initial) {
  const VarDecl &variable = *declarator.variable;
  const QualType type = variable.getType();
  const bool hasSize = type->isVariableArrayType();
  if (!variable.hasLocalStorage() || isa<ParmVarDecl>(variable) || variable.hasAttrs() ||
      !(hasSize || isHandle(type)) || (type->isPointerType() && !memory.constancy.isOnlyCleared(variable)) ||
      isHandle(elementOf(type)))
    return false;
  const std::optional<FreshMemory> storage = storageOf(variable, true);
  if (!storage || storage->start == Variable::Start::Unknown || initial.trace.changesMemory() ||
      !initial.trace.assigned.empty() || initial.trace.costly ||
      (hasSize && memory.context.getAsVariableArrayType(type)->getSizeExpr()->HasSideEffects(memory.context)))
    return false;
  const bool isFilled = storage->start == Variable::Start::Value;
  if (isFilled &&
      (!storage->element->isArithmeticType() ||
       (storage->fill && (!variablesIn(storage->fill).empty() || !storage->fill->isEvaluatable(memory.context)))))
    return false;
  // It will stand before the loops, where a callee's names mean something else.
  const std::optional<Literal> literal = storage->fill ? literalOf(memory.context, *storage->fill) : Literal{"0"};
  if (isFilled && !literal) return false;
  const int object = memory.inner(&variable, -2 - stack.top().id, elementOf(type));
  if (fixpoint.keptWhole.contains(object)) return false;
  memory[object] = {.kind = Object::Kind::Target,
                    .type = elementOf(type),
                    .spelling = {declarator.name},
                    .names = {declarator.name},
                    .location = memory.source.locate(variable.getLocation()),
                    .depth = point.rank(),
                    .handleType = memory.context.getPointerType(elementOf(type)),
                    .address = declarator.name,
                    .isMadeInside = true};
  memory[object].lifetime.start = storage->start;
  if (isFilled)
    memory[object].lifetime.startValue =
        storage->fill && !stack.inCall() ? memory.source.spell(storage->fill) : literal->text;
  Value value = Value::of(Lvalue{object});
  if (!hasSize) value.places[0].path = {{.stride = memory.sizeOf(elementOf(type)), .type = elementOf(type)}};
  value.number = initial.value.isPointer() ? initial.value.number : symbols.data();
  environment.declare(variable, {});
  point.flow.values[*environment.objectOf(variable)] = value;
  outline.declaredNames.insert(declarator.name);
  outline.buffers.push_back(object);
  return true;
}

void Declarations::declareLocal(const Declarator &declarator, Initial initial, int object) {
  const QualType type = declarator.variable->getType();
  outline.declaredNames.insert(declarator.name);
  memory[object].kind = Object::Kind::Local;
  memory[object].names = {declarator.name};
  Trace declaring = evaluator.run([&] { accesses.store(Value::of(Lvalue{object}), initial.value, type, nullptr); });
  initial.trace.touches.push_back(declaring.touches.at(0));
  initial.draft.declarator = declarator;
  initial.draft.statement.code.locals.insert(declarator.name);
  drafter.emit(std::move(initial.draft), std::move(initial.trace));
}

} // namespace loopweave::walk
