#include "analysis/frontend/walk/evaluation/Operators.h"

#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// A product that a variable or a call brings into a sum was rounded. In one expression with the sum it would not be.
void keepRounding(Value &term, const Expr *written) {
  if (term.kind == Value::Kind::Invariant && term.text.find(" * ") != std::string::npos &&
      isa<DeclRefExpr, MemberExpr, CallExpr>(written->IgnoreParenCasts()))
    term.text = "__extension__({ " + term.text + "; })";
}

} // namespace

Operators::Operators(Evaluator &evaluator)
    : memory(evaluator.memory), context(evaluator.memory.context), point(evaluator.point), stack(evaluator.stack),
      branches(evaluator.branches), arithmetic(evaluator.arithmetic), pointers(evaluator.pointers),
      comparisons(evaluator.comparisons), accesses(evaluator.accesses), expressions(evaluator.expressions),
      casts(evaluator.casts), calls(evaluator.calls), environment(evaluator.environment) {}

Value Operators::evaluateUnary(const UnaryOperator *operation) {
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(operation->getSubExpr()->IgnoreParens());
      element && operation->getOpcode() == UO_AddrOf)
    pointers.allowEnd(element->getIdx());
  const Expr *operand = operation->getSubExpr();
  const QualType type = operation->getType();
  if (operation->getOpcode() == UO_LNot) return comparisons.indicator(test(operation));
  Value value = expressions.evaluate(operand);
  if (operation->isIncrementDecrementOp())
    return update(operand, value, operation->isPostfix(), [&](const Value &old) {
      const Value step = Value::of(operation->isIncrementOp() ? 1 : -1);
      if (type->isPointerType()) return pointers.advance(old, step);
      const QualType wide = context.isPromotableIntegerType(type) ? context.getPromotedIntegerType(type) : type;
      return casts.convert(arithmetic.apply(BO_Add, casts.convert(old, type, wide), step, wide), wide, type);
    });
  switch (operation->getOpcode()) {
  case UO_AddrOf:
    // `&a[0][0]` is the usual way to walk over all rows.
    for (Lvalue &place : value.places)
      if (const std::size_t length = place.path.size(); length > memory[place.object].tables + 1U &&
                                                        !place.path[length - 1].field &&
                                                        !place.path[length - 2].field && !place.path.back().isCast) {
        PathStep flat = place.path.back();
        flat.index = 0;
        flat.isCast = true;
        place.path.push_back(flat);
      }
    return value;
  case UO_Deref:
  case UO_Plus: return value;
  case UO_Minus: {
    if (value.isInteger()) return arithmetic.apply(BO_Sub, Value::of(0), value, type);
    Value result =
        value.kind == Value::Kind::Invariant ? arithmetic.invariant("-" + value.text, type, {value}) : Value();
    result.range = value.range.negated();
    return result;
  }
  case UO_Not: return arithmetic.apply(BO_Sub, Value::of(-1), value, type);
  case UO_Real:
  case UO_Imag:
    return operation->isGLValue() ? pointers.advance(pointers.reinterpret(value, type),
                                                     Value::of(operation->getOpcode() == UO_Imag ? 1 : 0))
                                  : Value();
  default: return calls.callUnknown(operation, nullptr, {operand}, {value});
  }
}

Value Operators::evaluateBinary(const BinaryOperator *operation) {
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  const QualType type = operation->getType();
  BinaryOperatorKind kind = operation->getOpcode();
  if (operation->isLogicalOp() || operation->isRelationalOp() || operation->isEqualityOp())
    return comparisons.indicator(test(operation));
  const auto offset = [&](const Value &pointer, Value steps) {
    if (!steps.isInteger()) return pointers.advance(pointer, steps);
    if (steps.wraps && steps.wraps->bits < 64) steps = arithmetic.settle(steps);
    if (kind == BO_Sub) steps.number = steps.number * -1;
    return pointers.advance(pointer, steps);
  };
  if (operation->isAssignmentOp()) {
    const Value value = expressions.evaluate(right), pointer = expressions.evaluate(left);
    const auto *compound = dyn_cast<CompoundAssignOperator>(operation);
    if (!compound) {
      accesses.store(pointer, value, left->getType(), left);
      return operation->isGLValue() ? pointer : left->refersToBitField() ? memory.unknown(type) : value;
    }
    kind = BinaryOperator::getOpForCompoundAssignment(kind);
    return update(left, pointer, false, [&](const Value &old) {
      if (type->isPointerType()) return offset(old, value);
      const QualType wide = compound->getComputationResultType();
      return casts.convert(
          arithmetic.apply(kind, casts.convert(old, type, compound->getComputationLHSType()), value, wide), wide, type);
    });
  }
  if (const std::optional<Fusion> fusion = memory.source.fusionAt(operation)) return evaluateFusion(operation, *fusion);
  Value first = expressions.evaluate(left), second = expressions.evaluate(right);
  if (kind == BO_Comma) return second;
  if (operation->isAdditiveOp()) keepRounding(first, left), keepRounding(second, right);
  if (operation->isPtrMemOp()) return {};
  if (type->isPointerType()) return left->getType()->isPointerType() ? offset(first, second) : offset(second, first);
  return left->getType()->isPointerType() ? pointers.distance(first, second)
                                          : arithmetic.apply(kind, first, second, type);
}

