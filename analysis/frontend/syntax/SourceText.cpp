#include "analysis/frontend/syntax/SourceText.h"

#include "analysis/frontend/syntax/Tree.h"
#include "analysis/model/Strings.h"
#include "analysis/model/Vocabulary.h"

#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace loopweave::sites {

Location locate(const SourceManager &sources, SourceLocation location) {
  if (location.isInvalid()) return {};
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  const StringRef name = sources.getBufferName(sources.getLocForStartOfFile(file));
  return {name.str(), offset, sources.getLineNumber(file, offset), sources.getColumnNumber(file, offset)};
}

Location presumed(const SourceManager &sources, SourceLocation location) {
  Location place = locate(sources, location);
  if (const PresumedLoc seen = sources.getPresumedLoc(location); seen.isValid()) {
    place.file = seen.getFilename();
    place.line = seen.getLine();
  }
  return place;
}

std::optional<SourceSpan> tokenSpan(const ASTContext &context, SourceRange range) {
  if (range.isInvalid()) return {};
  const SourceManager &sources = context.getSourceManager();
  const CharSourceRange characters =
      Lexer::getAsCharRange(sources.getExpansionRange(range), sources, context.getLangOpts());
  const SourceSpan span{characters.getBegin(), characters.getEnd()};
  if (span.end.isInvalid() || !sources.isWrittenInSameFile(span.begin, span.end) || span.end < span.begin) return {};
  return span;
}

/// The innermost statement that ends where `statement` does.
static const Stmt *trailingStatement(const Stmt *statement) {
  while (isa<ForStmt, CXXForRangeStmt, WhileStmt, IfStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt,
             CapturedStmt, OMPExecutableDirective>(statement)) {
    const auto children = childrenOf(statement);
    if (children.empty()) break;
    statement = children.back();
  }
  return statement;
}

/// The text after the token is `+ ...)` or the like.
static bool endsFold(const ASTContext &context, SourceLocation token) {
  const StringRef rest = context.getSourceManager()
                             .getBufferData(context.getSourceManager().getFileID(token))
                             .substr(context.getSourceManager().getFileOffset(token));
  return rest.take_until([](char next) { return next == ';'; }).contains("...");
}

std::optional<SourceSpan> statementSpan(const ASTContext &context, const Stmt *statement) {
  const SourceManager &sources = context.getSourceManager();
  const Stmt *last = trailingStatement(statement);
  std::optional<SourceSpan> span = tokenSpan(context, {statement->getBeginLoc(), last->getEndLoc()});
  if (!span) return {};
  // Our pragmas may be written before an OpenMP directive, though they are attached inside it.
  for (const Stmt *inner = statement; isWrapper(inner); inner = childrenOf(inner).back())
    if (const auto written = tokenSpan(context, {inner->getBeginLoc(), last->getEndLoc()}))
      span->begin = std::min(span->begin, written->begin);
  if (isa<CompoundStmt, DeclStmt, NullStmt, CXXTryStmt, OMPExecutableDirective>(last)) return span;

  const SourceLocation lastToken = sources.getExpansionRange(last->getEndLoc()).getEnd();
  const auto after = [&](SourceLocation token) { return Lexer::findNextToken(token, sources, context.getLangOpts()); };
  std::optional<Token> next = after(lastToken);
  // What a fold expression has become ends before its `+ ...)`.
  while (next && isa<Expr>(last) && lastToken == last->getEndLoc() &&
         !next->isOneOf(tok::semi, tok::r_brace, tok::eof) && tok::getPunctuatorSpelling(next->getKind()) &&
         endsFold(context, lastToken))
    next = after(next->getLocation());
  if (next && next->is(tok::semi)) return SourceSpan{span->begin, next->getEndLoc()};
  const bool macroHoldsSemicolon = last->getEndLoc().isMacroID() &&
                                   !Lexer::isAtEndOfMacroExpansion(last->getEndLoc(), sources, context.getLangOpts());
  return macroHoldsSemicolon ? span : std::nullopt;
}

StringRef textOf(const ASTContext &context, SourceSpan span) {
  return Lexer::getSourceText(CharSourceRange::getCharRange(span.begin, span.end), context.getSourceManager(),
                              context.getLangOpts());
}

std::string withPlainLineEnds(StringRef text) { return join(llvm::split(text, "\r\n"), "\n"); }

Edit editOf(const ASTContext &context, SourceSpan span, std::string text) {
  return {locate(context.getSourceManager(), span.begin), static_cast<unsigned>(textOf(context, span).size()),
          std::move(text)};
}

bool PreprocessorLine::isOurPragma() const {
  return word(0) == "pragma" && llvm::is_contained(Keywords, std::string_view(word(1)));
}

RawScan::RawScan(const ASTContext &context, SourceSpan span) {
  const SourceManager &sources = context.getSourceManager();
  const auto [file, offset] = sources.getDecomposedLoc(span.begin);
  const StringRef buffer = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), context.getLangOpts(), buffer.begin(), buffer.begin() + offset,
              buffer.end());
  bool onPreprocessorLine = false;
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof) && token.getLocation() < span.end;) {
    if (token.isAtStartOfLine()) {
      onPreprocessorLine = token.is(tok::hash);
      if (onPreprocessorLine) lines.push_back({{token.getLocation(), {}}, {}, tokens});
    }
    if (onPreprocessorLine)
      lines.back().span.end = token.getEndLoc();
    else
      ++tokens;
    if (token.isNot(tok::raw_identifier)) continue;
    if (onPreprocessorLine) lines.back().words.push_back(token.getRawIdentifier());
    if (!onPreprocessorLine || !lines.back().isOurPragma())
      words.push_back({token.getRawIdentifier(), token.getLocation()});
  }
}

} // namespace loopweave::sites
