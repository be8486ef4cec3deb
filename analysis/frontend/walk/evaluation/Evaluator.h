// Runs one statement on symbols, through the calls that it makes, and notes what it touches.
#pragma once

#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

/// Where a condition may hold and where it may fail. The sets are disjoint if it is `exact`.
struct Truth {
  isl::set yes, no;
  bool exact = false;
  /// For an ordering or `!=` of integers: at least 1, or with `eitherSign` not 0, just where it holds.
  std::optional<Polynomial> margin = {};
  /// On each side, atoms of data and what the condition has narrowed them to.
  std::vector<std::pair<int, Polynomial>> ifYes = {}, ifNo = {};
  bool eitherSign = false;

  Truth negated() const { return {no, yes, exact, std::nullopt, ifNo, ifYes}; }
};

/// What is known at one point of a statement.
struct FlowState {
  isl::set may;        ///< The instances that may get here. It is not limited to the domain.
  bool certain = true; ///< They all do.
  bool dead = false;   ///< None does.
  std::map<int, Value> values = {};
  /// The places that the statement has written by now, each with the instances that surely have.
  std::vector<std::pair<Lvalue, isl::set>> written = {};
  std::set<int> assigned = {}; ///< Scalars that the statement has surely assigned.
};

/// A load from a place that is swapped, which has to go to where those contents were when the region started.
struct Redirection {
  Lvalue source;
  Mention mention = {};       ///< Of that place, or of a swapped one around it. It has no expression if there is none.
  std::vector<Lvalue> places; ///< What the mention has to stand for.
  const clang::Stmt *at = nullptr;
  bool isSubscripted = false; ///< The mention is a container, and `[]` is all that it is used for.
};

/// What one statement does.
struct Trace {
  std::vector<Touch> touches;
  std::vector<Effect> effects, hostOnly;
  std::vector<Redirection> redirections;
  std::set<int> assigned;           ///< Substituted scalars that it may assign.
  std::optional<isl::set> throwing; ///< The parameters with which one of its allocations does.
  bool readsRows = false;           ///< It loads a row from a table, which is not among the touches.
  bool calls = false;               ///< It calls a math function.
  bool costly = false; ///< It calls a function that is declared `const` or `pure`, and must not do so more often.

  bool changesMemory() const { return !effects.empty() || std::ranges::any_of(touches, &Touch::isWrite); }
  /// It can run at any time, and any number of times.
  bool isRepeatable() const;
};

class Evaluator {
public:
  struct Frame {
    int id = 0;
    const clang::FunctionDecl *function = nullptr;
    const clang::Expr *call = nullptr;
    Value self = {};
    bool isLibrary = false; ///< It, or a caller, is in a system header.
    std::vector<std::pair<FlowState, Value>> returns = {};
    std::optional<int> initialized = {}; ///< The aggregate whose default member initializer is running.
  };
  struct Call {
    const clang::FunctionDecl *callee = nullptr;
    const clang::Expr *object = nullptr; ///< Of a member function.
    std::vector<const clang::Expr *> arguments = {};
  };

  Evaluator(Memory &memory, FixpointState &fixpoint);
  Evaluator(const Evaluator &) = delete;
  Evaluator &operator=(const Evaluator &) = delete;

  /// Runs code as one statement of the model, at `domain`. The values of scalars carry over to the next.
  Trace run(const std::function<void()> &code);
  void execute(const std::vector<const clang::Stmt *> &statements);
  void execute(const clang::Stmt *statement);
  void executeDeclaration(const clang::VarDecl &variable, const clang::Stmt *at);
  Value evaluate(const clang::Expr *expression);
  Truth test(const clang::Expr *condition);
  /// What a variable starts with; for a reference, a pointer.
  Value initialValue(const clang::VarDecl &variable, const clang::Expr *initializer);
  /// Makes the variable anew in the current frame, as a private object.
  int declare(const clang::VarDecl &variable, Value value);
  /// Makes the hidden variables of a structured binding.
  void declareParts(const clang::DecompositionDecl &group);
  std::optional<int> objectOf(const clang::VarDecl &variable);
  Value valueOf(int object);
  Value load(const Value &pointer, clang::QualType type, const clang::Expr *lvalue);
  void store(const Value &pointer, const Value &value, clang::QualType type, const clang::Expr *lvalue);

