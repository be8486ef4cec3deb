// How long a Plan takes. Each leaf needs the longer of its time in the core and the time for its bytes at each level of
// cache, shared among the threads that its loops can keep busy. Starting threads and allocating come on top.
#pragma once

#include "transforms/cost/Profile.h"

namespace loopweave::cost {

/// With the numbers of cores in Machine.h.
struct Cycles {
  double oneCore = 0, usual = 0, manyCores = 0;

  Cycles operator+(const Cycles &more) const {
    return {oneCore + more.oneCore, usual + more.usual, manyCores + more.manyCores};
  }
  Cycles operator-(const Cycles &less) const {
    return {oneCore - less.oneCore, usual - less.usual, manyCores - less.manyCores};
  }
  /// One figure to rank by, since nobody says how many cores the program will have.
  double blended() const { return oneCore / 4 + usual + manyCores / 2; }
};

struct Estimate {
  Cycles cycles;
  std::map<int, Cycles> byStatement;
  double bytes = 0;                       ///< Between memory and the caches.
  double allocated = 0;                   ///< Bytes of temporaries.
  double work = 0;                        ///< Cycles in the core, without starts.
  double span = 0;                        ///< Those of them that remain on any number of cores.
  double scalarWork = 0, waitingWork = 0; ///< Those that run without lanes; that wait along a chain.
  double cacheCycles = 0;                 ///< For the bytes that pass between the caches.
  bool isUncertain = false;               ///< Some statement may do far more than the model sees.
};

class CostModel {
public:
  /// Both have to outlive it.
  CostModel(const Region &region, const Plan &plan);

  Estimate at(const Sizes &sizes) const;
  std::vector<LeafProfile> profilesAt(const Sizes &sizes) const;

private:
  const Region &region;
  const Plan &plan;
  std::vector<Profiler> profilers;
};

/// How many iterations a threshold counts at these sizes.
double iterationsOf(const std::vector<std::vector<isl::pw_aff>> &boxes, const Sizes &sizes);

} // namespace loopweave::cost
