#include "transforms/emit/Dialect.h"

#include "analysis/model/Strings.h"

#include <array>

namespace loopweave {

static std::string clause(const std::string &opening, const std::vector<std::string> &items) {
  return items.empty() ? "" : " " + opening + join(items, ", ") + ")";
}

/// OpenMP finds the arrays by itself, since a pointer into mapped memory is translated.
static std::string openmpLaunch(const Launch &launch) {
  std::string text = launch.startsKernel ? "omp target" : "omp";
  if (launch.blocks) text += " teams distribute";
  if (launch.threads) text += launch.inTeam ? " for" : " parallel for";
  if (launch.lanes) text += " simd";
  if (!launch.spread.empty()) text += " " + launch.spread;
  if (launch.threadCount > 0) text += " thread_limit(" + std::to_string(launch.threadCount) + ")";
  // Each thread takes every n-th iteration, which puts neighbouring threads on neighbouring addresses.
  if (launch.threads && !launch.blocks && launch.spread.empty()) text += " schedule(static, 1)";
  return text + clause("map(tofrom: ", launch.results);
}

static std::string openaccLaunch(const Launch &launch) {
  std::string text = !launch.startsKernel              ? "acc loop"
                     : launch.blocks || launch.threads ? "acc parallel loop"
                                                       : "acc serial";
  if (launch.blocks) text += " gang";
  if (launch.threads) text += " vector";
  if (launch.threadCount > 0) text += " vector_length(" + std::to_string(launch.threadCount) + ")";
  return text + clause("present(", launch.arrays) + clause("copy(", launch.results);
}

static Code pragma(Options::Offload dialect, const std::string &text) {
  return Code(dialect == Options::Offload::OpenMP ? "#ifdef _OPENMP" : "#ifdef _OPENACC")
      .add("#pragma " + text)
      .add("#endif");
}

Code launchPragma(Options::Offload dialect, const Launch &launch) {
  const std::string text = dialect == Options::Offload::OpenMP ? openmpLaunch(launch) : openaccLaunch(launch);
  return pragma(dialect, launch.reductions.empty() ? text : text + " " + launch.reductions);
}

/// GCC runs each OpenMP thread on a whole warp, and only `simd` uses more than one lane of it. Clang has a thread for
/// each lane, and warns of a `simd` loop that it does not vectorize.
Code withSpreadMacros(const SpreadMacros &macros, const Code &code) {
  Code forGcc, forOthers, removals;
  const auto define = [&](const std::string &macro, const std::string &gcc, const std::string &others) {
    if (!code.uses(macro)) return;
    forGcc.add("#define " + macro + gcc);
    forOthers.add("#define " + macro + others);
    removals.add("#undef " + macro);
  };
  define(macros.overGrid, " simd", "");
  define(macros.overBlock, " simd schedule(static)", " schedule(static, 1)");
  if (removals.empty()) return code;
  Code all("#if defined __GNUC__ && !defined __clang__ && !defined __NVCOMPILER");
  return all.append(forGcc).add("#else").append(forOthers).add("#endif").append(code).append(removals);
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
