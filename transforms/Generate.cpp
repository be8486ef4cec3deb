#include "transforms/Generate.h"

#include "transforms/assemble/Specialize.h"
#include "transforms/guard/DeviceSpans.h"
#include "transforms/guard/Ordinary.h"
#include "transforms/guard/Parameters.h"
#include "transforms/guard/Scouts.h"
#include "transforms/guard/Verify.h"
#include "transforms/ir/Visit.h"
#include "transforms/passes/Factors.h"
#include "transforms/passes/Passes.h"
#include "transforms/print/Print.h"
#include "transforms/scan/Scan.h"
#include "transforms/scan/context/Threshold.h"

namespace loopweave {
namespace {

using namespace ir;

/// Gives the counters that were declared outside their loops the values that the original leaves in them.
/// With `swaps`, also makes the swaps that the new loops have put off.
Code assignFinalValues(const Region &region, const isl::set &known, bool swaps) {
  const scan::Translator translator(region);
  Code code;
  for (const FinalValue &each : region.finalValues) {
    const isl::set assigned = each.value.domain().params();
    if (assigned.is_disjoint(known) || (each.lvalue.empty() && !swaps)) continue;
    Code own = codeOf(UserCode{.text = userText(each.text), .mayDeclare = true});
    if (!each.lvalue.empty()) {
      const Expr value = each.text.empty() ? translator.value(each.value, known) : userText(each.text);
      const bool converts = each.text.empty() && (value.isWide() || each.type != "int");
      own = assign(userText(each.lvalue), converts ? cast(each.type, value) : value);
    }
    code += own.when(translator.test(assigned, known));
  }
  return code;
}

/// The directive that needs OpenMP, in a build without it.
std::vector<Diagnostic> warnOfMissingOpenMP(const Region &region, const Plan &plan, const Code &loops,
                                            const Options &options) {
  const bool leavesLanes = anyStatement(loops, [](const Stmt &statement) {
    const auto *loop = statement.as<For>();
    return statement.as<DeviceCode>() || (loop && loop->lanes && !loop->lanes->isRemainder);
  });
  for (const int index : plan.liveLoops()) {
    const std::optional<Directive> &asked = plan.loops[index].concurrency();
    if (region.target.hasOpenMP || !asked || asked->name.starts_with("omp") || asked->name == "cache" ||
        (asked->name == "vectorize" && !leavesLanes) ||
        (plan.loops[index].onDevice() && options.offload == Options::Offload::OpenACC))
      continue;
    return {{asked->location, asked->spelling() + " takes effect only with -fopenmp, which these flags lack"}};
  }
  return {};
}

void addThreshold(const Region &region, const Schedule &schedule, guard::Guard &guard) {
  if (!schedule.threshold) return;
  const Expr isLarge = testThreshold(*schedule.threshold, scan::Translator(region));
  // It saves most as the first test, but sums of 64-bit sizes could overflow before the guard has bounded them.
  const bool isWide = std::ranges::any_of(region.parameters, [](const Parameter &each) { return each.type.bits > 32; });
  if (isLarge)
    guard.tests.insert(isWide ? guard.tests.end() : guard.tests.begin(),
                       {isLarge, "the work is too small to gain", false});
}

void checkStreamed(const Schedule &schedule, const Code &loops) {
  for (const Streamed &asked : schedule.streams)
    if (!anyOfKind<StreamStore>(loops, [&](const StreamStore &store) { return store.variable == asked.variable; }))
      throw Refusal(
          asked.directive.location,
          asked.directive.spelling() +
              " can store elements of this size only from a vectorized innermost loop that walks along their row");
}

void checkHints(const Schedule &schedule, const std::vector<Directive> &served) {
  for (const Loop &loop : schedule.loops)
    for (const auto &[asked, variables, number] : loop.hints)
      if (std::ranges::none_of(served,
                               [&](const Directive &each) { return each.location.offset == asked.location.offset; }))
        throw Refusal(
            asked.location, asked.spelling() + " comes to nothing in the loops that this schedule leaves",
            {{asked.location, "it needs a loop of the CPU that stays a loop, around an array that stays where it is"}});
}

} // namespace

RegionCode generateCode(const Solution &solution, const Options &options, std::set<std::string> &taken) {
  const Region &region = *solution.region;
  const Schedule &schedule = solution.history.back().schedule;
  const Directive &first = solution.history.front().directive;
  taken.insert(region.takenNames.begin(), region.takenNames.end());
  RegionCode result{
      &region, join(solution.history, " ", [](const Applied &each) { return each.directive.spelling(); }),
      first.location, guard::defineParameters(region),
      guard::makeGuard(region, *solution.separations, first, taken,
                       solution.device ? guard::measuredByScouts(*solution.device) : solution.scouts.variables)};
  if (region.throwing) result.throwing = scan::Translator(region).test(*region.throwing, region.facts);
  if (hasTeamOutside(region)) result.vote.emplace(region);
  std::optional<scan::DeviceData> device;
  if (solution.device) device = guard::spanArrays(region, *solution.device, options, result.guard, taken);
  std::vector<Directive> served;
  const auto areKeptApart = [&](int a, int b) { return solution.separations->required(a, b) == Separation::Apart; };
  const passes::PassInput input{region, options, taken, served, result.leftScalar, areKeptApart};
  const bool startsThreads =
      !region.isInOpenMP && !hasTeamOutside(region) &&
      std::ranges::any_of(solution.plan.loops, [](const Loop &loop) { return loop.parallel.has_value(); });
  if (!device) result.remarks = guard::addScouts(solution.scouts, startsThreads, input, result.guard);

  const bool maySpare = sparesSmallCalls(options);
  if (maySpare) addThreshold(region, schedule, result.guard);
  const Plan plan = maySpare ? guard::forOrdinaryCalls(region, solution.plan, result.guard) : solution.plan;

  if (maySpare && !device && !result.vote && options.measuredAs.empty())
    result.parts = guard::divideIntoParts(region, plan, *solution.separations, result.guard, taken);

  const isl::set &known = result.guard.known;
  const auto dump = [&](const std::string &step, const Code &code) {
    if (options.dumpsIR) result.dumps.push_back({step, print::dumpCode(code, region.target, options.offload)});
  };
  const std::set<std::string> takenOutside = taken;
  scan::ScannedLoops scanned = scan::scanPlan(region, plan, options, known, taken, device ? &*device : nullptr,
                                              result.parts.value_or(guard::GuardedParts()).isTurnOf);
  dump("scan", scanned.code);
  result.loops = passes::runPasses(std::move(scanned.code), input, dump);
  result.warnings = warnOfMissingOpenMP(region, solution.plan, result.loops, options);
  result.usedVariables = scanned.usedVariables;
  if (device) result.remarks = device->remarks;
  for (const Diagnostic &each : result.leftScalar)
    result.remarks.push_back(each.message + (each.notes.empty() ? "" : "; " + each.notes.front().message));
  if (anyOfKind<For>(result.loops, [](const For &loop) { return loop.lanes && !loop.lanes->carried.empty(); }))
    throw Refusal(solution.unlessCarried.value());
  checkStreamed(schedule, result.loops);
  checkHints(schedule, served);
  result.loops = specialize(region, known, result.loops, [&](const isl::set &special) {
    std::set<std::string> names = takenOutside;
    scanned = scan::scanPlan(region, plan, options, special, names, device ? &*device : nullptr);
    result.usedVariables.merge(scanned.usedVariables);
    std::vector<Diagnostic> repeated;
    const Code loops = passes::runPasses(withFixedValues(region, special, scanned.code),
                                         {region, options, names, served, repeated, areKeptApart});
    taken.merge(names);
    return loops;
  });
  result.loops = passes::hideFactors(std::move(result.loops), region);

  if (const Code finals = assignFinalValues(region, known, !options.verify); !finals.empty())
    result.loops = result.loops.scoped() + finals;
  const bool onDevice = !schedule.offloads.empty() || std::ranges::any_of(solution.plan.loops, &Loop::onDevice);
  if (options.verify)
    result.loops = guard::wrapInVerify(*solution.flow, result.loops, onDevice, first.location, known, taken);
  return result;
}

} // namespace loopweave
