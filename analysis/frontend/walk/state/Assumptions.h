// What the model takes for granted, and the guard has to test.
#pragma once

#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/values/Memory.h"

#include <llvm/Support/SaveAndRestore.h>

namespace loopweave::walk {

class Assumptions {
public:
  Assumptions(Memory &memory, ProgramPoint &point);

  /// Takes the needs for granted at these instances.
  void commit(const std::vector<Need> &needs, const isl::set &where);
  /// The model is not for these parameters.
  void exclude(const isl::set &failing) { assumed = assumed.subtract(failing).coalesce(); }
  /// The same, because the original then takes a branch that the model leaves out.
  void ruleOut(const isl::set &reaching) { exclude(reaching), ruledOut = ruledOut.unite(reaching).coalesce(); }
  /// The same for what isl cannot express, as a condition in C that has to hold.
  void require(const std::string &condition) { tests.push_back(condition); }
  const isl::set &parameters() const { return assumed; }
  const std::vector<std::string> &conditions() const { return tests; }

  /// Those of the parameters with which the original really gets here. `checksWrapping` also leaves out the ones
  /// with which a condition on the way wraps around.
  isl::set whereModelHolds(const isl::set &parameters, bool checksWrapping) const;

  /// It holds all over the domain, with nothing taken for granted.
  bool holds(const Need &need) { return symbols.failures(need, point.domain).is_empty(); }
  bool isAtLeast(const Polynomial &value, std::int64_t least) {
    return holds({value, point.flow.may, islValue(least), {}});
  }

  /// While a loop header or a condition around loops is evaluated, conditions become exact where they can, at the price
  /// of needs that are collected here.
  using Collection = llvm::SaveAndRestore<std::optional<std::vector<Need>>>;
  Collection startCollecting() { return {pending, std::optional(std::vector<Need>())}; }
  Collection stopCollecting() { return {pending, std::optional<std::vector<Need>>()}; }
  bool isCollecting() const { return pending.has_value(); }
  void collect(const Need &need) { pending->push_back(need); }
  const std::vector<Need> &collected() const { return *pending; }

  Undo checkpoint();

private:
  Symbols &symbols;
  ProgramPoint &point;
  isl::set assumed = anyParameters(), ruledOut = assumed.complement();
  std::vector<std::string> tests;
  std::optional<std::vector<Need>> pending;
};

} // namespace loopweave::walk
