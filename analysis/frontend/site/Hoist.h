// Declarations and releases between the stages of a region.
#pragma once

#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/frontend/syntax/Tree.h"

namespace loopweave::sites {

/// Takes out of `statements` the declarations that can run before all of them, and returns their text. Throws `Refusal`
/// if one that has to stay is needed after them, since the new code is a block of its own.
std::vector<SourceSpan> hoistDeclarations(const Tree &tree, SourceSpan region,
                                          std::vector<const clang::Stmt *> &statements);

/// Takes out of `statements` those that release a buffer and can wait until all have run, and returns their text.
std::vector<SourceSpan> deferReleases(const Tree &tree, SourceSpan region,
                                      std::vector<const clang::Stmt *> &statements);

} // namespace loopweave::sites
