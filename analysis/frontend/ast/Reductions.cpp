#include "analysis/frontend/ast/Reductions.h"

#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/ast/Matching.h"
#include "analysis/frontend/ast/Mutations.h"
#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Uses.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace loopweave::ast {
namespace {

const Expr *bare(const Expr *expression) { return expression->IgnoreUnlessSpelledInSource()->IgnoreParenImpCasts(); }

Reduction reductionFor(BinaryOperatorKind kind) {
  switch (kind) {
  case BO_Add:
  case BO_Sub: return Reduction::Add;
  case BO_Mul: return Reduction::Multiply;
  case BO_And: return Reduction::And;
  case BO_Or: return Reduction::Or;
  case BO_Xor: return Reduction::Xor;
  case BO_LAnd: return Reduction::LogicalAnd;
  case BO_LOr: return Reduction::LogicalOr;
  default: return Reduction::None;
  }
}

/// It is a `bool`, or a local that only ever gets 0 or 1. Combining partial results would turn any other value into 1.
bool holdsTruthValues(const Expr *lvalue) {
  if (lvalue->getType()->isBooleanType()) return true;
  const VarDecl *variable = variableOf(lvalue);
  if (!variable || !variable->isLocalVarDecl() || !variable->getType()->isIntegerType()) return false;
  const auto isTruth = [&](const Expr *value) {
    const auto number = value->getIntegerConstantExpr(variable->getASTContext());
    return number ? *number == 0 || *number == 1 : value->IgnoreParenImpCasts()->isKnownToHaveBooleanValue();
  };
  const CodeTree &tree = CodeTree::of(*cast<Decl>(variable->getDeclContext()));
  const auto keepsTruth = [&](const VariableUse &use) {
    return !tree.isInLambda(use.reference) &&
           (use.onlyLooks() || (use.kind == VariableUse::Kind::Write &&
                                variableOf(cast<BinaryOperator>(use.operation)->getLHS()) == variable &&
                                isTruth(cast<BinaryOperator>(use.operation)->getRHS())));
  };
  const auto sumsIt = [&](const Stmt *node) {
    const auto *directive = dyn_cast<OMPExecutableDirective>(node);
    return directive &&
           llvm::any_of(directive->getClausesOfKind<OMPReductionClause>(), [&](const OMPReductionClause *clause) {
             return llvm::is_contained(llvm::map_range(clause->varlist(), variableOf), variable) &&
                    !llvm::is_contained({"operator||", "operator&&", "operator|", "operator&", "min", "max"},
                                        clause->getNameInfo().getAsString());
           });
  };
  return (!variable->hasInit() || isTruth(variable->getInit())) &&
         llvm::all_of(usesOf(tree, *variable, false), keepsTruth) && llvm::none_of(tree.nodes, sumsIt);
}

/// A flag's partial results are combined with the value that it had, which the loop itself never reads.
bool mayBeUnset(const VarDecl *variable) {
  if (!variable || !variable->hasLocalStorage()) return false;
  const Stmt *body = cast<Decl>(variable->getDeclContext())->getBody();
  const auto leavesCopyUnset = [&](const Stmt *node) {
    const auto *directive = dyn_cast<OMPExecutableDirective>(node);
    return directive &&
           (listedIn<OMPPrivateClause>(*directive).contains(variable) ||
            listedIn<OMPLastprivateClause>(*directive).contains(variable)) &&
           !setsFirst(directive, variable);
  };
  return (variable->isLocalVarDecl() && !variable->hasInit() && !setsFirst(body, variable)) ||
         findNode(body, leavesCopyUnset);
}

/// Judges the updates of one lvalue.
class Accumulator {
public:
  Accumulator(const ASTContext &context, const Expr *target) : context(context), target(bare(target)) {}

