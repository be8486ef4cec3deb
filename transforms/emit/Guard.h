// The run-time test of all that the proof assumed.
#pragma once

#include "analysis/dependence/Separation.h"
#include "transforms/emit/Code.h"
#include "transforms/emit/Expression.h"

namespace loopweave {

struct Guard {
  struct Test {
    std::string code;
    std::string failure; ///< What it means if it fails: `in and out overlap`.
  };
  std::vector<Definition> definitions;
  std::vector<Test> tests;
  bool testsSizes = false;
  isl::set known; ///< The parameters once it has passed.
};

/// Refuses, blaming `directive`, where an overlap cannot be tested or no large size could pass.
Guard makeGuard(const Region &region, const Separations &separations, const Directive &directive,
                const Expressions &expressions, std::set<std::string> &taken);

/// Holds addresses in the guard. It has 64 bits on any target, so that the end of a range does not wrap around.
inline std::string addressType(const Target &target) { return "unsigned " + target.wideType; }

/// An array reached through a table of row pointers, or a contiguous range that must stay clear of such rows.
struct RowRanges {
  std::vector<std::string> loops; ///< `for` heads over the rows.
  std::string count, begin, end;
  bool written = false;
};
/// Defines `name` as whether no range that is written overlaps another.
Definition rowsApart(const std::string &name, const std::vector<RowRanges> &all, const Target &target,
                     std::set<std::string> &taken);

} // namespace loopweave
