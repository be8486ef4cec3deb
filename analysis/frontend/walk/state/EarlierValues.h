// What the declarations before a region say about the values that it starts with.
#pragma once

#include "analysis/frontend/walk/values/Value.h"

namespace loopweave::walk {

class EarlierValues {
public:
  virtual ~EarlierValues() = default;

  /// The value that a variable still has, if that says more than a parameter of its own would: `pitch = w + 2`,
  /// `inner = a + w`, a table of offsets.
  virtual std::optional<Value> initializerOf(const clang::VarDecl &variable) = 0;
  /// The size of a vector whose declaration could move into the region, so that the new loops need not ask the vector.
  virtual std::optional<Polynomial> sizeAsDeclared(const clang::VarDecl &vector) = 0;
};

} // namespace loopweave::walk
