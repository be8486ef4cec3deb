#include "analysis/frontend/walk/statements/Draft.h"

#include "analysis/model/Strings.h"
#include <clang/AST/Attr.h>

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
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(value)) {
    // Its names were looked up where the function is declared.
    Marks qualified;
    forEachNode(argument->getExpr(), [&](const Stmt *node) {
      const ValueDecl *named = isa<DeclRefExpr>(node) ? cast<DeclRefExpr>(node)->getDecl() : nullptr;
      if (named && named->getIdentifier() && !named->isImplicit() && !named->getParentFunctionOrMethod())
        qualified[node].replacement = {{source.qualifiedName(*named)}};
      return true;
    });
    return source.render(argument->getExpr(), qualified);
  }
  const bool isCxx = declarator.variable->getASTContext().getLangOpts().CPlusPlus;
  const auto *list = dyn_cast<InitListExpr>(value);
  if (list && type->isScalarType()) return list->getNumInits() ? source.render(list->getInit(0), marks) : Text{{"0"}};
  // A condition or a returned value may hold a comma, and a condition converts as a cast does.
  if (declarator.variable->isImplicit())
    return around(isConvertedByClass(declarator.initializer) ? "(" : "(" + source.spell(type) + ")(",
                  source.render(declarator.initializer, marks), ")");
  // The casts hide that it is a constant, for the reason that `typeOfCopy` gives.
  if (bindsConstant(*declarator.variable, declarator.initializer))
    return around("*(const " + source.spell(type) + " *)(const void *)__builtin_addressof(",
                  source.render(declarator.initializer, marks), ")");
  if (list && !type->isArrayType()) {
    Text text = {{isCxx && !type->isVectorType() ? source.spell(type) : "(" + source.spell(type) + ")"}};
    append(text, source.render(list, marks));
    return text;
  }
  std::vector<const Expr *> arguments;
  const auto *construction = dyn_cast<CXXConstructExpr>(value);
  if (construction && type->isArrayType()) return {{"{}"}};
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

/// A parameter that is given a constant does not become one: Clang would round its products, where it has fused them.
QualType typeOfCopy(const Declarator &declarator) {
  const QualType type = declarator.variable->getType(), value = type.getNonReferenceType();
  const Expr *argument = isa<ParmVarDecl>(declarator.variable) ? declarator.initializer : nullptr;
  const auto *temporary = dyn_cast_or_null<MaterializeTemporaryExpr>(argument);
  if (temporary) argument = temporary->getSubExpr();
  const bool becomesConstant = argument && argument->isPRValue() && value->isRealType() &&
                               argument->isEvaluatable(declarator.variable->getASTContext());
  return becomesConstant ? value.getCanonicalType().getUnqualifiedType() : type;
}

} // namespace

bool bindsConstant(const VarDecl &variable, const Expr *argument) {
  const VarDecl *passed = variableOf(argument);
  const ASTContext &context = variable.getASTContext();
  const QualType type = variable.getType().getNonReferenceType();
  const auto holdsReal = [](const FieldDecl *field) { return !innermostOf(field->getType())->isIntegerType(); };
  return isa<ParmVarDecl>(variable) && variable.getType()->isLValueReferenceType() && passed && passed->hasInit() &&
         passed->getType().isConstQualified() && context.hasSameUnqualifiedType(passed->getType(), type) &&
         (type->isRealFloatingType() ||
          (type->isRecordType() && llvm::any_of(type->getAsRecordDecl()->fields(), holdsReal))) &&
         !passed->getInit()->isValueDependent() && passed->getInit()->isEvaluatable(context);
}

