#include "analysis/model/Strings.h"
#include "tool/Words.h"
#include "tool/explain/Formats.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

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

std::vector<std::string> linesOf(const std::optional<Explanation::Forecast> &forecast) {
  if (!forecast) return {};
  const auto &[original, scheduled, cores, sizes, reason] = *forecast;
  std::vector<std::string> lines{
      llvm::formatv("{0:f1}x on {1} cores, {2:f1}x on one: {3}", forecast->gain(), cores,
                    scheduled.oneCoreSeconds > 0 ? original.oneCoreSeconds / scheduled.oneCoreSeconds : 1, reason),
      llvm::formatv("{0:f3} ms, was {1:f3} ms", scheduled.seconds * 1e3, original.seconds * 1e3),
      llvm::formatv("{0:f1} MB to and from memory, was {1:f1} MB", scheduled.bytes / 1e6, original.bytes / 1e6),
      llvm::formatv("work over span {0:f0}, was {1:f0}", scheduled.parallelism, original.parallelism)};
  if (!sizes.empty()) lines.push_back("at " + sizes);
  return lines;
}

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
         section("expected", linesOf(explanation.forecast)) + section("remarks", explanation.remarks) +
         dumps(explanation.dumps);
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
