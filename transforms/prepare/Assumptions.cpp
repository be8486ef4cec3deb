#include "analysis/dependence/Dataflow.h"
#include "transforms/prepare/Prepare.h"

namespace loopweave {

static void restrictStatements(Region &region, const isl::set &assumed) {
  for (Statement &statement : region.statements) {
    statement.domain = statement.domain.intersect_params(assumed).coalesce();
    for (Access &access : statement.accesses) {
      access.cells = access.cells.intersect_params(assumed).coalesce();
      access.crossing = access.crossing.intersect_params(assumed).coalesce();
    }
  }
}

void applyAssumptions(Region &region) {
  constexpr std::int64_t TypeLimit =
      1 << 20; // A larger constant is the end of a type, and would only make sizes look bounded.
  const isl::set assumptions = region.assumptions.coalesce();
  if (assumptions.is_empty()) return;
  isl::set assumed = anyParameters();
  for (const isl::aff &constraint : inequalitiesOf(call(isl_set_simple_hull, call(isl_set_from_params, assumptions))))
    if (constraint.constant_val().abs().lt(islValue(TypeLimit)))
      assumed = assumed.intersect(nonNegative(constraint).params());
  if (anyParameters().is_subset(assumed)) return;
  restrictStatements(region, assumed);
}

/// Whether two instances can lie so far apart in all these dimensions at once.
static bool hasRoom(const isl::set &domain, const std::vector<int> &positions, int room) {
  isl::set gaps = allPairs(domain, domain).deltas();
  for (const int position : positions) gaps = call(isl_set_lower_bound_si, gaps, isl_dim_set, position, room);
  return !gaps.is_empty();
}

std::optional<Region> narrowed(const Region &region, const isl::set &sizes, int room) {
  if (region.assumptions.is_subset(sizes)) return std::nullopt;
  const isl::set admitted = region.assumptions.intersect(sizes);
  for (const Statement &statement : region.statements) {
    const isl::set before = statement.domain.intersect_params(region.assumptions);
    std::vector<int> roomy;
    for (int position = 0; position < rank(before); position++) {
      roomy.push_back(position);
      if (!hasRoom(before, roomy, room)) roomy.pop_back();
    }
    if (!before.is_empty() && !hasRoom(before.intersect_params(sizes), roomy, room)) return std::nullopt;
  }
  Region narrow = region;
  narrow.assumptions = admitted.coalesce();
  restrictStatements(narrow, sizes);
  return narrow;
}

/// The extent of a loop that runs over `[0, parameter)`.
static std::optional<isl::pw_aff> plainExtent(const Statement &statement, int position) {
  const std::optional<isl::pw_aff> first = leastOf(statement.domain, position),
                                   last = greatestOf(statement.domain, position);
  if (!first || !last || constantOf(*first) != 0 || constantOf(*last)) return std::nullopt;
  const isl::pw_aff extent = asOnePiece(last->add(constant(0, 1)));
  const auto pieces = piecesOf(extent);
  return pieces.size() == 1 && pieces[0].second.constant_val().is_zero() ? std::optional(extent) : std::nullopt;
}

/// The dimension of its statement that an axis of an access is, or is but for a clamp.
static std::optional<int> followedDimension(const Access &access, int axis) {
  const int dims = rankIn(access.cells);
  const isl::map coordinate = keepOut(access.cells, axis, 1).coalesce();
  for (int position = 0; position < dims; position++) {
    const isl::map own = keepIn(coordinate, position, 1);
    // A subscript that steps faster or slower belongs to an image of another size.
    const isl::map steps =
        own.reverse().apply_range(tupleOf(1, {dimension(1, 0).add(constant(1, 1))})).apply_range(own);
    if (own.is_single_valued() && (coordinate.n_basic_map() > 1 || own.is_subset(universe(1).identity())) &&
        ceilingOf(steps.deltas(), 0) == 1 && !own.wrap().involves_locals())
      return position;
  }
  return std::nullopt;
}

static isl::set matchedSizes(const Region &region) {
  const bool clamps = std::ranges::any_of(region.statements, [&](const Statement &statement) {
    return std::ranges::any_of(statement.accesses, [&](const Access &access) {
      return access.cells.n_basic_map() > 1 && isWritten(region, access.variable);
    });
  });
  if (!clamps) return anyParameters();
  isl::set matched = anyParameters();
  for (int variable = 0; variable < count(region.variables); variable++) {
    if (region.variables[variable].localDepth >= 0 || !isWritten(region, variable)) continue;
    for (int axis = 0; axis < count(region.variables[variable].axes); axis++) {
      std::optional<isl::pw_aff> first;
      for (const Statement &statement : region.statements)
        for (const Access &access : statement.accesses) {
          const std::optional<int> position =
              access.variable == variable ? followedDimension(access, axis) : std::nullopt;
          if (!position) continue;
          const std::optional<isl::pw_aff> extent = plainExtent(statement, *position);
          if (extent && first) matched = matched.intersect(extent->eq_set(*first).params());
          if (!first) first = extent;
        }
    }
  }
  return matched;
}

std::optional<Region> coarsened(const Region &region) {
  const isl::set matched = matchedSizes(region);
  const auto nests = std::ranges::count_if(region.statements, [&](const Statement &statement) {
    return std::ranges::any_of(statement.accesses, [&](const Access &access) {
      return access.isWrite && !region.variables[access.variable].axes.empty();
    });
  });
  if (nests < 3 && region.assumptions.is_subset(matched)) return std::nullopt;
  Region coarse = region;
  coarse.coarse = true;
  coarse.assumptions = region.assumptions.intersect(matched);
  return coarse;
}

} // namespace loopweave
