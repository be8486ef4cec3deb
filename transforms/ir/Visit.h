// Walks the loop IR, and answers questions about it.
#pragma once

#include "transforms/ir/Stmt.h"

namespace loopweave::ir {

/// The sequences directly inside a statement.
std::vector<Code *> bodiesOf(Stmt &statement);
std::vector<const Code *> bodiesOf(const Stmt &statement);

/// Whether `test` holds for a statement at any depth, outer ones first.
bool anyStatement(const Code &code, const std::function<bool(const Stmt &)> &test);
/// Replaces each statement by what `change` makes of it, those inside it first.
Code mapStatements(Code code, const std::function<Code(Stmt)> &change);
/// Replaces each statement of the sequence itself. `change` decides whether to go inside.
Code mapTopLevel(Code code, const std::function<Code(Stmt)> &change);

template <class Node, class Test> bool anyOfKind(const Code &code, const Test &test) {
  return anyStatement(code, [&](const Stmt &statement) { return statement.as<Node>() && test(*statement.as<Node>()); });
}

template <class Node, class Visit> void forEachOfKind(const Code &code, const Visit &visit) {
  anyOfKind<Node>(code, [&](const Node &node) { return visit(node), false; });
}

template <class Node, class Change> Code mapKind(Code code, const Change &change) {
  return mapStatements(std::move(code), [&](Stmt statement) -> Code {
    return statement.as<Node>() ? change(std::move(*statement.as<Node>())) : Code(std::move(statement));
  });
}

/// Whether `test` holds for a node of an expression at any depth.
bool anyExpression(const Code &code, const std::function<bool(const Expr &)> &test);
/// These apply `mapNodes` to each expression of one statement, and to each at any depth.
void mapOwnExpressions(Stmt &statement, const std::function<Expr(const Expr &)> &change);
Code mapExpressions(Code code, const std::function<Expr(const Expr &)> &change);
/// Puts something else into the site of an access. `replacement` is given what stands there now.
Code replaceSite(Code code, const AccessId &site, const std::function<Expr(const Expr &)> &replacement);

/// The names that it uses and does not declare.
std::set<std::string> freeNames(const Code &code);
std::set<std::string> freeNames(const Definition &definition);
bool usesAny(const Code &code, const std::vector<std::string> &names);
/// Those of the definitions that some of `names` need, in their order. `names` become what is then still free.
std::vector<Definition> neededBy(const std::vector<Definition> &definitions, std::set<std::string> &names);

} // namespace loopweave::ir
