#include "analysis/frontend/syntax/RegionSyntax.h"

#include "analysis/model/Vocabulary.h"

namespace loopweave {

bool offloads(const Directive &directive) {
  return needsOf(directive.name) == Needs::Device || (directive.name == "auto" && !directive.arguments.empty());
}

std::vector<const Directive *> RegionSyntax::directives() const {
  std::vector<const Directive *> all;
  for (const auto &[statement, lines] : pragmas)
    for (const PragmaSyntax &line : lines)
      for (const Directive &directive : line.directives) all.push_back(&directive);
  return all;
}

bool RegionSyntax::mayVectorize() const {
  const auto asks = [](const Directive *directive) {
    return directive->name == "vectorize" || directive->name == "auto";
  };
  return !offloads() && llvm::any_of(directives(), asks);
}

bool RegionSyntax::offloads() const {
  return std::ranges::any_of(directives(), [](const Directive *directive) { return loopweave::offloads(*directive); });
}

bool leavesAllToAuto(std::vector<const Directive *> directives) {
  std::erase_if(directives, [](const Directive *directive) {
    return onlyDeclares(directive->name) && directive->name != "resident";
  });
  return !directives.empty() && std::ranges::all_of(directives, [](const Directive *directive) {
    return directive->name == "auto" && directive->arguments.empty();
  });
}

} // namespace loopweave
