#include "analysis/frontend/walk/statements/Relocation.h"

#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Names.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// The namespace or class whose names a function sees first.
const DeclContext *homeOf(const DeclContext *function) {
  while (function->isFunctionOrMethod() ||
         (function->isRecord() && isa<CXXRecordDecl>(function) && cast<CXXRecordDecl>(function)->isLambda()) ||
         function->isTransparentContext() ||
         (function->isNamespace() && cast<NamespaceDecl>(function)->isAnonymousNamespace()))
    function = function->getParent();
  return function->getPrimaryContext();
}

/// An operator cannot be qualified, so the region has to find it: in a class, around itself, or through an operand.
bool isFoundAt(const CXXOperatorCallExpr &operation, const RegionSyntax &region) {
  const FunctionDecl *callee = operation.getDirectCallee();
  if (!callee || isa<CXXMethodDecl>(callee)) return true;
  const SourceManager &files = callee->getASTContext().getSourceManager();
  if (files.isInSystemHeader(callee->getLocation())) return true;
  const DeclContext *home = homeOf(callee->getDeclContext());
  const auto leadsThere = [&](const Expr *operand) {
    const TagDecl *type = operand->getType()->getAsTagDecl();
    return type &&
           type->getDeclContext()->getEnclosingNamespaceContext()->Equals(callee->getEnclosingNamespaceContext());
  };
  return files.isBeforeInTranslationUnit(callee->getCanonicalDecl()->getLocation(),
                                         region.statements[0]->getBeginLoc()) &&
         (home->Encloses(region.function) || llvm::any_of(operation.arguments(), leadsThere));
}

/// Each compiler spells `__PRETTY_FUNCTION__` in its own way, so no literal can stand for it.
bool tellsItsPlace(const Stmt *node, const SourceManager &files) {
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(node))
    return findNode(argument->getExpr(), [&](const Stmt *inner) { return tellsItsPlace(inner, files); });
  const auto *name = dyn_cast<PredefinedExpr>(node);
  return isa<SourceLocExpr>(node) || (name && name->getIdentKind() == PredefinedIdentKind::PrettyFunction &&
                                      !files.isInSystemMacro(name->getLocation()));
}

/// The argument for the parameter of that name, in the function's template or in one around it.
const TemplateArgument *argumentNamed(const FunctionDecl &function, const std::string &name) {
  for (const DeclContext *scope = &function; scope; scope = scope->getParent()) {
    const auto *instance = dyn_cast<FunctionDecl>(scope);
    const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(scope);
    const TemplateDecl *pattern = record ? record->getSpecializedTemplate() : nullptr;
    if (instance) pattern = instance->getPrimaryTemplate();
    if (!pattern) continue;
    const TemplateArgumentList &arguments =
        record ? record->getTemplateArgs() : *instance->getTemplateSpecializationArgs();
    for (const auto &[parameter, argument] : llvm::zip(*pattern->getTemplateParameters(), arguments.asArray()))
      if (parameter->getNameAsString() == name) return &argument;
  }
  return nullptr;
}

} // namespace

/// Whether the word, or a macro that it expands to, has another definition at the region than in the callee.
bool Relocation::isChangedMacro(const std::string &word) {
  if (const auto [known, isNew] = changedMacros.try_emplace(word, false); !isNew) return known->second;
  Preprocessor &preprocessor = memory.sema.getPreprocessor();
  const auto macroAt = [&](SourceLocation place) {
    return preprocessor
        .getMacroDefinitionAtLoc(preprocessor.getIdentifierInfo(word),
                                 memory.context.getSourceManager().getExpansionLoc(place))
        .getMacroInfo();
  };
  const MacroInfo *there = macroAt(callee.getBody()->getEndLoc()),
                  *here = macroAt(memory.syntax.statements.front()->getBeginLoc());
  if (!there || !here) return changedMacros[word] = there != here;
  return changedMacros[word] = !there->isIdenticalTo(*here, preprocessor, false) ||
                               llvm::any_of(there->tokens(), [&](const Token &token) {
                                 return token.is(tok::identifier) &&
                                        there->getParameterNum(token.getIdentifierInfo()) < 0 &&
                                        isChangedMacro(token.getIdentifierInfo()->getName().str());
                               });
}

/// Marks the outermost expressions that are one use of such a macro.
void Relocation::expandChangedMacros(const Stmt *code, Marks &marks) {
  const SourceManager &files = memory.context.getSourceManager();
  forEachNode(code, [&](const Stmt *node) {
    const SourceLocation first = node->getBeginLoc(), last = node->getEndLoc();
    if (!isa<Expr>(node) || first.isFileID() || last.isFileID() ||
        files.getExpansionLoc(first) != files.getExpansionLoc(last) || !memory.source.spanOf(node->getSourceRange()))
      return true;
    if (llvm::any_of(identifiersIn(memory.source.spell(node)),
                     [&](const std::string &word) { return isChangedMacro(word); }))
      marks[node].expandsMacros = true;
    return false;
  });
}

