#include "analysis/frontend/walk/values/Visibility.h"

#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::walk {

Visibility::Visibility(const RegionSyntax &syntax, std::set<std::string> hidden)
    : syntax(syntax), context(syntax.function->getASTContext()), hidden(std::move(hidden)) {
  findVisible();
}

void Visibility::findVisible() {
  const auto add = [&](const Decl *declaration) {
    if (const auto *named = dyn_cast<NamedDecl>(declaration); named && named->getIdentifier()) {
      // In C a tag has a name space of its own.
      if (context.getLangOpts().CPlusPlus || !isa<TagDecl>(named)) visibleByName[named->getName().str()] = named;
    }
    hasUsingDirective |= isa<UsingDirectiveDecl, UsingEnumDecl>(declaration);
  };
  std::vector<const Decl *> scopes;
  for (const DeclContext *scope = syntax.function; !scope->isFileContext(); scope = scope->getParent())
    scopes.insert(scopes.begin(), cast<Decl>(scope));
  const Stmt *first = unwrap(syntax.statements.front());
  const SourceManager &files = context.getSourceManager();
  const SourceLocation start = files.getExpansionLoc(first->getBeginLoc());
  for (const Decl *scope : scopes) {
    const auto *function = dyn_cast<FunctionDecl>(scope);
    const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(scope);
    if (const TemplateDecl *pattern = function ? static_cast<const TemplateDecl *>(function->getPrimaryTemplate())
                                      : record ? record->getSpecializedTemplate()
                                               : nullptr)
      llvm::for_each(*pattern->getTemplateParameters(), add);
    if (!function) continue;
    llvm::for_each(function->parameters(), add);
    bool reached = false;
    forEachNode(function->getBody(), [&](const Stmt *node) {
      reached |= node == first || (function != syntax.function && isa<LambdaExpr>(node) &&
                                   files.isPointWithin(start, node->getBeginLoc(), node->getEndLoc()));
      if (reached) return false;
      if (const auto *declarations = dyn_cast<DeclStmt>(node))
        for (const Decl *declaration : declarations->decls()) {
          add(declaration);
          if (const auto *names = dyn_cast<EnumDecl>(declaration); names && !names->isScoped())
            llvm::for_each(names->enumerators(), add);
          if (const auto *group = dyn_cast<DecompositionDecl>(declaration)) llvm::for_each(group->bindings(), add);
        }
      bool holds = false;
      forEachNode(node, [&](const Stmt *inner) {
        const auto *lambda = dyn_cast<LambdaExpr>(inner);
        holds |= inner == first || (lambda && lambda->getLambdaClass()->Encloses(syntax.function));
        return !holds;
      });
      return holds;
    });
  }
}

bool Visibility::mayCapture(const std::string &name) const {
  if (visibleByName.contains(name) || hasUsingDirective) return true;
  const auto declares = [&](const CXXRecordDecl *record) { return !record->lookup(&context.Idents.get(name)).empty(); };
  for (const DeclContext *scope = syntax.function; scope; scope = scope->getParent())
    if (const auto *record = dyn_cast<CXXRecordDecl>(scope);
        record && (declares(record) || !record->forallBases(std::not_fn(declares))))
      return true;
  return false;
}

const VarDecl *Visibility::visible(const std::string &name) const {
  return visibleByName.contains(name) ? dyn_cast<VarDecl>(visibleByName.at(name)) : nullptr;
}

bool Visibility::isOuter(const BindingDecl &binding) const {
  const DeclContext *function = binding.getParentFunctionOrMethod();
  return function && function->Encloses(syntax.function) &&
         context.getSourceManager().isBeforeInTranslationUnit(binding.getLocation(),
                                                              syntax.statements[0]->getBeginLoc());
}

bool Visibility::isAccessible(const NamedDecl &member) const {
  if (member.getAccess() == AS_public || member.getAccess() == AS_none) return true;
  const auto *owner = cast<CXXRecordDecl>(member.getDeclContext());
  for (const DeclContext *scope = syntax.function; scope; scope = scope->getParent())
    if (const auto *record = dyn_cast<CXXRecordDecl>(scope))
      if (record->getCanonicalDecl() == owner->getCanonicalDecl() ||
          (member.getAccess() == AS_protected && record->isDerivedFrom(owner)))
        return true;
  return false;
}

} // namespace loopweave::walk
