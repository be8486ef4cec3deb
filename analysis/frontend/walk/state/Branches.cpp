#include "analysis/frontend/walk/state/Branches.h"

#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

Branches::Branches(Memory &memory, ProgramPoint &point, Recorder &recorder, Environment &environment)
    : memory(memory), symbols(memory.symbols), point(point), recorder(recorder), environment(environment) {}

void Branches::branch(const Truth &truth, const std::function<void()> &yes, const std::function<void()> &no) {
  const FlowState before = point.flow;
  const int exitsBefore = exits, doubtfulBefore = doubtfulExits;
  std::set<int> changed;
  const auto take = [&](const isl::set &where, const auto &narrowed, const std::map<int, RealRange> &reals,
                        const std::vector<Polynomial> &positive, const std::function<void()> &code) {
    point.flow = before;
    point.flow.may = before.may.intersect(where);
    point.flow.certain &= truth.exact;
    point.flow.dead |= point.flow.may.is_empty();
    for (const auto &[object, range] : reals) point.flow.values[object].range = range;
    llvm::append_range(point.flow.positive, positive);
    for (const auto &[atom, narrower] : narrowed) {
      for (auto &[object, value] : point.flow.values) value.number = value.number.substitute({{atom, narrower}});
      for (Polynomial &each : point.flow.positive) each = each.substitute({{atom, narrower}});
    }
    const std::map<int, Value> start = narrowed.empty() ? std::map<int, Value>() : point.flow.values;
    const isl::set entering = point.flow.may;
    const Recorder::Effects effects = recorder.effects();
    if (!point.flow.dead) code();
    // A check that the bounds of the loops make sure of neither throws nor aborts.
    if (recorder.trace().effects.size() > effects.count && point.domain.is_disjoint(entering))
      recorder.dropEffectsSince(effects);
    for (const auto &[object, value] : narrowed.empty() ? point.flow.values : start) {
      const std::map<int, Value> &old = narrowed.empty() ? before.values : point.flow.values;
      if (!old.contains(object) || !(old.at(object) == value)) changed.insert(object);
    }
    return point.flow;
  };
  FlowState first = take(truth.yes, truth.ifYes, truth.realsIfYes, truth.positiveIfYes, yes),
            second = take(truth.no, truth.ifNo, truth.realsIfNo, truth.positiveIfNo, no);
  // What was only narrowed is again what it was.
  if (!first.dead && !second.dead)
    for (const auto &[object, value] : before.values)
      if (!changed.contains(object)) first.values[object] = second.values[object] = value;
  point.flow = join(first, second);
  if (!first.dead && !second.dead) point.flow.positive = before.positive;
  if (exits == exitsBefore) point.flow.may = before.may;
  point.flow.certain = before.certain && doubtfulExits == doubtfulBefore;
}

Value Branches::select(const Truth &truth, const std::function<Value()> &yes, const std::function<Value()> &no) {
  std::optional<Value> first, second;
  const auto keep = [&](std::optional<Value> &slot, const std::function<Value()> &code) {
    const Value value = code();
    if (!point.flow.dead) slot = value;
  };
  branch(truth, [&] { keep(first, yes); }, [&] { keep(second, no); });
  if (!first || !second) return first.value_or(second.value_or(Value()));
  Value result = merge(*first, truth.yes, *second, truth.no, {truth.positiveIfYes, truth.positiveIfNo});
  result.loadedBy = -1;
  return result;
}

