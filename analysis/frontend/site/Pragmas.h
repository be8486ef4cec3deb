// Gathers the pragmas that apply to a region.
#pragma once

#include "analysis/frontend/site/Candidates.h"

namespace loopweave::sites {

/// Adds those on and in its statements, and those of `lines` that stand on its function. Throws `Refusal`.
void addOwnPragmas(const Annotations &annotations, const Tree &tree, const LineSet &lines, RegionSyntax &syntax);

/// Those of `trees` that the statements call, directly or not, and whose pragmas would mean the same in a caller.
std::vector<const Tree *> scheduledCallees(const Annotations &annotations, const std::deque<Tree> &trees,
                                           const RegionSyntax &syntax);

/// Adds those of a callee. The lines of `outward` look for stages around the call. Throws `Refusal`.
void addCalleesPragmas(const Annotations &annotations, const Tree &callee, const LineSet &outward,
                       RegionSyntax &syntax);

} // namespace loopweave::sites
