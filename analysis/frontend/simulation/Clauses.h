// What the clauses of one OpenMP directive mean at this point of a simulated run.
#pragma once

#include "analysis/frontend/simulation/Steps.h"

namespace loopweave::simulation {

class ClauseReader {
public:
  ClauseReader(Machine &machine, const clang::OMPExecutableDirective &directive)
      : machine(machine), directive(directive) {}

  /// Gives copies to the variables that the clauses list. Those that Clang has added are for a task or a device.
  void privatize(bool withImplicit = false, bool withCounters = true) const;
  /// The copies go back into the variables.
  void forgetResults() const;
  /// Each thread adds its partial results to the variables.
  void combine() const;

  /// No `if` may keep the construct from running in parallel. One that asks for a large size does not.
  bool holdsCondition() const;
  /// For the first of these parts of the construct. It is 1 wherever it may have to be.
  Datum threadsOf(llvm::ArrayRef<llvm::omp::Directive> parts) const;
  /// How many iterations in a row are sure to stay together, if that is known.
  std::optional<std::int64_t> chunk() const;
  bool hasOneTeam() const;
  bool isStatic() const;
  std::int64_t collapsed() const;
  std::int64_t lanes() const;
  std::optional<std::int64_t> filter() const;
  std::vector<TaskDependence> dependences() const;

private:
  Datum valueOf(const clang::Expr *operand) const;

  Machine &machine;
  const clang::OMPExecutableDirective &directive;
};

} // namespace loopweave::simulation
