#include "tool/suggest/Ranking.h"

#include "analysis/pragma/Insertion.h"
#include "tool/Words.h"

#include <cmath>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace loopweave {
namespace {

/// How often each function runs, if each that nothing calls runs once.
class CallFrequencies {
public:
  explicit CallFrequencies(const CallCounts &calls) {
    for (const auto &[edge, times] : calls) callers[edge.second].emplace_back(edge.first, times);
  }

  double of(const std::string &function) {
    // While it is being worked out, a recursive call finds 0.
    const auto [known, isNew] = frequencies.try_emplace(function, 0);
    if (!isNew) return known->second;
    double sum = 0;
    for (const auto &[caller, times] : callers[function]) sum += of(caller) * times;
    return known->second = sum > 0 ? sum : 1;
  }

private:
  std::map<std::string, std::vector<std::pair<std::string, double>>> callers;
  std::map<std::string, double> frequencies;
};

} // namespace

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
  for (const auto &[edge, times] : found.calls) calls[edge] = std::max(calls[edge], times);
  if (!found.hasOpenMP) withoutOpenMP.insert(unit);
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

  CallFrequencies frequencies(calls);
  std::map<std::string, double> runs;
  for (const auto &[unit, suggestion] : byUnit) runs[suggestion.opening.function] = 0;
  for (auto &[function, times] : runs) times = frequencies.of(function);
  const auto timesOf = [&](const Proposition &each) { return each.opening.times * runs.at(each.opening.function); };
  rankBy(advice.suggestions, [&](const Proposition &each) {
    // A nest's depth says less of its time than the cost model's sizes make it.
    return (1 - 1 / each.forecast.gain()) * std::sqrt(each.forecast.original.seconds) * timesOf(each);
  });
  rankBy(advice.blocked, [&](const Proposition &each) { return std::ldexp(timesOf(each), 2 * each.opening.depth); });
  return advice;
}

} // namespace loopweave
