// What becomes of a variable before and after a region.
#pragma once

#include "analysis/frontend/syntax/RegionSyntax.h"

namespace loopweave {

/// What the rest of the function does with a variable that is declared outside the region. If `contents`, the question
/// is about the array that it is or owns (a vector, a `new[]` or `malloc` buffer), otherwise about its own value.
/// Sets `isLocal`, `liveOut`, `repeated`, `start`, `startValue` and `allocation`; sets `exclusive` if it is local.
/// Uses inside the region do not count as escapes: `buildRegion` sees through them or refuses.
/// Returns the views of the array: pointers, spans and lambdas that are made from it and that only the region uses. The
/// answers hold only if `buildRegion` sees through those.
std::vector<const clang::VarDecl *> describeLifetime(const RegionSyntax &syntax, const clang::VarDecl &declaration,
                                                     bool contents, Variable &variable);

/// The same for the array that a member of the variable owns. Leaves `variable` alone if others may reach that.
void describeMemberLifetime(const RegionSyntax &syntax, const clang::VarDecl &declaration,
                            const clang::FieldDecl &member, Variable &variable);

} // namespace loopweave
