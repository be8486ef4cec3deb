#include "analysis/frontend/walk/loops/OpenMP.h"

#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/OpenMPClause.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// The innermost directive around the region that passes the test.
const OMPExecutableDirective *directiveAround(const RegionSyntax &syntax, bool (*test)(OpenMPDirectiveKind)) {
  for (const OMPExecutableDirective *directive : directivesAround(*syntax.function, syntax.statements.front()))
    if (test(directive->getDirectiveKind())) return directive;
  return nullptr;
}

bool hasChunks(const OMPExecutableDirective &directive) {
  const auto *schedule = directive.getSingleClause<OMPScheduleClause>();
  return schedule && (schedule->getChunkSize() || schedule->getScheduleKind() == OMPC_SCHEDULE_runtime);
}

bool isCopiedPlainly(const ASTContext &context, QualType type) {
  return type.isTriviallyCopyableType(context) || (ownsPlainly(type) && knownAs(type) == Known::Vector);
}

ReductionClause clauseFor(const OMPReductionClause &clause, const Expr *combination) {
  const DeclarationName name = clause.getNameInfo().getName();
  if (const auto *call = dyn_cast_or_null<CallExpr>(combination);
      call && isa<OpaqueValueExpr>(call->getCallee()->IgnoreImpCasts())) {
    std::string text;
    llvm::raw_string_ostream out(text);
    clause.getQualifierLoc().getNestedNameSpecifier().print(out, PrintingPolicy(LangOptions()));
    return {{},
            Reduction::None,
            text + (name.isIdentifier() ? name.getAsString() : getOperatorSpelling(name.getCXXOverloadedOperator()))};
  }
  static const std::map<std::string, Reduction> operations = {{"operator+", Reduction::Add},
                                                              {"operator-", Reduction::Add},
                                                              {"operator*", Reduction::Multiply},
                                                              {"operator&", Reduction::And},
                                                              {"operator|", Reduction::Or},
                                                              {"operator^", Reduction::Xor},
                                                              {"operator&&", Reduction::LogicalAnd},
                                                              {"operator||", Reduction::LogicalOr},
                                                              {"min", Reduction::Min},
                                                              {"max", Reduction::Max}};
  const auto found = operations.find(name.getAsString());
  return {{}, found == operations.end() ? Reduction::None : found->second};
}

} // namespace

OpenMPLoops::OpenMPLoops(Walker &walker)
    : memory(walker.evaluator.memory), fixpoint(walker.evaluator.fixpoint), point(walker.evaluator.point),
      stack(walker.evaluator.stack), recorder(walker.evaluator.recorder), environment(walker.evaluator.environment),
      invariants(walker.evaluator.invariants), accesses(walker.evaluator.accesses),
      expressions(walker.evaluator.expressions), evaluator(walker.evaluator), outline(walker.outline),
      scope(walker.scope), finalValues(walker.finalValues) {}

