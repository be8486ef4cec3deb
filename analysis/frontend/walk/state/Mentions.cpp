#include "analysis/frontend/walk/state/Mentions.h"

#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

Mentions::Mentions(Memory &memory, CallStack &stack, Recorder &recorder, Environment &environment)
    : memory(memory), symbols(memory.symbols), context(memory.context), stack(stack), recorder(recorder),
      environment(environment) {}

/// Each instance has one of the places, each of which is in an array of its own.
static bool isPickedByInstance(const Value &value) {
  for (const auto &[index, place] : llvm::enumerate(value.places))
    for (const Lvalue &other : llvm::drop_begin(value.places, index + 1)) {
      if (!place.where || !other.where || place.object == other.object) return false;
      const int rank = std::max(loopweave::rank(*place.where), loopweave::rank(*other.where));
      if (!lift(*place.where, rank).is_disjoint(lift(*other.where, rank))) return false;
    }
  return value.places.size() > 1;
}

void Mentions::note(Value &value, const Expr *expression, const Start &before) {
  if (!makesSites || stack.top().isLibrary || before.changes != recorder.changeCount() ||
      before.stores != environment.storeCount())
    return;
  const int frame = stack.top().id;
  if (value.isInteger() && !value.wraps && !symbols.isExact(value.number))
    dataIntegers.push_back({value.number, expression, frame});
  const bool isPointer = expression->isPRValue();
  if (isa<CallExpr>(expression) && isPointer && !value.isPointer() &&
      value.loadedBy >= static_cast<int>(before.touches) && value.loadedBy < count(recorder.trace().touches))
    // An accessor that returns the element by value.
    return noteAt(recorder.trace().touches[value.loadedBy].place, expression, false, before);
  const bool isOnePlace = value.places.size() == 1 && !value.places[0].where;
  if ((isPointer && !expression->getType()->isPointerType()) ||
      !(isOnePlace || (!isPointer && memory.syntax.offloads() && isPickedByInstance(value))))
    return;
  for (Lvalue &place : value.places) noteAt(place, expression, isPointer, before);
}

void Mentions::noteAt(Lvalue &place, const Expr *expression, bool isPointer, const Start &before) {
  const int frame = stack.top().id;
  const QualType named = isPointer ? expression->getType()->getPointeeType() : expression->getType();
  if (!context.hasSameUnqualifiedType(named, memory.typeOf(place))) return;
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  const bool designates = !isPointer && (isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr>(expression) ||
                                         (unary && unary->getOpcode() == UO_Deref));
  const bool points =
      isPointer && (isa<BinaryOperator>(expression) || (isa<ImplicitCastExpr>(expression) && variableOf(expression)));
  if (!designates && !points && !isa<CallExpr>(expression)) return;

  // One in a call that has returned gives way. One in a caller stays, unless it only points to the element.
  Mention &slot = place.mentionAt(place.path.size());
  const bool isLive =
      slot.expression && std::ranges::any_of(stack.all(), [&](const Frame &caller) { return caller.id == slot.frame; });
  if (isLive && (slot.isPointer ? isPointer : slot.frame != frame || !designates || place.path.empty())) return;
  slot = {expression,
          isPointer,
          {},
          frame,
          checks > before.checks,
          guardedChecks > before.guardedChecks,
          place.where.has_value()};
  for (const DataInteger &integer : llvm::drop_begin(dataIntegers, std::min(before.integers, dataIntegers.size())))
    if (integer.frame == frame) slot.integers.push_back(integer);
}

void Mentions::pin(const Value &pointer, const Value *other) {
  recorder.noteAddresses(pointer, other);
  for (const Lvalue &place : pointer.places)
    for (std::size_t length = 0; length <= place.path.size(); length++)
      if (const Mention &mention = place.mentionAt(length); mention.expression)
        pinned.emplace(mention.expression, mention.frame);
}

void Mentions::finishStatement() {
  for (Touch &touch : recorder.trace().touches)
    for (PathStep &step : touch.place.path)
      if (pinned.contains({step.mention.expression, step.mention.frame})) step.mention = {};
}

void Mentions::noteSubscript(const Polynomial &index, const Expr *written) {
  if (makesSites && !symbols.isExact(index)) dataIntegers.push_back({index, written, stack.top().id});
}

} // namespace loopweave::walk
