// A region as text, for debugging and for tests of the front end.
#pragma once

#include "analysis/model/Region.h"

namespace loopweave {

/// Sites show as `{access|text}` and dimensions as `#position`.
std::string dump(const Region &region);

} // namespace loopweave
