#include "tool/RawTokens.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace loopweave {

std::vector<RawToken> tokensOf(const std::string &text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = language.Digraphs = true;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  std::vector<RawToken> tokens;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    const unsigned offset = lexer.getCurrentBufferOffset() - token.getLength();
    tokens.push_back({llvm::StringRef(text).substr(offset, token.getLength()), offset, token.isAtStartOfLine()});
  }
  return tokens;
}

std::vector<std::vector<RawToken>> linesOf(const std::string &text) {
  std::vector<std::vector<RawToken>> lines;
  for (const RawToken &token : tokensOf(text)) {
    if (token.startsLine || lines.empty()) lines.emplace_back();
    lines.back().push_back(token);
  }
  return lines;
}

llvm::StringRef directiveOf(const std::vector<RawToken> &line) {
  return line.size() > 1 && (line[0].text == "#" || line[0].text == "%:") ? line[1].text : "";
}

Location locationIn(const std::string &file, llvm::StringRef text, unsigned offset) {
  text = text.take_front(offset);
  return {file, offset, static_cast<unsigned>(text.count('\n') + 1), static_cast<unsigned>(offset - text.rfind('\n'))};
}

} // namespace loopweave
