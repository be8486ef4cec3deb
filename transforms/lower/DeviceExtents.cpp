// No transfer may reach past what exists. What lies between two elements that the source surely touches does. Beyond
// that, an array's size tells, or else scouts do.
#include "analysis/model/Names.h"
#include "transforms/lower/Device.h"
#include "transforms/lower/DeviceScouts.h"
#include "transforms/lower/UnknownSpan.h"

#include <ranges>

namespace loopweave {
namespace {

/// The cells that are, on every axis, neither before all of `cells` nor after all of them. Nothing lies between the
/// rows that the first `tables` axes pick.
isl::set between(const isl::set &cells, int tables) {
  const int axes = rank(cells);
  isl::map upward = equalAt(universe(axes, axes), 0, tables);
  for (const int axis : interval(0, axes)) upward = call(isl_map_order_le, upward, isl_dim_in, axis, isl_dim_out, axis);
  return cells.apply(upward).coalesce().intersect(cells.apply(upward.reverse()).coalesce());
}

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

class Bounder {
public:
  Bounder(const Region &region, DevicePlan &device, Separations &separations)
      : region(region), device(device), separations(separations) {
    for (int index = 0; index < count(region.statements); index++)
      for (const Effect &effect : region.statements[index].effects) {
        hasEffects |= !effect.isQuiet && effect.ending.empty();
        if (effect.leaves) exits.emplace(index, &effect);
      }
  }

  void run() {
    for (auto &[variable, array] : device.arrays)
      if (!region.variables[variable].resident) bound(variable, array);
    for (const auto &[statement, accesses] : watched) addScout(statement, accesses);
  }

private:
  /// What an access touches whatever the data is.
  isl::set surelyTouched(int statement, const Access &access) const {
    const int axes = count(region.variables[access.variable].axes);
    if (!access.certain && !access.isWrite) return isl::set::empty(universe(axes).space());
    const isl::map cells = access.certain ? access.cells : access.crossing;
    return keepDims(cells.intersect_domain(beforeExits(statement, cells.domain())).range(), 0, axes);
  }

  /// Those of a statement's instances that run before anything could end the loops.
  isl::set beforeExits(int statement, isl::set instances) const {
    for (const auto &[exit, effect] : exits) {
      const isl::set &ending = region.statements[exit].domain;
      instances = instances.subtract(inSourceOrder(region, exit, statement, allPairs(ending, instances)).range());
      if (exit == statement) instances = instances.subtract(ending);
    }
    return instances;
  }

  void bound(int index, DeviceArray &array) {
    const Variable &variable = region.variables[index];
    std::vector<std::pair<int, int>> doubtful;
    for (int statement = 0; statement < count(region.statements); statement++)
      for (int access = 0; access < count(region.statements[statement].accesses); access++)
        if (const Access &self = accessAt(statement, access);
            self.variable == index && (!self.certain || !exits.empty()))
          doubtful.emplace_back(statement, access);
    if (doubtful.empty()) return;
    isl::set sure = isl::set::empty(array.cells.space());
    for (int statement = 0; statement < count(region.statements); statement++)
      for (const Access &access : region.statements[statement].accesses)
        if (access.variable == index) sure = sure.unite(surelyTouched(statement, access));
    sure = sure.coalesce();
    const isl::set existing = between(sure, variable.tables), admitted = region.facts.intersect(region.assumptions);
    isl::set &unsure = unsureSizes[index] = anyParameters().complement();
    std::erase_if(doubtful, [&](const std::pair<int, int> &each) {
      const isl::set cells = keepDims(accessAt(each.first, each.second).cells.range(), 0, rank(sure));
      const isl::set beyond = cells.intersect(array.cells).intersect_params(admitted).subtract(existing);
      unsure = unsure.unite(beyond.params());
      return beyond.is_empty();
    });
    if (doubtful.empty()) return;
    if (variable.hasRows() && (variable.layout != Variable::Layout::Owned || !isBounded(array.cells))) {
      const Access &first = accessAt(doubtful[0].first, doubtful[0].second);
      refuseOffload(device.directive, "cannot tell how much of the rows of " + variable.name + " to copy to the device",
                    {{first.location, "data decides how far " + first.spelling + " reaches"},
                     {variable.location, "keep the rows in one block of memory"}});
    }
    if (variable.hasRows() || !containerOf(variable).empty() || hasExactSize(variable)) {
      array.reach = DeviceArray::Reach::WithinSize;
      return;
    }
    array.cells = sure;
    for (const auto &[statement, access] : doubtful) {
      if (device.hostStatements.contains(statement) || region.statements[statement].absorbed) continue;
      array.reach = DeviceArray::Reach::Scouted;
      watched[statement].push_back(access);
    }
  }

