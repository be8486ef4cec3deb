#include "analysis/frontend/Openings.h"

#include "analysis/frontend/SiteModeller.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/site/Extent.h"
#include "analysis/frontend/site/Frequency.h"
#include "analysis/frontend/site/Prospects.h"
#include "analysis/frontend/site/Search.h"
#include "analysis/frontend/site/SiteText.h"
#include "analysis/model/Allowance.h"
#include "analysis/pragma/Insertion.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/MapVector.h>

using namespace clang;

namespace loopweave {

using namespace sites;

namespace {

/// Each gets loops of its own.
constexpr std::size_t MostInstantiations = 8;

constexpr const char *TryPragma =
    "with '#pragma weave auto' before them, 'loopweave explain' takes the time to tell more";

bool isAnnotated(const Stmt *node) { return !annotationsOn(node).empty(); }

/// What has come of some statements, and of those inside them.
struct Yield {
  bool isScheduled = false;
  bool isSettled = false; ///< There is no need to look inside.
  std::vector<std::pair<Opening, Diagnostic>> blocked = {};

  void add(Yield more) {
    isScheduled |= more.isScheduled;
    llvm::append_range(blocked, more.blocked);
  }
};

/// Searches the text of one function, in all its instantiations at once.
class FunctionSearch {
public:
  FunctionSearch(SiteDescriber &describer, const OpeningSearch &search, ArrayRef<SourceSpan> exempt,
                 ArrayRef<const FunctionDecl *> instantiations)
      : describer(describer), search(search), exempt(exempt), context(describer.sema.getASTContext()),
        sources(context.getSourceManager()) {
    for (const FunctionDecl *function : instantiations) trees.emplace_back(*function);
  }

  void run() {
    // Each instantiation may have other branches of an `if constexpr`.
    for (const Tree &each : trees) {
      tree = &each;
      const Yield yield = visitBlock(statementsOf(each.function.getBody()), anchorOf(each.function));
      for (const auto &[opening, why] : yield.blocked)
        if (search.blocked && &each == &trees.front()) search.blocked(opening, why);
    }
  }

private:
  SiteDescriber &describer;
  const OpeningSearch &search;
  ArrayRef<SourceSpan> exempt;
  ASTContext &context;
  const SourceManager &sources;
  std::deque<Tree> trees;
  const Tree *tree = nullptr;
  std::map<std::pair<SourceLocation, SourceLocation>, Yield> tried;
  std::set<SourceLocation> unmodelled; ///< Where the loops start that have no model.

  bool startsLine(SourceLocation place) const {
    const auto [file, offset] = sources.getDecomposedExpansionLoc(place);
    return indentAt(sources.getBufferData(file), offset).has_value();
  }

  /// Before the definition if that gives the pragma a line of its own, and otherwise before its brace.
  SourceLocation anchorOf(const FunctionDecl &function) const {
    const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
    const FunctionDecl &written = pattern ? *pattern : function;
    const Decl *generic = written.getDescribedFunctionTemplate();
    const SourceLocation head = (generic ? generic : &written)->getBeginLoc(),
                         brace = function.getBody()->getBeginLoc();
    const bool hasPlainHead = written.hasWrittenPrototype() && !isLambdaCallOperator(&function) && head.isValid() &&
                              sources.getFileID(sources.getExpansionLoc(head)) == sources.getFileID(brace);
    return hasPlainHead && !startsLine(brace) && startsLine(head) ? sources.getExpansionLoc(head) : brace;
  }

  /// A pragma at `anchor`, if that is valid, would take all the block's loops as one region.
  Yield visitBlock(const Statements &block, SourceLocation anchor) {
    const bool hasSeveral = llvm::count_if(block, [](const Stmt *each) { return depthOf(each) > 0; }) > 1;
    if (const Statements loops = anchor.isValid() && hasSeveral ? trimmedToLoops(block) : Statements();
        loops.size() > 1 && formsPipeline(loops))
      if (const Yield whole = attempt(loops, anchor); whole.isScheduled) return whole;
    Yield yield;
    for (const Stmt *statement : block) yield.add(visit(statement));
    return yield;
  }

