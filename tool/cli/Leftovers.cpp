#include "tool/cli/Leftovers.h"

#include "analysis/model/Names.h"
#include "analysis/pragma/Spelling.h"
#include "tool/RawTokens.h"
#include "tool/Scan.h"

#include <llvm/ADT/STLExtras.h>

namespace loopweave {
namespace {

/// A branch that was not taken may be for a compiler that has an `inline(function)` of its own.
bool isOurs(std::string_view pragma) { return Spelling(pragma).concernsUs() && firstWord(pragma) != "inline"; }

/// As a string literal. It quotes the pragma, which an output in place has nowhere else.
std::string complaint(llvm::StringRef pragma) {
  std::string words;
  for (const char c : pragma)
    if (const bool isBlank = llvm::StringRef(" \t\r\n\\").contains(c); !isBlank || !words.ends_with(' '))
      words += isBlank ? ' ' : c;
  return stringLiteral("Loopweave has not applied '" + words +
                       "', which its flags left out; rewrite the source again with the macros of this build");
}

/// A continuation for each line end in `text`.
std::string continuations(llvm::StringRef text) {
  std::string lines;
  for (size_t at = 0; (at = text.find('\n', at)) != llvm::StringRef::npos; at++)
    lines += text.take_front(at).ends_with("\r") ? " \\\r\n" : " \\\n";
  return lines;
}

} // namespace

std::vector<Edit> leftoversIn(const std::string &path, const std::string &text) {
  std::vector<Edit> edits;
  const auto between = [&](const RawToken &first, const RawToken &last) {
    return llvm::StringRef(text).slice(first.offset, last.end());
  };
  const auto replace = [&](const RawToken &first, const RawToken &last, const std::string &replacement) {
    edits.push_back({locationIn(path, text, first.offset), last.end() - first.offset,
                     replacement + continuations(between(first, last))});
  };
  for (const std::vector<RawToken> &line : linesOf(text)) {
    const llvm::StringRef directive = directiveOf(line);
    if (directive == "pragma" && line.size() > 2 && isOurs(between(line[2], line.back())))
      replace(line[1], line.back(), "error " + complaint(between(line[2], line.back())));
    // A header's macro may yet serve a source that has not been rewritten.
    if (!directive.empty() && (directive != "define" || !hasSourceExtension(path))) continue;
    for (size_t i = 2; i < line.size(); i++) {
      if (line[i - 2].text != "_Pragma" || line[i].text.size() < 2 || !line[i].text.starts_with("\"")) continue;
      const std::string_view pragma = skipBlanks(line[i].text.drop_front().drop_back());
      if (isOurs(pragma)) replace(line[i], line[i], stringLiteral("GCC error " + complaint(pragma)));
    }
  }
  return edits;
}

std::string withoutLeftovers(const std::string &path, std::string text) {
  const std::vector<Edit> edits = leftoversIn(path, text);
  for (const Edit &edit : llvm::reverse(edits)) text.replace(edit.begin.offset, edit.length, edit.text);
  return text;
}

} // namespace loopweave
