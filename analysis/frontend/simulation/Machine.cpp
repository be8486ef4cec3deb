#include "analysis/frontend/simulation/Machine.h"

#include "analysis/frontend/ast/OpenMP.h"

#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::simulation {

Machine::Machine(const FunctionDecl &entry, Observations &observed)
    : context(entry.getASTContext()), observed(observed) {
  frames.push_back({&entry, {}, memory.unknown(true, false)});
}

void Machine::step() {
  constexpr std::int64_t Most = 600000;
  if (++steps > Most) throw Abandoned();
}

std::optional<CellType> Machine::cellOf(QualType type) const {
  const bool isPointer = type->isPointerType() || type->isReferenceType();
  if (!isPointer && !type->isIntegralOrEnumerationType()) return std::nullopt;
  return CellType{context.getTypeSizeInChars(isPointer ? context.VoidPtrTy : type).getQuantity(), isPointer};
}

void Machine::preset(const Datum &address, QualType type, const APValue &value) {
  if (const auto cell = cellOf(type); cell && value.isInt() && value.getInt().isRepresentableByInt64())
    memory.preset(address, *cell, value.getInt().getExtValue());
  if (!value.isArray()) return;
  constexpr unsigned Most = 4096;
  const QualType element = context.getAsArrayType(type)->getElementType();
  for (unsigned index = 0; index < std::min(value.getArrayInitializedElts(), Most); index++)
    preset(address.plus(index * context.getTypeSizeInChars(element).getQuantity()), element,
           value.getArrayInitializedElt(index));
}

Datum Machine::addressOf(const VarDecl &variable) {
  if (const auto own = frame().variables.find(variable.getCanonicalDecl()); own != frame().variables.end())
    return own->second;
  if (ast::isOfEachThread(&variable)) return memory.create();
  const auto [known, isNew] = lasting.try_emplace(variable.getCanonicalDecl());
  if (!isNew) return known->second;
  using enum KnownMemory::Lifetime;
  const QualType type = variable.getType();
  const bool isConstant = type.isConstant(context) && !type->isRecordType();
  known->second = memory.create(type->isReferenceType()       ? Foreign
                                : isConstant                  ? Constant
                                : variable.hasGlobalStorage() ? Global
                                                              : Outer);
  const VarDecl *defined = nullptr;
  const Expr *start = isa<ParmVarDecl>(variable) ? nullptr : variable.getAnyInitializer(defined);
  const bool isUnchanged = isConstant || (variable.hasGlobalStorage() && frames.front().function->isMain());
  if (start && isUnchanged && !start->isValueDependent() && !type->isReferenceType())
    if (const APValue *value = defined->evaluateValue()) preset(known->second, type, *value);
  return known->second;
}

void Machine::note(const Datum &address, bool isWrite, const Expr *site, const Expr *whole) {
  if (strand.forks.empty() || certainty == Certainty::Doubtful || strand.mayHaveWaited || !address.isExactAddress())
    return;
  const int time = history.tick();
  // Only a task can share what its thread has made for itself.
  if (strand.forks.back().kind == Fork::Kind::Thread && memory.isNewerThan(address, strand.ownFence) &&
      !history.hasTasks())
    return;
  const Expr *outermost = frame().outerCall ? frame().outerCall : whole ? whole : site;
  SourceLocation end = context.getSourceManager().getExpansionRange(outermost->getEndLoc()).getEnd();
  if (whole && !frame().outerCall) end = end.getLocWithOffset(1);
  history.add({address, isWrite, frame().userCall ? frame().userCall : site, end, strand.forks, strand.locks,
               strand.counters, 0, time - strand.laneStart});
}

void Machine::doubt(Certainty level) {
  memory.raiseFence();
  certainty = std::max(certainty, level);
}

unsigned Machine::rejoin(unsigned caught, llvm::function_ref<unsigned()> code, Certainty entered) {
  const auto before = std::pair(memory.fence, certainty);
  const unsigned outer = std::exchange(possibleExits, 0);
  if (entered != Certainty::Sure) doubt(entered);
  unsigned exit = code();
  if (entered != Certainty::Sure || (possibleExits & caught)) possibleExits |= std::exchange(exit, Onward);
  unsigned left = possibleExits & ~caught;
  // The function at hand is taken to get to its constructs.
  if (frames.size() == 1 && strand.forks.empty()) left &= ~unsigned(Returns);
  std::tie(memory.fence, certainty) = before;
  possibleExits = outer | left;
  if (left) doubt(Certainty::Doubtful);
  return exit & ~caught;
}

void Machine::repeatedly(llvm::function_ref<unsigned()> code) {
  perhaps([&] {
    memory.settle([&] { perhaps(code); });
    return Onward;
  });
}

} // namespace loopweave::simulation
