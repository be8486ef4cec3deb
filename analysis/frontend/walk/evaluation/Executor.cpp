#include "analysis/frontend/walk/evaluation/Executor.h"

#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/ast/Reductions.h"
#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/model/Strings.h"

#include <clang/AST/Attr.h>
#include <clang/AST/StmtOpenMP.h>

using namespace clang;

namespace loopweave::walk {

/// It ends by throwing, or ends the program.
static bool fails(const Stmt *code) {
  if (const auto *block = dyn_cast_or_null<CompoundStmt>(code)) return fails(block->body_back());
  const auto *last = dyn_cast_or_null<Expr>(code);
  const auto *call = last ? dyn_cast<CallExpr>(last->IgnoreImplicit()) : nullptr;
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return last && (isa<CXXThrowExpr>(last->IgnoreImplicit()) || (callee && callee->isNoReturn()));
}

Executor::Executor(Evaluator &evaluator)
    : memory(evaluator.memory), fixpoint(evaluator.fixpoint), context(evaluator.memory.context), point(evaluator.point),
      stack(evaluator.stack), recorder(evaluator.recorder), environment(evaluator.environment),
      branches(evaluator.branches), comparisons(evaluator.comparisons), expressions(evaluator.expressions),
      operators(evaluator.operators), assertions(evaluator.assertions), innerLoops(evaluator.innerLoops),
      calls(evaluator.calls), assumptions(evaluator.assumptions), hooks(evaluator.hooks) {}

void Executor::execute(const std::vector<const Stmt *> &statements) {
  // What follows `if (!verbose) return;` in a callee is under that condition too.
  const auto returnsEarly = [&](const Stmt *statement) {
    const auto *choice = dyn_cast_or_null<IfStmt>(statement);
    const auto *block = choice ? dyn_cast<CompoundStmt>(choice->getThen()) : nullptr;
    return choice && !choice->getElse() && !stack.inText() &&
           isa_and_nonnull<ReturnStmt>(block ? block->body_back() : choice->getThen());
  };
  for (auto next = statements.begin(); next != statements.end(); ++next) {
    execute(*next);
    if (returnsEarly(*next)) return executeOutcome(cast<IfStmt>(*next)->getCond(), false, {next + 1, statements.end()});
  }
}

void Executor::execute(const Stmt *statement) {
  if (const auto *label = dyn_cast_or_null<LabelStmt>(statement)) {
    branches.arriveAt(label->getDecl());
    return execute(label->getSubStmt());
  }
  if (!statement || point.flow.dead) return;
  statement = unwrap(statement);
  const std::size_t firstTouch = recorder.trace().touches.size(), firstEffect = recorder.trace().effects.size();
  if (const auto *expression = dyn_cast<Expr>(statement)) {
    const auto *pair = dyn_cast<BinaryOperator>(expression->IgnoreImplicit()->IgnoreParens());
    if (pair && pair->isCommaOp()) return execute({pair->getLHS(), pair->getRHS()});
    expressions.evaluate(expression);
  } else if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
    execute({block->body_begin(), block->body_end()});
  } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration))
        executeDeclaration(*variable, declarations);
      else if (const auto *alias = dyn_cast<TypedefNameDecl>(declaration))
        for (const Expr *size : sizesWrittenIn(alias->getUnderlyingType())) expressions.evaluate(size);
  } else if (const auto *choice = dyn_cast<IfStmt>(statement)) {
    executeIf(choice);
  } else if (isLoop(statement)) {
    innerLoops.executeLoop(statement);
  } else if (const auto *cases = dyn_cast<SwitchStmt>(statement)) {
    executeSwitch(cases);
  } else if (const auto *result = dyn_cast<ReturnStmt>(statement)) {
    const Value value = result->getRetValue() ? expressions.evaluate(result->getRetValue()) : Value();
    if (stack.inText()) {
      // The model goes on as if it had not returned: nothing that follows may run any earlier.
      recorder.addEffect(result, "the 'return' out of the loop", true);
      environment.noteEscape(value, std::nullopt);
      return;
    }
    if (!point.flow.dead) stack.top().returns.emplace_back(point.flow, value);
    branches.takeReturn();
  } else if (isa<BreakStmt, ContinueStmt>(statement)) {
    isa<BreakStmt>(statement) ? branches.takeBreak() : branches.takeContinue();
  } else if (const auto *jump = dyn_cast<GotoStmt>(statement)) {
    branches.takeGoto(jump->getLabel());
  } else if (const auto *attempt = dyn_cast<CXXTryStmt>(statement)) {
    executeTry(attempt);
  } else if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement)) {
    if (!isa<OMPSimdDirective>(directive))
      recorder.refuse(
          directive,
          "'omp " + llvm::omp::getOpenMPDirectiveName(directive->getDirectiveKind()).str() +
              "' cannot be part of a region here; only OpenMP's loops can, and an 'omp parallel' block of such loops "
              "with 'single', 'master' and barriers between them");
    if (directive->hasAssociatedStmt()) execute(directive->getRawStmt());
  } else if (!isa<NullStmt>(statement)) {
    recorder.refuse(statement, isa<AsmStmt>(statement) ? "an 'asm' statement cannot be part of a region"
                                                       : "this kind of statement cannot be part of a region");
  }
  markReduction(statement, firstTouch);
  if (point.inUsersThreads && endsProgram(statement))
    for (Effect &effect : llvm::drop_begin(recorder.trace().effects, firstEffect)) effect.isFatal = true;
}

