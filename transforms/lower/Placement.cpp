// Moves stages into their hosts, the one nearest to its host first. What the host has no use for stays outside.
#include "transforms/lower/Lower.h"
#include "transforms/lower/Times.h"

#include <ranges>

namespace loopweave {
namespace {

class Placer {
public:
  Placer(const Dataflow &flow, Schedule &schedule) : flow(flow), schedule(schedule), pending(schedule.placements) {}

  void run() {
    std::map<unsigned, bool> pulledAny; // By the place of the directive.
    while (!pending.empty()) {
      const Placement placement = takeNext();
      const bool moved = place(placement);
      pulledAny[placement.directive.location.offset] |= moved;
    }
    for (const Placement &placement : schedule.placements)
      if (!pulledAny[placement.directive.location.offset])
        refuse(placement.directive,
               "comes to nothing: no part of " + std::string(placement.pulled ? "an earlier" : "this") +
                   " stage has a reason, or the freedom, to run inside '" + placement.host.argument.text + "'");
    settleOrigins(schedule, interval(0, count(flow.region.statements)));
    for (std::vector<FusedStage> fused = schedule.fusedStages; !fused.empty();) recomputeLastIfShared(fused);
  }

private:
  [[noreturn]] static void refuse(const Directive &directive, const std::string &reason) {
    throw Refusal(directive.location, directive.spelling() + " " + reason);
  }

  /// A host moves before anything moves into it; consumers go in source order, and then producers in reverse.
  Placement takeNext() {
    const auto rank = [&](const Placement &placement) {
      const int first = placement.statements.front();
      const bool hostMoves = std::ranges::any_of(pending, [&](const Placement &other) {
        return contains(other.statements, placement.host.statements.front());
      });
      const bool producer = first < placement.host.statements.front();
      return std::tuple(hostMoves, producer, producer ? -first : first);
    };
    const auto next = std::ranges::min_element(pending, {}, rank);
    if (std::get<0>(rank(*next))) refuse(next->directive, "moves this stage into one that moves into it");
    Placement placement = *next;
    pending.erase(next);
    return placement;
  }

  Span leavesOf(const std::vector<int> &statements) const {
    Span span{count(schedule.leaves), 0};
    for (int leaf = 0; leaf < count(schedule.leaves); leaf++)
      if (contains(statements, schedule.leaves[leaf].statement)) span = {std::min(span.first, leaf), leaf + 1};
    return span;
  }

  const Scoping *scopingOf(const std::vector<int> &statements) const {
    const auto found = std::ranges::find_if(
        schedule.scopings, [&](const Scoping &scoping) { return contains(scoping.statements, statements.front()); });
    return found == schedule.scopings.end() ? nullptr : &*found;
  }

  /// How many loops of `path` one lifetime of the stage's values lies in.
  int scopeIn(const std::vector<int> &path, const std::vector<int> &statements) const {
    const Scoping *scoping = scopingOf(statements);
    int depth = count(path);
    if (!scoping) {
      while (depth > 0 && !schedule.loops[path[depth - 1]].concurrency()) depth--;
      return depth;
    }
    if (scoping->loop.name.empty()) return 0;
    while (depth > 0 && schedule.loops[path[depth - 1]].name != scoping->loop.name) depth--;
    if (depth == 0) refuse(scoping->directive, "needs a loop around the place where the stage is computed");
    return depth;
  }

  Move moveInto(int loop, Span stage) const {
    Move move{stage, schedule.leavesOf(loop), {}};
    const std::vector<int> &path = schedule.leaves[move.host.first].loops;
    move.path.assign(path.begin(), path.begin() + indexOf(path, loop) + 1);
    move.common = commonDepth(schedule.leaves[stage.first].loops, move.path);
    // Whatever shares a loop with the stage goes along.
    const auto goesAlong = [&](int leaf, int neighbour) {
      return commonDepth(schedule.leaves[leaf].loops, schedule.leaves[neighbour].loops) > move.common &&
             !movesByItself(schedule.leaves[leaf], schedule.leaves[neighbour]);
    };
    while (move.stage.first > 0 && goesAlong(move.stage.first - 1, move.stage.first)) move.stage.first--;
    while (move.stage.last < count(schedule.leaves) && goesAlong(move.stage.last, move.stage.last - 1))
      move.stage.last++;
    return move;
  }

