// A statement cut down to what decides which elements it touches. Run on the host, it tells how much of an array
// exists.
//
//   if (mask[i]) out[i] = in[i - 1] + extra[i];    =>    if (mask[i]) { (void)&extra[i]; }
#pragma once

#include "analysis/model/Region.h"

namespace loopweave {

/// The sites of a statement, by what its scout may do with them.
struct SiteRoles {
  std::set<int> watched; ///< The scout reaches each of them exactly when the statement would.
  std::set<int> stale;   ///< They are written, or read a value that the host does not have before the region.
};

struct Scout {
  Statement statement;         ///< It stores to nothing but its own locals.
  std::set<int> read = {};     ///< The sites whose values it reads.
  std::optional<int> obstacle; ///< A site without whose value or store it would go another way. -1 for its own syntax.
};

Scout scoutOf(const Statement &statement, const SiteRoles &roles);

} // namespace loopweave
