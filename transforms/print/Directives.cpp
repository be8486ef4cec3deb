#include "transforms/print/Directives.h"

#include "analysis/model/Strings.h"
#include "transforms/print/Expressions.h"

#include <array>

namespace loopweave::print {
namespace {

// Each of these returns its clauses with a space before each.

std::string clause(const std::string &name, std::int64_t number) {
  return number > 0 ? " " + name + "(" + std::to_string(number) + ")" : "";
}

std::string clauses(const ir::Expr &written, Printing &output) { return written ? " " + spell(written, output) : ""; }

std::string clauses(const std::vector<ir::LoopReduction> &reductions, Printing &output) {
  return join(reductions, "", [&](const ir::LoopReduction &each) {
    return " reduction(" + each.operation + " : " + spell(each.variable, output) + ")";
  });
}

std::string clauses(const std::optional<ir::Lanes> &lanes, Printing &output) {
  if (!lanes) return "";
  if (lanes->safeLength > 0 && lanes->keepsOrderOfAccesses)
    return " simd safelen(" + output.use("LOOPWEAVE_UNPROMISED") + "(" + std::to_string(lanes->safeLength) + "))";
  if (lanes->safeLength > 0) return " simd" + clause("safelen", lanes->safeLength);
  return " simd" + clause("simdlen", lanes->count) + clauses(lanes->clauses, output);
}

std::string spellItem(const ir::Expr &item, Printing &output) { return spell(item, output); }

std::string spellItem(const ir::Section &section, Printing &output) {
  return spell(section.pointer, output) + "[0:" + spell(section.size, output) + "]";
}

template <class Item> std::string clause(const std::string &opening, const std::vector<Item> &items, Printing &output) {
  return items.empty()
             ? ""
             : " " + opening + join(items, ", ", [&](const Item &item) { return spellItem(item, output); }) + ")";
}

std::string worksharing(const ir::For &loop, const ir::Worksharing &threads, Printing &output) {
  return std::string(threads.startsTeam ? "omp parallel for" : "omp for") + clauses(loop.lanes, output) +
         clause("collapse", threads.collapse > 1 ? threads.collapse : 0) + clauses(threads.teamClauses, output) +
         clauses(threads.clauses, output) + clauses(loop.reductions, output) +
         (threads.startsTeam || threads.waits ? "" : " nowait");
}

/// OpenMP finds the arrays by itself, since a pointer into mapped memory is translated.
std::string openmpLaunch(const ir::Launch &launch, Printing &output) {
  // The blocks of a reduction hand in their results one after another.
  constexpr std::int64_t MostBlocks = 1 << 30, MostThatReduce = 2048;
  const auto macro = [&](const char *name) { return " " + output.use(name); };
  std::string text = launch.startsKernel ? "omp target" : "omp";
  if (launch.blocks) text += " teams distribute";
  if (launch.kernelHasLanes) {
    if (launch.threads) text += launch.inTeam ? " for" : " parallel for";
    if (launch.lanes) text += launch.needsStack ? " simd safelen(1)" : " simd";
    // Each thread takes every n-th iteration, which puts neighbouring threads on neighbouring addresses.
    if (launch.threads && !launch.blocks) text += " schedule(static, 1)";
  } else if (launch.blocks) {
    text += launch.threads ? " parallel for" + macro("LOOPWEAVE_OVER_GRID") : macro("LOOPWEAVE_OVER_BLOCKS");
  } else if (launch.threads) {
    text += macro(launch.inTeam ? "LOOPWEAVE_OVER_TEAM" : "LOOPWEAVE_OVER_THREADS");
  }
  if (launch.threads && launch.needsStack && !launch.kernelHasLanes) text += macro("LOOPWEAVE_ONE_LANE");
  // On the host, Clang's library hangs if a lone block reduces inside a team of the caller's.
  const std::int64_t least = launch.reductions.empty() || launch.threads ? 1 : 2;
  if (launch.blockCount)
    text += clauses(
        ir::invoke("LOOPWEAVE_BLOCKS", {launch.blockCount, least,
                                        launch.reductions.empty() ? MostBlocks : MostThatReduce, launch.threadCount}),
        output);
  else
    text += clause("thread_limit", launch.threadCount);
  // Clang would copy back any other object that the kernel names, even a functor in read-only memory.
  if (launch.startsKernel) text += " defaultmap(to: aggregate)";
  return text + clause("map(tofrom: ", launch.results, output);
}

std::string openaccLaunch(const ir::Launch &launch, Printing &output) {
  // GCC does not hold a kernel to the registers that more threads could have.
  constexpr std::int64_t MostThreads = 256;
  std::string text = !launch.startsKernel              ? "acc loop"
                     : launch.blocks || launch.threads ? "acc parallel loop"
                                                       : "acc serial";
  // Without a chunk size, GCC gives each thread a run of iterations, and their addresses lie far apart.
  if (launch.blocks) text += launch.threads ? " gang(static: 1)" : " gang";
  if (launch.threads) text += " vector";
  return text + clause("vector_length", std::min(launch.threadCount, MostThreads)) +
         clause("present(", launch.arrays, output) + clause("copy(", launch.results, output);
}

} // namespace

std::string directiveOf(const ir::For &loop, Printing &output) {
  const auto unroll = [](std::int64_t copies) { return "GCC unroll " + std::to_string(copies); };
  if (loop.threads) return output.pragma(worksharing(loop, *loop.threads, output));
  if (!loop.lanes) return loop.unroll > 0 ? "#pragma " + unroll(loop.unroll) : "";
  const std::string simd = "omp" + clauses(loop.lanes, output) + clauses(loop.reductions, output);
  const std::int64_t whole = loop.lanes->wholeVector;
  if (whole == 0) return output.pragma(simd);
  // GCC moves a register tile through the stack unless the loops that fill and empty it are written out.
  return output.use("LOOPWEAVE_LANES") + "(" + std::to_string(whole) + ", " +
         (loop.lanes->copiesRegisters ? unroll(whole) : simd) + ")";
}

std::string directiveOf(const ir::Team &team, Printing &output) {
  return output.pragma("omp parallel" + clauses(team.clauses, output));
}

std::string directiveOf(const ir::Synchronize &synchronize, Printing &output) {
  // In the order of the kinds. The name of the critical section is ours alone, so the user's code cannot be holding it.
  static constexpr std::array Constructs{"omp single", "omp critical(loopweave_merge)", "omp atomic write",
                                         "omp barrier"};
  return output.pragma(Constructs.at(static_cast<std::size_t>(synchronize.kind)) +
                       (synchronize.broadcast ? " copyprivate(" + spell(synchronize.broadcast, output) + ")" : ""));
}

std::string directiveOf(const ir::DeclareReduction &reduction, Printing &output) {
  return output.pragma("omp declare reduction(" + reduction.name + " : " + reduction.type +
                       " : omp_out = " + spell(reduction.combined, output) +
                       ") initializer(omp_priv = " + spell(reduction.initial, output) + ")");
}

std::string directiveOf(const ir::DeviceCode &code, Printing &output) {
  const auto launch = output.dialect == Options::Offload::OpenMP ? openmpLaunch : openaccLaunch;
  return output.pragma(launch(code.launch, output) + clauses(code.launch.reductions, output));
}

std::string directiveOf(const ir::DeviceTeam &team, Printing &output) {
  return team.kernelHasLanes ? output.pragma("omp parallel") : output.use("LOOPWEAVE_START_TEAM");
}

std::string directiveOf(const ir::Transfer &transfer, Printing &output) {
  // In the order of the kinds. `always` copies also where the program has mapped the array for its own purposes.
  static constexpr std::array OpenMP{"omp target enter data map(always, to: ",
                                     "omp target enter data map(alloc: ",
                                     "omp target exit data map(always, from: ",
                                     "omp target exit data map(release: ",
                                     "omp target update from(",
                                     "omp target update to("};
  static constexpr std::array OpenACC{"acc enter data copyin(", "acc enter data create(", "acc exit data copyout(",
                                      "acc exit data delete(",  "acc update self(",       "acc update device("};
  const auto &openings = output.dialect == Options::Offload::OpenMP ? OpenMP : OpenACC;
  return output.pragma(openings.at(static_cast<std::size_t>(transfer.kind)) + spellItem(transfer.section, output) +
                       ") if (" + spell(transfer.section.size, output) + " > 0)");
}

} // namespace loopweave::print
