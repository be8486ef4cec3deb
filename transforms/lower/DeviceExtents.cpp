// No transfer may reach past what exists. What lies between two elements that the source surely touches does. Beyond
// that, an array's size tells, or else scouts do.
#include "transforms/lower/Device.h"
#include "transforms/lower/DeviceScouts.h"

namespace loopweave {
namespace {

/// The cells that are, on every axis, neither before all of `cells` nor after all of them.
isl::set between(const isl::set &cells) {
  const int axes = rank(cells);
  isl::map upward = universe(axes, axes);
  for (const int axis : interval(0, axes)) upward = call(isl_map_order_le, upward, isl_dim_in, axis, isl_dim_out, axis);
  return cells.apply(upward).coalesce().intersect(cells.apply(upward.reverse()).coalesce());
}

class Bounder {
public:
  Bounder(const Region &region, DevicePlan &device, Separations &separations)
      : region(region), device(device), separations(separations) {
    for (int index = 0; index < count(region.statements); index++)
      for (const Effect &effect : region.statements[index].effects) {
        hasEffects = true;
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
    isl::map cells = access.certain ? access.cells : access.crossing;
    for (const auto &[exit, effect] : exits) {
      const isl::set later =
          inSourceOrder(region, exit, statement, allPairs(region.statements[exit].domain, cells.domain())).range();
      cells = cells.intersect_domain(cells.domain().subtract(exit == statement ? cells.domain() : later));
    }
    return keepDims(cells.range(), 0, axes);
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
    const isl::set existing = between(sure), admitted = region.facts.intersect(region.assumptions);
    std::erase_if(doubtful, [&](const std::pair<int, int> &each) {
      const isl::set cells = keepDims(accessAt(each.first, each.second).cells.range(), 0, rank(sure));
      return cells.intersect(array.cells).intersect_params(admitted).is_subset(existing);
    });
    if (doubtful.empty()) return;
    if (!containerOf(variable).empty() || hasExactSize(variable)) {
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
      refuseOffload(
          device.directive, "cannot tell how much of " + variable.name + " exists, to copy it to the device",
          {{first.location, "data decides how far " + first.spelling + " reaches"},
           {location, reason},
           {variable.location, "use a vector or a span, or map it yourself and add resident(" + variable.name + ")"}});
    };
    for (const auto &[exit, effect] : exits) refuse(effect->location, effect->description + " may come first");
    SiteRoles roles;
    for (int each = 0; each < count(statement.accesses); each++) {
      const Access &access = statement.accesses[each];
      const bool isWatched = contains(accesses, each), stale = isStale(index, access);
      if (access.site < 0 && (isWatched || stale))
        refuse(access.location, access.spelling + " cannot be followed before the loops run");
      if (isWatched) roles.watched.insert(access.site);
      if (stale) roles.stale.insert(access.site);
    }
    const Scout scout = scoutOf(statement, roles);
    if (scout.obstacle == -1) refuse(statement.code.location, "this statement cannot be followed before the loops run");
    if (scout.obstacle)
      refuse(statement.accesses[*scout.obstacle].location,
             "that may depend on " + statement.accesses[*scout.obstacle].spelling +
                 ", whose value the host does not have before the loops run");
    for (const Access &read : statement.accesses)
      if (read.site < 0 || scout.read.contains(read.site)) keepFromStores(index, read);
    device.scouts[index] = {scout.statement, roles.watched};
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
  std::map<int, const Effect *> exits;     ///< By statement.
  std::map<int, std::vector<int>> watched; ///< The accesses that need a scout, by statement.
};

} // namespace

void boundTransfers(const Region &region, DevicePlan &device, Separations &separations) {
  Bounder(region, device, separations).run();
}

} // namespace loopweave
