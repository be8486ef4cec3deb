#include "analysis/frontend/lifetime/Allocation.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Wrappers.h"
#include "analysis/frontend/lifetime/Motion.h"
#include "analysis/model/Names.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace loopweave::sites {
namespace {

/// Where the declarator starts whose name is at the end of `text`: at its first `*`, `&` or `(`.
std::size_t declaratorStart(StringRef text) {
  std::size_t start = text.size();
  for (;;) {
    text = text.rtrim();
    const StringRef word =
        text.substr(llvm::find_if_not(llvm::reverse(text), [](char c) { return isAsciiIdentifierContinue(c); }).base() -
                    text.begin());
    if (llvm::is_contained({"const", "restrict", "__restrict", "__restrict__"}, word)) {
      text = text.drop_back(word.size());
    } else if (!text.empty() && StringRef("*&(").contains(text.back())) {
      text = text.drop_back();
      start = text.size();
    } else {
      return start;
    }
  }
}

/// `float *a = x, b[4];` gives `float *a = x;` and `float b[4];`.
std::optional<std::vector<std::string>> splitDeclarators(const ASTContext &context, const DeclStmt &statement,
                                                         SourceSpan span) {
  const StringRef text = textOf(context, span);
  if (statement.isSingleDecl()) return std::vector{withPlainLineEnds(text)};
  std::vector<std::size_t> starts;
  for (const Decl *declared : statement.decls()) {
    if (!isa<VarDecl>(declared) || !span.contains(declared->getLocation())) return {};
    starts.push_back(declaratorStart(textOf(context, {span.begin, declared->getLocation()})));
  }
  const StringRef specifiers = text.take_front(starts.front());
  if (specifiers.contains('/')) return {}; // A comment, which may hide the start of the first declarator.
  starts.push_back(text.size());
  std::vector<std::string> declarators;
  for (std::size_t index = 0; index + 1 < starts.size(); ++index) {
    StringRef declarator = text.slice(starts[index], starts[index + 1]).rtrim();
    if (!declarator.consume_back(",") && !declarator.consume_back(";")) return {};
    declarators.push_back(withPlainLineEnds((specifiers.rtrim() + " " + declarator + ";").str()));
  }
  return declarators;
}

std::string withoutSizeOf(const ASTContext &context, const Expr *size) {
  struct Folder : PrinterHelper {
    const ASTContext *context = nullptr;
    bool handledStmt(Stmt *node, llvm::raw_ostream &out) override {
      const auto bytes =
          isa<UnaryExprOrTypeTraitExpr>(node) ? cast<Expr>(node)->getIntegerConstantExpr(*context) : std::nullopt;
      if (bytes) out << "(__SIZE_TYPE__)" << *bytes;
      return bytes.has_value();
    }
  } folder;
  folder.context = &context;
  std::string text;
  llvm::raw_string_ostream out(text);
  size->printPretty(out, &folder, context.getPrintingPolicy());
  return text;
}

/// What the node makes so many of. The integers that an owning class is made from count as such.
std::vector<const Expr *> countsOf(const Stmt *node) {
  const Role role = roleOf(node);
  if (const auto *array = dyn_cast<CXXNewExpr>(node); array && array->isArray())
    return {array->getArraySize().value_or(nullptr)};
  if (role == Role::Resize || role == Role::MakeUnique) return {cast<CallExpr>(node)->getArg(0)};
  if (role == Role::Allocate) return {cast<CallExpr>(node)->arg_begin(), cast<CallExpr>(node)->arg_end()};
  const auto *made = dyn_cast<CXXConstructExpr>(node);
  if (role == Role::MakeSized) return {made->getArg(0)};
  std::vector<const Expr *> counts;
  if (made && role == Role::None && made->getType().isDestructedType())
    llvm::copy_if(made->arguments(), std::back_inserter(counts),
                  [](const Expr *argument) { return argument->getType()->isIntegerType(); });
  return counts;
}

class AllocationMover {
public:
  explicit AllocationMover(const Timeline &timeline)
      : timeline(timeline), tree(timeline.tree), context(tree.context), block(tree.parent(timeline.declaration)) {}

  std::optional<Allocation> allocation(const std::vector<VariableUse> &uses) {
    const DeclStmt &declaration = *timeline.declaration;
    const std::optional<SourceSpan> span = writtenSpan(&declaration);
    const Expr *made = timeline.variable.hasInit() ? timeline.variable.getInit()->IgnoreParenCasts() : nullptr;
    const bool isWrapped =
        isa_and_nonnull<CallExpr>(made) && allocationReturnedBy(cast<CallExpr>(made)->getDirectCallee());
    const bool allocates = roleOf(made) == Role::Allocate;
    if (!span || !isa<CompoundStmt>(block) || !keepsItsMeaning(*span) || (isWrapped && !allocates)) return {};
    auto declarators = splitDeclarators(context, declaration, *span);
    if (!declarators) return {};
    const auto position = llvm::find(declaration.decls(), &timeline.variable) - declaration.decl_begin();
    Allocation moved{editOf(context, *span), std::move(*declarators), static_cast<int>(position)};
    if (timeline.isHoisted()) moved.statement.text = withPlainLineEnds(textOf(context, *span));
    moved.name = timeline.variable.getNameAsString();
    if (!addSizes(timeline.variable.getInit(), moved)) return {};
    if (!llvm::all_of(uses, [&](const VariableUse &use) { return moveAlong(use, moved); })) return {};
    // Nobody notices that `malloc` has failed without looking.
    if (!isTested && allocates && !isWrapped) moved.sizes.clear();
    if (!moved.sizes.empty() && hasEffects(timeline.leadingStatements())) moved.attempted = attempted;
    return moved;
  }

private:
  const Timeline &timeline;
  const Tree &tree;
  const ASTContext &context;
  const Stmt *block;
  std::set<const Stmt *> taken;
  bool isTested = false; ///< For being null.
  int attempted = 0;

