// What is known of a loop while it is being modelled.
#pragma once

#include "analysis/frontend/walk/drafting/Outline.h"

namespace loopweave::walk {

struct LoopHeader {
  const clang::Stmt *loop = nullptr;
  const clang::Expr *condition = nullptr, *next = nullptr;
  const clang::Stmt *body = nullptr;
  /// For a `while` or a `do`, `next` is a statement of the body. If it is not the last, the others see two values of
  /// the counter.
  bool stepsMidway = false;
  int counter = -1;
  clang::QualType type;
  Polynomial step;
  Polynomial early; ///< The part of the step that the condition makes, as in `i-- > 0`.

  isl::set outer;             ///< The domain around the loop.
  std::map<int, Value> entry; ///< The values before it.
  int width = 1;
  Polynomial iteration;             ///< How many have run before this one.
  Polynomial trips;                 ///< How many run in all.
  std::optional<Polynomial> extent; ///< The same, or negative, if that is an invariant.
  bool startsAtZero = true;         ///< Its dimension does.
};

} // namespace loopweave::walk
