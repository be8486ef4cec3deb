#include "analysis/dependence/Promises.h"

namespace loopweave {
namespace {

bool promises(const SourceLoop &loop) { return loop.openmp && loop.openmp->promisesIndependence; }

bool meetsItself(const Region &region, const Statement &statement, const Access &access, int loop) {
  return !acrossIterations(region, statement, statement, loop, access.cells.apply_range(access.cells.reverse()))
              .is_empty();
}

/// The depth of the loop of the Plan whose iterations are those of the source's loop, if there is one.
std::optional<int> depthOfIterations(const Region &region, const Plan &plan, int loop,
                                     const std::vector<const Leaf *> &leaves) {
  const Leaf &first = *leaves.front();
  int dims = rankIn(first.counters), depth = count(first.loops);
  for (const Leaf *leaf : leaves) {
    dims = std::min(dims, iterationRank(region, region.statements[leaf->statement], loop));
    depth = std::min(depth, commonDepth(first.loops, leaf->loops));
  }
  for (; depth > 0; depth--) {
    std::optional<isl::map> places; // { [iteration] -> [counters] }
    for (const Leaf *leaf : leaves)
      include(places, keepIn(keepOut(leaf->counters, 0, plan.counterCount(first, depth)), 0, dims));
    if (!places.value().is_single_valued()) continue;
    const bool isOwn = places->is_injective() && !plan.loops[first.loops[depth - 1]].isCut();
    return isOwn ? std::optional(depth) : std::nullopt;
  }
  return std::nullopt;
}

bool runsInOnePiece(const Region &region, const Plan &plan, int loop, const std::vector<const Leaf *> &leaves) {
  const std::optional<int> depth = depthOfIterations(region, plan, loop, leaves);
  if (!depth) return false;
  const auto teamOf = [](const InheritedOpenMP &clauses) {
    return std::tie(clauses.orphaned, clauses.parallelClauses, clauses.forClauses);
  };
  return std::ranges::all_of(leaves, [&](const Leaf *leaf) {
    int teams = 0;
    for (int level = 0; level < count(leaf->loops); level++) {
      const Loop &each = plan.loops[leaf->loops[level]];
      if (level < *depth ? each.vector.has_value() : each.parallel.has_value()) return false;
      if (!each.parallel || plan.joinsTeam(leaf->loops[level])) continue;
      if (!each.inherited || teamOf(*each.inherited) != teamOf(region.loops[loop].openmp.value())) return false;
      teams++;
    }
    return teams == 1;
  });
}

bool holdsIn(const Region &region, const Plan &plan, int loop) {
  std::vector<const Leaf *> leaves;
  for (const Leaf &leaf : plan.leaves)
    if (leaf.statement < count(region.statements) && contains(region.statements[leaf.statement].loops, loop))
      leaves.push_back(&leaf);
  if (leaves.empty()) return false;
  return !mayKnowItsThread(region, loop) ||
         (std::ranges::none_of(plan.loops, &Loop::onDevice) && runsInOnePiece(region, plan, loop, leaves));
}

/// No data can make it fail, so it may run although the program is about to end.
bool isPlainArithmetic(const Region &region, const Statement &statement) {
  return statement.effects.empty() && statement.hostOnly.empty() && !statement.hasOwnLoop && !statement.callsHarmless &&
         std::ranges::all_of(statement.accesses, [&](const Access &access) {
           const Variable &variable = region.variables[access.variable];
           return variable.isFloating && !variable.hasRows() && access.cells.is_single_valued();
         });
}

/// The dimensions of the iteration, if all that the statement's effects can do is to end the program from one.
std::optional<int> rankOfCheck(const Region &region, const Statement &statement) {
  if (statement.effects.empty() || hasLastingEffect(statement)) return std::nullopt;
  for (const int loop : statement.loops)
    if (promises(region.loops[loop])) return iterationRank(region, statement, loop);
  return std::nullopt;
}

} // namespace

isl::map acrossIterations(const Region &region, const Statement &a, const Statement &b, int loop,
                          const isl::map &pairs) {
  const int outer = dimensionCount(region, a, indexOf(a.loops, loop));
  const int shared = dimensionCount(region, a, commonDepth(a.loops, b.loops));
  const int width = std::min(iterationRank(region, a, loop), shared) - outer;
  const isl::map inOneRun = equalAt(pairs, 0, outer);
  return ascendingAt(inOneRun, outer, width).unite(descendingAt(inOneRun, outer, width));
}

bool isSharedByThreads(const Region &region, int index) {
  const Variable &variable = region.variables[index];
  const auto isCopiedIn = [&](const SourceLoop &loop) {
    return loop.openmp && (contains(loop.openmp->reductions, index) || contains(loop.openmp->lastPrivates, index));
  };
  return variable.localDepth < 0 && !variable.isPrivate && std::ranges::none_of(region.loops, isCopiedIn);
}

int iterationRank(const Region &region, const Statement &statement, int loop) {
  const int depth = indexOf(statement.loops, loop) + region.loops[loop].openmp.value().collapse;
  return dimensionCount(region, statement, std::min(depth, count(statement.loops)));
}

bool hasLastingEffect(const Statement &statement) { return !std::ranges::all_of(statement.effects, &Effect::isFatal); }

bool mayKnowItsThread(const Region &region, int loop) {
  // A function that is declared `const` may still return the thread's identity.
  const auto asks = [&](const Statement &statement) {
    return contains(statement.loops, loop) && (hasLastingEffect(statement) || statement.callsHarmless ||
                                               statement.hostOnly.size() > statement.effects.size());
  };
  return hasTeamOutside(region) || std::ranges::any_of(region.statements, asks);
}

bool sumsForEachThread(const Region &region, int loop) {
  if (!promises(region.loops[loop]) || !region.loops[loop].openmp.value().forClauses.empty()) return false;
  std::set<int> sums, set;
  for (const Statement &statement : region.statements)
    for (const Access &access : statement.accesses) {
      const Variable &variable = region.variables[access.variable];
      if (!contains(statement.loops, loop) || !access.isWrite || variable.reassociate ||
          !(access.member ? access.member->isFloating : variable.isFloating) ||
          !isSharedByThreads(region, access.variable) || !meetsItself(region, statement, access, loop))
        continue;
      (access.reduction == Reduction::None ? set : sums).insert(access.variable);
    }
  // What the loop also sets is scratch space.
  return !std::ranges::includes(set, sums);
}

bool isRewrittenByTeam(const Region &region, const Statement &statement, const Access &store) {
  return std::ranges::any_of(statement.loops, [&](int loop) {
    return region.loops[loop].isSharedByTeam() && meetsItself(region, statement, store, loop);
  });
}

isl::map tiedByEffects(const Region &region, int a, int b) {
  const Statement &first = region.statements[a], &second = region.statements[b];
  if (first.effects.empty() && second.effects.empty()) return noPairs(rank(first.domain), rank(second.domain));
  const isl::map all = allPairs(first.domain, second.domain);
  const auto [check, other] = first.effects.empty() ? std::pair(&second, &first) : std::pair(&first, &second);
  const std::optional<int> dims = rankOfCheck(region, *check);
  const bool hasFinished = other < check && other->effects.empty() && commonDepth(first.loops, second.loops) == 0;
  const bool isFree = dims && *dims <= rank(other->domain) && (hasFinished || isPlainArithmetic(region, *other));
  return isFree ? equalAt(all, 0, *dims) : all;
}

const Access *promisedAccess(const Region &region, int variable) {
  for (const Statement &a : region.statements)
    for (const Statement &b : region.statements)
      for (const int loop : a.loops) {
        if (!promises(region.loops[loop]) || !contains(b.loops, loop) || !isSharedByThreads(region, variable)) continue;
        for (const Access &x : a.accesses)
          for (const Access &y : b.accesses)
            if (x.variable == variable && y.variable == variable && !x.certain && (x.isWrite || y.isWrite) &&
                !acrossIterations(region, a, b, loop, x.cells.apply_range(y.cells.reverse())).is_empty())
              return &x;
      }
  return nullptr;
}

Promises::Promises(const Region &region, const Plan &plan) : region(region) {
  for (int loop = 0; loop < count(region.loops); loop++)
    if (promises(region.loops[loop]) && holdsIn(region, plan, loop)) loops.push_back(loop);
}

isl::map Promises::unpromised(int a, int b, isl::map pairs) const {
  const Statement &first = region.statements[a], &second = region.statements[b];
  for (const int loop : loops)
    if (contains(first.loops, loop) && contains(second.loops, loop))
      pairs = pairs.subtract(acrossIterations(region, first, second, loop, pairs));
  return pairs;
}

isl::map Promises::unpromised(const Use &a, const Use &b, const isl::map &points) const {
  const auto isAsWritten = [&](const Use &use) {
    return use.buffer < 0 && !use.isCopy && !use.access->originInstance && use.route->accumulators.empty() &&
           isSharedByThreads(region, use.access->variable);
  };
  return isAsWritten(a) && isAsWritten(b) ? unpromised(a.statement, b.statement, points) : points;
}

} // namespace loopweave
