// Where the text of a site can be cut between two lines, so that each part can run its original loops by itself.
#pragma once

#include "analysis/frontend/syntax/RegionSyntax.h"

namespace loopweave::sites {

struct Cuts {
  std::vector<unsigned> lines = {};                   ///< As in `Region::cuts`.
  std::map<const clang::Stmt *, int> parts = {};      ///< Of the site's outermost statements.
  std::vector<const clang::Stmt *> declarations = {}; ///< Those before the first part, which each part repeats.
};

Cuts cutsOf(const RegionSyntax &syntax);

} // namespace loopweave::sites
