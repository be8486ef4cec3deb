// What the evaluator does for each role in the table of the library.
#include "analysis/frontend/lifetime/Storage.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Relations.h"
#include "analysis/model/Strings.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {
namespace {

bool isOneOf(Role role, std::initializer_list<Role> roles) { return contains(roles, role); }

QualType classOf(const Expr *object) {
  return object->getType()->isPointerType() ? object->getType()->getPointeeType() : object->getType();
}

/// The object before it is converted to a base class of the library's own that has the method.
const Expr *asWritten(const Expr *object) {
  const auto *cast = dyn_cast<ImplicitCastExpr>(object);
  const bool toBase = cast && (cast->getCastKind() == CK_UncheckedDerivedToBase ||
                               cast->getCastKind() == CK_DerivedToBase || cast->getCastKind() == CK_NoOp);
  return toBase && knownAs(classOf(cast->getSubExpr()->IgnoreImpCasts())) != Known::None ? asWritten(cast->getSubExpr())
                                                                                         : object;
}

/// A vector or a smart pointer whose elements come and go without any code of the user's.
bool hasInertElements(QualType owner) {
  const QualType element = elementOf(owner);
  return ownsPlainly(owner) &&
         (knownAs(element) == Known::Vector ? hasInertElements(element) : sites::isInert(innermostOf(element)));
}

} // namespace

Value Evaluator::read(const Expr *expression) {
  const llvm::SaveAndRestore reading(readAtOnce, expression->IgnoreParenNoopCasts(context));
  const Value value = evaluate(expression);
  return expression->isGLValue() && value.kind != Value::Kind::Function ? load(value, expression->getType(), expression)
                                                                        : value;
}

/// A pointer to the first element of an array or handle, with the size.
Value Evaluator::elementsOf(const Expr *container) {
  const QualType type = classOf(container);
  if (isArray(type)) return firstElement(evaluate(container), type);
  return container->getType()->isPointerType() ? load(evaluate(container), type, container) : read(container);
}

Value Evaluator::allocate(const Expr *at, QualType element, const Value &size) {
  addHostOnly(at, "the allocation '" + memory.source.spell(at) + "'");
  const int object = memory.inner(at, frames.back().id, element);
  flow.values[object] = {};
  Value pointer = Value::of(Lvalue{object, {{.stride = memory.sizeOf(element), .type = element, .isCast = true}}});
  const bool isKnown = size.isInteger() && !size.wraps && (size.needs.empty() || isExact(size));
  if (isKnown) commit(size.needs, here());
  pointer.number = isKnown ? size.number : symbols.data();
  return pointer;
}

/// A number of elements to allocate. An absurd one throws, unless the guard can rule it out.
Value Evaluator::countOf(const Expr *written) {
  const Value size = settle(read(written));
  const Expr *source = written->IgnoreParenImpCasts();
  const auto type = integerType(context, source->getType());
  if (inUsersThreads || (type && !type->isSigned && type->bits <= 32) || roleOf(source) == Role::Size) return size;
  const Need sensible = {size.number, flow.may, islValue(0), islValue(limits::AllocatedElements)};
  if (size.isInteger() && symbols.isLinear(size.number) && isExact(size)) {
    commit({sensible}, here());
    include(trace.throwing, symbols.failures(sensible, here()).params());
  } else if (!size.isInteger() || !symbols.isLinear(size.number) || !holds(sensible)) {
    addEffect(written, "the allocation of '" + memory.source.spell(written) + "' elements, which may throw", true);
  }
  return size;
}

/// Whether the pointer leads to memory that the region has made, whose release is nobody's business.
bool Evaluator::release(const Value &pointer) {
  return pointer.isPointer() && std::ranges::all_of(pointer.places, [&](const Lvalue &place) {
           return memory[place.object].kind == Object::Kind::Private || memory[place.object].isMadeInside;
         });
}

