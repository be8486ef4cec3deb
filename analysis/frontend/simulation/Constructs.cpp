// A team has two threads, which run one after the other. Each runs every portion of the work that could fall to it.
#include "analysis/frontend/ast/LoopHeaders.h"
#include "analysis/frontend/ast/Mutations.h"
#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/simulation/Clauses.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;
using namespace llvm::omp;

namespace loopweave::simulation {

using namespace ast;

namespace {

using Action = llvm::function_ref<void()>;

/// The iterations of a long innermost loop that stand for all.
constexpr std::int64_t Several = 17;

class ConstructRunner {
public:
  ConstructRunner(Machine &machine, const OMPExecutableDirective &directive)
      : machine(machine), strand(machine.strand), directive(directive), clauses(machine, directive),
        body(directive.hasAssociatedStmt() && !directive.isStandaloneDirective() ? directive.getRawStmt() : nullptr) {}

  /// Runs a combined construct from one of its parts on.
  void run(ArrayRef<llvm::omp::Directive> parts) {
    if (parts.empty()) return void(execute(machine, body));
    const auto rest = [&] { run(parts.drop_front()); };
    switch (parts.front()) {
    case OMPD_target: return offload(rest);
    case OMPD_teams:
    case OMPD_parallel: return fork(parts.front(), clauses.threadsOf(parts), [&] { clauses.privatize(), rest(); });
    case OMPD_for:
    case OMPD_distribute:
    case OMPD_loop: return share(parts, [&] { shareLoop(parts); });
    case OMPD_sections:
    case OMPD_single: return share(parts, [&] { shareBlocks(parts.front() == OMPD_sections); });
    case OMPD_taskloop:
      return fork(parts.front(), clauses.threadsOf(parts), [&] { clauses.privatize(true), shareLoop(parts); });
    case OMPD_simd: return vectorize();
    case OMPD_master:
    case OMPD_masked: return filter(rest);
    case OMPD_critical:
      return lock("critical " + cast<OMPCriticalDirective>(directive).getDirectiveName().getAsString());
    case OMPD_atomic: return lock("atomic");
    case OMPD_barrier: return barrier();
    case OMPD_task: return spawn();
    case OMPD_taskwait: return awaitTasks();
    case OMPD_taskgroup: return group(rest);
    case OMPD_section:
    case OMPD_flush:
    case OMPD_taskyield:
    case OMPD_target_data:
    case OMPD_target_enter_data:
    case OMPD_target_exit_data:
    case OMPD_target_update: return rest();
    default: // Among them `ordered`.
      strand.mayHaveWaited |= !strand.forks.empty();
      machine.perhaps([&] { return execute(machine, body); });
    }
  }

  void fork(llvm::omp::Directive kind, const Datum &threads, Action code) {
    if (machine.isSure() && !strand.locks.empty() && strand.forks.empty()) throw Abandoned();
    const bool isLeague = kind == OMPD_teams;
    const auto become = [&](const Datum &number) {
      strand.thread = isLeague ? Datum() : number;
      strand.threads = kind == OMPD_parallel ? threads : Datum();
      if (isLeague) strand.team = number;
      strand.task = machine.history.tick();
    };
    const int id = machine.history.tick(), width = threads.constant() == 1 ? 1 : 2;
    anticipate([&] {
      become({});
      strand.forks.push_back({Fork::Kind::Thread, id, &directive, 0, width});
      code();
    });
    for (int number = 0; number < width && machine.isSure(); number++)
      apart([&] {
        become({number});
        strand.forks.push_back({Fork::Kind::Thread, id, &directive, number, width});
        strand.forks.back().isTeam = isLeague && !clauses.hasOneTeam();
        strand.ownFence = machine.memory.fence;
        markReached();
        code();
      });
    machine.history.awaitAllSince(id);
    judge();
  }

private:
  Machine &machine;
  Strand &strand;
  const OMPExecutableDirective &directive;
  ClauseReader clauses;
  const Stmt *body;

  void markReached() const {
    if (!strand.mayHaveWaited) machine.observed.reached.insert(&directive);
  }

  void judge() const {
    if (strand.forks.empty()) llvm::append_range(machine.observed.collisions, machine.history.takeCollisions());
  }

  /// Runs code that has bindings and a place among the threads of its own, beside other code.
  void apart(Action code) const {
    llvm::SaveAndRestore place(strand);
    const llvm::SaveAndRestore variables(machine.frame().variables);
    const llvm::SaveAndRestore fence(machine.memory.fence);
    machine.memory.raiseFence();
    code();
    if (machine.isSure() && strand.locks != place.get().locks) throw Abandoned();
  }

  /// Forgets all that code changes which runs in an unknown order.
  void anticipate(Action code) const {
    machine.repeatedly([&] { return apart(code), Onward; });
  }

