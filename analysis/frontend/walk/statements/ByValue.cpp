#include "analysis/frontend/walk/statements/ByValue.h"

#include "analysis/frontend/syntax/Footprint.h"

using namespace clang;

namespace loopweave::walk {

static const CallExpr *asExtremum(const Expr *expression) {
  const auto *call = dyn_cast<CallExpr>(expression->IgnoreParens());
  const bool isExtremum = llvm::is_contained({Role::Min, Role::Max, Role::Clamp}, roleOf(call));
  return isExtremum && call->isGLValue() && call->getType()->isRealFloatingType() && !call->getBeginLoc().isMacroID()
             ? call
             : nullptr;
}

static void wrap(Memory &memory, Draft &draft, const Expr *value) {
  const CallExpr *call = asExtremum(value);
  // By value, an operand would be read before another one changes it.
  if (!call || sites::mayStore(call)) return;
  const FunctionDecl *callee = call->getDirectCallee();
  const std::string function = callee->getNameAsString(), name = memory.names.freshFor(callee, 0, function + " of");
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
