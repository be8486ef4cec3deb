#include "tool/cli/PragmaMacros.h"

#include "analysis/pragma/Spelling.h"
#include <llvm/ADT/STLExtras.h>

namespace loopweave {

/// Macros may name each other in a circle.
constexpr int MacroDepth = 4;

bool isOurPragma(std::string_view text) { return Spelling(text).concernsUs() && firstWord(text) != "inline"; }

void PragmaMacros::addDefinitions(const std::string &text) {
  for (const std::vector<RawToken> &line : linesOf(text))
    if (directiveOf(line) == "define" && line.size() > 2)
      definitions[line[2].text].emplace_back(line.begin() + 3, line.end());
}

/// Whether the argument of this name may become the text of a pragma.
bool PragmaMacros::passesOnText(llvm::StringRef name, int depth) const {
  const auto found = definitions.find(name);
  if (found == definitions.end() || depth == MacroDepth) return name == "_Pragma";
  return llvm::any_of(found->second, [&](const std::vector<RawToken> &body) {
    return llvm::any_of(body, [&](const RawToken &token) { return passesOnText(token.text, depth + 1); });
  });
}

PragmaMacros::Makes PragmaMacros::makesPragma(llvm::ArrayRef<RawToken> tokens, int depth) const {
  if (tokens.size() > 2 && tokens[1].text == "(" &&
      Spelling(skipBlanks({tokens[2].text.begin(), tokens.back().text.end()}, "\"")).kind == Spelling::Kind::Ours &&
      passesOnText(tokens[0].text, 0))
    return tokens[0].text == "_Pragma" || definitions.at(tokens[0].text).size() == 1 ? Makes::Surely : Makes::Perhaps;
  const auto found = definitions.find(tokens[0].text);
  if (found == definitions.end() || depth == MacroDepth) return Makes::Nothing;
  std::vector<Makes> all;
  for (llvm::ArrayRef<RawToken> body : found->second)
    for (all.push_back(Makes::Nothing); !body.empty(); body = body.drop_front())
      all.back() = std::max(all.back(), makesPragma(body, depth + 1));
  const auto [least, most] = std::ranges::minmax(all);
  return least == most ? most : Makes::Perhaps;
}

} // namespace loopweave
