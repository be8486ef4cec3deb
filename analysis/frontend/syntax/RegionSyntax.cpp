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

bool isBlamed(const Directive &directive, const Diagnostic &why) {
  const auto isAt = [&](const auto &part) {
    return part.location.file == why.location.file && part.location.offset == why.location.offset;
  };
  return isAt(directive) || std::ranges::any_of(directive.arguments, isAt);
}

bool mayStayAsItIs(const std::vector<const Directive *> &directives) {
  const auto has = [&](auto test) {
    return std::ranges::any_of(directives, [&](const Directive *directive) { return test(*directive); });
  };
  return has([](const Directive &each) { return each.name == "auto"; }) &&
         !has([](const Directive &each) { return each.name != "auto" && !onlyDeclares(each.name); }) &&
         !(has(offloads) && has([](const Directive &each) { return each.name == "resident"; }));
}

bool leavesAllToAuto(const std::vector<const Directive *> &directives) {
  return mayStayAsItIs(directives) &&
         std::ranges::none_of(directives, [](const Directive *directive) { return offloads(*directive); });
}

} // namespace loopweave
