#include "analysis/frontend/site/TrialAllocation.h"

#include "analysis/frontend/lifetime/Allocation.h"
#include "analysis/frontend/lifetime/Lifetime.h"
#include "analysis/frontend/site/Extent.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::sites {
namespace {

/// The local arrays that nothing but the function can reach, and the views of them.
struct LocalArrays {
  std::set<const ValueDecl *> names;
  std::vector<Allocation> movable;
};

LocalArrays arraysUsedBy(const Tree &tree, const RegionSyntax &region, const Footprint &code, const Stmt *before) {
  LocalArrays arrays;
  for (const Stmt *node : ArrayRef(tree.nodes).take_front(tree.first(before))) {
    const auto *statement = dyn_cast<DeclStmt>(node);
    if (!statement) continue;
    for (const Decl *declared : statement->decls()) {
      const auto *variable = dyn_cast<VarDecl>(declared);
      if (!variable || variable->getType()->isArithmeticType() || code.declared.contains(variable)) continue;
      Variable lifetime;
      std::vector<const VarDecl *> names = describeLifetime(region, *variable, true, lifetime);
      names.push_back(variable);
      if (lifetime.isLocal) arrays.names.insert(names.begin(), names.end());
      if (lifetime.allocation &&
          llvm::any_of(names, [&](const VarDecl *name) { return code.referenced.contains(name); }))
        arrays.movable.push_back(*lifetime.allocation);
    }
  }
  return arrays;
}

/// Whether whoever catches an exception from `at` could tell that the code has run.
bool leavesTraces(const Tree &tree, const Footprint &code, const LocalArrays &arrays, const Stmt *at) {
  const auto isOutside = [&](const MemoryUse &write) {
    if (write.variable) return !tree.owns(*write.variable) && !code.declared.contains(write.variable);
    return write.paths.empty() || llvm::any_of(write.paths, [&](const Path &path) {
             return path.empty() || !(arrays.names.contains(path.front()) || code.declared.contains(path.front()));
           });
  };
  return code.opaque || llvm::any_of(code.writes, isOutside) ||
         llvm::any_of(tree.ancestors(at), llvm::IsaPred<CXXTryStmt>);
}

std::string redeclare(const std::vector<Allocation> &allocations) {
  std::string text;
  for (const Allocation &allocation : allocations) {
    text += " " + allocation.declarators[allocation.index] + " (void)" + allocation.name + ";";
    for (const Edit &companion : allocation.companions) text += " " + companion.text;
    for (const std::string &view : allocation.views) text += " (void)" + view + ";";
  }
  return text;
}

} // namespace

std::string TrialAllocation::spell(const std::string &declaration, const std::string &earlier,
                                   const std::string &indent) const {
  const auto isAbsurd = [](const std::string &size) { return "LOOPWEAVE_IS_ABSURD((" + size + "))"; };
  // An allocation that nothing uses may be optimized away.
  const auto use = [](const std::string &name) {
    return R"(__asm__ __volatile__("" : : "r"(&)" + name + R"() : "memory");)";
  };
  return "#ifdef __cpp_exceptions\n" + indent + "if (" + join(sizes, " || ", isAbsurd) + ") try { " + declaration +
         " " + join(names, " ", use) + " } catch (...) {" + temporaries + "\n" + earlier + "\n" + indent +
         "throw; }\n#endif\n";
}

std::optional<TrialAllocation> trialOf(const Tree &tree, const RegionSyntax &region, SourceSpan declaration) {
  if (!tree.context.getLangOpts().CXXExceptions) return {};
  const auto *statement = cast<DeclStmt>(statementsIn(tree, declaration).front());
  TrialAllocation trial;
  for (const Decl *declared : statement->decls()) {
    const auto *variable = dyn_cast<VarDecl>(declared);
    if (!variable || !variable->getIdentifier()) continue;
    trial.names.push_back(variable->getNameAsString());
    if (variable->hasInit() && roleOf(variable->getInit()->IgnoreParenCasts()) != Role::Allocate)
      addAllocatedSizes(tree, variable->getInit(), trial.names.back(), trial.sizes);
  }
  if (trial.sizes.empty()) return {};

  Footprint earlier;
  for (const Stmt *stage : region.statements)
    if (tree.first(stage) < tree.first(statement)) earlier.add(stage);
  const LocalArrays arrays = arraysUsedBy(tree, region, earlier, statement);
  if (!leavesTraces(tree, earlier, arrays, statement)) return {};
  trial.temporaries = redeclare(arrays.movable);
  return trial;
}

} // namespace loopweave::sites
