#include "analysis/frontend/ast/LoopHeaders.h"

#include "analysis/frontend/ast/Matching.h"
#include "analysis/frontend/ast/Mutations.h"
#include "analysis/frontend/ast/Traversal.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace loopweave::ast {
namespace {

StatementMatcher loopMatcher() {
  const auto body = stmt().bind("body");
  const auto condition = expr().bind("condition"), next = expr().bind("next");
  // for (int i = 0; i < n; i++) body
  const auto counted = forStmt(optionally(hasLoopInit(stmt().bind("start"))), optionally(hasCondition(condition)),
                               optionally(hasIncrement(next)), hasBody(body));
  // while (i < n) body
  const auto testsFirst = whileStmt(hasCondition(condition), hasBody(body));
  // do body while (++i < n);
  const auto testsLast = doStmt(hasCondition(next), hasBody(body));
  return stmt(anyOf(counted, testsFirst, testsLast));
}

StatementMatcher stepMatcher() {
  const auto counter = ignoringParens(declRefExpr(to(varDecl().bind("counter"))));
  // t++
  const auto counts = unaryOperator(hasAnyOperatorName("++", "--"), hasUnaryOperand(counter));
  // t += 2
  const auto adds = binaryOperator(hasAnyOperatorName("+=", "-="), hasLHS(counter));
  // t = t + 2
  const auto same = ignoringParenImpCasts(declRefExpr(to(varDecl(equalsBoundNode("counter")))));
  const auto assigns =
      binaryOperator(hasOperatorName("="), hasLHS(counter),
                     hasRHS(ignoringParenImpCasts(binaryOperator(hasAnyOperatorName("+", "-"), hasLHS(same)))));
  return expr(anyOf(counts, adds, assigns), unless(hasType(realFloatingPointType())));
}

const Expr *conditionOf(const Stmt *loop) {
  if (const auto *repeat = dyn_cast<WhileStmt>(loop)) return repeat->getCond();
  if (const auto *repeat = dyn_cast<DoStmt>(loop)) return repeat->getCond();
  return isa<ForStmt>(loop) ? cast<ForStmt>(loop)->getCond() : nullptr;
}

} // namespace

LoopParts partsOfLoop(const ASTContext &context, const Stmt *loop) {
  // No matcher reaches the parts that Clang writes for a range-for.
  if (const auto *range = dyn_cast<CXXForRangeStmt>(loop))
    return {{range->getInit(), range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()},
            nullptr,
            range->getCond(),
            range->getLoopVarStmt(),
            range->getBody(),
            range->getInc()};
  static const StatementMatcher matcher = loopMatcher();
  const BoundNodes parts = bindingsAt(matcher, *loop, context).value();
  const Stmt *tested = isa<ForStmt>(loop)     ? cast<ForStmt>(loop)->getConditionVariableDeclStmt()
                       : isa<WhileStmt>(loop) ? cast<WhileStmt>(loop)->getConditionVariableDeclStmt()
                                              : nullptr;
  return {{parts.getNodeAs<Stmt>("start")},   tested,
          parts.getNodeAs<Expr>("condition"), nullptr,
          parts.getNodeAs<Stmt>("body"),      parts.getNodeAs<Expr>("next")};
}

bool runsOverList(const CXXForRangeStmt &range) {
  return isa<CXXStdInitializerListExpr>(range.getRangeInit()->IgnoreImplicit());
}

bool isLoop(const Stmt *statement) { return isForLoop(statement) || isa<WhileStmt, DoStmt>(statement); }

bool isForLoop(const Stmt *statement) { return isa<ForStmt, CXXForRangeStmt>(statement); }

const VarDecl *counterOf(const Stmt *loop) {
  if (const auto *range = dyn_cast<CXXForRangeStmt>(loop)) return range->getLoopVariable();
  const Expr *condition = conditionOf(loop);
  if (!condition) return nullptr;
  std::set<const VarDecl *> stepped = modifiedIn(isa<ForStmt>(loop) ? cast<ForStmt>(loop)->getInc() : stepInBody(loop));
  if (stepped.empty()) stepped = modifiedIn(condition);
  return variableOf(findNode(condition, [&](const Stmt *node) { return stepped.contains(variableOf(node)); }));
}

const Expr *stepInBody(const Stmt *loop) {
  static const StatementMatcher matcher = stepMatcher();
  const std::set<const VarDecl *> tested = variablesIn(conditionOf(loop));
  if (tested.empty() || isa<ForStmt>(loop)) return nullptr;
  const ASTContext &context = (*tested.begin())->getASTContext();
  const auto *body = dyn_cast<CompoundStmt>(partsOfLoop(context, loop).body);
  if (!body) return nullptr;
  for (const Stmt *statement : llvm::reverse(body->body()))
    if (const auto step = bindingsAt(matcher, *statement, context);
        step && tested.contains(step->getNodeAs<VarDecl>("counter")))
      return cast<Expr>(statement);
  return nullptr;
}

std::string nameOfLoop(const VarDecl &counter) {
  const auto *group = dyn_cast<DecompositionDecl>(&counter);
  return group && !group->bindings().empty() ? group->bindings()[0]->getNameAsString() : counter.getNameAsString();
}

} // namespace loopweave::ast
