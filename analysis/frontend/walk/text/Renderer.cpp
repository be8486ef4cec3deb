#include "analysis/frontend/walk/text/Renderer.h"

#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/model/Strings.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>

using namespace clang;

namespace loopweave::walk {
namespace {

std::string printedText(const Text &text) { return join(text, "", std::mem_fn(&Piece::printed)); }

/// One piece that prints as the text does when nothing moves.
Piece flattened(const Text &text) {
  Piece piece = {.text = plainText(text), .quoted = printedText(text)};
  for (const Piece &part : text) llvm::append_range(piece.hiddenNames, part.hiddenNames);
  return piece;
}

Text between(int quotation, Text text) {
  text.insert(text.begin(), {.text = "", .quoted = openingQuote(quotation)});
  text.push_back({.text = "", .quoted = closingQuote()});
  return text;
}

/// The same piece, with text of ours around it once something in it changes.
Piece wrappedIfChanged(const std::string &before, const Piece &piece, const std::string &after) {
  Piece outer = flattened({piece});
  outer.parts = between(NoQuotation, {{before}, piece, {after}});
  return outer;
}

/// The children that are written in the file.
std::vector<const Stmt *> childrenOf(const Stmt *root) {
  if (const auto *lambda = dyn_cast<LambdaExpr>(root)) return writtenPartsOf(*lambda);
  if (const auto *loop = dyn_cast<CXXForRangeStmt>(root))
    return {loop->getInit(), loop->getRangeInit(), loop->getBody()};
  std::vector<const Stmt *> children;
  forEachNode(root, [&](const Stmt *below) {
    if (below != root) children.push_back(below);
    return below == root;
  });
  return children;
}

} // namespace

Renderer::Renderer(const Source &source, const Marks &marks, const std::vector<const Stmt *> &copied)
    : source(source), marks(marks), isCopy(!copied.empty()) {
  for (const Stmt *root : copied)
    forEachNode(root, [&](const Stmt *below) {
      findUses(below);
      return true;
    });
  for (const Stmt *root : copied)
    for (const Expr *literal : source.literalsMadeByMacros(root)) {
      const SourceLocation use = source.files.getExpansionLoc(literal->getBeginLoc());
      const auto isInUse = [&](const auto &mark) {
        return source.files.getExpansionLoc(mark.first->getBeginLoc()) == use;
      };
      if (isa<StringLiteral>(literal) && llvm::any_of(marks, isInUse)) stringified.insert(literal);
    }
}

void Renderer::findUses(const Stmt *node) {
  if (const std::optional<Fusion> fusion = source.fusionAt(node)) fusions.emplace(node, *fusion);
  if (const auto *made = dyn_cast<MaterializeTemporaryExpr>(node))
    materialized.insert(made->getSubExpr()->IgnoreParenNoopCasts(source.context));
  if (const auto *load = dyn_cast<CastExpr>(node); load && load->getCastKind() == CK_LValueToRValue)
    noteRead(load->getSubExpr());
  const auto *operation = dyn_cast<BinaryOperator>(node);
  if (operation && operation->isAssignmentOp()) noteRead(operation->getLHS());
  const auto *made = dyn_cast<CXXConstructExpr>(node);
  if (roleOf(node) != Role::Identity && (roleOf(node) != Role::None || (made && made->getConstructor()->isTrivial())))
    for (const Stmt *operand : node->children()) noteRead(cast<Expr>(operand));
}

void Renderer::noteRead(const Expr *lvalue) {
  loaded.insert(lvalue);
  const auto *member = dyn_cast<MemberExpr>(lvalue);
  if (const auto *choice = dyn_cast<ConditionalOperator>(lvalue))
    noteRead(choice->getTrueExpr()), noteRead(choice->getFalseExpr());
  else if (member && !member->isArrow())
    noteRead(member->getBase());
  else if (const auto *element = dyn_cast<ArraySubscriptExpr>(lvalue))
    noteRead(element->getBase()->IgnoreImpCasts());
  else if (const Expr *inner = lvalue->IgnoreParenImpCasts(); inner != lvalue)
    noteRead(inner);
}

const Mark *Renderer::markOf(const Stmt *node) const {
  const auto mark = marks.find(node);
  return mark == marks.end() ? nullptr : &mark->second;
}

bool Renderer::hasMarks(const Stmt *root, bool replacing) const {
  bool found = false;
  forEachNode(root, [&](const Stmt *below) {
    const Mark *mark = markOf(below);
    found |= fusions.contains(below) || (!replacing && stringified.contains(below)) ||
             (mark && (!replacing || !mark->replacement.empty() || mark->expandsMacros || !mark->factor.empty()));
    return !found;
  });
  return found;
}

Text Renderer::quote(const Roots &roots, const Roots &holes, Form form, Text text) const {
  if (!isCopy) return text;
  output::Quotation quotation = {source.destination, roots, {holes.begin(), holes.end()}, {}, form};
  for (const Stmt *hole : holes)
    if (const Mark *mark = markOf(hole); mark && mark->changesType) quotation.retyped.insert(hole);
  return between(source.syntax.quotations->add(std::move(quotation)), std::move(text));
}

Text Renderer::node(const Stmt *root) {
  if (const auto span = source.spanOf(root->getSourceRange())) return spanning({root}, *span);
  return isMarked(root) ? Text{marked(root, [&] { return expansion(root); })} : expansion(root);
}

Text Renderer::spanning(const Roots &roots, const ByteRange &span) {
  std::vector<Item> items;
  if (collectAll(roots, items)) return cut(roots, roots, span, items);
  return {expanded(source.textOf(span), statements(roots), roots)};
}

Text Renderer::statements(const Roots &roots) {
  Text text;
  for (const Stmt *root : roots) {
    append(text, node(root));
    if (!plainText(text).ends_with(';') && !isa<CompoundStmt>(root)) text.push_back({";"});
  }
  return text;
}

Text Renderer::fused(const Stmt *root) {
  const Fusion &fusion = fusions.at(root);
  Text text = {{fusion.texts[0]}};
  for (const auto &[operand, after] : llvm::zip(fusion.operands, llvm::drop_begin(fusion.texts))) {
    append(text, node(operand));
    text.push_back({after});
  }
  return between(NoQuotation, text);
}

Piece Renderer::marked(const Stmt *root, const std::function<Text()> &inside) {
  Piece piece = withSite(root, inside);
  const Mark *mark = markOf(root);
  if (mark && !mark->factor.empty()) {
    const Text product = between(NoQuotation, {{"(" + mark->factor + " * ("}, piece, {"))"}});
    piece = flattened(product);
    piece.parts = product;
  }
  if (!mark || mark->operandOf < 0) return piece;
  const bool isWide =
      source.context.getTypeSize(cast<Expr>(root)->getType()) > source.context.getTargetInfo().getIntWidth();
  Piece operand = wrappedIfChanged(isWide ? "(unsigned long long)(" : "(unsigned)(", piece, ")");
  operand.operandOf = mark->operandOf;
  return operand;
}

Piece Renderer::withSite(const Stmt *root, const std::function<Text()> &inside) {
  const Mark mark = markOf(root) ? *markOf(root) : Mark();
  const auto standingIn = [&](const Text &text) {
    return mark.changesType ? between(NoQuotation, text) : quote({root}, {}, Form::Replacement, text);
  };
  const Text shown = !mark.replacement.empty() ? standingIn(mark.replacement)
                     : fusions.contains(root)  ? fused(root)
                     : mark.expandsMacros      ? expansion(root)
                                               : inside();
  Piece piece = flattened(shown);
  piece.access = mark.access;
  const auto mayChange = [](const Piece &part) { return part.access >= 0 || !part.parts.empty(); };
  if (!mark.expansion.empty())
    piece.parts = standingIn(mark.expansion);
  else if (std::ranges::any_of(shown, mayChange))
    piece.parts = shown;
  if (mark.access < 0) return piece;
  if (!mark.isPointer) return withTypeKept(cast<Expr>(root), piece);
  // The element moves, so the pointer becomes its new address. It may point to a neighbour, never be null.
  Piece pointer = piece;
  pointer.access = -1;
  Piece element = flattened({{"(*"}, pointer, {")"}});
  element.access = mark.access;
  element.parts = {{"(*"}, pointer, {")"}};
  element.isBound = true;
  const QualType type = cast<Expr>(root)->getType();
  const bool keepsConst =
      source.context.getLangOpts().CPlusPlus && type->getPointeeType().isConstQualified() && source.canName(type);
  pointer.parts = between(
      NoQuotation, {{keepsConst ? "((" + source.spell(type.getUnqualifiedType()) + ")&" : "(&"}, element, {")"}});
  return pointer;
}

/// Wherever an element moves, it is an lvalue that is not const. In C++ that could pick another overload.
Piece Renderer::withTypeKept(const Expr *site, Piece piece) const {
  const QualType type = site->getType();
  if (!source.context.getLangOpts().CPlusPlus || loaded.contains(site)) return piece;
  piece.isBound = site->isGLValue() && !type.isConstQualified();
  if (piece.isBound || (site->isPRValue() && !materialized.contains(site)) || !source.canName(type)) return piece;
  const QualType kept = site->isPRValue() ? type.getUnqualifiedType() : source.context.getLValueReferenceType(type);
  return wrappedIfChanged("static_cast<" + source.spell(kept) + ">(", piece, ")");
}

Piece Renderer::expanded(const std::string &written, const Text &parts, const Roots &roots) const {
  const bool replaced = std::ranges::any_of(roots, [&](const Stmt *root) { return hasMarks(root, true); });
  Piece piece = flattened(replaced ? parts : quote(roots, {}, Form::Written, {{written}}));
  piece.parts = parts;
  piece.hiddenNames.clear();
  for (const Stmt *root : roots)
    for (const VarDecl *variable : variablesIn(root)) piece.hiddenNames.push_back(variable->getNameAsString());
  std::ranges::sort(piece.hiddenNames);
  return piece;
}

/// False if the marks below do not all have a stretch of the file to themselves.
bool Renderer::collectAll(const Roots &roots, std::vector<Item> &items) {
  std::vector<Item> found;
  for (const Stmt *root : roots)
    if (root && !collect(root, found)) return false;
  std::ranges::sort(found, std::less(), [](const Item &item) { return item.span.begin; });
  for (std::size_t i = 1; i < found.size(); i++)
    if (found[i].span.begin < found[i - 1].span.end) return false;
  items.insert(items.end(), std::make_move_iterator(found.begin()), std::make_move_iterator(found.end()));
  return true;
}

bool Renderer::collect(const Stmt *root, std::vector<Item> &items) {
  if (!hasMarks(root, false)) return true;
  if (stringified.contains(root)) return false;
  const Roots children = childrenOf(root);
  if (!isMarked(root) && collectAll(children, items)) return true;
  const auto span = source.spanOf(root->getSourceRange());
  if (!span) return false;
  const auto whole = [&] {
    const std::string written = source.textOf(*span);
    return expanded(written, expansion(root, written.ends_with(';') || isa<DeclStmt>(root)), {root});
  };
  const auto inside = [&] {
    std::vector<Item> inner;
    return collectAll(children, inner) ? cut({root}, children, *span, inner) : Text{whole()};
  };
  items.push_back({root, *span, isMarked(root) ? marked(root, inside) : whole()});
  return true;
}

Text Renderer::cut(const Roots &roots, const Roots &children, ByteRange rest, const std::vector<Item> &items) const {
  Text text;
  const auto copy = [&](unsigned end) {
    if (end <= rest.begin) return;
    Piece piece = {source.textOf({rest.file, rest.begin, end})};
    for (const Stmt *root : children)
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
  Roots holes;
  for (const Item &item : items) {
    copy(item.span.begin);
    text.push_back(item.piece);
    holes.push_back(item.node);
    rest.begin = item.span.end;
  }
  copy(rest.end);
  return quote(roots, holes, Form::Written, text);
}

Text Renderer::expansion(const Stmt *root, bool keepsSemicolon) {
  std::string printed;
  llvm::raw_string_ostream out(printed);
  const Stmt *outer = std::exchange(printing, root);
  print(root, out);
  printing = outer;
  StringRef trimmed = StringRef(printed).trim();
  if (!keepsSemicolon) trimmed.consume_back(";");
  // Marked nodes were printed as the marks of dimensions, which number them.
  Text text = textOfFormula(trimmed.str());
  Roots holes;
  for (Piece &piece : text)
    if (piece.dimension >= 0) {
      const Stmt *hole = holes.emplace_back(pending[piece.dimension]);
      piece = marked(hole, [&] { return expansion(hole); });
    }
  checkPrinted(root, holes);
  return quote({root}, holes, Form::Expanded, text);
}

/// Clang prints some parts of a statement without asking, so a mark in one would be lost.
void Renderer::checkPrinted(const Stmt *root, const Roots &holes) const {
  for (const Stmt *child : childrenOf(root)) {
    if (!child || contains(holes, child)) continue;
    if (markOf(child))
      throw Refusal(source.locate(child), "this part of a macro cannot be rewritten; write the macro out here");
    checkPrinted(child, holes);
  }
}

bool Renderer::printDeclarations(const Stmt *node, llvm::raw_ostream &out) {
  const auto *declarations = dyn_cast_or_null<DeclStmt>(node);
  if (!declarations || !hasMarks(node, false)) return false;
  const auto *first = dyn_cast<VarDecl>(*declarations->decl_begin());
  const auto isPlain = [&](const Decl *declared) {
    const auto *variable = dyn_cast<VarDecl>(declared);
    return declared->getKind() == Decl::Var && variable->hasLocalStorage() && !variable->hasAttrs() &&
           variable->getInitStyle() == VarDecl::CInit && !variable->getType()->isVariablyModifiedType() &&
           source.context.hasSameType(variable->getType(), first->getType());
  };
  if (!llvm::all_of(declarations->decls(), isPlain)) return false;
  out << "__typeof__(" << source.spell(first->getType()) << ") ";
  for (const Decl *declared : declarations->decls()) {
    const auto *variable = cast<VarDecl>(declared);
    out << (variable == first ? "" : ", ") << variable->getName();
    if (variable->hasInit()) print(variable->getInit(), out << " = ");
  }
  out << "; ";
  return true;
}

bool Renderer::printLoop(const Stmt *node, llvm::raw_ostream &out) {
  const auto *loop = dyn_cast<ForStmt>(node);
  const auto *start = loop ? dyn_cast_or_null<DeclStmt>(loop->getInit()) : nullptr;
  if (!start || loop->getConditionVariable() || !hasMarks(start, false)) return false;
  print(start, out << "for (");
  print(loop->getCond(), out);
  print(loop->getInc(), out << "; ");
  print(loop->getBody(), out << ") ");
  if (isa<Expr>(loop->getBody())) out << "; ";
  return true;
}

void Renderer::print(const Stmt *node, llvm::raw_ostream &out) {
  if (node) node->printPretty(out, this, source.policy, 0, " ", &source.context);
}

bool Renderer::handledStmt(Stmt *node, llvm::raw_ostream &out) {
  if (node == printing || !isMarked(node)) return printDeclarations(node, out) || printLoop(node, out);
  out << dimensionMark(count(pending));
  pending.push_back(node);
  return true;
}

} // namespace loopweave::walk
