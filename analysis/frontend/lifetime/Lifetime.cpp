#include "analysis/frontend/syntax/RegionSyntax.h"

#include "analysis/frontend/ast/Allocations.h"
#include "analysis/frontend/ast/Wrappers.h"
#include "analysis/frontend/lifetime/Allocation.h"
#include "analysis/frontend/lifetime/Lifetime.h"
#include "analysis/frontend/lifetime/Motion.h"
#include "analysis/frontend/lifetime/Owners.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace loopweave {

using namespace sites;

namespace {

using Kind = VariableUse::Kind;
using Start = Variable::Start;

bool isKind(const VariableUse &use, std::initializer_list<Kind> kinds) { return llvm::is_contained(kinds, use.kind); }

/// For `float *t; t = malloc(n);`, where every assignment before the region gives the pointer fresh memory.
std::optional<FreshMemory> assignedStorage(const Timeline &timeline, const std::vector<VariableUse> &uses) {
  const VarDecl &variable = timeline.variable;
  if (!variable.getType()->isPointerType() || !timeline.declaration) return {};
  const auto isNull = [&](const Expr *value) { return isNullPointer(timeline.tree.context, value); };
  std::optional<FreshMemory> storage = storageOf(variable, true);
  if (!storage && variable.hasInit() && !isNull(variable.getInit())) return {};
  for (const VariableUse &use : uses) {
    if (use.kind != Kind::Repoint || !timeline.mayPrecede(use.reference)) continue;
    const Expr *value = cast<BinaryOperator>(use.operation)->getRHS();
    if (timeline.isInRegion(use.reference)) return {};
    if (isNull(value)) continue;
    storage = heapStorageOf(variable.getASTContext(), value, variable.getType());
    if (!storage) return {};
    storage->start = Start::Unknown;
  }
  return storage;
}

/// Whether the parent evaluates this child whenever it runs, and before the children that follow it.
bool isAlwaysReached(const Stmt *child, const Stmt *parent) {
  if (const auto *loop = dyn_cast<ForStmt>(parent)) return child == loop->getInit() || child == loop->getCond();
  if (const auto *loop = dyn_cast<WhileStmt>(parent)) return child == loop->getCond();
  if (const auto *choice = dyn_cast<IfStmt>(parent)) return child == choice->getCond() && !choice->isConstexpr();
  if (const auto *choice = dyn_cast<ConditionalOperator>(parent)) return child == choice->getCond();
  if (const auto *binary = dyn_cast<BinaryOperator>(parent))
    return binary->isAssignmentOp() ? child == binary->getRHS() : !binary->isLogicalOp() || child == binary->getLHS();
  return isa<ParenExpr, CastExpr, UnaryOperator, FullExpr>(parent);
}

/// Whether a branch of `#if` ends between the two, so that another build may have the second without the first.
bool leavesBranch(const ASTContext &context, const Stmt *first, const Stmt *second) {
  const std::optional<SourceSpan> text = tokenSpan(context, {first->getBeginLoc(), second->getEndLoc()});
  int open = 0;
  return !text || llvm::any_of(RawScan(context, *text).lines, [&](const PreprocessorLine &line) {
    open += int(line.opensConditional()) - int(line.closesConditional());
    return open < 0 || (open == 0 && line.continuesConditional());
  });
}

/// Whether a scalar is surely assigned on each way from the region to this use.
bool isAssignedFirst(const Timeline &timeline, const std::vector<VariableUse> &uses, const VariableUse &use) {
  const Tree &tree = timeline.tree;
  const auto isJumpTarget = llvm::IsaPred<LabelStmt, SwitchCase>;
  return llvm::any_of(uses, [&](const VariableUse &earlier) {
    const auto *assignment = dyn_cast_or_null<BinaryOperator>(earlier.operation);
    if (earlier.kind != Kind::Write || !assignment || assignment->getLHS()->IgnoreParens() != earlier.reference ||
        timeline.isInRegion(assignment) || tree.isInLambda(assignment))
      return false;
    const Stmt *holder = assignment;
    while (isAlwaysReached(holder, tree.parent(holder))) holder = tree.parent(holder);
    if (isa<CompoundStmt>(tree.parent(holder))) holder = tree.parent(holder);
    if (!tree.holds(holder, use.reference) || tree.first(use.reference) < tree.last(assignment)) return false;
    const Stmt *region = timeline.region.statements.front();
    if (tree.holds(holder, region) && tree.first(region) > tree.first(assignment)) return false;
    return std::none_of(tree.nodes.begin() + static_cast<std::ptrdiff_t>(tree.last(assignment)),
                        tree.nodes.begin() + static_cast<std::ptrdiff_t>(tree.last(holder)), isJumpTarget) &&
           !leavesBranch(tree.context, assignment, use.reference);
  });
}

/// The value that each element starts with, as text that means the same anywhere in the region.
std::optional<std::string> startValueOf(const Timeline &timeline, const FreshMemory &storage) {
  const Tree &tree = timeline.tree;
  const ASTContext &context = tree.context;
  const QualType element = storage.element.getCanonicalType().getUnqualifiedType();
  const bool isComplex = isStandard(element, "complex");
  if (!isComplex && !(isa<BuiltinType, BitIntType>(element) && element->isArithmeticType())) return {};
  const std::string type = element.getAsString(context.getPrintingPolicy());
  if (!storage.fill) return isComplex ? type + "()" : "0";

  Footprint crossed = timeline.leadingCode();
  for (const Stmt *statement : timeline.region.statements) crossed.add(statement);
  Footprint own;
  own.add(storage.fill);
  const auto isRedeclared = [&](const NamedDecl *used) {
    // The variables of the same statement may move into the fallback.
    return (tree.declarationOf(used) == timeline.declaration && !cast<ValueDecl>(used)->getType()->isScalarType()) ||
           llvm::any_of(crossed.declared,
                        [&](const NamedDecl *other) { return other->getDeclName() == used->getDeclName(); });
  };
  bool invalid = false;
  const StringRef text = Lexer::getSourceText(CharSourceRange::getTokenRange(storage.fill->getSourceRange()),
                                              context.getSourceManager(), context.getLangOpts(), &invalid);
  const std::optional<SourceSpan> scope = statementSpan(context, tree.parent(timeline.declaration));
  const auto changesMacro = [](const PreprocessorLine &line) { return line.word(0) == "undef"; };
  if (invalid || text.empty() || text.contains('\n') || text.contains("__LINE__") || text.starts_with("{") || !scope ||
      llvm::any_of(RawScan(context, *scope).lines, changesMacro) || llvm::any_of(own.referenced, isRedeclared) ||
      timeline.isAnyHidden(own) || !meansTheSameAcross(tree, storage.fill, crossed))
    return {};
  return "((" + type + ")(" + text.str() + "))";
}

/// Blocks and structured bindings reach a variable without a reference that the tree would show.
bool showsAllUses(const Tree &tree, const VarDecl &variable) {
  return tree.owns(variable) && !isa<DecompositionDecl>(variable) && !variable.hasAttr<CleanupAttr>() &&
         llvm::none_of(tree.nodes, llvm::IsaPred<BlockExpr>);
}

/// Nothing but one run of the region names the variable.
bool belongsToRegion(const Timeline &timeline, const std::vector<VariableUse> &uses) {
  const auto isInRegion = [&](const VariableUse &use) { return timeline.isInRegion(use.reference); };
  return !timeline.isShared() && !timeline.repeats() && !timeline.hasUnseenMention() && llvm::all_of(uses, isInRegion);
}

/// An image that nothing but the region uses need not be made, unless the new loops name it.
void describeOwner(const Timeline &timeline, Variable &variable) {
  const std::vector<VariableUse> uses = usesOf(timeline.tree, timeline.variable, false);
  if (!belongsToRegion(timeline, uses)) return;
  variable.isLocal = variable.exclusive = true;
  variable.allocation = allocationOf(timeline, uses);
}

class LifetimeAnalysis {
public:
  LifetimeAnalysis(const Timeline &timeline, bool contents)
      : timeline(timeline), tree(timeline.tree), contents(contents), uses(usesOf(tree, timeline.variable, contents)) {
    const bool isConstant = !contents && timeline.variable.getType().isConstant(tree.context);
    for (VariableUse use : uses) {
      if (isConstant && use.kind == Kind::Escape) use.kind = Kind::Read;
      const bool inLambda = tree.isInLambda(use.reference);
      if (const VarDecl *view =
              contents && (inLambda || use.kind == Kind::Escape) ? timeline.viewAround(use.reference) : nullptr) {
        views.push_back(view);
        regionMayWrite = true;
        if (inLambda) continue;
        use.kind = Kind::Read;
      }
      if (!timeline.isInRegion(use.reference))
        outside.push_back(use);
      else if (!use.onlyLooks())
        regionMayWrite = true;
    }
  }

