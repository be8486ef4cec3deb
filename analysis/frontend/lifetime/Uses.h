// What each mention of a local variable does with it.
#pragma once

#include "analysis/frontend/syntax/Tree.h"

#include <clang/AST/Expr.h>

namespace loopweave::sites {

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
};

/// In source order. If `contents`, they are uses of the array that the variable is or owns, otherwise of its own value.
std::vector<VariableUse> usesOf(const Tree &tree, const clang::VarDecl &variable, bool contents);

/// The same for the array that a member of the variable owns. Methods are followed.
std::vector<VariableUse> usesOfMember(const Tree &tree, const clang::VarDecl &variable, const clang::FieldDecl &member);
/// What a method does with that array of its own object. These uses have no `reference`.
std::vector<VariableUse> usesThroughThis(const Tree &method, const clang::FieldDecl &member, int depth = 0);

} // namespace loopweave::sites
