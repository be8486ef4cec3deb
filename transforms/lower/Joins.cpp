// A placed stage and its neighbour often make one vector loop each over the same elements. As one loop, their loads,
// arithmetic and stores overlap, and a value that only its own lane reads stays in a register:
//
//   for y { for rows of t that y is first to need, vector for x: t[row][x] = ...;  vector for x: out[y][x] = ... }
//   for y { in the first y only, for the earlier rows, vector for x: t[row][x] = ...
//           vector for x: t[y + 2][x] = ..., out[y][x] = ... }
#include "transforms/lower/Lower.h"
#include "transforms/prepare/Pieces.h"

namespace loopweave {
namespace {

/// Two neighbours in the body of the loop around which there are `depth - 1` others.
class Joiner {
public:
  Joiner(const Dataflow &flow, Schedule &schedule, Span first, Span second, int depth)
      : flow(flow), region(flow.region), schedule(schedule), first(first), second(second), depth(depth),
        outer(schedule.counterCount(schedule.leaves[first.first], depth)) {}

  bool run() {
    if ((!isPlaced(first) && !isPlaced(second)) || !isVectorNest(first) || !isVectorNest(second)) return false;
    const Loop &a = schedule.loops[lanesOf(first)], &b = schedule.loops[lanesOf(second)];
    if (a.lanes != b.lanes || a.width != b.width || a.group != b.group) return false;
    const std::optional<std::vector<Leaf>> early = earlyRows();
    if (!early || !rowsOf(second).is_single_valued()) return false;

    std::vector<Leaf> own = lastRows(first), other = lastRows(second);
    // The host keeps its loop, and with it the constant length of a full tile.
    const bool firstLeads = !isPlaced(first);
    if (!lineUp(firstLeads ? other : own, firstLeads ? own : other)) return false;
    LoopTree joined{schedule.loops, own};
    joined.leaves.insert(joined.leaves.end(), other.begin(), other.end());
    const int loop = joined.addLoop(firstLeads ? a : b);
    for (Leaf &leaf : joined.leaves) leaf.loops.push_back(loop);
    const std::vector<int> before = interval(0, count(own)), after = interval(count(own), count(joined.leaves));
    if (crossesLanes(flow, joined, before, before, depth) || crossesLanes(flow, joined, after, after, depth))
      return false;
    for (const int from : before)
      for (const int to : after)
        if (meetAcrossLanes(joined, from, to)) return false;

    std::vector<Leaf> &leaves = schedule.leaves;
    schedule.loops = joined.loops;
    leaves.erase(leaves.begin() + first.first, leaves.begin() + second.last);
    leaves.insert(leaves.begin() + first.first, joined.leaves.begin(), joined.leaves.end());
    leaves.insert(leaves.begin() + first.first, early->begin(), early->end());
    return true;
  }

private:
  int lanesOf(Span node) const { return schedule.leaves[node.first].loops.back(); }

  bool isPlaced(Span node) const {
    return std::ranges::all_of(interval(node.first, node.last), [&](int leaf) {
      return std::ranges::any_of(schedule.placements, [&](const Placement &placement) {
        return contains(placement.statements, schedule.leaves[leaf].statement);
      });
    });
  }

  /// Plain loops around one vector loop. A call in one stage could keep the compiler from vectorizing both.
  bool isVectorNest(Span node) const {
    const std::vector<int> &path = schedule.leaves[node.first].loops;
    for (int leaf = node.first; leaf < node.last; leaf++)
      if (schedule.leaves[leaf].loops != path || !isPlainArithmetic(region.statements[schedule.leaves[leaf].statement]))
        return false;
    for (int level = depth; level < count(path); level++) {
      const Loop &loop = schedule.loops[path[level]];
      const auto names = [&](const auto &request) { return request.loop.name == loop.name; };
      const bool isLast = level + 1 == count(path);
      if (loop.parallel || loop.unrolled || loop.onDevice() || loop.vector.has_value() != isLast ||
          (loop.inherited && loop.inherited->simd) || (loop.width > 1 && (!isLast || loop.group < 0)) ||
          std::ranges::any_of(schedule.cachings, names) || std::ranges::any_of(schedule.scopings, names))
        return false;
    }
    return count(path) > depth;
  }

  /// `{ [outer counters] -> [those of the plain loops] }`
  isl::map rowsOf(Span node) const {
    const isl::set all = schedule.iterations(lanesOf(node));
    return unflatten(keepDims(all, 0, rank(all) - schedule.loops[lanesOf(node)].width), outer).coalesce();
  }

  static isl::map inRows(const Leaf &leaf, const isl::map &rows) {
    const isl::set counters = flatten(rows);
    return leaf.counters
        .intersect_range(call(isl_set_add_dims, counters, isl_dim_set, rankOut(leaf.counters) - rank(counters)))
        .coalesce();
  }

