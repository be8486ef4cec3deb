// The judge sees one thread's program. These checks keep what the user's own OpenMP means beyond that: a team that
// enters the region from outside, the iterations of a static schedule, a declared reduction, and where threads may
// start.
#include "analysis/dependence/Promises.h"
#include "transforms/lower/Lower.h"

namespace loopweave {
namespace {

bool sharesWork(const Loop &loop) { return loop.parallel && loop.inherited && loop.inherited->orphaned; }

class TeamCheck {
public:
  TeamCheck(const Region &region, const Plan &plan, const Directive &directive)
      : region(region), plan(plan), directive(directive) {}

  void run() const {
    for (const int index : plan.liveLoops()) {
      const Loop &loop = plan.loops[index];
      if (region.noThreads && (loop.parallel || loop.onDevice()) && !loop.hasInheritedThreads())
        throw Refusal(loop.concurrency()->location,
                      loop.concurrency()->spelling() + " would start threads inside " + region.noThreads->description,
                      {{region.noThreads->location, "OpenMP allows none there"}});
      if (mustKeepThreads(index) && !plan.joinsTeam(index)) checkStatic(index);
      if (sharesWork(loop) && !plan.joinsTeam(index)) checkBarriers(index);
    }
    for (const Buffer &buffer : plan.buffers)
      if (buffer.kind == Buffer::Kind::Cache) checkCache(buffer);
    for (const Leaf &leaf : plan.leaves) {
      checkCombiners(leaf);
      if (hasTeamOutside(region)) checkSharing(leaf);
    }
  }

private:
  [[noreturn]] void refuse(const std::string &reason, const Location &at, const std::string &note) const {
    throw Refusal(directive.location, directive.spelling() + " " + reason, {{at, note}});
  }

  /// Whether the statement is in a loop whose iterations can tell their threads, and have to keep them.
  bool isTiedToThread(const Statement &statement) const {
    return std::ranges::any_of(statement.loops, [&](int loop) {
      const std::optional<InheritedOpenMP> &clauses = region.loops[loop].openmp;
      return clauses && (clauses->isStatic || sumsForEachThread(region, loop)) && mayKnowItsThread(region, loop);
    });
  }

  bool mustKeepThreads(int index) const {
    const Loop &loop = plan.loops[index];
    const Span span = plan.leavesOf(index);
    return loop.parallel && loop.inherited &&
           ((loop.inherited->isStatic && sharesWork(loop)) ||
            std::any_of(plan.leaves.begin() + span.first, plan.leaves.begin() + span.last,
                        [&](const Leaf &leaf) { return isTiedToThread(plan.statementOf(region, leaf)); }));
  }

  /// A cache copies all that an iteration might touch, which is more than its author has promised to be its own.
  void checkCache(const Buffer &cache) const {
    if (const Access *access = promisedAccess(region, cache.variable))
      refuse("would copy elements of " + region.variables[cache.variable].name + " that other threads may be using",
             access->location, "it is not known which of them this touches");
  }

  void checkStatic(int index) const {
    const InheritedOpenMP &clauses = plan.loops[index].inherited.value();
    const isl::set &wanted = clauses.iterations.value();
    const int dims = rank(wanted);
    const Span span = plan.leavesOf(index);
    bool isKept = clauses.collapse == 1 && plan.loops[index].width == 1 &&
                  (clauses.simd || !plan.loops[index].vector) &&
                  plan.counterCount(plan.leaves[span.first], plan.depthOf(index) + 1) == dims;
    for (int leaf = span.first; isKept && leaf < span.last; leaf++) {
      const Leaf &inner = plan.leaves[leaf];
      const std::size_t next = plan.depthOf(index) + 1;
      isKept = next == inner.loops.size() || !plan.loops[inner.loops[next]].parallel;
      if (const Statement &statement = plan.statementOf(region, inner);
          isSharedByTeam(region, statement) || isTiedToThread(statement))
        isKept = isKept && rankIn(inner.counters) >= dims &&
                 keepOut(inner.counters, 0, dims).is_subset(slice(rankIn(inner.counters), 0, dims));
    }
    // Where the loops inside are empty, the whole team skips this one.
    const isl::set iterations = plan.iterations(index).intersect_params(region.assumptions);
    if (isKept && iterations.is_equal(wanted.intersect_params(iterations.params()))) return;
    if (!clauses.isStatic)
      refuse("would give the threads other iterations, and so change the rounding of the sums that they keep",
             clauses.location, "schedule only the loops inside this one, or name those sums in reassociate");
    refuse("would give the threads other iterations than schedule(static) does", clauses.location,
           "schedule only the loops inside this one, or drop the clause if no other loop relies on it");
  }

