// What the JSON outputs and the language server have in common.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/JSON.h>

namespace loopweave {

namespace json = llvm::json;

/// Source text may be in any encoding, and JSON is UTF-8.
inline std::string utf8(const std::string &text) { return json::isUTF8(text) ? text : json::fixUTF8(text); }

template <class Range, class Convert> json::Array arrayOf(const Range &items, Convert convert) {
  json::Array array;
  for (const auto &item : items) array.push_back(convert(item));
  return array;
}

/// From 0. Editors and SARIF count columns in UTF-16 code units.
struct TextPosition {
  std::int64_t line = 0, column = 0;
};

inline int utf16Units(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  if (value >= 0xf0) return 2;
  return (value & 0xc0) == 0x80 ? 0 : 1;
}

/// Whether this byte is the last of a line, which ends in LF, CR LF or CR.
inline bool endsLine(llvm::StringRef text, size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && !text.substr(at + 1).starts_with("\n"));
}

inline TextPosition positionOf(llvm::StringRef text, size_t offset) {
  TextPosition position;
  for (size_t at = 0; at < std::min(offset, text.size()); at++) {
    position.column += utf16Units(text[at]);
    if (endsLine(text, at)) position = {position.line + 1, 0};
  }
  return position;
}

inline size_t offsetOf(llvm::StringRef text, TextPosition position) {
  size_t at = 0;
  for (; position.line > 0 && at < text.size(); at++) position.line -= endsLine(text, at) ? 1 : 0;
  for (; at < text.size() && text[at] != '\n' && text[at] != '\r' && position.column >= utf16Units(text[at]); at++)
    position.column -= utf16Units(text[at]);
  return at;
}

} // namespace loopweave
