#include "analysis/dependence/Promises.h"
#include "analysis/model/MathFunctions.h"
#include "transforms/prepare/Prepare.h"
#include "transforms/schedule/Stages.h"

namespace loopweave {

/// The variables that a directive lists; if it lists none, those under its pragma that `fits` the directive.
static std::vector<int> subjects(const Region &region, const Pragma &pragma, Directive &directive,
                                 const std::function<bool(const Variable &, const Access &)> &fits) {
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

/// The shapes that one name stands for are the same memory.
static void declareDisjoint(Region &region, const Directive &directive) {
  std::vector<std::vector<int>> groups;
  for (const Argument &argument : directive.arguments) groups.push_back(variablesNamed(region, argument));
  if (groups.size() == 1) {
    std::vector<int> others = interval(0, count(region.variables));
    std::erase_if(others,
                  [&](int index) { return region.variables[index].axes.empty() || contains(groups[0], index); });
    groups.push_back(others);
  }
  for (const std::vector<int> &one : groups)
    for (const std::vector<int> &other : groups) {
      if (&one == &other) continue;
      for (const int index : one) {
        Variable &variable = region.variables[index];
        // Arrays that are swapped answer to each other's names.
        if (contains(other, index) && !variable.changesName)
          throw Refusal(directive.location, directive.spelling() + " names one array twice");
        variable.disjoint.insert(other.begin(), other.end());
        variable.disjoint.erase(index);
      }
    }
}

/// A store under a condition need not keep the old value of a scalar that is read only by the statement that sets it.
static void forgetOldValues(Region &region, int index) {
  const Variable &variable = region.variables[index];
  if (!variable.isLocal || variable.liveOut || !variable.axes.empty() || variable.fieldRank > 0) return;
  std::vector<Access *> writes;
  for (Statement &statement : region.statements)
    for (Access &access : statement.accesses) {
      if (access.variable != index) continue;
      if (!access.isWrite && !access.crossing.is_empty()) return;
      if (access.isWrite) writes.push_back(&access);
    }
  for (Access *write : writes) write->crossing = write->cells;
}

/// Lets each iteration have a private variable of its own, so that a store under a condition keeps nothing of an
/// earlier iteration's.
static void localize(Region &region, int index) {
  Variable &variable = region.variables[index];
  const int loop = std::exchange(variable.unsetIn, -1);
  // With an unknown call it could tell when a thread starts, and so when the variable has been set.
  if (loop < 0 || !variable.isLocal || !variable.isPlain || std::ranges::any_of(region.statements, hasLastingEffect))
    return;
  std::vector<Access *> accesses;
  std::set<int> ranks;
  for (Statement &statement : region.statements)
    for (Access &access : statement.accesses) {
      if (access.variable != index) continue;
      if (access.site < 0 || !contains(statement.loops, loop)) return;
      accesses.push_back(&access);
      ranks.insert(iterationRank(region, statement, loop));
    }
  const auto mayKeep = [](const Access *access) {
    return access->isWrite && !access->cells.is_subset(access->crossing);
  };
  if (ranks.size() != 1 || std::ranges::none_of(accesses, mayKeep)) return;
  variable.localDepth = *ranks.begin();
  variable.start = Variable::Start::Indeterminate;
  for (Access *access : accesses)
    for (isl::map *cells : {&access->cells, &access->crossing})
      *cells = concat(slice(rankIn(*cells), 0, variable.localDepth), *cells);
}

static void declareApproximate(Region &region, const Pragma &pragma, const Directive &directive) {
  std::set<const MathFunction *> named;
  for (const Argument &argument : directive.arguments) {
    const MathFunction *function = mathFunctionNamed(argument.text);
    if (!function)
      throw Refusal(argument.location, directive.spelling() + " names '" + argument.text +
                                           "', which is no function of <math.h> that has a vector version");
    named.insert(function);
  }
  for (const int statement : interval(pragma.first, pragma.last))
    forEachOperation(region.statements[statement].code.operations, [&](Operation &each) {
      const MathFunction *function = each.kind == Operation::Kind::Library ? mathFunctionNamed(each.name) : nullptr;
      each.isApproximate |= function && function->libmvecSince > 0 && (named.empty() || named.contains(function));
    });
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
  } else if (directive.name == "approximate") {
    declareApproximate(region, pragma, directive);
  } else if (directive.name == "privatize") {
    for (const int variable : subjects(region, pragma, directive, nullptr))
      region.variables[variable].privatized = true;
  } else if (directive.name == "disjoint") {
    declareDisjoint(region, directive);
  } else if (directive.name == "reassociate") {
    const auto isSum = [&](const Variable &, const Access &access) { return needsPermission(region, access); };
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
  for (int variable = 0; variable < count(region.variables); variable++) {
    forgetOldValues(region, variable);
    localize(region, variable);
  }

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
               (!variable.combiner.empty() || (!variable.reassociate && needsPermission(region, access))))
        access.reduction = Reduction::None;
    }
  for (const int variable : permitted) region.variables[variable].reassociate = true;
}

} // namespace loopweave
