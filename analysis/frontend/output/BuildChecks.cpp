#include "analysis/frontend/output/BuildChecks.h"

#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/frontend/syntax/Tree.h"
#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/SetVector.h>

using namespace clang;

namespace loopweave::output {
namespace {

using sites::SourceSpan;

/// From an `#if` to its `#endif`.
struct ConditionalBlock {
  SourceSpan span;
  std::vector<StringRef> tested = {}; ///< The words of its conditions.
  std::set<StringRef> compared = {};  ///< Those whose values count.
  /// The conditions that name one macro and no other, which is not among `compared` on their account.
  std::multimap<StringRef, sites::PreprocessorLine> questions = {};
  bool holdsCode = false; ///< Not only definitions of macros.
};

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

/// Collects what the preprocessor decides about some stretches of text.
class MacroChecks {
public:
  MacroChecks(Sema &sema, SourceSpan region, std::set<std::string> &checks)
      : context(sema.getASTContext()), sources(sema.getSourceManager()), preprocessor(sema.getPreprocessor()),
        region(region), checks(checks) {}

  std::set<std::string> compilerTests;

  /// The macros that the text uses, and the conditionals in it and around it.
  void addText(SourceRange range) {
    const std::optional<SourceSpan> text = range.isValid() ? sites::tokenSpan(context, range) : std::nullopt;
    if (!text) return;
    for (const sites::RawWord &word : sites::RawScan(context, *text).words) addUse(word.text, word.location);
    addConditionals(*text);
  }

  void addConditionals(SourceSpan text, const std::vector<SourceSpan> &skipped = {}) {
    for (const ConditionalBlock &each : conditionalsMeeting(text)) {
      if (llvm::any_of(skipped, [&](const SourceSpan &one) { return one.contains(each.span); })) continue;
      addTested(each);
      if (each.holdsCode) addCompilerTests(each);
    }
  }

