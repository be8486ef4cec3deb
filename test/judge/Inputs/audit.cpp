// Breaks a finished Plan in one way for each step that comes after the judge. The audit must object.
#include "Build.h"
#include "transforms/Solve.h"
#include "transforms/audit/Audit.h"

#include <cstdio>

using namespace loopweave;
using namespace loopweave::test;

static void show(const char *what, Region region, const std::function<void(Plan &)> &damage) {
  for (Variable &variable : region.variables) {
    variable.isFloating = true;
    variable.address = variable.name;
    variable.names = {variable.name};
  }
  Solution solution = solve(region, {});
  damage(solution.plan);
  const Fault fault = audit(*solution.flow, *solution.lowered, solution.plan,
                            solution.device ? solution.device->registers : std::set<int>());
  std::printf("%s: %s\n", what, fault.value_or("passed").c_str());
}

/// `c += a * b`, with partial tiles. The leaves are: fill b, fill c, update, empty c.
static Region product(const std::string &pragma) {
  return Builder()
      .nest("ijk", "0 <= i < 14 and 0 <= j < 30 and 0 <= k < 5",
            {{{"c", false, "[i, j]"}, {"a", false, "[i, k]"}, {"b", false, "[k, j]"}, {"c", true, "[i, j]"}}})
      .pragma(pragma)
      .region;
}

/// Makes an access touch the next cell along one axis of its buffer.
static void shift(Route &route, int axis) {
  const int axes = rankOut(route.cells.value());
  std::vector<isl::pw_aff> next;
  for (const int each : interval(0, axes)) next.push_back(dimension(axes, each).add(constant(axes, each == axis)));
  route.cells = route.cells.value().apply_range(tupleOf(axes, next));
}

int main() {
  const Region tiles =
      product("tile i j 4 8; reorder jo io k ii ji; parallel jo; cache b jo; cache c io; unroll ii; vectorize ji");
  show("nothing", tiles, [](Plan &) {});
  show("short fill", tiles, [](Plan &plan) { dropLast(plan.leaves[0]); });
  show("no fill", tiles, [](Plan &plan) { plan.leaves.erase(plan.leaves.begin() + 1); });
  show("short write-back", tiles, [](Plan &plan) { dropLast(plan.leaves[3]); });
  show("early write-back", tiles, [](Plan &plan) { std::swap(plan.leaves[2], plan.leaves[3]); });
  show("bypass", tiles, [](Plan &plan) { plan.leaves[2].routes[0] = {}; });
  show("other cell", tiles, [](Plan &plan) { shift(plan.leaves[2].routes[2], 0); });
  show("small cache", tiles, [](Plan &plan) { plan.buffers[0].axes[0].size = constant(0, 4); });
  show("threads", tiles, [](Plan &plan) { plan.loops[plan.leaves[2].loops[2]].parallel = Directive{"parallel"}; });
  show("padded copy", tiles, [](Plan &plan) { plan.loops[plan.leaves[3].loops.back()].padded = true; });

  const Region kernel = product("tile i j 4 8; split ji 2; reorder io jo ii jio k jii; gpu_blocks io jo; "
                                "gpu_threads ii jio; cache c jo; unroll jii");
  show("nothing", kernel, [](Plan &) {});
  show("other thread", kernel, [](Plan &plan) { shift(plan.leaves[0].routes[1], 0); });
  show("more threads", kernel, [](Plan &plan) {
    const Leaf &update = *std::ranges::find(plan.leaves, 0, &Leaf::statement);
    plan.loops[update.loops[2]].gpuThreads = Directive{"gpu_threads"};
  });

  const Region readBack = Builder()
                              .nest("i", "0 <= i < 64", {{{"a", true, "[i]"}}, {{"a", false, "[i]"}, {"b", true, "[i]"}}})
                              .pragma("distribute i; stream a")
                              .region;
  const Region lanes = Builder()
                           .nest("i", "0 <= i < 64", {{{"a", true, "[i]"}}, {{"a", false, "[i]"}, {"b", true, "[i]"}}})
                           .pragma("vectorize i")
                           .region;
  show("nothing", readBack, [](Plan &) {});
  show("held back", lanes, [](Plan &plan) { plan.leaves[0].routes[0].streaming = Route::Streaming::Lines; });
}
