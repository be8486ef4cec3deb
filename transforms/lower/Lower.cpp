#include "transforms/lower/Lower.h"

#include "analysis/dependence/Components.h"
#include "analysis/model/Limits.h"
#include "transforms/lower/Device.h"

namespace loopweave {

std::vector<int> resolve(const LoopTree &tree, const LoopReference &reference, const Directive &directive) {
  std::vector<int> found;
  std::vector<std::string> names;
  for (const Leaf &leaf : tree.leaves) {
    if (!contains(reference.statements, leaf.statement)) continue;
    for (const int loop : leaf.loops) {
      const std::string &name = tree.loops[loop].name;
      if (name == reference.name && !contains(found, loop)) found.push_back(loop);
      if (!name.empty() && !contains(names, name)) names.push_back(name);
    }
  }
  if (!found.empty()) return found;
  const Location &location = reference.argument.location;
  throw Refusal(
      location,
      directive.spelling() + " names '" + reference.argument.text + "', which is no loop of the final schedule",
      {{location, names.empty() ? "that stage has no loops left" : "that stage's loops are " + join(names, ", ")}});
}

void dropUnneeded(const Dataflow &flow, Schedule &schedule) {
  Labels needed;
  bool all = true;
  for (int index = 0; index < count(flow.region.statements); index++) {
    const isl::set observable = flow.observable(index);
    needed.emplace(index, call(isl_map_from_domain, observable));
    all = all && observable.is_equal(flow.region.statements[index].domain);
  }
  if (!all) spread(flow.region, [&](int a, int b) { return flow.valueFlow(a, b); }, false, needed);
  for (Leaf &leaf : schedule.leaves) {
    const isl::set wanted = needed.at(leaf.statement).domain();
    if (!flow.region.statements[leaf.statement].domain.is_subset(wanted))
      leaf.counters = leaf.counters.intersect_domain(wanted).coalesce();
  }
  std::erase_if(schedule.leaves, [](const Leaf &leaf) { return leaf.counters.is_empty(); });
}

/// Marks that OpenMP or the printer cannot honour.
static void checkMarks(const LoopTree &tree) {
  const auto refuse = [](const Directive &directive, const std::string &reason, std::vector<Note> notes = {}) {
    throw Refusal(directive.location, directive.spelling() + " " + reason, std::move(notes));
  };
  for (const Leaf &leaf : tree.leaves) {
    std::int64_t copies = 1;
    const Loop *lanes = nullptr;
    for (const int index : leaf.loops) {
      const Loop &loop = tree.loops[index];
      if (loop.parallel && lanes)
        refuse(*loop.parallel, "would start threads inside the vector loop '" + lanes->name + "'");
      if (loop.vector) lanes = &loop;
      if (!loop.unrolled) continue;
      if (loop.concurrency())
        refuse(*loop.unrolled, "would leave no loop for " + loop.concurrency().value().spelling(),
               {{loop.unrolled->location, "give it a number of copies"}});
      const std::optional<std::int64_t> trips = tree.tripCount(index);
      if (!trips)
        refuse(*loop.unrolled, "needs a loop with a constant number of iterations",
               {{loop.unrolled->location, "unroll(" + loop.name + ", 4) makes four copies at a time"}});
      copies *= std::min<std::int64_t>(trips.value_or(1), limits::UnrolledCopies + 1);
      if (copies > limits::UnrolledCopies)
        refuse(*loop.unrolled, "would make more than the limit of " + std::to_string(limits::UnrolledCopies) +
                                   " copies of one statement");
    }
  }
}

Plan lower(const Dataflow &flow, Schedule schedule) {
  // Lanes come first, so that a stage placed at a vectorized outer loop serves a whole vector.
  arrangeLanes(flow, schedule);
  // Tiles start where the whole nest does, before any instance is dropped; those of a stage that moves have to wait.
  std::vector<int> staying = interval(0, count(flow.region.statements));
  for (const Placement &placement : schedule.placements)
    std::erase_if(staying, [&](int statement) { return contains(placement.statements, statement); });
  settleOrigins(schedule, staying);
  dropUnneeded(flow, schedule);
  chooseDeviceLoops(flow, schedule, false);
  placeStages(flow, schedule);
  finishCuts(schedule);
  chooseDeviceLoops(flow, schedule, true);
  checkMarks(schedule);
  // Before storage, so that a value that stays in its lane needs no array.
  joinLanes(flow, schedule);

  Plan plan;
  static_cast<LoopTree &>(plan) = schedule;
  for (Leaf &leaf : plan.leaves) leaf.routes.resize(flow.region.statements[leaf.statement].accesses.size());
  chooseStorage(flow, schedule, plan);
  addAccumulators(flow, plan);
  return plan;
}

} // namespace loopweave
