#include "transforms/passes/Hoist.h"

#include "transforms/ir/NameScope.h"
#include "transforms/ir/Visit.h"

namespace loopweave::passes {
namespace {

using namespace ir;

/// The counter, and all that the body declares.
std::set<std::string> namesOwnedBy(const For &loop) {
  std::set<std::string> names{loop.head.counter->text};
  anyStatement(loop.body, [&](const Stmt &statement) {
    if (const auto *let = statement.as<Let>())
      for (const Definition &definition : let->definitions) names.insert(definition.name);
    if (const auto *declared = statement.as<Declare>()) names.insert(declared->definition.name);
    return false;
  });
  return names;
}

bool meet(const std::set<std::string> &some, const std::set<std::string> &others) {
  return std::ranges::find_first_of(some, others) != some.end();
}

bool mayDivideByZero(const Expr &value) {
  return anyNode(value, [](const Expr &node) {
    return (node.is(Operator::Divide) || node.is(Operator::Remainder)) && !node[1].literal();
  });
}

class Hoister {
public:
  Hoister(For loop, const PassInput &input)
      : loop(std::move(loop)), names(input.taken, codeOf(this->loop)), owned(namesOwnedBy(this->loop)) {}

  Code run() {
    if (const Expr test = takeTest()) return run().when(test);
    int statements = 0;
    forEachOfKind<UserCode>(loop.body, [&](const UserCode &) { statements++; });
    isAlone = statements == 1;
    free = freeNames(codeOf(loop));
    loop.body = visit(loop.body, true);
    if (anywhere.empty() && ifEntered.empty()) return codeOf(std::move(loop));
    const Expr &from = loop.head.from, &to = loop.head.to;
    const bool surelyEnters = from.literal() && to.literal() && from.literal() < to.literal();
    // The original evaluates nothing for a loop that has no iteration.
    return codeOf(loop)
        .after(ifEntered)
        .when(ifEntered.empty() || surelyEnters ? Expr() : less(from, to))
        .after(anywhere)
        .scoped();
  }

private:
  /// Takes away a test of ours around the whole body, if the loop does not change it.
  Expr takeTest() {
    const auto *choice = loop.body.statements.size() == 1 ? loop.body.statements.front().as<If>() : nullptr;
    const auto isUsers = [](const Expr &node) {
      return node.is(Expr::Kind::Text) || node.is(Expr::Kind::Splice) || node.is(Expr::Kind::Element);
    };
    if (!choice || !choice->otherwise.empty() || meet(namesIn(choice->test), owned) || anyNode(choice->test, isUsers) ||
        mayDivideByZero(choice->test))
      return {};
    const If taken = *choice;
    loop.body = taken.body;
    return taken.test;
  }

  /// `always` if each iteration runs the code.
  Code visit(Code code, bool always) {
    return mapTopLevel(std::move(code), [&](Stmt statement) -> Code {
      if (statement.as<For>() || statement.as<DeviceCode>()) return statement;
      for (Code *body : bodiesOf(statement)) *body = visit(std::move(*body), always && !statement.as<If>());
      mapOwnExpressions(statement,
                        [&](const Expr &node) { return node.is(Expr::Kind::Invariant) ? named(node, always) : node; });
      if (auto *instance = statement.as<Instance>(); instance && always && isAlone)
        if (auto *let = instance->body.statements.front().as<Let>()) takeBindings(let->definitions);
      return statement;
    });
  }

  Expr named(const Expr &marked, bool always) {
    const Expr &value = marked[0];
    const bool mayTrap = mayDivideByZero(value);
    if (meet(namesIn(value), owned) || (mayTrap && !always)) return value;
    std::vector<Definition> &definitions = mayTrap ? ifEntered : anywhere;
    const auto known = std::ranges::find(definitions, value, &Definition::value);
    return known != definitions.end() ? nameOf(known->name, value) : names.define(marked->text, value, definitions);
  }

  /// Moves the definitions of the loop's one statement that do not change, if one of the user's is among them.
  void takeBindings(std::vector<Definition> &definitions) {
    std::set<std::string> varying = owned, passed = free; // A definition that moves must not capture the second.
    for (const Definition &definition : definitions) varying.erase(definition.name);
    varying.insert(loop.head.counter->text);
    std::vector<Definition> taken, kept;
    for (const Definition &definition : definitions) {
      std::set<std::string> used = freeNames(definition);
      const bool stays = definition.isChanged || passed.contains(definition.name) ||
                         varying.contains(definition.name) || meet(used, varying);
      (stays ? kept : taken).push_back(definition);
      if (stays) varying.insert(definition.name), passed.merge(used);
    }
    if (std::ranges::count(taken, Definition::Form::Written, &Definition::form) == 0) return;
    definitions = kept;
    ifEntered.insert(ifEntered.end(), taken.begin(), taken.end());
  }

  For loop;
  NameScope names;
  const std::set<std::string> owned;
  std::set<std::string> free;
  bool isAlone = false;
  std::vector<Definition> anywhere, ifEntered;
};

/// Nothing may stand between a loop and what spreads it over threads.
Code hoistIn(Code code, bool isSpread, const PassInput &input) {
  return mapTopLevel(std::move(code), [&](Stmt statement) -> Code {
    const bool launches = statement.as<DeviceCode>() != nullptr;
    for (Code *body : bodiesOf(statement)) *body = hoistIn(std::move(*body), launches, input);
    auto *loop = statement.as<For>();
    return loop && !isSpread && !loop->threads ? Hoister(std::move(*loop), input).run() : std::move(statement);
  });
}

} // namespace

Code hoistInvariants(Code code, const PassInput &input) {
  return mapExpressions(hoistIn(std::move(code), false, input),
                        [](const Expr &node) { return node.is(Expr::Kind::Invariant) ? node[0] : node; });
}

} // namespace loopweave::passes
