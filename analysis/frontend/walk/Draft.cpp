#include "analysis/frontend/walk/Draft.h"

#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {
namespace {

/// An expression that can stand after `=`, in a declaration and in an assignment. Empty if there is no initializer.
Text valueText(const Source &source, const Declarator &declarator, const Marks &marks) {
  if (!declarator.initializer) return {};
  const QualType type = declarator.variable->getType().getNonReferenceType().getUnqualifiedType();
  const Expr *value = declarator.initializer->IgnoreImplicit();
  if (declarator.range) {
    Text element = source.render(declarator.range, marks);
    if (!isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CallExpr>(declarator.range->IgnoreImplicit())) {
      element.insert(element.begin(), {"("});
      element.push_back({")"});
    }
    element.push_back({declarator.element});
    const Stmt *site = findNode(declarator.initializer, [&](const Stmt *node) { return marks.contains(node); });
    return site ? Text{{.text = plainText(element), .access = marks.at(site).access, .parts = element}} : element;
  }
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(value)) return source.render(argument->getExpr(), marks);
  const bool isCxx = declarator.variable->getASTContext().getLangOpts().CPlusPlus;
  const auto *list = dyn_cast<InitListExpr>(value);
  if (list && type->isScalarType()) return list->getNumInits() ? source.render(list->getInit(0), marks) : Text{{"0"}};
  if (list && !type->isArrayType()) {
    Text text = {{isCxx ? source.spell(type) : "(" + source.spell(type) + ")"}};
    append(text, source.render(list, marks));
    return text;
  }
  std::vector<const Expr *> arguments;
  const auto *construction = dyn_cast<CXXConstructExpr>(value);
  if (const auto *parenthesized = dyn_cast<CXXParenListInitExpr>(value))
    llvm::append_range(arguments, parenthesized->getUserSpecifiedInitExprs());
  else if (construction && !isa<CXXTemporaryObjectExpr>(construction))
    llvm::append_range(arguments, construction->arguments());
  else
    return source.render(declarator.initializer, marks);

  std::erase_if(arguments, llvm::IsaPred<CXXDefaultArgExpr>);
  const bool braces = construction && construction->isListInitialization();
  if (construction && construction->getParenOrBraceRange().isInvalid() && !braces) {
    if (!arguments.empty()) return source.render(arguments[0], marks);
    if (construction->getConstructor()->isTrivial()) return {};
  }
  Text text = {{source.spell(type) + (braces ? "{" : "(")}};
  for (const Expr *argument : arguments) {
    if (argument != arguments.front()) text.push_back({", "});
    append(text, source.render(argument, marks));
  }
  text.push_back({braces ? "}" : ")"});
  return text;
}

} // namespace

Text textOf(const Source &source, const Declarator &declarator, const Marks &marks, int site) {
  const QualType type = declarator.variable->getType();
  const auto written = declarator.whole ? source.spanOf({declarator.whole}) : std::nullopt;
  if (written && site < 0)
    return source.render({declarator.whole}, source.spanOf(declarator.whole->getSourceRange()), marks);

  const Text value = valueText(source, declarator, marks);
  const Piece variable = {.text = declarator.name, .access = site};
  Piece head = {source.declare(type, declarator.name) + (value.empty() ? "" : " = ")}, tail = {";"};
  std::string comments;
  if (written) {
    const Span own = *source.spanOf(declarator.whole->getSourceRange());
    comments = source.textOf({own.file, written->begin, own.begin});
    tail.text += source.textOf({own.file, own.end, written->end});
  }
  if (site >= 0 && value.empty()) {
    head.parts = {{"(void)sizeof("}, variable, {")"}};
  } else if (site >= 0 && !type->isArrayType()) {
    head.parts = {variable, {" = "}};
  } else if (site >= 0) {
    // An array cannot be assigned.
    const std::string copy = declarator.name + "_initial_";
    head.parts = {{"{ " + source.declare(type, copy) + " = "}};
    Text parts = head.parts;
    append(parts, value);
    append(parts,
           {{"; __builtin_memcpy(&"}, variable, {", &" + copy + ", sizeof " + copy + "); }" + tail.text.substr(1)}});
    return {{comments}, {.text = head.text + plainText(value) + tail.text, .parts = parts}};
  }
  Text text = {{comments}, head};
  append(text, value);
  text.push_back(tail);
  return text;
}

Text textOf(const Source &source, const Draft &draft) {
  if (draft.declarator) return textOf(source, *draft.declarator, draft.marks, draft.declaringAccess);
  Text text = source.render(draft.code, draft.span, draft.marks);
  if (!draft.isBlock && !draft.continues) return text;
  const std::string plain = plainText(text);
  const StringRef lastLine = StringRef(plain).substr(plain.rfind('\n') + 1).ltrim();
  text.insert(text.begin(), {std::string(draft.continues ? "do {" : "{") + (plain.starts_with('#') ? "\n" : " ")});
  text.push_back({std::string(lastLine.contains("//") || lastLine.starts_with("#") ? "\n" : " ") +
                  (draft.continues ? "} while (0);" : "}")});
  return text;
}

} // namespace loopweave::walk
