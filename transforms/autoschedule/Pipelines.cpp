// Stages that feed each other run together, so that what passes between them stays in the cache:
//
//     parallel for strips:  for rows:  the new rows of each producer, into rings;  a row of the last stage
#include "transforms/autoschedule/GroupRecipes.h"
#include "transforms/autoschedule/Patterns.h"

namespace loopweave::autoschedule {
namespace {

/// How far a group may reach.
enum class GroupReach : std::uint8_t { None, Elements, Rows, Strips };

std::set<int> membersOf(const Group &group) {
  std::set<int> members(group.producers.begin(), group.producers.end());
  members.insert(group.host);
  return members;
}

bool isTemporary(const Survey &survey, const Nest &stage) {
  return std::ranges::all_of(survey.statementsIn(stage.leaves),
                             [&](int statement) { return survey.flow.observable(statement).is_empty(); });
}

/// A stage overwrites what it, or an earlier one, reads from outside the group. That cannot be computed twice.
bool updatesInPlace(const StageChain &chain, const Group &group) {
  const Region &region = chain.survey.region;
  const std::vector<int> statements = chain.statementsOf(group);
  for (const int reader : statements)
    for (const Access &read : region.statements[reader].accesses)
      if (!read.isWrite && region.variables[read.variable].localDepth < 0 &&
          !region.variables[read.variable].axes.empty() && !chain.survey.flow.isTemporary(read.variable) &&
          std::ranges::any_of(
              statements,
              [&](int writer) { return writer >= reader && writes(region.statements[writer], read.variable); }))
        return true;
  return false;
}

/// The longest run of stages that ends with the host and can become one nest.
Group fusedWith(const StageChain &chain, int host, const std::set<int> &open) {
  int first = host;
  for (int candidate = host - 1; open.contains(candidate); candidate--)
    if (chain.canFuse(candidate, host + 1)) first = candidate;
  return {host, interval(first, host)};
}

/// Strips that are cut along the host's columns too, if each producer follows those as well.
Proposal inTiles(const StageChain &chain, const Group &group) {
  constexpr double LongRow = 1024;
  const Survey &survey = chain.survey;
  const Nest &host = chain.stages[group.host];
  const std::vector<int> nest = perfectNest(survey.tree, host.loop);
  const int next = indexOf(nest, chain.stripLoop(host).value()) + 1;
  if (next == count(nest) || !survey.isIndependent(nest[next]) || survey.likelyTrips(nest[next]) < LongRow ||
      chain.gatherForStrips(group.host, membersOf(group), nest[next]).producers != group.producers)
    return {};
  return inWholeStrips(chain, group, nest[next]);
}

std::vector<Choice> inGroups(const StageChain &chain, std::set<int> open, GroupReach reach);

/// The widest group around a host, and within it the narrower ones as its parts.
std::pair<Group, Choice> planGroup(const StageChain &chain, int host, const std::set<int> &open, GroupReach reach) {
  const Survey &survey = chain.survey;
  const Group elements = reach >= GroupReach::Elements ? fusedWith(chain, host, open) : Group{host};
  const Group rows = reach >= GroupReach::Rows ? chain.gather(host, open) : Group{host};
  const auto choiceOf = [&](const Group &group, std::vector<Proposal> proposals, GroupReach parts) {
    return std::pair(group, Choice{chain.statementsOf(group), std::move(proposals),
                                   [chain, group, parts] { return inGroups(chain, membersOf(group), parts); }, true});
  };
  const auto isLeftOut = [&](int stage) {
    return stage < host && !contains(rows.producers, stage) && isTemporary(survey, chain.stages[stage]);
  };
  const bool mayWiden = reach == GroupReach::Strips && !survey.offloads && std::ranges::any_of(open, isLeftOut);
  if (const Group strips =
          mayWiden ? chain.gatherForStrips(host, open, chain.stripLoop(chain.stages[host])) : Group{host};
      std::ranges::any_of(strips.producers, isLeftOut))
    return choiceOf(strips, {inTiles(chain, strips), inWholeStrips(chain, strips)}, GroupReach::Rows);
  if (std::ranges::any_of(rows.producers, [&](int stage) { return !contains(elements.producers, stage); })) {
    if (survey.offloads) return choiceOf(rows, {inKernel(chain, rows)}, GroupReach::Elements);
    std::vector<Proposal> proposals{inRings(chain, rows)};
    if (updatesInPlace(chain, rows)) proposals.push_back(behindFirstStage(chain, rows));
    return choiceOf(rows, proposals, GroupReach::Elements);
  }
  if (elements.producers.empty()) return {elements, planNest(survey, chain.stages[host])};
  std::vector<Proposal> proposals{fuseStages(chain, elements.producers.front(), host + 1)};
  if (!rows.producers.empty() && rows.producers == elements.producers)
    proposals.front().push_back((survey.offloads ? inKernel(chain, rows) : inRings(chain, rows)).front());
  return choiceOf(elements, proposals, GroupReach::None);
}

std::vector<Choice> inGroups(const StageChain &chain, std::set<int> open, GroupReach reach) {
  std::vector<Choice> choices;
  while (!open.empty()) {
    const auto [group, choice] = planGroup(chain, *open.rbegin(), open, reach);
    choices.insert(choices.begin(), choice);
    for (const int member : membersOf(group)) open.erase(member);
  }
  return choices;
}

} // namespace

std::vector<Choice> planStages(const Survey &survey, Span leaves, int depth) {
  const StageChain chain(survey, leaves, depth);
  const std::vector<int> all = interval(0, count(chain.stages));
  return inGroups(chain, {all.begin(), all.end()}, GroupReach::Strips);
}

Proposal stripsAroundSteps(const Survey &survey, const Nest &nest) {
  const std::vector<int> around = perfectNest(survey.tree, nest.loop);
  const StageChain chain(survey, nest.leaves, nest.depth + count(around));
  const int host = count(chain.stages) - 1;
  if (host < 1 ||
      std::ranges::any_of(
          leavesIn(nest.leaves), [&](int leaf) { return chain.stageOf(leaf) < 0; }) ||
      !std::all_of(
          chain.stages.begin(), chain.stages.end() - 1, [&](const Nest &stage) { return isTemporary(survey, stage); }))
    return {};
  const std::optional<int> row = chain.rowLoop(chain.stages[host]);
  if (!row || !survey.isIndependent(*row, nest.depth)) return {};
  for (const int from : survey.statementsIn(chain.stages[host].leaves))
    for (const int to : survey.statementsIn({nest.leaves.first, chain.stages[host].leaves.first}))
      if (!survey.flow.valueFlow(from, to).is_empty()) return {};
  const std::vector<int> all = interval(0, host);
  const Group group = chain.gather(host, {all.begin(), all.end()});
  return group.producers == all ? inRings(chain, group, around) : Proposal();
}

} // namespace loopweave::autoschedule
