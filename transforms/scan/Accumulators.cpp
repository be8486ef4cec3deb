#include "transforms/scan/Accumulators.h"

#include "analysis/model/Names.h"
#include "transforms/scan/device/Kernels.h"
#include "transforms/scan/statements/Buffers.h"
#include "transforms/scan/statements/Elements.h"
#include "transforms/scan/statements/Reductions.h"

#include <ranges>

namespace loopweave::scan {
namespace {

using namespace ir;

Code oneAtATime(const Code &code) { return synchronized(Synchronize::Kind::Critical, code); }

/// A struct as an array of members of one type.
Expr asArrayOf(const ElementType &member, const Expr &element, const Context &at) {
  const Expr address = at.region.target.isCxx ? invoke("__builtin_addressof", {element}) : addressOf(element);
  return cast(member.type + " *", cast("void *", address));
}

/// How a scalar partial result is handed in.
struct HandIn {
  Code code;
  Expr target;
  isl::set runs; ///< The parameters for which there is a term.
};

/// The one cell is the same for every leaf that runs, so any of them can name it. `outer` is the partial result around
/// this one, or -1.
HandIn handInScalar(const ActiveLeaves &active, int buffer, int outer, const Expr &partial, const Context &at) {
  Code code;
  Expr target;
  isl::set unnamed = at.known;
  for (const ActiveLeaf &live : active)
    for (int index = 0; index < count(live.leaf->routes); index++) {
      const isl::set runs = live.points.params();
      if (!contains(live.leaf->routes[index].accumulators, buffer) || unnamed.is_disjoint(runs)) continue;
      const Expr element = outer < 0 ? storedElement({live, index}, at) : bufferElement({live, index}, outer, at);
      if (element != target)
        code = handIn(at.plan.buffers[buffer], partial, element, at).when(target ? at.test(runs) : Expr(), code);
      target = element;
      unnamed = unnamed.subtract(runs);
    }
  return {code, target, at.known.subtract(unnamed)};
}

Code declareReduction(const Buffer &buffer, const View &view, const Context &at) {
  const std::string own = ownReduction(buffer, view, at);
  if (own.empty()) return {};
  return codeOf(DeclareReduction{own, typeOf(buffer, at), combined(buffer.reduction, name("omp_out"), name("omp_in")),
                                 isExtreme(buffer.reduction) ? name("omp_orig") : identityOf(buffer, at)});
}

/// The scalar partial results of one loop.
struct Scalars {
  const ActiveLeaves &active;
  const Context &at;
  Context within = at;
  NameScope names{at.globals.taken};
  Code start = {}, finish = {};

  void add(const ActiveAccess &access, int index, int outer) {
    const Buffer &buffer = at.plan.buffers[index];
    const Variable &variable = at.region.variables[buffer.variable];
    const Loop &loop = at.plan.loops[buffer.scope];
    const Expr partial = name(names.claim(variable.name + "_part"));
    auto [merge, target, runs] = handInScalar(active, index, outer, partial, at);
    const bool teamOutside = loop.inherited && loop.inherited->orphaned && loop.parallel;
    const bool isUsers = !variable.combiner.empty() && outer < 0;
    const bool isNamed = target && target->operands.empty() && isIdentifier(target->text);
    const bool reducesInPlace =
        !teamOutside &&
        (isUsers || (isNamed && (outer >= 0 || (variable.isLocal && typeOf(buffer, at) == variable.type))));
    const View &view = within.views[index] = {reducesInPlace ? target : partial};
    if (!isUsers) start += declareReduction(buffer, view, at);
    if (reducesInPlace) return;
    start += declare(defineVariable(partial->text, namedType(typeOf(buffer, at)), startOf(buffer, at)));
    // A compiler's own starting value could make an empty loop seem to have a result.
    if (at.onDevice) merge = merge.when(at.test(runs));
    if (at.onDevice && !at.kernel && outer < 0 && inDeviceMemory(access, at))
      merge = onOneThread({}, at, [&](const Context &) { return merge; });
    finish += teamOutside ? oneAtATime(merge.braced()) + synchronized(Synchronize::Kind::Barrier) : merge;
  }
};

} // namespace

Code withAccumulators(const ActiveLeaves &active, int loop, const Context &at, const Inside &inside) {
  Scalars scalars{active, at};
  for (const ActiveLeaf &live : active)
    for (int access = 0; access < count(live.leaf->routes); access++) {
      const Route &route = live.leaf->routes[access];
      const std::vector<int> &chain = route.accumulators;
      const auto own = std::ranges::find(chain, loop, [&](int buffer) { return at.plan.buffers[buffer].scope; });
      if (own != chain.end() && !scalars.within.views.contains(*own) && at.plan.buffers[*own].isScalar() &&
          !(at.onDevice && reducesIntoArray(at.plan, route)))
        scalars.add({live, access}, *own, own == chain.begin() ? -1 : *(own - 1));
    }
  return scalars.start + inside(scalars.within) + scalars.finish;
}

std::pair<Code, Code> threadAccumulator(int buffer, const ActiveLeaf &live, const Context &at) {
  const Buffer &self = at.plan.buffers[buffer];
  const View &view = at.views.at(buffer);
  const isl::map scope =
      slice(rank(live.points), rankIn(live.leaf->counters), at.plan.counterCount(*live.leaf, at.plan.scopeDepth(self)));
  NameScope names(at.globals.taken);
  std::vector<Expr> indices, cell;
  std::vector<LoopHead> heads;
  for (int axis = 0; axis < count(self.axes); axis++) {
    const Expr counter = name(names.claim("cell"));
    indices.push_back(view.sizes[axis].literal() == 1 ? 0 : counter);
    if (!indices.back().literal()) heads.push_back({counter, wideType(), 0, view.sizes[axis]});
    cell.push_back(at.value(at.valueAt(live, scope.apply_range(call(isl_map_from_pw_aff, self.axes[axis].origin)))) +
                   indices.back());
  }
  const Variable &variable = at.region.variables[self.variable];
  Expr partial = subscripted(view, indices), target = at.translator.element(variable, cell);
  if (self.member) {
    const Expr counter = name(names.claim("member"));
    heads.push_back({counter, wideType(), 0, variable.bytes / self.member->bytes});
    partial = subscript(asArrayOf(*self.member, partial, at), counter);
    target = subscript(asArrayOf(*self.member, target, at), counter);
  }
  at.globals.usedVariables.insert(self.variable);
  Code clear = assign(partial, startOf(self, at));
  Code hand = handIn(self, partial, target, at);
  for (const LoopHead &head : heads | std::views::reverse) clear = clear.under(head), hand = hand.under(head);
  const Expr used = at.translator.test(whenUsed(buffer, at), at.globals.known);
  return {clear.when(used), oneAtATime(hand).when(used)};
}

} // namespace loopweave::scan
