// A rough account of what some statements touch, calls included. It knows variables and types, not subscripts.
#pragma once

#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/ast/Types.h"
#include "analysis/frontend/syntax/Tree.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>

#include <set>

namespace loopweave::sites {

/// A variable and the members under it, as `s.out` is spelled; `this->out` is just `out`.
using Path = std::vector<const clang::ValueDecl *>;

struct MemoryUse {
  std::vector<Path> paths; ///< Each name that the memory may go by.
  clang::QualType type;
  /// Set if the memory is this very variable, or a member or element that it holds.
  const clang::VarDecl *variable = nullptr;
  bool isInUnion = false;
};

/// The variable that an lvalue is, or is a member or element of, if it is spelled plainly. Otherwise null.
const clang::VarDecl *variableHolding(const clang::Expr *lvalue);
/// Whether a Footprint knows the variable behind this mention. It does not for `*t`, `v.back()` or a range-for.
bool isAttributed(const Tree &tree, const clang::DeclRefExpr *reference);

struct Footprint {
  /// Adds a statement or an expression.
  void add(const clang::Stmt *statement);
  /// As `add`, for an expression whose value is used even if it is an lvalue.
  void addValue(const clang::Expr *expression);

  std::vector<MemoryUse> reads, writes;
  std::set<const clang::NamedDecl *> declared;             ///< Inside the statements or their callees.
  std::set<const clang::NamedDecl *> referenced;           ///< By the statements themselves.
  std::set<const clang::ValueDecl *> counters;             ///< What the head of a `for` changes.
  std::vector<const clang::FunctionDecl *> stageFunctions; ///< Called by the statements themselves, and with a loop.
  bool hasLoop = false;
  bool usesContainer = false; ///< Depends on the size or the buffer of a vector, which only opaque code changes.
  bool opaque = false;        ///< May do anything more: an unknown call, `asm`, `volatile`.
  bool leaves = false;        ///< May not reach its end: `return`, `goto`, a throw. A failed `assert` does not count.
  bool stores = false;        ///< May change something but its own locals.
  bool asserts = false;
  bool checksRange = false;  ///< Throws if a subscript is out of range.
  bool destroys = false;     ///< Ends the life of an object whose destructor may do anything.
  bool synchronizes = false; ///< Meets other threads of its team, whose writes it may see from then on.

  /// Whether `reader` may use a value written here. Loop counters do not count.
  bool feeds(const Footprint &reader) const;
  /// Whether it has a loop and writes what a pragma would call `name`, or calls a function of that name.
  bool answersTo(llvm::StringRef name) const;
};

inline Footprint footprintOf(const clang::Stmt *statement) {
  Footprint footprint;
  footprint.add(statement);
  return footprint;
}

/// Whether the code may change something but its own locals, so that it counts when and how often it runs.
bool mayStore(const clang::Stmt *code);

} // namespace loopweave::sites
