#include "transforms/schedule/Borders.h"

namespace loopweave {

/// The parameters with which a loop is as long as it can be, within reason, and those inside it are short.
static isl::set longAndNarrow(const isl::set &counters, int position, const isl::pw_aff &first,
                              const isl::pw_aff &last) {
  constexpr std::int64_t Long = 1000, Narrow = 8;
  const isl::pw_aff length = last.sub(first);
  const std::int64_t longest = std::min(ceilingOf(tupleOf(0, {length}).range(), 0).value_or(Long), Long);
  isl::set sizes = length.ge_set(constant(0, longest)).params();
  for (int index = 0; index < call(isl_set_dim, counters.get(), isl_dim_param); index++) {
    const std::string name = isl_set_get_dim_name(counters.get(), isl_dim_param, index);
    const isl::pw_aff size = parameter(0, name);
    const isl::set small =
        sizes.intersect(size.le_set(constant(0, Narrow)).intersect(size.ge_set(constant(0, -Narrow))).params());
    if (!involves(length, name) && !keepDims(counters, position, 1).intersect_params(small).is_empty()) sizes = small;
  }
  return sizes;
}

Borders bordersOf(const Region &region, const LoopTree &tree, int loop) {
  Borders borders{isl::set::empty(universe(1).space()), isl::set::empty(universe(1).space())};
  const Span span = tree.leavesOf(loop);
  for (int index = span.first; index < span.last; index++) {
    const Leaf &leaf = tree.leaves[index];
    const Statement &statement = region.statements[leaf.statement];
    const auto hasCases = [&](const Access &access) {
      return access.cells.n_basic_map() > statement.domain.n_basic_set();
    };
    if (std::ranges::none_of(statement.accesses, hasCases)) continue;
    const int position = tree.positionOf(leaf, loop);
    const isl::set counters = leaf.counters.range(), all = keepDims(counters, position, 1).coalesce();
    const std::optional<isl::pw_aff> first = leastOf(all, 0), last = greatestOf(all, 0);
    if (!first || !last) continue;
    const isl::set sizes = longAndNarrow(counters, position, asOnePiece(*first), asOnePiece(*last));
    const isl::set lowerHalf = dimension(1, 0).scale(2).le_set(extend(first->add(*last), 1));
    for (const Access &access : statement.accesses) {
      if (!hasCases(access)) continue;
      for (const isl::basic_set &piece : disjunctsOf(flatten(access.cells))) {
        const isl::set values = keepDims(keepDims(piece, 0, rank(statement.domain)).apply(leaf.counters), position, 1);
        const isl::set usual = values.intersect_params(sizes);
        const bool isFirst = usual.is_subset(lowerHalf);
        if (isFirst == usual.is_disjoint(lowerHalf)) continue;
        for (const isl::basic_set &part : disjunctsOf(call(isl_set_remove_divs, values).gist(all))) {
          isl::set side = universe(1);
          for (const isl::aff &bound : inequalitiesOf(part))
            if (call(isl_aff_get_coefficient_val, bound.get(), isl_dim_in, 0).sgn() == (isFirst ? -1 : 1))
              side = side.intersect(nonNegative(bound));
          isl::set &border = isFirst ? borders.first : borders.last;
          if (!universe(1).is_subset(side)) border = border.unite(side).coalesce();
        }
      }
    }
  }
  return borders;
}

} // namespace loopweave
