#include "analysis/frontend/ast/OpenMP.h"

#include "analysis/frontend/ast/CodeTree.h"
#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/ast/Types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace loopweave::ast {
namespace {

const FunctionDecl *calleeOf(const Stmt *node) {
  return isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
}

std::string nameOfCallee(const Stmt *node) { return calleeOf(node) ? calleeOf(node)->getNameAsString() : ""; }

/// A call of the user's own code that `findThroughCalls` does not follow.
bool callsUnseenCode(const Stmt *node) {
  if (!isa<CallExpr>(node) || isa<CXXPseudoDestructorExpr>(cast<CallExpr>(node)->getCallee())) return false;
  const FunctionDecl *callee = calleeOf(node);
  if (!callee || (isa<CXXMethodDecl>(callee) && cast<CXXMethodDecl>(callee)->isVirtual())) return true;
  return !callee->hasBody() && !callee->isTrivial() && !callee->getBuiltinID() && !callee->isNoReturn() &&
         !callee->hasAttr<ConstAttr>() &&
         !callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation());
}

bool synchronizes(const Stmt *node) {
  const QualType type = isa<Expr>(node) ? cast<Expr>(node)->getType() : QualType();
  return isa<AtomicExpr, OMPAtomicDirective, OMPFlushDirective, OMPCriticalDirective>(node) ||
         nameOfCallee(node).starts_with("__sync_") ||
         (!type.isNull() && (type.isVolatileQualified() || type->isAtomicType() || isStandard(type, "atomic") ||
                             isStandard(type, "atomic_flag")));
}

} // namespace

std::set<const VarDecl *> countersOf(const OMPExecutableDirective &directive) {
  std::set<const VarDecl *> counters;
  if (const auto *loops = dyn_cast<OMPLoopDirective>(&directive))
    for (const Expr *counter : loops->counters()) counters.insert(variableOf(counter));
  if (const auto *ordered = directive.getSingleClause<OMPOrderedClause>())
    for (unsigned index = 0; index < ordered->getLoopNumIterations().size(); index++)
      if (const VarDecl *counter = variableOf(ordered->getLoopCounter(index))) counters.insert(counter);
  return counters;
}

bool isOfEachThread(const VarDecl *variable) {
  return variable && (variable->getTLSKind() != VarDecl::TLS_None ||
                      variable->getMostRecentDecl()->hasAttr<OMPThreadPrivateDeclAttr>());
}

std::set<const VarDecl *> privatesOf(const OMPExecutableDirective &directive) {
  std::set<const VarDecl *> listed = listedIn<OMPPrivateClause>(directive);
  listed.merge(listedIn<OMPFirstprivateClause>(directive));
  return listed;
}

bool mayReplace(const OMPExecutableDirective &directive, const VarDecl &variable) {
  const bool isNumber = variable.getType()->isArithmeticType();
  if (listedIn<OMPSharedClause>(directive).contains(&variable) ||
      (isNumber && listedIn<OMPFirstprivateClause>(directive).contains(&variable)))
    return false;
  const auto replaces = [&](const OMPClause *clause) {
    if (const auto *others = dyn_cast<OMPDefaultClause>(clause))
      return others->getDefaultKind() != llvm::omp::OMP_DEFAULT_shared;
    return isa<OMPPrivateClause, OMPFirstprivateClause, OMPLastprivateClause, OMPLinearClause, OMPReductionClause,
               OMPInReductionClause, OMPUseDevicePtrClause, OMPUseDeviceAddrClause>(clause) &&
           llvm::any_of(clause->children(), [&](const Stmt *item) { return variablesIn(item).contains(&variable); });
  };
  const OpenMPDirectiveKind kind = directive.getDirectiveKind();
  return llvm::any_of(directive.clauses(), replaces) ||
         (!isNumber &&
          (isOpenMPTargetExecutionDirective(kind) || (isOpenMPTaskingDirective(kind) && variable.hasLocalStorage())));
}

