#include "analysis/frontend/ast/LoopHeaders.h"
#include "analysis/frontend/ast/Mutations.h"
#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/ast/Reductions.h"
#include "analysis/frontend/ast/Trips.h"
#include "analysis/frontend/simulation/Steps.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::simulation {

using namespace ast;

namespace {

void declare(Machine &machine, const DeclStmt &statement) {
  for (const Decl *each : statement.decls()) {
    const auto *variable = dyn_cast<VarDecl>(each);
    if (!variable || !variable->hasLocalStorage()) continue;
    bindAnew(machine, *variable);
    if (variable->getInit()) bind(machine, *variable, evaluate(machine, variable->getInit()));
  }
}

unsigned runBlock(Machine &machine, ArrayRef<const Stmt *> block) {
  unsigned exit = Onward;
  std::size_t done = 0;
  while (done < block.size() && exit == Onward) exit = execute(machine, block[done++]);
  for (const Stmt *each : llvm::reverse(block.take_front(done)))
    if (const auto *declaration = dyn_cast<DeclStmt>(each))
      for (const Decl *declared : declaration->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declared)) destroy(machine, *variable);
  return exit;
}

unsigned choose(Machine &machine, const IfStmt &choice) {
  execute(machine, choice.getInit());
  execute(machine, choice.getConditionVariableDeclStmt());
  const std::optional<bool> truth =
      choice.isConsteval() ? choice.isNegatedConsteval() : decide(machine, choice.getCond());
  if (truth) return execute(machine, *truth ? choice.getThen() : choice.getElse());
  // A minimum or a maximum that no two iterations change would be of no use. An element of one may well stay.
  if (const Update update = updateIn(machine.context, &choice);
      isExtreme(update.reduction) &&
      !findNode(update.lvalues.back(), llvm::IsaPred<ArraySubscriptExpr, CallExpr, BinaryOperator>))
    machine.note(evaluate(machine, update.lvalues.back()), true, update.lvalues.back(), update.lvalues.back());

  const Certainty each = choice.getElse() ? Certainty::Either : Certainty::Doubtful;
  const std::size_t first = machine.history.size();
  machine.rejoin(Onward, [&] { return execute(machine, choice.getThen()); }, each);
  if (!choice.getElse()) return Onward;
  const std::size_t second = machine.history.size();
  machine.rejoin(Onward, [&] { return execute(machine, choice.getElse()); }, each);
  machine.history.keepCommon(first, second);
  return Onward;
}

/// The statement of the body from which a `switch` runs, if that is known.
std::optional<std::size_t> entryOf(Machine &machine, ArrayRef<const Stmt *> body, std::optional<std::int64_t> value) {
  for (const auto &[index, statement] : llvm::enumerate(body))
    for (const auto *label = dyn_cast<SwitchCase>(statement); label; label = dyn_cast<SwitchCase>(label->getSubStmt()))
      if (value && isa<CaseStmt>(label) && evaluate(machine, cast<CaseStmt>(label)->getLHS()).constant() == value)
        return index;
  return std::nullopt;
}

unsigned select(Machine &machine, const SwitchStmt &choice) {
  execute(machine, choice.getInit());
  execute(machine, choice.getConditionVariableDeclStmt());
  const auto *block = dyn_cast<CompoundStmt>(choice.getBody());
  if (!block) throw Abandoned();
  const std::vector<const Stmt *> body(block->body_begin(), block->body_end());
  const std::optional<std::size_t> entry = entryOf(machine, body, evaluate(machine, choice.getCond()).constant());
  return machine.rejoin(Breaks, [&]() -> unsigned {
    if (entry) return runBlock(machine, ArrayRef(body).drop_front(*entry));
    for (const Stmt *each : body) machine.perhaps([&] { return execute(machine, each); });
    return Onward;
  });
}

/// It may fill a table of subscripts or of rows.
bool fillsTable(const Stmt *node) {
  const auto *assignment = dyn_cast<BinaryOperator>(node);
  return assignment && assignment->isAssignmentOp() && !variableOf(assignment->getLHS()) &&
         !assignment->getType()->isFloatingType();
}

