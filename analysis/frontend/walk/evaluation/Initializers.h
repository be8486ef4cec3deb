// Evaluates what stands before the region.
#pragma once

#include "analysis/frontend/walk/operations/BufferSwaps.h"
#include "analysis/frontend/walk/state/Assumptions.h"
#include "analysis/frontend/walk/state/CallStack.h"
#include "analysis/frontend/walk/state/EarlierValues.h"
#include "analysis/frontend/walk/state/Environment.h"
#include "analysis/frontend/walk/state/Mentions.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Dispatcher;
class Evaluator;

class Initializers final : public EarlierValues {
public:
  explicit Initializers(Evaluator &evaluator);

  /// The value of an expression from before the region. It may read memory only if it `isCurrent`: known to mean the
  /// same where the region starts.
  std::optional<Value> evaluateOutside(const clang::Expr *expression, bool isCurrent = false);
  std::optional<Value> initializerOf(const clang::VarDecl &variable) override;
  std::optional<Polynomial> sizeAsDeclared(const clang::VarDecl &vector) override;

private:
  std::optional<Value> evaluateAtRegion(const clang::Expr *expression, bool isCurrent);

  Memory &memory;
  Symbols &symbols;
  clang::ASTContext &context;
  FixpointState &fixpoint;
  ProgramPoint &point;
  CallStack &stack;
  Assumptions &assumptions;
  Recorder &recorder;
  Environment &environment;
  Mentions &mentions;
  BufferSwaps &swaps;
  Dispatcher &expressions;
  std::map<const clang::VarDecl *, std::optional<Value>> known;
};

} // namespace loopweave::walk
