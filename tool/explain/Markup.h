// The pieces of the HTML page. A parameter called `html` is markup already; any other text is escaped.
#pragma once

#include "analysis/model/Explanation.h"
#include "tool/Json.h"

#include <llvm/ADT/StringExtras.h>

namespace loopweave::markup {

inline std::string escape(const std::string &text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(utf8(text), stream);
  return escaped;
}

inline std::string tag(const std::string &name, const std::string &html) {
  return "<" + name + ">" + html + "</" + name + ">";
}

inline std::string code(const std::string &text) { return tag("code", escape(text)); }

inline std::string group(const std::string &style, const std::string &html) {
  return "<div class=\"" + style + "\">" + html + "</div>\n";
}

inline std::string figure(const std::string &captionHtml, const std::string &html) {
  return tag("figure", tag("figcaption", captionHtml) + html) + "\n";
}

std::vector<std::string> splitLines(llvm::StringRef text);
/// A long line wraps below its own indentation.
std::string lineOf(const std::string &line, const std::string &style);
/// Source text, with its pragmas marked.
std::string listing(const std::vector<std::string> &lines);
/// A whole document that needs no other file.
std::string page(const std::string &title, const std::string &html);

/// A heading, and the tiles as SVG.
std::string pictureOf(const Explanation::Picture &picture);

} // namespace loopweave::markup
