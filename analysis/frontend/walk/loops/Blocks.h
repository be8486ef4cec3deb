// Walks the statements of a block, and hands each to the part that can model it.
#pragma once

#include "analysis/frontend/walk/drafting/Attempts.h"
#include "analysis/frontend/walk/drafting/Declarations.h"
#include "analysis/frontend/walk/drafting/Drafter.h"
#include "analysis/frontend/walk/drafting/LoopFinder.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/drafting/PragmaReader.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

class Conditions;
class Loops;
class OpenLoops;
class Stages;
class TeamBlocks;
class Walker;

class Blocks {
public:
  explicit Blocks(Walker &walker);

  void block(const Statements &statements, const clang::CompoundStmt *braces, bool ownsStages = true);
  void body(const clang::Stmt *statement, bool ownsStages = true);
  void statement(const clang::Stmt *statement);

private:
  void sequence(const Statements &statements);
  void markPart(const clang::Stmt *statement, int part, int firstDraft, const std::map<int, Value> &before);

  Memory &memory;
  ProgramPoint &point;
  Environment &environment;
  CallStack &stack;
  Outline &outline;
  Scope &scope;
  LoopFinder &finder;
  PragmaReader &pragmaReader;
  Attempts &attempts;
  Drafter &drafter;
  Declarations &declarer;
  Conditions &conditionals;
  Loops &loopModeller;
  OpenLoops &openLoops;
  Stages &stages;
  TeamBlocks &teams;
  std::set<const clang::VarDecl *> stepped; ///< By the parts so far.
};

} // namespace loopweave::walk
