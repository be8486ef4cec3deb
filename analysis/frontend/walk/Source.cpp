#include "analysis/frontend/walk/Source.h"

#include "analysis/frontend/site/SourceText.h"
#include "analysis/frontend/walk/Formula.h"
#include "analysis/model/Strings.h"

#include <clang/AST/QualTypeNames.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <deque>

using namespace clang;

namespace loopweave::walk {

std::string plainText(const Text &text) { return join(text, "", std::mem_fn(&Piece::text)); }
void append(Text &text, const Text &more) { text.insert(text.end(), more.begin(), more.end()); }

Text around(const std::string &before, const Text &inside, const std::string &after) {
  Text text = {{before}};
  append(text, inside);
  text.push_back({after});
  return text;
}

/// Cuts the text of a statement at its marks. Where a mark lies inside a macro, the smallest node around it that is
/// whole in the file gets its expansion as `parts`.
class Source::Renderer : public PrinterHelper {
public:
  Renderer(const Source &source, const Marks &marks) : source(source), marks(marks) {}

  Text node(const Stmt *root) {
    const auto span = source.spanOf(root->getSourceRange());
    if (span) return spanning({root}, *span);
    return marks.contains(root) ? Text{marked(root, expansion(root))} : expansion(root);
  }

  Text spanning(const std::vector<const Stmt *> &roots, const Span &span) {
    std::vector<Item> items;
    if (collectAll(roots, items)) return cut(roots, span, items);
    return {expanded(source.textOf(span), statements(roots), roots)};
  }

  Text statements(const std::vector<const Stmt *> &roots) {
    Text text;
    for (const Stmt *root : roots) {
      append(text, node(root));
      if (!plainText(text).ends_with(';') && !isa<CompoundStmt>(root)) text.push_back({";"});
    }
    return text;
  }

private:
  struct Item {
    Span span;
    Piece piece;
  };

  bool hasMarks(const Stmt *root, bool replacing) const {
    bool found = false;
    forEachNode(root, [&](const Stmt *below) {
      const auto mark = marks.find(below);
      found |= mark != marks.end() && (!replacing || !mark->second.replacement.empty());
      return !found;
    });
    return found;
  }

  Piece marked(const Stmt *root, const Text &inside) const {
    const Mark &mark = marks.at(root);
    const Text &shown = mark.replacement.empty() ? inside : mark.replacement;
    Piece piece = {.text = plainText(shown), .access = mark.access, .parts = mark.expansion};
    for (const Piece &part : shown) llvm::append_range(piece.hiddenNames, part.hiddenNames);
    const auto mayChange = [](const Piece &part) { return part.access >= 0 || !part.parts.empty(); };
    if (piece.parts.empty() && std::ranges::any_of(shown, mayChange)) piece.parts = shown;
    if (!mark.isPointer) return piece;
    // The element moves, so the pointer becomes its new address. It may point to a neighbour, never be null.
    Piece element = piece;
    element.text = "(*" + piece.text + ")";
    element.parts = {{"(*"}, {.text = piece.text, .parts = piece.parts}, {")"}};
    return {.text = piece.text, .parts = {{"(&"}, element, {")"}}, .hiddenNames = piece.hiddenNames};
  }

  Piece expanded(const std::string &written, const Text &parts, const std::vector<const Stmt *> &roots) const {
    const bool replaced = std::ranges::any_of(roots, [&](const Stmt *root) { return hasMarks(root, true); });
    Piece piece = {.text = replaced ? plainText(parts) : written, .parts = parts};
    for (const Stmt *root : roots)
      for (const VarDecl *variable : variablesIn(root)) piece.hiddenNames.push_back(variable->getNameAsString());
    std::ranges::sort(piece.hiddenNames);
    return piece;
  }

