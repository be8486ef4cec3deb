#include "analysis/frontend/walk/loops/Domains.h"

#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

Domains::Domains(Walker &walker)
    : memory(walker.evaluator.memory), symbols(walker.evaluator.memory.symbols), fixpoint(walker.evaluator.fixpoint),
      point(walker.evaluator.point), stack(walker.evaluator.stack), assumptions(walker.evaluator.assumptions),
      divisions(walker.evaluator.divisions), operators(walker.evaluator.operators), evaluator(walker.evaluator),
      inductions(walker.inductions) {}

Obstacle Domains::findDomain(LoopHeader &header) {
  const int position = point.rank();
  if (position >= limits::LoopDepth)
    throw Refusal(because(memory, header.loop, "loops nest more than " + std::to_string(limits::LoopDepth) + " deep"));
  const Value first = header.entry.at(header.counter).core();
  const Polynomial dimension = symbols.dimension(position);
  const auto step = header.step.constant();
  Polynomial start;
  if (first.isInteger() && step && std::abs(*step) == 1 && symbols.isLinear(first.number))
    start = (first.number + header.early) * *step;
  header.iteration = dimension - start;
  header.startsAtZero = start.isZero();

  const isl::set candidates =
      lift(header.outer, position + 1)
          .intersect(symbols.affine(header.iteration, position + 1)->ge_set(constant(position + 1, 0)));
  point.domain = candidates;
  const auto collecting = assumptions.startCollecting();
  std::map<int, Value> probes;
  inductions.setIteration(header, probes);
  Truth truth;
  const Trace trace = evaluator.run([&] { truth = operators.test(header.condition); });
  const auto *range = dyn_cast<CXXForRangeStmt>(header.loop);
  const Expr *shown = range ? range->getRangeInit() : header.condition;
  const std::string text = "'" + memory.source.spell(shown) + "'";
  if (trace.changesMemory() || trace.callsHarmless || trace.assigned.size() > (header.early.isZero() ? 0U : 1U))
    return because(memory, shown, text + " has effects");
  std::vector<Need> needs = assumptions.collected();

  // `margin` falls by the same amount in each iteration, from its first value.
  std::optional<Polynomial> room, fall;
  if (truth.margin && symbols.isExact(*truth.margin)) {
    const int atom = *dimension.asAtom();
    room = truth.margin->substitute({{atom, start}});
    fall = *room - truth.margin->substitute({{atom, start + 1}});
    if (!symbols.isInvariant(*room) || !symbols.isInvariant(*fall)) room = fall = std::nullopt;
  }
  if (!truth.exact && room) {
    // A step that is only known at run time.
    const std::string by = symbols.spell(*fall);
    header.extent = divideExactly(*room, *fall);
    if (!header.extent) {
      if (truth.eitherSign) return because(memory, shown, text + " may never fail");
      header.extent =
          symbols.wideParameter("(" + by + " > 0 ? (" + symbols.spell(*room) + " + " + by + " - 1) / " + by + " : 0)");
    }
    const isl::set enters = symbols.affine(*room, position)->gt_set(constant(position, 0));
    assumptions.commit({{*fall, enters, islValue(1), {}}}, header.outer);
    truth.yes = symbols.affine(*header.extent - header.iteration, position + 1)
                    ->gt_set(constant(position + 1, 0))
                    .intersect(lift(enters, position + 1));
    truth.no = truth.yes.complement();
  } else if (!truth.exact) {
    Diagnostic why = because(memory, shown, text + " depends on data, or is not affine in the counters");
    const auto isChanging = [](const Touch &touch) { return touch.holder < 0; };
    if (const auto read = std::ranges::find_if(trace.touches, isChanging); read != trace.touches.end())
      why.notes.push_back({memory.source.locate(read->anchor), "it reads '" + namesOf(memory, read->place).front() +
                                                                   "', which may differ from one test to the next"});
    return why;
  } else if (fall == 1) {
    header.extent = room;
  }

  // The loop ends at the first point that fails the test.  { [outer] -> [dimension] }
  const auto byOuter = [&](const isl::set &points) {
    return call(isl_map_move_dims, call(isl_map_from_range, points), isl_dim_in, 0, isl_dim_out, 0, position);
  };
  const isl::map failing = byOuter(candidates.intersect(truth.no));
  const isl::set endless = header.outer.subtract(failing.domain());
  if (!endless.is_empty()) {
    if (header.outer.is_subset(endless)) return because(memory, shown, text + " never fails");
    assumptions.exclude(endless.params());
  }
  if (isa<DoStmt>(header.loop)) {
    // It is a `while` wherever a test before its first iteration would pass.
    const isl::set first = symbols.affine(header.iteration, position + 1)->eq_set(constant(position + 1, 0));
    const isl::set skipped = candidates.intersect(truth.no).intersect(first).params();
    if (header.outer.params().is_subset(skipped))
      return because(memory, shown, text + " may fail before the first iteration");
    assumptions.exclude(skipped);
  }
  const isl::pw_aff end = failing.lexmin_pw_multi_aff().at(0).coalesce();
  const isl::set passing = candidates.intersect(truth.yes);
  const isl::set beforeEnd =
      candidates.intersect(loopweave::dimension(position + 1, position).lt_set(extend(end, position + 1)));
  point.domain = (passing.is_subset(beforeEnd) ? passing : beforeEnd).coalesce();
  assumptions.commit(
      needs, candidates.intersect(loopweave::dimension(position + 1, position).le_set(extend(end, position + 1))));
  header.trips = symbols.piecewise(end.sub(*symbols.affine(start, position)).gist(header.outer));

  const auto rows = fixpoint.rowLengths.find(stack.nodeOf(header.loop));
  if (rows != fixpoint.rowLengths.end() && header.extent && header.startsAtZero) divideDomain(header, rows->second);
  return {};
}