  const Access &accessAt(int statement, int access) const { return region.statements[statement].accesses[access]; }

  /// Whether a read could see a store to `variable`, were that its own array.
  bool maySeeStore(int statement, const Access &read, int variable) const {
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

  bool isStale(int statement, const Access &access) const {
    const Variable &variable = region.variables[access.variable];
    return access.isWrite || variable.resident || variable.localDepth >= 0 || variable.inlined ||
           (hasEffects && !variable.exclusive) || maySeeStore(statement, access, access.variable);
  }

  void addScout(int index, const std::vector<int> &accesses) {
    const Statement &statement = region.statements[index];
    const Access &first = statement.accesses[accesses.front()];
    const auto refuse = [&](const Location &location, const std::string &reason) {
      const Variable &variable = region.variables[first.variable];
      const Refusal refusal(
          device.directive.location,
          device.directive.spelling() + " cannot tell how much of " + variable.name +
              " exists, to copy it to the device",
          {{first.location, "data decides how far " + first.spelling + " reaches"},
           {location, reason},
           {variable.location, "use a vector or a span, or map it yourself and add resident(" + variable.name + ")"}});
      throw UnknownSpan(refusal, unsureSizes.at(first.variable).coalesce().complement().coalesce());
    };
    SiteRoles roles;
    for (int each = 0; each < count(statement.accesses); each++) {
      const Access &access = statement.accesses[each];
      const bool isWatched = contains(accesses, each), stale = isStale(index, access);
      if (access.site < 0 && (isWatched || stale))
        refuse(access.location, access.spelling + " cannot be followed before the loops run");
      if (isWatched) roles.watched.insert(access.site);
      if (stale) roles.stale.insert(access.site);
    }
    Scout scout = scoutOf(statement, roles);
    if (scout.obstacle == -1) refuse(statement.code.location, "this statement cannot be followed before the loops run");
    if (scout.obstacle)
      refuse(statement.accesses[*scout.obstacle].location,
             "that may depend on " + statement.accesses[*scout.obstacle].spelling +
                 ", whose value the host does not have before the loops run");
    isl::set &instances = scout.statement.domain;
    if (!statement.loops.empty() && repeatsItself(scout, roles))
      instances = instances.intersect(
          dimension(rank(instances), 0).le_set(extend(leastOf(instances, 0).value(), rank(instances))));
    if (!instances.is_subset(beforeExits(index, instances)))
      refuse(exits.begin()->second->location, exits.begin()->second->description + " may come first");
    DeviceScout &added = device.scouts[index] = {scout.statement, roles.watched};
    for (const Access &read : statement.accesses) {
      if (read.site >= 0 && !scout.read.contains(read.site)) continue;
      keepFromStores(index, read);
      added.followed.insert(read.variable);
    }
  }

  /// It finds the same elements in each iteration of the outermost loop, as in the steps of a solver.
  static bool repeatsItself(const Scout &scout, const SiteRoles &roles) {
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

  /// What a scout has read must be what the loops will read.
  void keepFromStores(int statement, const Access &read) {
    for (int other = 0; other < count(region.variables); other++)
      if (other != read.variable && isWritten(region, other) &&
          (separations.required(read.variable, other) != Separation::SameOrApart ||
           maySeeStore(statement, read, other)))
        separations.keepApart(read.variable, other);
  }

  const Region &region;
  DevicePlan &device;
  Separations &separations;
  bool hasEffects = false;
  std::map<int, isl::set> unsureSizes;     ///< By variable: those with which data may reach past what surely exists.
  std::map<int, const Effect *> exits;     ///< By statement.
  std::map<int, std::vector<int>> watched; ///< The accesses that need a scout, by statement.
};

} // namespace

void boundTransfers(const Region &region, DevicePlan &device, Separations &separations) {
  Bounder(region, device, separations).run();
}

} // namespace loopweave
