// prefetch(a, y, 2): each iteration of y asks for what the second next reads of a. See passes/Prefetch.h.
#include "transforms/directives/Step.h"
#include "transforms/prepare/Pieces.h"

namespace loopweave {

static const Piece *siteIn(const Text &text, int site) {
  for (const Piece &piece : text)
    if (const Piece *found = piece.access == site ? &piece : siteIn(piece.parts, site)) return found;
  return nullptr;
}

/// A subscript from data is worked out ahead of its time, so it may use nothing that changes until then.
static bool canLookAhead(const Region &region, const Statement &statement, const Access &load) {
  const Piece *site = siteIn(statement.code.text, load.site);
  for (const Binding &binding : statement.code.bindings)
    if (!site) site = siteIn(binding.declaration, load.site);
  if (!site || statement.hasOwnLoop) return false;
  // One step through data is safe even if the arrays overlap, since a prefetch may have any address.
  const auto mayChange = [&](const Access &other) {
    const bool mayFeed = siteIn(site->parts, other.site) || !siteIn(statement.code.text, other.site) || other.site < 0;
    return &other != &load && mayFeed && (isWritten(region, other.variable) || !other.cells.is_single_valued());
  };
  Fragment alone = statement.code;
  alone.text = {*site};
  const std::set<std::string> names = namesUsed(alone, [](int) { return false; });
  const auto declaresOne = [&](const Operation &each) {
    return each.kind == Operation::Kind::Declare && names.contains(each.name);
  };
  return std::ranges::none_of(statement.accesses, mayChange) && !anyOperation(statement.code.operations, declaresOne) &&
         std::ranges::none_of(statement.code.bindings, &Binding::isChanged);
}

static void checkLoads(const Step &step, int loop, const std::vector<int> &variables) {
  const Span leaves = step.schedule.leavesOf(loop);
  for (const int leaf : interval(leaves.first, leaves.last)) {
    const Statement &statement = step.region.statements[step.schedule.leaves[leaf].statement];
    for (const Effect &effect : statement.effects)
      step.refuse("cannot look ahead past " + effect.description, {{effect.location, "here"}});
    for (const Access &access : statement.accesses)
      if (contains(variables, access.variable) && !access.isWrite && !access.cells.is_single_valued() &&
          alwaysEvaluates(statement.code, access.site) && !canLookAhead(step.region, statement, access))
        step.refuse(
            "cannot tell ahead of time which element " + access.spelling + " will be",
            {{access.location,
              "its subscript may read only counters, and arrays that these loops leave alone: no local of the body"}});
  }
}

void applyPrefetch(Step &step) {
  const std::vector<Argument> &arguments = step.directive.arguments;
  if (!arguments[1].isName) step.refuse("needs a loop after the array");
  const std::vector<int> variables = variablesNamed(step.region, arguments[0]);
  for (const int loop : step.loopsNamed(arguments[1])) {
    checkLoads(step, loop, variables);
    step.schedule.loops[loop].hints.push_back({step.directive, variables, step.size(2).value_or(1)});
  }
}

} // namespace loopweave
