// What statements of the loop IR say beside their code: how a loop is spread, and what an access does.
#pragma once

#include "analysis/model/Directive.h"
#include "analysis/model/Operation.h"
#include "transforms/ir/Expr.h"

namespace loopweave::ir {

/// A loop whose iterations the threads of a team share.
struct Worksharing {
  int collapse = 1;  ///< The scan gives the most that may be; the pass `collapse` finds how many can.
  Expr clauses = {}; ///< The user's.
  bool waits = false;
  bool startsTeam = false;
  Expr teamClauses = {};
};

/// One that is wider than the flags name.
struct Processor {
  std::string name = {}; ///< `avx2`, `avx512`
  int vectorBytes = 0;
};

struct Lanes {
  std::int64_t count = 0; ///< 0 leaves it to the compiler.
  bool areUsers = false;  ///< The user's own `omp simd` has asked for them, with these clauses.
  Expr clauses = {};
  bool hasSafeLength = false;        ///< Among those clauses.
  bool copiesRegisters = false;      ///< The loop fills or empties a register tile.
  std::int64_t longestRow = 0;       ///< Its most iterations, where the region streams and they have a bound.
  std::int64_t safeLength = 0;       ///< If set, the only clause.
  bool keepsOrderOfAccesses = false; ///< With that: GCC must not take the lanes for independent either.
  std::int64_t wholeVector = 0;      ///< If set, the loop has this many iterations, and is to be one vector.
  Directive directive = {};
  std::vector<int> carried = {};           ///< As in `Loop`. The compiler must not take such lanes for independent.
  std::optional<Processor> processor = {}; ///< Set inside a `Version`.
  bool isRemainder = false;                ///< It runs only what the vectors before it have left.
};

struct LoopReduction {
  std::string operation;
  Expr variable;
  Operator op = Operator::None; ///< Unless the user has declared it. `Less` and `Greater` keep an extreme.
  bool replacesNaN = false;
};

/// What stands for the text of an Operation.
struct LeafText {
  Expr text;
  int variable = -1;             ///< Of the access, if it is a site.
  std::int64_t elementBytes = 0; ///< Set if `text` is an element whose subscripts are all arithmetic of ours.
  bool isBuffered = false;
  std::set<int> inner = {}; ///< The other variables that evaluating the text may touch.
};

/// What some of the user's code computes.
struct Computation {
  std::vector<Operation> operations;
  std::vector<LeafText> leaves = {};
  bool dropsTest = false; ///< The text has a condition that cannot fail here, which a compiler may not see.
};

/// `pointer[0:size]`
struct Section {
  Expr pointer, size;
};

struct Launch {
  bool startsKernel = true;
  bool blocks = false, threads = false, lanes = false; ///< What the loop is spread over. With none, one thread runs it.
  bool kernelHasLanes = false;                         ///< So they cannot stand for its threads.
  bool needsStack = false;                             ///< Each thread needs memory of its own.
  bool inTeam = false;                                 ///< The block's threads have been started, and share this loop.
  std::int64_t threadCount = 0;                        ///< In a block. 0 leaves both to the compiler.
  Expr blockCount = {};
  std::vector<Section> arrays = {}; ///< These are on the device already.
  std::vector<Expr> results = {};   ///< Scalars that the kernel changes.
  std::vector<LoopReduction> reductions = {};
};

/// A read of an array of the user's that happens whenever its statement runs.
struct Load {
  int variable = -1;
  AccessId site;
  Expr element = {};    ///< Unless data chooses it.
  Expr row = {};        ///< Set if each iteration of the innermost loop reads the next element. Tells rows apart.
  bool mayMove = false; ///< It is a number that each instance touches, whose site only names `element`.
};

/// Stores to one element that should bypass the cache.
struct StreamedStore {
  int variable = -1;
  std::vector<AccessId> sites;
  Expr element;
  Expr isLarge = {};        ///< They should only if this holds.
  bool mayFillLine = false; ///< They walk along a row, and may wait until the end of their vector loop.
  bool isUpdate = false;
};

/// One half of an update that several threads of a GPU may make to one element.
struct AtomicAccess {
  int variable = -1;
  AccessId site;
  bool isWrite = false;
  Operator op = Operator::Add; ///< As an AtomicUpdate has it.
  std::string type;
  Expr identity;
  bool isRealExtreme = false, replacesNaN = false;
};

/// A read that no store of its thread comes before.
struct EarlyLoad {
  int variable = -1;
  AccessId site;
  Expr element, runs;
  bool isUpdate = false; ///< Its site also stores, and is the last to touch the device's memory.
};

} // namespace loopweave::ir
