#include "analysis/model/Quotes.h"

#include <charconv>

namespace loopweave {

// An opening mark has a number between these two, and a closing mark has nothing.
constexpr std::string_view MarkStart = "\x1f\x1e\x1d", MarkEnd = "\x1c";

std::string openingQuote(int quotation) {
  return std::string(MarkStart) + std::to_string(quotation) + std::string(MarkEnd);
}

std::string closingQuote() { return std::string(MarkStart) + std::string(MarkEnd); }

std::string withoutQuotes(std::string_view text, std::vector<QuotedRange> *ranges) {
  std::string plain;
  int open = -1;
  for (std::size_t at = 0; (at = text.find(MarkStart)) != std::string_view::npos;) {
    plain += text.substr(0, at);
    text.remove_prefix(at + MarkStart.size());
    const std::string_view number = text.substr(0, text.find(MarkEnd));
    text.remove_prefix(std::min(number.size() + MarkEnd.size(), text.size()));
    if (!ranges) continue;
    if (!number.empty()) {
      QuotedRange &range = ranges->emplace_back(QuotedRange{NoQuotation, plain.size(), plain.size(), open});
      std::from_chars(number.data(), number.data() + number.size(), range.quotation);
      open = static_cast<int>(ranges->size()) - 1;
    } else if (open >= 0) {
      (*ranges)[open].end = plain.size();
      open = (*ranges)[open].parent;
    }
  }
  return plain += text;
}

} // namespace loopweave
