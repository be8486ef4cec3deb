#include "transforms/scan/context/Threshold.h"

namespace loopweave::scan {

using namespace ir;

Expr testThreshold(const WorkThreshold &threshold, const Translator &translator) {
  constexpr double Ample = 1e15;
  Expr total;
  double known = 0;
  for (const std::vector<isl::pw_aff> &box : threshold.boxes) {
    Expr open;
    double fixed = 1;
    for (const isl::pw_aff &extent : box) {
      if (const std::optional<std::int64_t> value = constantOf(extent)) {
        fixed = std::min(fixed * static_cast<double>(*value), Ample);
        continue;
      }
      const Expr factor = cast("double", translator.value(extent, extent.domain().params()));
      open = open ? binary(open, Operator::Multiply, factor) : factor;
    }
    if (open && fixed != 1) open = binary(open, Operator::Multiply, static_cast<std::int64_t>(fixed));
    if (open)
      total = total ? binary(total, Operator::Add, open) : open;
    else
      known += fixed;
  }
  if (known >= static_cast<double>(threshold.least)) return {};
  return total ? binary(total, Operator::GreaterEqual, threshold.least) : Expr(0);
}

} // namespace loopweave::scan