bool Relocation::hasOtherProcessor() const {
  const auto featuresOf = [](const FunctionDecl &function) {
    const auto *attribute = function.getAttr<TargetAttr>();
    return attribute ? attribute->getFeaturesStr() : "";
  };
  if (callee.hasAttr<TargetClonesAttr>()) return true;
  if (callee.hasAttr<TargetAttr>()) return featuresOf(callee) != featuresOf(*memory.syntax.function);
  // Clang does not see `#pragma GCC target`, but an intrinsic that the flags do not allow gives it away.
  return memory.target.picksProcessor && findNode(callee.getBody(), [&](const Stmt *node) {
           const FunctionDecl *called = isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
           const StringRef builtin = called && called->getBuiltinID()
                                         ? memory.context.BuiltinInfo.getRequiredFeatures(called->getBuiltinID())
                                         : "";
           const StringRef needed = called && builtin.empty() ? featuresOf(*called) : builtin;
           return llvm::any_of(llvm::split(needed, ','), [&](StringRef feature) {
             return !feature.empty() && !memory.context.getTargetInfo().hasFeature(feature);
           });
         });
}

std::vector<Binding> Relocation::imports() {
  std::vector<Binding> bindings;
  const auto bind = [&](const std::string &name, const Text &declaration) { bindings.push_back({name, declaration}); };
  const Source &source = memory.source;
  const std::set<std::string> words = identifiersIn(source.spell(callee.getBody()));
  const auto bindArguments = [&](const TemplateParameterList &parameters, ArrayRef<TemplateArgument> arguments) {
    for (const auto &[parameter, argument] : llvm::zip(parameters, arguments)) {
      const std::string name = parameter->getNameAsString();
      if (!parameter->getIdentifier() || parameter->isImplicit()) continue;
      // A parameter of the region's own template cannot be declared again.
      if (const TemplateArgument *own = argumentNamed(*memory.syntax.function, name)) {
        if (!memory.context.getCanonicalTemplateArgument(*own).structurallyEquals(
                memory.context.getCanonicalTemplateArgument(argument)))
          problem = Diagnostic{source.locate(parameter->getLocation()),
                               "the caller's template has another '" + name + "'; rename one of them"};
        continue;
      }
      const QualType given = argument.getKind() == TemplateArgument::Type ? argument.getAsType() : QualType();
      const CXXRecordDecl *record = given.isNull() ? nullptr : given.getNonReferenceType()->getAsCXXRecordDecl();
      if (!given.isNull() && !(record && record->isLambda()))
        bind(name, {{"typedef " + source.declare(argument.getAsType().getCanonicalType(), name) + ";"}});
      else if (argument.getKind() == TemplateArgument::Integral)
        bind(name,
             {{"constexpr " + source.declare(argument.getIntegralType(), name) + " = (" +
               source.spell(argument.getIntegralType()) + ")" + llvm::toString(argument.getAsIntegral(), 10) + ";"}});
      else if (words.contains(name))
        problem = Diagnostic{source.locate(parameter->getLocation()),
                             "the template argument '" + name + "' cannot be named at the call"};
    }
  };
  const auto *owner = dyn_cast<ClassTemplateSpecializationDecl>(callee.getDeclContext());
  if (owner && !owner->Encloses(memory.syntax.function))
    bindArguments(*owner->getSpecializedTemplate()->getTemplateParameters(), owner->getTemplateArgs().asArray());
  if (const FunctionTemplateDecl *pattern = callee.getPrimaryTemplate())
    bindArguments(*pattern->getTemplateParameters(), callee.getTemplateSpecializationArgs()->asArray());

  const SourceLocation region = memory.syntax.statements.front()->getBeginLoc();
  Preprocessor &preprocessor = memory.sema.getPreprocessor();
  const SourceManager &files = memory.context.getSourceManager();
  if (words.contains("__COUNTER__"))
    problem = Diagnostic{source.locate(callee.getLocation()),
                         "__COUNTER__ would have another value in a copy of this function"};
  if (hasOtherProcessor())
    problem = Diagnostic{source.locate(callee.getLocation()),
                         "this function may be compiled for another processor than its caller"};
  Marks expansions;
  expandChangedMacros(callee.getBody(), expansions);
  for (const std::string &word : identifiersIn(plainText(source.render(callee.getBody(), expansions))))
    if (isChangedMacro(word))
      fail(callee.getBody(), "the macro '" + word + "' is not defined in the same way here and at the call");
  for (const std::string &word : words) {
    const IdentifierInfo *identifier = preprocessor.getIdentifierInfo(word);
    for (const DeclContext *home = callee.getDeclContext(); home; home = home->getParent()) {
      if (home->isFunctionOrMethod() || home->isTransparentContext()) continue;
      const NamedDecl *found = nullptr;
      for (const NamedDecl *candidate : home->lookup(identifier))
        if (isa<TypeDecl, ClassTemplateDecl, TypeAliasTemplateDecl>(candidate)) found = candidate;
      if (!found) continue;
      const bool isVisible =
          homeOf(home)->Encloses(memory.syntax.function) && !memory.visibility.isLocalName(word) &&
          (home->isRecord() || files.isBeforeInTranslationUnit(found->getCanonicalDecl()->getLocation(), region));
      if (const auto *type = dyn_cast<TypeDecl>(found); type && !isVisible)
        bind(word, {{"typedef " + source.declare(memory.context.getCanonicalTypeDeclType(type), word) + ";"}});
      else if (!isVisible)
        bind(word, {{"using " + source.qualifiedName(*found) + ";"}});
      break;
    }
  }
  return bindings;
}

