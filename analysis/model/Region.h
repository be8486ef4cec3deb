// What the front end knows of a run of statements. Nothing here refers to Clang.
//
// The loop tree is kept flat: statements are in source order and each lists the loops around it. An instance of a
// statement is a point of its domain, and instances run in lexicographic order. Values that depend on parameters alone
// are functions on zero dimensions, `[n] -> { [] -> n - 1 }`; conditions on them are parameter sets, `[n] -> { : n > 0
// }`.
#pragma once

#include "analysis/model/Directive.h"
#include "analysis/model/Isl.h"
#include "analysis/model/Operation.h"
#include "analysis/model/Target.h"

#include <map>
#include <set>

namespace loopweave {

struct IntegerType {
  std::string spelling = "int";
  int bits = 32;
  bool isSigned = true;
};

/// An integer that no statement of the region changes: a size, `v.size()`, `n * m`, or a condition as 0 or 1.
struct Parameter {
  /// Its name in isl and in the output. Nothing in the region, bindings and callees included, hides it.
  std::string name;
  /// Empty if `name` is the user's own variable, a plain `int`. Otherwise the output starts with
  /// `const long name = (long)(text);`, so `text` must be safe to evaluate even where the original never would.
  /// It may use earlier parameters.
  std::string text;
  IntegerType type; ///< Of the user's expression. Its range is implied, and need not be among the assumptions.
  std::vector<std::string> factors = {}; ///< If it is just the product of other parameters.
};

/// The declaration of a temporary, which moves into the fallback when the new loops do not use it.
struct Allocation {
  Edit statement;                       ///< The whole declaration statement; no text.
  std::vector<std::string> declarators; ///< Each variable that it declares, as a statement of its own.
  int index = 0;                        ///< Which of them this is.
  std::vector<Edit> companions = {}; ///< Statements that go with it, before the region: a null check. With their text.
  std::optional<Edit> release = {};  ///< The statement `delete[] t;` or `free(t);`, with its text.
  /// The allocation fails at an absurd size, and still has to once it has moved. The guard tests these sizes.
  std::vector<std::string> sizes = {};
  /// Set if code with effects stands before the region, so that a failure cannot wait for the guard. The sizes are then
  /// tested where the declaration stood, or after so many of its companions, which size it or test it.
  std::optional<int> attempted = {};
  std::string name = {};
  std::set<std::string> views = {}; ///< The variables that companions declare.
};

struct Axis {
  std::string stride = "1"; ///< In elements: a wide C expression of parameter names, as tight as a cast.
  /// The stride of the axis before, over this stride, if that is affine. Never set on the first axis.
  std::optional<isl::pw_aff> extent = {};
  /// The least and the greatest offset that this axis and the later ones add up to, in the form of `stride`. Set where
  /// conditions that are not affine keep that within less than the cells show.
  std::optional<std::pair<std::string, std::string>> reach = {};
};

struct ElementType {
  std::string type;         ///< Of an element, unqualified, such that `type x;` declares one in the region.
  std::int64_t bytes = 0;   ///< Size of an element.
  std::string unsignedType; ///< For a signed integer type, its unsigned twin.
  bool isInteger = false;
  bool isFloating = false;
};

/// A scalar or an array. Its cells have the coordinates `[locals' loops..., axes..., fields...]`.
/// Different cells are taken to be different memory; the guard checks that where it matters (rows do not spill, arrays
/// do not overlap). An array that is only read may appear as several variables, one for each shape it is read with.
struct Variable : ElementType {
  enum class Layout : std::uint8_t {
    Flat,   ///< `base[c0 * stride0 + c1]`, or just `base` with no axes.
    Nested, ///< `base[c0][c1]`, in one block of memory.
    Rows,   ///< `base[c0][c1]`, where each `base[c0]` is a pointer that may point anywhere.
    Owned,  ///< `base[c0][c1]`, where each `base[c0]` owns its row, as in a vector of vectors.
  };

