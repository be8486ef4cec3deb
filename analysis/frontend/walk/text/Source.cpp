#include "analysis/frontend/walk/text/Source.h"

#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/frontend/walk/text/Renderer.h"
#include "analysis/model/Strings.h"

#include <clang/AST/QualTypeNames.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace loopweave::walk {

void append(Text &text, const Text &more) { text.insert(text.end(), more.begin(), more.end()); }

Text around(const std::string &before, const Text &inside, const std::string &after) {
  Text text = {{before}};
  append(text, inside);
  text.push_back({after});
  return text;
}

Source::Source(const RegionSyntax &syntax)
    : syntax(syntax), function(*syntax.function), context(function.getASTContext()), files(context.getSourceManager()),
      policy(context.getPrintingPolicy()) {
  output::Destination region = {
      &function, files.getExpansionLoc(syntax.statements.front()->getBeginLoc()), {}, syntax.offloads()};
  for (const Stmt *statement : syntax.statements) region.modified.merge(modifiedIn(statement));
  destination = std::make_shared<const output::Destination>(std::move(region));
  policy.SuppressUnwrittenScope = true;
  policy.SuppressImplicitBase = true;
  policy.ConstantsAsWritten = false;
  policy.Restrict = false;
}

Location Source::locate(SourceLocation location) const {
  return location.isValid() ? sites::locate(files, location) : Location();
}

Location Source::presume(SourceLocation location) const { return sites::presumed(files, location); }

SourceLocation Source::startOf(const ByteRange &span) const { return files.getComposedLoc(span.file, span.begin); }

std::optional<ByteRange> Source::spanOf(SourceRange range) const {
  const CharSourceRange whole =
      Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), files, context.getLangOpts());
  if (whole.isInvalid()) return std::nullopt;
  return ByteRange{files.getFileID(whole.getBegin()), files.getFileOffset(whole.getBegin()),
                   files.getFileOffset(whole.getEnd())};
}

std::optional<ByteRange> Source::spanOf(const std::vector<const Stmt *> &statements) const {
  SourceLocation end = statements.back()->getEndLoc();
  forEachNode(statements.back(), [&](const Stmt *node) {
    // An OpenMP directive ends with its line, before its statement does.
    if (isa<Expr>(node)) return false;
    if (files.isBeforeInTranslationUnit(end, node->getEndLoc())) end = node->getEndLoc();
    return true;
  });
  std::optional<ByteRange> span = spanOf(SourceRange(statements.front()->getBeginLoc(), end));
  if (!span) return span;
  const StringRef file = files.getBufferData(span->file);
  Lexer lexer(files.getLocForStartOfFile(span->file), context.getLangOpts(), file.begin(), file.begin() + span->end,
              file.end());
  Token token;
  lexer.LexFromRawLexer(token);
  if (token.is(tok::semi) && file[span->end - 1] != ';')
    span->end = files.getFileOffset(token.getEndLoc());
  else if (!StringRef(";}").contains(*files.getCharacterData(end)) && !end.isMacroID())
    return std::nullopt;
  else if (!StringRef(";}").contains(*files.getCharacterData(end)) &&
           (files.isMacroArgExpansion(end) || !Lexer::isAtEndOfMacroExpansion(end, files, context.getLangOpts())))
    return std::nullopt;

  const StringRef after = file.substr(span->end).take_until([](char c) { return c == '\n' || c == '\r'; });
  if (after.ltrim().starts_with("//") && !after.ends_with("\\")) span->end += after.size();
  // Whole lines of comment just above.
  for (StringRef before = file.take_front(span->begin); before.rtrim(" \t").ends_with("\n");) {
    const StringRef above = before.rtrim(" \t").drop_back();
    const StringRef line = above.substr(above.rfind('\n') + 1).ltrim();
    if (!line.starts_with("//") || line.contains("*/")) break;
    span->begin = line.data() - file.data();
    before = file.take_front(span->begin);
  }
  return span;
}

std::optional<ByteRange> Source::insideOf(const CompoundStmt *block) const {
  if (block->getLBracLoc().isMacroID() || block->getRBracLoc().isMacroID()) return std::nullopt;
  const std::optional<ByteRange> whole = spanOf(block->getSourceRange());
  if (!whole) return whole;
  const StringRef file = files.getBufferData(whole->file);
  const StringRef inside = file.slice(whole->begin + 1, whole->end - 1).trim();
  const auto begin = static_cast<unsigned>(inside.data() - file.data());
  return ByteRange{whole->file, begin, begin + static_cast<unsigned>(inside.size())};
}

std::string Source::textOf(const ByteRange &span) const {
  return sites::withPlainLineEnds(files.getBufferData(span.file).slice(span.begin, span.end));
}

unsigned Source::indentAt(SourceLocation location) const {
  return Lexer::getIndentationForLine(files.getFileLoc(location), files).size();
}

std::string Source::spell(const Stmt *node) const { return plainText(Renderer(*this, {}, {}).node(node)); }