Text textOf(const Source &source, const Declarator &declarator, const Marks &marks, int site) {
  const QualType type = typeOfCopy(declarator);
  const auto written = declarator.whole ? source.spanOf({declarator.whole}) : std::nullopt;
  if (written && site < 0)
    return source.render({declarator.whole}, source.spanOf(declarator.whole->getSourceRange()), marks);

  const Text value = valueText(source, declarator, marks);
  const Piece variable = {.text = declarator.name, .access = site};
  Piece head = {(declarator.variable->hasAttr<UnusedAttr>() ? "__attribute__((unused)) " : "") +
                source.declare(type, declarator.name) + (value.empty() ? "" : " = ")},
        tail = {";"};
  if (const auto *group = dyn_cast<DecompositionDecl>(declarator.variable))
    head.text = std::string(type.getNonReferenceType().isConstQualified() ? "const " : "") +
                (type->isLValueReferenceType() ? "auto &["
                 : type->isReferenceType()     ? "auto &&["
                                               : "auto [") +
                join(group->bindings(), ", ", std::mem_fn(&BindingDecl::getNameAsString)) + "] = ";
  std::string comments;
  if (written) {
    const ByteRange own = *source.spanOf(declarator.whole->getSourceRange());
    comments = source.textOf({own.file, written->begin, own.begin});
    tail.text += source.textOf({own.file, own.end, written->end});
  }
  if (site >= 0 && value.empty()) {
    head.parts = {{"(void)sizeof("}, variable, {")"}};
  } else if (site >= 0 && !type->isArrayType()) {
    head.parts = {variable, {" = "}};
  } else if (site >= 0) {
    // An array cannot be assigned. Both ends name it, so that both change if it moves, and only then.
    const std::string copy = declarator.name + "_initial_";
    head.parts = {{"{ (void)sizeof("}, variable, {"); " + source.declare(type, copy) + " = "}};
    tail.parts = {
        {"; __builtin_memcpy(&"}, variable, {", &" + copy + ", sizeof " + copy + "); }" + tail.text.substr(1)}};
  }
  Text text = {{comments}, head};
  append(text, value);
  text.push_back(tail);
  return text;
}

Text conditionOf(const Draft &draft) {
  Text test;
  for (const Predicate &predicate : draft.predicates)
    append(test, {{std::string(test.empty() ? "" : " && ") + (predicate.holds ? "" : "!")},
                  {.text = predicate.name, .access = draft.marks.at(predicate.condition).access}});
  return test;
}

/// Sets the parameter of `Effect::ending`, followed by `after`.
static Text noteEnding(const Draft &draft, const std::string &after) {
  return around(draft.statement.ending() + " = ", {{.text = "", .dimension = 0}}, " + 1" + after);
}

static Text textOfHeader(const Source &source, const Draft &draft) {
  const Text part = source.render(draft.code.front(), draft.marks);
  if (draft.header == Draft::Header::Step) return around("(void)(", part, ");");
  Text text = around("if (!(", part, ")) ");
  append(text, noteEnding(draft, ";"));
  return text;
}

Text textOf(const Source &source, const Draft &draft) {
  if (draft.header != Draft::Header::None) return textOfHeader(source, draft);
  const Text test = draft.predicates.empty() ? Text() : around("if (", conditionOf(draft), ") ");
  if (draft.declarator && !test.empty() && draft.declarator->initializer) {
    const Piece variable = {.text = draft.declarator->name, .access = draft.declaringAccess};
    const QualType type = draft.declarator->variable->getType().getUnqualifiedType();
    Text text = {{.text = source.declare(type, variable.text), .parts = {variable}}, {" = 0; "}};
    append(text, test);
    append(text, {variable, {" = "}});
    append(text, valueText(source, *draft.declarator, draft.marks));
    text.push_back({";"});
    return text;
  }
  if (draft.declarator) return textOf(source, *draft.declarator, draft.marks, draft.declaringAccess);
  Text text = source.render(draft.code, draft.span, draft.marks);
  if (draft.element) {
    Text element = textOf(source, *draft.element, draft.marks);
    element.push_back({plainText(text).starts_with('#') ? "\n" : " "});
    text.insert(text.begin(), element.begin(), element.end());
  }
  // Each copy of the text has labels of its own.
  std::string labels;
  for (const Stmt *root : draft.code)
    findNode(root, [&](const Stmt *node) {
      if (const auto *label = dyn_cast<LabelStmt>(node); label && !label->getDecl()->isGnuLocal())
        labels += std::string(" __label__ ") + label->getName() + ";";
      return false;
    });
  if (!draft.isBlock && !draft.continues && labels.empty() && test.empty() && !draft.exit) return text;
  const std::string plain = plainText(text);
  const StringRef lastLine = StringRef(plain).substr(plain.rfind('\n') + 1).ltrim();
  const bool repeats = draft.continues && !draft.exit;
  text.insert(text.begin(), {std::string(repeats ? "do {" : "{") + labels + (plain.starts_with('#') ? "\n" : " ")});
  text.push_back({std::string(lastLine.contains("//") || lastLine.starts_with("#") ? "\n" : " ") +
                  (repeats ? "} while (0);" : "}")});
  if (draft.exit) { // Only a `break` skips the third part.
    const std::string ending = draft.statement.ending();
    const Text head = around("for (", noteEnding(draft, "; "), ending + "; " + ending + " = 0) ");
    text.insert(text.begin(), head.begin(), head.end());
  }
  text.insert(text.begin(), test.begin(), test.end());
  return text;
}

} // namespace loopweave::walk
