// The values that the region leaves in scalars which the new loops do not assign.
#pragma once

#include "analysis/frontend/walk/drafting/Bindings.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

/// For a counter that is read after the region: `{ [instance] -> its value }` where it has been assigned. Nothing
/// if that is not affine.
using LastValues = std::map<int, std::optional<isl::pw_aff>>;

class FinalValues {
public:
  FinalValues(Evaluator &evaluator, Outline &outline, Bindings &binder);

  void noteLastValue(int object, const Value &value);
  void checkSetLate(const std::string &name, const std::vector<Note> &notes);
  void addFinalValues();

  /// Those of the innermost loop or branch.
  const LastValues &assigned() const { return lastValues; }
  /// Starts a loop or a branch, and returns the values so far.
  LastValues enterScope() { return std::exchange(lastValues, {}); }
  /// Ends a loop that has `width` dimensions from `position` on.
  void leaveLoop(const LastValues &outer, int position, int width);
  /// Ends code of which it is not known whether it runs.
  void leaveUncertain(const LastValues &outer);
  Undo checkpoint();

private:
  Memory &memory;
  Symbols &symbols;
  ProgramPoint &point;
  Assumptions &assumptions;
  Recorder &recorder;
  Environment &environment;
  Outline &outline;
  Bindings &binder;
  LastValues lastValues;
};

} // namespace loopweave::walk
