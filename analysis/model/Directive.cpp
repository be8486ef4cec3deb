#include "analysis/model/Directive.h"

#include "analysis/model/Strings.h"

namespace loopweave {

static std::string list(const std::vector<Argument> &arguments) {
  return "(" + join(arguments, ", ", [](const Argument &argument) { return argument.text; }) + ")";
}

std::string Directive::spelling() const {
  return name + (arguments.empty() ? "" : list(arguments)) + (as.empty() ? "" : " as" + list(as));
}

} // namespace loopweave
