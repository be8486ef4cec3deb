// What runs on the device, and what moves there and back.
//
//   for t                        copy a in
//     for y, x: b = f(a)   =>    for t { kernel over yx: b = f(a); kernel over yx: a = b; }
//     for y, x: a = b            copy a and b out
#pragma once

#include "analysis/dependence/Separation.h"
#include "analysis/model/Options.h"
#include "transforms/lower/ScoutPlanner.h"
#include "transforms/schedule/LoopEdits.h"

namespace loopweave {

/// An array of the user's that kernels touch.
struct DeviceArray {
  /// How far its span goes.
  enum class Reach : std::uint8_t {
    Cells,      ///< Over `cells`, whose ends the source surely touches.
    WithinSize, ///< Over those of `cells` that the array has, or each of its rows.
    Scouted,    ///< Over `cells`, which are only those that are surely touched, and over what the scouts find.
  };
  isl::set cells; ///< `{ [element] }`: all that the source may touch. Unbounded where nothing tells.
  Reach reach = Reach::Cells;
  bool copiedIn = false, copiedOut = false;
  bool written = false; ///< By a kernel.
};

struct DevicePlan {
  Directive directive;               ///< The first that offloads.
  std::map<int, DeviceArray> arrays; ///< By variable.
  std::set<int> buffers;             ///< Arrays of ours that outlive a kernel.
  std::set<int> hostStatements;      ///< The others outside device loops run on one thread of the device.
  std::set<int> registers = {};      ///< Buffers of a block whose first axis is the one thread that touches the rest.
  /// For each kernel with such buffers, how many threads stay together from the start of a block to its end.
  std::map<int, std::int64_t> teams = {};
  std::map<int, std::int64_t> rowPadding = {}; ///< By shared buffer: elements after each index of its first axis.
  std::set<int> shared = {}; ///< A block's arrays, and scalars that its threads write, unless in `registers`.
  PlannedScouts scouts = {};
  bool takesTurns = false; ///< Another thread of the host may be mapping some of the same memory.
};

/// Its `knownSize` is not rounded up to whole rows.
inline bool hasExactSize(const Variable &variable) {
  return variable.knownSize && (variable.axes.size() == 1 || variable.layout == Variable::Layout::Nested);
}

/// A statement of the host that may wait for another thread, offload loops of its own, or leave the region. No array
/// stays on the device while it runs.
bool interruptsOffload(const Statement &statement);

/// Keeps each span within what exists, or refuses.
void boundTransfers(const Region &region, DevicePlan &device, Separations &separations);

/// Marks the loops that a bare `gpu` stands for. Called before stages are placed, so that each block gets values of its
/// own, and again after, for the stages that have moved.
void chooseDeviceLoops(const Dataflow &flow, Schedule &schedule, bool placed);

/// Gives each thread a copy of its part of a tile that the block has cached and updates.
void addRegisterTiles(const Dataflow &flow, const Plan &plan, Schedule &schedule);

/// Leaves each kernel of a judged Plan with one loop over blocks and one level of loops over threads inside it. A loop
/// with both marks is spread over blocks and threads.
void shapeKernels(const Region &region, Plan &plan);

/// Divides among a block's threads each of its buffers whose elements they do not share.
void keepInRegisters(const Region &region, Plan &plan, DevicePlan &device);
/// The buffers for `DevicePlan::shared`.
std::set<int> sharedBuffers(const Region &region, const Plan &plan, const DevicePlan &device);
/// Keeps threads that walk down a column of a shared buffer out of each other's banks, as far as memory allows.
void padSharedRows(const Region &region, const Plan &plan, DevicePlan &device);
/// The loop over threads among the first `depth` loops of a leaf, or -1.
int threadLoopOf(const Plan &plan, const Leaf &leaf, int depth = INT32_MAX);
/// Whether a buffer of a kernel is declared inside a thread loop.
bool belongsToThread(const Plan &plan, const Buffer &buffer);
/// The extents from zero that hold the counters of a thread loop, if one block can have that many threads.
std::optional<std::vector<std::int64_t>> threadBox(const LoopTree &tree, int loop);

/// Refuses what a device cannot run or hold. Nothing if the schedule does not offload.
std::optional<DevicePlan> planDevice(const Dataflow &flow, const Schedule &schedule, Plan &plan, const Options &options,
                                     Separations &separations);

/// The outermost device loop among the first `depth` loops of a leaf, or -1.
int kernelOf(const LoopTree &tree, const Leaf &leaf, int depth = INT32_MAX);
/// The same for the place where a buffer is declared.
int kernelOf(const Plan &plan, const Buffer &buffer);

/// The directive that put a loop on the device.
inline const Directive &offloaderOf(const Loop &loop) {
  return loop.gpuBlocks ? *loop.gpuBlocks : loop.gpuThreads.value();
}

[[noreturn]] inline void refuseOffload(const Directive &directive, const std::string &reason,
                                       std::vector<Note> notes = {}) {
  throw Refusal(directive.location, directive.spelling() + " " + reason, std::move(notes));
}

/// Whether an access reaches the user's own memory at any point.
inline bool reachesVariable(const Route &route) {
  return route.buffer < 0 || route.owner || (route.outside && !route.fromStart);
}

/// Whether threads or blocks update more than one element through this access together.
inline bool reducesIntoArray(const Plan &plan, const Route &route) {
  return !route.accumulators.empty() && !plan.buffers[route.accumulators.front()].isScalar();
}

} // namespace loopweave
