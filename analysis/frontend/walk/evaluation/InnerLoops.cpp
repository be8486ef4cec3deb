#include "analysis/frontend/walk/evaluation/InnerLoops.h"

#include "analysis/frontend/walk/evaluation/Evaluator.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {

/// As `pixels[i].channels[1]` is. The site of such an access is outside the loop over the channels.
static bool isInArrayOfElement(const Lvalue &place) {
  const auto member =
      std::ranges::find_if(place.path, [](const PathStep &step) { return step.field && isArray(step.type); });
  const auto isPicked = [](const PathStep &step) { return !step.field && !step.index.isZero(); };
  return member != place.path.end() && std::any_of(place.path.begin(), member, isPicked);
}

InnerLoops::InnerLoops(Evaluator &evaluator)
    : memory(evaluator.memory), symbols(evaluator.memory.symbols), fixpoint(evaluator.fixpoint),
      context(evaluator.memory.context), point(evaluator.point), stack(evaluator.stack),
      assumptions(evaluator.assumptions), recorder(evaluator.recorder), environment(evaluator.environment),
      mentions(evaluator.mentions), branches(evaluator.branches), arithmetic(evaluator.arithmetic),
      recurrences(evaluator.recurrences), expressions(evaluator.expressions), operators(evaluator.operators),
      executor(evaluator.executor) {}

void InnerLoops::executeLoop(const Stmt *loop) {
  const LoopParts parts = partsOfLoop(context, loop);
  const Expr *condition = parts.condition, *next = parts.next;
  const std::vector<const Stmt *> body = {parts.element, parts.body};
  executor.execute(parts.start);
  std::vector<FlowState> broken, continued;
  const auto breaking = branches.catchBreaks(broken), continuing = branches.catchContinues(continued);
  const auto iterate = [&](const std::function<void()> &atEnd) {
    executor.execute(body);
    branches.rejoin(continued);
    if (next && !point.flow.dead) expressions.evaluate(next);
    atEnd();
    branches.rejoin(broken);
  };
  // `do { } while (0)` is a block.
  bool repeats = true;
  if (isa<DoStmt>(loop) && next->EvaluateAsBooleanCondition(repeats, context) && !repeats) return iterate([] {});

  const Stmt *declared = parts.tested;
  if (!stack.inText() && condition && next && !declared && runToEnd(condition, body, next)) return;
  std::map<int, Value> entry, probes;
  std::map<int, std::pair<Value, Polynomial>> stepping;
  for (const int object : environment.enterLoop(loop)) {
    if (!point.flow.values.contains(object) && memory[object].kind != Object::Kind::Outer) continue;
    const Value start = entry[object] = environment.valueOf(object);
    const auto known = fixpoint.recurrences.find({stack.nodeOf(loop), object});
    point.flow.values[object] = memory.unknown(memory[object].type);
    if (known == fixpoint.recurrences.end())
      probes[object] = point.flow.values[object] = recurrences.probe(start);
    else if (known->second.step && (start.isInteger() || start.isPointer()))
      stepping[object] = {start, *known->second.step};
  }
  const Polynomial iteration = anyIteration(declared ? nullptr : condition, stepping);
  for (const auto &[object, motion] : stepping)
    point.flow.values[object] = recurrences.stepped(motion.first, motion.second * iteration, memory[object].type);
  executor.execute(declared);
  Truth enters = condition ? operators.test(condition) : point.doubt();
  enters = {
      .yes = enters.yes, .no = universe(point.rank()), .ifYes = enters.ifYes, .positiveIfYes = enters.positiveIfYes};
  // A probe that the condition narrowed would no longer be found.
  std::erase_if(enters.ifYes, [&](const auto &narrowed) {
    return std::ranges::any_of(probes,
                               [&](const auto &entry) { return entry.second.number.atoms().contains(narrowed.first); });
  });
  branches.branch(enters, [&] { iterate([&] { recurrences.learn(entry, probes); }); }, [] {});
  for (const auto &[object, start] : entry)
    point.flow.values[object] = start.isPointer() && (probes.contains(object) || stepping.contains(object))
                                    ? recurrences.probe(start)
                                    : memory.unknown(memory[object].type);
  environment.leaveLoop();
  // After `while (i >= n) i -= n;` the condition is false.
  if (isa<WhileStmt>(loop) && !declared && broken.empty() && !point.flow.dead && !condition->HasSideEffects(context)) {
    const llvm::SaveAndRestore outerTrace(recorder.trace(), Trace());
    for (const auto &[atom, narrower] : operators.test(condition).ifNo)
      for (auto &[object, value] : point.flow.values) value.number = value.number.substitute({{atom, narrower}});
  }
}

