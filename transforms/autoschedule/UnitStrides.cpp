#include "transforms/autoschedule/UnitStrides.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

namespace loopweave::autoschedule {

/// The user's own value behind a variable's step, and what that is for neighbouring elements.
static std::pair<const Parameter *, std::int64_t> stepOf(const Region &region, const Variable &variable,
                                                         const Parameter &own) {
  for (const Parameter &bytes : region.parameters)
    if (identifiersIn(own.text).contains(bytes.name) && own.text.ends_with(" / " + std::to_string(variable.bytes)))
      return {&bytes, variable.bytes};
  return {&own, 1};
}

/// As in `step`, `view.step` or `view->step`.
static bool isPlainName(std::string text) {
  for (std::size_t arrow; (arrow = text.find("->")) != std::string::npos;) text.erase(arrow, 2);
  std::erase(text, '.');
  return isIdentifier(text);
}

std::optional<Specialization> unitStrides(const Region &region, const cost::LikelySizes &likely,
                                          const Location &location) {
  std::vector<std::string> tests;
  isl::set values = anyParameters();
  for (int variable = 0; variable < count(region.variables); variable++) {
    const Parameter *own = likely.stepOfView(variable);
    if (!own) continue;
    const auto [step, unit] = stepOf(region, region.variables[variable], *own);
    const std::string &text = step->text.empty() ? step->name : step->text;
    if (const std::string test = text + " == " + std::to_string(unit); isPlainName(text) && !contains(tests, test)) {
      tests.push_back(test);
      values = values.intersect(parameter(0, step->name).eq_set(constant(0, unit)).params());
    }
  }
  if (tests.empty() || !region.specializations.empty() ||
      values.is_disjoint(region.assumptions.intersect(region.facts)))
    return std::nullopt;
  return Specialization{{.name = "specialize", .arguments = {{join(tests, " && "), location}}, .location = location},
                        values};
}

} // namespace loopweave::autoschedule
