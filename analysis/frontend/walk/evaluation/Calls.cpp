#include "analysis/frontend/walk/evaluation/Calls.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/ast/Wrappers.h"
#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Strings.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::walk {
namespace {

bool isDeclaredPure(const FunctionDecl &function) {
  return function.hasAttr<ConstAttr>() || function.hasAttr<PureAttr>();
}

/// Whether the callee may write through this argument.
bool mayWriteThrough(const Expr *argument) {
  const QualType type = argument->getType();
  return !(argument->isGLValue() || !type->isPointerType() ? type : type->getPointeeType()).isConstQualified();
}

/// It may be the argument of a `%n`.
bool mayTakeCount(const Expr *argument) {
  const QualType target = argument->getType()->getPointeeType();
  return !target.isNull() && target->isSignedIntegerType() && !target.isConstQualified() &&
         !target->isSpecificBuiltinType(BuiltinType::Char_S) && !target->isWideCharType();
}

} // namespace

Calls::Calls(Evaluator &evaluator)
    : memory(evaluator.memory), context(evaluator.memory.context), point(evaluator.point), stack(evaluator.stack),
      recorder(evaluator.recorder), environment(evaluator.environment), mentions(evaluator.mentions),
      branches(evaluator.branches), arithmetic(evaluator.arithmetic), accesses(evaluator.accesses),
      expressions(evaluator.expressions), executor(evaluator.executor), containers(evaluator.containers),
      library(evaluator.library), reals(evaluator.reals) {}

Value Calls::evaluateCall(const CallExpr *call) {
  if (const auto result = resultOf(call)) return accesses.load(Value::of(Lvalue{*result}), call->getType(), call);
  CallOperands parts = splitCall(call);
  if (!parts.callee && !parts.object) parts.callee = expressions.read(call->getCallee()).function;
  const FunctionDecl *callee = parts.callee;
  if (const Expr *object = activeObjectOfStatic(call)) {
    expressions.evaluate(object);
    return callUnknown(call, callee, parts.arguments, evaluateAll(parts.arguments));
  }
  if (callee && isDeclaredHarmless(*callee)) return callHarmless(call, parts);
  if (const VarDecl *cleared = pointerClearedBy(call); cleared && isMadeInside(*cleared)) return {};
  const Role role = roleOf(callee);
  const bool isCheck = role == Role::Assertion || role == Role::Hint;
  if (callee && (isCheck || (isDeclaredPure(*callee) && !isPureMath(*callee) && role != Role::Absolute)))
    mentions.noteCheck();
  if (isCheck) {
    for (const Expr *argument : parts.arguments)
      if (callee->isVariadic() && sites::mayStore(argument)) expressions.evaluate(argument);
    return {};
  }
  if (role != Role::None)
    if (const auto known = library.callLibrary(call, role, parts)) return *known;

  std::vector<const Expr *> operands = parts.arguments;
  if (parts.object) operands.insert(operands.begin(), parts.object);
  std::vector<Value> values(operands.size());
  const bool isRightFirst = isa<CXXOperatorCallExpr>(call) && cast<CXXOperatorCallExpr>(call)->isAssignmentOp();
  if (isRightFirst) values[1] = expressions.evaluate(operands[1]);
  for (std::size_t i = 0; i < (isRightFirst ? 1 : operands.size()); i++) values[i] = expressions.evaluate(operands[i]);
  if (callee && isPureMath(*callee)) return callPure(call, callee, operands, values);

  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (method && method->isTrivial() && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
    accesses.store(values[0], accesses.load(values[1], operands[1]->getType(), operands[1]), operands[0]->getType(),
                   operands[0]);
    return values[0];
  }
  const FunctionDecl *definition = role == Role::Quiet ? nullptr : stack.definitionFor(call, callee);
  if (callee && isDeclaredPure(*callee)) {
    // The body still tells what it reads and which subscript it returns, but the attribute vouches for the rest.
    recorder.trace().costly = true;
    const auto isFlat = [](const Expr *operand) {
      const QualType type = operand->getType();
      return innermostOf(type->isPointerType() ? type->getPointeeType() : type)->isArithmeticType();
    };
    if (!definition && (callee->hasAttr<ConstAttr>() || std::ranges::all_of(operands, isFlat)))
      return callPure(call, callee, operands, values);
  }
  if (!definition) return callUnknown(call, callee, operands, values);

  return callDefined(call, parts, *definition, operands, values);
}