/// The size of a vector or span. For a row of a vector of vectors, a bound below it will do if `isBound`.
Value Evaluator::sizeOfRow(const Value &row, bool isBound) {
  const Value size = Value::of(row.isPointer() ? row.number : symbols.data());
  const auto rows = rowsBySize.find(size.number);
  if (rows == rowsBySize.end() || !(isBound || fixpoint.speculates)) return size;
  const auto least = memory.rowLength(rows->second, false);
  if (least && !isBound)
    commit({{*memory.rowLength(rows->second, true) - *least, flow.may, islValue(0), islValue(0)}}, here());
  return least ? Value::of(*least) : size;
}

std::optional<Value> Evaluator::callLibrary(const CallExpr *call, Role role, Call parts) {
  if (parts.object) parts.object = asWritten(parts.object);
  const std::vector<const Expr *> arguments = parts.arguments;
  // A class of the user's is followed, unless it merely adds to a vector.
  if (const Expr *object = parts.object ? parts.object->IgnoreParenImpCasts() : nullptr;
      object && knownAs(classOf(object)) == Known::None && knownAs(classOf(parts.object)) != Known::Vector)
    return std::nullopt;
  switch (role) {
  case Role::Identity:
    for (const Expr *hint : llvm::drop_begin(arguments)) evaluate(hint);
    return evaluate(arguments[0]);
  case Role::Allocate:
    for (const Expr *argument : arguments) evaluate(argument);
    return allocate(call, context.CharTy, {});
  case Role::MakeUnique:
    if (!hasInertElements(call->getType())) return std::nullopt;
    return allocate(call, elementOf(call->getType()), countOf(arguments[0]));
  case Role::Free: {
    const Value pointer = evaluate(arguments[0]);
    return release(pointer) ? Value() : callUnknown(call, parts.callee, arguments, {pointer});
  }
  case Role::Swap: return callSwap(call, parts.callee, {parts.object ? parts.object : arguments[0], arguments.back()});
  case Role::Iterate: return isa<CXXOperatorCallExpr>(call) ? std::optional(callIterator(call, parts)) : std::nullopt;
  case Role::Absolute: {
    const Value value = settle(read(arguments[0]));
    return extremum(true, value, arithmetic(BO_Sub, Value::of(0), value, call->getType()), call->getType());
  }
  case Role::Min:
  case Role::Max:
  case Role::Clamp: return callExtremum(call, role, parts);
  case Role::ComplexValue:
  case Role::ComplexUpdate: return callOnComplex(role, parts);
  case Role::MathWithResults:
    trace.calls = true;
    evaluate(arguments[0]);
    for (const Expr *result : llvm::drop_begin(arguments))
      store(evaluate(result), unknown(elementOf(result->getType())), elementOf(result->getType()), result);
    return Value();
  case Role::FillArray:
    read(arguments[0]);
    store(evaluate(parts.object), {}, classOf(parts.object), parts.object);
    return Value();
  case Role::Resize:
  case Role::Change: return changeVector(call, role, parts);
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
  if (!isOneOf(role, {Role::Subscript, Role::At, Role::Start, Role::End, Role::Back, Role::Size, Role::IsEmpty,
                      Role::IsSet, Role::First, Role::Last, Role::Subspan}))
    return std::nullopt;
  return callContainer(call, role, parts.object ? parts : Call{parts.callee, arguments[0], {}});
}

Value Evaluator::callContainer(const CallExpr *call, Role role, const Call &parts) {
  const std::vector<const Expr *> &arguments = parts.arguments;
  Value elements = elementsOf(parts.object);
  const Value size = isOneOf(role, {Role::Subscript, Role::Start, Role::IsSet, Role::First})
                         ? Value()
                         : sizeOfRow(elements, role == Role::At);
  switch (role) {
  case Role::Subscript:
  case Role::At: {
    for (Redirection &redirection : trace.redirections)
      redirection.isSubscripted |=
          role == Role::Subscript && redirection.mention.expression == parts.object->IgnoreParenImpCasts();
    const Value index = evaluate(arguments[0]);
    // `at` does not throw if the guard finds every subscript in range.
    if (role == Role::At && index.isInteger() && isExact(index) && isExact(size))
      commit({{index.number, flow.may, islValue(0), {}}, {size.number - index.number, flow.may, islValue(1), {}}},
             here());
    else if (role == Role::At)
      addEffect(call, "the call to 'at', which may throw", true);
    return subscript(elements, index, arguments[0]);
  }
  case Role::Size: return size;
  case Role::IsEmpty: return indicator(compareIntegers(BO_EQ, size, Value::of(0)));
  case Role::IsSet: return indicator(isNonZero(elements, classOf(parts.object)));
  case Role::End: return advance(elements, size);
  case Role::Back: return advance(elements, Value::of(size.number - 1));
  // An iterator returns a reference to its pointer.
  case Role::Start:
    return call->isGLValue() && knownAs(classOf(parts.object)) == Known::Iterator ? temporary(call, elements)
                                                                                  : elements;
  default: break;
  }
  const Value first = settle(evaluate(arguments[0]));
  const bool hasLength = arguments.size() > 1 && !isa<CXXDefaultArgExpr>(arguments[1]);
  const Value length = hasLength               ? settle(evaluate(arguments[1]))
                       : role == Role::Subspan ? Value::of(size.number - first.number)
                                               : first;
  elements =
      advance(elements, role == Role::Subspan ? first : Value::of(role == Role::Last ? size.number - first.number : 0));
  elements.number = length.number;
  commit(length.needing(first).needs, here());
  return elements;
}

/// That is nobody's business if the statement made the vector.
Value Evaluator::changeVector(const CallExpr *call, Role role, const Call &parts) {
  const QualType type = classOf(parts.object);
  std::vector<const Expr *> operands = {parts.object};
  std::vector<Value> values = {evaluate(parts.object)};
  const std::vector<Lvalue> places = values[0].places;
  const bool isOwn =
      places.size() == 1 && memory[places[0].object].kind == Object::Kind::Private && hasInertElements(type);
  for (const Expr *argument : parts.arguments) {
    operands.push_back(argument);
    const bool isCount = role == Role::Resize && argument == parts.arguments[0];
    values.push_back(!isOwn ? evaluate(argument) : isCount ? countOf(argument) : read(argument));
  }
  if (!isOwn) return callUnknown(call, parts.callee, operands, values);
  for (const Value &value : llvm::drop_begin(values)) noteEscape(value, std::nullopt);
  const Value elements = allocate(call, elementOf(type), {});
  assign(places[0], elements, true);
  return !call->isGLValue() ? Value() : knownAs(call->getType()) == Known::Vector ? values[0] : elements;
}

Value Evaluator::callSwap(const CallExpr *call, const FunctionDecl *callee, const std::vector<const Expr *> &operands) {
  const QualType type = operands[1]->getType();
  const Value first = evaluate(operands[0]), second = evaluate(operands[1]);
  if (swapContents(first, second, type)) return Value();
  if (!type.isTriviallyCopyableType(context)) return callUnknown(call, callee, operands, {first, second});
  const Value one = load(first, type, operands[0]), other = load(second, type, operands[1]);
  store(first, other, type, operands[0]);
  store(second, one, type, operands[1]);
  return Value();
}

Value Evaluator::callIterator(const CallExpr *call, const Call &parts) {
  const auto *operation = cast<CXXOperatorCallExpr>(call);
  const OverloadedOperatorKind kind = operation->getOperator();
  const Expr *iterator = call->getArg(0), *other = call->getNumArgs() > 1 ? call->getArg(1) : nullptr;
  // A reverse iterator is kept as its base, which points just past the element.
  const bool isReversed = !reversedBy(iterator->getType()).isNull();
  const auto moved = [&](const Value &start, Value steps) {
    if ((kind == OO_Minus || kind == OO_MinusEqual || kind == OO_MinusMinus) != isReversed)
      steps.number = steps.number * -1;
    return advance(start, steps);
  };
  if (operation->isComparisonOp()) return indicator(test(call));
  if (kind == OO_PlusPlus || kind == OO_MinusMinus)
    return update(iterator, evaluate(iterator), other != nullptr,
                  [&](const Value &old) { return moved(old, Value::of(1)); });
  if (operation->isAssignmentOp()) {
    const Value value = read(other), pointer = evaluate(iterator);
    if (kind != OO_Equal) return update(iterator, pointer, false, [&](const Value &old) { return moved(old, value); });
    store(pointer, value, iterator->getType(), iterator);
    return pointer;
  }
  const Value start = read(parts.object ? parts.object : iterator);
  if (!other) return advance(start, Value::of(isReversed ? -1 : 0));
  const Value second = read(other);
  if (kind == OO_Subscript)
    return isReversed ? advance(moved(start, second), Value::of(-1)) : subscript(start, second, other);
  return second.isInteger() ? moved(start, second) : isReversed ? distance(second, start) : distance(start, second);
}

std::optional<Value> Evaluator::callExtremum(const CallExpr *call, Role role, const Call &parts) {
  const std::vector<const Expr *> &operands = parts.arguments;
  const QualType type = call->getType();
  if (operands.size() == 1) {
    if (!type->isRealType()) return std::nullopt;
    const Value list = read(operands[0]);
    const auto length = list.number.constant();
    if (!list.isPointer() || !length) return callUnknown(call, parts.callee, operands, {list});
    Value result = load(list, type, operands[0]);
    for (std::int64_t i = 1; i < *length; i++)
      result = extremum(role == Role::Max, result, load(advance(list, Value::of(i)), type, operands[0]), type);
    return result;
  }
  // A reference that is kept leads to one of the operands, which the function's body shows.
  if (call != readAtOnce) return std::nullopt;
  Value result = read(operands[0]);
  result = extremum(role != Role::Min, result, read(operands[1]), type);
  return temporary(call, role == Role::Clamp ? extremum(false, result, read(operands[2]), type) : result);
}

/// A complex number is one value, however its library takes it apart.
Value Evaluator::callOnComplex(Role role, const Call &parts) {
  trace.calls = true;
  if (parts.object && role == Role::ComplexValue) read(parts.object);
  for (const Expr *operand : parts.arguments) read(operand);
  if (role == Role::ComplexValue) return {};
  const Value pointer = evaluate(parts.object);
  if (parts.callee->getOverloadedOperator() != OO_Equal) load(pointer, classOf(parts.object), parts.object);
  store(pointer, {}, classOf(parts.object), parts.object);
  return pointer;
}

/// The algorithms that search or rearrange one run of numbers.
Value Evaluator::callAlgorithm(const CallExpr *call, Role role, const Call &parts) {
  const QualType type = parts.arguments[0]->getType();
  const auto isIterator = [&](const Expr *argument) {
    return context.hasSameUnqualifiedType(argument->getType(), type);
  };
  Value first, last;
  for (const Expr *argument : parts.arguments) {
    const Value value = read(argument);
    if (isIterator(argument)) (argument == parts.arguments[0] ? first : last) = value;
  }
  if (!isFollowed(first, parts.arguments[0])) return Value();
  const Value length = distance(last, first);
  const bool isKnown = length.isInteger() && isExact(length) && symbols.isLinear(length.number);
  if (isKnown) commit(length.needs, here());
  const auto bytes = isKnown ? std::optional(length.number * memory.sizeOf(elementOf(type))) : std::nullopt;
  touchRun(first, bytes, false, call);
  if (role == Role::Rearrange) touchRun(first, bytes, true, call);
  trace.calls = true;
  addHostOnly(call, "the call to '" + parts.callee->getNameAsString() + "'");
  if (!isIterator(call)) return unknown(call->getType());
  if (!isKnown) return probe(first);
  const isl::map upTo = symbols.range(length.number - (role == Role::FindExtreme ? 1 : 0), rank())
                            .apply_range(loopweave::call(isl_map_lex_ge, universe(1).space()));
  const isl::map start = loopweave::call(isl_map_fix_si, universe(rank(), 1), isl_dim_out, 0, 0);
  return advance(
      first, Value::of(symbols.data(loopweave::call(isl_map_lower_bound_si, upTo, isl_dim_out, 0, 0).unite(start))));
}

Value Evaluator::callOnRuns(Role role, const Call &parts) {
  const std::vector<const Expr *> &arguments = parts.arguments;
  const bool countsBytes = isOneOf(role, {Role::SetBytes, Role::CopyBytes});
  const bool copies = isOneOf(role, {Role::Copy, Role::CopyCount});
  const bool isCounted = isOneOf(role, {Role::FillCount, Role::CopyCount});
  const Value first = read(arguments[0]), second = read(arguments[1]), third = read(arguments[2]);
  const Value length = settle(countsBytes ? third : isCounted ? second : distance(second, first));
  const auto cover = [&](const Value &start, const Expr *argument, bool isWrite) {
    if (!isFollowed(start, argument)) return;
    const Polynomial unit = countsBytes ? Polynomial(1) : memory.sizeOf(elementOf(argument->getType()));
    const bool known = length.isInteger() && isExact(length);
    if (known) commit(length.needs, here());
    touchRun(start, known ? std::optional(length.number * unit) : std::nullopt, isWrite, argument);
  };
  if (copies) cover(first, arguments[0], false);
  if (role == Role::CopyBytes) cover(second, arguments[1], false);
  cover(copies ? third : first, arguments[copies ? 2 : 0], true);
  if (countsBytes) return first;
  return advance(copies ? third : first,
                 isCounted && length.isInteger() ? extremum(true, length, Value::of(0), context.LongLongTy) : length);
}

std::optional<Value> Evaluator::constructKnown(const CXXConstructExpr *construction) {
  const QualType type = construction->getType();
  const Role role = roleOf(construction);
  const Known known = knownAs(type);
  if (role == Role::None || known == Known::None || (known == Known::Vector && !hasInertElements(type)))
    return std::nullopt;
  std::vector<const Expr *> arguments;
  for (const Expr *argument : construction->arguments())
    if (!isa<CXXDefaultArgExpr>(argument)) arguments.push_back(argument);
  if (role == Role::MakeEmpty)
    return known == Known::Vector ? allocate(construction, elementOf(type), {}) : Value{.kind = Value::Kind::Pointer};
  if (role == Role::MakeFromOwned) {
    // It is going to release the memory. A deleter of the user's counts where the destructor runs.
    const Value pointer = read(arguments[0]);
    if (!ownsPlainly(type))
      noteEscape(pointer, std::nullopt);
    else if (!release(pointer))
      callUnknown(construction, construction->getConstructor(), arguments, {pointer});
    return pointer;
  }
  if (role == Role::MakeFromRun) return constructFromRun(construction, arguments);
  const Expr *length = role == Role::MakeComplex ? nullptr : arguments[role == Role::MakeFilled ? 1 : 0];
  for (const Expr *argument : arguments)
    if (argument != length) read(argument);
  return length ? allocate(construction, elementOf(type), countOf(length)) : Value();
}

std::optional<Value> Evaluator::constructFromRun(const CXXConstructExpr *construction,
                                                 const std::vector<const Expr *> &arguments) {
  const QualType type = construction->getType(), first = arguments[0]->getType();
  const bool isVector = knownAs(type) == Known::Vector;
  // A vector that is moved from loses its elements.
  if (isVector && arguments[0]->isXValue() && !isa<MaterializeTemporaryExpr>(arguments[0]->IgnoreImpCasts()))
    return std::nullopt;
  Value elements = first->isPointerType() ? read(arguments[0]) : elementsOf(arguments[0]);
  if (arguments.size() > 1 && !isStandard(arguments[1]->getType(), "allocator")) {
    const Value second = read(arguments[1]), size = settle(second.isInteger() ? second : distance(second, elements));
    commit(size.needs, here());
    elements.number = size.isInteger() ? size.number : symbols.data();
  } else if (first->isPointerType()) {
    elements.number = symbols.data();
  }
  if (!isVector) return elements;
  if (isFollowed(elements, arguments[0]))
    touchRun(elements, elements.number * memory.sizeOf(elementOf(first)), false, arguments[0]);
  return allocate(construction, elementOf(type), Value::of(elements.number));
}

} // namespace loopweave::walk
