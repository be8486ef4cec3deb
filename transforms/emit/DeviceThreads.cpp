// Deals out the points of a flat loop to GPU threads. A thread with one brief point has one load in flight, and the
// memory then runs at half its speed. So a thread takes several: a piece of a column where subscripts need the row and
// the column, which also spares divisions, and otherwise every n-th point. Neighbouring threads stay on neighbouring
// addresses. No compiler moves a load above a store that may alias it, so the loads of all its points come first:
//
//   for part: a_ahead[part] = a[first + 128 * part];
//   for part: out[first + 128 * part] = f(a_ahead[part]);
#include "transforms/emit/Printer.h"

#include <bit>

namespace loopweave {

/// That many values fit the registers of a thread and leave enough threads running.
constexpr std::int64_t MostLoads = 72;
/// More points for each thread gain nothing.
constexpr std::int64_t MostParts = 8;

static Expr number(std::int64_t value) { return Expressions::number(value); }

static Expr smallCounter(const std::string &name, std::int64_t end) { return {name, Expr::Primary, false, 0, end - 1}; }

static std::int64_t ceilingDivide(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

static Head upTo(const std::string &type, const std::string &counter, const Expr &to) {
  return {"for (" + type + " " + counter + " = 0; " + counter + " < " + to.at(Expr::Shift) + "; " + counter + "++)",
          {},
          Range{type, counter, number(0), to}};
}

static std::string unrolled(std::int64_t copies) { return "#pragma GCC unroll " + std::to_string(copies); }

/// Of elements of the device's memory, for each point.
static std::int64_t loadsOf(const Region &region, const Plan &plan, const ActiveLeaves &active) {
  std::int64_t loads = 0;
  for (const ActiveLeaf &live : active) {
    const std::vector<Access> &accesses = plan.statementOf(region, *live.leaf).accesses;
    for (int index = 0; index < count(accesses); index++) {
      const int buffer = live.leaf->routes[index].buffer;
      loads += !accesses[index].isWrite && !region.variables[accesses[index].variable].axes.empty() &&
               (buffer < 0 || kernelOf(plan, plan.buffers[buffer]) < 0);
    }
  }
  return std::max<std::int64_t>(loads, 1);
}

bool Printer::isBrief(const ActiveLeaf &live, int depth) const {
  constexpr std::int64_t FewTrips = 4;
  std::int64_t trips = 1;
  for (int level = depth + 1; level < count(live.leaf->loops) && trips <= FewTrips; level++)
    trips *= std::min(plan.tripCount(live.leaf->loops[level]).value_or(INT_MAX), FewTrips + 1);
  return trips <= FewTrips && !statementOf(live).hasOwnLoop;
}

PrintContext Printer::atPoint(const Points &points, const Expr &index, const PrintContext &place) const {
  PrintContext here = place;
  here.flat = {loopOf(points.all, points.depth).group, points.counters, expressions.add(points.walk.start, index),
               index};
  return here;
}

/// Other points are independent of this one, so only its own stores can change what it reads.
Printer::Preloads Printer::preload(const ActiveLeaves &active, int depth, const Expr &part, PrintContext &place,
                                   Names &names) {
  std::vector<std::pair<const ActiveLeaf *, int>> loads, stores;
  for (const ActiveLeaf &live : active)
    for (int index = 0; index < count(live.leaf->routes); index++)
      if (inDeviceMemory(live, index) || live.leaf->routes[index].owner)
        (statementOf(live).accesses[index].isWrite ? stores : loads).emplace_back(&live, index);
  Preloads found;
  for (const auto &[live, index] : loads) {
    if (stores.empty() || live > stores.front().first) break;
    const Statement &statement = statementOf(*live);
    const Access &access = statement.accesses[index];
    const Variable &variable = region.variables[access.variable];
    const Route &route = live->leaf->routes[index];
    const bool isPlain = (variable.isInteger || variable.isFloating) && variable.fieldRank == 0 && !route.outside &&
                         route.accumulators.empty() && !route.wraps;
    const bool runsOnce = access.certain && statement.domain.is_subset(access.cells.domain()) &&
                          !statement.hasOwnLoop &&
                          std::all_of(live->leaf->loops.begin() + depth + 1, live->leaf->loops.end(),
                                      [&](int each) { return plan.tripCount(each) == 1; });
    if (access.site < 0 || access.followsStore || !isPlain || !runsOnce) continue;
    const auto sharesSite = [&](const Access &other) { return other.isWrite && other.site == access.site; };
    const bool isUpdate = std::ranges::any_of(statement.accesses, sharesSite);
    // The store of an update moves to the end of the body, so it must be the last to touch the device's memory.
    if (isUpdate && (stores.size() > 1 || live->leaf->routes[stores.front().second].owner ||
                     std::ranges::any_of(loads, [&](const auto &other) {
                       return other.first > live ||
                              (other.first == live && statement.accesses[other.second].followsStore);
                     })))
      continue;
    PrintContext there = place;
    there.known = place.known.intersect(live->points.params()).coalesce();
    if (!cellOf(*live, access, there)) continue;
    const std::string name = names.claim(variable.name + "_ahead"), value = name + "[" + part.text + "]";
    const std::string element = storedElement(*live, index, there, nullptr),
                      runs = expressions.test(live->points.params(), place.known);
    found.arrays.push_back({name, variable.type + " " + name + "[" + std::to_string(part.high + 1) + "]" +
                                      (region.target.isCxx ? " = {};" : " = {0};")});
    found.loads.append(Code(value + " = " + element + ";").when(runs));
    if (isUpdate) found.store = Code(element + " = " + value + ";").when(runs);
    place.redirected[{live->leaf, access.site}] = value;
  }
  return found;
}

Code Printer::overShare(const Points &points, const Expr &index, const Share &share, const PrintContext &place) {
  constexpr std::int64_t MostUnrolled = 32;
  const std::int64_t parts = share.part.high + 1;
  const ActiveLeaves active = restricted(points.active, place.known);
  PrintContext here = atPoint(points, index, place);
  const auto loop = [&](const Code &code, const std::string &test, std::int64_t copies) {
    return Code(unrolled(copies))
        .append(code.when(test).after(share.definitions).under(upTo("int", share.part.text, number(parts)).text));
  };
  if (parts > MostUnrolled || place.versioned)
    return loop(body(active, points.depth, here), share.exists, place.versioned ? 1 : MostParts);
  const PrintContext plain = here;
  const std::string test = share.allExist.empty() ? share.exists : "";
  Names names(*this);
  const Preloads ahead = parts * loadsOf(region, plan, active) <= MostLoads
                             ? preload(active, points.depth, share.part, here, names)
                             : Preloads();
  Code common = ahead.loads.empty() ? Code() : loop(ahead.loads, test, parts);
  const Code work = body(active, points.depth, here);
  common.append(loop(ahead.store.empty() ? work : work.scoped().append(ahead.store), test, parts));
  std::string isCommon = share.allExist;
  if (!ahead.loads.empty() && options.offload == Options::Offload::OpenMP)
    isCommon = "LOOPWEAVE_LOADS_AHEAD" + (isCommon.empty() ? "" : " && " + isCommon);
  return common.after(ahead.arrays)
      .when(isCommon, isCommon.empty() ? Code() : loop(body(active, points.depth, plain), share.exists, 1));
}

Spread Printer::overGrid(const Points &points, const PrintContext &place) {
  constexpr std::int64_t LongRow = 256;
  const Walk &walk = points.walk;
  const std::string &wide = expressions.wideType;
  const Expr index{points.index};
  const std::vector<Definition> located =
      counterDefinitions(points.counters, coordinates(walk, expressions.add(walk.start, index)));
  const Code single = body(points.active, points.depth, atPoint(points, index, place));
  const bool brief =
      std::ranges::all_of(points.active, [&](const ActiveLeaf &live) { return isBrief(live, points.depth); });
  const std::int64_t threads = place.kernel->threads;
  const auto parts = static_cast<std::int64_t>(std::bit_floor(
      static_cast<std::uint64_t>(std::min(MostLoads / loadsOf(region, plan, points.active), MostParts))));
  if (!brief || place.kernel->hasLanes || !loopOf(points.all, points.depth).gpuBlocks || parts < 2 ||
      walk.length.literal.value_or(INT64_MAX) < threads * parts)
    return {upTo(wide, points.index, walk.length), single.after(located)};

  Names names(*this);
  const Expr thread{names.claim("thread")};
  Share share{smallCounter(names.claim("part"), parts)};
  std::vector<Definition> definitions;
  Expr total = number(1);
  std::string inRow;
  // Makes `counter` go from `first` in steps, while it is below `end`.
  const auto walkAlong = [&](const std::string &counter, const Expr &from, std::int64_t step, const Expr &end) {
    const Expr first = names.define(counter + "_first", from, definitions);
    const auto at = [&](const Expr &part) { return expressions.add(first, expressions.multiply(number(step), part)); };
    share.definitions = counterDefinitions({counter}, {at(share.part)});
    share.exists = Expressions::compare({counter}, "<", end).text;
    share.allExist = Expressions::compare(at(number(parts - 1)), "<", end).text;
  };
  const int row = count(points.counters) - 2;
  const bool divides = std::ranges::any_of(points.counters, [&](const auto &name) { return single.uses(name); });
  if (!divides || row < 0 || walk.cut || walk.extentTexts.back().literal.value_or(Warp) < Warp ||
      walk.extentTexts[row].literal.value_or(parts) < parts) {
    const Expr block = number(threads * parts);
    walkAlong(points.index,
              expressions.add(expressions.multiply(Expressions::divide(thread, number(threads)), block),
                              Expressions::remainder(thread, number(threads))),
              threads, walk.length);
    share.definitions.insert(share.definitions.end(), located.begin(), located.end());
    total = expressions.multiply(expressions.divideUp(walk.length, threads * parts), number(threads));
  } else {
    Walk pieces = walk; // Of columns.
    pieces.extentTexts[row] = expressions.divideUp(walk.extentTexts[row], parts);
    pieces.lowTexts[row] = number(0);
    // Where long rows leave out a border, idle threads stand in for it, so that a warp stays within a cache line.
    if (const std::int64_t border = walk.lowTexts.back().literal.value_or(0);
        border > 0 && border < Warp && walk.extentTexts.back().literal.value_or(LongRow) >= LongRow) {
      const Expr end = expressions.add(walk.extentTexts.back(), number(border));
      const Expr whole = expressions.multiply(expressions.divideUp(end, Warp), number(Warp));
      pieces.lowTexts.back() = number(0);
      pieces.extentTexts.back() = Expressions::choose(Expressions::compare(end, "<", number(LongRow)), end, whole);
      inRow = points.counters.back() + " >= " + std::to_string(border) + " && " +
              Expressions::compare({points.counters.back()}, "<", end).text;
    }
    for (const Expr &extent : pieces.extentTexts) total = expressions.multiply(total, extent);
    std::vector<Expr> where = coordinates(pieces, thread), named;
    definitions = counterDefinitions(points.counters, where);
    definitions.erase(definitions.begin() + row);
    walkAlong(points.counters[row],
              expressions.add(expressions.multiply(where[row], number(parts)), walk.lowTexts[row]), 1,
              expressions.add(walk.extentTexts[row], walk.lowTexts[row]));
    for (const std::string &name : points.counters) named.push_back({name});
    share.definitions.push_back(counterDefinitions({points.index}, {flatIndex(walk, named)})[0]);
  }
  return {upTo(wide, thread.text, total), overShare(points, index, share, place).when(inRow).after(definitions), true};
}

/// The parameters for which a loop visits all of its box, if they are easily told.
static std::optional<isl::set> whereFull(const Walk &walk, const isl::set &visited, const isl::set &known) {
  const isl::set full = known.subtract(walk.box.intersect_params(known).subtract(visited).params()).coalesce();
  if (walk.cut || full.is_empty() || full.n_basic_set() > known.n_basic_set() + 1 || full.involves_locals())
    return std::nullopt;
  return full;
}

Spread Printer::overBlock(const Points &points, const PrintContext &place) {
  constexpr std::int64_t LeastPercentBusy = 70;
  const Walk &walk = points.walk;
  const std::int64_t threads = place.kernel->threads, longest = walk.longest.value_or(INT64_MAX);
  const bool isSmall = longest < INT_MAX - threads;
  const Expr index = isSmall ? smallCounter(points.index, longest) : Expr{points.index};
  std::vector<Expr> where = coordinates(walk, expressions.add(walk.start, index));
  // A thread of a team must get the same point of each loop that it keeps registers for. Those have one for each.
  if (longest <= threads || !isSmall || place.kernel->hasLanes)
    return {upTo(isSmall ? "int" : expressions.wideType, points.index, walk.length),
            body(points.active, points.depth, atPoint(points, index, place))
                .after(counterDefinitions(points.counters, where))};

  // The threads stand in `groups` rows of `width`. That spans the loop's last axes, if it leaves few threads idle.
  std::int64_t columns = 1;
  int axes = count(points.counters); // Those before them.
  while (axes > 0 && columns * walk.extentTexts[axes - 1].literal.value_or(INT_MAX) <= threads)
    columns *= walk.extentTexts[--axes].literal.value_or(1);
  const bool byColumns =
      !walk.cut && columns > 1 &&
      100 * longest >= LeastPercentBusy * threads * ceilingDivide(longest / columns, threads / columns);
  const std::int64_t width = byColumns ? columns : threads, groups = threads / width,
                     parts = ceilingDivide(longest, width * groups);
  Names names(*this);
  const Expr thread = smallCounter(names.claim("thread"), threads);
  Share share{smallCounter(names.claim("part"), parts)};
  const Expr group = groups == 1 ? number(0) : Expressions::divide(thread, number(width)),
             column = groups == 1 ? thread : Expressions::remainder(thread, number(width));
  // A thread's rows are neighbours, so that they share loads, unless a warp spans several.
  const Expr line =
      names.define("line",
                   width >= Warp ? expressions.add(expressions.multiply(group, number(parts)), share.part)
                                 : expressions.add(group, expressions.multiply(share.part, number(groups))),
                   share.definitions);
  share.definitions.push_back(
      {points.index, "const int " + points.index + " = " +
                         expressions.add(expressions.multiply(line, number(width)), column).text + ";"});
  if (byColumns) {
    Walk lines = walk, across = walk;
    lines.lows.resize(axes);
    across.lows.resize(walk.lows.size() - axes);
    for (std::vector<Expr> *texts : {&across.lowTexts, &across.extentTexts})
      texts->erase(texts->begin(), texts->begin() + axes);
    where = coordinates(lines, line);
    for (const Expr &coordinate : coordinates(across, column)) where.push_back(coordinate);
  }
  for (const Definition &counter : counterDefinitions(points.counters, where)) share.definitions.push_back(counter);
  if (walk.length.literal != parts * width * groups)
    share.exists = (byColumns ? Expressions::compare(line, "<", number(longest / width))
                              : Expressions::compare(index, "<", walk.length))
                       .text;
  if (!walk.length.literal && longest == parts * width * groups)
    share.allExist = Expressions::compare(walk.length, "==", number(longest)).text;

  const Head head = upTo("int", thread.text, number(width * groups));
  const std::optional<isl::set> full =
      whereFull(walk,
                uniteWithin(shadows(points.all, positionOf(points.all, points.depth), count(points.counters)),
                            points.knownOutside),
                points.knownOutside);
  const std::string isFull = full ? expressions.test(*full, points.knownOutside) : "";
  PrintContext common = place, rare = place;
  common.versioned = false;
  rare.versioned = true;
  if (!isFull.empty()) common.known = place.known.intersect(full.value()).coalesce();
  const Code fast = overShare(points, index, share, common);
  return {head, isFull.empty() ? fast : fast.when(isFull, overShare(points, index, share, rare))};
}

Code Printer::overThreads(const Points &points, const PrintContext &place) {
  return deviceLoop(points.active, points.depth, place, [&](const PrintContext &within) {
    return place.kernel ? overBlock(points, within) : overGrid(points, within);
  });
}

} // namespace loopweave
