// Puts recipes to the cost model. They are lowered for that, but not judged or printed, which takes far longer.
#pragma once

#include "transforms/autoschedule/Requests.h"
#include "transforms/cost/Estimate.h"
#include "transforms/cost/Sizes.h"

#include <memory>

namespace loopweave::autoschedule {

/// By more than the model can tell. A large gain on several cores gets the benefit of more doubt.
bool losesOnOneCore(const cost::Cycles &before, const cost::Cycles &after);

class Appraiser {
public:
  Appraiser(const Requests &requests, const cost::LikelySizes &sizes);

  /// At the likely sizes. Throws `Refusal` for recipes that cannot be lowered.
  const cost::Estimate &estimate(const std::vector<Recipe> &recipes) { return draft(recipes).estimate; }
  /// The iterations, as `threshold` counts them, from which the recipes are clearly faster than the original loops.
  /// Nothing if that holds at every size that the region can have.
  std::optional<std::int64_t> breakEven(const std::vector<Recipe> &recipes, int pragma);
  int draftsMade() const { return count(drafts); }

private:
  /// Most recipes leave the statements as they are, and can share their data flow.
  struct Analysis {
    Region region;
    std::optional<Dataflow> flow = {};
  };
  struct LoweredDraft {
    Plan plan;
    std::optional<cost::CostModel> model = {};
    cost::Estimate estimate = {};
  };

  LoweredDraft &draft(const std::vector<Recipe> &recipes);
  std::unique_ptr<LoweredDraft> lowered(Region region, bool merges);

  const Requests &requests;
  const cost::LikelySizes &likely;
  const cost::Sizes sizes;
  const std::optional<Region> coarse;
  std::map<std::string, std::unique_ptr<Analysis>> analyses;
  std::map<std::string, std::unique_ptr<LoweredDraft>> drafts; ///< By the text of their recipes.
};

} // namespace loopweave::autoschedule
