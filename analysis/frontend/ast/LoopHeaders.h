// The parts of a loop, whichever way it is written.
#pragma once

#include <clang/AST/StmtCXX.h>

namespace loopweave::ast {

/// A loop as `start; while (tested, condition) { element; body; next; }`. Any part but the body may be null.
struct LoopParts {
  /// The first part of a `for`. For a range-for, also the declarations of its range and its iterators.
  std::vector<const clang::Stmt *> start;
  const clang::Stmt *tested = nullptr; ///< The declaration of a variable in the condition.
  const clang::Expr *condition = nullptr;
  const clang::Stmt *element = nullptr; ///< The declaration of a range-for's variable.
  const clang::Stmt *body = nullptr;
  const clang::Expr *next = nullptr; ///< For a `do`, its condition.
};

LoopParts partsOfLoop(const clang::ASTContext &context, const clang::Stmt *loop);

/// It runs over a list in braces.
bool runsOverList(const clang::CXXForRangeStmt &range);
bool isLoop(const clang::Stmt *statement);
bool isForLoop(const clang::Stmt *statement);
/// In the body of a `while` or a `do`, and not inside another statement, the last `t++`, `t += e` or `t = t + e` for a
/// variable that the condition names. Null if there is none.
const clang::Expr *stepInBody(const clang::Stmt *loop);
/// The variable that a loop steps and tests. For a range-for, the one that it declares.
const clang::VarDecl *counterOf(const clang::Stmt *loop);
/// The name of the counter, or the first of a structured binding.
std::string nameOfLoop(const clang::VarDecl &counter);

} // namespace loopweave::ast
