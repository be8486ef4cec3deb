#include "transforms/Rewrite.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Quotes.h"
#include "analysis/model/Vocabulary.h"
#include "transforms/Explain.h"
#include "transforms/HostOrDevice.h"
#include "transforms/Picture.h"
#include "transforms/assemble/SiteText.h"
#include "transforms/autoschedule/Autoschedule.h"
#include "transforms/prepare/Prepare.h"

namespace loopweave {

static void checkSize(const Region &region, const Location &location) {
  std::set<int> nests;
  for (const Statement &statement : region.statements) {
    if (!statement.loops.empty()) nests.insert(statement.loops.front());
    if (rank(statement.domain) > limits::LoopDepth)
      throw Refusal(location, "these loops nest deeper than the limit of " + std::to_string(limits::LoopDepth));
  }
  if (count(nests) > limits::Stages)
    throw Refusal(location, "this region has more than the limit of " + std::to_string(limits::Stages) + " stages");
}

/// May add to a solution before it becomes code.
using Revision = std::function<void(Solution &)>;

static RegionCode rewriteRegion(const Region &source, const Options &options, std::set<std::string> &taken,
                                std::vector<Explanation> *explanations, const Revision &revise) {
  Solution solution = solve(source, options);
  if (revise) revise(solution);
  RegionCode code = generateCode(solution, options, taken);
  code.region = &source;
  if (explanations) explanations->push_back(explain(source, solution, code));
  if (explanations && options.picture) explanations->back().picture = drawPicture(*solution.region, *solution.lowered);
  return code;
}

/// Does exactly the work that is needed, for every size, if that can be worked out quickly.
static RegionCode rewriteInBudget(const Region &region, const Options &options, std::set<std::string> &taken,
                                  std::vector<Explanation> *explanations, unsigned long operations,
                                  const Revision &revise = {}) {
  constexpr unsigned long QuickAttempt = 2500000;
  // With more temporaries than this, or more arrays of any kind, the attempt is not worth its time.
  constexpr int LongChain = 5, ManyArrays = 8;
  const std::optional<Region> coarse = coarsened(region);
  allowIslOperations(operations);
  if (!coarse) return rewriteRegion(region, options, taken, explanations, revise);
  const std::set<std::string> before = taken;
  Region declared = region;
  applyDeclarations(declared);
  std::vector<int> arrays = interval(0, count(region.variables));
  std::erase_if(arrays,
                [&](int variable) { return region.variables[variable].axes.empty() || !isWritten(region, variable); });
  const auto results =
      std::ranges::count_if(arrays, [&](int variable) { return !declared.variables[variable].liveOut; });
  // Sizes of their own for each image multiply the cases at the borders.
  const bool manySizes = results > 2 && !region.assumptions.is_subset(coarse->assumptions);
  try {
    allowIslOperations(QuickAttempt);
    if (results <= LongChain && count(arrays) <= ManyArrays && !manySizes)
      return rewriteRegion(region, options, taken, explanations, revise);
  } catch (const std::exception &) {
    if (!islBudgetSpent()) throw;
  }
  allowIslOperations(operations);
  taken = before;
  RegionCode printed = rewriteRegion(*coarse, options, taken, explanations, revise);
  printed.region = &region;
  return printed;
}

/// The original loops would do, since `resident` does not put their data out of reach.
static bool asksOnlyForAuto(const Region &region) {
  for (const Pragma &pragma : region.pragmas)
    for (const Directive &each : pragma.directives)
      if (each.name == "resident" || (each.name != "auto" && !onlyDeclares(each.name))) return false;
  return asksForAuto(region);
}

/// Each schedule that `auto` tries goes all the way to text. Returns nothing if the loops are best left alone.
static std::optional<RegionCode> rewriteAutomatically(const Region &source, const Options &options,
                                                      std::set<std::string> &taken,
                                                      std::vector<Explanation> *explanations,
                                                      std::vector<Diagnostic> &warnings) {
  std::optional<RegionCode> printed;
  const std::set<std::string> takenBefore = taken;
  std::vector<Explanation> explained;
  DeviceVerdict verdict;
  const bool mayStayOnHost =
      sparesSmallCalls(options) && options.leastGain > 0 && asksOnlyForAuto(source) && !hasTeamOutside(source);
  const auto attempt = [&](const Region &candidate, const Options &with, unsigned long operations) {
    std::set<std::string> names = takenBefore;
    DeviceVerdict own;
    printed = rewriteInBudget(candidate, with, names, explanations ? &explained : nullptr, operations,
                              [&](Solution &solution) {
                                if (mayStayOnHost && solution.device) own = weighDevice(source, solution);
                              });
    verdict = own;
    printed->region = &source;
    taken = names;
  };
  // --verify must see the schedule that a build without it gets.
  Options plain = options;
  plain.verify = false;
  Autoscheduled chosen = chooseSchedule(
      source, options, [&](const Region &candidate) { attempt(candidate, plain, limits::AutoIslOperations); });
  warnings.insert(warnings.end(), chosen.faults.begin(), chosen.faults.end());
  if (chosen.region && (!chosen.tried || options.verify)) attempt(*chosen.region, options, limits::IslOperations);
  const Location &pragma = source.pragmas[0].directives[0].location;
  if (verdict.threshold)
    chosen.lines.emplace_back("#pragma weave " + verdict.threshold->spelling(), verdict.threshold->location);
  if (!verdict.whyHostWins.empty()) {
    warnings.push_back({pragma,
                        "auto gpu leaves these loops on the host, because " + verdict.whyHostWins,
                        {{pragma, "'auto' schedules them there, and 'gpu' offloads them all the same"}}});
    chosen = {.obstacle = verdict.whyHostWins, .log = chosen.log};
    printed.reset();
    taken = takenBefore;
  }
  if (!explanations) return printed;
  Explanation &explanation = explanations->emplace_back(printed ? explained.back() : explainUnchanged(source, pragma));
  chosen.addTo(explanation, options.dumpsIR);
  return printed;
}

Rewrite rewriteSite(const Site &site, const Options &options, bool explain) {
  Rewrite rewrite{site.range, {}, site.presumed.file, {}};
  if (site.isSpentPragma) {
    rewrite.quoted = rewrite.replacement.text = site.original;
    rewrite.warnings = site.warnings;
    rewrite.isSpentPragma = true;
    return rewrite;
  }
  std::set<std::string> taken;
  std::vector<RegionCode> printed;
  std::map<std::string, std::pair<std::set<std::string>, std::string>> outcomes; // The names before, and the text.
  for (const Region &region : site.regions) {
    const Location &location = region.pragmas.at(0).directives.at(0).location;
    resetIslBudget();
    try {
      checkSize(region, location);
      std::vector<Explanation> *explanations = explain ? &rewrite.explanations : nullptr;
      // Instantiations that nothing tells apart share their loops, which have to be right for each.
      const auto [first, isFirst] = outcomes.try_emplace(region.selector, taken, "");
      std::set<std::string> names = first->second.first;
      const std::optional<RegionCode> chosen =
          asksForAuto(region) ? rewriteAutomatically(region, options, names, explanations, rewrite.warnings)
                              : rewriteInBudget(region, options, names, explanations, limits::IslOperations);
      std::set<std::string> spare = names;
      const std::string text =
          chosen && site.regions.size() > 1 ? withoutQuotes(assemble(site, {*chosen}, options, spare).text) : "";
      if (!isFirst && text != first->second.second)
        throw Refusal(location, "two instantiations need different loops or guards, and differ only in arguments that "
                                "cannot be named here; pass types that are declared before the template");
      first->second.second = text;
      taken.merge(names);
      if (chosen && isFirst) printed.push_back(*chosen);
    } catch (Refusal &refusal) {
      if (!region.selector.empty())
        refusal.diagnostic.notes.push_back({location, "in the instantiation where " + region.selector});
      throw;
    } catch (const std::exception &failure) {
      if (islBudgetSpent())
        throw Refusal(location,
                      "this schedule needs more than the limit of " + std::to_string(limits::IslOperations) +
                          " isl operations, or too much arithmetic within them",
                      {{location, "fewer levels of tiles, or fewer stages in one region, need less"}});
      throw Refusal(location, std::string("this schedule could not be proved, because of a fault in loopweave: ") +
                                  failure.what());
    }
  }
  resetIslBudget();
  const SiteText text = assemble(site, printed, options, taken);
  rewrite.quoted = text.text;
  rewrite.replacement.text = withoutQuotes(text.text);
  rewrite.moved = text.moved;
  rewrite.warnings.insert(rewrite.warnings.begin(), site.warnings.begin(), site.warnings.end());
  rewrite.preludes = text.preludes;
  rewrite.pragma = site.regions.empty() ? site.range.begin : site.regions[0].pragmas[0].directives[0].location;
  rewrite.isInTemplate = std::ranges::any_of(site.regions, &Region::isInTemplate);
  for (const Region &region : site.regions)
    rewrite.fusions.insert(rewrite.fusions.end(), region.fusions.begin(), region.fusions.end());
  if (!printed.empty())
    rewrite.warnings.insert(rewrite.warnings.end(), printed[0].warnings.begin(), printed[0].warnings.end());
  if (!printed.empty() && hasDirective(site.regions[0], "vectorize"))
    rewrite.warnings.insert(rewrite.warnings.end(), printed[0].leftScalar.begin(), printed[0].leftScalar.end());
  if (!printed.empty() && std::ranges::all_of(site.regions, asksOnlyForAuto))
    rewrite.unchanged = assemble(site, {}, options, taken).text;
  return rewrite;
}

} // namespace loopweave
