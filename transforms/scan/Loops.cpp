#include "transforms/scan/Loops.h"

#include "analysis/model/Limits.h"
#include "transforms/scan/Marks.h"
#include "transforms/scan/context/Bounds.h"
#include "transforms/scan/statements/Counters.h"
#include "transforms/scan/statements/Statements.h"

namespace loopweave::scan {
namespace {

using namespace ir;

/// Builds the loop over one counter whose bounds are known.
class CounterLoop {
public:
  /// The loop's variable is the counter plus `offset`.
  CounterLoop(const ActiveLeaves &active, int depth, int position, const Bounds &bounds, const isl::pw_aff &offset,
              const Context &outside)
      : active(active), depth(depth), position(position), bounds(bounds), offset(offset), outside(outside),
        self(outside.loopOf(active, depth)), part(position - outside.positionOf(active, depth)),
        names(outside.globals.taken) {
    for (const isl::pw_aff &last : bounds.upper) ends.push_back(last.add(constant(0, 1)));
    chooseCounter();
  }

  Code build(bool isMarked, const Body &inside) {
    LoopHead head{counter, own ? namedType(own->type.spelling) : counter->type,
                  extreme(bounds.lower, true, stem + "_begin"), extreme(ends, false, stem + "_end"), bounds.step};
    head.from = asBound(head.from, stem + "_begin");
    head.to = asBound(head.to, stem + "_end");
    const bool partialRow = isMarked && head.from.literal() == 0 && head.to.literal() != self.tileSize;
    const bool pads = partialRow && self.padded;
    if (pads) head.to = self.tileSize;

    const isl::set value = dimension(1, 0).eq_set(parameter(1, counter->text));
    Context within = insideAt(value);
    const ActiveLeaves left = restricted(active, position, value.apply(shiftBy(offset).reverse()), within.known);
    const bool isLast = count(active[0].leaf->loops) == depth + 1;
    within.justThreaded &= isMarked;
    Code code = isMarked ? marked(left, depth, head, within, inside) : inside(left, within).under(head);
    const Code rest = partialRow && !pads && self.vector && isLast ? restOfRows(left, head, within) : Code();
    code += rest;
    // The original evaluates nothing for a loop that has no iteration.
    if (pads || !rest.empty()) code = code.when(outside.test(bounds.visited.params()));
    return code.after(definitions);
  }

  static isl::map shiftBy(const isl::pw_aff &offset) { return tupleOf(1, {dimension(1, 0).add(extend(offset, 1))}); }

private:
  /// Compilers vectorize best when the innermost counter, and any inside a tile, has the width of the user's.
  void chooseCounter() {
    own = sourceCounter(active, position, offset, outside);
    const bool usersAreInt = std::ranges::any_of(outside.statementOf(active.back()).code.counters,
                                                 [](const Counter &each) { return each.type.bits <= 32; });
    const bool wantsInt =
        own ? own->type.bits == 32 : usersAreInt && (self.tileSize > 0 || isInnermost(outside.plan, active, depth));
    const bool isInt = wantsInt && extremeFitsInt(bounds.lower, true, 0, outside) &&
                       extremeFitsInt(ends, false, bounds.step - 1, outside);
    if (wantsInt && !isInt) own.reset();
    stem = !self.name.empty() ? self.name : self.vector ? "lane" : "copy";
    const char *suffix = self.width > 1                         ? (part + 1 < self.width ? "_row" : "_column")
                         : outside.globals.taken.contains(stem) ? "_index"
                                                                : "";
    const std::string chosen = own ? own->name : names.claim(stem + suffix);
    counter = isInt ? intCounter(chosen) : name(chosen);
  }

  Expr intCounter(const std::string &chosen) const {
    const isl::set values = bounds.visited.intersect_params(outside.known);
    const std::int64_t low = -ceilingOf(call(isl_set_neg, values), 0).value_or(-std::int64_t{INT_MIN}),
                       high = ceilingOf(values, 0).value_or(INT_MAX - 1);
    return intName(chosen, std::max<std::int64_t>(low, INT_MIN), std::min<std::int64_t>(high, INT_MAX));
  }

  Expr extreme(const std::vector<isl::pw_aff> &values, bool isGreatest, const std::string &wanted) {
    const auto repeatable = [&](const Expr &value) {
      return value.precedence() < Precedence::Sum ? names.define(wanted, value, definitions) : value;
    };
    Expr result = outside.value(values.front());
    for (int index = 1; index < count(values); index++) {
      const Expr first = repeatable(result), next = repeatable(outside.value(values[index]));
      result = isGreatest ? greatest(first, next) : least(first, next);
    }
    return result;
  }

