#include "analysis/model/MathFunctions.h"

#include <algorithm>
#include <array>

namespace loopweave {

// clang-format off
constexpr auto MathFunctions = std::to_array<MathFunction>({
    {"abs"}, {"labs"}, {"llabs"}, {"min"}, {"max"}, {"clamp"}, {"fabs"}, {"copysign"}, {"fmin"}, {"fmax"}, {"fma"},
    {"sqrt"}, {"floor"}, {"ceil"}, {"trunc"}, {"round"}, {"rint"}, {"nearbyint"}, {"lrint"}, {"llrint"}, {"lround"},
    {"llround"}, {"isnan"},
    {"cos", 22, 38}, {"exp", 22, 38}, {"log", 22, 38}, {"sin", 22, 38}, {"pow", 22, 40},
    {"acos", 35, 39}, {"asin", 35, 39}, {"atan", 35, 39}, {"atan2", 35, 39}, {"exp10", 35, 39}, {"exp2", 35, 39},
    {"expm1", 35, 39}, {"log10", 35, 39}, {"log1p", 35, 39}, {"log2", 35, 39}, {"tan", 35, 39},
    {"acosh", 35, 40}, {"asinh", 35, 40}, {"atanh", 35, 40}, {"cbrt", 35, 40}, {"cosh", 35, 40}, {"erf", 35, 40},
    {"erfc", 35, 40}, {"hypot", 35, 40}, {"sinh", 35, 40}, {"tanh", 35, 40},
});
// clang-format on

const MathFunction *mathFunctionNamed(std::string_view name) {
  for (const std::string_view prefix : {"std::", "__builtin_"})
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  const auto *found = std::ranges::find(MathFunctions, name, &MathFunction::name);
  if (found == MathFunctions.end() && name.ends_with('f'))
    found = std::ranges::find(MathFunctions, name.substr(0, name.size() - 1), &MathFunction::name);
  return found == MathFunctions.end() ? nullptr : found;
}

} // namespace loopweave
