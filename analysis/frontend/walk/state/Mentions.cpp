#include "analysis/frontend/walk/state/Mentions.h"

#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

Mentions::Mentions(Memory &memory, CallStack &stack, Recorder &recorder, Environment &environment)
    : memory(memory), symbols(memory.symbols), context(memory.context), stack(stack), recorder(recorder),
      environment(environment) {}

void Mentions::note(Value &value, const Expr *expression, const Start &before) {
  if (!makesSites || stack.top().isLibrary || before.changes != recorder.changeCount() ||
      before.stores != environment.storeCount())
    return;
  const int frame = stack.top().id;
  if (value.isInteger() && !value.wraps && !symbols.isExact(value.number))
    dataIntegers.push_back({value.number, expression, frame});
  const bool isCall = isa<CallExpr>(expression);
  Lvalue *place = value.places.size() == 1 && !value.places[0].where ? &value.places[0] : nullptr;
  bool isPointer = expression->isPRValue();
  if (isCall && isPointer && !value.isPointer() && value.loadedBy >= static_cast<int>(before.touches) &&
      value.loadedBy < count(recorder.trace().touches)) {
    // An accessor that returns the element by value.
    place = &recorder.trace().touches[value.loadedBy].place;
    isPointer = false;
  } else if (!place || (isPointer && !expression->getType()->isPointerType())) {
    return;
  }
  const QualType named = isPointer ? expression->getType()->getPointeeType() : expression->getType();
  if (!context.hasSameUnqualifiedType(named, memory.typeOf(*place))) return;
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  const bool designates = !isPointer && (isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr>(expression) ||
                                         (unary && unary->getOpcode() == UO_Deref));
  const bool points =
      isPointer && (isa<BinaryOperator>(expression) || (isa<ImplicitCastExpr>(expression) && variableOf(expression)));
  if (!designates && !points && !isCall) return;

  // One in a call that has returned gives way. One in a caller stays, unless it only points to the element.
  Mention &slot = place->mentionAt(place->path.size());
  const bool isLive =
      slot.expression && std::ranges::any_of(stack.all(), [&](const Frame &caller) { return caller.id == slot.frame; });
  if (isLive && (slot.isPointer ? isPointer : slot.frame != frame || !designates || place->path.empty())) return;
  slot = {expression, isPointer, {}, frame, checks > before.checks, guardedChecks > before.guardedChecks};
  for (const DataInteger &integer : llvm::drop_begin(dataIntegers, std::min(before.integers, dataIntegers.size())))
    if (integer.frame == frame) slot.integers.push_back(integer);
}

void Mentions::noteSubscript(const Polynomial &index, const Expr *written) {
  if (makesSites && !symbols.isExact(index)) dataIntegers.push_back({index, written, stack.top().id});
}

} // namespace loopweave::walk
