// cache(b, ko), around `for jo, k, ji: ... b[k][16 * jo + ji]`, gives the panel `b_cache[jo][k][ji]`. Where the loops
// inside do not name each element once, as in a stencil, the copy is the box around the elements.
#include "analysis/dependence/Order.h"
#include "transforms/lower/Lower.h"
#include "transforms/lower/Shape.h"

namespace loopweave {
namespace {

struct CachedAccess {
  int leaf = -1, access = -1;
  isl::map cells; ///< `{ [point] -> [element] }`
};

class Cacher {
public:
  Cacher(const Dataflow &flow, Plan &plan, int variable, int loop, const Directive &directive,
         std::map<int, isl::map> &layouts)
      : flow(flow), region(flow.region), plan(plan), variable(variable), self(region.variables[variable]), loop(loop),
        directive(directive), layouts(layouts), span(plan.leavesOf(loop)), depth(plan.depthOf(loop) + 1),
        outer(plan.counterCount(plan.leaves[span.first], depth)), elementRank(count(self.axes)),
        existing(existingElements(self)) {}

  /// Makes a copy for accesses that have none yet. Those of leaves and buffers made since `before` are its own. Returns
  /// whether there were any.
  bool run(const Plan &before) {
    collect(before);
    const auto isDone = [&](const CachedAccess &touch) { return routeOf(touch).buffer >= count(before.buffers); };
    if (std::ranges::all_of(touches, isDone)) return false;
    standOnPrivateBuffer();
    keepReusedPart();
    std::erase_if(touches, isDone);
    if (touches.empty()) return false;
    keepOnePanel();
    for (const CachedAccess &touch : touches) {
      checkCertain(touch);
      if (self.fieldRank > 0 && accessOf(touch).isWrite) checkMembers(touch);
    }

    Buffer buffer{.kind = Buffer::Kind::Cache, .variable = variable, .scope = loop, .axes = {}};
    buffer.sourceAxes = layOutByLoops() ? std::vector(byLoops.size(), -1) : layOutByAxes();
    const int index = count(plan.buffers), under = routeOf(touches[0]).buffer;
    LeafCells used;
    std::optional<isl::map> all, written; // { [scope] -> [element] }
    for (const CachedAccess &touch : touches) {
      const Leaf &leaf = plan.leaves[touch.leaf];
      const isl::map place = concat(slice(rankIn(touch.cells), rankIn(leaf.counters), outer), touch.cells);
      Route &route = routeOf(touch);
      route.buffer = index;
      route.cells =
          byLoops.empty() ? place.apply_range(layout) : loopCounters(leaf).intersect_domain(touch.cells.domain());
      addCells(plan, touch.leaf, *route.cells, used);
      include(all, unflatten(place.range(), outer));
      if (accessOf(touch).isWrite) include(written, unflatten(place.range(), outer));
    }
    if (!fitBox(plan, used, buffer))
      refuse("cannot tell which elements of " + self.name + " are touched", accessOf(touches[0]).location, "here");
    foldRings(plan, used, {}, buffer);
    checkLanes(region, plan, buffer);
    plan.buffers.push_back(buffer);
    layouts.emplace(index, layout);

    const std::optional<Leaf> fill =
        readsFromOutside() ? std::optional(copyLeaf(all.value().coalesce(), under, index)) : std::nullopt;
    if (written) plan.leaves.insert(plan.leaves.begin() + span.last, copyLeaf(written->coalesce(), index, under));
    if (fill) plan.leaves.insert(plan.leaves.begin() + span.first, *fill);
    return true;
  }

private:
  [[noreturn]] void refuse(const std::string &reason, const Location &location, const std::string &note) const {
    throw Refusal(directive.location, directive.spelling() + " " + reason, {{location, note}});
  }
  const Access &accessOf(const CachedAccess &touch) const {
    return plan.statementOf(region, plan.leaves[touch.leaf]).accesses[touch.access];
  }
  Route &routeOf(const CachedAccess &touch) const { return plan.leaves[touch.leaf].routes[touch.access]; }

