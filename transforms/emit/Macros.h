// The macros that rewritten loops use. They hold all that compilers spell differently, and whatever would otherwise be
// repeated. Each text stands once at the top of a file, and may appear more than once in a translation unit.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace loopweave {

/// Adds the texts that define `name`, if it is one of these macros.
void addDefinitionOf(std::string_view name, std::set<std::string> &preludes);

} // namespace loopweave
