// Questions about types and statements that need no evaluation.
#pragma once

#include "analysis/model/Region.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <functional>

namespace loopweave::walk {

/// Classes of the standard library that are known by name, because their members are private.
enum class Known : std::uint8_t {
  None,
  Array,    ///< `std::array`
  Vector,   ///< Owns a run of elements: `std::vector`, `std::valarray`, `std::string`.
  Span,     ///< Looks at one: `std::span`, `std::string_view`, `std::initializer_list`.
  Smart,    ///< `std::unique_ptr`, `std::shared_ptr`
  Iterator, ///< Of a vector or span, or a reverse iterator of those or of an array.
  Complex,
};

Known knownAs(clang::QualType type);
/// For a reverse iterator, the type of the one that it turns round. Otherwise null.
clang::QualType reversedBy(clang::QualType type);
/// A pointer, or a class that stands for one.
bool isHandle(clang::QualType type);
/// What an array holds, or a handle points to. Null for other types.
clang::QualType elementOf(clang::QualType type);
bool isArray(clang::QualType type);
/// The type under all levels of arrays.
clang::QualType innermostOf(clang::QualType type);
/// The number of elements of an array, if it is a constant.
std::optional<std::int64_t> constantExtent(clang::QualType type);
/// Set for integers and enumerations of at most 64 bits.
std::optional<IntegerType> integerType(const clang::ASTContext &context, clang::QualType type);

/// Visits the statement and all below it, parents first. Does not descend where `visit` returns false.
void forEachNode(const clang::Stmt *statement, const std::function<bool(const clang::Stmt *)> &visit);
/// The first node that passes, outside lambdas.
const clang::Stmt *findNode(const clang::Stmt *statement, const std::function<bool(const clang::Stmt *)> &test);

/// The statement without pragmas and attributes around it.
const clang::Stmt *unwrap(const clang::Stmt *statement);
bool isForLoop(const clang::Stmt *statement);
/// The first `break`, or `continue`, that leaves the statement.
const clang::Stmt *findJump(const clang::Stmt *statement, clang::Stmt::StmtClass kind);

/// The first `goto` whose label is not in the statement.
const clang::Stmt *findGotoOut(const clang::Stmt *statement);
/// The first `goto` that does anything but skip ahead in a block around it, within the statement.
const clang::Stmt *findWildGoto(const clang::Stmt *statement);

/// The call that the statement consists of, if any.
const clang::CallExpr *discardedCall(const clang::Stmt *statement);
/// The variable that an expression names, parentheses and implicit conversions aside.
const clang::VarDecl *variableOf(const clang::Stmt *node);
/// The variables that the code names.
std::set<const clang::VarDecl *> variablesIn(const clang::Stmt *statement);
/// The variables that the code may change, or lets something else change, before it gets to `until`.
std::set<const clang::VarDecl *> modifiedIn(const clang::Stmt *statement, const clang::Stmt *until = nullptr);
/// Where a lambda keeps a variable, or `this` for no variable. Null if the function is no lambda that captures it.
const clang::FieldDecl *captureOf(const clang::FunctionDecl &function, const clang::VarDecl *variable);
/// The variable that a loop steps and tests. For a range-for, the one that it declares.
const clang::VarDecl *counterOf(const clang::Stmt *loop);
/// The name of the counter, or the first of a structured binding.
std::string nameOfLoop(const clang::VarDecl &counter);

} // namespace loopweave::walk
