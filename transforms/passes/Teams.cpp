#include "transforms/passes/Teams.h"

#include "transforms/ir/NameScope.h"
#include "transforms/ir/Visit.h"

namespace loopweave::passes {

using namespace ir;

static Code inCallersMode(Team team, const PassInput &input) {
  NameScope names(input.taken);
  const Expr callers = name(names.claim("caller_mode")), own = name(names.claim("thread_mode"));
  const auto setMode = [](const Expr &mode) { return invoke("loopweave_set_mode", {mode}); };
  team.body = declare(defineConstant(own->text, namedType("unsigned"), setMode(callers))) +
              startTeams(std::move(team.body), input) + evaluate(cast("void", setMode(own)));
  return declare(defineConstant(callers->text, namedType("unsigned"), invoke("loopweave_mode"))) +
         codeOf(std::move(team));
}

static Code started(Team team, const PassInput &input) {
  if (team.needsMode) return inCallersMode(std::move(team), input);
  team.body = startTeams(std::move(team.body), input);
  if (team.isOutside) return team.body + (team.endsWithBarrier ? synchronized(Synchronize::Kind::Barrier) : Code());
  For *loop = team.body.statements.size() == 1 ? team.body.statements[0].as<For>() : nullptr;
  if (!loop || !loop->threads) return codeOf(std::move(team));
  loop->threads->startsTeam = true;
  loop->threads->teamClauses = team.clauses;
  return std::move(team.body);
}

Code startTeams(Code code, const PassInput &input) {
  return mapTopLevel(std::move(code), [&](Stmt statement) -> Code {
    if (auto *team = statement.as<Team>()) return started(std::move(*team), input);
    for (Code *body : bodiesOf(statement)) *body = startTeams(std::move(*body), input);
    return statement;
  });
}

} // namespace loopweave::passes
