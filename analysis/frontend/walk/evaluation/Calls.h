// Calls: those that are followed, those that are trusted, and those about which nothing is known.
#pragma once

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/walk/operations/Accesses.h"
#include "analysis/frontend/walk/operations/Arithmetic.h"
#include "analysis/frontend/walk/operations/Reals.h"
#include "analysis/frontend/walk/state/Branches.h"
#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/Mentions.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Containers;
class Dispatcher;
class Evaluator;
class Executor;
class LibraryCalls;

class Calls {
public:
  explicit Calls(Evaluator &evaluator);

  Value evaluateCall(const clang::CallExpr *call);
  Value evaluateConstruction(const clang::CXXConstructExpr *construction);
  Value follow(const clang::FunctionDecl *definition, const clang::Expr *call, const Value &self,
               const std::vector<Value> &arguments);
  Value callUnknown(const clang::Expr *call, const clang::FunctionDecl *callee,
                    const std::vector<const clang::Expr *> &arguments, const std::vector<Value> &values);
  /// Returns whether the destructor is such a call.
  bool destroyLater(clang::QualType type, const Value &held, const clang::Stmt *at);
  /// An unknown call at the end of an object's life, which may change all that `held` leads to.
  void callLater(const std::string &description, const Value &held, const clang::Stmt *at);
  bool isDeclaredHarmless(const clang::FunctionDecl &callee) const;

  /// The call has run as a stage, and this local holds its value.
  void keepResult(Node call, int object) { results[call] = object; }
  std::optional<int> resultOf(const clang::Stmt *call) const;
  Undo checkpoint();

private:
  std::vector<Value> evaluateAll(const std::vector<const clang::Expr *> &arguments);
  bool isMadeInside(const clang::VarDecl &pointer);
  Value callHarmless(const clang::CallExpr *call, const CallOperands &parts);
  Value callDefined(const clang::CallExpr *call, const CallOperands &parts, const clang::FunctionDecl &definition,
                    const std::vector<const clang::Expr *> &operands, const std::vector<Value> &values);
  Value callPure(const clang::Expr *call, const clang::FunctionDecl *callee,
                 const std::vector<const clang::Expr *> &arguments, const std::vector<Value> &values);

  Memory &memory;
  clang::ASTContext &context;
  ProgramPoint &point;
  CallStack &stack;
  Recorder &recorder;
  Environment &environment;
  Mentions &mentions;
  Branches &branches;
  Arithmetic &arithmetic;
  Accesses &accesses;
  Dispatcher &expressions;
  Executor &executor;
  Containers &containers;
  LibraryCalls &library;
  Reals &reals;
  std::map<Node, int> results;
};

} // namespace loopweave::walk