Truth Operators::test(const Expr *condition) {
  condition = condition->IgnoreParens();
  if (const auto *full = dyn_cast<FullExpr>(condition)) return test(full->getSubExpr());
  if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(condition)) {
    const auto parts = rewritten->getDecomposedForm();
    if (knownAs(parts.LHS->getType()) != Known::Iterator) return test(rewritten->getSemanticForm());
    const Value left = expressions.read(parts.LHS);
    return comparisons.compare(parts.Opcode, left, expressions.read(parts.RHS), parts.LHS->getType());
  }
  if (const auto *cast = dyn_cast<CastExpr>(condition))
    if (cast->getCastKind() == CK_IntegralToBoolean || cast->getCastKind() == CK_PointerToBoolean ||
        (cast->getSubExpr()->isKnownToHaveBooleanValue() &&
         (cast->getCastKind() == CK_IntegralCast || cast->getCastKind() == CK_NoOp)))
      return cast->getSubExpr()->isGLValue() ? comparisons.isNonZero(expressions.evaluate(cast), cast->getType())
                                             : test(cast->getSubExpr());
  if (const auto *unary = dyn_cast<UnaryOperator>(condition); unary && unary->getOpcode() == UO_LNot)
    return test(unary->getSubExpr()).negated();
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(condition);
      call && call->isComparisonOp() && call->getOperator() != OO_Spaceship &&
      knownAs(call->getArg(0)->getType()) == Known::Iterator) {
    const Value left = expressions.read(call->getArg(0));
    return comparisons.compare(BinaryOperator::getOverloadedOpcode(call->getOperator()), left,
                               expressions.read(call->getArg(1)), call->getArg(0)->getType());
  }
  const auto *operation = dyn_cast<BinaryOperator>(condition);
  if (operation && (operation->isRelationalOp() || operation->isEqualityOp())) return testComparison(operation);
  if (!operation || !operation->isLogicalOp())
    return comparisons.isNonZero(expressions.evaluate(condition), condition->getType());

  // `a || b` is `!(!a && !b)`.
  const auto oriented = [&](const Truth &truth) { return operation->getOpcode() == BO_LOr ? truth.negated() : truth; };
  const Truth first = oriented(test(operation->getLHS()));
  const std::size_t stores = environment.storeCount();
  Truth second = {universe(point.rank()), universe(point.rank()).complement(), true};
  branches.branch(first, [&] { second = oriented(test(operation->getRHS())); }, [] {});
  Truth both = first.conjoined(second);
  if (environment.storeCount() == stores) both.realsIfYes = first.realsIfYes;
  for (const auto &[object, range] : second.realsIfYes) both.realsIfYes[object] = range;
  return oriented(both);
}

Value Operators::update(const Expr *lvalue, const Value &pointer, bool yieldsOld,
                        const std::function<Value(Value)> &change) {
  const Value before = accesses.load(pointer, lvalue->getType(), lvalue), after = change(before);
  accesses.store(pointer, after, lvalue->getType(), lvalue);
  Value result = yieldsOld                         ? before
                 : context.getLangOpts().CPlusPlus ? pointer
                 : lvalue->refersToBitField()      ? memory.unknown(lvalue->getType())
                                                   : after;
  result.loadedBy = -1;
  return result;
}

