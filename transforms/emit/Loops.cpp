#include "transforms/emit/Printer.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"
#include "transforms/lower/Shape.h"

namespace loopweave {

static bool mentions(const Text &text, const std::string &name) {
  return std::ranges::any_of(text, [&](const Piece &piece) {
    return identifiersIn(piece.text).contains(name) || contains(piece.hiddenNames, name) || mentions(piece.parts, name);
  });
}

Code Printer::nodes(const ActiveLeaves &active, int depth, const PrintContext &place) {
  std::vector<std::pair<std::string, std::vector<Code>>> parts; // Neighbours under one test.
  for (auto first = active.begin(); first != active.end();) {
    auto last = first + 1;
    while (last != active.end() && commonDepth(first->leaf->loops, last->leaf->loops) > depth) ++last;
    const ActiveLeaves node(first, last);
    first = last;
    std::string test;
    Code code;
    if (const std::optional<Code> beside = besideKernels(node, depth, place)) {
      code = *beside;
    } else if (count(node[0].leaf->loops) > depth) {
      PrintContext inside = place;
      inside.justThreaded = place.justThreaded && node.size() == active.size();
      code = withFullTiles(node, depth, inside, false,
                           [&](const ActiveLeaves &own, const PrintContext &here) { return loop(own, depth, here); });
    } else {
      PrintContext inside = place;
      const isl::set runs = node[0].points.params();
      test = expressions.test(runs, place.known);
      if (!test.empty()) inside.known = place.known.intersect(runs).coalesce();
      code = statement(node[0], inside);
    }
    // Each thread of a team around the region gets here, and the work of an `omp for` must still be done once.
    const auto threaded = [&](const ActiveLeaf &live) {
      return std::ranges::any_of(live.leaf->loops, [&](int each) { return plan.loops[each].parallel.has_value(); });
    };
    const auto wasShared = [&](const ActiveLeaf &live) { return isSharedByTeam(region, statementOf(live)); };
    if (!place.inThreads && std::ranges::none_of(node, threaded) && std::ranges::any_of(node, wasShared) &&
        (depth == 0 || std::ranges::any_of(active, threaded)))
      code = Code().addOpenMP("single").append(code.under(""));
    if (code.empty()) continue;
    if (parts.empty() || parts.back().first != test) parts.push_back({test, {}});
    parts.back().second.push_back(code);
  }
  Code all;
  for (const auto &[test, codes] : parts) {
    Code run;
    for (const Code &code : codes)
      run.append(codes.size() == 1 && (parts.size() == 1 || !test.empty()) ? code : code.scoped());
    all.append(run.when(test));
  }
  return all;
}

Code Printer::body(const ActiveLeaves &active, int depth, const PrintContext &place) {
  if (active.empty()) return {};
  const int index = active.front().leaf->loops[depth];
  if (plan.loops[index].gpuBlocks && !plan.loops[index].gpuThreads && !place.inBlock)
    return inBlock(active, depth, place);
  std::vector<int> buffers;
  for (int buffer = 0; buffer < count(plan.buffers); buffer++)
    if (plan.buffers[buffer].scope == index && plan.buffers[buffer].kind != Buffer::Kind::Accumulator &&
        !place.views.contains(buffer))
      buffers.push_back(buffer);
  // Each version declares its own buffers, so that those of a full tile can live in registers.
  const bool inRegisters = std::ranges::any_of(buffers, [&](int buffer) {
    return !plan.buffers[buffer].isScalar() && constantBytes(region, plan, plan.buffers[buffer]).value_or(INT64_MAX) <=
                                                   std::int64_t{region.target.vectorRegisters} * CacheLine;
  });
  return withFullTiles(
      active, depth + 1, place, inRegisters, [&](const ActiveLeaves &own, const PrintContext &version) {
        return withBuffers(buffers, version, [&](const PrintContext &inside) { return nodes(own, depth + 1, inside); });
      });
}

Code Printer::loop(const ActiveLeaves &active, int depth, const PrintContext &place) {
  return withAccumulators(active, depth, place, [&](const ActiveLeaves &own, const PrintContext &here) {
    if (loopOf(own, depth).width > 1 || loopOf(own, depth).gpuThreads) return fusedLoop(own, depth, here);
    constexpr int Divisions = 3;
    return inParts(own, depth, positionOf(own, depth), here, Divisions,
                   [&](const ActiveLeaves &left, const PrintContext &inside) { return body(left, depth, inside); });
  });
}

bool Printer::neverHappens(const isl::set &condition, const isl::set &known) const {
  const isl::set possible = condition.params().intersect(known).intersect(typeRanges);
  return possible.is_empty() || possible.is_subset(impossible);
}

bool Printer::fitsInt(const isl::pw_aff &value, const isl::set &known) const {
  return neverHappens(value.gt_set(constant(0, INT_MAX)), known) &&
         neverHappens(value.lt_set(constant(0, INT_MIN)), known);
}

bool Printer::extremeFitsInt(const std::vector<isl::pw_aff> &values, bool greatest, std::int64_t slack,
                             const isl::set &known) const {
  const auto beyond = [&](const isl::pw_aff &value, bool above) {
    return above ? value.gt_set(constant(0, INT_MAX - slack)) : value.lt_set(constant(0, INT_MIN - slack));
  };
  // Any one value can carry the extreme out on its own side, and only all together on the other.
  isl::set together = universe(0);
  for (const isl::pw_aff &value : values) {
    if (!neverHappens(beyond(value, greatest), known)) return false;
    together = together.intersect(beyond(value, !greatest));
  }
  return neverHappens(together, known);
}

/// The user's own counter, if the loop can be theirs: each statement inside has it with this value plus `offset`, or no
/// use for its name.
std::optional<Counter> Printer::sourceCounter(const ActiveLeaves &active, int position,
                                              const isl::pw_aff &offset) const {
  const auto isThis = [&](const ActiveLeaf &live, const Fragment &fragment, const Counter &counter) {
    const int dims = rankIn(live.leaf->counters), all = rank(live.points);
    isl::map value = slice(all, 0, dims).intersect_domain(live.points);
    if (fragment.instance) value = value.apply_range(*fragment.instance);
    return value.apply_range(call(isl_map_from_pw_aff, counter.value))
        .is_subset(tupleOf(all, {dimension(all, dims + position).add(extend(offset, all))}));
  };
  std::optional<Counter> found;
  for (const ActiveLeaf &live : active)
    for (const Counter &counter : statementOf(live).code.counters)
      if (counter.type.isSigned && counter.type.bits >= 32 && isThis(live, statementOf(live).code, counter))
        found = counter;
  if (!found || openCounters.contains(found->name) || outsideNames.contains(found->name)) return std::nullopt;
  for (const ActiveLeaf &live : active) {
    std::vector<const Fragment *> fragments{&statementOf(live).code};
    for (const Fragment &fragment : statementOf(live).inlined) fragments.push_back(&fragment);
    for (const Fragment *fragment : fragments) {
      bool has = false, needs = mentions(fragment->text, found->name);
      for (const Counter &counter : fragment->counters) {
        if (counter.name != found->name) continue;
        if (counter.type.spelling != found->type.spelling || !isThis(live, *fragment, counter)) return std::nullopt;
        has = true;
      }
      for (const Binding &binding : fragment->bindings) {
        if (binding.name == found->name) return std::nullopt;
        needs = needs || mentions(binding.declaration, found->name);
      }
      if (needs && !has) return std::nullopt;
    }
  }
  return found;
}

/// Where the user's counter starts in a loop around unrolled copies, or else 0. Were it a sum of that and a counter of
/// ours, Clang would work out each copy's subscripts anew in every iteration.
isl::pw_aff Printer::counterOffset(const ActiveLeaves &active, int depth, int position,
                                   const PrintContext &place) const {
  const Loop &self = loopOf(active, depth);
  const ActiveLeaf &live = active.front();
  const std::vector<int> &loops = live.leaf->loops;
  if (self.tileSize == 0 || self.width > 1 || self.concurrency() || self.unrolled || place.onDevice ||
      depth + 1 == count(loops) || !plan.loops[loops[depth + 1]].unrolled)
    return constant(0, 0);
  const int all = rank(live.points), own = rankIn(live.leaf->counters) + position;
  for (const Counter &counter : statementOf(live).code.counters) {
    const std::optional<isl::pw_aff> offset =
        statedValue(live.points.apply(tupleOf(all, {extend(counter.value, all).sub(dimension(all, own))})), 0);
    if (offset && sourceCounter(active, position, *offset)) return *offset;
  }
  return constant(0, 0);
}

Expr Printer::extreme(const std::vector<isl::pw_aff> &values, bool greatest, const std::string &name,
                      const isl::set &known, Names &names, std::vector<Definition> &definitions) {
  Expr result = expressions.value(values.front(), known);
  for (int index = 1; index < count(values); index++) {
    Expr next = expressions.value(values[index], known);
    if (result.precedence < Expr::Sum) result = names.define(name, result, definitions);
    if (next.precedence < Expr::Sum) next = names.define(name, next, definitions);
    result = greatest ? Expressions::greatest(result, next) : Expressions::least(result, next);
  }
  return result;
}

std::optional<Code> Printer::unroll(const ActiveLeaves &active, int position, const Bounds &bounds,
                                    const PrintContext &place, const Body &inside) {
  if (bounds.lower.size() != 1 || bounds.upper.size() != 1) return std::nullopt;
  const std::optional<std::int64_t> last =
      constantOf(bounds.upper[0].sub(bounds.lower[0]).intersect_params(place.known));
  if (!last || *last / bounds.step >= limits::UnrolledCopies) return std::nullopt;
  Code copies;
  PrintContext here = place;
  here.justThreaded = false;
  for (std::int64_t offset = 0; offset <= *last; offset += bounds.step) {
    const isl::set value = dimension(1, 0).eq_set(extend(bounds.lower[0], 1).add(constant(1, offset)));
    copies.append(inside(restricted(active, position, value, place.known), here).scoped());
  }
  return copies;
}

Code Printer::scan(const ActiveLeaves &active, int depth, int position, const PrintContext &place, bool isMarked,
                   const Body &inside) {
  if (active.empty()) return {};
  const Loop &self = loopOf(active, depth);
  std::vector<isl::set> wanted = shadows(active, position);
  const bool threads = isMarked && (self.parallel || self.onDevice());
  if (!threads && unflatten(uniteWithin(wanted, place.known).intersect_params(place.known), 0).is_single_valued())
    return inside(active, place);

  const isl::pw_aff offset = counterOffset(active, depth, position, place);
  const isl::map shift = tupleOf(1, {dimension(1, 0).add(extend(offset, 1))});
  if (constantOf(offset) != 0)
    for (isl::set &values : wanted) values = values.apply(shift);
  const Bounds bounds = boundsOf(wanted, place.known);
  const std::string entry = expressions.test(bounds.entry, place.known);
  PrintContext outside = place;
  if (!entry.empty()) outside.known = place.known.intersect(bounds.entry).coalesce();
  if (self.unrolled && isMarked)
    if (const std::optional<Code> copies = unroll(active, position, bounds, outside, inside))
      return copies->when(entry);

  // Registers take no subscript that varies, and lanes no inner loop. There a partial tile is written out too, with a
  // test on each copy.
  if (self.unrolled && isMarked && self.width == 1) {
    const auto box = place.teamParts.empty() ? std::nullopt : threadBox(plan, active.front().leaf->loops[depth]);
    const std::int64_t copies = box ? box->front() : place.inLanes && self.jammed ? self.tileSize : 0;
    const isl::pw_aff counter = dimension(1, 0);
    const isl::set tile = nonNegative(counter).intersect(counter.lt_set(constant(1, copies)));
    if (box || (copies > 0 && uniteWithin(wanted, place.known).intersect_params(outside.known).is_subset(tile))) {
      const Bounds whole{bounds.entry, {constant(0, 0)}, {constant(0, copies - 1)}, 1, bounds.visited};
      return unroll(active, position, whole, outside, inside).value().when(entry);
    }
  }

  std::vector<isl::pw_aff> ends = bounds.upper;
  for (isl::pw_aff &end : ends) end = end.add(constant(0, 1));
  std::optional<Counter> own = sourceCounter(active, position, offset);
  // Compilers vectorize best when the innermost counter, and any inside a tile, has the width of the user's.
  const bool usersAreInt = std::ranges::any_of(statementOf(active.back()).code.counters,
                                               [](const Counter &counter) { return counter.type.bits <= 32; });
  const bool wantsInt = own ? own->type.bits == 32 : usersAreInt && (self.tileSize > 0 || isInnermost(active, depth));
  const bool narrow = wantsInt && extremeFitsInt(bounds.lower, true, 0, outside.known) &&
                      extremeFitsInt(ends, false, bounds.step - 1, outside.known);
  if (wantsInt && !narrow) own.reset();

  Names names(*this);
  const std::string base = self.name.empty() ? (self.vector ? "lane" : "copy") : self.name;
  const int part = position - positionOf(active, depth);
  const std::string name =
      own ? own->name : names.claim(self.width > 1 ? base + (part + 1 < self.width ? "_row" : "_column") : base);
  Head head;
  Expr from = extreme(bounds.lower, true, base + "_begin", outside.known, names, head.definitions);
  Expr to = extreme(ends, false, base + "_end", outside.known, names, head.definitions);
  if (narrow) from = Expressions::narrow(from), to = Expressions::narrow(to);
  if (from.text.find('?') != std::string::npos) from = names.define(base + "_begin", from, head.definitions);
  if (to.text.find('?') != std::string::npos) to = names.define(base + "_end", to, head.definitions);
  const bool partialRow = isMarked && from.literal == 0 && to.literal != self.tileSize;
  const bool pads = partialRow && self.padded;
  if (pads) to = Expressions::number(self.tileSize);
  head.text = "for (" +
              (own      ? own->type.spelling
               : narrow ? "int"
                        : expressions.wideType) +
              " " + name + " = " + from.text + "; " + name + " < " + to.at(Expr::Shift) + "; " + name +
              (bounds.step == 1 ? "++" : " += " + std::to_string(bounds.step)) + ")";

  if (bounds.step == 1) head.range = {own ? own->type.spelling : narrow ? "int" : expressions.wideType, name, from, to};

  const isl::set bound = dimension(1, 0).eq_set(parameter(1, name));
  PrintContext within = outside;
  within.known = outside.known.intersect(bounds.visited.intersect(bound).params()).coalesce();
  // Knowing less costs a few tests inside the loop. Knowing many cases makes all further work slow.
  if (constexpr unsigned ManyCases = 8; within.known.n_basic_set() > ManyCases)
    within.known = outside.known.intersect(call(isl_set_simple_hull, call(isl_set_remove_divs, within.known)));
  within.counter = name;
  within.beforeLoop = &head.definitions;
  if (narrow) {
    const isl::set values = bounds.visited.intersect_params(outside.known);
    const std::int64_t low = -ceilingOf(call(isl_set_neg, values), 0).value_or(-std::int64_t{INT_MIN}),
                       high = ceilingOf(values, 0).value_or(INT_MAX - 1);
    expressions.symbols[name] = {name, Expr::Primary, false, std::max<std::int64_t>(low, INT_MIN),
                                 std::min<std::int64_t>(high, INT_MAX)};
  }
  if (own) openCounters.insert(name);
  Names *const outerNames = std::exchange(loopNames, &names);
  const ActiveLeaves left = restricted(active, position, bound.apply(shift.reverse()), within.known);
  Invariants invariants{within.known};
  const bool alone = left.size() == 1 && count(left[0].leaf->loops) == depth + 1 && part + 1 == self.width;
  within.invariants = alone && !threads && !place.onDevice ? &invariants : nullptr;
  Code code;
  if (isMarked) {
    code = marked(left, depth, head, within, inside);
  } else {
    within.justThreaded = false;
    code = inside(left, within).under(head.text);
  }
  const Code rest = partialRow && !pads && self.vector && count(active[0].leaf->loops) == depth + 1
                        ? restOfRows(left, within, head)
                        : Code();
  code = code.append(rest).after(invariants.definitions);
  // The original evaluates nothing for a loop that has no iteration.
  if (pads || !rest.empty() || !invariants.definitions.empty())
    code = code.when(expressions.test(bounds.visited.params(), outside.known));
  loopNames = outerNames;
  if (own) openCounters.erase(name), expressions.symbols.erase(name);
  return code.after(head.definitions).when(entry);
}

} // namespace loopweave
