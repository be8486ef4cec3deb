// How far a region reaches.
#pragma once

#include "analysis/frontend/site/Annotations.h"
#include "analysis/frontend/syntax/Tree.h"

namespace loopweave::sites {

/// The text that the pragmas on `annotated` involve: that statement with the OpenMP directives that belong
/// to it, and the stages around it that they name, pull in or inline into. Throws `Refusal`.
SourceSpan extentOf(const Annotations &annotations, const Tree &tree, const clang::Stmt *annotated);

/// The outermost statements that lie in `span`, in order.
std::vector<const clang::Stmt *> statementsIn(const Tree &tree, SourceSpan span);

/// As `statementSpan`, but throws `Refusal`.
SourceSpan requireSpan(const clang::ASTContext &context, const clang::Stmt *statement);

} // namespace loopweave::sites
