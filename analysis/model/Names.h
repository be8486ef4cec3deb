// Identifiers in C text, and new ones that clash with nothing.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace loopweave {

/// The identifiers in `code` that may name a variable: not those in comments and literals, or after `.` and `->`.
std::set<std::string> identifiersIn(std::string_view code);
inline bool isIdentifier(const std::string &text) { return identifiersIn(text).contains(text); }

/// `wanted`, or else that with an underscore or a number, which is then taken. If `numbered`, always with a number.
std::string claimName(std::set<std::string> &taken, const std::string &wanted, bool numbered = false);

/// As a C string literal.
std::string stringLiteral(std::string_view text);

} // namespace loopweave
