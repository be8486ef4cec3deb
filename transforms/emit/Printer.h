// Prints a Plan as loops. It walks the tree once, turning each counter into an isl parameter as its loop opens; what a
// leaf's set then says beyond the loops' bounds becomes a test around the statement.
#pragma once

#include "analysis/model/Options.h"
#include "analysis/model/Plan.h"
#include "transforms/emit/Bounds.h"
#include "transforms/emit/Code.h"
#include "transforms/emit/DeviceSpans.h"
#include "transforms/emit/Expression.h"

namespace loopweave {

/// A leaf, and those of its points that are left to the code being printed.
struct ActiveLeaf {
  const Leaf *leaf = nullptr;
  isl::set points;
};
using ActiveLeaves = std::vector<ActiveLeaf>;

/// A run of consecutive points of a fused loop, numbered row by row over the box around them all.
struct Walk {
  std::vector<isl::pw_aff> lows, extents;
  std::vector<Expr> lowTexts, extentTexts;
  isl::set box;
  Expr start, length;
  std::optional<std::int64_t> longest = {};
  std::int64_t alignment = 0;       ///< `start` is a multiple of this.
  std::optional<isl::set> cut = {}; ///< The points of the run, in terms of its first and last. None for the whole box.
};

/// The point that a flat loop is at.
struct FlatPoint {
  int group = -1;
  std::vector<std::string> counters;
  Expr index, offset; ///< In the box, and in the tile.
};

/// A buffer that is in scope.
struct View {
  std::string name;
  std::vector<Expr> sizes; ///< The points of a tile first, if it has a copy for each.
  std::vector<Expr> pitches;
  bool onStack = false;
  bool hasFlatRows = false;    ///< On the stack: the axes after the first are one, by `pitches`.
  std::string deviceSize = {}; ///< Names its number of elements, if kernels share it.
  std::string stem = {};       ///< What the names of its pitches and rows start with.
};

/// What the body of a loop over the elements of one cache line stores and reads along rows.
struct Lines {
  struct Row {
    const Variable *variable;
    std::string line, element;
  };
  isl::set known; ///< Holds in every iteration.
  std::string lane;
  std::function<std::string(const std::string &)> claim; ///< A name that lasts as long as the loop.
  std::vector<Row> stores = {};
  std::vector<std::pair<std::string, Row>> inputs = {}; ///< By `Printer::rowOf`.
};

/// The kernel being printed, and what it takes from the host.
struct Kernel {
  std::map<int, std::string> scalars; ///< The names of their copies, by variable.
  Code before;
  std::map<std::string, std::string> sizes = {}; ///< The same for `v.size()`, by that text.
  bool hasLanes = false;    ///< The schedule has asked for them, so its loops are printed as they are.
  std::int64_t threads = 0; ///< In a block. 0 leaves it to the compiler.
};

/// The bindings of a loop's one statement that the loop does not change. GCC gives up on a vector loop that declares a
/// struct or a reference, and loads a member again after each store.
struct Invariants {
  isl::set known; ///< Holds in every iteration.
  std::vector<Definition> definitions = {};
};

/// What holds at one place in the output.
struct PrintContext {
  isl::set known; ///< Of the parameters and the open counters.
  std::map<int, View> views = {};
  std::map<int, Walk> walks = {};      ///< By group.
  std::map<int, Expr> tileStarts = {}; ///< By cut loop.
  std::optional<FlatPoint> flat = {};
  std::string counter = {};                      ///< Of the innermost open loop.
  std::vector<Definition> *beforeLoop = nullptr; ///< For what that loop does not change.
  Invariants *invariants = nullptr;
  bool versioned = false;    ///< Full tiles have been told from partial ones.
  bool partialRows = false;  ///< Only unrolled loops are left to tell apart.
  bool justThreaded = false; ///< Directly inside a parallel loop.
  bool threadsOnly = false;  ///< The loop at hand walks the rows of a fused one, whose lanes come further in.
  bool inThreads = false, inLanes = false;
  bool onDevice = false; ///< Arrays are reached through their spans.
  Kernel *kernel = nullptr;
  bool inBlock = false;       ///< What the block shares has been declared.
  std::string teamParts = {}; ///< Inside a block's team: names how many threads' registers each real thread holds.
  std::map<std::pair<const Leaf *, int>, std::string> redirected = {}; ///< Sites that print as given.
  Lines *lines = nullptr;   ///< Set while the body of such a loop is printed.
  bool besideLines = false; ///< In the partial lines before and after it, which are stored as usual.
};

/// A counter that goes up by one from `from` to just below `to`.
struct Range {
  std::string type, counter;
  Expr from, to;
};

/// What a loop's head says.
struct Head {
  std::string text;
  std::vector<Definition> definitions = {}; ///< Come before it.
  std::optional<Range> range = {};
};

/// A loop over blocks or threads.
struct Spread {
  Head head;
  Code body;
  bool fillsBlocks = false; ///< Each iteration should have a thread of its own.
};

class Printer {
public:
  Printer(const Region &region, const Plan &plan, const Options &options, std::set<std::string> &taken,
          Expressions &expressions);

