#include "transforms/Rewrite.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Quotes.h"
#include "analysis/model/Vocabulary.h"
#include "transforms/Explain.h"
#include "transforms/Picture.h"
#include "transforms/autoschedule/Autoschedule.h"
#include "transforms/emit/Macros.h"
#include "transforms/emit/Preludes.h"
#include "transforms/emit/Printer.h"
#include "transforms/emit/Verify.h"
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

/// The directive that needs OpenMP, in a build without it.
static std::vector<Diagnostic> warnOfMissingOpenMP(const Region &region, const Plan &plan, const Options &options) {
  for (const int index : plan.liveLoops()) {
    const std::optional<Directive> &asked = plan.loops[index].concurrency();
    if (region.target.hasOpenMP || !asked || asked->name.starts_with("omp") || asked->name == "cache" ||
        (plan.loops[index].onDevice() && options.offload == Options::Offload::OpenACC))
      continue;
    return {{asked->location, asked->spelling() + " takes effect only with -fopenmp, which these flags lack"}};
  }
  return {};
}

static PrintedRegion rewriteRegion(const Region &source, const Options &options, std::set<std::string> &taken,
                                   std::vector<Explanation> *explanations) {
  const Solution solution = solve(source, options);
  const Region &region = *solution.region;
  const Schedule &schedule = solution.history.back().schedule;
  const Plan &plan = solution.plan;
  taken.insert(region.takenNames.begin(), region.takenNames.end());

  Expressions expressions(region.target);
  const Directive &first = solution.history.front().directive;
  PrintedRegion printed{&source,
                        join(solution.history, " ", [](const Applied &each) { return each.directive.spelling(); }),
                        first.location,
                        declareParameters(region, expressions),
                        {},
                        {},
                        {}};
  printed.warnings = warnOfMissingOpenMP(region, plan, options);
  if (region.throwing) printed.throwing = expressions.test(*region.throwing, region.facts);
  if (hasTeamOutside(region)) printed.team.emplace(region, expressions);
  printed.guard = makeGuard(region, *solution.separations, first, expressions, taken);
  std::optional<DeviceData> device;
  if (solution.device) device = spanArrays(region, *solution.device, options, expressions, printed.guard, taken);
  Printer printer(region, plan, options, taken, expressions);
  if (device) printer.offload(*device);
  printed.loops = printer.print(printed.guard.known);
  for (const auto &[variable, leastBytes, directive] : schedule.streams)
    if (!printer.streams(variable))
      throw Refusal(
          directive.location,
          directive.spelling() +
              " can store elements of this size only from a vectorized innermost loop that walks along their row");
  if (const Code finals = assignFinalValues(region, expressions, printed.guard.known, !options.verify); !finals.empty())
    printed.loops = printed.loops.scoped().append(finals);
  if (options.verify)
    printed.loops = wrapInVerify(*solution.flow, printed.loops,
                                 !schedule.offloads.empty() || std::ranges::any_of(plan.loops, &Loop::onDevice),
                                 first.location, expressions, printed.guard.known, taken);
  for (int variable = 0; variable < count(region.variables); variable++)
    if (!printer.usesVariable(variable)) printed.unusedVariables.push_back(variable);
  if (explanations) explanations->push_back(explain(solution, printed, expressions));
  if (explanations && device) std::ranges::copy(device->remarks, std::back_inserter(explanations->back().remarks));
  if (explanations && options.picture) explanations->back().picture = drawPicture(region, *solution.lowered);
  return printed;
}

/// Does exactly the work that is needed, for every size, if that can be worked out quickly.
static PrintedRegion rewriteInBudget(const Region &region, const Options &options, std::set<std::string> &taken,
                                     std::vector<Explanation> *explanations, unsigned long operations) {
  constexpr unsigned long QuickAttempt = 2500000;
  // With more temporaries than this, or more arrays of any kind, the attempt is not worth its time.
  constexpr int LongChain = 5, ManyArrays = 8;
  const std::optional<Region> coarse = coarsened(region);
  allowIslOperations(operations);
  if (!coarse) return rewriteRegion(region, options, taken, explanations);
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
      return rewriteRegion(region, options, taken, explanations);
  } catch (const std::exception &) {
    if (!islBudgetSpent()) throw;
  }
  allowIslOperations(operations);
  taken = before;
  PrintedRegion printed = rewriteRegion(*coarse, options, taken, explanations);
  printed.region = &region;
  return printed;
}

