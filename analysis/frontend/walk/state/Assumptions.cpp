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

Undo Assumptions::checkpoint() {
  return [this, saved = std::tuple(assumed, tests)] { std::tie(assumed, tests) = saved; };
}

} // namespace loopweave::walk
