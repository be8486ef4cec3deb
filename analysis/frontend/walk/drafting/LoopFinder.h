// Tells which statements hold loops, of their own or in the functions that they call.
#pragma once

#include "analysis/frontend/walk/evaluation/Evaluator.h"

#include <clang/AST/StmtOpenMP.h>

namespace loopweave::walk {

/// The directive, if the statement is one of OpenMP's that a loop of a region may have.
const clang::OMPExecutableDirective *asLoopDirective(const clang::Stmt *statement);

class LoopFinder {
public:
  explicit LoopFinder(Evaluator &evaluator);

  bool hasLoops(const clang::Stmt *statement);
  const clang::FunctionDecl *stageBehind(const clang::Stmt *statement);
  const clang::FunctionDecl *calleeWithLoops(const clang::CallExpr *call);

private:
  Memory &memory;
  CallStack &stack;
  Calls &calls;
  std::map<const clang::FunctionDecl *, bool> functionsWithLoops;
};

} // namespace loopweave::walk
