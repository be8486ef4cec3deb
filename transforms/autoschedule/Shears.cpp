// Where stores meet along a diagonal, as in a convolution that scatters, no loop of the source walks the result. isl's
// scheduler finds the sums of counters along which no dependence moves. Those become loops, and the other patterns take
// over:
//
//     for i:  for j:  y[i + j] += ...      =>      for i' = i + j:  for j backwards:  y[i'] += ...
#include "transforms/autoschedule/Patterns.h"

#include <isl/schedule.h>

namespace loopweave::autoschedule {
namespace {

/// The counter of `loop` is to become itself plus `factor` times that of `other`.
struct Shear {
  int loop = -1, other = -1;
  std::int64_t factor = 1;
};

/// A store moves with a loop that still is not independent.
bool storesAlongDiagonal(const Survey &survey, const Nest &nest) {
  const std::vector<Access> &accesses = survey.statementOf(nest.main).accesses;
  return std::ranges::any_of(interval(0, count(accesses)), [&](int access) {
    const auto meets = [&](int loop) {
      return survey.stride(nest.main, access, loop) != Stride::None && !survey.isIndependent(loop, nest.depth);
    };
    return accesses[access].isWrite && accesses[access].cells.is_single_valued() &&
           !accesses[access].cells.is_injective() && std::ranges::count_if(nest.path, meets) >= 2;
  });
}

/// The functions of the counters that isl would put outermost, and that no dependence changes.
std::vector<isl::aff> coincidentRows(const Survey &survey, const Nest &nest) {
  constexpr int LargestFactor = 8;
  const isl::set points = survey.tree.leaves[nest.main].counters.range();
  const isl::union_map dependences =
      dependencesWithin(survey.flow, survey.tree, nest.main, nest.main, nest.depth).counters;
  isl_options_set_schedule_outer_coincidence(islContext().get(), 1);
  isl_options_set_schedule_max_coefficient(islContext().get(), LargestFactor);
  const isl::schedule_node top = isl::schedule_constraints::on_domain(points)
                                     .set_validity(dependences)
                                     .set_coincidence(dependences)
                                     .compute_schedule()
                                     .root()
                                     .child(0);
  std::vector<isl::aff> rows;
  if (!top.isa<isl::schedule_node_band>()) return rows;
  const auto band = top.as<isl::schedule_node_band>();
  for (int member = 0; member < static_cast<int>(band.n_member()); member++)
    if (const isl::pw_aff row = call(isl_union_pw_aff_extract_pw_aff, band.partial_schedule().at(member).get(),
                                     dimension(rank(points), 0).space());
        band.member_get_coincident(member) && row.n_piece() == 1)
      rows.push_back(piecesOf(row).front().second);
  return rows;
}

/// For a row of two loops. The longer one gives way to it, if its own factor is 1.
std::optional<Shear> shearFor(const Survey &survey, const Nest &nest, const isl::aff &row) {
  std::vector<std::pair<int, std::int64_t>> terms;
  for (const int loop : nest.path)
    if (const isl::val factor = call(isl_aff_get_coefficient_val, row.get(), isl_dim_in,
                                     survey.tree.positionOf(survey.tree.leaves[nest.main], loop));
        !factor.is_zero())
      terms.emplace_back(loop, factor.num_si());
  if (terms.size() != 2) return std::nullopt;
  std::ranges::sort(terms, {}, [&](const auto &term) {
    return std::tuple(std::abs(term.second), -survey.likelyTrips(term.first), survey.tree.depthOf(term.first));
  });
  if (std::abs(terms[0].second) != 1) return std::nullopt;
  return Shear{terms[0].first, terms[1].first, terms[1].second * terms[0].second};
}

} // namespace

std::vector<Proposal> shearDiagonals(const Survey &survey, const Nest &nest) {
  const auto isPlain = [&](int loop) {
    return survey.tree.loops[loop].width == 1 && !survey.tree.loops[loop].inherited;
  };
  if (nest.leaves.last - nest.leaves.first != 1 || !std::ranges::all_of(nest.path, isPlain) ||
      !storesAlongDiagonal(survey, nest))
    return {};
  Schedule tree = survey.tree;
  Writer writer(survey, nest);
  std::set<int> used;
  for (const isl::aff &row : coincidentRows(survey, nest)) {
    const std::optional<Shear> shear = shearFor(survey, nest, row);
    if (!shear || !used.insert(shear->loop).second || !used.insert(shear->other).second) continue;
    const auto reverse = [&] {
      writer.add("reverse", {survey.nameOf(shear->other)});
      reverseLoop(tree, shear->other);
    };
    if (shear->factor < 0) reverse();
    const std::int64_t factor = std::abs(shear->factor);
    writer.add("shear", {survey.nameOf(shear->loop), survey.nameOf(shear->other)},
               std::vector(factor > 1 ? 1 : 0, factor));
    shearLeaf(tree, nest.main, shear->loop, shear->other, factor);
    // For one sum, the outer counter has to go up as it did, and so the inner one down.
    if (const bool isOuter = tree.depthOf(shear->loop) < tree.depthOf(shear->other); isOuter || shear->factor < 0)
      reverse();
  }
  if (writer.recipe.directives.empty()) return {};
  const Survey sheared(survey.prepared, survey.pragmaIndex, survey.location, survey.likely, &tree);
  const Nest turned = sheared.nestAt(nest.loop);
  std::vector<Proposal> proposals = spreadIndependentLoops(sheared, turned);
  // The model does not see what the slanted ends cost in wide strips, and under a small window narrow ones lose little.
  if (pixelLoop(sheared, turned) == nest.loop && sheared.trips(turned.path.back()) && !proposals.empty())
    proposals.resize(1);
  for (Proposal &proposal : proposals)
    for (Recipe &recipe : proposal) {
      Recipe whole = writer.recipe;
      whole.append(std::exchange(recipe, {}));
      recipe = whole;
    }
  return proposals;
}

} // namespace loopweave::autoschedule