/// The number of an iteration, from 0 to as far as the condition shows. `stepping` has first values and steps.
Polynomial InnerLoops::anyIteration(const Expr *condition,
                                    const std::map<int, std::pair<Value, Polynomial>> &stepping) {
  const isl::map naturals = call(isl_map_lower_bound_si, universe(point.rank(), 1), isl_dim_out, 0, 0);
  const Polynomial open = symbols.data(naturals);
  if (!condition || stepping.empty()) return open;
  const llvm::SaveAndRestore outerFlow(point.flow);
  const llvm::SaveAndRestore outerTrace(recorder.trace(), Trace());
  const auto collecting = assumptions.startCollecting();
  std::vector<Need> needs;
  for (const auto &[object, motion] : stepping) {
    const Value start = arithmetic.settle(motion.first);
    Value &value = point.flow.values[object] = recurrences.stepped(start, motion.second * open, memory[object].type);
    const auto type = std::exchange(value.wraps, std::nullopt);
    if (type && variablesIn(condition).contains(memory[object].declaration))
      needs.push_back({value.number, point.flow.may, leastOf(*type), mostOf(*type)});
  }
  const Truth truth = operators.test(condition);
  if (!truth.margin || !recorder.trace().effects.empty() ||
      std::ranges::any_of(recorder.trace().touches, [](const Touch &touch) { return touch.holder < 0; }))
    return open;
  Polynomial room = truth.margin->substitute({{*open.asAtom(), 0}});
  std::optional<std::int64_t> fall = (room - truth.margin->substitute({{*open.asAtom(), 1}})).constant();
  if (fall && *fall < 0 && truth.eitherSign) std::tie(room, fall) = std::pair(room * -1, -*fall);
  if (!fall || *fall <= 0 || !symbols.isLinear(room) || truth.margin->degree() > std::max(room.degree(), 1) ||
      std::ranges::any_of(room.atoms(), [&](int atom) { return atom > *open.asAtom() && !symbols[atom].exact; }))
    return open;

  const auto below = [&](const Polynomial &limit) { // { [instance] -> [iteration] : fall * iteration < limit }
    const isl::map scaled = call(isl_map_from_pw_aff, dimension(1, 0).scale(islValue(*fall)));
    const isl::map smaller = symbols.range(limit, point.rank()).apply_range(call(isl_map_lex_gt, universe(1).space()));
    return symbols.data(naturals.intersect(smaller.apply_range(scaled.reverse())));
  };
  // Nothing may wrap before the test fails, and an unsigned `!=` must not start beyond its end.
  if (truth.eitherSign && !needs.empty() && (*fall != 1 || !assumptions.isAtLeast(room, 0))) return open;
  const Polynomial tested = below(room + *fall);
  llvm::append_range(needs, assumptions.collected());
  for (Need &need : needs) {
    need.value = need.value.substitute({{*open.asAtom(), tested}});
    if (!assumptions.holds(need)) return open;
  }
  return below(room);
}

/// Runs a short loop turn by turn, if it only works out a number, such as an offset from a list of strides, or goes
/// through an array inside one element.
bool InnerLoops::runToEnd(const Expr *condition, const std::vector<const Stmt *> &body, const Expr *next) {
  constexpr int MostTurns = 8;
  const auto doesMore = [](const Stmt *node) {
    return isLoop(node) || isa<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>(node);
  };
  if (std::ranges::any_of(body, [&](const Stmt *part) { return findNode(part, doesMore); })) return false;
  const FlowState before = point.flow;
  const Undo undo = recorder.checkpoint();
  const auto noSites = mentions.suspend();
  const Trace outer = std::exchange(recorder.trace(), {});
  for (int turn = 0; turn <= MostTurns; turn++) {
    const Truth truth = operators.test(condition);
    Trace changing = recorder.trace();
    std::erase_if(changing.touches, [&](const Touch &touch) {
      return memory[touch.place.object].isConstant || isInArrayOfElement(touch.place);
    });
    if (!truth.exact || !changing.isRepeatable() || point.flow.dead) break;
    if (truth.yes.is_empty()) {
      const Trace inner = std::exchange(recorder.trace(), outer);
      llvm::append_range(recorder.trace().touches, inner.touches);
      recorder.trace().calls |= inner.calls;
      recorder.trace().readsRows |= inner.readsRows;
      return true;
    }
    if (!truth.no.is_empty()) break;
    executor.execute(body);
    expressions.evaluate(next);
  }
  point.flow = before;
  undo();
  return false;
}

} // namespace loopweave::walk