  /// Whether a caller that catches an exception could tell that the code has run. The allocations' own statements
  /// aside.
  bool hasEffects(const std::vector<const Stmt *> &code) const {
    return llvm::any_of(code, [&](const Stmt *statement) {
      Footprint footprint;
      footprint.add(statement);
      const auto isOutside = [&](const MemoryUse &write) { return !write.variable || !tree.owns(*write.variable); };
      const bool catches = llvm::any_of(tree.ancestors(statement), llvm::IsaPred<CXXTryStmt>);
      return !taken.contains(statement) &&
             (footprint.opaque || (catches ? !footprint.writes.empty() : llvm::any_of(footprint.writes, isOutside)));
    });
  }

  /// Its text, if that holds nothing else.
  std::optional<SourceSpan> writtenSpan(const Stmt *statement) const {
    const std::optional<SourceSpan> span = statementSpan(context, statement);
    if (!span || !RawScan(context, *span).lines.empty()) return {};
    const auto overlaps = [&](const Stmt *other) {
      const std::optional<SourceSpan> text = other == statement ? std::nullopt : statementSpan(context, other);
      return text && text->begin < span->end && span->begin < text->end;
    };
    return llvm::any_of(childrenOf(tree.parent(statement)), overlaps) ? std::nullopt : span;
  }

  /// Whether macros mean the same from here to there, and no `#if` holds one end without the other.
  bool isPlainText(SourceSpan text) const {
    if (!context.getSourceManager().isWrittenInSameFile(text.begin, text.end)) return false;
    int depth = 0;
    for (const PreprocessorLine &line : RawScan(context, text).lines) {
      depth += int(line.opensConditional()) - int(line.closesConditional());
      const bool isConditional = line.opensConditional() || line.continuesConditional() || line.closesConditional();
      if (depth < 0 || (depth == 0 && line.continuesConditional()) || !(isConditional || line.word(0) == "pragma"))
        return false;
    }
    return depth == 0;
  }

  bool keepsItsMeaning(SourceSpan span) const {
    const std::optional<SourceSpan> region = statementSpan(context, timeline.region.statements.front());
    Footprint own;
    own.add(timeline.declaration);
    return region && (timeline.isHoisted() || isPlainText({span.end, region->begin})) && !timeline.isAnyHidden(own) &&
           meansTheSameAcross(tree, timeline.declaration, timeline.leadingCode());
  }

  /// The statement of the declaration's own block that holds the node.
  const Stmt *statementHolding(const Stmt *node) const {
    while (tree.parent(node) != block) node = tree.parent(node);
    return node;
  }

  bool addSizes(const Stmt *code, Allocation &moved) const {
    return addAllocatedSizes(tree, code, moved.name, moved.sizes);
  }

  bool moveAlong(const VariableUse &use, Allocation &moved) {
    // `buildRegion` keeps the allocation in place if the new loops still name the variable.
    if (timeline.isInRegion(use.reference)) return use.kind != VariableUse::Kind::Release;
    const Stmt *statement = statementHolding(use.reference);
    if (statement == timeline.declaration) return use.kind == VariableUse::Kind::Mention && mentionsOnlyItself(use);
    const std::optional<SourceSpan> span = writtenSpan(statement);
    if (!span) return false;
    const Edit edit = editOf(context, *span, withPlainLineEnds(textOf(context, *span)));
    if (tree.first(statement) < tree.first(timeline.region.statements.front())) {
      const bool checksNull = isNullCheck(statement, use);
      if (!checksNull && !isMovableView(statement, use) && !isFill(statement)) return false;
      if (!taken.insert(statement).second) return true;
      moved.companions.push_back(edit);
      if (const VarDecl *view = timeline.viewAround(use.reference)) moved.views.insert(view->getNameAsString());
      const std::size_t sizes = moved.sizes.size();
      if (!addSizes(statement, moved)) return false;
      isTested |= checksNull;
      if (moved.sizes.size() > sizes || checksNull) attempted = static_cast<int>(moved.companions.size());
      return true;
    }
    const auto *expression = dyn_cast<Expr>(statement);
    if (use.kind != VariableUse::Kind::Release || !expression || expression->IgnoreImplicit() != use.operation ||
        moved.release)
      return false;
    moved.release = edit;
    const std::optional<SourceSpan> region = statementSpan(context, timeline.region.statements.back());
    return region && isPlainText({region->end, span->begin});
  }

