#include "analysis/frontend/walk/text/Syntax.h"

#include "analysis/frontend/syntax/RegionSyntax.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// Follows an lvalue down to the variable that holds it, through members and the subscripts of true arrays.
const DeclRefExpr *holderOf(const Expr *lvalue) {
  while (true) {
    lvalue = lvalue->IgnoreParens();
    const auto *member = dyn_cast<MemberExpr>(lvalue);
    const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue);
    if (member && !member->isArrow())
      lvalue = member->getBase();
    else if (subscript && subscript->getBase()->IgnoreImpCasts()->getType()->isArrayType())
      lvalue = subscript->getBase()->IgnoreImpCasts();
    else
      return dyn_cast<DeclRefExpr>(lvalue);
  }
}

/// The type that a node casts `const` away from, or null.
QualType unprotectedBy(const Stmt *node) {
  const auto objectOf = [](const Expr *value) {
    const QualType type = value->getType();
    return value->isPRValue() && type->isPointerType() ? type->getPointeeType() : type;
  };
  const auto *cast = dyn_cast<ExplicitCastExpr>(node);
  if (!cast || !(cast->isGLValue() || cast->getType()->isPointerType()) || objectOf(cast).isConstQualified()) return {};
  const QualType from = objectOf(cast->getSubExprAsWritten());
  return from.isConstQualified() ? from.getCanonicalType() : QualType();
}

/// Whether the user's function, or one that it calls, casts `const` away.
bool castsConstAway(const FunctionDecl *function, std::set<const FunctionDecl *> &seen) {
  if (!function || !seen.insert(function).second ||
      function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation()))
    return false;
  return findNode(function->getBody(), [&](const Stmt *node) {
    const auto *call = dyn_cast<CallExpr>(node);
    return call ? castsConstAway(call->getDirectCallee(), seen) : !unprotectedBy(node).isNull();
  });
}

} // namespace

std::optional<IntegerType> integerType(const ASTContext &context, QualType type) {
  if (!type->isIntegralOrEnumerationType() || context.getIntWidth(type) > 64) return std::nullopt;
  return IntegerType{type.getCanonicalType().getUnqualifiedType().getAsString(context.getPrintingPolicy()),
                     static_cast<int>(context.getIntWidth(type)), type->isSignedIntegerOrEnumerationType()};
}

void forEachNode(const Stmt *statement, const std::function<bool(const Stmt *)> &visit) {
  if (!statement || !visit(statement)) return;
  if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement)) {
    if (directive->hasAssociatedStmt()) forEachNode(directive->getRawStmt(), visit);
    return;
  }
  for (const Stmt *child : hiddenChildrenOf(statement)) forEachNode(child, visit);
  for (const Stmt *child : statement->children()) forEachNode(child, visit);
}

const Stmt *findNode(const Stmt *statement, const std::function<bool(const Stmt *)> &test) {
  const Stmt *found = nullptr;
  forEachNode(statement, [&](const Stmt *node) {
    if (!found && test(node)) found = node;
    return !found && !isa<LambdaExpr>(node);
  });
  return found;
}

const Stmt *unwrap(const Stmt *statement) {
  statement = skipPragmas(statement);
  if (const auto *attributed = dyn_cast<AttributedStmt>(statement)) return unwrap(attributed->getSubStmt());
  if (const auto *canonical = dyn_cast<OMPCanonicalLoop>(statement)) return unwrap(canonical->getLoopStmt());
  return statement;
}

bool isForLoop(const Stmt *statement) { return isa<ForStmt, CXXForRangeStmt>(statement); }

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

