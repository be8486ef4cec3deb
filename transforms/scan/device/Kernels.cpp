#include "transforms/scan/device/Kernels.h"

#include "analysis/model/Names.h"
#include "transforms/ir/Visit.h"
#include "transforms/scan/statements/HostNames.h"

namespace loopweave::scan {
namespace {

using namespace ir;

/// What the statements of a kernel do with one variable.
struct KernelUse {
  std::optional<isl::set> when; ///< The parameters for which they may touch it.
  bool isCertain = false, isChanged = false;
};

/// Also finds the scalars that the kernel changes.
std::map<int, KernelUse> usesOf(const ActiveLeaves &active, const Kernel &kernel, const Context &host,
                                std::vector<Expr> &results) {
  std::map<int, KernelUse> uses;
  for (const ActiveLeaf &live : active)
    for (int index = 0; index < count(live.leaf->routes); index++) {
      const Access &access = host.statementOf(live).accesses[index];
      const Route &route = live.leaf->routes[index];
      const Variable &variable = host.variableOf(access);
      KernelUse &use = uses[access.variable];
      include(use.when, live.points.intersect(live.pointsOf(access.cells.domain())).params());
      use.isCertain |= access.certain;
      if (!access.isWrite) continue;
      std::vector<int> buffers = route.accumulators;
      buffers.push_back(route.buffer);
      for (const int buffer : buffers)
        if (host.views.contains(buffer) && host.plan.buffers[buffer].isScalar() &&
            !host.device().plan.buffers.contains(buffer))
          results.push_back(host.views.at(buffer).array);
      if (!variable.axes.empty() || !reachesVariable(route)) continue;
      use.isChanged = true;
      results.push_back(
          name(kernel.scalars.contains(access.variable) ? kernel.scalars.at(access.variable) : variable.base));
    }
  return uses;
}

/// Where the original would not have followed a pointer to a scalar, neither does the copy.
Expr mayCopy(const Variable &variable, const KernelUse &use, const Context &host) {
  const Expr test = use.when && !isIdentifier(variable.base) ? host.test(use.when->coalesce()) : Expr();
  if (!followsPointer(variable.base) || use.isCertain || variable.address.empty() || variable.address.starts_with('&'))
    return test;
  const Expr address = cast(host.region.target.sizeType, parenthesized(userText(variable.address)));
  return both(test ? parenthesized(test) : test, binary(address, Operator::NotEqual, 0));
}

Code onHost(const ActiveLeaves &active, const Context &at, const Inside &inside) {
  DeviceData &device = at.device();
  const auto anyStatement = [&](const auto &test) {
    return std::ranges::any_of(active, [&](const ActiveLeaf &live) { return test(at.statementOf(live)); });
  };
  const bool interrupts = anyStatement(interruptsOffload);
  // A transfer is made only where some instance may need it.
  const auto whenAny = [&](const Code &code, const std::function<bool(const Access &)> &needs) {
    std::optional<isl::set> runs;
    for (const ActiveLeaf &live : active) {
      if (interrupts) include(runs, live.points.params());
      for (const Access &access : at.statementOf(live).accesses)
        if (!interrupts && needs(access))
          include(runs, live.points.intersect(live.pointsOf(access.cells.domain())).params());
    }
    return runs ? code.when(at.test(runs->coalesce())) : Code();
  };
  Code before, after;
  for (const auto &[variable, span] : device.spans) {
    const auto isTouch = [variable = variable](const Access &access) { return access.variable == variable; };
    if (at.region.variables[variable].resident ||
        (!interrupts && !anyStatement([&](const Statement &each) { return touches(each, variable); })))
      continue;
    if (device.plan.arrays.at(variable).written) before += whenAny(span.moved(Transfer::Kind::ToHost), isTouch);
    if (anyStatement([&](const Statement &each) { return writes(each, variable); }))
      after += whenAny(span.moved(Transfer::Kind::ToDevice), isTouch);
    device.remarks.push_back(at.region.variables[variable].name + " also crosses each time that line " +
                             std::to_string(at.statementOf(active[0]).code.location.line) + " runs on the host");
  }
  if (interrupts) before = whenAny(device.pause, {}), after = whenAny(device.resume, {});
  if (const std::string ending = at.statementOf(active[0]).ending(); !ending.empty())
    after += evaluate(userText("goto " + device.exit)).when(name(ending));
  Context within = at;
  within.onDevice = false;
  return before + inside(within).scoped() + after;
}

} // namespace

Code launched(const ActiveLeaves &active, const Code &code, Launch launch, Kernel &kernel, const Context &host) {
  const std::set<std::string> used = freeNames(code);
  std::vector<Expr> results;
  std::map<int, KernelUse> uses = usesOf(active, kernel, host, results);
  const auto isListed = [&](const Expr &result) {
    return std::ranges::any_of(launch.results, [&](const Expr &other) { return other->text == result->text; });
  };
  for (const Expr &result : results)
    if (used.contains(result->text) && !isListed(result)) launch.results.push_back(result);
  for (const auto &[variable, span] : host.device().spans)
    if (used.contains(span.elements.pointer->text)) launch.arrays.push_back(span.elements);
  for (const int buffer : host.device().plan.buffers)
    if (const auto view = host.views.find(buffer); view != host.views.end() && used.contains(view->second.array->text))
      launch.arrays.push_back({view->second.array, view->second.deviceSize});

  Code before = kernel.before, after;
  for (const auto &[size, copy] : kernel.sizes)
    if (used.contains(copy)) before += declare(defineConstant(copy, namedType("auto"), userText(size)).maybeUnused());
  for (const auto &[index, copy] : kernel.scalars) {
    if (!used.contains(copy)) continue;
    const Variable &variable = host.region.variables[index];
    const Expr original = userText(variable.base), test = mayCopy(variable, uses[index], host);
    Definition definition = defineVariable(copy, namedType(variable.type), test ? Expr() : original);
    definition.isZeroed = bool(test);
    before += declare(definition);
    if (test) before += assign(name(copy), original).when(test);
    if (uses[index].isChanged) after += assign(original, name(copy)).when(test);
  }
  return (before + codeOf(DeviceCode{launch, code}) + after).scoped();
}

Code onOneThread(const ActiveLeaves &active, const Context &at, const Inside &inside) {
  Kernel kernel;
  Context within = at;
  within.kernel = &kernel;
  const Code code = inside(within);
  if (code.empty()) return {};
  at.device().remarks.emplace_back("a kernel of one thread runs what lies outside the device loops");
  return launched(active, withHostNames(active, code, within).braced(), {}, kernel, at);
}

std::optional<Code> besideKernels(const ActiveLeaves &active, int depth, const Context &at, const Inside &inside) {
  if (!at.onDevice || at.kernel) return std::nullopt;
  const Plan &plan = at.plan;
  const auto all = [&](const auto &test) { return std::ranges::all_of(active, test); };
  if (!all([&](const ActiveLeaf &live) { return kernelOf(plan, *live.leaf) < 0; })) return std::nullopt;
  const auto isHosts = [&](const ActiveLeaf &live) {
    return at.device().plan.hostStatements.contains(live.leaf->statement);
  };
  const auto runsToItsEnd = [&](const ActiveLeaf &live) {
    return count(live.leaf->loops) == depth || at.statementOf(live).ending().empty();
  };
  if (all(isHosts) && all(runsToItsEnd)) return onHost(active, at, inside);
  // A loop with statements for both sides stays on the host, unless those of the host could go along.
  const auto canMove = [&](const ActiveLeaf &live) {
    const Statement &statement = at.statementOf(live);
    const auto isScalar = [&](int access) {
      const int buffer = live.leaf->routes[access].buffer;
      return at.variableOf(statement.accesses[access]).axes.empty() && (buffer < 0 || plan.buffers[buffer].isScalar());
    };
    return statement.effects.empty() && statement.hostOnly.empty() &&
           (!isHosts(live) || std::ranges::all_of(interval(0, count(live.leaf->routes)), isScalar));
  };
  const auto isInScope = [&](int buffer) { return plan.buffers[buffer].scope < 0 || at.views.contains(buffer); };
  if (all(canMove) && std::ranges::all_of(at.device().plan.buffers, isInScope)) return onOneThread(active, at, inside);
  return std::nullopt;
}

} // namespace loopweave::scan
