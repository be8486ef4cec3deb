#include "analysis/frontend/site/Prospects.h"

#include "analysis/frontend/ast/Mutations.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Trips.h"
#include "analysis/frontend/syntax/Footprint.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>

#include <cmath>

using namespace clang;

namespace loopweave::sites {
namespace {

/// The greatest product of the loops' factors along a nest.
double greatestProduct(const Stmt *statement, llvm::function_ref<double(const Stmt *)> factorOf) {
  double inside = 1;
  if (!isa<Expr>(statement))
    for (const Stmt *child : childrenOf(statement)) inside = std::max(inside, greatestProduct(child, factorOf));
  return isLoop(statement) ? inside * factorOf(statement) : inside;
}

bool reachesElement(const Stmt *node, const VarDecl *counter) {
  if (const auto *operation = dyn_cast<UnaryOperator>(node)) return operation->getOpcode() == UO_Deref;
  const FunctionDecl *callee = isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
  return isa<ArraySubscriptExpr>(node) || (callee && callee->hasBody() && variablesIn(node).contains(counter));
}

} // namespace

const Stmt *loopUnder(const Stmt *statement) {
  while (isWrapper(statement) && isa<AttributedStmt, CapturedStmt, OMPLoopDirective>(statement))
    statement = childrenOf(statement).back();
  return isLoop(statement) ? statement : nullptr;
}

int depthOf(const Stmt *statement) {
  return std::ilogb(greatestProduct(statement, [](const Stmt *loop) { return isForLoop(loop) ? 2.0 : 1.0; }));
}

bool walksArrays(const Stmt *loop) {
  const auto walks = [](const Stmt *node) {
    const VarDecl *counter = isForLoop(node) ? counterOf(node) : nullptr;
    return counter && (isa<CXXForRangeStmt>(node) ||
                       findNode(node, [&](const Stmt *inner) { return reachesElement(inner, counter); }));
  };
  if (!findNode(loop, walks)) return false;
  const Footprint footprint = footprintOf(loop);
  const std::set<const VarDecl *> changed = modifiedIn(loop);
  const auto varies = [&](const VarDecl *variable) {
    return footprint.declared.contains(variable) || (variable->getType()->isScalarType() && changed.contains(variable));
  };
  return !findNode(loop, [&](const Stmt *node) {
    const FunctionDecl *callee = isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
    return callee && llvm::is_contained(footprint.stageFunctions, callee->getDefinition()) &&
           llvm::none_of(variablesIn(node), varies);
  });
}

bool isShort(const ASTContext &context, const Stmt *loop) {
  constexpr std::int64_t Few = 256;
  const auto tripsOf = [&](const Stmt *each) { return double(progressionOf(context, each).trips.value_or(Few + 1)); };
  return greatestProduct(loop, tripsOf) <= Few && footprintOf(loop).stageFunctions.empty();
}

int weightOf(const Stmt *code, int most) {
  int weight = 0;
  std::vector<const Stmt *> waiting = {code};
  while (!waiting.empty() && weight <= most) {
    const Stmt *next = waiting.back();
    waiting.pop_back();
    forEachNode(next, [&](const Stmt *node) {
      weight += isa<ImplicitCastExpr, ParenExpr>(node) ? 0 : 1;
      const FunctionDecl *callee = isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
      if (callee && callee->hasBody() &&
          !callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation()))
        waiting.push_back(callee->getBody());
      return true;
    });
  }
  return weight;
}

bool mayKeepOrder(const Stmt *statement) {
  const Stmt *loop = loopUnder(statement);
  const Footprint footprint = footprintOf(statement);
  return !isa<OMPExecutableDirective>(statement) &&
         (footprint.opaque || footprint.leaves || (loop && !counterOf(loop)));
}

const Stmt *findObstacle(const Stmt *statement) {
  const Stmt *found = findNode(statement, [](const Stmt *node) {
    return isa<ReturnStmt, GotoStmt, CXXThrowExpr, AsmStmt>(node) || (isa<CallExpr>(node) && footprintOf(node).opaque);
  });
  return found ? found : statement;
}

bool formsPipeline(ArrayRef<const Stmt *> statements) {
  std::vector<Footprint> nests;
  bool feeds = false;
  for (const Stmt *statement : statements) {
    Footprint footprint = footprintOf(statement);
    if (footprint.hasLoop != (loopUnder(statement) != nullptr)) return false;
    if (!isa<DeclStmt>(statement) && (footprint.opaque || footprint.leaves)) return false;
    if (!footprint.hasLoop) continue;
    if (!walksArrays(statement)) return false;
    feeds |= llvm::any_of(nests, [&](const Footprint &earlier) { return earlier.feeds(footprint); });
    nests.push_back(std::move(footprint));
  }
  return feeds;
}

} // namespace loopweave::sites
