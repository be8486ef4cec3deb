#include "analysis/frontend/ast/Types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringSwitch.h>

using namespace clang;

namespace loopweave::ast {

static const ClassTemplateSpecializationDecl *specializationOf(QualType type) {
  return dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
}

bool isInLibraryNamespace(const Decl &declaration) {
  const auto *home = dyn_cast<NamespaceDecl>(declaration.getDeclContext()->getRedeclContext());
  return declaration.isInStdNamespace() || (home && home->getName() == "__gnu_cxx");
}

std::string aliasClassOf(const ASTContext &context, QualType type) {
  for (const auto *alias = type->getAs<TypedefType>(); alias; alias = alias->desugar()->getAs<TypedefType>())
    if (alias->getDecl()->hasAttr<MayAliasAttr>()) return "";
  if (type->isAnyCharacterType() || type->isEnumeralType()) return "";
  if (type->isPointerType()) return "pointer";
  if (type->isIntegerType()) return "integer of " + std::to_string(context.getTypeSize(type)) + " bits";
  return type->isRealFloatingType() ? type.getCanonicalType().getUnqualifiedType().getAsString() : "";
}

std::string addressOperator(QualType type) {
  const CXXRecordDecl *record = type.isNull() ? nullptr : type.getNonReferenceType()->getAsCXXRecordDecl();
  const bool overloads =
      record && record->hasDefinition() &&
      record->getDefinition()->hasMemberName(record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Amp));
  return overloads ? "__builtin_addressof" : "&";
}

std::string addressOf(const std::string &lvalue, QualType type) {
  const std::string taking = addressOperator(type);
  return taking + (taking == "&" ? lvalue : "(" + lvalue + ")");
}

bool holdsArray(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return type->isArrayType();
  const auto *derived = dyn_cast<CXXRecordDecl>(record);
  return llvm::any_of(record->fields(), [](const FieldDecl *field) { return holdsArray(field->getType()); }) ||
         (derived && derived->hasDefinition() &&
          llvm::any_of(derived->bases(), [](const CXXBaseSpecifier &base) { return holdsArray(base.getType()); }));
}

bool isStandard(QualType type, StringRef name) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->isInStdNamespace() && record->getName() == name;
}

