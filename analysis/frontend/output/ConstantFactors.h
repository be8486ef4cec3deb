// Clang fuses a product with the sum around it, unless its optimizer finds both factors constant. A schedule can show
// it constants that the original did not: a counter in a peeled iteration, a size in a special version, the value that
// an earlier stage stored. Those are made to depend on a 1 that no compiler can see.
#pragma once

#include "analysis/model/Region.h"

#include <clang/AST/Stmt.h>

namespace loopweave::output {

/// What the code of a statement has, with the functions that it calls, whether or not its operations show that.
struct Glimpse {
  bool hasInexactConstant = false, multipliesReals = false;
};
Glimpse glimpseOf(const std::vector<const clang::Stmt *> &code);

/// Hides such start values, and lists such counters and sizes in `Region::factors`. Returns the stores whose values
/// have yet to be multiplied by that 1, each by its statement and its site. `glimpses` has one for each statement.
std::set<std::pair<int, int>> hideConstantFactors(Region &region, const std::vector<Glimpse> &glimpses);

} // namespace loopweave::output
