#include "transforms/scan/device/EarlyLoads.h"

#include "analysis/dependence/Dataflow.h"
#include "transforms/scan/statements/Elements.h"

namespace loopweave::scan {

std::int64_t loadsOfPoint(const ActiveLeaves &active, const Context &at) {
  std::int64_t loads = 0;
  for (const ActiveLeaf &live : active)
    for (int index = 0; index < count(live.leaf->routes); index++) {
      const Access &access = at.statementOf(live).accesses[index];
      const int buffer = live.leaf->routes[index].buffer;
      loads += !access.isWrite && !at.variableOf(access).axes.empty() &&
               (buffer < 0 || kernelOf(at.plan, at.plan.buffers[buffer]) < 0);
    }
  return std::max<std::int64_t>(loads, 1);
}

/// It reads one number, exactly once for each point, before its statement stores anything.
static bool isPlainLoad(const ActiveAccess &load, int depth, const Context &at) {
  const Statement &statement = at.statementOf(load.live);
  const Access &access = load.in(at);
  const Variable &variable = at.variableOf(access);
  const Route &route = load.route();
  const std::vector<int> &loops = load.live.leaf->loops;
  return access.site >= 0 && !access.followsStore && (variable.isInteger || variable.isFloating) &&
         variable.fieldRank == 0 && !route.outside && route.accumulators.empty() && !route.wraps && access.certain &&
         isInEveryInstance(access, statement) && !statement.hasOwnLoop &&
         std::all_of(loops.begin() + depth + 1, loops.end(), [&](int each) { return at.plan.tripCount(each) == 1; });
}

std::vector<ir::EarlyLoad> earlyLoads(const ActiveLeaves &active, int depth, const Context &at) {
  std::vector<ActiveAccess> loads, stores;
  for (const ActiveLeaf &live : active)
    for (int index = 0; index < count(live.leaf->routes); index++)
      if (const ActiveAccess access{live, index}; inDeviceMemory(access, at) || access.route().owner)
        (access.in(at).isWrite ? stores : loads).push_back(access);
  std::vector<ir::EarlyLoad> found;
  for (const ActiveAccess &load : loads) {
    if (stores.empty() || &load.live > &stores.front().live) break;
    if (!isPlainLoad(load, depth, at)) continue;
    const Access &access = load.in(at);
    const bool isUpdate = std::ranges::any_of(at.statementOf(load.live).accesses, [&](const Access &other) {
      return other.isWrite && other.site == access.site;
    });
    const auto followsTheStore = [&](const ActiveAccess &other) {
      return &other.live > &load.live || (&other.live == &load.live && other.in(at).followsStore);
    };
    // The store of an update moves to the end of the body, so it must be the last to touch the device's memory.
    if (isUpdate && (stores.size() > 1 || stores.front().route().owner || std::ranges::any_of(loads, followsTheStore)))
      continue;
    const isl::set runs = load.live.points.params();
    if (const Context there = at.knowing(runs); cellOf(load, there))
      found.push_back(
          {access.variable, at.idOf(load.live, access.site), storedElement(load, there), at.test(runs), isUpdate});
  }
  return found;
}

} // namespace loopweave::scan
