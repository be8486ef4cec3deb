#include "transforms/scan/context/PointRun.h"

#include "analysis/model/Strings.h"
#include "transforms/ir/Arithmetic.h"

namespace loopweave::scan {

using namespace ir;

std::vector<Expr> Box::pointAt(const Expr &index) const {
  std::vector<Expr> point(lows.size());
  Expr rest = index;
  for (int part = count(point) - 1; part >= 0; part--) {
    point[part] = (part > 0 ? rest % extents[part] : rest) + lows[part];
    rest = rest / extents[part];
  }
  return point;
}

Expr Box::indexOf(const std::vector<Expr> &point) const {
  Expr index = 0;
  for (int part = 0; part < count(point); part++) index = index * extents[part] + (point[part] - lows[part]);
  return index;
}

std::vector<Definition> defineCounters(const std::vector<std::string> &counters, const std::vector<Expr> &values) {
  std::vector<Definition> definitions;
  for (int part = 0; part < count(counters); part++)
    definitions.push_back(defineConstant(counters[part], wideType(), values[part]));
  return definitions;
}

} // namespace loopweave::scan