void Executor::executeDeclaration(const VarDecl &variable, const Stmt *at) {
  if (variable.hasExternalStorage()) return;
  if (variable.isStaticLocal() && !memory.constancy.isFixedStatic(variable)) {
    const std::string description = "the static variable '" + variable.getNameAsString() + "'";
    if (stack.inText())
      recorder.refuse(at, description + " would exist once for each copy of the loop; declare it before the region");
    recorder.addEffect(at, description);
    fixpoint.escaped.insert(environment.declare(variable, {}));
    return;
  }
  for (const Expr *size : sizesWrittenIn(variable.getType())) expressions.evaluate(size);
  const Value value = initialValue(variable, variable.getInit());
  const int object = environment.declare(variable, value);
  if (variable.hasAttr<CleanupAttr>())
    calls.callLater("the cleanup of '" + variable.getNameAsString() + "'", value, at);
  if (calls.destroyLater(variable.getType(), value, at) || variable.hasAttr<CleanupAttr>())
    environment.noteLeak(object);
  if (const auto *group = dyn_cast<DecompositionDecl>(&variable)) declareParts(*group);
}

void Executor::declareParts(const DecompositionDecl &group) {
  for (const BindingDecl *binding : group.bindings())
    if (const VarDecl *holder = binding->getHoldingVar())
      environment.declare(*holder, initialValue(*holder, holder->getInit()));
}

Value Executor::initialValue(const VarDecl &variable, const Expr *initializer) {
  return initializer ? expressions.evaluate(initializer) : memory.unknown(variable.getType());
}

void Executor::executeIf(const IfStmt *choice) {
  execute({choice->getInit(), choice->getConditionVariableDeclStmt()});
  if (choice->isConsteval()) return execute(choice->isNegatedConsteval() ? choice->getThen() : choice->getElse());
  if (isa<NullStmt>(choice->getThen()) && roleOf(choice->getElse()) == Role::Assertion &&
      assertions.evaluate(choice->getCond()))
    return;
  const std::optional<bool> unwanted = hooks.unwanted(choice->getCond());
  Truth truth;
  if (hooks.concerns(choice->getCond())) {
    const auto collecting = assumptions.startCollecting();
    truth = operators.test(choice->getCond());
    assumptions.commit(assumptions.collected(), point.here());
  } else {
    truth = operators.test(choice->getCond());
  }
  const auto take = [&](bool outcome) {
    executeOutcome(choice->getCond(), outcome, {outcome ? choice->getThen() : choice->getElse()});
  };
  if (unwanted && hooks.ruleOut(truth, *unwanted, fails(*unwanted ? choice->getThen() : choice->getElse())))
    return take(!*unwanted);
  branches.branch(truth, [&] { take(true); }, [&] { take(false); });
}

void Executor::executeOutcome(const Expr *condition, bool outcome, const std::vector<const Stmt *> &code) {
  hooks.watch(condition, outcome, [&] {
    const auto obstacles = [&] { return std::pair(recorder.trace().effects.size(), recorder.refusal().has_value()); };
    const auto before = obstacles();
    execute(code);
    // The text stays even if it never runs, and these cannot stand in a loop on threads.
    return obstacles() != before && !stack.top().isLibrary &&
           !(stack.inText() && findNode(code.front(), llvm::IsaPred<ReturnStmt, OMPExecutableDirective>));
  });
}

