// A vector loop of unknown length keeps a register tile in memory, and runs mostly scalar. If all that differs from
// lane to lane lies in rows of buffers that have room for a whole tile, a partial tile can run whole too:
//
//   for ji < rest: c_cache[ji] = c[...];   for ji from rest to 16: c_cache[ji] = c_cache[ji - 1];
//   for k, for ji < 16: c_cache[ji] += a[k] * b_cache[k][ji];
//
// The spare lanes then compute what the last real one does, and nothing reads their results.
#include "transforms/lower/Lower.h"
#include "transforms/prepare/Pieces.h"

namespace loopweave {
namespace {

class Padder {
public:
  Padder(const Region &region, Plan &plan) : region(region), plan(plan) {}

  void run() {
    for (const int loop : plan.liveLoops()) {
      const Span span = plan.leavesOf(loop);
      std::set<int> buffers;
      if (!plan.loops[loop].vector || !std::ranges::all_of(interval(span.first, span.last), [&](int leaf) {
            return plan.leaves[leaf].loops.back() == loop && staysInBuffers(plan.leaves[leaf], buffers) &&
                   lanesOf(plan.leaves[leaf]).is_equal(lanesOf(plan.leaves[span.first]));
          }))
        continue;
      if (!std::ranges::all_of(buffers, [&](int buffer) { return storesWholeRows(buffer); })) continue;
      plan.loops[loop].padded = true;
      for (const int buffer : buffers) plan.buffers[buffer].padded = true;
    }
  }

private:
  /// `{ [the other counters] -> [lane] }`
  static isl::map lanesOf(const Leaf &leaf) { return unflatten(leaf.counters.range(), rankOut(leaf.counters) - 1); }

  bool endsInLanes(const Leaf &leaf) const {
    if (leaf.loops.empty() || rankOut(leaf.counters) != count(leaf.loops)) return false;
    const Loop &loop = plan.loops[leaf.loops.back()];
    return loop.vector && !loop.parallel && !loop.unrolled && loop.tileSize > 1 && loop.tileSize <= ShortLoop;
  }

  /// Whether `{ [point] -> [values] }` gives each lane the same.
  static bool isUniform(const Leaf &leaf, const isl::map &values) {
    return keepIn(values, rankIn(leaf.counters), rankOut(leaf.counters) - 1).is_single_valued();
  }

  /// `{ [point] -> [lifetime..., index...] }`
  isl::map placeOf(const Leaf &leaf, const Route &route) const {
    const Buffer &buffer = plan.buffers[route.buffer];
    return concat(keepOut(countersOf(leaf), 0, plan.scopeDepth(buffer)),
                  indicesIn(plan, buffer, leaf, route.cells.value()));
  }

  /// The lanes are the first cells of one row, and no access to the buffer touches a later cell of it.
  bool fillsRow(const Leaf &leaf, int access) const {
    const Route &route = leaf.routes[access];
    if (route.buffer < 0 || route.outside || route.owner || !route.accumulators.empty() || !endsInLanes(leaf) ||
        !plan.statementOf(region, leaf).accesses[access].certain)
      return false;
    const Buffer &buffer = plan.buffers[route.buffer];
    if (buffer.axes.empty() || std::ranges::any_of(buffer.axes, &BufferAxis::ring) ||
        plan.scopeDepth(buffer) >= count(leaf.loops) ||
        constantOf(buffer.axes.back().size) != plan.loops[leaf.loops.back()].tileSize)
      return false;
    const isl::map place = placeOf(leaf, route), lanes = lanesOf(leaf);
    const int last = rankOut(place) - 1;
    if (!keepOut(place, last, 1).is_equal(keepOut(countersOf(leaf), rankIn(lanes), 1)) ||
        !isUniform(leaf, keepOut(place, 0, last)))
      return false;
    std::optional<isl::set> used;
    for (const Leaf &other : plan.leaves)
      for (const Route &each : other.routes)
        if (each.buffer == route.buffer) include(used, placeOf(other, each).range());
    const isl::map upTo = call(isl_map_lex_ge, universe(1).space()).intersect_range(nonNegative(dimension(1, 0)));
    return keepIn(keepOut(place, 0, last), rankIn(leaf.counters), rankIn(lanes))
        .apply_range(unflatten(used.value().coalesce(), last))
        .apply_range(upTo)
        .is_subset(lanes);
  }

  /// Whether a spare lane could run the leaf. Adds the buffers whose rows it would use.
  bool staysInBuffers(const Leaf &leaf, std::set<int> &buffers) const {
    const Statement &statement = plan.statementOf(region, leaf);
    if (!endsInLanes(leaf) || !statement.inlined.empty() || !isPlainArithmetic(statement)) return false;
    for (int index = 0; index < count(statement.accesses); index++)
      if (const Access &access = statement.accesses[index]; !access.certain ||
                                                            !region.variables[access.variable].isFloating ||
                                                            (access.isWrite && leaf.routes[index].buffer < 0))
        return false;
    std::set<int> rows;
    for (int index = 0; index < count(statement.accesses); index++) {
      const Access &access = statement.accesses[index];
      if (!access.isWrite && isUniform(leaf, instanceOf(leaf).apply_range(access.cells)) &&
          isUniformInBuffer(leaf, index))
        continue;
      if (!fillsRow(leaf, index)) return false;
      rows.insert(access.site);
      buffers.insert(leaf.routes[index].buffer);
    }
    const std::set<std::string> names = namesUsed(statement.code, [&](int site) { return rows.contains(site); });
    return std::ranges::all_of(statement.code.counters, [&](const Counter &counter) {
      return !names.contains(counter.name) ||
             isUniform(leaf, instanceOf(leaf).apply_range(call(isl_map_from_pw_aff, counter.value)));
    });
  }

  bool isUniformInBuffer(const Leaf &leaf, int access) const {
    const Route &route = leaf.routes[access];
    return route.buffer < 0 || (!route.outside && isUniform(leaf, placeOf(leaf, route)));
  }

  /// Each store into the buffer is one whose loop can fill the rest of the row.
  bool storesWholeRows(int buffer) const {
    for (const Leaf &leaf : plan.leaves)
      for (int index = 0; index < count(leaf.routes); index++)
        if (leaf.routes[index].buffer == buffer && plan.statementOf(region, leaf).accesses[index].isWrite) {
          if (!fillsRow(leaf, index)) return false;
          const Span span = plan.leavesOf(leaf.loops.back());
          for (int other = span.first; other < span.last; other++)
            if (plan.leaves[other].loops != leaf.loops || !lanesOf(plan.leaves[other]).is_equal(lanesOf(leaf)))
              return false;
        }
    return true;
  }

  const Region &region;
  Plan &plan;
};

} // namespace

void padLanes(const Region &region, Plan &plan) { Padder(region, plan).run(); }

} // namespace loopweave
