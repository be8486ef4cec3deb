#include "analysis/frontend/Frontend.h"

#include "analysis/frontend/SiteModeller.h"
#include "analysis/frontend/output/Fusion.h"
#include "analysis/frontend/output/Quotations.h"
#include "analysis/frontend/site/Annotations.h"
#include "analysis/frontend/site/Extent.h"
#include "analysis/frontend/site/Hoist.h"
#include "analysis/frontend/site/Search.h"
#include "analysis/frontend/site/Selector.h"
#include "analysis/frontend/site/SiteText.h"
#include "analysis/frontend/site/Target.h"
#include "analysis/frontend/syntax/RegionSyntax.h"

#include <clang/Basic/Module.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <deque>

using namespace clang;

namespace loopweave {

using namespace sites;

struct Frontend::State {
  Annotations annotations;
  output::Quotations quotations = {};
};

namespace {

/// A stretch of one function's text, and each instantiation that has a pragma in it.
struct CandidateSite {
  SourceSpan span;
  std::vector<const Tree *> trees;
  std::size_t order = 0; ///< In which it was found.
};

SourceLocation bodyOf(const Tree *tree) { return tree->function.getBody()->getBeginLoc(); }

/// Whether files that import this module can instantiate the function, out of our sight.
bool isImportableTemplate(const FunctionDecl &function) {
  const Module *module = function.getOwningModule();
  return function.isDependentContext() && module && module->isNamedModule() && !module->isModuleImplementation() &&
         !module->isPrivateModule() && function.isExternallyVisible();
}

class SiteFinder {
public:
  SiteFinder(const Annotations &annotations, output::Quotations &quotations, Sema &sema,
             const std::function<void(const Diagnostic &)> &refused)
      : annotations(annotations), quotations(quotations), sema(sema), context(sema.getASTContext()),
        sources(sema.getSourceManager()), refused(refused), fusions(context, spellsFusing()) {}

  void run(const std::function<void(const Site &)> &found) {
    collect();
    merge();
    const Target target = targetOf(context);
    for (const CandidateSite &candidate : candidates) {
      const Location where = locate(sources, candidate.span.begin);
      const llvm::PrettyStackTraceFormat trace("%s:%u:%u: Loopweave was working on the region that starts here",
                                               where.file.c_str(), where.line, where.column);
      resetIslBudget();
      attempt(where, [&] {
        if (!modelled.emplace(where.file, where.offset).second)
          throw Refusal(where, "this file is included more than once, and one rewritten text cannot serve each copy");
        const auto describePart = [&](SourceSpan span) {
          return describe({withLeadingLines(*candidate.trees.front(), span), candidate.trees});
        };
        SiteModeller(sema, annotations, target, describePart, found).run(describe(candidate));
      });
    }
  }

private:
  const Annotations &annotations;
  output::Quotations &quotations;
  Sema &sema;
  ASTContext &context;
  const SourceManager &sources;
  const std::function<void(const Diagnostic &)> &refused;
  output::Fusions fusions;
  std::deque<Tree> trees;
  std::vector<CandidateSite> candidates;
  std::set<std::tuple<std::string, unsigned, std::string>> reported;
  std::set<std::pair<std::string, unsigned>> modelled;

  /// Device code cannot call what the spelled form does, and shares its helpers with the host's regions.
  bool spellsFusing() const {
    return gainsFromFusing(context) && llvm::none_of(annotations.lines, [](const PragmaLine &line) {
             return llvm::any_of(line.parsed.directives, offloads);
           });
  }

  /// Instantiations often earn the same refusal, which is given once.
  void report(const Diagnostic &diagnostic) {
    if (reported.emplace(diagnostic.location.file, diagnostic.location.offset, diagnostic.message).second)
      refused(diagnostic);
  }

  void attempt(const Location &where, const std::function<void()> &work) {
    try {
      work();
    } catch (const Refusal &refusal) {
      report(refusal.diagnostic);
    } catch (const isl::exception &error) {
      report({where, islBudgetSpent()
                         ? "this region is past the limit on isl operations; give it fewer stages or simpler bounds"
                         : std::string("isl cannot model this region: ") + error.what()});
    }
  }

