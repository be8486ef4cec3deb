#include "transforms/cost/Polyhedron.h"

#include <isl/mat.h>
#include <isl/val.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace loopweave::cost {

double ValueRange::length() const {
  double total = 0;
  for (const auto &[low, high] : intervals) total += high - low + 1;
  return total;
}

double ValueRange::at(double share) const {
  double left = std::floor(share * length());
  for (const auto &[low, high] : intervals) {
    if (left <= high - low) return low + left;
    left -= high - low + 1;
  }
  return intervals.back().second;
}

Polyhedron::Conjunction Polyhedron::rowsOf(const isl::basic_set &piece) {
  const int dimensions = call(isl_basic_set_dim, piece.get(), isl_dim_set);
  Conjunction rows;
  for (const auto matrixOf : {isl_basic_set_inequalities_matrix, isl_basic_set_equalities_matrix}) {
    const std::unique_ptr<isl_mat, decltype(&isl_mat_free)> matrix(
        matrixOf(piece.get(), isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div), isl_mat_free);
    const int columns = call(isl_mat_cols, matrix.get()), height = call(isl_mat_rows, matrix.get());
    for (int row = 0; row < height; row++) {
      Inequality made, opposite;
      for (int column = 0; column < columns; column++) {
        const double value = isl_val_get_d(call(isl_mat_get_element_val, matrix.get(), row, column).get());
        if (value == 0) continue;
        for (const auto &[into, factor] : {std::pair(&made, value), std::pair(&opposite, -value)})
          if (column == 0)
            into->constant = factor;
          else if (column == dimensions)
            into->own = factor;
          else if (column < dimensions)
            into->dimensions.emplace_back(column - 1, factor);
          else
            into->parameters.emplace_back(
                isl_basic_set_get_dim_name(piece.get(), isl_dim_param, column - dimensions - 1), factor);
      }
      rows.push_back(std::move(made));
      if (matrixOf == isl_basic_set_equalities_matrix) rows.push_back(std::move(opposite));
    }
  }
  return rows;
}

Polyhedron::Polyhedron(const isl::set &set, int first) : first(first), levels(loopweave::rank(set) - first) {
  for (isl::basic_set piece : disjunctsOf(set)) {
    piece = call(isl_basic_set_remove_divs, piece);
    for (int position = rank() - 1; position >= first; position--) {
      levels[position - first].push_back(rowsOf(piece));
      if (position > first) piece = call(isl_basic_set_remove_dims, piece, isl_dim_set, position, 1);
    }
  }
}

static double sizeOf(const Sizes &sizes, const std::string &parameter) {
  const auto found = sizes.find(parameter);
  return found == sizes.end() ? 1 : found->second;
}

ValueRange Polyhedron::range(const Coordinates &prefix, const Sizes &sizes) const {
  std::vector<std::pair<double, double>> found;
  for (const Conjunction &piece : levels[prefix.size() - first]) {
    double low = -HUGE_VAL, high = HUGE_VAL;
    for (const Inequality &row : piece) {
      double rest = row.constant;
      for (const auto &[position, factor] : row.dimensions) rest += factor * prefix[position];
      for (const auto &[name, factor] : row.parameters) rest += factor * sizeOf(sizes, name);
      if (row.own > 0) low = std::max(low, std::ceil(-rest / row.own));
      if (row.own < 0) high = std::min(high, std::floor(rest / -row.own));
      if (low > high || (row.own == 0 && rest < 0)) {
        low = 1, high = 0;
        break;
      }
    }
    if (std::isinf(low)) low = std::isinf(high) ? 0 : high - Unbounded;
    if (low <= high) found.emplace_back(low, std::isinf(high) ? low + Unbounded : high);
  }
  std::ranges::sort(found);
  ValueRange all;
  for (const auto &[low, high] : found)
    if (all.intervals.empty() || low > all.intervals.back().second + 1)
      all.intervals.emplace_back(low, high);
    else
      all.intervals.back().second = std::max(all.intervals.back().second, high);
  return all;
}

bool Polyhedron::hasFixedLength(int position, double most) const {
  const auto cancel = [](const auto &a, const auto &b) { return a.first == b.first && a.second == -b.second; };
  return std::ranges::all_of(levels[position - first], [&](const Conjunction &piece) {
    for (const Inequality &low : piece)
      for (const Inequality &high : piece)
        if (low.own > 0 && high.own == -low.own && (low.constant + high.constant) / low.own < most &&
            std::ranges::equal(low.dimensions, high.dimensions, cancel) &&
            std::ranges::equal(low.parameters, high.parameters, cancel))
          return true;
    return false;
  });
}

bool holdsAt(isl::set set, const Coordinates &point, const Sizes &sizes) {
  for (int index = 0; index < call(isl_set_dim, set.get(), isl_dim_param); index++)
    set = call(isl_set_fix_val, set, isl_dim_param, index,
               islValue(std::llround(sizeOf(sizes, isl_set_get_dim_name(set.get(), isl_dim_param, index)))));
  for (int position = 0; position < rank(set); position++)
    set = call(isl_set_fix_val, set, isl_dim_set, position, islValue(std::llround(point[position])));
  return !set.is_empty();
}

double evaluate(const isl::pw_aff &value, const Sizes &sizes) {
  const ValueRange range = Polyhedron(tupleOf(0, {value}).range(), 0).range({}, sizes);
  return range.intervals.empty() ? 0 : range.at(0.5);
}

} // namespace loopweave::cost
