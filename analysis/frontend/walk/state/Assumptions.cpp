#include "analysis/frontend/walk/state/Assumptions.h"

#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

Assumptions::Assumptions(Memory &memory, ProgramPoint &point) : symbols(memory.symbols), point(point) {}

void Assumptions::commit(const std::vector<Need> &needs, const isl::set &where) {
  for (const Need &need : needs) {
    if (symbols.isLinear(need.value)) {
      exclude(symbols.failures(need, where).params());
      continue;
    }
    const std::string condition = symbols.sufficientCondition(need, where).value_or("0");
    if (condition != "1" && !contains(tests, condition)) require(condition);
  }
}

isl::set Assumptions::whereModelHolds(const isl::set &parameters, bool checksWrapping) const {
  const isl::set own = call(isl_set_drop_unused_params, parameters);
  if (!checksWrapping) return own.subtract(ruledOut);
  isl::set holding = assumed;
  for (const Need &need : pending.value_or(std::vector<Need>()))
    if (symbols.isLinear(need.value)) holding = holding.subtract(symbols.failures(need, point.here()).params());
  holding = symbols.projectedOut(holding, [&](const Parameter &each) {
    return isl_set_find_dim_by_name(own.get(), isl_dim_param, each.name.c_str()) < 0;
  });
  return symbols.withoutWrapped(own).intersect(holding).subtract(ruledOut);
}

Undo Assumptions::checkpoint() {
  return [this, saved = std::tuple(assumed, ruledOut, tests)] { std::tie(assumed, ruledOut, tests) = saved; };
}

} // namespace loopweave::walk