/// Models the loop as a nest over rows that is already fused.
void Domains::divideDomain(LoopHeader &header, const std::vector<Polynomial> &lengths) {
  header.width = count(lengths) + 1;
  const int position = loopweave::rank(header.outer), rank = position + header.width;
  point.domain = lift(header.outer, rank);
  header.iteration = 0;
  Polynomial whole = *header.extent;
  isl::set anyNegative = universe(0).complement();
  for (int axis = 0; axis < header.width; axis++) {
    const Polynomial stride = axis + 1 < header.width ? lengths[axis] : Polynomial(1);
    std::optional<Polynomial> extent = divideExactly(whole, stride);
    if (!extent) {
      const std::string all = symbols.spell(whole), row = symbols.spell(stride);
      extent = symbols.wideParameter("(" + row + " > 0 ? " + all + " / " + row + " : 0)");
      assumptions.require("(" + all + " <= 0 || (" + row + " > 0 && " + all + " % " + row + " == 0))");
    }
    const isl::pw_aff size = *symbols.affine(*extent, 0), index = loopweave::dimension(rank, position + axis);
    point.domain = point.domain.intersect(index.ge_set(constant(rank, 0))).intersect(index.lt_set(extend(size, rank)));
    // Two negative factors would make a positive extent.
    assumptions.exclude(anyNegative.intersect(size.lt_set(constant(0, 0))).params());
    anyNegative = anyNegative.unite(size.lt_set(constant(0, 0)));
    header.iteration = header.iteration + symbols.dimension(position + axis) * stride;
    whole = stride;
  }
  for (int inner = count(lengths); inner > 0; inner--) {
    const Polynomial unit = inner < count(lengths) ? lengths[inner] : Polynomial(1);
    for (const Polynomial &length : llvm::ArrayRef(lengths).take_front(inner))
      divisions.takeAsExact(divide(header.iteration, unit).quotient, divide(length, unit).quotient);
  }
}

} // namespace loopweave::walk