Value Operators::evaluateFusion(const BinaryOperator *sum, const Fusion &fusion) {
  const QualType type = sum->getType();
  std::vector<Value> values;
  std::string text = fusion.texts[0];
  bool isInvariant = true;
  for (const auto &[operand, after] : llvm::zip(fusion.operands, llvm::drop_begin(fusion.texts))) {
    values.push_back(expressions.evaluate(operand));
    keepRounding(values.back(), operand);
    isInvariant &= values.back().kind == Value::Kind::Invariant;
    text += values.back().text + after;
  }
  Value result = isInvariant ? arithmetic.invariant(text, type, values) : Value();
  const RealRange &a = values[0].range, &b = values[1].range, &c = values[2].range;
  result.range = fusion.operands[0] == sum->getLHS() ? a.combined(sum->getOpcode(), b.combined(BO_Mul, c, type), type)
                                                     : a.combined(BO_Mul, b, type).combined(sum->getOpcode(), c, type);
  return result;
}

Truth Operators::testComparison(const BinaryOperator *comparison) {
  const std::size_t stores = environment.storeCount();
  const Value left = expressions.evaluate(comparison->getLHS()), right = expressions.evaluate(comparison->getRHS());
  const BinaryOperatorKind kind = comparison->getOpcode();
  Truth truth = comparisons.compare(kind, left, right, comparison->getLHS()->getType());
  if (comparison->isRelationalOp() && environment.storeCount() == stores) {
    const bool isStrict = kind == BO_LT || kind == BO_GT;
    narrowReal(truth, comparison->getLHS(), left.range, kind == BO_LT || kind == BO_LE, isStrict, right.range);
    narrowReal(truth, comparison->getRHS(), right.range, kind == BO_GT || kind == BO_GE, isStrict, left.range);
  }
  return truth;
}

/// Notes what each outcome says of a floating-point operand.
void Operators::narrowReal(Truth &truth, const Expr *operand, const RealRange &range, bool isBelowIfYes, bool isStrict,
                           const RealRange &other) {
  const Expr *bare = operand->IgnoreParenImpCasts();
  if (!bare->getType()->isRealFloatingType() || other == RealRange()) return;
  const RealRange own = testedRange(bare).value_or(range);
  const auto narrowed = [&](bool isBelow, bool strictly) {
    const RealRange limit = strictly ? other.justBeyond(isBelow, bare->getType()) : other;
    return isBelow ? own.notAbove(limit) : own.notBelow(limit);
  };
  RealRange ifYes = narrowed(isBelowIfYes, isStrict);
  ifYes.mayBeNaN = false;
  const RealRange ifNo = other.mayBeNaN ? own : narrowed(!isBelowIfYes, !isStrict);
  truth.operandsIfYes.emplace_back(bare, ifYes);
  truth.operandsIfNo.emplace_back(bare, ifNo);

  const VarDecl *variable = variableOf(operand);
  if (!variable || !variable->hasLocalStorage()) return;
  const Value pointer = expressions.evaluate(bare);
  if (pointer.places.size() != 1 || pointer.places[0].where || !pointer.places[0].path.empty()) return;
  const int object = pointer.places[0].object;
  const auto known = point.flow.values.find(object);
  if (known == point.flow.values.end() || known->second.kind != Value::Kind::Unknown ||
      !environment.hasKnownValue(object))
    return;
  truth.realsIfYes[object] = ifYes;
  if (!other.mayBeNaN) truth.realsIfNo[object] = ifNo;
}

std::optional<RealRange> Operators::testedRange(const Expr *expression) const {
  for (const Tested &each : llvm::reverse(tested))
    if (each.frame == stack.top().id && isSameExpression(context, each.operand, expression)) return each.range;
  return std::nullopt;
}

Value Operators::evaluateChoice(const AbstractConditionalOperator *choice, bool reads) {
  const Truth truth = test(choice->getCond());
  // A macro that clamps spells its argument several times.
  const bool isSteady = !truth.operandsIfYes.empty() && !sites::mayStore(choice);
  const auto take = [&](const Expr *side, const auto &operands) {
    const llvm::SaveAndRestore outer(tested);
    for (const auto &[operand, range] : operands)
      if (isSteady) tested.push_back({operand, stack.top().id, range});
    const auto *inner =
        side->getType()->isRealFloatingType() ? dyn_cast<ConditionalOperator>(side->IgnoreParens()) : nullptr;
    Value value = !reads ? expressions.evaluate(side) : inner ? evaluateChoice(inner, true) : expressions.read(side);
    if (const auto range = testedRange(side->IgnoreParenImpCasts());
        range && side->getType()->isRealFloatingType() && (reads || side->isPRValue()))
      value.range = *range;
    return value;
  };
  return branches.select(
      truth, [&] { return take(choice->getTrueExpr(), truth.operandsIfYes); },
      [&] { return take(choice->getFalseExpr(), truth.operandsIfNo); });
}

} // namespace loopweave::walk
