#include "transforms/guard/Parts.h"

#include "analysis/model/Names.h"

namespace loopweave::guard {
namespace {

using namespace ir;

/// A run of the region's parts.
struct PartRun {
  int first = 0;
  std::set<int> variables = {};
  std::set<int> tests = {};
  bool isScheduled = false;
};

/// No part leaves the region, or needs something of another that the original keeps elsewhere.
bool mayBeDivided(const Region &region, const Plan &plan, const Separations &separations, const Guard &guard) {
  const auto isOutside = [](const Statement &each) { return each.part < 0 || !each.effects.empty(); };
  const auto losesMemory = [&](int index) {
    return region.variables[index].allocation && separations.isDisplaced(index);
  };
  const auto isForRegion = [](const Buffer &buffer) { return buffer.kind == Buffer::Kind::Cache && buffer.scope < 0; };
  return !region.cuts.empty() && guard.work.empty() && region.finalValues.empty() && region.specializations.empty() &&
         region.selector.empty() && std::ranges::none_of(region.statements, isOutside) &&
         std::ranges::none_of(interval(0, count(region.variables)), losesMemory) &&
         std::ranges::none_of(region.variables,
                              [](const Variable &each) { return each.inlined || each.swapped || each.changesName; }) &&
         std::ranges::none_of(plan.buffers, isForRegion);
}

/// For each part, whether the Plan runs all earlier ones before it, and shares no loop and no storage of ours with
/// them.
std::vector<bool> freeStarts(const Region &region, const Plan &plan, const Separations &separations) {
  std::vector<bool> isFree(region.cuts.size() - 1, true);
  const auto tie = [&](int a, int b) {
    for (const int part : interval(std::min(a, b) + 1, std::max(a, b) + 1)) isFree[part] = false;
  };
  const Leaf *previous = nullptr;
  for (const Leaf &leaf : plan.leaves) {
    if (leaf.statement >= count(region.statements)) continue;
    const int own = region.statements[leaf.statement].part,
              before = previous ? region.statements[previous->statement].part : own;
    if (previous && (own < before || commonDepth(previous->loops, leaf.loops) > 0)) tie(before, own);
    previous = &leaf;
  }
  std::map<int, int> firstUse;
  for (const Statement &statement : region.statements)
    for (const Access &access : statement.accesses) {
      if (region.variables[access.variable].localDepth >= 0 || separations.isDisplaced(access.variable))
        tie(firstUse.try_emplace(access.variable, statement.part).first->second, statement.part);
    }
  return isFree;
}

std::vector<PartRun> runsOf(const Region &region, const Plan &plan, const Separations &separations) {
  const std::vector<bool> isFree = freeStarts(region, plan, separations);
  std::vector<PartRun> runs(1);
  int last = -1;
  for (int index = 0; index < count(region.statements); index++) {
    const Statement &statement = region.statements[index];
    if (last >= 0 && statement.part > last && isFree[statement.part]) runs.push_back({statement.part});
    last = statement.part;
    for (const Access &access : statement.accesses) runs.back().variables.insert(access.variable);
    for (const Leaf &leaf : plan.leaves)
      runs.back().isScheduled |= leaf.statement == index && std::ranges::any_of(leaf.loops, [&](int loop) {
                                   return plan.loops[loop].concurrency() || plan.loops[loop].tileSize > 0;
                                 });
  }
  return runs;
}

bool needs(const PartRun &run, const Guard::Test &test, const Region &region, const Separations &separations) {
  const auto isReliedOn = [&](int index) {
    const Variable &variable = region.variables[index];
    return variable.invariant || variable.isScanned;
  };
  const auto isUsed = [&](int index) { return run.variables.contains(index); };
  const auto isMoved = [&](int index) { return separations.isDisplaced(index); };
  return std::ranges::all_of(test.variables, isUsed) || std::ranges::any_of(test.variables, isReliedOn) ||
         (std::ranges::any_of(test.variables, isMoved) && std::ranges::any_of(test.variables, isUsed));
}

} // namespace

std::optional<GuardedParts> divideIntoParts(const Region &region, const Plan &plan, const Separations &separations,
                                            Guard &guard, std::set<std::string> &taken) {
  if (!mayBeDivided(region, plan, separations, guard)) return std::nullopt;
  std::vector<PartRun> runs;
  for (PartRun &run : runsOf(region, plan, separations)) {
    for (int index = 0; index < count(guard.tests); index++)
      if (needs(run, guard.tests[index], region, separations)) run.tests.insert(index);
    if (runs.empty() || (run.isScheduled && runs.back().isScheduled && run.tests != runs.back().tests)) {
      runs.push_back(run);
      continue;
    }
    runs.back().tests.merge(run.tests);
    runs.back().isScheduled |= run.isScheduled;
  }
  if (runs.size() < 2) return std::nullopt;

  GuardedParts parts{intName(claimName(taken, "part")), {}, {}};
  for (int number = 0; number < count(runs); number++) {
    parts.lines.push_back(region.cuts[runs[number].first]);
    for (int index = 0; index < count(region.statements); index++)
      if (region.statements[index].part >= runs[number].first)
        parts.isTurnOf[index] = binary(parts.counter, Operator::Equal, number);
  }
  parts.lines.push_back(region.cuts.back());
  std::vector<Expr> common;
  for (int index = 0; index < count(guard.tests); index++) {
    const auto needsIt = [&](const PartRun &run) { return run.tests.contains(index); };
    if (std::ranges::all_of(runs, needsIt)) {
      common.push_back(guard.tests[index].holds);
      continue;
    }
    Expr isOther;
    for (int number = 0; number < count(runs); number++)
      if (needsIt(runs[number])) isOther = both(isOther, binary(parts.counter, Operator::NotEqual, number));
    guard.tests[index].holds = either(isOther, guard.tests[index].holds);
  }
  if (common.empty()) return parts;
  parts.staysWhole = intName(claimName(taken, "stays_whole"));
  const Expr all = common.size() == 1 ? common[0] : Expr({Expr::Kind::AllOf, common});
  guard.definitions.push_back(defineConstant(parts.staysWhole->text, intType(), negated(parenthesized(all))));
  return parts;
}

} // namespace loopweave::guard
