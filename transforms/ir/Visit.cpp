#include "transforms/ir/Visit.h"

#include "analysis/model/Names.h"

#include <algorithm>
#include <ranges>

namespace loopweave::ir {
namespace {

/// Collects the expressions of one statement, but not those of the statements inside it.
struct OwnExpressions {
  std::vector<Expr *> found;

  template <class... Parts> void add(Parts &...parts) { ((*this)(parts), ...); }
  template <class Part> void operator()(std::vector<Part> &parts) {
    for (Part &part : parts) add(part);
  }
  template <class Part> void operator()(std::optional<Part> &part) {
    if (part) add(*part);
  }
  void operator()(Expr &expression) { found.push_back(&expression); }
  void operator()(Definition &each) { add(each.extents, each.value, each.then); }
  void operator()(HeapBuffer &buffer) { add(buffer.elements); }
  void operator()(Worksharing &threads) { add(threads.clauses, threads.teamClauses); }
  void operator()(Lanes &lanes) { add(lanes.clauses); }
  void operator()(LoopReduction &clause) { add(clause.variable); }
  void operator()(Section &section) { add(section.pointer, section.size); }

  void operator()(Evaluate &node) { add(node.expression); }
  void operator()(Declare &node) { add(node.definition); }
  void operator()(Let &node) { add(node.definitions); }
  void operator()(Allocate &node) { add(node.buffers); }
  void operator()(If &node) { add(node.test); }
  void operator()(For &node) {
    add(node.head.counter, node.head.from, node.head.to, node.threads, node.lanes, node.reductions);
  }
  void operator()(While &node) { add(node.test); }
  void operator()(Version &node) { add(node.done); }
  void operator()(UserCode &node) { add(node.text); }
  void operator()(StreamStore &node) { add(node.to, node.from); }
  void operator()(Team &node) { add(node.clauses); }
  void operator()(Synchronize &node) { add(node.broadcast); }
  void operator()(DeclareReduction &node) { add(node.combined, node.initial); }
  void operator()(DeviceCode &node) {
    add(node.launch.blockCount, node.launch.arrays, node.launch.results, node.launch.reductions);
  }
  void operator()(Transfer &node) { add(node.section); }
  void operator()(ThreadShare &node) { add(node.definitions, node.exists, node.allExist); }
  void operator()(LocalScope &) {}
  void operator()(Instance &) {}
  void operator()(DeviceTeam &) {}
  void operator()(Quiet &) {}
};

std::vector<Expr *> expressionsOf(const Stmt &statement) {
  OwnExpressions own;
  std::visit(own, const_cast<Stmt &>(statement).node);
  return own.found;
}

/// The names that are free in a statement, given those that are free in its bodies.
void bindAndUse(const Stmt &statement, std::set<std::string> &names) {
  if (const auto *let = statement.as<Let>()) {
    neededBy(let->definitions, names);
  } else if (const auto *share = statement.as<ThreadShare>()) {
    addNames(share->exists, names);
    neededBy(share->definitions, names);
    names.erase(share->part->text);
    addNames(share->allExist, names);
  } else if (const auto *allocate = statement.as<Allocate>()) {
    for (const HeapBuffer &buffer : allocate->buffers)
      if (names.erase(buffer.name) > 0) addNames(cast(buffer.type, buffer.elements), names);
  } else if (const auto *declared = statement.as<Declare>()) {
    names = freeNames(declared->definition);
  } else {
    for (const Expr *expression : expressionsOf(statement)) addNames(*expression, names);
    if (const auto *loop = statement.as<For>(); loop && loop->head.type) {
      names.erase(loop->head.counter->text);
      names.merge(identifiersIn(loop->head.type->spelling));
    }
  }
}

} // namespace

std::vector<Code *> bodiesOf(Stmt &statement) {
  return std::visit(
      [](auto &node) -> std::vector<Code *> {
        if constexpr (requires { node.otherwise; })
          return {&node.body, &node.otherwise};
        else if constexpr (requires { node.body; })
          return {&node.body};
        else
          return {};
      },
      statement.node);
}

std::vector<const Code *> bodiesOf(const Stmt &statement) {
  const std::vector<Code *> bodies = bodiesOf(const_cast<Stmt &>(statement));
  return {bodies.begin(), bodies.end()};
}

bool anyStatement(const Code &code, const std::function<bool(const Stmt &)> &test) {
  return std::ranges::any_of(code.statements, [&](const Stmt &statement) {
    return test(statement) ||
           std::ranges::any_of(bodiesOf(statement), [&](const Code *body) { return anyStatement(*body, test); });
  });
}

Code mapTopLevel(Code code, const std::function<Code(Stmt)> &change) {
  Code changed;
  for (Stmt &statement : code.statements) changed += change(std::move(statement));
  return changed;
}

Code mapStatements(Code code, const std::function<Code(Stmt)> &change) {
  return mapTopLevel(std::move(code), [&](Stmt statement) {
    for (Code *body : bodiesOf(statement)) *body = mapStatements(std::move(*body), change);
    return change(std::move(statement));
  });
}

bool anyExpression(const Code &code, const std::function<bool(const Expr &)> &test) {
  return anyStatement(code, [&](const Stmt &statement) {
    return std::ranges::any_of(expressionsOf(statement), [&](const Expr *each) { return anyNode(*each, test); });
  });
}

void mapOwnExpressions(Stmt &statement, const std::function<Expr(const Expr &)> &change) {
  for (Expr *expression : expressionsOf(statement)) *expression = mapNodes(*expression, change);
  std::visit(
      [&](auto &node) {
        if constexpr (requires { node.computation; })
          if (node.computation)
            for (LeafText &leaf : node.computation->leaves) leaf.text = mapNodes(leaf.text, change);
      },
      statement.node);
}

Code mapExpressions(Code code, const std::function<Expr(const Expr &)> &change) {
  return mapStatements(std::move(code), [&](Stmt statement) {
    mapOwnExpressions(statement, change);
    return Code(std::move(statement));
  });
}

Code replaceSite(Code code, const AccessId &site, const std::function<Expr(const Expr &)> &replacement) {
  return mapExpressions(std::move(code), [&](const Expr &node) {
    if (!node.is(Expr::Kind::Element) || node->access != site) return node;
    return movedTo(node, replacement(node[0].is(Expr::Kind::Moved) ? node[0][0] : node[0]));
  });
}

std::set<std::string> freeNames(const Definition &definition) {
  std::set<std::string> names = identifiersIn(definition.type.spelling);
  for (const Expr &extent : definition.extents) addNames(extent, names);
  addNames(definition.value, names);
  addNames(definition.then, names);
  names.erase(definition.name);
  return names;
}

std::vector<Definition> neededBy(const std::vector<Definition> &definitions, std::set<std::string> &names) {
  std::vector<Definition> needed;
  for (const Definition &definition : definitions | std::views::reverse) {
    if (names.erase(definition.name) == 0) continue;
    needed.insert(needed.begin(), definition);
    names.merge(freeNames(definition));
  }
  return needed;
}

std::set<std::string> freeNames(const Code &code) {
  std::set<std::string> names;
  for (const Stmt &statement : code.statements | std::views::reverse) {
    if (const auto *declared = statement.as<Declare>()) names.erase(declared->definition.name);
    std::set<std::string> own;
    for (const Code *body : bodiesOf(statement)) own.merge(freeNames(*body));
    bindAndUse(statement, own);
    names.merge(own);
  }
  return names;
}

bool usesAny(const Code &code, const std::vector<std::string> &names) {
  const std::set<std::string> used = freeNames(code);
  return std::ranges::find_first_of(names, used) != names.end();
}

} // namespace loopweave::ir