  /// The leaf starts or ends a stage with a place of its own, which has not been fused with its neighbour.
  bool movesByItself(const Leaf &leaf, const Leaf &neighbour) const {
    const auto sourceLoops = [&](const Leaf &each) { return flow.region.statements[each.statement].loops; };
    return commonDepth(leaf.loops, neighbour.loops) <= commonDepth(sourceLoops(leaf), sourceLoops(neighbour)) &&
           std::ranges::any_of(schedule.placements, [&](const Placement &placement) {
             return !placement.pulled && contains(placement.statements, leaf.statement) &&
                    !contains(placement.statements, neighbour.statement);
           });
  }

  bool place(const Placement &placement) {
    const Span stage = leavesOf(placement.statements);
    if (stage.first >= stage.last) return false;
    // Where the loop has copies, the one that the data passes through is meant.
    std::vector<int> loops = resolve(schedule, placement.host, placement.directive);
    const bool producer = stage.first < schedule.leavesOf(loops.front()).first;
    std::ranges::sort(loops, {}, [&](int loop) {
      return std::pair(-schedule.depthOf(loop), schedule.leavesOf(loop).first * (producer ? 1 : -1));
    });
    for (const int loop : loops) {
      Move move = moveInto(loop, stage);
      if (move.stage.first < move.host.last && move.host.first < move.stage.last) {
        if (placement.pulled) return false;
        refuse(placement.directive,
               "comes to nothing: the stage is already inside '" + placement.host.argument.text + "'");
      }
      move.scope = scopeIn(move.path, placement.statements);
      const Times times = move.stage.first < move.host.first
                              ? producerTimes(flow, schedule, move, warmsUp(placement, move))
                              : consumerTimes(flow, schedule, move);
      if (std::ranges::all_of(times.placed, [](const auto &entry) { return entry.second.is_empty(); })) continue;
      attach(move, times);
      return true;
    }
    return false;
  }

  /// A chain of stages starts early, or else the rings of its first stages would have to hold the whole halo.
  bool warmsUp(const Placement &placement, const Move &move) const {
    const Loop &loop = schedule.loops[move.path.back()];
    if (move.scope >= count(move.path) || loop.width > 1 || loop.unrolled || loop.concurrency()) return false;
    return std::ranges::any_of(schedule.placements, [&](const Placement &other) {
      if (other.statements == placement.statements || other.host.name != placement.host.name) return false;
      return std::ranges::any_of(flow.flows, [&](const Flow &each) {
        return (contains(other.statements, each.writer) && contains(placement.statements, each.reader)) ||
               (contains(placement.statements, each.writer) && contains(other.statements, each.reader));
      });
    });
  }

