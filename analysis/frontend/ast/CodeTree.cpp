#include "analysis/frontend/ast/CodeTree.h"

#include "analysis/frontend/ast/MadeOnce.h"
#include "analysis/frontend/ast/Types.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>

using namespace clang;

namespace loopweave::ast {

SmallVector<const Stmt *> childrenOf(const Stmt *statement) {
  if (const auto *captured = dyn_cast<CapturedStmt>(statement)) return {captured->getCapturedStmt()};
  if (const auto *opaque = dyn_cast<OpaqueValueExpr>(statement); opaque && opaque->getSourceExpr())
    return {opaque->getSourceExpr()};
  SmallVector<const Stmt *> children;
  for (const Stmt *child : statement->children())
    if (child) children.push_back(child);
  return children;
}

bool isWrapper(const Stmt *statement) {
  if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement))
    return directive->hasAssociatedStmt() && !directive->isStandaloneDirective();
  return isa<AttributedStmt, CapturedStmt>(statement);
}

const CodeTree &CodeTree::of(const Decl &function) { return madeOnce<CodeTree>(function); }

CodeTree::CodeTree(const Decl &function) {
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (const CXXCtorInitializer *initializer : constructor->inits()) add(initializer->getInit(), nullptr);
  add(function.getBody(), nullptr);
}

void CodeTree::add(const Stmt *node, const Stmt *parent) {
  if (!node || !places.try_emplace(node, Position{parent, nodes.size()}).second) return;
  nodes.push_back(node);
  for (const Stmt *hidden : hiddenChildrenOf(node)) add(hidden, node);
  for (const Stmt *child : childrenOf(node)) add(child, node);
  places[node].last = nodes.size();
}

std::vector<const Stmt *> CodeTree::ancestors(const Stmt *node) const {
  std::vector<const Stmt *> chain;
  for (node = parent(node); node; node = parent(node)) chain.push_back(node);
  return chain;
}

ArrayRef<const Stmt *> CodeTree::within(const Stmt *node) const {
  return ArrayRef(nodes).slice(first(node), last(node) - first(node));
}

bool CodeTree::holds(const Stmt *outer, const Stmt *node) const {
  return first(outer) <= first(node) && first(node) < last(outer);
}

std::vector<const Stmt *> CodeTree::between(std::size_t from, std::size_t to) const {
  std::vector<const Stmt *> outermost;
  while (from < to) {
    const Stmt *node = nodes[from];
    const bool fits = last(node) <= to;
    if (fits) outermost.push_back(node);
    from = fits ? last(node) : from + 1;
  }
  return outermost;
}

bool CodeTree::isInLambda(const Stmt *node) const { return llvm::any_of(ancestors(node), llvm::IsaPred<LambdaExpr>); }

} // namespace loopweave::ast
