// The parts of the standard library that the evaluator knows by name.
#include "analysis/frontend/walk/Evaluator.h"
#include "analysis/model/Strings.h"

#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::walk {
namespace {

bool isOneOf(const std::string &name, std::initializer_list<const char *> names) { return contains(names, name); }

/// The object as written, before it is converted to the base class that has the method.
const Expr *asWritten(const Expr *object) {
  const auto *cast = dyn_cast<ImplicitCastExpr>(object);
  const bool toBase = cast && (cast->getCastKind() == CK_UncheckedDerivedToBase ||
                               cast->getCastKind() == CK_DerivedToBase || cast->getCastKind() == CK_NoOp);
  return toBase && isHandle(cast->getSubExpr()->IgnoreImpCasts()->getType()) ? asWritten(cast->getSubExpr()) : object;
}

QualType classOf(const Expr *object) {
  return object->getType()->isPointerType() ? object->getType()->getPointeeType() : object->getType();
}

bool isNumber(QualType type) {
  type = type.getNonReferenceType();
  return type->isArithmeticType() || knownAs(type) == Known::Complex;
}

} // namespace

Value Evaluator::read(const Expr *expression) {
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
  Value pointer = Value::of(Place{object, {{.stride = memory.sizeOf(element), .type = element, .isCast = true}}});
  const bool isKnown = size.isInteger() && !size.wraps && (size.needs.empty() || (lessons.isBold && isExact(size)));
  if (isKnown) commit(size.needs, here());
  pointer.number = isKnown ? size.number : symbols.data();
  return pointer;
}

/// Whether the pointer leads to memory that the region has made, whose release is nobody's business.
bool Evaluator::release(const Value &pointer) {
  return pointer.isPointer() && std::ranges::all_of(pointer.places, [&](const Place &place) {
           return memory[place.object].kind == Object::Kind::Private || memory[place.object].isMadeInside;
         });
}

/// The size of a vector or span. For a row of a vector of vectors, a bound below it will do if `isBound`.
Value Evaluator::sizeOfRow(const Value &row, bool isBound) {
  const Value size = Value::of(row.isPointer() ? row.number : symbols.data());
  const auto rows = rowsBySize.find(size.number);
  if (rows == rowsBySize.end() || !(isBound || lessons.isBold)) return size;
  const auto least = memory.rowLength(rows->second, false);
  if (least && !isBound)
    commit({{*memory.rowLength(rows->second, true) - *least, flow.may, islValue(0), islValue(0)}}, here());
  return least ? Value::of(*least) : size;
}

std::optional<Value> Evaluator::callLibrary(const CallExpr *call, const Call &written) {
  const FunctionDecl *callee = written.callee;
  if (!callee->getBuiltinID() && !context.getSourceManager().isInSystemHeader(callee->getLocation()))
    return std::nullopt;
  StringRef plain = callee->getIdentifier() ? callee->getName() : "";
  plain.consume_front("__builtin_");
  const std::string name = callee->getIdentifier() ? plain.str() : callee->getNameAsString();
  Call parts = written;
  if (parts.object) parts.object = asWritten(parts.object);
  const std::vector<const Expr *> &arguments = parts.arguments;

  if (!parts.object && !arguments.empty()) {
    if (isOneOf(name, {"expect", "expect_with_probability", "assume_aligned", "addressof", "__addressof", "forward",
                       "as_const", "launder"}) ||
        (name == "move" && arguments.size() == 1))
      return evaluate(arguments[0]);
    if (isOneOf(name, {"malloc", "calloc", "aligned_alloc", "alloca"})) {
      for (const Expr *argument : arguments) evaluate(argument);
      return allocate(call, context.CharTy, {});
    }
    if (name == "free") {
      const Value pointer = evaluate(arguments[0]);
      return release(pointer) ? Value() : callUnknown(call, callee, arguments, {pointer});
    }
    const QualType first = arguments[0]->getType();
    if (arguments.size() == 1 &&
        isOneOf(name, {"begin", "end", "cbegin", "cend", "rbegin", "rend", "data", "size", "ssize", "empty"}) &&
        (isArray(first) || (isHandle(first) && !first->isPointerType())))
      parts = {callee, arguments[0], {}};
  }
  const Expr *subject = parts.object ? parts.object : parts.arguments.empty() ? nullptr : parts.arguments[0];
  if (!subject) return std::nullopt;
  const Known known = knownAs(classOf(subject));
  if (isa<CXXOperatorCallExpr>(call) && known == Known::Iterator) return callIterator(call, parts);
  if (name == "swap" && parts.arguments.size() == (parts.object ? 1 : 2))
    return callSwap(call, parts.callee, {subject, parts.arguments.back()});
  if (parts.object && (isArray(classOf(subject)) || isHandle(classOf(subject))))
    return callContainer(call, name, parts);
  if (const auto value = callOnNumbers(call, name, parts)) return value;
  if (parts.object) return std::nullopt;
  if (const auto value = callAlgorithm(call, name, parts)) return value;
  return callOnRuns(name, parts);
}

