// How OpenMP and OpenACC spell the few things that offloaded loops need.
#pragma once

#include "analysis/model/Options.h"
#include "transforms/emit/Code.h"

#include <functional>
#include <map>

namespace loopweave {

constexpr std::int64_t Warp = 32;

/// A kernel, or a loop over the threads of a block inside one.
struct Launch {
  bool startsKernel = true;
  bool blocks = false, threads = false, lanes = false; ///< What the loop is spread over. With none, one thread runs it.
  bool kernelHasLanes = false;                         ///< So they cannot stand for its threads.
  bool needsStack = false;                             ///< See `Printer::watchingStack`.
  bool inTeam = false;                                 ///< The block's threads have been started, and share this loop.
  std::int64_t threadCount = 0;                        ///< In a block. 0 leaves both to the compiler.
  std::string blockCount = {};
  std::vector<std::string> arrays = {};  ///< Sections that are on the device already.
  std::vector<std::string> results = {}; ///< Scalars that the kernel changes.
  std::string reductions = {};
};

/// What compilers spell differently, or only some understand.
enum class Macro : std::uint8_t {
  OverGrid,    ///< After `parallel for`, in a loop over blocks and threads.
  OverBlocks,  ///< After `distribute`, in a loop over blocks.
  OverThreads, ///< The whole directive of a loop over a block's threads.
  OverTeam,    ///< The same where they have been started.
  OneLane,     ///< A clause for loops over threads, where the body needs the stack.
  LoadsAhead,  ///< Whether a thread may load ahead into arrays of its own.
  Blocks,      ///< `(blocks, most, threads)`: the clauses for the size of a launch.
  Shared,      ///< `(object)`: a statement after the declaration of what a block shares.
  SharedArray, ///< `(pointer, array)`: the same for OpenACC. It may point the pointer elsewhere.
  Atomic,
  AtomicCompare,
};
using Macros = std::map<Macro, std::string>;
Macros nameMacros(const std::function<std::string(const std::string &)> &claim);
/// `code` between the definitions of those that it uses and their removal.
Code withMacros(Options::Offload dialect, const Macros &macros, const Code &code);
/// Comes at the top of a file whose loops need it.
extern const char *const DevicesPrelude;
bool needsDevicesPrelude(const Code &code);

/// Two sections that are mapped at one time must be the same or apart, so the host's threads take turns.
Code awaitTurn(Options::Offload dialect);
Code endTurn(Options::Offload dialect);

enum class Transfer : std::uint8_t { CopyIn, Allocate, CopyOut, Release, ToHost, ToDevice };

/// Each pragma comes inside `#ifdef`, so that a compiler with the dialect off does not warn.
Code launchPragma(Options::Offload dialect, const Macros &macros, const Launch &launch);
/// Starts the threads of a block that stay together.
Code teamPragma(bool kernelHasLanes);
/// For `pointer[0:size]`, unless that is empty.
Code transferPragma(Options::Offload dialect, Transfer transfer, const std::string &pointer, const std::string &size);

} // namespace loopweave
