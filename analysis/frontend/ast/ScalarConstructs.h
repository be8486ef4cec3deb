// The constructs around which compilers vectorize no loop.
#pragma once

#include <clang/AST/Stmt.h>

namespace loopweave::ast {

/// What a message calls such a construct. Null for any other node.
const char *scalarConstruct(const clang::ASTContext &context, const clang::Stmt *node);

} // namespace loopweave::ast
