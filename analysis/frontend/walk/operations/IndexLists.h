// Integers from a table that the region does not change. The guard can scan that for its range.
//
//   weight[member[i]]      ->      a subscript from member_range[0] to member_range[1]
#pragma once

#include "analysis/frontend/walk/operations/FixedMemory.h"

namespace loopweave::walk {

/// What is loaded from this place, if a scan can bound it and the walk is one that scans.
std::optional<Polynomial> loadFromIndexList(Memory &memory, FixpointState &fixpoint, const ProgramPoint &point,
                                            FixedMemory &invariants, const Lvalue &place, clang::QualType type);

} // namespace loopweave::walk
