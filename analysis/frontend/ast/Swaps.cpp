#include "analysis/frontend/ast/Swaps.h"

#include "analysis/frontend/ast/Matching.h"
#include "analysis/frontend/ast/Types.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace loopweave::ast {
namespace {

/// Whether the test holds for the type or, if it is a class of the user's, for a member or a base.
bool anyPart(QualType type, bool (*test)(QualType)) {
  if (test(type)) return true;
  const RecordDecl *record = knownAs(type) == Known::None ? type->getAsRecordDecl() : nullptr;
  if (!record) return false;
  const auto *derived = dyn_cast<CXXRecordDecl>(record);
  return std::ranges::any_of(record->fields(), [&](const FieldDecl *one) { return anyPart(one->getType(), test); }) ||
         (derived && llvm::any_of(derived->bases(), [&](const auto &base) { return anyPart(base.getType(), test); }));
}

bool runsCodeToMove(const CXXRecordDecl &record) {
  // Grid(Grid &&other);   Grid &operator=(Grid &&other);
  static const auto moves = cxxMethodDecl(anyOf(cxxConstructorDecl(isMoveConstructor()), isMoveAssignmentOperator()));
  // One of those that is not `= default` and public, or   ~Grid() { ... }
  static const DeclarationMatcher matcher = cxxMethodDecl(
      anyOf(allOf(moves, unless(allOf(isDefaulted(), isPublic()))), cxxDestructorDecl(unless(isDefaulted()))));
  return llvm::any_of(record.methods(), [&](const CXXMethodDecl *method) {
    return bindingsAt(matcher, *method, record.getASTContext()).has_value();
  });
}

/// A swap of it would copy elements, or run the user's code.
bool resistsSwap(QualType type) {
  if (isArray(type) || type->isUnionType() || type.isVolatileQualified() || type->isReferenceType()) return true;
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record) return false;
  if (knownAs(type) == Known::Vector) {
    // A short string keeps its characters inside itself, and another allocator may have to copy.
    const auto arguments = cast<ClassTemplateSpecializationDecl>(record)->getTemplateArgs().asArray();
    const CXXRecordDecl *allocator = arguments.back().getAsType()->getAsCXXRecordDecl();
    return arguments.size() > 2 ||
           (arguments.size() == 2 && (!allocator || allocator->getDefinition() == nullptr || !allocator->isEmpty()));
  }
  if (knownAs(type) != Known::None || record->isTriviallyCopyable()) return false;
  return !record->hasMoveConstructor() || !record->hasMoveAssignment() || record->isDynamicClass() ||
         runsCodeToMove(*record);
}

} // namespace

bool isSwappedCheaply(QualType type) { return !anyPart(type, resistsSwap); }

bool holdsHandle(QualType type) { return anyPart(type, isHandle); }

} // namespace loopweave::ast
