// The types whose swap only exchanges pointers and numbers.
#pragma once

#include <clang/AST/Type.h>

namespace loopweave::ast {

/// A swap copies no elements of an array, and runs no code of the user's.
bool isSwappedCheaply(clang::QualType type);
/// It is a pointer or a container, or a class with one inside.
bool holdsHandle(clang::QualType type);

} // namespace loopweave::ast
