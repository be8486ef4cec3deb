// Carries our pragmas from the preprocessor into the AST.
//
//   #pragma weave split(i, N)      becomes      #pragma omp simd
//   #pragma omp simd                            [[clang::annotate("loopweave 0", 1 ? 0 : (N))]]
//   for (...)                                   for (...)
//
// The number is that of the line. Sema looks up and instantiates `N` as any other expression, and the conditional lets
// an operand pass for a constant whatever it is. A pragma on a function goes on an empty statement that opens its body.
#pragma once

#include "analysis/frontend/syntax/RegionSyntax.h"
#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/pragma/Parse.h"

#include <clang/Lex/Token.h>

namespace clang {
class Preprocessor;
struct PragmaIntroducer;
} // namespace clang

namespace loopweave::sites {

struct PragmaLine {
  ParsedPragma parsed;
  clang::SourceRange range; ///< From `#` or `_Pragma` to the end of the line or the `)`.
  std::vector<clang::Token> tokens;
};

/// The number of each of our lines on a statement, with the attribute that carries it, top to bottom.
std::vector<std::pair<std::size_t, const clang::AnnotateAttr *>> annotationsOn(const clang::Stmt *statement);

/// It is the empty statement that carries the pragmas of the block around it.
bool marksBody(const clang::Stmt *statement);

/// One of them is `off`.
inline bool exempts(const std::vector<const Directive *> &directives) {
  return llvm::any_of(directives, [](const Directive *directive) { return directive->name == "off"; });
}

inline constexpr const char *Misplaced =
    "this pragma must stand before a statement that holds loops, or before the definition of a function";

class Annotations {
public:
  explicit Annotations(clang::Preprocessor &preprocessor);
  Annotations(const Annotations &) = delete;
  Annotations &operator=(const Annotations &) = delete;

  bool sawPragma = false;
  std::vector<PragmaLine> lines;
  /// Where `__COUNTER__` was expanded.
  const std::shared_ptr<std::vector<clang::SourceLocation>> counterUses =
      std::make_shared<std::vector<clang::SourceLocation>>();

  /// The text of a line, or of the macro that made it.
  SourceSpan spanOf(const PragmaLine &line) const;

  /// Whether the preprocessor was skipping a branch of an `#if` when it got here.
  bool wasSkipping(clang::SourceLocation location) const;

  std::vector<const Directive *> directivesOn(const clang::Stmt *statement) const;
  std::vector<const Directive *> directivesOf(const std::set<std::size_t> &numbers) const;
  /// The lines on a statement of an instantiation, with their sizes. Throws `Refusal`.
  std::vector<PragmaSyntax> evaluate(const clang::ASTContext &context, const clang::Stmt *statement) const;

private:
  class Handler;
  class LoopNames;

  clang::Preprocessor &preprocessor;
  std::shared_ptr<std::vector<clang::SourceRange>> skipped;
  LoopNames *loopNames = nullptr; ///< Owned by Sema.
  bool seekingStatement = false;

  void handle(clang::PragmaIntroducer introducer, const clang::Token &first);
  bool readLine(clang::PragmaIntroducer introducer, const clang::Token &first);
  void attachLinesFrom(std::size_t first);
  void appendAttribute(std::size_t number, std::vector<clang::Token> &tokens);
  void allowUndeclared(const clang::Token &name);
};

} // namespace loopweave::sites