  void offload(DeviceData &data) { device = &data; }
  /// The loops, for parameters in `known`.
  Code print(const isl::set &known);
  /// Whether the loops still use a variable's own memory.
  bool usesVariable(int variable) const { return usedVariables.contains(variable); }
  /// Whether some store to it has been printed as one that bypasses the cache.
  bool streams(int variable) const { return streamedVariables.contains(variable); }

private:
  /// Names that are taken until the scope that declares them has been printed.
  class Names {
  public:
    explicit Names(Printer &printer) : printer(printer) {}
    ~Names();
    Names(const Names &) = delete;
    Names &operator=(const Names &) = delete;
    std::string claim(const std::string &wanted);
    /// A name for a value, defined in `definitions` unless it is simple enough to repeat.
    Expr define(const std::string &wanted, const Expr &value, std::vector<Definition> &definitions);

  private:
    Printer &printer;
    std::vector<std::string> claimed;
  };
  using Body = std::function<Code(const ActiveLeaves &, const PrintContext &)>;

  // Loops.cpp
  Code nodes(const ActiveLeaves &active, int depth, const PrintContext &place);
  Code loop(const ActiveLeaves &active, int depth, const PrintContext &place);
  /// The body of the loop inside `depth` others, with the buffers that live there.
  Code body(const ActiveLeaves &active, int depth, const PrintContext &place);
  /// One `for` over the counter at `position`, or none if it takes one value. `marked` lets it have the loop's pragmas.
  Code scan(const ActiveLeaves &active, int depth, int position, const PrintContext &place, bool marked,
            const Body &inside);
  std::optional<Code> unroll(const ActiveLeaves &active, int position, const Bounds &bounds, const PrintContext &place,
                             const Body &inside);
  std::optional<Counter> sourceCounter(const ActiveLeaves &active, int position, const isl::pw_aff &offset) const;
  isl::pw_aff counterOffset(const ActiveLeaves &active, int depth, int position, const PrintContext &place) const;
  Expr extreme(const std::vector<isl::pw_aff> &values, bool greatest, const std::string &name, const isl::set &known,
               Names &names, std::vector<Definition> &definitions);
  /// No run of the original has such parameters.
  bool neverHappens(const isl::set &condition, const isl::set &known) const;
  bool fitsInt(const isl::pw_aff &value, const isl::set &known) const;
  /// The same for `slack` more than the greatest, or the least, of some values.
  bool extremeFitsInt(const std::vector<isl::pw_aff> &values, bool greatest, std::int64_t slack,
                      const isl::set &known) const;

  // Versions.cpp
  /// Prints `inside` once for full tiles and once for partial ones, if this is the place to tell them apart. That
  /// is inside the last loop over tiles, or at once for the tiles known so far if `now`.
  Code withFullTiles(const ActiveLeaves &active, int depth, const PrintContext &place, bool now, const Body &inside);
  /// Prints an innermost loop in parts, so that the main one has no tests in it.
  Code inParts(const ActiveLeaves &active, int depth, int position, const PrintContext &place, int divisions,
               const Body &inside);
  /// Prints a vector loop once for each outcome of the tests that it does not change, with up to `spare` more copies.
  Code withoutRowTests(const ActiveLeaves &active, int depth, int position, const PrintContext &place, int &spare,
                       const Body &inside);
  std::vector<isl::set> casesOf(const ActiveLeaves &active, int position) const;