std::vector<const OMPExecutableDirective *> directivesAround(const FunctionDecl &function, const Stmt *statement) {
  std::vector<const OMPExecutableDirective *> found;
  for (const Stmt *around : CodeTree::of(function).ancestors(statement))
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(around)) found.push_back(directive);
  return found;
}

bool isPartOfTeamBlock(const Stmt *statement) {
  return isa<OMPParallelDirective, OMPSingleDirective, OMPMasterDirective, OMPMaskedDirective, OMPBarrierDirective>(
      statement);
}

bool promisesIndependence(const OMPExecutableDirective &directive) {
  std::set<const VarDecl *> copied = privatesOf(directive);
  copied.merge(listedIn<OMPLastprivateClause>(directive));
  const auto hidesState = [](const VarDecl *variable) {
    if (!variable || isa<OMPCapturedExprDecl>(variable)) return true;
    const QualType type = variable->getType().getNonReferenceType();
    return !type.isTriviallyCopyableType(variable->getASTContext()) || hasMutableMembers(innermostOf(type));
  };
  const auto *threads = directive.getSingleClause<OMPNumThreadsClause>();
  const auto *count = threads ? dyn_cast<IntegerLiteral>(threads->getNumThreads()->IgnoreParenImpCasts()) : nullptr;
  // The iterations of a static chunk may rely on each other.
  const auto *schedule = directive.getSingleClause<OMPScheduleClause>();
  if (schedule && schedule->getScheduleKind() == OMPC_SCHEDULE_static && schedule->getChunkSize()) return false;
  return !directive.hasClausesOfKind<OMPIfClause>() && !(count && count->getValue().isOne()) &&
         llvm::none_of(copied, hidesState);
}

bool takesLock(const Stmt *node) {
  const auto *made = dyn_cast<CXXConstructExpr>(node);
  const std::string name = made ? made->getConstructor()->getParent()->getNameAsString() : nameOfCallee(node);
  const SmallVector<StringRef> words(llvm::split(name, '_'));
  return llvm::any_of(
      words, [](StringRef word) { return llvm::is_contained({"lock", "rdlock", "wrlock", "wait", "acquire"}, word); });
}

const Stmt *findWait(const Stmt *code) {
  return findThroughCalls(code, [](const Stmt *node) {
    const auto *loop = dyn_cast<ForStmt>(node);
    const bool maySpin = isa<WhileStmt, DoStmt>(node) || (loop && !loop->getInc());
    return takesLock(node) || callsUnseenCode(node) ||
           (maySpin && findThroughCalls(node, synchronizes) && !findThroughCalls(node, llvm::IsaPred<OMPForDirective>));
  });
}

const Stmt *findQuestionToTeam(const Stmt *code) {
  return findThroughCalls(code, [](const Stmt *node) {
    const std::string name = nameOfCallee(node);
    return callsUnseenCode(node) || (name.starts_with("omp_") && !name.starts_with("omp_get_wti"));
  });
}

bool isThreadLocal(const VarDecl *variable) {
  return variable && (variable->getTLSKind() != VarDecl::TLS_None || variable->hasAttr<OMPThreadPrivateDeclAttr>());
}

bool endsProgram(const Stmt *statement) {
  if (const auto *block = dyn_cast<CompoundStmt>(statement))
    return !block->body_empty() && endsProgram(block->body_back()) &&
           !findNode(block, llvm::IsaPred<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt, LabelStmt, SwitchCase>);
  const FunctionDecl *callee = isa<Expr>(statement) ? calleeOf(cast<Expr>(statement)->IgnoreImplicit()) : nullptr;
  if (!callee || !callee->isNoReturn()) return false;
  const auto *type = callee->getType()->getAs<FunctionProtoType>();
  return callee->isExternC() || callee->hasAttr<NoThrowAttr>() || !callee->getASTContext().getLangOpts().CPlusPlus ||
         (type && type->getExceptionSpecType() == EST_BasicNoexcept);
}

} // namespace loopweave::ast