  Yield visit(const Stmt *statement) {
    if (depthOf(statement) == 0) return {};
    const Stmt *loop = loopUnder(statement);
    const Yield own = loop && walksArrays(loop) ? attempt({statement}, {}) : Yield();
    if (own.isSettled) return own;

    std::vector<Statements> bodies = bodiesOf(context, statement);
    if (const auto *choice = dyn_cast<IfStmt>(statement); choice && choice->isConstexpr())
      for (const Stmt *branch : {choice->getThen(), choice->getElse()})
        if (branch) bodies.push_back(statementsOf(branch));
    // A pragma on a loop goes to its body only if the loop has no model.
    const bool passesOn = isa<CompoundStmt>(statement) || (loop && unmodelled.contains(statement->getBeginLoc()));
    const SourceLocation anchor = passesOn ? statement->getBeginLoc() : SourceLocation();
    Yield inside;
    for (const Statements &body : bodies) inside.add(visitBlock(body, anchor.isFileID() ? anchor : SourceLocation()));
    return inside.isScheduled || inside.blocked.size() > 1 || own.blocked.empty() ? inside : own;
  }

  /// The stretch of the file that is exactly these statements, if they are free to be rewritten.
  std::optional<SourceSpan> spanOf(const Statements &part) const {
    const std::optional<SourceSpan> first = statementSpan(context, part.front()),
                                    last = statementSpan(context, part.back());
    const SourceLocation brace = tree->function.getBody()->getBeginLoc();
    if (!first || !last || sources.getFileID(first->begin) != sources.getFileID(brace) ||
        sources.getFileID(last->begin) != sources.getFileID(brace))
      return std::nullopt;
    const SourceSpan span = withLeadingLines(*tree, {first->begin, last->end});
    const bool isTaken =
        llvm::any_of(exempt, [&](const SourceSpan &other) { return other.contains(span.begin); }) ||
        llvm::any_of(part, [](const Stmt *statement) { return findThroughCalls(statement, isAnnotated); });
    return !isTaken && statementsIn(*tree, span) == part ? std::optional(span) : std::nullopt;
  }

  Yield attempt(const Statements &part, SourceLocation anchor) {
    if (!search.takesShortLoops && llvm::all_of(part, [&](const Stmt *each) { return isShort(context, each); }))
      return {.isSettled = true};
    const std::optional<SourceSpan> span = spanOf(part);
    if (!span) return {};
    const auto [known, isNew] = tried.try_emplace({span->begin, span->end});
    if (!isNew || !search.isFree(editOf(context, *span))) return known->second;

    Opening opening{editOf(context, *span),
                    locate(sources, span->end).line,
                    locate(sources, anchor.isValid() ? anchor : span->begin),
                    nameOf(&tree->function),
                    0,
                    timesPerCall(*tree, part.front())};
    for (const Stmt *statement : part) opening.depth = std::max(opening.depth, depthOf(statement));
    Yield &yield = known->second;
    const std::optional<Diagnostic> refusal = refusalOf(opening.range.begin, [&] {
      checkWeight(part, opening.range.begin);
      yield = model(opening, *span);
    });
    if (refusal && part.size() == 1) unmodelled.insert(part.front()->getBeginLoc());
    if (refusal) yield.blocked = {{opening, *refusal}};
    return yield;
  }

  /// Most of a search's time would go to long code that then turns out to have no model. Throws `Refusal`.
  void checkWeight(const Statements &part, const Location &place) const {
    constexpr int Heavy = 4000, HeavyForDoubt = 150;
    int weight = 0;
    for (const Stmt *statement : part) weight += weightOf(statement, Heavy);
    if (weight > Heavy)
      throw Refusal(place, "with what they call, they are too long to try unasked", {{place, TryPragma}});
    if (weight <= HeavyForDoubt || part.size() > 1 || !mayKeepOrder(part.front())) return;
    const Stmt *cause = findObstacle(part.front());
    const FunctionDecl *callee = isa<CallExpr>(cause) ? cast<CallExpr>(cause)->getDirectCallee() : nullptr;
    throw Refusal(locate(sources, cause->getBeginLoc()),
                  "they are long, and " + (callee ? "the call to '" + callee->getNameAsString() + "'" : "this") +
                      " may fix their order",
                  {{place, TryPragma}});
  }

