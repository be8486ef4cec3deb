// Pools what the units of a project have found, and puts it in order.
#pragma once

#include "tool/suggest/Advice.h"

#include <mutex>

namespace loopweave {

/// Any thread may call it. What it returns depends only on the units' numbers, and not on which came first.
class SuggestionPool {
public:
  /// False if a unit before this one is searching the function, which a header has given to both.
  bool claims(std::size_t unit, const Edit &body, const std::string &names);
  void add(std::size_t unit, const Discoveries &found);

  /// By the seconds that the cost model expects each to save, with more weight for one that is likely to run often.
  Advice ranked() const;

private:
  std::mutex mutex;
  std::map<std::uint64_t, std::size_t> claimed;
  std::multimap<std::size_t, Suggestion> byUnit;
  CallCounts calls;
  std::set<std::size_t> withoutOpenMP;
};

} // namespace loopweave
