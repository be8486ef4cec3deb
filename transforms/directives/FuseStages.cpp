// fuse(a, b):   for i a[i] = ...;   for i b[i] = a[i + 1];   becomes   for i { a[i + 1] = ...; b[i] = a[i + 1]; }
//
// Level by level, from the last stage back: a loop joins the loops after it, shifted so that the nearest dependence has
// distance zero.
#include "analysis/dependence/Uses.h"
#include "transforms/directives/Step.h"
#include "transforms/schedule/Peeling.h"

namespace loopweave {
namespace {

/// How a nest's leading counter has to move to follow the data into the nest after it.
struct Alignment {
  isl::pw_aff shift;
  bool steady = false; ///< Values are used a bounded number of iterations after they are made.
};

class Merger {
public:
  Merger(Step &step, std::map<int, int> stageOf, std::vector<int> lastLoops)
      : step(step), flow(step.flow), schedule(step.schedule), stageOf(std::move(stageOf)),
        lastLoops(std::move(lastLoops)) {}

  /// Merges what can be merged among the leaves of `span`, inside `depth` loops.
  void mergeLevel(Span span, int depth, bool required) {
    std::set<int> visited, joined;
    const int after = count(schedule.leaves) - span.last; // Peeling adds leaves to the span.
    int target = -1;
    for (;;) {
      std::vector<Span> nodes = schedule.children({span.first, count(schedule.leaves) - after}, depth);
      std::erase_if(nodes, [&](Span node) {
        return loopAt(node, depth) < 0 || visited.contains(loopAt(node, depth)) ||
               peeled.contains(loopAt(node, depth)) || stagesIn(node).empty();
      });
      if (nodes.empty()) break;
      const Span node = nodes.back();
      const int loop = loopAt(node, depth);
      visited.insert(loop);
      const bool apart = target >= 0 && *stagesIn(node).rbegin() < *stagesIn(schedule.leavesOf(target)).begin();
      if (apart && join(loop, target, depth, required))
        joined.insert(target);
      else if (target < 0 || !required)
        target = loop;
    }
    for (const int loop : joined)
      if (!contains(lastLoops, loop)) mergeLevel(schedule.leavesOf(loop), depth + 1, !lastLoops.empty());
  }

private:
  int loopAt(Span node, int depth) const {
    const std::vector<int> &path = schedule.leaves[node.first].loops;
    return depth < count(path) ? path[depth] : -1;
  }

  std::set<int> stagesIn(Span node) const {
    std::set<int> stages;
    for (int leaf = node.first; leaf < node.last; leaf++)
      if (const auto found = stageOf.find(schedule.leaves[leaf].statement); found != stageOf.end())
        stages.insert(found->second);
    return stages;
  }

  const Location &locationOf(Span node) const {
    return step.region.statements[schedule.leaves[node.first].statement].code.location;
  }

  bool join(int loop, int target, int depth, bool required) {
    const Schedule before = schedule;
    for (const Span node : {schedule.leavesOf(loop), schedule.leavesOf(target)})
      for (int leaf = node.first; required && leaf < node.last; leaf++)
        for (const Effect &effect : step.region.statements[schedule.leaves[leaf].statement].effects)
          if (!effect.isFatal)
            step.refuse("would change the order of execution around " + effect.description,
                        {{effect.location, "here"}});
    const Span blocker = clearBetween(loop, target, depth);
    if (blocker.first < blocker.last) {
      if (required)
        step.refuse("cannot bring the stages together",
                    {{locationOf(blocker), "this must run after one and before the other"}});
      return false;
    }
    if (!(required && lineUpWithoutEdges(loop, target, depth)) && !lineUp(schedule.leavesOf(loop), target, depth)) {
      if (required) refuseApart(schedule.leavesOf(loop), schedule.leavesOf(target));
      schedule = before;
      return false;
    }
    return true;
  }

  bool lineUpWithoutEdges(int loop, int target, int depth) {
    const Schedule before = schedule;
    const std::optional<int> edges = peelWaitingIterations(flow, schedule, schedule.leavesOf(loop), target);
    if (!edges || !lineUp(schedule.leavesOf(loop), target, depth)) {
      schedule = before;
      return false;
    }
    peeled.insert(*edges);
    return true;
  }

  /// The accesses of one node to variables through which it may depend on another, or that on it.
  std::vector<const Access *> sharedAccesses(Span node, Span other) const {
    std::vector<const Access *> shared;
    for (int a = node.first; a < node.last; a++)
      for (const Access &access : step.region.statements[schedule.leaves[a].statement].accesses)
        if (std::ranges::any_of(interval(other.first, other.last), [&](int b) {
              const Statement &statement = step.region.statements[schedule.leaves[b].statement];
              return access.isWrite ? touches(statement, access.variable) : writes(statement, access.variable);
            }))
          shared.push_back(&access);
    return shared;
  }

