#include "analysis/frontend/walk/state/Hooks.h"

using namespace clang;

namespace loopweave::walk {

void Hooks::watch(const Expr *condition, bool outcome, const std::function<bool()> &obstructs) {
  const int before = untried;
  if (!obstructs()) return;
  std::set<bool> &outcomes = fixpoint.hooks[condition];
  if (untried > before || (!outcomes.insert(outcome).second && fixpoint.assumesMore)) return;
  untried++;
  fixpoint.foundFact |= fixpoint.assumesMore;
}

bool Hooks::concerns(const Expr *condition) const { return fixpoint.assumesMore && fixpoint.hooks.contains(condition); }

std::optional<bool> Hooks::unwanted(const Expr *condition) const {
  const auto hook = fixpoint.hooks.find(condition);
  if (!fixpoint.assumesMore || hook == fixpoint.hooks.end() || hook->second.size() != 1) return std::nullopt;
  return *hook->second.begin();
}

bool Hooks::ruleOut(const Truth &truth, bool outcome, bool isFailure) {
  const isl::set taken = point.flow.may.intersect(outcome ? truth.yes : truth.no);
  const isl::set reaching =
      isFailure ? taken.intersect(point.domain).params() : taken.params().intersect(point.domain.params());
  if (symbols.possible(point.here().params().subtract(reaching)).is_empty()) return false;
  assumptions.ruleOut(reaching);
  return true;
}

} // namespace loopweave::walk
