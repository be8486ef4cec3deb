// No transfer may reach past what exists. What lies between two elements that the source surely touches does. Beyond
// that, an array's size tells, or else scouts do.
#include "transforms/lower/Device.h"
#include "transforms/lower/UnknownSpan.h"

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

class Bounder {
public:
  Bounder(const Region &region, DevicePlan &device, Separations &separations)
      : region(region), device(device), separations(separations), planner(region) {}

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
    return keepDims(cells.intersect_domain(planner.beforeExits(statement, cells.domain())).range(), 0, axes);
  }

  void bound(int index, DeviceArray &array) {
    const Variable &variable = region.variables[index];
    std::vector<std::pair<int, int>> doubtful;
    for (int statement = 0; statement < count(region.statements); statement++)
      for (int access = 0; access < count(region.statements[statement].accesses); access++)
        if (const Access &self = accessAt(statement, access);
            self.variable == index && (!self.certain || planner.mayEndEarly()))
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
    if (variable.hasRows() || !variable.existing.empty() || hasExactSize(variable)) {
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

  void addScout(int index, const std::vector<int> &accesses) {
    const Access &first = accessAt(index, accesses.front());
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
    planner.keepFromStores(index, device.scouts[index] = planner.plan(index, accesses, refuse), separations);
  }

  const Region &region;
  DevicePlan &device;
  Separations &separations;
  const ScoutPlanner planner;
  std::map<int, isl::set> unsureSizes;     ///< By variable: those with which data may reach past what surely exists.
  std::map<int, std::vector<int>> watched; ///< The accesses that need a scout, by statement.
};

} // namespace

void boundTransfers(const Region &region, DevicePlan &device, Separations &separations) {
  Bounder(region, device, separations).run();
}

} // namespace loopweave
