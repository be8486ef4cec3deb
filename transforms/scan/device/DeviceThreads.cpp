#include "transforms/scan/device/DeviceThreads.h"

#include "transforms/ir/Visit.h"
#include "transforms/scan/context/Bounds.h"
#include "transforms/scan/device/DeviceLoops.h"
#include "transforms/scan/device/EarlyLoads.h"

#include <bit>

namespace loopweave::scan {
namespace {

using namespace ir;

/// That many values fit the registers of a thread and leave enough threads running.
constexpr std::int64_t MostLoads = 72;
/// More points for each thread gain nothing.
constexpr std::int64_t MostParts = 8;

Expr smallCounter(const std::string &name, std::int64_t end) { return intName(name, 0, end - 1); }

std::int64_t ceilingDivide(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

Context atPoint(const FlatLoop &loop, const Expr &index, const Context &at) {
  Context here = at;
  here.flat = {at.loopOf(loop.all, loop.depth).group, loop.counters, loop.run.start + index, index};
  return here;
}

/// Runs `share.body`, which has been built for `active` at `at`, for each point of the share.
Code overShare(ThreadShare share, const ActiveLeaves &active, int depth, const Context &at) {
  constexpr std::int64_t MostUnrolled = 32;
  const std::int64_t parts = share.part->high + 1;
  if (parts > MostUnrolled || at.versioned) return share.loop(share.body, share.exists, at.versioned ? 1 : MostParts);
  if (parts * loadsOfPoint(active, at) <= MostLoads) share.early = earlyLoads(active, depth, at);
  return codeOf(std::move(share));
}

/// Gives each thread of a grid several points.
class GridShare {
public:
  GridShare(const FlatLoop &loop, std::int64_t parts, const Context &at)
      : loop(loop), parts(parts), threads(at.kernel->threads), names(at.globals.taken),
        thread(name(names.claim("thread"))), share{smallCounter(names.claim("part"), parts)} {}

  /// Every n-th point of a stretch that its block takes.
  void dealByIndex(const std::vector<Definition> &counters) {
    walkAlong(loop.index, thread / threads * (threads * parts) + thread % threads, threads, loop.run.length);
    share.definitions.insert(share.definitions.end(), counters.begin(), counters.end());
    total = divideUp(loop.run.length, threads * parts) * threads;
  }

  /// A piece of a column.
  void dealByColumns() {
    constexpr std::int64_t LongRow = 256;
    const Box &box = loop.run.box;
    const int row = count(loop.counters) - 2;
    Box pieces = box;
    pieces.extents[row] = divideUp(box.extents[row], parts);
    pieces.lows[row] = 0;
    // Where long rows leave out a border, idle threads stand in for it, so that a warp stays within a cache line.
    if (const std::int64_t border = box.lows.back().literal().value_or(0);
        border > 0 && border < Warp && box.extents.back().literal().value_or(LongRow) >= LongRow) {
      const Expr end = box.extents.back() + border, column = name(loop.counters.back());
      pieces.lows.back() = 0;
      pieces.extents.back() = choose(less(end, LongRow), end, divideUp(end, Warp) * Warp);
      inRow = both(binary(column, Operator::GreaterEqual, border), less(column, end));
    }
    for (const Expr &extent : pieces.extents) total = total * extent;
    const std::vector<Expr> where = pieces.pointAt(thread);
    definitions = defineCounters(loop.counters, where);
    definitions.erase(definitions.begin() + row);
    walkAlong(loop.counters[row], where[row] * parts + box.lows[row], 1, box.extents[row] + box.lows[row]);
    std::vector<Expr> point;
    for (const std::string &counter : loop.counters) point.push_back(name(counter));
    share.definitions.push_back(defineConstant(loop.index, wideType(), box.indexOf(point)));
  }

  Spread spread(const Code &body, const Context &at) {
    share.body = body;
    return {{thread, wideType(), 0, total},
            overShare(share, loop.active, loop.depth, at).when(inRow).after(definitions),
            true};
  }

private:
  /// Makes `counter` go from `from` in steps, while it is below `end`.
  void walkAlong(const std::string &counter, const Expr &from, std::int64_t step, const Expr &end) {
    const Expr first = names.define(counter + "_first", from, definitions);
    share.definitions = defineCounters({counter}, {first + step * share.part});
    share.exists = less(name(counter), end);
    share.allExist = less(first + step * (parts - 1), end);
  }

  const FlatLoop &loop;
  const std::int64_t parts, threads;
  NameScope names;
  const Expr thread;
  ThreadShare share;
  std::vector<Definition> definitions;
  Expr total = 1, inRow;
};

Spread overGrid(const FlatLoop &loop, const Context &at) {
  const PointRun &run = loop.run;
  const Expr index = name(loop.index);
  const std::vector<Definition> counters = defineCounters(loop.counters, run.box.pointAt(run.start + index));
  const Context here = atPoint(loop, index, at);
  const Code body = loop.body(loop.active, here);
  const bool brief =
      std::ranges::all_of(loop.active, [&](const ActiveLeaf &live) { return isBrief(live, loop.depth, at); });
  const auto parts = static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::min(MostLoads / loadsOfPoint(loop.active, at), MostParts))));
  if (!brief || at.kernel->hasLanes || !at.loopOf(loop.all, loop.depth).gpuBlocks || parts < 2 ||
      run.length.literal().value_or(INT64_MAX) < at.kernel->threads * parts)
    return {{index, wideType(), 0, run.length}, body.after(counters)};

