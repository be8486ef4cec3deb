#include "transforms/autoschedule/PreparedLoops.h"

#include "transforms/directives/Directives.h"
#include "transforms/prepare/Prepare.h"

namespace loopweave::autoschedule {

static Region prepare(Region region) {
  applyDeclarations(region);
  if (!hasDirective(region, "distribute")) mergeStatements(region);
  inlineStages(region);
  return region;
}

static Schedule usersSchedule(const Dataflow &flow) {
  const std::vector<Applied> history = applyDirectives(flow);
  return history.empty() ? sourceSchedule(flow.region) : history.back().schedule;
}

PreparedLoops::PreparedLoops(const Region &source) : region(prepare(source)), flow(region), tree(usersSchedule(flow)) {}

} // namespace loopweave::autoschedule