unsigned runLoop(Machine &machine, const Stmt *loop) {
  Sampling sampling;
  const bool isForked = !machine.strand.forks.empty();
  if (isForked && (isa<WhileStmt, DoStmt>(loop) || !counterOf(loop)))
    machine.strand.mayHaveWaited |= findWait(loop) != nullptr;
  if (machine.isSure() &&
      findThroughCalls(loop, llvm::IsaPred<OMPForDirective, OMPParallelDirective, OMPLoopDirective>))
    sampling = {.most = 2, .innerShare = 2};
  else if (machine.isSure() && !isForked)
    sampling = {.assumed = 0, .most = findNode(loop, fillsTable) ? INT_MAX : 0, .innerShare = 1};
  const LoopParts parts = partsOfLoop(machine.context, loop);
  const auto run = [&] { return iterate(machine, loop, sampling, [&](auto) { return execute(machine, parts.body); }); };
  const VarDecl *counter = isForked && machine.isSure() && isa<ForStmt>(loop) ? counterOf(loop) : nullptr;
  const auto *start = counter ? dyn_cast_or_null<Expr>(cast<ForStmt>(loop)->getInit()) : nullptr;
  if (!start || !setsFirst(start, counter) ||
      findNode(start, llvm::IsaPred<CallExpr, UnaryOperator, CompoundAssignOperator>))
    return run();
  const Datum shared = machine.addressOf(*counter);
  if (machine.memory.isNewerThan(shared, machine.memory.fence) || machine.memory.isExposed(shared)) return run();
  // If another thread changes the counter too, this store shows it. So the loop can have a copy.
  evaluate(machine, start);
  assign(machine, shared, counter->getType(), {});
  const llvm::SaveAndRestore variables(machine.frame().variables);
  bindAnew(machine, *counter);
  return run();
}

unsigned leave(Machine &machine, const ReturnStmt &statement) {
  const Datum value = statement.getRetValue() ? evaluate(machine, statement.getRetValue()) : Datum();
  Activation &frame = machine.frame();
  frame.result = frame.result ? frame.result->join(value) : value;
  return Returns;
}

unsigned runTry(Machine &machine, const CXXTryStmt &statement) {
  const unsigned exit = machine.rejoin(
      Onward, [&] { return execute(machine, statement.getTryBlock()); },
      machine.strand.forks.empty() ? Certainty::Sure : Certainty::Doubtful);
  for (unsigned index = 0; index < statement.getNumHandlers(); index++)
    machine.perhaps([&] { return execute(machine, statement.getHandler(index)->getHandlerBlock()); });
  return exit;
}

class LoopRunner {
public:
  LoopRunner(Machine &machine, const Stmt *loop, Sampling &sampling, IterationBody body)
      : machine(machine), loop(loop), sampling(sampling), body(body), parts(partsOfLoop(machine.context, loop)),
        counter(counterOf(loop)), condition(isa<DoStmt>(loop) ? cast<DoStmt>(loop)->getCond() : parts.condition),
        deadline(machine.steps + machine.allowance), outerCounters(machine.strand.counters) {}

  unsigned run() {
    for (const Stmt *each : parts.start) execute(machine, each);
    std::int64_t most = sampling.most, number = 0;
    std::optional<bool> goesOn;
    for (;; number++) {
      goesOn = isa<DoStmt>(loop) && number == 0 ? true : test();
      if (goesOn == false) return sampling.isSized = machine.isSure(), Onward;
      if (!machine.isSure() || number >= most || (number > 1 && machine.steps > deadline)) break;
      if (!goesOn && (number > 0 || !counter || sampling.assumed == 0 || !assumeLong())) break;
      sampling.isSized = !machine.usesLarge;
      if (machine.usesLarge) most = std::min(most, sampling.assumed);
      if (const unsigned exit = runNumbered(number)) return exit;
    }
    const bool isInteger = counter && isa<ForStmt>(loop) && counter->getType()->isIntegerType();
    const Datum reached = isInteger ? valueOfCounter() : Datum();
    if (isInteger) setCounter({});
    machine.repeatedly([&] { return test(), runOnce(std::nullopt); });
    if (goesOn && reached.number && machine.isSure() && sampling.takesLast && !machine.strand.forks.empty())
      runLast(reached, number);
    return Onward;
  }

private:
  Machine &machine;
  const Stmt *loop;
  Sampling &sampling;
  IterationBody body;
  const LoopParts parts;
  const VarDecl *counter;
  const Expr *condition;
  const std::int64_t deadline;
  const std::string outerCounters;

  Datum valueOfCounter() const {
    const std::optional<CellType> cell = machine.cellOf(counter->getType());
    return cell && !counter->isCXXForRangeDecl() ? machine.memory.load(machine.addressOf(*counter), *cell) : Datum();
  }

  void setCounter(const Datum &value) const { assign(machine, machine.addressOf(*counter), counter->getType(), value); }

  std::optional<bool> test() const {
    execute(machine, parts.tested);
    machine.gap.reset(), machine.usesLarge = false;
    return condition ? decide(machine, condition) : true;
  }

  bool hasPureTest() const { return condition && !condition->HasSideEffects(machine.context, false); }

