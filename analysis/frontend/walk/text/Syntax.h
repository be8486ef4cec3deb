// Questions about statements that need no evaluation.
#pragma once

#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/ast/LoopHeaders.h"
#include "analysis/frontend/ast/Mutations.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Types.h"
#include "analysis/model/Region.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <functional>

namespace loopweave::walk {

using namespace ast;

/// Set for integers and enumerations of at most 64 bits.
std::optional<IntegerType> integerType(const clang::ASTContext &context, clang::QualType type);

/// The statement without pragmas and attributes around it.
const clang::Stmt *unwrap(const clang::Stmt *statement);
/// The first `break`, or `continue`, that leaves the statement.
const clang::Stmt *findJump(const clang::Stmt *statement, clang::Stmt::StmtClass kind);

/// The first `goto` whose label is not in the statement.
const clang::Stmt *findGotoOut(const clang::Stmt *statement);
/// The first `goto` that does anything but skip ahead in a block around it, within the statement.
const clang::Stmt *findWildGoto(const clang::Stmt *statement);

/// Some operand of the expression may not be evaluated, or not in the order of its text.
bool mayNotRun(const clang::Stmt *node);
/// The call that the statement consists of, if any.
const clang::CallExpr *discardedCall(const clang::Stmt *statement);
/// Whether the call converts an object or a pointer in a way that the callee's text could notice: to a base class, or
/// to const where that may pick another overload.
bool isConvertedFor(const clang::Expr *argument, const clang::FunctionDecl &callee);
/// The value is the result of an implicit conversion that a class defines. A cast might pick another one.
bool isConvertedByClass(const clang::Expr *value);
/// The function is `noexcept`, and something in its body is not.
bool stopsExceptions(const clang::FunctionDecl &function, clang::Sema &sema);
/// Where a lambda keeps a variable, or `this` for no variable. Null if the function is no lambda that captures it.
const clang::FieldDecl *captureOf(const clang::FunctionDecl &function, const clang::VarDecl *variable);

} // namespace loopweave::walk
