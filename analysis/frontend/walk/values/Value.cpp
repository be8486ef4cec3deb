#include "analysis/frontend/walk/values/Value.h"

#include "analysis/frontend/ast/Types.h"

namespace loopweave::walk {

Lvalue Lvalue::then(PathStep step) const {
  Lvalue longer = *this;
  longer.path.push_back(std::move(step));
  return longer;
}

bool Lvalue::isParallelTo(const Lvalue &other, std::size_t length) const {
  if (object != other.object || path.size() < length || other.path.size() < length) return false;
  for (std::size_t i = 0; i < length; i++)
    if (path[i].field != other.path[i].field || path[i].stride != other.path[i].stride ||
        path[i].isCast != other.path[i].isCast)
      return false;
  return true;
}

bool Lvalue::isOnlyMembers() const {
  return std::ranges::all_of(
      path, [](const PathStep &step) { return step.field || (step.index.isZero() && step.type->isRecordType()); });
}

bool Lvalue::mayLeaveMember(const std::optional<Polynomial> &bytes) const {
  std::optional<std::int64_t> room; // In the member that only casts have followed.
  const auto exceeds = [&](const Polynomial &size) { return room && size.constant().value_or(INT64_MAX) > *room; };
  for (const PathStep &step : path) {
    if (step.isCast && ((room && !step.index.isZero()) || exceeds(step.stride))) return true;
    if (!step.isCast) room.reset();
    if (step.field && !ast::isArray(step.type) && !step.type->isReferenceType())
      room = step.field->getASTContext().getTypeSizeInChars(step.type).getQuantity();
  }
  return bytes && exceeds(*bytes);
}

bool Lvalue::contains(const Lvalue &other) const {
  if (!isParallelTo(other, path.size())) return false;
  for (std::size_t i = 0; i < other.path.size(); i++)
    if (i < path.size() ? path[i].index != other.path[i].index : other.path[i].isCast) return false;
  return true;
}

Value Value::of(Polynomial number) { return {.kind = Kind::Integer, .number = std::move(number)}; }
Value Value::of(Lvalue place) { return {.kind = Kind::Pointer, .places = {std::move(place)}}; }

Value Value::needing(const Value &other) const {
  Value both = *this;
  for (const Need &need : other.needs) {
    const auto isSame = [&](const Need &old) {
      return old.value == need.value && old.where.get() == need.where.get() &&
             old.least.has_value() == need.least.has_value() && old.most.has_value() == need.most.has_value() &&
             (!old.least || old.least->eq(*need.least)) && (!old.most || old.most->eq(*need.most));
    };
    if (std::ranges::none_of(needs, isSame)) both.needs.push_back(need);
  }
  return both;
}

const Value *Value::find(std::int64_t key) const {
  const auto found = std::ranges::find(members, key, &Member::key);
  return found == members.end() ? nullptr : &found->value;
}

Value &Value::member(std::int64_t key) {
  if (kind != Kind::Aggregate) *this = {.kind = Kind::Aggregate};
  const auto found = std::ranges::find(members, key, &Member::key);
  return found == members.end() ? members.emplace_back(key, Value()).value : found->value;
}

Value &Value::core() { return kind == Kind::Aggregate && members.size() == 1 ? members.front().value.core() : *this; }

bool Value::operator==(const Value &other) const {
  const auto sameMember = [](const Member &a, const Member &b) { return a.key == b.key && a.value == b.value; };
  const auto samePlace = [](const Lvalue &a, const Lvalue &b) {
    return a == b && a.where.has_value() == b.where.has_value() && (!a.where || a.where->get() == b.where->get());
  };
  return kind == other.kind && number == other.number && wraps.has_value() == other.wraps.has_value() &&
         needs.size() == other.needs.size() && std::ranges::equal(places, other.places, samePlace) &&
         text == other.text && range == other.range && function == other.function &&
         std::ranges::equal(members, other.members, sameMember);
}

} // namespace loopweave::walk
