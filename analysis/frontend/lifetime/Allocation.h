// Whether the declaration of a temporary can move into the fallback.
#pragma once

#include "analysis/frontend/ast/Uses.h"
#include "analysis/frontend/lifetime/Timeline.h"

namespace loopweave::sites {

/// Adds the counts that the code allocates for the variable `name`, unless they are constants. Returns false if one has
/// no text.
bool addAllocatedSizes(const Tree &tree, const clang::Stmt *code, const std::string &name,
                       std::vector<std::string> &sizes);

/// The statements to move, if the declaration means the same at the region's start and nothing else outside the region
/// needs the variable.
std::optional<Allocation> allocationOf(const Timeline &timeline, const std::vector<VariableUse> &uses);

} // namespace loopweave::sites
