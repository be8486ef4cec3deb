#include "analysis/frontend/simulation/Steps.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::simulation {
namespace {

Datum datumOf(const std::optional<Polynomial> &number) {
  return number && !number->overflowed ? Datum{number} : Datum();
}

std::optional<Polynomial> times(const std::optional<Polynomial> &left, const std::optional<Polynomial> &right) {
  return left && right ? datumOf(*left * *right).number : std::nullopt;
}

Datum compare(Machine &machine, BinaryOperatorKind operation, const Datum &left, const Datum &right, QualType type) {
  if (operation == BO_GT || operation == BO_GE)
    return compare(machine, BinaryOperator::reverseComparisonOp(operation), right, left, type);
  if (BinaryOperator::isEqualityOp(operation) && !left.object != !right.object) {
    const bool differ = !machine.memory.mayBeNull(left.object ? left : right) && (left.object ? right : left).number;
    return differ ? Datum{int(operation == BO_NE)} : Datum();
  }
  const std::optional<Polynomial> gap = machine.memory.distance(left, right);
  const bool mayHaveWrapped = left.constant().value_or(0) < 0 || right.constant().value_or(0) < 0;
  if (!gap || gap->overflowed || (type->isUnsignedIntegerOrEnumerationType() && mayHaveWrapped)) return {};
  machine.gap = gap;
  std::optional<std::int64_t> sign = gap->constant();
  if (!sign) {
    const Polynomial part = gap->filter([](const walk::Monomial &monomial) { return !monomial.empty(); });
    if (llvm::is_contained(machine.large, part)) sign = 1;
    if (llvm::is_contained(machine.large, part * -1)) sign = -1;
    machine.usesLarge |= sign.has_value();
  }
  if (!sign) return {};
  return {int(operation == BO_LT ? *sign > 0 : operation == BO_LE ? *sign >= 0 : (*sign == 0) == (operation == BO_EQ))};
}

std::optional<std::int64_t> fold(BinaryOperatorKind operation, std::int64_t left, std::int64_t right) {
  constexpr int Bits = 63;
  switch (operation) {
  case BO_Div: return right != 0 ? std::optional(left / right) : std::nullopt;
  case BO_Rem: return right != 0 ? std::optional(left % right) : std::nullopt;
  case BO_Shr: return right >= 0 && right < Bits ? std::optional(left >> right) : std::nullopt;
  case BO_And: return left & right;
  case BO_Or: return left | right;
  case BO_Xor: return left ^ right;
  default: return std::nullopt;
  }
}

Datum divide(Machine &machine, const Polynomial &left, const Polynomial &right) {
  const std::optional<Polynomial> exact = right.constant() ? walk::divideExactly(left, right) : std::nullopt;
  return {exact ? *exact : machine.memory.resultOf(BO_Div, left, right, true)};
}

Datum operateOnPointer(Machine &machine, BinaryOperatorKind operation, const Datum &pointer, QualType type,
                       const Datum &other, QualType otherType) {
  const std::optional<Polynomial> stride = sizeOf(machine, type->getPointeeType());
  if (!otherType->isPointerType())
    return pointer.plus(times(times(other.number, stride), operation == BO_Sub ? -1 : 1));
  const std::optional<Polynomial> bytes = machine.memory.distance(other, pointer);
  return bytes && stride ? divide(machine, *bytes, *stride) : Datum();
}

} // namespace

std::optional<Polynomial> sizeOf(Machine &machine, QualType type) {
  if (type->isVoidType()) return 1;
  if (type->isIncompleteType() || type->isFunctionType() || type->isSizelessType()) return std::nullopt;
  const VariableArrayType *array = machine.context.getAsVariableArrayType(type);
  if (!array) return machine.context.getTypeSizeInChars(type).getQuantity();
  if (!array->getSizeExpr() || array->getSizeExpr()->HasSideEffects(machine.context)) return std::nullopt;
  const llvm::SaveAndRestore unnoted(machine.strand.mayHaveWaited, true);
  return times(evaluate(machine, array->getSizeExpr()).number, sizeOf(machine, array->getElementType()));
}

std::optional<bool> truthOf(Machine &machine, const Datum &value) {
  if (value.constant()) return value.constant() != 0;
  const std::optional<std::int64_t> result = compare(machine, BO_NE, {0}, value, machine.context.IntTy).constant();
  return result ? std::optional(*result != 0) : std::nullopt;
}

Datum convert(Machine &machine, const Datum &value, QualType type) {
  if (type->isPointerType()) return value.object || value.constant() == 0 ? value : Datum();
  if (type->isBooleanType()) {
    const std::optional<bool> truth = truthOf(machine, value);
    return truth ? Datum{int(*truth)} : Datum();
  }
  if (!type->isIntegralOrEnumerationType() || value.object) return {};
  constexpr unsigned Narrowest = 32, Widest = 64;
  const unsigned bits = machine.context.getIntWidth(type);
  const std::optional<std::int64_t> constant = value.constant();
  if (!constant || bits >= Widest) return bits >= Narrowest ? value : Datum();
  const std::int64_t extended = llvm::SignExtend64(*constant, bits);
  return {type->isSignedIntegerOrEnumerationType() ? extended : extended & llvm::maxUIntN(bits)};
}

Datum operate(Machine &machine, BinaryOperatorKind operation, const Datum &left, QualType leftType, const Datum &right,
              QualType rightType) {
  if (!machine.cellOf(leftType) || !machine.cellOf(rightType) || operation == BO_Cmp) return {};
  if (BinaryOperator::isComparisonOp(operation)) return compare(machine, operation, left, right, leftType);
  if (leftType->isPointerType()) return operateOnPointer(machine, operation, left, leftType, right, rightType);
  if (rightType->isPointerType()) return operateOnPointer(machine, operation, right, rightType, left, leftType);
  if (!left.number || !right.number) return {};
  if (operation == BO_Add) return datumOf(*left.number + *right.number);
  if (operation == BO_Sub) return datumOf(*left.number - *right.number);
  if (operation == BO_Mul) return datumOf(*left.number * *right.number);
  const std::optional<std::int64_t> first = left.constant(), second = right.constant();
  constexpr int Bits = 32;
  if (operation == BO_Shl && second && *second >= 0 && *second < Bits)
    return datumOf(*left.number * (std::int64_t(1) << *second));
  if (leftType->isUnsignedIntegerOrEnumerationType() && (first.value_or(0) < 0 || second.value_or(0) < 0)) return {};
  if (first && second && operation != BO_Shl) return datumOf(fold(operation, *first, *second));
  if (operation == BO_Div) return divide(machine, *left.number, *right.number);
  return {machine.memory.resultOf(operation, *left.number, *right.number, operation == BO_Shr || operation == BO_Shl)};
}

} // namespace loopweave::simulation
