// One directive being applied, and the look-ups that all directives share.
#pragma once

#include "transforms/schedule/LoopEdits.h"
#include "transforms/schedule/Stages.h"

namespace loopweave {

struct Step {
  const Dataflow &flow;
  const Region &region;
  Schedule &schedule;
  const Pragma &pragma;
  /// A directive writes the arguments that it chose into this, for `explain`.
  Directive directive;
  /// The name of the loop that `fuse` or `split` has just made on this statement, if any.
  std::string &justMade;

  [[noreturn]] void refuse(const std::string &reason, std::vector<Note> notes = {}) const;

  std::vector<int> statements() const { return interval(pragma.first, pragma.last); }
  /// The loops around any of these statements that start under the pragma; of that name, if one is given.
  std::vector<int> loopsAround(const std::vector<int> &statements, const std::string &name = "") const;
  /// Every loop that an argument names. Never empty.
  std::vector<int> loopsNamed(const Argument &argument) const;
  bool namesLoop(const Argument &argument) const;
  std::vector<int> outermostLoops() const;
  std::vector<int> innermostLoops() const;

  /// The loops that the first argument names. If it is omitted they are the default ones, which it then names.
  std::vector<int> loopsOrDefault(bool innermost = false);
  /// Names the perfectly nested outer loops, at most `most`, if there are no arguments.
  void defaultToOuterNest(int most);
  /// The argument at that position as a size, if there is one.
  std::optional<std::int64_t> size(int position) const;
  /// Splits a loop by the argument at that position, which may be a run-time size.
  SplitLoops splitBy(int loop, int position) const;
  void choose(const std::string &name);
  void choose(std::int64_t size);

  /// Refuses a loop that starts no threads, or whose own OpenMP pragma has that clause.
  void needThreadsWithout(int loop, const std::string &clause) const;
  /// Refuses a loop that comes from fusing rows, or that counts tiles, of a length that is known only at run time.
  void needOneCounter(int loop) const;

  /// The names for new loops that take the place of `replaced`: those of `as`, or else the defaults.
  std::vector<std::string> newNames(const std::vector<std::string> &defaults, const std::vector<int> &replaced) const;

  /// The statements and name that `s.l` or `l` stands for; the loop need not exist yet.
  LoopReference reference(const Argument &argument, bool othersFirst = false) const;
};

// Each of these has a file of its name.
void applyCache(Step &step);
void applyComputeAt(Step &step);
void applyDiamond(Step &step);
void applyDistribute(Step &step);
void applyDynamic(Step &step);
void applyFold(Step &step);
void applyFuse(Step &step);
void applyGpu(Step &step);
void applyIsolate(Step &step);
void applyParallel(Step &step);
void applyPeel(Step &step);
void applyPrefetch(Step &step);
void applyReorder(Step &step);
void applyReverse(Step &step);
void applyShear(Step &step);
void applySkew(Step &step);
void applySplit(Step &step);
void applyStoreAt(Step &step);
void applyStream(Step &step);
void applyThreshold(Step &step);
void applyTile(Step &step);
void applyUnroll(Step &step);
void applyVectorize(Step &step);
void applyWavefront(Step &step);

/// Merges stages; `fuse` calls it when its arguments are no loops.
void fuseStages(Step &step);
/// Puts loops into this order on each path. Each entry holds all the loops of one name.
void reorderLoops(Step &step, const std::vector<std::vector<int>> &order);
/// The stages that the `compute_at` lines on this pragma's statement pull in.
std::vector<Stage> pulledStages(const Step &step);

} // namespace loopweave
