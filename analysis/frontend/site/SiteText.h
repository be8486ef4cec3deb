// The text that a site replaces, and the checks that it can be replaced at all.
#pragma once

#include "analysis/frontend/site/Annotations.h"
#include "analysis/frontend/site/TrialAllocation.h"
#include "analysis/frontend/syntax/Tree.h"

namespace loopweave::sites {

/// `extent` with the preprocessor lines just before it that must go with it: pragmas that apply to its first loop, and
/// an `#if` around its first pragma.
SourceSpan withLeadingLines(const Tree &tree, SourceSpan extent);

/// Throws `Refusal` unless `span` is exactly these statements, and is entered only at its start.
void checkReplaceable(const Annotations &annotations, const Tree &tree, SourceSpan span,
                      const std::vector<const clang::Stmt *> &statements);

/// The macro that makes the pragma also makes a part of the function.
bool comesWithCode(const Annotations &annotations, const Tree &tree, const PragmaLine &line);

inline constexpr const char *MacroWithCode = "this macro expands to both a pragma and code, so its text cannot be "
                                             "rewritten; write the loop out, or let the macro make the pragma alone";

/// What stands between the stages, and goes before or after them all.
struct MovedStatements {
  std::vector<SourceSpan> declarations, releases;
  std::vector<std::optional<TrialAllocation>> trials = {}; ///< One for each declaration.
};

/// Fills all of a Site but its regions. Throws `Refusal`.
Site describeText(const Annotations &annotations, const Tree &tree, SourceSpan span, const clang::Stmt *firstStatement,
                  const MovedStatements &moved, const std::vector<Edit> &edits);

/// The site that only takes a line away.
Site spentPragma(const Annotations &annotations, const clang::ASTContext &context, const PragmaLine &line);

} // namespace loopweave::sites
