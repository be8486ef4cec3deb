// Which memory keeps its value all through the region, and may be read before it.
#pragma once

#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class FixedMemory {
public:
  FixedMemory(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, const Assumptions &assumptions,
              const Recorder &recorder);

  std::optional<LvalueText> spellIfInvariant(const Lvalue &place);
  /// No `break`, `return` or `throw` keeps the original from any instance that gets here.
  bool isReachedByAll();
  bool isWritten(const Part &part) const;
  /// The pass starts again if it finds a write to it.
  void assumeUnwritten(const Part &part);
  void noteWrite(const Part &part);
  /// It is an array of pointers with a subscript that varies.
  void noteTable(const Part &part);

  void startStatement() { unreadable.clear(); }
  /// The last thing that the statement reads and that cannot be read before the region.
  const std::string &lastUnreadable() const { return unreadable; }

private:
  std::optional<std::string> conditionForReading(const std::string &element, bool isSure, bool hasSubscript);

  Memory &memory;
  FixpointState &fixpoint;
  ProgramPoint &point;
  const Assumptions &assumptions;
  const Recorder &recorder;
  std::vector<Part> assumedUnwritten;
  std::string unreadable;
};

} // namespace loopweave::walk
