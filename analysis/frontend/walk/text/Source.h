// The user's files: places in them, and their text with sites marked.
#pragma once

#include "analysis/frontend/output/Fusion.h"
#include "analysis/frontend/output/Quotations.h"
#include "analysis/frontend/syntax/RegionSyntax.h"
#include "analysis/frontend/walk/text/Syntax.h"

namespace loopweave::walk {

using output::Fusion;

/// Bytes `[begin, end)` of one file.
struct ByteRange {
  clang::FileID file;
  unsigned begin = 0, end = 0;
};

/// What to do at one expression while copying text.
struct Mark {
  int access = -1;         ///< It is the site of this access.
  int operandOf = -1;      ///< As in `Piece`.
  bool isPointer = false;  ///< It points to the element, and is not the element itself.
  Text replacement;        ///< If set, stands in place of its text.
  Text expansion;          ///< For a call with sites inside its callee: the same as an expression that shows them.
  std::string factor = {}; ///< If set, its value is multiplied by this `int`, which is 1.
  std::vector<int> returned = {}; ///< For a call: the reads in its callee that are its value, if they are made.
  bool changesType = false;       ///< The replacement is of another type, which changes the expression around it.
  bool expandsMacros = false;     ///< A macro in its text would mean something else in the region.
};
using Marks = std::map<const clang::Stmt *, Mark>;

void append(Text &text, const Text &more);
Text around(const std::string &before, const Text &inside, const std::string &after);

class Source {
public:
  explicit Source(const RegionSyntax &syntax);

  Location locate(clang::SourceLocation location) const;
  Location locate(const clang::Stmt *node) const { return locate(node->getBeginLoc()); }
  /// As `__LINE__` and `__FILE__` see it.
  Location presume(clang::SourceLocation location) const;
  clang::SourceLocation startOf(const ByteRange &span) const;

  /// Nothing if the range is only a part of what a macro expands to.
  std::optional<ByteRange> spanOf(clang::SourceRange range) const;
  /// From the first statement to the last, with the final `;` and the comments that belong to them.
  std::optional<ByteRange> spanOf(const std::vector<const clang::Stmt *> &statements) const;
  /// What lies between the braces, less blank lines at either end.
  std::optional<ByteRange> insideOf(const clang::CompoundStmt *block) const;
  /// Lines end in `\n`.
  std::string textOf(const ByteRange &span) const;
  unsigned indentAt(clang::SourceLocation location) const;

  std::string spell(const clang::Stmt *node) const;
  /// A declaration of `name` that is valid in the region. Parameters of the region's template keep their names.
  std::string declare(clang::QualType type, const std::string &name) const;
  /// Such that `type x;` declares a variable.
  std::string spell(clang::QualType type) const;
  /// `::space::name` in C++.
  std::string qualifiedName(const clang::NamedDecl &declaration) const;

  /// Whether `declare` gives text that names the type in the region.
  bool canName(clang::QualType type) const;
  /// Those from `__LINE__`, `__FILE__` and `#`, other than in an `assert`.
  std::vector<const clang::Expr *> literalsMadeByMacros(const clang::Stmt *code) const;
  /// Code under an `#if` of its function, outside the region, names it.
  bool isNamedUnderConditional(const clang::VarDecl &local) const;
  std::optional<Fusion> fusionAt(const clang::Stmt *node) const;

  /// A copy for the output, as a quotation.
  Text render(const clang::Stmt *node, const Marks &marks) const;
  /// The text of `span`, which holds the statements; if there is no span, what the macros around them expand to.
  Text render(const std::vector<const clang::Stmt *> &statements, const std::optional<ByteRange> &span,
              const Marks &marks) const;

private:
  friend class Renderer;

  const RegionSyntax &syntax;
  const clang::FunctionDecl &function;
  const clang::ASTContext &context;
  const clang::SourceManager &files;
  clang::PrintingPolicy policy;
  std::shared_ptr<const output::Destination> destination;
};

} // namespace loopweave::walk
