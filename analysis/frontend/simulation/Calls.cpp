#include "analysis/frontend/ast/Calls.h"

#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/ast/LoopHeaders.h"
#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/simulation/Steps.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::simulation {

using namespace ast;

namespace {

bool isLibrarys(const FunctionDecl &function) {
  return function.getBuiltinID() ||
         function.getASTContext().getSourceManager().isInSystemHeader(function.getLocation());
}

/// Of a library only accessors are followed.
bool isFollowed(const Machine &machine, const FunctionDecl &function) {
  constexpr std::size_t Deepest = 12;
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  const FunctionDecl *definition = function.getDefinition();
  if (!function.hasBody() || function.isVariadic() || machine.frames.size() > Deepest ||
      (method && (method->isVirtual() || method->isExplicitObjectMemberFunction())) ||
      llvm::count_if(machine.frames, [&](const Activation &each) { return each.function == definition; }) > 1 ||
      (method && isLambdaCallOperator(method) && !machine.closures.contains(method->getParent())))
    return false;
  if (!isLibrarys(function)) return !findNode(function.getBody(), llvm::IsaPred<LabelStmt>);
  if (isa<CXXConstructorDecl>(function) && !method->getParent()->hasTrivialDestructor()) return false;
  return !findNode(function.getBody(),
                   [](const Stmt *node) { return isForLoop(node) || isa<WhileStmt, LabelStmt>(node); });
}

void initializeMembers(Machine &machine, const CXXConstructorDecl &constructor) {
  for (const CXXCtorInitializer *each : constructor.inits()) {
    const Datum value = evaluate(machine, each->getInit());
    if (const FieldDecl *field = each->getMember())
      assign(machine, addressOfField(machine, machine.frame().self, *field), field->getType(), value);
  }
}

Datum follow(Machine &machine, const FunctionDecl &callee, const Expr *site, const Datum &self,
             ArrayRef<Datum> arguments) {
  const FunctionDecl &function = *callee.getDefinition();
  Activation frame{.self = self};
  if (isLambdaCallOperator(&function)) frame = machine.closures.at(cast<CXXMethodDecl>(function).getParent());
  const Activation &caller = machine.frame();
  frame.function = &function;
  frame.userCall = !isLibrarys(function) ? nullptr : caller.userCall ? caller.userCall : site;
  frame.outerCall = caller.outerCall ? caller.outerCall : site;
  machine.frames.push_back(std::move(frame));
  for (const auto &[parameter, value] : llvm::zip(function.parameters(), arguments)) bind(machine, *parameter, value);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function)) initializeMembers(machine, *constructor);
  machine.rejoin(Returns, [&] { return execute(machine, function.getBody()); });
  const Datum result = machine.frame().result.value_or(Datum());
  machine.frames.pop_back();
  return result;
}

std::optional<Datum> callRuntime(Machine &machine, StringRef name, ArrayRef<Datum> arguments) {
  Strand &strand = machine.strand;
  if (name == "omp_get_thread_num") return strand.thread;
  if (name == "omp_get_num_threads") return strand.threads;
  if (name == "omp_get_team_num") return strand.team;
  if (arguments.size() == 1 && name == "omp_set_num_threads") {
    machine.hasOneThread = arguments[0].constant() == 1;
  } else if (arguments.size() == 1 && (name == "omp_set_lock" || name == "omp_set_nest_lock")) {
    strand.locks.push_back({"lock", arguments[0]});
  } else if (arguments.size() == 1 && (name == "omp_unset_lock" || name == "omp_unset_nest_lock")) {
    // A lock that is not given back in turn may be a signal.
    const bool isInTurn = !strand.locks.empty() && strand.locks.back().name == "lock";
    if (machine.isSure() && (!isInTurn || !strand.locks.back().address.mayEqual(arguments[0]))) throw Abandoned();
    if (isInTurn) strand.locks.pop_back();
  } else if (!name.starts_with("omp_init_") && !name.starts_with("omp_destroy_")) {
    return std::nullopt;
  }
  return Datum();
}

/// It may lock, unlock or hold a barrier, unless its value shows it for a computation.
void callUnseen(Machine &machine, const Expr *site) {
  machine.memory.clobber();
  Strand &strand = machine.strand;
  if (strand.forks.empty()) return;
  const bool isUsed = isa<CallExpr>(site) && site != machine.discarded && site->getType()->isArithmeticType();
  const Fork &fork = strand.forks.back();
  strand.mayHaveWaited |= !isUsed || (fork.kind == Fork::Kind::Thread && !fork.portion);
  if (isUsed && site->getType()->isFloatingType()) return;
  if (strand.firstUnseen) machine.history.retract(*strand.firstUnseen);
  if (!strand.firstUnseen) strand.firstUnseen = machine.history.size();
}

