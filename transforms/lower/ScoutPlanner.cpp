#include "transforms/lower/ScoutPlanner.h"

#include "analysis/model/Names.h"
#include "transforms/lower/ScoutText.h"

#include <ranges>

namespace loopweave {
namespace {

/// Whether a text has that dimension in it. Adds the names that it uses.
bool showsDimension(const Text &text, int position, std::set<std::string> &names) {
  bool shows = false;
  for (const Piece &piece : text) {
    names.merge(identifiersIn(piece.text));
    names.insert(piece.hiddenNames.begin(), piece.hiddenNames.end());
    shows |= showsDimension(piece.parts, position, names) || piece.dimension == position;
  }
  return shows;
}

bool usesDimension(const Fragment &code, int position) {
  std::set<std::string> names;
  bool uses = showsDimension(code.text, position, names);
  for (const Binding &binding : code.bindings | std::views::reverse)
    uses |= names.contains(binding.name) && showsDimension(binding.declaration, position, names);
  return uses || std::ranges::any_of(code.counters, [&](const Counter &counter) {
           return names.contains(counter.name) &&
                  call(isl_pw_aff_involves_dims, counter.value.get(), isl_dim_in, position, 1) != 0;
         });
}

/// It finds the same elements in each iteration of the outermost loop, as in the steps of a solver.
bool repeatsItself(const Scout &scout, const SiteRoles &roles) {
  const Statement &statement = scout.statement;
  const isl::set &domain = statement.domain;
  const int dims = rank(domain);
  const isl::map otherSteps = equalAt(allPairs(domain, domain), 1, dims - 1);
  const auto isSteady = [&](const isl::map &values) { return otherSteps.apply_range(values).is_subset(values); };
  const isl::set steps = call(isl_set_eliminate, domain, isl_dim_set, 1, dims - 1),
                 rest = call(isl_set_eliminate, domain, isl_dim_set, 0, 1);
  if (domain.is_empty() || !statement.inlined.empty() || !steps.intersect(rest).is_subset(domain)) return false;
  for (const Access &access : statement.accesses)
    if ((access.site < 0 || scout.read.contains(access.site) || roles.watched.contains(access.site)) &&
        !isSteady(access.cells))
      return false;
  return !usesDimension(statement.code, 0);
}

/// It reads only the values that it turns out to need.
Scout leanestScout(const Statement &statement, const SiteRoles &roles) {
  SiteRoles lean = roles;
  for (const Access &access : statement.accesses)
    if (access.site >= 0) lean.stale.insert(access.site);
  for (Scout scout = scoutOf(statement, lean);; scout = scoutOf(statement, lean)) {
    if (!scout.obstacle) return scout;
    if (roles.stale.contains(*scout.obstacle) || lean.stale.erase(*scout.obstacle) == 0)
      return scoutOf(statement, roles);
  }
}

/// The scout follows an array into itself, and some store might turn out to be to that array.
bool followsUnsettled(const Region &region, const Statement &statement, int variable) {
  const Variable &self = region.variables[variable];
  const auto mayChangeIt = [&](int other) {
    const Variable &stored = region.variables[other];
    return isWritten(region, other) && !stored.exclusive && !haveOtherTypes(self, stored) &&
           !self.disjoint.contains(other);
  };
  SiteRoles own;
  for (const Access &access : statement.accesses)
    if (access.variable == variable) own.watched.insert(access.site), own.stale.insert(access.site);
  return !self.exclusive && (!self.isFloating || statement.hasOwnLoop) &&
         std::ranges::any_of(interval(0, count(region.variables)), mayChangeIt) && scoutOf(statement, own).obstacle;
}

} // namespace

ScoutPlanner::ScoutPlanner(const Region &region) : region(region) {
  for (int index = 0; index < count(region.statements); index++)
    for (const Effect &effect : region.statements[index].effects) {
      hasEffects |= !effect.isQuiet && effect.ending.empty();
      if (effect.leaves) exits.emplace(index, &effect);
    }
}

isl::set ScoutPlanner::beforeExits(int statement, isl::set instances) const {
  for (const auto &[exit, effect] : exits) {
    const isl::set &ending = region.statements[exit].domain;
    instances = instances.subtract(inSourceOrder(region, exit, statement, allPairs(ending, instances)).range());
    if (exit == statement) instances = instances.subtract(ending);
  }
  return instances;
}

/// Whether a read could see a store to `variable`, were that its own array.
bool ScoutPlanner::maySeeStore(int statement, const Access &read, int variable) const {
  for (int other = 0; other < count(region.statements); other++)
    for (const Access &store : region.statements[other].accesses) {
      if (!store.isWrite || store.variable != variable) continue;
      if (rankOut(store.cells) != rankOut(read.cells)) return true;
      const isl::map pairs = store.cells.apply_range(read.cells.reverse());
      if (!inSourceOrder(region, other, statement, pairs).is_empty()) return true;
      const bool mayFollow =
          read.followsStore || region.statements[other].hasOwnLoop || region.variables[variable].axes.empty();
      if (other == statement && mayFollow && !pairs.is_empty()) return true;
    }
  return false;
}

bool ScoutPlanner::isStale(int statement, const Access &access) const {
  const Variable &variable = region.variables[access.variable];
  return access.isWrite || variable.resident || variable.localDepth >= 0 || variable.inlined ||
         (hasEffects && !variable.exclusive) || maySeeStore(statement, access, access.variable);
}

PlannedScout ScoutPlanner::plan(int index, const std::vector<int> &accesses, const Refuse &refuse) const {
  const Statement &statement = region.statements[index];
  SiteRoles roles;
  for (int each = 0; each < count(statement.accesses); each++) {
    const Access &access = statement.accesses[each];
    const bool isWatched = contains(accesses, each), stale = isStale(index, access);
    if (access.site < 0 && (isWatched || stale))
      refuse(access.location, access.spelling + " cannot be followed before the loops run");
    if (isWatched) roles.watched.insert(access.site);
    if (stale) roles.stale.insert(access.site);
  }
  const Scout scout = leanestScout(statement, roles);
  if (scout.obstacle == -1) refuse(statement.code.location, "this statement cannot be followed before the loops run");
  if (scout.obstacle)
    refuse(statement.accesses[*scout.obstacle].location,
           "that may depend on " + statement.accesses[*scout.obstacle].spelling +
               ", whose value the host does not have before the loops run");
  PlannedScout planned{scout.statement, roles.watched};
  isl::set &instances = planned.statement.domain;
  planned.runsOnce = !statement.loops.empty() && repeatsItself(scout, roles);
  if (planned.runsOnce)
    instances = instances.intersect(
        dimension(rank(instances), 0).le_set(extend(leastOf(instances, 0).value(), rank(instances))));
  if (!instances.is_subset(beforeExits(index, instances)))
    refuse(exits.begin()->second->location, exits.begin()->second->description + " may come first");
  for (int each = 0; each < count(statement.accesses); each++)
    if (const Access &read = statement.accesses[each]; read.site < 0 || scout.read.contains(read.site))
      planned.read.insert(each), planned.followed.insert(read.variable);
  planned.mayStray = std::ranges::any_of(accesses, [&](int each) {
    return planned.read.contains(each) && followsUnsettled(region, statement, statement.accesses[each].variable);
  });
  return planned;
}

void ScoutPlanner::keepFromStores(int statement, const PlannedScout &scout, Separations &separations) const {
  for (const int index : scout.read) {
    const Access &read = region.statements[statement].accesses[index];
    for (int other = 0; other < count(region.variables); other++)
      if (other != read.variable && isWritten(region, other) &&
          (separations.required(read.variable, other) != Separation::SameOrApart ||
           maySeeStore(statement, read, other)))
        separations.keepApart(read.variable, other);
  }
}

std::set<int> measuredBy(const PlannedScouts &scouts, const std::set<int> &scouted) {
  // A scout would follow what it has read of one such array into the next, before either is known to stay as it is.
  for (const auto &[index, scout] : scouts)
    if (scout.mayStray ||
        std::ranges::count_if(scout.followed, [&](int variable) { return scouted.contains(variable); }) > 1)
      return {};
  return scouted;
}

GuardScouts planGuardScouts(const Region &region, Separations &separations) {
  if (region.scouting == Scouting::Never) return {};
  GuardScouts found;
  for (const Statement &statement : region.statements)
    for (const Access &access : statement.accesses)
      if (const Variable &variable = region.variables[access.variable];
          !variable.exclusive && !variable.hasRows() && !variable.knownSize && !isBounded(access.cells.range()))
        found.variables.insert(access.variable);
  const ScoutPlanner planner(region);
  try {
    for (int index = 0; index < count(region.statements); index++) {
      const Statement &statement = region.statements[index];
      std::vector<int> watched = interval(0, count(statement.accesses));
      std::erase_if(watched, [&](int each) { return !found.variables.contains(statement.accesses[each].variable); });
      if (watched.empty()) continue;
      found.scouts[index] =
          planner.plan(index, watched, [](const Location &at, const std::string &why) { throw Refusal(at, why); });
      if (statement.absorbed || (region.scouting == Scouting::OncePerLoop && !found.scouts[index].runsOnce)) return {};
    }
  } catch (const Refusal &) { // The guard refuses, and names the directives that would help.
    return {};
  }
  if (measuredBy(found.scouts, found.variables).empty()) return {};
  for (const auto &[index, scout] : found.scouts) planner.keepFromStores(index, scout, separations);
  return found;
}

} // namespace loopweave
