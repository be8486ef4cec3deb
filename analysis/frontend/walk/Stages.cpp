// Calls whose loops join the region. The callee's text moves to the caller, and must mean the same there.
#include "analysis/frontend/walk/Formula.h"
#include "analysis/frontend/walk/Walker.h"
#include "analysis/model/Strings.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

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

} // namespace

const FunctionDecl *Walker::stageBehind(const Stmt *statement) {
  const auto *call = isa<Expr>(statement) ? dyn_cast<CallExpr>(cast<Expr>(statement)->IgnoreImplicit()) : nullptr;
  const FunctionDecl *callee = call ? evaluator.definitionFor(call, call->getDirectCallee()) : nullptr;
  if (!callee || !callee->getReturnType()->isVoidType() ||
      memory.context.getSourceManager().isInSystemHeader(callee->getLocation()))
    return nullptr;
  // A function that is still being looked at counts as one without loops, which ends a recursion.
  if (functionsWithLoops.try_emplace(callee, false).second) functionsWithLoops[callee] = hasLoops(callee->getBody());
  return functionsWithLoops[callee] ? callee : nullptr;
}

Walker::Obstacle Walker::stage(const CallExpr *call, const FunctionDecl &callee) {
  const std::string title = "'" + callee.getNameAsString() + "'";
  Obstacle obstacle;
  forEachNode(callee.getBody(), [&](const Stmt *node) {
    const VarDecl *counter = isForLoop(node) ? counterOf(node) : nullptr;
    // A directive on the loop around the call must not reach a namesake inside it.
    for (const int outer : scope.loops)
      if (counter && loops[outer].loop.name == counter->getName())
        obstacle = because(node, "this loop has the name of one around the call");
    if (isa<ReturnStmt>(node) && cast<ReturnStmt>(node)->getRetValue())
      obstacle = because(node, "this 'return' has a value");
    if (const Stmt *exit = isForLoop(node) ? findNode(node, llvm::IsaPred<ReturnStmt>) : nullptr)
      obstacle = because(exit, "this 'return' may end a loop early");
    if (const auto *attributed = dyn_cast<AttributedStmt>(node);
        attributed && hasSpecificAttr<AnnotateAttr>(attributed->getAttrs()))
      obstacle = because(node, title + " has a schedule of its own");
    return !isa<LambdaExpr>(node);
  });
  if (obstacle) return obstacle;

  const Scope outerScope = scope;
  const Evaluator::Call parts = Evaluator::describe(call);
  Value self;
  if (parts.object) {
    const QualType type = parts.object->getType();
    const Initial object = [&] {
      Initial initial = {prepare({parts.object}, parts.object), {}, {}};
      initial.trace = evaluator.run([&] { initial.value = evaluator.evaluate(parts.object); });
      return initial;
    }();
    self = object.value;
    const bool isLambda = isLambdaCallOperator(&callee);
    if (!object.trace.isRepeatable() || !(isLambda || evaluator.isExact(self)))
      return because(parts.object, "the object that " + title + " is called on depends on data");
    if (!isLambda && !isa<CXXThisExpr>(parts.object->IgnoreParenImpCasts())) {
      scope.self = memory.nameFor(call, evaluator.frames.back().id, "self");
      const QualType pointer = cast<CXXMethodDecl>(callee).getThisType();
      Text text = {{memory.source.declare(pointer, scope.self) + (type->isPointerType() ? " = (" : " = &(")}};
      append(text, memory.source.render(parts.object, object.draft.marks));
      text.push_back({");"});
      bind(scope.self, text);
    }
  }

  // Every argument is worked out before any parameter hides a name.
  std::vector<std::pair<Declarator, Initial>> arguments;
  for (const auto &[parameter, argument] : llvm::zip(callee.parameters(), parts.arguments)) {
    const Declarator declarator = {
        parameter, argument,
        memory.nameFor(argument, evaluator.frames.back().id, parameter->getNameAsString() + " argument")};
    arguments.emplace_back(declarator, evaluateInitial(declarator));
  }
  evaluator.enter(&callee, call, self);
  const llvm::scope_exit leaving([&] {
    evaluator.frames.pop_back();
    evaluator.textFrames = evaluator.frames.size();
  });
  evaluator.textFrames = evaluator.frames.size();
  const std::size_t firstBinding = scope.bindings.size();
  for (auto &[declarator, initial] : arguments) {
    const VarDecl &parameter = *declarator.variable;
    const VarDecl *passed = variableOf(declarator.initializer);
    const QualType type = parameter.getType();
    const bool isSameVariable =
        passed && passed->getName() == parameter.getName() && passed->hasLocalStorage() && !initial.namesVariables &&
        initial.trace.isRepeatable() &&
        memory.context.hasSameUnqualifiedType(passed->getType().getNonReferenceType(), type.getNonReferenceType()) &&
        (type->isReferenceType() || (type->isScalarType() && memory.isNeverModified(parameter) &&
                                     memory.isNeverModified(*passed) && !passed->getType()->isReferenceType()));
    if (isSameVariable || (parameter.getName().empty() && initial.trace.isRepeatable()))
      evaluator.declare(parameter, initial.value);
    else if (Obstacle failed = declare(declarator, std::move(initial)))
      return failed;
  }
  std::ranges::sort(llvm::drop_begin(scope.bindings, firstBinding), std::less(), [&](const Binding &binding) {
    return std::pair(!memory.freshNames.contains(binding.name), binding.name);
  });
  if (Obstacle failed = importNames(callee)) return failed;

  const llvm::SaveAndRestore outerProblem(misnamed, Obstacle());
  if (callee.getIdentifier()) scope.functions.push_back(callee.getNameAsString());
  if (const VarDecl *closure = isLambdaCallOperator(&callee) ? variableOf(parts.object) : nullptr)
    scope.functions.push_back(closure->getNameAsString());
  copiedCode.push_back(callee.getBody());
  body(callee.getBody());
  scope = outerScope;
  return misnamed;
}

