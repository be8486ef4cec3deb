// An `omp parallel` block inside a region. Each of its loops gets a team of its own, and the rest runs once:
//
//   #pragma omp parallel num_threads(4)
//   {
//     #pragma omp for                          #pragma omp parallel for num_threads(4)
//     for (...) ...                      ->    for (...) ...
//     #pragma omp single
//     edge = a[0];                             edge = a[0];
//   }
//
// That is the same program as long as nothing outside the loops can tell one thread from another.
#pragma once

#include "analysis/frontend/walk/drafting/Drafter.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

class Blocks;
class OpenMPLoops;
class Walker;

class TeamBlocks {
public:
  explicit TeamBlocks(Walker &walker);

  /// For what `isPartOfTeamBlock`.
  void walk(const clang::OMPExecutableDirective &directive);
  /// For a construct of the block that some threads run and others do not.
  void checkOwnVariables(const clang::OMPExecutableDirective &construct);

private:
  void walkTeam(const clang::OMPExecutableDirective &directive);
  void walkSingle(const clang::OMPExecutableDirective &directive);
  void walkBody(const clang::OMPExecutableDirective &directive);
  void checkReplicated(const Draft &draft);

  Memory &memory;
  ProgramPoint &point;
  CallStack &stack;
  Recorder &recorder;
  Environment &environment;
  Outline &outline;
  Scope &scope;
  Drafter &drafter;
  Blocks &blocks;
  OpenMPLoops &openmp;
  std::set<std::pair<int, unsigned>> singles; ///< The frame and the offset of each statement that one thread runs.
};

} // namespace loopweave::walk