  GridShare share(loop, parts, at);
  const int row = count(loop.counters) - 2;
  if (!usesAny(body, loop.counters) || row < 0 || run.cut || run.box.extents.back().literal().value_or(Warp) < Warp ||
      run.box.extents[row].literal().value_or(parts) < parts)
    share.dealByIndex(counters);
  else
    share.dealByColumns();
  return share.spread(body, here);
}

/// The parameters for which a loop visits all of its box, if they are easily told.
std::optional<isl::set> whereFull(const FlatLoop &loop, const Context &at) {
  const isl::set &known = loop.knownOutside;
  const isl::set visited =
      uniteWithin(shadows(loop.all, at.positionOf(loop.all, loop.depth), count(loop.counters)), known);
  const isl::set full = known.subtract(loop.run.points.intersect_params(known).subtract(visited).params()).coalesce();
  if (loop.run.cut || full.is_empty() || full.n_basic_set() > known.n_basic_set() + 1 || full.involves_locals())
    return std::nullopt;
  return full;
}

/// The threads of a block stand in `groups` rows of `width`.
struct BlockLayout {
  std::int64_t width = 0, groups = 0;
  std::optional<int> firstAxis; ///< Set if a row of threads spans the loop's axes from this one on.
};

BlockLayout layOut(const PointRun &run, std::int64_t longest, std::int64_t threads) {
  constexpr std::int64_t LeastPercentBusy = 70;
  std::int64_t columns = 1;
  int axes = count(run.box.extents);
  while (axes > 0 && columns * run.box.extents[axes - 1].literal().value_or(INT_MAX) <= threads)
    columns *= run.box.extents[--axes].literal().value_or(1);
  if (!run.cut && columns > 1 &&
      100 * longest >= LeastPercentBusy * threads * ceilingDivide(longest / columns, threads / columns))
    return {columns, threads / columns, axes};
  return {threads, 1, std::nullopt};
}

/// The point in that line and column of a box that is cut in two before an axis.
std::vector<Expr> pointIn(const Box &box, int axis, const Expr &line, const Expr &column) {
  const auto part = [&](int first, int last) {
    return Box{{box.lows.begin() + first, box.lows.begin() + last},
               {box.extents.begin() + first, box.extents.begin() + last}};
  };
  std::vector<Expr> point = part(0, axis).pointAt(line);
  for (const Expr &coordinate : part(axis, count(box.lows)).pointAt(column)) point.push_back(coordinate);
  return point;
}

/// Tells a full tile from a partial one, whose threads take their points one at a time.
Code inVersions(const FlatLoop &loop, const Expr &index, ThreadShare share, const Context &at) {
  const auto version = [&](const isl::set &known, bool isRare) {
    Context here = atPoint(loop, index, at.knowingOnly(known));
    here.versioned = isRare;
    const ActiveLeaves active = restricted(loop.active, known);
    share.body = loop.body(active, here);
    return overShare(share, active, loop.depth, here);
  };
  const std::optional<isl::set> full = whereFull(loop, at);
  const Expr isFull = full ? at.translator.test(*full, loop.knownOutside) : Expr();
  if (!isFull) return version(at.known, false);
  const Code fast = version(at.known.intersect(full.value()).coalesce(), false);
  return fast.when(isFull, version(at.known, true));
}

Spread overBlock(const FlatLoop &loop, const Context &at) {
  const PointRun &run = loop.run;
  const std::int64_t threads = at.kernel->threads, longest = run.longest.value_or(INT64_MAX);
  const bool isSmall = longest < INT_MAX - threads;
  const Expr index = isSmall ? smallCounter(loop.index, longest) : name(loop.index);
  const std::vector<Expr> point = run.box.pointAt(run.start + index);
  // A thread of a team must get the same point of each loop that it keeps registers for. Those have one for each.
  if (longest <= threads || !isSmall || at.kernel->hasLanes)
    return {{index, index->type, 0, run.length},
            loop.body(loop.active, atPoint(loop, index, at)).after(defineCounters(loop.counters, point))};

  const auto [width, groups, firstAxis] = layOut(run, longest, threads);
  const std::int64_t parts = ceilingDivide(longest, width * groups), covered = parts * width * groups;
  NameScope names(at.globals.taken);
  const Expr thread = smallCounter(names.claim("thread"), threads);
  ThreadShare share{smallCounter(names.claim("part"), parts)};
  const Expr group = groups == 1 ? 0 : thread / width, column = groups == 1 ? thread : thread % width;
  // A thread's rows are neighbours, so that they share loads, unless a warp spans several.
  const Expr line =
      names.define("line", width >= Warp ? group * parts + share.part : group + share.part * groups, share.definitions);
  share.definitions.push_back(defineConstant(loop.index, intType(), line * width + column));
  for (const Definition &counter :
       defineCounters(loop.counters, firstAxis ? pointIn(run.box, *firstAxis, line, column) : point))
    share.definitions.push_back(counter);
  if (run.length.literal() != covered) share.exists = firstAxis ? less(line, longest / width) : less(index, run.length);
  if (!run.length.literal() && longest == covered) share.allExist = binary(run.length, Operator::Equal, longest);
  return {{thread, intType(), 0, width * groups}, inVersions(loop, index, share, at)};
}

} // namespace

Code overThreads(const FlatLoop &loop, const Context &at) {
  return deviceLoop(loop.active, loop.depth, at, [&](const Context &within) {
    return at.kernel ? overBlock(loop, within) : overGrid(loop, within);
  });
}

} // namespace loopweave::scan
