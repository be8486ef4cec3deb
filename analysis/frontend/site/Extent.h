// How far a region reaches.
#pragma once

#include "analysis/frontend/site/Annotations.h"
#include "analysis/frontend/syntax/Tree.h"

namespace loopweave::sites {

struct SiteExtent {
  SourceSpan span;
  bool lacksStage = false; ///< A directive places a stage by one that is not there, and may be in a caller.
};

/// The text that these directives on a statement involve: that statement with the OpenMP directives that belong
/// to it, and the stages around it that they name, pull in or inline into. Throws `Refusal`.
SiteExtent extentOf(const Annotations &annotations, const Tree &tree, const clang::Stmt *statement,
                    const std::vector<const Directive *> &directives);

/// The same for the pragmas of a function, which leave out what stands before its first loop and after its last.
SiteExtent extentOfBody(const Annotations &annotations, const Tree &tree, const clang::Stmt *marker);

using Statements = std::vector<const clang::Stmt *>;

/// Those between its braces, or else the one that it is.
Statements statementsOf(const clang::Stmt *body);
/// The lists of statements just inside another one, where a region may stand.
std::vector<Statements> bodiesOf(const clang::ASTContext &context, const clang::Stmt *statement);

/// From the first statement that holds a loop to the last.
std::vector<const clang::Stmt *> trimmedToLoops(llvm::ArrayRef<const clang::Stmt *> statements);

/// The outermost statements that lie in `span`, in order.
std::vector<const clang::Stmt *> statementsIn(const Tree &tree, SourceSpan span);

/// As `statementSpan`, but throws `Refusal`.
SourceSpan requireSpan(const clang::ASTContext &context, const clang::Stmt *statement);

} // namespace loopweave::sites
