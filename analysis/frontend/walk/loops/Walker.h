// One pass over the statements of a region. It finds the loops, and hands what lies between them to the evaluator.
#pragma once

#include "analysis/frontend/walk/loops/OpenMP.h"
#include "analysis/frontend/walk/statements/Draft.h"

namespace clang {
class OMPExecutableDirective;
} // namespace clang

namespace loopweave::walk {

struct LoopDraft {
  SourceLoop loop;
  Node node;
  int position = 0;                      ///< Of its first dimension.
  std::optional<Polynomial> extent = {}; ///< Set if its dimension runs from 0 to just below this invariant.
  std::set<int> bounds = {};             ///< The atoms that the number of its iterations depends on.
  std::vector<ReductionClause> reductions = {};
  std::vector<int> lastPrivates = {}; ///< Objects.
};

class Walker {
public:
  Walker(Memory &memory, FixpointState &fixpoint)
      : evaluator(memory, fixpoint), memory(memory), symbols(memory.symbols), fixpoint(fixpoint) {}

  void walkRegion();
  /// Learns that a single loop runs over rows of these lengths, longest first. Returns whether it can.
  bool divideIntoRows(const LoopDraft &loop, const std::vector<Polynomial> &lengths, bool onTrust);

  Evaluator evaluator;
  std::vector<Draft> drafts;
  std::vector<LoopDraft> loops;
  std::vector<Pragma> pragmas;
  std::vector<FinalValue> finalValues;
  std::set<std::string> declaredNames;
  std::vector<int> buffers;                    ///< The objects that are made inside.
  std::set<int> usedHolders;                   ///< Read by a binding, which no access shows.
  std::vector<const clang::Stmt *> copiedCode; ///< The region's statements and the bodies of its stages.

private:
  using Stmt = clang::Stmt;
  using Statements = std::vector<const Stmt *>;
  /// Why something cannot be modelled.
  using Obstacle = std::optional<Diagnostic>;

  /// What a statement sees of the code around it.
  struct Scope {
    std::vector<int> loops;
    std::vector<Counter> counters;
    std::vector<Binding> bindings;
    std::set<int> stable;               ///< Substituted scalars that a counter or binding already declares.
    std::vector<std::string> functions; ///< The calls since the last loop.
    std::vector<Predicate> predicates;
    std::string self; ///< In a method of another object, the name of its `this`.
  };
  struct Initial {
    Draft draft;
    Trace trace;
    Value value;
    bool namesVariables = false; ///< Its text names a local or a changing scalar, so it cannot be repeated.
  };
  struct Header;
  /// For a counter that is read after the region: `{ [instance] -> its value }` where it has been assigned. Nothing
  /// if that is not affine.
  using LastValues = std::map<int, std::optional<isl::pw_aff>>;

  // Walker.cpp
  void block(const Statements &statements, const clang::CompoundStmt *braces, bool ownsStages = true);
  void body(const Stmt *statement, bool ownsStages = true);
  void sequence(const Statements &statements);
  void statement(const Stmt *statement);
  Obstacle attempt(const std::function<Obstacle()> &model);
  Obstacle conditional(const clang::Expr *condition, const std::function<void()> &yes, const std::function<void()> &no,
                       bool hasLoops = true);
  void predicated(const clang::Expr *condition, const std::function<void()> &yes, const std::function<void()> &no);
  void leaf(const Statements &statements, const Obstacle &why = {}, std::optional<ByteRange> span = {},
            const std::optional<Declarator> &element = {});
  void checkHiddenLoops(const Stmt *statement, const Obstacle &why);
  Draft prepare(const Statements &code, const Stmt *first);
  void emit(Draft draft, Trace trace);
  void addPragmas(const Stmt *statement, int loop, int first);
  void assume(const clang::Expr *condition);
  bool hasLoops(const Stmt *statement);
  Diagnostic because(const Stmt *at, const std::string &message) const { return {memory.source.locate(at), message}; }

  // Scalars.cpp
  Obstacle declarations(const clang::DeclStmt *statement);
  Initial evaluateInitial(const Declarator &declarator);
  Obstacle declare(const Declarator &declarator, Initial initial);
  bool declareBuffer(const Declarator &declarator, const Initial &initial);
  void declareLocal(const Declarator &declarator, Initial initial, int object);
  /// Makes a local that holds the value of an expression, and returns its object.
  int keepValue(const clang::Expr &value, clang::QualType type, const std::string &hint);
  void bind(const std::string &name, Text declaration);
  Binding copyOf(int object, const Value &value);
  std::string spell(const Value &value, clang::QualType type);
  void noteLastValue(int object, const Value &value);
  void checkSetLate(const std::string &name, const std::vector<Note> &notes);
  void addFinalValues();

  // Redirections.cpp
  std::string bindRedirection(const Redirection &redirection, Statement &statement);
  void redirect(Draft &draft, const Trace &trace);
  void addFinalExchanges();

  // Loops.cpp
  Obstacle loop(const Stmt *statement, const clang::OMPExecutableDirective *directive);
  Obstacle readHeader(const Stmt *statement, Header &header);
  Obstacle findDomain(Header &header);
  void divideDomain(Header &header, const std::vector<Polynomial> &lengths);
  Obstacle rangeBody(const clang::CXXForRangeStmt &range, const std::string &index);
  void setIteration(const Header &header, std::map<int, Value> &probes);

  std::optional<Value> valueAfter(const Header &header, int object, const Polynomial &iterations);
  void leave(const Header &header, const LastValues &outer);

  // OpenMP.cpp
  InheritedOpenMP inherit(const clang::OMPExecutableDirective &directive, LoopDraft &loop);
  std::map<int, Value> privatize(const clang::OMPExecutableDirective &directive, const Stmt *loop);
  void copyOuter(const clang::OMPExecutableDirective &directive, const clang::VarDecl &variable, int original,
                 bool startsEqual);
  bool keepsEarlierValue(const clang::OMPExecutableDirective &directive, const clang::VarDecl &variable);
  void refuseClause(const clang::OMPExecutableDirective &directive, const clang::VarDecl &variable,
                    const std::string &why);
  bool isSteady(const clang::OMPClause &clause);
  void checkScalars(const clang::OMPExecutableDirective &directive, const Stmt *loop, const LoopDraft &draft);

  // Stages.cpp
  const clang::FunctionDecl *stageBehind(const Stmt *statement);
  const clang::FunctionDecl *calleeWithLoops(const clang::CallExpr *call);
  /// Runs as a stage the call whose value the statement uses, if it has one.
  void stageInside(const Stmt *statement);
  void declareResult(const clang::ReturnStmt &exit);
  Obstacle stage(const clang::CallExpr *call, const clang::FunctionDecl &callee);

  bool needsNoDeclaration(const Declarator &declarator, const Initial &initial);
  Marks qualify(const Stmt *code);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  Scope scope;
  LastValues lastValues;
  Obstacle misnamed;                       ///< Something in a callee's text cannot be named at the region.
  std::set<const clang::Expr *> discarded; ///< Calls whose value nothing uses.
  std::map<const clang::FunctionDecl *, bool> functionsWithLoops;
};

} // namespace loopweave::walk
