// What a walk over a region has found so far.
#pragma once

#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/site/Cuts.h"
#include "analysis/frontend/walk/statements/Draft.h"

namespace loopweave::walk {

using Statements = std::vector<const clang::Stmt *>;
/// Why something cannot be modelled.
using Obstacle = std::optional<Diagnostic>;

inline Diagnostic because(const Memory &memory, const clang::Stmt *at, const std::string &message) {
  return {memory.source.locate(at), message};
}

/// What a statement sees of the code around it.
struct Scope {
  std::vector<int> loops;
  std::vector<Counter> counters;
  std::vector<Binding> bindings;
  std::set<int> stable;               ///< Substituted scalars that a counter or binding already declares.
  std::vector<std::string> functions; ///< The calls since the last loop.
  std::vector<Predicate> predicates;
  std::string self;                                    ///< In a method of another object, the name of its `this`.
  const clang::OMPExecutableDirective *team = nullptr; ///< The `omp parallel` block of the region that it is in.
  std::string teamClauses;
};

/// One item of a `reduction` clause.
struct ReductionClause {
  Lvalue place;
  Reduction operation = Reduction::None;
  std::string declared = {}; ///< In place of an operation, the name from a `declare reduction`.

  /// Whether partial results of such updates are what the clause combines.
  bool admits(Reduction update) const;
};

struct LoopDraft {
  SourceLoop loop;
  Node node;
  int position = 0;                      ///< Of its first dimension.
  std::optional<Polynomial> extent = {}; ///< Set if its dimension runs from 0 to just below this invariant.
  std::set<int> bounds = {};             ///< The atoms that the number of its iterations depends on.
  std::vector<ReductionClause> reductions = {};
  std::vector<int> lastPrivates = {}; ///< Objects.
};

/// Learns that a single loop runs over rows of these lengths, longest first. Returns whether it can.
bool divideIntoRows(FixpointState &fixpoint, const LoopDraft &loop, const std::vector<Polynomial> &lengths,
                    bool onTrust);

struct Outline {
  std::vector<Draft> drafts;
  std::vector<LoopDraft> loops;
  std::vector<Pragma> pragmas;
  std::vector<Specialization> specializations;
  std::vector<FinalValue> finalValues;
  sites::Cuts cuts;
  std::set<std::string> declaredNames;
  std::vector<int> buffers;                    ///< The objects that are made inside.
  std::set<int> usedHolders;                   ///< Read by a binding, which no access shows.
  std::vector<const clang::Stmt *> copiedCode; ///< The region's statements and the bodies of its stages.

  Undo checkpoint();
};

} // namespace loopweave::walk
