// The directives, as an editor offers them and as a scan of the text recognizes them.
#pragma once

#include <array>
#include <string_view>

namespace loopweave {

/// The words that can follow `#pragma`.
inline constexpr auto Keywords = std::to_array<std::string_view>({"weave", "fuse", "split", "compute_at"});

struct Term {
  std::string_view name, usage, summary;
};

inline constexpr auto Vocabulary = std::to_array<Term>({
    {"fuse", "fuse(i, j, ...)", "Makes one loop of nested loops, or one nest of stages"},
    {"split", "split(i, N)", "Cuts a loop into tiles of N iterations"},
    {"tile", "tile(i, j, ..., Ni, Nj, ...)", "Splits each loop, and puts the tile loops outermost"},
    {"reorder", "reorder(a, b, ...)", "Orders loops, outermost first"},
    {"compute_at", "compute_at(stage.loop)", "Moves this stage into a loop, or pulls in its producers"},
    {"store_at", "store_at(stage.loop)", "Keeps this stage's values for one iteration of a loop"},
    {"inline", "inline(a, ...)", "Puts a stage's expression in place of its uses"},
    {"cache", "cache(a, loop)", "Gives each iteration a dense copy of what it touches"},
    {"distribute", "distribute(i)", "Gives each statement a loop of its own"},
    {"reverse", "reverse(i)", "Runs a loop backwards"},
    {"skew", "skew(a, b, ...)", "Skews loops so that they can be tiled together"},
    {"wavefront", "wavefront(a, b, ...)", "Runs loops by diagonals, each in parallel"},
    {"unroll", "unroll(i, N)", "Unrolls a loop, fully or by N"},
    {"vectorize", "vectorize(i, N)", "Runs a loop in vector lanes"},
    {"parallel", "parallel(i, ...)", "Spreads loops over threads"},
    {"stream", "stream(a)", "Lets stores bypass the cache"},
    {"gpu", "gpu(i, ...)", "Offloads, spreading loops over blocks and threads"},
    {"gpu_blocks", "gpu_blocks(i, ...)", "Spreads loops over GPU blocks"},
    {"gpu_threads", "gpu_threads(i, ...)", "Spreads loops over the threads of a block"},
    {"auto", "auto", "Chooses a schedule"},
    {"stage", "stage(name)", "Names this stage"},
    {"assume", "assume(condition)", "Adds a condition to the guard"},
    {"scratch", "scratch(a, ...)", "Promises that nothing reads these arrays after the region"},
    {"reassociate", "reassociate(v, ...)", "Allows a floating-point reduction to be reordered"},
    {"resident", "resident(a, ...)", "Promises that these arrays are on the device already"},
    {"as", "as(a, b, ...)", "Names the loops that the directive before it makes"},
});

} // namespace loopweave
