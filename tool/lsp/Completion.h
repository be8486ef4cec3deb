// What may be typed next on a pragma line. It works on the text, because a half-typed pragma does not parse.
#pragma once

#include "tool/Parse.h"

namespace loopweave {

struct Completion {
  enum class Kind : std::uint8_t { Directive, Loop, Stage } kind;
  std::string label;
  std::string detail = {};
  std::string documentation = {};
};

/// `analyzeText` is given the text without the half-typed directive, to learn the loops that the others make.
std::vector<Completion> complete(std::string text, size_t offset,
                                 const std::function<Report(const std::string &)> &analyzeText);

} // namespace loopweave