  // FusedLoops.cpp
  Code fusedLoop(const ActiveLeaves &active, int depth, const PrintContext &place);
  Code tiles(const ActiveLeaves &active, int depth, const Walk &walk, const PrintContext &place);
  Code flatPoints(const ActiveLeaves &active, int depth, const Walk &walk, const PrintContext &place, bool &divides);
  Code rows(const ActiveLeaves &active, int depth, int part, const PrintContext &place);
  std::vector<Expr> coordinates(const Walk &walk, const Expr &index) const;
  std::vector<Definition> counterDefinitions(const std::vector<std::string> &counters,
                                             const std::vector<Expr> &values) const;
  Expr flatIndex(const Walk &walk, const std::vector<Expr> &point) const;
  std::optional<Expr> contiguousOffset(const Variable &variable, const std::vector<isl::pw_aff> &cell,
                                       const PrintContext &place) const;

  // Pragmas.cpp
  /// A loop with the pragmas that its marks ask for, and what its threads need.
  Code marked(const ActiveLeaves &active, int depth, const Head &head, const PrintContext &place, const Body &inside);
  /// Prints a loop between the start and the end of its scalar reductions.
  Code withAccumulators(const ActiveLeaves &active, int depth, const PrintContext &place, const Body &inside);
  int collapsible(const ActiveLeaves &active, int depth, const Code &code, bool byRows) const;
  std::string reductionClauses(int loop, const PrintContext &place) const;
  Code mergeAccumulator(int buffer, const std::string &partial, const std::string &target) const;
  Code threadAccumulator(int buffer, const ActiveLeaves &active, const PrintContext &place, Code &merge);

  /// Prints the body of a loop, and tells whether it `needsStack`, as a statement may, or for a buffer that it
  /// declares.
  Code watchingStack(const PrintContext &place, bool &found, const std::function<Code()> &inside);
  /// The buffers on the stack that have been printed with a subscript that varies; -1 for what a statement keeps there.
  std::set<int> indexedOnStack;

  // Streams.cpp
  /// Prints the whole region between the definitions that its streamed stores need and a fence.
  Code withStreams(const std::function<Code()> &inside);
  /// A vector loop that streams whole cache lines, if it has a store that can.
  std::optional<Code> inLines(const ActiveLeaves &active, const Head &head, const PrintContext &place,
                              const std::string &directive, const Body &inside);
  /// Prints a statement with its streamed stores going to a line or a scalar first.
  Code withStreamedStores(const ActiveLeaf &live, const PrintContext &place,
                          const std::function<Code(const PrintContext &)> &inside);
  std::optional<std::string> rowOf(const ActiveLeaf &live, int access, const PrintContext &place) const;
  /// Tells at run time whether the region stores at least `bytes` to a variable.
  std::string storesAtLeast(int variable, std::int64_t bytes) const;
  std::map<int, std::string> streamTests; ///< By variable; empty for one that is streamed at any size.

  // Buffers.cpp
  /// Prints `inside` with those buffers declared.
  Code withBuffers(const std::vector<int> &buffers, const PrintContext &place,
                   const std::function<Code(const PrintContext &)> &inside);
  /// The buffers on the heap that the threads of a loop, or the region for -1, allocate once.
  std::vector<int> heapBuffersOf(int loop, const PrintContext &place) const;
  /// The parameters for which anything touches a buffer. For the others it has no memory.
  isl::set whenUsed(int buffer) const;
  std::string typeOf(const Buffer &buffer) const;
  std::string subscripted(const View &view, const std::vector<Expr> &indices, const PrintContext &place);
  std::string bufferElement(const ActiveLeaf &live, int access, int buffer, const PrintContext &place,
                            const Fragment *fragment);

  /// The accesses of a leaf that store into a padded buffer.
  std::vector<int> paddedStores(const ActiveLeaf &live) const;
  /// Repeats the last element that a loop over a partial tile has stored in each padded buffer.
  Code restOfRows(const ActiveLeaves &active, const PrintContext &place, const Head &head);

