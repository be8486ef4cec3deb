// Finds the functions that hold our pragmas.
#pragma once

#include <clang/AST/ASTContext.h>

namespace loopweave::sites {

/// Each function, method and lambda with an annotated statement somewhere in its text: templates as well as their
/// instantiations. System headers are searched only if asked.
std::vector<const clang::FunctionDecl *> annotatedFunctions(clang::ASTContext &context, bool systemHeaders);

/// The same with any body, outside system headers. One that holds another comes first.
std::vector<const clang::FunctionDecl *> definedFunctions(clang::ASTContext &context);

} // namespace loopweave::sites
