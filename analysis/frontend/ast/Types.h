// Arrays, and the classes of the standard library that stand for arrays and pointers.
#pragma once

#include <clang/AST/Decl.h>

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
/// The number of elements of an array, if it is a constant.
std::optional<std::int64_t> constantExtent(clang::QualType type);

} // namespace loopweave::ast
