#include "tool/suggest/Ranking.h"

#include "analysis/pragma/Insertion.h"
#include "tool/Words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace loopweave {

Edit insertionFor(const Suggestion &suggestion, std::string_view text) {
  return insertPragma(text, suggestion.opening.anchor, SuggestedPragma);
}

bool SuggestionPool::claims(std::size_t unit, const Edit &body, const std::string &names) {
  const std::uint64_t key = llvm::xxh3_64bits(spell(body.begin) + names);
  const std::scoped_lock lock(mutex);
  std::size_t &owner = claimed.try_emplace(key, unit).first->second;
  owner = std::min(owner, unit);
  return owner == unit;
}

void SuggestionPool::add(std::size_t unit, const Discoveries &found) {
  const std::scoped_lock lock(mutex);
  for (const Suggestion &suggestion : found.suggestions) byUnit.emplace(unit, suggestion);
  calls.insert(found.calls.begin(), found.calls.end());
  if (!found.hasOpenMP) withoutOpenMP.insert(unit);
}

/// Those that a loop calls, directly or not.
std::set<std::string> SuggestionPool::repeatedFunctions() const {
  std::set<std::string> repeated;
  std::vector<std::string> reached;
  const auto reach = [&](const CallEdge &edge) {
    if (repeated.insert(edge.callee).second) reached.push_back(edge.callee);
  };
  for (const CallEdge &edge : calls)
    if (edge.isInLoop) reach(edge);
  for (std::size_t next = 0; next < reached.size(); next++)
    for (auto edge = calls.lower_bound({reached[next], ""}); edge != calls.end() && edge->caller == reached[next];
         ++edge)
      reach(*edge);
  return repeated;
}

Advice SuggestionPool::ranked() const {
  Advice advice;
  std::map<std::string, std::vector<Edit>> taken;
  for (const bool isBlocked : {false, true})
    for (const auto &[unit, suggestion] : byUnit) {
      const Edit &range = suggestion.opening.range;
      std::vector<Edit> &others = taken[range.begin.file];
      if (suggestion.obstacle.has_value() != isBlocked ||
          llvm::any_of(others, [&](const Edit &other) { return overlap(other, range); }))
        continue;
      others.push_back(range);
      (isBlocked ? advice.blocked : advice.suggestions).push_back({suggestion});
      advice.lacksOpenMP |= !isBlocked && withoutOpenMP.contains(unit);
    }

  constexpr double Often = 30;
  const std::set<std::string> repeated = repeatedFunctions();
  const auto repeats = [&](const Proposition &each) {
    return each.opening.repeats || repeated.contains(each.opening.function);
  };
  rankBy(advice.suggestions, [&](const Proposition &each) {
    return (each.forecast.original.seconds - each.forecast.scheduled.seconds) * (repeats(each) ? Often : 1);
  });
  rankBy(advice.blocked, [&](const Proposition &each) { return each.opening.depth + int(repeats(each)); });
  return advice;
}

} // namespace loopweave
