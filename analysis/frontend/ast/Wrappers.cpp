#include "analysis/frontend/ast/Wrappers.h"

#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/ast/Traversal.h"

#include <clang/AST/ASTContext.h>

using namespace clang;

namespace loopweave::ast {
namespace {

using Code = llvm::ArrayRef<const Stmt *>;
using IsPointer = llvm::function_ref<bool(const Expr *)>;

/// Those of a block, or else the statement alone.
std::vector<const Stmt *> statementsOf(const Stmt *code) {
  const auto *block = dyn_cast<CompoundStmt>(code);
  return block ? std::vector<const Stmt *>(block->body_begin(), block->body_end()) : std::vector{code};
}

/// Null unless each call runs this body.
const FunctionDecl *definitionOf(const FunctionDecl *function) {
  const FunctionDecl *definition = nullptr;
  const bool isPlain = function && function->hasBody(definition) && !function->isWeak() && !function->isVariadic() &&
                       !function->isCXXInstanceMember() && isa<CompoundStmt>(definition->getBody());
  return isPlain ? definition : nullptr;
}

bool hasRole(const Stmt *code, Role role) {
  const auto *call = isa<Expr>(code) ? dyn_cast<CallExpr>(cast<Expr>(code)->IgnoreParenCasts()) : nullptr;
  const LibraryFunction *row = call ? libraryFunction(call->getDirectCallee()) : nullptr;
  return row && row->role == role;
}

/// `if (!p)` or `if (p == NULL)`, or with `isNull` false their opposites, with no `else`.
const IfStmt *asTestOf(const Stmt *code, ASTContext &context, IsPointer isPointer, bool isNull) {
  const auto *choice = dyn_cast<IfStmt>(code);
  if (!choice || choice->getElse() || choice->getInit() || choice->isConsteval()) return nullptr;
  return tellsNull(context, choice->getCond(), isPointer, isNull) ? choice : nullptr;
}

struct Allocator {
  const CallExpr *allocation = nullptr;
  bool doesMore = false;
};

Allocator allocatorOf(const FunctionDecl *function) {
  function = function && function->getReturnType()->isPointerType() ? definitionOf(function) : nullptr;
  const std::vector<const Stmt *> code = function ? statementsOf(function->getBody()) : std::vector<const Stmt *>();
  const auto *exit = code.empty() ? nullptr : dyn_cast<ReturnStmt>(code.back());
  if (!exit || !exit->getRetValue()) return {};
  const Expr *value = exit->getRetValue()->IgnoreParenCasts();
  const VarDecl *result = variableOf(value);
  if (result && (!result->isLocalVarDecl() || !result->hasLocalStorage() || !result->hasInit() || result->hasAttrs()))
    return {};
  if (result) value = result->getInit()->IgnoreParenCasts();
  if (!hasRole(value, Role::Allocate)) return {};

  ASTContext &context = function->getASTContext();
  const auto isResult = [&](const Stmt *node) { return result && variableOf(node) == result; };
  const auto isNumber = [](const ParmVarDecl *each) { return each->getType()->isIntegerType(); };
  const auto hasEffects = [&](const Expr *each) { return each->HasSideEffects(context); };
  Allocator found{cast<CallExpr>(value), !llvm::all_of(function->parameters(), isNumber) ||
                                             llvm::any_of(cast<CallExpr>(value)->arguments(), hasEffects)};
  for (const Stmt *each : Code(code).drop_back()) {
    const auto *declared = dyn_cast<DeclStmt>(each);
    if (findNode(each, llvm::IsaPred<LabelStmt>)) return {};
    if (declared && declared->isSingleDecl() && declared->getSingleDecl() == result) continue;
    const IfStmt *failure = asTestOf(each, context, isResult, true);
    if (findNode(each, llvm::IsaPred<ReturnStmt>) || (!failure && variablesIn(each).contains(result))) return {};
    // It may try again.
    if (failure && variablesIn(failure->getThen()).contains(result)) return {};
    found.doesMore |= !failure;
  }
  return found;
}

/// `free(p);` and, if it `clears`, `p = NULL;`. Both may stand under `if (p)`.
bool releases(const Stmt *body, ASTContext &context, IsPointer isPointer, bool clears) {
  const std::vector<const Stmt *> code = statementsOf(body);
  if (const IfStmt *test = code.size() == 1 ? asTestOf(code[0], context, isPointer, false) : nullptr)
    return releases(test->getThen(), context, isPointer, clears);
  if (code.size() != (clears ? 2 : 1) || !hasRole(code[0], Role::Free) ||
      !isPointer(cast<CallExpr>(cast<Expr>(code[0])->IgnoreParenCasts())->getArg(0)->IgnoreParenCasts()))
    return false;
  const auto *store = dyn_cast<BinaryOperator>(code.back());
  return !clears || (store && store->getOpcode() == BO_Assign && isPointer(store->getLHS()->IgnoreParens()) &&
                     isNullPointer(context, store->getRHS()));
}

/// The definition of a function that takes one argument and returns nothing.
const FunctionDecl *asProcedure(const FunctionDecl *function) {
  return function && function->param_size() == 1 && function->getReturnType()->isVoidType() ? definitionOf(function)
                                                                                            : nullptr;
}

} // namespace

bool isNullPointer(ASTContext &context, const Expr *value) {
  return value->IgnoreParenCasts()->isNullPointerConstant(context, Expr::NPC_ValueDependentIsNotNull);
}

bool tellsNull(ASTContext &context, const Expr *condition, IsPointer isPointer, bool wanted) {
  condition = condition->IgnoreParenCasts();
  if (const auto *unary = dyn_cast<UnaryOperator>(condition); unary && unary->getOpcode() == UO_LNot)
    return tellsNull(context, unary->getSubExpr(), isPointer, !wanted);
  const auto *binary = dyn_cast<BinaryOperator>(condition);
  if (!binary || !binary->isEqualityOp()) return !wanted && isPointer(condition);
  const bool isLeft = isNullPointer(context, binary->getLHS());
  return (isLeft || isNullPointer(context, binary->getRHS())) &&
         tellsNull(context, isLeft ? binary->getRHS() : binary->getLHS(), isPointer,
                   wanted == (binary->getOpcode() == BO_NE));
}

const CallExpr *allocationReturnedBy(const FunctionDecl *function) { return allocatorOf(function).allocation; }

bool onlyAllocates(const FunctionDecl *function) {
  const Allocator found = allocatorOf(function);
  return found.allocation && !found.doesMore;
}

bool onlyFrees(const FunctionDecl *function) {
  function = asProcedure(function);
  const auto isArgument = [&](const Expr *each) { return variableOf(each) == function->getParamDecl(0); };
  return function && function->getParamDecl(0)->getType()->isPointerType() &&
         releases(function->getBody(), function->getASTContext(), isArgument, false);
}

const VarDecl *pointerClearedBy(const Stmt *call) {
  const auto *made = dyn_cast_or_null<CallExpr>(call);
  const FunctionDecl *function = made && made->getNumArgs() == 1 ? asProcedure(made->getDirectCallee()) : nullptr;
  if (!function) return nullptr;
  const ParmVarDecl *parameter = function->getParamDecl(0);
  // What is inside the operator that a pointer to the variable needs, and a reference to it does not.
  const auto inside = [&](const Expr *each, UnaryOperatorKind kind) -> const VarDecl * {
    if (parameter->getType()->isReferenceType()) return variableOf(each);
    const auto *unary = dyn_cast<UnaryOperator>(each->IgnoreParenCasts());
    return unary && unary->getOpcode() == kind ? variableOf(unary->getSubExpr()) : nullptr;
  };
  const VarDecl *variable = inside(made->getArg(0), UO_AddrOf);
  const auto isPointer = [&](const Expr *each) { return inside(each, UO_Deref) == parameter; };
  return variable && variable->getType()->isPointerType() &&
                 releases(function->getBody(), function->getASTContext(), isPointer, true)
             ? variable
             : nullptr;
}

} // namespace loopweave::ast