  /// `s = value`
  Update assignment(const Expr *value) const {
    value = bare(value);
    // `s = (short)(s + e)` says what the assignment does anyway.
    if (const auto *cast = dyn_cast<ExplicitCastExpr>(value);
        cast && context.hasSameUnqualifiedType(cast->getType(), target->getType()))
      value = bare(cast->getSubExpr());
    if (bool truth = false; isa<IntegerLiteral, CXXBoolLiteralExpr>(value) && isa<DeclRefExpr>(target) &&
                            value->EvaluateAsBooleanCondition(truth, context)) {
      if (mayBeUnset(variableOf(target))) return {};
      Update update = folded(truth ? Reduction::LogicalOr : Reduction::LogicalAnd, value->getType(), {});
      update.setsFlag = true;
      return update;
    }
    if (const auto *operation = dyn_cast<BinaryOperator>(value)) {
      const Reduction reduction = reductionFor(operation->getOpcode());
      const Expr *operand = findOperand(operation, reduction);
      return operand ? folded(reduction, value->getType(), {operand}, operand) : Update();
    }
    if (const auto *choice = dyn_cast<ConditionalOperator>(value)) {
      const bool keeps = isTarget(choice->getTrueExpr());
      const Expr *kept = keeps ? choice->getTrueExpr() : choice->getFalseExpr();
      Update update = extremum(choice->getCond(), keeps ? choice->getFalseExpr() : choice->getTrueExpr(), !keeps);
      // In C++ the choice may be an lvalue, which is then read as a whole.
      update.lvalues.insert(update.lvalues.end(), {bare(kept), value});
      return isTarget(kept) ? update : Update();
    }
    const auto *call = dyn_cast<CallExpr>(value);
    const Role role = roleOf(call);
    if (role == Role::MultiplyAdd && isTarget(call->getArg(2)))
      return folded(Reduction::Add, call->getType(), {bare(call->getArg(2))});
    const bool isMin = role == Role::Min || role == Role::MinNumber;
    if ((!isMin && role != Role::Max && role != Role::MaxNumber) || call->getNumArgs() != 2) return {};
    // `std::min` returns its first argument if either is a NaN.
    for (const Expr *argument : call->arguments())
      if (isTarget(argument) && keepsOrder(call->getType()))
        return folded(extreme(isMin, !call->isGLValue() || argument != call->getArg(0)), call->getType(),
                      {bare(argument)});
    return {};
  }

  /// The accumulator becomes `other` where the condition is `taken`.
  Update extremum(const Expr *condition, const Expr *other, bool taken) const {
    const auto *comparison = dyn_cast<BinaryOperator>(bare(condition));
    if (!comparison || !comparison->isRelationalOp() || !keepsOrder(bare(other)->getType()) ||
        !(keepsOrder(comparison->getLHS()->getType()) || context.isPromotableIntegerType(target->getType())))
      return {};
    const bool onLeft = isTarget(comparison->getLHS());
    const Expr *mine = onLeft ? comparison->getLHS() : comparison->getRHS();
    if (!isTarget(mine) || !isSame(onLeft ? comparison->getRHS() : comparison->getLHS(), other)) return {};
    const bool less = comparison->getOpcode() == BO_LT || comparison->getOpcode() == BO_LE;
    Update update = folded(extreme((less == onLeft) != taken, !taken), target->getType(), {bare(mine)});
    update.repeated = other;
    return update;
  }

  /// The operation is carried out in `type`, and the accumulator is also mentioned at `operands`.
  Update folded(Reduction reduction, QualType type, std::vector<const Expr *> operands,
                const Expr *operand = nullptr) const {
    const QualType own = target->getType();
    const bool isLogical = reduction == Reduction::LogicalAnd || reduction == Reduction::LogicalOr;
    const bool isModular =
        reduction == Reduction::Add || reduction == Reduction::Multiply || reduction == Reduction::Xor;
    if (!own->isRealType() || own->isEnumeralType() || (own->isIntegerType() && !type->isIntegerType()) ||
        (own->isBooleanType() && isModular) || (isLogical && !holdsTruthValues(target)) ||
        (own->isBooleanType() && reduction == Reduction::And) || target->refersToBitField())
      return {};
    operands.push_back(target);
    const bool mayOverflow =
        isModular && reduction != Reduction::Xor && context.isPromotableIntegerType(own) && type->isSignedIntegerType();
    return {reduction, operands, mayOverflow ? operand : nullptr};
  }

private:
  Reduction extreme(bool isMin, bool replacesNaN) const {
    if (replacesNaN && target->getType()->isRealFloatingType())
      return isMin ? Reduction::MinNumber : Reduction::MaxNumber;
    return isMin ? Reduction::Min : Reduction::Max;
  }