  void offload(Action code) const {
    const auto onDevice = [&] { return apart([&] { clauses.privatize(true), code(); }), Onward; };
    // The device may have memory of its own.
    machine.rejoin(Onward, onDevice, strand.forks.empty() ? Certainty::Sure : Certainty::Doubtful);
  }

  void barrier() const {
    if (strand.forks.empty()) return;
    if (machine.isSure() && !strand.locks.empty()) throw Abandoned();
    strand.mayHaveWaited |= !machine.isSure();
    strand.forks.back().barriers++;
  }

  bool isInTeam() const {
    return !strand.forks.empty() && strand.forks.back().kind == Fork::Kind::Thread && !strand.forks.back().portion;
  }

  void share(ArrayRef<llvm::omp::Directive> parts, Action code) {
    const bool isShared = isInTeam() && !directive.hasClausesOfKind<OMPBindClause>();
    const auto privately = [&] { clauses.privatize(), code(); };
    if (isShared && machine.isSure()) {
      anticipate(privately);
      markReached();
      apart(privately);
    } else {
      machine.perhaps([&] { return apart(privately), Onward; });
    }
    if (!isInTeam()) return;
    if (getLeafConstructsOrSelf(directive.getDirectiveKind()).size() == parts.size()) clauses.combine();
    if (parts.front() != OMPD_distribute && !directive.hasClausesOfKind<OMPNowaitClause>()) barrier();
  }

  /// What an earlier portion has left in the thread's own scalars depends on the schedule.
  void runPortion(const Portion &portion, const Stmt *code, const std::set<const VarDecl *> &changed) const {
    apart([&] {
      strand.forks.back().portion = portion;
      strand.forks.back().directive = &directive;
      renew(changed, [&](const VarDecl &variable) {
        return machine.memory.isNewerThan(machine.addressOf(variable), strand.ownFence);
      });
      machine.rejoin(Continues, [&] { return execute(machine, code); });
    });
  }

  void renew(const std::set<const VarDecl *> &changed, llvm::function_ref<bool(const VarDecl &)> test) const {
    for (const VarDecl *variable : changed)
      if (variable->getType()->isScalarType() && !countersOf(directive).contains(variable) &&
          !machine.memory.isExposed(machine.addressOf(*variable)) && test(*variable))
        bindAnew(machine, *variable);
  }

  void shareBlocks(bool areSections) const {
    std::vector<const Stmt *> blocks = {body};
    if (const auto *list = dyn_cast<CompoundStmt>(body); list && areSections)
      blocks.assign(list->body_begin(), list->body_end());
    for (const Stmt *block : blocks)
      if (machine.isSure())
        runPortion({block}, block, modifiedIn(block));
      else
        machine.perhaps([&] { return execute(machine, block); });
  }

  using Iteration = llvm::function_ref<void(const std::vector<std::int64_t> &, const Stmt *)>;

  /// Calls `each` for the iterations that are sure to run. The headers of the loops are the runtime's business.
  void enumerate(const Stmt *loop, std::int64_t depth, std::int64_t assumed, std::vector<std::int64_t> &numbers,
                 bool hasWaited, Iteration each) const {
    const Stmt *inside = partsOfLoop(machine.context, loop).body;
    const Stmt *next = depth > 1 && isForLoop(inside->IgnoreContainers()) ? inside->IgnoreContainers() : nullptr;
    Sampling sampling{.assumed = assumed, .takesLast = strand.forks.back().kind != Fork::Kind::Lane};
    strand.mayHaveWaited = true;
    iterate(machine, loop, sampling, [&](std::optional<std::int64_t> number) -> unsigned {
      if (!number) return execute(machine, inside);
      numbers.push_back(*number);
      strand.mayHaveWaited = hasWaited;
      if (next)
        enumerate(next, depth - 1, assumed, numbers, hasWaited, each);
      else
        each(numbers, inside);
      strand.mayHaveWaited = true;
      numbers.pop_back();
      return Onward;
    });
    if (sampling.isSized) machine.observed.sized.insert(&directive);
  }

  void enumerate(std::int64_t least, Iteration each) const {
    const Stmt *loop = body->IgnoreContainers(/*IgnoreCaptured=*/true);
    if (!isForLoop(loop)) throw Abandoned();
    // With loops inside, an array's extents may bound the sizes.
    const bool isInnermost = !findThroughCalls(partsOfLoop(machine.context, loop).body, isLoop);
    std::vector<std::int64_t> numbers;
    enumerate(loop, clauses.collapsed(), std::max(least, isInnermost ? Several : 2), numbers, strand.mayHaveWaited,
              each);
  }

