// From what the directives ask for to a Plan that the judge can check.
#pragma once

#include "analysis/dependence/Separation.h"
#include "transforms/schedule/LoopEdits.h"

namespace loopweave {

/// Places the stages and chooses their storage. Refuses only what cannot be built; legality is the judge's.
Plan lower(const Dataflow &flow, Schedule schedule);

// The steps of `lower`, each in a file of its own.

/// Moves lanes innermost, and gives statements that depend on each other across lanes a lane loop each.
void arrangeLanes(const Dataflow &flow, Schedule &schedule);
/// Drops the instances that write only temporaries that nobody reads.
void dropUnneeded(const Dataflow &flow, Schedule &schedule);
/// Carries out each `compute_at` and `store_at`.
void placeStages(const Dataflow &flow, Schedule &schedule);
/// Lets placed stages walk the tiles of a fused host with it, and bounds the rows that a tile spans.
void finishCuts(LoopTree &tree);
/// Lets a placed stage share its neighbour's vector loop, where their lanes line up.
void joinLanes(const Dataflow &flow, Schedule &schedule);
/// Gives temporaries, locals and recomputed values their buffers.
void chooseStorage(const Dataflow &flow, const Schedule &schedule, Plan &plan);
/// Gives reductions under threads and lanes their partial results.
void addAccumulators(const Dataflow &flow, Plan &plan);

/// Carries out each `cache` on a Plan that has been judged. A copy that takes all of an iteration's accesses cannot
/// change what they see, as long as no other variable overlaps it.
void addCaches(const Dataflow &flow, const Schedule &schedule, Plan &plan);
/// Refuses what would change the meaning of the user's own OpenMP, in the name of `directive`.
void checkTeams(const Region &region, const Plan &plan, const Directive &directive);
/// Marks the stores that each `stream` names, and keeps apart the arrays that their delay could affect.
void markStreams(const Region &region, const Schedule &schedule, Plan &plan, Separations &separations);

/// Finds the vector loops that can run whole in a partial tile, because their spare lanes touch only spare cells.
void padLanes(const Region &region, Plan &plan);

/// Whether a leaf of `to` depends on one of `from` in another iteration of the loop inside `depth` others.
bool crossesLanes(const Dataflow &flow, const LoopTree &tree, const std::vector<int> &from, const std::vector<int> &to,
                  int depth);
/// The loops that a reference names. Refuses if there are none.
std::vector<int> resolve(const LoopTree &tree, const LoopReference &reference, const Directive &directive);

} // namespace loopweave
