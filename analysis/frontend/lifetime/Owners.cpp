#include "analysis/frontend/lifetime/Owners.h"

#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/ast/Mutations.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Uses.h"
#include "analysis/frontend/syntax/Tree.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace loopweave::sites {
namespace {

using Kind = VariableUse::Kind;

const CXXConstructExpr *constructionOf(const VarDecl &variable) {
  return variable.hasInit() && !isa<ParmVarDecl>(variable) ? dyn_cast<CXXConstructExpr>(skipCopies(variable.getInit()))
                                                           : nullptr;
}

/// Its definition, if that shows how the members are made.
const CXXConstructorDecl *constructorOf(const VarDecl &variable) {
  const CXXConstructExpr *made = constructionOf(variable);
  const auto *constructor = made ? cast_or_null<CXXConstructorDecl>(made->getConstructor()->getDefinition()) : nullptr;
  return constructor && constructor->hasBody() && !constructor->isDelegatingConstructor() ? constructor : nullptr;
}

/// Other than releasing memory.
bool hasEffect(const Stmt *node) {
  if (const auto *ending = dyn_cast<CXXDeleteExpr>(node))
    return !isa<MemberExpr>(ending->getArgument()->IgnoreParenCasts()) || ending->getDestroyedType().isDestructedType();
  if (roleOf(node) == Role::Free) return !isa<MemberExpr>(cast<CallExpr>(node)->getArg(0)->IgnoreParenCasts());
  const auto *member = dyn_cast<MemberExpr>(node);
  if (member) return !isa<CXXThisExpr>(member->getBase()) || !isa<FieldDecl>(member->getMemberDecl());
  return !isa<CompoundStmt, IfStmt, NullStmt, CastExpr, ParenExpr, CXXThisExpr, DeclRefExpr>(node);
}

bool onlyReleases(const CXXDestructorDecl *destructor, const FieldDecl &member) {
  if (!destructor || !destructor->isUserProvided()) return true;
  const FunctionDecl *definition = destructor->getDefinition();
  return definition && definition->hasBody() &&
         llvm::all_of(usesThroughThis(CodeTree::of(*definition), member), [](const VariableUse &use) {
           return llvm::is_contained({Kind::Mention, Kind::Test, Kind::Release, Kind::Repoint}, use.kind);
         });
}

/// What the constructor gives the member, in its list and in its body. Nothing if the memory may escape there.
std::optional<std::vector<const Expr *>> valuesGiven(const CXXConstructorDecl &constructor, const FieldDecl &member) {
  std::vector<const Expr *> values;
  for (const CXXCtorInitializer *initializer : constructor.inits())
    if (initializer->getMember() == &member) values.push_back(initializer->getInit());
  for (const VariableUse &use : usesThroughThis(CodeTree::of(constructor), member)) {
    if (use.kind == Kind::Escape || use.kind == Kind::Release) return std::nullopt;
    if (use.kind == Kind::Repoint) values.push_back(cast<BinaryOperator>(use.operation)->getRHS());
  }
  return values;
}

} // namespace

std::optional<FreshMemory> storageOfMember(const VarDecl &variable, const FieldDecl &member) {
  const CXXConstructorDecl *constructor = constructorOf(variable);
  if (!constructor) return {};
  const CXXRecordDecl *record = constructor->getParent();
  if (record != member.getParent() || record->isUnion() || record->getNumBases() > 0 ||
      !onlyReleases(record->getDestructor(), member))
    return {};
  std::optional<FreshMemory> storage;
  for (const Expr *value : valuesGiven(*constructor, member).value_or(std::vector<const Expr *>())) {
    if (const auto *hidden = dyn_cast<CXXDefaultInitExpr>(value)) value = hidden->getExpr();
    if (value->IgnoreParenCasts()->isNullPointerConstant(variable.getASTContext(), Expr::NPC_ValueDependentIsNotNull))
      continue;
    storage = contentsMadeBy(variable.getASTContext(), member.getType(), value);
    if (!storage) return {};
    // The constructor's body may fill it, and its text means nothing in the region.
    storage->start = Variable::Start::Unknown;
  }
  return storage;
}

bool ownsElementsThrough(const VarDecl &variable, const FieldDecl &member) {
  static const std::map<std::string, StringRef> pointers = {
      {"Eigen::Array", "m_data"}, {"Eigen::Matrix", "m_data"},     {"cv::Mat", "data"},
      {"cv::Mat_", "data"},       {"boost::multi_array", "base_"}, {"Kokkos::View", "m_impl_handle"}};
  const auto nameOf = [](QualType type) {
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    return record ? record->getQualifiedNameAsString() : "";
  };
  const auto isSizeOrLabel = [&](const Expr *argument) {
    const Expr *written = argument->IgnoreUnlessSpelledInSource();
    return isa<CXXDefaultArgExpr>(argument) || isa<StringLiteral>(written) || written->getType()->isIntegerType() ||
           llvm::is_contained({"cv::Size_", "boost::detail::multi_array::extent_gen"}, nameOf(written->getType()));
  };
  const auto pointer = pointers.find(nameOf(variable.getType()));
  const CXXConstructExpr *made = constructionOf(variable);
  return pointer != pointers.end() && member.getName() == pointer->second && made && made->getNumArgs() > 0 &&
         llvm::all_of(made->arguments(), isSizeOrLabel);
}

bool onlyOwnsArrays(const VarDecl &variable) {
  const CXXConstructorDecl *constructor = constructorOf(variable);
  if (!constructor || !constructor->hasTrivialBody() || variable.getType()->isArrayType()) return false;
  const CXXRecordDecl *record = constructor->getParent();
  const CXXDestructorDecl *destructor = record->getDestructor();
  const auto isNumber = [](const FieldDecl *field) { return field->getType()->isArithmeticType(); };
  const auto isNumberOrArray = [&](const FieldDecl *field) {
    return isNumber(field) || storageOfMember(variable, *field);
  };
  return !llvm::all_of(record->fields(), isNumber) && llvm::all_of(record->fields(), isNumberOrArray) &&
         !(destructor && findNode(destructor->getBody(), hasEffect));
}

const Expr *argumentFor(const VarDecl &variable, const FieldDecl &member) {
  std::set<const VarDecl *> changed;
  for (const CXXCtorInitializer *initializer : constructorOf(variable)->inits())
    changed.merge(modifiedIn(initializer->getInit()));
  for (const CXXCtorInitializer *initializer : constructorOf(variable)->inits()) {
    const Expr *value = initializer->getInit();
    if (const auto *list = dyn_cast<InitListExpr>(value); list && list->getNumInits() == 1) value = list->getInit(0);
    const auto *parameter = dyn_cast_or_null<ParmVarDecl>(variableOf(value));
    if (initializer->getMember() == &member && parameter && !changed.contains(parameter) && !member.isBitField() &&
        variable.getASTContext().hasSameUnqualifiedType(parameter->getType(), member.getType()))
      return constructionOf(variable)->getArg(parameter->getFunctionScopeIndex());
  }
  return nullptr;
}

} // namespace loopweave::sites
