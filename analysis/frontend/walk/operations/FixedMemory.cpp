#include "analysis/frontend/walk/operations/FixedMemory.h"

#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

FixedMemory::FixedMemory(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, const Assumptions &assumptions,
                         const Recorder &recorder)
    : memory(memory), fixpoint(fixpoint), point(point), assumptions(assumptions), recorder(recorder) {}

/// The member could be read only through a pointer, and may lie where its type would not start.
static bool isHiddenAndPacked(Memory &memory, const FieldDecl *field) {
  return field && !field->getType()->isReferenceType() && !field->getType()->isIncompleteType() &&
         !memory.visibility.isAccessible(*field) &&
         memory.context.getDeclAlign(field) < memory.context.getTypeAlignInChars(field->getType());
}

/// Whether the text reads the element, or a member through the pointer.
static bool reads(StringRef text, const std::string &element) {
  const std::string read = element.ends_with(']') ? element : element + "->";
  for (std::size_t at = 0; (at = text.find(read, at)) != StringRef::npos; at++)
    if (at == 0 || text[at - 1] == ' ' || text[at - 1] == '(') return true;
  return false;
}

std::optional<LvalueText> FixedMemory::spellIfInvariant(const Lvalue &place) {
  const Part part = Part::of(place);
  if (isWritten(part) ||
      llvm::any_of(place.path, [&](const PathStep &step) { return isHiddenAndPacked(memory, step.field); }))
    return std::nullopt;
  const bool hasSubscript = llvm::any_of(place.path, [](const PathStep &step) { return !step.index.constant(); });
  const auto spelling = spellPlace(memory, place, [&](const std::string &element) {
    return conditionForReading(element, point.flow.certain && !point.followsBreak && !place.where, hasSubscript);
  });
  if (spelling) assumeUnwritten(part);
  return spelling;
}

/// An element may be read before the region only where the original is sure to read it, here or elsewhere.
std::optional<std::string> FixedMemory::conditionForReading(const std::string &element, bool isSure,
                                                            bool hasSubscript) {
  // What is worked out from the element shows that it has been read.
  const isl::set now = memory.symbols.projectedOut(assumptions.whereModelHolds(point.here().params(), hasSubscript),
                                                   [&](const Parameter &each) { return reads(each.text, element); });
  const auto [entry, isNew] = fixpoint.reached.try_emplace(element, now.subtract(now));
  isl::set &reached = entry->second;
  if (!memory.symbols.possible(now).is_subset(reached)) {
    const bool isInSomeIterations = !point.domain.intersect_params(now).is_subset(point.flow.may);
    if (!isSure || !memory.symbols.possible(now).subtract(reached).is_disjoint(recorder.mayHaveLeft()) ||
        (isInSomeIterations && !isReachedByAll())) {
      unreadable = element;
      return std::nullopt;
    }
    // Earlier uses have to get the same text.
    reached = reached.unite(now).coalesce();
    fixpoint.foundFact |= !isNew;
  }
  return formulaOf(call(isl_set_from_params, reached), memory.target.wideType);
}

bool FixedMemory::isReachedByAll() {
  fixpoint.reliesOnWholeLoop = true;
  return !fixpoint.mayLeaveLoop && !point.followsBreak && point.here().params().is_disjoint(recorder.mayHaveLeft());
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
