#include "analysis/frontend/walk/operations/Pointers.h"

#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

Pointers::Pointers(Memory &memory, ProgramPoint &point, Mentions &mentions, Arithmetic &arithmetic)
    : memory(memory), symbols(memory.symbols), context(memory.context), point(point), mentions(mentions),
      arithmetic(arithmetic) {}

Value Pointers::advance(Value pointer, const Value &count) {
  if (!pointer.isPointer()) return {};
  // An offset of 64 bits that wraps gives the same address.
  const Value steps = !count.isInteger()                       ? Value::of(symbols.data())
                      : count.wraps && count.wraps->bits == 64 ? count
                                                               : arithmetic.settle(count);
  if (steps.number.isZero()) return pointer;
  for (Lvalue &place : pointer.places) {
    if (place.path.empty() || place.path.back().field) return {};
    PathStep &last = place.path.back();
    last.index = last.index + steps.number;
    if (last.index.overflowed) last.index = symbols.data();
    last.mention = {};
  }
  pointer.loadedBy = -1;
  return pointer.needing(steps);
}

Value Pointers::distance(const Value &left, const Value &right) {
  observe(left, right);
  if (left.places.size() != 1 || right.places.size() != 1) return {};
  const Lvalue &to = left.places[0], &from = right.places[0];
  if (to.where || from.where || to.path.empty() || to.path.size() != from.path.size() || to.path.back().field)
    return {};
  Polynomial bytes;
  for (const auto &[one, other] : llvm::zip(to.path, from.path))
    bytes = bytes + one.index * one.stride - other.index * other.stride;
  for (int table = 0; table < memory[to.object].tables; table++)
    if (to.path[table].index != from.path[table].index) return {};
  std::optional<Polynomial> steps = divideExactly(bytes, to.path.back().stride);
  if (!steps) return {};
  if (!to.isParallelTo(from, to.path.size())) {
    // Two arguments such as `begin` and `end`.
    const Object &last = memory[to.object], &first = memory[from.object];
    const auto size = to.path.back().stride.constant();
    if (last.kind != Object::Kind::Target || first.kind != Object::Kind::Target || last.isMadeInside ||
        first.isMadeInside || to.path.size() != 1 || !size)
      return {};
    const std::string cast = "(" + memory.target.sizeType + ")";
    steps = *steps + arithmetic
                         .invariant("(" + memory.target.wideType + ")(" + cast + last.address + " - " + cast +
                                        first.address + ") / " + std::to_string(*size),
                                    context.LongLongTy, {left, right})
                         .number;
  }
  return Value::of(*steps).needing(left).needing(right);
}

Value Pointers::firstElement(Value array, QualType type) {
  const QualType element = elementOf(type);
  for (Lvalue &place : array.places) place.path.push_back({.stride = memory.sizeOf(element), .type = element});
  array.number = constantExtent(type).value_or(0);
  return array;
}

Value Pointers::subscript(const Value &pointer, Value index, const Expr *written) {
  if (!index.isInteger()) index = Value::of(symbols.data());
  if (index.wraps && index.wraps->bits < 64) index = arithmetic.settle(index);
  // Data cannot lead out of a true array.
  if (pointer.places.size() == 1 && !symbols.isExact(index.number)) {
    Lvalue array = pointer.places[0];
    const bool atStart = !array.path.empty() && !array.path.back().field && !array.path.back().isCast &&
                         array.path.back().index.isZero();
    if (atStart) array.path.pop_back();
    const bool isTrueArray =
        atStart && (!memory[array.object].isIndexed() || count(array.path) > memory[array.object].tables);
    const auto extent = isTrueArray ? constantExtent(memory.typeOf(array)) : std::nullopt;
    // The last member of a C struct often has a token length.
    if (extent && *extent > 1 && index.number.degree() == 1) {
      const isl::map inside =
          symbols.range(symbols.between(islValue(0), islValue(*extent - !mayBeEnd.contains(written))), point.rank());
      index.number = symbols.data(symbols.range(index.number, point.rank()).intersect(inside));
    }
  }
  if (written) mentions.noteSubscript(index.number, written);
  return advance(pointer, index);
}

Value Pointers::reinterpret(Value pointer, QualType element) {
  if (element->isVoidType() || element->isFunctionType()) return pointer;
  for (Lvalue &place : pointer.places) {
    const QualType old = memory.typeOf(place);
    const Polynomial size = memory.sizeOf(element);
    if (context.hasSameUnqualifiedType(old, element) ||
        (old->isArrayType() && element->isArrayType() && memory.sizeOf(old) == size &&
         context.hasSameUnqualifiedType(innermostOf(old), innermostOf(element)) &&
         isArray(elementOf(old)) == isArray(elementOf(element))))
      continue;
    place.path.push_back({.stride = size, .type = element, .isCast = true});
  }
  return pointer;
}

} // namespace loopweave::walk