InheritedOpenMP OpenMPLoops::inherit(const OMPExecutableDirective &directive, LoopDraft &loop) {
  const OpenMPDirectiveKind kind = directive.getDirectiveKind();
  InheritedOpenMP inherited;
  inherited.parallel = isOpenMPWorksharingDirective(kind);
  inherited.orphaned = inherited.parallel && !isOpenMPParallelDirective(kind) && !scope.team;
  inherited.promisesIndependence =
      inherited.parallel && promisesIndependence(directive) && (!scope.team || promisesIndependence(*scope.team));
  if (scope.team && inherited.parallel) inherited.parallelClauses = scope.teamClauses;
  if (scope.team && isOpenMPParallelDirective(kind))
    recorder.refuse(&directive, "each thread of the 'omp parallel' block around this loop would run all of it");
  inherited.simd = isOpenMPSimdDirective(kind);
  inherited.collapse = static_cast<int>(cast<OMPLoopBasedDirective>(directive).getLoopsNumber());
  inherited.location = memory.source.locate(&directive);
  for (const OMPClause *clause : directive.clauses()) {
    if (clause->isImplicit()) continue;
    const auto keep = [&](std::string &clauses) { keepClause(directive, *clause, clauses); };
    if (isa<OMPNumThreadsClause, OMPProcBindClause>(clause) ||
        (isa<OMPIfClause>(clause) && inherited.parallel && !inherited.orphaned &&
         cast<OMPIfClause>(clause)->getNameModifier() != llvm::omp::OMPD_simd)) {
      keep(inherited.parallelClauses);
    } else if (const auto *schedule = dyn_cast<OMPScheduleClause>(clause)) {
      keep(inherited.forClauses);
      inherited.isStatic = schedule->getScheduleKind() == OMPC_SCHEDULE_static;
    } else if (isa<OMPSimdlenClause, OMPSafelenClause>(clause)) {
      keep(inherited.simdClauses);
    } else if (const auto *reduction = dyn_cast<OMPReductionClause>(clause)) {
      addReductions(*reduction, nullptr, loop);
    } else if (isa<OMPNowaitClause>(clause)) {
      checkNowait(directive);
    } else if (isa<OMPLastprivateClause>(clause)) {
      for (const Stmt *item : clause->children())
        if (const auto object = variableOf(item) ? environment.objectOf(*variableOf(item)) : std::nullopt)
          loop.lastPrivates.push_back(*object);
    } else if (!isa<OMPPrivateClause, OMPFirstprivateClause, OMPSharedClause, OMPDefaultClause, OMPCollapseClause,
                    OMPLinearClause, OMPAlignedClause, OMPOrderClause, OMPNontemporalClause, OMPIfClause>(clause)) {
      // Those that are left out only say what the analysis works out by itself.
      refuseLostClause(directive, *clause);
    }
  }
  if (scope.team && inherited.parallel)
    for (const OMPReductionClause *reduction : scope.team->getClausesOfKind<OMPReductionClause>())
      addReductions(*reduction, directive.getRawStmt(), loop);
  return inherited;
}

/// With `onlyIn`, those of the variables that this code uses.
void OpenMPLoops::addReductions(const OMPReductionClause &clause, const Stmt *onlyIn, LoopDraft &loop) {
  for (const auto &[listed, combination] : llvm::zip(clause.varlist(), clause.reduction_ops())) {
    if (onlyIn && !variablesIn(onlyIn).contains(variableOf(listed))) continue;
    const Expr *item = listed;
    while (const auto *section = dyn_cast<ArraySectionExpr>(item->IgnoreParenImpCasts())) item = section->getBase();
    Value pointer;
    evaluator.run([&] { pointer = expressions.evaluate(item); });
    for (const Lvalue &place : pointer.places)
      loop.reductions.emplace_back(clauseFor(clause, combination)).place = place;
  }
}

std::string OpenMPLoops::spell(const OMPClause &clause) const {
  if (const auto span = memory.source.spanOf(SourceRange(clause.getBeginLoc(), clause.getEndLoc()));
      span && clause.getBeginLoc().isFileID())
    return memory.source.textOf(*span);
  std::string text;
  llvm::raw_string_ostream out(text);
  OMPClausePrinter(out, memory.context.getPrintingPolicy(), memory.context.getLangOpts().OpenMP)
      .Visit(const_cast<OMPClause *>(&clause));
  return text;
}

void OpenMPLoops::keepClause(const OMPExecutableDirective &directive, const OMPClause &clause, std::string &clauses) {
  const std::string text = spell(clause);
  clauses += (clauses.empty() ? "" : " ") + text;
  if (!isSteady(clause))
    recorder.refuse(&directive, "the clause '" + text + "' has effects, or reads what the region changes",
                    {{memory.source.locate(&directive), "work out its value before the region"}});
  for (const std::string &name : identifiersIn(text))
    if (outline.declaredNames.contains(name) && (!memory.visibility.visible(name) || stack.inCall()))
      recorder.refuse(&directive,
                      "the clause '" + text + "' uses '" + name + "', which is not known before the region");
}

void OpenMPLoops::refuseLostClause(const OMPExecutableDirective &directive, const OMPClause &clause) {
  recorder.refuse(&directive, "the OpenMP clause '" + spell(clause) + "' cannot be kept in a region");
}