  std::string name;               ///< An identifier, for messages and for naming buffers.
  std::vector<std::string> names; ///< What a directive may call it: `this->out`, `out`.
  Location location;

  /// Valid, and safe to evaluate, anywhere in the region, under any binding. Binds as tightly as `a.b`.
  std::string base;
  /// `(const void *)` of this is the address of cell zero. Safe to evaluate before the region. Empty if `exclusive`
  /// and unknown. For `Rows` and `Owned`, the address of the table of rows.
  std::string address;
  /// If set, a name of the preamble that serves as `base` and needs no load from memory: a vector's or member's
  /// pointer.
  std::string pointer;
  Layout layout = Layout::Flat;
  std::vector<Axis> axes;
  int tables = 0; ///< For `Rows` and `Owned`: the leading axes that pick a row. The others are flat within it.
  std::string rowMember = {}; ///< If each row is a member of an element of the table: the `.w` of `base[c0].w[c1]`.
  /// For a variable declared inside the region: the number of domain dimensions around its declaration, which lead its
  /// cells. It has no `base`, and each access to it has a site. -1 for one declared outside. If it has axes, no
  /// statement declares it.
  int localDepth = -1;
  int fieldRank = 0; ///< Trailing coordinates that lie inside one element: the members of a struct.
  std::optional<isl::pw_aff> knownSize = {}; ///< Extent of the first axis, if the type or a `size()` tells it.
  std::string existing = {}; ///< Where `address` is a container's, the C++ for how many elements that has.

  bool isPlain = true; ///< Can be copied by assignment into raw memory, and needs no destructor.

  /// No other variable can reach its memory: `restrict`, or a local object that does not escape.
  bool exclusive = false;
  /// Variables with different non-zero owners never overlap: they are distinct objects, or members of one.
  int owner = 0;
  /// Variables with different non-empty classes cannot overlap under the compiler's aliasing rules.
  std::string aliasClass;
  /// The model relies on its value staying the same: it holds a bound, a stride or a pointer. No statement needs to
  /// list it. It has no axes, and `bytes` covers it.
  bool invariant = false;
  /// The original swaps its contents, and the new loops do so only at their end. Nothing else may reach its memory.
  bool swapped = false;
  bool isScanned = false;    ///< A `TableScan` has read it, so nothing in the region may change it.
  bool mayLackCells = false; ///< Entries of an index list that the loops skip add to the cells of its writes.
  bool changesName = false;  ///< After the region, its name may lead to another array.
  std::optional<Edit> restrictFix = {}; ///< Adds `restrict` to its declaration.

  bool isPacked = false; ///< It may lie where its type would not start.
  bool isLocal = false;  ///< Lives in this function and does not escape; only this thread sees it.
  bool liveOut = true;   ///< Something after the region may read what the region leaves.
  bool repeated = false; ///< The region may run again during its lifetime, and see what it left.
  /// What every element holds when the region starts.
  enum class Start : std::uint8_t { Unknown, Indeterminate, Value } start = Start::Unknown;
  std::string startValue; ///< For `Start::Value`: an expression without effects, valid anywhere in the region.
  std::optional<Allocation> allocation = {}; ///< Set if nothing outside the region mentions it, the release aside.

  std::string combiner = {}; ///< The name of the reduction that the user has declared for it.
  bool reassociate = false;  ///< Trusted: its floating-point reduction may be reordered.
  bool resident = false;     ///< Trusted: the program has mapped it to the device.
  bool privatized = false; ///< Iterations that do not share its values may each have a copy, though it is no temporary.
  bool inlined = false;    ///< `inline` has taken over some of its writes.
  std::set<int> disjoint = {}; ///< Trusted: it overlaps none of these variables.

  bool isPrivate = false; ///< It is the copy that an OpenMP clause gives each thread.
  int unsetIn = -1;       ///< For such a copy: the loop each iteration of which has to set it before it reads it.

