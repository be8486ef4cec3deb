#include "analysis/frontend/walk/evaluation/Containers.h"

#include "analysis/frontend/ast/Allocations.h"
#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/frontend/walk/values/Handles.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Relations.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

Containers::Containers(Evaluator &evaluator)
    : memory(evaluator.memory), symbols(evaluator.memory.symbols), fixpoint(evaluator.fixpoint),
      context(evaluator.memory.context), point(evaluator.point), stack(evaluator.stack),
      assumptions(evaluator.assumptions), recorder(evaluator.recorder), environment(evaluator.environment),
      arithmetic(evaluator.arithmetic), pointers(evaluator.pointers), comparisons(evaluator.comparisons),
      accesses(evaluator.accesses), expressions(evaluator.expressions), calls(evaluator.calls) {}

Value Containers::callContainer(const CallExpr *call, Role role, const CallOperands &parts) {
  const std::vector<const Expr *> &arguments = parts.arguments;
  Value elements = elementsOf(parts.object);
  const Value size = llvm::is_contained({Role::Subscript, Role::Start, Role::IsSet, Role::First}, role)
                         ? Value()
                         : sizeOfRow(elements, knownAs(classOf(parts.object)) == Known::Vector, role == Role::At);
  switch (role) {
  case Role::Subscript:
  case Role::At: {
    for (Redirection &redirection : recorder.trace().redirections)
      redirection.isSubscripted |=
          role == Role::Subscript && redirection.mention.expression == parts.object->IgnoreParenImpCasts();
    const Value index = expressions.evaluate(arguments[0]);
    // `at` does not throw if the guard finds every subscript in range.
    if (role == Role::At && index.isInteger() &&
        (symbols.isLinear(index.number) ||
         symbols.sufficientCondition({index.number, point.flow.may, islValue(0), {}}, point.here())) &&
        environment.isExact(index) && environment.isExact(size))
      assumptions.commit({{index.number, point.flow.may, islValue(0), {}},
                          {size.number - index.number, point.flow.may, islValue(1), {}}},
                         point.here());
    else if (role == Role::At)
      recorder.addEffect(call, "the call to 'at', which may throw", true);
    return pointers.subscript(elements, index, arguments[0]);
  }
  case Role::Size: return size;
  case Role::IsEmpty: return comparisons.indicator(comparisons.compareIntegers(BO_EQ, size, Value::of(0)));
  case Role::IsSet: return comparisons.indicator(comparisons.isNonZero(elements, classOf(parts.object)));
  case Role::End: return pointers.advance(elements, size);
  case Role::Back: return pointers.advance(elements, Value::of(size.number - 1));
  case Role::Start:
    for (const Lvalue &place : elements.places)
      if (Object &viewed = memory[place.object];
          viewed.size && knownAs(viewed.handleType) == Known::Span && parts.callee->getNameAsString() == "data")
        viewed.isWindow = true;
    // An iterator returns a reference to its pointer.
    return call->isGLValue() && knownAs(classOf(parts.object)) == Known::Iterator
               ? expressions.temporary(call, elements)
               : elements;
  default: break;
  }
  const Value first = arithmetic.settle(expressions.evaluate(arguments[0]));
  const bool hasLength = arguments.size() > 1 && !isa<CXXDefaultArgExpr>(arguments[1]);
  const Value length = hasLength               ? arithmetic.settle(expressions.evaluate(arguments[1]))
                       : role == Role::Subspan ? Value::of(size.number - first.number)
                                               : first;
  elements = pointers.advance(
      elements, role == Role::Subspan ? first : Value::of(role == Role::Last ? size.number - first.number : 0));
  elements.number = length.number;
  assumptions.commit(length.needing(first).needs, point.here());
  return elements;
}

/// That is nobody's business if the statement made the vector.
Value Containers::changeVector(const CallExpr *call, Role role, const CallOperands &parts) {
  const QualType type = classOf(parts.object);
  std::vector<const Expr *> operands = {parts.object};
  std::vector<Value> values = {expressions.evaluate(parts.object)};
  const std::vector<Lvalue> places = values[0].places;
  const bool isOwn =
      places.size() == 1 && memory[places[0].object].kind == Object::Kind::Private && hasInertElements(type);
  for (const Expr *argument : parts.arguments) {
    operands.push_back(argument);
    const bool isCount = role == Role::Resize && argument == parts.arguments[0];
    values.push_back(!isOwn    ? expressions.evaluate(argument)
                     : isCount ? countOf(argument)
                               : expressions.read(argument));
  }
  if (!isOwn) return calls.callUnknown(call, parts.callee, operands, values);
  for (const Value &value : llvm::drop_begin(values)) environment.noteEscape(value, std::nullopt);
  Value elements = allocate(call, elementOf(type), {});
  // One object stands for all its buffers, so that a loop which fills it still knows whose they are.
  if (const Value old = environment.valueOf(places[0].object);
      places[0].path.empty() && old.places.size() == 1 && memory[old.places[0].object].kind == Object::Kind::Private) {
    elements.places[0].object = old.places[0].object;
    point.flow.values[old.places[0].object] = {};
  }
  environment.assign(places[0], elements, true);
  return !call->isGLValue() ? Value() : knownAs(call->getType()) == Known::Vector ? values[0] : elements;
}

