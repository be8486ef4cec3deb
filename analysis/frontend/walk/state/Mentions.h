// Finds the expression that stands for each element, which becomes the site of its access.
#pragma once

#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/Memory.h"

#include <llvm/Support/SaveAndRestore.h>

namespace loopweave::walk {

class Mentions {
public:
  /// How much had happened when the evaluation of an expression began.
  struct Start {
    std::size_t integers, touches, stores;
    int changes, checks, guardedChecks;
  };

  Mentions(Memory &memory, CallStack &stack, Recorder &recorder, Environment &environment);

  /// Notes that the expression stands for its value, if it has changed nothing since `before`.
  void note(Value &value, const clang::Expr *expression, const Start &before);
  Start start() const {
    return {
        dataIntegers.size(), recorder.trace().touches.size(), environment.storeCount(), recorder.changeCount(), checks,
        guardedChecks};
  }
  void noteSubscript(const Polynomial &index, const clang::Expr *written);
  /// An assertion, or a call that is declared pure.
  void noteCheck() { checks++; }
  /// An assertion that the guard makes sure of.
  void noteGuardedCheck() { guardedChecks++; }
  /// For expressions that are not in the text of the statement or its callees.
  llvm::SaveAndRestore<bool> suspend(bool when = true) { return {makesSites, makesSites && !when}; }
  /// The code looks at the address itself, so whatever stands for that element has to stay as it is. It relates it to
  /// the `other`, if that is set.
  void pin(const Value &pointer, const Value *other = nullptr);
  void startStatement() { dataIntegers.clear(), pinned.clear(); }
  void finishStatement();

private:
  void noteAt(Lvalue &place, const clang::Expr *expression, bool isPointer, const Start &before);

  Memory &memory;
  Symbols &symbols;
  clang::ASTContext &context;
  CallStack &stack;
  Recorder &recorder;
  Environment &environment;
  std::vector<DataInteger> dataIntegers;
  std::set<std::pair<const clang::Expr *, int>> pinned; ///< With their frames.
  int checks = 0, guardedChecks = 0;
  bool makesSites = true;
};

} // namespace loopweave::walk
