// Conversions between types.
#pragma once

#include "analysis/frontend/walk/operations/Accesses.h"
#include "analysis/frontend/walk/operations/Arithmetic.h"
#include "analysis/frontend/walk/operations/Comparisons.h"
#include "analysis/frontend/walk/operations/Pointers.h"
#include "analysis/frontend/walk/operations/Reals.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Dispatcher;
class Evaluator;
class Operators;

class Casts {
public:
  explicit Casts(Evaluator &evaluator);

  Value evaluateCast(const clang::CastExpr *cast);
  Value convert(Value value, clang::QualType from, clang::QualType to);

private:
  std::optional<Value> convertInvariant(const Value &value, clang::QualType from, clang::QualType to);
  Value convertClass(const clang::CastExpr *cast, const Value &value);

  Memory &memory;
  clang::ASTContext &context;
  Environment &environment;
  Arithmetic &arithmetic;
  Pointers &pointers;
  Comparisons &comparisons;
  Accesses &accesses;
  Dispatcher &expressions;
  Operators &operators;
  Reals &reals;
};

} // namespace loopweave::walk