Value Branches::merge(const Value &first, const isl::set &firstWhere, const Value &second, const isl::set &secondWhere,
                      const std::array<std::vector<Polynomial>, 2> &positive) {
  if (first == second) return first;
  if (first.kind != second.kind || first.kind == Value::Kind::Unknown || first.kind == Value::Kind::Invariant)
    return {.range = first.range.united(second.range)};
  const auto choose = [&](const Polynomial &one, const Polynomial &other) {
    return symbols.choice({{firstWhere, one, positive[0]}, {secondWhere, other, positive[1]}}, point.rank());
  };
  Value result = Value{.kind = first.kind}.needing(first).needing(second);
  if (first.isInteger() || first.isPointer()) result.number = choose(first.number, second.number);
  if (first.isInteger()) {
    result.wraps = first.wraps ? first.wraps : second.wraps;
  } else if (first.kind == Value::Kind::Aggregate) {
    for (const auto &[key, value] : first.members)
      if (const Value *other = second.find(key)) result.member(key) = merge(value, firstWhere, *other, secondWhere);
  } else if (!first.isPointer()) {
    return {};
  } else if (first.places.size() == 1 && second.places.size() == 1 && !first.places[0].where &&
             !second.places[0].where && first.places[0].path.size() == second.places[0].path.size() &&
             first.places[0].isParallelTo(second.places[0], first.places[0].path.size()) &&
             !first.places[0].path.empty() && !first.places[0].path.back().mention.expression &&
             !second.places[0].path.back().mention.expression) {
    result.places = first.places;
    for (auto [step, other] : llvm::zip(result.places[0].path, second.places[0].path)) {
      step.index = choose(step.index, other.index);
      step.mention = {};
    }
  } else {
    for (const auto &[value, where] : {std::pair(&first, firstWhere), std::pair(&second, secondWhere)})
      for (Lvalue place : value->places) {
        place.where = place.where ? where.intersect(lift(*place.where, point.rank())) : where;
        if (!place.where->is_empty()) result.places.push_back(place);
      }
    constexpr std::size_t MostPlaces = 32;
    if (result.places.size() > MostPlaces) return {};
  }
  return result;
}

FlowState Branches::join(const FlowState &first, const FlowState &second) {
  if (first.dead || second.dead) return first.dead ? second : first;
  FlowState result = {.may = first.may.unite(second.may).coalesce(), .certain = first.certain && second.certain};
  std::set<int> objects;
  for (const FlowState *side : {&first, &second})
    for (const auto &[object, value] : side->values) objects.insert(object);
  for (const int object : objects) {
    const auto one = first.values.find(object), other = second.values.find(object);
    const bool inFirst = one != first.values.end(), inSecond = other != second.values.end();
    if (!(inFirst && inSecond) && memory[object].kind != Object::Kind::Outer) {
      // Its scope has ended, or a reference still leads to a temporary of one side.
      result.values[object] = inFirst ? one->second : other->second;
      continue;
    }

    result.values[object] = merge(inFirst ? one->second : environment.valueAtStart(object), first.may,
                                  inSecond ? other->second : environment.valueAtStart(object), second.may,
                                  {first.positive, second.positive});
  }
  std::ranges::copy_if(first.positive, std::back_inserter(result.positive),
                       [&](const Polynomial &each) { return contains(second.positive, each); });
  std::ranges::set_intersection(first.assigned, second.assigned, std::inserter(result.assigned, result.assigned.end()));

  for (const FlowState *side : {&first, &second})
    for (const auto &[place, where] : side->written) {
      if (std::ranges::any_of(result.written, [&](const auto &old) { return old.first == place; })) continue;
      isl::set surely = result.may;
      for (const FlowState *path : {&first, &second}) {
        isl::set unwritten = path->may;
        for (const auto &[other, there] : path->written)
          if (other.contains(place)) unwritten = unwritten.subtract(there);
        surely = surely.subtract(unwritten);
      }
      if (!surely.is_empty()) result.written.emplace_back(place, surely.coalesce());
    }
  return result;
}

void Branches::leave(std::vector<FlowState> *destination) {
  if (destination) destination->push_back(point.flow);
  exits++;
  doubtfulExits += point.flow.certain ? 0 : 1;
  point.flow.dead = true;
}

void Branches::rejoin(const std::vector<FlowState> &others) {
  for (const FlowState &other : others) point.flow = join(point.flow, other);
}

} // namespace loopweave::walk
