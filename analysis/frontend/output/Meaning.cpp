#include "analysis/frontend/output/Meaning.h"

#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/ast/Types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace loopweave::output {
namespace {

PrintingPolicy policyOf(const ASTContext &context) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  policy.PrintAsCanonical = true;
  return policy;
}

std::string typeName(const ASTContext &context, QualType type) {
  type = type.getNonReferenceType().getCanonicalType().getUnqualifiedType();
  if (type->isVariablyModifiedType() || type->isDependentType()) return "...";
  // A class that is local to a helper moves with its text.
  const TagDecl *tag = type->getPointeeOrArrayElementType()->getAsTagDecl();
  return tag && tag->getParentFunctionOrMethod() ? "local " + tag->getNameAsString()
                                                 : type.getAsString(policyOf(context));
}

std::string identityOf(const ValueDecl &named) {
  if (isLambdaCallOperator(dyn_cast<FunctionDecl>(&named))) return "a lambda";
  // The library's own overloads for const do the same.
  if (const ast::LibraryFunction *known = ast::libraryFunction(dyn_cast<CXXMethodDecl>(&named));
      known && !isa<CXXConstructorDecl>(named))
    return "'" + known->name + "'";
  const ASTContext &context = named.getASTContext();
  std::string name;
  llvm::raw_string_ostream out(name);
  named.getNameForDiagnostic(out, policyOf(context), /*Qualified=*/!named.getParentFunctionOrMethod());
  return "'" + name + "' of type '" + typeName(context, named.getType()) + "'";
}

std::string localOf(const ValueDecl &variable) {
  return "a local of type '" + typeName(variable.getASTContext(), variable.getType()) + "'";
}

/// Any local variable may have been passed for a parameter of its name.
std::string argumentOf(const ValueDecl &variable) {
  return "an argument of type '" + typeName(variable.getASTContext(), variable.getType()) + "'";
}

std::string outerLocalOf(const ValueDecl &variable) {
  const unsigned line = variable.getASTContext().getSourceManager().getPresumedLineNumber(variable.getLocation());
  return identityOf(variable) + " from line " + std::to_string(line);
}

std::optional<std::string> constantOf(const ASTContext &context, const Expr *value) {
  Expr::EvalResult result;
  if (value->isValueDependent() || !value->getType()->isIntegralOrEnumerationType() ||
      !value->EvaluateAsInt(result, context))
    return std::nullopt;
  return "the " + typeName(context, value->getType()) + " " + llvm::toString(result.Val.getInt(), 10);
}

bool isSpelledConstant(const Stmt *node) {
  const auto *reference = dyn_cast<DeclRefExpr>(node);
  return isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr, SubstNonTypeTemplateParmExpr,
             UnaryExprOrTypeTraitExpr, TypeTraitExpr, CXXNoexceptExpr, SizeOfPackExpr, OffsetOfExpr,
             ConceptSpecializationExpr, RequiresExpr>(node) ||
         (reference && isa<EnumConstantDecl>(reference->getDecl()));
}

const FunctionDecl *calleeOf(const CallExpr &call) {
  const auto *named = dyn_cast<DeclRefExpr>(call.getCallee()->IgnoreParenCasts());
  return named ? dyn_cast<FunctionDecl>(named->getDecl()) : call.getDirectCallee();
}

/// The local variable that a node names.
const ValueDecl *localNamedBy(const Stmt *node) {
  const ValueDecl *named = isa<DeclRefExpr>(node) ? cast<DeclRefExpr>(node)->getDecl() : nullptr;
  return isa_and_nonnull<VarDecl, BindingDecl>(named) && named->getParentFunctionOrMethod() &&
                 !named->isLocalExternDecl()
             ? named
             : nullptr;
}

