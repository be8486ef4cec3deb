// Splits the flow at a condition or a jump, and joins it again.
#pragma once

#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/Memory.h"

#include <llvm/Support/SaveAndRestore.h>

namespace loopweave::walk {

class Branches {
public:
  Branches(Memory &memory, ProgramPoint &point, Recorder &recorder, Environment &environment);

  void branch(const Truth &truth, const std::function<void()> &yes, const std::function<void()> &no);
  Value select(const Truth &truth, const std::function<Value()> &yes, const std::function<Value()> &no);
  /// `positive` is what holds on each side, as in `FlowState`.
  Value merge(const Value &first, const isl::set &firstWhere, const Value &second, const isl::set &secondWhere,
              const std::array<std::vector<Polynomial>, 2> &positive = {});
  FlowState join(const FlowState &first, const FlowState &second);
  void rejoin(const std::vector<FlowState> &others);

  /// While it lasts, the jumps of one kind end up in a list.
  using Target = llvm::SaveAndRestore<std::vector<FlowState> *>;
  Target catchBreaks(std::vector<FlowState> &broken) { return {breaks, &broken}; }
  Target catchContinues(std::vector<FlowState> &continued) { return {continues, &continued}; }
  /// While it lasts, jumps are the callee's own business.
  struct CalleeJumps {
    Target breaks, continues;
    llvm::SaveAndRestore<int> exits, doubtfulExits;
  };
  CalleeJumps enterCall() { return {{breaks, nullptr}, {continues, nullptr}, {exits}, {doubtfulExits}}; }

  void takeBreak() { leave(breaks); }
  void takeContinue() { leave(continues); }
  void takeReturn() { leave(nullptr); }
  void takeGoto(const clang::LabelDecl *label) { leave(&jumps[label]); }
  void arriveAt(const clang::LabelDecl *label) { rejoin(std::exchange(jumps[label], {})); }
  /// Counts the jumps that depend on data.
  int doubtfulJumps() const { return doubtfulExits; }

private:
  void leave(std::vector<FlowState> *destination);

  Memory &memory;
  Symbols &symbols;
  ProgramPoint &point;
  Recorder &recorder;
  Environment &environment;
  std::vector<FlowState> *breaks = nullptr, *continues = nullptr;
  std::map<const clang::LabelDecl *, std::vector<FlowState>> jumps;
  int exits = 0, doubtfulExits = 0;
};

} // namespace loopweave::walk