  const std::string &quickBase() const { return pointer.empty() ? base : pointer; }
  const std::string &nameInPragmas() const { return names.empty() ? name : names.front(); }
  bool hasRows() const { return layout == Layout::Rows || layout == Layout::Owned; }
  int rank() const { return std::max(localDepth, 0) + static_cast<int>(axes.size()) + fieldRank; }
};

/// `Min` and `Max` keep a NaN that they start with. `MinNumber` and `MaxNumber` replace it, as `fmin` does.
enum class Reduction : std::uint8_t {
  None,
  Add,
  Multiply,
  And,
  Or,
  Xor,
  Min,
  Max,
  MinNumber,
  MaxNumber,
  LogicalAnd,
  LogicalOr
};

inline bool isMinimum(Reduction reduction) { return reduction == Reduction::Min || reduction == Reduction::MinNumber; }
inline bool isExtreme(Reduction reduction) {
  return isMinimum(reduction) || reduction == Reduction::Max || reduction == Reduction::MaxNumber;
}
inline bool replacesNaN(Reduction reduction) {
  return reduction == Reduction::MinNumber || reduction == Reduction::MaxNumber;
}

/// `x += e` is a read and a write.
struct Access {
  int variable = -1;
  bool isWrite = false;
  Location location;
  std::string spelling; ///< As the user wrote it, for messages.

  /// `{ [instance] -> [cell] }`: all that it may touch. Within the domain. Unbounded where nothing is known.
  isl::map cells;
  /// Within `cells`. For a write: what the statement has surely written when it ends, as when both branches of an `if`
  /// store. For a read: what may have been written before this instance began, and not by the instance itself.
  isl::map crossing;
  /// Whenever the instance runs it touches all of `cells`, so reading them early is safe.
  bool certain = true;
  /// If `cells` is not one cell for each instance: the text of each coordinate that is not affine, by position, with
  /// the other positions empty. It is printed in place of the site, so it sees the same bindings.
  std::vector<Text> subscripts = {};
  /// The access whose Piece stands for this one: itself, or for the read of `x += e` its write. -1 if there is none, or
  /// if `subscripts` cannot be given; the variable then stays where it is. The site spans the element, without its
  /// fields.
  int site = -1;
  /// Only for a device, in place of `site`, where the instance picks the array, as after swaps: the one of those
  /// accesses whose Piece stands for them all. No two that go to different variables have an instance in common.
  int sharedSite = -1;
  /// The site does nothing but find its element, and loads a pointer or a stride to do so.
  bool loadsAddress = false;
  bool isChecked = false; ///< The site also makes an assertion, or a call that must not be lost.
  /// Its statement may have stored to something other than a plain local by then.
  bool followsStore = false;
  /// Set on both halves of an update whose value is not otherwise used: `s += e`, `s = s + e`, `s++`, `s -= e`,
  /// `s = std::max(s, e)`, `if (e < s) s = e`. For an integer `s`, `e` is an integer too. A halves' sites may differ.
  Reduction reduction = Reduction::None;
  /// Set if the update is of a member of a struct, and that lies at a multiple of its own size.
  std::optional<ElementType> member = {};
  /// The update is worked out in a signed type, and has no Piece to make that unsigned.
  bool cannotWrap = false;
  /// `{ [instance] -> [instance of Region::statements[origin]] }`: where `inline` took this read from.
  int origin = -1;
  std::optional<isl::map> originInstance = {};
};

/// A counter that the printer declares before a statement that uses it: `const int i = 4 * io + ii;`.
struct Counter {
  std::string name;
  IntegerType type;
  isl::pw_aff value; ///< `{ [instance] -> value }`
};

/// A declaration without effects that is repeated before each statement that uses it: an index temporary, a row
/// pointer, the variable of a range-for, a callee's parameter. It reads nothing that the region writes.
struct Binding {
  std::string name;
  Text declaration; ///< `const int at = y * w + x;`
  /// How many of the statement's counters are declared before it, so that names hide each other as in the source.
  int countersBefore = 0;
  bool isChanged = false; ///< The statement assigns it, so each instance needs its own.
};

/// Something whose order against everything else must be kept: an unknown call, a throw, `volatile`, a `return`.
struct Effect {
  Location location;
  std::string description; ///< Names it: `the call to 'qsort', whose body is not visible`.
  bool leaves = false;     ///< It may end the region: a `return`, a `throw`, a call that throws or does not return.
  std::string callee = {}; ///< For the call of a function that `harmless` could name.
  bool isFatal = false;    ///< It occurs on the user's own threads, and only on the way to the end of the program.
  bool isQuiet = false;    ///< It returns, and sees only what it is given, as `printf` does.
  /// Set if it may end the region's last loop, as a `break` does. Names a parameter that starts at 0, which the
  /// statement then sets to the number of iterations begun. Only final values depend on that.
  std::string ending = {};

