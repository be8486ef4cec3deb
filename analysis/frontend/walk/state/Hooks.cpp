#include "analysis/frontend/walk/state/Hooks.h"

using namespace clang;

namespace loopweave::walk {

void Hooks::note(const Expr *condition, bool outcome) {
  if (!fixpoint.assumesMore) fixpoint.hooks[condition].insert(outcome);
}

std::optional<bool> Hooks::unwanted(const Expr *condition) const {
  const auto hook = fixpoint.hooks.find(condition);
  if (!fixpoint.assumesMore || hook == fixpoint.hooks.end() || hook->second.size() != 1) return std::nullopt;
  return *hook->second.begin();
}

bool Hooks::ruleOut(const Truth &truth, bool outcome) {
  const isl::set reaching = (outcome ? truth.yes : truth.no).params();
  if (symbols.possible(point.here().params().subtract(reaching)).is_empty()) return false;
  assumptions.exclude(reaching);
  return true;
}

} // namespace loopweave::walk
