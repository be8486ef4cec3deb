#include "analysis/frontend/walk/operations/FixedMemory.h"

#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

FixedMemory::FixedMemory(Memory &memory, FixpointState &fixpoint, ProgramPoint &point)
    : memory(memory), fixpoint(fixpoint), point(point) {}

std::optional<LvalueText> FixedMemory::spellIfInvariant(const Lvalue &place) {
  const Part part = Part::of(place);
  if (isWritten(part)) return std::nullopt;
  const auto spelling = spellPlace(memory, place, [&](const std::string &element) {
    return conditionForReading(element, point.flow.certain && !point.followsBreak && !place.where);
  });
  if (spelling) assumeUnwritten(part);
  return spelling;
}

/// An element may be read before the region only where the original is sure to read it, here or elsewhere.
std::optional<std::string> FixedMemory::conditionForReading(const std::string &element, bool isSure) {
  const isl::set now = point.here().params();
  const auto [entry, isNew] = fixpoint.reached.try_emplace(element, now.subtract(now));
  isl::set &reached = entry->second;
  if (!memory.symbols.possible(now).is_subset(reached)) {
    if (!isSure) {
      unreadable = element;
      return std::nullopt;
    }
    // Earlier uses have to get the same text.
    reached = reached.unite(now).coalesce();
    fixpoint.foundFact |= !isNew;
  }
  return formulaOf(call(isl_set_from_params, reached), memory.target.wideType);
}

bool FixedMemory::isWritten(const Part &part) const {
  return std::ranges::any_of(fixpoint.written, [&](const Part &other) { return other.overlaps(part); });
}

void FixedMemory::assumeUnwritten(const Part &part) {
  if (!contains(assumedUnwritten, part)) assumedUnwritten.push_back(part);
}

void FixedMemory::noteWrite(const Part &part) {
  if (!contains(fixpoint.written, part)) fixpoint.written.push_back(part);
  fixpoint.foundFact |= std::ranges::any_of(assumedUnwritten, [&](const Part &other) { return other.overlaps(part); });
}

void FixedMemory::noteTable(const Part &part) {
  if (contains(fixpoint.indexedTables, part)) return;
  fixpoint.indexedTables.push_back(part);
  fixpoint.foundFact |= contains(assumedUnwritten, part);
}

} // namespace loopweave::walk