std::optional<Value> Containers::constructKnown(const CXXConstructExpr *construction) {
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
    const Value pointer = expressions.read(arguments[0]);
    if (!ownsPlainly(type))
      environment.noteEscape(pointer, std::nullopt);
    else if (!release(pointer))
      calls.callUnknown(construction, construction->getConstructor(), arguments, {pointer});
    return pointer;
  }
  if (role == Role::MakeFromRun) return constructFromRun(construction, arguments);
  const Expr *length = role == Role::MakeComplex ? nullptr : arguments[role == Role::MakeFilled ? 1 : 0];
  for (const Expr *argument : arguments)
    if (argument != length) expressions.read(argument);
  return length ? allocate(construction, elementOf(type), countOf(length)) : Value();
}

Value Containers::allocate(const Expr *at, QualType element, const Value &size) {
  recorder.addHostOnly(at, "the allocation '" + memory.source.spell(at) + "'");
  const int object = memory.inner(at, stack.top().id, element);
  point.flow.values[object] = {};
  Value pointer = Value::of(Lvalue{object, {{.stride = memory.sizeOf(element), .type = element, .isCast = true}}});
  const bool isKnown = size.isInteger() && !size.wraps && (size.needs.empty() || environment.isExact(size));
  if (isKnown) assumptions.commit(size.needs, point.here());
  pointer.number = isKnown ? size.number : symbols.data();
  return pointer;
}

/// A number of elements to allocate. An absurd one throws, unless the guard can rule it out.
Value Containers::countOf(const Expr *written) {
  const Value size = arithmetic.settle(expressions.read(written));
  const Expr *source = written->IgnoreParenImpCasts();
  const auto type = integerType(context, source->getType());
  if (point.inUsersThreads || (type && !type->isSigned && type->bits <= 32) || roleOf(source) == Role::Size)
    return size;
  const Need sensible = {size.number, point.flow.may, islValue(0), islValue(limits::AllocatedElements)};
  if (size.isInteger() && symbols.isLinear(size.number) && environment.isExact(size)) {
    assumptions.commit({sensible}, point.here());
    include(recorder.trace().throwing, symbols.failures(sensible, point.here()).params());
  } else if (!size.isInteger() || !symbols.isLinear(size.number) || !assumptions.holds(sensible)) {
    recorder.addEffect(written, "the allocation of '" + memory.source.spell(written) + "' elements, which may throw",
                       true);
  }
  return size;
}

/// Whether the pointer leads to memory that the region has made, whose release is nobody's business.
bool Containers::release(const Value &pointer) {
  return pointer.isPointer() && std::ranges::all_of(pointer.places, [&](const Lvalue &place) {
           return memory[place.object].kind == Object::Kind::Private || memory[place.object].isMadeInside;
         });
}

/// A pointer to the first element of an array or handle, with the size.
Value Containers::elementsOf(const Expr *container) {
  const QualType type = classOf(container);
  if (isArray(type)) return pointers.firstElement(expressions.evaluate(container), type);
  return container->getType()->isPointerType() ? accesses.load(expressions.evaluate(container), type, container)
                                               : expressions.read(container);
}

/// The size of a vector or span. For a row of a vector of vectors, a bound below it will do if `isBound`.
Value Containers::sizeOfRow(const Value &row, bool isVector, bool isBound) {
  const Value size = Value::of(row.isPointer() ? row.number : symbols.data());
  std::vector<int> tables;
  if (const auto rows = accesses.rowsWithLength(size.number)) tables.push_back(*rows);
  // A row of one of the tables that are swapped.
  const auto isWholeRow = [&](const Lvalue &place) {
    const Object &object = memory[place.object];
    return object.kind == Object::Kind::Rows && knownAs(object.handleType) == Known::Vector && place.where &&
           count(place.path) == object.tables + 1 && place.path.back().index.isZero();
  };
  if (isVector && row.places.size() > 1 && llvm::all_of(row.places, isWholeRow))
    for (const Lvalue &place : row.places) tables.push_back(place.object);
  const bool mayAssume = fixpoint.speculates || memory.syntax.offloads();
  if (tables.empty() || !(mayAssume || (isBound && tables.size() == 1)) ||
      llvm::any_of(tables, [&](int rows) { return !rowLength(memory, rows, false); }))
    return size;
  const Polynomial least = *rowLength(memory, tables[0], false);
  for (const int rows : isBound &&tables.size() == 1 ? std::vector<int>() : tables)
    for (const bool isGreatest : {false, true})
      assumptions.commit({{*rowLength(memory, rows, isGreatest) - least, point.flow.may, islValue(0), islValue(0)}},
                         point.here());
  return Value::of(least);
}

std::optional<Value> Containers::constructFromRun(const CXXConstructExpr *construction,
                                                  const std::vector<const Expr *> &arguments) {
  const QualType type = construction->getType(), first = arguments[0]->getType();
  const bool isVector = knownAs(type) == Known::Vector;
  // A vector that is moved from loses its elements.
  if (isVector && arguments[0]->isXValue() && !isa<MaterializeTemporaryExpr>(arguments[0]->IgnoreImpCasts()))
    return std::nullopt;
  Value elements = first->isPointerType() ? expressions.read(arguments[0]) : elementsOf(arguments[0]);
  if (arguments.size() > 1 && !isStandard(arguments[1]->getType(), "allocator")) {
    const Value second = expressions.read(arguments[1]),
                size = arithmetic.settle(second.isInteger() ? second : pointers.distance(second, elements));
    assumptions.commit(size.needs, point.here());
    elements.number = size.isInteger() ? size.number : symbols.data();
  } else if (first->isPointerType()) {
    elements.number = symbols.data();
  }
  if (!isVector) return elements;
  if (accesses.isFollowed(elements, arguments[0]))
    accesses.touchRun(elements, elements.number * memory.sizeOf(elementOf(first)), false, arguments[0]);
  return allocate(construction, elementOf(type), Value::of(elements.number));
}

} // namespace loopweave::walk
