// The statements of the loop IR. They hold neither isl nor the Plan: what a pass needs to know of those, the scan has
// written into them.
#pragma once

#include "analysis/model/Directive.h"
#include "transforms/ir/Code.h"
#include "transforms/ir/Marks.h"

#include <variant>

namespace loopweave::ir {

struct Evaluate {
  Expr expression;
  std::optional<Computation> computation = {}; ///< As in `UserCode`.
};

struct Declare {
  Definition definition;
};

/// Definitions without effects. Those that the body does not need are dropped.
struct Let {
  std::vector<Definition> definitions;
  Code body;
};

struct HeapBuffer {
  std::string name, memory; ///< Its aligned start, and what is freed.
  std::string type;
  Expr elements;
};

/// Buffers that live while the body runs. Those that it does not need are dropped.
struct Allocate {
  std::vector<HeapBuffer> buffers;
  Code body;
};

struct LocalScope {
  Code body;
  bool isBraced = false; ///< Even if it declares nothing.
};

struct If {
  Expr test;
  Code body, otherwise;
  bool isConstexpr = false;
};

struct For {
  LoopHead head;
  Code body;
  std::optional<Worksharing> threads = {};
  std::optional<Lanes> lanes = {};
  std::vector<LoopReduction> reductions = {};
  std::int64_t unroll = 0; ///< Asks the compiler for this many copies.
  std::vector<LoopHint> hints = {};

  /// Its lanes are ours to arrange, and need nothing from each other or from the stack.
  bool isPlainVector() const {
    return lanes && !threads && !lanes->areUsers && lanes->safeLength == 0 && reductions.empty() &&
           lanes->carried.empty();
  }
};

struct While {
  Expr test;
  Code body;
};

/// Code for another processor. If the program runs on such a one and `done` is not yet set, it runs, and sets that.
struct Version {
  Processor processor;
  Expr done;
  bool rounds = false; ///< It computes with floating-point numbers, which the processor must not come to fuse.
  Code body;
};

/// The user's own lines, which stood `indent` columns in and started at `location`.
struct UserCode {
  Expr text;
  Location location = {};
  unsigned indent = 0;
  bool mayDeclare = false;
  std::optional<Computation> computation = {}; ///< Only in a loop that the pass `vectors` has to look at.
};

/// One run of a statement of the region, with what passes need to know of its accesses.
struct Instance {
  Code body;
  std::vector<Load> loads = {};  ///< Only where a pass may ask for them.
  std::vector<Load> stores = {}; ///< Likewise, those that are not streamed.
  std::vector<StreamedStore> streamed = {};
  std::vector<AtomicAccess> atomics = {};
  std::set<int> strided = {}; ///< The accesses whose lanes take neither one element nor neighbours in a row.
  int statement = -1;         ///< Of the region, unless the schedule has added it.
  bool needsStack = false;    ///< See `Statement::needsStack`.
};

/// Writes `from`, which is a scalar or a cache line, to the address `to`, past the caches.
struct StreamStore {
  Expr to, from;
  int variable = -1;
  bool isLine = false;
};

/// Threads that each run the body, which has a loop that they share.
struct Team {
  Code body;
  Expr clauses = {};
  bool isOutside = false;       ///< They have started around the region.
  bool endsWithBarrier = false; ///< For those: others may read what they do after the loop.
  bool needsMode = false;       ///< They have to take the caller's floating-point mode.
};

struct Synchronize {
  enum class Kind : std::uint8_t { Single, Critical, AtomicWrite, Barrier };
  Kind kind = Kind::Barrier;
  Code body = {};
  Expr broadcast = {}; ///< Of `Single`: a name whose value the other threads get.
};

struct DeclareReduction {
  std::string name, type;
  Expr combined, initial; ///< Of `omp_out`, `omp_in` and `omp_orig`.
};

/// A kernel, or a loop over the threads of a block inside one.
struct DeviceCode {
  Launch launch;
  Code body;
};

/// Starts the threads of a block that stay together.
struct DeviceTeam {
  Code body;
  bool kernelHasLanes = false;
};

struct Transfer {
  enum class Kind : std::uint8_t { CopyIn, Allocate, CopyOut, Release, ToHost, ToDevice };
  Kind kind = Kind::CopyIn;
  Section section;
};

/// The points that one thread of a GPU takes, numbered by `part`.
struct ThreadShare {
  Expr part;
  std::vector<Definition> definitions = {}; ///< The index and the counters, given the part.
  Expr exists = {};                         ///< Whether there is such a point.
  Expr allExist = {};                       ///< Whether the thread has all its points, if that is worth telling.
  std::vector<EarlyLoad> early = {};
  Code body = {};

  /// Runs `code` for the parts that pass the test.
  Code loop(const Code &code, const Expr &test, std::int64_t copies) const;
};

struct Quiet {
  Silence silence = Silence::Everything;
  Code body;
};

struct Stmt {
  std::variant<Evaluate, Declare, Let, Allocate, LocalScope, If, For, While, Version, UserCode, Instance, StreamStore,
               Team, Synchronize, DeclareReduction, DeviceCode, DeviceTeam, Transfer, ThreadShare, Quiet>
      node;

  template <class Node> Node *as() { return std::get_if<Node>(&node); }
  template <class Node> const Node *as() const { return std::get_if<Node>(&node); }
};

template <class Node> Code codeOf(Node node) { return Stmt{std::move(node)}; }

Code synchronized(Synchronize::Kind kind, const Code &body = {});
Code userLines(const std::string &text, const Location &location = {}, unsigned indent = 0);

} // namespace loopweave::ir