const VarDecl *variableOf(const Stmt *node) {
  const auto *expression = dyn_cast_or_null<Expr>(node);
  const auto *reference = expression ? dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
  return reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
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

std::set<const VarDecl *> variablesIn(const Stmt *statement) {
  std::set<const VarDecl *> variables;
  forEachNode(statement, [&](const Stmt *node) {
    if (isa<DeclRefExpr>(node) && variableOf(node)) variables.insert(variableOf(node));
    return true;
  });
  return variables;
}

std::set<const VarDecl *> modifiedIn(const Stmt *statement, const Stmt *until) {
  bool reached = false;
  std::set<const DeclRefExpr *> reads;
  std::set<const Expr *> unprotected; // Arguments that the callee may change although they are const there.
  std::set<const VarDecl *> modified;
  const std::function<void(const Expr *)> markRead = [&](const Expr *lvalue) {
    if (const auto *choice = dyn_cast<ConditionalOperator>(lvalue->IgnoreParens())) {
      markRead(choice->getTrueExpr());
      markRead(choice->getFalseExpr());
    }
    reads.insert(holderOf(lvalue));
  };
  std::vector<QualType> exposed; // The statement itself may change what has one of these types.
  forEachNode(statement, [&](const Stmt *node) {
    if (const QualType type = unprotectedBy(node); !type.isNull()) exposed.push_back(type);
    return true;
  });
  forEachNode(statement, [&](const Stmt *node) {
    reached |= node == until;
    if (reached) return false;
    if (const auto *call = dyn_cast<CallExpr>(node)) {
      if (std::set<const FunctionDecl *> seen; castsConstAway(call->getDirectCallee(), seen)) {
        unprotected.insert(call->arg_begin(), call->arg_end());
        if (const auto *member = dyn_cast<CXXMemberCallExpr>(call))
          unprotected.insert(member->getImplicitObjectArgument());
      }
    } else if (const auto *cast = dyn_cast<CastExpr>(node)) {
      const CastKind kind = cast->getCastKind();
      const CXXRecordDecl *record = cast->getType()->getAsCXXRecordDecl();
      const bool isProtected = cast->getType().isConstQualified() && !unprotected.contains(cast) &&
                               !llvm::is_contained(exposed, cast->getType().getCanonicalType()) &&
                               !(record && record->hasDefinition() && record->hasMutableFields());
      if (kind == CK_LValueToRValue || kind == CK_ToVoid || (kind == CK_NoOp && isProtected))
        markRead(cast->getSubExpr());
    } else if (const auto *range = dyn_cast<CXXForRangeStmt>(node)) {
      if (knownAs(range->getRangeInit()->getType()) == Known::Span) markRead(range->getRangeInit());
    } else if (const auto *lambda = dyn_cast<LambdaExpr>(node)) {
      // Its body shows what it does with its captures.
      for (const auto &[capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits()))
        if (value && !lambda->isInitCapture(&capture)) markRead(value);
    } else if (const auto *reference = dyn_cast<DeclRefExpr>(node)) {
      const VarDecl *variable = variableOf(reference);
      if (variable && !reads.contains(reference) && reference->isNonOdrUse() != NOUR_Unevaluated &&
          !variable->getType().isConstant(variable->getASTContext()))
        modified.insert(variable);
    }
    return true;
  });
  return modified;
}

const FieldDecl *captureOf(const FunctionDecl &function, const VarDecl *variable) {
  if (!isLambdaCallOperator(&function)) return nullptr;
  llvm::DenseMap<const ValueDecl *, FieldDecl *> fields;
  FieldDecl *self = nullptr;
  cast<CXXMethodDecl>(function).getParent()->getCaptureFields(fields, self);
  return variable ? fields.lookup(variable) : self;
}

std::string nameOfLoop(const VarDecl &counter) {
  const auto *group = dyn_cast<DecompositionDecl>(&counter);
  return group && !group->bindings().empty() ? group->bindings()[0]->getNameAsString() : counter.getNameAsString();
}

const VarDecl *counterOf(const Stmt *loop) {
  if (const auto *range = dyn_cast<CXXForRangeStmt>(loop)) return range->getLoopVariable();
  const auto *header = dyn_cast<ForStmt>(loop);
  if (!header) return nullptr;
  std::set<const VarDecl *> stepped = modifiedIn(header->getInc());
  if (stepped.empty()) stepped = modifiedIn(header->getCond());
  return variableOf(findNode(header->getCond(), [&](const Stmt *node) { return stepped.contains(variableOf(node)); }));
}

} // namespace loopweave::walk
