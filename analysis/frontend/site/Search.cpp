#include "analysis/frontend/site/Search.h"

#include "analysis/frontend/site/Annotations.h"
#include "analysis/frontend/syntax/Tree.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <clang/ASTMatchers/ASTMatchers.h>
#include <llvm/ADT/SetVector.h>

using namespace clang;
using namespace clang::ast_matchers;

namespace loopweave::sites {
namespace {

class HasOurPragma : public ast_matchers::internal::SingleNodeMatcherInterface<Stmt> {
  bool matchesNode(const Stmt &statement) const override { return !annotationsOn(&statement).empty(); }
};

class Collector : public MatchFinder::MatchCallback {
public:
  llvm::SetVector<const FunctionDecl *> functions;

  void run(const MatchFinder::MatchResult &result) override {
    if (const auto *function = result.Nodes.getNodeAs<FunctionDecl>("function")) add(function);
    if (const auto *lambda = result.Nodes.getNodeAs<LambdaExpr>("lambda")) add(*lambda);
  }

private:
  void add(const FunctionDecl *function) {
    if (!function->doesThisDeclarationHaveABody() || !functions.insert(function)) return;
    for (const Stmt *node : Tree(*function).nodes)
      if (const auto *lambda = dyn_cast<LambdaExpr>(node)) add(*lambda);
  }

  /// No traversal reaches the instantiations of a generic lambda.
  void add(const LambdaExpr &lambda) {
    add(lambda.getCallOperator());
    if (const FunctionTemplateDecl *generic = lambda.getDependentCallOperator())
      for (const FunctionDecl *instantiation : generic->specializations()) add(instantiation);
  }
};

std::vector<const FunctionDecl *> functionsWhose(const StatementMatcher &body, ASTContext &context,
                                                 bool systemHeaders) {
  std::vector<Decl *> scope;
  for (Decl *declared : context.getTranslationUnitDecl()->noload_decls())
    if (systemHeaders || !context.getSourceManager().isInSystemHeader(declared->getLocation()))
      scope.push_back(declared);

  Collector collector;
  MatchFinder finder;
  finder.addMatcher(functionDecl(hasBody(body)).bind("function"), &collector);
  finder.addMatcher(lambdaExpr(body).bind("lambda"), &collector);

  const std::vector<Decl *> everything(context.getTraversalScope().begin(), context.getTraversalScope().end());
  context.setTraversalScope(scope);
  finder.matchAST(context);
  context.setTraversalScope(everything);
  return {collector.functions.begin(), collector.functions.end()};
}

} // namespace

std::vector<const FunctionDecl *> annotatedFunctions(ASTContext &context, bool systemHeaders) {
  return functionsWhose(stmt(hasDescendant(stmt(StatementMatcher(new HasOurPragma)))), context, systemHeaders);
}

std::vector<const FunctionDecl *> definedFunctions(ASTContext &context) {
  return functionsWhose(stmt(), context, false);
}

} // namespace loopweave::sites
