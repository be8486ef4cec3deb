#include "analysis/frontend/walk/statements/ByValue.h"

#include "analysis/model/Limits.h"

#include <clang/AST/Attr.h>

using namespace clang;

namespace loopweave::walk {

static const CallExpr *asExtremum(const Expr *expression) {
  const auto *call = dyn_cast<CallExpr>(expression->IgnoreParens());
  const bool isExtremum = llvm::is_contained({Role::Min, Role::Max, Role::Clamp}, roleOf(call));
  return isExtremum && call->isGLValue() && call->getType()->isRealFloatingType() && !call->getBeginLoc().isMacroID()
             ? call
             : nullptr;
}

/// Whether the code may store to anything but the locals of a function that it calls.
static bool mayStore(const Stmt *code, const FunctionDecl *within, int depth = 0) {
  return findNode(code, [&](const Stmt *node) {
    const auto *binary = dyn_cast<BinaryOperator>(node);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    if ((binary && binary->isAssignmentOp()) || (unary && unary->isIncrementDecrementOp())) {
      const VarDecl *target = variableOf(*node->child_begin());
      return !target || target->getDeclContext() != within || target->getType()->isReferenceType();
    }
    if (!isa<CallExpr>(node)) return false;
    const FunctionDecl *callee = cast<CallExpr>(node)->getDirectCallee();
    if (callee && (callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>() || onlyReads(*callee))) return false;
    const FunctionDecl *definition = callee ? callee->getDefinition() : nullptr;
    return !definition || depth == limits::CallDepth || mayStore(definition->getBody(), definition, depth + 1);
  });
}

static void wrap(Memory &memory, Draft &draft, const Expr *value) {
  const CallExpr *call = asExtremum(value);
  // By value, an operand would be read before another one changes it.
  if (!call || mayStore(call, nullptr)) return;
  const FunctionDecl *callee = call->getDirectCallee();
  const std::string function = callee->getNameAsString(), name = memory.nameFor(callee, 0, function + " of");
  const std::string type = memory.source.spell(call->getType().getCanonicalType().getUnqualifiedType());
  std::string parameters, arguments;
  for (const auto &[position, argument] : llvm::enumerate(call->arguments())) {
    const std::string comma = position > 0 ? ", " : "", parameter = name + "_" + std::to_string(position);
    parameters += comma + type + " " + parameter;
    arguments += comma + parameter;
    wrap(memory, draft, argument);
  }
  if (std::ranges::find(memory.preamble, name, &Binding::name) == memory.preamble.end())
    memory.preamble.push_back({name,
                               {{"const auto " + name + " = [](" + parameters + ") { return ::std::" + function + "(" +
                                 arguments + "); };"}}});
  draft.marks[call->getCallee()->IgnoreParenImpCasts()] = {
      .replacement = {{name}}, .expansion = {}, .changesType = true};
}

void callByValue(Memory &memory, Draft &draft) {
  if (memory.syntax.function->isConstexpr()) return; // Before C++17 it can have no lambda.
  for (const Stmt *root : draft.code)
    findNode(root, [&](const Stmt *node) {
      if (const auto *read = dyn_cast<ImplicitCastExpr>(node); read && read->getCastKind() == CK_LValueToRValue)
        wrap(memory, draft, read->getSubExpr());
      return false;
    });
}

} // namespace loopweave::walk
