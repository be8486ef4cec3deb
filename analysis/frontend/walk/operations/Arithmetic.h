// The operators on integers, and on other values that do not change in the region.
#pragma once

#include "analysis/frontend/walk/operations/Divisions.h"
#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Arithmetic {
public:
  Arithmetic(Memory &memory, ProgramPoint &point, Assumptions &assumptions, Divisions &divisions);

  Value apply(clang::BinaryOperatorKind kind, Value left, Value right, clang::QualType type);
  /// The same integer, with the need that it did not wrap.
  Value settle(Value value);
  Value invariant(const std::string &text, clang::QualType type, const std::vector<Value> &operands);
  std::optional<std::string> invariantText(const Value &value, clang::QualType type);

private:
  bool isNeverNegativeOrEven(const Value &value, std::int64_t shift);
  Value settleProduct(Value value);
  std::optional<Polynomial> bitwise(clang::BinaryOperatorKind kind, const Polynomial &left, const Polynomial &right);

  Memory &memory;
  Symbols &symbols;
  clang::ASTContext &context;
  ProgramPoint &point;
  Assumptions &assumptions;
  Divisions &divisions;
};

} // namespace loopweave::walk
