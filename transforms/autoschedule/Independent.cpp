// Nests with a loop whose iterations are independent. One such loop gets the threads, and the one that walks memory
// best goes innermost, in strips. A sum along another loop then keeps its order, and so its bits.
#include "transforms/autoschedule/Patterns.h"
#include "transforms/schedule/Borders.h"

namespace loopweave::autoschedule {
namespace {

/// The independent loops that lie around all the deepest leaves, outermost first.
std::vector<int> independentLoops(const Survey &survey, const Nest &nest) {
  std::vector<int> loops = nest.path;
  std::erase_if(loops, [&](int loop) {
    const Span inside = survey.tree.leavesOf(loop);
    return nest.deepest.front() < inside.first || nest.deepest.back() >= inside.last || survey.isShort(loop) ||
           !survey.isIndependent(loop, nest.depth) || !survey.canLeave(nest, loop);
  });
  return loops;
}

int farAccesses(const Survey &survey, const Nest &nest, int loop) {
  return survey.countStrides(nest.deepest, loop, Stride::Far);
}

/// The same for the loops that are innermost now.
int farAccesses(const Survey &survey, const Nest &nest) {
  int total = 0;
  for (const int leaf : nest.deepest)
    total += survey.countStrides({leaf}, survey.tree.leaves[leaf].loops.back(), Stride::Far);
  return total;
}

/// An independent loop that would do better innermost than those that are there now.
std::optional<int> betterInnermost(const Survey &survey, const Nest &nest) {
  std::vector<int> loops = independentLoops(survey, nest);
  std::erase_if(loops, [&](int loop) {
    return survey.tree.loops[loop].width > 1 || survey.countStrides(nest.deepest, loop, Stride::Unit) == 0;
  });
  if (loops.empty()) return std::nullopt;
  const int best = std::ranges::min(
      loops, {}, [&](int loop) { return std::pair(farAccesses(survey, nest, loop), -indexOf(loops, loop)); });
  if (isInnermost(survey.tree, best) ||
      (survey.isInnermostLong(best) && survey.countStrides(nest.deepest, best, Stride::Near) > 0))
    return std::nullopt;
  const int far = farAccesses(survey, nest, best), now = farAccesses(survey, nest);
  // The lanes of a short sum would spend their time being added together.
  const bool onLanes = std::ranges::all_of(nest.deepest, [&](int leaf) {
    const int loop = survey.tree.leaves[leaf].loops.back();
    return survey.suitsLanes(loop) &&
           (survey.trips(loop).value_or(ShortLoop) >= ShortLoop || survey.isIndependent(loop));
  });
  return far < now || (far == 0 && !onLanes) ? std::optional(best) : std::nullopt;
}

/// An independent loop along which the accesses that stride far in the innermost one are contiguous.
std::optional<int> transposingLoop(const Survey &survey, const Nest &nest) {
  const int innermost = nest.path.back();
  const std::vector<int> loops = independentLoops(survey, nest);
  if (!contains(loops, innermost)) return std::nullopt;
  for (const int loop : loops)
    for (int access = 0; access < count(survey.statementOf(nest.main).accesses); access++)
      if (survey.stride(nest.main, access, innermost) == Stride::Far &&
          survey.stride(nest.main, access, loop) == Stride::Unit && survey.tree.loops[loop].width == 1)
        return loop;
  return std::nullopt;
}

/// Threads that start inside a serial loop start often, and pass their data from core to core.
double startsOf(const Survey &survey, const Nest &nest) { return nest.depth > survey.pragma.depth ? 2 : 1; }

/// Moves `loop`, or what it has become, outside the nest's other loops.
void hoist(const Survey &survey, const Nest &nest, Writer &writer, int loop, const std::string &name) {
  Names order{name};
  for (int level = 0; nest.path[level] != loop; level++) order.push_back(survey.nameOf(nest.path[level]));
  if (order.size() > 1) writer.add("reorder", order);
}

/// Each iteration is a long loop around one that data breaks off, as the rows of a fractal are.
bool hasRowsThatDataEnds(const Survey &survey, const Nest &nest, int loop) {
  const auto breaks = [](const Operation &each) { return each.kind == Operation::Kind::Break; };
  return !survey.isInnermostLong(loop) && anyOperation(survey.statementOf(nest.main).code.operations, breaks);
}

void addThreads(const Survey &survey, const Nest &nest, Writer &writer, int loop, int except) {
  Names team{survey.nameOf(loop)};
  const bool uneven = survey.isUneven(nest, loop) || hasRowsThatDataEnds(survey, nest, loop);
  // A first loop over batches or channels may well be short, so the next one shares in.
  if (const std::vector<int> chain = perfectNest(survey.tree, loop);
      loop == nest.loop && chain.size() > 1 && !uneven && chain[1] != except && !survey.isInnermostLong(chain[1]) &&
      survey.isIndependent(chain[1]))
    team.push_back(survey.nameOf(chain[1]));
  writer.threads("parallel", team, nest, startsOf(survey, nest), uneven);
}

/// The loop directly inside `loop` that is to have the strips inside it, if the deepest leaves of the others are
/// contiguous on lanes as they are, and would then stride far.
std::optional<int> onlyLoopToSinkInto(const Survey &survey, const Nest &nest, int loop) {
  std::set<int> sinking;
  bool someStay = false;
  for (const int leaf : leavesIn(survey.tree.leavesOf(loop))) {
    const std::vector<int> &loops = survey.tree.leaves[leaf].loops;
    if (loops.back() == loop) continue;
    const bool stays = contains(nest.deepest, leaf) && survey.isIndependent(loops.back()) &&
                       survey.countStrides({leaf}, loops.back(), Stride::Far) == 0 &&
                       survey.countStrides({leaf}, loop, Stride::Far) > 0;
    someStay |= stays;
    if (!stays) sinking.insert(loops[indexOf(loops, loop) + 1]);
  }
  return someStay && sinking.size() == 1 ? std::optional(*sinking.begin()) : std::nullopt;
}

Recipe inStrips(const Survey &survey, const Nest &nest, int loop, bool jams) {
  constexpr std::int64_t StreamedBytes = 2048, ReusedBytes = 512, Lanes = 32, Copies = 4;
  const std::vector<int> independent = independentLoops(survey, nest);
  const auto serial =
      std::ranges::count_if(nest.path, [&](int each) { return !survey.isShort(each) && !contains(independent, each); });
  std::int64_t width =
      std::max<std::int64_t>((serial > 1 ? ReusedBytes : StreamedBytes) / survey.elementBytes(nest.main), 2);
  if (serial == 0 && survey.isInnermostLong(loop)) width = Lanes; // The sums of a small window stay in registers.

  Writer writer(survey, nest);
  const Writer::Halves strip = writer.split(survey.nameOf(loop), width);
  const int threaded = independent.front() == loop ? independent.back() : independent.front();
  const std::optional<int> only = onlyLoopToSinkInto(survey, nest, loop);
  const Span sinking = survey.tree.leavesOf(only.value_or(loop));
  const auto focusOnSinking = [&] { only ? writer.focus(sinking, survey.tree.depthOf(*only)) : void(); };
  focusOnSinking();
  std::set<Names> orders;
  for (const int leaf : leavesIn(sinking)) {
    const std::vector<int> &loops = survey.tree.leaves[leaf].loops;
    Names order;
    for (auto inner = std::ranges::find(loops, loop) + 1; inner != loops.end(); ++inner)
      order.push_back(survey.nameOf(*inner));
    order.push_back(strip.inner);
    if (order.size() > 1 && orders.insert(order).second) writer.add("reorder", order);
  }
  writer.focus(nest);
  if (threaded == independent.front() && threaded != loop) {
    hoist(survey, nest, writer, threaded, survey.nameOf(threaded));
    addThreads(survey, nest, writer, threaded, loop);
  } else {
    hoist(survey, nest, writer, loop, strip.outer);
    writer.threads("parallel", {strip.outer}, nest, startsOf(survey, nest), survey.isUneven(nest, loop));
  }
  // Several terms at a time save loads and stores of the sum.
  const int last =
      nest.path.back() == loop && nest.path.size() > 1 ? nest.path[nest.path.size() - 2] : nest.path.back();
  const std::vector<Access> &accesses = survey.statementOf(nest.main).accesses;
  const bool sums = std::ranges::any_of(interval(0, count(accesses)), [&](int access) {
    return accesses[access].isWrite && accesses[access].reduction != Reduction::None &&
           survey.stride(nest.main, access, last) == Stride::None;
  });
  focusOnSinking();
  if (jams && sums && !only && !survey.isShort(last) && !contains(independent, last))
    writer.add("unroll", {survey.nameOf(last)}, {Copies});
  writer.add("vectorize", {strip.inner});
  if (only) writer.lanes({nest});
  return writer.recipe;
}

/// The independent `loops`, in the order of the axes that they walk in what the nest stores. None unless they are all
/// its long loops, and another is innermost now.
std::vector<int> memoryOrder(const Survey &survey, const Nest &nest, std::vector<int> loops) {
  int leaf = -1, store = -1;
  for (const int each : leavesIn(nest.leaves))
    for (int index = 0; index < count(survey.statementOf(each).accesses); index++) {
      const Access &access = survey.statementOf(each).accesses[index];
      const Variable &variable = survey.region.variables[access.variable];
      if (access.isWrite && variable.localDepth < 0 && count(variable.axes) >= count(loops)) leaf = each, store = index;
    }
  const auto isLong = [&](int loop) { return survey.trips(loop).value_or(INT64_MAX) > DefaultLanes; };
  const auto isFused = [&](int loop) { return survey.tree.loops[loop].width > 1; };
  if (loops != perfectNest(survey.tree, nest.loop) || store < 0 ||
      std::any_of(nest.path.begin() + count(loops), nest.path.end(), isLong) || std::ranges::any_of(loops, isFused))
    return {};
  std::ranges::sort(loops, {}, [&](int loop) {
    const isl::set steps = survey.steps(leaf, store, loop);
    const int axes = rank(steps);
    int axis = 0;
    while (axis < axes && steps.is_subset(dimension(axes, axis).eq_set(constant(axes, 0)))) axis++;
    return std::pair(axis, survey.tree.depthOf(loop));
  });
  return loops.back() == nest.path[loops.size() - 1] ? std::vector<int>() : loops;
}

Recipe permuted(const Survey &survey, const Nest &nest, const std::vector<int> &loops) {
  Writer writer(survey, nest);
  Names order;
  for (const int loop : loops) order.push_back(survey.nameOf(loop));
  writer.add("reorder", order);
  const bool uneven = survey.isUneven(nest, loops.front());
  // The first of three may well be over a few channels.
  writer.threads("parallel", Names(order.begin(), order.begin() + (order.size() > 2 && !uneven ? 2 : 1)), nest,
                 startsOf(survey, nest), uneven);
  for (int level = count(loops); level < count(nest.path); level++)
    writer.add("unroll", {survey.nameOf(nest.path[level])});
  if (!survey.callsLibrary(nest.loop)) writer.add("vectorize", {order.back()});
  return writer.recipe;
}

Recipe transposed(const Survey &survey, const Nest &nest, int across) {
  constexpr std::int64_t TileBytes = 256;
  const std::int64_t size = std::clamp<std::int64_t>(TileBytes / survey.elementBytes(nest.main), 8, 64);
  // The stores are contiguous within a tile, and the loads stride.
  int along = nest.path.back();
  const std::vector<Access> &accesses = survey.statementOf(nest.main).accesses;
  for (int access = 0; access < count(accesses); access++)
    if (accesses[access].isWrite && survey.stride(nest.main, access, across) == Stride::Unit &&
        along == nest.path.back())
      std::swap(along, across);
  Writer writer(survey, nest);
  const Names tiles = writer.tile({survey.nameOf(across), survey.nameOf(along)}, {size, size});
  const bool outerIsFree =
      nest.loop != across && nest.loop != along && contains(independentLoops(survey, nest), nest.loop);
  writer.threads("parallel", {outerIsFree ? survey.nameOf(nest.loop) : tiles[0]}, nest, startsOf(survey, nest),
                 survey.isUneven(nest, across));
  writer.add("vectorize", {tiles[3]});
  return writer.recipe;
}

/// The loop around a serial sum along rows that nothing stores to, as in a matrix times a vector.
std::optional<int> rowsOfSums(const Survey &survey, const Nest &nest, const std::vector<int> &independent) {
  if (nest.path.size() < 2 || nest.deepest.size() != 1) return std::nullopt;
  const int terms = nest.path.back(), rows = nest.path.end()[-2];
  if (!contains(independent, rows) || survey.tree.loops[rows].width > 1 || survey.isShort(terms) ||
      survey.isUnordered(terms, survey.tree.depthOf(terms)) || survey.isUneven(nest, rows) ||
      survey.callsLibrary(terms))
    return std::nullopt;
  const std::vector<Access> &accesses = survey.statementOf(nest.main).accesses;
  bool turns = false;
  for (int index = 0; index < count(accesses); index++) {
    const Stride along = survey.stride(nest.main, index, terms), across = survey.stride(nest.main, index, rows);
    if (along == Stride::None && across != Stride::Far) continue;
    if (along != Stride::Unit || isWritten(survey.region, accesses[index].variable)) return std::nullopt;
    turns |= across == Stride::Far;
  }
  return turns ? std::optional(rows) : std::nullopt;
}

/// Each lane takes a row, so each sum keeps its order. The rows are read in squares, which shuffles turn.
Recipe rowsOnLanes(const Survey &survey, const Nest &nest, int threaded, int rows) {
  constexpr std::int64_t LineBytes = 64;
  Writer writer(survey, nest);
  const Writer::Halves strip =
      writer.split(survey.nameOf(rows), LineBytes / std::clamp<std::int64_t>(survey.elementBytes(nest.main), 4, 8));
  const std::string outermost = threaded == rows ? strip.outer : survey.nameOf(threaded);
  hoist(survey, nest, writer, threaded, outermost);
  writer.threads("parallel", {outermost}, nest, startsOf(survey, nest), survey.isUneven(nest, threaded));
  writer.add("vectorize", {strip.inner});
  return writer.recipe;
}

/// The loops keep their order, but for the one with the threads. `effort` counts down the extras.
Recipe inOrder(const Survey &survey, const Nest &nest, int threaded, int effort) {
  Writer writer(survey, nest);
  const bool afterShortOnes = std::all_of(nest.path.begin(), std::ranges::find(nest.path, threaded),
                                          [&](int loop) { return survey.isShort(loop); });
  const bool alone = survey.isInnermostLong(threaded);
  if (!(alone && afterShortOnes)) hoist(survey, nest, writer, threaded, survey.nameOf(threaded));
  if (effort > 0) interleaveChains(survey, nest, writer, effort > 1);
  if (!alone || nest.depth == survey.pragma.depth) {
    // A loop that threads share out would keep its clamps and remainders in every iteration.
    if (effort > 0 && isInnermost(survey.tree, threaded) && survey.tree.loops[threaded].width == 1 &&
        !bordersOf(survey.region, survey.tree, threaded).isEmpty())
      writer.add("peel", {survey.nameOf(threaded)});
    addThreads(survey, nest, writer, threaded, -1);
  }
  writer.lanes({nest});
  return writer.recipe;
}

} // namespace

bool wantsOtherOrder(const Survey &survey, const Nest &nest) {
  const std::optional<int> better = betterInnermost(survey, nest);
  return (better && !survey.isInnermostLong(*better)) || transposingLoop(survey, nest);
}

void cacheSums(const Survey &survey, int leaf, Writer &writer, const std::string &loop) {
  const std::vector<Access> &accesses = survey.statementOf(leaf).accesses;
  std::set<int> cached;
  for (int access = 0; access < count(accesses); access++) {
    const Variable &variable = survey.region.variables[accesses[access].variable];
    const auto isSameCell = [&](const Access &other) {
      return other.variable != accesses[access].variable || other.cells.is_equal(accesses[access].cells);
    };
    if (accesses[access].isWrite && !variable.axes.empty() && variable.localDepth < 0 &&
        survey.stride(leaf, access, survey.tree.leaves[leaf].loops.back()) == Stride::None &&
        std::ranges::all_of(accesses, isSameCell) && cached.insert(accesses[access].variable).second)
      writer.cache(accesses[access].variable, loop);
  }
}

bool interleaveChains(const Survey &survey, const Nest &nest, Writer &writer, bool inRegisters, int nests) {
  constexpr int HeavyBody = 24, LightBody = 4;
  const auto chained = std::ranges::find_if(nest.deepest, [&](int leaf) {
    const int loop = survey.tree.leaves[leaf].loops.back();
    return !survey.isShort(loop) && !survey.isUnordered(loop, survey.tree.depthOf(loop));
  });
  if (chained == nest.deepest.end()) return false;
  // Across a call the sum waits in memory, which makes its chain as slow as a quick function.
  const int innermost = survey.tree.leaves[*chained].loops.back();
  if (survey.weight(nest) > HeavyBody * (survey.callsLibrary(innermost) ? 2 : 1)) return false;
  // An indirect read waits for memory, and not for the sum.
  const std::vector<Access> &accesses = survey.statementOf(*chained).accesses;
  if (std::ranges::any_of(accesses, [](const Access &access) { return !access.cells.is_single_valued(); }))
    return false;
  const std::vector<int> &loops = survey.tree.leaves[*chained].loops;
  if (count(loops) < nest.depth + 2) return false;
  const int around = loops[loops.size() - 2];
  if (survey.isShort(around) || survey.tree.loops[around].width > 1) return false;
  writer.add("unroll", {survey.nameOf(around)}, {survey.chains(survey.weight(nest) > LightBody * nests ? 4 : 8)});
  if (inRegisters) cacheSums(survey, *chained, writer, survey.nameOf(around));
  return true;
}

std::vector<Proposal> spreadIndependentLoops(const Survey &survey, const Nest &nest) {
  const std::vector<int> independent = independentLoops(survey, nest);
  if (independent.empty()) return {};
  std::vector<Proposal> proposals;
  if (const std::optional<int> pixels = pixelLoop(survey, nest);
      pixels && indexOf(nest.path, independent.front()) < indexOf(nest.path, *pixels)) {
    Writer writer(survey, nest);
    hoist(survey, nest, writer, independent.front(), survey.nameOf(independent.front()));
    addThreads(survey, nest, writer, independent.front(), *pixels);
    writer.recipe.append(vectorizePixels(survey, nest, *pixels));
    proposals.push_back({writer.recipe});
  } else if (pixels == nest.loop) {
    // A window that is only likely to be small may be long, and is then better served by wide strips on threads.
    const bool onThreads = nest.depth == survey.pragma.depth && survey.trips(nest.path.back());
    // Where a compiler writes out the window and finds the lanes by itself, its shuffles are better than ours.
    if (onThreads && !survey.isUneven(nest, *pixels)) proposals.push_back({inOrder(survey, nest, *pixels, 0)});
    Proposal &onLanes = proposals.emplace_back();
    if (onThreads) onLanes.push_back(vectorizePixels(survey, nest, *pixels, true));
    onLanes.push_back(vectorizePixels(survey, nest, *pixels));
  }
  std::optional<int> inner = betterInnermost(survey, nest);
  if (const std::vector<int> order = memoryOrder(survey, nest, independent);
      !order.empty() && (order.back() == inner || farAccesses(survey, nest, order.back()) == 0))
    proposals.push_back({permuted(survey, nest, order)});
  if (const std::optional<int> across = transposingLoop(survey, nest);
      across && (!inner || farAccesses(survey, nest, *inner) > 0))
    proposals.push_back({transposed(survey, nest, *across)});

  // The only independent loop is innermost already, inside a serial one: its strips go outside that.
  const int first = independent.front();
  const bool underSerial = std::any_of(nest.path.begin(), std::ranges::find(nest.path, first),
                                       [&](int loop) { return !survey.isShort(loop); });
  const bool staysInside = underSerial && survey.isInnermostLong(first) && farAccesses(survey, nest, first) == 0;
  if (!inner && staysInside) inner = first;
  if (inner) proposals.push_back({inStrips(survey, nest, *inner, true), inStrips(survey, nest, *inner, false)});
  if (const std::optional<int> rows = inner ? std::nullopt : rowsOfSums(survey, nest, independent))
    proposals.push_back({rowsOnLanes(survey, nest, first, *rows)});
  if (!staysInside)
    proposals.push_back(
        {inOrder(survey, nest, first, 2), inOrder(survey, nest, first, 1), inOrder(survey, nest, first, 0)});
  return proposals;
}

} // namespace loopweave::autoschedule
