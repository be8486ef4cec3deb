// Loads and stores: the values that they move, and the touches that they leave.
#pragma once

#include "analysis/frontend/walk/operations/Arithmetic.h"
#include "analysis/frontend/walk/operations/BufferSwaps.h"
#include "analysis/frontend/walk/operations/FixedMemory.h"
#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/Branches.h"
#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/EarlierValues.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Accesses {
public:
  Accesses(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, EarlierValues &earlier, CallStack &stack,
           Assumptions &assumptions, Recorder &recorder, Environment &environment, Branches &branches,
           Arithmetic &arithmetic, FixedMemory &invariants, BufferSwaps &swaps);

  Value load(const Value &pointer, clang::QualType type, const clang::Expr *lvalue);
  void store(const Value &pointer, const Value &value, clang::QualType type, const clang::Expr *lvalue);
  Value memberOf(Value pointer, const clang::FieldDecl &field, const clang::Expr *at);
  Value lookUp(const Value &whole, llvm::ArrayRef<PathStep> path, clang::QualType type);
  void touchRun(const Value &pointer, const std::optional<Polynomial> &bytes, bool isWrite, const clang::Expr *at);
  bool isFollowed(const Value &pointer, const clang::Expr *at);
  /// The object that holds the rows, if this is the unknown length of one.
  std::optional<int> rowsWithLength(const Polynomial &length) const;

private:
  Touch *touch(const Lvalue &place, clang::QualType type, bool isWrite, const clang::Expr *lvalue, bool certain);
  Value loadFrom(const Lvalue &place, clang::QualType type, const clang::Expr *lvalue);
  Value loadFromSmallTable(const Lvalue &place, clang::QualType type);
  Value loadRow(const Lvalue &place, clang::QualType type);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  ProgramPoint &point;
  EarlierValues &earlier;
  CallStack &stack;
  Assumptions &assumptions;
  Recorder &recorder;
  Environment &environment;
  Branches &branches;
  Arithmetic &arithmetic;
  FixedMemory &invariants;
  BufferSwaps &swaps;
  std::map<Polynomial, int> rowsBySize;
};

} // namespace loopweave::walk
