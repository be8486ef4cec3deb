#include "analysis/frontend/walk/values/Constancy.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/ast/Uses.h"
#include "analysis/frontend/ast/Wrappers.h"
#include "analysis/frontend/syntax/Tree.h"

using namespace clang;

namespace loopweave::walk {

static bool declares(const Stmt *node, const VarDecl &variable) {
  return isa<DeclStmt>(node) && llvm::is_contained(cast<DeclStmt>(node)->decls(), &variable);
}

Constancy::Constancy(const RegionSyntax &syntax) : syntax(syntax), context(syntax.function->getASTContext()) {
  for (const Stmt *statement : syntax.statements) modifiedInRegion.merge(modifiedIn(statement));
  const auto isFixed = [&](const VarDecl *each) { return !modifiedInRegion.contains(each) && isNeverModified(*each); };
  for (const auto &[statement, lines] : syntax.pragmas) {
    if (statement && llvm::none_of(syntax.statements, [&](const Stmt *top) { return unwrap(top) == statement; }))
      continue;
    for (const PragmaSyntax &line : lines)
      for (const Directive &directive : line.directives)
        if (const Expr *condition =
                directive.name == "assume" ? line.operands.at(directive.arguments.front().text) : nullptr;
            condition && llvm::all_of(variablesIn(condition), isFixed))
          addAssumedValues(condition);
  }
}

void Constancy::addAssumedValues(const Expr *condition) {
  const auto *test = dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts());
  if (test && test->getOpcode() == BO_LAnd) return addAssumedValues(test->getLHS()), addAssumedValues(test->getRHS());
  const VarDecl *variable = test && test->getOpcode() == BO_EQ ? variableOf(test->getLHS()) : nullptr;
  if (!variable || !variable->hasLocalStorage() || !variable->getType()->isIntegerType()) return;
  if (const auto value = test->getRHS()->getIntegerConstantExpr(context); value && value->isIntN(15))
    assumedValues.emplace(variable, value->getExtValue());
}

bool Constancy::isNeverModified(const VarDecl &variable) {
  if (variable.getType().isVolatileQualified()) return false;
  if (variable.getType().isConstant(context)) return !hasMutableMembers(innermostOf(variable.getType()));
  const DeclContext *function = variable.getParentFunctionOrMethod();
  while (function && isa<CapturedDecl>(function)) function = function->getParent();
  if (!function || variable.hasExternalStorage()) return false;
  const auto [known, isNew] = modifiedByFunction.try_emplace(function);
  if (isNew) known->second = modifiedIn(cast<Decl>(function)->getBody());
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function); constructor && isNew)
    for (const CXXCtorInitializer *each : constructor->inits()) known->second.merge(modifiedIn(each->getInit()));
  const auto hasMethods = [](const Decl *declared) {
    return isa<CXXRecordDecl>(declared) && !cast<CXXRecordDecl>(declared)->isLambda();
  };
  return !known->second.contains(&variable) && !keepsOwnAddress(variable.getType()) &&
         (variable.hasLocalStorage() || llvm::none_of(function->decls(), hasMethods));
}

bool Constancy::isOnlyCleared(const VarDecl &pointer) {
  if (isNeverModified(pointer)) return true;
  const auto *function = dyn_cast_or_null<FunctionDecl>(pointer.getParentFunctionOrMethod());
  const auto isHome = [&](const Stmt *node) {
    return isa<CompoundStmt>(node) &&
           llvm::any_of(node->children(), [&](const Stmt *each) { return declares(each, pointer); });
  };
  const auto *block = function ? cast_or_null<CompoundStmt>(findNode(function->getBody(), isHome)) : nullptr;
  if (!block) return false;
  for (const Stmt *each : llvm::reverse(block->body()))
    if (variablesIn(each).contains(&pointer))
      return pointerClearedBy(each) == &pointer && !modifiedIn(block, each).contains(&pointer);
  return false;
}

bool Constancy::isOnlyNamed(const VarDecl &variable) {
  if (isNeverModified(variable)) return true;
  const DeclContext *function = variable.getParentFunctionOrMethod();
  if (!function || !variable.hasLocalStorage() || variable.getType()->isReferenceType()) return false;
  // A lambda outside any function has no such context.
  const Decl *owner = cast<Decl>(function)->getNonClosureContext();
  const CodeTree &tree = CodeTree::of(owner ? *owner : *cast<Decl>(function));
  return llvm::all_of(usesOf(tree, variable, false), [&](const VariableUse &use) {
    const auto runsElsewhere = [&](const Stmt *around) {
      return isa<LambdaExpr>(around) && !cast<LambdaExpr>(around)->getLambdaClass()->Encloses(function);
    };
    return use.onlyLooks() || use.madeConst ||
           (directUseBy(use.operation) && use.kind != VariableUse::Kind::Escape &&
            variableOf(directUseBy(use.operation)->lvalue) == &variable &&
            llvm::none_of(tree.ancestors(use.reference), runsElsewhere));
  });
}

bool Constancy::isFixedStatic(const VarDecl &variable) {
  const auto mayVary = [&](const Stmt *node) {
    const VarDecl *named = isa<DeclRefExpr>(node) ? variableOf(node) : nullptr;
    const FunctionDecl *callee = isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
    if (named) return named == &variable || named->hasLocalStorage() || !isFixedStatic(*named);
    const bool isMath = callee && (isPureMath(*callee) || (callee->isInStdNamespace() && callee->isConstexpr()));
    return isa<CallExpr, CXXConstructExpr, CXXThisExpr, CXXNewExpr, LambdaExpr>(node) && !isMath;
  };
  const VarDecl *defined = nullptr;
  const Expr *value = variable.getAnyInitializer(defined);
  return isNeverModified(variable) && (!value ||
                                       (!value->isValueDependent() &&
                                        value->isConstantInitializer(context, variable.getType()->isReferenceType())) ||
                                       defined->hasConstantInitialization() || !findNode(value, mayVary));
}

bool Constancy::isUntouched(const VarDecl &variable, const Variable &lifetime) const {
  if (!lifetime.isLocal || lifetime.repeated) return false;
  if (!modifiedBeforeRegion)
    modifiedBeforeRegion = modifiedIn(syntax.function->getBody(), unwrap(syntax.statements.front()));
  return !modifiedBeforeRegion->contains(&variable);
}

bool Constancy::isReplacedAroundRegion(const VarDecl &variable) const {
  if (!constructsAround) constructsAround = directivesAround(*syntax.function, syntax.statements.front());
  return llvm::any_of(*constructsAround, [&](const OMPExecutableDirective *directive) {
    return mayReplace(*directive, variable) &&
           !findNode(directive, [&](const Stmt *node) { return declares(node, variable); });
  });
}

bool Constancy::keepsBuffer(const VarDecl &variable) const {
  const Known known = knownAs(variable.getType());
  if ((known != Known::Vector && known != Known::Smart) || !variable.hasLocalStorage() ||
      variable.getDeclContext() != syntax.function)
    return false;
  return llvm::all_of(usesOf(CodeTree::of(*syntax.function), variable, true), [&](const VariableUse &use) {
    return use.isOfElements || use.onlyLooks() || (use.madeConst && known == Known::Vector) ||
           (known == Known::Smart && llvm::is_contained({"operator[]", "get"}, libraryName(use.operation)));
  });
}

} // namespace loopweave::walk
