// An allocation between two stages is made before both. If it throws, the first stage must have run all the same:
//
//   if (n is absurd) try { std::vector<float> t(n); } catch (...) { first stage; throw; }
//   std::vector<float> t(n);
#pragma once

#include "analysis/frontend/syntax/RegionSyntax.h"
#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/frontend/syntax/Tree.h"

namespace loopweave::sites {

struct TrialAllocation {
  std::vector<std::string> sizes, names;
  /// Declares again the temporaries of the earlier stages, whose own declarations may have moved into the fallback.
  std::string temporaries;

  /// Whole lines.
  std::string spell(const std::string &declaration, const std::string &earlier, const std::string &indent) const;
};

/// For a declaration that has been hoisted out of the region. Nothing if it cannot throw, or if nobody could tell that
/// the earlier stages have not run.
std::optional<TrialAllocation> trialOf(const Tree &tree, const RegionSyntax &region, SourceSpan declaration);

} // namespace loopweave::sites
