// What code does with the variables that it names. All questions about reads and writes that need no subscripts start
// here: each mention is followed outwards through its expression, to where it is consumed.
#pragma once

#include "analysis/frontend/ast/CodeTree.h"

#include <clang/AST/Expr.h>

namespace loopweave::ast {

struct VariableUse {
  enum class Kind : std::uint8_t {
    Mention, ///< Touches no value: `sizeof`, `size()`, a cast to void.
    Test,    ///< Compares the pointer.
    Read,
    Write,   ///< Assigns, and does not read.
    Update,  ///< May read and write.
    Release, ///< `delete[]`, `free`.
    Repoint, ///< Assigns to the pointer.
    Escape,  ///< Anything else. Other names may reach the memory from here on.
  } kind;
  const clang::DeclRefExpr *reference;
  const clang::Stmt *operation; ///< The expression that does it.
  bool isOfElements = false;    ///< It is of what a container holds, and leaves the container its buffer.
  /// The conversion, if any, after which the operation has only a `const` view of the variable, or of a part of it.
  const clang::CastExpr *madeConst = nullptr;

  bool onlyLooks() const { return kind == Kind::Mention || kind == Kind::Test || kind == Kind::Read; }
};

/// What a load, an assignment, `++` or `--` does with its own operand.
struct DirectUse {
  VariableUse::Kind kind;
  const clang::Expr *lvalue;
};
std::optional<DirectUse> directUseBy(const clang::Stmt *node);

/// If `contents`, it is a use of the array that the variable is or owns, otherwise of its own value.
VariableUse useAt(const CodeTree &tree, const clang::DeclRefExpr &reference, bool contents);
/// The same for each mention, in source order.
std::vector<VariableUse> usesOf(const CodeTree &tree, const clang::VarDecl &variable, bool contents);

/// The same for the array that a member of the variable owns. Methods are followed.
std::vector<VariableUse> usesOfMember(const CodeTree &tree, const clang::VarDecl &variable,
                                      const clang::FieldDecl &member);
/// What a method does with that array of its own object. These uses have no `reference`.
std::vector<VariableUse> usesThroughThis(const CodeTree &method, const clang::FieldDecl &member, int depth = 0);

} // namespace loopweave::ast