std::string describeOperator(const ASTContext &context, const BinaryOperator &operation) {
  const std::string text = "the built-in '" + operation.getOpcodeStr().str() + "'";
  if (!operation.getType()->hasFloatingRepresentation() || operation.getOpcode() == BO_Assign || operation.isCommaOp())
    return text;
  const FPOptions options = operation.getFPFeaturesInEffect(context.getLangOpts());
  if (const FPOptions usual(context.getLangOpts()); options != usual)
    return text + " under a floating-point pragma (" + llvm::utohexstr(options.getAsOpaqueInt()) + ")";
  // Clang rounds a product of constants, where it would fuse that of variables with the sum around it.
  const auto isFolded = [&](const Stmt *term) {
    const auto *product = dyn_cast<BinaryOperator>(cast<Expr>(term)->IgnoreParenCasts());
    return product && product->getOpcode() == BO_Mul && !product->isValueDependent() &&
           product->getType()->isRealFloatingType() && product->isEvaluatable(context);
  };
  const bool adds = operation.isAdditiveOp() || llvm::is_contained({BO_AddAssign, BO_SubAssign}, operation.getOpcode());
  return adds && options.allowFPContractWithinStatement() && llvm::any_of(operation.children(), isFolded)
             ? text + " of a constant product"
             : text;
}

/// All but the names of local variables.
std::string describe(const ASTContext &context, const Stmt *node) {
  if (const auto constant = isSpelledConstant(node) ? constantOf(context, cast<Expr>(node)) : std::nullopt)
    return *constant;
  if (const auto *reference = dyn_cast<DeclRefExpr>(node)) return identityOf(*reference->getDecl());
  if (const auto *member = dyn_cast<MemberExpr>(node)) return identityOf(*member->getMemberDecl());
  if (const auto *made = dyn_cast<CXXConstructExpr>(node)) return identityOf(*made->getConstructor());
  if (const auto *call = dyn_cast<CallExpr>(node))
    return calleeOf(*call) ? "a call to " + identityOf(*calleeOf(*call)) : "a call";
  if (const auto *operation = dyn_cast<BinaryOperator>(node)) return describeOperator(context, *operation);
  if (const auto *operation = dyn_cast<UnaryOperator>(node))
    return "the built-in '" + UnaryOperator::getOpcodeStr(operation->getOpcode()).str() + "'";
  if (const auto *literal = dyn_cast<FloatingLiteral>(node)) {
    SmallString<32> digits;
    literal->getValue().toString(digits);
    return "the " + typeName(context, literal->getType()) + " " + digits.str().str();
  }
  if (const auto *literal = dyn_cast<StringLiteral>(node)) return "the string '" + literal->getBytes().str() + "'";
  if (isa<PredefinedExpr>(node)) return "the name of its function";
  if (isa<ExplicitCastExpr, CXXScalarValueInitExpr, CompoundLiteralExpr, CXXNewExpr, CXXThisExpr>(node))
    return "a value of type '" + typeName(context, cast<Expr>(node)->getType()) + "'";
  // Clang fills its table of these names on first use, which two threads must not do at once.
  [[maybe_unused]] static const char *const first = node->getStmtClassName();
  std::string text = node->getStmtClassName();
  if (const auto *declarations = dyn_cast<DeclStmt>(node)) {
    text = "a declaration of";
    for (const Decl *declared : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declared)) text += " " + localOf(*variable);
  } else if (const auto *overloads = dyn_cast<UnresolvedLookupExpr>(node)) {
    text = "one of " + std::to_string(overloads->getNumDecls()) + " functions '" + overloads->getName().getAsString() +
           "'";
  }
  return text;
}

} // namespace

bool agree(const Meaning &one, const Meaning &other) {
  return one.empty() || other.empty() || std::ranges::find_first_of(one, other) != one.end();
}

Meaning meaningAtSource(const ASTContext &context, const Stmt *node, const Destination &destination) {
  const auto *variable = isa<DeclRefExpr>(node) ? dyn_cast<VarDecl>(cast<DeclRefExpr>(node)->getDecl()) : nullptr;
  const ValueDecl *local = localNamedBy(node);
  const SourceManager &sources = context.getSourceManager();
  if (local) {
    const DeclContext *home = local->getParentFunctionOrMethod();
    while (isa<CapturedDecl>(home)) home = home->getParent();
    if (!home->Encloses(destination.function) ||
        !sources.isBeforeInTranslationUnit(sources.getExpansionLoc(local->getLocation()), destination.start))
      return {isa<ParmVarDecl>(local) ? argumentOf(*local) : localOf(*local)};
  }
  const auto *member = dyn_cast<MemberExpr>(node);
  if (destination.offloads &&
      (variable || (member && member->isImplicitAccess() && isa<FieldDecl>(member->getMemberDecl()))))
    return {};
  Meaning meaning = {local ? outerLocalOf(*local) : describe(context, node)};
  const QualType type = variable ? variable->getType() : QualType();
  if (variable && destination.modified.contains(variable) &&
      (type->isIntegralOrEnumerationType() || type->isPointerType() || ast::knownAs(type) == ast::Known::Iterator))
    meaning.push_back(localOf(*variable));
  return meaning;
}