std::vector<Value> Calls::evaluateAll(const std::vector<const Expr *> &arguments) {
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const Expr *argument : arguments) values.push_back(expressions.evaluate(argument));
  return values;
}

Value Calls::evaluateConstruction(const CXXConstructExpr *construction) {
  if (const auto known = containers.constructKnown(construction)) return *known;
  const CXXConstructorDecl *constructor = construction->getConstructor();
  const std::vector<const Expr *> arguments(construction->arg_begin(), construction->arg_end());
  if (constructor->isTrivial()) return arguments.empty() ? Value() : expressions.read(arguments[0]);
  const std::vector<Value> values = evaluateAll(arguments);
  const FunctionDecl *definition = stack.definitionFor(nullptr, constructor);
  if (!definition) return callUnknown(construction, constructor, arguments, values);
  const int object = memory.inner(construction, stack.top().id, constructor->getFunctionObjectParameterType());
  const VarDecl *source = constructor->isCopyOrMoveConstructor() ? variableOf(arguments[0]->IgnoreCasts()) : nullptr;
  const bool mayBeElided = construction->isElidable() || (source && source->isNRVOVariable());
  const Value elided = mayBeElided ? accesses.load(values[0], construction->getType(), arguments[0]) : Value();
  point.flow.values[object] = {};
  follow(definition, construction, Value::of(Lvalue{object}), values);
  // Its value goes on to the variable, where that address would no longer lead.
  if (environment.isPointedTo(object)) return callUnknown(construction, constructor, arguments, values);
  // The new object is no change to anything that was there before.
  environment.forgetStoresTo(object);
  if (mayBeElided && elided != environment.valueOf(object)) {
    for (const Value &either : {elided, environment.valueOf(object)}) environment.noteEscape(either, std::nullopt);
    return {};
  }
  return construction->getType()->isArrayType() ? Value() : environment.valueOf(object);
}

Value Calls::callUnknown(const Expr *call, const FunctionDecl *callee, const std::vector<const Expr *> &arguments,
                         const std::vector<Value> &values) {
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  const std::string why = method && method->isVirtual() ? "which is virtual"
                          : callee && callee->hasBody() ? "which cannot be followed"
                                                        : "whose body is not visible";
  const auto *indirect = dyn_cast<CallExpr>(call);
  const std::string description = callee     ? "the call to '" + callee->getNameAsString() + "', " + why
                                  : indirect ? "the call through '" + memory.source.spell(indirect->getCallee()) + "'"
                                             : "'" + memory.source.spell(call) + "'";
  recorder.addEffect(call, description, callee && callee->isNoReturn());
  const auto mayChangeData = [](const Expr *argument) {
    return (argument->isGLValue() || argument->getType()->isPointerType()) && mayWriteThrough(argument) &&
           !argument->getType()->getPointeeOrArrayElementType()->isAnyCharacterType();
  };
  // What `rand` returns depends on the order of its calls.
  const bool isGenerator = roleOf(callee) == Role::Quiet && arguments.empty() && !callee->getName().ends_with("time");
  if (callee && callee->getIdentifier() && !callee->isNoReturn() && !isGenerator &&
      llvm::none_of(arguments, mayChangeData))
    recorder.trace().effects.back().callee = callee->getNameAsString();
  recorder.addHostOnly(call, description);
  const bool isQuiet =
      callee && (callee->isNoReturn() || (roleOf(callee) == Role::Quiet && llvm::none_of(arguments, mayTakeCount)));
  if (!isQuiet) recorder.noteUnknownCall();
  recorder.trace().effects.back().isQuiet = recorder.trace().hostOnly.back().isQuiet = isQuiet && !callee->isNoReturn();
  for (const auto &[argument, value] : llvm::zip(arguments, values)) {
    accesses.touchRun(value, std::nullopt, false, argument);
    if (isQuiet) continue;
    // What it is given may hold pointers in turn.
    for (const Lvalue &place : value.places)
      if (environment.isTracked(place.object)) environment.noteEscape(environment.valueOf(place.object), std::nullopt);
    const bool mayWrite = mayWriteThrough(argument);
    if (mayWrite) accesses.touchRun(value, std::nullopt, true, argument);
    if (mayWrite ||
        !std::ranges::all_of(value.places, [&](const Lvalue &place) { return environment.isTracked(place.object); }))
      environment.noteEscape(value, std::nullopt);
  }
  return call->isGLValue() ? expressions.temporary(call, {}) : memory.unknown(call->getType());
}

