#include "analysis/frontend/walk/drafting/Redirections.h"

#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/values/Handles.h"
#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

Redirections::Redirections(Evaluator &evaluator, Outline &outline, Scope &scope, FinalValues &finalValues)
    : memory(evaluator.memory), fixpoint(evaluator.fixpoint), recorder(evaluator.recorder), swaps(evaluator.swaps),
      outline(outline), scope(scope), finalValues(finalValues) {}

void Redirections::redirect(Draft &draft, const Trace &trace) {
  const auto refuse = [&](const Location &at, const std::string &message) { recorder.refuse({at, message}); };
  if (llvm::any_of(trace.assigned, [&](int object) { return memory[object].standsFor.has_value(); }))
    refuse(draft.code.empty() ? draft.statement.code.location : memory.source.locate(draft.code[0]),
           "this statement both swaps arrays and does other work; make the swap a statement of its own");
  for (const Redirection &redirection : trace.redirections) {
    const Mention &mention = redirection.mention;
    if (mention.expression)
      draft.redirected[mention.frame][mention.expression] = bindRedirection(redirection, draft.statement);
    else
      refuse(memory.source.locate(redirection.at),
             "'" + namesOf(memory, redirection.source).front() +
                 "' is swapped in the region, and this use of it cannot follow the swaps; subscript it");
  }
}

void Redirections::addFinalExchanges() {
  /// For some values of the parameters: the places whose contents have changed, and whose first contents they hold.
  using Outcome = std::pair<isl::set, std::map<int, int>>;
  std::map<int, std::vector<Outcome>> byLeader;
  for (const auto &[position, one] : llvm::enumerate(fixpoint.exchanged)) {
    const int index = static_cast<int>(position);
    const auto contents = swaps.contentsOf(index);
    if (contents.empty()) swaps.refuseSwaps(index, memory.source.locate(memory.syntax.statements.back()->getEndLoc()));
    std::vector<Outcome> &outcomes = byLeader.try_emplace(one.leader, 1, Outcome{universe(0), {}}).first->second;
    for (const Outcome &previous : std::exchange(outcomes, {}))
      for (const auto &[other, where] : contents) {
        Outcome outcome = {previous.first.intersect(where).coalesce(), previous.second};
        if (other != index) outcome.second[index] = other;
        if (!outcome.first.is_empty()) outcomes.push_back(outcome);
      }
    // The guard keeps every other access away from it, even from the members that no statement reads.
    outline.usedHolders.insert(memory.holderOf(one.place, one.type, spellPlace(memory, one.place)));
    finalValues.checkSetLate(namesOf(memory, one.place).front(), {});
  }

  for (const auto &[leader, outcomes] : byLeader)
    for (const auto &[where, moves] : outcomes) {
      if (moves.empty()) continue;
      const QualType type = fixpoint.exchanged[leader].type;
      const auto moved = [&](const std::string &text) {
        const bool isPlain = type.isTriviallyCopyableType(memory.context);
        return isPlain ? text : "static_cast<" + memory.source.spell(type) + " &&>(" + text + ")";
      };
      std::string copies, stores;
      std::set<int> copied;
      for (const auto &[index, other] : moves) {
        const Lvalue &from = fixpoint.exchanged[other].place;
        const std::string copy =
            memory.names.freshFor(&fixpoint.exchanged, other, namesOf(memory, from).back() + " first");
        if (copied.insert(other).second)
          copies += memory.source.declare(type, copy) + " = " + moved(spellPlace(memory, from).text) + ";\n";
        stores += spellPlace(memory, fixpoint.exchanged[index].place).text + " = " + moved(copy) + ";\n";
      }
      outline.finalValues.push_back({.value = constant(0, 0).intersect_domain(where), .text = copies + stores});
    }
}

/// Binds a name to what the expression would be had the swaps been made, and returns the text to put in its place.
std::string Redirections::bindRedirection(const Redirection &redirection, Statement &statement) {
  const Mention &mention = redirection.mention;
  const QualType type =
      mention.isPointer ? mention.expression->getType()->getPointeeType() : mention.expression->getType();
  // The elements of a vector are reached through a pointer, which needs no load in the loop.
  const bool toElements = !mention.isPointer && (type->isPointerType() || redirection.isSubscripted);
  QualType pointee = toElements ? elementOf(type) : type;
  if (toElements && knownAs(type) == Known::Vector && type.isConstQualified()) pointee.addConst();
  const QualType bound = memory.context.getPointerType(pointee);

  std::string value;
  bool needsHost = false;
  for (const Lvalue &place : redirection.places) {
    const LvalueText spelling = spellPlace(memory, place);
    const std::string pointer = toElements ? pointerTo(memory, targetOf(memory, place, type, spelling)) : "";
    needsHost |= pointer.empty();
    const std::string one = !pointer.empty() ? pointer
                            : toElements     ? memory[targetOf(memory, place, type, spelling)].address
                                             : spelling.guarded(addressOf(spelling.text, type));
    const bool isLast = &place == &redirection.places.back();
    value += isLast ? one : formulaOf(*place.where, memory.target.wideType) + " ? " + one + " : ";
  }
  const std::string written = memory.source.spell(mention.expression);
  if (needsHost)
    statement.hostOnly.push_back(
        {memory.source.locate(redirection.at), "the use of '" + written + "', which is swapped"});

  const std::string key = memory.source.declare(bound, written) + value;
  const auto [entry, isNew] = fixpoint.redirectedNames.try_emplace(key);
  if (isNew) entry->second = memory.names.fresh(namesOf(memory, redirection.source).back() + " now");
  const std::string &name = entry->second;
  if (std::ranges::find(statement.code.bindings, name, &Binding::name) == statement.code.bindings.end())
    statement.code.bindings.push_back(
        {name, textOfFormula(memory.source.declare(bound, name) + " = " + value + ";"), count(scope.counters)});
  return toElements || mention.isPointer ? name : "(*" + name + ")";
}

} // namespace loopweave::walk