Meaning meaningInOutput(const ASTContext &context, const Stmt *node,
                        llvm::function_ref<bool(SourceLocation)> isGenerated) {
  const ValueDecl *local = localNamedBy(node);
  if (!local) return {describe(context, node)};
  Meaning meaning = {outerLocalOf(*local), argumentOf(*local)};
  if (!isGenerated(local->getLocation())) return meaning;
  meaning[0] = localOf(*local);
  // The argument of a helper's template has become a constant.
  if (const auto constant = constantOf(context, cast<Expr>(node))) meaning.push_back(*constant);
  return meaning;
}

std::optional<std::string> bindingTypeOf(const ASTContext &context, const Stmt *node) {
  const QualType type = isa<Expr>(node) ? cast<Expr>(node)->getType() : QualType();
  if (type.isNull() || (!type->isArithmeticType() && !type->isRecordType())) return std::nullopt;
  return "a value of type '" + typeName(context, type) + "'";
}

const Expr *underImplicit(const Stmt *node) {
  if (const auto *conversion = dyn_cast<ImplicitCastExpr>(node)) return conversion->getSubExpr();
  if (const auto *full = dyn_cast<FullExpr>(node)) return full->getSubExpr();
  if (const auto *made = dyn_cast<MaterializeTemporaryExpr>(node)) return made->getSubExpr();
  if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(node)) return bound->getSubExpr();
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(node)) return list->getSubExpr();
  if (const auto *made = dyn_cast<CXXConstructExpr>(node);
      made && !isa<CXXTemporaryObjectExpr>(made) && made->getParenOrBraceRange().isInvalid() &&
      made->getNumArgs() > 0 && !isa<CXXDefaultArgExpr>(made->getArg(0)))
    return made->getArg(0);
  const auto *call = dyn_cast<CXXMemberCallExpr>(node);
  const Expr *object = call ? call->getImplicitObjectArgument() : nullptr;
  return object && object->getSourceRange() == call->getSourceRange() ? object : nullptr;
}

bool isTransparent(const Stmt *node) {
  if (isa<ParenExpr, NullStmt, CXXDefaultArgExpr, CXXDefaultInitExpr, ImplicitValueInitExpr>(node)) return true;
  const auto *made = dyn_cast<CXXConstructExpr>(node);
  if (made) return underImplicit(made) && made->getConstructor()->isCopyOrMoveConstructor();
  return underImplicit(node) && !isa<CXXMemberCallExpr>(node);
}

SmallVector<const Stmt *> writtenChildrenOf(const Stmt *node) {
  if (const Expr *under = underImplicit(node)) return {under};
  // The arguments of a failed assertion tell where it stands.
  if (isSpelledConstant(node) || isa<PredefinedExpr>(node) || ast::roleOf(node) == ast::Role::Assertion) return {};
  if (const auto *lambda = dyn_cast<LambdaExpr>(node)) return llvm::to_vector(ast::writtenPartsOf(*lambda));
  if (const auto *loop = dyn_cast<CXXForRangeStmt>(node))
    return loop->getInit() ? SmallVector<const Stmt *>{loop->getInit(), loop->getRangeInit(), loop->getBody()}
                           : SmallVector<const Stmt *>{loop->getRangeInit(), loop->getBody()};
  if (const auto *directive = dyn_cast<OMPExecutableDirective>(node))
    return directive->hasAssociatedStmt() ? SmallVector<const Stmt *>{directive->getRawStmt()}
                                          : SmallVector<const Stmt *>{};
  if (const auto *list = dyn_cast<InitListExpr>(node); list && list->getSyntacticForm())
    node = list->getSyntacticForm();
  // The member says which object it is of, if that has no text.
  if (const auto *member = dyn_cast<MemberExpr>(node); member && member->isImplicitAccess()) return {};
  SmallVector<const Stmt *> children;
  llvm::append_range(children, ast::hiddenChildrenOf(node));
  llvm::copy_if(llvm::drop_begin(node->children(), isa<CXXOperatorCallExpr>(node) ? 1 : 0),
                std::back_inserter(children), [](const Stmt *child) { return child != nullptr; });
  return children;
}

} // namespace loopweave::output