/// The class, among the type and its parts, whose destructor may do anything.
static const CXXRecordDecl *withUnknownDestructor(QualType type, int depth = 0) {
  while (isArray(type) || ownsPlainly(type)) type = elementOf(type);
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->hasTrivialDestructor()) return nullptr;
  const CXXDestructorDecl *destructor = record->getDestructor();
  if (!destructor || depth >= limits::CallDepth || knownAs(type) != Known::None ||
      !(destructor->isDefaulted() || destructor->hasTrivialBody()))
    return record;
  std::vector<QualType> parts;
  // A class may own others of its own kind.
  for (const FieldDecl *field : record->fields())
    if (!ownsPlainly(field->getType()) || elementOf(field->getType())->getAsCXXRecordDecl() != record)
      parts.push_back(field->getType());
  for (const CXXBaseSpecifier &base : record->bases()) parts.push_back(base.getType());
  for (const QualType part : parts)
    if (const CXXRecordDecl *found = withUnknownDestructor(part, depth + 1)) return found;
  return nullptr;
}

bool Calls::destroyLater(QualType type, const Value &held, const Stmt *at) {
  const CXXRecordDecl *record = withUnknownDestructor(type);
  if (record) callLater("the destructor of '" + record->getNameAsString() + "'", held, at);
  return record != nullptr;
}

void Calls::callLater(const std::string &description, const Value &held, const Stmt *at) {
  recorder.addEffect(at, description);
  recorder.addHostOnly(at, recorder.trace().effects.back().description);
  recorder.noteUnknownCall();
  environment.noteEscape(held, std::nullopt);
}

bool Calls::isDeclaredHarmless(const FunctionDecl &callee) const {
  const auto namesCallee = [&](const Argument &name) { return name.text == callee.getNameAsString(); };
  return llvm::any_of(memory.syntax.directives(), [&](const Directive *directive) {
    return directive->name == "harmless" && llvm::any_of(directive->arguments, namesCallee);
  });
}

/// It points to an array that the schedule provides.
bool Calls::isMadeInside(const VarDecl &pointer) {
  const std::optional<int> object = environment.objectOf(pointer);
  if (!object || !point.flow.values.contains(*object) || !memory.constancy.isOnlyCleared(pointer)) return false;
  const std::vector<Lvalue> &places = point.flow.values[*object].places;
  return places.size() == 1 && memory[places[0].object].isMadeInside;
}

/// It reads the numbers that it is given, and nothing that a pointer leads to.
Value Calls::callHarmless(const CallExpr *call, const CallOperands &parts) {
  if (parts.object) expressions.evaluate(parts.object);
  for (const Expr *argument : parts.arguments)
    if (argument->getType()->isScalarType())
      expressions.read(argument);
    else
      expressions.evaluate(argument);
  recorder.addHostOnly(call, "the call to '" + parts.callee->getNameAsString() + "'");
  recorder.trace().costly = recorder.trace().callsHarmless = recorder.trace().hostOnly.back().isQuiet = true;
  // No expression that holds it may stand for an element.
  recorder.noteWrite();
  return call->isGLValue() ? expressions.temporary(call, {}) : memory.unknown(call->getType());
}

Value Calls::callDefined(const CallExpr *call, const CallOperands &parts, const FunctionDecl &definition,
                         const std::vector<const Expr *> &operands, const std::vector<Value> &values) {
  const Recorder::Effects start = recorder.effects();
  const bool wasRefused = recorder.refusal().has_value();
  const bool entersLibrary =
      context.getSourceManager().isInSystemHeader(definition.getLocation()) && !stack.top().isLibrary;
  const std::optional<FlowState> before = entersLibrary ? std::optional(point.flow) : std::nullopt;
  const Undo undo = entersLibrary ? recorder.checkpoint() : Undo();
  const Value self = parts.object ? values[0] : Value();
  Value result = follow(&definition, call, self, {values.begin() + (parts.object ? 1 : 0), values.end()});
  if (isDeclaredPure(*parts.callee)) {
    if (!findThroughCalls(definition.getBody(), [](const Stmt *node) { return isThreadLocal(variableOf(node)); }))
      recorder.dropEffectsSince(start);
    result.loadedBy = -1;
  } else if (entersLibrary && ((recorder.refusal() && !wasRefused) || (recorder.unknownCall() && !start.unknownCall))) {
    // The insides of a library mean nothing to the user.
    point.flow = *before;
    undo();
    return callUnknown(call, parts.callee, operands, values);
  } else if (entersLibrary && recorder.trace().effects.size() > start.count) {
    const bool leaves =
        llvm::any_of(llvm::drop_begin(recorder.trace().effects, start.count), std::mem_fn(&Effect::leaves));
    recorder.trace().effects.resize(start.count);
    recorder.addEffect(call, "the call to '" + parts.callee->getNameAsString() + "', which has effects of its own",
                       leaves);
  }
  return result;
}

