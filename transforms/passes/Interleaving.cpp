#include "transforms/passes/Interleaving.h"

#include "analysis/model/Relations.h"
#include "transforms/ir/Visit.h"
#include "transforms/passes/Passes.h"
#include "transforms/passes/vectors/Layout.h"

#include <span>

namespace loopweave::passes {
namespace {

using namespace ir;

bool isInterleaved(const Access &access, const Variable &variable) {
  const bool hasShortRows = variable.axes.size() > 1 && variable.axes.back().extent &&
                            constantOf(*variable.axes.back().extent).value_or(INT64_MAX) <= DefaultLanes / 2;
  return hasShortRows || variable.fieldRank > 0 || access.cells.range().involves_locals();
}

/// How many times each statement of the region stands in the code.
std::map<int, int> copiesIn(const Code &body) {
  std::map<int, int> copies;
  forEachOfKind<Instance>(body, [&](const Instance &instance) {
    if (instance.statement >= 0) copies[instance.statement]++;
  });
  return copies;
}

/// Clang gathers the interleaved accesses of an iteration into one load and one store, even across a store that the
/// load has to see. It only looks for that through one pointer, and a call in place has two.
bool mayInterleaveInPlace(const Code &body, const Region &region) {
  std::set<int> stored, used;
  for (const auto &[statement, times] : copiesIn(body))
    for (const Access &access : region.statements[statement].accesses) {
      if (!isInterleaved(access, region.variables[access.variable])) continue;
      used.insert(access.variable);
      if (access.isWrite) stored.insert(access.variable);
    }
  std::vector<Expr> tests;
  for (const int one : stored)
    for (const int other : used)
      if (one != other && !vectors::liesApart(region, one, other, tests)) return true;
  return !tests.empty();
}

/// It does so through one pointer too if the store has a condition. Unrolled copies of a statement interleave in a
/// buffer.
bool mayInterleavePastBranch(const Code &body, const Region &region) {
  const std::map<int, int> copies = copiesIn(body);
  const bool branches = anyOfKind<If>(body, [](const If &) { return true; });
  std::set<int> stored;
  for (const auto &[statement, times] : copies)
    for (const Access &access : region.statements[statement].accesses)
      if (access.isWrite && (branches || !access.certain || !isInEveryInstance(access, region.statements[statement])))
        stored.insert(access.variable);
  std::map<int, int> loads;
  for (const auto &[statement, times] : copies)
    for (const Access &access : region.statements[statement].accesses) {
      const Variable &variable = region.variables[access.variable];
      if (!access.isWrite && stored.contains(access.variable) && !variable.axes.empty() &&
          (times > 1 || isInterleaved(access, variable)))
        loads[access.variable] += times;
    }
  return std::ranges::any_of(loads, [](const auto &each) { return each.second > 1; });
}

/// When a statement gets to each of its sites. Those in a loop or in opaque text are left out.
class SiteOrder {
public:
  explicit SiteOrder(const Statement &statement) {
    for (const Operation &each : statement.code.operations) add(each);
  }

  bool mayFollow(const Access &later, const Access &earlier) const {
    return !times.contains(later.site) || !times.contains(earlier.site) ||
           times.at(later.site) > times.at(earlier.site);
  }

private:
  void add(const Operation &operation) {
    if (operation.kind == Operation::Kind::Loop) return;
    if (operation.kind == Operation::Kind::Assign) return add(operation.operands[1]), add(operation.operands[0]);
    for (const Operation &each : operation.operands) add(each);
    if (operation.kind == Operation::Kind::Element) times.emplace(operation.text.front().access, count(times));
  }

  std::map<int, int> times;
};

/// `{ [the store's instance] -> [the other's] }` where they may touch the same memory, and compilers not know it.
std::optional<isl::map> hiddenMeetings(const Region &region, const Access &store, const Access &other) {
  if (!isInterleaved(store, region.variables[store.variable]) &&
      !isInterleaved(other, region.variables[other.variable]))
    return std::nullopt;
  const bool haveOneShape = rankOut(store.cells) == rankOut(other.cells);
  if (store.variable == other.variable) {
    if (store.cells.is_single_valued() && rankIn(store.cells) == rankIn(other.cells) &&
        store.cells.is_equal(other.cells))
      return std::nullopt;
  } else if (std::vector<Expr> tests;
             vectors::liesApart(region, store.variable, other.variable, tests) && tests.empty()) {
    return std::nullopt;
  }
  if (haveOneShape) return store.cells.apply_range(other.cells.reverse());
  return call(isl_map_from_domain_and_range, store.cells.domain(), other.cells.domain());
}

/// `isOneInstance` says that the other statement is this one, and stands in the loop once.
bool storeMayPass(const Region &region, const Statement &statement, const Statement &other, bool isOneInstance) {
  const SiteOrder order(statement);
  for (const Access &store : statement.accesses)
    for (const Access &access : store.isWrite ? std::span(other.accesses) : std::span<const Access>()) {
      const bool follows = &statement != &other || (&access != &store && order.mayFollow(access, store));
      const auto pairs = follows || !isOneInstance ? hiddenMeetings(region, store, access) : std::nullopt;
      if (!pairs) continue;
      const isl::map same = &statement == &other ? equalAt(*pairs, 0, rankIn(*pairs)) : *pairs;
      if ((follows && !same.is_empty()) || (!isOneInstance && !pairs->is_subset(same))) return true;
    }
  return false;
}

} // namespace

bool mayReorderInterleaved(const Code &body, const Region &region) {
  std::vector<int> order;
  forEachOfKind<Instance>(body, [&](const Instance &instance) {
    if (instance.statement >= 0) order.push_back(instance.statement);
  });
  const std::map<int, int> copies = copiesIn(body);
  for (const auto &[first, times] : copies)
    for (const auto &[second, unused] : copies)
      if (std::find(std::ranges::find(order, first), order.end(), second) != order.end() &&
          storeMayPass(region, region.statements[first], region.statements[second], first == second && times == 1))
        return true;
  return false;
}

bool mayMisleadClang(const Code &body, const Region &region) {
  return mayInterleaveInPlace(body, region) || mayInterleavePastBranch(body, region);
}

} // namespace loopweave::passes
