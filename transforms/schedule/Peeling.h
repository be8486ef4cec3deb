// A stencil that wraps around ties the first rows of one stage to the last of another:
//
//   for y: t[y] = ...;                            for y: t[y] = ...;
//   for y: out[y] = t[(y + h - 1) % h];    =>     for y from 1: out[y] = t[y - 1];
//                                                 out[0] = t[h - 1];
#pragma once

#include "transforms/schedule/LoopEdits.h"

namespace loopweave {

/// Moves the few iterations of `loop` that wait for far later ones of its neighbour `earlier`, and all that waits for
/// those, into a copy of the loop that follows it. Returns the copy, or nothing if there are none or too many.
std::optional<int> peelWaitingIterations(const Dataflow &flow, LoopTree &tree, Span earlier, int loop);

} // namespace loopweave
