#include "analysis/frontend/Frontend.h"

#include "analysis/frontend/SiteModeller.h"
#include "analysis/frontend/output/Quotations.h"
#include "analysis/frontend/site/Candidates.h"
#include "analysis/frontend/site/Pragmas.h"
#include "analysis/frontend/site/SiteText.h"
#include "analysis/frontend/syntax/RegionSyntax.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace loopweave {

using namespace sites;

struct Frontend::State {
  Annotations annotations;
  output::Quotations quotations = {};
  std::optional<SiteDescriber> describer = {};

  SiteDescriber &describerFor(Sema &sema) {
    return describer ? *describer : describer.emplace(annotations, quotations, sema);
  }
};

namespace {

using Place = std::pair<std::string, unsigned>;

Place placeOf(const Location &location) { return {location.file, location.offset}; }

class SiteFinder {
public:
  SiteFinder(SiteDescriber &describer, const std::function<void(const Site &)> &found,
             const std::function<void(const Diagnostic &)> &refused)
      : describer(describer), annotations(describer.annotations), context(describer.sema.getASTContext()),
        sources(context.getSourceManager()), found(found), refused(refused) {}

  void run() {
    std::vector<std::pair<Diagnostic, LineSet>> unplaced;
    candidates = findCandidates(
        annotations, context, [&](const Diagnostic &why, const LineSet &lines) { unplaced.emplace_back(why, lines); });
    for (const auto &[why, lines] : unplaced) giveUp(why, lines);

    // A site that lacks a stage is no fault if a caller's region has that stage, and takes its pragmas.
    std::vector<std::optional<Diagnostic>> refusals(candidates.sites.size());
    for (const bool lacksStage : {true, false})
      for (const auto &[candidate, why] : llvm::zip(candidates.sites, refusals))
        if (candidate.lacksStage == lacksStage) {
          why = attempt(candidate);
          if (why && lacksStage) outward.insert(candidate.lines.begin(), candidate.lines.end());
        }
    const auto isApplied = [&](const Directive *directive) { return applied.contains(placeOf(directive->location)); };
    for (const auto &[candidate, why] : llvm::zip(candidates.sites, refusals)) {
      if (!why) continue;
      const bool isTaken = candidate.lacksStage && llvm::all_of(annotations.directivesOf(candidate.lines), isApplied);
      isTaken ? erase(candidate.lines) : giveUp(*why, candidate.lines);
    }
    erase(candidates.spareLines);
  }

private:
  SiteDescriber &describer;
  const Annotations &annotations;
  ASTContext &context;
  const SourceManager &sources;
  const std::function<void(const Site &)> &found;
  const std::function<void(const Diagnostic &)> &refused;
  Candidates candidates;
  LineSet outward, erased;
  std::set<std::pair<Place, std::string>> reported;
  std::set<Place> modelled, applied; ///< Sites, and directives.
  std::size_t deliveries = 0;

  /// Instantiations often earn the same refusal, which is given once.
  void report(const Diagnostic &diagnostic) {
    if (reported.emplace(placeOf(diagnostic.location), diagnostic.message).second) refused(diagnostic);
  }

  bool canErase(std::size_t number) const {
    return llvm::none_of(candidates.trees,
                         [&](const Tree &tree) { return comesWithCode(annotations, tree, annotations.lines[number]); });
  }

  void erase(const LineSet &lines, std::vector<Diagnostic> warnings = {}) {
    for (const std::size_t number : lines) {
      if (!erased.insert(number).second) continue;
      Site site = spentPragma(annotations, context, annotations.lines[number]);
      site.warnings = std::exchange(warnings, {});
      canErase(number) ? found(site) : report({site.range.begin, MacroWithCode});
    }
  }

  /// `auto` fails no build, though a directive beside it may.
  void giveUp(Diagnostic why, const LineSet &lines) {
    const auto isErasable = [&](std::size_t number) { return canErase(number); };
    const auto isUsersFault = [&](const Directive *directive) {
      return directive->name != "auto" && !exempts({directive}) && isBlamed(*directive, why);
    };
    const std::vector<const Directive *> directives = annotations.directivesOf(lines);
    if (!mayStayAsItIs(directives) || llvm::any_of(directives, isUsersFault) || !llvm::all_of(lines, isErasable))
      return report(why);
    why.message.insert(0, "auto leaves these loops as they are: ");
    erase(lines, {why});
  }

  /// Returns why the site is refused, if it is.
  std::optional<Diagnostic> attempt(const CandidateSite &candidate) {
    const Location where = locate(sources, candidate.span.begin);
    if (modelled.insert(placeOf(where)).second) return refusalOf(where, [&] { model(candidate); });
    report({where, "this file is included more than once, and one rewritten text cannot serve each copy"});
    return std::nullopt;
  }

  /// A callee with a schedule of its own stays a call, unless that schedule or the region's needs it to join.
  void model(const CandidateSite &candidate) {
    const SiteSyntax alone = describer.describe(candidate);
    SiteSyntax joined = alone;
    bool hasCallees = false, needsCallees = false;
    for (RegionSyntax &syntax : joined.instantiations)
      for (const Tree *callee : scheduledCallees(annotations, candidates.trees, syntax)) {
        addCalleesPragmas(annotations, *callee, outward, syntax);
        hasCallees = true;
        for (const auto &[statement, lines] : syntax.pragmas)
          needsCallees |= llvm::any_of(lines, std::mem_fn(&PragmaSyntax::looksOutward));
      }
    const std::size_t before = deliveries;
    try {
      if (!needsCallees) return deliver(candidate, alone);
    } catch (const Refusal &) {
      if (!hasCallees || deliveries > before || leavesAllToAuto(annotations.directivesOf(candidate.lines))) throw;
    }
    deliver(candidate, joined);
  }

  void deliver(const CandidateSite &candidate, const SiteSyntax &syntax) {
    const auto describePart = [&](SourceSpan span) {
      return describer.describe({withLeadingLines(*candidate.trees.front(), span), candidate.trees});
    };
    const SiteModeller::Found noteApplied = [&](const Site &site) {
      if (llvm::any_of(site.regions, [](const Region &region) { return region.pragmas.empty(); }))
        throw Refusal(site.range.begin, "the loops of the functions that are called here cannot join this region");
      found(site);
      deliveries++;
      for (const Region &region : site.regions)
        for (const Pragma &pragma : region.pragmas)
          for (const Directive &directive : pragma.directives) applied.insert(placeOf(directive.location));
    };
    resetIslBudget();
    SiteModeller(describer, describePart, noteApplied).run(syntax);
  }
};

} // namespace

Frontend::Frontend(Preprocessor &preprocessor) : state(new State{Annotations(preprocessor)}) {}

Frontend::~Frontend() = default;

const output::Quotations &Frontend::quotations() const { return state->quotations; }

bool Frontend::sawPragma() const { return state->annotations.sawPragma; }

void Frontend::forEachSite(Sema &sema, const std::function<void(const Site &)> &found,
                           const std::function<void(const Diagnostic &)> &refused) {
  if (!state->annotations.lines.empty()) SiteFinder(state->describerFor(sema), found, refused).run();
}

void Frontend::forEachOpening(Sema &sema, const OpeningSearch &search) {
  searchOpenings(state->describerFor(sema), search);
}

void Frontend::forEachParallelLoop(Sema &sema, const std::function<void(const ParallelLoop &)> &visit) {
  visitParallelLoops(state->describerFor(sema), visit);
}

} // namespace loopweave