  void collect(const Plan &before) {
    for (int leaf = span.first; leaf < span.last; leaf++) {
      if (plan.leaves[leaf].statement >= count(region.statements) + count(before.copies)) continue;
      const Statement &statement = plan.statementOf(region, plan.leaves[leaf]);
      if (!statement.effects.empty())
        refuse("would hide its copy from " + statement.effects[0].description, statement.effects[0].location, "here");
      for (int index = 0; index < count(statement.accesses); index++) {
        const Access &access = statement.accesses[index];
        if (access.variable != variable) continue;
        CachedAccess touch{leaf, index,
                           instanceOf(plan.leaves[leaf]).apply_range(keepOut(access.cells, 0, elementRank))};
        if (routeOf(touch).buffer < count(before.buffers)) check(access, routeOf(touch));
        if (!access.certain && existing) touch.cells = touch.cells.intersect_range(*existing);
        if (!touch.cells.is_empty()) touches.push_back(touch);
      }
    }
  }

  /// If the variable already lives in a buffer that outlasts the loop, the cells of that are the elements to copy.
  void standOnPrivateBuffer() {
    const auto isPrivate = [&](const Buffer &buffer) {
      return buffer.variable == variable && buffer.kind == Buffer::Kind::Private;
    };
    if (std::ranges::none_of(plan.buffers, isPrivate)) return;
    const int home = routeOf(touches[0]).buffer;
    for (CachedAccess &touch : touches) {
      const Route &route = routeOf(touch);
      if (route.buffer < 0 && home < 0) continue;
      if (route.buffer != home || !isPrivate(plan.buffers[home]) || plan.scopeDepth(plan.buffers[home]) >= depth ||
          plan.buffers[home].pointsOf >= 0 || route.outside || self.fieldRank > 0 || !accessOf(touch).certain ||
          !route.cells.value().is_single_valued())
        refuse("comes to nothing: " + self.name + " already lives in a buffer of its own", accessOf(touch).location,
               "here");
      touch.cells = *route.cells;
    }
    if (home < 0) return;
    elementRank = rankOut(touches[0].cells);
    layouts.insert_or_assign(home, universe(elementRank).identity());
  }

  /// In a factorization the operands lie in the array that is written, apart from the results. Of such parts, only one
  /// that the next loop uses again and again gets a copy: a panel, or a tile of sums.
  void keepReusedPart() {
    const auto stores = [&](const CachedAccess &touch) { return accessOf(touch).isWrite; };
    const Span nest = plan.leavesOf(plan.leaves[span.first].loops.front());
    if (std::ranges::none_of(interval(nest.first, nest.last), [&](int leaf) {
          return plan.leaves[leaf].statement < count(region.statements) &&
                 writes(region.statements[plan.leaves[leaf].statement], variable);
        }))
      return;
    std::vector<CachedAccess> reused, others;
    for (const CachedAccess &touch : touches) (movesAlongNextLoop(touch) ? others : reused).push_back(touch);
    if (reused.empty()) return;
    for (const CachedAccess &a : reused)
      for (const CachedAccess &b : others)
        if (stores(a) || stores(b) ? !placesOf(a).is_disjoint(placesOf(b)) : areNear(a, b)) return;
    touches = reused;
  }

  bool movesAlongNextLoop(const CachedAccess &touch) const {
    const Leaf &leaf = plan.leaves[touch.leaf];
    if (count(leaf.loops) == depth || plan.loops[leaf.loops[depth]].width > 1) return true;
    std::vector<int> others = interval(rankIn(leaf.counters), rankIn(touch.cells));
    std::erase(others, rankIn(leaf.counters) + outer);
    return !touch.cells.apply_domain(selection(rankIn(touch.cells), others)).is_single_valued();
  }

  /// An array that is only read gets a copy for each part that lies arbitrarily far from the others, as the two
  /// operands of a matrix times its own transpose do.
  void keepOnePanel() {
    if (std::ranges::any_of(touches, [&](const CachedAccess &touch) { return accessOf(touch).isWrite; })) return;
    const CachedAccess first = touches[0];
    std::erase_if(touches, [&](const CachedAccess &touch) {
      if (routeOf(touch).buffer != routeOf(first).buffer) return true;
      return !areNear(first, touch);
    });
  }

  /// Not known to lie arbitrarily far apart at one point.
  bool areNear(const CachedAccess &a, const CachedAccess &b) const {
    if (a.leaf != b.leaf || !a.cells.is_single_valued() || !b.cells.is_single_valued()) return true;
    const isl::set gaps = a.cells.reverse().apply_range(b.cells).deltas();
    return gaps.is_empty() || std::ranges::all_of(interval(0, elementRank), [&](int axis) {
             return ceilingOf(gaps, axis) && ceilingOf(call(isl_set_neg, gaps), axis);
           });
  }

