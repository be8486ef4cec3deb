// Which variables keep their values, as far as the syntax shows.
#pragma once

#include "analysis/frontend/syntax/RegionSyntax.h"
#include "analysis/frontend/walk/text/Syntax.h"

namespace clang {
class OMPExecutableDirective;
} // namespace clang

namespace loopweave::walk {

class Constancy {
public:
  explicit Constancy(const RegionSyntax &syntax);

  /// Nothing in its function changes it after its declaration.
  bool isNeverModified(const clang::VarDecl &variable);
  /// The same, but for a call in its own block that frees it and sets it to null, after which nothing names it.
  bool isOnlyCleared(const clang::VarDecl &pointer);
  bool isSameAsCaptured(const clang::VarDecl &variable, const clang::FieldDecl &capture) {
    return capture.getType()->isReferenceType() ||
           (!variable.getType()->isReferenceType() && isNeverModified(variable));
  }
  /// A static variable whose value is the same in every call.
  bool isFixedStatic(const clang::VarDecl &variable);
  /// It still has its first value whenever the region starts.
  bool isUntouched(const clang::VarDecl &variable, const Variable &lifetime) const;
  /// An OpenMP construct around the region may give the name another meaning than it has outside.
  bool isReplacedAroundRegion(const clang::VarDecl &variable) const;
  /// A local vector that keeps the buffer that it starts with.
  bool keepsBuffer(const clang::VarDecl &variable) const;
  bool isModifiedInRegion(const clang::VarDecl &variable) const { return modifiedInRegion.contains(&variable); }
  /// Nothing can change it but code that names it: it is a local whose address is never taken.
  bool isOnlyNamed(const clang::VarDecl &variable);

  /// What an `assume(n == 1)` on the whole region says of variables that nothing changes. The model has the numbers.
  std::map<const clang::VarDecl *, std::int64_t> assumedValues;

private:
  void addAssumedValues(const clang::Expr *condition);

  const RegionSyntax &syntax;
  clang::ASTContext &context;
  std::set<const clang::VarDecl *> modifiedInRegion;
  mutable std::optional<std::set<const clang::VarDecl *>> modifiedBeforeRegion;
  mutable std::optional<std::vector<const clang::OMPExecutableDirective *>> constructsAround;
  std::map<const clang::DeclContext *, std::set<const clang::VarDecl *>> modifiedByFunction;
};

} // namespace loopweave::walk
