// A Schedule with nothing left open: stages are placed, and each access knows its storage.
#pragma once

#include "analysis/model/Schedule.h"

namespace loopweave {

/// One coordinate of a buffer's cells. A cell's index is `cell - origin`, modulo `size` in a ring.
struct BufferAxis {
  isl::pw_aff origin; ///< `{ [counters of the scope] -> value }`
  isl::pw_aff size;   ///< Of the parameters.
  bool ring = false;
  /// For a ring that has room for a whole tile of run-time size: that cut loop, and the least cell that a tile uses,
  /// counted from its first point. The index then needs no remainder.
  std::optional<std::pair<int, std::int64_t>> tileBase = {};
};

struct Buffer {
  enum class Kind : std::uint8_t {
    Private,     ///< Holds a temporary, a private or expanded scalar, or what is recomputed.
    Cache,       ///< Filled and emptied by leaves that copy.
    Accumulator, ///< The partial results of the threads or lanes of `scope`.
  };
  Kind kind = Kind::Private;
  int variable = -1;
  int scope = -1; ///< It lives for one iteration of this loop, or for the region. An accumulator, for the whole loop.
  std::vector<BufferAxis> axes;
  int pointsOf = -1; ///< A cut loop: each point of its tile has a copy, which makes one more, outermost axis.
  Reduction reduction = Reduction::None;
  bool recomputed = false;
  /// For a cache, the axis of the variable that each of its own stands for, or -1. In another buffer the variable's
  /// axes come last, in their order.
  std::vector<int> sourceAxes = {};
  bool padded = false; ///< Padded loops use it, so any other loop that stores a partial row repeats its last element.
  /// For partial results in structs: the type of the members that are updated. The whole struct is cleared and handed
  /// in as an array of those, where a value that is still the identity changes nothing.
  std::optional<ElementType> member = {};

  bool isScalar() const {
    return !member && std::ranges::all_of(axes, [](const BufferAxis &axis) { return constantOf(axis.size) == 1; });
  }
};

struct Plan : LoopTree {
  std::vector<Buffer> buffers;
  /// The statements that fill and empty caches. They are numbered after the Region's; an instance is a cell.
  std::vector<Statement> copies;

  const Statement &statementOf(const Region &region, const Leaf &leaf) const {
    const int own = leaf.statement - count(region.statements);
    return own < 0 ? region.statements[leaf.statement] : copies[own];
  }
  /// The loops that one lifetime of a buffer lies in.
  int scopeDepth(const Buffer &buffer) const {
    return buffer.scope < 0 ? 0 : depthOf(buffer.scope) + (buffer.kind == Buffer::Kind::Accumulator ? 0 : 1);
  }
};

/// `{ [point] -> [instance] }` and `{ [point] -> [counters] }`
inline isl::map instanceOf(const Leaf &leaf) {
  const isl::set points = leaf.points();
  return slice(rank(points), 0, rankIn(leaf.counters)).intersect_domain(points);
}
inline isl::map countersOf(const Leaf &leaf) {
  const isl::set points = leaf.points();
  return slice(rank(points), rankIn(leaf.counters), rankOut(leaf.counters)).intersect_domain(points);
}

/// `{ [counters] -> [those that name one lifetime of a buffer] }`. The point in a cut loop does not, unless each point
/// has a copy.
inline isl::map lifetimeOf(const Plan &plan, const Buffer &buffer, const Leaf &leaf) {
  std::vector<int> positions;
  for (int level = 0; level < plan.scopeDepth(buffer); level++) {
    const Loop &loop = plan.loops[leaf.loops[level]];
    if (loop.isCut() && leaf.loops[level] != buffer.pointsOf) continue;
    for (int part = 0; part < loop.width; part++) positions.push_back(plan.counterCount(leaf, level) + part);
  }
  return selection(rankOut(leaf.counters), positions);
}

/// Turns `{ [point] -> [cell] }` into `{ [point] -> [cell - origin] }`.
inline isl::map indicesIn(const Plan &plan, const Buffer &buffer, const Leaf &leaf, const isl::map &cells) {
  const int counters = plan.counterCount(leaf, plan.scopeDepth(buffer));
  std::vector<isl::pw_aff> origins;
  origins.reserve(buffer.axes.size());
  for (const BufferAxis &axis : buffer.axes) origins.push_back(axis.origin.neg());
  const isl::map scope = slice(rankIn(cells), rankIn(leaf.counters), counters);
  return addOutputs(keepOut(cells, 0, count(origins)), scope.apply_range(tupleOf(counters, origins)));
}

} // namespace loopweave