  void attach(const Move &move, const Times &times) {
    const bool producer = move.stage.first < move.host.first;
    const int shared = schedule.counterCount(schedule.leaves[move.stage.first], move.common);
    std::vector<Leaf> placed, staying;
    std::map<int, int> copyOf;
    for (int index = move.stage.first; index < move.stage.last; index++) {
      Leaf leaf = schedule.leaves[index];
      Leaf inside{
          leaf.statement, move.path,
          concat(times.placed.at(leaf.statement), keepOut(leaf.counters, shared, rankOut(leaf.counters) - shared))};
      for (int level = move.common; level < count(leaf.loops); level++) {
        if (!copyOf.contains(leaf.loops[level])) {
          Loop copy = schedule.loops[leaf.loops[level]];
          if (copy.hasInheritedThreads()) copy.parallel.reset();
          copyOf[leaf.loops[level]] = schedule.addLoop(copy);
        }
        inside.loops.push_back(copyOf[leaf.loops[level]]);
      }
      if (producer && move.scope > move.common && !times.placed.at(leaf.statement).is_single_valued())
        inside.scope = move.path[move.scope - 1];
      leaf.counters = leaf.counters.intersect_domain(times.staying.at(leaf.statement));
      if (!inside.counters.is_empty()) placed.push_back(inside);
      if (!leaf.counters.is_empty()) staying.push_back(leaf);
    }
    settle(move, placed, staying);

    std::vector<Leaf> &leaves = schedule.leaves;
    int stayingAt = move.stage.first;
    if (times.stayingRunsLast)
      for (const Span node : schedule.children({0, count(leaves)}, move.common))
        if (node.first <= move.host.first) stayingAt = node.last;
    std::vector<Leaf> result;
    for (int index = 0; index <= count(leaves); index++) {
      if (!producer && index == move.host.last) result.insert(result.end(), placed.begin(), placed.end());
      if (index == stayingAt) result.insert(result.end(), staying.begin(), staying.end());
      if (producer && index == move.host.first) result.insert(result.end(), placed.begin(), placed.end());
      if (index < count(leaves) && (index < move.stage.first || index >= move.stage.last))
        result.push_back(leaves[index]);
    }
    leaves = result;
  }

  /// The tiles of the placed part start anew in each iteration of the host.
  void settle(const Move &move, std::vector<Leaf> &placed, std::vector<Leaf> &staying) {
    std::vector<int> positions;
    for (const int loop : move.path)
      for (int part = 0; part < schedule.loops[loop].width && !schedule.loops[loop].isCut(); part++)
        positions.push_back(schedule.positionOf(schedule.leaves[move.host.first], loop) + part);
    for (std::vector<Leaf> *part : {&placed, &staying}) {
      std::vector<Leaf *> leaves;
      for (Leaf &leaf : *part) leaves.push_back(&leaf);
      settleOrigins(schedule.origins, leaves, part == &placed ? positions : std::vector<int>{});
    }
    for (int index = move.stage.first; index < move.stage.last; index++)
      for (TileOrigin &origin : schedule.origins) origin.counter.erase(schedule.leaves[index].statement);
  }

  /// The deepest loop that a fused stage shares with a reader, if its values are needed in other lifetimes than their
  /// own.
  int crossingHost(const FusedStage &stage, Span span) const {
    const std::vector<int> &own = schedule.leaves[span.first].loops;
    int host = commonDepth(own, schedule.leaves[span.last - 1].loops);
    std::vector<LeafPairs> reads;
    for (int a = span.first; a < span.last; a++)
      for (int b = span.last; b < count(schedule.leaves); b++) {
        const int shared = commonDepth(own, schedule.leaves[b].loops);
        const isl::map values = flow.valueFlow(schedule.leaves[a].statement, schedule.leaves[b].statement);
        if (shared <= stage.depth || values.is_empty()) continue;
        host = std::min(host, shared);
        reads.push_back(pairsOf(schedule, a, b, values));
      }
    const std::vector<int> path(own.begin(), own.begin() + host);
    const int scope = reads.empty() ? 0 : scopeIn(path, stage.statements);
    for (int level = stage.depth; level < scope; level++)
      for (const LeafPairs &pairs : reads)
        if ((scopingOf(stage.statements) || schedule.loops[path[level]].concurrency()) &&
            !carriedAt(schedule, pairs, level).is_empty())
          return path.back();
    return -1;
  }