  /// In the counter's type, and with a name if it is a choice.
  Expr asBound(const Expr &value, const std::string &wanted) {
    const Expr bound = counter.isWide() ? value : narrow(value);
    const bool isChoice = anyNode(bound, [](const Expr &node) { return node.is(Expr::Kind::Select); });
    return isChoice ? names.define(wanted, bound, definitions) : bound;
  }

  Context insideAt(const isl::set &value) const {
    Context within = outside.knowing(bounds.visited.intersect(value).params());
    // With many cases known, all further work is slow. Their hull only costs a few tests inside the loop.
    if (constexpr unsigned ManyCases = 8; within.known.n_basic_set() > ManyCases)
      within.known = outside.known.intersect(call(isl_set_simple_hull, call(isl_set_remove_divs, within.known)));
    within.counter = counter->text;
    within.translator.bind(counter->text, counter);
    if (own) within.usersCounters.insert(counter->text);
    return within;
  }

  const ActiveLeaves &active;
  const int depth, position;
  const Bounds &bounds;
  const isl::pw_aff &offset;
  const Context &outside;
  const Loop &self;
  const int part; ///< Which of a fused loop's counters this is.
  NameScope names;
  std::vector<isl::pw_aff> ends;
  std::optional<Counter> own; ///< Set if the loop takes over a counter of the user's.
  std::string stem;
  Expr counter;
  std::vector<Definition> definitions; ///< Come before the loop.
};

/// One copy of the body for each value from `first` to `last` more.
Code copies(const ActiveLeaves &active, int position, const isl::pw_aff &first, std::int64_t last, std::int64_t step,
            Context at, const Body &inside) {
  Code all;
  at.justThreaded = false;
  for (std::int64_t offset = 0; offset <= last; offset += step) {
    const isl::set value = dimension(1, 0).eq_set(extend(first, 1).add(constant(1, offset)));
    all += inside(restricted(active, position, value, at.known), at).scoped();
  }
  return all;
}

/// Nothing if the number of copies is not fixed here.
std::optional<Code> unrolled(const ActiveLeaves &active, int depth, int position, const Bounds &bounds,
                             const isl::set &values, const Context &at, const Body &inside) {
  if (bounds.lower.size() == 1 && bounds.upper.size() == 1)
    if (const std::optional<std::int64_t> last =
            constantOf(bounds.upper[0].sub(bounds.lower[0]).intersect_params(at.known));
        last && *last / bounds.step < limits::UnrolledCopies)
      return copies(active, position, bounds.lower[0], *last, bounds.step, at, inside);

  // Registers take no subscript that varies, and lanes no inner loop. There a partial tile is written out too, with a
  // test on each copy.
  const Loop &self = at.loopOf(active, depth);
  if (self.width > 1) return std::nullopt;
  const auto box = at.teamParts ? threadBox(at.plan, active.front().leaf->loops[depth]) : std::nullopt;
  const bool isHot = at.inLanes || (!at.onDevice && depth + 1 == count(active.front().leaf->loops));
  const std::int64_t all = box ? box->front() : isHot && self.jammed ? self.tileSize : 0;
  const isl::pw_aff counter = dimension(1, 0);
  const isl::set tile = nonNegative(counter).intersect(counter.lt_set(constant(1, all)));
  if (!box && (all == 0 || !values.intersect_params(at.known).is_subset(tile))) return std::nullopt;
  return copies(active, position, constant(0, 0), all - 1, 1, at, inside);
}

} // namespace

Code counterLoop(const ActiveLeaves &active, int depth, int position, const Context &at, bool isMarked,
                 const Body &inside) {
  if (active.empty()) return {};
  const Loop &self = at.loopOf(active, depth);
  std::vector<isl::set> wanted = shadows(active, position);
  const isl::set values = uniteWithin(wanted, at.known);
  const bool threads = isMarked && (self.parallel || self.onDevice());
  if (!threads && unflatten(values.intersect_params(at.known), 0).is_single_valued()) return inside(active, at);

  const isl::pw_aff offset = counterOffset(active, depth, position, at);
  const bool isShifted = constantOf(offset) != 0;
  if (isShifted)
    for (isl::set &each : wanted) each = each.apply(CounterLoop::shiftBy(offset));
  const Bounds bounds = boundsOf(isShifted ? uniteWithin(wanted, at.known) : values, at.known, wanted.size() > 1);
  const Expr entry = at.test(bounds.entry);
  const Context outside = entry ? at.knowing(bounds.entry) : at;
  if (self.unrolled && isMarked)
    if (const std::optional<Code> code = unrolled(active, depth, position, bounds, values, outside, inside))
      return code->when(entry);
  return CounterLoop(active, depth, position, bounds, offset, outside).build(isMarked, inside).when(entry);
}

} // namespace loopweave::scan