  /// Throws `Refusal`.
  Yield model(const Opening &opening, SourceSpan span) {
    constexpr std::int64_t Arithmetic = 20000000; // Times the square of the depth.
    CandidateSite candidate{span, {}};
    for (const Tree &each : trees)
      if (!statementsIn(each, span).empty()) candidate.trees.push_back(&each);
    const IslAllowance allowance(Arithmetic * opening.depth * opening.depth);
    Yield yield;
    const SiteModeller::Found found = [&](const Site &site) {
      const Outcome outcome = search.schedule(opening, site);
      // With few statements `auto` has weighed each nest inside too.
      constexpr std::size_t Few = 8;
      const std::vector<Statement> &statements = site.regions.front().statements;
      const bool isSeenWhole = !outcome.obstacle && !IslAllowance::isSpent() && statements.size() <= Few &&
                               llvm::all_of(statements, [](const Statement &each) { return each.effects.empty(); });
      yield = {outcome.isScheduled, outcome.isScheduled || isSeenWhole};
      if (outcome.obstacle) yield.blocked = {{opening, *outcome.obstacle}};
    };
    const std::optional<Diagnostic> refusal = refusalOf(opening.range.begin, [&] {
      const SiteSyntax syntax = describer.describeWithAuto(candidate, opening.anchor);
      if (const std::optional<Diagnostic> obstacle = SiteModeller(describer, {}, found).deliver(syntax))
        throw Refusal(*obstacle);
    });
    if (IslAllowance::isSpent() && !yield.isScheduled)
      throw Refusal(opening.range.begin, "they are too intricate to try unasked", {{opening.range.begin, TryPragma}});
    if (refusal) throw Refusal(*refusal);
    return yield;
  }
};

/// The text that the user's own pragmas are in charge of.
std::vector<SourceSpan> annotatedSpans(ASTContext &context) {
  std::vector<SourceSpan> spans;
  for (const FunctionDecl *function : annotatedFunctions(context, /*systemHeaders=*/false)) {
    const Tree tree(*function);
    for (const Stmt *node : tree.nodes) {
      const Stmt *subject = marksBody(node) ? tree.parent(node) : node;
      if (const auto span = isAnnotated(node) ? statementSpan(context, subject) : std::nullopt) spans.push_back(*span);
    }
  }
  return spans;
}

/// One rewritten text could not serve each copy of them.
std::set<const FileEntry *> filesReadTwice(const SourceManager &sources) {
  std::set<const FileEntry *> once, twice;
  for (unsigned index = 1; index < sources.local_sloc_entry_size(); index++) {
    const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
    const OptionalFileEntryRef file = entry.isFile() ? entry.getFile().getContentCache().OrigEntry : std::nullopt;
    if (file && !once.insert(&file->getFileEntry()).second) twice.insert(&file->getFileEntry());
  }
  return twice;
}

} // namespace

void searchOpenings(SiteDescriber &describer, const OpeningSearch &search) {
  ASTContext &context = describer.sema.getASTContext();
  const SourceManager &sources = context.getSourceManager();
  llvm::MapVector<SourceLocation, std::vector<const FunctionDecl *>> byText;
  for (const FunctionDecl *function : definedFunctions(context))
    if (!function->isDependentContext() && !function->isDefaulted() && isa<CompoundStmt>(function->getBody()))
      byText[function->getBody()->getBeginLoc()].push_back(function);

  const std::vector<SourceSpan> exempt =
      describer.annotations.lines.empty() ? std::vector<SourceSpan>() : annotatedSpans(context);
  const std::set<const FileEntry *> repeated = filesReadTwice(sources);
  for (const auto &[brace, instantiations] : byText) {
    const FunctionDecl &first = *instantiations.front();
    const std::optional<SourceSpan> body =
        brace.isValid() && brace.isFileID() ? tokenSpan(context, first.getBody()->getSourceRange()) : std::nullopt;
    const bool isEmitted = sources.isInMainFile(brace) || llvm::any_of(instantiations, [&](const FunctionDecl *each) {
                             return each->isUsed() || !isDiscardableGVALinkage(context.GetGVALinkageForFunction(each));
                           });
    if (!body || !isEmitted || sources.isInSystemHeader(brace) ||
        repeated.contains(sources.getFileEntryForID(sources.getFileID(brace))))
      continue;
    std::string names;
    llvm::raw_string_ostream stream(names);
    for (const FunctionDecl *each : instantiations)
      each->getNameForDiagnostic(stream, context.getPrintingPolicy(), true);
    if (!search.wants(editOf(context, *body), names)) continue;
    if (search.calls) search.calls(callsIn(Tree(first)));
    // OpenMP cannot stand in a constexpr function.
    if (instantiations.size() <= MostInstantiations && (!first.isConstexpr() || isLambdaCallOperator(&first)) &&
        depthOf(first.getBody()) > 0)
      FunctionSearch(describer, search, exempt, instantiations).run();
  }
}

} // namespace loopweave