  std::vector<const VarDecl *> views;

  void describe(Variable &variable) const {
    const bool isPointer = contents && timeline.variable.getType()->isPointerType();
    const std::optional<FreshMemory> storage =
        isPointer ? assignedStorage(timeline, uses) : storageOf(timeline.variable, contents);
    if (!storage || llvm::any_of(outside, [&](const VariableUse &use) { return letsEscape(use); })) return;
    if (timeline.isShared()) {
      variable.exclusive = true;
      return;
    }
    variable.isLocal = variable.exclusive = true;
    variable.repeated = timeline.repeats();
    if (timeline.hasUnseenMention()) return;
    variable.liveOut = llvm::any_of(outside, [&](const VariableUse &use) { return readsAfter(use); });
    if (contents && !variable.liveOut) variable.allocation = allocationOf(timeline, uses);

    const auto writesBefore = [&](const VariableUse &use) {
      return timeline.mayPrecede(use.reference) && !use.onlyLooks() && use.kind != Kind::Release;
    };
    if (variable.repeated || llvm::any_of(outside, writesBefore)) return;
    if (storage->start == Start::Indeterminate) variable.start = Start::Indeterminate;
    if (storage->start != Start::Value) return;
    if (const std::optional<std::string> value = startValueOf(timeline, *storage)) {
      variable.start = Start::Value;
      variable.startValue = *value;
    }
  }

private:
  const Timeline &timeline;
  const Tree &tree;
  bool contents;
  std::vector<VariableUse> uses, outside;
  bool regionMayWrite = false;

