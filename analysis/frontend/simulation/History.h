// The accesses that a simulated run is sure to make, and which of them nothing orders.
#pragma once

#include "analysis/frontend/simulation/KnownMemory.h"

#include <clang/AST/StmtOpenMP.h>

namespace loopweave::simulation {

/// Work that one thread of a team does, whichever that is: a chunk of a loop, a section or a `single`.
struct Portion {
  const clang::Stmt *construct = nullptr; ///< Null for static loops, which all deal their chunks out alike.
  std::vector<std::int64_t> numbers = {};

  bool operator==(const Portion &) const = default;
};

/// One of the things that a construct runs at once.
struct Fork {
  enum class Kind : std::uint8_t { Thread, Lane, Task } kind = Kind::Thread;
  int id = 0; ///< Of this run of the construct. For a task, its number in the history.
  const clang::OMPExecutableDirective *directive = nullptr; ///< Where it has a portion, that which dealt it out.
  std::int64_t number = 0;                                  ///< Of the thread or lane.
  std::int64_t width = 2;                                   ///< How many may run at once.
  int barriers = 0;                                         ///< Those that it has passed.
  std::optional<Portion> portion = {};
  bool isTeam = false; ///< Of a league. `critical` and locks hold only within one.

  bool operator==(const Fork &) const = default;
};

struct HeldLock {
  std::string name; ///< If empty, it excludes every other.
  Datum address = {};

  bool operator==(const HeldLock &) const = default;
};

struct Event {
  Datum address;
  bool isWrite = false;
  const clang::Expr *site = nullptr;
  clang::SourceLocation end; ///< Where it is complete: a store follows the reads of its right side.
  std::vector<Fork> forks;   ///< Outermost first.
  std::vector<HeldLock> locks;
  std::string counters; ///< `i = 1, j = 0`
  int time = 0;
  int timeInLane = 0;
};

/// Two accesses to one place, which may happen at once. The first writes.
struct Collision {
  Event store, other;
  std::size_t depth = 0; ///< Of the fork at which they part.
};

struct TaskDependence {
  Datum address;
  bool isOut = false;
};

class History {
public:
  int tick() { return ++now; }
  void add(Event event);
  std::size_t size() const { return events.size(); }
  /// Takes back the events from that one on.
  void retract(std::size_t first);
  /// Of two branches, whose events start there, keeps what both do.
  void keepCommon(std::size_t first, std::size_t second);

  /// Tasks are siblings if they have one parent, which may be any number. Returns the task's own.
  int spawn(int parent, std::vector<TaskDependence> dependences);
  bool hasTasks() const { return !tasks.empty(); }
  void awaitChildren(int parent);
  /// Waits for that task, and for those that it depends on.
  void await(int task);
  void awaitAllSince(int time);

  /// At most one for each pair of sites. Forgets the events.
  std::vector<Collision> takeCollisions();

private:
  struct Spawned {
    int parent = 0, start = 0, awaited = INT_MAX;
    std::vector<TaskDependence> dependences = {};
    std::set<int> predecessors = {};
  };

  std::optional<std::size_t> partingOf(const Event &earlier, const Event &later) const;
  bool outlives(const Event &earlier, const Event &later, std::size_t depth) const;

  std::vector<Event> events;
  std::map<int, Spawned> tasks;
  int now = 0;
};

} // namespace loopweave::simulation
