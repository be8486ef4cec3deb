#include "tool/Settings.h"

#include "analysis/model/Strings.h"

#include <charconv>

namespace loopweave {

int choose(const std::string &name, const std::string &value, const std::vector<std::string> &choices) {
  auto found = std::ranges::find(choices, value);
  if (found == choices.end())
    throw UsageError("'" + value + "' is not a value of " + name + "; use one of: " + join(choices, ", "));
  return static_cast<int>(found - choices.begin());
}

static bool isOn(const std::string &name, const std::string &value) {
  return value.empty() || choose(name, value, {"0", "1", "false", "true", "off", "on"}) % 2 == 1;
}

static double ratioIn(const std::string &name, const std::string &value) {
  double ratio = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), ratio);
  if (error != std::errc() || end != value.data() + value.size() || !(ratio == 0 || ratio >= 1))
    throw UsageError(name + " takes 0 or a number from 1, not '" + value + "'");
  return ratio;
}

void setOption(Options &options, const std::string &name, const std::string &value) {
  if (name == "offload")
    options.offload = static_cast<Options::Offload>(choose(name, value, {"openmp", "openacc"}));
  else if (name == "fallback")
    options.fallback = static_cast<Options::Fallback>(choose(name, value, {"original", "abort", "report"}));
  else if (name == "dispatch")
    options.dispatch = static_cast<Options::Dispatch>(choose(name, value, {"none", "avx2", "avx512"}));
  else if (name == "verify")
    options.verify = isOn(name, value);
  else if (name == "auto")
    options.takesAllLoops = isOn(name, value) || options.measures;
  else if (name == "measure")
    options.takesAllLoops |= options.measures = isOn(name, value);
  else if (name == "least-gain")
    options.leastGain = ratioIn(name, value);
  else
    throw UsageError("unknown option '" + name +
                     "'; the options are offload, fallback, dispatch, verify, auto, measure and least-gain");
  if (options.measures && (options.verify || options.fallback != Options::Fallback::Original))
    throw UsageError("measure goes with neither verify nor fallback");
}

} // namespace loopweave