  [[noreturn]] void refuseApart(Span from, Span to) const {
    std::set<std::string> names;
    std::optional<Note> doubt;
    for (const auto &[node, other] : {std::pair(from, to), std::pair(to, from)})
      for (const Access *access : sharedAccesses(node, other)) {
        names.insert(step.region.variables[access->variable].name);
        if (!access->certain && !access->cells.is_single_valued()) doubt = showDoubt(*access);
      }
    const std::string reason = "comes to nothing: the stages cannot overlap" +
                               (names.empty() ? "" : ", because of " + loopweave::join(names, " and "));
    if (doubt) step.refuse(reason, {*doubt, {locationOf(to), "so this has to wait for all that it might need"}});
    step.refuse(reason, {{locationOf(to), "this cannot start"}, {locationOf(from), "until this has all but finished"}});
  }

  /// Moves what stands between two loops before the first or after the second. Returns what can do neither.
  Span clearBetween(int loop, int target, int depth) {
    const Span from = schedule.leavesOf(loop), to = schedule.leavesOf(target);
    std::vector<Span> order, waiting{from};
    for (const Span node : schedule.children({from.last, to.first}, depth)) {
      const bool waits = std::ranges::any_of(
          waiting, [&](Span earlier) { return dependsWithin(flow, schedule, earlier, node, depth); });
      if (waits && dependsWithin(flow, schedule, node, to, depth)) return node;
      (waits ? waiting : order).push_back(node);
    }
    waiting.insert(waiting.begin() + 1, to);
    order.insert(order.end(), waiting.begin(), waiting.end());
    const std::vector<Leaf> old = schedule.leaves;
    int next = from.first;
    for (const Span node : order)
      for (int leaf = node.first; leaf < node.last; leaf++) schedule.leaves[next++] = old[leaf];
    return {};
  }

  /// Ways to walk a nest so that it may follow the data: another of its loops first, backwards, or at another pace.
  std::vector<std::function<void(Leaf &)>> walks(Span node, int depth) {
    std::vector<std::function<void(Leaf &)>> all;
    const int position = schedule.counterCount(schedule.leaves[node.first], depth);
    std::vector<int> nest = perfectNest(schedule, loopAt(node, depth));
    if (!lastLoops.empty()) nest.resize(1);
    for (const int pace : {1, -1, 2, 3, 4, -2, -3, -4})
      for (const int leader : nest) {
        const int rest = pace < -1 ? schedule.addLoop({.unrolled = step.directive, .jammed = true}) : -1;
        all.emplace_back([=, this](Leaf &leaf) {
          std::vector<int> order = leaf.loops;
          const auto place = std::ranges::find(order, leader);
          std::rotate(order.begin() + depth, place, place + 1);
          schedule.permute(leaf, order);
          const isl::pw_aff counter = dimension(rankOut(leaf.counters), position);
          if (rest < 0) return setCounter(leaf, position, counter.scale(islValue(pace)));
          insertLoop(schedule, leaf, depth + 1, rest, counter.mod(islValue(-pace)));
          setCounter(leaf, position, dimension(rankOut(leaf.counters), position).scale_down(islValue(-pace)).floor());
        });
      }
    return all;
  }

  bool lineUp(Span node, int target, int depth) {
    const std::vector<Leaf> original = schedule.leaves;
    std::optional<std::pair<std::vector<Leaf>, Alignment>> best;
    bool plain = true;
    for (const auto &walk : walks(node, depth)) {
      schedule.leaves = original;
      for (int leaf = node.first; leaf < node.last; leaf++) walk(schedule.leaves[leaf]);
      const std::optional<Alignment> alignment = align(node, schedule.leavesOf(target), depth);
      if (alignment && (plain || (alignment->steady && keepsOwnOrder(node)))) best.emplace(schedule.leaves, *alignment);
      if (best && best->second.steady) break;
      plain = false;
    }
    schedule.leaves = best ? best->first : original;
    if (!best) return false;

    const Loop absorbed = schedule.loops[loopAt(node, depth)];
    Loop &merged = schedule.loops[target];
    if (absorbed.parallel && !merged.parallel)
      merged.parallel = absorbed.parallel, merged.inherited = absorbed.inherited;
    if (absorbed.vector && !merged.vector) merged.vector = absorbed.vector, merged.lanes = absorbed.lanes;
    if (absorbed.unrolled && !merged.unrolled) merged.unrolled = absorbed.unrolled;
    for (int index = node.first; index < node.last; index++) {
      Leaf &leaf = schedule.leaves[index];
      const int position = schedule.counterCount(leaf, depth), counters = rankOut(leaf.counters);
      setCounter(leaf, position, dimension(counters, position).add(extend(best->second.shift, counters)));
      leaf.loops[depth] = target;
    }
    return true;
  }

