#include "analysis/model/Names.h"

#include <array>
#include <cctype>
#include <cstdio>

namespace loopweave {

static bool inWord(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

/// The position after the first `mark` from `at` on, or the end.
static std::size_t past(std::string_view code, std::size_t at, std::string_view mark) {
  const std::size_t found = code.find(mark, at);
  return found == std::string_view::npos ? code.size() : found + mark.size();
}

std::set<std::string> identifiersIn(std::string_view code) {
  std::set<std::string> names;
  bool member = false;
  for (std::size_t at = 0; at < code.size();) {
    const std::string_view rest = code.substr(at);
    const std::size_t start = at;
    if (rest.starts_with("//")) {
      at = past(code, at, "\n");
    } else if (rest.starts_with("/*")) {
      at = past(code, at + 2, "*/");
    } else if (rest[0] == '"' || rest[0] == '\'') {
      for (at++; at < code.size() && code[at] != rest[0] && code[at] != '\n'; at++) at += code[at] == '\\';
      at++;
    } else if (inWord(rest[0])) {
      const bool number = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
      while (at < code.size() && (inWord(code[at]) || (number && (code[at] == '\'' || code[at] == '.')))) at++;
      const std::string_view word = code.substr(start, at - start);
      if (word.ends_with('R') && code.substr(at).starts_with('"')) {
        const std::size_t open = past(code, at, "(");
        at = past(code, open, ")" + std::string(code.substr(at + 1, open - at - 2)) + "\"");
      } else if (!number && !member) {
        names.emplace(word);
      }
      member = false;
    } else if (rest.starts_with("--") || rest.starts_with("...")) {
      at += rest[0] == '.' ? 3 : 2;
      member = false;
    } else {
      if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) member = rest[0] == '.' || rest.starts_with("->");
      at += rest.starts_with("->") ? 2 : 1;
    }
  }
  return names;
}

std::string claimName(std::set<std::string> &taken, const std::string &wanted, bool numbered) {
  // The default names of loops spell some keywords: `d` splits into `do`, and `i` and `f` fuse into `if`.
  static const std::set<std::string> keywords{"and", "asm",  "auto", "char", "do", "else", "enum", "for",  "goto", "if",
                                              "int", "long", "new",  "not",  "or", "this", "try",  "void", "xor"};
  for (int attempt = numbered ? 1 : 0;; attempt++) {
    std::string name = wanted;
    if (attempt > 0 && !name.ends_with('_')) name += '_';
    if (attempt > 1 || numbered) name += std::to_string(attempt);
    if (!keywords.contains(name) && taken.insert(name).second) return name;
  }
}

std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      std::array<char, 8> octal{};
      std::snprintf(octal.data(), octal.size(), "\\%03o", static_cast<unsigned>(c));
      literal += octal.data();
      continue;
    }
    if (c == '"' || c == '\\' || (c == '?' && literal.ends_with('?'))) literal += '\\';
    literal += c;
  }
  return literal + '"';
}

} // namespace loopweave
