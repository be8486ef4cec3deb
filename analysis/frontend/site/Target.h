// The language and machine that a translation unit is compiled for.
#pragma once

#include "analysis/model/Region.h"

#include <clang/AST/ASTContext.h>

namespace loopweave::sites {

/// Follows the compiler's flags alone, so the same command gives the same output on every machine.
Target targetOf(const clang::ASTContext &context);

/// The machine has a multiply-add, and the flags leave it to the compiler's default whether to use it.
bool gainsFromFusing(const clang::ASTContext &context);

} // namespace loopweave::sites
