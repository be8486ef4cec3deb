// The evaluator's calls: those that it follows, those that it trusts, and those that it knows nothing about.
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Strings.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

#include <ranges>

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

Evaluator::Call Evaluator::describe(const CallExpr *call) {
  Call parts = {call->getDirectCallee(), nullptr, {call->arg_begin(), call->arg_end()}};
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(parts.callee);
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(call)) {
    parts.object = member->getImplicitObjectArgument();
  } else if (method && !method->isExplicitObjectMemberFunction() && isa<CXXOperatorCallExpr>(call)) {
    parts.object = parts.arguments.front();
    parts.arguments.erase(parts.arguments.begin());
  }
  return parts;
}

const FunctionDecl *Evaluator::definitionFor(const CallExpr *call, const FunctionDecl *callee) {
  if (const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee); method && method->isVirtual() && call) {
    const auto *member = dyn_cast<MemberExpr>(call->getCallee()->IgnoreParens());
    if (!member || !member->hasQualifier()) callee = method->getDevirtualizedMethod(describe(call).object, false);
  }
  const FunctionDecl *definition = nullptr;
  if (!callee || !callee->hasBody(definition) || !isa_and_nonnull<CompoundStmt>(definition->getBody())) return nullptr;
  const auto *method = dyn_cast<CXXMethodDecl>(definition);
  const bool keepsState = method && method->getParent()->isLambda() && method->isInstance() && !method->isConst();
  if (definition->isVariadic() || definition->isWeak() || keepsState || count(frames) > limits::CallDepth ||
      contains(frames | std::views::transform(&Frame::function), definition) || findWildGoto(definition->getBody()) ||
      findNode(definition->getBody(), llvm::IsaPred<AsmStmt>))
    return nullptr;
  return definition;
}

void Evaluator::enter(const FunctionDecl *function, const Expr *call, Value self) {
  const int id = fixpoint.frames.try_emplace(nodeOf(call), count(fixpoint.frames) + 1).first->second;
  fixpoint.callees[id] = function;
  const bool isLibrary = frames.back().isLibrary || !isa<CallExpr>(call) ||
                         context.getSourceManager().isInSystemHeader(function->getLocation());
  frames.push_back({id, function, call, std::move(self), isLibrary});
}

Value Evaluator::follow(const FunctionDecl *definition, const Expr *call, const Value &self,
                        const std::vector<Value> &arguments) {
  const llvm::SaveAndRestore outerExits(exits), outerDoubts(doubtfulExits);
  const llvm::SaveAndRestore<std::vector<FlowState> *> outerBreaks(breaks, nullptr), outerContinues(continues, nullptr);
  const isl::set may = flow.may;
  const bool certain = flow.certain;
  std::set<int> outer;
  for (const auto &[object, value] : flow.values) outer.insert(object);
  const auto isOwn = [&](int object) {
    return !outer.contains(object) && memory[object].kind == Object::Kind::Private;
  };
  const std::size_t firstChange = changedObjects.size();
  enter(definition, call, self);
  for (const auto &[parameter, value] : llvm::zip(definition->parameters(), arguments)) declare(*parameter, value);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
    for (const CXXCtorInitializer *initializer : constructor->inits()) {
      const Value value = evaluate(initializer->getInit());
      const Lvalue place = self.places[0];
      if (const FieldDecl *field = initializer->getMember())
        assign(place.then(memory.stepTo(*field, memory.typeOf(place))), value, true);
      else
        for (const auto &[key, member] : value.members) flow.values[place.object].member(key) = member;
    }
  execute(definition->getBody());

  std::optional<Value> result;
  if (!flow.dead) result = Value();
  for (const auto &[other, value] : llvm::reverse(frames.back().returns)) {
    // What held before the call says nothing about which `return` is taken.
    result = result ? merge(value, other.may.gist(may), *result, flow.may.gist(may)) : value;
    flow = join(other, flow);
  }
  if (result && frames.back().returns.size() > 1) result->loadedBy = -1;
  frames.pop_back();
  flow.may = may;
  flow.certain = certain;
  const std::vector<Lvalue> returned = result ? result->places : std::vector<Lvalue>();
  std::erase_if(flow.values, [&](const auto &entry) {
    return isOwn(entry.first) && !contains(returned | std::views::transform(&Lvalue::object), entry.first);
  });
  changedObjects.erase(
      std::remove_if(changedObjects.begin() + static_cast<long>(firstChange), changedObjects.end(), isOwn),
      changedObjects.end());
  return result.value_or(Value());
}

