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

  /// How many iterations that follow each other are sure to stay on one thread. Nothing if it may be all of them, or if
  /// something in the loop may make its threads take turns.
  std::optional<std::int64_t> chunk() const;
  bool isShared(const clang::VarDecl &variable) const;
  /// An element whose subscripts are equal on two threads is one element.
  bool sharesElements() const;

private:
  bool mayTakeTurns() const;

  const clang::OMPExecutableDirective *team = nullptr; ///< Null if the threads start in a caller.
  std::set<const clang::VarDecl *> copied;             ///< By a clause.
};

/// Whenever the code mentions the variable, it has assigned it before.
bool setsFirst(const clang::Stmt *code, const clang::VarDecl *variable);

} // namespace loopweave::races