  /// False if the marks below do not all have a stretch of the file to themselves.
  bool collectAll(const std::vector<const Stmt *> &roots, std::vector<Item> &items) {
    std::vector<Item> found;
    for (const Stmt *root : roots)
      if (root && !collect(root, found)) return false;
    std::ranges::sort(found, std::less(), [](const Item &item) { return item.span.begin; });
    for (std::size_t i = 1; i < found.size(); i++)
      if (found[i].span.begin < found[i - 1].span.end) return false;
    items.insert(items.end(), found.begin(), found.end());
    return true;
  }

  bool collect(const Stmt *root, std::vector<Item> &items) {
    if (!hasMarks(root, false)) return true;
    const std::vector<const Stmt *> children = childrenOf(root);
    if (!marks.contains(root) && collectAll(children, items)) return true;
    const auto span = source.spanOf(root->getSourceRange());
    if (!span) return false;
    std::vector<Item> inner;
    Text inside;
    if (collectAll(children, inner)) {
      inside = cut(children, *span, inner);
    } else {
      Text parts = expansion(root);
      const std::string written = source.textOf(*span);
      if (!written.ends_with(';') && parts.back().text.ends_with(';') && !isa<DeclStmt>(root))
        parts.back().text.pop_back();
      inside = {expanded(written, parts, {root})};
    }
    items.push_back({*span, marks.contains(root) ? marked(root, inside) : inside[0]});
    return true;
  }

  /// The children that are written in the file.
  static std::vector<const Stmt *> childrenOf(const Stmt *root) {
    if (const auto *lambda = dyn_cast<LambdaExpr>(root)) return {lambda->getBody()};
    if (const auto *loop = dyn_cast<CXXForRangeStmt>(root))
      return {loop->getInit(), loop->getRangeInit(), loop->getBody()};
    std::vector<const Stmt *> children;
    forEachNode(root, [&](const Stmt *below) {
      if (below != root) children.push_back(below);
      return below == root;
    });
    return children;
  }

  Text cut(const std::vector<const Stmt *> &roots, Span rest, const std::vector<Item> &items) const {
    Text text;
    const auto copy = [&](unsigned end) {
      if (end <= rest.begin) return;
      Piece piece = {source.textOf({rest.file, rest.begin, end})};
      for (const Stmt *root : roots)
        forEachNode(root, [&](const Stmt *below) {
          const auto *reference = dyn_cast<DeclRefExpr>(below);
          if (!reference || !reference->getLocation().isMacroID()) return true;
          const unsigned offset = source.files.getFileOffset(source.files.getFileLoc(reference->getLocation()));
          const std::string name = reference->getDecl()->getNameAsString();
          if (offset >= rest.begin && offset < end && !contains(piece.hiddenNames, name))
            piece.hiddenNames.push_back(name);
          return true;
        });
      text.push_back(piece);
    };
    for (const Item &item : items) {
      copy(item.span.begin);
      text.push_back(item.piece);
      rest.begin = item.span.end;
    }
    copy(rest.end);
    return text;
  }

  Text expansion(const Stmt *root) {
    std::string printed;
    llvm::raw_string_ostream out(printed);
    const Stmt *outer = std::exchange(printing, root);
    root->printPretty(out, this, source.policy, 0, " ", &source.context);
    printing = outer;
    // Marked nodes were printed as the marks of dimensions, which number them.
    Text text = textOfFormula(StringRef(printed).trim().str());
    for (Piece &piece : text)
      if (piece.dimension >= 0) piece = marked(pending[piece.dimension], expansion(pending[piece.dimension]));
    return text;
  }

  bool handledStmt(Stmt *node, llvm::raw_ostream &out) override {
    if (node == printing || !marks.contains(node)) return false;
    out << dimensionMark(count(pending));
    pending.push_back(node);
    return true;
  }