  /// Says so, if there is such a function.
  std::vector<Note> remedies() const {
    if (callee.empty()) return {};
    return {
        {location, "harmless(" + callee + ") promises that this call touches none of the region's data, and may move"}};
  }
};

/// Code that runs for an instance of a statement.
struct Fragment {
  /// Whole statements, with the comments and `#if` blocks before and among them. It has no `break` or `continue` that
  /// leaves it: the front end wraps those in `do { } while (0)`. Lines end in `\n`.
  Text text;
  Location location;   ///< Of the start of `text`, as `__LINE__` and `__FILE__` see it.
  unsigned indent = 0; ///< Columns of white space before its first line in the source.
  std::vector<Counter> counters;
  std::vector<Binding> bindings;
  // For code that `inline` brought here:
  std::optional<isl::set> when = {};     ///< It runs for these instances only.
  std::optional<isl::map> instance = {}; ///< `{ [instance] -> [the one that its counters and dimensions speak of] }`

  std::set<std::string> locals = {}; ///< The names that `text` declares, and so hides from what stands in its sites.
  std::vector<Operation> operations = {}; ///< What `text` computes: one for each of its statements.
};

/// One C statement that is not a modelled loop; several where a `#if`, `continue` or `goto` ties them together. Affine
/// conditions around loops are part of the domain. Variables that live inside one statement do not appear at all.
struct Statement {
  std::vector<int> loops; ///< Indices into `Region::loops`, outermost first.
  isl::set domain;        ///< `{ [instance] }`, with `SourceLoop::width` dimensions for each loop.
  std::vector<Access> accesses;
  std::vector<Effect> effects;
  Fragment code;

  /// `inline` computes the values that this statement uses in these, which run first.
  std::vector<Fragment> inlined = {};
  std::vector<std::string> inlinedDeclarations = {};
  std::vector<int> declares = {}; ///< The locals whose declarations are in its text.
  bool absorbed = false;          ///< `inline` has left nothing for it to do.
  /// Calls and constructs that a device cannot run.
  std::vector<Effect> hostOnly = {};
  // What the model does not show of its text, and of the functions that it calls:
  bool hasOwnLoop = false;
  /// It may keep something of its own in memory: an array with a subscript that varies or, if the region is offloaded,
  /// anything whose address is taken. Compilers fail to give each lane its own copy of that.
  bool needsStack = false;
  int part = -1;              ///< The one of `Region::cuts` that it comes from.
  bool callsHarmless = false; ///< It may move, but each instance has to run once.

