// Edits to the text of a statement that keep its accesses and their sites in step.
#pragma once

#include "analysis/model/Region.h"

#include <functional>

namespace loopweave {

/// Calls `visit` on each piece of a statement, the pieces inside a piece first.
void forEachPiece(Statement &statement, const std::function<void(Piece &)> &visit);

/// As the user wrote it, but for the sites that `inline` has replaced.
std::string writtenText(const Text &text);

/// Its text outside the sites has no loop and no call, but to what is one vector instruction.
bool isPlainArithmetic(const Statement &statement);

/// Whether `test` holds for an operation in the subscripts of a site.
bool anyInSite(const Fragment &fragment, int site, const std::function<bool(const Operation &)> &test);

/// Each run of the fragment evaluates the site, whatever the data.
bool alwaysEvaluates(const Fragment &fragment, int site);

/// The names that a fragment uses, those in the bindings that it needs included, outside the sites that `skips`.
std::set<std::string> namesUsed(const Fragment &fragment, const std::function<bool(int site)> &skips);

/// Both are writes to the same cells, as in the two branches of an `if`.
bool storeAlike(const Access &a, const Access &b);

/// Makes the site of an access print as `name`.
void replaceSite(Statement &statement, int site, const std::string &name);

/// Forgets some accesses. Their sites stay as the user wrote them.
void eraseAccesses(Statement &statement, const std::function<bool(const Access &)> &doomed);

/// Numbers the accesses from `first`, so that they can follow those of another statement.
void renumberAccesses(Statement &statement, int first);

} // namespace loopweave
