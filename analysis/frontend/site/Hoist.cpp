#include "analysis/frontend/site/Hoist.h"

#include "analysis/frontend/ast/Allocations.h"
#include "analysis/frontend/lifetime/Motion.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace loopweave::sites {
namespace {

bool hasWord(const ASTContext &context, SourceSpan span, const NamedDecl &declared) {
  const std::string name = declared.getNameAsString();
  return llvm::any_of(RawScan(context, span).words, [&](const RawWord &word) { return word.text == name; });
}

std::vector<const NamedDecl *> namesOf(const DeclStmt &statement) {
  std::vector<const NamedDecl *> names;
  for (const Decl *declared : statement.decls()) {
    if (const auto *named = dyn_cast<NamedDecl>(declared)) names.push_back(named);
    if (const auto *bound = dyn_cast<DecompositionDecl>(declared)) llvm::append_range(names, bound->bindings());
    if (const auto *values = dyn_cast<EnumDecl>(declared)) llvm::append_range(names, values->enumerators());
  }
  return names;
}

/// Whether the declaration, put first, would take over a name that the text before it uses.
bool hidesEarlierName(const Tree &tree, const DeclStmt &statement, SourceSpan before, const Footprint &earlier) {
  return llvm::any_of(namesOf(statement), [&](const NamedDecl *declared) {
    if (isa<UsingDirectiveDecl>(declared)) return true;
    if (!isa<ValueDecl>(declared)) return hasWord(tree.context, before, *declared);
    return llvm::any_of(earlier.referenced, [&](const NamedDecl *used) {
      return used->getDeclName() == declared->getDeclName() && !earlier.declared.contains(used);
    });
  });
}

/// An `assert` may be what keeps a later division from failing, and one between the stages a load or a call too.
bool isGuardedByAssertion(const Tree &tree, const Stmt *declaration, llvm::ArrayRef<const Stmt *> earlier) {
  const auto divides = [&](const Stmt *node) {
    const auto *binary = dyn_cast<BinaryOperator>(node);
    return binary && llvm::is_contained({BO_Div, BO_Rem}, binary->getOpcode()) && binary->getType()->isIntegerType() &&
           (binary->isValueDependent() || !binary->getRHS()->isEvaluatable(tree.context));
  };
  const auto mayFail = [&](const Stmt *node) {
    const auto *unary = dyn_cast<UnaryOperator>(node);
    const auto *member = dyn_cast<MemberExpr>(node);
    return divides(node) || isa<ArraySubscriptExpr, CallExpr>(node) || (member && member->isArrow()) ||
           (unary && unary->getOpcode() == UO_Deref);
  };
  return llvm::any_of(earlier, [&](const Stmt *statement) {
    Footprint footprint;
    footprint.add(statement);
    return footprint.asserts && (footprint.hasLoop ? llvm::any_of(tree.within(declaration), divides)
                                                   : llvm::any_of(tree.within(declaration), mayFail));
  });
}

bool isUnderConditional(const ASTContext &context, SourceSpan before) {
  int depth = 0;
  for (const PreprocessorLine &line : RawScan(context, before).lines)
    depth += int(line.opensConditional()) - int(line.closesConditional());
  return depth != 0;
}

void checkUnusedAfter(const Tree &tree, SourceSpan region, const DeclStmt &statement, const Stmt *last) {
  const SourceManager &sources = tree.context.getSourceManager();
  const Stmt *block = tree.parent(&statement);
  const SourceSpan after{region.end, sources.getExpansionLoc(block->getEndLoc())};
  for (const NamedDecl *declared : namesOf(statement)) {
    const auto *variable = dyn_cast<VarDecl>(declared);
    const auto mentions = [&](const Stmt *node) {
      const auto *reference = dyn_cast<DeclRefExpr>(node);
      if (!reference || reference->getDecl() != declared) return false;
      // Its address may outlive the region too.
      return tree.first(node) >= tree.last(last) ||
             (variable && tree.last(last) < tree.last(block) && escapes(tree, *variable));
    };
    const bool endsLater = variable && (variable->hasAttr<CleanupAttr>() || variable->needsDestruction(tree.context));
    if (endsLater || llvm::any_of(tree.within(block), mentions) ||
        (!isa<ValueDecl>(declared) && hasWord(tree.context, after, *declared)))
      throw Refusal(locate(sources, declared->getLocation()),
                    "'" + declared->getNameAsString() +
                        "' is declared between the stages of a region and lives on after them; declare it before the "
                        "first stage, and assign to it here",
                    {{locate(sources, region.begin), "the region starts here"}});
  }
}

} // namespace

std::vector<SourceSpan> hoistDeclarations(const Tree &tree, SourceSpan region, std::vector<const Stmt *> &statements) {
  std::vector<SourceSpan> hoisted;
  std::vector<const Stmt *> kept;
  std::vector<const NamedDecl *> keptNames;
  Footprint earlier;
  for (const Stmt *statement : statements) {
    if (const auto *declaration = dyn_cast<DeclStmt>(statement)) {
      const std::optional<SourceSpan> span = statementSpan(tree.context, statement);
      const auto isNeeded = [&](const NamedDecl *declared) { return hasWord(tree.context, *span, *declared); };
      if (span && !earlier.leaves && !(earlier.asserts && isGuardedByAssertion(tree, statement, kept)) &&
          meansTheSameAcross(tree, statement, earlier) &&
          !hidesEarlierName(tree, *declaration, {region.begin, span->begin}, earlier) &&
          !isUnderConditional(tree.context, {region.begin, span->begin}) && llvm::none_of(keptNames, isNeeded)) {
        hoisted.push_back(*span);
        continue;
      }
      checkUnusedAfter(tree, region, *declaration, statements.back());
      llvm::append_range(keptNames, namesOf(*declaration));
    }
    kept.push_back(statement);
    earlier.add(statement);
  }
  statements = std::move(kept);
  return hoisted;
}

std::vector<SourceSpan> deferReleases(const Tree &tree, SourceSpan region, std::vector<const Stmt *> &statements) {
  std::vector<SourceSpan> deferred;
  Footprint later;
  for (std::size_t index = statements.size(); index-- > 1;) {
    const Stmt *statement = statements[index];
    const VarDecl *pointer = pointerReleasedBy(tree.context, statement);
    const std::optional<SourceSpan> span = statementSpan(tree.context, statement);
    if (pointer && span && tree.owns(*pointer) && !llvm::is_contained(statements, tree.declarationOf(pointer)) &&
        !later.leaves && !later.opaque && !later.referenced.contains(pointer) && !escapes(tree, *pointer) &&
        !isUnderConditional(tree.context, {region.begin, span->begin})) {
      deferred.insert(deferred.begin(), *span);
      statements.erase(statements.begin() + static_cast<std::ptrdiff_t>(index));
    } else {
      later.add(statement);
    }
  }
  return deferred;
}

} // namespace loopweave::sites
