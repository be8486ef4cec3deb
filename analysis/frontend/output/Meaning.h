// What one node of an AST means, in words that can be compared between two parses.
#pragma once

#include "analysis/frontend/output/Quotations.h"

#include <clang/AST/Stmt.h>

namespace loopweave::output {

/// Two nodes mean the same if they share a description. The first is the one to show; with none, anything will do.
using Meaning = std::vector<std::string>;

bool agree(const Meaning &one, const Meaning &other);

/// The meaning of a node of the user's file, once it has been copied to `destination`.
Meaning meaningAtSource(const clang::ASTContext &context, const clang::Stmt *node, const Destination &destination);
/// The meaning of a node of the output. `isGenerated` tells the places that replace a site.
Meaning meaningInOutput(const clang::ASTContext &context, const clang::Stmt *node,
                        llvm::function_ref<bool(clang::SourceLocation)> isGenerated);

/// The type of an expression, if text that stands for it must have that type too.
std::optional<std::string> bindingTypeOf(const clang::ASTContext &context, const clang::Stmt *node);

/// The expression under a node that has no text of its own: a conversion, a temporary, a copy. Otherwise null.
const clang::Expr *underImplicit(const clang::Stmt *node);
/// The node adds no meaning to what is under it.
bool isTransparent(const clang::Stmt *node);
/// The children that text decides, in their order.
llvm::SmallVector<const clang::Stmt *> writtenChildrenOf(const clang::Stmt *node);

} // namespace loopweave::output
