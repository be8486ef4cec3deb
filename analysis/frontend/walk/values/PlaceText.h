// Places in memory as C, for use just before the region.
#pragma once

#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

/// The condition under which the element with this text may be read early, if there is one.
using Reached = std::function<std::optional<std::string>(const std::string &)>;

/// Nothing unless all its subscripts are invariant.
std::optional<LvalueText> spellPlace(Memory &memory, const Lvalue &place, const Reached &reached);
/// For a place that needs no such condition.
LvalueText spellPlace(Memory &memory, const Lvalue &place);
/// As the user would write it.
std::vector<std::string> namesOf(Memory &memory, const Lvalue &place);
/// `owner` is an object of `type`.
std::string spellMember(Memory &memory, const std::string &owner, clang::QualType type, const PathStep &step);
std::string spellAsBase(Memory &memory, const std::string &owner, clang::QualType type, clang::QualType base);
/// The call of a public method that returns the member, if the region cannot name the member itself.
std::optional<std::string> spellThroughGetter(Memory &memory, const Lvalue &place);

} // namespace loopweave::walk
