#include "tool/Settings.h"

#include "analysis/model/Strings.h"

namespace loopweave {

int choose(const std::string &name, const std::string &value, const std::vector<std::string> &choices) {
  auto found = std::ranges::find(choices, value);
  if (found == choices.end())
    throw UsageError("'" + value + "' is not a value of " + name + "; use one of: " + join(choices, ", "));
  return static_cast<int>(found - choices.begin());
}

void setOption(Options &options, const std::string &name, const std::string &value) {
  if (name == "offload")
    options.offload = static_cast<Options::Offload>(choose(name, value, {"openmp", "openacc"}));
  else if (name == "fallback")
    options.fallback = static_cast<Options::Fallback>(choose(name, value, {"original", "abort", "report"}));
  else if (name == "verify")
    options.verify = value.empty() || choose(name, value, {"0", "1", "false", "true", "off", "on"}) % 2 == 1;
  else
    throw UsageError("unknown option '" + name + "'; the options are offload, fallback and verify");
}

} // namespace loopweave
