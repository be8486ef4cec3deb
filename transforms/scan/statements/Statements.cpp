#include "transforms/scan/statements/Statements.h"

#include "analysis/dependence/Dataflow.h"
#include "analysis/model/Quotes.h"
#include "transforms/ir/Visit.h"
#include "transforms/prepare/Pieces.h"
#include "transforms/scan/statements/Accesses.h"
#include "transforms/scan/statements/Computations.h"
#include "transforms/scan/statements/Counters.h"
#include "transforms/scan/statements/Elements.h"
#include "transforms/scan/statements/HostNames.h"
#include "transforms/scan/statements/UserText.h"

namespace loopweave::scan {
namespace {

using namespace ir;

bool doesNothing(const Expr &text) {
  return std::ranges::all_of(text->operands, [](const Expr &part) {
    return part.is(Expr::Kind::Text) && withoutQuotes(part->text).find_first_not_of(" \t\n;") == std::string::npos;
  });
}

Definition defineBinding(const Binding &binding, const ActiveLeaf &live, const Fragment &fragment, const Context &at) {
  // It may be dropped, and whoever needs it has an access of its own.
  const std::set<int> used = at.globals.usedVariables;
  const Expr text = withHostValues(withSites(binding.declaration, live, &fragment, at), fragment, at);
  at.globals.usedVariables = used;
  return {.name = binding.name, .form = Definition::Form::Written, .value = text, .isChanged = binding.isChanged};
}

/// The counters and bindings, in the order of the source. `used` are the names in the text.
std::vector<Definition> definitionsFor(const ActiveLeaf &live, const Fragment &fragment,
                                       const std::set<std::string> &used, const Context &at) {
  // A name that only `assert` or a branch of `#if` uses may end up unused.
  const bool conditional = used.contains("assert") || used.contains("endif");
  const int counters = count(fragment.counters);
  std::vector<Definition> definitions;
  for (int index = 0; index <= counters; index++) {
    for (const Binding &binding : fragment.bindings)
      if (std::min(binding.countersBefore, counters) == index)
        definitions.push_back(defineBinding(binding, live, fragment, at).maybeUnused(conditional));
    if (index == counters) break;
    const Counter &counter = fragment.counters[index];
    if (at.usersCounters.contains(counter.name) || (fragment.bindings.empty() && !used.contains(counter.name)))
      continue;
    const isl::map value = instanceOf(live, &fragment).apply_range(call(isl_map_from_pw_aff, counter.value));
    definitions.push_back(defineCounter(counter, at.valueAt(live, value), at).maybeUnused(conditional));
  }
  return definitions;
}

Code fragmentCode(const ActiveLeaf &live, const Fragment &fragment, bool declaresLocal, const Context &at) {
  const Expr text = withHostValues(withSites(fragment.text, live, &fragment, at), fragment, at);
  if (doesNothing(text)) return {};
  const bool isSeveral = fragment.location.line > 0 && std::ranges::count(writtenText(fragment.text), ';') > 1;
  const std::vector<Definition> definitions = definitionsFor(live, fragment, namesIn(text), at);
  return codeOf(UserCode{text, fragment.location, fragment.indent, declaresLocal || isSeveral,
                         computationOf(live, fragment, at)})
      .after(definitions);
}

/// Builds something for those of the points that are in `subset`.
Code within(const ActiveLeaf &live, const isl::set &subset, const Context &at,
            const std::function<Code(const ActiveLeaf &, const Context &)> &build) {
  const ActiveLeaf part{live.leaf, live.points.intersect(subset)};
  const Context there = at.knowing(part.points.params());
  return there.known.is_empty() ? Code() : build(part, there).when(at.test(part.points.params())).scoped();
}

/// The scalars into which the copies that `inline` has made store.
std::vector<Definition> inlinedScalars(const Statement &statement) {
  std::vector<Definition> scalars;
  for (const std::string &declaration : statement.inlinedDeclarations) {
    const std::size_t space = declaration.rfind(' ');
    scalars.push_back(defineVariable(declaration.substr(space + 1), namedType(declaration.substr(0, space))));
    scalars.back().isZeroed = true;
  }
  return scalars;
}

/// The schedule has given a GPU's thread a struct of its own, which GCC leaves in memory under -Og.
bool keepsStruct(const ActiveLeaf &live, const Context &at) {
  const Statement &self = at.statementOf(live);
  const auto isStruct = [](const Variable &variable) { return !variable.isInteger && !variable.isFloating; };
  const auto isOwnBuffer = [&](const Route &route) {
    const Buffer *buffer = route.buffer < 0 ? nullptr : &at.plan.buffers[route.buffer];
    return buffer && isStruct(at.region.variables[buffer->variable]) && kernelOf(at.plan, *buffer) >= 0 &&
           belongsToThread(at.plan, *buffer);
  };
  const auto isInlined = [&](const Variable &each) { return each.inlined && isStruct(each); };
  return at.kernel && (std::ranges::any_of(live.leaf->routes, isOwnBuffer) ||
                       (!self.inlined.empty() && std::ranges::any_of(at.region.variables, isInlined)));
}

} // namespace

Code statement(const ActiveLeaf &live, const Context &at) {
  const Statement &self = at.statementOf(live);
  Code before, after;
  for (int index = 0; index < count(self.accesses); index++) {
    const Route &route = live.leaf->routes[index];
    if (route.buffer < 0 && self.accesses[index].site < 0)
      at.globals.usedVariables.insert(self.accesses[index].variable);
    if (route.outside && self.accesses[index].isWrite)
      before += within(live, *route.outside, at, [&](const ActiveLeaf &part, const Context &there) {
        return copyElement({part, index}, storedElement({part, index}, there), outsideValue({part, index}, there), true,
                           there);
      });
    if (route.owner)
      after += within(live, *route.owner, at, [&](const ActiveLeaf &part, const Context &there) {
        return copyElement({part, index}, realElement({part, index}, there), storedElement({part, index}, there), false,
                           there);
      });
  }
  for (const Fragment &inlined : self.inlined)
    before += within(live, live.pointsOf(inlined.when.value()), at, [&](const ActiveLeaf &part, const Context &there) {
      return fragmentCode(part, inlined, false, there);
    });
  const bool declaresLocal = std::ranges::any_of(self.declares, [&](int variable) { return !touches(self, variable); });
  Instance instance{.body = fragmentCode(live, self.code, declaresLocal, at),
                    .statement = live.leaf->statement < count(at.region.statements) ? live.leaf->statement : -1,
                    .needsStack = self.needsStack || keepsStruct(live, at)};
  describeAccesses(live, at, instance);
  const Code own = instance.body.empty() ? Code() : codeOf(std::move(instance));
  return (before + (after.empty() ? own : own.scoped()) + after).after(inlinedScalars(self));
}

std::vector<int> paddedStores(const ActiveLeaf &live, const Context &at) {
  std::vector<int> stores = interval(0, count(live.leaf->routes));
  std::erase_if(stores, [&](int access) {
    const int buffer = live.leaf->routes[access].buffer;
    return buffer < 0 || !at.plan.buffers[buffer].padded || !at.statementOf(live).accesses[access].isWrite;
  });
  return stores;
}

Code restOfRows(const ActiveLeaves &active, const LoopHead &head, const Context &at) {
  Code copies;
  for (const ActiveLeaf &live : active)
    for (const int access : paddedStores(live, at)) {
      const auto view = at.views.find(live.leaf->routes[access].buffer);
      if (head.step != 1 || view == at.views.end() || !at.known.is_subset(live.points.params())) continue;
      const Expr element = storedElement({live, access}, at);
      copies += assign(element, subscript(addressOf(element), -1))
                    .under({head.counter, head.type, head.to, view->second.sizes.back()});
    }
  return copies;
}

} // namespace loopweave::scan
