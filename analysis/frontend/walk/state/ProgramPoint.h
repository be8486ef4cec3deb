// Where the evaluation stands, and what is known there.
#pragma once

#include "analysis/frontend/walk/values/Value.h"

namespace loopweave::walk {

/// Where a condition may hold and where it may fail. The sets are disjoint if it is `exact`.
struct Truth {
  isl::set yes, no;
  bool exact = false;
  /// For an ordering or `!=` of integers: at least 1, or with `eitherSign` not 0, just where it holds.
  std::optional<Polynomial> margin = {};
  /// On each side, atoms of data and what the condition has narrowed them to.
  std::vector<std::pair<int, Polynomial>> ifYes = {}, ifNo = {};
  bool eitherSign = false;
  /// On each side, floating-point variables and what the condition has narrowed them to.
  std::map<int, RealRange> realsIfYes = {}, realsIfNo = {};
  /// The same for the operands of one comparison, however they are spelled.
  std::vector<std::pair<const clang::Expr *, RealRange>> operandsIfYes = {}, operandsIfNo = {};
  /// On each side, what is at least 1 and is not linear.
  std::vector<Polynomial> positiveIfYes = {}, positiveIfNo = {};

  Truth negated() const {
    return {no,        yes,        exact,        std::nullopt,  ifNo,         ifYes,        false,
            realsIfNo, realsIfYes, operandsIfNo, operandsIfYes, positiveIfNo, positiveIfYes};
  }
  /// Both hold. `second` need be right only where this one does.
  Truth conjoined(const Truth &second) const {
    Truth both = {yes.intersect(second.yes).coalesce(), no.unite(yes.intersect(second.no)).coalesce(),
                  exact && second.exact, std::nullopt, ifYes};
    both.ifYes.insert(both.ifYes.end(), second.ifYes.begin(), second.ifYes.end());
    both.positiveIfYes = positiveIfYes;
    both.positiveIfYes.insert(both.positiveIfYes.end(), second.positiveIfYes.begin(), second.positiveIfYes.end());
    return both;
  }
};

/// What is known at one point of a statement.
struct FlowState {
  isl::set may;        ///< The instances that may get here. It is not limited to the domain.
  bool certain = true; ///< They all do.
  bool dead = false;   ///< None does.
  std::map<int, Value> values = {};
  /// The places that the statement has written by now, each with the instances that surely have.
  std::vector<std::pair<Lvalue, isl::set>> written = {};
  std::set<int> assigned = {};           ///< Scalars that the statement has surely assigned.
  std::vector<Polynomial> positive = {}; ///< What the conditions so far show to be at least 1, and is not linear.
};

/// Puts some state back to what it was.
using Undo = std::function<void()>;

struct ProgramPoint {
  isl::set domain = universe(0); ///< The instances of the statement.
  FlowState flow = {.may = domain};
  bool isPredicated = false;   ///< A condition on data stands around the statement, which may not run at all.
  bool followsBreak = false;   ///< The loop around it may have ended before it first runs.
  bool inUsersThreads = false; ///< In a loop that the user's own OpenMP runs on threads, which no exception leaves.
  std::vector<Polynomial> positive = {}; ///< As in `FlowState`, from the conditions around the statement.

  int rank() const { return loopweave::rank(domain); }
  /// The instances that may get here.
  isl::set here() const { return domain.intersect(flow.may); }
  /// A condition about which nothing is known.
  Truth doubt() const { return {universe(rank()), universe(rank())}; }
};

} // namespace loopweave::walk