  static Call describe(const clang::CallExpr *call);
  /// The body that the call runs, if that is sure and it can be followed.
  const clang::FunctionDecl *definitionFor(const clang::CallExpr *call, const clang::FunctionDecl *callee);
  void enter(const clang::FunctionDecl *function, const clang::Expr *call, Value self);

  /// Its value is kept in `flow`, because nothing else can reach it.
  bool isTracked(int object);
  /// It is tracked and needs no memory in the model: each statement gets a copy with the value that it has there.
  bool isSubstituted(int object);
  /// Its value can be written as a formula.
  bool isExact(const Value &value);
  void moveToMemory(int object);
  /// Code that is not followed may reach it, or what holds it.
  bool hasEscaped(int object);

  Value unknown(clang::QualType type);
  /// The same integer, with the need that it did not wrap.
  Value settle(Value value);
  Value advance(Value pointer, const Value &count);
  /// `left - right`, for pointers.
  Value distance(const Value &left, const Value &right);
  Value merge(const Value &first, const isl::set &firstWhere, const Value &second, const isl::set &secondWhere);
  FlowState join(const FlowState &first, const FlowState &second);
  /// The value leads to memory that lasts no longer than one statement.
  bool leadsToPrivate(const Value &value);
  /// Takes the needs for granted at these instances.
  void commit(const std::vector<Need> &needs, const isl::set &where);

  /// A refusal stands only if the pass learns nothing.
  void refuse(const clang::Stmt *at, const std::string &message, std::vector<Note> notes = {});
  /// Starts or ends a loop, so that the lessons say which tracked objects it assigns.
  const std::set<int> &enterLoop(const clang::Stmt *loop);
  void leaveLoop() { loops.pop_back(); }
  /// An unknown of its own for a scalar at the start of an iteration.
  Value probe(const Value &start);
  /// At the end of an iteration of the innermost loop, sees what has become of the probes.
  void learnRecurrences(const std::map<int, Value> &entry, const std::map<int, Value> &probes);
  Value stepped(const Value &start, const Polynomial &distance, clang::QualType type);
  /// Whose first contents a swapped place holds, and at which instances. Empty if that is not known.
  std::vector<std::pair<int, isl::set>> contentsOf(int index);
  void refuseSwaps(int index, const Location &at);
  /// The swapped place that this one is, or lies in.
  std::optional<int> exchangedAround(const Lvalue &place) const;
  Node nodeOf(const void *node) const { return {node, frames.back().id}; }
  int rank() const { return loopweave::rank(domain); }

  isl::set domain = universe(0);
  FlowState flow;
  std::deque<Frame> frames;   ///< References to one last through the calls that it makes.
  std::size_t textFrames = 1; ///< The frames up to the one that holds the statement's text.
  /// Set while a loop header or a condition around loops is evaluated. Conditions then become exact where they can, at
  /// the price of these needs.
  std::optional<std::vector<Need>> structuralNeeds;
  bool isPredicated = false;   ///< A condition on data stands around the statement, which may not run at all.
  bool inUsersThreads = false; ///< In a loop that the user's own OpenMP runs on threads, which no exception leaves.
  bool usesFloatingPoint = false;
  std::set<int> substitutedLocals;
  std::set<int> namedOnce; ///< By the statement. Nothing sees its own copy of such a scalar change, as in `*p++`.
  std::map<Node, int> privateCopies; ///< By variable, inside the loops whose OpenMP clauses call for them.
  std::set<int> outerCounters;       ///< Tracked though others can reach them.

  std::vector<Part> assumedUnwritten;
  std::vector<std::pair<int, Polynomial>> dividedDimensions; ///< As in `i / w`, by position.
  /// Numerators and divisors whose polynomial division is the true one, by the shape of the loops around.
  std::vector<std::pair<Polynomial, Polynomial>> rowDivisions;
  std::map<Node, int> results;        ///< For each call that has run as a stage, the local that holds its value.
  std::optional<Effect> unknownCall;  ///< The first that may change any memory that others can reach.
  std::optional<Effect> readsGlobals; ///< The first that may read any global variable.
  std::optional<Diagnostic> refusal;
  isl::set assumptions = anyParameters();
  std::vector<std::string> conditions;

private:
  using Stmt = clang::Stmt;
  using Expr = clang::Expr;
  using QualType = clang::QualType;

  // Control.cpp
  void branch(const Truth &truth, const std::function<void()> &yes, const std::function<void()> &no);
  Value select(const Truth &truth, const std::function<Value()> &yes, const std::function<Value()> &no);
  Truth doubt() const { return {universe(rank()), universe(rank())}; }

