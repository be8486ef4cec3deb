#include "analysis/model/Strings.h"
#include "tool/Words.h"
#include "tool/explain/Formats.h"
#include "tool/explain/Markup.h"

#include <llvm/Support/FormatVariadic.h>

namespace loopweave {
namespace {

using namespace markup;

/// Marks the lines that `earlier` does not have in the same order.
std::string treeOf(const Explanation::Tree &tree, const Explanation::Tree &earlier) {
  std::string html;
  auto next = earlier.begin();
  for (const Explanation::Node &node : tree) {
    const auto same = std::find_if(next, earlier.end(), [&](const Explanation::Node &old) {
      return old.isLoop == node.isLoop && old.name == node.name && old.marks == node.marks;
    });
    // A match beyond the next statement belongs to another nest.
    const bool isKept = same != earlier.end() && std::all_of(next, same, std::mem_fn(&Explanation::Node::isLoop));
    html += lineOf(splitLines(asText({node})).front(), isKept || !node.isLoop ? "" : "changed");
    if (isKept) next = same + 1;
  }
  return tag("pre", html);
}

std::string stepsOf(const Explanation &explanation) {
  std::string html = figure("As written", treeOf(explanation.before, explanation.before));
  const Explanation::Tree *earlier = &explanation.before;
  for (const auto &[index, step] : llvm::enumerate(explanation.steps)) {
    html +=
        figure(std::to_string(index + 1) + ". " + code(step.directive),
               asText(step.loops) == asText(*earlier) ? group("same", "The same loops. Its effect is in the result.")
                                                      : treeOf(step.loops, *earlier));
    earlier = &step.loops;
  }
  return tag("h3", "Loops after each directive") + group("steps", html);
}

std::string guardOf(const std::vector<std::string> &tests) {
  if (tests.empty()) return tag("h3", "Guard") + tag("p", "None: the new loops always run.");
  std::string rows = tag("tr", tag("th", "The guard fails if") + tag("th", "Test"));
  for (const llvm::StringRef test : tests) {
    const auto [condition, failure] = test.rsplit("  // fails if ");
    rows += tag("tr", tag("td", escape(failure.str())) + tag("td", code(condition.str())));
  }
  return tag("h3", "Guard") + tag("table", rows);
}

std::string buffersOf(const std::vector<Explanation::Buffer> &buffers) {
  if (buffers.empty()) return "";
  std::string rows;
  for (const char *title : {"Array", "Kind", "Before", "After", "Lives for", "Recomputed"}) rows += tag("th", title);
  rows = tag("tr", rows);
  for (const Explanation::Buffer &buffer : buffers)
    rows +=
        tag("tr", tag("td", code(buffer.name)) + tag("td", escape(buffer.kind)) + tag("td", code(buffer.before)) +
                      tag("td", code(buffer.after)) +
                      tag("td", buffer.scope == "region" ? "the region" : "one iteration of " + code(buffer.scope)) +
                      tag("td", buffer.recomputed ? "in part" : "no"));
  return tag("h3", "Buffers") + tag("table", rows) + "\n";
}

std::string sectionOf(const Explanation &explanation) {
  std::string facts;
  if (!explanation.pragmas.empty()) facts += tag("h3", "Chosen by auto") + listing(explanation.pragmas);
  facts += buffersOf(explanation.buffers) + guardOf(explanation.guard);
  if (!explanation.remarks.empty())
    facts +=
        tag("h3", "Remarks") +
        tag("ul", join(explanation.remarks, "", [](const std::string &remark) { return tag("li", escape(remark)); }));
  std::string html =
      explanation.instantiation.empty() ? "" : tag("h2", "The instantiation where " + code(explanation.instantiation));
  html += group("pair facts",
                tag("div", tag("h3", "Result") + treeOf(explanation.after, explanation.after)) + tag("div", facts));
  if (explanation.picture) html += pictureOf(*explanation.picture);
  return explanation.steps.empty() ? html : html + stepsOf(explanation);
}

std::string sectionOf(const SourceFile &file, const Rewrite &rewrite) {
  const Edit &edit = rewrite.replacement;
  const size_t lineStart = llvm::StringRef(file.text).take_front(edit.begin.offset).rfind('\n') + 1;
  const std::string source = file.text.substr(lineStart, edit.begin.offset - lineStart + edit.length);
  std::vector<std::string> output = splitLines(edit.text);
  std::erase_if(output, [](llvm::StringRef line) { return line.ltrim().starts_with("#line "); });
  const std::string pair = figure("Source", listing(splitLines(source))) +
                           figure("Output, without its " + code("#line") + " directives", listing(output));
  return tag("h2", escape(spell(edit.begin))) + group("pair code", pair) +
         join(rewrite.explanations, "", [](const Explanation &explanation) { return sectionOf(explanation); });
}

} // namespace

std::string asHtml(const Project &project) {
  std::string sections;
  std::vector<std::string> names, links;
  for (const SourceFile &file : project.files) {
    const std::string name = llvm::sys::path::filename(file.path).str();
    for (const Rewrite &rewrite : file.rewrites) {
      sections += llvm::formatv("<section id=\"region{0}\">{1}</section>\n", links.size(), sectionOf(file, rewrite));
      links.push_back(llvm::formatv("<a href=\"#region{0}\">{1}:{2}</a>", links.size(), escape(name),
                                    rewrite.replacement.begin.line));
    }
    if (!file.rewrites.empty()) names.push_back(name);
  }
  if (links.size() > 1) sections.insert(0, tag("nav", join(links, "\n")));
  if (names.size() > 3) names = {counted(names.size(), "file")};
  return page(names.empty() ? "No Loopweave pragmas" : "Schedules in " + join(names, ", "), sections);
}

} // namespace loopweave