/// A barrier in place of a `nowait` is harmless if all that the team runs is in sight, and none of it waits.
void OpenMPLoops::checkNowait(const OMPExecutableDirective &directive) {
  const OMPExecutableDirective *team =
      scope.team ? scope.team : directiveAround(memory.syntax, isOpenMPParallelDirective);
  const Stmt *wait = findWait(team ? team : memory.syntax.function->getBody());
  if (team && !wait) return;
  recorder.refuse(&directive, "the new loops end in a barrier, which this 'nowait' may be there to avoid",
                  {wait ? Note{memory.source.locate(wait), "a thread may be waiting for another one here"}
                        : Note{memory.source.locate(&directive),
                               "the team starts in a caller, where a thread may be waiting for another one; if none "
                               "does, drop the clause"}});
}

/// Gives the loop a copy of each variable that it changes and that the directive keeps from it. Returns the region's
/// own scalars that need none, and only get their values back.
std::map<int, Value> OpenMPLoops::privatize(const OMPExecutableDirective &directive, const Stmt *loop) {
  const std::set<const VarDecl *> first = listedIn<OMPFirstprivateClause>(directive),
                                  last = listedIn<OMPLastprivateClause>(directive);
  std::set<const VarDecl *> kept = privatesOf(directive);
  if (!isOpenMPSimdDirective(directive.getDirectiveKind())) kept.merge(countersOf(directive));
  const std::set<const VarDecl *> linear = listedIn<OMPLinearClause>(directive), changed = modifiedIn(loop);
  const SourceManager &files = memory.context.getSourceManager();
  std::map<int, Value> restored;
  std::set<const VarDecl *> done;
  // In the order of the text, so that the copies' names do not depend on addresses.
  findNode(loop, [&](const Stmt *node) {
    const VarDecl *variable = isa<DeclRefExpr>(node) ? variableOf(node) : nullptr;
    if (first.contains(variable) && last.contains(variable) && changed.contains(variable) && variable)
      refuseClause(directive, *variable, "its last value may be one that an earlier iteration of that thread has left");
    if (!variable || !kept.contains(variable) || last.contains(variable) || linear.contains(variable) ||
        !(changed.contains(variable) || differsFromOriginal(*variable, first.contains(variable))) ||
        !done.insert(variable).second ||
        !files.isBeforeInTranslationUnit(variable->getLocation(), directive.getBeginLoc()))
      return false;
    const std::optional<int> object = environment.objectOf(*variable);
    if (object && memory[*object].kind == Object::Kind::Outer)
      copyOuter(directive, *variable, *object, first.contains(variable));
    else if (object && environment.isSubstituted(*object))
      restored[*object] = environment.valueOf(*object);
    else if (keepsEarlierValue(directive, *variable))
      refuseClause(directive, *variable, "is used again after the loop");
    return false;
  });
  return restored;
}

/// Even if the loop's own text leaves the copy alone.
bool OpenMPLoops::differsFromOriginal(const VarDecl &variable, bool startsEqual) {
  const QualType type = variable.getType().getNonReferenceType();
  if (!startsEqual) return !type.isTrivialType(memory.context);
  const std::optional<int> object = variable.hasGlobalStorage() ? memory.outer(variable) : std::nullopt;
  return !isCopiedPlainly(memory.context, type) || (object && invariants.isWritten(Part::of({*object})));
}

