#include "analysis/frontend/simulation/Clauses.h"

#include "analysis/frontend/ast/OpenMP.h"

#include <clang/AST/DeclOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;
using namespace llvm::omp;

namespace loopweave::simulation {

using namespace ast;

namespace {

/// The variable of which a clause's item is a part. Throws `Abandoned` for a member.
const VarDecl &ownerOf(const Stmt *item) {
  const Expr *part = cast<Expr>(item)->IgnoreParenImpCasts();
  if (const auto *section = dyn_cast<ArraySectionExpr>(part)) return ownerOf(section->getBase());
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(part)) return ownerOf(element->getBase());
  if (!variableOf(part)) throw Abandoned();
  return *variableOf(part);
}

const Expr *withoutCapture(const Expr *operand) {
  const auto *captured = dyn_cast_or_null<OMPCapturedExprDecl>(variableOf(operand));
  return (captured && captured->getInit() ? captured->getInit() : operand)->IgnoreParenImpCasts();
}

bool keepsResult(const OMPClause *clause) {
  return isa<OMPLastprivateClause, OMPReductionClause, OMPInReductionClause, OMPLinearClause>(clause);
}

} // namespace

Datum ClauseReader::valueOf(const Expr *operand) const {
  const llvm::SaveAndRestore unnoted(machine.strand.mayHaveWaited, true);
  return evaluate(machine, operand);
}

void ClauseReader::forgetResults() const {
  for (const OMPClause *clause : directive.clauses())
    if (keepsResult(clause))
      for (const Stmt *item : clause->children()) {
        const VarDecl &variable = ownerOf(item);
        const Datum address = machine.addressOf(variable);
        const std::optional<CellType> cell = machine.cellOf(variable.getType());
        if (variableOf(item) || !cell)
          assign(machine, address, variable.getType().getNonReferenceType(), {});
        else
          machine.memory.blur(machine.memory.load(address, *cell));
      }
  for (const VarDecl *counter : countersOf(directive))
    if (counter && isOpenMPSimdDirective(directive.getDirectiveKind()))
      assign(machine, machine.addressOf(*counter), counter->getType().getNonReferenceType(), {});
}

void ClauseReader::privatize(bool withImplicit, bool withCounters) const {
  if (const auto *sharing = directive.getSingleClause<OMPDefaultClause>())
    if (sharing->getDefaultKind() != OMP_DEFAULT_shared && sharing->getDefaultKind() != OMP_DEFAULT_none)
      throw Abandoned();
  if (withCounters) forgetResults();
  for (const OMPClause *clause : directive.clauses()) {
    const bool isCopy = isa<OMPFirstprivateClause>(clause);
    if (!(isCopy || isa<OMPPrivateClause>(clause) || keepsResult(clause)) || (clause->isImplicit() && !withImplicit))
      continue;
    for (const Stmt *item : clause->children()) {
      const VarDecl &variable = ownerOf(item);
      if (countersOf(directive).contains(&variable)) continue;
      const QualType type = variable.getType().getNonReferenceType();
      const std::optional<CellType> cell = isCopy ? machine.cellOf(type) : std::nullopt;
      const Datum value = cell ? machine.memory.load(valueOf(cast<Expr>(item)), *cell) : Datum();
      bindAnew(machine, variable);
      if (cell) assign(machine, machine.addressOf(variable), type, value);
    }
  }
  for (const VarDecl *counter : countersOf(directive))
    if (counter && withCounters) bindAnew(machine, *counter);
}

void ClauseReader::combine() const {
  const llvm::SaveAndRestore held(machine.strand.locks);
  machine.strand.locks.emplace_back();
  for (const OMPReductionClause *clause : directive.getClausesOfKind<OMPReductionClause>())
    for (const Expr *item : clause->varlist())
      if (variableOf(item)) machine.note(valueOf(item), true, item);
}

