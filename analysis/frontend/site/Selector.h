// Tells the instantiations of a template apart, inside the template's own text.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <clang/AST/Decl.h>

namespace loopweave::sites {

/// For each function, a constant expression that is valid at `site` and holds only there:
/// `__is_same(T, float) && N == 4`. Empty for a function that is no instantiation. Throws `Refusal`.
/// Those that differ only in types that have no name there, such as lambdas, get the same one.
std::vector<std::string> selectorsOf(const std::vector<const clang::FunctionDecl *> &functions,
                                     clang::SourceLocation site);

} // namespace loopweave::sites