  /// The leaves of a stage in the loops that `fuse` made, one for each statement. Its peeled iterations come later.
  std::optional<Span> fusedLeaves(const FusedStage &stage) const {
    const Span all = leavesOf(stage.statements);
    Span span{all.first, all.first};
    while (span.last < all.last && contains(stage.statements, schedule.leaves[span.last].statement)) span.last++;
    const bool isPlaced = std::ranges::any_of(schedule.placements, [&](const Placement &placement) {
      return contains(placement.statements, stage.statements.front());
    });
    if (span.last - span.first != count(stage.statements) || (isPlaced && span.last < all.last) ||
        commonDepth(schedule.leaves[span.first].loops, flow.region.statements[stage.statements.front()].loops) <
            stage.depth)
      return std::nullopt;
    return span;
  }

  /// Takes a stage out of the loop `fused`, and puts it before that with the loops that it had in the source.
  void unfuse(const FusedStage &stage, int fused) {
    std::map<int, int> copyOf;
    std::vector<Leaf> taken;
    for (const int statement : stage.statements) {
      std::optional<isl::set> instances;
      for (const Leaf &leaf : schedule.leaves)
        if (leaf.statement == statement) include(instances, leaf.counters.domain());
      const int innermost = std::ranges::find(schedule.leaves, statement, &Leaf::statement)->loops.back();
      Leaf &plain = taken.emplace_back(
          Leaf{statement, flow.region.statements[statement].loops, instances.value().coalesce().identity()});
      for (int level = stage.depth; level < count(plain.loops); level++) {
        const SourceLoop &original = flow.region.loops[plain.loops[level]];
        Loop copy{.name = original.name, .width = original.width};
        if (level + 1 == count(plain.loops)) copy.vector = schedule.loops[innermost].vector;
        plain.loops[level] = copyOf.try_emplace(plain.loops[level], schedule.addLoop(copy)).first->second;
      }
    }
    std::erase_if(schedule.leaves, [&](const Leaf &leaf) { return contains(stage.statements, leaf.statement); });
    schedule.leaves.insert(schedule.leaves.begin() + schedule.leavesOf(fused).first, taken.begin(), taken.end());
  }

  bool feeds(const FusedStage &stage, const std::vector<FusedStage> &readers) const {
    return std::ranges::any_of(flow.flows, [&](const Flow &each) {
      return contains(stage.statements, each.writer) && std::ranges::any_of(readers, [&](const FusedStage &reader) {
               return stage.statements.back() < reader.statements.front() && contains(reader.statements, each.reader);
             });
    });
  }

  /// A fused stage whose values two threads need, or two iterations of its `store_at` loop, is placed as a producer. So
  /// are those in the same loop that feed it. Removes from `fused` the stages that it has dealt with.
  void recomputeLastIfShared(std::vector<FusedStage> &fused) {
    std::vector<FusedStage> moving{fused.back()}; // The last in the source comes first.
    fused.pop_back();
    const std::optional<Span> span = fusedLeaves(moving[0]);
    const int host = span ? crossingHost(moving[0], *span) : -1;
    if (host < 0) return;
    const int outermost = schedule.leaves[span.value().first].loops[moving[0].depth];
    for (int index = count(fused) - 1; index >= 0; index--) {
      const std::optional<Span> own = fusedLeaves(fused[index]);
      if (!own || fused[index].depth != moving[0].depth || !contains(schedule.leaves[own->first].loops, outermost) ||
          fused[index].statements.back() >= moving.back().statements.front() || !feeds(fused[index], moving))
        continue;
      moving.push_back(fused[index]);
      fused.erase(fused.begin() + index);
    }
    for (const FusedStage &stage : moving | std::views::reverse) unfuse(stage, outermost);
    for (const FusedStage &stage : moving) {
      Move move = moveInto(host, leavesOf(stage.statements));
      move.scope = scopeIn(move.path, stage.statements);
      attach(move, producerTimes(flow, schedule, move, false));
    }
  }

  const Dataflow &flow;
  Schedule &schedule;
  std::vector<Placement> pending;
};

} // namespace

void placeStages(const Dataflow &flow, Schedule &schedule) { Placer(flow, schedule).run(); }

} // namespace loopweave
