// Finds races by simulating the program's OpenMP constructs: from `main`, from the functions that hold them, and each
// by itself. Two accesses race if both are sure to happen, have the same address, and nothing orders them.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <clang/AST/StmtOpenMP.h>

#include <map>
#include <set>

namespace loopweave::races {

struct WitnessedRace {
  std::string name; ///< Of the variable or the array.
  Diagnostic diagnostic;
  const clang::VarDecl *scalar = nullptr; ///< Set if the iterations of one loop write it.
};

struct Witnesses {
  /// By the directive that lets the two accesses run at once.
  std::map<const clang::Stmt *, std::vector<WitnessedRace>> races;
  /// The loops for which a run knows a size or a number of threads that their text does not show.
  std::set<const clang::Stmt *> sized;
};

Witnesses findWitnesses(llvm::ArrayRef<const clang::FunctionDecl *> functions);

} // namespace loopweave::races
