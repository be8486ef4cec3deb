// Small helpers for the text that the front doors print.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <string_view>

namespace loopweave {

inline std::string replaceAll(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; !from.empty() && (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

/// `1 file`, `2 files`
inline std::string counted(size_t number, const std::string &noun) {
  return std::to_string(number) + " " + noun + (number == 1 ? "" : "s");
}

/// What the launcher and the plugin say at a pragma in such an input as `a header unit`.
inline std::string unsupportedInput(const std::string &input) {
  return "this pragma cannot be applied in " + input + "; move its loops to a C or C++ source or module";
}

/// For two stretches of one file.
inline bool overlap(const Edit &a, const Edit &b) {
  return a.begin.offset < b.begin.offset + b.length && b.begin.offset < a.begin.offset + a.length;
}

/// `blur.cpp:4:15`
inline std::string spell(const Location &place) {
  return place.file + ":" + std::to_string(place.line) + ":" + std::to_string(place.column);
}

} // namespace loopweave