  /// An access that every thread makes, and that another thread's may conflict with.
  const Access *contestedAccess() const {
    for (const Statement &statement : region.statements)
      for (const Access &access : statement.accesses)
        if (!isSharedByTeam(region, statement) && !region.variables[access.variable].isLocal &&
            isWritten(region, access.variable))
          return &access;
    return nullptr;
  }

  /// The judge takes such accesses for one thread's, so the barriers that order them among threads have to stay.
  void checkBarriers(int index) const {
    const Access *contested = contestedAccess();
    if (!contested) return;
    std::set<int> sources;
    bool isKept = true;
    const Span span = plan.leavesOf(index);
    for (int leaf = span.first; leaf < span.last; leaf++) {
      const std::vector<int> &loops = plan.statementOf(region, plan.leaves[leaf]).loops;
      const auto shared = std::ranges::find_if(loops, [&](int loop) { return region.loops[loop].isSharedByTeam(); });
      if (shared == loops.end()) continue;
      sources.insert(*shared);
      isKept &= shared - loops.begin() <= plan.depthOf(index);
    }
    if (!isKept || sources.size() > 1)
      refuse("would drop the barrier after an 'omp for'", contested->location,
             "every thread makes this access, and another thread may rely on that barrier to see it");
  }

  /// The user's combiner has to be what joins the threads' results.
  void checkCombiners(const Leaf &leaf) const {
    const std::vector<Access> &accesses = plan.statementOf(region, leaf).accesses;
    for (int index = 0; index < count(accesses); index++) {
      const Variable &variable = region.variables[accesses[index].variable];
      if (variable.combiner.empty() || accesses[index].reduction == Reduction::None) continue;
      const Route &route = leaf.routes[index];
      const Loop *loop = route.accumulators.empty() ? nullptr : &plan.loops[plan.buffers[route.accumulators[0]].scope];
      if (!loop || !loop->inherited || loop->inherited->orphaned || loop->onDevice() || !variable.axes.empty() ||
          route.buffer >= 0 || !contains(variable.names, variable.base))
        refuse("cannot keep the reduction '" + variable.combiner + "' of " + variable.name, accesses[index].location,
               "a declared reduction needs a local number, and has to stay on the threads of its 'omp parallel for'");
    }
  }

  /// The number of a leaf's loops that every thread of the team runs. Inside those, one thread runs it.
  int replicatedDepth(const Leaf &leaf) const {
    for (int level = 0; level < count(leaf.loops); level++) {
      const Span span = plan.leavesOf(leaf.loops[level]);
      const bool holdsSharing =
          std::any_of(plan.leaves.begin() + span.first, plan.leaves.begin() + span.last, [&](const Leaf &other) {
            return std::any_of(other.loops.begin() + level + 1, other.loops.end(),
                               [&](int inner) { return sharesWork(plan.loops[inner]); });
          });
      if (sharesWork(plan.loops[leaf.loops[level]]) || !holdsSharing) return level;
    }
    return count(leaf.loops);
  }