  void collect() {
    const bool systemHeaders = llvm::any_of(
        annotations.lines, [&](const PragmaLine &line) { return sources.isInSystemHeader(line.range.getBegin()); });
    std::set<std::size_t> attached;
    for (const FunctionDecl *function : annotatedFunctions(context, systemHeaders)) {
      const Tree &tree = trees.emplace_back(*function);
      for (const Stmt *node : tree.nodes) {
        const auto lines = annotationsOn(node);
        if (lines.empty() || tree.isInLambda(node) || !isa<ForStmt, CXXForRangeStmt, CompoundStmt>(skipPragmas(node)))
          continue;
        for (const auto &line : lines) attached.insert(line.first);
        attempt(locate(sources, node->getBeginLoc()), [&] {
          candidates.push_back({withLeadingLines(tree, extentOf(annotations, tree, node)), {&tree}, candidates.size()});
        });
      }
    }
    for (const auto &[number, line] : llvm::enumerate(annotations.lines))
      if (!attached.contains(number))
        report({locate(sources, line.range.getBegin()),
                "this pragma must stand before a for loop or a { } block, inside a function"});
  }

  void merge() {
    std::ranges::sort(candidates, [&](const CandidateSite &one, const CandidateSite &other) {
      if (one.span.begin == other.span.begin) return one.order < other.order;
      return sources.isBeforeInTranslationUnit(one.span.begin, other.span.begin);
    });
    std::vector<CandidateSite> merged;
    for (const CandidateSite &next : candidates) {
      if (merged.empty() || !merged.back().span.contains(next.span.begin)) {
        merged.push_back(next);
        continue;
      }
      CandidateSite &open = merged.back();
      if (bodyOf(open.trees.front()) != bodyOf(next.trees.front())) {
        report({locate(sources, next.span.begin),
                "this pragma is in a lambda or a class that is defined inside another region; define it before that "
                "region",
                {{locate(sources, open.span.begin), "that region starts here"}}});
        continue;
      }
      open.span.end = std::max(open.span.end, next.span.end);
      if (!llvm::is_contained(open.trees, next.trees.front())) open.trees.push_back(next.trees.front());
    }
    candidates = std::move(merged);
  }

  RegionSyntax syntaxOf(const Tree &tree, std::vector<const Stmt *> statements) {
    RegionSyntax syntax{&tree.function, std::move(statements), {}, &quotations, &fusions};
    for (const Stmt *statement : syntax.statements)
      for (const Stmt *node : tree.within(statement))
        if (!annotationsOn(node).empty())
          llvm::append_range(syntax.pragmas[skipPragmas(node)], annotations.evaluate(context, node));
    return syntax;
  }

  SiteSyntax describe(const CandidateSite &candidate) {
    const Location where = locate(sources, candidate.span.begin);
    std::vector<RegionSyntax> instantiations;
    std::vector<const FunctionDecl *> functions;
    std::vector<SourceSpan> hoisted, releases;
    const Stmt *first = nullptr;
    for (const Tree *tree : candidate.trees) {
      std::vector<const Stmt *> statements = statementsIn(*tree, candidate.span);
      if (statements.empty()) throw Refusal(where, "the stages of this region lie in different files");
      checkReplaceable(annotations, *tree, candidate.span, statements);
      first = statements.front();
      if (isImportableTemplate(tree->function))
        throw Refusal(where, "a file that imports this module would instantiate this template without its schedule; "
                             "move the template to a header, or to an unnamed namespace");
      if (tree->function.isDependentContext()) continue;
      const std::vector<SourceSpan> declarations = hoistDeclarations(*tree, candidate.span, statements);
      const std::vector<SourceSpan> deferred = deferReleases(*tree, candidate.span, statements);
      if (!functions.empty() && (declarations != hoisted || deferred != releases))
        throw Refusal(where, "a declaration between these stages can move before them in only some instantiations; "
                             "declare it before the first stage");
      hoisted = declarations;
      releases = deferred;
      functions.push_back(&tree->function);
      instantiations.push_back(syntaxOf(*tree, std::move(statements)));
    }

    std::vector<const Stmt *> code;
    for (const RegionSyntax &syntax : instantiations) llvm::append_range(code, syntax.statements);
    Site site = describeText(annotations, context, candidate.span, first, hoisted, releases,
                             fusions.editsIn(code, sources.getFileID(candidate.span.begin)));
    return {std::move(site), candidate.span, std::move(instantiations), selectorsOf(functions, candidate.span.begin)};
  }
};

} // namespace

Frontend::Frontend(Preprocessor &preprocessor) : state(new State{Annotations(preprocessor)}) {}

Frontend::~Frontend() = default;

const output::Quotations &Frontend::quotations() const { return state->quotations; }

bool Frontend::sawPragma() const { return state->annotations.sawPragma; }

void Frontend::forEachSite(Sema &sema, const std::function<void(const Site &)> &found,
                           const std::function<void(const Diagnostic &)> &refused) {
  if (!state->annotations.lines.empty()) SiteFinder(state->annotations, state->quotations, sema, refused).run(found);
}

} // namespace loopweave