/// Text that finds the same global in the region, if the name as it is written may not.
std::optional<std::string> Relocation::qualified(const DeclRefExpr &reference) {
  const ValueDecl &named = *reference.getDecl();
  const std::string name = named.getNameAsString();
  const DeclContext *here = homeOf(memory.syntax.function), *home = homeOf(named.getDeclContext());
  const SourceManager &files = memory.context.getSourceManager();
  const auto isInBetween = [&](const Decl *declared) {
    const SourceLocation place = files.getExpansionLoc(declared->getLocation());
    return place.isValid() && files.isBeforeInTranslationUnit(files.getExpansionLoc(reference.getLocation()), place) &&
           files.isBeforeInTranslationUnit(place, files.getExpansionLoc(memory.syntax.statements[0]->getBeginLoc()));
  };
  const auto isNewOverload = [&](const NamedDecl *other) { return isInBetween(other->getCanonicalDecl()); };
  const bool hasNewOverloads = isa<FunctionDecl>(named) && !isa<CXXMethodDecl>(named) &&
                               llvm::any_of(home->getRedeclContext()->lookup(named.getDeclName()), isNewOverload);
  bool isSeen = here == homeOf(&callee) || (here->isTranslationUnit() && home->isTranslationUnit());
  for (const DeclContext *scope = here; scope; scope = scope->getParent())
    isSeen &= !scope->isFileContext() || (llvm::none_of(scope->using_directives(), isInBetween) &&
                                          llvm::none_of(scope->lookup(named.getDeclName()), isNewOverload));
  const bool isOwnMember = named.isCXXClassMember() && here == homeOf(&callee);
  const bool isTaken = (isOwnMember ? memory.visibility.isLocalName(name) : memory.visibility.mayCapture(name)) ||
                       declaredNames.contains(name);
  const bool hasOwnUsing = findNode(callee.getBody(), [](const Stmt *node) {
    return isa<DeclStmt>(node) && llvm::any_of(cast<DeclStmt>(node)->decls(), llvm::IsaPred<UsingDirectiveDecl>);
  });
  if (!hasNewOverloads &&
      (reference.hasQualifier() ? (isSeen && !hasOwnUsing) || named.isInStdNamespace() || home->isTranslationUnit()
                                : isSeen && !isTaken))
    return std::nullopt;
  // Only its arguments can find a friend that is defined in a class.
  if (named.getFriendObjectKind() != Decl::FOK_None && named.getCanonicalDecl() == named.getMostRecentDecl())
    return std::nullopt;
  if (!memory.target.isCxx) {
    const auto *enumerator = dyn_cast<EnumConstantDecl>(&named);
    if (enumerator && memory.context.hasSameType(reference.getType(), memory.context.IntTy) &&
        enumerator->getInitVal() != INT_MIN)
      return "(" + llvm::toString(enumerator->getInitVal(), 10) + ")";
    fail(&reference, "'" + name + "' means something else at the call");
    return std::nullopt;
  }
  std::string text = memory.source.qualifiedName(named);
  if (isa<FunctionDecl>(named) && !reference.hasExplicitTemplateArgs())
    text.resize(text.rfind("::" + name) + name.size() + 2);
  if (!hasNewOverloads) return text;
  return "((" + memory.source.spell(memory.context.getPointerType(named.getType())) + ")" + text + ")";
}

