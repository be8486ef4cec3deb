#include "transforms/Solve.h"

#include "transforms/audit/Audit.h"
#include "transforms/lower/Lower.h"
#include "transforms/prepare/Prepare.h"

namespace loopweave {
namespace {

bool uses(const Region &region, const std::string &name) {
  return std::ranges::any_of(region.pragmas, [&](const Pragma &pragma) {
    return std::ranges::any_of(pragma.directives, [&](const Directive &directive) { return directive.name == name; });
  });
}

Solution attempt(const Region &region) {
  Solution solution{std::make_unique<Region>(region), nullptr, {}, {}};
  inlineStages(*solution.region);
  if (uses(region, "stream") || uses(region, "cache"))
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

/// The `skew` that would make a `tile` or `reorder` legal, if there is one.
std::optional<Directive> rescuingSkew(Region region, const Directive &culprit) {
  if ((culprit.name != "tile" && culprit.name != "reorder") || uses(region, "skew")) return std::nullopt;
  for (Pragma &pragma : region.pragmas) {
    const auto place = std::ranges::find(pragma.directives, culprit.location.offset,
                                         [](const Directive &each) { return each.location.offset; });
    if (place == pragma.directives.end() || pragma.first == pragma.last) continue;
    Directive skew{.name = "skew", .location = culprit.location};
    for (const int loop : region.statements[pragma.last - 1].loops)
      for (const Argument &argument : culprit.arguments)
        if (argument.text == region.loops[loop].name) skew.arguments.push_back(argument);
    pragma.directives.insert(place, skew);
    try {
      const Solution solution = attempt(region);
      return judge(*solution.flow, *solution.lowered) ? std::nullopt : std::optional(skew);
    } catch (const Refusal &) {
      return std::nullopt;
    }
  }
  return std::nullopt;
}

Solution judged(const Region &region) {
  Solution solution = attempt(region);
  const std::optional<Violation> violation = judge(*solution.flow, *solution.lowered);
  if (!violation) return solution;
  const Directive culprit = violation->culprit ? *violation->culprit : blame(solution);
  Diagnostic diagnostic{culprit.location, culprit.spelling() + " " + violation->problem, violation->notes};
  const auto suggest = [&](const std::string &directive, const std::string &effect) {
    const bool ours = !culprit.name.starts_with("omp");
    diagnostic.notes.push_back({culprit.location, directive + effect,
                                ours ? std::optional(Edit{culprit.location, 0, directive + " "}) : std::nullopt});
  };
  if (violation->variable >= 0) {
    const Variable &variable = region.variables[violation->variable];
    suggest("reassociate(" + (variable.names.empty() ? variable.name : variable.names.front()) + ")",
            " permits that, and the rounding may then change");
  } else if (const std::optional<Directive> skew = rescuingSkew(region, culprit)) {
    suggest(skew->spelling(), " before it makes this legal");
  }
  throw Refusal(diagnostic);
}

Solution prepareAndJudge(const Region &region) {
  Region separate = region;
  applyDeclarations(separate);
  applyAssumptions(separate);
  Region merged = separate;
  if (uses(region, "distribute") || !mergeStatements(merged)) return judged(separate);
  try {
    return judged(merged);
  } catch (const Refusal &) {
    // Statements that can part may fit where one block cannot, as on vector lanes.
    if (!uses(region, "vectorize") && !uses(region, "skew") && !uses(region, "compute_at")) throw;
    const std::exception_ptr first = std::current_exception();
    try {
      return judged(separate);
    } catch (const Refusal &) {
      std::rethrow_exception(first);
    }
  }
}

/// The steps that build on a legal order.
void finish(Solution &solution, const Options &options) {
  const Dataflow &flow = *solution.flow;
  Schedule schedule = solution.history.back().schedule;
  addRegisterTiles(flow, *solution.lowered, schedule);

  // Caches only add to the guard that their arrays overlap nothing.
  solution.separations = std::make_unique<Separations>(flow, *solution.lowered);
  for (const Caching &caching : schedule.cachings)
    for (const int variable : caching.variables) solution.separations->displace(variable);
  Plan &plan = solution.plan = *solution.lowered;
  addCaches(flow, schedule, plan);
  checkTeams(flow.region, plan, solution.history.front().directive);
  solution.device = planDevice(flow, schedule, plan, options, *solution.separations);
  markStreams(flow.region, schedule, plan, *solution.separations);
  if (!solution.device) padLanes(flow.region, plan);
}

} // namespace

Solution solve(const Region &region, const Options &options) {
  Solution solution = prepareAndJudge(region);
  finish(solution, options);
  if (const Fault fault = audit(*solution.flow, *solution.lowered, solution.plan,
                                solution.device ? solution.device->registers : std::set<int>()))
    throw std::logic_error(*fault);
  return solution;
}

} // namespace loopweave
