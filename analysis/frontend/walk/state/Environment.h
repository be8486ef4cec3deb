// The variables whose values the evaluation follows, and the objects that their names stand for.
#pragma once

#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/EarlierValues.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

#include <llvm/Support/SaveAndRestore.h>

namespace loopweave::walk {

class Environment {
public:
  Environment(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, EarlierValues &earlier, CallStack &stack,
              Recorder &recorder);

  std::optional<int> objectOf(const clang::VarDecl &variable);
  /// Makes the variable anew in the current frame, as a private object.
  int declare(const clang::VarDecl &variable, Value value);
  Value valueOf(int object);
  Value valueAtStart(int index);
  void assign(const Lvalue &place, const Value &value, bool surely);
  /// Its value is kept in `flow`, because nothing else can reach it.
  bool isTracked(int object);
  /// The same, or it is a floating-point variable from before the region, of which only the bounds are followed.
  bool hasKnownValue(int object);
  /// It is tracked and needs no memory in the model: each statement gets a copy with the value that it has there.
  bool isSubstituted(int object);
  /// Its value can be written as a formula.
  bool isExact(const Value &value);
  void moveToMemory(int object);
  /// Code that is not followed may reach it, or what holds it.
  bool hasEscaped(int object);
  void noteEscape(const Value &value, std::optional<int> into);
  /// Whatever is stored in the object from now on escapes.
  void noteLeak(int object) { leaking.insert(object); }
  /// The value leads to memory that lasts no longer than one statement.
  bool leadsToPrivate(const Value &value);
  /// Some tracked object, perhaps this one, holds its address.
  bool isPointedTo(int object) const;
  /// Starts a loop, so that the fixpoint says which tracked objects it assigns.
  const std::set<int> &enterLoop(const clang::Stmt *loop);
  void leaveLoop() { loops.pop_back(); }
  Node innermostLoop() const { return loops.back().first; }

  /// Each statement makes the variable anew, with the temporaries that it refers to, so none of them may change.
  void repeat(const clang::VarDecl &variable, int object);
  void substitute(int local) { substitutedLocals.insert(local); }
  /// The local is declared inside one statement.
  void makePrivate(int local);
  /// Follows a counter although others can reach it.
  void trackCounter(int object) { outerCounters.insert(object); }
  const std::set<int> &trackedCounters() const { return outerCounters; }
  /// The statement names these only once. Nothing sees its own copy of such a scalar change, as in `*p++`.
  llvm::SaveAndRestore<std::set<int>> nameOnce(const std::set<int> &objects) { return {namedOnce, objects}; }
  /// Inside a loop whose OpenMP clauses call for it, a variable stands for a copy. That ends with the scope.
  llvm::SaveAndRestore<std::map<Node, int>> scopeOfCopies() { return {privateCopies}; }
  /// For code from before the region.
  llvm::SaveAndRestore<std::map<Node, int>> withoutCopies() { return {privateCopies, {}}; }
  void useCopy(const clang::VarDecl &variable, int copy) {
    privateCopies[stack.nodeOf(variable.getCanonicalDecl())] = copy;
  }

  void startStatement() { changedObjects.clear(); }
  /// Counts the statement's stores to tracked objects.
  std::size_t storeCount() const { return changedObjects.size(); }
  void forgetStoresTo(int object) { std::erase(changedObjects, object); }
  /// What was there before a call.
  struct Caller {
    std::set<int> objects;
    std::size_t stores = 0;
  };
  Caller enterCall() const;
  /// Forgets the callee's own objects, but for those that it returns.
  void leaveCall(const Caller &caller, const Value &result);
  Undo checkpoint();

private:
  void noteChange(int object);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  ProgramPoint &point;
  EarlierValues &earlier;
  CallStack &stack;
  Recorder &recorder;
  std::set<int> substitutedLocals, namedOnce, outerCounters, leaking;
  std::map<Node, int> privateCopies;
  std::map<int, Node> repeated;                      ///< Objects, and the declarations that make them.
  std::vector<std::pair<Node, std::set<int>>> loops; ///< Each with the objects that were there before it.
  std::vector<int> changedObjects;
};

} // namespace loopweave::walk
