#include "analysis/frontend/walk/statements/DeviceMembers.h"

using namespace clang;

namespace loopweave::walk {

static const MemberExpr *asField(const Expr *expression) {
  const auto *member = dyn_cast<MemberExpr>(expression->IgnoreParenImpCasts());
  return member && isa<FieldDecl>(member->getMemberDecl()) && !member->hasQualifier() ? member : nullptr;
}

/// Empty if the member needs no help, or if none can be given.
static Text withNamedOwner(Memory &memory, const MemberExpr *whole, int frame, const Marks &marks,
                           const std::vector<Access> &accesses) {
  std::string path;
  const MemberExpr *first = whole;
  for (const MemberExpr *step = whole; step; step = step->isArrow() ? nullptr : asField(step->getBase())) {
    if (marks.contains(step)) return {};
    if (!step->getMemberDecl()->getName().empty()) path = "." + step->getMemberDecl()->getNameAsString() + path;
    first = step;
  }
  const Expr *owner = first->getBase()->IgnoreUnlessSpelledInSource()->IgnoreParenImpCasts();
  const int site = marks.contains(owner) ? marks.at(owner).access : -1;
  // A site becomes an element of a named array, unless the instance picks the array.
  const bool hasName = site >= 0 ? accesses[site].sharedSite < 0
                                 : !isa<CallExpr, CXXConstructExpr, CXXFunctionalCastExpr, ConditionalOperator>(owner);
  if (hasName || findNode(owner, llvm::IsaPred<StmtExpr, LambdaExpr>) ||
      (isa<CXXOperatorCallExpr>(owner) && cast<CXXOperatorCallExpr>(owner)->getOperator() == OO_Arrow))
    return {};

  const std::string name = memory.names.freshFor(whole, frame, "owner");
  const std::string start = std::string("__extension__({ ") + (memory.target.isCxx ? "auto &&" : "__auto_type ") + name;
  const Text text = memory.source.render(owner, marks);
  if (!first->isArrow() && owner->isPRValue())
    return whole->getType()->isScalarType() ? around(start + " = (", text, "); " + name + path + "; })") : Text();
  // The member may be part of a temporary, which would end with the declaration.
  const auto isObject = [](const Stmt *node) {
    return isa<MaterializeTemporaryExpr>(node) && !cast<Expr>(node)->getType()->isScalarType();
  };
  if (whole->refersToBitField() || findNode(owner, isObject)) return {};
  // C has no references, and would copy the owner.
  const bool takesAddress = !first->isArrow() && !memory.target.isCxx;
  return around("(*" + start + (takesAddress ? " = &(" : " = ("), text,
                "); " +
                    addressOf((first->isArrow() || takesAddress ? "(*" + name + ")" : name) + path, whole->getType()) +
                    "; }))");
}

void nameOwnersOfMembers(Memory &memory, const Stmt *code, int frame, Marks &marks,
                         const std::vector<Access> &accesses) {
  std::vector<const MemberExpr *> members;
  std::set<const Stmt *> inner;
  forEachNode(code, [&](const Stmt *node) {
    if (const MemberExpr *member = isa<MemberExpr>(node) ? asField(cast<Expr>(node)) : nullptr) {
      if (!inner.contains(member)) members.push_back(member);
      if (!member->isArrow()) inner.insert(asField(member->getBase()));
    }
    return !isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(node);
  });
  for (const MemberExpr *member : llvm::reverse(members))
    if (Text text = withNamedOwner(memory, member, frame, marks, accesses); !text.empty())
      marks[member].replacement = std::move(text);
}

void copySizesOfSpans(Memory &memory, const Stmt *code, Marks &marks) {
  forEachNode(code, [&](const Stmt *node) {
    const auto *call = dyn_cast<CXXMemberCallExpr>(node);
    const VarDecl *span = call && !marks.contains(node) ? variableOf(call->getImplicitObjectArgument()) : nullptr;
    if (!span || knownAs(span->getType()) != Known::Span ||
        !llvm::is_contained({Role::Size, Role::IsEmpty}, roleOf(call)) || !span->hasLocalStorage() ||
        !memory.visibility.finds(*span) || memory.constancy.isModifiedInRegion(*span))
      return true;
    const std::string size = span->getNameAsString() + "." + call->getMethodDecl()->getNameAsString() + "()";
    marks[node].replacement = {{memory.copyInPreamble(size, "const auto ", size)}};
    return false;
  });
}

} // namespace loopweave::walk