/// Each schedule that `auto` tries goes all the way to text. Returns nothing if the loops are best left alone.
static std::optional<PrintedRegion> rewriteAutomatically(const Region &source, const Options &options,
                                                         std::set<std::string> &taken,
                                                         std::vector<Explanation> *explanations,
                                                         std::vector<Diagnostic> &faults) {
  std::optional<PrintedRegion> printed;
  const std::set<std::string> takenBefore = taken;
  std::vector<Explanation> explained;
  const auto attempt = [&](const Region &candidate, const Options &with, unsigned long operations) {
    std::set<std::string> names = takenBefore;
    printed = rewriteInBudget(candidate, with, names, explanations ? &explained : nullptr, operations);
    printed->region = &source;
    taken = names;
  };
  // --verify must see the schedule that a build without it gets.
  Options plain = options;
  plain.verify = false;
  const Autoscheduled chosen =
      chooseSchedule(source, [&](const Region &candidate) { attempt(candidate, plain, limits::AutoIslOperations); });
  faults.insert(faults.end(), chosen.faults.begin(), chosen.faults.end());
  if (chosen.region && (!chosen.tried || options.verify)) attempt(*chosen.region, options, limits::IslOperations);
  if (!explanations) return printed;
  Explanation &explanation = explanations->emplace_back(
      printed ? explained.back() : explainUnchanged(source, source.pragmas[0].directives[0].location));
  explanation.pragmas = chosen.explanation.pragmas;
  explanation.pragmaLocations = chosen.explanation.pragmaLocations;
  explanation.remarks.insert(explanation.remarks.end(), chosen.explanation.remarks.begin(),
                             chosen.explanation.remarks.end());
  return printed;
}

static std::set<std::string> preludesFor(const Site &site, const std::vector<PrintedRegion> &printed,
                                         const std::vector<Allocation> &moved, const Options &options) {
  std::set<std::string> preludes;
  for (const Region &region : site.regions)
    if (region.spellsFusing || (region.usesFloatingPoint && !region.target.mayFuse))
      preludes.insert(fusingPrelude(region.target, region.spellsFusing));
  for (const PrintedRegion &each : printed) {
    const Target &target = each.region->target;
    preludes.insert(targetPrelude(target));
    if (!each.region->buildChecks.empty()) preludes.insert(checkingPrelude(target));
    if (std::ranges::any_of(moved, [](const Allocation &one) { return one.attempted.has_value(); }))
      preludes.insert(absurdityPrelude(target));
    if (options.verify) preludes.emplace(VerifyRuntime);
    if (each.loops.uses("LOOPWEAVE_PRAGMA") || each.loops.uses("LOOPWEAVE_LANES") ||
        each.loops.uses("LOOPWEAVE_ACC_PRAGMA"))
      preludes.emplace(LanesPrelude);
  }
  return preludes;
}

/// The original loops would do, since `resident` does not put their data out of reach.
static bool asksOnlyForAuto(const Region &region) {
  for (const Pragma &pragma : region.pragmas)
    for (const Directive &each : pragma.directives)
      if (each.name == "resident" || (each.name != "auto" && !onlyDeclares(each.name))) return false;
  return asksForAuto(region);
}

Rewrite rewriteSite(const Site &site, const Options &options, bool explain) {
  Rewrite rewrite{site.range, {}, site.presumed.file, {}};
  std::set<std::string> taken;
  std::vector<PrintedRegion> printed;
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
      const std::optional<PrintedRegion> chosen =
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
  rewrite.preludes = preludesFor(site, printed, text.moved, options);
  for (const std::string &name : text.names) addDefinitionOf(name, rewrite.preludes);
  rewrite.pragma = site.regions.empty() ? site.range.begin : site.regions[0].pragmas[0].directives[0].location;
  rewrite.isInTemplate = std::ranges::any_of(site.regions, &Region::isInTemplate);
  for (const Region &region : site.regions)
    rewrite.fusions.insert(rewrite.fusions.end(), region.fusions.begin(), region.fusions.end());
  if (!printed.empty())
    rewrite.warnings.insert(rewrite.warnings.end(), printed[0].warnings.begin(), printed[0].warnings.end());
  if (!printed.empty() && std::ranges::all_of(site.regions, asksOnlyForAuto))
    rewrite.unchanged = assemble(site, {}, options, taken).text;
  return rewrite;
}

} // namespace loopweave
