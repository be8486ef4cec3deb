// The grammar of a pragma: tokens go in, and directives come out.
#pragma once

#include "analysis/model/Directive.h"

#include <span>
#include <string_view>
#include <variant>

namespace loopweave {

/// A preprocessing token, with no macro expanded.
struct PragmaToken {
  std::string text;
  bool isWord = false; ///< An identifier or a keyword.
  bool spaceBefore = false;
  Location location = {};
};

/// An argument that only the compiler can make sense of.
struct Operand {
  enum class Kind : std::uint8_t {
    Size,
    SizeOrLoop, ///< One identifier, which is a size if it names a constant in scope.
    Condition,
  } kind = Kind::Size;
  std::size_t directive = 0, argument = 0;
  std::size_t first = 0, last = 0; ///< Its tokens are `[first, last)`.
};

struct ParsedPragma {
  std::vector<Directive> directives;
  std::vector<Operand> operands;
};

struct PragmaError {
  std::size_t token = 0; ///< The number of tokens stands for the end of the line.
  std::string message;
  std::string replacement = {}; ///< For that token, if one would fix it.
};

/// Parses what follows `#pragma weave`.
std::variant<ParsedPragma, PragmaError> parsePragma(std::span<const PragmaToken> tokens);

std::vector<std::string_view> directiveNames();

} // namespace loopweave
