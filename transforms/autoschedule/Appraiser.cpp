#include "transforms/autoschedule/Appraiser.h"

#include "transforms/cost/Forecast.h"
#include "transforms/cost/Machine.h"
#include "transforms/directives/Directives.h"
#include "transforms/lower/Lower.h"
#include "transforms/prepare/Prepare.h"
#include "transforms/schedule/Boxes.h"

#include <cmath>

namespace loopweave::autoschedule {

bool losesOnOneCore(const cost::Cycles &before, const cost::Cycles &after) {
  constexpr double Noise = 1.04, NoiseBesideGain = 1.15, LargeGain = 2;
  return after.oneCore > before.oneCore * (before.usual >= LargeGain * after.usual ? NoiseBesideGain : Noise);
}

Appraiser::Appraiser(const Requests &requests, const cost::LikelySizes &sizes)
    : requests(requests), likely(sizes), sizes(sizes.at()), coarse(coarsened(requests.base)) {}

std::unique_ptr<Appraiser::LoweredDraft> Appraiser::lowered(Region region, bool merges) {
  std::string key = merges ? "merged" : "";
  for (const Pragma &pragma : region.pragmas)
    for (const Directive &directive : pragma.directives)
      if (directive.name == "inline" || directive.name == "privatize") key += " " + directive.spelling();
  applyDeclarations(region);
  applyAssumptions(region);
  if (merges) mergeStatements(region);
  key += " " + std::to_string(region.statements.size());

  std::unique_ptr<Analysis> &analysis = analyses[key];
  if (analysis && analysis->flow) {
    analysis->region.pragmas = region.pragmas;
    analysis->region.loops = region.loops;
  } else {
    inlineStages(region);
    analysis = std::make_unique<Analysis>(Analysis{std::move(region)});
    analysis->flow.emplace(analysis->region);
  }
  const Dataflow &flow = analysis->flow.value();
  const std::vector<Applied> history = applyDirectives(flow);
  const Schedule schedule = history.empty() ? sourceSchedule(flow.region) : history.back().schedule;
  auto made = std::make_unique<LoweredDraft>(LoweredDraft{lower(flow, schedule)});
  addCaches(flow, schedule, made->plan);
  made->estimate = made->model.emplace(flow.region, made->plan).at(sizes);
  return made;
}

Appraiser::LoweredDraft &Appraiser::draft(const std::vector<Recipe> &recipes) {
  std::unique_ptr<LoweredDraft> &known = drafts[spelled(recipes)];
  if (known) return *known;
  Region region = requests.with(recipes);
  if (coarse) region.coarse = true, region.assumptions = coarse->assumptions;
  const bool merges = !hasDirective(region, "distribute");
  try {
    known = lowered(region, merges);
  } catch (const Refusal &) { // As in `solve`, statements that can part may fit where one block cannot.
    if (!merges || (!hasDirective(region, "skew") && !hasDirective(region, "compute_at"))) throw;
    known = lowered(region, false);
  }
  return *known;
}

std::optional<std::int64_t> Appraiser::breakEven(const std::vector<Recipe> &recipes, int pragma) {
  constexpr double Sure = 1.2, Guard = 40;
  const Pragma &own = requests.base.pragmas[pragma];
  const auto boxes = boxesOf(requests.base, interval(own.first, own.last), 0);
  const cost::CostModel &scheduled = draft(recipes).model.value();
  const cost::OriginalLoops original(requests.base);
  // The model is too rough to find the very point, and below it nothing is lost.
  const double margin =
      std::clamp(std::sqrt(original.model.at(sizes).cycles.usual / estimate(recipes).cycles.usual), 1.0, Sure);
  const auto gainsAt = [&](double scale) {
    const cost::Sizes shrunk = likely.at(scale);
    const cost::Cycles before = original.model.at(shrunk).cycles, after = scheduled.at(shrunk).cycles;
    return after.usual * margin + Guard <= before.usual && !losesOnOneCore(before, after + cost::Cycles{Guard});
  };
  if (cost::iterationsOf(boxes, likely.at(0)) == cost::iterationsOf(boxes, sizes)) return std::nullopt;
  const std::optional<double> scale = cost::leastGainingScale(gainsAt);
  if (!scale) return std::nullopt;
  // Calls of another shape may run the original at its best, which still has to outweigh an idle team.
  const cost::Estimate &after = estimate(recipes);
  const double forTeam =
      after.span < after.work ? 2 * cost::machine::SerialTeamStart / original.model.at(sizes).work : 0;
  return roundedCount(
      std::max(cost::iterationsOf(boxes, likely.at(*scale)), forTeam * cost::iterationsOf(boxes, sizes)));
}

} // namespace loopweave::autoschedule
