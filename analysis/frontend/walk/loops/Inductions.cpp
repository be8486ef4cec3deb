#include "analysis/frontend/walk/loops/Inductions.h"

#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

Inductions::Inductions(Walker &walker)
    : memory(walker.evaluator.memory), symbols(walker.evaluator.memory.symbols), fixpoint(walker.evaluator.fixpoint),
      point(walker.evaluator.point), stack(walker.evaluator.stack), environment(walker.evaluator.environment),
      branches(walker.evaluator.branches), recurrences(walker.evaluator.recurrences), finalValues(walker.finalValues) {}

/// Gives each scalar that the loop changes its value at the start of an iteration. One whose recurrence is not yet
/// known gets an unknown of its own, which `Recurrences::learn` looks for.
void Inductions::setIteration(const LoopHeader &header, std::map<int, Value> &probes) {
  const Node node = stack.nodeOf(header.loop);
  for (const auto &[object, start] : header.entry) {
    if (object != header.counter && !fixpoint.storedIn[node].contains(object)) continue;
    Value &value = point.flow.values[object];
    if (object == header.counter || fixpoint.recurrences.contains({node, object}))
      value = valueAfter(header, object, header.iteration).value_or(memory.unknown(memory[object].type));
    else
      probes[object] = value = recurrences.probe(start);
  }
}

/// Sets the values after the loop.
void Inductions::leaveLoop(const LoopHeader &header, const LastValues &outer) {
  const int position = loopweave::rank(header.outer);
  const std::map<int, Value> inside = std::exchange(point.flow.values, header.entry);
  point.domain = header.outer;
  point.flow.may = universe(position);
  finalValues.leaveLoop(outer, position, header.width);
  for (const auto &[object, value] : inside) {
    const bool wasThere = header.entry.contains(object);
    if (wasThere ? value == header.entry.at(object) && object != header.counter
                 : memory[object].kind != Object::Kind::Outer)
      continue;
    // A polynomial keeps strides whole, which the exact count, never below 0, would not.
    const auto recurrence = fixpoint.recurrences.find({stack.nodeOf(header.loop), object});
    const bool isStepped = recurrence != fixpoint.recurrences.end() && recurrence->second.step && header.extent;

    std::optional<Value> after =
        wasThere ? valueAfter(header, object, isStepped ? *header.extent : header.trips) : std::nullopt;
    if (after && isStepped) after->needs.push_back({*header.extent, header.outer, islValue(0), {}});
    if (after && object == header.counter) after = recurrences.stepped(*after, header.early, header.type);
    point.flow.values[object] = after.value_or(memory.unknown(memory[object].type));
    if (!environment.isSubstituted(object)) continue;
    if (object == header.counter || recurrence != fixpoint.recurrences.end())
      finalValues.noteLastValue(object, environment.valueOf(object));
  }
}

/// What a scalar is after some iterations, if its recurrence is known.
std::optional<Value> Inductions::valueAfter(const LoopHeader &header, int object, const Polynomial &iterations) {
  const auto recurrenceOf = [&](int which) {
    const auto found = fixpoint.recurrences.find({stack.nodeOf(header.loop), which});
    return found == fixpoint.recurrences.end() ? Recurrence() : found->second;
  };
  const Recurrence recurrence = object == header.counter ? Recurrence{header.step} : recurrenceOf(object);
  const Value &start = header.entry.at(object);
  if (!start.isInteger() && !start.isPointer() && object != header.counter) return std::nullopt;
  if (recurrence.step) return recurrences.stepped(start, *recurrence.step * iterations, memory[object].type);
  if (recurrence.rising) {
    const auto &[first, rise] = *recurrence.rising;
    const auto pairs = symbols.half(iterations * (iterations - 1));
    return pairs ? std::optional(recurrences.stepped(start, first * iterations + rise * *pairs, memory[object].type))
                 : std::nullopt;
  }
  std::vector<Value> cycle = {start};
  if (recurrence.mirror)
    cycle.push_back(recurrences.stepped(start, *recurrence.mirror - start.number * 2, memory[object].type));
  for (int from = recurrence.from; !recurrence.mirror && from != object; from = recurrenceOf(from).from) {
    if (from < 0 || cycle.size() > header.entry.size()) return std::nullopt;
    cycle.push_back(header.entry.at(from));
  }
  const auto turns = symbols.affine(iterations, point.rank());
  if (!turns) return std::nullopt;
  const auto phaseIs = [&](int phase) { return turns->mod(count(cycle)).eq_set(constant(point.rank(), phase)); };
  Value value = cycle[0];
  isl::set covered = phaseIs(0);
  for (int phase = 1; phase < count(cycle); phase++) {
    value = branches.merge(value, covered, cycle[phase], phaseIs(phase));
    covered = covered.unite(phaseIs(phase));
  }
  return value;
}

} // namespace loopweave::walk
