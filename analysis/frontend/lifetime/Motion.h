// Whether code can move past other code.
#pragma once

#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/frontend/syntax/Tree.h"

namespace loopweave::sites {

/// Whether `moved` has no effect but to allocate, and computes the same before and after the code of `crossed`.
bool meansTheSameAcross(const Tree &tree, const clang::Stmt *moved, const Footprint &crossed);

/// Whether anything in the function lets another name reach the variable, or the elements that it holds.
bool escapes(const Tree &tree, const clang::VarDecl &variable);

} // namespace loopweave::sites
