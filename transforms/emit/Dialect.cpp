#include "transforms/emit/Dialect.h"

#include "analysis/model/Strings.h"

#include <array>

namespace loopweave {

static std::string clause(const std::string &opening, const std::vector<std::string> &items) {
  return items.empty() ? "" : " " + opening + join(items, ", ") + ")";
}

constexpr const char *IsGcc = "defined __GNUC__ && !defined __clang__ && !defined __NVCOMPILER";

// The flag is weak, so that a program has one however many files were rewritten.
const char *const DevicesPrelude = R"c(#ifndef LOOPWEAVE_DEVICES
#define LOOPWEAVE_DEVICES
extern int loopweave_devices(void) __asm__("omp_get_num_devices");
extern int loopweave_sleep(unsigned) __asm__("usleep");
extern int loopweave_device_busy;
__attribute__((weak, visibility("default"))) int loopweave_device_busy = 0;
#endif
)c";

bool needsDevicesPrelude(const Code &code) {
  return code.uses("loopweave_devices") || code.uses("loopweave_device_busy");
}

/// OpenMP finds the arrays by itself, since a pointer into mapped memory is translated.
static std::string openmpLaunch(const Macros &macros, const Launch &launch) {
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
    text += launch.threads ? " parallel for " + macros.at(Macro::OverGrid) : " " + macros.at(Macro::OverBlocks);
  } else if (launch.threads) {
    text += " " + macros.at(launch.inTeam ? Macro::OverTeam : Macro::OverThreads);
  }
  if (launch.threads && launch.needsStack && !launch.kernelHasLanes) text += " " + macros.at(Macro::OneLane);
  if (!launch.blockCount.empty())
    text += " " + macros.at(Macro::Blocks) + "(" + launch.blockCount + ", " +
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

static Code ifEnabled(Options::Offload dialect, const std::string &line) {
  return Code(dialect == Options::Offload::OpenMP ? "#ifdef _OPENMP" : "#ifdef _OPENACC").add(line).add("#endif");
}

static Code pragma(Options::Offload dialect, const std::string &text) { return ifEnabled(dialect, "#pragma " + text); }

Code awaitTurn(Options::Offload dialect) {
  return ifEnabled(dialect,
                   "while (__atomic_exchange_n(&loopweave_device_busy, 1, __ATOMIC_ACQUIRE)) loopweave_sleep(20);");
}

Code endTurn(Options::Offload dialect) {
  return ifEnabled(dialect, "__atomic_store_n(&loopweave_device_busy, 0, __ATOMIC_RELEASE);");
}

Code launchPragma(Options::Offload dialect, const Macros &macros, const Launch &launch) {
  const std::string text = dialect == Options::Offload::OpenMP ? openmpLaunch(macros, launch) : openaccLaunch(launch);
  return pragma(dialect, launch.reductions.empty() ? text : text + " " + launch.reductions);
}

Code teamPragma(bool kernelHasLanes) {
  if (kernelHasLanes) return Code().addOpenMP("parallel");
  return Code("#if defined _OPENMP && !(" + std::string(IsGcc) + ")").add("#pragma omp parallel").add("#endif");
}

namespace {

struct MacroDefinition {
  Macro macro;
  std::string name, parameters;
  std::string condition, ifSo, otherwise;
};

/// GCC runs each OpenMP thread on a whole warp, only `simd` uses more than one lane of it, and `parallel` inside a
/// block allocates memory. So there a block is one such thread. Clang has a thread for each lane.
std::vector<MacroDefinition> spellings(Options::Offload dialect) {
  const bool openmp = dialect == Options::Offload::OpenMP;
  const std::string enabled = openmp ? "defined _OPENMP" : "defined _OPENACC", gcc = IsGcc;
  return {
      {Macro::OverGrid, "OVER_GRID", "", gcc, "simd", ""},
      {Macro::OverBlocks, "OVER_BLOCKS", "", gcc, "parallel for", ""},
      {Macro::OverThreads, "OVER_THREADS", "", gcc, "simd", "parallel for schedule(static, 1)"},
      {Macro::OverTeam, "OVER_TEAM", "", gcc, "simd", "for schedule(static, 1)"},
      {Macro::OneLane, "ONE_LANE", "", gcc, "safelen(1)", ""},
      {Macro::LoadsAhead, "LOADS_AHEAD", "", gcc, "0", "1"},
      // The host would start a thread for each block.
      {Macro::Blocks, "BLOCKS", "(n, most, threads)", gcc, "",
       "num_teams(loopweave_devices() < 1 || (n) < 1 ? 1 : (n) < most ? (int)(n) : most) thread_limit(threads)"},
      // GCC keeps what has no address in registers, which the other lanes do not see.
      {Macro::Shared, "SHARED", "(object)", gcc + " && " + enabled,
       R"(__asm__ volatile("" : : "r"(&object) : "memory"))", "(void)0"},
      // GCC copies a block's own arrays to each thread at each loop. Device 5 is NVIDIA's.
      {Macro::SharedArray, "SHARED_ARRAY", "(pointer, array)", gcc + " && " + enabled + " && defined __OPTIMIZE__",
       R"(if (__builtin_acc_on_device(5)) __asm__ volatile("{ .shared .align 16 .b8 tile[%1]; cvta.shared.u64 %0, tile; }" : "=r"(pointer) : "n"(sizeof array)))",
       "(void)0"},
      {Macro::Atomic, "ATOMIC", "", enabled, openmp ? R"(_Pragma("omp atomic"))" : R"(_Pragma("acc atomic"))", ""},
      {Macro::AtomicCompare, "ATOMIC_COMPARE", "", enabled, R"(_Pragma("omp atomic compare"))", ""},
  };
}

} // namespace

Macros nameMacros(const std::function<std::string(const std::string &)> &claim) {
  Macros names;
  for (const MacroDefinition &each : spellings(Options::Offload::OpenMP)) names[each.macro] = claim(each.name);
  return names;
}

Code withMacros(Options::Offload dialect, const Macros &macros, const Code &code) {
  std::map<std::string, std::array<Code, 2>> branches; // By condition.
  Code all, removals;
  for (const MacroDefinition &each : spellings(dialect)) {
    const std::string &name = macros.at(each.macro);
    if (!code.uses(name)) continue;
    for (const int side : {0, 1}) {
      const std::string &text = side == 0 ? each.ifSo : each.otherwise;
      branches[each.condition][side].add("#define " + name + each.parameters + (text.empty() ? "" : " " + text));
    }
    removals.add("#undef " + name);
  }
  for (const auto &[condition, sides] : branches)
    all.add("#if " + condition).append(sides[0]).add("#else").append(sides[1]).add("#endif");
  return all.append(code).append(removals);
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