  // Statements.cpp
  Code statement(const ActiveLeaf &live, const PrintContext &place);
  Code fragment(const ActiveLeaf &live, const Fragment &fragment, const PrintContext &place);
  std::string text(const Text &pieces, const ActiveLeaf &live, const Fragment *fragment, const PrintContext &place,
                   std::set<std::string> &hidden, bool &changed);
  std::optional<std::string> site(const ActiveLeaf &live, const Piece &piece, const std::optional<std::string> &written,
                                  const PrintContext &place, const Fragment *fragment);
  /// The coordinates of the element that an access names here, unless data chooses them.
  std::optional<std::vector<isl::pw_aff>> cellOf(const ActiveLeaf &live, const Access &access,
                                                 const PrintContext &place) const;
  std::optional<std::vector<isl::pw_aff>> simplerCell(const ActiveLeaf &live, const Access &access,
                                                      const std::string &written, const PrintContext &place) const;
  bool stepsBadly(const ActiveLeaf &live, const Variable &variable, const std::string &written,
                  const PrintContext &place) const;
  /// What an access finds at the points where its buffer has nothing for it.
  std::string outsideValue(const ActiveLeaf &live, int access, const PrintContext &place);
  /// The element in its storage, accumulators aside.
  std::string storedElement(const ActiveLeaf &live, int access, const PrintContext &place, const Fragment *fragment);
  std::string realElement(const ActiveLeaf &live, int access, const PrintContext &place);
  std::string realElement(int variable, const std::vector<Expr> &cell);
  std::string realElement(int variable, const std::vector<isl::pw_aff> &cell, const PrintContext &place);
  /// The outputs of `{ [point] -> [values] }` as functions of the parameters; none where a point has several.
  std::vector<std::optional<isl::pw_aff>> valuesAt(const ActiveLeaf &live, const isl::map &values,
                                                   const PrintContext &place) const;
  Expr beforeLoop(const std::string &name, const Expr &value, const PrintContext &place) const;
  Expr counterValue(const isl::pw_aff &value, const IntegerType &type, const PrintContext &place) const;

  // DeviceKernels.cpp
  Code withDeviceData(const std::function<Code()> &inside);
  /// Gives a buffer memory on the device while `code` runs, if kernels share it.
  Code deviceBuffer(int buffer, const View &view, const Expr &size, const Code &code);
  /// A node of an offloaded region that has no device loop in it or around it. Nothing if its parts run on both sides.
  std::optional<Code> besideKernels(const ActiveLeaves &active, int depth, const PrintContext &place);
  Code onHost(const ActiveLeaves &active, const PrintContext &place,
              const std::function<Code(const PrintContext &)> &inside);
  Code onOneThread(const ActiveLeaves &active, const PrintContext &place,
                   const std::function<Code(const PrintContext &)> &inside);
  Code launch(const ActiveLeaves &active, const Code &code, Launch launch, Kernel &kernel, const PrintContext &place);
  Code withHostNames(const ActiveLeaves &active, const Code &body, Kernel &kernel);
  void localizeSizes(std::string &code, const Fragment &fragment, const PrintContext &place);
  std::string deviceElement(const ActiveLeaf &live, int access, const PrintContext &place, const Fragment *fragment);
  bool inDeviceMemory(const ActiveLeaf &live, int access) const;

  // DeviceLoops.cpp
  Code deviceLoop(const ActiveLeaves &active, int depth, const PrintContext &place,
                  const std::function<Spread(const PrintContext &)> &print);
  /// The body of a loop over blocks, after what its threads share.
  Code inBlock(const ActiveLeaves &active, int depth, const PrintContext &place);
  std::int64_t threadsOfBlock(const ActiveLeaves &active, int depth) const;

