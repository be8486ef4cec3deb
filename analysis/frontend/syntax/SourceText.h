// The text of a file as the user sees it: byte ranges, tokens and preprocessor lines, with no macro expanded.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <clang/AST/ASTContext.h>

namespace loopweave::sites {

/// The place in a file; for a token of a macro, that of the macro's use.
Location locate(const clang::SourceManager &sources, clang::SourceLocation location);
/// The same place as `__FILE__` and `__LINE__` see it.
Location presumed(const clang::SourceManager &sources, clang::SourceLocation location);

/// Bytes `[begin, end)` of one file. Both are file locations.
struct SourceSpan {
  clang::SourceLocation begin, end;

  bool contains(clang::SourceLocation location) const { return begin <= location && location < end; }
  bool contains(const SourceSpan &other) const { return contains(other.begin) && other.end <= end; }
  bool operator==(const SourceSpan &) const = default;
};

/// The tokens of `range`, widened to whole uses of macros. Nothing if they lie in different files.
std::optional<SourceSpan> tokenSpan(const clang::ASTContext &context, clang::SourceRange range);
/// A statement with the pragmas before it and its closing `;`. Nothing if that is not one stretch of one file.
std::optional<SourceSpan> statementSpan(const clang::ASTContext &context, const clang::Stmt *statement);

llvm::StringRef textOf(const clang::ASTContext &context, SourceSpan span);
/// `text` with each line ending in `\n` alone.
std::string withPlainLineEnds(llvm::StringRef text);
/// An edit that covers `span`.
Edit editOf(const clang::ASTContext &context, SourceSpan span, std::string text = {});

struct RawWord {
  llvm::StringRef text;
  clang::SourceLocation location;
};

struct PreprocessorLine {
  SourceSpan span;                    ///< From the `#` to the end of its last token.
  std::vector<llvm::StringRef> words; ///< Its identifiers: `pragma`, `omp`, `for`.
  std::size_t tokensBefore = 0;       ///< Tokens of the scan before it that are on no preprocessor line.

  llvm::StringRef word(std::size_t index) const { return index < words.size() ? words[index] : ""; }
  bool opensConditional() const { return word(0).starts_with("if"); }
  bool continuesConditional() const { return word(0).starts_with("el"); }
  bool closesConditional() const { return word(0) == "endif"; }
  bool isOurPragma() const;
};

/// What a stretch of text holds, the branches of `#if` that were not taken included.
struct RawScan {
  RawScan(const clang::ASTContext &context, SourceSpan span);

  std::vector<RawWord> words; ///< Every identifier but those of our pragma lines.
  std::vector<PreprocessorLine> lines;
  std::size_t tokens = 0; ///< Those on no preprocessor line.
};

} // namespace loopweave::sites