  const Source &source;
  const Marks &marks;
  const Stmt *printing = nullptr;
  std::deque<const Stmt *> pending;
};

Source::Source(const FunctionDecl &function)
    : function(function), context(function.getASTContext()), files(context.getSourceManager()),
      policy(context.getPrintingPolicy()) {
  policy.SuppressUnwrittenScope = true;
  policy.SuppressImplicitBase = true;
  policy.ConstantsAsWritten = false;
  policy.Restrict = false;
}

Location Source::locate(SourceLocation location) const {
  return location.isValid() ? sites::locate(files, location) : Location();
}

Location Source::presume(SourceLocation location) const { return sites::presumed(files, location); }

SourceLocation Source::startOf(const Span &span) const { return files.getComposedLoc(span.file, span.begin); }

std::optional<Span> Source::spanOf(SourceRange range) const {
  const CharSourceRange whole =
      Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), files, context.getLangOpts());
  if (whole.isInvalid()) return std::nullopt;
  return Span{files.getFileID(whole.getBegin()), files.getFileOffset(whole.getBegin()),
              files.getFileOffset(whole.getEnd())};
}

std::optional<Span> Source::spanOf(const std::vector<const Stmt *> &statements) const {
  SourceLocation end = statements.back()->getEndLoc();
  forEachNode(statements.back(), [&](const Stmt *node) {
    // An OpenMP directive ends with its line, before its statement does.
    if (isa<Expr>(node)) return false;
    if (files.isBeforeInTranslationUnit(end, node->getEndLoc())) end = node->getEndLoc();
    return true;
  });
  std::optional<Span> span = spanOf(SourceRange(statements.front()->getBeginLoc(), end));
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

std::optional<Span> Source::insideOf(const CompoundStmt *block) const {
  if (block->getLBracLoc().isMacroID() || block->getRBracLoc().isMacroID()) return std::nullopt;
  const std::optional<Span> whole = spanOf(block->getSourceRange());
  if (!whole) return whole;
  const StringRef file = files.getBufferData(whole->file);
  const StringRef inside = file.slice(whole->begin + 1, whole->end - 1).trim();
  const auto begin = static_cast<unsigned>(inside.data() - file.data());
  return Span{whole->file, begin, begin + static_cast<unsigned>(inside.size())};
}

std::string Source::textOf(const Span &span) const {
  return sites::withPlainLineEnds(files.getBufferData(span.file).slice(span.begin, span.end));
}

unsigned Source::indentAt(SourceLocation location) const {
  return Lexer::getIndentationForLine(files.getFileLoc(location), files).size();
}

std::string Source::spell(const Stmt *node) const { return plainText(render(node, {})); }

std::string Source::declare(QualType type, const std::string &name) const {
  if (const auto *parameter = type->getAs<SubstTemplateTypeParmType>()) {
    // The text also has to compile in the other instantiations.
    const Decl *owner = parameter->getAssociatedDecl();
    bool isOurs = owner == function.getPrimaryTemplate();
    for (const DeclContext *scope = &function; scope; scope = scope->getParent())
      isOurs |= owner == dyn_cast<Decl>(scope);
    if (isOurs && parameter->getReplacedParameter()->getIdentifier() && !parameter->getPackIndex())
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
  return text;
}

std::string Source::spell(QualType type) const {
  const std::string text = StringRef(declare(type, "")).rtrim().str();
  return text.ends_with(']') || text.ends_with(')') ? "__typeof__(" + text + ")" : text;
}

std::string Source::qualifiedName(const NamedDecl &declaration) const {
  if (!context.getLangOpts().CPlusPlus) return declaration.getNameAsString();
  std::string text = "::";
  llvm::raw_string_ostream out(text);
  declaration.getNameForDiagnostic(out, policy, /*Qualified=*/true);
  return text;
}

Text Source::render(const Stmt *node, const Marks &marks) const { return Renderer(*this, marks).node(node); }

Text Source::render(const std::vector<const Stmt *> &statements, const std::optional<Span> &span,
                    const Marks &marks) const {
  Renderer renderer(*this, marks);
  return span ? renderer.spanning(statements, *span) : renderer.statements(statements);
}

} // namespace loopweave::walk
