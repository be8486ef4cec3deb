#include "transforms/passes/vectors/Memory.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

#include "transforms/ir/Arithmetic.h"
#include <utility>

namespace loopweave::passes::vectors {

using namespace ir;
using Kind = Expr::Kind;

static bool isInterleaved(const LanePlace &place) { return place.stride > 1 && place.stride <= WidestGroup; }
static bool isPlainRow(const LanePlace &place) {
  return place.stride == 1 && place.member.empty() && place.type.kind != ValueType::Kind::Bool;
}

static std::vector<std::int64_t> picksOf(std::int64_t lanes, const std::function<std::int64_t(std::int64_t)> &pick) {
  std::vector<std::int64_t> picks;
  for (std::int64_t lane = 0; lane < lanes; lane++) picks.push_back(pick(lane));
  return picks;
}

Expr LanePlace::lvalue() const { return member.empty() ? element : splice({element, userText(member)}); }

LanePlace LaneMemory::placeOf(const Operation &element, const LeafText &leaf) const {
  needLanesOf(element.type);
  LanePlace place{leaf.text,         element.name,   element.value.value_or(0), element.type, leaf.variable,
                  leaf.elementBytes, leaf.isBuffered};
  if (leaf.elementBytes == 0) return place;
  place.element = scope.resolved(leaf.text);
  const std::int64_t bytes = element.type.bits / 8;
  if (!scope.varies(place.element)) {
    place.stride = 0;
  } else if (place.element.is(Kind::Subscript) && !scope.varies(place.element[0]) && leaf.elementBytes % bytes == 0) {
    if (const auto step = scope.strideOf(place.element[1])) place.stride = *step * (leaf.elementBytes / bytes);
  }
  return place;
}

std::optional<std::int64_t> LaneMemory::distance(const LanePlace &from, const LanePlace &to) const {
  const std::int64_t bytes = from.type.bits / 8;
  if (from.elementBytes == 0 || from.elementBytes != to.elementBytes || from.type != to.type) return std::nullopt;
  std::optional<std::int64_t> elements = from.element == to.element ? std::optional<std::int64_t>(0) : std::nullopt;
  if (from.element.is(Kind::Subscript) && to.element.is(Kind::Subscript) && from.element[0] == to.element[0])
    elements = linearForm(from.element[1]).distanceTo(linearForm(to.element[1]));
  const std::int64_t apart = elements.value_or(0) * from.elementBytes + to.offset - from.offset;
  return elements && apart % bytes == 0 ? std::optional(apart / bytes) : std::nullopt;
}

bool LaneMemory::differ(const LanePlace &a, const LanePlace &b, std::vector<Expr> &tests) const {
  if (a.variable < 0 || b.variable < 0) return false;
  if (a.variable == b.variable) return distance(a, b).value_or(0) != 0;
  if (a.isBuffered || b.isBuffered || region.variables[a.variable].exclusive || region.variables[b.variable].exclusive)
    return true;
  return a.elementBytes > 0 && b.elementBytes > 0 && liesApart(region, a.variable, b.variable, tests);
}

// A vector may alias anything, so after storing one a compiler would load each pointer and size again.
Expr LaneMemory::vectorAddress(const LanePlace &place, std::int64_t offset, bool isLoad) {
  const auto moved = [](const Expr &pointer, std::int64_t by) {
    return by == 0 ? pointer : binary(pointer, by < 0 ? Operator::Subtract : Operator::Add, std::abs(by));
  };
  const LoopHead &head = scope.head;
  const auto isOwn = [&](const std::string &each) { return scope.find(each) != nullptr; };
  if (isConditional || everyLane || (head.to - head.from).literal() == out.lanes ||
      std::ranges::any_of(namesIn(place.element), isOwn))
    return moved(addressOf(place.lvalue()), offset);
  auto &starts = isLoad ? loadStarts : storeStarts;
  auto start = std::ranges::find_if(starts, [&](const auto &each) { return distance(each.first, place).has_value(); });
  if (start == starts.end()) {
    const Expr from = head.counter.isWide() && !head.from.isWide() ? cast(wideType(), head.from) : head.from;
    LanePlace first = place;
    first.element = mapNodes(place.element, [&](const Expr &node) { return node == head.counter ? from : node; });
    const std::string pointer = (isLoad ? "const " : "") + laneType(place.type.kind, place.type.bits).spelling + " *";
    start = starts.emplace(start, place, out.freshName(region.variables[place.variable].name + "_start"));
    out.invariants.push_back(
        defineVariable(start->second->text, namedType(pointer), cast(pointer, addressOf(first.lvalue()))));
  }
  const Expr ahead = (head.counter - head.from) * *place.stride + (*distance(start->first, place) + offset);
  return binary(start->second, Operator::Add, ahead);
}

Expr LaneMemory::wholeVector(const LanePlace &place, std::int64_t offset, bool isLoad) {
  return out.vectorAt(vectorAddress(place, offset, isLoad), place.type, isLoad);
}

std::vector<Expr> LaneMemory::maskedOperands(const LanePlace &place) {
  out.traits.stopsGcc = true;
  return {arithmetic.maskOf(*arithmetic.mask, place.type.bits), place.element[0], place.element[1]};
}

Lanewise LaneMemory::loadMasked(const LanePlace &place, const std::string &stem) {
  const Expr lanes = out.intrinsic("load_if", place.type, maskedOperands(place));
  if (!place.element[0].is(Kind::Subscript)) return vector(lanes, place.type);
  // The row may not exist if no lane is on.
  const Expr result = out.variable(stem, out.vectorOf(place.type));
  out.emit(assign(result, lanes).when(arithmetic.anyLane(*arithmetic.mask)));
  return vector(result, place.type);
}

/// No other thread of the region writes the numbers between those of the lanes.
bool LaneMemory::ownsGaps(const LanePlace &place) const {
  const auto writes = [&](const Access &access) { return access.isWrite && access.variable == place.variable; };
  if (std::ranges::none_of(region.statements,
                           [&](const Statement &each) { return std::ranges::any_of(each.accesses, writes); }))
    return true;
  std::set<std::int64_t> phases;
  for (const LanePlace &other : certain)
    if (const auto apart = distance(place, other); apart && std::abs(*apart) < *place.stride)
      phases.insert((*apart + *place.stride) % *place.stride);
  return std::cmp_equal(phases.size(), *place.stride);
}

// If the loop touches both ends of each group, its members share their loads. Otherwise the last vector overlaps the
// one before, so as to end with the last lane's number.
Lanewise LaneMemory::loadInterleaved(const LanePlace &place, const std::string &stem) {
  const std::int64_t lanes = out.lanes, stride = *place.stride;
  const auto isTouched = [&](std::int64_t offset) {
    return std::ranges::any_of(certain, [&](const LanePlace &other) { return distance(place, other) == offset; });
  };
  std::int64_t phase = stride - 1;
  while (phase >= 0 && !(isTouched(-phase) && isTouched(stride - 1 - phase))) phase--;
  const std::int64_t first = std::max<std::int64_t>(phase, 0), last = (phase < 0 ? lanes - 1 : lanes) * (stride - 1);
  std::vector<Expr> sources;
  for (std::int64_t start = 0; sources.empty() || start - lanes < last; start += lanes)
    sources.push_back(
        out.named(vector(wholeVector(place, std::min(start, last) - first, true), place.type), stem + "_part").expr);
  const std::int64_t whole = (count(sources) - 1) * lanes;
  const auto pick = [&](std::int64_t lane) {
    const std::int64_t position = lane * stride + first;
    return position < whole ? position : position - last + whole;
  };
  return vector(out.shuffle(sources, picksOf(lanes, pick)), place.type);
}

Lanewise LaneMemory::load(const LanePlace &place) {
  storeWaitingFor(place);
  loaded.push_back(place);
  if (const auto found = std::ranges::find(known, place, &Held::place); found != known.end()) return found->value;
  const bool isNamed = place.stride == 0 && place.element->operands.empty() && isIdentifier(place.element->text);
  if (isNamed) return uniform(place.lvalue(), place.type);

  const std::string stem =
      place.variable < 0 ? "value" : region.variables[place.variable].name + (place.stride == 0 ? "_value" : "_lanes");
  const std::optional<Lanewise> outer = arithmetic.mask;
  const bool isSafe =
      place.elementBytes > 0 && (!outer || contains(certain, place) || (everyLane && outer->expr == everyLane->expr));
  if (isSafe) arithmetic.mask = place.stride == 0 ? std::nullopt : everyLane;
  maskedLoads += !isSafe && outer;
  const bool isMasked = arithmetic.mask.has_value();
  Lanewise value;
  if (isMasked && isPlainRow(place)) {
    value = loadMasked(place, stem);
  } else if (!isMasked && place.stride == 1) {
    value = vector(wholeVector(place, 0, true), place.type);
  } else if (!isMasked && place.stride == -1) {
    const Expr backwards = out.named(vector(wholeVector(place, 1 - out.lanes, true), place.type), stem + "_part").expr;
    value =
        vector(out.shuffle({backwards}, picksOf(out.lanes, [&](std::int64_t lane) { return out.lanes - 1 - lane; })),
               place.type);
  } else if (!isMasked && isInterleaved(place) && ownsGaps(place)) {
    out.traits.suitsX86 = true;
    value = loadInterleaved(place, stem);
  } else {
    value = scope.valueOf(place.lvalue(), place.type, stem);
    out.traits.hasScalarWork |= !value.isUniform();
  }
  arithmetic.mask = outer;
  if (!value.isUniform()) value = out.named(value, stem);
  if (isSafe) known.push_back({place, value});
  return value;
}

void LaneMemory::storeByLanes(const Held &store) {
  out.traits.hasScalarWork = true;
  scope.forEachLane(assign(store.place.lvalue(), scope.laneOf(store.value)));
}

void LaneMemory::storeWaitingFor(const LanePlace &place) {
  if (!std::ranges::all_of(waiting, [&](const Held &each) { return differ(each.place, place, out.traits.apart); }))
    settle();
}

void LaneMemory::settle() {
  const std::optional<Lanewise> outer = std::exchange(arithmetic.mask, std::nullopt);
  for (const Held &each : std::exchange(waiting, {})) storeByLanes(each);
  arithmetic.mask = outer;
  known.clear();
}

void LaneMemory::storeCompleteGroup(const LanePlace &last) {
  const std::int64_t stride = *last.stride, lanes = out.lanes;
  std::map<std::int64_t, Held> group;
  for (const Held &each : waiting)
    if (const auto apart = distance(last, each.place)) group.emplace(*apart, each);
  if (std::cmp_not_equal(group.size(), stride) || group.rbegin()->first - group.begin()->first != stride - 1) return;
  out.traits.suitsX86 = true;
  std::erase_if(waiting, [&](const Held &each) { return distance(last, each.place).has_value(); });
  std::vector<Expr> sources;
  for (const auto &[position, each] : group) sources.push_back(each.value.expr);
  for (std::int64_t start = 0; start < stride * lanes; start += lanes) {
    const auto pick = [&](std::int64_t lane) { return (start + lane) % stride * lanes + (start + lane) / stride; };
    out.emit(
        assign(wholeVector(group.begin()->second.place, start, false), out.shuffle(sources, picksOf(lanes, pick))));
  }
}

void LaneMemory::store(const LanePlace &place, const Lanewise &value) {
  if (place.stride == 0 || place.variable < 0 || !scope.varies(place.element)) throw Unsupported();
  storeWaitingFor(place);
  stored.push_back(place);
  known.clear();
  const Lanewise lanes = vector(arithmetic.held(value, place.type), place.type);
  const auto named = [&] { return out.named(lanes, region.variables[place.variable].name + "_lanes"); };
  if (arithmetic.mask && isPlainRow(place)) {
    std::vector<Expr> operands = maskedOperands(place);
    operands.push_back(lanes.expr);
    out.emit(evaluate(out.intrinsic("store_if", place.type, operands))
                 .when(place.element[0].is(Kind::Subscript) ? arithmetic.anyLane(*arithmetic.mask) : Expr()));
  } else if (!arithmetic.mask && place.stride == 1) {
    out.emit(assign(wholeVector(place, 0, false), lanes.expr));
  } else if (!arithmetic.mask && place.stride == -1) {
    const auto pick = [&](std::int64_t lane) { return out.lanes - 1 - lane; };
    out.emit(assign(wholeVector(place, 1 - out.lanes, false), out.shuffle({named().expr}, picksOf(out.lanes, pick))));
  } else if (!arithmetic.mask && isInterleaved(place)) {
    waiting.push_back({place, named()});
    storeCompleteGroup(place);
  } else {
    storeByLanes({place, named()});
  }
}

} // namespace loopweave::passes::vectors
