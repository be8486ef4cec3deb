#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

Context Context::knowingOnly(const isl::set &all) const {
  Context same = *this;
  same.known = all;
  return same;
}

bool Context::isUnder(const ActiveLeaf &live, std::optional<Directive> Loop::*mark) const {
  return std::ranges::any_of(live.leaf->loops, [&](int loop) { return (plan.loops[loop].*mark).has_value(); });
}

} // namespace loopweave::scan
