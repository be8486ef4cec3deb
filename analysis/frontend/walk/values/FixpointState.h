// The walk is optimistic: it takes every value for invariant and every loop for modelled until it sees otherwise.
// What it sees is kept here, and it starts again until a pass learns nothing.
#pragma once

#include "analysis/frontend/walk/values/Value.h"

namespace loopweave::walk {

/// A node of the AST in one call of its function.
using Node = std::pair<const void *, int>;

/// How a scalar changes from one iteration of a loop to the next. With nothing set, it is not known.
struct Recurrence {
  std::optional<Polynomial> step = {};   ///< It grows by this invariant.
  int from = -1;                         ///< It gets the value that this object had, as in a swap.
  std::optional<Polynomial> mirror = {}; ///< It becomes this invariant less itself.
  /// It grows by the first of these invariants in the first iteration, and in each other by the second more than
  /// before.
  std::optional<std::pair<Polynomial, Polynomial>> rising = {};
};

/// An object, or the member of it that these fields lead to, in every element.
struct Part {
  int object = -1;
  std::vector<const clang::FieldDecl *> fields;

  static Part of(const Lvalue &place);
  bool overlaps(const Part &other) const;
  bool operator==(const Part &) const = default;
};

/// A place in memory whose contents the region swaps with those of others.
struct Exchanged {
  Lvalue place;
  clang::QualType type;
  int standIn = -1; ///< The integer object that says whose first contents it holds.
  int leader = -1;  ///< The first of the places that it may swap with, directly or not.
};

struct FixpointState {
  /// Swaps in memory are followed only if the region is refused without that, and has something that may be one.
  bool followsExchanges = false, sawExchange = false;
  /// The same for what only a narrower guard can give: see `buildRegionAssumingMore`.
  bool assumesMore = false, sawUseForTest = false;
  bool scansIndexLists = false, sawIndexList = false;
  bool scouts = false; ///< The guard may have to run subscripts, for which they need sites.
  std::map<const clang::Expr *, std::set<bool>> hooks = {}; ///< Conditions, and the outcomes that lead to an obstacle.
  std::vector<Exchanged> exchanged = {};
  std::map<std::string, std::string> redirectedNames = {}; ///< By their declarations.

  // Facts about the code. A pass that finds one may have gone wrong anywhere.
  std::vector<Part> written;
  std::vector<Part> indexedTables;        ///< Arrays of pointers with a subscript that varies.
  std::map<Node, std::set<int>> storedIn; ///< The objects with known values that a loop assigns.
  std::map<std::pair<Node, int>, Recurrence> recurrences;
  std::set<int> escaped; ///< Objects whose address goes where it is not followed.
  /// By text, the parameters with which the original is sure to read an element, so that it can be read early.
  std::map<std::string, isl::set> reached;
  /// A `return` or `throw` may cut some loop short, and something is read early because a later iteration reads it.
  bool mayLeaveLoop = false, reliesOnWholeLoop = false;
  bool foundFact = false;
  bool foundStore = false; ///< A value that this pass took as fixed in a loop is not, so no recurrence is sure.
  /// Recurrences that this pass could not find. They count only if it found no fact.
  std::vector<std::function<void(FixpointState &)>> unknownRecurrences;

  // Retreats to a more general form. They count only if the pass found no fact and had no doubt.
  std::set<int> inMemory; ///< Scalars whose value is not always known: they become variables.
  /// A directive needs a loop that the plain reading leaves inside one statement. Then the rows of a vector of vectors
  /// are taken to be equally long, arrays that the region makes are left to the schedule, and a condition on data
  /// around loops is tested by each statement inside them.
  bool speculates = false;
  bool splitsTables = false; ///< Even that was not enough. Each entry of a small table of integers is a parameter.
  std::set<int> keptWhole;   ///< Those arrays whose uses the schedule could not redirect after all.

  std::map<Node, Diagnostic> tied; ///< Declarations that form one statement with all that follows them.
  std::map<Node, std::vector<Polynomial>> rowLengths; ///< Single loops that run over rows, by the strides of those.
  std::vector<std::function<void(FixpointState &)>> widenings;

  std::map<Node, int> frames;                         ///< Numbers each call, so that every pass names it alike.
  std::map<int, const clang::FunctionDecl *> callees; ///< By frame.
};

} // namespace loopweave::walk
