// Local objects of the user's classes that own an array, as an image owns its pixels.
#pragma once

#include "analysis/frontend/ast/Allocations.h"

namespace loopweave::sites {

/// The memory behind a member of the variable, if its constructor makes that and tells nobody where it is, and its
/// destructor only releases it.
std::optional<ast::FreshMemory> storageOfMember(const clang::VarDecl &variable, const clang::FieldDecl &member);

/// The variable is an array of Eigen, OpenCV, Boost or Kokkos that is made from sizes alone, and the member points to
/// its elements. Their constructors are out of sight or too intricate to follow.
bool ownsElementsThrough(const clang::VarDecl &variable, const clang::FieldDecl &member);

/// The variable consists of numbers and of such arrays, and its destructor does nothing but release those.
bool onlyOwnsArrays(const clang::VarDecl &variable);

/// For such a variable, the argument of its constructor that a member starts as. Null if it is made in another way.
const clang::Expr *argumentFor(const clang::VarDecl &variable, const clang::FieldDecl &member);

} // namespace loopweave::sites
