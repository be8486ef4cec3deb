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
  Symbols &symbols;
  ProgramPoint &point;
  Assumptions &assumptions;
  std::vector<std::pair<int, Polynomial>> dividedDimensions;
  std::vector<std::pair<Polynomial, Polynomial>> rowDivisions;
};

} // namespace loopweave::walk