  // DeviceThreads.cpp
  /// A flat loop whose body is yet to be printed. `active` are at the point that `counters` name, and `all` at any.
  struct Points {
    const ActiveLeaves &all, &active;
    int depth;
    const Walk &walk;
    std::string index;
    std::vector<std::string> counters;
    isl::set knownOutside;
  };
  /// Deals out the points of a flat loop, several to each thread where that is faster.
  Code overThreads(const Points &points, const PrintContext &place);
  Spread overGrid(const Points &points, const PrintContext &place);
  Spread overBlock(const Points &points, const PrintContext &place);
  /// The points of one thread, numbered by `part`.
  struct Share {
    Expr part;
    std::vector<Definition> definitions = {}; ///< The index and the counters, given the part.
    std::string exists = {};                  ///< Whether there is such a point.
    std::string allExist = {};                ///< Whether the thread has all its points, if that is worth telling.
  };
  Code overShare(const Points &points, const Expr &index, const Share &share, const PrintContext &place);
  PrintContext atPoint(const Points &points, const Expr &index, const PrintContext &place) const;
  /// Redirects the reads that come before any store to the device's memory, to values that `loads` fetches.
  struct Preloads {
    std::vector<Definition> arrays;
    Code loads, store; ///< The second follows the body, if that ends with an update of such a value.
  };
  Preloads preload(const ActiveLeaves &active, int depth, const Expr &part, PrintContext &place, Names &names);
  /// Each iteration of the loop inside `depth` others is over quickly.
  bool isBrief(const ActiveLeaf &live, int depth) const;

  // Atomics.cpp
  /// Prints a statement of a kernel so that its reductions into arrays are atomic.
  Code withAtomicUpdates(const ActiveLeaf &live, const PrintContext &place, const std::function<Code()> &inside);
  /// What the site of such a reduction prints as, given the element.
  std::string atomicSite(const ActiveLeaf &live, int access, const std::string &element) const;
  /// The element that an update is due to, and the value that it brings.
  struct PendingUpdate {
    std::string target, value;
  };
  std::map<int, PendingUpdate> pendingUpdates; ///< By access.
  std::string commitUpdate(const ActiveLeaf &live, int access) const;

  // Shared by all of them.
  const Statement &statementOf(const ActiveLeaf &live) const { return plan.statementOf(region, *live.leaf); }
  const Loop &loopOf(const ActiveLeaves &active, int depth) const {
    return plan.loops[active.front().leaf->loops[depth]];
  }
  /// The first counter of the loop inside `depth` others.
  int positionOf(const ActiveLeaves &active, int depth) const { return plan.counterCount(*active.front().leaf, depth); }
  /// The values that `width` counters from `position` take, for each leaf.
  static std::vector<isl::set> shadows(const ActiveLeaves &active, int position, int width = 1);
  /// The points at which the counters from `position` lie in `values`; leaves that have none where `known` holds go.
  static ActiveLeaves restricted(const ActiveLeaves &active, int position, const isl::set &values,
                                 const isl::set &known);
  static ActiveLeaves restricted(const ActiveLeaves &active, const isl::set &known);
  /// No loop that is printed as one lies inside the loop at `depth`.
  bool isInnermost(const ActiveLeaves &active, int depth) const;

  const Region &region;
  const Plan &plan;
  const Options &options;
  std::set<std::string> &taken;
  Expressions &expressions;
  std::set<std::string> openCounters; ///< The user's names that loops have taken over.
  std::set<std::string> outsideNames; ///< Those that our own expressions may need, and no loop may hide.
  std::set<std::string> hiddenNames;  ///< Those that the text being printed uses through macros.
  std::set<int> usedVariables, streamedVariables;
  bool replacesText = false;              ///< Some access is not printed as the user wrote it.
  std::map<int, std::string> startValues; ///< The names of what temporaries are filled with, by variable.
  DeviceData *device = nullptr;
  isl::set wholeRegion;            ///< What is known everywhere.
  isl::set typeRanges, impossible; ///< No run of the original has parameters outside the first, or inside the second.
  Names *loopNames = nullptr;      ///< Those of the innermost open loop.
};

/// The pragmas for a loop of that many lanes, a power of two. Compilers other than Clang get the pragma `others`.
Code asOneVector(std::int64_t lanes, const std::string &others);
std::string operatorOf(Reduction reduction);
std::string identityOf(Reduction reduction, const Variable &variable, const std::string &type);
bool hasStreams(const Leaf &leaf);
/// Makes this thread's streamed stores visible to the others.
Code storeFence();

/// The ranges of the parameters' types, within what the guard admits.
isl::set parameterRanges(const Region &region);

} // namespace loopweave