  void executeSwitch(const clang::SwitchStmt *choice);
  void leave(std::vector<FlowState> *destination);
  void addEffect(const Stmt *at, const std::string &description, bool leaves = false);
  void addHostOnly(const Stmt *at, const std::string &description);
  const Stmt *anchor(const Stmt *node) const { return inText() ? node : frames[textFrames].call; }
  bool inText() const { return frames.size() == textFrames; }
  isl::set here() const { return domain.intersect(flow.may); }

  // Iterations.cpp
  void executeLoop(const Stmt *loop, const Expr *condition, const std::vector<const Stmt *> &body, const Expr *next);
  bool runToEnd(const Expr *condition, const std::vector<const Stmt *> &body, const Expr *next);
  Polynomial anyIteration(const Expr *condition, const std::map<int, std::pair<Value, Polynomial>> &stepping);

  // Expressions.cpp
  Value dispatch(const Expr *expression);
  void mention(Value &value, const Expr *expression, std::size_t firstInteger, std::size_t firstTouch, bool isChecked);
  void keepCopyApart(const clang::VarDecl &variable, const Expr *lambda);
  Value evaluateName(const clang::DeclRefExpr *reference);
  Value evaluateOuter(const clang::VarDecl &variable, const Expr *at);
  std::optional<Value> initializerOf(const clang::VarDecl &variable);
  std::optional<Value> evaluateOutside(const Expr *expression, bool isCurrent = false);
  std::optional<Value> evaluateAtRegion(const Expr *expression, bool isCurrent);
  std::optional<Polynomial> sizeAsDeclared(const clang::VarDecl &vector);
  Value evaluateMember(const clang::MemberExpr *member);
  Value evaluateCast(const clang::CastExpr *cast);
  Value convertClass(const clang::CastExpr *cast, const Value &value);
  Value evaluateUnary(const clang::UnaryOperator *operation);
  Value evaluateBinary(const clang::BinaryOperator *operation);
  Value evaluateFusion(const Fusion &fusion, QualType type);
  Value evaluateList(const Expr *list, llvm::ArrayRef<Expr *> values);
  Value update(const Expr *lvalue, const Value &pointer, bool yieldsOld, const std::function<Value(Value)> &change);
  Value temporary(const Expr *expression, Value value);

  // Arithmetic.cpp
  Value convert(Value value, QualType from, QualType to);
  Value arithmetic(clang::BinaryOperatorKind kind, Value left, Value right, QualType type);
  std::optional<Polynomial> quotientOrRemainder(bool isQuotient, const Polynomial &left, const Polynomial &right);
  std::optional<Polynomial> bitwise(clang::BinaryOperatorKind kind, const Polynomial &left, const Polynomial &right);
  Value extremum(bool isMax, const Value &left, const Value &right, QualType type);
  Value invariant(const std::string &text, QualType type, const std::vector<Value> &operands);
  std::optional<std::string> invariantText(const Value &value, QualType type);

  Truth compare(clang::BinaryOperatorKind kind, const Value &left, const Value &right, QualType type);
  Truth compareIntegers(clang::BinaryOperatorKind kind, const Value &left, const Value &right);
  std::optional<Truth> compareWrapped(clang::BinaryOperatorKind kind, Value varying, Value fixed);
  Truth isNonZero(const Value &value, QualType type);
  Value indicator(const Truth &truth);
  bool holds(const Need &need) { return symbols.failures(need, domain).is_empty(); }
  bool isAtLeast(const Polynomial &value, std::int64_t least) { return holds({value, flow.may, islValue(least), {}}); }

  // Places.cpp
  Value valueAtStart(int index);
  Value loadFrom(const Lvalue &place, QualType type, const Expr *lvalue);
  Value loadRow(const Lvalue &place, QualType type);
  std::optional<LvalueText> spellIfInvariant(const Lvalue &place);
  std::optional<std::string> conditionForReading(const std::string &element, bool isSure);
  Value lookUp(const Value &whole, llvm::ArrayRef<PathStep> path, QualType type);
  void assign(const Lvalue &place, const Value &value, bool surely);
  Touch *touch(const Lvalue &place, QualType type, bool isWrite, const Expr *lvalue, bool certain);
  void touchRun(const Value &pointer, const std::optional<Polynomial> &bytes, bool isWrite, const Expr *at);
  bool isFollowed(const Value &pointer, const Expr *at);
  void noteEscape(const Value &value, std::optional<int> into);
  Value firstElement(Value array, QualType type);
  Value subscript(const Value &pointer, Value index, const Expr *written);
  Value reinterpret(Value pointer, QualType element);
  Value memberOf(Value pointer, const clang::FieldDecl &field, const Expr *at);

