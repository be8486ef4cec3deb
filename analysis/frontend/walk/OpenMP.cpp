// What the user's own OpenMP directive asks of a loop.
#include "analysis/frontend/walk/Walker.h"
#include "analysis/model/Names.h"

#include <clang/AST/OpenMPClause.h>
#include <clang/AST/StmtOpenMP.h>

using namespace clang;

namespace loopweave::walk {

InheritedOpenMP Walker::inherit(const OMPExecutableDirective &directive, LoopDraft &loop) {
  const OpenMPDirectiveKind kind = directive.getDirectiveKind();
  InheritedOpenMP inherited;
  inherited.parallel = isOpenMPWorksharingDirective(kind);
  inherited.orphaned = inherited.parallel && !isOpenMPParallelDirective(kind);
  inherited.simd = isOpenMPSimdDirective(kind);
  inherited.collapse = static_cast<int>(cast<OMPLoopBasedDirective>(directive).getLoopsNumber());
  inherited.location = memory.source.locate(&directive);
  for (const OMPClause *clause : directive.clauses()) {
    if (clause->isImplicit()) continue;
    const auto span = memory.source.spanOf(SourceRange(clause->getBeginLoc(), clause->getEndLoc()));
    std::string text;
    llvm::raw_string_ostream out(text);
    if (span)
      out << memory.source.textOf(*span);
    else
      OMPClausePrinter(out, memory.context.getPrintingPolicy(), memory.context.getLangOpts().OpenMP)
          .Visit(const_cast<OMPClause *>(clause));
    const auto keep = [&](std::string &clauses) {
      clauses += (clauses.empty() ? "" : " ") + text;
      for (const std::string &name : identifiersIn(text))
        if (declaredNames.contains(name) && !memory.visible(name))
          evaluator.refuse(&directive,
                           "the clause '" + text + "' uses '" + name + "', which is not known before the region");
    };
    if (isa<OMPNumThreadsClause, OMPProcBindClause>(clause) ||
        (isa<OMPIfClause>(clause) && inherited.parallel && !inherited.orphaned)) {
      keep(inherited.parallelClauses);
    } else if (isa<OMPScheduleClause>(clause)) {
      keep(inherited.forClauses);
    } else if (isa<OMPSimdlenClause, OMPSafelenClause>(clause)) {
      keep(inherited.simdClauses);
    } else if (const auto *reduction = dyn_cast<OMPReductionClause>(clause)) {
      for (const Expr *item : reduction->varlist()) {
        while (const auto *section = dyn_cast<ArraySectionExpr>(item->IgnoreParenImpCasts())) item = section->getBase();
        Value pointer;
        evaluator.run([&] { pointer = evaluator.evaluate(item); });
        llvm::append_range(loop.reductions, pointer.places);
      }
    } else if (isa<OMPPrivateClause, OMPFirstprivateClause>(clause) && inherited.orphaned) {
      // Each thread of the team around the region has a copy, which nothing reads afterwards.
      for (const Stmt *item : clause->children())
        if (const auto object = variableOf(item) ? evaluator.objectOf(*variableOf(item)) : std::nullopt) {
          Variable &lifetime = memory[*object].lifetime;
          lessons.foundFact |= !lifetime.isLocal && memory[*object].kind == Object::Kind::Outer;
          lifetime.isLocal = lifetime.exclusive = true;
          lifetime.liveOut = lifetime.repeated = false;
        }
    } else if (!isa<OMPPrivateClause, OMPFirstprivateClause, OMPLastprivateClause, OMPSharedClause, OMPDefaultClause,
                    OMPCollapseClause, OMPNowaitClause, OMPLinearClause, OMPAlignedClause, OMPOrderClause,
                    OMPNontemporalClause, OMPIfClause>(clause)) {
      // Those that are left out only say what the analysis works out by itself.
      evaluator.refuse(&directive, "the OpenMP clause '" + text + "' cannot be kept in a region");
    }
  }
  return inherited;
}

} // namespace loopweave::walk
