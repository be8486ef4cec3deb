#include "transforms/print/Listing.h"

#include "analysis/model/Quotes.h"

#include <utility>

namespace loopweave::print {

void Listing::addLine(const std::string &line, bool isIndented) {
  if (!std::exchange(isEmpty, false)) all += "\n" + (isIndented && !line.empty() ? margin : "");
  all += line;
}

void Listing::add(const std::string &lines) {
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = lines.find('\n', start);
    addLine(lines.substr(start, end - start), true);
  }
}

void Listing::addSource(const std::string &lines, const Location &location, unsigned indent) {
  if (location.line > 0) addLine("#line " + std::to_string(location.line), false);
  const bool hasRawString = lines.find("R\"") != std::string::npos;
  bool continued = false;
  unsigned number = location.line;
  for (std::size_t start = 0; start < lines.size(); number++) {
    const std::size_t end = std::min(lines.find('\n', start), lines.size());
    std::string line = lines.substr(start, end - start);
    const bool fixed = continued || (hasRawString && start > 0);
    const std::size_t blank = std::min(line.find_first_not_of(" \t"), line.size());
    const bool isDirective = withoutQuotes(line.substr(blank)).starts_with('#');
    continued = line.ends_with('\\');
    if (!fixed && !isDirective) line.erase(0, start == 0 ? blank : std::min<std::size_t>(blank, indent));
    start = end + 1;
    if (const std::string plain = withoutQuotes(line); !fixed && plain.starts_with("#line ")) {
      const bool known = line == "#line " + std::to_string(number);
      number = static_cast<unsigned>(std::strtoul(plain.c_str() + 6, nullptr, 10)) - 1;
      if (known) continue;
    }
    addLine(line, !fixed && !isDirective);
  }
}

void Listing::nest(const std::function<void()> &inside) {
  margin += "  ";
  inside();
  margin.resize(margin.size() - 2);
}

} // namespace loopweave::print
