#include "transforms/passes/Prefetch.h"

#include "analysis/model/Strings.h"
#include "transforms/ir/Arithmetic.h"
#include "transforms/ir/NameScope.h"
#include "transforms/ir/Visit.h"

namespace loopweave::passes {
namespace {

using namespace ir;

Code prefetch(const Expr &element) {
  return evaluate(invoke("__builtin_prefetch", {cast("const void *", addressOf(element))}));
}

/// It is a site that has moved into a buffer of ours, which a later iteration has not filled yet.
bool isInBuffer(const Expr &node) {
  if (!node.is(Expr::Kind::Moved)) return false;
  Expr array = node[0];
  while (array.is(Expr::Kind::Subscript)) array = Expr(array[0]);
  return !array.is(Expr::Kind::Text);
}

/// For an element that data chooses: the user's own site, after the declarations that it needs.
Code prefetchSite(const Code &statement, const AccessId &access) {
  Expr site;
  mapExpressions(statement, [&](const Expr &node) {
    if (node.is(Expr::Kind::Element) && node->access == access) site = node;
    return node;
  });
  if (!site) return {};
  const Code ahead = mapKind<UserCode>(statement, [&](const UserCode &) { return prefetch(parenthesized(site)); });
  return anyExpression(ahead, isInBuffer) ? Code() : ahead.scoped();
}

class Slicer {
public:
  Slicer(const LoopHint &hint, const Region &region) : hint(hint), region(region) {}

  /// Only the loops, tests and definitions that lead to a read.
  Code slice(const Code &code) const {
    return mapTopLevel(code, [&](Stmt statement) -> Code {
      if (const auto *instance = statement.as<Instance>()) return prefetches(*instance);
      if (const auto *loop = statement.as<For>()) return sliceLoop(*loop);
      if (const auto *test = statement.as<If>()) return slice(test->body).when(test->test, slice(test->otherwise));
      if (const auto *let = statement.as<Let>()) return slice(let->body).after(let->definitions).scoped();
      const std::vector<Code *> bodies = bodiesOf(statement);
      return bodies.empty() ? Code() : slice(*bodies.front());
    });
  }

private:
  /// Loads that walk along one row need only one prefetch.
  std::vector<Load> loadsOf(const Instance &instance) const {
    std::vector<Load> loads;
    for (const Load &load : instance.loads) {
      const auto covers = [&](const Load &other) {
        return load.row ? other.row == load.row : load.element && other.element == load.element;
      };
      if (contains(hint.variables, load.variable) && std::ranges::none_of(loads, covers)) loads.push_back(load);
    }
    return loads;
  }

  Code prefetches(const Instance &instance) const {
    Code code;
    for (const Load &load : loadsOf(instance))
      code += load.element ? prefetch(load.element) : prefetchSite(instance.body, load.site);
    return code;
  }

  /// An innermost loop whose loads all walk along rows goes a cache line at a time.
  Code sliceLoop(const For &loop) const {
    const Code body = slice(loop.body);
    const auto jumps = [&](const Instance &instance) {
      return !std::ranges::all_of(loadsOf(instance), [](const Load &load) { return bool(load.row); });
    };
    const auto isNested = [](const Stmt &statement) { return statement.as<For>() || statement.as<If>(); };
    if (body.empty() || loop.head.step > 1 || anyStatement(body, isNested) || anyOfKind<Instance>(loop.body, jumps))
      return body.empty() ? body : body.under(loop.head);
    // The counter is wide, since its last step may go past the end.
    const std::int64_t step = std::max<std::int64_t>(CacheLine / region.variables[hint.variables.front()].bytes, 1);
    return body.under({loop.head.counter, wideType(), loop.head.from, loop.head.to, step});
  }

  const LoopHint &hint;
  const Region &region;
};

Code lookAhead(const For &loop, const LoopHint &hint, const PassInput &input) {
  const Code later = Slicer(hint, input.region).slice(loop.body);
  if (later.empty()) return {};
  input.served.push_back(hint.directive);
  const LoopHead &head = loop.head;
  NameScope names(input.taken, codeOf(loop));
  const Expr ahead = name(names.claim(head.counter->text + "_ahead"));
  return later.after({defineConstant(head.counter->text, *head.type, cast(*head.type, ahead))})
      .when(less(ahead, head.to))
      .after({defineConstant(ahead->text, wideType(), head.counter + hint.number * head.step)})
      .scoped();
}

} // namespace

// A call would keep a vector loop scalar, so none goes into one.
Code addPrefetches(Code code, const PassInput &input) {
  return mapTopLevel(std::move(code), [&](Stmt statement) -> Code {
    auto *loop = statement.as<For>();
    if (loop && loop->lanes) return statement;
    Code ahead;
    for (const LoopHint &hint : loop ? loop->hints : std::vector<LoopHint>())
      if (hint.directive.name == "prefetch") ahead += lookAhead(*loop, hint, input);
    for (Code *body : bodiesOf(statement)) *body = addPrefetches(std::move(*body), input);
    if (!ahead.empty()) loop->body = ahead + loop->body;
    return statement;
  });
}

} // namespace loopweave::passes