  /// Takes the size that keeps the condition open to be large.
  bool assumeLong() const {
    if (!machine.gap || !machine.memory.isSize(*machine.gap) || !hasPureTest()) return false;
    const Polynomial size = *machine.gap - machine.gap->filter(std::mem_fn(&walk::Monomial::empty));
    if (llvm::none_of(size.terms, [](const auto &term) { return term.second > 0; })) return false;
    machine.large.push_back(size);
    if (test() == true) return true;
    machine.large.pop_back();
    return false;
  }

  unsigned runOnce(std::optional<std::int64_t> number) const {
    execute(machine, parts.element);
    const unsigned exit = machine.rejoin(Continues, [&] { return body(number); });
    if (exit == Onward && parts.next && !isa<DoStmt>(loop)) evaluate(machine, parts.next);
    return exit;
  }

  unsigned runNumbered(std::int64_t number) const {
    if (counter && !machine.strand.forks.empty()) {
      const std::optional<std::int64_t> value = valueOfCounter().constant();
      const std::string step = number == INT_MAX ? "the last step" : "step " + std::to_string(number);
      machine.strand.counters =
          outerCounters + (outerCounters.empty() ? "" : ", ") +
          (value ? nameOfLoop(*counter) + " = " + std::to_string(*value) : step + " of " + nameOfLoop(*counter));
    }
    return runOnce(number);
  }

  /// Many races lie at the ends of a range. The counter has that value in the iteration of that number.
  void runLast(const Datum &reached, std::int64_t number) const {
    const std::int64_t step = progressionOf(machine.context, loop).step.value_or(0);
    if (std::abs(step) != 1 || !hasPureTest() || modifiedIn(parts.body).contains(counter)) return;
    const auto goesOnAfter = [&](const Polynomial &steps) { return setCounter(reached.plus(steps * step)), test(); };
    const std::optional<Polynomial> gap = goesOnAfter(0) == true ? machine.gap : std::nullopt;
    for (const int more : {-1, 0})
      if (gap && goesOnAfter(*gap + more + 1) == false && goesOnAfter(*gap + more) == true) {
        runNumbered(std::min<std::int64_t>((*gap + more + number).constant().value_or(INT_MAX), INT_MAX));
        return;
      }
    setCounter({});
  }
};

} // namespace

unsigned iterate(Machine &machine, const Stmt *loop, Sampling &sampling, IterationBody body) {
  LoopRunner runner(machine, loop, sampling, body);
  const llvm::SaveAndRestore share(machine.allowance, machine.allowance / sampling.innerShare);
  const llvm::SaveAndRestore large(machine.large);
  const llvm::SaveAndRestore counters(machine.strand.counters);
  return machine.rejoin(Breaks, [&] { return runner.run(); });
}

unsigned execute(Machine &machine, const Stmt *statement) {
  if (!statement) return Onward;
  machine.step();
  if (const auto *expression = dyn_cast<Expr>(statement)) {
    machine.discarded = expression->IgnoreParenCasts();
    evaluate(machine, expression);
  } else if (const auto *declaration = dyn_cast<DeclStmt>(statement)) {
    declare(machine, *declaration);
  } else if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement)) {
    runConstruct(machine, *directive);
  } else if (isa<AsmStmt>(statement)) {
    machine.memory.clobber();
    for (const Stmt *operand : statement->children())
      if (cast<Expr>(operand)->isGLValue()) machine.memory.blur(evaluate(machine, cast<Expr>(operand)));
    machine.strand.mayHaveWaited |= !machine.strand.forks.empty();
  } else if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
    return runBlock(machine, {block->body_begin(), block->body_end()});
  } else if (const auto *choice = dyn_cast<IfStmt>(statement)) {
    return choose(machine, *choice);
  } else if (const auto *selection = dyn_cast<SwitchStmt>(statement)) {
    return select(machine, *selection);
  } else if (const auto *label = dyn_cast<SwitchCase>(statement)) {
    return execute(machine, label->getSubStmt());
  } else if (const auto *attributed = dyn_cast<AttributedStmt>(statement)) {
    return execute(machine, attributed->getSubStmt());
  } else if (const auto *attempt = dyn_cast<CXXTryStmt>(statement)) {
    return runTry(machine, *attempt);
  } else if (const auto *end = dyn_cast<ReturnStmt>(statement)) {
    return leave(machine, *end);
  } else if (isLoop(statement)) {
    return runLoop(machine, statement);
  } else if (isa<BreakStmt, ContinueStmt>(statement)) {
    return isa<BreakStmt>(statement) ? Breaks : Continues;
  } else if (isa<GotoStmt>(statement) && machine.strand.forks.empty() && !machine.isSure()) {
    return Returns; // The run ends at the label.
  } else if (!isa<NullStmt>(statement)) {
    throw Abandoned();
  }
  return Onward;
}

} // namespace loopweave::simulation
