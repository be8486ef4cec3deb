#include "analysis/frontend/ParallelLoops.h"

#include "analysis/frontend/SiteDescriber.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/races/Remedies.h"
#include "analysis/frontend/races/Witnesses.h"
#include "analysis/frontend/site/Search.h"
#include "analysis/frontend/walk/BuildRegion.h"

#include <clang/Sema/Sema.h>

using namespace clang;

namespace loopweave {

using namespace sites;

static void addModel(SiteDescriber &describer, const races::Sharing &sharing, ParallelLoop &loop) {
  if (!sharing.dealsOutEachIteration() || !sharing.sharesElements()) return;
  for (const VarDecl *variable : variablesIn(sharing.loop)) {
    if (!sharing.isShared(*variable) && !variable->getType()->isPointerType())
      loop.unshared.insert(variable->getNameAsString());
    if (const auto clause = sharing.isShared(*variable) ? missingClause(sharing, *variable) : std::nullopt)
      loop.clauses[variable->getNameAsString()] = *clause;
  }
  refusalOf(loop.location, [&] {
    loop.region =
        buildRegion(describer.sema, describer.syntaxOf(sharing.tree.function, {&sharing.directive}), describer.target);
  });
}

static ParallelLoop examine(SiteDescriber &describer, const Tree &tree, const Stmt *construct,
                            races::Witnesses &witnesses) {
  const auto *directive = dyn_cast<OMPLoopDirective>(construct);
  ParallelLoop loop{locate(tree.context.getSourceManager(), construct->getBeginLoc()), directive != nullptr};
  for (races::WitnessedRace &race : witnesses.races[construct]) {
    if (directive && race.scalar) {
      loop.scalars.insert(race.name);
      if (const auto clause = races::missingClause({tree, *directive}, *race.scalar);
          clause && !race.scalar->getType()->isArrayType())
        race.diagnostic.notes.push_back(*clause);
    }
    loop.races.try_emplace(race.name, race.diagnostic);
  }
  loop.mayBeShort = witnesses.sized.contains(construct);
  if (directive) addModel(describer, {tree, *directive}, loop);
  return loop;
}

void visitParallelLoops(SiteDescriber &describer, const std::function<void(const ParallelLoop &)> &visit) {
  std::vector<const FunctionDecl *> functions;
  for (const FunctionDecl *function : definedFunctions(describer.sema.getASTContext()))
    if (!function->isDependentContext()) functions.push_back(function);
  races::Witnesses witnesses = races::findWitnesses(functions);
  for (const FunctionDecl *function : functions) {
    if (!findNode(function->getBody(), llvm::IsaPred<OMPExecutableDirective>)) continue;
    const Tree tree(*function);
    for (const Stmt *node : tree.nodes)
      if ((isa<OMPLoopDirective>(node) || witnesses.races.contains(node)) && !tree.isInLambda(node))
        visit(examine(describer, tree, node, witnesses));
  }
}

} // namespace loopweave
