// Some code, with each node's parent and its place in source order.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>
#include <llvm/ADT/DenseMap.h>

namespace loopweave::ast {

/// As `Stmt::children`, with no nulls, and with the code that OpenMP outlines.
llvm::SmallVector<const clang::Stmt *> childrenOf(const clang::Stmt *statement);

/// Attributes or an OpenMP directive around one statement, which is its last child.
bool isWrapper(const clang::Stmt *statement);

class CodeTree {
public:
  explicit CodeTree(const clang::Stmt *root) { add(root, nullptr); }
  /// Its member initializers, and then its body.
  explicit CodeTree(const clang::Decl &function);
  /// The same, made once for each.
  static const CodeTree &of(const clang::Decl &function);

  /// Each node before its children, the bodies of lambdas included.
  std::vector<const clang::Stmt *> nodes;

  const clang::Stmt *parent(const clang::Stmt *node) const { return places.lookup(node).parent; }
  /// Innermost first.
  std::vector<const clang::Stmt *> ancestors(const clang::Stmt *node) const;

  /// The node and all that it holds are `nodes[first(node), last(node))`.
  std::size_t first(const clang::Stmt *node) const { return places.lookup(node).first; }
  std::size_t last(const clang::Stmt *node) const { return places.lookup(node).last; }
  llvm::ArrayRef<const clang::Stmt *> within(const clang::Stmt *node) const;
  bool holds(const clang::Stmt *outer, const clang::Stmt *node) const;
  /// The outermost nodes that lie wholly in `nodes[from, to)`.
  std::vector<const clang::Stmt *> between(std::size_t from, std::size_t to) const;

  bool isInLambda(const clang::Stmt *node) const;

private:
  struct Position {
    const clang::Stmt *parent = nullptr;
    std::size_t first = 0, last = 0;
  };
  llvm::DenseMap<const clang::Stmt *, Position> places;

  void add(const clang::Stmt *node, const clang::Stmt *parent);
};

} // namespace loopweave::ast
