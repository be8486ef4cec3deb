#include "analysis/frontend/races/Witnesses.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/races/Sharing.h"
#include "analysis/frontend/simulation/Steps.h"
#include "analysis/frontend/syntax/SourceText.h"

using namespace clang;

namespace loopweave::races {

using namespace sites;
using namespace simulation;

namespace {

void simulate(const FunctionDecl &function, Observations &observed, llvm::function_ref<void(Machine &)> code) {
  Machine machine(function, observed);
  try {
    code(machine);
  } catch (const Abandoned &) { // NOLINT(bugprone-empty-catch): what it has not reached gets a run of its own.
  }
}

/// Its own iterations, sections or threads run at once.
const OMPExecutableDirective *asConcurrent(const Stmt *node) {
  const auto *directive = dyn_cast<OMPExecutableDirective>(node);
  if (!directive) return nullptr;
  const OpenMPDirectiveKind kind = directive->getDirectiveKind();
  const bool fits = isOpenMPParallelDirective(kind) || isOpenMPTeamsDirective(kind) ||
                    isa<OMPLoopDirective, OMPSectionsDirective>(directive);
  return fits ? directive : nullptr;
}

void runAlone(const Tree &tree, const OMPExecutableDirective &directive, Machine &machine) {
  const OpenMPDirectiveKind kind = directive.getDirectiveKind();
  if (isOpenMPParallelDirective(kind) || isOpenMPTeamsDirective(kind) || isOpenMPTargetExecutionDirective(kind) ||
      isOpenMPTaskLoopDirective(kind) || isa<OMPSimdDirective>(directive))
    return runConstruct(machine, directive);
  if (!isa<OMPForDirective, OMPForSimdDirective>(directive)) return;
  const Sharing sharing(tree, cast<OMPLoopDirective>(directive));
  if (sharing.mayHaveOneThread()) return;
  std::set<const VarDecl *> own = variablesIn(&directive);
  std::erase_if(own, [&](const VarDecl *variable) { return sharing.isShared(*variable); });
  runOrphan(machine, directive, own, sharing.startsInCaller());
}

Observations simulateAll(ArrayRef<const FunctionDecl *> functions) {
  Observations observed;
  const auto isOpen = [&](const Stmt *node) { return asConcurrent(node) && !observed.reached.contains(node); };
  std::set<const FunctionDecl *> done;
  const auto runWhole = [&](const FunctionDecl &function) {
    if (done.insert(&function).second)
      simulate(function, observed, [&](Machine &machine) { execute(machine, function.getBody()); });
  };
  for (const FunctionDecl *function : functions)
    if (function->isMain() && findThroughCalls(function->getBody(), isOpen)) runWhole(*function);
  for (const FunctionDecl *function : llvm::reverse(functions))
    if (function->isExternallyVisible() && findNode(function->getBody(), isOpen)) runWhole(*function);
  // Callers tend to come last, and know what the others are given.
  for (const FunctionDecl *function : llvm::reverse(functions))
    if (findThroughCalls(function->getBody(), isOpen)) runWhole(*function);
  for (const FunctionDecl *function : functions) {
    if (!findNode(function->getBody(), isOpen)) continue;
    const Tree tree(*function);
    for (const Stmt *node : tree.nodes)
      if (isOpen(node) && !tree.isInLambda(node))
        simulate(*function, observed, [&](Machine &machine) { runAlone(tree, *asConcurrent(node), machine); });
  }
  return observed;
}

/// The variable or member that an access starts from.
std::string nameIn(const Expr *site) {
  const Stmt *named = findNode(site, [](const Stmt *node) {
    const auto *member = dyn_cast<MemberExpr>(node);
    return member ? isa<FieldDecl>(member->getMemberDecl()) : isa<DeclRefExpr>(node) && variableOf(node);
  });
  if (const auto *member = dyn_cast_or_null<MemberExpr>(named)) return member->getMemberDecl()->getNameAsString();
  return named ? variableOf(named)->getNameAsString() : "";
}

class RaceWording {
public:
  RaceWording(const ASTContext &context, const Collision &collision)
      : context(context), store(collision.store), other(collision.other), first(forkOf(store, collision.depth)),
        second(forkOf(other, collision.depth)) {}