Value Evaluator::evaluateCall(const CallExpr *call) {
  if (const auto result = results.find(nodeOf(call)); result != results.end())
    return load(Value::of(Lvalue{result->second}), call->getType(), call);
  Call parts = describe(call);
  if (!parts.callee && !parts.object) parts.callee = read(call->getCallee()).function;
  const FunctionDecl *callee = parts.callee;
  const Role role = roleOf(callee);
  const bool isHarmless = role == Role::Assertion || role == Role::Hint;
  checks += callee && (isHarmless || isDeclaredPure(*callee));
  if (isHarmless) {
    for (const Expr *argument : parts.arguments)
      if (callee->isVariadic() && argument->HasSideEffects(context, false)) evaluate(argument);
    return {};
  }
  if (role != Role::None)
    if (const auto known = callLibrary(call, role, parts)) return *known;

  std::vector<const Expr *> operands = parts.arguments;
  if (parts.object) operands.insert(operands.begin(), parts.object);
  std::vector<Value> values;
  for (const Expr *operand : operands) values.push_back(evaluate(operand));
  if (callee && isPureMath(*callee)) return callPure(call, callee, operands, values);

  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (method && method->isTrivial() && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
    store(values[0], load(values[1], operands[1]->getType(), operands[1]), operands[0]->getType(), operands[0]);
    return values[0];
  }
  const FunctionDecl *definition = definitionFor(call, callee);
  if (callee && isDeclaredPure(*callee)) {
    // The body still tells what it reads and which subscript it returns, but the attribute vouches for the rest.
    trace.costly = true;
    const auto isFlat = [](const Expr *operand) {
      const QualType type = operand->getType();
      return innermostOf(type->isPointerType() ? type->getPointeeType() : type)->isArithmeticType();
    };
    if (!definition && (callee->hasAttr<ConstAttr>() || std::ranges::all_of(operands, isFlat)))
      return callPure(call, callee, operands, values);
  }
  if (!definition) return callUnknown(call, callee, operands, values);

  const std::size_t effects = trace.effects.size();
  const bool isLibrary = context.getSourceManager().isInSystemHeader(definition->getLocation());
  const std::optional<Effect> earlier = unknownCall;
  const auto before =
      isLibrary && !frames.back().isLibrary ? std::optional(std::tuple(flow, trace, refusal)) : std::nullopt;
  const Value self = parts.object ? values[0] : Value();
  Value result = follow(definition, call, self, {values.begin() + (parts.object ? 1 : 0), values.end()});
  if (isDeclaredPure(*callee)) {
    trace.effects.resize(effects);
    unknownCall = earlier;
    result.loadedBy = -1;
  } else if (before && ((refusal && !std::get<2>(*before)) || (unknownCall && !earlier))) {
    // The insides of a library mean nothing to the user.
    std::tie(flow, trace, refusal) = *before;
    unknownCall = earlier;
    return callUnknown(call, callee, operands, values);
  } else if (before && trace.effects.size() > effects) {
    const bool leaves = llvm::any_of(llvm::drop_begin(trace.effects, effects), std::mem_fn(&Effect::leaves));
    trace.effects.resize(effects);
    addEffect(call, "the call to '" + callee->getNameAsString() + "', which has effects of its own", leaves);
  }
  return result;
}

Value Evaluator::callPure(const Expr *call, const FunctionDecl *callee, const std::vector<const Expr *> &arguments,
                          const std::vector<Value> &values) {
  trace.calls = true;
  const bool isMath = isPureMath(*callee);
  const std::string name = callee->getNameAsString();
  if (!isMath) addHostOnly(call, "the call to '" + name + "', whose body is not visible");
  if (!isMath && !callee->hasAttr<ConstAttr>()) {
    for (const auto &[argument, value] : llvm::zip(arguments, values))
      if ((argument->isGLValue() || argument->getType()->isPointerType()) && isFollowed(value, argument))
        touchRun(value, std::nullopt, false, call);
    readsGlobals = readsGlobals.value_or(Effect{memory.source.locate(anchor(call)), "the call to '" + name + "'"});
  }
  std::vector<std::string> texts;
  for (const auto &[argument, value] : llvm::zip(arguments, values))
    if (const auto text = value.isPointer() ? std::nullopt : invariantText(value, argument->getType()))
      texts.push_back(*text);
  if (!isMath || texts.size() < values.size() || !callee->getBuiltinID())
    return call->isGLValue() ? Value() : unknown(call->getType());
  return invariant((name.starts_with("__builtin_") ? "" : "__builtin_") + name + "(" + loopweave::join(texts, ", ") +
                       ")",
                   call->getType(), values);
}

