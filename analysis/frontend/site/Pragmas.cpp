#include "analysis/frontend/site/Pragmas.h"

#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/model/Vocabulary.h"

using namespace clang;

namespace loopweave::sites {
namespace {

/// The key of a statement's pragmas. In an expression they belong to the call that holds the loops.
const Stmt *subjectOf(const Tree &tree, const Stmt *annotated) {
  if (marksBody(annotated)) return tree.parent(annotated);
  const Stmt *statement = skipPragmas(annotated);
  if (!isa<Expr, ReturnStmt>(statement)) return statement;
  Footprint footprint;
  footprint.add(statement);
  const Stmt *stage = findNode(statement, [&](const Stmt *node) {
    const FunctionDecl *callee = isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
    return callee && llvm::is_contained(footprint.stageFunctions, callee->getDefinition());
  });
  return stage ? stage : statement;
}

/// What is trusted of one function's loops need not hold for its caller's, and a device has data to be told about.
bool staysInItsFunction(const Directive *directive) {
  return offloads(*directive) ||
         (onlyDeclares(directive->name) && !llvm::is_contained({"stage", "assume", "specialize"}, directive->name));
}

} // namespace

void addOwnPragmas(const Annotations &annotations, const Tree &tree, const LineSet &lines, RegionSyntax &syntax) {
  const auto isInside = [&](const Stmt *node) {
    return llvm::any_of(syntax.statements, [&](const Stmt *statement) { return tree.holds(statement, node); });
  };
  for (const Stmt *node : tree.nodes) {
    const auto own = annotationsOn(node);
    if (own.empty()) continue;
    if (isInside(node))
      llvm::append_range(syntax.pragmas[subjectOf(tree, node)], annotations.evaluate(tree.context, node));
    else if (marksBody(node) && lines.contains(own.front().first))
      llvm::append_range(syntax.pragmas[nullptr], annotations.evaluate(tree.context, node));
  }
}

std::vector<const Tree *> scheduledCallees(const Annotations &annotations, const std::deque<Tree> &trees,
                                           const RegionSyntax &syntax) {
  std::set<const Stmt *> bodies;
  for (const Stmt *statement : syntax.statements)
    findThroughCalls(statement, [&](const Stmt *node) {
      if (isa<CompoundStmt>(node)) bodies.insert(node);
      return false;
    });
  std::vector<const Tree *> callees;
  for (const Tree &tree : trees) {
    const auto stays = [&](const Stmt *node) {
      return llvm::any_of(annotations.directivesOn(node), staysInItsFunction);
    };
    if (&tree.function != syntax.function && bodies.contains(tree.function.getBody()) &&
        llvm::none_of(tree.nodes, stays))
      callees.push_back(&tree);
  }
  return callees;
}

void addCalleesPragmas(const Annotations &annotations, const Tree &callee, const LineSet &outward,
                       RegionSyntax &syntax) {
  syntax.scheduledCallees.insert(&callee.function);
  for (const Stmt *node : callee.nodes) {
    const auto lines = annotationsOn(node);
    if (lines.empty() || callee.isInLambda(node)) continue;
    for (PragmaSyntax &line : annotations.evaluate(callee.context, node)) {
      line.looksOutward = outward.contains(lines.front().first);
      syntax.pragmas[subjectOf(callee, node)].push_back(std::move(line));
    }
  }
}

} // namespace loopweave::sites