Value Calls::follow(const FunctionDecl *definition, const Expr *call, const Value &self,
                    const std::vector<Value> &arguments) {
  const auto ownJumps = branches.enterCall();
  const isl::set may = point.flow.may;
  const bool certain = point.flow.certain;
  const Environment::Caller caller = environment.enterCall();
  stack.enter(definition, call, self);
  for (const auto &[parameter, value] : llvm::zip(definition->parameters(), arguments))
    environment.declare(*parameter, value);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
    for (const CXXCtorInitializer *initializer : constructor->inits()) {
      const Value value = expressions.evaluate(initializer->getInit());
      const Lvalue place = self.places[0];
      if (const FieldDecl *field = initializer->getMember())
        environment.assign(place.then(memory.stepTo(*field, memory.typeOf(place))), value, true);
      else
        for (const auto &[key, member] : value.members) point.flow.values[place.object].member(key) = member;
    }
  executor.execute(definition->getBody());

  std::optional<Value> result;
  if (!point.flow.dead) result = Value();
  for (const auto &[other, value] : llvm::reverse(stack.top().returns)) {
    // What held before the call says nothing about which `return` is taken.
    result = result ? branches.merge(value, other.may.gist(may), *result, point.flow.may.gist(may)) : value;
    point.flow = branches.join(other, point.flow);
  }
  if (result && stack.top().returns.size() > 1) result->loadedBy = -1;
  stack.leave();
  point.flow.may = may;
  point.flow.certain = certain;
  environment.leaveCall(caller, result.value_or(Value()));
  return result.value_or(Value());
}

Value Calls::callPure(const Expr *call, const FunctionDecl *callee, const std::vector<const Expr *> &arguments,
                      const std::vector<Value> &values) {
  recorder.trace().calls = true;
  const bool isMath = isPureMath(*callee);
  const std::string name = callee->getNameAsString();
  if (!isMath) recorder.addHostOnly(call, "the call to '" + name + "', whose body is not visible");
  if (!isMath && !callee->hasAttr<ConstAttr>()) {
    for (const auto &[argument, value] : llvm::zip(arguments, values))
      if ((argument->isGLValue() || argument->getType()->isPointerType()) && accesses.isFollowed(value, argument))
        accesses.touchRun(value, std::nullopt, false, call);
    recorder.noteGlobalRead(call, "the call to '" + name + "'");
  }
  std::vector<std::string> texts;
  for (const auto &[argument, value] : llvm::zip(arguments, values))
    if (const auto text = value.isPointer() ? std::nullopt : arithmetic.invariantText(value, argument->getType()))
      texts.push_back(*text);
  if (!isMath) return call->isGLValue() ? Value() : memory.unknown(call->getType());
  if (texts.size() < values.size() || !callee->getBuiltinID()) return reals.resultOf(*callee, values);
  std::string text = (name.starts_with("__builtin_") ? "" : "__builtin_") + name + "(" + join(texts, ", ") + ")";
  // It is worked out before the region, where the original may never come to count the zeros of 0.
  if (texts.size() == 1 && (name.starts_with("__builtin_clz") || name.starts_with("__builtin_ctz")))
    text = texts[0] + " ? " + text + " : 0";
  return arithmetic.invariant(text, call->getType(), values);
}

std::optional<int> Calls::resultOf(const Stmt *call) const {
  const auto result = results.find(stack.nodeOf(call));
  return result == results.end() ? std::nullopt : std::optional(result->second);
}

Undo Calls::checkpoint() {
  return [this, saved = results] { results = saved; };
}

} // namespace loopweave::walk