/// Binds the callee's template parameters, and the types that it finds in its own namespace or class.
Walker::Obstacle Walker::importNames(const FunctionDecl &callee) {
  const Source &source = memory.source;
  const auto bindArguments = [&](const TemplateParameterList &parameters,
                                 ArrayRef<TemplateArgument> arguments) -> Obstacle {
    for (const auto &[parameter, argument] : llvm::zip(parameters, arguments)) {
      const std::string name = parameter->getNameAsString();
      if (!parameter->getIdentifier() || parameter->isImplicit()) continue;
      const CXXRecordDecl *record =
          argument.getKind() == TemplateArgument::Type ? argument.getAsType()->getAsCXXRecordDecl() : nullptr;
      if (argument.getKind() == TemplateArgument::Type && !(record && record->isLambda()))
        bind(name, {{"typedef " + source.declare(argument.getAsType().getCanonicalType(), name) + ";"}});
      else if (argument.getKind() == TemplateArgument::Integral)
        bind(name,
             {{"constexpr " + source.declare(argument.getIntegralType(), name) + " = (" +
               source.spell(argument.getIntegralType()) + ")" + llvm::toString(argument.getAsIntegral(), 10) + ";"}});
      else
        return Diagnostic{source.locate(parameter->getLocation()),
                          "the template argument '" + name + "' cannot be named at the call"};
    }
    return {};
  };
  const auto *owner = dyn_cast<ClassTemplateSpecializationDecl>(callee.getDeclContext());
  if (owner && !owner->Encloses(memory.syntax.function))
    if (Obstacle failed = bindArguments(*owner->getSpecializedTemplate()->getTemplateParameters(),
                                        owner->getTemplateArgs().asArray()))
      return failed;
  if (const FunctionTemplateDecl *pattern = callee.getPrimaryTemplate())
    if (Obstacle failed =
            bindArguments(*pattern->getTemplateParameters(), callee.getTemplateSpecializationArgs()->asArray()))
      return failed;

  const SourceLocation region = memory.syntax.statements.front()->getBeginLoc();
  Preprocessor &preprocessor = memory.sema.getPreprocessor();
  const SourceManager &files = memory.context.getSourceManager();
  const std::vector<std::string> words = identifiersIn(source.spell(callee.getBody()));
  for (const std::string &word : std::set(words.begin(), words.end())) {
    const IdentifierInfo *identifier = preprocessor.getIdentifierInfo(word);
    const auto macroAt = [&](SourceLocation place) {
      return preprocessor.getMacroDefinitionAtLoc(identifier, files.getExpansionLoc(place)).getMacroInfo();
    };
    if (macroAt(region) != macroAt(callee.getBody()->getEndLoc()))
      return because(callee.getBody(), "the macro '" + word + "' is not defined in the same way here and at the call");
    for (const DeclContext *home = callee.getDeclContext(); home; home = home->getParent()) {
      if (home->isFunctionOrMethod() || home->isTransparentContext()) continue;
      const NamedDecl *found = nullptr;
      for (const NamedDecl *candidate : home->lookup(identifier))
        if (isa<TypeDecl, ClassTemplateDecl, TypeAliasTemplateDecl>(candidate)) found = candidate;
      if (!found) continue;
      const bool isVisible =
          homeOf(home)->Encloses(memory.syntax.function) && !memory.visible(word) &&
          (home->isRecord() || files.isBeforeInTranslationUnit(found->getCanonicalDecl()->getLocation(), region));
      if (const auto *type = dyn_cast<TypeDecl>(found); type && !isVisible)
        bind(word, {{"typedef " + source.declare(memory.context.getCanonicalTypeDeclType(type), word) + ";"}});
      else if (!isVisible)
        bind(word, {{"using " + source.qualifiedName(*found) + ";"}});
      break;
    }
  }
  return {};
}

