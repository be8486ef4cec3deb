#include "analysis/frontend/site/Frequency.h"

#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Trips.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::sites {
namespace {

/// The statement takes another piece of the data in each iteration: it names the counter, or a local that follows it.
bool followsCounter(const Tree &tree, const Stmt *loop, const Stmt *statement) {
  std::set<const VarDecl *> following = {isForLoop(loop) ? counterOf(loop) : nullptr};
  const auto follows = [&](const Stmt *code) {
    return llvm::any_of(variablesIn(code), [&](const VarDecl *each) { return following.contains(each); });
  };
  for (const Stmt *node : tree.within(loop)) {
    if (const auto *assignment = dyn_cast<BinaryOperator>(node);
        assignment && assignment->getOpcode() == BO_Assign && follows(assignment->getRHS()))
      following.insert(variableOf(assignment->getLHS()));
    if (const auto *declarations = dyn_cast<DeclStmt>(node); declarations && follows(declarations))
      for (const Decl *declared : declarations->decls()) following.insert(dyn_cast<VarDecl>(declared));
  }
  return follows(statement);
}

std::string pointerTo(QualType function) { return "*" + function.getCanonicalType().getAsString(); }

} // namespace

std::string nameOf(const FunctionDecl *function) {
  while (isLambdaCallOperator(function) && isa_and_nonnull<FunctionDecl>(function->getParentFunctionOrMethod()))
    function = cast<FunctionDecl>(function->getParentFunctionOrMethod());
  std::string name = function->getNameAsString();
  if (const auto *owner = dyn_cast<CXXRecordDecl>(function->getDeclContext()); owner && owner->getIdentifier())
    name.insert(0, owner->getName().str() + "::");
  return name;
}

double timesPerCall(const Tree &tree, const Stmt *statement) {
  // The cost model takes each piece to be as large as the whole, so a loop over pieces adds little.
  constexpr double Steps = 30, Pieces = 1.5, Branch = 0.7;
  double times = 1;
  const Stmt *inner = statement;
  for (const Stmt *around : tree.ancestors(statement)) {
    if (isLoop(around)) {
      const double guess = followsCounter(tree, around, statement) ? Pieces : Steps;
      const auto *once = dyn_cast<DoStmt>(around); // As in a macro.
      if (!once || !once->getCond()->isIntegerConstantExpr(tree.context))
        times *= std::min(guess, static_cast<double>(progressionOf(tree.context, around).trips.value_or(Steps)));
    }
    if (const auto *choice = dyn_cast<IfStmt>(around);
        (choice && inner != choice->getCond()) || isa<SwitchStmt>(around))
      times *= Branch;
    inner = around;
  }
  return times;
}

std::map<std::pair<std::string, std::string>, double> callsIn(const Tree &tree) {
  std::map<std::pair<std::string, std::string>, double> calls;
  const std::string caller = nameOf(&tree.function);
  const auto isUsers = [&](const FunctionDecl *function) {
    return function && !isLambdaCallOperator(function) &&
           !tree.context.getSourceManager().isInSystemHeader(function->getLocation());
  };
  std::set<const Stmt *> callees;
  for (const Stmt *node : tree.nodes)
    if (const auto *call = dyn_cast<CallExpr>(node)) {
      const FunctionDecl *callee = call->getDirectCallee();
      const QualType type = call->getCallee()->getType();
      if (callee) callees.insert(call->getCallee()->IgnoreParenImpCasts());
      if (isUsers(callee) || (!callee && type->isFunctionPointerType()))
        calls[{caller, callee ? nameOf(callee) : pointerTo(type->getPointeeType())}] += timesPerCall(tree, node);
    } else if (const auto *made = dyn_cast<CXXConstructExpr>(node); made && isUsers(made->getConstructor())) {
      calls[{caller, nameOf(made->getConstructor())}] += timesPerCall(tree, node);
    } else if (const auto *name = dyn_cast<DeclRefExpr>(node); name && !callees.contains(name)) {
      if (const auto *taken = dyn_cast<FunctionDecl>(name->getDecl()); isUsers(taken))
        calls[{pointerTo(taken->getType()), nameOf(taken)}] = 1;
    }
  if (const auto *method = dyn_cast<CXXMethodDecl>(&tree.function))
    for (const CXXMethodDecl *overridden : method->overridden_methods()) calls[{nameOf(overridden), caller}] = 1;
  return calls;
}

} // namespace loopweave::sites