  bool keepsOwnOrder(Span node) const {
    for (int a = node.first; a < node.last; a++)
      for (int b = node.first; b < node.last; b++)
        if (findInversion(schedule, dependencesWithin(flow, schedule, a, b, 0))) return false;
    return true;
  }

  /// `{ [counter] }` over the leaves of a node.
  isl::set rangeOf(Span node, int position) const {
    std::optional<isl::set> all;
    for (int leaf = node.first; leaf < node.last; leaf++)
      include(all, keepOut(schedule.leaves[leaf].counters, position, 1).range());
    return all.value().coalesce();
  }

  /// A function of the parameters that is defined everywhere and never above the least of `values`.
  static std::optional<isl::pw_aff> floorOf(const isl::set &values) {
    const std::optional<isl::pw_aff> least = leastOf(values.coalesce(), 0);
    if (!least) return std::nullopt;
    if (const isl::pw_aff whole = asOnePiece(*least); piecesOf(whole).size() == 1) return whole;
    const std::vector<isl::pw_aff> bounds = affineBounds(*least, false);
    if (!bounds.empty()) return bounds.front();
    const isl::val lowest = values.dim_min_val(0);
    return lowest.is_int() ? std::optional(constant(0, lowest.num_si())) : std::nullopt;
  }

  /// The same where a parameter says how far a use may reach ahead, and may also say that it does not.
  static std::optional<isl::pw_aff> runTimeLead(const isl::set &gaps) {
    const isl::set ahead = gaps.subtract(nonNegative(dimension(1, 0)));
    const std::optional<isl::pw_aff> least = leastOf(ahead.coalesce(), 0);
    if (!least) return std::nullopt;
    // The bounds of the loops give floors too, which leave nothing to overlap.
    for (const isl::pw_aff &bound : affineBounds(*least, false))
      if (bound.as_aff().constant_val().is_zero()) return bound.min(constant(0, 0));
    return std::nullopt;
  }

  std::optional<Alignment> align(Span from, Span to, int depth) const {
    const int position = schedule.counterCount(schedule.leaves[from.first], depth);
    isl::set gaps = isl::set::empty(universe(1).space()), flowGaps = gaps;
    for (int a = from.first; a < from.last; a++)
      for (int b = to.first; b < to.last; b++) {
        gaps = gaps.unite(distances(dependencesWithin(flow, schedule, a, b, depth).counters, position));
        const isl::map values = flow.valueFlow(schedule.leaves[a].statement, schedule.leaves[b].statement);
        flowGaps = flowGaps.unite(distances(equalAt(pairsOf(schedule, a, b, values).counters, 0, position), position));
      }
    const isl::set own = rangeOf(from, position), other = rangeOf(to, position);
    const auto overlaps = [&](const isl::pw_aff &shift) {
      const isl::set both = own.apply(tupleOf(1, {dimension(1, 0).add(extend(shift, 1))})).intersect(other);
      const auto width = [](const isl::set &range) { return spanOf(unflatten(range, 0), 0).value_or(INT64_MAX); };
      return width(both) >= std::min<std::int64_t>({2, width(own), width(other)});
    };
    if (gaps.is_empty()) {
      if (overlaps(constant(0, 0))) return Alignment{constant(0, 0), true};
      const std::optional<isl::pw_aff> start = floorOf(own), otherStart = floorOf(other);
      return start && otherStart ? std::optional(Alignment{otherStart->sub(*start), true}) : std::nullopt;
    }
    // With no value passing between them, a stage moves only if it must.
    const bool canStay = flowGaps.is_empty() && gaps.is_subset(nonNegative(dimension(1, 0)));
    std::optional<isl::pw_aff> shift = canStay ? constant(0, 0) : floorOf(gaps);
    if (!shift || !overlaps(*shift)) shift = runTimeLead(gaps);
    if (!shift || !overlaps(*shift)) return std::nullopt;
    const std::optional<std::int64_t> spread = spanOf(unflatten(flowGaps.coalesce(), 0), 0);
    return Alignment{*shift, spread && 2 * (*spread - 1) < spanOf(unflatten(other, 0), 0).value_or(INT64_MAX)};
  }