  /// `{ [scope, element] }`
  isl::set placesOf(const CachedAccess &touch) const {
    return concat(slice(rankIn(touch.cells), rankIn(plan.leaves[touch.leaf].counters), outer), touch.cells).range();
  }

  /// An access that depends on data can use the copy if its elements are known to exist. A store must not be the only
  /// kind, or the array may be one that cannot be written.
  void checkCertain(const CachedAccess &touch) const {
    const Access &access = accessOf(touch);
    if (access.certain || (!access.isWrite && existing)) return;
    isl::set unsure = placesOf(touch);
    bool stores = false;
    for (const CachedAccess &other : touches) {
      if (!accessOf(other).certain) continue;
      unsure = unsure.subtract(placesOf(other));
      stores |= accessOf(other).isWrite;
    }
    if (!unsure.is_empty() || (access.isWrite && !stores))
      refuse("would copy elements of " + self.name + " that the loops may never touch", access.location,
             "whether and where this runs depends on data");
  }

  /// Whole structs are copied back, so no other thread may be at work on another member of one.
  void checkMembers(const CachedAccess &store) const {
    const Leaf &own = plan.leaves[store.leaf];
    const auto elementsOf = [&](const Leaf &leaf, const Access &access) {
      return keepOut(access.cells, 0, elementRank).apply_domain(leaf.counters);
    };
    for (int level = 0; level < depth; level++) {
      if (!plan.loops[own.loops[level]].concurrency()) continue;
      const Span around = plan.leavesOf(own.loops[level]);
      for (int other = around.first; other < around.last; other++)
        for (const Access &access : plan.statementOf(region, plan.leaves[other]).accesses)
          if (access.variable == variable &&
              !carriedAt(
                   plan,
                   {store.leaf, other,
                    elementsOf(own, accessOf(store)).apply_range(elementsOf(plan.leaves[other], access).reverse())},
                   level)
                   .is_empty())
            refuse("would copy back members of " + self.name + " that another thread uses", access.location, "here");
    }
  }

  void check(const Access &access, const Route &route) const {
    if (route.buffer >= 0 && plan.buffers[route.buffer].kind == Buffer::Kind::Cache &&
        plan.buffers[route.buffer].scope == loop)
      refuse("asks for a second copy of " + self.name, access.location, "here");
    if (access.site < 0 || !self.isPlain)
      refuse("cannot turn " + access.spelling + " to a copy", access.location,
             "write the access out in the loop, as a whole element");
    for (const int accumulator : route.accumulators)
      if (plan.depthOf(plan.buffers[accumulator].scope) < depth || !plan.buffers[accumulator].isScalar())
        refuse("cannot copy " + self.name + ", which threads are summing into", access.location, "here");
  }

  /// `{ [point] -> [counters of the loops that lay out the copy] }`
  isl::map loopCounters(const Leaf &leaf) const {
    std::vector<int> positions;
    for (const int wanted : byLoops)
      for (int level = depth; level < count(leaf.loops); level++)
        if (plan.loops[leaf.loops[level]].family == plan.loops[wanted].family)
          positions.push_back(rankIn(leaf.counters) + plan.counterCount(leaf, level));
    return selection(rankIn(leaf.counters) + rankOut(leaf.counters), positions);
  }

  /// `{ [scope, element] -> [counters] }` over all the accesses, if each has those loops and they tell its element.
  std::optional<isl::map> layoutByLoops() const {
    std::optional<isl::map> all;
    for (const CachedAccess &touch : touches) {
      const Leaf &leaf = plan.leaves[touch.leaf];
      const isl::map counters = loopCounters(leaf);
      if (rankOut(counters) != count(byLoops)) return std::nullopt;
      include(
          all,
          concat(slice(rankIn(counters), rankIn(leaf.counters), outer), touch.cells).reverse().apply_range(counters));
    }
    const isl::map placed = concat(slice(outer + elementRank, 0, outer), all.value().coalesce());
    return placed.is_injective() ? std::optional(all->coalesce()) : std::nullopt;
  }

  /// The layout suits the access that runs most often.
  const CachedAccess *deepestTouch() const {
    return &*std::ranges::max_element(touches, {}, [&](const CachedAccess &touch) {
      return std::pair(plan.leaves[touch.leaf].loops.size(), rankIn(plan.leaves[touch.leaf].counters));
    });
  }

