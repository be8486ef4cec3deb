// Rows of pixels with small loops inside. The lanes go along the row, and along interleaved channels too if they can:
//
//     for x  for c  for k:  s += tap[k] * in[y][clamp(x + k)][c];
//
//     the borders;  for tiles of x * channels + c:  for k:  vector xc
#include "transforms/autoschedule/Patterns.h"
#include "transforms/schedule/Borders.h"

namespace loopweave::autoschedule {
namespace {

constexpr double SmallWindow = 32, MostCopies = 64;

std::vector<int> loopsInside(const Survey &survey, int loop) {
  std::vector<int> inside;
  for (const int leaf : leavesIn(survey.tree.leavesOf(loop)))
    for (int level = survey.tree.depthOf(loop) + 1; level < count(survey.tree.leaves[leaf].loops); level++)
      if (const int each = survey.tree.leaves[leaf].loops[level]; !contains(inside, each)) inside.push_back(each);
  return inside;
}

/// Whether `test` holds for every access to an array inside the loop, but for those whose place the data picks.
bool allRegularAccesses(const Survey &survey, int loop, const std::function<bool(int leaf, int access)> &test) {
  for (const int leaf : leavesIn(survey.tree.leavesOf(loop)))
    for (int index = 0; index < count(survey.statementOf(leaf).accesses); index++)
      if (const Access &access = survey.statementOf(leaf).accesses[index];
          !survey.region.variables[access.variable].axes.empty() && access.cells.is_single_valued() &&
          !test(leaf, index))
        return false;
  return true;
}

/// The loop directly inside, if the two together walk straight through every array that they move in.
std::optional<int> interleavedLoop(const Survey &survey, int loop) {
  const std::vector<int> nest = perfectNest(survey.tree, loop);
  if (nest.size() < 2 || !survey.isIndependent(nest[1]) || survey.tree.loops[nest[1]].width > 1) return std::nullopt;
  const isl::set all = survey.tree.iterations(nest[1]);
  const std::optional<isl::pw_aff> last = greatestOf(all, rank(all) - 1);
  const bool isStraight =
      last && allRegularAccesses(survey, loop, [&](int leaf, int access) {
        const Stride along = survey.stride(leaf, access, nest[1]);
        if (along == Stride::None) return survey.stride(leaf, access, loop) == Stride::None;
        const Variable &variable = survey.region.variables[survey.statementOf(leaf).accesses[access].variable];
        const int axes = count(variable.axes);
        if (along != Stride::Unit || axes < 2 || variable.layout != Variable::Layout::Flat ||
            !variable.axes.back().extent || constantOf(variable.axes.back().extent->sub(*last)) != 1)
          return false;
        const isl::set steps = survey.steps(leaf, access, loop).project_out_all_params();
        std::vector<isl::pw_aff> next(axes, constant(0, 0));
        const isl::set still = tupleOf(0, next).range();
        next[axes - 2] = constant(0, 1);
        return !steps.is_subset(still) && steps.is_subset(still.unite(tupleOf(0, next).range()));
      });
  return isStraight ? std::optional(nest[1]) : std::nullopt;
}

bool canBeWrittenOut(const Survey &survey, const Nest &nest, int pixels, const std::vector<int> &inside) {
  return std::ranges::all_of(inside, [&](int loop) {
    // Where the ends of the row cut a wide window short, each copy would keep a test.
    if (survey.trips(loop) > WidestBorder && survey.isUneven(nest, pixels)) return false;
    double copies = 1;
    for (const int each : survey.tree.leaves[survey.tree.leavesOf(loop).first].loops)
      if (contains(inside, each)) copies *= static_cast<double>(survey.trips(each).value_or(INT32_MAX));
    return copies <= MostCopies;
  });
}

/// A subscript is clamped, or a load is skipped, in some iterations.
bool hasEdges(const Survey &survey, int loop) {
  return !allRegularAccesses(survey, loop, [&](int leaf, int index) {
    const Statement &statement = survey.statementOf(leaf);
    const Access &access = statement.accesses[index];
    return access.cells.n_basic_map() == 1 && isInEveryInstance(access, statement);
  });
}

} // namespace

std::optional<int> pixelLoop(const Survey &survey, const Nest &nest) {
  for (int level = count(nest.path) - 2; level >= 0; level--) {
    const int loop = nest.path[level];
    const std::vector<int> inside = loopsInside(survey, loop);
    if (std::ranges::any_of(inside, [&](int each) {
          return survey.likelyTrips(each) > SmallWindow || survey.tree.loops[each].width > 1;
        }))
      break;
    const Span own = survey.tree.leavesOf(loop);
    if (survey.likelyTrips(loop) < 8 || survey.tree.loops[loop].width > 1 || own.first > nest.deepest.front() ||
        own.last <= nest.deepest.back() || !survey.isIndependent(loop))
      continue;
    const bool isNear = allRegularAccesses(survey, loop, [&](int leaf, int access) {
      const Stride stride = survey.stride(leaf, access, loop);
      return stride != Stride::Far && (stride != Stride::Near || canBeWrittenOut(survey, nest, loop, inside));
    });
    if (isNear || interleavedLoop(survey, loop)) return loop;
  }
  return std::nullopt;
}

Recipe vectorizePixels(const Survey &survey, const Nest &nest, int loop, bool onThreads) {
  constexpr std::int64_t Vectors = 4;
  Writer writer(survey, nest);
  std::string lanes = survey.nameOf(loop);
  std::vector<int> inside = loopsInside(survey, loop);
  const std::optional<int> channels = interleavedLoop(survey, loop);
  if (channels) std::erase(inside, *channels);
  const bool unrolls = canBeWrittenOut(survey, nest, loop, inside);
  if ((channels || !unrolls) && !bordersOf(survey.region, survey.tree, loop).isEmpty()) writer.add("peel", {lanes});
  if (channels) lanes = writer.fuse(lanes, survey.nameOf(*channels));
  std::string outermost = lanes;
  if (unrolls) {
    std::set<std::string> done;
    for (const int each : inside)
      if (done.insert(survey.nameOf(each)).second) writer.add("unroll", {survey.nameOf(each)});
    // A loop that threads share cannot have its edges cut off.
    constexpr std::int64_t Block = 4096;
    if (onThreads && !channels && hasEdges(survey, loop)) outermost = writer.block(lanes, Block);
  } else {
    // The sums of a few vectors stay in registers while the window goes by.
    const std::int64_t points =
        Vectors * survey.target.vectorBytes / std::max<std::int64_t>(survey.elementBytes(nest.main), 4);
    const Writer::Halves strip = writer.split(lanes, std::min(points, ShortLoop));
    outermost = strip.outer, lanes = strip.inner;
    std::set<Names> orders;
    for (const int leaf : leavesIn(survey.tree.leavesOf(loop))) {
      Names order;
      for (const int each : survey.tree.leaves[leaf].loops)
        if (contains(inside, each)) order.push_back(survey.nameOf(each));
      order.push_back(lanes);
      if (order.size() > 1 && orders.insert(order).second) writer.add("reorder", order);
    }
  }
  if (onThreads) writer.threads("parallel", {outermost}, nest, 1);
  if (!survey.callsLibrary(loop)) writer.add("vectorize", {lanes});
  return writer.recipe;
}

} // namespace loopweave::autoschedule
