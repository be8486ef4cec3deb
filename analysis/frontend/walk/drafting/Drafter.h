// Makes the statements of the model.
#pragma once

#include "analysis/frontend/walk/drafting/Bindings.h"
#include "analysis/frontend/walk/drafting/FinalValues.h"
#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/drafting/PragmaReader.h"
#include "analysis/frontend/walk/drafting/Redirections.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace loopweave::walk {

class Drafter {
public:
  Drafter(Evaluator &evaluator, Outline &outline, Scope &scope, PragmaReader &pragmaReader, Bindings &binder,
          FinalValues &finalValues, Redirections &redirector);

  void leaf(const Statements &statements, const Obstacle &why = {}, std::optional<ByteRange> span = {},
            const std::optional<Declarator> &element = {});
  /// The condition or the third part of a loop that data ends.
  void headerPart(const clang::Expr *part, Draft::Header kind);
  Draft prepare(const Statements &code, const clang::Stmt *first);
  void emit(Draft draft, Trace trace);
  Marks qualify(const clang::Stmt *code);

  /// While the body of a callee is copied into the region, the last thing in it that cannot be.
  llvm::SaveAndRestore<Obstacle> startCopying() { return {copyProblem, Obstacle()}; }
  void noteUncopyable(const Diagnostic &why) { copyProblem = why; }
  const Obstacle &uncopyable() const { return copyProblem; }

private:
  /// Makes it a statement that may end the region's last loop.
  void addExit(Draft &draft, Trace &trace, const clang::Stmt *at, const std::string &description);

  Memory &memory;
  ProgramPoint &point;
  CallStack &stack;
  Environment &environment;
  Accesses &accesses;
  Executor &executor;
  Calls &calls;
  Evaluator &evaluator;
  Outline &outline;
  Scope &scope;
  PragmaReader &pragmaReader;
  Bindings &binder;
  FinalValues &finalValues;
  Redirections &redirector;
  Obstacle copyProblem;
};

} // namespace loopweave::walk
