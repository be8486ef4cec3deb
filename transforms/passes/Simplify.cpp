#include "transforms/passes/Simplify.h"

#include "transforms/ir/Visit.h"

#include <ranges>

namespace loopweave::passes {

using namespace ir;

static bool declaresName(const Code &code);

/// It declares a name that the statements after it would see.
static bool declaresName(const Stmt &statement) {
  if (const auto *quiet = statement.as<Quiet>()) return declaresName(quiet->body);
  if (const auto *lines = statement.as<UserCode>()) return lines->mayDeclare;
  return statement.as<Declare>() || statement.as<Allocate>() || statement.as<DeclareReduction>();
}

static bool declaresName(const Code &code) {
  return std::ranges::any_of(code.statements, [](const Stmt &statement) { return declaresName(statement); });
}

static Code withDefinitions(Let let) {
  std::set<std::string> names = freeNames(let.body), declared;
  const std::vector<Definition> needed = neededBy(let.definitions, names);
  Code code = std::move(let.body);
  for (const Definition &definition : needed | std::views::reverse) {
    // A name that is declared again hides the first from there on, in a block of its own.
    if (!declared.insert(definition.name).second) code = code.braced(), declared = {definition.name};
    code = declare(definition) + std::move(code);
  }
  return code;
}

static Code withBuffers(Allocate allocate) {
  const std::set<std::string> names = freeNames(allocate.body);
  std::erase_if(allocate.buffers, [&](const HeapBuffer &buffer) { return !names.contains(buffer.name); });
  if (allocate.buffers.empty()) return std::move(allocate.body);
  if (declaresName(allocate.body)) allocate.body = allocate.body.braced();
  return codeOf(std::move(allocate));
}

/// Adds the names that the sequence itself declares. Fails if one is there already, or if the user's code may declare
/// any.
static bool addDeclared(const Code &code, std::set<std::string> &names) {
  return std::ranges::all_of(code.statements, [&](const Stmt &statement) {
    const auto *declared = statement.as<Declare>();
    return declared ? names.insert(declared->definition.name).second : !declaresName(statement);
  });
}

/// The last statement of a block needs no braces of its own, unless they keep two declarations of a name apart.
static void openLast(Code &block, std::set<std::string> names) {
  const auto *last = block.empty() ? nullptr : block.statements.back().as<LocalScope>();
  if (!last || last->isBraced || !addDeclared(block, names) || !addDeclared(last->body, names)) return;
  // A `restrict` among the user's declarations would come to cover the earlier statements.
  const auto isUsers = [](const Stmt &each) {
    return each.as<Declare>() && each.as<Declare>()->definition.form == Definition::Form::Written;
  };
  const auto runs = [](const Stmt &each) { return !each.as<Declare>(); };
  if (std::ranges::any_of(last->body.statements, isUsers) && std::ranges::count_if(block.statements, runs) > 1) return;
  Code inside = last->body;
  block.statements.pop_back();
  block += std::move(inside);
}

Code simplify(Code code) {
  return mapStatements(std::move(code), [](Stmt statement) -> Code {
    if (auto *loop = statement.as<For>()) openLast(loop->body, {loop->head.counter->text});
    if (statement.as<If>() || statement.as<Team>() || statement.as<Version>() || statement.as<LocalScope>())
      for (Code *body : bodiesOf(statement)) openLast(*body, {});
    if (auto *let = statement.as<Let>()) return withDefinitions(std::move(*let));
    if (auto *allocate = statement.as<Allocate>()) return withBuffers(std::move(*allocate));
    if (auto *instance = statement.as<Instance>()) return std::move(instance->body);
    if (auto *scope = statement.as<LocalScope>(); scope && !scope->isBraced && !declaresName(scope->body))
      return std::move(scope->body);
    return statement;
  });
}

} // namespace loopweave::passes
