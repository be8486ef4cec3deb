#include "transforms/assemble/SiteText.h"

#include "analysis/model/Names.h"
#include "transforms/assemble/Fallback.h"
#include "transforms/assemble/Preludes.h"
#include "transforms/guard/Measure.h"
#include "transforms/guard/Verify.h"
#include "transforms/ir/Stmt.h"
#include "transforms/ir/Visit.h"
#include "transforms/passes/OldC.h"
#include "transforms/passes/Simplify.h"
#include "transforms/print/Print.h"

#include <ranges>
#include <utility>

namespace loopweave {
namespace {

using namespace ir;
using Test = guard::Guard::Test;

/// Says on standard error which is the first test that fails.
Code report(const std::vector<Test> &tests, const Location &pragma, const Options &options) {
  if (options.fallback == Options::Fallback::Original && options.measuredAs.empty()) return {};
  const std::string start =
      pragma.file + ":" + std::to_string(pragma.line) + ": loopweave: " +
      (options.fallback == Options::Fallback::Abort ? "the guard failed: " : "running the original loops: ");
  const auto say = [&](const Test &test) {
    return options.measuredAs.empty()
               ? evaluate(invoke("loopweave_report", {userText(stringLiteral(start + test.failure + "\n"))}))
               : guard::noteFailure(test.failure);
  };
  Code code;
  for (const Test &test : tests | std::views::reverse)
    code =
        !test.isFault
            ? code.when(code.empty() ? Expr() : test.holds)
            : say(test).when(code.empty() && tests.back().isFault ? Expr() : negated(parenthesized(test.holds)), code);
  return code;
}

Expr allOf(const std::vector<Test> &tests) {
  std::vector<Expr> all;
  for (const Test &test : tests) all.push_back(test.holds);
  return all.empty() ? Expr() : all.size() == 1 ? all[0] : Expr({Expr::Kind::AllOf, all});
}

class SiteAssembler {
public:
  SiteAssembler(const Site &site, const std::vector<RegionCode> &regions, const std::vector<Allocation> &moved,
                const Options &options, std::set<std::string> &taken)
      : site(site), regions(regions), moved(moved), options(options), taken(taken),
        original(originalLoops(site, moved, regions.size() == 1 ? regions[0].parts : std::nullopt)),
        aborts(options.fallback == Options::Fallback::Abort) {}

  Code run() const {
    if (regions.empty()) return original;
    if (options.verify) {
      Code code = guard::startVerifying(regions[0].location);
      for (const RegionCode &each : regions) code += selected(each, each.loops);
      return code + original.scoped() + guard::finishVerifying();
    }
    if (const RegionCode &only = regions[0]; regions.size() == 1 && only.region->selector.empty()) {
      // GCC works out what the original loops would do at the absurd sizes for which the guard sends it there.
      const Code fallback = aborts ? abort() : only.guard.testsSizes ? original.quietly(Silence::Bounds) : original;
      const Code code = guarded(only, only.loops, fallback, original);
      return mentionUnused(*only.region, code, moved, !aborts && !only.guard.tests.empty()) + code;
    }
    // Each instantiation has loops of its own, and one that was never seen keeps the original ones.
    const Expr done = name(claimName(taken, "scheduled"));
    Code code = declare(defineVariable(done->text, namedType("bool"), name("false")));
    for (const RegionCode &each : regions) code += selected(each, each.loops.scoped() + assign(done, name("true")));
    return code + original.when(negated(done));
  }

private:
  static Code abort() { return evaluate(invoke("__builtin_abort")); }

  /// `if (guard) { loops } else { otherwise }`. A call that is going to throw, or a thread alone, runs `unscheduled`.
  Code guarded(const RegionCode &each, Code loops, const Code &otherwise, const Code &unscheduled) const {
    std::vector<Test> tests = each.guard.tests;
    Code code = each.guard.findings;
    if (std::string lines = site.conditionals + each.region->compilerTests; !lines.empty()) {
      const std::string same = claimName(taken, "same_branches");
      for (std::size_t at = 0; (at = lines.find("\n@\n", at)) != std::string::npos;)
        lines.replace(at + 1, 1, same + " = 0;");
      code += declare(defineVariable(same, intType(), 1)) + userLines(lines);
      tests.insert(tests.begin(), {name(same), "the file is compiled with other macros than it was rewritten with"});
    }
    if (!options.measuredAs.empty()) {
      tests.insert(tests.begin(), guard::isTurnOfNewLoops());
      loops = guard::notePass() + loops.braced();
    }
    std::vector<Test> early, late;
    for (const Test &test : tests) (test.needsWork ? late : early).push_back(test);
    Expr ready = allOf(early), passes = allOf(tests);
    if (ready && !each.guard.work.empty()) {
      const Expr test = std::exchange(ready, name(claimName(taken, "may_scan")));
      code += declare(defineConstant(ready->text, intType(), test));
      passes = both(ready, allOf(late));
    }
    code += each.guard.work.when(ready).scoped();
    early.insert(early.end(), late.begin(), late.end());
    Code failed = report(early, each.location, options) + otherwise;
    // A call that is going to throw has not lost its schedule.
    if (each.throwing && options.fallback != Options::Fallback::Original)
      failed = unscheduled.when(*each.throwing, failed);
    const Code chosen = each.vote ? each.vote->choose(passes, loops, failed, taken) : loops.when(passes, failed);
    code += each.parts ? chosen.under({each.parts->counter, intType(), 0, count(each.parts->lines) - 1}) : chosen;
    code = code.after(each.guard.definitions).after(each.parameters);
    Code checks;
    for (const std::string &check : each.region->buildChecks) checks += userLines(check);
    return checks + (each.vote ? each.vote->enter(code, unscheduled).after(each.parameters) : code);
  }

