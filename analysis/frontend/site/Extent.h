// How far a region reaches.
#pragma once

#include "analysis/frontend/site/Annotations.h"
#include "analysis/frontend/site/Tree.h"

namespace loopweave::sites {

/// The text that the pragmas on `annotated` involve: that statement with the OpenMP directives that belong
/// to it, and the stages around it that they name, pull in or inline into. Throws `Refusal`.
Span extentOf(const Annotations &annotations, const Tree &tree, const clang::Stmt *annotated);

/// The outermost statements that lie in `span`, in order.
std::vector<const clang::Stmt *> statementsIn(const Tree &tree, Span span);

/// As `statementSpan`, but throws `Refusal`.
Span requireSpan(const clang::ASTContext &context, const clang::Stmt *statement);

} // namespace loopweave::sites