  const OMPExecutableDirective *directive() const {
    return (isa<OMPLoopDirective>(second.directive) && !isa<OMPLoopDirective>(first.directive) ? second : first)
        .directive;
  }

  WitnessedRace race() const {
    const std::string written = spell(store.site), name = nameIn(store.site);
    const bool isInOneLoop = first.directive == second.directive && isa<OMPLoopDirective>(first.directive) &&
                             (first.portion ? second.portion.has_value() : first.kind == Fork::Kind::Lane);
    const VarDecl *scalar = isInOneLoop ? variableOf(store.site) : nullptr;
    const std::string verb = other.isWrite ? "writes it too" : "reads it as " + spell(other.site);
    std::string message = "one thread writes " + written + ", another " + verb + ", and nothing orders the two";
    if (isInOneLoop) message = "one iteration of this loop writes " + written + ", and another " + verb;
    if (scalar)
      message = std::string("the ") + (first.portion ? "threads" : "lanes") + " of this loop share '" + name +
                "', and its iterations write it";
    const std::string again = scalar ? "" : spell(other.site) + " is ";
    Diagnostic diagnostic{placeOf(store.site),
                          message,
                          {{placeOf(store.site), written + " is written here" + whereOf(store)},
                           {placeOf(other.site), "and " + again + (other.isWrite ? "written" : "read") + " here" +
                                                     whereOf(other) + ", which may run at the same time"}}};
    for (const Fork *fork : {&first, &second})
      if (const auto *clause = fork->directive->getSingleClause<OMPNowaitClause>();
          clause && first.directive != second.directive && diagnostic.notes.size() == 2)
        diagnostic.notes.push_back({locate(context.getSourceManager(), clause->getBeginLoc()),
                                    "with 'nowait', the threads go on before this construct has ended"});
    if (first.isTeam && !store.locks.empty() && store.locks == other.locks)
      diagnostic.notes.push_back({placeOf(store.site), "'critical' and locks hold only among the threads of one team"});
    return {name, diagnostic, scalar};
  }

private:
  const ASTContext &context;
  const Event &store, &other;
  const Fork &first, &second;

  static const Fork &forkOf(const Event &event, std::size_t depth) {
    return event.forks[std::min(depth, event.forks.size() - 1)];
  }

  static std::string whereOf(const Event &event) {
    const bool isInTask = event.forks.back().kind == Fork::Kind::Task;
    return (isInTask ? " by a task" : "") + (event.counters.empty() ? "" : " at " + event.counters);
  }

  Location placeOf(const Expr *site) const { return locate(context.getSourceManager(), site->getBeginLoc()); }

  std::string spell(const Expr *site) const {
    const std::optional<SourceSpan> span = tokenSpan(context, site->IgnoreParens()->getSourceRange());
    const StringRef text = span ? textOf(context, *span) : "";
    return text.empty() || text.contains('\n') ? nameIn(site) : text.str();
  }
};

} // namespace

Witnesses findWitnesses(ArrayRef<const FunctionDecl *> functions) {
  Observations observed = simulateAll(functions);
  const auto placeOf = [](const Event &event) { return event.site->getBeginLoc(); };
  for (Collision &each : observed.collisions)
    if (each.other.isWrite && placeOf(each.other) < placeOf(each.store)) std::swap(each.store, each.other);
  std::ranges::sort(observed.collisions, std::less(), [&](const Collision &each) {
    return std::tuple(placeOf(each.store), std::max(each.store.time, each.other.time), each.store.time,
                      each.other.time);
  });
  Witnesses witnesses{{}, observed.sized};
  for (const Collision &collision : observed.collisions) {
    const RaceWording wording(functions.front()->getASTContext(), collision);
    witnesses.races[wording.directive()].push_back(wording.race());
  }
  return witnesses;
}

} // namespace loopweave::races
