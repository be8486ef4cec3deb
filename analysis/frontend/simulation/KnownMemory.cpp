#include "analysis/frontend/simulation/KnownMemory.h"

#include <algorithm>
#include <utility>

namespace loopweave::simulation {

Datum Datum::plus(const std::optional<Polynomial> &bytes) const {
  if (!number || !bytes) return {std::nullopt, object};
  const Polynomial sum = *number + *bytes;
  return {sum.overflowed ? std::nullopt : std::optional(sum), object};
}

bool Datum::mayEqual(const Datum &other) const {
  if (!object || !other.object) return true;
  return object == other.object && (!number || !other.number || (*number - *other.number).constant().value_or(0) == 0);
}

Datum Datum::join(const Datum &other) const {
  return *this == other ? other : Datum{std::nullopt, object == other.object ? object : 0};
}

Datum KnownMemory::create(Lifetime lifetime) {
  const bool lasts = lifetime > Lifetime::Local && lifetime < Lifetime::Foreign;
  objects.push_back({lifetime, lifetime >= Lifetime::Global, lasts ? 0 : int(objects.size())});
  return {0, int(objects.size()) - 1};
}

Datum KnownMemory::unknown(bool isPointer, bool isSize) {
  if (isPointer) return create(Lifetime::Foreign);
  sizes.push_back(isSize);
  return {Polynomial::ofAtom(int(sizes.size()) - 1)};
}

Polynomial KnownMemory::resultOf(int operation, const Polynomial &left, const Polynomial &right, bool keepsSize) {
  const auto [known, isNew] = results.try_emplace({operation, left, right});
  if (isNew) known->second = unknown(false, keepsSize && isSize(left) && isSize(right)).number.value();
  return known->second;
}

std::optional<Polynomial> KnownMemory::distance(const Datum &from, const Datum &to) {
  if (!from.number || !to.number) return std::nullopt;
  const Polynomial within = *to.number - *from.number;
  if (from.object == to.object) return within;
  if (!mayBeNull(from) || !mayBeNull(to)) return std::nullopt;
  if (const auto back = distances.find({to.object, from.object}); back != distances.end()) return within - back->second;
  const auto [known, isNew] = distances.try_emplace({from.object, to.object});
  if (isNew) known->second = unknown(false, true).number.value();
  return within + known->second;
}

bool KnownMemory::isSize(const Polynomial &number) const {
  return std::ranges::all_of(number.atoms(), [&](int atom) { return sizes[atom]; });
}

Datum KnownMemory::load(const Datum &address, CellType type, bool isElement) {
  if (!address.object || !address.number) return {};
  Storage &object = objects[address.object];
  const bool isReachable = object.isExposed && object.lifetime != Lifetime::Constant;
  int lostAt = std::max(object.blurredAt[type.isPointer], isReachable ? clobberedAt[type.isPointer] : 0);
  if (address.number->degree() > 0) lostAt = std::max(lostAt, object.storedAt);
  const auto cell = object.cells.find(*address.number);
  const bool isCurrent = cell != object.cells.end() && cell->second.time > lostAt;
  if (isCurrent && cell->second.type != type) return {};
  Datum value = isCurrent ? cell->second.value : Datum();
  if (value.number) return value;
  if (isCurrent) lostAt = cell->second.time;
  // It may change again between any two loads.
  if (isFenced(address.object) && lostAt > fencedAt) return value;

  const bool isNew = type.isPointer && !value.object;
  if (value.object)
    value.number = unknown(false, false).number;
  else if (type.isPointer && isCurrent)
    value = create(Lifetime::Untraced);
  else
    value = unknown(type.isPointer, type.bytes > 2 && (!fence || (isFenced(address.object) && !isElement)));
  if (isNew) objects[value.object].holder = object.holder;
  object.cells[*address.number] = {value, type, ++now};
  object.knownAt[type.isPointer] = now;
  object.hasSymbolicCells |= address.number->degree() > 0;
  return value;
}

void KnownMemory::store(const Datum &address, CellType type, Datum value) {
  if (!address.object || objects[address.object].lifetime == Lifetime::Untraced)
    return void(clobberedAt[type.isPointer] = ++now);
  if (!address.number || address.number->degree() > 0) return blur(address.object, type.isPointer);
  if (isFenced(address.object)) {
    const Datum old = load(address, type);
    value = old.join(value);
    if (value != old) oldestChanged = std::min(oldestChanged, objects[address.object].holder);
  }
  put(address, type, value);
}

void KnownMemory::put(const Datum &address, CellType type, const Datum &value) {
  Storage &object = objects[address.object];
  if (std::exchange(object.hasSymbolicCells, false))
    std::erase_if(object.cells, [](const auto &cell) { return cell.first.degree() > 0; });
  const Polynomial &offset = address.number.value();
  // Such as a byte of an integer, or another member of a union.
  const auto old = object.cells.find(offset);
  const bool isNewCell = old == object.cells.end();
  const bool overlaps = isNewCell
                            ? type.bytes == 1 && !object.cells.empty() && object.cells.begin()->second.type != type
                            : old->second.type != type;
  if (overlaps) blur(address);
  object.cells[offset] = {value, type, ++now};
  if (value != Datum()) object.knownAt[type.isPointer] = now;
  if (isFenced(address.object)) object.storedAt = now;
}

void KnownMemory::preset(const Datum &address, CellType type, std::int64_t value) {
  objects[address.object].cells[address.number.value()] = {{value}, type, 1};
  objects[address.object].knownAt[type.isPointer] = 1;
}

void KnownMemory::blur(const Datum &address) {
  if (!address.object || objects[address.object].lifetime == Lifetime::Untraced) return clobber();
  blur(address.object, false), blur(address.object, true);
}

void KnownMemory::blur(int object, bool isPointer) {
  Storage &storage = objects[object];
  if (storage.knownAt[isPointer] > storage.blurredAt[isPointer])
    oldestChanged = std::min(oldestChanged, storage.holder);
  storage.blurredAt[isPointer] = ++now;
}

void KnownMemory::clobber() { clobberedAt.fill(++now); }

void KnownMemory::raiseFence() {
  if (!fence) fencedAt = now;
  fence = create().object;
}

void KnownMemory::settle(const std::function<void()> &code) {
  const int existing = int(objects.size()), start = now;
  const auto kindsClobbered = [&] { return int(clobberedAt[0] > start) + int(clobberedAt[1] > start); };
  int oldest = oldestChanged, clobbered = 0;
  do {
    oldestChanged = INT_MAX;
    clobbered = kindsClobbered();
    code();
    oldest = std::min(oldest, oldestChanged);
  } while (oldestChanged < existing || kindsClobbered() > clobbered);
  oldestChanged = oldest;
}

} // namespace loopweave::simulation
