// compute_at(out.io) moves this stage into a loop of another; compute_at(io) pulls the stages that feed this one into a
// loop of its own. Both only leave a note: the stages move in lower/Placement.cpp, once the loops are final.
#include "transforms/directives/Step.h"

namespace loopweave {
namespace {

/// The stage whose loop a directive names, if that stage is under the pragma.
std::optional<Stage> ownHost(const Step &step, const Directive &directive) {
  const Pragma &pragma = step.pragma;
  const std::string text = directive.arguments.empty() ? "" : directive.arguments[0].text;
  if (text == "root") return std::nullopt;
  if (text.find('.') == std::string::npos) {
    const std::vector<Stage> nests = nestsAt(step.region, pragma.first, pragma.last, pragma.depth);
    if (nests.empty()) step.refuse("has no loop to work on");
    return nests.back();
  }
  const std::vector<int> host = step.reference(directive.arguments[0], pragma.loop >= 0).statements;
  if (host.front() < pragma.first || host.back() >= pragma.last) return std::nullopt;
  for (const Stage &stage : stagesUnder(step.region, pragma))
    if (stage.first <= host.front() && host.front() < stage.last) return stage;
  return std::nullopt;
}

bool hasOwnPlacement(const Step &step, const Stage &stage) {
  for (const Placement &placement : step.schedule.placements)
    if (contains(placement.statements, stage.first) &&
        placement.directive.location.offset != step.directive.location.offset &&
        !contains(step.statements(), placement.host.statements.front()))
      return true;
  for (const Pragma &other : step.region.pragmas)
    for (const Directive &directive : other.directives) {
      if (directive.name != "compute_at" || other.first > stage.first || other.last < stage.last ||
          other.depth != stage.depth)
        continue;
      std::string unused;
      if (!ownHost({step.flow, step.region, step.schedule, other, directive, unused}, directive)) return true;
    }
  return false;
}

std::vector<Stage> feeders(const Step &step, const Stage &host) {
  const int start = host.depth > step.pragma.depth ? step.pragma.first : step.pragma.blockFirst;
  std::set<int> fed;
  for (const int statement : host.statements()) fed.insert(statement);
  std::vector<Stage> earlier = nestsAt(step.region, start, host.first, host.depth), found;
  for (auto stage = earlier.rbegin(); stage != earlier.rend(); ++stage) {
    const bool feeds = std::ranges::any_of(step.flow.flows, [&](const Flow &flow) {
      return stage->first <= flow.writer && flow.writer < stage->last && fed.contains(flow.reader);
    });
    if (!feeds) continue;
    for (const int statement : stage->statements()) fed.insert(statement);
    if (!hasOwnPlacement(step, *stage)) found.push_back(*stage);
  }
  return found;
}

} // namespace

std::vector<Stage> pulledStages(const Step &step) {
  for (const Pragma &line : step.region.pragmas)
    for (const Directive &directive : line.directives)
      if (directive.name == "compute_at" &&
          std::tie(line.loop, line.first, line.last) == std::tie(step.pragma.loop, step.pragma.first, step.pragma.last))
        if (const std::optional<Stage> host = ownHost(step, directive)) return feeders(step, *host);
  return {};
}

void applyComputeAt(Step &step) {
  const std::vector<Argument> &arguments = step.directive.arguments;
  if (arguments.empty()) step.loopsOrDefault();
  if (arguments[0].text == "root") return;
  const std::optional<Stage> host = ownHost(step, step.directive);
  std::vector<Placement> &placements = step.schedule.placements;
  if (!host) {
    if (std::ranges::any_of(placements, [&](const Placement &other) { return other.statements == step.statements(); }))
      step.refuse("gives this stage a second place");
    placements.push_back({step.statements(), step.reference(arguments[0], true), step.directive});
    return;
  }
  const std::vector<Stage> stages = feeders(step, *host);
  if (stages.empty())
    step.refuse(
        "comes to nothing: no earlier stage of the block is left that feeds this one",
        {{step.directive.location, "to move this stage into another, name that one's loop, as in compute_at(out." +
                                       parseLoopName(arguments[0]).loop + ")"}});
  for (const Stage &stage : stages) {
    if (std::ranges::any_of(placements, [&](const Placement &other) { return other.statements == stage.statements(); }))
      step.refuse("gives a stage a second place", {{stage.location, "this one"}});
    placements.push_back({stage.statements(),
                          {parseLoopName(arguments[0]).loop, host->statements(), arguments[0]},
                          step.directive,
                          true});
  }
}

} // namespace loopweave