  bool layOutByLoops() {
    const CachedAccess *deepest = deepestTouch();
    const std::vector<int> &path = plan.leaves[deepest->leaf].loops;
    if (std::ranges::any_of(path, [&](int each) { return plan.loops[each].width > 1; })) return false;
    // A loop that the element does not depend on has no part in the layout.
    const Leaf &leaf = plan.leaves[deepest->leaf];
    const isl::map elements = keepIn(deepest->cells, rankIn(leaf.counters), rankOut(leaf.counters));
    std::vector<int> kept = interval(0, rankIn(elements));
    for (int level = depth; level < count(path); level++) {
      std::vector<int> fewer = kept;
      std::erase(fewer, level);
      if (elements.apply_domain(selection(rankIn(elements), fewer)).is_single_valued())
        kept = fewer;
      else
        byLoops.push_back(path[level]);
    }
    // In a GPU block the threads go along the rows, so that they do not meet in one bank of its memory.
    if (std::ranges::any_of(path.begin() + depth, path.end(), [&](int each) { return plan.loops[each].onDevice(); }))
      std::ranges::sort(byLoops, {}, [&](int each) {
        return std::pair(plan.loops[each].onDevice() || plan.loops[each].unrolled, indexOf(path, each));
      });
    const std::optional<isl::map> found = byLoops.empty() ? std::nullopt : layoutByLoops();
    if (found && found->is_single_valued())
      layout = *found;
    else
      byLoops.clear();
    return !byLoops.empty();
  }

  /// The deepest counter of an access on which one axis of its element depends.
  int innermostCounter(const CachedAccess &touch, int axis) const {
    const isl::map &counters = plan.leaves[touch.leaf].counters;
    const isl::map values = keepOut(keepIn(touch.cells, rankIn(counters), rankOut(counters)), axis, 1);
    int needed = rankIn(values);
    while (needed > outer && keepIn(values, 0, needed - 1).is_single_valued()) needed--;
    return needed;
  }

  std::vector<int> layOutByAxes() {
    std::vector<int> order = interval(0, elementRank);
    std::ranges::sort(order, {}, [&](int axis) { return std::pair(innermostCounter(*deepestTouch(), axis), axis); });
    layout = slice(outer + elementRank, outer, elementRank).apply_range(selection(elementRank, order));
    return order;
  }

  bool readsFromOutside() const {
    if (self.fieldRank > 0) return true;
    for (const CachedAccess &touch : touches) {
      const Leaf &reader = plan.leaves[touch.leaf];
      if (reader.statement >= count(region.statements) || flow.webOf(reader.statement, variable) < 0 ||
          !flow.liveIn(reader.statement, touch.access).is_empty())
        return true;
      for (const Flow &each : flow.flows) {
        if (each.reader != reader.statement || each.access != touch.access) continue;
        isl::map wanted = each.seen.reverse().apply_range(keepOut(reader.counters, 0, outer));
        for (int leaf = span.first; leaf < span.last; leaf++)
          if (plan.leaves[leaf].statement == each.writer)
            wanted = wanted.subtract(keepOut(plan.leaves[leaf].counters, 0, outer));
        if (!wanted.is_empty() || accessOf(touch).reduction != Reduction::None) return true;
      }
    }
    return false;
  }

  /// The loops of a copy walk the user's array in its own order. Returns their positions in the layout.
  std::vector<int> copyOrder() const {
    std::vector<int> order = interval(0, rankOut(layout));
    const isl::map elements =
        unflatten(flatten(concat(slice(outer + elementRank, 0, outer), layout).reverse()), outer + count(order));
    const auto firstAxis = [&](int position) {
      std::vector<int> others = interval(0, rankIn(elements));
      std::erase(others, outer + position);
      int axis = 0;
      while (axis + 1 < elementRank &&
             keepOut(elements, outer + axis, 1).apply_domain(selection(rankIn(elements), others)).is_single_valued())
        axis++;
      return std::pair(axis, position);
    };
    std::map<int, std::pair<int, int>> keys;
    for (const int position : order) keys[position] = firstAxis(position);
    std::ranges::sort(order, {}, [&](int position) { return keys[position]; });
    return order;
  }

