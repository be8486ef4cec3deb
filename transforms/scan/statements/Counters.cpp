#include "transforms/scan/statements/Counters.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"

namespace loopweave::scan {

using namespace ir;

isl::set parameterRanges(const Region &region) {
  isl::set ranges = universe(0);
  for (const Parameter &each : region.parameters) {
    const std::int64_t size =
        each.type.bits > 48 ? limits::Magnitude : std::int64_t{1} << (each.type.bits - each.type.isSigned);
    const isl::pw_aff value = parameter(0, each.name);
    ranges = ranges.intersect(value.lt_set(constant(0, size)))
                 .intersect(value.ge_set(constant(0, each.type.isSigned ? -size : 0)));
  }
  return ranges.params();
}

isl::set overflowingParameters(const Region &region) {
  isl::set all = isl::set::empty(anyParameters().space());
  for (const Statement &statement : region.statements)
    for (const Counter &counter : statement.code.counters) {
      if (counter.type.bits != 32 || !counter.type.isSigned) continue;
      const int dims = rank(statement.domain);
      const auto isDimension = [&](int position) {
        return universe(dims).is_subset(counter.value.eq_set(dimension(dims, position)));
      };
      // A counter that goes up by one also takes the value after its last.
      const bool ascends = std::ranges::any_of(interval(0, dims), isDimension) && statement.effects.empty();
      const isl::set outside =
          counter.value.gt_set(constant(dims, INT_MAX - ascends)).unite(counter.value.lt_set(constant(dims, INT_MIN)));
      all = all.unite(outside.intersect(statement.domain).params());
    }
  return all.coalesce();
}

/// No run of the original has such parameters.
static bool neverHappens(const isl::set &condition, const Context &at) {
  const isl::set possible = condition.params().intersect(at.known).intersect(at.globals.typeRanges);
  return possible.is_empty() || possible.is_subset(at.globals.impossible);
}

bool extremeFitsInt(const std::vector<isl::pw_aff> &values, bool greatest, std::int64_t slack, const Context &at) {
  const auto beyond = [&](const isl::pw_aff &value, bool above) {
    return above ? value.gt_set(constant(0, INT_MAX - slack)) : value.lt_set(constant(0, INT_MIN - slack));
  };
  // Any one value can carry the extreme out on its own side, and only all together on the other.
  isl::set together = universe(0);
  for (const isl::pw_aff &value : values) {
    if (!neverHappens(beyond(value, greatest), at)) return false;
    together = together.intersect(beyond(value, !greatest));
  }
  return neverHappens(together, at);
}

isl::map instanceOf(const ActiveLeaf &live, const Fragment *fragment) {
  return fragment && fragment->instance ? live.instance().apply_range(*fragment->instance) : live.instance();
}

static bool mentions(const Text &text, const std::string &name) {
  return std::ranges::any_of(text, [&](const Piece &piece) {
    return identifiersIn(piece.text).contains(name) || contains(piece.hiddenNames, name) || mentions(piece.parts, name);
  });
}

/// Whether a fragment means the same with `wanted` declared around it. `hasItsValue` tells that of a counter of its
/// own.
static bool admits(const Fragment &fragment, const Counter &wanted,
                   const std::function<bool(const Counter &)> &hasItsValue) {
  if (fragment.locals.contains(wanted.name)) return false;
  bool has = false, needs = mentions(fragment.text, wanted.name);
  for (const Counter &counter : fragment.counters) {
    if (counter.name != wanted.name) continue;
    if (counter.type.spelling != wanted.type.spelling || !hasItsValue(counter)) return false;
    has = true;
  }
  for (const Binding &binding : fragment.bindings) {
    if (binding.name == wanted.name) return false;
    needs = needs || mentions(binding.declaration, wanted.name);
  }
  return has || !needs;
}

std::optional<Counter> sourceCounter(const ActiveLeaves &active, int position, const isl::pw_aff &offset,
                                     const Context &at) {
  const auto isThis = [&](const ActiveLeaf &live, const Fragment &fragment, const Counter &counter) {
    const int dims = rankIn(live.leaf->counters), all = rank(live.points);
    return instanceOf(live, &fragment)
        .intersect_domain(live.points)
        .apply_range(call(isl_map_from_pw_aff, counter.value))
        .is_subset(tupleOf(all, {dimension(all, dims + position).add(extend(offset, all))}));
  };
  std::optional<Counter> found;
  for (const ActiveLeaf &live : active)
    for (const Counter &counter : at.statementOf(live).code.counters)
      if (counter.type.isSigned && counter.type.bits >= 32 && isThis(live, at.statementOf(live).code, counter))
        found = counter;
  if (!found || at.usersCounters.contains(found->name) || at.globals.outsideNames.contains(found->name))
    return std::nullopt;
  for (const ActiveLeaf &live : active) {
    const auto agrees = [&](const Fragment &fragment) {
      return admits(fragment, *found, [&](const Counter &counter) { return isThis(live, fragment, counter); });
    };
    if (!agrees(at.statementOf(live).code) || !std::ranges::all_of(at.statementOf(live).inlined, agrees))
      return std::nullopt;
  }
  return found;
}

// Were the user's counter a sum of that and a counter of ours, Clang would work out each copy's subscripts anew in
// every iteration.
isl::pw_aff counterOffset(const ActiveLeaves &active, int depth, int position, const Context &at) {
  const Loop &self = at.loopOf(active, depth);
  const ActiveLeaf &live = active.front();
  const std::vector<int> &loops = live.leaf->loops;
  if (self.tileSize == 0 || self.width > 1 || self.concurrency() || self.unrolled || at.onDevice ||
      depth + 1 == count(loops) || !at.plan.loops[loops[depth + 1]].unrolled)
    return constant(0, 0);
  const int all = rank(live.points), own = rankIn(live.leaf->counters) + position;
  for (const Counter &counter : at.statementOf(live).code.counters) {
    const std::optional<isl::pw_aff> offset =
        statedValue(live.points.apply(tupleOf(all, {extend(counter.value, all).sub(dimension(all, own))})), 0);
    if (offset && sourceCounter(active, position, *offset, at)) return *offset;
  }
  return constant(0, 0);
}

/// An `int` counter is a loop's own plus what that loop does not change, so that compilers see it step evenly.
static Expr steppingEvenly(const std::string &counterName, const isl::pw_aff &value, const Expr &whole,
                           const Context &at) {
  std::vector<std::string> loops{at.counter};
  for (const std::string &each : namesIn(whole))
    if (!at.globals.outsideNames.contains(each)) loops.push_back(each);
  for (const std::string &loop : loops) {
    const Expr counter = at.translator.symbol(loop);
    if (counter.isWide() || !involves(value, loop)) continue;
    for (const int sign : {1, -1}) {
      const isl::pw_aff rest = simplify(value.sub(parameter(0, loop).scale(islValue(sign))), at.known);
      if (involves(rest, loop) || !extremeFitsInt({rest}, true, 0, at)) continue;
      const Expr wide = at.value(rest);
      Expr start = narrow(wide);
      // GCC would move the whole sum into unsigned arithmetic, and then gather the elements one by one.
      if (at.inLanes && loop == at.counter && wide.isWide() && wide.precedence() == Precedence::Sum)
        start = worthHoisting(counterName + "_base", start);
      return binary(start, sign > 0 ? Operator::Add : Operator::Subtract, counter);
    }
  }
  return narrow(whole);
}

Definition defineCounter(const Counter &counter, const isl::pw_aff &value, const Context &at) {
  const IntegerType &type = counter.type;
  const Expr whole = at.value(value);
  const Expr own = type.bits != 32 || !type.isSigned
                       ? (whole.literal().value_or(-1) >= 0 ? whole : cast(type.spelling, whole))
                   : hasIntForm(whole) ? narrow(whole)
                                       : steppingEvenly(counter.name, value, whole, at);
  // Clang would round the products of a constant, where it has fused those of the counter.
  const auto define = at.region.usesFloatingPoint && whole.literal() ? defineVariable : defineConstant;
  return define(counter.name, namedType(type.spelling), own);
}

} // namespace loopweave::scan
