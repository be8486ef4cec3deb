#include "analysis/model/Relations.h"

#include "analysis/model/Strings.h"

#include <isl/point.h>

#include <memory>

namespace loopweave {

isl::set keepDims(const isl::set &set, int first, int count) {
  const isl::set head = call(isl_set_project_out, set, isl_dim_set, first + count, rank(set) - first - count);
  return call(isl_set_project_out, head, isl_dim_set, 0, first);
}

isl::map keepIn(const isl::map &map, int first, int count) { return keepOut(map.reverse(), first, count).reverse(); }

isl::map keepOut(const isl::map &map, int first, int count) {
  const isl::map head = call(isl_map_project_out, map, isl_dim_out, first + count, rankOut(map) - first - count);
  return call(isl_map_project_out, head, isl_dim_out, 0, first);
}

isl::map allPairs(const isl::set &from, const isl::set &to) { return call(isl_map_from_domain_and_range, from, to); }

isl::map noPairs(int in, int out) { return isl::map::empty(universe(in, out).space()); }

isl::map selection(int rank, const std::vector<int> &positions) {
  isl::map map = universe(rank, count(positions));
  for (int out = 0; out < count(positions); out++)
    map = call(isl_map_equate, map, isl_dim_in, positions[out], isl_dim_out, out);
  return map;
}

isl::map slice(int rank, int first, int count) { return selection(rank, interval(first, first + count)); }

isl::map concat(const isl::map &a, const isl::map &b) { return call(isl_map_flat_range_product, a, b); }

isl::map addOutputs(const isl::map &a, const isl::map &b) {
  const isl::map aligned = call(isl_map_align_params, a, b.space());
  return call(isl_map_sum, aligned, call(isl_map_align_params, b, aligned.space()));
}

isl::set flatten(const isl::map &map) { return map.wrap().flatten(); }

isl::map unflatten(const isl::set &set, int rankIn) {
  return call(isl_map_move_dims, call(isl_map_from_range, set), isl_dim_in, 0, isl_dim_out, 0, rankIn);
}

isl::set tidy(const isl::set &set) {
  isl::set few = set.coalesce();
  if (few.n_basic_set() < 2 || few.involves_locals()) return few;
  const isl::set hull = call(isl_set_simple_hull, few);
  return hull.is_subset(few) ? hull : few;
}

isl::map tidy(const isl::map &map) { return unflatten(tidy(flatten(map)), rankIn(map)); }

isl::map equalAt(isl::map map, int first, int count) {
  for (int position = first; position < first + count; position++)
    map = call(isl_map_equate, map, isl_dim_in, position, isl_dim_out, position);
  return map;
}

isl::map ascendingAt(const isl::map &map, int first, int count) {
  isl::map result = isl::map::empty(map.space());
  for (int equal = 0; equal < count; equal++)
    result = result.unite(
        call(isl_map_order_lt, equalAt(map, first, equal), isl_dim_in, first + equal, isl_dim_out, first + equal));
  return result;
}

isl::map descendingAt(const isl::map &map, int first, int count) {
  return ascendingAt(map.reverse(), first, count).reverse();
}

isl::set distances(const isl::map &map, int position) {
  const int in = rankIn(map), all = in + rankOut(map);
  return flatten(map).apply(tupleOf(all, {dimension(all, in + position).sub(dimension(all, position))}));
}

std::optional<isl::pw_aff> leastOf(const isl::map &values) {
  const isl::map upward = values.apply_range(call(isl_map_lex_le, universe(1).space()));
  for (const isl::basic_set &part : disjunctsOf(flatten(call(isl_map_remove_divs, upward))))
    if (!part.is_empty() && !call(isl_set_dim_has_lower_bound, isl::set(part).get(), isl_dim_set, rankIn(values)))
      return std::nullopt;
  return call(isl_map_dim_min, values, 0).coalesce();
}

std::optional<isl::pw_aff> greatestOf(const isl::map &values) {
  const std::optional<isl::pw_aff> least = leastOf(call(isl_map_neg, values));
  return least ? std::optional(least->neg()) : std::nullopt;
}

std::optional<isl::pw_aff> leastOf(const isl::set &set, int position) {
  return leastOf(unflatten(keepDims(set, position, 1), 0));
}

std::optional<isl::pw_aff> greatestOf(const isl::set &set, int position) {
  return greatestOf(unflatten(keepDims(set, position, 1), 0));
}

std::optional<std::int64_t> ceilingOf(const isl::set &set, int position) {
  const isl::val greatest = set.dim_max_val(position);
  if (!greatest.is_int() || greatest.abs().gt(islValue(INT64_MAX / 2))) return std::nullopt;
  return greatest.num_si();
}

bool hasGap(const isl::set &values) {
  const isl::map upward = call(isl_map_lex_le, universe(1).space());
  return !values.apply(upward).intersect(values.apply(upward.reverse())).is_subset(values);
}

std::optional<std::int64_t> spanOf(const isl::map &map, int position) {
  const isl::map values = unflatten(keepOut(map, 0, position + 1).range(), position);
  if (values.is_empty()) return 0;
  const std::optional<std::int64_t> spread = ceilingOf(distances(values.reverse().apply_range(values), 0), 0);
  return spread ? std::optional(*spread + 1) : std::nullopt;
}

std::vector<std::pair<isl::set, isl::aff>> piecesOf(const isl::pw_aff &value) {
  std::vector<std::pair<isl::set, isl::aff>> pieces;
  value.foreach_piece(
      [&](const isl::set &where, const isl::multi_aff &piece) { pieces.emplace_back(where, piece.at(0).floor()); });
  return pieces;
}

std::vector<isl::basic_set> disjunctsOf(const isl::set &set) {
  std::vector<isl::basic_set> parts;
  set.foreach_basic_set([&](const isl::basic_set &part) { parts.push_back(part); });
  return parts;
}

std::vector<isl::aff> inequalitiesOf(const isl::basic_set &set) {
  std::vector<isl::aff> all;
  const auto collect = [](isl_constraint *constraint, void *user) {
    isl_aff *value = isl_constraint_get_aff(constraint);
    const bool equality = isl_constraint_is_equality(constraint) == isl_bool_true;
    isl_constraint_free(constraint);
    if (!value) return isl_stat_error;
    auto &found = *static_cast<std::vector<isl::aff> *>(user);
    found.push_back(isl::manage(value));
    if (equality) found.push_back(found.back().neg());
    return isl_stat_ok;
  };
  call(isl_basic_set_foreach_constraint, call(isl_basic_set_remove_divs, set).get(), +collect,
       static_cast<void *>(&all));
  return all;
}

isl::set nonNegative(const isl::pw_aff &value) { return call(isl_pw_aff_nonneg_set, value); }

std::optional<isl::pw_aff> statedValue(const isl::set &set, int position) {
  std::optional<isl::aff> found;
  for (const isl::basic_set &part : disjunctsOf(set)) {
    isl_constraint *equation = nullptr;
    if (!call(isl_basic_set_has_defining_equality, call(isl_basic_set_remove_divs, part).get(), isl_dim_set, position,
              &equation))
      return std::nullopt;
    const std::unique_ptr<isl_constraint, decltype(&isl_constraint_free)> owner(equation, isl_constraint_free);
    const isl::aff value = call(isl_constraint_get_bound, equation, isl_dim_set, position);
    if (call(isl_aff_involves_dims, value.get(), isl_dim_in, 0, rank(set)) ||
        !call(isl_aff_get_denominator_val, value.get()).is_one() ||
        (found && !call(isl_aff_plain_is_equal, value.get(), found->get())))
      return std::nullopt;
    found = value;
  }
  return found ? std::optional(isl::pw_aff(call(isl_aff_drop_dims, *found, isl_dim_in, 0, rank(set)))) : std::nullopt;
}

/// Whether one piece, taken everywhere, is never on that side of any of them.
static bool neverBeyond(const isl::aff &piece, const std::vector<std::pair<isl::set, isl::aff>> &pieces, bool above) {
  return std::ranges::all_of(pieces, [&](const auto &other) {
    return &other.second == &piece ||
           other.first.is_disjoint(above ? piece.gt_set(other.second) : piece.lt_set(other.second));
  });
}

isl::pw_aff asOnePiece(const isl::pw_aff &value) {
  const auto pieces = piecesOf(value);
  for (const auto &[where, piece] : pieces)
    if (neverBeyond(piece, pieces, true) && neverBeyond(piece, pieces, false)) return piece;
  return value;
}

std::vector<isl::pw_aff> affineBounds(const isl::pw_aff &value, bool upper) {
  const auto pieces = piecesOf(value);
  std::vector<isl::pw_aff> bounds;
  for (const auto &[where, piece] : pieces)
    if (neverBeyond(piece, pieces, !upper)) bounds.emplace_back(piece);
  return bounds;
}

isl::set withoutParameter(const isl::set &set, const std::string &parameter) {
  return set.project_out_param(call(isl_id_alloc, islContext().get(), parameter.c_str(), nullptr));
}

bool involves(const isl::pw_aff &value, const std::string &parameter) {
  const isl::id id = call(isl_id_alloc, islContext().get(), parameter.c_str(), nullptr);
  return call(isl_pw_aff_involves_param_id, value.get(), id.get());
}

bool involves(const isl::map &map, const std::string &parameter) {
  const int position = isl_map_find_dim_by_name(map.get(), isl_dim_param, parameter.c_str());
  return position >= 0 && call(isl_map_involves_dims, map.get(), isl_dim_param, position, 1);
}

Sample smallSample(const isl::set &set) {
  const int parameters = call(isl_set_dim, set.get(), isl_dim_param);
  isl::set points = call(isl_set_move_dims, set, isl_dim_set, 0, isl_dim_param, 0, parameters);
  const int all = rank(points);
  for (int position = 0; position < all; position++) {
    const isl::set upper = points.intersect(nonNegative(dimension(all, position)));
    const isl::val nearest = upper.is_empty() ? points.dim_max_val(position) : upper.dim_min_val(position);
    points = call(isl_set_fix_val, points, isl_dim_set, position, nearest);
  }
  const isl::multi_val values = points.sample_point().multi_val();
  Sample sample;
  for (int position = 0; position < all; position++) {
    const std::int64_t value = values.at(position).num_si();
    if (position < parameters)
      sample.parameters.emplace_back(isl_set_get_dim_name(set.get(), isl_dim_param, position), value);
    else
      sample.coordinates.push_back(value);
  }
  return sample;
}

} // namespace loopweave