  Leaf copyLeaf(const isl::map &elements, int from, int to) {
    const std::vector<int> &path = plan.leaves[span.first].loops;
    const std::vector<int> order = copyOrder();
    // { [scope, element] -> [element, scope, the copy's counters] }
    const isl::set places = flatten(elements);
    const isl::map points = concat(concat(slice(rank(places), outer, elementRank), slice(rank(places), 0, outer)),
                                   layout.apply_range(selection(count(order), order)));
    Leaf leaf{count(region.statements) + count(plan.copies),
              {path.begin(), path.begin() + depth},
              unflatten(places.apply(points), elementRank).coalesce()};

    const Loop *threads = nullptr;
    for (int index = span.first; index < span.last; index++)
      for (int level = depth; level < count(plan.leaves[index].loops); level++)
        if (const Loop &inner = plan.loops[plan.leaves[index].loops[level]]; inner.parallel) threads = &inner;
    std::vector<Loop> loops;
    for (const int position : order) {
      Loop &copy = loops.emplace_back(Loop{.name = self.name + "_" + std::to_string(loops.size())});
      if (byLoops.empty()) continue;
      const Loop &model = plan.loops[byLoops[position]];
      copy = {.name = model.name,
              .family = model.family,
              .tileSize = model.tileSize,
              .tileFamily = model.tileFamily,
              .unrolled = model.unrolled};
    }
    if (!loops.empty() && !loops.back().unrolled) loops.back().vector = directive;
    // Each thread of a team around the region has a copy of its own to fill.
    if (!loops.empty() && threads && !(threads->inherited && threads->inherited->orphaned))
      loops.front().takeThreadsOf(*threads), loops.front().isDynamic = false, loops.front().unrolled.reset();
    for (const Loop &copy : loops) leaf.loops.push_back(plan.addLoop(copy));

    Statement statement;
    statement.domain = elements.range();
    statement.code.text = {{"", 1}, {" = "}, {"", 0}, {";"}};
    for (const int buffer : {from, to}) {
      const isl::map cells = call(isl_map_add_dims, statement.domain.identity(), isl_dim_out, self.fieldRank);
      statement.accesses.push_back(
          {variable, buffer == to, {}, self.name, cells, cells, true, {}, count(statement.accesses)});
      Route &route = leaf.routes.emplace_back(Route{buffer});
      if (buffer < 0) continue;
      const isl::map &known = layouts.at(buffer);
      const int all = elementRank + rankOut(leaf.counters);
      route.cells =
          buffer == count(plan.buffers) - 1
              ? slice(all, elementRank + outer, count(order)).apply_range(selection(count(order), order).reverse())
              : concat(slice(all, elementRank, rankIn(known) - elementRank), slice(all, 0, elementRank))
                    .apply_range(known);
      route.cells = route.cells->intersect_domain(leaf.points());
    }
    plan.copies.push_back(statement);
    return leaf;
  }

  const Dataflow &flow;
  const Region &region;
  Plan &plan;
  const int variable;
  const Variable &self;
  const int loop;
  const Directive &directive;
  std::map<int, isl::map> &layouts; ///< Of the caches made so far, by buffer.
  const Span span;
  const int depth, outer;
  int elementRank;
  const std::optional<isl::set> existing;
  std::vector<CachedAccess> touches;
  std::vector<int> byLoops; ///< The loops whose counters are the cells of the copy; none if the element's axes are.
  isl::map layout;          ///< `{ [scope, element] -> [cell] }`
};

} // namespace

void addCaches(const Dataflow &flow, const Schedule &schedule, Plan &plan) {
  // Outer copies come first, so that inner ones are filled from them.
  std::set<std::tuple<int, int, int>> wanted;
  for (int index = 0; index < count(schedule.cachings); index++)
    for (const int loop : resolve(plan, schedule.cachings[index].loop, schedule.cachings[index].directive))
      wanted.emplace(plan.depthOf(loop), index, loop);
  std::map<int, isl::map> layouts;
  std::set<int> done;
  for (const auto &[depth, index, loop] : wanted)
    for (const int variable : schedule.cachings[index].variables)
      for (const Plan before = plan;
           Cacher(flow, plan, variable, loop, schedule.cachings[index].directive, layouts).run(before);)
        done.insert(index);
  for (int index = 0; index < count(schedule.cachings); index++)
    if (const Directive &directive = schedule.cachings[index].directive; !done.contains(index))
      throw Refusal(directive.location, directive.spelling() + " comes to nothing: that loop does not touch " +
                                            directive.arguments[0].text);
}

} // namespace loopweave
