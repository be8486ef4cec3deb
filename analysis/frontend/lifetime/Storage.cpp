#include "analysis/frontend/lifetime/Storage.h"

#include "analysis/frontend/syntax/Footprint.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace loopweave::sites {
namespace {

using Start = Variable::Start;

QualType templateArgument(QualType type, unsigned index) {
  return cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs()[index].getAsType();
}

bool isZero(const Expr *initializer) {
  initializer = initializer->IgnoreParenImpCasts();
  if (const auto *list = dyn_cast<InitListExpr>(initializer))
    return llvm::all_of(list->inits(), isZero) && (!list->hasArrayFiller() || isZero(list->getArrayFiller()));
  if (const auto *integer = dyn_cast<IntegerLiteral>(initializer)) return integer->getValue().isZero();
  if (const auto *real = dyn_cast<FloatingLiteral>(initializer)) return real->getValue().isPosZero();
  return isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(initializer);
}

Start startOfArray(const Expr *initializer) {
  if (!initializer) return Start::Indeterminate;
  const auto *construction = dyn_cast<CXXConstructExpr>(initializer);
  if (construction && construction->getNumArgs() == 0 && construction->getConstructor()->isTrivial())
    return construction->requiresZeroInitialization() ? Start::Value : Start::Indeterminate;
  return isZero(initializer) ? Start::Value : Start::Unknown;
}

/// It calls nothing and changes nothing, and does not speak of the object that is being made.
bool isPlainValue(const Stmt *value) {
  const auto *unary = dyn_cast_or_null<UnaryOperator>(value);
  const auto *binary = dyn_cast_or_null<BinaryOperator>(value);
  return !value || (!isa<CXXThisExpr, CallExpr, CXXNewExpr>(value) && !(unary && unary->isIncrementDecrementOp()) &&
                    !(binary && binary->isAssignmentOp()) && llvm::all_of(value->children(), isPlainValue));
}

std::optional<FreshMemory> vectorStorage(QualType type, const Expr *initializer) {
  const QualType element = templateArgument(type, 0);
  const auto *construction = initializer ? dyn_cast<CXXConstructExpr>(skipCopies(initializer)) : nullptr;
  // A vector that is moved from another keeps that one's buffer, and the pointers into it.
  if (!construction || construction->getConstructor()->isMoveConstructor() || element->isBooleanType() ||
      !isStandard(templateArgument(type, 1), "allocator"))
    return {};
  SmallVector<const Expr *> arguments;
  llvm::copy_if(construction->arguments(), std::back_inserter(arguments),
                [](const Expr *argument) { return !isa<CXXDefaultArgExpr>(argument); });
  if (isStandard(element, "vector")) {
    // The rows of a vector of vectors.
    const bool hasPattern = arguments.size() == 2 && arguments[0]->getType()->isIntegerType();
    const auto rows = hasPattern ? vectorStorage(element, arguments[1]) : std::nullopt;
    return rows ? rows : FreshMemory{Start::Unknown, nullptr, element};
  }
  if (arguments.empty() || arguments.size() > 2 || !arguments[0]->getType()->isIntegerType())
    return FreshMemory{Start::Unknown, nullptr, element};
  if (arguments.size() == 1) return FreshMemory{Start::Value, nullptr, element};
  if (isStandard(arguments[1]->getType(), "allocator")) return FreshMemory{Start::Unknown, nullptr, element};
  return FreshMemory{Start::Value, arguments[1], element};
}

std::optional<FreshMemory> uniqueStorage(const ASTContext &context, QualType type, const Expr *initializer) {
  const QualType owned = templateArgument(type, 0);
  if (!initializer || !owned->isArrayType() || !isStandard(templateArgument(type, 1), "default_delete")) return {};
  const QualType element = context.getBaseElementType(owned);
  initializer = skipCopies(initializer);
  const std::string maker = libraryName(initializer);
  if (maker == "make_unique") return FreshMemory{Start::Value, nullptr, element};
  if (maker == "make_unique_for_overwrite") return FreshMemory{Start::Indeterminate, nullptr, element};
  const auto *construction = dyn_cast<CXXConstructExpr>(initializer);
  if (!construction || construction->getNumArgs() != 1) return {};
  return heapStorageOf(construction->getArg(0), context.getPointerType(element));
}

std::optional<FreshMemory> contentsOf(const VarDecl &variable) {
  const QualType type = variable.getType();
  const Expr *initializer = variable.getInit();
  if (isStandard(type, "vector")) return vectorStorage(type, initializer);
  if (isStandard(type, "unique_ptr")) return uniqueStorage(variable.getASTContext(), type, initializer);
  if (type->isPointerType()) return initializer ? heapStorageOf(initializer, type) : std::nullopt;
  if (isStandard(type, "array")) return FreshMemory{startOfArray(initializer), nullptr, templateArgument(type, 0)};
  if (type->isArrayType()) return FreshMemory{startOfArray(initializer), nullptr, type};
  return {};
}

/// The type of one element, under all the dimensions.
QualType innermost(QualType type, bool inRows) {
  for (;;) {
    if (const ArrayType *array = type->getAsArrayTypeUnsafe())
      type = array->getElementType().withFastQualifiers(type.getCVRQualifiers());
    else if (isStandard(type, "array") ||
             (inRows && isStandard(type, "vector") && !templateArgument(type, 0)->isBooleanType()))
      type = templateArgument(type, 0);
    else
      return type;
  }
}

std::optional<FreshMemory> ofInertElements(std::optional<FreshMemory> storage, bool inRows = false) {
  if (storage) storage->element = innermost(storage->element, inRows);
  return storage && isInert(storage->element) ? storage : std::nullopt;
}

} // namespace

