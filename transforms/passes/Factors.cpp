#include "transforms/passes/Factors.h"

#include "transforms/ir/Visit.h"

namespace loopweave::passes {
namespace {

using namespace ir;

class FactorHider {
public:
  explicit FactorHider(const HiddenFactors &factors) : factors(factors) {}

  /// `fixed` are the names whose values the compiler can work out, once it has unrolled the short loops.
  Code hide(Code code, std::set<std::string> fixed) const {
    return mapTopLevel(std::move(code), [&](Stmt statement) -> Code {
      if (auto *declared = statement.as<Declare>()) define(declared->definition, fixed);
      std::set<std::string> inside = fixed;
      if (auto *let = statement.as<Let>())
        for (Definition &definition : let->definitions) define(definition, inside);
      if (auto *loop = statement.as<For>())
        define(loop->head.counter->text, loop->head.to, isShort(loop->head, inside), inside);
      if (auto *branch = statement.as<If>(); branch && !branch->isConstexpr)
        branch->test = mapNodes(branch->test, [&](const Expr &node) { return inTest(node, inside); });
      for (Code *body : bodiesOf(statement)) *body = hide(std::move(*body), inside);
      return statement;
    });
  }

private:
  static bool isFixed(const Expr &value, const std::set<std::string> &fixed) {
    return value && std::ranges::includes(fixed, namesIn(value));
  }

  static bool isShort(const LoopHead &head, const std::set<std::string> &fixed) {
    const std::optional<std::int64_t> from = head.from.literal(), to = head.to.literal();
    return from && to ? *to - *from <= UnrolledLoop * head.step : isFixed(head.from, fixed) && isFixed(head.to, fixed);
  }

  /// A sum, so that a counter still steps by what it did.
  Expr hidden(const Expr &value) const {
    return binary(value, Operator::Add, parenthesized(binary(intName(factors.one), Operator::Subtract, 1)));
  }

  void define(Definition &definition, std::set<std::string> &fixed) const {
    const bool isKnown = definition.form != Definition::Form::Written && isFixed(definition.value, fixed);
    define(definition.name, definition.value, isKnown, fixed);
  }

  void define(const std::string &name, Expr &value, bool isKnown, std::set<std::string> &fixed) const {
    fixed.erase(name);
    if (isKnown && factors.names.contains(name))
      value = hidden(value);
    else if (isKnown)
      fixed.insert(name);
  }

  Expr inTest(const Expr &node, std::set<std::string> &fixed) const {
    if (!node.is(Operator::Equal) || !isFixed(node[1], fixed)) return node;
    const std::set<std::string> names = namesIn(node[0]);
    if (std::ranges::any_of(names, [&](const std::string &name) { return factors.names.contains(name); }))
      return binary(hidden(node[0]), Operator::Equal, node[1]);
    if (node[0].is(Expr::Kind::Name)) fixed.insert(node[0]->text);
    return node;
  }

  const HiddenFactors &factors;
};

} // namespace

Code hideFactors(Code code, const Region &region) {
  return region.factors.names.empty() ? code : FactorHider(region.factors).hide(std::move(code), {});
}

} // namespace loopweave::passes