std::optional<Value> Evaluator::callContainer(const CallExpr *call, const std::string &name, const Call &parts) {
  const QualType type = classOf(parts.object);
  const std::vector<const Expr *> &arguments = parts.arguments;
  const bool isIndexed = isOneOf(name, {"operator[]", "at"}) && arguments[0]->getType()->isIntegerType();
  if (isIndexed ||
      isOneOf(name, {"data",          "begin", "cbegin", "front",   "get",    "base",    "c_str",  "operator*",
                     "operator->",    "end",   "cend",   "back",    "size",   "ssize",   "length", "empty",
                     "operator bool", "first", "last",   "subspan", "rbegin", "crbegin", "rend",   "crend"})) {
    Value elements = elementsOf(parts.object);
    const bool atEnd = isOneOf(name, {"end", "cend", "back", "rbegin", "crbegin"});
    const Value size = atEnd || isOneOf(name, {"at", "size", "ssize", "length", "empty", "last", "subspan"})
                           ? sizeOfRow(elements, name == "at")
                           : Value();
    if (isIndexed) {
      for (Redirection &redirection : trace.redirections)
        redirection.isSubscripted |=
            name != "at" && redirection.mention.expression == parts.object->IgnoreParenImpCasts();
      const Value index = evaluate(arguments[0]);
      // `at` does not throw if the guard finds every subscript in range.
      if (name == "at" && index.isInteger() && isExact(index) && isExact(size))
        commit({{index.number, flow.may, islValue(0), {}}, {size.number - index.number, flow.may, islValue(1), {}}},
               here());
      else if (name == "at")
        addEffect(call, "the call to 'at', which may throw");
      return subscript(elements, index, arguments[0]);
    }
    if (isOneOf(name, {"size", "ssize", "length"})) return size;
    if (name == "empty") return indicator(compareIntegers(BO_EQ, size, Value::of(0)));
    if (name == "operator bool") return indicator(isNonZero(elements, type));
    if (atEnd) return advance(elements, Value::of(size.number - (name == "back" ? 1 : 0)));
    if (!isOneOf(name, {"first", "last", "subspan"})) return elements;
    if (arguments.empty()) return Value();
    const Value first = settle(evaluate(arguments[0]));
    const bool hasLength = arguments.size() > 1 && !isa<CXXDefaultArgExpr>(arguments[1]);
    const Value length = hasLength           ? settle(evaluate(arguments[1]))
                         : name == "subspan" ? Value::of(size.number - first.number)
                                             : first;
    elements =
        advance(elements, name == "subspan" ? first : Value::of(name == "last" ? size.number - first.number : 0));
    elements.number = length.number;
    commit(length.needing(first).needs, here());
    return elements;
  }
  if (name == "fill" && isArray(type)) {
    read(arguments[0]);
    store(evaluate(parts.object), {}, type, parts.object);
    return Value();
  }
  if (knownAs(type) != Known::Vector) return std::nullopt;

  // Any other method may change the size of a vector. That is nobody's business if the statement made the vector.
  std::vector<const Expr *> operands = arguments;
  operands.insert(operands.begin(), parts.object);
  std::vector<Value> values;
  for (const Expr *operand : operands) values.push_back(evaluate(operand));
  const bool isOwn = values[0].places.size() == 1 && memory[values[0].places[0].object].kind == Object::Kind::Private;
  if (!isOwn || !std::ranges::all_of(arguments, isNumber, &Expr::getType))
    return callUnknown(call, parts.callee, operands, values);
  for (const auto &[operand, value] : llvm::drop_begin(llvm::zip(operands, values)))
    if (operand->isGLValue()) load(value, operand->getType(), operand);
  const Value elements = allocate(call, elementOf(type), {});
  assign(values[0].places[0], elements, true);
  return call->isGLValue() ? elements : Value();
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

std::optional<Value> Evaluator::callIterator(const CallExpr *call, const Call &parts) {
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
  if (kind == OO_Spaceship) return std::nullopt;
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

std::optional<Value> Evaluator::callOnNumbers(const CallExpr *call, const std::string &name, const Call &parts) {
  std::vector<const Expr *> operands = parts.arguments;
  if (parts.object) operands.insert(operands.begin(), parts.object);
  const QualType type = call->getType();
  const auto isComplex = [](QualType operand) { return knownAs(operand) == Known::Complex; };
  const bool onList = operands.size() == 1 && knownAs(operands[0]->getType()) == Known::Span && isNumber(type);
  if (onList && isOneOf(name, {"min", "max"})) {
    const Value list = read(operands[0]);
    const auto length = list.number.constant();
    if (!list.isPointer() || !length) return callUnknown(call, parts.callee, operands, {list});
    Value result = load(list, type, operands[0]);
    for (std::int64_t i = 1; i < *length; i++)
      result = extremum(name == "max", result, load(advance(list, Value::of(i)), type, operands[0]), type);
    return result;
  }
  if (!std::ranges::all_of(operands, isNumber, &Expr::getType)) return std::nullopt;
  if (isOneOf(name, {"min", "max", "clamp"}) && call->isGLValue()) {
    Value result = read(operands[0]);
    result = extremum(name != "min", result, read(operands[1]), type);
    return temporary(call, name == "clamp" ? extremum(false, result, read(operands[2]), type) : result);
  }
  if (isOneOf(name, {"abs", "labs", "llabs"}) && type->isSignedIntegerType()) {
    const Value value = settle(read(operands[0]));
    return extremum(true, value, arithmetic(BO_Sub, Value::of(0), value, type), type);
  }
  if (!isComplex(type) && std::ranges::none_of(operands, isComplex, &Expr::getType)) return std::nullopt;

  // A complex number is one value, however its library takes it apart.
  const auto *method = dyn_cast<CXXMethodDecl>(parts.callee);
  const bool changesObject = parts.object && !method->isConst();
  for (const Expr *operand : llvm::drop_begin(operands, changesObject ? 1 : 0)) read(operand);
  trace.calls = true;
  if (!changesObject) return call->isGLValue() ? temporary(call, {}) : Value();
  const Value pointer = evaluate(parts.object);
  if (name != "operator=") load(pointer, parts.object->getType(), parts.object);
  store(pointer, {}, parts.object->getType(), parts.object);
  return pointer;
}

/// The algorithms that search or rearrange one run of numbers.
std::optional<Value> Evaluator::callAlgorithm(const CallExpr *call, const std::string &name, const Call &parts) {
  const bool finds = isOneOf(name, {"min_element", "max_element"});
  const bool searches = finds || isOneOf(name, {"find", "count", "lower_bound", "upper_bound", "binary_search"});
  if (!searches && !isOneOf(name, {"sort", "stable_sort", "partial_sort", "nth_element", "reverse", "rotate", "iota"}))
    return std::nullopt;
  const QualType type = parts.arguments[0]->getType();
  const auto isIterator = [&](const Expr *argument) {
    return context.hasSameUnqualifiedType(argument->getType(), type);
  };
  const auto isPlain = [&](const Expr *argument) { return isIterator(argument) || isNumber(argument->getType()); };
  if (!(type->isPointerType() || knownAs(type) == Known::Iterator) || !reversedBy(type).isNull() ||
      !elementOf(type)->isArithmeticType() || !std::ranges::all_of(parts.arguments, isPlain))
    return std::nullopt;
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
  if (!searches) touchRun(first, bytes, true, call);
  trace.calls = true;
  addHostOnly(call, "the call to '" + name + "'");
  if (!isIterator(call)) return unknown(call->getType());
  if (!isKnown) return probe(first);
  const isl::map upTo = symbols.range(length.number - (finds ? 1 : 0), rank())
                            .apply_range(loopweave::call(isl_map_lex_ge, universe(1).space()));
  const isl::map start = loopweave::call(isl_map_fix_si, universe(rank(), 1), isl_dim_out, 0, 0);
  return advance(
      first, Value::of(symbols.data(loopweave::call(isl_map_lower_bound_si, upTo, isl_dim_out, 0, 0).unite(start))));
}

std::optional<Value> Evaluator::callOnRuns(const std::string &name, const Call &parts) {
  const std::vector<const Expr *> &arguments = parts.arguments;
  const bool countsBytes = isOneOf(name, {"memcpy", "memmove", "memset"});
  const bool hasResults =
      isOneOf(name, {"sincos", "sincosf", "modf", "modff", "frexp", "frexpf"}) && !parts.callee->hasBody();
  if (hasResults) {
    trace.calls = true;
    evaluate(arguments[0]);
    for (const Expr *result : llvm::drop_begin(arguments))
      store(evaluate(result), unknown(elementOf(result->getType())), elementOf(result->getType()), result);
    return Value();
  }
  if (arguments.size() != 3 || !(countsBytes || isOneOf(name, {"fill", "fill_n", "copy", "copy_n"})))
    return std::nullopt;
  const bool copies = name.starts_with("copy");
  const auto isPlainRun = [&](const Expr *start) {
    return isHandle(start->getType()) && reversedBy(start->getType()).isNull() &&
           elementOf(start->getType()).isTriviallyCopyableType(context);
  };
  if (!countsBytes && !(isPlainRun(arguments[0]) && (!copies || isPlainRun(arguments[2])))) return std::nullopt;

  const Value first = read(arguments[0]), second = read(arguments[1]), third = read(arguments[2]);
  const Value length = settle(countsBytes ? third : name.ends_with("_n") ? second : distance(second, first));
  const auto cover = [&](const Value &start, const Expr *argument, bool isWrite) {
    if (!isFollowed(start, argument)) return;
    const Polynomial unit = countsBytes ? Polynomial(1) : memory.sizeOf(elementOf(argument->getType()));
    const bool known = length.isInteger() && isExact(length);
    if (known) commit(length.needs, here());
    touchRun(start, known ? std::optional(length.number * unit) : std::nullopt, isWrite, argument);
  };
  if (copies) cover(first, arguments[0], false);
  if (countsBytes && name != "memset") cover(second, arguments[1], false);
  cover(copies ? third : first, arguments[copies ? 2 : 0], true);
  return countsBytes ? first : advance(copies ? third : first, length);
}

std::optional<Value> Evaluator::constructKnown(const CXXConstructExpr *construction) {
  const QualType type = construction->getType();
  const Known known = knownAs(type);
  if (known == Known::None || known == Known::Array) return std::nullopt;
  std::vector<const Expr *> arguments;
  for (const Expr *argument : construction->arguments())
    if (!isa<CXXDefaultArgExpr>(argument)) arguments.push_back(argument);
  const QualType first = arguments.empty() ? context.IntTy : arguments[0]->getType();
  if (known == Known::Complex || (known == Known::Vector && isNumber(first))) {
    std::vector<Value> values;
    for (const Expr *argument : arguments) values.push_back(read(argument));
    return known == Known::Complex
               ? Value()
               : allocate(construction, elementOf(type), values.empty() ? Value() : settle(values[0]));
  }
  if (arguments.empty()) return Value{.kind = Value::Kind::Pointer};
  if (!isArray(first) && !isHandle(first)) return std::nullopt;
  if (known != Known::Iterator && !reversedBy(first).isNull()) return std::nullopt;
  if (known == Known::Smart && !first->isPointerType()) return std::nullopt;
  Value elements = first->isPointerType() ? read(arguments[0]) : elementsOf(arguments[0]);
  if (arguments.size() > 1) {
    const Value second = read(arguments[1]), size = settle(second.isInteger() ? second : distance(second, elements));
    commit(size.needs, here());
    elements.number = size.isInteger() ? size.number : symbols.data();
  } else if (first->isPointerType()) {
    elements.number = symbols.data();
  }
  if (known != Known::Vector) return elements;
  // A vector copies the elements, and one that is moved from loses them.
  if (isFollowed(elements, arguments[0]))
    touchRun(elements, elements.number * memory.sizeOf(elementOf(type)), false, arguments[0]);
  if (arguments[0]->isXValue() && !isa<MaterializeTemporaryExpr>(arguments[0]->IgnoreImpCasts())) return std::nullopt;
  return allocate(construction, elementOf(type), Value::of(elements.number));
}

} // namespace loopweave::walk