void Executor::executeSwitch(const SwitchStmt *choice) {
  execute({choice->getInit(), choice->getConditionVariableDeclStmt()});
  const Value chosen = expressions.evaluate(choice->getCond());
  const auto *body = dyn_cast<CompoundStmt>(choice->getBody());
  std::vector<FlowState> broken;
  const auto breaking = branches.catchBreaks(broken);
  const int doubtfulBefore = branches.doubtfulJumps();
  const FlowState before = point.flow;
  const auto entering = [&](const Truth &truth) {
    FlowState entry = before;
    entry.may = before.may.intersect(truth.yes);
    entry.certain &= truth.exact;
    entry.dead = entry.may.is_empty();
    return entry;
  };
  std::map<const SwitchCase *, Truth> labels;
  Truth otherwise = {universe(point.rank()), universe(point.rank()), true};
  for (const SwitchCase *label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
    const auto *value = dyn_cast<CaseStmt>(label);
    if (!value) {
      labels.try_emplace(label);
      continue;
    }
    labels[label] = value->getRHS() ? point.doubt()
                                    : comparisons.compare(BO_EQ, chosen, expressions.evaluate(value->getLHS()),
                                                          choice->getCond()->getType());
    otherwise.yes = otherwise.yes.intersect(labels[label].no);
    otherwise.exact &= labels[label].exact;
  }
  // What only `default` leads to may be a hook.
  if (hooks.unwanted(choice->getCond()) && hooks.ruleOut(otherwise, true, false))
    otherwise.yes = otherwise.no.complement();
  bool hasDefault = false, isInDefault = false;
  point.flow.dead = true;
  for (const Stmt *statement :
       body ? std::vector<const Stmt *>(body->body_begin(), body->body_end()) : std::vector{choice->getBody()}) {
    while (const auto *label = dyn_cast<SwitchCase>(unwrap(statement))) {
      isInDefault = isa<DefaultStmt>(label) && point.flow.dead;
      hasDefault |= isa<DefaultStmt>(label);
      point.flow = branches.join(point.flow, entering(isa<DefaultStmt>(label) ? otherwise : labels.at(label)));
      labels.erase(label);
      statement = label->getSubStmt();
    }
    isInDefault ? executeOutcome(choice->getCond(), true, {statement}) : execute(statement);
  }
  if (!labels.empty())
    recorder.refuse(labels.begin()->first, "a 'case' inside another statement cannot be part of a region");
  if (!hasDefault) point.flow = branches.join(point.flow, entering(otherwise));
  branches.rejoin(broken);
  point.flow.certain = before.certain && branches.doubtfulJumps() == doubtfulBefore;
}

void Executor::executeTry(const CXXTryStmt *attempt) {
  recorder.addEffect(attempt, "the 'try' block");
  recorder.addHostOnly(attempt, "a 'try' block");
  recorder.noteUnknownCall();
  for (const Stmt *part : attempt->children()) {
    const auto *handler = dyn_cast<CXXCatchStmt>(part);
    if (handler && handler->getExceptionDecl()) environment.declare(*handler->getExceptionDecl(), {});
    // Any statement may be the last to run.
    const auto *body = cast<CompoundStmt>(handler ? handler->getHandlerBlock() : part);
    for (const Stmt *inner : body->body()) branches.branch(point.doubt(), [&] { execute(inner); }, [] {});
  }
}

/// If the statement folds a value into an accumulator, says so on its touches of that.
void Executor::markReduction(const Stmt *statement, std::size_t firstTouch) {
  const Update update = updateIn(context, statement);
  if (update.reduction == Reduction::None || (update.setsFlag && point.flow.certain) ||
      (update.repeated && sites::mayStore(update.repeated)) ||
      (update.lvalues.size() > 1 && sites::mayStore(update.lvalues.front())))
    return;
  std::vector<Touch *> halves;
  for (Touch &touch : llvm::drop_begin(recorder.trace().touches, firstTouch))
    if (touch.lvalue && contains(update.lvalues, touch.lvalue->IgnoreParenImpCasts())) halves.push_back(&touch);
  const auto write = std::ranges::find_if(halves, &Touch::isWrite);
  if (write == halves.end()) return;
  for (Touch *half : halves)
    if (half->place.isParallelTo((*write)->place, (*write)->place.path.size()) &&
        (half->place == (*write)->place || !isa<ConditionalOperator>(half->lvalue->IgnoreParenImpCasts())))
      half->reduction = update.reduction;
  (*write)->operand = update.operand;
}

} // namespace loopweave::walk
