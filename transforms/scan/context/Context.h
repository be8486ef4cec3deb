// What holds at one place of the code that the scan builds.
#pragma once

#include "analysis/model/Options.h"
#include "transforms/ir/NameScope.h"
#include "transforms/scan/context/ActiveLeaves.h"
#include "transforms/scan/context/DeviceData.h"
#include "transforms/scan/context/PointRun.h"
#include "transforms/scan/context/Translator.h"

namespace loopweave::scan {

/// What is the same everywhere in one region.
struct Globals {
  const Options &options;
  std::set<std::string> &taken;
  DeviceData *device = nullptr;
  isl::set known;
  isl::set typeRanges, impossible; ///< No run of the original has parameters outside the first, or inside the second.
  std::map<int, ir::Expr> isTurnOf = {};    ///< See `scanPlan`.
  std::set<std::string> outsideNames = {};  ///< Those that our own expressions may need, and no loop may hide.
  std::map<int, ir::Expr> startValues = {}; ///< The names of what temporaries are filled with, by variable.
  std::map<int, ir::Expr> isLarge = {};     ///< The tests that streamed variables have to pass.
  std::set<int> usedVariables = {};         ///< Those whose own memory the new loops use.
};

/// A buffer that is in scope.
struct View {
  ir::Expr array;
  std::string stem = {};            ///< What the names of its pitches and rows start with.
  std::vector<ir::Expr> sizes = {}; ///< The points of a tile first, if it has a copy for each.
  std::vector<ir::Expr> pitches = {};
  int nestedAxes = 0;       ///< These have a subscript each. The others share one, by `pitches`.
  int laneAxis = -1;        ///< Among those, one that comes last in memory, because vector loops walk along it.
  bool padsRows = false;    ///< The pitch of its rows is more than their size.
  ir::Expr deviceSize = {}; ///< Names its number of elements, if kernels share it.
};

/// The kernel at hand, and what it takes from the host.
struct Kernel {
  std::map<int, std::string> scalars; ///< The names of their copies, by variable.
  ir::Code before;
  std::map<std::string, std::string> sizes = {}; ///< The same for `v.size()`, by that text.
  bool hasLanes = false;                         ///< The schedule has asked for them, so its loops stay as they are.
  std::int64_t threads = 0;                      ///< In a block. 0 leaves it to the compiler.
};

struct Context {
  const Region &region;
  const Plan &plan;
  Globals &globals;
  Translator translator;
  isl::set known; ///< Of the parameters and the open counters.

  std::map<int, View> views = {};
  std::map<int, PointRun> runs = {};       ///< By group.
  std::map<int, ir::Expr> tileStarts = {}; ///< By cut loop.
  std::optional<FlatPoint> flat = {};
  std::string counter = {};                 ///< Of the innermost open loop.
  std::set<std::string> usersCounters = {}; ///< The user's names that open loops have taken over.

  bool versioned = false;    ///< Full tiles have been told from partial ones.
  bool partialRows = false;  ///< Only unrolled loops are left to tell apart.
  bool justThreaded = false; ///< Directly inside a parallel loop.
  bool threadsOnly = false;  ///< The loop at hand walks the rows of a fused one, whose lanes come further in.
  bool inThreads = false, inLanes = false;
  bool keepsOperations = false; ///< The pass `vectors` needs to know what the statements compute.

  bool onDevice = false; ///< Arrays are reached through their spans.
  Kernel *kernel = nullptr;
  bool inBlock = false;    ///< What the block shares has been declared.
  ir::Expr teamParts = {}; ///< Inside a block's team: names how many threads' registers each real thread holds.

  ir::Expr value(const isl::pw_aff &function) const { return translator.value(function, known); }
  /// No expression if the condition is known to hold.
  ir::Expr test(const isl::set &condition) const { return translator.test(condition, known); }
  /// The same place, with this in place of what is known.
  Context knowingOnly(const isl::set &all) const;
  Context knowing(const isl::set &condition) const { return knowingOnly(known.intersect(condition).coalesce()); }
  /// The one value of `{ [point] -> [value] }`.
  isl::pw_aff valueAt(const ActiveLeaf &live, const isl::map &value) const {
    return valuesAt(live, value, known)[0].value();
  }

  const Statement &statementOf(const ActiveLeaf &live) const { return plan.statementOf(region, *live.leaf); }
  const Variable &variableOf(const Access &access) const { return region.variables[access.variable]; }
  ir::AccessId idOf(const ActiveLeaf &live, int access) const {
    return {static_cast<int>(live.leaf - plan.leaves.data()), access};
  }
  /// The loop inside `depth` others, and its first counter.
  const Loop &loopOf(const ActiveLeaves &active, int depth) const {
    return plan.loops[active.front().leaf->loops[depth]];
  }
  int positionOf(const ActiveLeaves &active, int depth) const { return plan.counterCount(*active.front().leaf, depth); }
  /// Whether a loop around the leaf has that mark.
  bool isUnder(const ActiveLeaf &live, std::optional<Directive> Loop::*mark) const;
  DeviceData &device() const { return *globals.device; }
  bool isOpenMP() const { return globals.options.offload == Options::Offload::OpenMP; }
};

/// The first point of the open tile of a loop that is cut at run time.
inline std::string tileStartName(int loop) { return "#start" + std::to_string(loop); }

/// Builds the code for some leaves at some place.
using Body = std::function<ir::Code(const ActiveLeaves &, const Context &)>;
using Inside = std::function<ir::Code(const Context &)>;

} // namespace loopweave::scan
