#include "analysis/frontend/walk/loops/HeaderReader.h"

#include "analysis/frontend/walk/loops/Walker.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {

HeaderReader::HeaderReader(Walker &walker)
    : memory(walker.evaluator.memory), symbols(walker.evaluator.memory.symbols), fixpoint(walker.evaluator.fixpoint),
      point(walker.evaluator.point), stack(walker.evaluator.stack), assumptions(walker.evaluator.assumptions),
      environment(walker.evaluator.environment), pointers(walker.evaluator.pointers),
      recurrences(walker.evaluator.recurrences), expressions(walker.evaluator.expressions),
      operators(walker.evaluator.operators), executor(walker.evaluator.executor), evaluator(walker.evaluator),
      declarer(walker.declarer), blocks(walker.blocks) {}

Obstacle HeaderReader::readHeader(const Stmt *loop, LoopHeader &header) {
  const Source &source = memory.source;
  const VarDecl *counter = counterOf(loop);
  const auto *range = dyn_cast<CXXForRangeStmt>(loop);
  const auto *plain = dyn_cast<ForStmt>(loop);
  if (!counter || (plain && plain->getConditionVariable()))
    return because(memory, loop, "it has no counter that its condition tests and its third part steps");
  if (plain && !integerType(memory.context, counter->getType()) && !isHandle(counter->getType()))
    return because(memory, plain->getCond(),
                   "its counter '" + counter->getNameAsString() + "' is no integer, pointer or iterator of a vector");
  header.loop = loop;
  const LoopParts parts = partsOfLoop(memory.context, loop);
  header.condition = parts.condition;
  header.next = parts.next;
  header.body = parts.body;
  if (const Stmt *jump = findJump(header.body, Stmt::BreakStmtClass))
    return because(memory, jump, "this 'break' may end it early");
  if (const Stmt *start = parts.start.front()) {
    if (!isa<DeclStmt>(start)) blocks.statement(start);
    if (Obstacle obstacle = isa<DeclStmt>(start) ? declarer.declareAll(cast<DeclStmt>(start)) : Obstacle())
      return obstacle;
  }
  if (range) {
    counter = cast<VarDecl>(range->getBeginStmt()->getSingleDecl());
    const Trace trace =
        evaluator.run([&] { executor.execute({range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()}); });
    if (trace.changesMemory() || !trace.hostOnly.empty() || !trace.assigned.empty())
      return because(memory, range->getRangeInit(), "making its range has effects");
    if (!trace.redirections.empty())
      return because(memory, range->getRangeInit(), "its range is swapped in the region");
  }
  const std::string name = "'" + counter->getNameAsString() + "'";
  const auto object = environment.objectOf(*counter);
  if (!object || (!range && !environment.isTracked(*object)))
    return because(memory, header.condition, "other code can reach its counter " + name + "; declare it in the loop");
  header.counter = *object;
  header.type = counter->getType();
  Value whole = environment.valueOf(*object);
  const Value first = whole.core();
  const Stmt *start = range ? range->getRangeInit() : plain->getInit() ? plain->getInit() : loop;
  const bool isOwnRange = range && first.places.size() == 1 &&
                          (memory[first.places[0].object].kind == Object::Kind::Local || runsOverList(*range));
  if ((!environment.isExact(first) && !isOwnRange) || first.places.size() > 1)
    return because(memory, start,
                   range ? "its range is not one array with a fixed start"
                         : "the first value of " + name + " depends on data");
  if (!range && !environment.isSubstituted(*object))
    return because(memory, start,
                   "the value of " + name + " is needed where it depends on data; declare it in the loop");

  // One round of the header on an unknown counter shows the step.
  const llvm::SaveAndRestore outerFlow(point.flow);
  const auto collecting = assumptions.startCollecting();
  const std::size_t widenings = fixpoint.widenings.size();
  for (const int stored : fixpoint.storedIn[stack.nodeOf(loop)])
    if (memory[stored].kind == Object::Kind::Outer || point.flow.values.contains(stored))
      point.flow.values[stored] = recurrences.probe(environment.valueOf(stored));
  const Polynomial taken = symbols.data();
  Value probe = first.isPointer() ? pointers.advance(first, Value::of(taken)) : Value::of(taken);
  whole.core() = probe;
  point.flow.values[*object] = whole;
  const auto moved = [&]() -> std::optional<Polynomial> {
    const Value now = environment.valueOf(*object).core(),
                apart = now.isPointer() ? pointers.distance(now, probe) : Value::of(now.number - taken);
    return now.kind == probe.kind && apart.isInteger() && symbols.isInvariant(apart.number)
               ? std::optional(apart.number)
               : std::nullopt;
  };
  std::optional<Polynomial> early = 0;
  const Trace trace = evaluator.run([&] {
    if (modifiedIn(header.condition).contains(counter) && !range) {
      operators.test(header.condition);
      early = moved();
    }
    if (header.next) expressions.evaluate(header.next);
  });
  fixpoint.widenings.resize(widenings);
  const auto step = moved();
  const Expr *stepping = header.next ? header.next : header.condition;
  if (trace.changesMemory())
    return because(memory, stepping, "'" + source.spell(stepping) + "' does more than step counters");
  if (!early || !step || step->isZero())
    return because(memory, stepping, "'" + source.spell(stepping) + "' does not step " + name + " by a fixed amount");
  assumptions.commit(environment.valueOf(*object).core().needing(first).needs, point.domain);
  header.step = *step;
  header.early = *early;
  return {};
}

} // namespace loopweave::walk
