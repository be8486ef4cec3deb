// Gives one variable its axes, and each touch of it its cells.
#pragma once

#include "analysis/frontend/walk/loops/Walker.h"

namespace loopweave::walk {

/// A touch, and what the shape of its variable makes of it.
struct ShapedTouch {
  Draft *draft = nullptr;
  const Touch *touch = nullptr;
  isl::map cells = universe(0, 0);
  bool isExact = false; ///< An instance that makes it touches all of its cells.
  /// What stands for the element in the statement's text. Null if nothing does, or it covers more than one.
  const Mention *mention = nullptr;
  std::vector<Polynomial> coordinates = {}; ///< On the axes, if one list of polynomials gives them.
};

struct ArrayShape {
  Variable::Layout kind = Variable::Layout::Flat;
  std::vector<Axis> axes;
  clang::QualType element;
  bool isReinterpreted = false; ///< `element` is not the declared type, or rows are run together.
  int fieldRank = 0;
  bool mayLackCells = false;
  std::optional<isl::pw_aff> knownSize;
};

/// The subscript of a touch as one offset in bytes, for telling apart the shapes that an array is read with.
Polynomial offsetOf(const Touch &touch, std::size_t prefix);

/// All uses lie in the variable at `start`. Throws `Refusal` if no one shape fits.
ArrayShape layOut(Walker &walker, Memory &memory, const Lvalue &start, std::vector<ShapedTouch> &uses);

} // namespace loopweave::walk
