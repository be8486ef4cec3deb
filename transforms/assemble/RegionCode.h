// One region as finished loop IR, with its guard.
#pragma once

#include "analysis/model/Explanation.h"
#include "transforms/guard/Parts.h"
#include "transforms/guard/Vote.h"

namespace loopweave {

struct RegionCode {
  const Region *region = nullptr;
  std::string summary; ///< Its directives.
  Location location;
  std::vector<ir::Definition> parameters;
  guard::Guard guard = {};
  ir::Code loops = {};
  std::set<int> usedVariables = {};      ///< Those whose own memory the new loops use.
  std::optional<ir::Expr> throwing = {}; ///< Tests for the sizes at which the original throws.
  std::optional<guard::Vote> vote = {};
  std::optional<guard::GuardedParts> parts = {};
  std::vector<Diagnostic> warnings = {};
  std::vector<Diagnostic> leftScalar = {}; ///< Warnings only where it was the user who asked for lanes.
  std::vector<std::string> remarks = {};
  std::vector<Explanation::Dump> dumps = {};
};

} // namespace loopweave
