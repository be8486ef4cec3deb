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

enum class Transfer : std::uint8_t { CopyIn, Allocate, CopyOut, Release, ToHost, ToDevice };

Code launchPragma(Options::Offload dialect, const Launch &launch);
/// Starts the threads of a block that stay together.
Code teamPragma(bool kernelHasLanes);
/// For `pointer[0:size]`, unless that is empty.
Code transferPragma(Options::Offload dialect, Transfer transfer, const std::string &pointer, const std::string &size);

} // namespace loopweave