  /// The loops of one instantiation.
  Code selected(const RegionCode &each, const Code &loops) const {
    const Code code = guarded(each, loops, aborts ? abort() : Code(), {});
    if (each.region->selector.empty()) return code.braced();
    // The loops for one class need not compile for another, so they are discarded even where that is an extension.
    const bool takesClass = std::ranges::any_of(
        regions, [](const RegionCode &other) { return other.region->selector.find("::") != std::string::npos; });
    const bool isStandard = each.region->target.standard >= 2017,
               discards = isStandard || (regions.size() > 1 && takesClass);
    const Code chosen = codeOf(If{userText(each.region->selector), code, {}, discards});
    return discards && !isStandard ? chosen.quietly(Silence::Extensions) : chosen;
  }

  const Site &site;
  const std::vector<RegionCode> &regions;
  const std::vector<Allocation> &moved;
  const Options &options;
  std::set<std::string> &taken;
  const Code original;
  const bool aborts;
};

std::string summaryOf(const Site &site, const std::vector<RegionCode> &regions) {
  std::string summary = site.regions.empty() ? "no instantiation to schedule"
                        : regions.empty()    ? "auto leaves these loops as they are"
                                             : regions[0].summary;
  std::ranges::replace_if(summary, [](char c) { return c == '\n' || c == '\r' || c == '\\'; }, ' ');
  return summary;
}

void addPreludes(const Site &site, const std::vector<RegionCode> &regions, const std::vector<Allocation> &moved,
                 const Options &options, std::set<std::string> &preludes) {
  if (site.triesAllocations) preludes.insert(absurdityPrelude(site.regions.front().target));
  for (const Region &region : site.regions) {
    Target target = region.target;
    target.picksProcessor |= options.dispatch != Options::Dispatch::None;
    if (region.spellsFusing || (region.usesFloatingPoint && !target.mayFuse))
      preludes.insert(fusingPrelude(target, region.spellsFusing));
  }
  for (const RegionCode &each : regions) {
    const Target &target = each.region->target;
    preludes.insert(targetPrelude(target));
    if (!each.region->buildChecks.empty()) preludes.insert(checkingPrelude(target));
    if (std::ranges::any_of(moved, [](const Allocation &one) { return one.attempted.has_value(); }))
      preludes.insert(absurdityPrelude(target));
    if (each.region->usesFloatingPoint && !target.mayFuse &&
        anyOfKind<DeviceCode>(each.loops, [](const DeviceCode &) { return true; }))
      preludes.insert(deviceRoundingPrelude());
    if (options.verify) preludes.emplace(guard::VerifyRuntime);
    if (!options.measuredAs.empty()) preludes.emplace(guard::MeasureRuntime);
  }
}

} // namespace

SiteText assemble(const Site &site, std::vector<RegionCode> regions, const Options &options,
                  std::set<std::string> &taken) {
  const std::vector<Allocation> moved = options.verify ? std::vector<Allocation>() : movableAllocations(regions);
  for (RegionCode &each : regions) guardSizes(each, moved);
  const Target target = site.regions.empty() ? Target() : site.regions[0].target;
  const bool isC89 = target.standard == 1989;
  Code code = passes::simplify(SiteAssembler(site, regions, moved, options, taken).run());
  if (!options.measuredAs.empty() && !regions.empty()) code = guard::startMeasuring(options.measuredAs) + code.braced();
  print::Printing output{target, options.offload};
  std::string text = printCode((isC89 ? passes::declareCountersOutside(code) : code).braced(), site.indent, output);
  addPreludes(site, regions, moved, options, output.preludes);

  text.insert(1, isC89 ? " /* loopweave */" : " // loopweave: " + summaryOf(site, regions));
  if (!site.hoisted.empty()) text = "\n" + hoistedText(site, moved) + site.indent + text;
  for (const Edit &release : site.releases)
    if (std::ranges::none_of(moved, [&](const Allocation &allocation) {
          return allocation.release && allocation.release->begin.offset == release.begin.offset;
        }))
      text += "\n" + site.indent + release.text;
  return {text + "\n#line " + std::to_string(site.endLine) + "\n", moved, output.preludes};
}

} // namespace loopweave