  /// The `Effect::ending` that it sets, or nothing.
  std::string ending() const { return effects.empty() ? "" : effects.back().ending; }
  /// Its code now includes that of `other`.
  void takeTraitsOf(const Statement &other) {
    hostOnly.insert(hostOnly.end(), other.hostOnly.begin(), other.hostOnly.end());
    hasOwnLoop |= other.hasOwnLoop;
    needsStack |= other.needsStack;
    callsHarmless |= other.callsHarmless;
  }
};

/// What the user's own OpenMP pragma asks of a loop.
struct InheritedOpenMP {
  bool parallel = false; ///< `omp parallel for` or `omp for`.
  bool orphaned = false; ///< `omp for`: the threads come from a `parallel` around the region.
  bool simd = false;
  int collapse = 1;
  std::string parallelClauses;       ///< Kept as written: `num_threads(4) if (n > 100)`.
  std::string forClauses;            ///< `schedule(dynamic)`
  std::string simdClauses;           ///< `simdlen(8)`
  std::vector<int> reductions;       ///< Variables.
  std::vector<int> lastPrivates;     ///< Variables.
  bool isStatic = false;             ///< `schedule(static)`: what knows its thread must stay on it.
  bool promisesIndependence = false; ///< Trusted: no iteration depends on another.
  /// Of a loop on threads: the `{ [instance] }` of the loop, and the parameters with which a thread gets to it.
  std::optional<isl::set> iterations, reached;
  Location location;
};

/// A loop's dimension is its counter if that steps by 1, minus its counter if that steps by -1, and otherwise the
/// number of the iteration, from 0.
struct SourceLoop {
  std::string name;
  Location location;
  /// More than 1 for a loop over `n * m` that is modelled as an already fused nest. A Binding then makes its counter.
  int width = 1;
  /// What the nest that starts here answers to as a stage: each variable it writes, as spelled at the pragma, and the
  /// function it was called through.
  std::vector<std::string> stageNames;
  std::optional<InheritedOpenMP> openmp = {};

  bool isSharedByTeam() const { return openmp && openmp->orphaned; }
};

/// One pragma line.
struct Pragma {
  std::vector<Directive> directives;
  int loop = -1;                     ///< The loop under it, or -1 for a block.
  int depth = 0;                     ///< Modelled loops around it.
  int first = 0, last = 0;           ///< The statements under it are `[first, last)`.
  int blockFirst = 0, blockLast = 0; ///< Those of the block around it, as far as they are in the region.
};

/// A value left behind that the new loops do not assign: a counter declared outside its loop.
struct FinalValue {
  std::string lvalue = {}; ///< If empty, `text` is the statements of a swap, each on a line.
  std::string type = {};
  isl::pw_aff value;     ///< Undefined where the original leaves it alone.
  std::string text = {}; ///< If set, assigned in place of `value`: a pointer, or a product of parameters.
};

/// Finds the least and the greatest entry of an index list before the region. They become `name[0]` and `name[1]`,
/// which parameters then read. The texts use `counter` and earlier parameters.
struct TableScan {
  std::string name, counter;
  std::string first, end; ///< Of `counter`.
  std::string entry;
};

/// The parameters for which `specialize` asks for one more version of the loops.
struct Specialization {
  Directive directive;
  isl::set parameters;
};

/// Counters and sizes that are factors of a product which Clang fuses only as long as it does not know their values.
struct HiddenFactors {
  std::set<std::string> names = {};
  std::string one = {}; ///< A name of the preamble, for a 1 that no compiler can see.
};

/// Whether the guard may run the subscripts of an array that nothing else bounds, to see how far they reach.
enum class Scouting : std::uint8_t {
  Never,
  OncePerLoop, ///< Only if one run serves all iterations of the outermost loop.
  Always,
};

struct Region {
  Target target;
  std::vector<Parameter> parameters;
  std::vector<Variable> variables;
  std::vector<SourceLoop> loops;
  std::vector<Statement> statements;
  std::vector<Pragma> pragmas; ///< In the order in which they apply.

