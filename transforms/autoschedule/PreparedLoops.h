// A region as directives see it, with those of the user carried out.
#pragma once

#include "analysis/dependence/Dataflow.h"

namespace loopweave::autoschedule {

class PreparedLoops {
public:
  explicit PreparedLoops(const Region &source);
  PreparedLoops(const PreparedLoops &) = delete;
  PreparedLoops &operator=(const PreparedLoops &) = delete;

  const Region region;
  const Dataflow flow;
  const Schedule tree;
};

} // namespace loopweave::autoschedule
