// Pointer arithmetic. Nothing here touches memory.
#pragma once

#include "analysis/frontend/walk/operations/Arithmetic.h"
#include "analysis/frontend/walk/state/Mentions.h"
#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Pointers {
public:
  Pointers(Memory &memory, ProgramPoint &point, Mentions &mentions, Arithmetic &arithmetic);

  Value advance(Value pointer, const Value &count);
  /// `left - right`, for pointers.
  Value distance(const Value &left, const Value &right);
  /// The addresses are compared or subtracted.
  void observe(const Value &left, const Value &right) { mentions.pin(left, &right), mentions.pin(right, &left); }
  /// The address is made a number.
  void observe(const Value &pointer) { mentions.pin(pointer); }
  Value firstElement(Value array, clang::QualType type);
  Value subscript(const Value &pointer, Value index, const clang::Expr *written);
  /// Only the address of the element with this subscript is taken, so it may be the one past the end.
  void allowEnd(const clang::Expr *written) { mayBeEnd.insert(written); }
  Value reinterpret(Value pointer, clang::QualType element);

private:
  Memory &memory;
  Symbols &symbols;
  clang::ASTContext &context;
  ProgramPoint &point;
  Mentions &mentions;
  Arithmetic &arithmetic;
  std::set<const clang::Expr *> mayBeEnd;
};

} // namespace loopweave::walk
