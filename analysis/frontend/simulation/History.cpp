#include "analysis/frontend/simulation/History.h"

namespace loopweave::simulation {
namespace {

bool excludeEachOther(const Event &a, const Event &b, std::size_t depth) {
  const bool areInOneTeam = !a.forks[depth].isTeam;
  return llvm::any_of(a.locks, [&](const HeldLock &one) {
    return llvm::any_of(b.locks, [&](const HeldLock &other) {
      return one.name.empty() || other.name.empty() ||
             (one.name == other.name && one.address.mayEqual(other.address) && (areInOneTeam || one.name == "atomic"));
    });
  });
}

bool areAlike(const Event &a, const Event &b) {
  return a.isWrite == b.isWrite && a.address == b.address && a.forks == b.forks && a.locks == b.locks;
}

/// A few events from each site and thread stand for all, so that the pairs stay few.
bool addsNothing(const std::vector<const Event *> &kept, const Event &event) {
  constexpr int Few = 3, Most = 256;
  int similar = 0;
  for (const Event *each : kept) {
    if (each->site != event.site || each->isWrite != event.isWrite) continue;
    if (areAlike(*each, event) && event.forks.back().kind == Fork::Kind::Lane) return true;
    const Fork &a = each->forks.back(), &b = event.forks.back();
    if (a.id != b.id || a.barriers != b.barriers || (a.kind == Fork::Kind::Thread && a.number != b.number)) continue;
    if (++similar == Few || (a.portion && areAlike(*each, event))) return true;
  }
  return kept.size() == Most;
}

} // namespace

void History::add(Event event) {
  event.time = tick();
  events.push_back(std::move(event));
}

void History::retract(std::size_t first) { events.resize(std::min(first, events.size())); }

void History::keepCommon(std::size_t first, std::size_t second) {
  if (second > events.size() || first > second) return retract(first);
  const std::vector<Event> others(events.begin() + std::ptrdiff_t(second), events.end());
  retract(second);
  const auto isLone = [&](const Event &event) {
    return llvm::none_of(others, [&](const Event &other) { return areAlike(event, other); });
  };
  events.erase(std::remove_if(events.begin() + std::ptrdiff_t(first), events.end(), isLone), events.end());
}

int History::spawn(int parent, std::vector<TaskDependence> dependences) {
  Spawned task{parent, tick(), INT_MAX, std::move(dependences)};
  for (const auto &[id, sibling] : tasks)
    for (const TaskDependence &theirs : sibling.dependences)
      for (const TaskDependence &ours : task.dependences)
        if (sibling.parent == parent && (theirs.isOut || ours.isOut) && theirs.address.mayEqual(ours.address) &&
            task.predecessors.insert(id).second)
          task.predecessors.insert(sibling.predecessors.begin(), sibling.predecessors.end());
  tasks[now] = std::move(task);
  return now;
}

void History::awaitChildren(int parent) {
  for (auto &[id, task] : tasks)
    if (task.parent == parent) task.awaited = std::min(task.awaited, now);
}

void History::await(int task) {
  tasks.at(task).awaited = now;
  for (const int id : tasks.at(task).predecessors) tasks.at(id).awaited = std::min(tasks.at(id).awaited, now);
}

void History::awaitAllSince(int time) {
  for (auto &[id, task] : tasks)
    if (task.start >= time) task.awaited = std::min(task.awaited, now);
}

/// For two events that one thread leads to: the earlier stands in a task that may still run at the later.
bool History::outlives(const Event &earlier, const Event &later, std::size_t depth) const {
  if (depth == earlier.forks.size() || earlier.forks[depth].kind != Fork::Kind::Task) return false;
  const bool isInTask = depth < later.forks.size() && later.forks[depth].kind == Fork::Kind::Task;
  const Spawned *successor = isInTask ? &tasks.at(later.forks[depth].id) : nullptr;
  return llvm::any_of(llvm::drop_begin(earlier.forks, depth), [&](const Fork &fork) {
    return fork.kind == Fork::Kind::Task && tasks.at(fork.id).awaited >= (successor ? successor->start : later.time) &&
           !(successor && successor->predecessors.contains(fork.id));
  });
}

std::optional<std::size_t> History::partingOf(const Event &earlier, const Event &later) const {
  std::size_t depth = 0;
  for (const auto &[a, b] : llvm::zip(earlier.forks, later.forks)) {
    if (a.id != b.id) break;
    if (a.barriers != b.barriers) return std::nullopt;
    if (a.number == b.number) {
      depth++;
      continue;
    }
    // Lanes run in step, which keeps the dependences that point down the text.
    const bool meet = a.kind == Fork::Kind::Thread ? !a.portion || a.portion != b.portion
                                                   : b.number - a.number < a.width && later.end < earlier.end &&
                                                         later.timeInLane < earlier.timeInLane;
    return meet ? std::optional(depth) : std::nullopt;
  }
  return outlives(earlier, later, depth) ? std::optional(depth) : std::nullopt;
}

std::vector<Collision> History::takeCollisions() {
  std::set<Datum> written;
  for (const Event &event : events)
    if (event.isWrite) written.insert(event.address);
  std::map<Datum, std::vector<const Event *>> byAddress;
  std::set<std::pair<const clang::Expr *, const clang::Expr *>> found;
  std::vector<Collision> collisions;
  for (const Event &later : events) {
    if (!written.contains(later.address)) continue;
    std::vector<const Event *> &kept = byAddress[later.address];
    if (addsNothing(kept, later)) continue;
    for (const Event *earlier : kept) {
      if (!earlier->isWrite && !later.isWrite) continue;
      const std::optional<std::size_t> depth = partingOf(*earlier, later);
      if (!depth || excludeEachOther(*earlier, later, *depth)) continue;
      const auto [store, other] = earlier->isWrite ? std::pair(earlier, &later) : std::pair(&later, earlier);
      if (found.emplace(store->site, other->site).second) collisions.push_back({*store, *other, *depth});
    }
    kept.push_back(&later);
  }
  events.clear();
  tasks.clear();
  return collisions;
}

} // namespace loopweave::simulation
