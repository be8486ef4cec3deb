// What `explain` and an editor's hover show of one region, free of isl.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <cstdint>

namespace loopweave {

struct Explanation {
  /// One line of a loop tree.
  struct Node {
    int depth = 0;
    bool isLoop = false;
    std::string name;               ///< A loop's name, or what a statement writes.
    std::vector<std::string> marks; ///< `parallel`, `4 iterations`
  };
  using Tree = std::vector<Node>;

  struct Step {
    std::string directive; ///< With the arguments that the tool chose.
    Location location;
    Tree loops; ///< After it.
  };
  struct Buffer {
    std::string name;
    std::string before, after; ///< Sizes, as C expressions.
    std::string scope;         ///< The loop for one iteration of which it lives, or `region`.
    std::string kind;          ///< `ring`, `tile`, `scalar`, `cache`
    bool recomputed = false;
  };
  /// An instance of a two-dimensional slice of a stage at small sizes.
  struct Point {
    std::int64_t row = 0, column = 0;
    int tile = 0; ///< Tiles are numbered in the order in which they run.
  };
  struct Picture {
    std::string stage, producer; ///< The producer may be empty.
    std::vector<Point> points;
    std::vector<Point> producerPoints;        ///< What the producer computes in one tile.
    std::int64_t rowStep = 1, columnStep = 1; ///< Large tiles are sampled at these distances.
    /// The loops along the two axes. Empty if those are the last two subscripts of the stage's array.
    std::string rowLoop = {}, columnLoop = {};
  };
  /// The loop IR after the scan or a pass.
  struct Dump {
    std::string step, text;
  };
  /// What the cost model expects of one call, at sizes that it picks where the source leaves them open.
  struct Forecast {
    struct Side {
      double seconds = 0; ///< On `cores`.
      double oneCoreSeconds = 0;
      double bytes = 0;       ///< Between memory and the caches.
      double parallelism = 1; ///< Work over span: the cores that it could keep busy.
    } original, scheduled;
    int cores = 1;
    std::string sizes;  ///< `n = 2800, taps = 7`
    std::string reason; ///< What gains, as in `vector lanes, threads`; or why `auto` leaves the loops alone.

    double gain() const { return scheduled.seconds > 0 ? original.seconds / scheduled.seconds : 1; }
  };
  /// Lines that `auto` might have chosen, each with its place.
  using Alternative = std::vector<std::pair<std::string, Location>>;

  Location location;
  std::string instantiation;
  Tree before, after;
  std::vector<Step> steps;
  std::vector<Buffer> buffers;
  std::vector<std::string> guard;   ///< Each test, as C.
  std::vector<std::string> pragmas; ///< What `auto` chose, as lines to paste, each with its place in `pragmaLocations`.
  std::vector<Location> pragmaLocations;
  std::vector<Alternative> alternatives; ///< The next best by the cost model, unproved.
  std::optional<Forecast> forecast;      ///< None for a GPU.
  std::vector<std::string> remarks;      ///< Recomputation, kernels and bytes moved, advice.
  std::string obstacle; ///< What keeps `auto` from a schedule, if there is more to that than a lack of gain.
  std::optional<Picture> picture;
  std::vector<Dump> dumps;
};

} // namespace loopweave
