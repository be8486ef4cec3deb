// Pragmas that a rewrite leaves behind, because they stand in a branch of `#if` that was not taken. A compiler would
// ignore them, so kept output has an error in the place of each.
#pragma once

#include "analysis/model/Diagnostic.h"

namespace loopweave {

/// The edits that do so to the rewritten `text` of the file at `path`, in order. Every line keeps its number.
std::vector<Edit> leftoversIn(const std::string &path, const std::string &text);

std::string withoutLeftovers(const std::string &path, std::string text);

} // namespace loopweave
