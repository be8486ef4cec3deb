#include "transforms/passes/vectors/SmallArrays.h"

#include "analysis/model/Target.h"
#include "transforms/ir/Visit.h"

namespace loopweave::passes::vectors {
namespace {

using namespace ir;

bool redefines(const Code &code, const std::string &name) {
  return anyOfKind<Let>(
             code, [&](const Let &let) { return std::ranges::count(let.definitions, name, &Definition::name) > 0; }) ||
         anyOfKind<Declare>(code, [&](const Declare &declared) { return declared.definition.name == name; });
}

/// The definitions that take the place of the array in `body`: its elements, or else itself.
std::vector<Definition> replace(const Definition &array, Code &body, NameScope &names) {
  const std::int64_t length = array.extents.size() == 1 ? array.extents[0].literal().value_or(0) : 0;
  if (length < 1 || length > ShortLoop || array.value || array.then || redefines(body, array.name)) return {array};
  std::vector<Definition> elements;
  for (std::int64_t index = 0; index < length; index++)
    elements.push_back({.name = names.claim(array.name + "_" + std::to_string(index)),
                        .form = Definition::Form::Variable,
                        .type = array.type,
                        .isZeroed = true});
  Code changed = mapExpressions(body, [&](const Expr &node) {
    if (!node.is(Expr::Kind::Subscript) || !node[0].is(Expr::Kind::Name) || node[0]->text != array.name) return node;
    const std::int64_t index = node[1].literal().value_or(-1);
    return index >= 0 && index < length ? name(elements[index].name) : node;
  });
  if (usesAny(changed, {array.name})) return {array};
  body = std::move(changed);
  return elements;
}

} // namespace

Code withoutSmallArrays(Code code, NameScope &names) {
  return mapKind<Let>(std::move(code), [&](Let let) {
    std::vector<Definition> definitions;
    for (const Definition &definition : let.definitions) {
      const auto uses = [&](const Definition &other) { return freeNames(other).contains(definition.name); };
      if (definition.extents.empty() || std::ranges::any_of(let.definitions, uses))
        definitions.push_back(definition);
      else
        std::ranges::move(replace(definition, let.body, names), std::back_inserter(definitions));
    }
    let.definitions = std::move(definitions);
    return codeOf(std::move(let));
  });
}

} // namespace loopweave::passes::vectors
