// What memory holds when the region starts: numbers, and the arrays that its pointers and containers lead to.
#pragma once

#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

/// The value of an integer, a handle or a struct of those, at a place that does not change.
Value valueAt(Memory &memory, const Lvalue &place, clang::QualType type, const LvalueText &spelling);
/// What the handle at an invariant place points to.
int targetOf(Memory &memory, const Lvalue &handle, clang::QualType type, const LvalueText &spelling);
/// A name of the preamble that points to the start of a target. Empty if it cannot have one.
std::string pointerTo(Memory &memory, int index);
/// What the handles point to in the table that `handle` is an element of.
std::optional<int> rowsOf(Memory &memory, const Lvalue &handle, clang::QualType type);
/// The least or the greatest length among the rows, if they are all the vectors of one container.
std::optional<Polynomial> rowLength(Memory &memory, int rows, bool isGreatest);

} // namespace loopweave::walk
