// The user's own OpenMP, on a region's loops and around it.
#pragma once

#include "analysis/frontend/walk/drafting/FinalValues.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

class Walker;

/// The construct around the region inside which OpenMP allows no `parallel`.
std::optional<Effect> obstacleToThreads(const Source &source, const RegionSyntax &syntax);
/// The user has offloaded the code around the region.
bool runsOnDevice(const RegionSyntax &syntax);
bool standsInOpenMP(const RegionSyntax &syntax);

class OpenMPLoops {
public:
  explicit OpenMPLoops(Walker &walker);

  InheritedOpenMP inherit(const clang::OMPExecutableDirective &directive, LoopDraft &loop);
  std::map<int, Value> privatize(const clang::OMPExecutableDirective &directive, const clang::Stmt *loop);
  void checkScalars(const clang::OMPExecutableDirective &directive, const clang::Stmt *loop, const LoopDraft &draft);

  /// Adds the text of a clause that the new loops repeat.
  void keepClause(const clang::OMPExecutableDirective &directive, const clang::OMPClause &clause, std::string &clauses);
  void refuseLostClause(const clang::OMPExecutableDirective &directive, const clang::OMPClause &clause);
  void checkNowait(const clang::OMPExecutableDirective &directive);

private:
  std::string spell(const clang::OMPClause &clause) const;
  void addReductions(const clang::OMPReductionClause &clause, const clang::Stmt *onlyIn, LoopDraft &loop);
  bool differsFromOriginal(const clang::VarDecl &variable, bool startsEqual);
  void copyOuter(const clang::OMPExecutableDirective &directive, const clang::VarDecl &variable, int original,
                 bool startsEqual);
  bool keepsEarlierValue(const clang::OMPExecutableDirective &directive, const clang::VarDecl &variable);
  void refuseClause(const clang::OMPExecutableDirective &directive, const clang::VarDecl &variable,
                    const std::string &why);
  bool isSteady(const clang::OMPClause &clause);

  Memory &memory;
  FixpointState &fixpoint;
  ProgramPoint &point;
  CallStack &stack;
  Recorder &recorder;
  Environment &environment;
  FixedMemory &invariants;
  Accesses &accesses;
  Dispatcher &expressions;
  Evaluator &evaluator;
  Outline &outline;
  Scope &scope;
  FinalValues &finalValues;
};

} // namespace loopweave::walk
