// The types and operators of expressions, which the model and the loop IR share.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace loopweave {

struct ValueType {
  enum class Kind : std::uint8_t { Other, Bool, Signed, Unsigned, Floating };
  Kind kind = Kind::Other;
  int bits = 0;
  std::string spelling = {}; ///< Empty for the target's own signed type of that width.

  bool operator==(const ValueType &) const = default;
};

/// From the tightest to the loosest.
enum class Operator : std::uint8_t {
  None,
  Negate,
  Not,
  Complement,
  AddressOf,
  Dereference,
  SizeOf,
  Multiply,
  Divide,
  Remainder,
  Add,
  Subtract,
  ShiftLeft,
  ShiftRight,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  BitAnd,
  BitXor,
  BitOr,
  And,
  Or,
};

/// As C spells it.
constexpr const char *symbolOf(Operator op) {
  constexpr std::array Symbols{"",   "-", "!",  "~", "&",  "*",  "sizeof", "*", "/", "%", "+",  "-", "<<",
                               ">>", "<", "<=", ">", ">=", "==", "!=",     "&", "^", "|", "&&", "||"};
  return Symbols.at(static_cast<std::size_t>(op));
}

} // namespace loopweave
