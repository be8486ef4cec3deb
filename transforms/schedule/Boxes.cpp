#include "transforms/schedule/Boxes.h"

namespace loopweave {

static std::vector<isl::pw_aff> boxOf(const Region &region, const Statement &statement, int depth) {
  std::vector<isl::pw_aff> extents;
  for (int position = dimensionCount(region, statement, std::min(depth, count(statement.loops)));
       position < rank(statement.domain); position++) {
    const std::optional<isl::pw_aff> low = leastOf(statement.domain, position),
                                     high = greatestOf(statement.domain, position);
    if (!low || !high) continue;
    const isl::pw_aff extent = asOnePiece(high->sub(*low).add(constant(0, 1)));
    // A window that moves with an outer counter has only its own length.
    const std::optional<std::int64_t> window =
        constantOf(extent) || position == 0 ? std::nullopt : spanOf(unflatten(statement.domain, 0), position);
    extents.push_back(window ? constant(0, *window) : extent);
  }
  return extents;
}

/// They differ by no more than a border.
static bool areAlike(const isl::pw_aff &a, const isl::pw_aff &b) {
  const std::optional<std::int64_t> gap = constantOf(a.sub(b));
  return gap && (*gap == 0 || !constantOf(a));
}

std::vector<std::vector<isl::pw_aff>> boxesOf(const Region &region, const std::vector<int> &statements, int depth) {
  std::vector<std::vector<isl::pw_aff>> boxes;
  std::ptrdiff_t mostOpen = 0;
  for (const int statement : statements) {
    if (region.statements[statement].domain.is_empty()) continue;
    const std::vector<isl::pw_aff> box = boxOf(region, region.statements[statement], depth);
    const std::ptrdiff_t open = std::ranges::count_if(box, [](const isl::pw_aff &each) { return !constantOf(each); });
    if (open > mostOpen) boxes.clear(), mostOpen = open;
    if (open == mostOpen && std::ranges::none_of(boxes, [&](const std::vector<isl::pw_aff> &other) {
          return std::ranges::equal(box, other, areAlike);
        }))
      boxes.push_back(box);
  }
  return boxes;
}

} // namespace loopweave
