// What the threads of one of the user's OpenMP loops surely have in common. Each answer is no where it is in doubt.
#pragma once

#include "analysis/frontend/syntax/Tree.h"

#include <clang/AST/StmtOpenMP.h>

namespace loopweave::races {

class Sharing {
public:
  Sharing(const sites::Tree &tree, const clang::OMPLoopDirective &directive);

  const sites::Tree &tree;
  const clang::OMPLoopDirective &directive;
  const clang::Stmt *loop; ///< The outermost.
  const clang::Stmt *body; ///< What one iteration runs.

  /// Any two iterations may run on different threads, and nothing in the loop may make those take turns.
  bool dealsOutEachIteration() const;
  bool mayHaveOneThread() const;
  bool startsInCaller() const { return team == nullptr; }
  bool isShared(const clang::VarDecl &variable) const;
  /// An element whose subscripts are equal on two threads is one element.
  bool sharesElements() const;

private:
  bool mayTakeTurns() const;

  const clang::OMPExecutableDirective *team = nullptr; ///< Null if the threads start in a caller.
  std::set<const clang::VarDecl *> copied;             ///< By a clause.
};

} // namespace loopweave::races
