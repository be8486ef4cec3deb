#include "analysis/frontend/site/Lookahead.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace loopweave::sites {
namespace {

using Subject = Lookahead::Subject;

/// Visits the raw tokens of a file that are on no preprocessor line, from `location` on, while `visit` returns true.
void forEachCodeToken(const Preprocessor &preprocessor, SourceLocation location,
                      llvm::function_ref<bool(const Token &)> visit) {
  const SourceManager &sources = preprocessor.getSourceManager();
  const auto [file, offset] = sources.getDecomposedLoc(location);
  const StringRef buffer = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), preprocessor.getLangOpts(), buffer.begin(), buffer.begin() + offset,
              buffer.end());
  bool onPreprocessorLine = false;
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    if (token.isAtStartOfLine()) onPreprocessorLine = token.is(tok::hash);
    if (!onPreprocessorLine && !visit(token)) return;
  }
}

/// Whether the file goes on to the end of a statement. Lexing past its own end would free the lexer that called us.
bool statementEndsAfter(const Preprocessor &preprocessor, SourceLocation location) {
  bool found = false;
  forEachCodeToken(preprocessor, location, [&](const Token &token) {
    found = token.isOneOf(tok::semi, tok::r_brace);
    return !found;
  });
  return found;
}

/// Whether the text shows that a statement starts here. After a macro it does not.
bool startsStatement(const Preprocessor &preprocessor, SourceLocation location) {
  const SourceManager &sources = preprocessor.getSourceManager();
  std::vector<StringRef> heads; // The word before each open parenthesis.
  StringRef word;
  bool starts = true;
  forEachCodeToken(preprocessor, sources.getLocForStartOfFile(sources.getFileID(location)), [&](const Token &token) {
    if (token.getLocation() >= location) return false;
    if (token.is(tok::l_paren)) heads.push_back(word);
    word = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
    starts = token.isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::colon) || word == "else" || word == "do";
    if (token.is(tok::r_paren) && !heads.empty()) {
      starts = llvm::is_contained({"if", "constexpr", "for", "while", "switch", "_Pragma"}, heads.back());
      heads.pop_back();
    }
    return true;
  });
  return starts;
}

/// Tells a statement from the head of a function's definition, one token at a time.
class HeadReader {
public:
  /// Nothing while it cannot tell yet.
  std::optional<Subject> read(const Token &token) {
    const bool followsName = std::exchange(endsInName, token.isOneOf(tok::identifier, tok::greater, tok::equal));
    if (token.isOneOf(tok::kw_for, tok::kw_if, tok::kw_while, tok::kw_do, tok::kw_switch)) return Subject::Statement;
    if (token.isOneOf(tok::semi, tok::eof)) return hasParentheses ? Subject::Statement : Subject::None;
    if (token.is(tok::l_brace) && !(followsName && (depth > 0 || hasInitializers)))
      return depth == 0 && hasParentheses ? Subject::Body : Subject::Statement;
    hasInitializers |= token.is(tok::colon) && depth == 0 && hasParentheses;
    hasParentheses |= token.is(tok::l_paren);
    depth += int(token.isOneOf(tok::l_paren, tok::l_brace)) - int(token.isOneOf(tok::r_paren, tok::r_brace));
    return depth < 0 ? std::optional(Subject::None) : std::nullopt;
  }

private:
  int depth = 0;
  bool hasParentheses = false;
  bool hasInitializers = false; ///< Those of a constructor's members, which may have braces.
  bool endsInName = false;
};

} // namespace

Lookahead readAhead(Preprocessor &preprocessor, SourceSpan pragma) {
  Lookahead ahead;
  if (!statementEndsAfter(preprocessor, pragma.end)) return ahead;
  Token next;
  bool inOpenMP = false;
  for (preprocessor.Lex(next); next.isNot(tok::eof) && (inOpenMP || next.isAnnotation()); preprocessor.Lex(next)) {
    inOpenMP = next.is(tok::annot_pragma_openmp) || (inOpenMP && next.isNot(tok::annot_pragma_openmp_end));
    ahead.pragmas.push_back(next);
  }
  ahead.tokens.push_back(next);
  if (next.is(tok::l_brace)) {
    ahead.subject = startsStatement(preprocessor, pragma.begin) ? Subject::Statement : Subject::Body;
    return ahead;
  }
  HeadReader head;
  std::optional<Subject> subject;
  while (!(subject = head.read(ahead.tokens.back()))) preprocessor.Lex(ahead.tokens.emplace_back());
  ahead.subject = *subject;
  return ahead;
}

std::vector<Token> readOpeningPragmas(Preprocessor &preprocessor) {
  std::vector<Token> tokens;
  do preprocessor.Lex(tokens.emplace_back());
  while (tokens.back().isOneOf(tok::annot_pragma_fp, tok::annot_pragma_fp_contract, tok::annot_pragma_fenv_access,
                               tok::annot_pragma_fenv_round, tok::annot_pragma_cx_limited_range,
                               tok::annot_pragma_float_control));
  return tokens;
}

} // namespace loopweave::sites