  /// What the model takes for granted and the guard must test: no wrap-around, each affine `assume`. Empty and tiny
  /// sizes are inside it wherever the model is right for them.
  isl::set assumptions;
  /// Outside the assumptions: the parameters with which an allocation in one of its statements throws.
  std::optional<isl::set> throwing;
  /// What always holds and needs no test, beyond the ranges of the parameters' types.
  isl::set facts;
  std::vector<std::string> conditions; ///< More for the guard, as C expressions: an `assume` that is not affine.
  /// Declarations that come before the parameters and the guard, and are safe there: the arguments of a call that is a
  /// stage. Only those whose names are used get printed. They have no dimensions or accesses.
  std::vector<Binding> preamble;
  /// Statements that do nothing but use a name, by that name, for those that perhaps only the original loops use.
  std::map<std::string, std::string> mentions;
  std::vector<FinalValue> finalValues;
  /// The lines of the file at which each part of the site starts that can run by itself, and then what follows the
  /// last.
  std::vector<unsigned> cuts = {};
  std::vector<TableScan> scans = {};
  Scouting scouting = Scouting::Never;
  std::vector<Specialization> specializations = {};
  std::set<std::string> pointerVariables =
      {}; ///< The user's own, local and unchanged, through which it reaches arrays.
  /// Identifiers that a new name must avoid: all in the region and its callees, macros expanded, and every macro.
  std::set<std::string> takenNames;
  /// What each stage needs of the one before is rounded up to a convex set, because exact sets would be too intricate.
  bool coarse = false;
  /// The OpenMP construct around the region inside which no threads may start.
  std::optional<Effect> noThreads = {};
  bool usesFloatingPoint = false; ///< Its statements, or the functions that they call, compute with it.
  /// Where the functions that it calls get their multiply-adds spelled out.
  std::vector<Edit> fusions = {};
  bool spellsFusing = false; ///< There are such edits, or some of its own text is spelled so.
  HiddenFactors factors = {};
  /// Lines that fail to compile where the build changes something that the model has baked in.
  std::vector<std::string> buildChecks = {};
  /// Conditionals on the compiler's own macros, with a line `@` where a function or constant would differ.
  std::string compilerTests;
  /// In a template: a constant expression that holds in just this instantiation. Otherwise empty.
  std::string selector;
  bool isInTemplate = false;
  bool isInOpenMP = false;    ///< It stands inside a construct of the user's.
  bool isOnDevice = false;    ///< That, or its function, is compiled for a device.
  bool isInConstexpr = false; ///< The compiler may have to run it.
};

/// No condition on the counters keeps an instance from making the access.
bool isInEveryInstance(const Access &access, const Statement &statement);
/// The guard tests what it can. Only where data picks the elements of one of two variables does it take the word of the
/// author's parallel loop that their accesses do not conflict, and leave open whether they overlap.
bool mayRestOnPromise(const Region &region, int a, int b);
/// See `Variable::owner`.
bool haveOtherOwners(const Variable &a, const Variable &b);
/// The language's rule on aliasing keeps them apart.
bool haveOtherTypes(const Variable &a, const Variable &b);

/// A stretch of one file that is replaced.
struct Site {
  Edit range;           ///< From the first pragma or statement to the end of the last; no text.
  Location presumed;    ///< Of its start, as `__LINE__` and `__FILE__` see it.
  unsigned endLine = 0; ///< What `__LINE__` is at its end.
  std::string indent;   ///< The white space before its first statement.
  /// The text of `range` without our pragmas, `hoisted` and `releases`, on the same lines. Lines end in `\n`.
  std::string original;
  /// Declarations between the stages that must outlive the region and are safe to run before it.
  std::string hoisted;
  bool triesAllocations = false; ///< That text tests for absurd sizes.
  /// Statements between the stages that release a buffer, which can wait until after the region. With their text.
  std::vector<Edit> releases;
  /// The `#if`, `#elif`, `#else` and `#endif` lines inside the range, with the line `@` in each branch that was not
  /// taken, an `#else` that is not written included. The guard fails if the output is compiled with one of those.
  std::string conditionals;
  /// One region, or one for each instantiation of a template: none if this translation unit has none.
  std::vector<Region> regions;
  /// It is one pragma line, whose work is left to other sites or to none. `original` takes its place.
  bool isSpentPragma = false;
  std::vector<Diagnostic> warnings = {};
};

} // namespace loopweave
