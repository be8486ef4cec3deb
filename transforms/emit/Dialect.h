// How OpenMP and OpenACC spell the few things that offloaded loops need.
#pragma once

#include "analysis/model/Options.h"
#include "transforms/emit/Code.h"

namespace loopweave {

/// A kernel, or a loop over the threads of a block inside one.
struct Launch {
  bool startsKernel = true;
  bool blocks = false, threads = false, lanes = false; ///< What the loop is spread over. With none, one thread runs it.
  std::int64_t threadCount = 0;                        ///< In a block, if the schedule says.
  std::vector<std::string> arrays = {};                ///< Sections that are on the device already.
  std::vector<std::string> results = {};               ///< Scalars that the kernel changes.
  std::string reductions = {};
  bool inTeam = false; ///< The block's threads have been started, and share this loop.
  std::string spread =
      {}; ///< For threads under OpenMP: a macro from `SpreadMacros`, unless the kernel has lanes of its own.
};

/// Compilers differ in how an OpenMP loop reaches neighbouring threads of a GPU.
struct SpreadMacros {
  std::string overGrid, overBlock;
};
/// `code` between the definitions of those that it uses and their removal.
Code withSpreadMacros(const SpreadMacros &macros, const Code &code);

enum class Transfer : std::uint8_t { CopyIn, Allocate, CopyOut, Release, ToHost, ToDevice };

/// Each pragma comes inside `#ifdef`, so that a compiler with the dialect off does not warn.
Code launchPragma(Options::Offload dialect, const Launch &launch);
/// For `pointer[0:size]`, unless that is empty.
Code transferPragma(Options::Offload dialect, Transfer transfer, const std::string &pointer, const std::string &size);

} // namespace loopweave
