#include "analysis/frontend/walk/evaluation/Casts.h"

#include "analysis/frontend/walk/evaluation/Evaluator.h"

#include <clang/AST/RecordLayout.h>

#include <sstream>

using namespace clang;

namespace loopweave::walk {
namespace {

bool fitsIn(const IntegerType &inner, const IntegerType &outer) {
  return leastOf(inner).ge(leastOf(outer)) && mostOf(inner).le(mostOf(outer));
}

/// Whether a class holds two copies of the members of some base class.
bool repeatsBase(const CXXRecordDecl *record, std::set<const CXXRecordDecl *> &seen) {
  if (!record || !record->hasDefinition()) return false;
  if (!record->field_empty() && !seen.insert(record->getCanonicalDecl()).second) return true;
  return llvm::any_of(record->bases(), [&](const CXXBaseSpecifier &base) {
    return !base.isVirtual() && repeatsBase(base.getType()->getAsCXXRecordDecl(), seen);
  });
}

} // namespace

Casts::Casts(Evaluator &evaluator)
    : memory(evaluator.memory), context(evaluator.memory.context), environment(evaluator.environment),
      arithmetic(evaluator.arithmetic), pointers(evaluator.pointers), comparisons(evaluator.comparisons),
      accesses(evaluator.accesses), expressions(evaluator.expressions), operators(evaluator.operators),
      reals(evaluator.reals) {}

Value Casts::evaluateCast(const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  const QualType from = operand->getType(), to = cast->getType();
  const CastKind kind = cast->getCastKind();
  if (kind == CK_IntegralToBoolean || kind == CK_PointerToBoolean)
    return comparisons.indicator(operators.test(operand));
  if (kind == CK_LValueToRValue) {
    if (const auto *choice = dyn_cast<ConditionalOperator>(operand->IgnoreParens()))
      return operators.evaluateChoice(choice, true);
    return expressions.read(operand);
  }
  for (const Expr *size : hiddenChildrenOf(cast)) expressions.evaluate(size);
  const Value value = expressions.evaluate(operand);
  switch (kind) {
  case CK_NoOp:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion:
  case CK_AddressSpaceConversion: return value;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: return convertClass(cast, value);
  case CK_ArrayToPointerDecay: return pointers.firstElement(value, from);
  case CK_NullToPointer: return {.kind = Value::Kind::Pointer};
  case CK_BitCast: return to->isPointerType() ? pointers.reinterpret(value, to->getPointeeType()) : Value();
  case CK_LValueBitCast: return pointers.reinterpret(value, to);
  case CK_LValueToRValueBitCast: accesses.load(value, from, operand); return {};
  case CK_IntegralCast:
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
  case CK_FloatingToBoolean:
  case CK_FloatingCast: return convert(value, from, to);
  case CK_PointerToIntegral: pointers.observe(value), environment.noteEscape(value, std::nullopt); return {};
  default: return {};
  }
}

Value Casts::convert(Value value, QualType from, QualType to) {
  value.loadedBy = context.hasSameUnqualifiedType(from, to) ? value.loadedBy : -1;
  if (context.hasSameUnqualifiedType(from, to)) return value;
  if (to->isBooleanType()) return comparisons.indicator(comparisons.isNonZero(value, from));
  const auto source = integerType(context, from), target = integerType(context, to);
  if (!source || !target || !value.isInteger()) {
    Value result =
        convertInvariant(value, from, to).value_or(from->isRealFloatingType() ? Value() : memory.unknown(to));
    if (target && !result.isInteger()) return reals.truncated(value.range, to);
    if (to->isRealFloatingType()) result.range = reals.rangeOf(value, from, to);
    return result;
  }
  if (target->bits > source->bits) value = arithmetic.settle(value);
  value.fromSigned =
      source->isSigned && !value.wraps && target->bits >= source->bits ? std::optional(value.number) : std::nullopt;
  if (value.wraps || !fitsIn(*source, *target)) value.wraps = target;
  // Each use has to see the same number.
  if (value.wraps && target->isSigned && value.number.asAtom() &&
      memory.symbols[*value.number.asAtom()].kind == Atom::Kind::Data && !memory.symbols[*value.number.asAtom()].range)
    return arithmetic.settle(value);
  return value;
}

/// A place keeps the class that it is known as, and finds the members of its bases by itself.
Value Casts::convertClass(const CastExpr *cast, const Value &value) {
  const bool isDown = cast->getCastKind() == CK_BaseToDerived;
  const QualType type = isDown ? cast->getType() : cast->getSubExpr()->getType();
  const QualType derived = type->isPointerType() ? type->getPointeeType() : type;
  const CXXRecordDecl *record = derived->getAsCXXRecordDecl();
  if (std::set<const CXXRecordDecl *> seen; repeatsBase(record, seen)) return {};
  const auto stepsAsBase = [&](const Lvalue &place) {
    const CXXRecordDecl *known = memory.typeOf(place)->getAsCXXRecordDecl();
    return !place.path.empty() && !place.path.back().field && known && record->isDerivedFrom(known) &&
           memory.sizeOf(derived) != memory.sizeOf(memory.typeOf(place));
  };
  if (!isDown || llvm::none_of(value.places, stepsAsBase)) return value;
  for (const CXXBaseSpecifier *step : cast->path()) {
    const CXXRecordDecl *base = step->getType()->getAsCXXRecordDecl();
    if (!context.getASTRecordLayout(record).getBaseClassOffset(base).isZero()) return {};
    record = base;
  }
  return pointers.reinterpret(value, derived);
}

std::optional<Value> Casts::convertInvariant(const Value &value, QualType from, QualType to) {
  const auto target = integerType(context, to);
  const auto text = to->isRealFloatingType() || target ? arithmetic.invariantText(value, from) : std::nullopt;
  if (!text) return std::nullopt;
  const std::string converted = "(" + memory.source.spell(to.getUnqualifiedType()) + ")" + *text;
  if (!target || !from->isRealFloatingType()) return arithmetic.invariant(converted, to, {value});
  // The original may never convert a number that is out of range.
  const auto limit = [](const isl::val &bound) { return (std::ostringstream() << bound).str() + ".0L"; };
  return arithmetic.invariant("(long double)" + *text + " > " + limit(leastOf(*target).sub(1)) + " && (long double)" +
                                  *text + " < " + limit(mostOf(*target).add(1)) + " ? " + converted + " : 0",
                              to, {value});
}

} // namespace loopweave::walk
