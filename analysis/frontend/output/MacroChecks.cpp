#include "analysis/frontend/output/MacroChecks.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

#include <clang/Sema/Sema.h>

using namespace clang;

namespace loopweave::output {
namespace {

using sites::SourceSpan;

void addCondition(const sites::PreprocessorLine &line, ConditionalBlock &block) {
  std::set<StringRef> names(line.words.begin() + 1, line.words.end());
  names.erase("defined");
  if (names.size() == 1) block.questions.emplace(*names.begin(), line);
  for (std::size_t word = 1; names.size() > 1 && word < line.words.size(); word++)
    if (line.word(word - 1) != "defined") block.compared.insert(line.word(word));
}

/// Those of a file that decide more than pragmas, include guards aside.
std::vector<ConditionalBlock> conditionalsOf(const ASTContext &context, FileID file) {
  const SourceManager &sources = context.getSourceManager();
  const sites::RawScan scan(context, {sources.getLocForStartOfFile(file), sources.getLocForEndOfFile(file)});
  struct Open {
    ConditionalBlock conditional;
    std::size_t tokensBefore;
    bool defines = false, isGuard = false;
  };
  std::vector<Open> open;
  std::vector<ConditionalBlock> all;
  for (const sites::PreprocessorLine &line : scan.lines) {
    if (line.opensConditional()) open.push_back({{line.span}, line.tokensBefore});
    if (open.empty()) continue;
    if (line.word(0) == "if" || line.word(0) == "elif") addCondition(line, open.back().conditional);
    if (line.opensConditional() || line.continuesConditional())
      llvm::append_range(open.back().conditional.tested, llvm::drop_begin(line.words));
    else if (llvm::is_contained({"define", "undef", "include"}, line.word(0)))
      for (Open &around : open) around.defines = true;
    const std::vector<StringRef> &tested = open.back().conditional.tested;
    open.back().isGuard |= line.word(0) == "define" && line.tokensBefore == open.back().tokensBefore &&
                           !tested.empty() && line.word(1) == tested.back() &&
                           sites::textOf(context, line.span).ends_with(line.word(1)) && (&line - 1)->opensConditional();
    if (!line.closesConditional()) continue;
    Open closed = open.back();
    open.pop_back();
    closed.conditional.span.end = line.span.end;
    closed.conditional.holdsCode = closed.tokensBefore != line.tokensBefore;
    if (!closed.isGuard && (closed.defines || closed.conditional.holdsCode)) all.push_back(closed.conditional);
  }
  return all;
}

} // namespace

MacroChecks::MacroChecks(Sema &sema, SourceSpan region, std::set<std::string> &checks)
    : context(sema.getASTContext()), sources(sema.getSourceManager()), preprocessor(sema.getPreprocessor()),
      region(region), checks(checks) {}

void MacroChecks::addText(SourceRange range) {
  const std::optional<SourceSpan> text = range.isValid() ? sites::tokenSpan(context, range) : std::nullopt;
  if (!text) return;
  for (const sites::RawWord &word : sites::RawScan(context, *text).words) addUse(word.text, word.location);
  addConditionals(*text);
}

void MacroChecks::addConditionals(SourceSpan text, const std::vector<SourceSpan> &skipped) {
  for (const ConditionalBlock &each : conditionalsMeeting(text)) {
    if (llvm::any_of(skipped, [&](const SourceSpan &one) { return one.contains(each.span); })) continue;
    addTested(each);
    if (each.holdsCode) addCompilerTests(each);
  }
}

void MacroChecks::addOverloads(const FunctionDecl &function) {
  const auto isInFunction = [&](const SourceSpan &span) {
    return llvm::any_of(function.getDeclContext()->noload_decls(), [&](const Decl *other) {
      return other->getAsFunction() && other->getBeginLoc() < span.begin && span.end < other->getEndLoc();
    });
  };
  if (!function.getIdentifier() || !context.getLangOpts().CPlusPlus) return;
  for (const ConditionalBlock &each : conditionalsAround(sources.getExpansionLoc(function.getLocation())))
    if (sources.isBeforeInTranslationUnit(each.span.end, region.begin) &&
        identifiersIn(sites::textOf(context, each.span).str()).contains(function.getNameAsString()) &&
        !isInFunction(each.span))
      addConditionals(each.span);
}

const std::vector<ConditionalBlock> &MacroChecks::conditionalsAround(SourceLocation place) {
  const FileID file = sources.getFileID(place);
  if (!conditionals.contains(file)) conditionals[file] = conditionalsOf(context, file);
  return conditionals[file];
}

std::vector<ConditionalBlock> MacroChecks::conditionalsMeeting(SourceSpan text) {
  std::vector<ConditionalBlock> found;
  // The region goes with those around it, and the guard tests those in it.
  for (const ConditionalBlock &each : conditionalsAround(text.begin))
    if (each.span.begin < text.end && text.begin < each.span.end && !each.span.contains(region) &&
        !region.contains(each.span))
      found.push_back(each);
  // Whatever picks a header picks its code.
  if (const SourceLocation line = sources.getIncludeLoc(sources.getFileID(text.begin));
      line.isValid() && !sources.isWrittenInBuiltinFile(line) && !sources.isWrittenInCommandLineFile(line))
    for (ConditionalBlock each : conditionalsMeeting({line, line.getLocWithOffset(1)})) {
      each.holdsCode = true;
      if (!sources.isWrittenInSameFile(text.begin, region.begin)) found.push_back(each);
    }
  return found;
}

void MacroChecks::addTested(const ConditionalBlock &block) {
  for (const StringRef name : block.tested) addState(name);
}

void MacroChecks::addCompilerTests(const ConditionalBlock &block) {
  for (const StringRef name : block.tested) {
    const MacroInfo *macro = macroAt(name, region.begin);
    // The language and what the compiler has built in are taken to stay.
    if (name == "defined" || name == "__cplusplus" || name.starts_with("__has_") || name.starts_with("__STDC") ||
        (macro ? isUsers(*macro) : !name.starts_with("_")))
      continue;
    std::string test = (macro ? "#if !defined " : "#if defined ") + name.str();
    if (macro && block.compared.contains(name) && isNumber(macro))
      test += " || " + name.str() + " != (" + textOf(*macro) + ")";
    compilerTests.insert(test + "\n@\n#endif\n");
    for (auto [each, end] = block.questions.equal_range(name); isNumber(macro) && each != end; ++each)
      if (const std::string now = conditionOf(each->second, ""), then = conditionOf(each->second, textOf(*macro));
          now != then)
        compilerTests.insert("#if defined " + name.str() + " && !(" + now + ") != !(" + then + ")\n@\n#endif\n");
  }
}

std::string MacroChecks::conditionOf(const sites::PreprocessorLine &line, const std::string &value) const {
  std::string text;
  const char *done = line.word(0).end();
  for (std::size_t word = 1; !value.empty() && word < line.words.size(); word++) {
    if (line.word(word) == "defined" || line.word(word - 1) == "defined") continue;
    text += std::string(done, line.word(word).begin()) + "(" + value + ")";
    done = line.word(word).end();
  }
  text.append(done, sources.getCharacterData(line.span.end));
  return sites::withPlainLineEnds(StringRef(text).ltrim());
}

std::string MacroChecks::textOf(const MacroInfo &macro) const {
  std::string text;
  for (const Token &token : macro.tokens())
    text += (token.hasLeadingSpace() && !text.empty() ? " " : "") + preprocessor.getSpelling(token);
  return text;
}

const MacroInfo *MacroChecks::macroAt(StringRef name, SourceLocation place) const {
  return preprocessor.getMacroDefinitionAtLoc(preprocessor.getIdentifierInfo(name), place).getMacroInfo();
}

bool MacroChecks::isUsers(const MacroInfo &macro) const {
  const SourceLocation place = macro.getDefinitionLoc();
  return !macro.isBuiltinMacro() && !sources.isInSystemHeader(place) && !sources.isWrittenInBuiltinFile(place);
}

void MacroChecks::addUse(StringRef name, SourceLocation place) {
  const MacroInfo *macro = macroAt(name, place);
  // The model has not seen what an assertion that is off would read.
  if (macro && name == "assert" && macroAt("NDEBUG", region.begin)) addState("NDEBUG");
  if (!macro || !isUsers(*macro) || !visited.insert(macro).second) return;
  for (const Token &token : macro->tokens())
    if (token.is(tok::identifier)) addUse(token.getIdentifierInfo()->getName(), place);
  const SourceLocation defined = macro->getDefinitionLoc();
  const std::vector<ConditionalBlock> around = sources.isWrittenInCommandLineFile(defined)
                                                   ? std::vector<ConditionalBlock>()
                                                   : conditionalsMeeting({defined, defined.getLocWithOffset(1)});
  for (const ConditionalBlock &each : around) {
    addTested(each);
    if (!isNumber(macro) && !isType(*macro) && !isAnnotation(*macro, each)) addCompilerTests(each);
  }
  const bool isConditional = !around.empty();
  if ((isConditional || !sources.isWrittenInSameFile(defined, region.begin)) && macro == macroAt(name, region.begin))
    addValue(name, *macro, !isConditional);
}

bool MacroChecks::isAnnotation(const MacroInfo &macro, const ConditionalBlock &block) const {
  static const std::set<std::string> hints = {"_Pragma",          "__attribute__",      "__builtin_assume_aligned",
                                              "__builtin_expect", "__builtin_prefetch", "__declspec",
                                              "__inline",         "__inline__",         "__restrict",
                                              "__restrict__",     "restrict",           "inline"};
  const std::set<std::string> words = identifiersIn(sites::textOf(context, block.span).str());
  const auto computes = [](const Token &token) {
    return token.isOneOf(tok::plus, tok::minus, tok::slash, tok::percent, tok::question, tok::equal);
  };
  return (macro.isObjectLike() && macro.tokens_empty()) ||
         (llvm::none_of(macro.tokens(), computes) &&
          llvm::any_of(hints, [&](const std::string &hint) { return words.contains(hint); }));
}

void MacroChecks::addState(StringRef name) {
  const MacroInfo *macro = macroAt(name, region.begin);
  if (name == "defined" || (macro ? !isUsers(*macro) : name.starts_with("_"))) return;
  checks.insert((macro ? "#ifndef " : "#ifdef ") + name.str() + "\n#error " +
                stringLiteral("these loops were rewritten " + std::string(macro ? "with " : "without ") + name.str() +
                              "; run loopweave again") +
                "\n#endif");
  if (!macro) return;
  addValue(name, *macro, false);
  addUse(name, region.begin);
}

bool MacroChecks::isNumber(const MacroInfo *macro, int depth) const {
  return macro && macro->isObjectLike() && depth < Deepest && !macro->tokens_empty() &&
         !macro->tokens().back().isOneOf(tok::plus, tok::minus, tok::star, tok::slash, tok::l_paren) &&
         !macro->tokens().front().isOneOf(tok::star, tok::slash, tok::r_paren) &&
         llvm::all_of(
             macro->tokens(),
             [&](const Token &token) {
               if (token.is(tok::identifier))
                 return isNumber(macroAt(token.getIdentifierInfo()->getName(), region.begin), depth + 1);
               return token.isOneOf(tok::numeric_constant, tok::l_paren, tok::r_paren, tok::plus, tok::minus, tok::star,
                                    tok::slash, tok::kw_true, tok::kw_false) ||
                      (token.isOneOf(tok::lessless, tok::greatergreater) && macro->getNumTokens() > 2);
             });
}

bool MacroChecks::isType(const MacroInfo &macro) const {
  return macro.isObjectLike() && !macro.tokens_empty() && llvm::all_of(macro.tokens(), [&](const Token &token) {
           if (token.is(tok::identifier))
             return llvm::any_of(context.getTranslationUnitDecl()->lookup(token.getIdentifierInfo()),
                                 [&](const NamedDecl *found) {
                                   return isa<TypedefNameDecl>(found) &&
                                          sources.isBeforeInTranslationUnit(found->getLocation(), region.begin);
                                 });
           return token.isOneOf(tok::kw_float, tok::kw_double, tok::kw_int, tok::kw_long, tok::kw_short, tok::kw_char,
                                tok::kw_unsigned, tok::kw_signed);
         });
}

bool MacroChecks::isQuotable(const MacroInfo &macro, int depth) const {
  int open = 0;
  const auto isPlain = [&](const Token &token) {
    open += int(token.is(tok::l_paren)) - int(token.is(tok::r_paren));
    const MacroInfo *inner =
        token.is(tok::identifier) ? macroAt(token.getIdentifierInfo()->getName(), region.begin) : nullptr;
    return open >= 0 && !token.isOneOf(tok::hash, tok::hashhash) && (!inner || isQuotable(*inner, depth + 1));
  };
  const auto isMacro = [&](const IdentifierInfo *parameter) { return macroAt(parameter->getName(), region.begin); };
  return depth < Deepest && !macro.isBuiltinMacro() && !macro.isVariadic() && !macro.tokens_empty() &&
         llvm::none_of(macro.params(), isMacro) && llvm::all_of(macro.tokens(), isPlain) && open == 0;
}

void MacroChecks::addValue(StringRef name, const MacroInfo &macro, bool byText) {
  const std::string text = textOf(macro);
  const std::string parameters =
      join(macro.params(), ",", [](const IdentifierInfo *parameter) { return parameter->getName().str(); });
  if (isNumber(&macro))
    checks.insert("LOOPWEAVE_EXPECT((" + name.str() + ") == (" + text + "));");
  else if (isType(macro))
    checks.insert("LOOPWEAVE_EXPECT_TYPE(" + name.str() + ", " + text + ");");
  else if (byText && isQuotable(macro) && (context.getLangOpts().CPlusPlus11 || !context.getLangOpts().CPlusPlus))
    checks.insert("LOOPWEAVE_EXPECT_TEXT((" + name.str() + (macro.isFunctionLike() ? "(" + parameters + ")" : "") +
                  "), (" + text + "));");
}

} // namespace loopweave::output