  // BufferSwaps.cpp
  std::optional<int> admit(const Value &pointer, QualType type);
  Origin originOf(int index);
  void receive(int index, const Origin &origin);
  /// These return whether they have dealt with the access.
  bool swapContents(const Value &first, const Value &second, QualType type);
  bool storeExchanged(const Value &pointer, const Value &value, QualType type, const Expr *lvalue);
  std::optional<Value> loadExchanged(const Value &pointer, QualType type, const Expr *lvalue);
  void equateSizes(Value &value, const Value &leader, const Value &other);
  void checkNotExchanged(const Lvalue &place, const Expr *at);

  // Calls.cpp
  Value evaluateCall(const clang::CallExpr *call);
  Value evaluateConstruction(const clang::CXXConstructExpr *construction);
  Value follow(const clang::FunctionDecl *definition, const Expr *call, const Value &self,
               const std::vector<Value> &arguments);
  Value callUnknown(const Expr *call, const clang::FunctionDecl *callee, const std::vector<const Expr *> &arguments,
                    const std::vector<Value> &values);
  Value callPure(const Expr *call, const clang::FunctionDecl *callee, const std::vector<const Expr *> &arguments,
                 const std::vector<Value> &values);
  void checkDestructor(QualType type, const Stmt *at, int depth = 0);

  // Library.cpp
  std::optional<Value> callLibrary(const clang::CallExpr *call, Role role, Call parts);
  Value callContainer(const clang::CallExpr *call, Role role, const Call &parts);
  Value changeVector(const clang::CallExpr *call, Role role, const Call &parts);
  Value callSwap(const clang::CallExpr *call, const clang::FunctionDecl *callee,
                 const std::vector<const Expr *> &operands);
  Value callIterator(const clang::CallExpr *call, const Call &parts);
  std::optional<Value> callExtremum(const clang::CallExpr *call, Role role, const Call &parts);
  Value callOnComplex(Role role, const Call &parts);
  Value callOnRuns(Role role, const Call &parts);
  Value callAlgorithm(const clang::CallExpr *call, Role role, const Call &parts);
  bool release(const Value &pointer);
  Value sizeOfRow(const Value &row, bool isBound);
  std::optional<Value> constructKnown(const clang::CXXConstructExpr *construction);
  std::optional<Value> constructFromRun(const clang::CXXConstructExpr *construction,
                                        const std::vector<const Expr *> &arguments);
  Value countOf(const Expr *written);
  Value read(const Expr *expression);
  Value elementsOf(const Expr *container);
  Value allocate(const Expr *at, QualType element, const Value &size);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  clang::ASTContext &context;
  Trace trace;
  std::vector<std::pair<Node, std::set<int>>> loops; ///< Each with the objects that were there before it.
  /// Where `break` and `continue` lead. Null at the level of the statement for `break`.
  std::vector<FlowState> *breaks = nullptr, *continues = nullptr;
  std::map<const clang::LabelDecl *, std::vector<FlowState>> jumps;
  int checks = 0;        ///< Counts the assertions and the calls that are declared pure.
  int doubtfulExits = 0; ///< Counts the jumps that depend on data.
  int exits = 0;
  int changes = 0;                  ///< Counts the writes and effects.
  std::vector<int> changedObjects;  ///< Each store to a tracked object.
  bool makesSites = true;           ///< Off for expressions that are not in the text of the statement or its callees.
  const Expr *readAtOnce = nullptr; ///< The lvalue that is being evaluated only to be loaded.
  bool isRedirecting = false;       ///< A load has been sent on to the first contents of a swapped place.
  std::vector<DataInteger> dataIntegers;
  std::map<Polynomial, int> rowsBySize; ///< The unknown length of a row, and the object that holds the rows.
  std::map<const clang::VarDecl *, std::optional<Value>> initializers;
  std::string unreadable; ///< The last thing that the statement reads and that cannot be read before the region.
  long steps = 0;
  int nesting = 0;
};

} // namespace loopweave::walk