bool ClauseReader::holdsCondition() const {
  return llvm::all_of(directive.getClausesOfKind<OMPIfClause>(), [&](const OMPIfClause *clause) {
    if (clause->getNameModifier() == OMPD_target) return true;
    const auto *comparison = dyn_cast<BinaryOperator>(withoutCapture(clause->getCondition()));
    const bool asksForSize = comparison && (comparison->getOpcode() == BO_GT || comparison->getOpcode() == BO_GE) &&
                             valueOf(comparison->getRHS()).constant() && !isa<OMPTaskDirective>(directive);
    return truthOf(machine, valueOf(clause->getCondition())).value_or(asksForSize);
  });
}

Datum ClauseReader::threadsOf(ArrayRef<llvm::omp::Directive> parts) const {
  const bool isLeague = parts.front() == OMPD_teams && !llvm::is_contained(parts, OMPD_parallel);
  if (!isLeague && (!holdsCondition() || machine.hasOneThread)) return {1};
  const Expr *count = nullptr;
  if (parts.front() == OMPD_taskloop) {
    const bool isSerial = machine.strand.forks.empty() ? machine.frames.front().function->isMain()
                                                       : machine.strand.forks.front().width == 1;
    if (isSerial || directive.hasClausesOfKind<OMPFinalClause>()) return {1};
    if (const auto *tasks = directive.getSingleClause<OMPNumTasksClause>()) count = tasks->getNumTasks();
  } else if (isLeague) {
    if (hasOneTeam()) return {1};
  } else if (const auto *threads = directive.getSingleClause<OMPNumThreadsClause>()) {
    count = threads->getNumThreads();
  }
  const Datum asked = count ? valueOf(count) : Datum();
  return asked.number ? asked : machine.memory.unknown(false, false);
}

std::optional<std::int64_t> ClauseReader::chunk() const {
  const Expr *size = nullptr;
  if (const auto *teams = directive.getSingleClause<OMPDistScheduleClause>()) size = teams->getChunkSize();
  if (isOpenMPParallelDirective(directive.getDirectiveKind())) size = nullptr;
  if (const auto *schedule = directive.getSingleClause<OMPScheduleClause>()) size = schedule->getChunkSize();
  if (const auto *grain = directive.getSingleClause<OMPGrainsizeClause>()) size = grain->getGrainsize();
  const std::optional<std::int64_t> value = size ? valueOf(size).constant() : 1;
  return value == 1 || (value > 1 && value < INT_MAX && collapsed() == 1) ? value : std::nullopt;
}

bool ClauseReader::hasOneTeam() const {
  const auto *teams = directive.getSingleClause<OMPNumTeamsClause>();
  return teams && valueOf(teams->getNumTeams().front()).constant().value_or(1) == 1;
}

bool ClauseReader::isStatic() const {
  const auto *schedule = directive.getSingleClause<OMPScheduleClause>();
  return !schedule ||
         (schedule->getScheduleKind() != OMPC_SCHEDULE_dynamic && schedule->getScheduleKind() != OMPC_SCHEDULE_guided);
}

std::int64_t ClauseReader::collapsed() const {
  const auto *clause = directive.getSingleClause<OMPCollapseClause>();
  return clause ? valueOf(clause->getNumForLoops()).constant().value_or(1) : 1;
}

std::int64_t ClauseReader::lanes() const {
  const auto *clause = directive.getSingleClause<OMPSafelenClause>();
  if (!holdsCondition() || (clause && collapsed() > 1)) return 1;
  return clause ? valueOf(clause->getSafelen()).constant().value_or(1) : INT_MAX;
}

std::optional<std::int64_t> ClauseReader::filter() const {
  const auto *clause = directive.getSingleClause<OMPFilterClause>();
  return clause ? valueOf(clause->getThreadID()).constant() : 0;
}

std::vector<TaskDependence> ClauseReader::dependences() const {
  std::vector<TaskDependence> all;
  for (const OMPDependClause *clause : directive.getClausesOfKind<OMPDependClause>()) {
    const OpenMPDependClauseKind kind = clause->getDependencyKind();
    if (clause->getModifier() || kind == OMPC_DEPEND_depobj || clause->varlist_empty()) return {{{}, true}};
    for (const Expr *item : clause->varlist())
      all.push_back({isa<ArraySectionExpr>(item->IgnoreParens()) ? Datum() : valueOf(item), kind != OMPC_DEPEND_in});
  }
  return all;
}

} // namespace loopweave::simulation