Value Evaluator::callUnknown(const Expr *call, const FunctionDecl *callee, const std::vector<const Expr *> &arguments,
                             const std::vector<Value> &values) {
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  const std::string why = method && method->isVirtual() ? "which is virtual"
                          : callee && callee->hasBody() ? "which cannot be followed"
                                                        : "whose body is not visible";
  const auto *indirect = dyn_cast<CallExpr>(call);
  const std::string description = callee     ? "the call to '" + callee->getNameAsString() + "', " + why
                                  : indirect ? "the call through '" + memory.source.spell(indirect->getCallee()) + "'"
                                             : "'" + memory.source.spell(call) + "'";
  addEffect(call, description, callee && callee->isNoReturn());
  addHostOnly(call, description);
  const bool isQuiet =
      callee && (callee->isNoReturn() || (roleOf(callee) == Role::Quiet && llvm::none_of(arguments, mayTakeCount)));
  if (!isQuiet && !unknownCall) unknownCall = trace.effects.back();
  for (const auto &[argument, value] : llvm::zip(arguments, values)) {
    touchRun(value, std::nullopt, false, argument);
    if (isQuiet) continue;
    // What it is given may hold pointers in turn.
    for (const Lvalue &place : value.places)
      if (isTracked(place.object)) noteEscape(valueOf(place.object), std::nullopt);
    const bool mayWrite = mayWriteThrough(argument);
    if (mayWrite) touchRun(value, std::nullopt, true, argument);
    if (mayWrite || !std::ranges::all_of(value.places, [&](const Lvalue &place) { return isTracked(place.object); }))
      noteEscape(value, std::nullopt);
  }
  return call->isGLValue() ? temporary(call, {}) : unknown(call->getType());
}

void Evaluator::checkDestructor(QualType type, const Stmt *at, int depth) {
  while (isArray(type) || ownsPlainly(type)) type = elementOf(type);
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->hasTrivialDestructor()) return;
  const CXXDestructorDecl *destructor = record->getDestructor();
  if (destructor && depth < limits::CallDepth && knownAs(type) == Known::None &&
      (destructor->isDefaulted() || destructor->hasTrivialBody())) {
    // A class may own others of its own kind.
    for (const FieldDecl *field : record->fields())
      if (!ownsPlainly(field->getType()) || elementOf(field->getType())->getAsCXXRecordDecl() != record)
        checkDestructor(field->getType(), at, depth + 1);
    for (const CXXBaseSpecifier &base : record->bases()) checkDestructor(base.getType(), at, depth + 1);
    return;
  }
  addEffect(at, "the destructor of '" + record->getNameAsString() + "'");
  addHostOnly(at, trace.effects.back().description);
  if (!unknownCall) unknownCall = trace.effects.back();
}

Value Evaluator::evaluateConstruction(const CXXConstructExpr *construction) {
  if (const auto known = constructKnown(construction)) return *known;
  const CXXConstructorDecl *constructor = construction->getConstructor();
  const std::vector<const Expr *> arguments(construction->arg_begin(), construction->arg_end());
  if (constructor->isTrivial()) return arguments.empty() ? Value() : read(arguments[0]);
  std::vector<Value> values;
  for (const Expr *argument : arguments) values.push_back(evaluate(argument));
  const FunctionDecl *definition = definitionFor(nullptr, constructor);
  if (!definition) return callUnknown(construction, constructor, arguments, values);
  const int object = memory.inner(construction, frames.back().id, constructor->getFunctionObjectParameterType());
  flow.values[object] = {};
  follow(definition, construction, Value::of(Lvalue{object}), values);
  // The new object is no change to anything that was there before.
  std::erase(changedObjects, object);
  return construction->getType()->isArrayType() ? Value() : valueOf(object);
}

} // namespace loopweave::walk
