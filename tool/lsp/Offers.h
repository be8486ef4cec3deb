// The code actions that give a loop its first pragma.
#pragma once

#include "tool/Parse.h"

namespace loopweave {

struct Offer {
  std::string title;
  std::vector<Edit> insertions; ///< In the order of the text.
};

/// For the loops whose header is among the lines `[begin, end)` of the text, given as offsets.
std::vector<Offer> offersAt(const std::string &text, std::size_t begin, std::size_t end, const Options &options,
                            const std::function<Report(const Request &)> &analyzeText);

} // namespace loopweave
