// The run-time test of all that the proof assumed.
#pragma once

#include "analysis/dependence/Separation.h"
#include "transforms/ir/Code.h"

namespace loopweave::guard {

struct Guard {
  struct Test {
    ir::Expr holds;
    std::string failure; ///< What it means if it fails: `in and out overlap`.
    bool isFault = true; ///< Otherwise the original loops are just the better choice, and nothing is reported.
  };
  std::vector<ir::Definition> definitions; ///< Those that no test needs are dropped.
  ir::Code work;                           ///< Comes between them and the tests.
  std::vector<Test> tests;
  bool testsSizes = false;
  isl::set assumed; ///< The parameters once it has passed.
  isl::set known;   ///< The simple part of that.

  /// Does nothing if there is no test, or the guard has it already.
  void require(const ir::Expr &holds, const std::string &failure);
};

/// The parameters with which each loop around the statement repeats, if it can.
isl::set largeCallsOf(const Region &region, const Statement &statement);

/// Refuses, blaming `directive`, where an overlap cannot be tested or no large size could pass.
Guard makeGuard(const Region &region, const Separations &separations, const Directive &directive,
                std::set<std::string> &taken);

} // namespace loopweave::guard
