// Cuts the text of a statement at its marks. Where a mark lies inside a macro, the smallest node around it that is
// whole in the file gets its expansion as `parts`. Each stretch of the user's text becomes a quotation.
#pragma once

#include "analysis/frontend/walk/text/Source.h"

#include <deque>

namespace loopweave::walk {

class Renderer : public clang::PrinterHelper {
public:
  /// `copied` are the statements whose text goes into the output. With none, the text is only for reading.
  Renderer(const Source &source, const Marks &marks, const std::vector<const clang::Stmt *> &copied);

  Text node(const clang::Stmt *root);
  Text spanning(const std::vector<const clang::Stmt *> &roots, const ByteRange &span);
  Text statements(const std::vector<const clang::Stmt *> &roots);

private:
  using Stmt = clang::Stmt;
  using Roots = std::vector<const Stmt *>;
  using Form = output::Quotation::Form;

  struct Item {
    const Stmt *node;
    ByteRange span;
    Piece piece;
  };

  void findUses(const Stmt *node);
  void noteRead(const clang::Expr *lvalue);
  const Mark *markOf(const Stmt *node) const;
  bool isMarked(const Stmt *node) const { return markOf(node) || fusions.contains(node); }
  bool hasMarks(const Stmt *root, bool replacing) const;

  Text quote(const Roots &roots, const Roots &holes, Form form, Text text) const;
  Text fused(const Stmt *root);
  Piece marked(const Stmt *root, const std::function<Text()> &inside);
  Piece withSite(const Stmt *root, const std::function<Text()> &inside);
  Piece withTypeKept(const clang::Expr *site, Piece piece) const;
  Piece expanded(const std::string &written, const Text &parts, const Roots &roots) const;
  bool collectAll(const Roots &roots, std::vector<Item> &items);
  bool collect(const Stmt *root, std::vector<Item> &items);
  Text cut(const Roots &roots, const Roots &children, ByteRange rest, const std::vector<Item> &items) const;
  Text expansion(const Stmt *root, bool keepsSemicolon = true);
  void checkPrinted(const Stmt *root, const Roots &holes) const;
  /// These print what Clang would print without regard to the marks in it, and return whether the node is such.
  bool printDeclarations(const Stmt *node, llvm::raw_ostream &out);
  bool printLoop(const Stmt *node, llvm::raw_ostream &out);
  void print(const Stmt *node, llvm::raw_ostream &out);
  bool handledStmt(Stmt *node, llvm::raw_ostream &out) override;

  const Source &source;
  const Marks &marks;
  const bool isCopy;
  std::map<const Stmt *, Fusion> fusions;
  std::set<const Stmt *> loaded;       ///< Lvalues whose constness decides nothing.
  std::set<const Stmt *> materialized; ///< Values that a reference is bound to.
  std::set<const Stmt *> stringified;  ///< Strings that a macro may have made of marked text.
  const Stmt *printing = nullptr;
  std::deque<const Stmt *> pending;
};

} // namespace loopweave::walk
