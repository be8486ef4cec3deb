// Exact data flow through one variable, in the order of the source.
#pragma once

#include "analysis/model/Schedule.h"

namespace loopweave {

class LastWrites {
public:
  LastWrites(const Region &region, int variable);

  struct Sources {
    std::map<int, isl::map> seen; ///< By statement: `{ [reader] -> [its instance that last wrote the cell] }`
    isl::set none;                ///< The readers of a cell that nothing has written yet.

    /// Quick, and may miss that they are the same.
    bool isPlainly(const Sources &other) const;
  };

  /// For each access of a statement that needs an earlier value.
  std::map<int, Sources> ofStatement(int reader) const;
  /// By statement, the instances whose writes a reader after the region sees.
  std::map<int, isl::set> atEnd() const;

private:
  Sources trace(const isl::map &cells, const isl::map &time) const;

  const Region &region;
  const int variable;
  int depth = 0; ///< The most dimensions that a statement which touches the variable has.
  isl::union_map writes, times;
};

} // namespace loopweave
