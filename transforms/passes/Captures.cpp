#include "transforms/passes/Captures.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"
#include "transforms/ir/Visit.h"

namespace loopweave::passes {

using namespace ir;

static bool isOnlyRead(const Region &region, int variable) {
  return std::ranges::all_of(region.statements, [&](const Statement &statement) {
    return std::ranges::none_of(statement.accesses,
                                [&](const Access &access) { return access.variable == variable && access.isWrite; });
  });
}

static std::set<std::string> unchangedNames(const Region &region) {
  std::set<std::string> names = region.pointerVariables;
  for (const Parameter &parameter : region.parameters) names.insert(parameter.name);
  std::set<std::string> changing;
  for (int index = 0; index < count(region.variables); index++) {
    const Variable &variable = region.variables[index];
    if (!variable.pointer.empty()) names.insert(variable.pointer);
    if (variable.rank() > 0 || variable.invariant || !isIdentifier(variable.base)) continue;
    // Others can change what has escaped. The guard rules that out only where the model relies on its value.
    if (!variable.exclusive || !isOnlyRead(region, index))
      changing.insert(variable.base);
    else if (variable.isLocal && variable.localDepth < 0 && !variable.isPrivate &&
             (variable.isInteger || variable.isFloating))
      names.insert(variable.base);
  }
  std::erase_if(names, [&](const std::string &name) { return changing.contains(name); });
  return names;
}

static Code capture(Code code, const std::set<std::string> &outside) {
  return mapTopLevel(std::move(code), [&](Stmt statement) -> Code {
    if (statement.as<DeviceCode>()) return statement;
    std::set<std::string> names = outside;
    if (const auto *loop = statement.as<For>()) names.insert(loop->head.counter->text);
    if (const auto *let = statement.as<Let>()) {
      for (const Definition &each : let->definitions)
        if (each.form == Definition::Form::Constant && each.extents.empty() &&
            each.type.kind == ValueType::Kind::Signed)
          names.insert(each.name);
        else
          names.erase(each.name);
    }
    auto *team = statement.as<Team>();
    if (!team || team->isOutside) {
      for (Code *body : bodiesOf(statement)) *body = capture(std::move(*body), names);
      return statement;
    }
    const std::set<std::string> used = freeNames(team->body);
    std::erase_if(names, [&](const std::string &name) { return !used.contains(name); });
    if (names.empty()) return statement;
    const Expr clause = userText("firstprivate(" + join(names, ", ") + ")");
    team->clauses = team->clauses ? splice({team->clauses, userText(" "), clause}) : clause;
    return statement;
  });
}

Code captureByValue(Code code, const PassInput &input) {
  // An unknown call might keep the address of one.
  const auto hasEffects = [](const Statement &statement) { return !statement.effects.empty(); };
  if (std::ranges::any_of(input.region.statements, hasEffects)) return code;
  return capture(std::move(code), unchangedNames(input.region));
}

} // namespace loopweave::passes
