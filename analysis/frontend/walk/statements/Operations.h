// What a statement computes, as typed expressions.
#pragma once

#include "analysis/frontend/walk/statements/Draft.h"

namespace loopweave::walk {

/// For a draft whose sites are marked.
std::vector<Operation> operationsOf(const Source &source, const Draft &draft, const clang::ASTContext &context);

} // namespace loopweave::walk