  Step &step;
  const Dataflow &flow;
  Schedule &schedule;
  std::map<int, int> stageOf; ///< By statement; stages are numbered in source order.
  std::set<int> peeled;       ///< Loops that hold the edges of a merged one.
  std::vector<int> lastLoops; ///< If any, merging goes down to just these.
};

/// Turns each fused loop of these statements back into a nest, and returns the nests.
std::vector<std::vector<int>> unfuse(Step &step, const std::vector<int> &statements, int depth) {
  Schedule &schedule = step.schedule;
  std::vector<std::vector<int>> nests;
  for (const int index : step.loopsAround(statements)) {
    if (schedule.loops[index].width == 1 || schedule.depthOf(index) < depth) continue;
    if (schedule.loops[index].isCut()) {
      step.needOneCounter(index);
      continue;
    }
    std::vector<int> nest{index};
    while (count(nest) < schedule.loops[index].width) nest.push_back(schedule.addLoop({}));
    schedule.loops[index].width = 1;
    schedule.loops[index].group = -1;
    std::swap(schedule.loops[index].vector, schedule.loops[nest.back()].vector);
    for (Leaf &leaf : schedule.leaves)
      if (const auto place = std::ranges::find(leaf.loops, index); place != leaf.loops.end())
        leaf.loops.insert(place + 1, nest.begin() + 1, nest.end());
    nests.push_back(nest);
  }
  return nests;
}

} // namespace

void fuseStages(Step &step) {
  std::vector<Stage> stages;
  std::vector<int> lastLoops;
  if (step.directive.arguments.empty()) stages = stagesUnder(step.region, step.pragma);
  for (const Argument &argument : step.directive.arguments) {
    std::string name = argument.text;
    if (!namesStage(step.region, step.pragma, name) && !parseLoopName(argument).stage.empty()) {
      name = parseLoopName(argument).stage;
      for (const int loop : step.loopsNamed(argument)) lastLoops.push_back(loop);
    }
    if (step.namesLoop(argument) && !namesStage(step.region, step.pragma, name))
      step.refuse("needs loops that lie inside each other");
    for (const Stage &stage : stagesNamed(step.region, step.pragma, name, argument.location))
      if (std::ranges::none_of(stages, [&](const Stage &known) { return known.first == stage.first; }))
        stages.push_back(stage);
  }
  std::ranges::sort(stages, {}, &Stage::first);
  if (stages.size() < 2) step.refuse("needs at least two stages, or two loops inside each other");

  std::map<int, int> stageOf;
  std::vector<int> statements;
  for (int index = 0; index < count(stages); index++) {
    for (const int statement : stages[index].statements()) stageOf[statement] = index, statements.push_back(statement);
    if (index + 1 < count(stages))
      step.schedule.fusedStages.push_back({stages[index].statements(), stages[index].depth, step.directive});
  }
  Schedule &schedule = step.schedule;
  settleOrigins(schedule, statements);
  const auto extent = [&] {
    Span span{count(schedule.leaves), 0};
    for (int leaf = 0; leaf < count(schedule.leaves); leaf++)
      if (stageOf.contains(schedule.leaves[leaf].statement)) span = {std::min(span.first, leaf), leaf + 1};
    return span;
  };
  const auto sharedDepth = [&] {
    return commonDepth(schedule.leaves[extent().first].loops, schedule.leaves[extent().last - 1].loops);
  };
  const int depth = sharedDepth();
  const std::vector<std::vector<int>> nests = unfuse(step, statements, depth);

  // Whole nests move, so the span grows to the ends of those at its edges.
  Span span = extent();
  for (const Span node : schedule.children({0, count(schedule.leaves)}, depth))
    if (node.first < extent().last && extent().first < node.last)
      span = {std::min(span.first, node.first), std::max(span.last, node.last)};
  Merger(step, stageOf, lastLoops).mergeLevel(span, depth, true);
  if (sharedDepth() == depth &&
      std::ranges::all_of(schedule.children(span, depth), [&](Span node) { return node.last - node.first == 1; }))
    step.refuse("comes to nothing: the stages have no loops left to merge");

  for (const std::vector<int> &nest : nests) {
    const Span leaves = schedule.leavesOf(nest[0]);
    if (leaves.first == leaves.last) continue;
    const std::vector<int> chain = perfectNest(schedule, nest[0]);
    if (commonDepth(chain, nest) == count(nest)) collapseLoops(schedule, nest);
  }
  // Its first leaf is the one in the merged loops; another holds peeled iterations.
  const int lastStatement = schedule.leaves[extent().last - 1].statement;
  const std::vector<int> &path = std::ranges::find(schedule.leaves, lastStatement, &Leaf::statement)->loops;
  if (count(step.directive.as) > count(path) - depth) step.refuse("has more names in as(...) than loops");
  for (int level = 0; level < count(step.directive.as); level++)
    schedule.loops[path[depth + level]].name = step.directive.as[level].text;
  step.justMade = depth < count(path) ? schedule.loops[path[depth]].name : "";
}

} // namespace loopweave
