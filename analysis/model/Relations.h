// Everyday operations on flat sets, maps and affine functions.
#pragma once

#include "analysis/model/Isl.h"

#include <utility>

namespace loopweave {

/// Dimensions `[first, first + count)`, the others projected out.
isl::set keepDims(const isl::set &set, int first, int count);
isl::map keepIn(const isl::map &map, int first, int count);
isl::map keepOut(const isl::map &map, int first, int count);

isl::map allPairs(const isl::set &from, const isl::set &to);
isl::map noPairs(int in, int out);

/// `{ [d...] -> [d(positions[0]), d(positions[1]), ...] }`
isl::map selection(int rank, const std::vector<int> &positions);
/// `{ [d...] -> [d(first), ..., d(first + count - 1)] }`
isl::map slice(int rank, int first, int count);
/// `{ [x] -> [a(x), b(x)] }`
isl::map concat(const isl::map &a, const isl::map &b);
/// `{ [x] -> [a(x) + b(x)] }`
isl::map addOutputs(const isl::map &a, const isl::map &b);
/// `{ [in..., out...] }`
isl::set flatten(const isl::map &map);
/// The inverse of `flatten`.
isl::map unflatten(const isl::set &set, int rankIn);

/// The same relation in few pieces. The taps of a clamped stencil, say, are together one convex piece.
isl::set tidy(const isl::set &set);
isl::map tidy(const isl::map &map);

/// The pairs of `map` that agree on dimensions `[first, first + count)`.
isl::map equalAt(isl::map map, int first, int count);
/// The pairs whose input comes lexicographically before their output on those dimensions.
isl::map ascendingAt(const isl::map &map, int first, int count);
isl::map descendingAt(const isl::map &map, int first, int count);
/// `{ [out(position) - in(position)] }` over the pairs of `map`.
isl::set distances(const isl::map &map, int position);

/// The least and greatest output of a map with one output dimension; nothing if there is no bound.
std::optional<isl::pw_aff> leastOf(const isl::map &values);
std::optional<isl::pw_aff> greatestOf(const isl::map &values);
/// The same for one dimension of a set, as a function on zero dimensions.
std::optional<isl::pw_aff> leastOf(const isl::set &set, int position);
std::optional<isl::pw_aff> greatestOf(const isl::set &set, int position);
/// The greatest value for any parameters, if there is one.
std::optional<std::int64_t> ceilingOf(const isl::set &set, int position);

/// Whether a set of one dimension lacks some integer between two of its own, for some parameters.
bool hasGap(const isl::set &values);

/// The most values that an output dimension spans for one input and one choice of the outputs before it.
std::optional<std::int64_t> spanOf(const isl::map &map, int position);

/// Each piece is an integer outside its own domain too, which isl's comparisons rely on.
std::vector<std::pair<isl::set, isl::aff>> piecesOf(const isl::pw_aff &value);
std::vector<isl::basic_set> disjunctsOf(const isl::set &set);
/// Functions that are non-negative on `set`, and define it if it has no existential variables.
std::vector<isl::aff> inequalitiesOf(const isl::basic_set &set);
isl::set nonNegative(const isl::pw_aff &value);

/// One dimension as a function of the parameters, if each piece of the set has that very equation. Quick, and may miss
/// one.
std::optional<isl::pw_aff> statedValue(const isl::set &set, int position);
/// One affine function, defined everywhere, if one of the pieces is right for the whole domain. Otherwise `value`.
isl::pw_aff asOnePiece(const isl::pw_aff &value);
/// Those pieces that, taken everywhere, are never below `value`; or never above it.
std::vector<isl::pw_aff> affineBounds(const isl::pw_aff &value, bool upper);

isl::set withoutParameter(const isl::set &set, const std::string &parameter);
bool involves(const isl::pw_aff &value, const std::string &parameter);
bool involves(const isl::map &map, const std::string &parameter);
/// The coordinates of a point of a set that is not empty, with parameters and coordinates near zero.
struct Sample {
  std::vector<std::pair<std::string, std::int64_t>> parameters;
  std::vector<std::int64_t> coordinates;
};
Sample smallSample(const isl::set &set);

/// Grows a union one member at a time.
template <class Relation> void include(std::optional<Relation> &all, const Relation &more) {
  all = all ? all->unite(more) : more;
}

} // namespace loopweave
