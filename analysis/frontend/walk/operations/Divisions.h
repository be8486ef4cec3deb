// Quotients and remainders of symbolic integers.
#pragma once

#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/values/Memory.h"

#include <llvm/Support/SaveAndRestore.h>

namespace loopweave::walk {

class Divisions {
public:
  Divisions(Memory &memory, ProgramPoint &point, Assumptions &assumptions);

  std::optional<Polynomial> quotientOrRemainder(bool isQuotient, const Polynomial &left, const Polynomial &right);
  /// As in `i / w`, by position.
  const std::vector<std::pair<int, Polynomial>> &dimensionsDivided() const { return dividedDimensions; }
  /// The polynomial division of these is the true one, by the shape of the loops around. That ends with the scope.
  void takeAsExact(const Polynomial &dividend, const Polynomial &divisor) {
    rowDivisions.emplace_back(dividend, divisor);
  }
  llvm::SaveAndRestore<std::vector<std::pair<Polynomial, Polynomial>>> scopeOfLoop() { return {rowDivisions}; }

private:
  std::optional<Polynomial> byConstant(bool isQuotient, const Polynomial &left, std::int64_t divisor);
  std::optional<Polynomial> inTurns(bool isQuotient, const Polynomial &left, const Polynomial &right);
  Polynomial anyRemainder(const Polynomial &left, const Polynomial &right);
  std::optional<Polynomial> scaledCoordinate(const Polynomial &left, const Polynomial &right);
  std::optional<Polynomial> betweenExtremes(const Polynomial &left, const Polynomial &right);
  Polynomial invariantDivision(bool isQuotient, const Polynomial &left, const Polynomial &right);
  /// Any of the values in `{ [instance, value] }`.
  Polynomial among(const isl::set &values);

  Symbols &symbols;
  ProgramPoint &point;
  Assumptions &assumptions;
  std::vector<std::pair<int, Polynomial>> dividedDimensions;
  std::vector<std::pair<Polynomial, Polynomial>> rowDivisions;
};

} // namespace loopweave::walk
