#include "transforms/assemble/Specialize.h"

#include "analysis/model/Names.h"
#include "transforms/ir/Visit.h"
#include "transforms/scan/context/Translator.h"

#include <ranges>

namespace loopweave {

using namespace ir;

Code withFixedValues(const Region &region, const isl::set &known, Code loops) {
  std::vector<Definition> constants;
  std::set<std::string> fixed;
  Code facts;
  for (const Parameter &each : region.parameters) {
    if (region.factors.names.contains(each.name)) continue;
    const std::optional<std::int64_t> value = constantOf(asOnePiece(parameter(0, each.name).gist_params(known)));
    // A step in elements follows from one in bytes.
    if (const std::set<std::string> used = identifiersIn(each.text);
        !value && used.size() > used.count("long") &&
        std::ranges::all_of(used, [&](const std::string &word) { return word == "long" || fixed.contains(word); }))
      constants.push_back(
          defineConstant(each.name, wideType(), cast(wideType(), parenthesized(userText(each.text)))).maybeUnused());
    if (!value) continue;
    fixed.insert(each.name);
    if (!each.text.empty()) constants.push_back(defineConstant(each.name, wideType(), *value));
    // The user's text keeps its own spelling of the value.
    const Expr own = each.text.empty() ? name(each.name) : cast(wideType(), parenthesized(userText(each.text)));
    facts += evaluate(invoke("__builtin_unreachable")).when(binary(own, Operator::NotEqual, *value));
  }
  // The compiler moves a team's code into a function of its own.
  loops = mapKind<Team>(std::move(loops), [&](Team team) {
    if (!team.isOutside) team.body = facts + team.body.after(constants).scoped();
    return codeOf(std::move(team));
  });
  return facts + loops.after(constants).scoped();
}

Code specialize(const Region &region, const isl::set &known, const Code &general,
                const std::function<Code(const isl::set &)> &version) {
  std::vector<std::pair<Expr, Code>> versions;
  isl::set left = known;
  for (const auto &[directive, parameters] : region.specializations) {
    if (left.is_disjoint(parameters))
      throw Refusal(directive.location,
                    directive.spelling() + " comes to nothing: no call that gets there meets its condition");
    left = left.subtract(parameters);
    versions.emplace_back(scan::Translator(region).test(parameters, known),
                          version(known.intersect(parameters).coalesce()));
  }
  Code code = general;
  for (const auto &[test, loops] : versions | std::views::reverse) code = loops.when(test, code);
  return code;
}

} // namespace loopweave