void callLibrary(Machine &machine, const CallOperands &operands, const Datum &self, ArrayRef<Datum> arguments) {
  const FunctionDecl &callee = *operands.callee;
  const Role role = roleOf(&callee);
  if (operands.object && role == Role::Change) machine.note(self, true, operands.object);
  if (role == Role::Quiet || role == Role::Free || role == Role::Hint || onlyReads(callee)) return;
  if (operands.object) machine.memory.clobber();
  for (const auto &[index, operand] : llvm::enumerate(operands.arguments)) {
    const QualType type = index < callee.getNumParams() ? callee.getParamDecl(index)->getType() : operand->getType();
    const QualType target = type->getPointeeType();
    if (target.isNull() ? type->isRecordType() : target->isFunctionType())
      machine.memory.clobber();
    else if (!target.isNull() && !target.isConstQualified() && arguments[index].constant() != 0)
      machine.memory.blur(arguments[index]);
  }
}

/// What a call that is not followed gives.
Datum resultOf(Machine &machine, const Expr *site, const FunctionDecl *callee) {
  if (site->isPRValue() && site->getType()->isRecordType()) return machine.memory.create();
  if (!site->getType()->isPointerType() || site->isGLValue()) return {};
  if (!callee || (roleOf(callee) != Role::Allocate && !callee->hasAttr<RestrictAttr>()))
    return machine.memory.unknown(true, false);
  const Datum block = machine.memory.create();
  machine.memory.expose(block);
  return block;
}

} // namespace

Datum call(Machine &machine, const Expr *expression) {
  const CallOperands operands = splitCall(expression);
  const FunctionDecl *callee = operands.callee;
  const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(callee);
  if (const auto *plain = dyn_cast<CallExpr>(expression); plain && plain->isUnevaluatedBuiltinCall(machine.context))
    return {};
  const Datum self = constructor       ? machine.memory.create()
                     : operands.object ? evaluate(machine, operands.object)
                                       : Datum();
  std::vector<Datum> arguments;
  for (const Expr *operand : operands.arguments) arguments.push_back(evaluate(machine, operand));

  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (method && method->isTrivial()) {
    if (arguments.size() != 1 || method->getParent()->isEmpty()) return self;
    machine.note(arguments[0], false, operands.arguments[0]);
    if (operands.object) machine.note(self, true, operands.object, expression);
    assign(machine, self, expression->getType(), arguments[0]);
    return self;
  }
  if (callee && callee->isNoReturn()) {
    if (machine.isSure()) throw Abandoned();
    return {};
  }
  if (const auto result = callee ? callRuntime(machine, callee->getNameAsString(), arguments) : std::nullopt)
    return *result;
  const Role role = callee ? roleOf(callee) : Role::None;
  if (role == Role::Identity && !arguments.empty()) {
    machine.memory.expose(arguments[0]);
    return arguments[0];
  }
  machine.strand.mayHaveWaited |= !machine.strand.forks.empty() && takesLock(expression);
  if (callee && role != Role::Change && role != Role::Resize && role != Role::Quiet && isFollowed(machine, *callee)) {
    const Datum result = follow(machine, *callee, expression, self, arguments);
    return constructor ? self : result;
  }
  machine.memory.expose(self);
  for (const auto &[operand, value] : llvm::zip(operands.arguments, arguments))
    if (!operand->getType().isConstQualified()) machine.memory.expose(value);
  if (callee && isLibrarys(*callee))
    callLibrary(machine, operands, self, arguments);
  else if (!callee || !(callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>()))
    callUnseen(machine, expression);
  return constructor ? self : resultOf(machine, expression, callee);
}

void destroy(Machine &machine, const VarDecl &variable) {
  const CXXRecordDecl *record = variable.hasLocalStorage() ? variable.getType()->getAsCXXRecordDecl() : nullptr;
  const CXXDestructorDecl *destructor = record && !record->hasTrivialDestructor() ? record->getDestructor() : nullptr;
  if (!destructor || isLibrarys(*destructor)) return;
  if (!isFollowed(machine, *destructor)) return machine.memory.clobber();
  follow(machine, *destructor, nullptr, machine.addressOf(variable), {});
}

Datum makeClosure(Machine &machine, const LambdaExpr &lambda) {
  Activation closure{.self = machine.frame().self};
  for (const auto &[capture, start] : llvm::zip(lambda.captures(), lambda.capture_inits())) {
    const auto *variable = capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
    if (capture.getCaptureKind() == LCK_StarThis) closure.self = machine.memory.create();
    if (!variable || !start) continue;
    Datum value = evaluate(machine, start);
    machine.memory.expose(value);
    if (capture.getCaptureKind() == LCK_ByCopy && !start->getType()->isRecordType()) {
      const Datum copy = machine.memory.create();
      assign(machine, copy, start->getType(), value);
      value = copy;
    }
    closure.variables[variable->getCanonicalDecl()] = value;
  }
  // Closures are told apart by their type alone, which is not enough for one that keeps a state or is returned.
  if (!lambda.isMutable() && machine.frame().function->getReturnType()->getAsCXXRecordDecl() != lambda.getLambdaClass())
    machine.closures[lambda.getLambdaClass()] = std::move(closure);
  return machine.memory.create();
}

} // namespace loopweave::simulation
