// Takes down what a statement does, and what stands in the way of the region.
#pragma once

#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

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
  bool callsHarmless = false;
  bool comparesAddresses = false; ///< Or subtracts them, within one array from outside the region.
  bool usesAddress = false;       ///< Its result depends on where some memory from outside the region lies.

  bool changesMemory() const { return !effects.empty() || std::ranges::any_of(touches, &Touch::isWrite); }
  /// It can run at any time, and any number of times.
  bool isRepeatable() const;
};

class Recorder {
public:
  Recorder(Memory &memory, FixpointState &fixpoint, const ProgramPoint &point, CallStack &stack);

  /// A refusal stands only if the pass learns nothing.
  void refuse(const clang::Stmt *at, const std::string &message, std::vector<Note> notes = {});
  void addEffect(const clang::Stmt *at, const std::string &description, bool leaves = false);
  void addHostOnly(const clang::Stmt *at, const std::string &description);
  /// The addresses in the value are stored or made numbers, or else related to the `other`, if that is set.
  void noteAddresses(const Value &value, const Value *other = nullptr);
  void refuse(const Diagnostic &why) {
    if (!refused) refused = why;
  }
  /// The last effect may change any memory that others can reach.
  void noteUnknownCall() {
    if (!firstUnknownCall) firstUnknownCall = current.effects.back();
  }
  /// A call may read any global variable.
  void noteGlobalRead(const clang::Stmt *at, const std::string &description);
  void noteWrite() { changes++; }

  /// Of the statement that is running.
  Trace &trace() { return current; }
  /// Counts the writes and effects.
  int changeCount() const { return changes; }
  /// These give the first of their kind in the region.
  const std::optional<Diagnostic> &refusal() const { return refused; }
  const std::optional<Effect> &unknownCall() const { return firstUnknownCall; }
  const std::optional<Effect> &globalRead() const { return firstGlobalRead; }
  /// The parameters with which the original may have left the region by now.
  const isl::set &mayHaveLeft() const { return left; }

  /// Those so far.
  struct Effects {
    std::size_t count = 0;
    std::optional<Effect> unknownCall;
  };
  Effects effects() const { return {current.effects.size(), firstUnknownCall}; }
  void dropEffectsSince(const Effects &before);
  void dropUnknownCallSince(const Effects &before) { firstUnknownCall = before.unknownCall; }
  Undo checkpoint();
  Undo checkpointRefusal();

private:
  Memory &memory;
  FixpointState &fixpoint;
  const ProgramPoint &point;
  CallStack &stack;
  Trace current;
  isl::set left = anyParameters().complement();
  int changes = 0;
  std::optional<Diagnostic> refused;
  std::optional<Effect> firstUnknownCall, firstGlobalRead;
};

} // namespace loopweave::walk
