#include "analysis/frontend/lifetime/Motion.h"

#include "analysis/frontend/ast/Uses.h"

#include <clang/AST/ASTContext.h>

#include <map>

using namespace clang;

namespace loopweave::sites {
namespace {

bool mayAlias(const ASTContext &context, QualType one, QualType other) {
  const std::string first = aliasClassOf(context, one), second = aliasClassOf(context, other);
  return first.empty() || second.empty() || first == second;
}

class Conflicts {
public:
  Conflicts(const Tree &tree, const Footprint &crossed) : tree(tree), crossed(crossed) {}

  bool mayChange(const MemoryUse &read) {
    if (read.variable && isConstant(*read.variable)) return false;
    if ((crossed.opaque || crossed.destroys) && isShared(read, true)) return true;
    if (crossed.synchronizes && (isShared(read, true) || isAssigned(*read.variable))) return true;
    return llvm::any_of(crossed.writes, [&](const MemoryUse &write) {
      if (read.variable && write.variable) return read.variable == write.variable;
      return (read.isInUnion || write.isInUnion || mayAlias(tree.context, read.type, write.type)) &&
             isShared(read, true) && isShared(write, false);
    });
  }

private:
  const Tree &tree;
  const Footprint &crossed;
  std::map<std::pair<const VarDecl *, bool>, bool> shared;

  bool isConstant(const VarDecl &variable) const {
    return variable.getType().isConstant(tree.context) && !hasMutableMembers(innermostOf(variable.getType()));
  }

  bool isAssigned(const VarDecl &variable) const {
    return tree.owns(variable) && llvm::any_of(usesOf(tree, variable, false), [](const VariableUse &use) {
             return use.kind == VariableUse::Kind::Write || use.kind == VariableUse::Kind::Update;
           });
  }

  /// Whether a write, or else a read, that is attributed to no variable may reach it.
  bool isShared(const MemoryUse &touch, bool byWrite) {
    const VarDecl *variable = touch.variable;
    if (!variable) return true;
    if (!tree.owns(*variable)) return !variable->hasLocalStorage() || !crossed.declared.contains(variable);
    const auto isAnonymous = [&](const VariableUse &use) {
      using enum VariableUse::Kind;
      return (use.kind == Update || use.kind == (byWrite ? Write : Read)) && !isAttributed(tree, use.reference);
    };
    const auto [known, isNew] = shared.try_emplace({variable, byWrite});
    if (isNew)
      known->second = escapes(tree, *variable) ||
                      llvm::any_of(usesOf(tree, *variable, isStdVector(variable->getType())), isAnonymous);
    return known->second;
  }
};

} // namespace

bool escapes(const Tree &tree, const VarDecl &variable) {
  return llvm::any_of(usesOf(tree, variable, isStdVector(variable.getType())), [&](const VariableUse &use) {
    const bool changes = use.kind == VariableUse::Kind::Write || use.kind == VariableUse::Kind::Update;
    return use.kind == VariableUse::Kind::Escape || (changes && tree.isInLambda(use.operation));
  });
}

bool meansTheSameAcross(const Tree &tree, const Stmt *moved, const Footprint &crossed) {
  Footprint own;
  if (const auto *value = dyn_cast<Expr>(moved))
    own.addValue(value);
  else
    own.add(moved);
  const auto isOwn = [&](const MemoryUse &touch) {
    return touch.variable && touch.variable->hasLocalStorage() && own.declared.contains(touch.variable);
  };
  if (own.opaque || own.destroys || own.leaves || !llvm::all_of(own.writes, isOwn)) return false;
  if (llvm::any_of(own.referenced, [&](const NamedDecl *used) { return crossed.declared.contains(used); }))
    return false;
  if (crossed.opaque && own.usesContainer) return false;
  if (own.checksRange && (crossed.stores || crossed.hasLoop)) return false;
  Conflicts conflicts(tree, crossed);
  return llvm::none_of(own.reads, [&](const MemoryUse &read) { return !isOwn(read) && conflicts.mayChange(read); });
}

} // namespace loopweave::sites
