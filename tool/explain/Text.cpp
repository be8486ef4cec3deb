#include "analysis/model/Strings.h"
#include "tool/Words.h"
#include "tool/explain/Formats.h"

#include <llvm/ADT/StringExtras.h>

namespace loopweave {
namespace {

std::string describe(const Explanation::Buffer &buffer) {
  const std::string scope = buffer.scope == "region" ? "for the region" : "for each iteration of " + buffer.scope;
  return buffer.name + ": " + buffer.kind + (buffer.kind == "scalar" ? "" : " of " + buffer.after) +
         (buffer.before.empty() ? "" : ", was " + buffer.before) + ", " + scope +
         (buffer.recomputed ? ", partly recomputed" : "");
}

template <class Range, class Spell = std::identity>
std::string section(const std::string &title, const Range &items, Spell spellItem = {}) {
  if (items.empty()) return "";
  return "  " + title + ":\n    " + join(items, "\n    ", spellItem) + "\n";
}

std::string dumps(const std::vector<Explanation::Dump> &all) {
  std::string text, last;
  for (const auto &[step, lines] : all)
    text +=
        std::exchange(last, lines) == lines
            ? "  after " + step + ": the same\n"
            : section("after " + step,
                      llvm::to_vector(llvm::map_range(llvm::split(lines, '\n'), std::mem_fn(&llvm::StringRef::str))));
  return text;
}

} // namespace

std::string asText(const Explanation::Tree &tree, const std::string &margin) {
  std::string text;
  for (const Explanation::Node &node : tree) {
    text += margin + std::string(2 * static_cast<size_t>(node.depth), ' ') + (node.isLoop ? "for " : "") + node.name;
    text += node.marks.empty() ? "\n" : " (" + join(node.marks, ", ") + ")\n";
  }
  return text;
}

std::string asText(const Explanation &explanation) {
  std::vector<std::string> pragmas = explanation.pragmas;
  for (auto [pragma, place] : llvm::zip(pragmas, explanation.pragmaLocations))
    pragma += "  // before line " + std::to_string(place.line);
  return spell(explanation.location) + ": region" +
         (explanation.instantiation.empty() ? "" : " in " + explanation.instantiation) + "\n" +
         section("schedule", explanation.steps, [](const Explanation::Step &step) { return step.directive; }) +
         section("chosen by auto", pragmas) + "  loops before:\n" + asText(explanation.before, "    ") +
         "  loops after:\n" + asText(explanation.after, "    ") + section("buffers", explanation.buffers, describe) +
         (explanation.guard.empty() ? "  guard: none\n" : section("guard", explanation.guard)) +
         section("remarks", explanation.remarks) + dumps(explanation.dumps);
}

std::string asText(const Project &project) {
  std::vector<std::string> regions;
  for (const SourceFile &file : project.files)
    for (const Rewrite &rewrite : file.rewrites) {
      if (rewrite.explanations.empty() && !rewrite.isSpentPragma)
        regions.push_back(spell(rewrite.replacement.begin) + ": region in a template that is not instantiated here\n");
      for (const Explanation &explanation : rewrite.explanations) regions.push_back(asText(explanation));
    }
  return regions.empty() ? "no Loopweave pragmas\n" : join(regions, "\n");
}

} // namespace loopweave
