// From comparisons of values to the instances at which they hold, and back.
#pragma once

#include "analysis/frontend/walk/operations/Arithmetic.h"
#include "analysis/frontend/walk/operations/Pointers.h"
#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/Branches.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Comparisons {
public:
  Comparisons(Memory &memory, ProgramPoint &point, Assumptions &assumptions, Branches &branches, Arithmetic &arithmetic,
              Pointers &pointers);

  Truth compare(clang::BinaryOperatorKind kind, const Value &left, const Value &right, clang::QualType type);
  Truth compareIntegers(clang::BinaryOperatorKind kind, const Value &left, const Value &right);
  Truth isNonZero(const Value &value, clang::QualType type);
  Value indicator(const Truth &truth);
  Value extremum(bool isMax, const Value &left, const Value &right, clang::QualType type);

private:
  std::optional<Truth> compareWrapped(clang::BinaryOperatorKind kind, Value varying, Value fixed);
  std::optional<Truth> compareProduct(clang::BinaryOperatorKind kind, const Value &varying, const Value &fixed);
  std::optional<Truth> compareWithExtreme(const Polynomial &margin);

  Memory &memory;
  Symbols &symbols;
  clang::ASTContext &context;
  ProgramPoint &point;
  Assumptions &assumptions;
  Branches &branches;
  Arithmetic &arithmetic;
  Pointers &pointers;
  std::map<Polynomial, Truth> indicated; ///< What holds if such a number is 1 or 0, where sets cannot say it.
};

} // namespace loopweave::walk
