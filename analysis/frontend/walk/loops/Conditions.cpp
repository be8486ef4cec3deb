#include "analysis/frontend/walk/loops/Conditions.h"

#include "analysis/frontend/walk/loops/Walker.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {

Conditions::Conditions(Walker &walker)
    : memory(walker.evaluator.memory), fixpoint(walker.evaluator.fixpoint), point(walker.evaluator.point),
      assumptions(walker.evaluator.assumptions), branches(walker.evaluator.branches),
      operators(walker.evaluator.operators), evaluator(walker.evaluator), outline(walker.outline), scope(walker.scope),
      finalValues(walker.finalValues), attempts(walker.attempts), declarer(walker.declarer),
      hooks(walker.evaluator.hooks) {}

Obstacle Conditions::conditional(const Expr *condition, const std::function<void()> &yes,
                                 const std::function<void()> &no, bool holdsLoops) {
  Truth truth;
  if (Obstacle obstacle = attempts.attempt([&]() -> Obstacle {
        const auto collecting = assumptions.startCollecting();
        const Trace trace = evaluator.run([&] { truth = operators.test(condition); });
        if (!truth.exact || trace.changesMemory() || trace.callsHarmless || !trace.assigned.empty())
          return because(memory, condition,
                         "the condition '" + memory.source.spell(condition) + "' depends on data, or is not affine");
        assumptions.commit(assumptions.collected(), point.domain);
        return {};
      })) {
    if (!fixpoint.speculates || !holdsLoops) return obstacle;
    predicated(condition, truth, yes, no);
    return {};
  }

  point.flow.may = universe(point.rank());
  if (const std::optional<bool> unwanted = hooks.unwanted(condition);
      unwanted && hooks.ruleOut(truth, *unwanted, false)) {
    (*unwanted ? no : yes)();
    return {};
  }
  const isl::set outer = point.domain;
  const FlowState before = point.flow;
  const auto take = [&](bool outcome, const std::function<void()> &code) {
    const isl::set &where = outcome ? truth.yes : truth.no;
    point.flow = before;
    point.domain = outer.intersect(where).coalesce();
    const bool dead = point.domain.is_empty();
    const std::size_t draftCount = outline.drafts.size(), loopCount = outline.loops.size(),
                      pragmaCount = outline.pragmas.size();
    hooks.watch(condition, outcome, [&] {
      code();
      const auto hasEffects = [](const Draft &draft) { return !draft.statement.effects.empty(); };
      return outline.pragmas.size() == pragmaCount &&
             llvm::any_of(llvm::drop_begin(outline.drafts, draftCount), hasEffects);
    });
    // A branch that never runs is no stage, unless a pragma inside it says so.
    if (dead && outline.pragmas.size() == pragmaCount && !outer.is_empty()) {
      outline.drafts.resize(draftCount);
      outline.loops.resize(loopCount);
    }
    return FlowState{.may = where, .dead = dead, .values = point.flow.values};
  };
  const FlowState first = take(true, yes), second = take(false, no);
  point.domain = outer;
  point.flow = branches.join(first, second);
  return {};
}

void Conditions::predicated(const Expr *condition, const Truth &truth, const std::function<void()> &yes,
                            const std::function<void()> &no) {
  const int object = declarer.keepValue(*condition, memory.context.BoolTy, "taken");
  const FlowState before = point.flow;
  const auto take = [&](bool holds, const std::function<void()> &code) {
    const llvm::SaveAndRestore outerScope(scope);
    const llvm::SaveAndRestore mayNotRun(point.isPredicated, true);
    const llvm::SaveAndRestore outerConditions(point.positive);
    llvm::append_range(point.positive, holds ? truth.positiveIfYes : truth.positiveIfNo);
    const LastValues outerLast = finalValues.enterScope();
    scope.predicates.push_back({condition, object, memory[object].names[0], holds});
    point.flow = before;
    code();
    finalValues.leaveUncertain(outerLast);
    return FlowState{.may = universe(point.rank()), .values = point.flow.values};
  };
  const FlowState first = take(true, yes), second = take(false, no);
  point.flow = branches.join(first, second);
}

} // namespace loopweave::walk
