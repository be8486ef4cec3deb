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

Obstacle HeaderReader::takeApart(const Stmt *loop, LoopHeader &header) {
  const LoopParts parts = partsOfLoop(memory.context, loop);
  const VarDecl *counter = counterOf(loop);
  if (!counter || parts.tested)
    return because(memory, loop,
                   isForLoop(loop) ? "it has no counter that its condition tests and its third part steps"
                                   : "it has no counter that its condition tests and its body steps");
  header.loop = loop;
  header.condition = isa<DoStmt>(loop) ? parts.next : parts.condition;
  header.next = isForLoop(loop) ? parts.next : stepInBody(loop);
  header.body = parts.body;
  if (!isa<CXXForRangeStmt>(loop) && !integerType(memory.context, counter->getType()) && !isHandle(counter->getType()))
    return because(memory, header.condition,
                   "its counter '" + counter->getNameAsString() + "' is no integer, pointer or iterator of a vector");
  if (const Stmt *jump = findJump(header.body, Stmt::BreakStmtClass))
    return because(memory, jump, "this 'break' may end it early");
  if (isForLoop(loop) || !header.next) return {};

  if (const Stmt *jump = findJump(header.body, Stmt::ContinueStmtClass))
    return because(memory, jump, "this 'continue' may skip the step of its counter");
  const auto declaresStep = [&](const Stmt *node) {
    const auto *declarations = dyn_cast<DeclStmt>(node);
    return declarations && llvm::any_of(variablesIn(header.next), [&](const VarDecl *used) {
             return llvm::is_contained(declarations->decls(), used);
           });
  };
  if (findNode(header.body, declaresStep))
    return because(memory, header.next, "its body works out the size of this step");
  header.stepsMidway =
      cast<CompoundStmt>(header.body)->body_back() != header.next || findNode(header.body, llvm::IsaPred<GotoStmt>);
  return {};
}

Obstacle HeaderReader::readHeader(const Stmt *loop, LoopHeader &header) {
  if (Obstacle obstacle = takeApart(loop, header)) return obstacle;
  const VarDecl *counter = counterOf(loop);
  const auto *range = dyn_cast<CXXForRangeStmt>(loop);
  const Stmt *initial = partsOfLoop(memory.context, loop).start.front();
  if (const Stmt *start = initial) {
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
  const Value first = environment.valueOf(*object).core();
  const Stmt *start = range ? range->getRangeInit() : initial ? initial : loop;
  const bool isOwnRange = range && first.places.size() == 1 &&
                          (memory[first.places[0].object].kind == Object::Kind::Local || runsOverList(*range));
  if ((!environment.isExact(first) && !isOwnRange) || first.places.size() > 1)
    return because(memory, start,
                   range ? "its range is not one array with a fixed start"
                         : "the first value of " + name + " depends on data");
  if (!range && !environment.isSubstituted(*object))
    return because(memory, start,
                   "the value of " + name + " is needed where it depends on data; declare it in the loop");
  return findStep(header, *counter);
}

/// One round of the header on an unknown counter shows the step.
Obstacle HeaderReader::findStep(LoopHeader &header, const VarDecl &counter) {
  const Source &source = memory.source;
  const std::string name = "'" + counter.getNameAsString() + "'";
  Value whole = environment.valueOf(header.counter);
  const Value first = whole.core();
  const llvm::SaveAndRestore outerFlow(point.flow);
  const auto collecting = assumptions.startCollecting();
  const std::size_t widenings = fixpoint.widenings.size();
  for (const int stored : fixpoint.storedIn[stack.nodeOf(header.loop)])
    if (memory[stored].kind == Object::Kind::Outer || point.flow.values.contains(stored))
      point.flow.values[stored] = recurrences.probe(environment.valueOf(stored));
  const Polynomial taken = symbols.data();
  Value probe = first.isPointer() ? pointers.advance(first, Value::of(taken)) : Value::of(taken);
  whole.core() = probe;
  point.flow.values[header.counter] = whole;
  const auto moved = [&]() -> std::optional<Polynomial> {
    const Value now = environment.valueOf(header.counter).core(),
                apart = now.isPointer() ? pointers.distance(now, probe) : Value::of(now.number - taken);
    return now.kind == probe.kind && apart.isInteger() && symbols.isInvariant(apart.number)
               ? std::optional(apart.number)
               : std::nullopt;
  };
  std::optional<Polynomial> early = 0;
  const Trace trace = evaluator.run([&] {
    if (modifiedIn(header.condition).contains(&counter) && !isa<CXXForRangeStmt>(header.loop)) {
      operators.test(header.condition);
      early = moved();
    }
    if (header.next) expressions.evaluate(header.next);
  });
  fixpoint.widenings.resize(widenings);
  const auto step = moved();
  const Expr *stepping = header.next ? header.next : header.condition;
  if (trace.changesMemory() || trace.callsHarmless)
    return because(memory, stepping, "'" + source.spell(stepping) + "' does more than step counters by fixed amounts");
  if (!early || !step || step->isZero())
    return because(memory, stepping, "'" + source.spell(stepping) + "' does not step " + name + " by a fixed amount");
  assumptions.commit(environment.valueOf(header.counter).core().needing(first).needs, point.domain);
  header.step = *step;
  header.early = *early;
  return {};
}

} // namespace loopweave::walk
