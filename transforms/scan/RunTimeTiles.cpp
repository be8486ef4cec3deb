#include "transforms/scan/RunTimeTiles.h"

#include "transforms/scan/Marks.h"
#include "transforms/scan/context/Bounds.h"

namespace loopweave::scan {

using namespace ir;

Code runTimeTiles(const ActiveLeaves &active, int depth, const Context &at, const Body &body) {
  const Loop &self = at.loopOf(active, depth);
  const int position = at.positionOf(active, depth);
  const isl::set points = uniteWithin(shadows(active, position), at.known).intersect_params(at.known);
  if (points.is_empty()) return {};
  const Expr entry = at.test(points.params());
  Context inside = entry ? at.knowing(points.params()) : at;
  const isl::pw_aff low = simplify(leastOf(points, 0).value(), inside.known),
                    high = simplify(greatestOf(points, 0).value(), inside.known);
  NameScope names(at.globals.taken);
  const Expr counter = name(names.claim(self.name)), size = at.translator.symbol(self.cutParameter);
  const LoopHead head{counter, wideType(), 0, inside.value(high.sub(low)) / size + 1};

  const std::string start = tileStartName(active.front().leaf->loops[depth]);
  inside.translator.bind(start, inside.value(low) + size * counter);
  inside.known =
      inside.knowing(parameter(0, start).ge_set(low).intersect(parameter(0, start).le_set(high)).params()).known;
  const isl::pw_aff offset = dimension(1, 0).sub(parameter(1, start));
  const isl::set tile = nonNegative(offset).intersect(offset.lt_set(parameter(1, self.cutParameter)));
  return marked(restricted(active, position, tile, inside.known), depth, head, inside, body).when(entry);
}

} // namespace loopweave::scan
