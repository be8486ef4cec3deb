#include "analysis/frontend/walk/statements/DeviceCopies.h"

#include "analysis/frontend/ast/Calls.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// The variable outside any function whose memory the node needs, unless the user has put it on the device.
const VarDecl *globalNeededBy(const Stmt *node) {
  const auto *name = dyn_cast<DeclRefExpr>(node);
  const auto *member = dyn_cast<MemberExpr>(node);
  if (name ? name->isNonOdrUse() : !member || member->isNonOdrUse()) return nullptr;
  const auto *variable = dyn_cast<VarDecl>(name ? name->getDecl() : member->getMemberDecl());
  if (!variable || variable->hasLocalStorage() || variable->isStaticLocal() ||
      OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable))
    return nullptr;
  // C does not tell which uses need no memory.
  const ASTContext &context = variable->getASTContext();
  const bool isFolded = !context.getLangOpts().CPlusPlus && variable->getType()->isArithmeticType() &&
                        variable->getType().isConstant(context) && variable->getAnyInitializer();
  return isFolded ? nullptr : variable;
}

bool holdsOnlyNumbers(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return type->isArithmeticType() || type->isEnumeralType();
  return type.isTriviallyCopyableType(record->getASTContext()) && !holdsArray(type) &&
         llvm::all_of(record->fields(), [](const FieldDecl *field) { return holdsOnlyNumbers(field->getType()); });
}

/// The user's code that runs for a node, but is written elsewhere.
std::vector<const Stmt *> codeBehind(const Stmt *node) {
  if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(node)) return {initializer->getExpr()};
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(node)) return {argument->getExpr()};
  if (const auto *list = dyn_cast<InitListExpr>(node); list && list->hasArrayFiller()) return {list->getArrayFiller()};
  const FunctionDecl *callee = isa<CallExpr, CXXConstructExpr>(node) ? splitCall(cast<Expr>(node)).callee : nullptr;
  if (!callee || !callee->hasBody(callee) ||
      callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation()))
    return {};
  std::vector<const Stmt *> code{callee->getBody()};
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(callee))
    for (const CXXCtorInitializer *each : constructor->inits()) code.push_back(each->getInit());
  return code;
}

} // namespace

void copyBoundConstants(Memory &memory, const Stmt *code, Marks &marks) {
  if (!memory.target.isCxx) return;
  forEachNode(code, [&](const Stmt *node) {
    if (marks.contains(node) && marks.at(node).access >= 0) return true;
    const VarDecl *global = globalNeededBy(node);
    if (global && global->isUsableInConstantExpressions(memory.context) && holdsOnlyNumbers(global->getType()))
      marks[node].replacement = {
          {memory.copyInPreamble(global->getNameAsString(), "const auto ", memory.source.qualifiedName(*global))}};
    return !isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(node);
  });
}

void copyMembersBesideArrays(Memory &memory, const std::vector<Touch> &touches, Marks &marks) {
  for (const Touch &touch : touches) {
    const Object &object = memory[touch.place.object];
    const auto *member = touch.lvalue == touch.anchor && touch.lvalue
                             ? dyn_cast<MemberExpr>(touch.lvalue->IgnoreParenImpCasts())
                             : nullptr;
    if (!member || touch.holder < 0 || object.kind != Object::Kind::Outer || !holdsArray(object.type) ||
        !holdsOnlyNumbers(touch.type) || !touch.place.isOnlyMembers())
      continue;
    const std::string text = memory.holders[touch.holder].spelling.text;
    marks[member].replacement = {{memory.copyInPreamble(
        member->getMemberDecl()->getNameAsString(), memory.source.spell(touch.type.getUnqualifiedType()) + " ", text)}};
  }
}

bool dependsOnAddresses(Memory &memory, const Draft &draft, const Trace &trace) {
  // A second pointer into an array, as in `end = a + n`, does not follow the first to the device.
  const auto isSecondPointer = [&](const auto &name) {
    const Object &object = memory[name.second];
    const VarDecl *variable = object.kind == Object::Kind::Outer ? object.declaration : nullptr;
    return variable && isHandle(variable->getType()) && variable->isLocalVarDecl() && variable->hasInit() &&
           llvm::any_of(variablesIn(variable->getInit()),
                        [](const VarDecl *each) { return !each->getType()->isArithmeticType(); });
  };
  return trace.usesAddress || (trace.comparesAddresses && llvm::any_of(draft.names, isSecondPointer));
}

std::optional<Effect> globalBehindCalls(Memory &memory, const Stmt *code, const std::set<const Stmt *> &writtenOut) {
  llvm::SetVector<const Stmt *> bodies;
  bodies.insert(code);
  std::optional<Effect> found;
  for (std::size_t next = 0; next < bodies.size() && !found; next++)
    forEachNode(bodies[next], [&](const Stmt *node) {
      if (const VarDecl *global = next > 0 && !found ? globalNeededBy(node) : nullptr)
        found = {memory.source.locate(node),
                 "the use of '" + global->getNameAsString() + "' in code that stays a call"};
      if (next > 0 || !writtenOut.contains(node)) bodies.insert_range(codeBehind(node));
      return !isa<UnaryExprOrTypeTraitExpr>(node);
    });
  return found;
}

} // namespace loopweave::walk