  /// `t = malloc(n * sizeof *t)`
  bool mentionsOnlyItself(const VariableUse &use) const {
    return timeline.variable.hasInit() && tree.holds(timeline.variable.getInit(), use.reference);
  }

  /// Whether a statement means the same where the variable goes. Another temporary that it names could not move without
  /// it.
  bool canFollow(const Footprint &footprint) const {
    return !timeline.isAnyHidden(footprint) && llvm::none_of(footprint.referenced, [&](const NamedDecl *used) {
      const auto *other = dyn_cast<VarDecl>(used);
      return other && other != &timeline.variable && other->isLocalVarDecl() && !other->getType()->isArithmeticType();
    });
  }

  bool isMovableView(const Stmt *statement, const VariableUse &use) const {
    const VarDecl *view = timeline.viewAround(use.reference);
    Footprint footprint;
    footprint.add(statement);
    const bool isCopy = use.kind != VariableUse::Kind::Escape && !tree.isInLambda(use.reference);
    return view && !isCopy && canFollow(footprint) &&
           meansTheSameAcross(tree, statement, Timeline(tree, timeline.region, *view).leadingCode());
  }

  /// `t.resize(n);` or `memset(t, 0, bytes);`, which changes nothing but the variable.
  bool isFill(const Stmt *statement) const {
    const auto *call = isa<Expr>(statement) ? dyn_cast<CallExpr>(cast<Expr>(statement)->IgnoreImplicit()) : nullptr;
    if (!call || !llvm::is_contained({"resize", "assign", "reserve", "memset", "fill_n"}, libraryName(call)))
      return false;
    const CallOperands fill = splitCall(call);
    const auto *target = dyn_cast<DeclRefExpr>((fill.object ? fill.object : fill.arguments[0])->IgnoreParenCasts());
    Footprint footprint;
    footprint.add(statement);
    const Footprint crossed = timeline.leadingCode();
    const auto isFixedNumber = [&](const Expr *argument) {
      return argument->getType()->isArithmeticType() && meansTheSameAcross(tree, argument, crossed);
    };
    return target && target->getDecl() == &timeline.variable && canFollow(footprint) &&
           llvm::all_of(llvm::drop_begin(fill.arguments, fill.object ? 0 : 1), isFixedNumber);
  }

  /// `if (!t) return -1;` or `assert(t);`, which does nothing once the allocation has succeeded.
  bool isNullCheck(const Stmt *statement, const VariableUse &use) const {
    if (use.kind != VariableUse::Kind::Test && use.kind != VariableUse::Kind::Mention) return false;
    Footprint footprint;
    footprint.add(statement);
    const auto isJump = llvm::IsaPred<GotoStmt, BreakStmt, ContinueStmt, LabelStmt, SwitchCase>;
    if (!canFollow(footprint) || llvm::any_of(tree.within(statement), isJump)) return false;
    const auto isOwn = [&](const Expr *each) { return variableOf(each) == &timeline.variable; };
    if (const auto *check = dyn_cast<IfStmt>(statement))
      return !check->getElse() && !check->getInit() && tellsNull(tree.context, check->getCond(), isOwn, true);
    const auto failsAssertion = [](const Stmt *node) { return roleOf(node) == Role::Assertion; };
    const auto isOther = [&](const NamedDecl *used) {
      return isa<VarDecl, FieldDecl>(used) && used != &timeline.variable;
    };
    return isa<Expr>(statement) && llvm::any_of(tree.within(statement), failsAssertion) && !footprint.opaque &&
           footprint.writes.empty() && llvm::none_of(footprint.referenced, isOther);
  }
};

} // namespace

bool addAllocatedSizes(const Tree &tree, const Stmt *code, const std::string &name, std::vector<std::string> &sizes) {
  const ASTContext &context = tree.context;
  for (const Stmt *node : code ? tree.within(code) : ArrayRef<const Stmt *>())
    for (const Expr *size : countsOf(node)) {
      if (!size || size->isEvaluatable(context) || roleOf(size->IgnoreParenImpCasts()) == Role::Size) continue;
      const CharSourceRange range = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(size->getSourceRange()),
                                                             context.getSourceManager(), context.getLangOpts());
      if (range.isInvalid()) return false;
      std::string text = withPlainLineEnds(textOf(context, {range.getBegin(), range.getEnd()}));
      // `malloc(n * sizeof *t)` names the variable itself.
      if (identifiersIn(text).contains(name)) text = withoutSizeOf(context, size);
      if (!llvm::is_contained(sizes, text)) sizes.push_back(text);
    }
  return true;
}

std::optional<Allocation> allocationOf(const Timeline &timeline, const std::vector<VariableUse> &uses) {
  return timeline.declaration ? AllocationMover(timeline).allocation(uses) : std::nullopt;
}

} // namespace loopweave::sites
