// The options that every front door takes, by name.
#pragma once

#include "analysis/model/Options.h"

#include <stdexcept>
#include <string>
#include <vector>

namespace loopweave {

/// The command line is wrong: exit status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The job cannot be done, for a reason that has no place in the source: exit status 1.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Sets `offload`, `fallback`, `dispatch`, `verify`, `auto`, `measure` or `least-gain`. Throws `UsageError`.
void setOption(Options &options, const std::string &name, const std::string &value);

/// The position of `value` among the values that the option `name` takes. Throws `UsageError`.
int choose(const std::string &name, const std::string &value, const std::vector<std::string> &choices);

} // namespace loopweave
