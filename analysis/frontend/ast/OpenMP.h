// Questions about the user's OpenMP directives, and about the code that their threads run.
#pragma once

#include "analysis/frontend/ast/Traversal.h"

#include <clang/AST/StmtOpenMP.h>

namespace loopweave::ast {

template <class Clause> std::set<const clang::VarDecl *> listedIn(const clang::OMPExecutableDirective &directive) {
  std::set<const clang::VarDecl *> listed;
  for (const Clause *clause : directive.getClausesOfKind<Clause>())
    for (const clang::Expr *item : clause->varlist()) listed.insert(variableOf(item));
  return listed;
}

/// The counters of the loops that a directive applies to, if it applies to any.
std::set<const clang::VarDecl *> countersOf(const clang::OMPExecutableDirective &directive);
/// It is `thread_local` or `threadprivate`.
bool isOfEachThread(const clang::VarDecl *variable);
/// What `private` and `firstprivate` list.
std::set<const clang::VarDecl *> privatesOf(const clang::OMPExecutableDirective &directive);

/// Inside the construct, the name of this variable from outside it may stand for another object or another value, or
/// may not be used at all.
bool mayReplace(const clang::OMPExecutableDirective &directive, const clang::VarDecl &variable);

/// Those of the function that the statement stands in, innermost first.
std::vector<const clang::OMPExecutableDirective *> directivesAround(const clang::FunctionDecl &function,
                                                                    const clang::Stmt *statement);

/// `omp parallel`, or one of `single`, `master` and `barrier`, which stand between the loops of such a block.
bool isPartOfTeamBlock(const clang::Stmt *statement);

/// Whether its clauses leave the promise that threads may share the work. An `if` may be there because they may not,
/// and a private object may hold state that the model does not see.
bool promisesIndependence(const clang::OMPExecutableDirective &directive);

/// A call or a construction whose name says that it locks or waits.
bool takesLock(const clang::Stmt *node);
/// Where the code may wait for another thread: a lock, a loop that spins, or a call that cannot be followed.
const clang::Stmt *findWait(const clang::Stmt *code);
/// A call whose result may depend on the team that runs it.
const clang::Stmt *findQuestionToTeam(const clang::Stmt *code);

/// Once the statement has started, the program is sure to end in it, as in `{ puts("bad"); exit(1); }`.
bool endsProgram(const clang::Stmt *statement);

/// Each thread has its own. False for null.
bool isThreadLocal(const clang::VarDecl *variable);

} // namespace loopweave::ast
