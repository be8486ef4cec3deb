#include "tool/launch/Preprocessed.h"

#include "analysis/pragma/Spelling.h"

#include <llvm/ADT/StringExtras.h>

namespace loopweave {
namespace {

/// The name in a line marker, which is written as a C string.
std::string unquote(llvm::StringRef quoted) {
  std::string name;
  while (!quoted.empty()) {
    unsigned code = 0;
    if (quoted.consume_front("\\") && !quoted.take_front(3).getAsInteger(8, code)) {
      name += static_cast<char>(code);
      quoted = quoted.substr(3);
    } else {
      name += quoted.take_front();
      quoted = quoted.substr(1);
    }
  }
  return name;
}

} // namespace

std::optional<LineMarker> lineMarkerOf(llvm::StringRef line) {
  unsigned number = 0;
  if (!line.consume_front("# ") || line.consumeInteger(10, number)) return {};
  const auto [name, flags] = line.split('"').second.rsplit('"');
  return LineMarker{unquote(name), number, flags.contains('3')};
}

std::optional<Location> firstPragmaIn(llvm::StringRef preprocessed, const std::string &name) {
  LineMarker place{name, 1};
  for (llvm::StringRef line : llvm::split(preprocessed, '\n')) {
    line = line.trim();
    if (std::optional<LineMarker> marker = lineMarkerOf(line)) {
      place = std::move(*marker);
      continue;
    }
    const std::string_view directive = line.consume_front("#") ? skipBlanks(line) : "";
    if (firstWord(directive) == "pragma" &&
        Spelling(skipBlanks(directive.substr(firstWord(directive).size()))).concernsUs(place.isSystem))
      return Location{place.name, 0, place.line, 1};
    place.line++;
  }
  return {};
}

} // namespace loopweave