  void shareLoop(ArrayRef<llvm::omp::Directive> parts) const {
    if (!machine.isSure()) return void(execute(machine, body));
    const std::optional<std::int64_t> chunk = clauses.chunk();
    if (!chunk || strand.forks.back().width == 1) machine.observed.sized.insert(&directive);
    const bool isStatic = parts.front() != OMPD_taskloop && clauses.isStatic();
    const std::set<const VarDecl *> changed = modifiedIn(body);
    enumerate(chunk.value_or(0) + 2, [&](std::vector<std::int64_t> numbers, const Stmt *code) {
      const std::int64_t offset = chunk ? numbers.back() % *chunk : 0;
      if (chunk && offset > 1 && offset < *chunk - 1) return;
      numbers.back() /= chunk.value_or(INT_MAX);
      if (!chunk) numbers = {0};
      // A static loop gives its first chunk to the first thread, and may be known to give the next to the second.
      const bool isTheOthers = strand.forks.back().number > 0 ? llvm::all_of(numbers, std::logical_not())
                                                              : isStatic && numbers == std::vector<std::int64_t>{1};
      if (!isTheOthers) runPortion({isStatic ? nullptr : &directive, numbers}, code, changed);
    });
  }

  void vectorize() const {
    anticipate([&] { clauses.privatize(), execute(machine, body); });
    clauses.forgetResults();
    if (!machine.isSure()) return;
    markReached();
    const std::int64_t width = clauses.lanes();
    const std::set<const VarDecl *> changed = modifiedIn(body);
    Fork lane{Fork::Kind::Lane, machine.history.tick(), &directive, 0, width};
    const llvm::SaveAndRestore<const Expr *> inBody(machine.frame().outerCall, nullptr);
    apart([&] {
      for (const VarDecl *counter : countersOf(directive))
        if (counter) bindAnew(machine, *counter);
      strand.forks.push_back(lane);
      enumerate(0, [&](const std::vector<std::int64_t> &, const Stmt *code) {
        apart([&] {
          strand.forks.back().number = lane.number++;
          strand.laneStart = machine.history.tick();
          clauses.privatize(false, /*withCounters=*/false);
          // Compilers give each lane its own temporaries.
          renew(changed, [&](const VarDecl &variable) {
            return variable.hasLocalStorage() && setsFirst(code, &variable) &&
                   (strand.forks.size() == 1 ||
                    machine.memory.isNewerThan(machine.addressOf(variable), strand.ownFence));
          });
          machine.rejoin(Continues, [&] { return execute(machine, code); });
        });
      });
    });
    judge();
  }

  void filter(Action code) const {
    const std::optional<std::int64_t> chosen = clauses.filter(), own = strand.thread.constant();
    if (!chosen || !own)
      machine.perhaps([&] { return code(), Onward; });
    else if (chosen == own)
      code();
  }

  void lock(const std::string &name) const {
    const llvm::SaveAndRestore held(strand.locks);
    strand.locks.push_back({name});
    execute(machine, body);
  }

  void spawn() const {
    const bool isDeferred = !strand.forks.empty() && strand.forks.front().width > 1 && clauses.holdsCondition() &&
                            !directive.hasClausesOfKind<OMPFinalClause>();
    const int task = machine.history.spawn(strand.task, clauses.dependences());
    if (!isDeferred) machine.history.await(task);
    apart([&] {
      clauses.privatize(true);
      strand.thread = {};
      strand.task = task;
      if (!strand.forks.empty()) strand.forks.push_back({Fork::Kind::Task, task, &directive});
      if (directive.hasClausesOfKind<OMPFinalClause>()) strand.mayHaveWaited = true;
      execute(machine, body);
    });
    if (!isDeferred) machine.history.await(task);
  }

  void awaitTasks() const {
    if (!directive.hasClausesOfKind<OMPDependClause>()) return machine.history.awaitChildren(strand.task);
    machine.history.await(machine.history.spawn(strand.task, clauses.dependences()));
  }

  void group(Action code) const {
    const int start = machine.history.tick();
    code();
    machine.history.awaitAllSince(start);
  }
};

} // namespace

void runConstruct(Machine &machine, const OMPExecutableDirective &directive) {
  const auto run = [&] {
    return ConstructRunner(machine, directive).run(getLeafConstructsOrSelf(directive.getDirectiveKind())), Onward;
  };
  machine.rejoin(Onward, run, machine.certainty == Certainty::Either ? Certainty::Doubtful : Certainty::Sure);
}

void runOrphan(Machine &machine, const OMPExecutableDirective &directive, const std::set<const VarDecl *> &own,
               bool ownsThis) {
  ConstructRunner(machine, directive).fork(OMPD_parallel, machine.memory.unknown(false, false), [&] {
    const llvm::SaveAndRestore self(machine.frame().self);
    if (ownsThis) machine.frame().self = machine.memory.unknown(true, false);
    for (const VarDecl *variable : own) bindAnew(machine, *variable);
    runConstruct(machine, directive);
  });
}

} // namespace loopweave::simulation
