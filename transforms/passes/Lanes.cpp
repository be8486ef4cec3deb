#include "transforms/passes/Lanes.h"

#include "transforms/ir/Visit.h"
#include "transforms/passes/vectors/Layout.h"

#include <bit>

namespace loopweave::passes {

using namespace ir;

/// It may keep something of its own in memory, as an array that it subscripts by what varies.
static bool needsStack(const Code &body) {
  std::set<std::string> arrays;
  forEachOfKind<Let>(body, [&](const Let &let) {
    for (const Definition &definition : let.definitions)
      if (!definition.extents.empty()) arrays.insert(definition.name);
  });
  const auto varies = [&](const Expr &node) {
    if (!node.is(Expr::Kind::Subscript) || node[1].literal()) return false;
    Expr array = node;
    while (array.is(Expr::Kind::Subscript)) array = Expr(array[0]);
    return arrays.contains(array->text);
  };
  return anyOfKind<Instance>(body, std::mem_fn(&Instance::needsStack)) || anyExpression(body, varies);
}

/// The lanes of a loop that a few registers can hold whole, or else 0.
static std::int64_t registerRow(const LoopHead &head) {
  const std::int64_t lanes = head.from.literal() == 0 && head.step == 1 ? head.to.literal().value_or(0) : 0;
  return lanes > 1 && lanes <= ShortLoop && std::has_single_bit(static_cast<std::uint64_t>(lanes)) ? lanes : 0;
}

static bool isInterleaved(const Access &access, const Variable &variable) {
  const bool hasShortRows = variable.axes.size() > 1 && variable.axes.back().extent &&
                            constantOf(*variable.axes.back().extent).value_or(INT64_MAX) <= DefaultLanes / 2;
  return hasShortRows || variable.fieldRank > 0 || access.cells.range().involves_locals();
}

/// How many times each statement of the region stands in the code.
static std::map<int, int> copiesIn(const Code &body) {
  std::map<int, int> copies;
  forEachOfKind<Instance>(body, [&](const Instance &instance) {
    if (instance.statement >= 0) copies[instance.statement]++;
  });
  return copies;
}

/// Clang gathers the interleaved accesses of an iteration into one load and one store, even across a store that the
/// load has to see. It only looks for that through one pointer, and a call in place has two.
static bool mayInterleaveInPlace(const Code &body, const Region &region) {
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
static bool mayInterleavePastBranch(const Code &body, const Region &region) {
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

static void shape(const For &loop, Lanes &lanes, const Region &region) {
  if (needsStack(loop.body) ||
      (!lanes.areUsers && (mayInterleaveInPlace(loop.body, region) || mayInterleavePastBranch(loop.body, region)))) {
    // Clang takes no lane's independence on trust in a loop that has a `safelen`.
    if (!lanes.hasSafeLength) lanes.safeLength = lanes.count > 0 ? lanes.count : DefaultLanes;
  } else if (const std::int64_t row = registerRow(loop.head);
             loop.isPlainVector() && (lanes.count == 0 || lanes.count >= row)) {
    lanes.wholeVector = row;
  }
}

Code shapeLanes(Code code, const PassInput &input) {
  return mapStatements(std::move(code), [&](Stmt statement) -> Code {
    if (auto *loop = statement.as<For>(); loop && loop->lanes) shape(*loop, *loop->lanes, input.region);
    if (auto *device = statement.as<DeviceCode>()) device->launch.needsStack = needsStack(device->body);
    return statement;
  });
}

} // namespace loopweave::passes