/// After the body: what the directive says of the scalars that the model has replaced by formulas.
void OpenMPLoops::checkScalars(const OMPExecutableDirective &directive, const Stmt *loop, const LoopDraft &draft) {
  for (const OMPLinearClause *clause : directive.getClausesOfKind<OMPLinearClause>())
    for (const Expr *item : clause->varlist()) {
      const auto object = variableOf(item) ? environment.objectOf(*variableOf(item)) : std::nullopt;
      if (countersOf(directive).contains(variableOf(item))) continue;
      Value step = Value::of(1);
      if (clause->getStep()) evaluator.run([&] { step = expressions.evaluate(clause->getStep()); });
      const auto found = object ? fixpoint.recurrences.find({stack.nodeOf(loop), *object}) : fixpoint.recurrences.end();
      if (found == fixpoint.recurrences.end() || !step.isInteger() || found->second.step != step.number)
        recorder.refuse(item, "the clause 'linear' steps '" + memory.source.spell(item) +
                                  "' in a way that the loop's own statements do not");
    }
  for (const ReductionClause &clause : draft.reductions) {
    const int object = clause.place.object;
    const auto found = fixpoint.recurrences.find({stack.nodeOf(loop), object});
    const bool isSum = clause.operation == Reduction::Add && found != fixpoint.recurrences.end() &&
                       (found->second.step || found->second.rising);
    if (environment.isSubstituted(object) && !isSum) environment.moveToMemory(object);
  }
  std::set<const VarDecl *> reduced = listedIn<OMPReductionClause>(directive);
  if (scope.team && draft.loop.openmp->parallel) reduced.merge(listedIn<OMPReductionClause>(*scope.team));
  for (const VarDecl *variable : reduced)
    if (variable && variable->getType().getNonReferenceType()->isArithmeticType() &&
        variablesIn(loop).contains(variable) && !modifiedIn(loop).contains(variable))
      refuseClause(directive, *variable, "starts anew there for a reduction to which the loop adds nothing");
  // Each thread steps its own copy, through its own iterations.
  const std::set<const VarDecl *> linear = listedIn<OMPLinearClause>(directive);
  for (const auto &[key, recurrence] : fixpoint.recurrences) {
    const auto &[node, object] = key;
    const auto isReduced = [&](const ReductionClause &clause) { return clause.place.object == object; };
    if (node == stack.nodeOf(loop) && draft.loop.openmp->parallel && environment.isSubstituted(object) &&
        ((recurrence.step && !recurrence.step->isZero()) || recurrence.rising || recurrence.from >= 0 ||
         recurrence.mirror) &&
        !linear.contains(memory[object].declaration) && !countersOf(directive).contains(memory[object].declaration) &&
        llvm::none_of(draft.reductions, isReduced))
      environment.moveToMemory(object);
  }
  // Each thread of a team around the region would set a scalar to the same last value.
  const auto isSpentCounter = [&](const Object &object) {
    const auto steps = [&](const Stmt *node) {
      return isa<ForStmt>(node) && cast<ForStmt>(node)->getInit() && counterOf(node) == object.declaration;
    };
    return object.kind == Object::Kind::Outer && !object.lifetime.liveOut && findNode(loop, steps);
  };
  if (draft.loop.openmp->orphaned)
    for (const auto &[object, last] : finalValues.assigned())
      if (!countersOf(directive).contains(memory[object].declaration) && !isSpentCounter(memory[object]))
        environment.moveToMemory(object);
}

void OpenMPLoops::copyOuter(const OMPExecutableDirective &directive, const VarDecl &variable, int original,
                            bool startsEqual) {
  const QualType type = memory[original].type;
  if (!isCopiedPlainly(memory.context, type))
    return refuseClause(directive, variable, "copying it runs code of its own");
  if (!startsEqual && !type.isTrivialType(memory.context) && (knownAs(type) == Known::Vector || hasChunks(directive)))
    return refuseClause(directive, variable, "starts as its constructor makes it");
  const int copy = memory.privateCopy(original, &directive, stack.top().id, startsEqual);
  memory[copy].lifetime.isPrivate = true;
  // Only within a chunk does an iteration know which one has run before it.
  if (!startsEqual && isa<OMPLoopDirective>(directive) && !hasChunks(directive))
    memory[copy].lifetime.unsetIn = count(outline.loops);
  if (startsEqual && environment.isTracked(copy)) {
    Value start;
    const Trace trace = evaluator.run([&] { start = accesses.load(Value::of(Lvalue{original}), type, nullptr); });
    for (const Touch &touch : trace.touches)
      if (touch.holder >= 0) outline.usedHolders.insert(touch.holder);
    point.flow.values[copy] = start;
  }
  // The copy is made before the region.
  const auto changesOriginal = [&](const Part &part) { return part.object == original; };
  if (startsEqual && !environment.isSubstituted(copy) &&
      (llvm::any_of(fixpoint.written, changesOriginal) || point.flow.values.contains(original)))
    refuseClause(directive, variable, "starts from a value that the region changes");
  if (startsEqual && !environment.isTracked(original)) invariants.assumeUnwritten(Part::of({original}));
  environment.useCopy(variable, copy);
}

