// A libFuzzer target for the pragma parser. Whatever it accepts must print as a pragma that parses to the same thing.
#include "analysis/model/Strings.h"
#include "analysis/pragma/Parse.h"

#include <cctype>
#include <cstdlib>

using namespace loopweave;

namespace {

bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::vector<PragmaToken> tokensOf(std::string_view text) {
  std::vector<PragmaToken> tokens;
  for (bool spaceBefore = false; !text.empty();) {
    std::size_t length = text.starts_with("->") || text.starts_with(">>") ? 2 : 1;
    if (isWordCharacter(text[0])) length = std::ranges::find_if_not(text, isWordCharacter) - text.begin();
    const bool isWord = isWordCharacter(text[0]) && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
    if (text[0] != ' ') tokens.push_back({std::string(text.substr(0, length)), isWord, spaceBefore});
    spaceBefore = text[0] == ' ';
    text.remove_prefix(length);
  }
  return tokens;
}

void require(bool holds) {
  if (!holds) std::abort();
}

std::string spell(const ParsedPragma &pragma) {
  return join(pragma.directives, ", ", std::mem_fn(&Directive::spelling));
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  const std::vector<PragmaToken> tokens = tokensOf({data, size});
  const auto result = parsePragma(tokens);
  if (const auto *error = std::get_if<PragmaError>(&result)) {
    require(error->token <= tokens.size() && !error->message.empty());
    return 0;
  }
  const auto &pragma = std::get<ParsedPragma>(result);
  for (const Operand &operand : pragma.operands)
    require(operand.first < operand.last && operand.last <= tokens.size() &&
            operand.argument < pragma.directives.at(operand.directive).arguments.size());
  const auto again = parsePragma(tokensOf(spell(pragma)));
  require(std::holds_alternative<ParsedPragma>(again) && spell(std::get<ParsedPragma>(again)) == spell(pragma));
  return 0;
}
