#include "analysis/frontend/lifetime/Motion.h"

#include "analysis/frontend/lifetime/Uses.h"

#include <clang/AST/ASTContext.h>

#include <map>

using namespace clang;

namespace loopweave::sites {
namespace {

/// By the language's rules for aliasing.
bool mayAlias(const ASTContext &context, QualType one, QualType other) {
  const auto isDistinct = [](QualType type) {
    return type->isPointerType() || type->isRealFloatingType() || (type->isIntegerType() && !type->isCharType());
  };
  if (!isDistinct(one) || !isDistinct(other) || one->isStdByteType() || other->isStdByteType()) return true;
  if (one->isPointerType() || other->isPointerType()) return one->isPointerType() && other->isPointerType();
  return one->isIntegerType() == other->isIntegerType() && context.getTypeSize(one) == context.getTypeSize(other);
}

class Conflicts {
public:
  Conflicts(const Tree &tree, const Footprint &crossed) : tree(tree), crossed(crossed) {}

  bool mayChange(const MemoryUse &read) {
    if (read.variable && read.variable->getType().isConstant(tree.context)) return false;
    if (crossed.opaque && isShared(read)) return true;
    return llvm::any_of(crossed.writes, [&](const MemoryUse &write) {
      if (read.variable && write.variable) return read.variable == write.variable;
      return mayAlias(tree.context, read.type, write.type) && isShared(read) && isShared(write);
    });
  }

private:
  const Tree &tree;
  const Footprint &crossed;
  std::map<const VarDecl *, bool> escaped;

  /// Whether a pointer or a reference may reach it.
  bool isShared(const MemoryUse &touch) {
    const VarDecl *variable = touch.variable;
    if (!variable) return true;
    if (!tree.owns(*variable)) return !variable->hasLocalStorage() || !crossed.declared.contains(variable);
    const auto [known, isNew] = escaped.try_emplace(variable);
    if (isNew) known->second = escapes(tree, *variable);
    return known->second;
  }
};

} // namespace

bool escapes(const Tree &tree, const VarDecl &variable) {
  return llvm::any_of(usesOf(tree, variable, isStandard(variable.getType(), "vector")), [&](const VariableUse &use) {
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
  if (own.opaque || own.leaves || !llvm::all_of(own.writes, isOwn)) return false;
  if (llvm::any_of(own.referenced, [&](const NamedDecl *used) { return crossed.declared.contains(used); }))
    return false;
  if (crossed.opaque && own.usesContainer) return false;
  Conflicts conflicts(tree, crossed);
  return llvm::none_of(own.reads, [&](const MemoryUse &read) { return !isOwn(read) && conflicts.mayChange(read); });
}

} // namespace loopweave::sites
