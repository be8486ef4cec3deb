// Small helpers for text and ranges.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace loopweave {

template <class Range, class Spell = std::identity>
std::string join(const Range &items, std::string_view separator, Spell spell = {}) {
  std::string text;
  bool first = true;
  for (const auto &item : items) {
    if (!first) text += separator;
    text += spell(item);
    first = false;
  }
  return text;
}

template <class Range, class Value> bool contains(const Range &items, const Value &value) {
  return std::find(std::begin(items), std::end(items), value) != std::end(items);
}

template <class Range, class Value> int indexOf(const Range &items, const Value &value) {
  return static_cast<int>(std::find(std::begin(items), std::end(items), value) - std::begin(items));
}

/// The integers `[first, last)`.
inline std::vector<int> interval(int first, int last) {
  std::vector<int> all;
  while (first < last) all.push_back(first++);
  return all;
}

/// The number of items, as the `int` that indexes the model.
template <class Range> int count(const Range &items) { return static_cast<int>(std::size(items)); }

} // namespace loopweave
