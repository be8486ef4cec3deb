// The shapes of loops that `auto` knows. Each gives recipes that are likely to be legal; the judge has the last word.
#pragma once

#include "transforms/autoschedule/Recipe.h"

namespace loopweave::autoschedule {

/// All that stands under the survey's pragma.
std::vector<Choice> planPragma(const Survey &survey);

/// Nests that stand side by side: fuses and places those that feed each other, and plans the others one by one.
std::vector<Choice> planStages(const Survey &survey, Span leaves, int depth);

/// One nest, by whichever of the patterns below it fits, or else by the nests inside it.
Choice planNest(const Survey &survey, const Nest &nest);

/// Register tiles and packed panels, if the nest sums products in which each operand is used again along another loop.
Proposal tileContraction(const Survey &survey, const Nest &nest);

/// The same in blocks, where results are operands of later sums: factorizations, triangular solves and products.
Proposal tileFactorization(const Survey &survey, const Nest &nest);

/// The loop along a row of pixels, if it has loops inside, and those are over a few channels or a small window.
std::optional<int> pixelLoop(const Survey &survey, const Nest &nest);
/// Puts that loop on lanes, and perhaps on threads too.
Recipe vectorizePixels(const Survey &survey, const Nest &nest, int loop, bool onThreads = false);

/// Strips of rows around the serial loops of a nest, where each of their iterations runs a pipeline.
Proposal stripsAroundSteps(const Survey &survey, const Nest &nest);

/// Threads and lanes for loops whose iterations are independent but for a pivot's row and column.
Proposal peelPivots(const Survey &survey, const Nest &nest);

/// Threads, lanes and unit strides, if the nest has a loop whose iterations are independent.
std::vector<Proposal> spreadIndependentLoops(const Survey &survey, const Nest &nest);
/// Whether the nest would walk memory better with another loop innermost.
bool wantsOtherOrder(const Survey &survey, const Nest &nest);
/// Keeps in registers, for each iteration of `loop`, the elements that a leaf's innermost loop sums into.
void cacheSums(const Survey &survey, int leaf, Writer &writer, const std::string &loop);
/// Runs several iterations of the loop around a serial innermost one side by side, which hides that one's latency. The
/// body may be about to part into several `nests`.
bool interleaveChains(const Survey &survey, const Nest &nest, Writer &writer, bool inRegisters, int nests = 1);

/// As `spreadIndependentLoops`, for loops that are independent only once they are sheared.
std::vector<Proposal> shearDiagonals(const Survey &survey, const Nest &nest);

/// Skewed tiles that run by diagonals: time steps of stencils, sweeps in place, dynamic programming, elimination.
std::vector<Proposal> tileWavefronts(const Survey &survey, const Nest &nest);

} // namespace loopweave::autoschedule
