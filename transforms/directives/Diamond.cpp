// diamond(t, y, 4, 64): for each 4 steps, all the tiles that narrow as time goes on, and then the gaps between them.
//
//     t  \ 2 /  1  \ 2 /  1  \ 2 /        for to
//     ^   \ /       \ /       \ /           parallel for yo:  for yi, ti:  a tile 1
//     +---------------------------> y       parallel for yo:  for yi, ti:  a gap 2
#include "transforms/directives/Bands.h"
#include "transforms/schedule/Copies.h"

namespace loopweave {
namespace {

class DiamondTiler {
public:
  DiamondTiler(Step &step, const Band &band)
      : step(step), schedule(step.schedule), band(band), steps(step.size(2).value()), rows(step.size(3).value()),
        first(schedule.counterCount(schedule.leaves[band.leaves.first], band.depth)), forward(slopeOf(step, band, {1})),
        backward(slopeOf(step, band, {1}, true)) {}

  void run() {
    const std::int64_t widest = (forward.factors[0] + backward.factors[0]) * (steps - 1) +
                                std::ranges::max(forward.shifts) + std::ranges::max(backward.shifts);
    if (widest >= rows)
      step.refuse("needs tiles of at least " + std::to_string(widest + 1) + " rows for so many steps");
    const std::vector<int> &path = schedule.leaves[band.leaves.first].loops;
    const int time = path[band.depth], space = path[band.depth + 1];
    const std::string t = schedule.loops[time].name, y = schedule.loops[space].name;
    const std::vector<std::string> names = step.newNames({t + "o", y + "o", t + "i", y + "i"}, {time, space});
    const int rounds = schedule.addLoop({.name = names[0]});
    const std::vector<int> loops{rounds, schedule.addLoop({.name = names[1]}), schedule.addLoop({.name = names[3]}),
                                 schedule.addLoop({.name = names[2]})};
    schedule.loops[loops[1]].parallel = step.directive;
    const std::optional<isl::pw_aff> start = leastOf(schedule.iterations(time), first);
    if (!start) step.refuse("needs a first step");

    std::vector<Leaf> all;
    for (const bool isGap : {false, true}) {
      std::vector<Leaf> part;
      for (int index = band.leaves.first; index < band.leaves.last; index++) {
        Leaf leaf = schedule.leaves[index];
        handOverThreads(leaf, loops[1]);
        leaf.counters = leaf.counters.apply_range(tiling(index, asOnePiece(*start), isGap)).coalesce();
        const auto place = leaf.loops.begin() + band.depth;
        leaf.loops.insert(leaf.loops.erase(place, place + 2), loops.begin(), loops.end());
        if (!leaf.counters.is_empty()) part.push_back(leaf);
      }
      std::ranges::move(inCopiesOfLoops(schedule, part, band.depth + 1, ""), std::back_inserter(all));
    }
    replaceLeaves(schedule, band.leaves, all);
  }

private:
  void handOverThreads(const Leaf &leaf, int to) {
    for (int level = band.depth; level < count(leaf.loops); level++)
      if (Loop &loop = schedule.loops[leaf.loops[level]]; loop.hasInheritedThreads())
        schedule.loops[to].inherited = loop.inherited, loop.parallel.reset();
  }

  /// `{ [..., t, y, ...] -> [..., to, yo, yi, ti, ...] }`, where `yi` leans forward with time.
  isl::map tiling(int leaf, const isl::pw_aff &start, bool isGap) const {
    const int all = rankOut(schedule.leaves[leaf].counters) + 2, own = leaf - band.leaves.first;
    const isl::pw_aff to = dimension(all, first), yo = dimension(all, first + 1), yi = dimension(all, first + 2),
                      ti = dimension(all, first + 3);
    const isl::pw_aff lead = ti.scale(islValue(forward.factors[0])).add(constant(all, forward.shifts[own])),
                      lag = ti.scale(islValue(backward.factors[0])).add(constant(all, backward.shifts[own]));
    std::vector<isl::pw_aff> old;
    for (int position = 0; position < all; position++)
      if (position < first || position >= first + 4) old.push_back(dimension(all, position));
    old.insert(old.begin() + first,
               {to.scale(islValue(steps)).add(ti).add(extend(start, all)), yo.scale(islValue(rows)).add(yi).sub(lead)});
    const isl::set tile = nonNegative(ti)
                              .intersect(ti.lt_set(constant(all, steps)))
                              .intersect(isGap ? nonNegative(yi).intersect(yi.lt_set(lead.add(lag)))
                                               : yi.ge_set(lead.add(lag)).intersect(yi.lt_set(constant(all, rows))));
    return tupleOf(all, old).intersect_domain(tile).reverse();
  }

  Step &step;
  Schedule &schedule;
  const Band band;
  const std::int64_t steps, rows;
  const int first; ///< The position of the counter of time.
  const Slope forward, backward;
};

} // namespace

void applyDiamond(Step &step) {
  forEachBand(step, 2, [&](const Band &band) { DiamondTiler(step, band).run(); });
  step.justMade.clear();
}

} // namespace loopweave
