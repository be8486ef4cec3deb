#include "analysis/frontend/walk/arrays/Triangles.h"

#include "analysis/model/Relations.h"

namespace loopweave::walk {
namespace {

/// Twice the place at which a row has its column 0: `square * row * row + linear * row + base`.
struct RowStarts {
  std::int64_t square = 0;
  Polynomial linear, base;

  Polynomial at(const Polynomial &row) const { return row * row * square + row * linear + base; }
};

/// The one varying atom that the value has the square of.
std::optional<int> rowOf(const Symbols &symbols, const Polynomial &value) {
  std::optional<int> row;
  for (const auto &[varying, factor] : symbols.coefficients(value)) {
    if (varying.size() < 2) continue;
    if (row || varying != Monomial{varying[0], varying[0]} || !factor.constant()) return std::nullopt;
    row = varying[0];
  }
  return row;
}

/// Each cell comes before all of the next row, and no row is missing between two others.
bool rowsFollowEachOther(Symbols &symbols, const RowStarts &starts, const isl::set &cells) {
  // { [row, column, later row, its column] }
  const isl::set pairs = call(isl_set_flat_product, cells, cells);
  const auto coordinate = [&](int position) { return symbols.dimension(position); };
  const auto gap =
      symbols.affine(starts.at(coordinate(0) + 1) - starts.at(coordinate(0)) + (coordinate(3) - coordinate(1)) * 2, 4);
  if (!gap) return false;
  const isl::set neighbours = pairs.intersect(dimension(4, 2).eq_set(dimension(4, 0).add(constant(4, 1))));
  const isl::set followed = pairs.intersect(dimension(4, 2).gt_set(dimension(4, 0)));
  return neighbours.is_subset(gap->gt_set(constant(4, 0))) &&
         keepDims(followed, 0, 1).is_subset(keepDims(neighbours, 0, 1));
}

/// The subscript of one cell, as a parameter.
Polynomial elementAt(Symbols &symbols, const RowStarts &starts, const isl::pw_multi_aff &cell) {
  const Polynomial row = symbols.piecewise(extend(cell.at(0), 0)), column = symbols.piecewise(extend(cell.at(1), 0));
  const isl::pw_aff doubled = *symbols.affine(starts.at(row) + column * 2, 0);
  return symbols.wideParameter(symbols.spell(symbols.piecewise(doubled)) + " / 2");
}

} // namespace

std::optional<std::vector<isl::map>> cellsInTriangle(Symbols &symbols, const std::vector<Alternative> &offsets) {
  std::optional<RowStarts> starts;
  std::vector<isl::map> cells;
  isl::set all = universe(2).complement();
  for (const auto &[where, offset, positive] : offsets) {
    const Polynomial doubled = symbols.twice(offset);
    const std::optional<int> atom = symbols.isExact(doubled) ? rowOf(symbols, doubled) : std::nullopt;
    if (!atom) return std::nullopt;
    const Polynomial row = Polynomial::ofAtom(*atom);
    std::map<Monomial, Polynomial> factors = symbols.coefficients(doubled);
    if (!starts) starts = {*factors[{*atom, *atom}].constant(), factors[{*atom}], factors[{}]};
    const auto column = divideExactly(doubled - starts->at(row), 2);
    const auto first = symbols.affine(row, rank(where)),
               second = column ? symbols.affine(*column, rank(where)) : std::nullopt;
    if (!first || !second) return std::nullopt;
    cells.push_back(tupleOf(rank(where), {*first, *second}).intersect_domain(where));
    all = all.unite(cells.back().range()).coalesce();
  }
  if (!starts || all.is_empty() || !call(isl_set_is_bounded, all.get()) || !rowsFollowEachOther(symbols, *starts, all))
    return std::nullopt;

  const Polynomial least = elementAt(symbols, *starts, all.lexmin_pw_multi_aff()),
                   greatest = elementAt(symbols, *starts, all.lexmax_pw_multi_aff());
  const isl::set elements =
      dimension(1, 0).ge_set(*symbols.affine(least, 1)).intersect(dimension(1, 0).le_set(*symbols.affine(greatest, 1)));
  for (isl::map &each : cells) each = call(isl_map_flat_range_product, allPairs(each.domain(), elements), each);
  return cells;
}

} // namespace loopweave::walk
