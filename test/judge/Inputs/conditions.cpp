// Breaks a legal Plan in one way for each condition of the judge. The judge must object, and must not once that
// condition is switched off.
#include "Build.h"

#include <cstdio>

using namespace loopweave;
using namespace loopweave::test;

static void show(int condition, const Region &region, const std::function<void(Plan &)> &damage) {
  const Dataflow flow(region);
  Plan plan = planOf(flow);
  const bool legal = !judge(flow, plan);
  damage(plan);
  Conditions others{1, 2, 3, 4, 5, 6, 7};
  others.erase(condition);
  const std::optional<Violation> violation = judge(flow, plan);
  std::printf("%d: %s before; then %s; %s without it\n", condition, legal ? "legal" : "illegal",
              violation ? violation->problem.c_str() : "legal", judge(flow, plan, others) ? "illegal" : "legal");
}

static void turnRound(Plan &plan) { setCounter(plan.leaves[0], 0, dimension(1, 0).neg()); }

static Region stencil(const std::string &producer, const std::string &pragma) {
  return Builder()
      .nest("i", "0 <= i < 34", {{{producer, true, "[i]"}}})
      .nest("i", "0 <= i < 32", {{{producer, false, "[i]"}, {producer, false, "[i + 2]"}, {"out", true, "[i]"}}})
      .pragma(pragma)
      .region;
}

int main() {
  const auto loop = [](const std::vector<Touch> &touches) {
    return Builder().nest("i", "0 <= i < 9", {touches}).pragma("stage s").region;
  };
  const Region recurrence = loop({{"a", false, "[i - 1]"}, {"a", true, "[i]"}});
  Region calls = loop({{"a", true, "[i]"}});
  calls.statements[0].effects.push_back({{}, "the call"});

  show(1, loop({{"a", false, "[i]"}}), [](Plan &plan) { dropLast(plan.leaves[0]); });
  show(2, stencil("t", "compute_at i"), [](Plan &plan) { dropLast(plan.leaves[0]); });
  show(3, recurrence, turnRound);
  show(4, stencil("a", "split i 8; parallel io; compute_at io"),
       [](Plan &plan) { plan.leaves[0].routes[0].owner.reset(); });
  show(5, recurrence, [](Plan &plan) { plan.loops[0].parallel = Directive{"parallel"}; });
  show(6, stencil("t", "compute_at i"), [](Plan &plan) { plan.buffers.at(0).axes[0].size = constant(0, 2); });
  show(6, stencil("t", "split i 8; parallel io; compute_at io"),
       [](Plan &plan) { plan.buffers.at(0).axes[0].size = constant(0, 9); });
  show(7, calls, turnRound);
}
