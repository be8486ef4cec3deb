#include "analysis/frontend/site/Annotations.h"

#include "analysis/frontend/site/Lookahead.h"
#include "analysis/pragma/Watch.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/ExternalSemaSource.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

#include <limits>

using namespace clang;

namespace loopweave {

const Stmt *skipPragmas(const Stmt *statement) {
  while (const auto *attributed = dyn_cast_or_null<AttributedStmt>(statement)) statement = attributed->getSubStmt();
  return statement;
}

} // namespace loopweave

namespace loopweave::sites {
namespace {

constexpr llvm::StringLiteral Tag = "loopweave ";

class SkippedRanges : public PPCallbacks {
public:
  explicit SkippedRanges(std::shared_ptr<std::vector<SourceRange>> ranges) : ranges(std::move(ranges)) {}
  void SourceRangeSkipped(SourceRange range, SourceLocation /*endif*/) override { ranges->push_back(range); }

private:
  std::shared_ptr<std::vector<SourceRange>> ranges;
};

class CounterUses : public PPCallbacks {
public:
  explicit CounterUses(std::shared_ptr<std::vector<SourceLocation>> places) : places(std::move(places)) {}
  void MacroExpands(const Token &name, const MacroDefinition & /*definition*/, SourceRange /*range*/,
                    const MacroArgs * /*arguments*/) override {
    if (name.getIdentifierInfo()->isStr("__COUNTER__")) places->push_back(name.getLocation());
  }

private:
  std::shared_ptr<std::vector<SourceLocation>> places;
};

void warnOfMissingWeave(Preprocessor &preprocessor, const Token &directive) {
  DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
  const unsigned warning = diagnostics.getCustomDiagID(
      DiagnosticsEngine::Warning, "write 'weave' before %0; only fuse, split and compute_at may stand without it");
  diagnostics.Report(directive.getLocation(), warning)
      << directive.getIdentifierInfo() << FixItHint::CreateInsertion(directive.getLocation(), "weave ");
}

/// The attribute is ours, so `-pedantic` must not blame the user for it in C before C23.
void silenceAttributeWarnings(Preprocessor &preprocessor, SourceSpan line) {
  DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
  diagnostics.pushMappings(line.begin);
  for (const StringRef group : {"c23-extensions", "pre-c23-compat", "c++98-compat"})
    diagnostics.setSeverityForGroup(diag::Flavor::WarningOrError, group, diag::Severity::Ignored, line.begin);
  diagnostics.popMappings(line.end);
}

void enter(Preprocessor &preprocessor, ArrayRef<Token> tokens, bool expandMacros) {
  if (tokens.empty()) return;
  auto copy = std::make_unique<Token[]>(tokens.size()); // NOLINT(*-avoid-c-arrays): Clang asks for this type.
  llvm::copy(tokens, copy.get());
  preprocessor.EnterTokenStream(std::move(copy), tokens.size(), !expandMacros, /*IsReinject=*/false);
}

/// The user's expression in `1 ? 0 : (expression)`.
const Expr *operandOf(const Expr *argument) {
  return cast<ConditionalOperator>(argument->IgnoreParenImpCasts())->getFalseExpr()->IgnoreParenImpCasts();
}

std::optional<std::int64_t> sizeOf(const ASTContext &context, const Expr *expression) {
  if (!expression->getType()->isIntegralOrEnumerationType()) return {};
  // C has no constexpr before C23, so a `const int` has to do.
  Expr::EvalResult result;
  if (!expression->EvaluateAsInt(result, context, Expr::SE_NoSideEffects, /*InConstantContext=*/true)) return {};
  const llvm::APSInt &value = result.Val.getInt();
  using Limits = std::numeric_limits<std::int64_t>;
  return value.tryExtValue().value_or(value.isNegative() ? Limits::min() : Limits::max());
}

} // namespace

class Annotations::Handler : public PragmaHandler {
public:
  Handler(StringRef name, Annotations &annotations) : PragmaHandler(name), annotations(annotations) {}
  void HandlePragma(Preprocessor & /*preprocessor*/, PragmaIntroducer introducer, Token &first) override {
    annotations.handle(introducer, first);
  }

private:
  Annotations &annotations;
};

/// In `tile(i, j)` the `j` may be a size or a loop. Where Sema finds no such name, this gives it a variable, which is
/// no constant and so stays a name.
class Annotations::LoopNames : public ExternalSemaSource {
public:
  llvm::DenseSet<SourceLocation> locations;

