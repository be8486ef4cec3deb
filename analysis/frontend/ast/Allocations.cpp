#include "analysis/frontend/ast/Allocations.h"

#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/ast/Matching.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Types.h"
#include "analysis/frontend/ast/Wrappers.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace loopweave::ast {
namespace {

using Start = Variable::Start;

QualType templateArgument(QualType type, unsigned index) {
  return cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs()[index].getAsType();
}

/// A matcher from a plain test.
template <class Node> ast_matchers::internal::Matcher<Node> passes(bool (*test)(const Node &)) {
  struct Test : ast_matchers::internal::SingleNodeMatcherInterface<Node> {
    explicit Test(bool (*test)(const Node &)) : test(test) {}
    bool matchesNode(const Node &node) const override { return test(node); }
    bool (*test)(const Node &);
  };
  return ast_matchers::internal::Matcher<Node>(new Test(test));
}

bool isListed(const FunctionDecl &function) { return libraryFunction(&function) != nullptr; }
bool usesGlobalAllocator(const CXXNewExpr &made) {
  return made.getOperatorNew() && made.getOperatorNew()->isReplaceableGlobalAllocationFunction();
}
bool isFree(const CallExpr &call) { return roleOf(&call) == Role::Free; }
bool runsNoDestructor(const CXXDeleteExpr &ending) { return !ending.getDestroyedType().isDestructedType(); }

template <class... Names> auto callsLibrary(Names... names) {
  return callee(functionDecl(hasAnyName(names...), passes(isListed)));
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

/// It holds no pointer and has no destructor, and its assignments call nothing and name nothing but locals.
bool keepsToItself(const CXXRecordDecl &record) {
  const auto reachesOut = [](const Stmt *node) {
    const VarDecl *variable = variableOf(node);
    return isa<CallExpr, CXXNewExpr, CXXThrowExpr, AsmStmt, LambdaExpr>(node) ||
           (variable && !variable->hasLocalStorage() && !variable->getType().isConstQualified());
  };
  const auto isContained = [&](const CXXMethodDecl *method) {
    const bool assigns = method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator();
    return !assigns || !method->isUserProvided() || (method->getBody() && !findNode(method->getBody(), reachesOut));
  };
  const auto holdsNumbers = [](const FieldDecl *field) { return innermostOf(field->getType())->isArithmeticType(); };
  return record.hasTrivialDestructor() && !record.isDynamicClass() && llvm::all_of(record.fields(), holdsNumbers) &&
         llvm::all_of(record.methods(), isContained);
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
  if (isStdVector(element)) {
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
  static const StatementMatcher matcher = expr(anyOf(
      // std::make_unique<float[]>(n)
      callExpr(callsLibrary("make_unique")).bind("zeroed"),
      // std::make_unique_for_overwrite<float[]>(n)
      callExpr(callsLibrary("make_unique_for_overwrite")),
      // std::unique_ptr<float[]>(new float[n])
      cxxConstructExpr(argumentCountIs(1)).bind("adopts")));
  const auto made = bindingsAt(matcher, *initializer, context);
  if (!made) return {};
  if (const auto *adopts = made->getNodeAs<CXXConstructExpr>("adopts"))
    return heapStorageOf(context, adopts->getArg(0), context.getPointerType(element));
  return FreshMemory{made->getNodeAs<Expr>("zeroed") ? Start::Value : Start::Indeterminate, nullptr, element};
}

std::optional<FreshMemory> contentsOf(const ASTContext &context, QualType type, const Expr *initializer) {
  if (isStdVector(type)) return vectorStorage(type, initializer);
  if (isUniquePointer(type)) return uniqueStorage(context, type, initializer);
  if (type->isPointerType()) return initializer ? heapStorageOf(context, initializer, type) : std::nullopt;
  if (isStdArray(type)) return FreshMemory{startOfArray(initializer), nullptr, templateArgument(type, 0)};
  if (type->isArrayType()) return FreshMemory{startOfArray(initializer), nullptr, type};
  return {};
}

/// The type of one element, under all the dimensions.
QualType innermost(QualType type, bool inRows) {
  for (;;) {
    if (const ArrayType *array = type->getAsArrayTypeUnsafe())
      type = array->getElementType().withFastQualifiers(type.getCVRQualifiers());
    else if (isStdArray(type) || (inRows && isStdVector(type) && !templateArgument(type, 0)->isBooleanType()))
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
  if (isStandard(type, "complex") || isStdSpan(type) || knownAs(type) == Known::Iterator) return true;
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
  return (record->isTriviallyCopyable() || keepsToItself(*record)) && record->getNumBases() == 0 && !hasTemplate &&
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

std::optional<FreshMemory> heapStorageOf(const ASTContext &context, const Expr *allocation, QualType pointer) {
  static const StatementMatcher matcher = expr(anyOf(
      // new float[n]
      cxxNewExpr(ast_matchers::isArray(), passes(usesGlobalAllocator)).bind("new"),
      // calloc(n, sizeof(float))
      callExpr(callsLibrary("calloc")).bind("zeroed"),
      // malloc(n * sizeof(float))
      callExpr(callsLibrary("malloc", "aligned_alloc"))));
  allocation = allocation->IgnoreParenCasts();
  if (const auto *call = dyn_cast<CallExpr>(allocation); call && allocationReturnedBy(call->getDirectCallee()))
    allocation = allocationReturnedBy(call->getDirectCallee());
  const auto made = bindingsAt(matcher, *allocation, context);
  if (!made) return {};
  const auto *array = made->getNodeAs<CXXNewExpr>("new");
  const Start start = array                             ? startOfArray(array->getInitializer())
                      : made->getNodeAs<Expr>("zeroed") ? Start::Value
                                                        : Start::Indeterminate;
  return ofInertElements(FreshMemory{start, nullptr, pointer->getPointeeType()});
}

const VarDecl *pointerReleasedBy(const ASTContext &context, const Stmt *statement) {
  static const auto pointer = expr(ignoringParenCasts(declRefExpr(to(varDecl().bind("pointer")))));
  static const StatementMatcher matcher = expr(anyOf(
      // free(p)
      callExpr(passes(isFree), hasArgument(0, pointer)),
      // delete[] p
      cxxDeleteExpr(passes(runsNoDestructor), has(pointer))));
  const auto release = bindingsAt(matcher, *statement, context);
  return release ? release->getNodeAs<VarDecl>("pointer") : nullptr;
}

bool hasInertElements(QualType owner) {
  const QualType element = elementOf(owner);
  return ownsPlainly(owner) &&
         (knownAs(element) == Known::Vector ? hasInertElements(element) : isInert(innermostOf(element)));
}

std::optional<FreshMemory> contentsMadeBy(const ASTContext &context, QualType type, const Expr *initializer) {
  return ofInertElements(contentsOf(context, type, initializer), isStdVector(type));
}

std::optional<FreshMemory> storageOf(const VarDecl &variable, bool contents) {
  const QualType type = variable.getType();
  const bool isParameter = isa<ParmVarDecl>(variable); // Its initializer is a default argument.
  if (contents && isParameter)
    return isStdArray(type) ? ofInertElements(FreshMemory{Start::Unknown, nullptr, type}) : std::nullopt;
  if (contents) return contentsMadeBy(variable.getASTContext(), type, variable.getInit());
  if (isParameter) return ofInertElements(FreshMemory{Start::Unknown, nullptr, type});
  if (!type->isScalarType() || !variable.hasInit())
    return ofInertElements(FreshMemory{startOfArray(variable.getInit()), nullptr, type});
  const Expr *fill = variable.getInit();
  if (const auto *list = dyn_cast<InitListExpr>(fill)) fill = list->getNumInits() == 1 ? list->getInit(0) : nullptr;
  return ofInertElements(FreshMemory{Start::Value, fill, type});
}

} // namespace loopweave::ast
