// Tells from its text whether a pragma is ours, is meant to be, or is another tool's. The quick scan uses it too, and
// links no library.
#pragma once

#include "analysis/model/Strings.h"
#include "analysis/model/Vocabulary.h"

#include <cctype>
#include <cstdint>

namespace loopweave {

inline bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

inline std::string_view firstWord(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, isWordCharacter)};
}

/// Drops blanks, line continuations, comments and any of `also` from the front.
inline std::string_view skipBlanks(std::string_view text, std::string_view also = "") {
  while (!text.empty()) {
    if (text.starts_with("/*"))
      text.remove_prefix(std::min(text.find("*/", 2), text.size() - 2) + 2);
    else if (text.starts_with("\\\r\n"))
      text.remove_prefix(3);
    else if (text.starts_with("\\\n") || text.starts_with("\\\r"))
      text.remove_prefix(2);
    else if (contains(std::string_view(" \t\f\v"), text.front()) || contains(also, text.front()))
      text.remove_prefix(1);
    else
      break;
  }
  return text;
}

class Spelling {
public:
  enum class Kind : std::uint8_t {
    Foreign,
    Ours,
    Bare, ///< A directive that lacks the `weave` before it.
    Misspelled,
  } kind = Kind::Foreign;
  std::string_view written = {}; ///< The start of the text, if that is misspelled.
  std::string meant = {};        ///< What should stand in its place.

  /// `text` starts at the word after `#pragma`, and may run on past the end of the line.
  explicit Spelling(std::string_view text) : text(text), word(firstWord(text)), rest(after(text)) {
    if (contains(Keywords, word))
      kind = Kind::Ours;
    else if (isBare())
      kind = Kind::Bare;
    else if (!word.empty() && !findMisspelledWeave())
      findMisspelledDirective();
  }

  /// A system header is not the user's to correct, so only the right spelling counts there.
  bool concernsUs(bool inSystemHeader = false) const {
    return inSystemHeader ? kind == Kind::Ours : kind != Kind::Foreign;
  }

private:
  std::string_view text, word, rest;

  static std::string_view after(std::string_view from) { return skipBlanks(from.substr(firstWord(from).size())); }

  static bool isDirective(std::string_view name) { return directiveNamed(name) != nullptr; }

  /// In lower case, with nothing but letters and digits.
  static std::string folded(std::string_view name) {
    std::string letters;
    for (const unsigned char c : name)
      if (std::isalnum(c)) letters += static_cast<char>(std::tolower(c));
    return letters;
  }

  /// Whether so many letters added, lost, changed or swapped with a neighbour turn the one into the other.
  static bool within(int slips, std::string_view one, std::string_view other) {
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
    one.remove_prefix(same);
    other.remove_prefix(same);
    if (one.empty() || other.empty()) return count(one) + count(other) <= slips;
    if (slips == 0) return false;
    const auto skipping = [&](std::size_t first, std::size_t second) {
      return within(slips - 1, one.substr(first), other.substr(second));
    };
    const bool swapped = one.size() > 1 && other.size() > 1 && one[0] == other[1] && one[1] == other[0];
    return skipping(1, 0) || skipping(0, 1) || skipping(1, 1) || (swapped && skipping(2, 2));
  }

  /// Empty if there is none. A name shorter than `shortest` is allowed no slip.
  static std::string_view directiveNear(std::string_view name, std::size_t shortest = 4) {
    const std::string letters = folded(name);
    for (const DirectiveInfo &term : Vocabulary)
      if (within(term.name.size() < shortest ? 0 : 1, letters, folded(term.name))) return term.name;
    return {};
  }

  /// Other compilers have these too, where they stand alone or take words of their own.
  static bool isCommon(std::string_view name) { return name == "parallel" || name == "inline" || name == "prefetch"; }

  bool isBare() const {
    if (!isDirective(word) || word == "unroll" || word == "off") return false;
    return !isCommon(word) || rest.starts_with('(') || rest.starts_with(',') || isDirective(firstWord(rest));
  }

  bool misspell(std::string_view last, std::string right) {
    kind = Kind::Misspelled;
    written = {text.begin(), last.end()};
    meant = std::move(right);
    return true;
  }

  /// The further a word is from `weave`, the more must follow it: `wave` and `weak` are other tools' pragmas.
  bool findMisspelledWeave() {
    const std::string name = folded(word);
    const std::string_view next = firstWord(rest);
    const int slips = isDirective(next) && after(rest).starts_with('(') ? 2
                      : directiveNear(next).empty() || next == "off"    ? 0
                                                                        : 1;
    if (within(slips, name, "weave") || within(slips, name, "loopweave")) return misspell(word, "weave");

    constexpr auto Prefixes = std::to_array<std::string_view>({"omp", "acc", "clang", "gcc", "loop", "pragma"});
    if (contains(Prefixes, name) && (within(1, folded(next), "weave") || folded(next) == "loopweave"))
      return misspell(next, "weave");
    const std::string_view joined = name.starts_with("weave") ? directiveNear(name.substr(5)) : "";
    return !joined.empty() && misspell(word, "weave " + std::string(joined));
  }

  /// Only in the shape of a directive: `title("...")`, `fuses HS` and `UNROLL(4)` are other tools' pragmas.
  void findMisspelledDirective() {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n\"/"));
    std::string_view name = line.substr(0, line.find('('));
    const std::string_view arguments = line.substr(name.size(), line.find(')') - name.size());
    name = name.substr(0, name.find_last_not_of(" \t\\") + 1);
    if (!arguments.empty() && firstWord(skipBlanks(arguments, "(")).empty()) return;
    const std::string_view near = directiveNear(name, arguments.empty() ? 7 : 4);
    if (near.empty() || near == "inline" || near == "off" || (near == "unroll" && !contains(arguments, ','))) return;
    if (arguments.empty() && isCommon(folded(name))) return;
    misspell(name, (contains(Keywords, near) ? "" : "weave ") + std::string(near));
  }
};

} // namespace loopweave