Marks Relocation::qualify(const Stmt *code) {
  Marks marks;
  expandChangedMacros(code, marks);
  const SourceManager &files = memory.context.getSourceManager();
  const auto failOn = [&](const Stmt *at, const NamedDecl &named, const std::string &why) {
    fail(at, "'" + named.getNameAsString() + "' " + why);
  };
  if (const FieldDecl *object = captureOf(callee, nullptr); object && !object->getType()->isPointerType())
    if (const Stmt *use = findNode(code, llvm::IsaPred<CXXThisExpr>))
      fail(use, "'*this' is a copy, and the object may have changed since");
  forEachNode(code, [&](const Stmt *node) {
    if (tellsItsPlace(node, files)) fail(node, "this tells where it stands, and its copy would tell another place");
    if (const auto *choice = dyn_cast<IfStmt>(node);
        choice && choice->isConstexpr() && callee.isTemplateInstantiation())
      fail(node, "this 'if constexpr' cannot be copied out of its template");
    // `assert` stays a macro, although it then names the caller.
    if (const auto *own = dyn_cast<PredefinedExpr>(node); own && !files.isInSystemMacro(own->getLocation())) {
      std::string literal;
      llvm::raw_string_ostream out(literal);
      own->getFunctionName()->outputString(out);
      marks[node].replacement = {{literal}};
    }
    if (const auto *pointer = dyn_cast<CXXThisExpr>(node); pointer && !pointer->isImplicit() && !self.empty())
      marks[node].replacement = {{self}};
    if (const auto *member = dyn_cast<MemberExpr>(node)) {
      const ValueDecl &named = *member->getMemberDecl();
      const auto *field = dyn_cast<FieldDecl>(&named);
      const Expr *base = member->getBase()->IgnoreParenImpCasts();
      const bool onThis = isa<CXXThisExpr>(base), isOpen = memory.visibility.isAccessible(named);
      if (!isOpen && field && !field->isBitField() && (onThis || variableOf(base))) {
        const std::string owner = !onThis ? memory.source.spell(base) : self.empty() ? "this" : self;
        const QualType type = member->isArrow() ? base->getType()->getPointeeType() : base->getType();
        marks[node].replacement = {
            {spellMember(memory, member->isArrow() ? "(*" + owner + ")" : owner, type, memory.stepTo(*field, type))}};
        return false;
      }
      if (!isOpen) failOn(node, named, "is private");
      // Clang cannot offload `(&a)->b`.
      if (onThis && field && field->getIdentifier() && !member->hasQualifier() && self.starts_with("(&"))
        marks[node].replacement = {{"(" + self.substr(2) + "." + field->getNameAsString()}};
      else if (onThis && member->isImplicitAccess() && !self.empty())
        marks[node].replacement = {{self + "->" + memory.source.spell(member)}};
      else if (onThis && member->isImplicitAccess() &&
               (memory.visibility.isLocalName(named.getNameAsString()) ||
                declaredNames.contains(named.getNameAsString())))
        marks[node].replacement = {{"this->" + memory.source.spell(member)}};
    }
    if (const auto *operation = dyn_cast<CXXOperatorCallExpr>(node); operation && !isFoundAt(*operation, memory.syntax))
      failOn(node, *operation->getDirectCallee(), "would not be found at the call");
    const auto *reference = dyn_cast<DeclRefExpr>(node);
    const ValueDecl *named = reference ? reference->getDecl() : nullptr;
    if (!named || !named->getIdentifier() || (named->isImplicit() && isa<FunctionDecl>(named))) return true;
    const std::string name = named->getNameAsString();
    if (named->getParentFunctionOrMethod()) {
      // A lambda's text sees the variables of the region's function by their names.
      const bool isOuter = !callee.Encloses(named->getDeclContext()) && !memory.findInner(named, 0);
      if (isOuter && isa<VarDecl>(named) &&
          (memory.visibility.visible(name) != named || memory.visibility.isHidden(name)))
        failOn(node, *named, "means something else at the call");
      if (isOuter) memory.namesReliedOn.insert(name);
      if (const FieldDecl *field = variableOf(node) ? captureOf(callee, variableOf(node)) : nullptr;
          field && !memory.constancy.isSameAsCaptured(*variableOf(node), *field))
        failOn(node, *named, "is a copy, and the variable may have changed since");
      return true;
    }
    if (!memory.visibility.isAccessible(*named)) failOn(node, *named, "is private");
    if (!named->isCXXClassMember() && !files.isBeforeInTranslationUnit(named->getCanonicalDecl()->getLocation(),
                                                                       memory.syntax.statements[0]->getBeginLoc()))
      failOn(node, *named, "is declared after the region");
    if (const std::optional<std::string> text = qualified(*reference)) marks[node].replacement = {{*text}};
    return true;
  });
  return marks;
}

} // namespace loopweave::walk