  /// Whether code that the region does not show can reach the memory while the region runs.
  bool letsEscape(const VariableUse &use) const {
    if (!timeline.mayPrecede(use.reference)) return false;
    // A lambda can be called at any time, which is harmless only while nobody writes.
    if (tree.isInLambda(use.reference) && isCapturedByReference(use)) return regionMayWrite || !use.onlyLooks();
    return use.kind == Kind::Escape;
  }

  bool isCapturedByReference(const VariableUse &use) const {
    const LambdaExpr *outermost = nullptr;
    for (const Stmt *ancestor : tree.ancestors(use.reference))
      if (const auto *lambda = dyn_cast<LambdaExpr>(ancestor)) outermost = lambda;
    return llvm::none_of(outermost->captures(), [&](const LambdaCapture &capture) {
      return capture.capturesVariable() && capture.getCapturedVar() == &timeline.variable &&
             capture.getCaptureKind() == LCK_ByCopy;
    });
  }

  bool readsAfter(const VariableUse &use) const {
    if (!isKind(use, {Kind::Read, Kind::Update, Kind::Escape})) return false;
    if (tree.isInLambda(use.reference)) return true;
    const bool isScalar = !contents && timeline.variable.getType()->isScalarType();
    return timeline.mayFollow(use.reference) &&
           !(isScalar && use.kind != Kind::Escape && isAssignedFirst(timeline, uses, use));
  }
};

} // namespace

void describeMemberLifetime(const RegionSyntax &syntax, const VarDecl &declaration, const FieldDecl &member,
                            Variable &variable) {
  const Tree &tree = Tree::of(*syntax.function);
  if (!showsAllUses(tree, declaration)) return;
  const Timeline timeline(tree, syntax, declaration);
  // Other members may lead to the same elements, so they are not exclusive.
  if (ownsElementsThrough(declaration, member))
    variable.liveOut = !belongsToRegion(timeline, usesOf(tree, declaration, false));
  if (!storageOfMember(declaration, member)) return;
  std::vector<VariableUse> outside = usesOfMember(tree, declaration, member);
  std::erase_if(outside, [&](const VariableUse &use) { return timeline.isInRegion(use.reference); });
  const auto letsEscape = [&](const VariableUse &use) {
    return timeline.mayPrecede(use.reference) &&
           (isKind(use, {Kind::Escape, Kind::Repoint}) || tree.isInLambda(use.reference));
  };
  if (timeline.isShared() || llvm::any_of(outside, letsEscape)) return;
  variable.isLocal = variable.exclusive = true;
  variable.repeated = timeline.repeats();
  variable.liveOut = timeline.hasUnseenMention() || llvm::any_of(outside, [&](const VariableUse &use) {
                       return timeline.mayFollow(use.reference) && !isKind(use, {Kind::Mention, Kind::Test});
                     });
}

std::vector<const VarDecl *> describeLifetime(const RegionSyntax &syntax, const VarDecl &declaration, bool contents,
                                              Variable &variable) {
  variable.isLocal = false;
  variable.liveOut = true;
  variable.start = Start::Unknown;
  variable.allocation.reset();
  const Tree &tree = Tree::of(*syntax.function);
  if (!showsAllUses(tree, declaration)) return {};
  const Timeline timeline(tree, syntax, declaration);
  const LifetimeAnalysis analysis(timeline, contents);
  analysis.describe(variable);
  if (!contents && onlyOwnsArrays(declaration)) describeOwner(timeline, variable);
  return analysis.views;
}

} // namespace loopweave
