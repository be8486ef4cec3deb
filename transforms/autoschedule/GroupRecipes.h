// The ways to run a group of stages together.
#pragma once

#include "transforms/autoschedule/Recipe.h"
#include "transforms/autoschedule/StageChain.h"

namespace loopweave::autoschedule {

/// One nest of the stages `[first, last)`.
Proposal fuseStages(const StageChain &chain, int first, int last);

/// For each row of the last stage, the new rows of each producer go into rings. `around` are serial loops around the
/// group, which move inside its strips.
Proposal inRings(const StageChain &chain, const Group &group, const std::vector<int> &around = {});
/// The later stages follow the first a few rows behind, and nothing is computed twice. It suits updates in place.
Proposal behindFirstStage(const StageChain &chain, const Group &group);
/// Each stage runs over a whole strip of rows in turn, under a schedule of its own. With a loop over the last
/// stage's `columns`, that is cut too.
Proposal inWholeStrips(const StageChain &chain, const Group &group, std::optional<int> columns = {});
/// One kernel. A block computes what its tile of the last stage needs of the others, in shared memory.
Proposal inKernel(const StageChain &chain, const Group &group);

} // namespace loopweave::autoschedule
