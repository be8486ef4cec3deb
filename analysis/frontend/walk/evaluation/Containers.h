// The containers of the standard library, and the memory that a statement allocates.
#pragma once

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/walk/operations/Accesses.h"
#include "analysis/frontend/walk/operations/Arithmetic.h"
#include "analysis/frontend/walk/operations/Comparisons.h"
#include "analysis/frontend/walk/operations/Pointers.h"
#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Calls;
class Dispatcher;
class Evaluator;

class Containers {
public:
  explicit Containers(Evaluator &evaluator);

  Value callContainer(const clang::CallExpr *call, Role role, const CallOperands &parts);
  Value changeVector(const clang::CallExpr *call, Role role, const CallOperands &parts);
  std::optional<Value> constructKnown(const clang::CXXConstructExpr *construction);
  Value allocate(const clang::Expr *at, clang::QualType element, const Value &size);
  Value countOf(const clang::Expr *written);
  bool release(const Value &pointer);

private:
  Value elementsOf(const clang::Expr *container);
  Value sizeOfRow(const Value &row, bool isVector, bool isBound);
  std::optional<Value> constructFromRun(const clang::CXXConstructExpr *construction,
                                        const std::vector<const clang::Expr *> &arguments);

  Memory &memory;
  Symbols &symbols;
  FixpointState &fixpoint;
  clang::ASTContext &context;
  ProgramPoint &point;
  CallStack &stack;
  Assumptions &assumptions;
  Recorder &recorder;
  Environment &environment;
  Arithmetic &arithmetic;
  Pointers &pointers;
  Comparisons &comparisons;
  Accesses &accesses;
  Dispatcher &expressions;
  Calls &calls;
};

} // namespace loopweave::walk
