// When the code of a function can run, seen from one region and during the life of one variable.
#pragma once

#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/frontend/syntax/RegionSyntax.h"
#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/frontend/syntax/Tree.h"

namespace loopweave::sites {

class Timeline {
public:
  Timeline(const Tree &tree, const RegionSyntax &region, const clang::VarDecl &variable);

  const Tree &tree;
  const RegionSyntax &region;
  const clang::VarDecl &variable;
  const clang::DeclStmt *declaration; ///< Null for a parameter.

  bool isInRegion(const clang::Stmt *node) const;
  bool mayPrecede(const clang::Stmt *node) const;
  bool mayFollow(const clang::Stmt *node) const;
  bool repeats() const { return cycle != nullptr; }
  /// Whether the variable is declared between the region's stages, and so really just before the first.
  bool isHoisted() const;

  /// The variable whose initializer holds the node, if that may be a view of memory and nothing but the region uses it.
  const clang::VarDecl *viewAround(const clang::Stmt *node) const;

  /// Whether an OpenMP construct around the region shares the variable among threads.
  bool isShared() const;

  /// The code that can run after the declaration and before the region starts.
  std::vector<const clang::Stmt *> leadingStatements() const;
  Footprint leadingCode() const;

  /// Whether a name in `used` means something else where the region starts.
  bool isAnyHidden(const Footprint &used) const;

  /// Whether text outside the region names the variable where the AST shows no use of it: in a branch of `#if` or of
  /// `if constexpr` that was not taken, an `assert` that is off, an OpenMP clause or a `decltype`.
  bool hasUnseenMention() const;

private:
  std::size_t start, end; ///< The region in `Tree::nodes`.
  /// The outermost statement that can run the region again while the variable lives.
  const clang::Stmt *cycle = nullptr;
};

} // namespace loopweave::sites