Marks Walker::qualify(const Stmt *code) {
  Marks marks;
  if (evaluator.frames.size() == 1) return marks;
  const FunctionDecl *callee = evaluator.frames.back().function;
  const SourceManager &files = memory.context.getSourceManager();
  const auto fail = [&](const Stmt *at, const NamedDecl &named, const std::string &why) {
    misnamed = because(at, "'" + named.getNameAsString() + "' " + why);
  };
  forEachNode(code, [&](const Stmt *node) {
    if (const auto *choice = dyn_cast<IfStmt>(node); choice && choice->isConstexpr())
      misnamed = because(node, "this 'if constexpr' cannot be copied out of its template");
    if (const auto *self = dyn_cast<CXXThisExpr>(node); self && !self->isImplicit() && !scope.self.empty())
      marks[node].replacement = scope.self;
    if (const auto *member = dyn_cast<MemberExpr>(node)) {
      const ValueDecl &named = *member->getMemberDecl();
      const auto *field = dyn_cast<FieldDecl>(&named);
      const Expr *base = member->getBase()->IgnoreParenImpCasts();
      const bool onThis = isa<CXXThisExpr>(base), isOpen = memory.isAccessible(named);
      if (!isOpen && field && !field->isBitField() && (onThis || variableOf(base))) {
        const std::string owner = !onThis ? memory.source.spell(base) : scope.self.empty() ? "this" : scope.self;
        const QualType type = member->isArrow() ? base->getType()->getPointeeType() : base->getType();
        marks[node].replacement =
            memory.spellMember(member->isArrow() ? "(*" + owner + ")" : owner, memory.stepTo(*field, type));
        return false;
      }
      if (!isOpen) fail(node, named, "is private");
      if (onThis && member->isImplicitAccess() && !scope.self.empty())
        marks[node].replacement = scope.self + "->" + memory.source.spell(member);
    }
    const auto *reference = dyn_cast<DeclRefExpr>(node);
    const ValueDecl *named = reference ? reference->getDecl() : nullptr;
    if (!named || !named->getIdentifier() || (named->isImplicit() && isa<FunctionDecl>(named))) return true;
    const std::string name = named->getNameAsString();
    if (named->getParentFunctionOrMethod()) {
      // A lambda's text sees the variables of the region's function by their names.
      const bool isOuter = !callee->Encloses(named->getDeclContext()) && !memory.findInner(named, 0);
      if (isOuter && isa<VarDecl>(named) && (memory.visible(name) != named || memory.isHidden(name)))
        fail(node, *named, "means something else at the call");
      if (isOuter) memory.namesReliedOn.insert(name);
      return true;
    }
    if (!memory.isAccessible(*named)) fail(node, *named, "is private");
    if (!named->isCXXClassMember() && !files.isBeforeInTranslationUnit(named->getCanonicalDecl()->getLocation(),
                                                                       memory.syntax.statements[0]->getBeginLoc()))
      fail(node, *named, "is declared after the region");
    const DeclContext *here = homeOf(memory.syntax.function);
    const bool isSeen =
        here == homeOf(callee) || (here->isTranslationUnit() && homeOf(named->getDeclContext())->isTranslationUnit());
    const bool isTaken = memory.visible(name) || declaredNames.contains(name);
    if (reference->hasQualifier()
            ? isSeen || named->isInStdNamespace() || homeOf(named->getDeclContext())->isTranslationUnit()
            : isSeen && !isTaken)
      return true;
    if (!memory.target.isCxx) fail(node, *named, "means something else at the call");
    std::string text = memory.source.qualifiedName(*named);
    if (isa<FunctionDecl>(named) && !reference->hasExplicitTemplateArgs())
      text.resize(text.rfind("::" + name) + name.size() + 2);
    marks[node].replacement = text;
    return true;
  });
  return marks;
}

} // namespace loopweave::walk
