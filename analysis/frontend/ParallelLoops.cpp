#include "analysis/frontend/ParallelLoops.h"

#include "analysis/frontend/SiteDescriber.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/races/Scalars.h"
#include "analysis/frontend/site/Search.h"
#include "analysis/frontend/walk/BuildRegion.h"

#include <clang/Sema/Sema.h>

using namespace clang;

namespace loopweave {

using namespace sites;

static ParallelLoop examine(SiteDescriber &describer, const Tree &tree, const OMPLoopDirective &directive) {
  ParallelLoop loop{locate(tree.context.getSourceManager(), directive.getBeginLoc())};
  const races::Sharing sharing(tree, directive);
  const std::optional<std::int64_t> chunk = sharing.chunk();
  if (!chunk) return loop;
  loop.races = racesOnScalars(sharing, *chunk);
  for (const VarDecl *variable : variablesIn(sharing.loop)) {
    if (!sharing.isShared(*variable) && variable->getType()->isArithmeticType())
      loop.unshared.insert(variable->getNameAsString());
    if (const auto clause = sharing.isShared(*variable) ? missingClause(sharing, *variable) : std::nullopt)
      loop.clauses[variable->getNameAsString()] = *clause;
  }
  if (*chunk == 1 && sharing.sharesElements())
    refusalOf(loop.location, [&] {
      loop.region = buildRegion(describer.sema, describer.syntaxOf(tree.function, {&directive}), describer.target);
    });
  return loop;
}

void visitParallelLoops(SiteDescriber &describer, const std::function<void(const ParallelLoop &)> &visit) {
  for (const FunctionDecl *function : definedFunctions(describer.sema.getASTContext())) {
    if (function->isDependentContext()) continue;
    const Tree tree(*function);
    for (const Stmt *node : tree.nodes)
      if (const auto *directive = dyn_cast<OMPLoopDirective>(node);
          directive && !isa<OMPSimdDirective>(node) && !tree.isInLambda(node))
        visit(examine(describer, tree, *directive));
  }
}

} // namespace loopweave
