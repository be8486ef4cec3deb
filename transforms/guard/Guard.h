// The run-time test of all that the proof assumed.
#pragma once

#include "analysis/dependence/Separation.h"
#include "transforms/ir/Code.h"

#include <array>

namespace loopweave::guard {

struct Guard {
  struct Test {
    ir::Expr holds;
    std::string failure; ///< What it means if it fails: `in and out overlap`.
    bool isFault = true; ///< Otherwise the original loops are just the better choice, and nothing is reported.
    bool needsWork = false;
    std::vector<int> variables = {}; ///< The two that it keeps apart, if that is all it does.
  };
  /// Two variables that must not overlap. A side with no range is one whose span scouts have to find first.
  struct OpenPair {
    std::array<int, 2> variables;
    std::array<std::pair<ir::Expr, ir::Expr>, 2> ranges; ///< In bytes.
    std::string failure;
  };
  std::vector<ir::Definition> definitions; ///< Those that no test needs are dropped.
  ir::Code findings;                       ///< Declares what `work` finds out.
  ir::Code work; ///< Reads the user's memory, and so runs only once each test that does not need it has passed.
  std::vector<Test> tests;
  std::vector<OpenPair> openPairs;
  bool testsSizes = false;
  isl::set assumed; ///< The parameters once it has passed.
  isl::set known;   ///< The simple part of that.

  /// Does nothing if there is no test, or the guard has it already.
  void require(const ir::Expr &holds, const std::string &failure, const std::vector<int> &variables = {});
};

/// The parameters with which each loop around the statement repeats, if it can.
isl::set largeCallsOf(const Region &region, const Statement &statement);

/// Refuses, blaming `directive`, where an overlap cannot be tested or no large size could pass.
Guard makeGuard(const Region &region, const Separations &separations, const Directive &directive,
                std::set<std::string> &taken, const std::set<int> &measuredLater = {});

} // namespace loopweave::guard