  /// The conditionals before the region that may declare an overload of a function.
  void addOverloads(const FunctionDecl &function) {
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

private:
  const std::vector<ConditionalBlock> &conditionalsAround(SourceLocation place) {
    const FileID file = sources.getFileID(place);
    if (!conditionals.contains(file)) conditionals[file] = conditionalsOf(context, file);
    return conditionals[file];
  }

  std::vector<ConditionalBlock> conditionalsMeeting(SourceSpan text) {
    std::vector<ConditionalBlock> found;
    // The region goes with those around it, and the guard tests those in it.
    for (const ConditionalBlock &each : conditionalsAround(text.begin))
      if (each.span.begin < text.end && text.begin < each.span.end && !each.span.contains(region) &&
          !region.contains(each.span))
        found.push_back(each);
    return found;
  }

  void addTested(const ConditionalBlock &block) {
    for (const StringRef name : block.tested) addState(name);
  }

  void addCompilerTests(const ConditionalBlock &block) {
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

  /// What follows the `#if`, with `value` for its one macro unless that is empty.
  std::string conditionOf(const sites::PreprocessorLine &line, const std::string &value) const {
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

  std::string textOf(const MacroInfo &macro) const {
    std::string text;
    for (const Token &token : macro.tokens())
      text += (token.hasLeadingSpace() && !text.empty() ? " " : "") + preprocessor.getSpelling(token);
    return text;
  }

  const MacroInfo *macroAt(StringRef name, SourceLocation place) const {
    return preprocessor.getMacroDefinitionAtLoc(preprocessor.getIdentifierInfo(name), place).getMacroInfo();
  }

  bool isUsers(const MacroInfo &macro) const {
    const SourceLocation place = macro.getDefinitionLoc();
    return !macro.isBuiltinMacro() && !sources.isInSystemHeader(place) && !sources.isWrittenInBuiltinFile(place);
  }

  void addUse(StringRef name, SourceLocation place) {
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
    for (const ConditionalBlock &each : around) addTested(each);
    const bool isConditional = !around.empty();
    if ((isConditional || !sources.isWrittenInSameFile(defined, region.begin)) && macro == macroAt(name, region.begin))
      addValue(name, *macro, !isConditional);
  }

  /// For the user's own macros.
  void addState(StringRef name) {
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

  bool isNumber(const MacroInfo *macro, int depth = 0) const {
    return macro && macro->isObjectLike() && depth < Deepest && !macro->tokens_empty() &&
           !macro->tokens().back().isOneOf(tok::plus, tok::minus, tok::star, tok::slash, tok::l_paren) &&
           !macro->tokens().front().isOneOf(tok::star, tok::slash, tok::r_paren) &&
           llvm::all_of(
               macro->tokens(),
               [&](const Token &token) {
                 if (token.is(tok::identifier))
                   return isNumber(macroAt(token.getIdentifierInfo()->getName(), region.begin), depth + 1);
                 return token.isOneOf(tok::numeric_constant, tok::l_paren, tok::r_paren, tok::plus, tok::minus,
                                      tok::star, tok::slash, tok::kw_true, tok::kw_false) ||
                        (token.isOneOf(tok::lessless, tok::greatergreater) && macro->getNumTokens() > 2);
               });
  }

  bool isType(const MacroInfo &macro) const {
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

  /// Whether a use of it can be an argument of another macro, and gives the same as its own text would.
  bool isQuotable(const MacroInfo &macro, int depth = 0) const {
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

  /// With `byText`, one that is neither a number nor a type has to be spelled the same.
  void addValue(StringRef name, const MacroInfo &macro, bool byText) {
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

  static constexpr int Deepest = 16; ///< Macros inside each other.

  const ASTContext &context;
  const SourceManager &sources;
  Preprocessor &preprocessor;
  const SourceSpan region;
  std::set<std::string> &checks;
  std::set<const MacroInfo *> visited;
  std::map<FileID, std::vector<ConditionalBlock>> conditionals;
};

/// Visits the declarations that some code depends on.
class Dependencies : public ConstDynamicRecursiveASTVisitor {
public:
  Dependencies(Sema &sema, const RegionSyntax &syntax, const std::set<const FunctionDecl *> &followed,
               SourceSpan region)
      : macros(sema, region, checks), context(sema.getASTContext()), sources(sema.getSourceManager()), syntax(syntax),
        followed(followed), region(region) {}

  std::set<std::string> checks;
  MacroChecks macros;

  void run(const std::vector<QualType> &elements) {
    macros.addText({region.begin, region.end.getLocWithOffset(-1)});
    for (const Stmt *statement : syntax.statements) TraverseStmt(statement);
    for (const FunctionDecl *function : followed) need(function);
    for (const QualType element : elements) addSize(element->getAsTagDecl());
    for (std::size_t next = 0; next < needed.size(); next++) add(*needed[next]);
  }

  bool VisitExpr(const Expr *value) override {
    const QualType type = value->getType();
    const auto *letter = dyn_cast<CharacterLiteral>(value);
    if (!type.isNull() && !(letter && isASCII(static_cast<std::int64_t>(letter->getValue()))) &&
        (type->isSpecificBuiltinType(BuiltinType::Char_S) || type->isSpecificBuiltinType(BuiltinType::Char_U)))
      checks.insert(type->isSignedIntegerType() ? "LOOPWEAVE_EXPECT((char)-1 < 0);"
                                                : "LOOPWEAVE_EXPECT((char)-1 > 0);");
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *reference) override { return need(reference->getDecl()); }
  bool VisitTypedefTypeLoc(TypedefTypeLoc type) override { return need(type.getDecl()); }
  bool VisitMemberExpr(const MemberExpr *member) override {
    // The new loops may reach it by its offset.
    if (const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl()); field && field->getAccess() != AS_public)
      need(field->getParent());
    return need(member->getMemberDecl());
  }
  bool VisitUnaryExprOrTypeTraitExpr(const UnaryExprOrTypeTraitExpr *size) override {
    addSize(size->getTypeOfArgument()->getBaseElementTypeUnsafe()->getAsTagDecl());
    return true;
  }

private:
  bool need(const NamedDecl *declared) {
    if (declared && declared->getLocation().isValid() && !sources.isInSystemHeader(declared->getLocation()))
      needed.insert(declared);
    return true;
  }

  /// Its name at the region, if a header declares it. What the region's own file declares cannot change unseen,
  /// but for the size of an enumeration.
  std::optional<std::string> nameInHeader(const NamedDecl &declared) const {
    const SourceLocation place = sources.getExpansionLoc(declared.getLocation());
    if (!declared.getIdentifier() || (sources.isWrittenInSameFile(place, region.begin) && !isa<EnumDecl>(declared)) ||
        !sources.isBeforeInTranslationUnit(place, region.begin) ||
        isa<VarTemplateSpecializationDecl, ClassTemplateSpecializationDecl>(declared))
      return std::nullopt;
    std::string name = declared.getNameAsString();
    if (!context.getLangOpts().CPlusPlus)
      return declared.getParentFunctionOrMethod() || isHiddenInC(declared) ? std::nullopt : std::optional(name);
    for (const Decl *inner = &declared; !isa<TranslationUnitDecl>(inner);) {
      if (inner->getAccess() == AS_private || inner->getAccess() == AS_protected) return std::nullopt;
      inner = cast<Decl>(inner->getDeclContext());
      const auto *scope = dyn_cast<NamedDecl>(inner);
      if (isa<FunctionDecl, ClassTemplateSpecializationDecl>(inner) ||
          (isa<RecordDecl>(inner) && !scope->getIdentifier()))
        return std::nullopt;
      if (scope && scope->getIdentifier() && !cast<DeclContext>(inner)->isTransparentContext())
        name.insert(0, scope->getNameAsString() + "::");
    }
    return "::" + name;
  }

  bool isHiddenInC(const NamedDecl &declared) const {
    return llvm::any_of(syntax.function->decls(), [&](const Decl *local) {
      return isa<NamedDecl>(local) && cast<NamedDecl>(local)->getDeclName() == declared.getDeclName();
    });
  }

  void addSize(const TagDecl *type) {
    if (!type || !type->getDefinition() || type->isDependentType() || sources.isInSystemHeader(type->getLocation()))
      return;
    need(type->getDefinition());
    if (const auto name = nameInHeader(*type))
      checks.insert("LOOPWEAVE_EXPECT(sizeof(" + type->getKindName().str() + " " + *name + ") == " +
                    std::to_string(context.getTypeSizeInChars(context.getCanonicalTagType(type)).getQuantity()) + ");");
  }

  void addLayout(const RecordDecl &record) {
    std::vector<SourceSpan> methods;
    for (const Decl *member : record.decls()) {
      if (const auto *field = dyn_cast<FieldDecl>(member)) {
        need(field);
        need(field->getType()->getBaseElementTypeUnsafe()->getAsRecordDecl());
      } else if (member->getAsFunction() && member->getSourceRange().isValid()) {
        if (const auto span = sites::tokenSpan(context, member->getSourceRange())) methods.push_back(*span);
      }
    }
    if (const auto *derived = dyn_cast<CXXRecordDecl>(&record); derived && derived->hasDefinition())
      for (const CXXBaseSpecifier &base : derived->bases()) need(base.getType()->getAsRecordDecl());
    if (const auto span = sites::tokenSpan(context, record.getSourceRange())) macros.addConditionals(*span, methods);
  }

  void addConstant(const NamedDecl &declared, const llvm::APSInt &value) {
    if (const auto name = nameInHeader(declared); name && value.isRepresentableByInt64() && value != INT64_MIN)
      checks.insert("LOOPWEAVE_EXPECT((long long)" + *name + " == " + llvm::toString(value, 10) + ");");
  }

  /// Vectors that are written out have its value.
  void addReal(const VarDecl &variable) {
    const APValue *value = syntax.mayVectorize() && variable.hasInit() ? variable.evaluateValue() : nullptr;
    const auto name = nameInHeader(variable);
    if (!name || !value || !value->isFloat() || !value->getFloat().isFinite() ||
        context.getTypeSize(variable.getType()) > 64)
      return;
    llvm::SmallString<32> digits;
    llvm::APFloat(value->getFloat().convertToDouble()).toString(digits, 0, 0);
    checks.insert("LOOPWEAVE_EXPECT((double)" + *name + " == " + digits.str().str() + ");");
  }

  void add(const NamedDecl &declared) {
    if (const auto *record = dyn_cast<RecordDecl>(&declared)) return addLayout(*record);
    if (const auto *function = dyn_cast<FunctionDecl>(&declared)) {
      // An attribute vouches for any body.
      const FunctionDecl *definition = function->getDefinition();
      if (!definition || function->hasAttr<ConstAttr>() || function->hasAttr<PureAttr>() ||
          !(followed.contains(definition) || definition->isConstexpr()))
        return;
      macros.addText(definition->getSourceRange());
      macros.addOverloads(*definition);
      TraverseDecl(definition);
      return;
    }
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(&declared)) {
      addConstant(declared, enumerator->getInitVal());
      need(cast<EnumDecl>(enumerator->getDeclContext()));
    } else if (const auto *variable = dyn_cast<VarDecl>(&declared);
               variable && context.getLangOpts().CPlusPlus && variable->hasInit() &&
               variable->getType()->isIntegralOrEnumerationType() && variable->isUsableInConstantExpressions(context)) {
      if (const APValue *value = variable->evaluateValue(); value && value->isInt())
        addConstant(declared, value->getInt());
    } else if (variable && variable->isConstexpr() && variable->getType()->isRealFloatingType()) {
      addReal(*variable);
    } else if (const auto *alias = dyn_cast<TypedefNameDecl>(&declared)) {
      const QualType type = alias->getUnderlyingType().getCanonicalType();
      if (const auto name = type->isBuiltinType() && type->isArithmeticType() ? nameInHeader(declared) : std::nullopt)
        checks.insert("LOOPWEAVE_EXPECT_TYPE(" + *name + ", " + type.getAsString(context.getPrintingPolicy()) + ");");
    }
    macros.addText(declared.getSourceRange());
    TraverseDecl(&declared);
  }

  const ASTContext &context;
  const SourceManager &sources;
  const RegionSyntax &syntax;
  const std::set<const FunctionDecl *> &followed;
  const SourceSpan region;
  llvm::SetVector<const NamedDecl *> needed;
};

} // namespace

BuildChecks buildChecksFor(Sema &sema, const RegionSyntax &syntax, const std::set<const FunctionDecl *> &followed,
                           const std::vector<QualType> &elements) {
  const ASTContext &context = sema.getASTContext();
  const SourceSpan region = {sites::statementSpan(context, syntax.statements.front()).value().begin,
                             sites::statementSpan(context, syntax.statements.back()).value().end};
  Dependencies dependencies(sema, syntax, followed, region);
  dependencies.run(elements);
  return {dependencies.checks, dependencies.macros.compilerTests};
}

} // namespace loopweave::output
