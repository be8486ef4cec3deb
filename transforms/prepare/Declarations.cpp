#include "transforms/prepare/Prepare.h"
#include "transforms/schedule/Stages.h"

namespace loopweave {

/// The variables that a directive lists; if it lists none, those under its pragma that `fits` the directive.
static std::vector<int> subjects(const Region &region, const Pragma &pragma, Directive &directive,
                                 bool (*fits)(const Variable &, const Access &)) {
  std::vector<int> found;
  for (const Argument &argument : directive.arguments)
    for (const int variable : variablesNamed(region, argument)) found.push_back(variable);
  if (!found.empty()) return found;
  for (int index = pragma.first; index < pragma.last; index++)
    for (const Access &access : region.statements[index].accesses) {
      const Variable &variable = region.variables[access.variable];
      if (!fits || !fits(variable, access) || contains(found, access.variable)) continue;
      found.push_back(access.variable);
      directive.arguments.push_back({variable.name, directive.location, true});
    }
  if (found.empty()) throw Refusal(directive.location, directive.name + " needs the name of a variable");
  return found;
}

static void declare(Region &region, const Pragma &pragma, Directive &directive) {
  if (directive.name == "stage") {
    if (directive.arguments.size() != 1) throw Refusal(directive.location, "stage needs one name");
    for (const Stage &stage : nestsAt(region, pragma.first, pragma.last, pragma.depth))
      region.loops[region.statements[stage.first].loops[stage.depth]].stageNames.push_back(directive.arguments[0].text);
  } else if (directive.name == "scratch") {
    for (const int variable : subjects(region, pragma, directive, nullptr)) {
      Variable &array = region.variables[variable];
      if (array.changesName)
        throw Refusal(directive.location, directive.spelling() +
                                              " does not say which array it means, since the region "
                                              "swaps '" +
                                              array.name + "' with another");
      array.liveOut = array.repeated = false;
    }
  } else if (directive.name == "reassociate") {
    const auto isSum = [](const Variable &variable, const Access &access) {
      return (access.member ? access.member->isFloating : variable.isFloating) && access.reduction != Reduction::None;
    };
    for (const int variable : subjects(region, pragma, directive, isSum)) region.variables[variable].reassociate = true;
  } else if (directive.name == "resident") {
    const auto isArray = [](const Variable &variable, const Access &) {
      return !variable.axes.empty() && variable.localDepth < 0;
    };
    for (const int variable : subjects(region, pragma, directive, isArray)) region.variables[variable].resident = true;
  }
}

bool hasDirective(const Region &region, const std::string &name) {
  return std::ranges::any_of(region.pragmas, [&](const Pragma &pragma) {
    return std::ranges::any_of(pragma.directives, [&](const Directive &directive) { return directive.name == name; });
  });
}

void applyDeclarations(Region &region) {
  for (Pragma &pragma : region.pragmas)
    for (Directive &directive : pragma.directives) declare(region, pragma, directive);
  // A `reduction` clause permits a new order only in its own loop.
  std::set<int> permitted;
  for (Statement &statement : region.statements)
    for (Access &access : statement.accesses) {
      const auto names = [&](const SourceLoop &loop) {
        return loop.openmp && contains(loop.openmp->reductions, access.variable);
      };
      const Variable &variable = region.variables[access.variable];
      if (std::ranges::any_of(statement.loops, [&](int loop) { return names(region.loops[loop]); }))
        permitted.insert(access.variable);
      else if (std::ranges::any_of(region.loops, names) &&
               (!variable.combiner.empty() || (variable.isFloating && !variable.reassociate)))
        access.reduction = Reduction::None;
    }
  for (const int variable : permitted) region.variables[variable].reassociate = true;
}

} // namespace loopweave
