// Lines of output, and their indentation.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <functional>

namespace loopweave::print {

class Listing {
public:
  explicit Listing(std::string margin) : margin(std::move(margin)) {}

  /// Text of ours. Each of its lines is indented.
  void add(const std::string &lines);
  /// The user's own lines, which stood `indent` columns in and started at `location`.
  void addSource(const std::string &lines, const Location &location = {}, unsigned indent = 0);
  /// What `inside` adds stands one level further in.
  void nest(const std::function<void()> &inside);

  /// The first line is not indented, and the last has no end.
  const std::string &text() const { return all; }

private:
  void addLine(const std::string &line, bool isIndented);

  std::string margin, all;
  bool isEmpty = true;
};

} // namespace loopweave::print
