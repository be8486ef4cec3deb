#include "analysis/frontend/ast/ScalarConstructs.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace loopweave::ast {

static bool isComplex(const Expr *value) {
  const CXXRecordDecl *record = value->getType()->getAsCXXRecordDecl();
  return record ? record->isInStdNamespace() && record->getName() == "complex" : value->getType()->isComplexType();
}

static bool multipliesComplexNumbers(const Stmt *node) {
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(node))
    return llvm::is_contained({OO_Star, OO_Slash, OO_StarEqual, OO_SlashEqual}, call->getOperator()) &&
           llvm::all_of(call->arguments(), isComplex);
  const auto *operation = dyn_cast<BinaryOperator>(node);
  return operation && llvm::is_contained({BO_Mul, BO_Div, BO_MulAssign, BO_DivAssign}, operation->getOpcode()) &&
         isComplex(operation->getLHS()) && isComplex(operation->getRHS());
}

const char *scalarConstruct(const ASTContext &context, const Stmt *node) {
  if (isa<SwitchStmt>(node)) return "switch";
  if (const auto *counted = dyn_cast<ForStmt>(node)) {
    const auto *test = dyn_cast_or_null<BinaryOperator>(counted->getCond());
    return test && test->isComparisonOp() && test->getRHS()->isEvaluatable(context) ? nullptr : "inner loop";
  }
  if (const auto *repeated = dyn_cast<DoStmt>(node); repeated && repeated->getCond()->isEvaluatable(context))
    return nullptr;
  if (isa<WhileStmt, DoStmt>(node)) return "inner loop";
  // These call the library wherever the plain formula gives a NaN.
  const bool isChecked = context.getLangOpts().getComplexRange() != LangOptions::CX_Basic;
  return isChecked && multipliesComplexNumbers(node) ? "product or quotient of complex numbers" : nullptr;
}

} // namespace loopweave::ast
