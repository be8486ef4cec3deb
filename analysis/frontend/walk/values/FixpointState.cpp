#include "analysis/frontend/walk/values/FixpointState.h"

namespace loopweave::walk {

Part Part::of(const Lvalue &place) {
  Part part = {place.object, {}};
  if (place.mayLeaveMember()) return part;
  for (const PathStep &step : place.path) {
    if (step.isCast || (step.field && step.field->getParent()->isUnion())) break;
    if (step.field) part.fields.push_back(step.field);
  }
  return part;
}

bool Part::overlaps(const Part &other) const {
  const auto [mine, theirs] = std::ranges::mismatch(fields, other.fields);
  return object == other.object && (mine == fields.end() || theirs == other.fields.end());
}

} // namespace loopweave::walk
