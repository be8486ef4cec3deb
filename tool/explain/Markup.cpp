#include "tool/explain/Markup.h"

#include "analysis/model/Strings.h"
#include "tool/Scan.h"

#include <llvm/Support/FormatVariadic.h>

namespace loopweave::markup {

constexpr const char *Style =
#include "PageStyle.inc"
    ;

std::vector<std::string> splitLines(llvm::StringRef text) {
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(text.trim("\r\n"), '\n')) lines.push_back(line.rtrim().str());
  return lines;
}

std::string lineOf(const std::string &line, const std::string &style) {
  return llvm::formatv("<span class=\"{0}\" style=\"--indent:{1}ch\">{2}\n</span>", style,
                       std::min(line.find_first_not_of(' '), line.size()), escape(line));
}

std::string listing(const std::vector<std::string> &lines) {
  bool isOurs = false;
  return tag(
      "pre", join(lines, "", [&](const std::string &line) {
        const llvm::StringRef text = llvm::StringRef(line).ltrim();
        isOurs |= hasPragma(line);
        const bool isPragma = isOurs || text.starts_with("#pragma");
        isOurs &= text.ends_with("\\");
        return lineOf(line, isPragma ? "pragma" : text.starts_with("#") || text.starts_with("//") ? "faint" : "");
      }));
}

std::string page(const std::string &title, const std::string &html) {
  return "<!DOCTYPE html>\n<html lang=\"en\">\n<head><meta charset=\"utf-8\">"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">" +
         tag("title", escape(title)) + tag("style", Style) + "</head>\n" +
         tag("body", tag("h1", escape(title)) + "\n" + html) + "\n</html>\n";
}

} // namespace loopweave::markup
