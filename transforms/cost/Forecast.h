// What the cost model says to a user: a schedule beside the original loops.
#pragma once

#include "analysis/model/Explanation.h"
#include "transforms/cost/Estimate.h"

namespace loopweave::cost {

/// The loops as the user wrote them, with their own OpenMP and their temporaries.
struct OriginalLoops {
  explicit OriginalLoops(const Region &source);
  OriginalLoops(const OriginalLoops &) = delete;
  OriginalLoops &operator=(const OriginalLoops &) = delete;

  const Region region;
  const Plan plan;
  const CostModel model;
};

/// With no schedule, both sides are the original.
Explanation::Forecast forecast(const Region &source, const CostModel *scheduled);

} // namespace loopweave::cost
