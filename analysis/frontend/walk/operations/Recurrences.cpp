#include "analysis/frontend/walk/operations/Recurrences.h"

using namespace clang;

namespace loopweave::walk {

Recurrences::Recurrences(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, Assumptions &assumptions,
                         Environment &environment, Pointers &pointers)
    : symbols(memory.symbols), fixpoint(fixpoint), context(memory.context), point(point), assumptions(assumptions),
      environment(environment), pointers(pointers) {}

Value Recurrences::probe(const Value &start) {
  if (start.isInteger()) return Value::of(symbols.data());
  Value value = pointers.advance(start, Value::of(symbols.data()));
  if (environment.leadsToPrivate(start)) value.number = symbols.data(); // A vector may grow.
  return value;
}

void Recurrences::learn(const std::map<int, Value> &entry, const std::map<int, Value> &probes,
                        const std::optional<Polynomial> &iteration) {
  const Node loop = environment.innermostLoop();
  // A step is right only if what the body relied on to make it holds.
  for (const auto &[object, start] : entry)
    if (const auto known = fixpoint.recurrences.find({loop, object});
        known != fixpoint.recurrences.end() && (known->second.step || known->second.rising) && !point.flow.dead)
      assumptions.commit(environment.valueOf(object).needs, point.here());
  // One that rises was found over the domain of an earlier pass, which may have been smaller.
  for (const auto &[object, start] : entry) {
    const auto known = fixpoint.recurrences.find({loop, object});
    if (known == fixpoint.recurrences.end() || !known->second.rising || !iteration || point.flow.dead) continue;
    const auto &[first, rise] = *known->second.rising;
    const Value end = environment.valueOf(object),
                apart = end.isPointer() ? pointers.distance(end, start) : Value::of(end.number - start.number);
    const Polynomial expected = (first * 2 + rise * *iteration) * (*iteration + 1);
    if (!apart.isInteger() ||
        symbols.unfolded(symbols.twice(apart.number), point.domain) != symbols.unfolded(expected, point.domain))
      fixpoint.unknownRecurrences.emplace_back([key = known->first](FixpointState &all) { all.recurrences[key] = {}; });
  }
  for (const auto &[object, start] : probes) {
    if (!start.isInteger() && !start.isPointer()) continue;
    const Value end = point.flow.dead ? start : environment.valueOf(object);
    Recurrence recurrence;
    const auto isAlong = [](const Lvalue &first, Lvalue last) {
      if (!first.path.empty() && first.path.size() == last.path.size())
        last.path.back().index = first.path.back().index;
      return first == last;
    };
    const bool staysInArray =
        start.isPointer() && end.isPointer() && std::ranges::all_of(end.places, [&](const Lvalue &last) {
          return start.places.size() == 1 && isAlong(start.places[0], last);
        });
    const bool grows = environment.leadsToPrivate(start) && end.number != start.number;
    const Value apart = staysInArray && !grows ? pointers.distance(end, start)
                        : end.isInteger()      ? Value::of(end.number - start.number)
                                               : Value();
    if (apart.isInteger() && symbols.isInvariant(apart.number)) recurrence.step = apart.number;
    if (apart.isInteger() && !recurrence.step && iteration) recurrence.rising = asRising(apart.number, *iteration);
    if (end.isInteger() && symbols.isInvariant(end.number + start.number))
      recurrence.mirror = end.number + start.number;
    for (const auto &[other, value] : probes)
      if (other != object && end == value) recurrence.from = other;
    if (end == start) recurrence.step = 0;
    // An inner loop may not have shown its own recurrences yet. A probe is right for all that stays in its array.
    const std::pair key(loop, object);
    if ((recurrence.step || recurrence.rising || recurrence.mirror || recurrence.from >= 0) && !point.flow.dead) {
      fixpoint.recurrences[key] = recurrence;
      fixpoint.foundFact = true;
    } else if (start.isPointer() && !staysInArray && !point.flow.dead) {
      fixpoint.unknownRecurrences.emplace_back([key](FixpointState &all) { all.recurrences[key] = {}; });
    }
  }
}

Value Recurrences::stepped(const Value &start, const Polynomial &distance, QualType type) {
  Value value = start;
  if (start.kind == Value::Kind::Aggregate) {
    for (const FieldDecl *field : type->getAsRecordDecl()->fields())
      if (const Value *inner = start.find(keyOf(field)))
        value.member(keyOf(field)) = stepped(*inner, distance, field->getType());
    return value;
  }
  if (!start.isInteger()) return pointers.advance(start, Value::of(distance));
  value.number = start.number + distance;
  // Only a signed counter of full width is known not to wrap.
  if (const auto integer = integerType(context, type); !integer->isSigned || integer->bits < 32) value.wraps = integer;
  return value;
}

/// For the step of an index that runs through a triangle.
std::optional<std::pair<Polynomial, Polynomial>> Recurrences::asRising(const Polynomial &step,
                                                                       const Polynomial &iteration) {
  if (!symbols.isExact(step) || point.domain.is_empty()) return std::nullopt;
  const Polynomial plain = symbols.unfolded(step, point.domain), counter = symbols.dimension(point.rank() - 1);
  const Polynomial rise = divide(plain, counter).quotient, first = plain - rise * iteration;
  if (!rise.constant() || rise.isZero() || !symbols.isInvariant(first)) return std::nullopt;
  return std::pair(first, rise);
}

} // namespace loopweave::walk
