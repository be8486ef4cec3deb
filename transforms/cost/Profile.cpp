#include "transforms/cost/Profile.h"

#include <cmath>

namespace loopweave::cost {

bool AccessProfile::isIrregular() const {
  return std::ranges::any_of(spread, [](double each) { return each > 0; });
}

bool AccessProfile::movesAlong(int level) const {
  return std::ranges::any_of(steps[level], [](double step) { return step != 0; });
}

double AccessProfile::stride(int level) const {
  double elements = 0, pitch = isDense ? 1 : HUGE_VAL;
  for (int axis = count(centre) - 1; axis >= 0; pitch *= sizes[axis--])
    if (steps[level][axis] != 0) elements += std::abs(steps[level][axis]) * pitch;
  return elements;
}

static const Route *routeOf(const Leaf &leaf, int access) {
  return access < count(leaf.routes) && leaf.routes[access].buffer >= 0 && leaf.routes[access].cells
             ? &leaf.routes[access]
             : nullptr;
}

/// A condition on the counters that the last subscript follows keeps some instances from this load.
static bool isCutAtEdges(const Variable &variable, const Statement &statement, const Access &access) {
  if (access.isWrite || !access.certain || variable.axes.empty() || isInEveryInstance(access, statement)) return false;
  const isl::set test = access.cells.domain().gist(statement.domain);
  const isl::map column = keepOut(access.cells, rankOut(access.cells) - variable.fieldRank - 1, 1);
  for (const auto &[where, subscript] : piecesOf(leastOf(column).value_or(constant(rank(test), 0))))
    for (int position = 0; position < rank(test); position++)
      if (call(isl_aff_involves_dims, subscript.get(), isl_dim_in, position, 1) &&
          call(isl_set_involves_dims, test.get(), isl_dim_set, position, 1))
        return true;
  return false;
}

Profiler::Profiler(const Region &region, const Plan &plan, const Leaf &leaf)
    : region(region), plan(plan), leaf(leaf), statement(plan.statementOf(region, leaf)),
      points(flatten(leaf.counters.reverse()), 0) {
  for (int index = 0; index < count(statement.accesses); index++) {
    const Access &access = statement.accesses[index];
    const Route *route = routeOf(leaf, index);
    const isl::map all = route ? route->cells.value() : access.cells;
    const int fields = route && rankOut(all) == count(plan.buffers[route->buffer].axes)
                           ? 0
                           : std::min(region.variables[access.variable].fieldRank, rankOut(all));
    cells.emplace_back(flatten(keepOut(all, 0, rankOut(all) - fields)), rankIn(all));
    cutAtEdges.push_back(isCutAtEdges(region.variables[access.variable], statement, access));
  }
  for (const int index : leaf.loops) {
    const Loop &loop = plan.loops[index];
    // The loops that cut a fused one repeat its counters, so the first of them has all the iterations.
    const bool vector = std::ranges::any_of(leaf.loops, [&](int other) {
      return plan.loops[other].vector && (other == index || (loop.group >= 0 && plan.loops[other].group == loop.group));
    });
    for (int part = 0; part < loop.width; part++)
      levels.push_back({index, loop.parallel.has_value(), vector && part + 1 == loop.width, loop.unrolled.has_value(),
                        false, loop.hasUsersLanes(), loop.width > 1 ? loop.group : -1,
                        static_cast<double>(loop.cutPoints)});
  }
  for (int level = 0; level < count(levels); level++) {
    const std::int64_t tile = plan.loops[levels[level].loop].tileSize;
    levels[level].isConstant = (tile > 0 && tile <= ShortLoop) || points.hasFixedLength(level, ShortLoop);
  }
  if (const isl::set counters = leaf.counters.range(); counters.involves_locals())
    for (int level = 0; level < count(levels); level++)
      if (const isl::set outer = keepDims(counters, 0, level + 1); outer.involves_locals())
        strided.emplace(level, outer);
}

int Profiler::levelsOnLattice(const Coordinates &point, const Sizes &sizes) const {
  for (const auto &[level, counters] : strided)
    if (level < count(point) && !holdsAt(counters, point, sizes)) return level;
  return count(levels);
}

Profiler::SampledPath Profiler::descend(Coordinates prefix, const std::function<double(int)> &share,
                                        const Sizes &sizes) const {
  SampledPath path{std::move(prefix), {}};
  while (count(path.point) < points.rank()) {
    const int level = count(path.point);
    const ValueRange range = points.range(path.point, sizes);
    if (level < count(levels)) path.trips.push_back(range.length());
    if (range.intervals.empty()) return path;
    path.point.push_back(range.at(level < count(levels) ? share(level) : 0.5));
  }
  path.isComplete = true;
  return path;
}

static double product(const std::vector<double> &factors) {
  double all = 1;
  for (const double factor : factors) all *= factor;
  return all;
}

Profiler::SampledPath Profiler::countRuns(LeafProfile &profile, const Sizes &sizes) const {
  constexpr int Paths = 31; // A prime, so that each level sees each share once.
  SampledPath middle = descend({}, [](int) { return 0.5; }, sizes);
  std::optional<SampledPath> heaviest;
  std::vector<double> runs(levels.size() + 1);
  for (int index = 0; index < Paths; index++) {
    const auto share = [&](int level) { return (index * (1 + level * 11 % (Paths - 1)) % Paths + 0.5) / Paths; };
    const SampledPath path = descend({}, share, sizes);
    double weight = 1.0 / Paths;
    runs[0] += weight;
    const int reached = std::min(count(path.trips), levelsOnLattice(path.point, sizes));
    for (int level = 0; level < reached; level++) runs[level + 1] += weight *= path.trips[level];
    if (path.isComplete && (!heaviest || product(path.trips) > product(heaviest->trips))) heaviest = path;
  }
  if (!middle.isComplete && heaviest) middle = *heaviest;
  if (!middle.isComplete) return middle;
  profile.instances = runs.back();
  for (int level = 0; level < count(levels); level++) {
    profile.levels[level].runs = runs[level];
    profile.levels[level].trips = runs[level] > 0 ? std::max(runs[level + 1] / runs[level], 1.0) : 1;
    profile.levels[level].usualTrips = middle.trips[level];
  }
  return middle;
}

std::optional<std::pair<Coordinates, Coordinates>> Profiler::cellAt(int access, const Coordinates &point,
                                                                    const Sizes &sizes) const {
  Coordinates all(point.begin() + count(levels), point.end()), centre, spread;
  if (routeOf(leaf, access)) all.insert(all.end(), point.begin(), point.begin() + count(levels));
  while (count(all) < cells[access].rank()) {
    const ValueRange range = cells[access].range(all, sizes);
    if (range.intervals.empty()) return std::nullopt;
    all.push_back(centre.emplace_back(range.at(0.5)));
    spread.push_back(range.length() - 1);
  }
  return std::pair(centre, spread);
}

AccessProfile Profiler::describeAccess(int index, const Coordinates &middle, const Sizes &sizes) const {
  const Access &access = statement.accesses[index];
  const Variable &variable = region.variables[access.variable];
  const Route *route = routeOf(leaf, index);
  AccessProfile made;
  made.storage = {access.variable, route ? route->buffer : -1};
  made.elementBytes = static_cast<double>(variable.bytes);
  made.isWrite = access.isWrite;
  made.isStreamed = index < count(leaf.routes) && leaf.routes[index].streaming != Route::Streaming::No;
  made.seesEarlierValues = !access.isWrite && !access.crossing.is_empty();
  made.isScalar = route ? plan.buffers[route->buffer].isScalar() : variable.axes.empty();
  made.isCutAtEdges = cutAtEdges[index];
  made.isDense = route || made.isScalar || variable.axes.back().stride == "1";
  if (const auto cell = cellAt(index, middle, sizes)) std::tie(made.centre, made.spread) = *cell;
  const int axes = count(made.centre), locals = route ? 0 : std::max(variable.localDepth, 0);
  made.sizes.assign(axes, HUGE_VAL);
  for (int axis = 0; axis < axes; axis++)
    if (route && axis < count(plan.buffers[route->buffer].axes))
      made.sizes[axis] = std::max(evaluate(plan.buffers[route->buffer].axes[axis].size, sizes), 1.0);
    else if (axis < locals)
      made.sizes[axis] = 1;
    else if (!route && variable.axes[axis - locals].extent)
      made.sizes[axis] = std::max(evaluate(*variable.axes[axis - locals].extent, sizes), 1.0);
  made.steps.assign(levels.size(), Coordinates(axes));
  return made;
}

LeafProfile Profiler::at(const Sizes &sizes) const {
  LeafProfile profile{&statement, workOf(region, statement), 0, levels, {}};
  const SampledPath middle = countRuns(profile, sizes);
  if (!middle.isComplete) return profile;
  for (int access = 0; access < count(cells); access++)
    profile.accesses.push_back(describeAccess(access, middle.point, sizes));

  for (int level = 0; level < count(levels); level++) {
    if (middle.trips[level] < 2) continue;
    const auto pathAt = [&](double share) {
      return descend(
          {middle.point.begin(), middle.point.begin() + level}, [&](int each) { return each == level ? share : 0.5; },
          sizes);
    };
    const SampledPath early = pathAt(0.25), late = pathAt(0.75);
    if (!early.isComplete || !late.isComplete) continue;
    const double before = product(early.trips), after = product(late.trips);
    profile.levels[level].imbalance = 2 * std::abs(after - before) / (after + before);
    for (int access = 0; access < count(cells); access++) {
      AccessProfile &own = profile.accesses[access];
      const auto from = cellAt(access, early.point, sizes), to = cellAt(access, late.point, sizes);
      if (!from || !to ||
          (!own.isScalar && own.storage.second >= 0 &&
           level < plan.counterCount(leaf, plan.scopeDepth(plan.buffers[own.storage.second]))))
        continue;
      for (int axis = 0; axis < count(own.centre); axis++)
        own.steps[level][axis] = (to->first[axis] - from->first[axis]) / (late.point[level] - early.point[level]);
    }
  }
  return profile;
}

} // namespace loopweave::cost
