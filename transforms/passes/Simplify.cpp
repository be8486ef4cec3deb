#include "transforms/passes/Simplify.h"

#include "transforms/ir/Visit.h"

#include <ranges>

namespace loopweave::passes {

using namespace ir;

/// It declares a name that the statements after it would see.
static bool declaresName(const Code &code) {
  return std::ranges::any_of(code.statements, [](const Stmt &statement) {
    if (const auto *quiet = statement.as<Quiet>()) return declaresName(quiet->body);
    if (const auto *lines = statement.as<UserCode>()) return lines->mayDeclare;
    return statement.as<Declare>() || statement.as<Allocate>() || statement.as<DeclareReduction>();
  });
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

Code simplify(Code code) {
  return mapStatements(std::move(code), [](Stmt statement) -> Code {
    if (auto *let = statement.as<Let>()) return withDefinitions(std::move(*let));
    if (auto *allocate = statement.as<Allocate>()) return withBuffers(std::move(*allocate));
    if (auto *instance = statement.as<Instance>()) return std::move(instance->body);
    if (auto *scope = statement.as<LocalScope>(); scope && !scope->isBraced && !declaresName(scope->body))
      return std::move(scope->body);
    return statement;
  });
}

} // namespace loopweave::passes
