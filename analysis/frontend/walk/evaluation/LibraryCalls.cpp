#include "analysis/frontend/walk/evaluation/LibraryCalls.h"

#include "analysis/frontend/ast/Allocations.h"
#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

using namespace clang;

namespace loopweave::walk {
namespace {

/// The object before it is converted to a base class of the library's own that has the method.
const Expr *asWritten(const Expr *object) {
  const auto *cast = dyn_cast<ImplicitCastExpr>(object);
  const bool toBase = cast && (cast->getCastKind() == CK_UncheckedDerivedToBase ||
                               cast->getCastKind() == CK_DerivedToBase || cast->getCastKind() == CK_NoOp);
  return toBase && knownAs(classOf(cast->getSubExpr()->IgnoreImpCasts())) != Known::None ? asWritten(cast->getSubExpr())
                                                                                         : object;
}

} // namespace

LibraryCalls::LibraryCalls(Evaluator &evaluator)
    : memory(evaluator.memory), symbols(evaluator.memory.symbols), context(evaluator.memory.context),
      point(evaluator.point), assumptions(evaluator.assumptions), recorder(evaluator.recorder),
      environment(evaluator.environment), arithmetic(evaluator.arithmetic), pointers(evaluator.pointers),
      comparisons(evaluator.comparisons), recurrences(evaluator.recurrences), swaps(evaluator.swaps),
      accesses(evaluator.accesses), expressions(evaluator.expressions), operators(evaluator.operators),
      calls(evaluator.calls), containers(evaluator.containers) {}

std::optional<Value> LibraryCalls::callLibrary(const CallExpr *call, Role role, CallOperands parts) {
  if (parts.object) parts.object = asWritten(parts.object);
  const std::vector<const Expr *> arguments = parts.arguments;
  // A class of the user's is followed, unless it merely adds to a vector.
  if (const Expr *object = parts.object ? parts.object->IgnoreParenImpCasts() : nullptr;
      object && knownAs(classOf(object)) == Known::None && knownAs(classOf(parts.object)) != Known::Vector)
    return std::nullopt;
  switch (role) {
  case Role::Identity:
    for (const Expr *hint : llvm::drop_begin(arguments)) expressions.evaluate(hint);
    return expressions.evaluate(arguments[0]);
  case Role::Allocate:
    for (const Expr *argument : arguments) expressions.evaluate(argument);
    return containers.allocate(call, context.CharTy, {});
  case Role::MakeUnique:
    if (!hasInertElements(call->getType())) return std::nullopt;
    return containers.allocate(call, elementOf(call->getType()), containers.countOf(arguments[0]));
  case Role::Free: {
    const Value pointer = expressions.evaluate(arguments[0]);
    return containers.release(pointer) ? Value() : calls.callUnknown(call, parts.callee, arguments, {pointer});
  }
  case Role::Swap: return callSwap(call, parts.callee, {parts.object ? parts.object : arguments[0], arguments.back()});
  case Role::Iterate: return isa<CXXOperatorCallExpr>(call) ? std::optional(callIterator(call, parts)) : std::nullopt;
  case Role::Absolute: {
    const Value value = arithmetic.settle(expressions.read(arguments[0]));
    return comparisons.extremum(true, value, arithmetic.apply(BO_Sub, Value::of(0), value, call->getType()),
                                call->getType());
  }
  case Role::Min:
  case Role::Max:
  case Role::Clamp: return callExtremum(call, role, parts);
  case Role::ComplexValue:
  case Role::ComplexUpdate: return callOnComplex(role, parts);
  case Role::MathWithResults:
    recorder.trace().calls = true;
    expressions.evaluate(arguments[0]);
    for (const Expr *result : llvm::drop_begin(arguments))
      accesses.store(expressions.evaluate(result), memory.unknown(elementOf(result->getType())),
                     elementOf(result->getType()), result);
    return Value();
  case Role::FillArray:
    expressions.read(arguments[0]);
    accesses.store(expressions.evaluate(parts.object), {}, classOf(parts.object), parts.object);
    return Value();
  case Role::Resize:
  case Role::Change: return containers.changeVector(call, role, parts);
  case Role::FindExtreme:
  case Role::Search:
  case Role::Rearrange: return callAlgorithm(call, role, parts);
  case Role::SetBytes:
  case Role::CopyBytes:
  case Role::Fill:
  case Role::FillCount:
  case Role::Copy:
  case Role::CopyCount: return callOnRuns(role, parts);
  default: break;
  }
  if (!llvm::is_contained({Role::Subscript, Role::At, Role::Start, Role::End, Role::Back, Role::Size, Role::IsEmpty,
                           Role::IsSet, Role::First, Role::Last, Role::Subspan},
                          role))
    return std::nullopt;
  return containers.callContainer(call, role, parts.object ? parts : CallOperands{parts.callee, arguments[0], {}});
}

Value LibraryCalls::callSwap(const CallExpr *call, const FunctionDecl *callee,
                             const std::vector<const Expr *> &operands) {
  const QualType type = operands[1]->getType();
  const Value first = expressions.evaluate(operands[0]), second = expressions.evaluate(operands[1]);
  if (swaps.swapContents(first, second, type)) return Value();
  if (!type.isTriviallyCopyableType(context)) return calls.callUnknown(call, callee, operands, {first, second});
  const Value one = accesses.load(first, type, operands[0]), other = accesses.load(second, type, operands[1]);
  accesses.store(first, other, type, operands[0]);
  accesses.store(second, one, type, operands[1]);
  return Value();
}

Value LibraryCalls::callIterator(const CallExpr *call, const CallOperands &parts) {
  const auto *operation = cast<CXXOperatorCallExpr>(call);
  const OverloadedOperatorKind kind = operation->getOperator();
  const Expr *iterator = call->getArg(0), *other = call->getNumArgs() > 1 ? call->getArg(1) : nullptr;
  // A reverse iterator is kept as its base, which points just past the element.
  const bool isReversed = !reversedBy(iterator->getType()).isNull();
  const auto moved = [&](const Value &start, Value steps) {
    if ((kind == OO_Minus || kind == OO_MinusEqual || kind == OO_MinusMinus) != isReversed)
      steps.number = steps.number * -1;
    return pointers.advance(start, steps);
  };
  if (operation->isComparisonOp()) return comparisons.indicator(operators.test(call));
  if (kind == OO_PlusPlus || kind == OO_MinusMinus)
    return operators.update(iterator, expressions.evaluate(iterator), other != nullptr,
                            [&](const Value &old) { return moved(old, Value::of(1)); });
  if (operation->isAssignmentOp()) {
    const Value value = expressions.read(other), pointer = expressions.evaluate(iterator);
    if (kind != OO_Equal)
      return operators.update(iterator, pointer, false, [&](const Value &old) { return moved(old, value); });
    accesses.store(pointer, value, iterator->getType(), iterator);
    return pointer;
  }
  const Value start = expressions.read(parts.object ? parts.object : iterator);
  if (!other) return pointers.advance(start, Value::of(isReversed ? -1 : 0));
  const Value second = expressions.read(other);
  if (kind == OO_Subscript)
    return isReversed ? pointers.advance(moved(start, second), Value::of(-1))
                      : pointers.subscript(start, second, other);
  return second.isInteger() ? moved(start, second)
         : isReversed       ? pointers.distance(second, start)
                            : pointers.distance(start, second);
}

std::optional<Value> LibraryCalls::callExtremum(const CallExpr *call, Role role, const CallOperands &parts) {
  const std::vector<const Expr *> &operands = parts.arguments;
  const QualType type = call->getType();
  if (operands.size() == 1) {
    if (!type->isRealType()) return std::nullopt;
    const Value list = expressions.read(operands[0]);
    const auto length = list.number.constant();
    if (!list.isPointer() || !length) return calls.callUnknown(call, parts.callee, operands, {list});
    Value result = accesses.load(list, type, operands[0]);
    for (std::int64_t i = 1; i < *length; i++)
      result = comparisons.extremum(role == Role::Max, result,
                                    accesses.load(pointers.advance(list, Value::of(i)), type, operands[0]), type);
    return result;
  }
  // A reference that is kept leads to one of the operands, which the function's body shows.
  if (!expressions.isReadAtOnce(call)) return std::nullopt;
  Value result = expressions.read(operands[0]);
  result = comparisons.extremum(role != Role::Min, result, expressions.read(operands[1]), type);
  return expressions.temporary(
      call, role == Role::Clamp ? comparisons.extremum(false, result, expressions.read(operands[2]), type) : result);
}

/// A complex number is one value, however its library takes it apart.
Value LibraryCalls::callOnComplex(Role role, const CallOperands &parts) {
  recorder.trace().calls = true;
  if (parts.object && role == Role::ComplexValue) expressions.read(parts.object);
  for (const Expr *operand : parts.arguments) expressions.read(operand);
  if (role == Role::ComplexValue) return {};
  const Value pointer = expressions.evaluate(parts.object);
  if (parts.callee->getOverloadedOperator() != OO_Equal) accesses.load(pointer, classOf(parts.object), parts.object);
  accesses.store(pointer, {}, classOf(parts.object), parts.object);
  return pointer;
}

/// The algorithms that search or rearrange one run of numbers.
Value LibraryCalls::callAlgorithm(const CallExpr *call, Role role, const CallOperands &parts) {
  const QualType type = parts.arguments[0]->getType();
  const auto isIterator = [&](const Expr *argument) {
    return context.hasSameUnqualifiedType(argument->getType(), type);
  };
  Value first, last;
  for (const Expr *argument : parts.arguments) {
    const Value value = expressions.read(argument);
    if (isIterator(argument)) (argument == parts.arguments[0] ? first : last) = value;
  }
  if (!accesses.isFollowed(first, parts.arguments[0])) return Value();
  const Value length = pointers.distance(last, first);
  const bool isKnown = length.isInteger() && environment.isExact(length) && symbols.isLinear(length.number);
  if (isKnown) assumptions.commit(length.needs, point.here());
  const auto bytes = isKnown ? std::optional(length.number * memory.sizeOf(elementOf(type))) : std::nullopt;
  accesses.touchRun(first, bytes, false, call);
  if (role == Role::Rearrange) accesses.touchRun(first, bytes, true, call);
  recorder.trace().calls = true;
  recorder.addHostOnly(call, "the call to '" + parts.callee->getNameAsString() + "'");
  if (!isIterator(call)) return memory.unknown(call->getType());
  if (!isKnown) return recurrences.probe(first);
  const isl::map upTo = symbols.range(length.number - (role == Role::FindExtreme ? 1 : 0), point.rank())
                            .apply_range(loopweave::call(isl_map_lex_ge, universe(1).space()));
  const isl::map start = loopweave::call(isl_map_fix_si, universe(point.rank(), 1), isl_dim_out, 0, 0);
  return pointers.advance(
      first, Value::of(symbols.data(loopweave::call(isl_map_lower_bound_si, upTo, isl_dim_out, 0, 0).unite(start))));
}

Value LibraryCalls::callOnRuns(Role role, const CallOperands &parts) {
  const std::vector<const Expr *> &arguments = parts.arguments;
  const bool countsBytes = llvm::is_contained({Role::SetBytes, Role::CopyBytes}, role);
  const bool copies = llvm::is_contained({Role::Copy, Role::CopyCount}, role);
  const bool isCounted = llvm::is_contained({Role::FillCount, Role::CopyCount}, role);
  const Value first = expressions.read(arguments[0]), second = expressions.read(arguments[1]),
              third = expressions.read(arguments[2]);
  const Value length = arithmetic.settle(countsBytes ? third : isCounted ? second : pointers.distance(second, first));
  const auto cover = [&](const Value &start, const Expr *argument, bool isWrite) {
    if (!accesses.isFollowed(start, argument)) return;
    const Polynomial unit = countsBytes ? Polynomial(1) : memory.sizeOf(elementOf(argument->getType()));
    const bool known = length.isInteger() && environment.isExact(length);
    if (known) assumptions.commit(length.needs, point.here());
    accesses.touchRun(start, known ? std::optional(length.number * unit) : std::nullopt, isWrite, argument);
  };
  if (copies) cover(first, arguments[0], false);
  if (role == Role::CopyBytes) cover(second, arguments[1], false);
  cover(copies ? third : first, arguments[copies ? 2 : 0], true);
  if (countsBytes) return first;
  return pointers.advance(
      copies ? third : first,
      isCounted && length.isInteger() ? comparisons.extremum(true, length, Value::of(0), context.LongLongTy) : length);
}

} // namespace loopweave::walk