Known knownAs(QualType type) {
  const ClassTemplateSpecializationDecl *record = specializationOf(type);
  if (!record || !record->getIdentifier() || !isInLibraryNamespace(*record) ||
      record->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
    return Known::None;
  const StringRef name = record->getName();
  const QualType argument = record->getTemplateArgs()[0].getAsType();
  if (name == "__normal_iterator" || name == "__wrap_iter") return Known::Iterator;
  if (name == "reverse_iterator" && reversedBy(argument).isNull() &&
      (argument->isPointerType() || knownAs(argument) == Known::Iterator))
    return Known::Iterator;
  if ((name == "vector" && argument->isBooleanType()) || (name == "complex" && !argument->isArithmeticType()))
    return Known::None;
  // A deleter may bring a class of its own for the pointer.
  if (name == "unique_ptr")
    if (const CXXRecordDecl *deleter =
            record->getTemplateArgs()[1].getAsType().getNonReferenceType()->getAsCXXRecordDecl();
        deleter && !deleter->lookup(&record->getASTContext().Idents.get("pointer")).empty())
      return Known::None;
  return llvm::StringSwitch<Known>(name)
      .Case("array", Known::Array)
      .Cases({"vector", "valarray", "basic_string"}, Known::Vector)
      .Cases({"span", "basic_string_view", "initializer_list"}, Known::Span)
      .Cases({"unique_ptr", "shared_ptr"}, Known::Smart)
      .Case("complex", Known::Complex)
      .Default(Known::None);
}

QualType reversedBy(QualType type) {
  return knownAs(type) == Known::Iterator && specializationOf(type)->getName() == "reverse_iterator"
             ? specializationOf(type)->getTemplateArgs()[0].getAsType()
             : QualType();
}

bool ownsPlainly(QualType type) {
  if (knownAs(type) != Known::Vector && !isUniquePointer(type)) return false;
  const QualType helper = specializationOf(type)->getTemplateArgs().asArray().back().getAsType();
  return isStandard(type, "valarray") || isStandard(helper, "allocator") || isStandard(helper, "default_delete");
}

bool isHandle(QualType type) {
  const Known known = knownAs(type);
  return type->isPointerType() || (known != Known::None && known != Known::Array && known != Known::Complex);
}

bool isArray(QualType type) { return type->isArrayType() || knownAs(type) == Known::Array; }

QualType elementOf(QualType type) {
  if (type->isPointerType() || type->isReferenceType()) return type->getPointeeType();
  if (type->isArrayType()) return type->getAsArrayTypeUnsafe()->getElementType();
  const Known known = knownAs(type);
  if (known == Known::None || known == Known::Complex) return {};
  const QualType argument = specializationOf(type)->getTemplateArgs()[0].getAsType();
  const bool inside = known == Known::Iterator || (known == Known::Smart && argument->isIncompleteArrayType());
  return inside ? elementOf(argument) : argument;
}

QualType innermostOf(QualType type) { return isArray(type) ? innermostOf(elementOf(type)) : type; }

bool hasMutableMembers(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->hasDefinition() && record->hasMutableFields();
}

std::optional<std::int64_t> constantExtent(QualType type) {
  if (knownAs(type) == Known::Array) return specializationOf(type)->getTemplateArgs()[1].getAsIntegral().getExtValue();
  const auto *array = dyn_cast_or_null<ConstantArrayType>(type->getAsArrayTypeUnsafe());
  return array ? std::optional(array->getSExtSize()) : std::nullopt;
}

std::vector<const Expr *> sizesWrittenIn(QualType type) {
  std::vector<const Expr *> sizes;
  while (!type.isNull() && type->isVariablyModifiedType()) {
    const Type *written = type.IgnoreParens().getTypePtr();
    if (const auto *array = dyn_cast<VariableArrayType>(written); array && array->getSizeExpr())
      sizes.push_back(array->getSizeExpr());
    type = isa<ArrayType>(written)     ? cast<ArrayType>(written)->getElementType()
           : isa<PointerType>(written) ? written->getPointeeType()
           : isa<TypeOfType>(written)  ? cast<TypeOfType>(written)->getUnmodifiedType()
                                       : QualType();
  }
  return sizes;
}

std::vector<const Expr *> hiddenChildrenOf(const Stmt *node) {
  if (const auto *conversion = dyn_cast<ExplicitCastExpr>(node)) return sizesWrittenIn(conversion->getTypeAsWritten());
  std::vector<const Expr *> hidden;
  if (const auto *lambda = dyn_cast<LambdaExpr>(node))
    for (const ParmVarDecl *parameter : lambda->getCallOperator()->parameters())
      if (parameter->hasInit()) hidden.push_back(parameter->getInit());
  if (const auto *declarations = dyn_cast<DeclStmt>(node))
    for (const Decl *declared : declarations->decls()) {
      const QualType type = isa<VarDecl>(declared)           ? cast<VarDecl>(declared)->getType()
                            : isa<TypedefNameDecl>(declared) ? cast<TypedefNameDecl>(declared)->getUnderlyingType()
                                                             : QualType();
      // Clang itself lists the sizes of an array.
      if (!type.isNull() && !isa<ArrayType>(type)) llvm::append_range(hidden, sizesWrittenIn(type));
    }
  return hidden;
}

std::vector<const Stmt *> writtenPartsOf(const LambdaExpr &lambda) {
  std::vector<const Stmt *> parts;
  for (const auto &[capture, value] : llvm::zip(lambda.captures(), lambda.capture_inits()))
    if (value && lambda.isInitCapture(&capture)) parts.push_back(value);
  llvm::append_range(parts, hiddenChildrenOf(&lambda));
  parts.push_back(lambda.getBody());
  return parts;
}

} // namespace loopweave::ast
