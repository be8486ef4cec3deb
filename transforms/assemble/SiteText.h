// Puts the guard, the new loops and the original ones together.
#pragma once

#include "analysis/model/Options.h"
#include "transforms/assemble/RegionCode.h"

namespace loopweave {

struct SiteText {
  std::string text;
  std::vector<Allocation> moved;
  std::set<std::string> preludes; ///< What the text needs at the top of its file.
};

SiteText assemble(const Site &site, std::vector<RegionCode> regions, const Options &options,
                  std::set<std::string> &taken);

} // namespace loopweave
