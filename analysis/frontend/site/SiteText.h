// The text that a site replaces, and the checks that it can be replaced at all.
#pragma once

#include "analysis/frontend/site/Annotations.h"
#include "analysis/frontend/syntax/Tree.h"

namespace loopweave::sites {

/// `extent` with the preprocessor lines just before it that must go with it: pragmas that apply to its first loop, and
/// an `#if` around its first pragma.
SourceSpan withLeadingLines(const Tree &tree, SourceSpan extent);

/// Throws `Refusal` unless `span` is exactly these statements, and is entered only at its start.
void checkReplaceable(const Annotations &annotations, const Tree &tree, SourceSpan span,
                      const std::vector<const clang::Stmt *> &statements);

/// Fills all of a Site but its regions. Throws `Refusal`.
Site describeText(const Annotations &annotations, const clang::ASTContext &context, SourceSpan span,
                  const clang::Stmt *firstStatement, const std::vector<SourceSpan> &hoisted,
                  const std::vector<SourceSpan> &releases, const std::vector<Edit> &edits);

} // namespace loopweave::sites