  bool LookupUnqualified(LookupResult &result, Scope * /*scope*/) override {
    if (!locations.contains(result.getNameLoc())) return false;
    ASTContext &context = result.getSema().getASTContext();
    auto *loop = VarDecl::Create(context, context.getTranslationUnitDecl(), result.getNameLoc(), result.getNameLoc(),
                                 result.getLookupName().getAsIdentifierInfo(), context.IntTy, nullptr, SC_Extern);
    loop->setImplicit();
    result.addDecl(loop);
    return true;
  }
};

Annotations::Annotations(Preprocessor &preprocessor)
    : preprocessor(preprocessor), skipped(std::make_shared<std::vector<SourceRange>>()) {
  std::vector<std::string_view> names = directiveNames();
  std::erase(names, "unroll"); // That pragma is Clang's own.
  std::erase(names, "off");    // And that one is another compiler's.
  names.emplace_back("weave");
  for (const std::string_view name : names)
    preprocessor.AddPragmaHandler(std::make_unique<Handler>(name, *this).release()); // It takes ownership.
  preprocessor.addPPCallbacks(std::make_unique<SkippedRanges>(skipped));
  preprocessor.addPPCallbacks(std::make_unique<CounterUses>(counterUses));
  refuseMisspelledPragmas(preprocessor, sawPragma);
}

SourceSpan Annotations::spanOf(const PragmaLine &line) const {
  const SourceManager &sources = preprocessor.getSourceManager();
  if (line.range.getEnd().isFileID()) return {line.range.getBegin(), line.range.getEnd()};
  const CharSourceRange written =
      Lexer::getAsCharRange(sources.getExpansionRange(line.range), sources, preprocessor.getLangOpts());
  return {written.getBegin(), written.getEnd()};
}

bool Annotations::wasSkipping(SourceLocation location) const {
  return llvm::any_of(*skipped,
                      [&](SourceRange range) { return range.getBegin() < location && location < range.getEnd(); });
}

void Annotations::handle(PragmaIntroducer introducer, const Token &first) {
  if (!contains(Keywords, std::string_view(first.getIdentifierInfo()->getName()))) {
    const SourceManager &sources = preprocessor.getSourceManager();
    const Spelling spelling(sources.getCharacterData(first.getLocation()));
    if (!spelling.concernsUs(sources.isInSystemHeader(introducer.Loc))) return;
    warnOfMissingWeave(preprocessor, first);
  }
  sawPragma = true;
  if (readLine(introducer, first) && !seekingStatement) attachLinesFrom(lines.size() - 1);
}

bool Annotations::readLine(PragmaIntroducer introducer, const Token &first) {
  PragmaLine line;
  if (!first.getIdentifierInfo()->isStr("weave")) line.tokens.push_back(first);
  Token end;
  for (preprocessor.LexUnexpandedToken(end); end.isNot(tok::eod); preprocessor.LexUnexpandedToken(end))
    line.tokens.push_back(end);
  line.range = {introducer.Loc, end.getLocation()};

  std::vector<PragmaToken> spelled;
  spelled.reserve(line.tokens.size());
  for (const Token &token : line.tokens)
    spelled.push_back({preprocessor.getSpelling(token), token.getIdentifierInfo() != nullptr, token.hasLeadingSpace(),
                       locate(preprocessor.getSourceManager(), token.getLocation())});
  auto result = parsePragma(spelled);
  if (const auto *error = std::get_if<PragmaError>(&result)) {
    const SourceLocation at = (error->token < line.tokens.size() ? line.tokens[error->token] : end).getLocation();
    const DiagnosticBuilder report = reportError(preprocessor, at, error->message);
    if (!error->replacement.empty()) report << FixItHint::CreateReplacement(at, error->replacement);
    return false;
  }
  silenceAttributeWarnings(preprocessor, spanOf(line));
  line.parsed = std::get<ParsedPragma>(std::move(result));
  lines.push_back(std::move(line));
  return true;
}

/// Reads on past any more pragmas, and puts the attributes before the statement, or first in the function's body.
void Annotations::attachLinesFrom(std::size_t first) {
  seekingStatement = true;
  const Lookahead ahead = readAhead(preprocessor, spanOf(lines[first]));
  seekingStatement = false;
  if (ahead.subject == Lookahead::Subject::None) {
    reportError(preprocessor, lines[first].range.getBegin(), Misplaced);
    lines.resize(first);
  }
  std::vector<Token> attributes;
  for (std::size_t number = first; number < lines.size(); ++number) appendAttribute(number, attributes);

  // What is entered last is read first.
  if (ahead.subject == Lookahead::Subject::Body) {
    attributes.push_back(attributes.front());
    attributes.back().setKind(tok::semi);
    const std::vector<Token> opening = readOpeningPragmas(preprocessor);
    enter(preprocessor, opening.back(), /*expandMacros=*/false);
    enter(preprocessor, attributes, /*expandMacros=*/true);
    enter(preprocessor, ArrayRef(opening).drop_back(), /*expandMacros=*/false);
    enter(preprocessor, ahead.tokens, /*expandMacros=*/false);
  } else {
    enter(preprocessor, ahead.tokens, /*expandMacros=*/false);
    enter(preprocessor, attributes, /*expandMacros=*/true);
  }
  enter(preprocessor, ahead.pragmas, /*expandMacros=*/false);
}

void Annotations::appendAttribute(std::size_t number, std::vector<Token> &tokens) {
  const PragmaLine &line = lines[number];
  const SourceLocation at = line.range.getBegin();
  const auto append = [&](tok::TokenKind kind) -> Token & {
    Token &token = tokens.emplace_back();
    token.startToken();
    token.setKind(kind);
    token.setLocation(at);
    return token;
  };
  const auto marks = [&](std::initializer_list<tok::TokenKind> kinds) { llvm::for_each(kinds, append); };
  const auto literal = [&](tok::TokenKind kind, const std::string &text) {
    preprocessor.CreateString(text, append(kind), at, at);
  };
  const auto word = [&](StringRef name) {
    Token &token = append(tok::identifier);
    token.setIdentifierInfo(preprocessor.getIdentifierInfo(name));
    token.setFlag(Token::DisableExpand);
  };

  marks({tok::l_square, tok::l_square});
  word("clang");
  marks({tok::coloncolon});
  word("annotate");
  marks({tok::l_paren});
  literal(tok::string_literal, '"' + Tag.str() + std::to_string(number) + '"');
  for (const Operand &operand : line.parsed.operands) {
    if (operand.kind == Operand::Kind::SizeOrLoop) allowUndeclared(line.tokens[operand.first]);
    marks({tok::comma});
    literal(tok::numeric_constant, "1");
    marks({tok::question});
    literal(tok::numeric_constant, "0");
    marks({tok::colon, tok::l_paren});
    llvm::append_range(tokens, ArrayRef(line.tokens).slice(operand.first, operand.last - operand.first));
    marks({tok::r_paren});
  }
  marks({tok::r_paren, tok::r_square, tok::r_square});
}

void Annotations::allowUndeclared(const Token &name) {
  if (!loopNames) {
    // The parser is always the preprocessor's code completion handler, and there is none under -E.
    auto *parser = static_cast<Parser *>(preprocessor.getCodeCompletionHandler());
    if (!parser) return;
    auto source = llvm::makeIntrusiveRefCnt<LoopNames>();
    loopNames = source.get();
    parser->getActions().addExternalSource(std::move(source));
  }
  loopNames->locations.insert(name.getLocation());
}

std::vector<std::pair<std::size_t, const AnnotateAttr *>> annotationsOn(const Stmt *statement) {
  std::vector<std::pair<std::size_t, const AnnotateAttr *>> found;
  const auto *attributed = dyn_cast<AttributedStmt>(statement);
  if (!attributed) return found;
  for (const Attr *attribute : attributed->getAttrs()) {
    const auto *annotation = dyn_cast<AnnotateAttr>(attribute);
    StringRef text = annotation ? annotation->getAnnotation() : "";
    std::size_t number = 0;
    if (text.consume_front(Tag) && !text.getAsInteger(10, number)) found.emplace_back(number, annotation);
  }
  llvm::sort(found);
  return found;
}

bool marksBody(const Stmt *statement) {
  return !annotationsOn(statement).empty() && isa<NullStmt>(skipPragmas(statement));
}

std::vector<const Directive *> Annotations::directivesOn(const Stmt *statement) const {
  std::vector<const Directive *> directives;
  for (const auto &annotation : annotationsOn(statement))
    for (const Directive &directive : lines.at(annotation.first).parsed.directives) directives.push_back(&directive);
  return directives;
}

std::vector<const Directive *> Annotations::directivesOf(const std::set<std::size_t> &numbers) const {
  std::vector<const Directive *> directives;
  for (const std::size_t number : numbers)
    for (const Directive &directive : lines.at(number).parsed.directives) directives.push_back(&directive);
  return directives;
}

std::vector<PragmaSyntax> Annotations::evaluate(const ASTContext &context, const Stmt *statement) const {
  std::vector<PragmaSyntax> pragmas;
  for (const auto &[number, annotation] : annotationsOn(statement)) {
    const ParsedPragma &parsed = lines.at(number).parsed;
    PragmaSyntax &pragma = pragmas.emplace_back(parsed.directives);
    for (const auto &[operand, wrapped] : llvm::zip(parsed.operands, annotation->args())) {
      const Expr *expression = operandOf(wrapped);
      Directive &directive = pragma.directives[operand.directive];
      Argument &argument = directive.arguments[operand.argument];
      const bool isCondition = operand.kind == Operand::Kind::Condition;
      if (!isCondition) argument.value = sizeOf(context, expression);
      const auto *variable = dyn_cast<DeclRefExpr>(expression);
      const bool mayVary = isCondition || ((directive.name == "split" || directive.name == "tile") &&
                                           expression->getType()->isIntegerType());
      if (argument.value || (variable && variable->getDecl()->isImplicit())) continue;
      if (!mayVary && operand.kind == Operand::Kind::Size)
        throw Refusal(argument.location,
                      "the size '" + argument.text + "' in " + directive.spelling() +
                          " is not an integer constant; use a literal, a macro or a constexpr value");
      if (expression->HasSideEffects(context, /*IncludePossibleEffects=*/false))
        throw Refusal(argument.location,
                      (isCondition ? "the condition of " : "a size of ") + directive.spelling() + " has a side effect");
      if (mayVary) pragma.operands[argument.text] = expression;
    }
  }
  return pragmas;
}

} // namespace loopweave::sites
