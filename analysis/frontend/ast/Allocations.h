// Recognizes the declarations that make fresh memory.
#pragma once

#include "analysis/model/Region.h"

#include <clang/AST/Decl.h>

namespace loopweave::ast {

/// Memory that no other name reaches when it is made.
struct FreshMemory {
  Variable::Start start = Variable::Start::Unknown;
  const clang::Expr *fill = nullptr; ///< For `Start::Value`; null for zero.
  clang::QualType element = {};
};

/// What the declaration of a local variable makes: the variable itself or, if `contents`, the array that it is or owns.
std::optional<FreshMemory> storageOf(const clang::VarDecl &variable, bool contents);

/// The array that an object of this type is or owns, once it has been initialized so.
std::optional<FreshMemory> contentsMadeBy(const clang::ASTContext &context, clang::QualType type,
                                          const clang::Expr *initializer);
/// What `new T[n]`, `malloc` or `calloc` makes.
std::optional<FreshMemory> heapStorageOf(const clang::ASTContext &context, const clang::Expr *allocation,
                                         clang::QualType pointer);
/// The variable, if the statement does nothing but release the memory that it points to.
const clang::VarDecl *pointerReleasedBy(const clang::ASTContext &context, const clang::Stmt *statement);

/// Whether making and destroying one cannot be observed, so that it can tell nobody its address.
bool isInert(clang::QualType type);
/// A vector or a smart pointer whose elements come and go without any code of the user's.
bool hasInertElements(clang::QualType owner);

/// The expression that makes the object, less the copies that C++ before C++17 has on paper.
const clang::Expr *skipCopies(const clang::Expr *initializer);

} // namespace loopweave::ast
