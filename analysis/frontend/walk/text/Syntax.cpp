#include "analysis/frontend/walk/text/Syntax.h"

#include "analysis/frontend/syntax/RegionSyntax.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace loopweave::walk {

std::optional<IntegerType> integerType(const ASTContext &context, QualType type) {
  if (!type->isIntegralOrEnumerationType() || context.getIntWidth(type) > 64) return std::nullopt;
  return IntegerType{type.getCanonicalType().getUnqualifiedType().getAsString(context.getPrintingPolicy()),
                     static_cast<int>(context.getIntWidth(type)), type->isSignedIntegerOrEnumerationType()};
}

const Stmt *unwrap(const Stmt *statement) {
  statement = skipPragmas(statement);
  if (const auto *attributed = dyn_cast<AttributedStmt>(statement)) return unwrap(attributed->getSubStmt());
  if (const auto *canonical = dyn_cast<OMPCanonicalLoop>(statement)) return unwrap(canonical->getLoopStmt());
  return statement;
}

const Stmt *findJump(const Stmt *statement, Stmt::StmtClass kind) {
  const Stmt *found = nullptr;
  forEachNode(statement, [&](const Stmt *node) {
    if (!found && node->getStmtClass() == kind) found = node;
    return !isForLoop(node) && !isa<WhileStmt, DoStmt, LambdaExpr>(node) &&
           !(isa<SwitchStmt>(node) && kind == Stmt::BreakStmtClass);
  });
  return found;
}

const Stmt *findGotoOut(const Stmt *statement) {
  return findNode(statement, [&](const Stmt *node) {
    const auto *jump = dyn_cast<GotoStmt>(node);
    return jump && !findNode(statement, [&](const Stmt *other) { return other == jump->getLabel()->getStmt(); });
  });
}

const Stmt *findWildGoto(const Stmt *statement) {
  std::set<const Stmt *> tame;
  return findNode(statement, [&](const Stmt *node) {
    if (const auto *block = dyn_cast<CompoundStmt>(node)) {
      std::set<const Stmt *> ahead;
      for (const Stmt *child : llvm::reverse(block->body())) {
        if (!ahead.empty())
          forEachNode(child, [&](const Stmt *below) {
            const auto *jump = dyn_cast<GotoStmt>(below);
            if (jump && ahead.contains(jump->getLabel()->getStmt())) tame.insert(jump);
            return true;
          });
        for (; isa<LabelStmt>(child); child = cast<LabelStmt>(child)->getSubStmt()) ahead.insert(child);
      }
    }
    return isa<GotoStmt, IndirectGotoStmt>(node) && !tame.contains(node);
  });
}

bool mayNotRun(const Stmt *node) {
  const auto *binary = dyn_cast<BinaryOperator>(node);
  return isa<AbstractConditionalOperator, StmtExpr, LambdaExpr, UnaryExprOrTypeTraitExpr, InitListExpr>(node) ||
         (binary && (binary->isLogicalOp() || binary->isCommaOp()));
}

const CallExpr *discardedCall(const Stmt *statement) {
  const Expr *expression = isa<Expr>(statement) ? cast<Expr>(statement)->IgnoreImplicit()->IgnoreParens() : nullptr;
  const auto *toVoid = dyn_cast_or_null<CastExpr>(expression);
  return toVoid && toVoid->getCastKind() == CK_ToVoid ? discardedCall(toVoid->getSubExpr())
                                                      : dyn_cast_or_null<CallExpr>(expression);
}

bool isConvertedFor(const Expr *argument, const FunctionDecl &callee) {
  const auto objectOf = [](const Expr *value) {
    const QualType type = value->getType().getCanonicalType();
    return value->isPRValue() && type->isPointerType() ? type->getPointeeType() : type;
  };
  const Expr *written = argument->IgnoreParenImpCasts();
  const QualType wanted = objectOf(argument), given = argument->isGLValue() || !written->getType()->isPointerType()
                                                          ? written->getType().getCanonicalType()
                                                          : written->getType()->getPointeeType().getCanonicalType();
  if (wanted == given) return false;
  const auto mayPickByConst = [](const Stmt *node) {
    const auto *made = dyn_cast<CXXConstructExpr>(node);
    return (isa<CallExpr>(node) || (made && !made->getConstructor()->isTrivial())) && roleOf(node) == Role::None;
  };
  return wanted.getUnqualifiedType() != given.getUnqualifiedType() || findNode(callee.getBody(), mayPickByConst);
}

bool isConvertedByClass(const Expr *value) {
  const auto *method = dyn_cast<CXXMemberCallExpr>(value->IgnoreImplicit());
  const auto *conversion = method ? dyn_cast_or_null<CXXConversionDecl>(method->getMethodDecl()) : nullptr;
  const auto *made = dyn_cast<CXXConstructExpr>(value->IgnoreImplicit());
  return (conversion && !conversion->isExplicit()) ||
         (made && made->getParenOrBraceRange().isInvalid() && !made->getConstructor()->isCopyOrMoveConstructor());
}

bool stopsExceptions(const FunctionDecl &function, Sema &sema) {
  const auto *type = function.getType()->getAs<FunctionProtoType>();
  return sema.getLangOpts().CXXExceptions && type && !isUnresolvedExceptionSpec(type->getExceptionSpecType()) &&
         type->isNothrow() && sema.canThrow(function.getBody()) != CT_Cannot;
}

const FieldDecl *captureOf(const FunctionDecl &function, const VarDecl *variable) {
  if (!isLambdaCallOperator(&function)) return nullptr;
  llvm::DenseMap<const ValueDecl *, FieldDecl *> fields;
  FieldDecl *self = nullptr;
  cast<CXXMethodDecl>(function).getParent()->getCaptureFields(fields, self);
  return variable ? fields.lookup(variable) : self;
}

} // namespace loopweave::walk
