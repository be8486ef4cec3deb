#include "analysis/frontend/walk/statements/Literals.h"

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <charconv>

using namespace clang;

namespace loopweave::walk {

/// The fewest digits that give the number back.
template <class Real> static std::string digitsOf(Real number) {
  std::array<char, 32> buffer{};
  const std::string digits(buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

static std::optional<Literal> realLiteral(const llvm::APFloat &number, QualType type) {
  const bool isFloat = type->isSpecificBuiltinType(BuiltinType::Float);
  if (number.isNaN() || (!isFloat && !type->isSpecificBuiltinType(BuiltinType::Double))) return std::nullopt;
  if (number.isInfinity())
    return Literal{std::string(number.isNegative() ? "-" : "") + (isFloat ? "__builtin_inff()" : "__builtin_inf()")};
  return Literal{isFloat ? digitsOf(number.convertToFloat()) + "f" : digitsOf(number.convertToDouble())};
}

std::optional<Literal> literalOf(const ASTContext &context, const Expr &number) {
  Expr::EvalResult result;
  if (number.isValueDependent() || !number.EvaluateAsRValue(result, context) || result.HasSideEffects ||
      result.HasUndefinedBehavior)
    return std::nullopt;
  if (result.Val.isFloat()) return realLiteral(result.Val.getFloat(), number.getType());
  const std::uint64_t bits = context.getTypeSize(number.getType());
  if (!result.Val.isInt() || bits > 64) return std::nullopt;
  const llvm::APSInt &value = result.Val.getInt();
  const std::string suffix = std::string(value.isUnsigned() && bits >= 32 ? "u" : "") + (bits == 64 ? "LL" : "");
  // The least number has no literal.
  if (value.isSigned() && bits >= 32 && value.isMinSignedValue())
    return Literal{"(" + llvm::toString(value + 1, 10, true) + suffix + " - 1)", value.tryExtValue()};
  return Literal{llvm::toString(value, 10, value.isSigned()) + suffix, value.tryExtValue()};
}

} // namespace loopweave::walk
