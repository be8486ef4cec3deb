// Marks that tell, in printed code, which stretches are copies of the user's text. Each copy has a number, under which
// the front end knows what it meant at its source. The marks never reach a user's file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loopweave {

/// The number of a stretch that is no copy, although it may stand inside one.
constexpr int NoQuotation = 0;
/// The number of all that replaces one site.
constexpr int WholeSite = 1;

std::string openingQuote(int quotation);
std::string closingQuote();
inline std::string quoted(int quotation, const std::string &text) {
  return openingQuote(quotation) + text + closingQuote();
}

/// Bytes `[begin, end)` of a text without marks.
struct QuotedRange {
  int quotation = NoQuotation;
  std::size_t begin = 0, end = 0;
  int parent = -1; ///< The index of the range around it.
};

/// The text without its marks. `ranges` gets what they enclosed, each range before those inside it.
std::string withoutQuotes(std::string_view text, std::vector<QuotedRange> *ranges = nullptr);

} // namespace loopweave