std::string Source::declare(QualType type, const std::string &name) const {
  if (const auto *parameter = type->getAs<SubstTemplateTypeParmType>()) {
    // The text also has to compile in the other instantiations.
    const Decl *owner = parameter->getAssociatedDecl();
    bool isOurs = owner == function.getPrimaryTemplate();
    for (const DeclContext *scope = &function; scope; scope = scope->getParent())
      isOurs |= owner == dyn_cast<Decl>(scope);
    if (isOurs && parameter->getReplacedParameter()->getIdentifier() &&
        !parameter->getReplacedParameter()->isImplicit() && !parameter->getPackIndex())
      return (type.isConstQualified() ? "const " : "") + parameter->getReplacedParameter()->getNameAsString() + " " +
             name;
  }
  if (const CXXRecordDecl *closure = type.getNonReferenceType()->getAsCXXRecordDecl(); closure && closure->isLambda())
    return (type->isReferenceType() ? "auto &&" : "auto ") + name;
  if (type->isPointerType() && type->getPointeeType()->getAs<SubstTemplateTypeParmType>())
    return declare(type->getPointeeType(), (type.isConstQualified() ? "*const " : "*") + name);
  // A typedef may be local to a callee, and a class may be hidden. In C, an unnamed struct has only its typedef.
  const TagDecl *tag = QualType(type->getPointeeOrArrayElementType(), 0)->getAsTagDecl();
  if (context.getLangOpts().CPlusPlus)
    type = TypeName::getFullyQualifiedType(type.getCanonicalType(), context);
  else if (!tag || tag->getIdentifier())
    type = type.getCanonicalType();
  std::string text;
  llvm::raw_string_ostream out(text);
  type.print(out, policy, name);
  // The extent of a `std::span` fits no signed type.
  const std::string endless = std::to_string(UINT64_MAX);
  for (std::size_t at = 0; (at = text.find(endless + ">", at)) != std::string::npos;)
    text.insert(at + endless.size(), "U");
  // GCC takes no `sizeof` in this attribute inside an expression.
  if (const auto *vector = type->getPointeeOrArrayElementType()->getAs<VectorType>()) {
    const std::string size =
        std::to_string(vector->getNumElements()) + " * sizeof(" + vector->getElementType().getAsString(policy) + ")";
    if (const std::size_t at = text.find(size); at != std::string::npos)
      text.replace(at, size.size(), std::to_string(context.getTypeSizeInChars(vector).getQuantity()));
  }
  return text;
}

std::string Source::spell(QualType type) const {
  const std::string text = StringRef(declare(type, "")).rtrim().str();
  return text.ends_with(']') || text.ends_with(')') || type->isVectorType() ? "__typeof__(" + text + ")" : text;
}

std::string Source::qualifiedName(const NamedDecl &declaration) const {
  if (!context.getLangOpts().CPlusPlus) return declaration.getNameAsString();
  std::string text = "::";
  llvm::raw_string_ostream out(text);
  declaration.getNameForDiagnostic(out, policy, /*Qualified=*/true);
  return text;
}

bool Source::canName(QualType type) const {
  const TagDecl *tag = type->getPointeeOrArrayElementType()->getAsTagDecl();
  if (!tag) return true;
  const DeclContext *home = tag->getParentFunctionOrMethod();
  const bool isInScope =
      !home || (home->Encloses(&function) &&
                files.isBeforeInTranslationUnit(files.getExpansionLoc(tag->getLocation()), destination->start));
  return isInScope && (tag->hasNameForLinkage() || type->getAs<SubstTemplateTypeParmType>());
}

std::vector<const Expr *> Source::literalsMadeByMacros(const Stmt *code) const {
  std::vector<const Expr *> literals;
  const auto isMade = [&](SourceLocation token) {
    return token.isMacroID() && files.isWrittenInScratchSpace(files.getSpellingLoc(token));
  };
  forEachNode(code, [&](const Stmt *node) {
    const auto *string = dyn_cast<StringLiteral>(node);
    if (string ? std::any_of(string->tokloc_begin(), string->tokloc_end(), isMade)
               : isa<IntegerLiteral>(node) && isMade(node->getBeginLoc()))
      literals.push_back(cast<Expr>(node));
    return roleOf(node) != Role::Assertion;
  });
  return literals;
}

bool Source::isNamedUnderConditional(const VarDecl &local) const {
  const auto rest = sites::tokenSpan(context, {local.getEndLoc(), function.getEndLoc()});
  const auto region =
      sites::tokenSpan(context, {syntax.statements.front()->getBeginLoc(), syntax.statements.back()->getEndLoc()});
  if (!rest || !region || !sites::textOf(context, *rest).contains("endif")) return false;
  const sites::RawScan scan(context, *rest);
  std::vector<SourceLocation> open;
  for (const sites::PreprocessorLine &line : scan.lines) {
    if (line.opensConditional()) open.push_back(line.span.end);
    if (!line.closesConditional() || open.empty()) continue;
    const sites::SourceSpan inside = {open.back(), line.span.begin};
    open.pop_back();
    const auto names = [&](const sites::RawWord &word) {
      return word.text == local.getName() && inside.contains(word.location);
    };
    if (!inside.contains(*region) && !region->contains(inside) && llvm::any_of(scan.words, names)) return true;
  }
  return false;
}

std::optional<Fusion> Source::fusionAt(const Stmt *node) const {
  return syntax.fusions->at(node, files.getFileID(destination->start));
}

Text Source::render(const Stmt *node, const Marks &marks) const { return Renderer(*this, marks, {node}).node(node); }

Text Source::render(const std::vector<const Stmt *> &statements, const std::optional<ByteRange> &span,
                    const Marks &marks) const {
  Renderer renderer(*this, marks, statements);
  return span ? renderer.spanning(statements, *span) : renderer.statements(statements);
}

} // namespace loopweave::walk
