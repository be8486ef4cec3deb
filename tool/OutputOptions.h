// The options about a compiler's side outputs that Clang's table of options would misread: those of GCC's that take the
// next word as their value, and those that are passed on to the preprocessor.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace loopweave {

struct OutputOptions {
  explicit OutputOptions(const std::vector<std::string> &words);

  std::vector<std::string> taken;            ///< Those options. Their place on the command line does not matter.
  std::vector<std::string> rest;             ///< All other words.
  std::map<std::string, std::string> values; ///< By the option's name without dashes. `MF` is any dependency file.

  std::string valueOf(const std::string &name) const { return values.contains(name) ? values.at(name) : ""; }

private:
  /// Whether this word for the preprocessor is about dependency files.
  bool takeForwarded(const std::string &word);
  void splitForwarded(const std::string &list);

  std::string awaited; ///< The name of the option whose value is the next word for the preprocessor.
};

} // namespace loopweave
