// Adds a pragma to the user's text, and changes nothing else.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <string_view>

namespace loopweave {

/// The white space before this offset, if there is nothing else on its line.
inline std::optional<std::string_view> indentAt(std::string_view text, unsigned offset) {
  const std::string_view before = text.substr(0, offset), indent = before.substr(before.find_last_of("\r\n") + 1);
  const std::string_view earlier = before.substr(0, before.size() - indent.size());
  const bool isContinued = earlier.ends_with("\\\n") || earlier.ends_with("\\\r\n");
  return !isContinued && indent.find_first_not_of(" \t") == std::string_view::npos ? std::optional(indent)
                                                                                   : std::nullopt;
}

/// `line` is as `#pragma weave auto`. In the middle of a line it becomes a `_Pragma`.
inline Edit insertPragma(std::string_view text, const Location &place, const std::string &line) {
  const std::optional<std::string_view> indent = indentAt(text, place.offset);
  if (!indent) return {place, 0, "_Pragma(\"" + line.substr(line.find(' ') + 1) + "\") "};
  const std::string_view before = text.substr(0, place.offset - indent->size());
  const char *end = before.ends_with("\r\n") ? "\r\n" : before.ends_with('\r') ? "\r" : "\n";
  return {place, 0, line + end + std::string(*indent)};
}

} // namespace loopweave
