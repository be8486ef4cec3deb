// What a call does, for each role in the table of the library.
#pragma once

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/walk/operations/Accesses.h"
#include "analysis/frontend/walk/operations/Arithmetic.h"
#include "analysis/frontend/walk/operations/BufferSwaps.h"
#include "analysis/frontend/walk/operations/Comparisons.h"
#include "analysis/frontend/walk/operations/Pointers.h"
#include "analysis/frontend/walk/operations/Recurrences.h"
#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Calls;
class Containers;
class Dispatcher;
class Evaluator;
class Operators;

class LibraryCalls {
public:
  explicit LibraryCalls(Evaluator &evaluator);

  std::optional<Value> callLibrary(const clang::CallExpr *call, Role role, CallOperands parts);

private:
  Value callSwap(const clang::CallExpr *call, const clang::FunctionDecl *callee,
                 const std::vector<const clang::Expr *> &operands);
  Value callIterator(const clang::CallExpr *call, const CallOperands &parts);
  std::optional<Value> callExtremum(const clang::CallExpr *call, Role role, const CallOperands &parts);
  Value callOnComplex(Role role, const CallOperands &parts);
  Value callAlgorithm(const clang::CallExpr *call, Role role, const CallOperands &parts);
  Value callOnRuns(Role role, const CallOperands &parts);

  Memory &memory;
  Symbols &symbols;
  clang::ASTContext &context;
  ProgramPoint &point;
  Assumptions &assumptions;
  Recorder &recorder;
  Environment &environment;
  Arithmetic &arithmetic;
  Pointers &pointers;
  Comparisons &comparisons;
  Recurrences &recurrences;
  BufferSwaps &swaps;
  Accesses &accesses;
  Dispatcher &expressions;
  Operators &operators;
  Calls &calls;
  Containers &containers;
};

} // namespace loopweave::walk
