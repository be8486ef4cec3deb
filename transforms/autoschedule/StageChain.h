// Nests that stand side by side, and which of them can run together.
#pragma once

#include "transforms/autoschedule/Survey.h"

namespace loopweave::autoschedule {

/// The last stage of a group, those that move into it, and how many rows ahead of it the earliest runs.
struct Group {
  int host = -1;
  std::vector<int> producers = {};
  std::int64_t halo = 0;
};

class StageChain {
public:
  StageChain(const Survey &survey, Span leaves, int depth)
      : survey(survey), leaves(leaves), stages(survey.nestsIn(leaves, depth)) {}

  const Survey &survey;
  const Span leaves;
  const std::vector<Nest> stages;

  /// The leaves outside a stage that read what it writes.
  std::vector<int> readersOf(const Nest &stage) const;
  /// -1 for a leaf that is in no loop.
  int stageOf(int leaf) const;
  std::vector<int> statementsOf(const Group &group) const;
  /// The first long loop, if it is independent and around the whole stage.
  std::optional<int> stripLoop(const Nest &stage) const;
  /// The same, if the stage needs no tiles of its own.
  std::optional<int> rowLoop(const Nest &stage) const;

  /// The stages `[first, last)` work element by element on the same shape, and each shares an array with another.
  bool canFuse(int first, int last) const;
  /// A temporary each of whose elements is used in one place.
  bool isWorthInlining(const Nest &stage) const;
  /// Whether `compute_at` beside `auto` would pull in just the group.
  bool pullsExactly(const Group &group) const;

  /// The stages, among those that are `open`, that can keep pace with the host row by row.
  Group gather(int host, const std::set<int> &open) const;
  /// Those, of any shape, each instance of which is needed by a few neighbouring iterations of the host's loop.
  Group gatherForStrips(int host, const std::set<int> &open, std::optional<int> row) const;

private:
  isl::map values(int from, int to) const;
  bool usedOnce(int writer, int reader) const { return values(writer, reader).is_bijective(); }
  /// Each strip can have a copy of its results: no subscript from data reaches a value from before the region.
  bool canRepeat(const Nest &stage) const;
  bool isElementwise(const Nest &stage, bool mayReduce = false) const;
  /// How many rows of a stage one row of a reader needs, if they move along together.
  std::optional<std::int64_t> window(const Nest &stage, int row, int reader, int readerRow) const;
};

} // namespace loopweave::autoschedule
