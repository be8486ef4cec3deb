// Visits each function body that is compiled: those of instantiations and of lambdas too.
#pragma once

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

namespace loopweave::output {

class BodyVisitor : public clang::DynamicRecursiveASTVisitor {
public:
  BodyVisitor() { ShouldVisitTemplateInstantiations = true; }

  virtual void visitBody(const clang::FunctionDecl &function) = 0;

  bool VisitFunctionDecl(clang::FunctionDecl *function) final {
    if (function->doesThisDeclarationHaveABody() && !function->isDependentContext() && function->getBody())
      visitBody(*function);
    return true;
  }

  bool VisitLambdaExpr(clang::LambdaExpr *lambda) override {
    if (const clang::FunctionTemplateDecl *generic = lambda->getDependentCallOperator())
      for (clang::FunctionDecl *instantiation : generic->specializations()) {
        VisitFunctionDecl(instantiation);
        TraverseStmt(instantiation->getBody());
      }
    return VisitFunctionDecl(lambda->getCallOperator());
  }
};

} // namespace loopweave::output