/// Whether a variable of the region may hold a value before the loop, which code after it reads.
bool OpenMPLoops::keepsEarlierValue(const OMPExecutableDirective &directive, const VarDecl &variable) {
  bool isSet = variable.hasInit() || isa<ParmVarDecl>(variable), isUsed = false, isPast = false;
  forEachNode(stack.top().function->getBody(), [&](const Stmt *node) {
    const auto *other = dyn_cast<OMPExecutableDirective>(node);
    isPast |= node == &directive;
    if (node == &directive || (other && listedIn<OMPPrivateClause>(*other).contains(&variable))) return false;
    if (isa<DeclRefExpr>(node) && variableOf(node) == &variable) (isPast ? isUsed : isSet) = true;
    return true;
  });
  // A loop around the directive brings its first value back in.
  return isSet && (isUsed || (!scope.loops.empty() && listedIn<OMPFirstprivateClause>(directive).contains(&variable)));
}

void OpenMPLoops::refuseClause(const OMPExecutableDirective &directive, const VarDecl &variable,
                               const std::string &why) {
  const std::string name = "'" + variable.getNameAsString() + "'";
  recorder.refuse(&directive, name + " is private to this loop's threads, and " + why,
                  {{memory.source.locate(variable.getLocation()), "declare the loop's own " + name + " inside it"}});
}

/// Whether the expressions of a clause give the same wherever in the region they stand, and however often they run.
bool OpenMPLoops::isSteady(const OMPClause &clause) {
  return llvm::all_of(clause.children(), [&](const Stmt *child) {
    const auto *value = cast_or_null<Expr>(child);
    if (const auto *captured = dyn_cast_or_null<OMPCapturedExprDecl>(variableOf(value))) value = captured->getInit();
    if (!value) return true;
    const auto changes = [&](const VarDecl *variable) {
      const VarDecl *namesake = memory.visibility.visible(variable->getNameAsString());
      const bool isPassed = isa<ParmVarDecl>(variable) && stack.inCall();
      return (namesake && namesake != variable && !isPassed) ||
             (variable->getType()->isScalarType() && memory.constancy.isModifiedInRegion(*variable));
    };
    const auto asksOpenMP = [](const Stmt *node) {
      const FunctionDecl *callee = isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
      return callee && callee->getNameAsString().starts_with("omp_get_");
    };
    if (llvm::any_of(variablesIn(value), changes)) return false;
    if (findNode(value, asksOpenMP)) return !value->HasSideEffects(memory.context, false);
    return evaluator.run([&] { expressions.evaluate(value); }).isRepeatable();
  });
}

std::optional<Effect> obstacleToThreads(const Source &source, const RegionSyntax &syntax) {
  if (const OMPExecutableDirective *lanes = directiveAround(syntax, isOpenMPSimdDirective))
    return Effect{source.locate(lanes), "an 'omp simd' loop"};
  if (const auto *lanes = syntax.function->getAttr<OMPDeclareSimdDeclAttr>())
    return Effect{source.locate(lanes->getLocation()), "a function that is declared 'omp declare simd'"};
  return std::nullopt;
}

bool standsInOpenMP(const RegionSyntax &syntax) {
  return directiveAround(syntax, [](OpenMPDirectiveKind) { return true; }) != nullptr;
}

bool runsOnDevice(const RegionSyntax &syntax) {
  return directiveAround(syntax, isOpenMPTargetExecutionDirective) ||
         syntax.function->hasAttr<OMPDeclareTargetDeclAttr>();
}

} // namespace loopweave::walk