bool isInert(QualType type) {
  const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record) return !type.isVolatileQualified() && !type->isAtomicType();
  if (isStandard(type, "complex") || isStandard(type, "span") || knownAs(type) == Known::Iterator) return true;
  const auto onlyCopies = [](const CXXConstructorDecl *constructor) {
    const FunctionDecl *definition = nullptr;
    return !constructor->isUserProvided() || !constructor->isUsed() ||
           (constructor->hasBody(definition) && definition->hasTrivialBody() &&
            llvm::all_of(cast<CXXConstructorDecl>(definition)->inits(),
                         [](const CXXCtorInitializer *initializer) { return isPlainValue(initializer->getInit()); }));
  };
  const auto hasTemplate = llvm::any_of(record->decls(), [](const Decl *member) {
    return isa<FunctionTemplateDecl>(member) && isa<CXXConstructorDecl>(member->getAsFunction());
  });
  return record->isTriviallyCopyable() && record->getNumBases() == 0 && !hasTemplate &&
         llvm::all_of(record->ctors(), onlyCopies) && llvm::all_of(record->fields(), [](const FieldDecl *field) {
           return isInert(field->getType()) && isPlainValue(field->getInClassInitializer());
         });
}

const Expr *skipCopies(const Expr *initializer) {
  for (;;) {
    initializer = initializer->IgnoreParenCasts()->IgnoreImplicit();
    const auto *copy = dyn_cast<CXXConstructExpr>(initializer);
    if (copy && copy->isElidable())
      initializer = copy->getArg(0);
    else if (initializer == initializer->IgnoreParenCasts())
      return initializer;
  }
}

std::optional<FreshMemory> heapStorageOf(const Expr *allocation, QualType pointer) {
  allocation = allocation->IgnoreParenCasts();
  const QualType element = pointer->getPointeeType();
  if (const auto *array = dyn_cast<CXXNewExpr>(allocation)) {
    const FunctionDecl *allocator = array->getOperatorNew();
    if (!array->isArray() || !allocator || !allocator->isReplaceableGlobalAllocationFunction()) return {};
    return ofInertElements(FreshMemory{startOfArray(array->getInitializer()), nullptr, element});
  }
  const std::string name = libraryName(allocation);
  if (name == "calloc") return ofInertElements(FreshMemory{Start::Value, nullptr, element});
  if (name == "malloc" || name == "aligned_alloc")
    return ofInertElements(FreshMemory{Start::Indeterminate, nullptr, element});
  return {};
}

std::optional<FreshMemory> storageOf(const VarDecl &variable, bool contents) {
  const QualType type = variable.getType();
  const bool isParameter = isa<ParmVarDecl>(variable); // Its initializer is a default argument.
  if (contents && isParameter)
    return isStandard(type, "array") ? ofInertElements(FreshMemory{Start::Unknown, nullptr, type}) : std::nullopt;
  if (contents) return ofInertElements(contentsOf(variable), isStandard(type, "vector"));
  if (isParameter) return ofInertElements(FreshMemory{Start::Unknown, nullptr, type});
  if (!type->isScalarType() || !variable.hasInit())
    return ofInertElements(FreshMemory{startOfArray(variable.getInit()), nullptr, type});
  const Expr *fill = variable.getInit();
  if (const auto *list = dyn_cast<InitListExpr>(fill)) fill = list->getNumInits() == 1 ? list->getInit(0) : nullptr;
  return ofInertElements(FreshMemory{Start::Value, fill, type});
}

} // namespace loopweave::sites