  bool isSame(const Expr *first, const Expr *second) const {
    return isSameExpression(context, bare(first), bare(second)) &&
           !first->HasSideEffects(context, /*IncludePossibleEffects=*/false);
  }
  bool isTarget(const Expr *expression) const { return isSame(expression, target); }

  /// A minimum taken in `type` is the minimum of the accumulator's own values.
  bool keepsOrder(QualType type) const {
    const QualType own = target->getType();
    return context.hasSameUnqualifiedType(type, own) || (own->isRealFloatingType() && type->isRealFloatingType());
  }

  /// The accumulator among the operands of `s + a - b`.
  const Expr *findOperand(const Expr *expression, Reduction reduction) const {
    if (isTarget(expression)) return bare(expression);
    const auto *operation = dyn_cast<BinaryOperator>(bare(expression));
    if (!operation || reduction == Reduction::None || reductionFor(operation->getOpcode()) != reduction) return nullptr;
    // `s && e` leaves out `e` as the order has it, so `e` must do nothing, and must not trap.
    const auto mayTrap = [&](const Stmt *node) {
      const auto *division = dyn_cast<BinaryOperator>(node);
      return division && (division->getOpcode() == BO_Div || division->getOpcode() == BO_Rem) &&
             division->getType()->isIntegerType() && !division->getRHS()->isEvaluatable(context);
    };
    if (operation->isLogicalOp() &&
        (operation->getRHS()->HasSideEffects(context) || findThroughCalls(operation->getRHS(), mayTrap)))
      return nullptr;
    const auto inside = [&](const Expr *operand) {
      const bool sameType = context.hasSameUnqualifiedType(bare(operand)->getType(), operation->getType());
      return sameType || isTarget(operand) ? findOperand(operand, reduction) : nullptr;
    };
    const Expr *left = inside(operation->getLHS());
    return left || operation->getOpcode() == BO_Sub ? left : inside(operation->getRHS());
  }

  const ASTContext &context;
  const Expr *target;
};

StatementMatcher updateMatcher() {
  const auto target = expr().bind("target");
  const auto whole = [](const auto &operation) { return expr(ignoringImplicit(ignoringParens(operation))); };
  // s = s + e
  const auto assigns = whole(binaryOperator(hasOperatorName("="), hasLHS(target), hasRHS(expr().bind("value"))));
  // s += e
  const auto folds = whole(binaryOperator(isAssignmentOperator(), hasLHS(target)).bind("compound"));
  // s++
  const auto steps = whole(unaryOperator(hasAnyOperatorName("++", "--"), hasUnaryOperand(target)).bind("step"));
  // if (e < s) s = e;
  const auto replaces =
      ifStmt(unless(hasElse(stmt())), unless(hasInitStatement(stmt())),
             unless(hasConditionVariableStatement(declStmt())), hasCondition(expr().bind("condition")),
             hasThen(anyOf(assigns, compoundStmt(statementCountIs(1), hasAnySubstatement(assigns)))));
  return stmt(anyOf(assigns, folds, steps, replaces));
}

} // namespace

Update updateIn(const ASTContext &context, const Stmt *statement) {
  static const StatementMatcher matcher = updateMatcher();
  const auto parts = isa<Expr, IfStmt>(statement) && statement->getSourceRange().isValid()
                         ? bindingsAt(matcher, *statement, context)
                         : std::nullopt;
  if (!parts) return {};
  const Accumulator accumulator(context, parts->getNodeAs<Expr>("target"));
  if (const auto *step = parts->getNodeAs<UnaryOperator>("step"))
    return accumulator.folded(Reduction::Add, step->getType(), {});
  if (const auto *compound = parts->getNodeAs<CompoundAssignOperator>("compound"))
    return accumulator.folded(reductionFor(BinaryOperator::getOpForCompoundAssignment(compound->getOpcode())),
                              compound->getComputationResultType(), {}, compound->getRHS()->IgnoreImpCasts());
  const auto *value = parts->getNodeAs<Expr>("value"), *condition = parts->getNodeAs<Expr>("condition");
  return condition ? accumulator.extremum(condition, value, true) : accumulator.assignment(value);
}

} // namespace loopweave::ast
