// The one table of directives: their grammar, their traits and their help. The quick scan uses it too, and links no
// library.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace loopweave {

/// The words that can follow `#pragma`.
inline constexpr auto Keywords = std::to_array<std::string_view>({"weave", "fuse", "split", "compute_at"});

/// Where arguments that are not names may stand.
enum class Takes : std::uint8_t { Names, NamesAndSize, LoopAndSize, LoopsAndSizes, Condition };

enum class Action : std::uint8_t {
  Declares,   ///< States a fact or gives a name. `auto` and `tune` keep it, and never add one.
  Edits,      ///< Changes loops or storage.
  MakesLoops, ///< The same, and `as` may name the new loops.
};

enum class Needs : std::uint8_t { Nothing, OpenMP, Device };

struct DirectiveInfo {
  static constexpr std::size_t Many = SIZE_MAX;

  std::string_view name, usage, summary;
  std::size_t least = 0, most = Many; ///< Arguments.
  Takes takes = Takes::Names;
  Action action = Action::Edits;
  Needs needs = Needs::Nothing;
};

// clang-format off
inline constexpr auto Vocabulary = std::to_array<DirectiveInfo>({
    {.name = "fuse", .usage = "fuse(i, j, ...)", .summary = "Makes one loop of nested loops, or one nest of stages",
     .action = Action::MakesLoops},
    {.name = "split", .usage = "split(loop, size)", .summary = "Cuts a loop into tiles",
     .most = 2, .takes = Takes::LoopAndSize, .action = Action::MakesLoops},
    {.name = "tile", .usage = "tile(i, j, size_i, size_j)",
     .summary = "Splits each loop, and puts the tile loops outermost",
     .takes = Takes::LoopsAndSizes, .action = Action::MakesLoops},
    {.name = "reorder", .usage = "reorder(outer, inner, ...)", .summary = "Orders loops, outermost first"},
    {.name = "compute_at", .usage = "compute_at(stage.loop)",
     .summary = "Moves this stage into a loop, or pulls in its producers", .most = 1},
    {.name = "store_at", .usage = "store_at(stage.loop)",
     .summary = "Keeps this stage's values for one iteration of a loop", .most = 1},
    {.name = "inline", .usage = "inline(stage, ...)", .summary = "Puts a stage's expression in place of its uses"},
    {.name = "cache", .usage = "cache(array, loop)", .summary = "Gives each iteration a dense copy of what it touches",
     .least = 1, .most = 2},
    {.name = "privatize", .usage = "privatize(array, ...)",
     .summary = "Lets iterations that overwrite an array each have a copy", .least = 1},
    {.name = "distribute", .usage = "distribute(loop)", .summary = "Gives each statement a loop of its own", .most = 1},
    {.name = "reverse", .usage = "reverse(loop)", .summary = "Runs a loop backwards", .most = 1},
    {.name = "peel", .usage = "peel(loop, outer, ...)",
     .summary = "Sets apart a loop's borders, or the iterations in which it meets outer loops", .least = 1},
    {.name = "isolate", .usage = "isolate(loop, block)",
     .summary = "Gives a nest of their own to the terms that need nothing from their own block", .least = 2, .most = 2},
    {.name = "diamond", .usage = "diamond(t, y, steps, rows)",
     .summary = "Cuts time steps into tiles that all threads can start at once", .least = 4, .most = 4,
     .takes = Takes::LoopsAndSizes, .action = Action::MakesLoops, .needs = Needs::OpenMP},
    {.name = "fold", .usage = "fold(loop)", .summary = "Runs a loop from both ends towards its middle", .most = 1},
    {.name = "skew", .usage = "skew(i, j, ...)", .summary = "Skews loops so that they can be tiled together"},
    {.name = "shear", .usage = "shear(loop, other, factor)", .summary = "Adds a multiple of another counter to a loop's",
     .least = 2, .most = 3, .takes = Takes::NamesAndSize},
    {.name = "wavefront", .usage = "wavefront(i, j, ...)", .summary = "Runs loops by diagonals, each in parallel",
     .action = Action::MakesLoops, .needs = Needs::OpenMP},
    {.name = "unroll", .usage = "unroll(loop, count)", .summary = "Unrolls a loop, fully or by a count",
     .most = 2, .takes = Takes::LoopAndSize},
    {.name = "vectorize", .usage = "vectorize(loop, lanes)", .summary = "Runs a loop in vector lanes",
     .most = 2, .takes = Takes::LoopAndSize, .needs = Needs::OpenMP},
    {.name = "parallel", .usage = "parallel(loop, ...)", .summary = "Spreads loops over threads",
     .needs = Needs::OpenMP},
    {.name = "dynamic", .usage = "dynamic(loop)", .summary = "Hands a parallel loop's iterations to threads as they become free",
     .most = 1, .needs = Needs::OpenMP},
    {.name = "threshold", .usage = "threshold(loop, iterations)",
     .summary = "Starts a loop's threads, or with no loop the new loops, only for that much work",
     .least = 1, .most = 2, .takes = Takes::LoopAndSize},
    {.name = "stream", .usage = "stream(array, least_bytes)", .summary = "Lets stores bypass the cache",
     .takes = Takes::NamesAndSize},
    {.name = "prefetch", .usage = "prefetch(array, loop, distance)", .summary = "Asks for what a later iteration reads",
     .least = 2, .most = 3, .takes = Takes::NamesAndSize},
    {.name = "gpu", .usage = "gpu(loop, ...)", .summary = "Offloads, spreading loops over blocks and threads",
     .needs = Needs::Device},
    {.name = "gpu_blocks", .usage = "gpu_blocks(loop, ...)", .summary = "Spreads loops over GPU blocks",
     .needs = Needs::Device},
    {.name = "gpu_threads", .usage = "gpu_threads(loop, ...)", .summary = "Spreads loops over the threads of a block",
     .needs = Needs::Device},
    {.name = "auto", .usage = "auto, or auto gpu", .summary = "Chooses a schedule", .most = 1, .needs = Needs::OpenMP},
    {.name = "off", .usage = "off", .summary = "Keeps auto and suggest away from a statement or a function",
     .most = 0, .action = Action::Declares},
    {.name = "stage", .usage = "stage(name)", .summary = "Names this stage",
     .least = 1, .most = 1, .action = Action::Declares},
    {.name = "assume", .usage = "assume(condition)", .summary = "Adds a condition to the guard",
     .least = 1, .most = 1, .takes = Takes::Condition, .action = Action::Declares},
    {.name = "specialize", .usage = "specialize(condition)", .summary = "Adds a version of the loops for a condition",
     .least = 1, .most = 1, .takes = Takes::Condition, .action = Action::Declares},
    {.name = "scratch", .usage = "scratch(array, ...)",
     .summary = "Promises that nothing reads these arrays after the region", .least = 1, .action = Action::Declares},
    {.name = "reassociate", .usage = "reassociate(variable, ...)",
     .summary = "Allows a floating-point reduction to be reordered", .least = 1, .action = Action::Declares},
    {.name = "approximate", .usage = "approximate(function, ...)",
     .summary = "Allows vector versions of math functions, within 4 units in the last place", .action = Action::Declares},
    {.name = "disjoint", .usage = "disjoint(array, ...)",
     .summary = "Promises that these arrays do not overlap", .least = 1, .action = Action::Declares},
    {.name = "harmless", .usage = "harmless(function, ...)",
     .summary = "Promises that these functions touch none of the region's data", .least = 1, .action = Action::Declares},
    {.name = "resident", .usage = "resident(array, ...)",
     .summary = "Promises that these arrays are on the device already", .least = 1, .action = Action::Declares},
});
// clang-format on

/// Null for any other word.
constexpr const DirectiveInfo *directiveNamed(std::string_view name) {
  const auto *found = std::ranges::find(Vocabulary, name, &DirectiveInfo::name);
  return found == Vocabulary.end() ? nullptr : found;
}

constexpr bool onlyDeclares(std::string_view name) {
  const DirectiveInfo *info = directiveNamed(name);
  return info && info->action == Action::Declares;
}

constexpr Needs needsOf(std::string_view name) {
  const DirectiveInfo *info = directiveNamed(name);
  return info ? info->needs : Needs::Nothing;
}

} // namespace loopweave
