#include "transforms/guard/Boxes.h"

#include "analysis/model/Strings.h"
#include "transforms/scan/context/Translator.h"

namespace loopweave::guard {
namespace {

/// A hole that is no wider than this is a halo, and no place for another array.
constexpr int Halo = 4;
constexpr int MostBoxes = 12;

CellBox boxOf(const Variable &self, const isl::set &cells, const isl::set &known) {
  CellBox box{cells, cells.params().coalesce(), {}, {}};
  for (int axis = 0; axis < rank(cells); axis++) {
    std::optional<isl::pw_aff> low = leastOf(cells, axis), high = greatestOf(cells, axis);
    if (const std::optional<isl::pw_aff> &size = axis == 0 ? self.knownSize : self.axes[axis].extent;
        (!low || !high) && size && (axis == 0 || self.layout == Variable::Layout::Nested))
      low = constant(0, 0), high = size->sub(constant(0, 1));
    if (!low || !high) break;
    box.low.push_back(scan::simplify(*low, known));
    box.high.push_back(scan::simplify(*high, known));
  }
  return box;
}

isl::set pointsOf(const CellBox &box) {
  const int axes = count(box.low);
  isl::set points = universe(axes).intersect_params(box.used);
  for (int axis = 0; axis < axes; axis++)
    points = points.intersect(dimension(axes, axis).ge_set(extend(box.low[axis], axes)))
                 .intersect(dimension(axes, axis).le_set(extend(box.high[axis], axes)));
  return points;
}

/// The cells and the gaps between them. Dropping the divisions alone would also move the ends outwards.
isl::set withoutGaps(const isl::set &cells) {
  if (!cells.involves_locals()) return cells;
  const int axes = rank(cells);
  isl::set filled = call(isl_set_remove_divs, cells);
  bool isRagged = false;
  for (int axis = 0; axis < axes; axis++) {
    const auto low = leastOf(cells, axis), high = greatestOf(cells, axis);
    if (low) filled = filled.intersect(dimension(axes, axis).ge_set(extend(*low, axes)));
    if (high) filled = filled.intersect(dimension(axes, axis).le_set(extend(*high, axes)));
    isRagged |= (low && low->n_piece() > 1) || (high && high->n_piece() > 1);
  }
  // A loop that steps by 2 ends where the parity of its bound says, which decides whether rows meet.
  return isRagged ? call(isl_set_remove_divs, filled)
                  : call(isl_set_remove_divs_involving_dims, filled, isl_dim_set, 0, axes);
}

bool nearlyFills(const isl::set &cells, const CellBox &box) {
  isl::set near = universe(rank(cells));
  for (int axis = 0; axis < rank(cells); axis++)
    near = call(isl_set_upper_bound_si, call(isl_set_lower_bound_si, near, isl_dim_set, axis, -Halo), isl_dim_set, axis,
                Halo);
  const isl::set widened = call(isl_set_sum, cells, call(isl_set_align_params, near, cells.space()));
  return pointsOf(box).is_subset(call(isl_set_remove_divs, widened).coalesce());
}

/// One box for each access, if all of them take every so many elements of their rows.
std::vector<CellBox> steppingBoxes(const Region &region, int variable, const isl::set &known) {
  const std::vector<isl::set> touched = touchedBy(region, {variable});
  std::vector<CellBox> boxes;
  for (const isl::set &each : touched) {
    if (!each.involves_locals() || count(boxes) > MostBoxes) return {};
    const isl::set cells = each.intersect_params(known);
    const auto holds = [&](const CellBox &other) { return cells.is_subset(other.cells); };
    if (cells.is_empty() || std::ranges::any_of(boxes, holds)) continue;
    const isl::val step = keepDims(cells, rank(cells) - 1, 1).stride(0);
    if (!step.gt(1)) return {};
    boxes.push_back(boxOf(region.variables[variable], cells, known));
    boxes.back().step = step.num_si();
    if (count(boxes.back().low) < rank(cells)) return {};
  }
  return boxes;
}

} // namespace

std::vector<isl::set> touchedBy(const Region &region, const std::vector<int> &variables) {
  const Variable &self = region.variables[variables[0]];
  std::vector<isl::set> all;
  for (const Statement &statement : region.statements)
    for (const Access &access : statement.accesses)
      if (contains(variables, access.variable))
        all.push_back(keepDims(access.cells.range(), std::max(self.localDepth, 0), count(self.axes)));
  return all;
}

CellBox boxAround(const Region &region, const std::vector<int> &variables, const isl::set &known) {
  const Variable &self = region.variables[variables[0]];
  isl::set cells = self.invariant ? universe(0) : isl::set::empty(universe(count(self.axes)).space());
  for (const isl::set &each : touchedBy(region, variables)) cells = cells.unite(withoutGaps(each));
  return boxOf(self, tidy(cells.intersect_params(known)), known);
}

std::vector<CellBox> boxesWithin(const Region &region, int variable, const CellBox &whole, const isl::set &known) {
  const Variable &self = region.variables[variable];
  if (self.axes.empty() || !call(isl_set_is_bounded, whole.cells.get())) return {whole};
  if (std::vector<CellBox> stepping = steppingBoxes(region, variable, known); !stepping.empty()) return stepping;
  const std::vector<isl::basic_set> parts = disjunctsOf(whole.cells);
  if (count(parts) < 2 || count(parts) > MostBoxes || nearlyFills(whole.cells, whole)) return {whole};
  std::vector<CellBox> boxes;
  for (const isl::basic_set &part : parts) {
    const auto takesIt = [&](CellBox &box) {
      const CellBox both = boxOf(self, box.cells.unite(part), known);
      if (!nearlyFills(both.cells, both)) return false;
      box = both;
      return true;
    };
    if (std::ranges::none_of(boxes, takesIt)) boxes.push_back(boxOf(self, part, known));
  }
  return boxes;
}

bool leaveRoom(const Variable &variable, const std::vector<CellBox> &boxes) {
  const CellBox &box = boxes.front();
  if (boxes.size() > 1 || box.step > 1) return true;
  for (int axis = 1; axis < count(variable.axes); axis++) {
    const std::optional<isl::pw_aff> &extent = variable.axes[axis].extent;
    if (!extent) return true;
    const isl::pw_aff length = box.high[axis].sub(box.low[axis]).add(constant(0, 1));
    const isl::set spare = tupleOf(0, {extent->sub(length)}).range().intersect_params(box.used);
    if (!spare.is_empty() && ceilingOf(spare, 0).value_or(INT64_MAX) > (constantOf(length) ? 0 : 2 * Halo)) return true;
  }
  return false;
}

} // namespace loopweave::guard
