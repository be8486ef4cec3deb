#include "transforms/passes/Interleaving.h"

#include "transforms/ir/Visit.h"
#include "transforms/passes/vectors/Layout.h"

#include <ranges>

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

class Reorderings {
public:
  Reorderings(const Code &body, const PassInput &input) : input(input), region(input.region) {
    forEachOfKind<Instance>(body, [&](const Instance &instance) {
      if (instance.statement < 0) return;
      order.push_back(instance.statement);
      for (const int index : instance.strided) strided.insert(&region.statements[instance.statement].accesses[index]);
    });
  }

  bool exist() const {
    const std::set<int> statements(order.begin(), order.end());
    for (const int first : statements)
      for (const int second : statements)
        if (std::find(std::ranges::find(order, first), order.end(), second) != order.end() &&
            storeMayPass(region.statements[first], region.statements[second],
                         first == second && std::ranges::count(order, first) == 1))
          return true;
    return false;
  }

private:
  bool mayJoinGroup(const Access &access) const {
    return strided.contains(&access) || isInterleaved(access, region.variables[access.variable]);
  }

  /// `{ [the store's instance] -> [the other's] }` where they may touch the same memory, and compilers not know it.
  std::optional<isl::map> hiddenMeetings(const Access &store, const Access &other) const {
    if (!mayJoinGroup(store) && !mayJoinGroup(other)) return std::nullopt;
    std::vector<Expr> tests;
    if (store.variable == other.variable
            ? store.cells.is_single_valued() && rankIn(store.cells) == rankIn(other.cells) &&
                  store.cells.is_equal(other.cells)
            : vectors::liesApart(region, store.variable, other.variable, tests) && tests.empty())
      return std::nullopt;
    if (rankOut(store.cells) == rankOut(other.cells)) return store.cells.apply_range(other.cells.reverse());
    return call(isl_map_from_domain_and_range, store.cells.domain(), other.cells.domain());
  }

  /// `isOneInstance` says that the other statement is this one, and stands in the loop once.
  bool storeMayPass(const Statement &statement, const Statement &other, bool isOneInstance) const {
    const SiteOrder sites(statement);
    for (const Access &store : statement.accesses | std::views::filter(&Access::isWrite))
      for (const Access &access : other.accesses) {
        const bool follows = &statement != &other || (&access != &store && sites.mayFollow(access, store));
        const auto pairs = follows || !isOneInstance ? hiddenMeetings(store, access) : std::nullopt;
        if (!pairs) continue;
        const isl::map same = &statement == &other ? pairs->intersect(statement.domain.identity()) : *pairs;
        if (((follows && !same.is_empty()) || (!isOneInstance && !pairs->is_subset(same))) &&
            (store.variable == access.variable || !input.areKeptApart(store.variable, access.variable)))
          return true;
      }
    return false;
  }

  const PassInput &input;
  const Region &region;
  std::vector<int> order; ///< The statements, as often as they stand in the loop.
  std::set<const Access *> strided;
};

} // namespace

bool mayReorderInterleaved(const Code &body, const PassInput &input) { return Reorderings(body, input).exist(); }

bool mayMisleadClang(const Code &body, const Region &region) {
  return mayInterleaveInPlace(body, region) || mayInterleavePastBranch(body, region);
}

} // namespace loopweave::passes
