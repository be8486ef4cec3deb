// Vectors, structs and pointers in memory that the region swaps.
//
//   for (int t = 0; t < steps; t++) {            for (int t = 0; t < steps; t++) {
//     for (...) v[i] = f(u[i]);                    double *u_now = t % 2 == 0 ? u_data : v_data, *v_now = ...;
//     u.swap(v);                                   for (...) v_now[i] = f(u_now[i]);
//   }                                            }
//                                                if (steps % 2 == 1) { the swap }
//
// Nothing moves until the new loops have ended. Each such place has a tracked integer that says whose first contents it
// holds by now, a swap exchanges those integers, and a load goes to the place that its integer names.
#pragma once

#include "analysis/frontend/walk/operations/FixedMemory.h"
#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

#include <llvm/Support/SaveAndRestore.h>

namespace loopweave::walk {

class BufferSwaps {
public:
  using Load = std::function<Value(const Value &pointer)>;

  BufferSwaps(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, CallStack &stack, Assumptions &assumptions,
              Recorder &recorder, Environment &environment, FixedMemory &invariants);

  /// These return whether they have dealt with the access.
  bool swapContents(const Value &first, const Value &second, clang::QualType type);
  bool storeExchanged(const Value &pointer, const Value &value, clang::QualType type, const clang::Expr *lvalue);
  std::optional<Value> loadExchanged(const Value &pointer, clang::QualType type, const clang::Expr *lvalue,
                                     const Load &loadFirstContents);
  void checkNotExchanged(const Lvalue &place, const clang::Expr *at);
  /// The swapped place that this one is, or lies in.
  std::optional<int> exchangedAround(const Lvalue &place) const;
  /// Whose first contents a swapped place holds, and at which instances. Empty if that is not known.
  std::vector<std::pair<int, isl::set>> contentsOf(int index);
  void refuseSwaps(int index, const Location &at);
  /// While it lasts, each place has its first contents.
  llvm::SaveAndRestore<bool> suspend() { return {isRedirecting, true}; }

private:
  std::optional<int> admit(const Value &pointer, clang::QualType type);
  Origin originOf(int index);
  void receive(int index, const Origin &origin);
  void equateSizes(Value &value, const Value &leader, const Value &other);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  clang::ASTContext &context;
  ProgramPoint &point;
  CallStack &stack;
  Assumptions &assumptions;
  Recorder &recorder;
  Environment &environment;
  FixedMemory &invariants;
  bool isRedirecting = false;
};

} // namespace loopweave::walk
