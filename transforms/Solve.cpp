#include "transforms/Solve.h"

#include "transforms/Remedies.h"
#include "transforms/audit/Audit.h"
#include "transforms/lower/Lower.h"
#include "transforms/lower/UnknownSpan.h"
#include "transforms/prepare/Prepare.h"

namespace loopweave {
namespace {

/// Sizes that leave each loop less than this may be left to the original.
constexpr int SeveralIterations = 8;

Solution attempt(const Region &region) {
  Solution solution{std::make_unique<Region>(region), nullptr, {}, {}};
  if (hasDirective(region, "vectorize")) dropIdleInstances(*solution.region);
  inlineStages(*solution.region);
  if (hasDirective(region, "stream") || hasDirective(region, "cache"))
    for (int variable = 0; variable < count(region.variables); variable++)
      if (!region.variables[variable].axes.empty()) uniteBranches(*solution.region, variable);
  solution.flow = std::make_unique<Dataflow>(*solution.region);
  solution.history = applyDirectives(*solution.flow);
  solution.lowered = std::make_unique<Plan>(lower(*solution.flow, solution.history.back().schedule));
  return solution;
}

/// The first directive after which the schedule stays illegal.
Directive blame(const Solution &solution) {
  int first = count(solution.history) - 1;
  for (int earlier = first - 1; earlier >= 0; earlier--) {
    try {
      if (!judge(*solution.flow, lower(*solution.flow, solution.history[earlier].schedule))) break;
      first = earlier;
    } catch (const Refusal &) { // It names a loop that is made later, so it is no schedule yet.
      continue;
    }
  }
  return solution.history[first].directive;
}

/// A temporary that is read where the region has not written it may be unable to get a buffer. Often it is so read only
/// with sizes that no sensible call has, and those can be left to the original loops.
std::optional<Region> withoutUnwrittenReads(const Region &region, const Dataflow &flow, int variable) {
  if (variable < 0 || !flow.isTemporary(variable) || region.variables[variable].axes.empty()) return std::nullopt;
  return narrowed(region, flow.readsUnwritten(variable).complement().coalesce(), SeveralIterations);
}

/// A solution, and what the judge has against it.
std::pair<Solution, std::optional<Violation>> tried(const Region &region) {
  Solution solution = attempt(region);
  std::vector<Use> uses = usesOf(*solution.flow, *solution.lowered, true);
  std::optional<Violation> violation = judge(*solution.flow, *solution.lowered, uses);
  if (!violation)
    solution.separations = std::make_unique<Separations>(*solution.flow, *solution.lowered, std::move(uses));
  else if (const std::optional<Region> narrow = withoutUnwrittenReads(region, *solution.flow, violation->variable))
    return tried(*narrow);
  return {std::move(solution), std::move(violation)};
}

std::optional<Plan> planIfLegal(const Region &region) {
  try {
    const auto [solution, violation] = tried(region);
    return violation ? std::nullopt : std::optional(*solution.lowered);
  } catch (const Refusal &) {
    return std::nullopt;
  }
}

Solution judged(const Region &region) {
  auto [solution, violation] = tried(region);
  if (!violation) return std::move(solution);
  const Directive culprit = violation->culprit ? *violation->culprit : blame(solution);
  Diagnostic diagnostic{culprit.location, culprit.spelling() + " " + violation->problem, violation->notes};
  try {
    if (const std::optional<Note> remedy = findRemedy(region, *violation, culprit, planIfLegal))
      diagnostic.notes.push_back(*remedy);
  } catch (const isl::exception &) { // The refusal stands without one.
    if (!islBudgetSpent()) throw;
  }
  throw Refusal(diagnostic);
}

/// Lets vector loops carry the variables that stand in their way, if that is all that does.
std::optional<Solution> carrying(const Region &region) {
  Solution solution = attempt(region);
  std::vector<Use> uses = usesOf(*solution.flow, *solution.lowered, true);
  bool onlyPermission = true;
  while (const std::optional<Violation> violation = judge(*solution.flow, *solution.lowered, uses)) {
    Loop *loop = violation->concurrentLoop < 0 ? nullptr : &solution.lowered->loops[violation->concurrentLoop];
    if (!loop || !loop->vector || loop->vector->name != "vectorize" || loop->parallel || loop->onDevice() ||
        contains(loop->carried, violation->variable))
      return std::nullopt;
    loop->carried.push_back(violation->variable);
    onlyPermission &= violation->lacksPermission;
  }
  // Partial results do that better, and the refusal offers `reassociate`.
  if (onlyPermission) return std::nullopt;
  solution.separations = std::make_unique<Separations>(*solution.flow, *solution.lowered, std::move(uses));
  return solution;
}

Solution prepareAndJudge(const Region &region) {
  Region separate = region;
  applyDeclarations(separate);
  applyAssumptions(separate);
  Region merged = separate;
  const bool differs = !hasDirective(region, "distribute") && mergeStatements(merged);
  const bool hasLanes = hasDirective(region, "vectorize");
  try {
    return judged(merged);
  } catch (const Refusal &first) {
    // Statements that can part may fit where one block cannot, as on vector lanes.
    if (differs && (hasLanes || hasDirective(region, "skew") || hasDirective(region, "compute_at"))) try {
        return judged(separate);
      } catch (const Refusal &) { // NOLINT(bugprone-empty-catch): the first refusal says more.
      }
    std::optional<Solution> solution = hasLanes ? carrying(merged) : std::nullopt;
    if (!solution) throw;
    solution->unlessCarried = first.diagnostic;
    return std::move(*solution);
  }
}

/// The steps that build on a legal order.
void finish(Solution &solution, const Options &options) {
  const Dataflow &flow = *solution.flow;
  Schedule schedule = solution.history.back().schedule;
  addRegisterTiles(flow, *solution.lowered, schedule);

  // Caches only add to the guard that their arrays overlap nothing.
  for (const Caching &caching : schedule.cachings)
    for (const int variable : caching.variables) solution.separations->displace(variable);
  Plan &plan = solution.plan = *solution.lowered;
  addCaches(flow, schedule, plan);
  checkTeams(flow.region, plan, solution.history.front().directive);
  solution.device = planDevice(flow, schedule, plan, options, *solution.separations);
  markStreams(flow.region, schedule, plan, *solution.separations);
  if (solution.device) return;
  padLanes(flow.region, plan);
  solution.scouts = planGuardScouts(flow.region, *solution.separations);
}

} // namespace

Solution solve(const Region &region, const Options &options) {
  Solution solution = prepareAndJudge(region);
  try {
    finish(solution, options);
  } catch (const UnknownSpan &refusal) {
    const std::optional<Region> narrow = narrowed(region, refusal.unless, SeveralIterations);
    if (!narrow) throw;
    return solve(*narrow, options);
  }
  if (const Fault fault = audit(*solution.flow, *solution.lowered, solution.plan,
                                solution.device ? solution.device->registers : std::set<int>()))
    throw std::logic_error(*fault);
  return solution;
}

} // namespace loopweave