  /// What the first nest runs before its last row, if only one iteration of some outer loop has any such rows.
  std::optional<std::vector<Leaf>> earlyRows() const {
    const isl::map rows = rowsOf(first);
    std::vector<Leaf> early;
    if (rows.is_single_valued()) return early;
    const isl::map rest = rows.subtract(rows.lexmax()).coalesce();
    const auto isFixed = [](const isl::map &some, int position) {
      return unflatten(keepDims(some.domain(), 0, position + 1), position).is_single_valued();
    };
    if (std::ranges::none_of(interval(0, outer), [&](int at) { return isFixed(rest, at) && !isFixed(rows, at); }))
      return std::nullopt;
    for (int index = first.first; index < first.last; index++) {
      Leaf leaf = schedule.leaves[index];
      leaf.counters = inRows(leaf, rest);
      if (!leaf.counters.is_empty()) early.push_back(leaf);
    }
    return early;
  }

  /// The leaves in the last row of a nest. They have the outer counters and their lanes, and only the outer loops.
  std::vector<Leaf> lastRows(Span node) const {
    const isl::map rows = rowsOf(node);
    const int width = schedule.loops[lanesOf(node)].width;
    std::vector<Leaf> leaves;
    for (int index = node.first; index < node.last; index++) {
      Leaf leaf = schedule.leaves[index];
      if (!rows.is_single_valued()) leaf.counters = inRows(leaf, rows.lexmax());
      const int all = rankOut(leaf.counters);
      leaf.counters = leaf.counters.apply_range(concat(slice(all, 0, outer), slice(all, all - width, width)));
      leaf.loops.resize(depth);
      if (!leaf.counters.is_empty()) leaves.push_back(leaf);
    }
    return leaves;
  }

  /// `{ [outer counters] -> [lane] }`
  isl::map lanesIn(const std::vector<Leaf> &leaves) const {
    std::optional<isl::set> all;
    for (const Leaf &leaf : leaves) include(all, leaf.counters.range());
    return unflatten(all.value().coalesce(), outer);
  }

  /// Shifts the lanes of `moving` to start with the others. Returns whether they are the same wherever both run.
  bool lineUp(std::vector<Leaf> &moving, const std::vector<Leaf> &fixed) const {
    const isl::map wanted = lanesIn(fixed);
    if (rankOut(wanted) == 1) {
      const isl::pw_aff shift = asOnePiece(leastOf(wanted).value().sub(leastOf(lanesIn(moving)).value()));
      if (!shift.isa_aff() || shift.involves_locals()) return false;
      for (Leaf &leaf : moving) setCounter(leaf, outer, dimension(outer + 1, outer).add(extend(shift, outer + 1)));
    }
    const isl::map moved = lanesIn(moving);
    return moved.intersect_domain(wanted.domain()).is_equal(wanted.intersect_domain(moved.domain()));
  }

  /// Two arrays count as one if a caller could pass one for both, so that the guard admits what it did before.
  bool meetAcrossLanes(const LoopTree &tree, int a, int b) const {
    for (const Access &x : region.statements[tree.leaves[a].statement].accesses)
      for (const Access &y : region.statements[tree.leaves[b].statement].accesses) {
        const Variable &one = region.variables[x.variable], &other = region.variables[y.variable];
        const bool mayBeOne =
            !one.exclusive && !other.exclusive && one.rank() == other.rank() && one.rank() > 0 && sameShape(one, other);
        if ((x.isWrite || y.isWrite) && (x.variable == y.variable || mayBeOne) &&
            !carriedAt(tree, pairsOf(tree, a, b, x.cells.apply_range(y.cells.reverse())), depth).is_empty())
          return true;
      }
    return false;
  }

  const Dataflow &flow;
  const Region &region;
  Schedule &schedule;
  const Span first, second;
  const int depth, outer;
};

} // namespace

void joinLanes(const Dataflow &flow, Schedule &schedule) {
  if (schedule.placements.empty() || std::ranges::any_of(schedule.loops, &Loop::onDevice)) return;
  for (const int host : schedule.liveLoops()) {
    const Span span = schedule.leavesOf(host);
    if (span.first == span.last || schedule.loops[host].vector) continue;
    const int depth = schedule.depthOf(host) + 1;
    // From the back, so that a join moves none of the leaves that are still to be looked at.
    const std::vector<Span> body = schedule.children(span, depth);
    Span next = body.back();
    for (int index = count(body) - 2; index >= 0; index--) {
      const bool joined = Joiner(flow, schedule, body[index], next, depth).run();
      next = joined ? schedule.children({body[index].first, schedule.leavesOf(host).last}, depth).front() : body[index];
    }
  }
}

} // namespace loopweave
