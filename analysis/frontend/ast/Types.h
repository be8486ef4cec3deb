// Arrays, and the classes of the standard library that stand for arrays and pointers.
#pragma once

#include <clang/AST/ExprCXX.h>

namespace loopweave::ast {

/// It is declared in `std`, or where a standard library keeps its iterators.
bool isInLibraryNamespace(const clang::Decl &declaration);
/// Whether `type` is the standard library's class or template `name`.
bool isStandard(clang::QualType type, llvm::StringRef name);

/// Classes of the standard library that are known by name, because their members are private.
enum class Known : std::uint8_t {
  None,
  Array,    ///< `std::array`
  Vector,   ///< Owns a run of elements: `std::vector`, `std::valarray`, `std::string`.
  Span,     ///< Looks at one: `std::span`, `std::string_view`, `std::initializer_list`.
  Smart,    ///< `std::unique_ptr`, `std::shared_ptr`
  Iterator, ///< Of a vector or span, or a reverse iterator of those or of an array.
  Complex,
};

Known knownAs(clang::QualType type);
/// The classes among those whose storage the analysis of lifetimes follows.
/// By the language's rules for aliasing, objects of two different classes are never one. Empty for a type that may be
/// anything.
std::string aliasClassOf(const clang::ASTContext &context, clang::QualType type);

/// What takes the address of a parenthesized lvalue of this type: `&`, unless its class gives that another meaning.
std::string addressOperator(clang::QualType type);
std::string addressOf(const std::string &lvalue, clang::QualType type);

/// It is an array, or has one among its members.
bool holdsArray(clang::QualType type);

inline bool isStdVector(clang::QualType type) { return isStandard(type, "vector"); }
inline bool isStdArray(clang::QualType type) { return isStandard(type, "array"); }
inline bool isStdSpan(clang::QualType type) { return isStandard(type, "span"); }
inline bool isUniquePointer(clang::QualType type) { return isStandard(type, "unique_ptr"); }
/// For a reverse iterator, the type of the one that it turns round. Otherwise null.
clang::QualType reversedBy(clang::QualType type);
/// A vector or a `unique_ptr` with the standard allocator or deleter.
bool ownsPlainly(clang::QualType type);
/// A pointer, or a class that stands for one.
bool isHandle(clang::QualType type);
/// What an array holds, or a handle points to. Null for other types.
clang::QualType elementOf(clang::QualType type);
bool isArray(clang::QualType type);
/// The type under all levels of arrays.
clang::QualType innermostOf(clang::QualType type);
/// It is a class of which a part may change although the whole is `const`.
bool hasMutableMembers(clang::QualType type);
/// The number of elements of an array, if it is a constant.
std::optional<std::int64_t> constantExtent(clang::QualType type);

/// The sizes of variable-length arrays that are written in a type, and so are evaluated where it stands.
std::vector<const clang::Expr *> sizesWrittenIn(clang::QualType type);
/// The expressions that are written in a node but are not among its children in Clang: sizes in the type of a cast or
/// of a pointer, and the default arguments of a lambda.
std::vector<const clang::Expr *> hiddenChildrenOf(const clang::Stmt *node);
/// What is written of a lambda: the initializers of its captures, its default arguments and its body.
std::vector<const clang::Stmt *> writtenPartsOf(const clang::LambdaExpr &lambda);

} // namespace loopweave::ast