  /// Some of its instances do not run, since nothing that the judge knows of could tell.
  bool isPruned(int statement) const {
    isl::set left = region.statements[statement].domain.intersect_params(region.assumptions);
    for (const Leaf &leaf : plan.leaves)
      if (leaf.statement == statement) left = left.subtract(leaf.counters.domain());
    return !left.is_empty();
  }

  void checkSharing(const Leaf &leaf) const {
    const Statement &statement = plan.statementOf(region, leaf);
    const bool wasShared = isSharedByTeam(region, statement), isCopy = leaf.statement >= count(region.statements);
    const auto shares = [&](int loop) { return sharesWork(plan.loops[loop]); };
    const bool isShared = std::ranges::any_of(leaf.loops, shares);
    const int depth = replicatedDepth(leaf);
    if (!wasShared && !isShared) return checkReplicated(leaf, depth);
    if (!isShared && std::ranges::any_of(leaf.loops, [&](int loop) { return plan.loops[loop].parallel.has_value(); }))
      refuse("would have every thread of the team start threads for all of a loop that they share now",
             statement.code.location, "this statement is shared out by 'omp for'");
    const auto inside = std::find_if_not(std::ranges::find_if(leaf.loops, shares), leaf.loops.end(), shares);
    if (std::any_of(inside, leaf.loops.end(), shares))
      refuse("would put a loop between those that 'omp for' collapses", statement.code.location,
             "reorder it inside them, or drop the 'collapse'");
    const auto startsSharing = [&](int loop) { return shares(loop) && !plan.joinsTeam(loop); };
    if (std::ranges::count_if(leaf.loops, startsSharing) > 1)
      refuse("would put other code between two loops that one 'omp for' shares out", statement.code.location,
             "make only the outer one parallel");
    for (int index = 0; index < count(statement.accesses); index++) {
      const Access &access = statement.accesses[index];
      const Route &route = leaf.routes[index];
      const Variable &variable = region.variables[access.variable];
      if (!access.isWrite) continue;
      if (route.buffer >= 0 && plan.scopeDepth(plan.buffers[route.buffer]) <= depth)
        refuse("would leave each thread of the team with only a part of its own copy of " + variable.name,
               access.location, "this store is shared out by 'omp for'");
      const bool reachesVariable = route.buffer < 0 || route.owner;
      if (reachesVariable && !wasShared && !isCopy)
        refuse("would share out code that every thread of the team runs", access.location,
               "this store is outside 'omp for'");
      const bool isLast = std::ranges::any_of(statement.loops, [&](int loop) {
        return region.loops[loop].openmp && contains(region.loops[loop].openmp->lastPrivates, access.variable);
      });
      // If the variable is each thread's own, a later iteration on another thread does not overwrite it.
      const bool keepsOnlyLast =
          route.owner
              ? variable.axes.empty() || isRewrittenByTeam(region, statement, access)
              : route.buffer < 0 && !isCopy && isRewrittenByTeam(region, statement, access) && isPruned(leaf.statement);
      if ((keepsOnlyLast && !isLast) || (reachesVariable && !isShared && variable.isLocal))
        refuse("would set " + variable.name + " on only one thread of the team", access.location,
               "make it private to the 'omp for' loop, or declare it there");
    }
  }

  /// What every thread runs must not end up among what one does, nor lose the barrier before or after it.
  void checkReplicated(const Leaf &leaf, int depth) const {
    if (leaf.statement >= count(region.statements) || depth == count(leaf.loops)) return;
    const Span span = plan.leavesOf(leaf.loops[depth]);
    for (int other = span.first; other < span.last; other++)
      if (isSharedByTeam(region, plan.statementOf(region, plan.leaves[other])))
        refuse("would share out code that every thread of the team runs",
               region.statements[leaf.statement].code.location, "this statement is outside 'omp for'");
  }

  const Region &region;
  const Plan &plan;
  const Directive &directive;
};

} // namespace

void checkTeams(const Region &region, const Plan &plan, const Directive &directive) {
  TeamCheck(region, plan, directive).run();
}

} // namespace loopweave
