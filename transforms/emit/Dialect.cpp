#include "transforms/emit/Dialect.h"

#include "analysis/model/Strings.h"

#include <array>

namespace loopweave {

static std::string clause(const std::string &opening, const std::vector<std::string> &items) {
  return items.empty() ? "" : " " + opening + join(items, ", ") + ")";
}

/// OpenMP finds the arrays by itself, since a pointer into mapped memory is translated.
static std::string openmpLaunch(const Launch &launch) {
  // The blocks of a reduction hand in their results one after another.
  constexpr std::int64_t MostBlocks = 1 << 30, MostThatReduce = 2048;
  std::string text = launch.startsKernel ? "omp target" : "omp";
  if (launch.blocks) text += " teams distribute";
  if (launch.kernelHasLanes) {
    if (launch.threads) text += launch.inTeam ? " for" : " parallel for";
    if (launch.lanes) text += launch.needsStack ? " simd safelen(1)" : " simd";
    // Each thread takes every n-th iteration, which puts neighbouring threads on neighbouring addresses.
    if (launch.threads && !launch.blocks) text += " schedule(static, 1)";
  } else if (launch.blocks) {
    text += launch.threads ? " parallel for LOOPWEAVE_OVER_GRID" : " LOOPWEAVE_OVER_BLOCKS";
  } else if (launch.threads) {
    text += launch.inTeam ? " LOOPWEAVE_OVER_TEAM" : " LOOPWEAVE_OVER_THREADS";
  }
  if (launch.threads && launch.needsStack && !launch.kernelHasLanes) text += " LOOPWEAVE_ONE_LANE";
  if (!launch.blockCount.empty())
    text += " LOOPWEAVE_BLOCKS(" + launch.blockCount + ", " +
            std::to_string(launch.reductions.empty() ? MostBlocks : MostThatReduce) + ", " +
            std::to_string(launch.threadCount) + ")";
  else if (launch.threadCount > 0)
    text += " thread_limit(" + std::to_string(launch.threadCount) + ")";
  return text + clause("map(tofrom: ", launch.results);
}

static std::string openaccLaunch(const Launch &launch) {
  std::string text = !launch.startsKernel              ? "acc loop"
                     : launch.blocks || launch.threads ? "acc parallel loop"
                                                       : "acc serial";
  // Without a chunk size, GCC gives each thread a run of iterations, and their addresses lie far apart.
  if (launch.blocks) text += launch.threads ? " gang(static: 1)" : " gang";
  if (launch.threads) text += " vector";
  // GCC does not hold a kernel to the registers that more threads could have.
  if (constexpr std::int64_t MostThreads = 256; launch.threadCount > 0)
    text += " vector_length(" + std::to_string(std::min(launch.threadCount, MostThreads)) + ")";
  return text + clause("present(", launch.arrays) + clause("copy(", launch.results);
}

static Code pragma(Options::Offload dialect, const std::string &text) {
  return (dialect == Options::Offload::OpenMP ? "LOOPWEAVE_PRAGMA(" : "LOOPWEAVE_ACC_PRAGMA(") + text + ")";
}

Code launchPragma(Options::Offload dialect, const Launch &launch) {
  const std::string text = dialect == Options::Offload::OpenMP ? openmpLaunch(launch) : openaccLaunch(launch);
  return pragma(dialect, launch.reductions.empty() ? text : text + " " + launch.reductions);
}

Code teamPragma(bool kernelHasLanes) {
  if (kernelHasLanes) return Code().addOpenMP("parallel");
  return "LOOPWEAVE_START_TEAM";
}

Code transferPragma(Options::Offload dialect, Transfer transfer, const std::string &pointer, const std::string &size) {
  // In the order of Transfer. `always` copies also where the program has mapped the array for its own purposes.
  static constexpr std::array OpenMP{"omp target enter data map(always, to: ",
                                     "omp target enter data map(alloc: ",
                                     "omp target exit data map(always, from: ",
                                     "omp target exit data map(release: ",
                                     "omp target update from(",
                                     "omp target update to("};
  static constexpr std::array OpenACC{"acc enter data copyin(", "acc enter data create(", "acc exit data copyout(",
                                      "acc exit data delete(",  "acc update self(",       "acc update device("};
  const std::string opening =
      (dialect == Options::Offload::OpenMP ? OpenMP : OpenACC)[static_cast<std::size_t>(transfer)];
  const bool isConstant = size.find_first_not_of("0123456789") == std::string::npos && size != "0";
  return pragma(dialect, opening + pointer + "[0:" + size + "])" + (isConstant ? "" : " if (" + size + " > 0)"));
}

} // namespace loopweave
