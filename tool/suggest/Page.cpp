#include "analysis/model/Strings.h"
#include "tool/Files.h"
#include "tool/explain/Markup.h"
#include "tool/suggest/Reports.h"

#include <llvm/Support/FormatVariadic.h>

namespace loopweave {
namespace {

using namespace markup;

/// The start of the loops, with the pragma where it would stand.
std::string sourceOf(const Proposition &each) {
  constexpr std::size_t Lines = 30;
  const Opening &opening = each.opening;
  std::string text = readFile(opening.range.begin.file);
  text.resize(std::min(text.size(), text.find('\n', opening.range.begin.offset + opening.range.length)));
  const std::size_t start = llvm::StringRef(text).take_front(opening.anchor.offset).rfind('\n') + 1;
  if (!each.obstacle) text.insert(opening.anchor.offset, insertionFor(each, text).text);
  std::vector<std::string> lines = splitLines(llvm::StringRef(text).substr(start));
  if (lines.size() > Lines) lines.resize(Lines), lines.emplace_back("// ...");
  return listing(lines);
}

std::string detailsOf(const Proposition &each) {
  if (!each.obstacle) {
    const std::string sizes = each.forecast.sizes.empty() ? "" : " at " + code(each.forecast.sizes);
    return tag("p", code("auto") + " chooses " + code(scheduleOf(each))) +
           tag("p", escape(verdictOf({static_cast<const Suggestion &>(each)})) + sizes);
  }
  std::vector<Note> notes = each.obstacle->notes;
  notes.insert(notes.begin(), {each.obstacle->location, each.obstacle->message});
  return tag("ul", join(notes, "", [](const Note &note) {
               return tag("li", (note.location.line != 0 ? code(shortPlace(note.location)) + " " : "") +
                                    escape(note.message));
             }));
}

std::string sectionOf(const std::string &title, const std::vector<Proposition> &entries, std::size_t opened) {
  std::string items;
  for (const auto &[index, each] : llvm::enumerate(entries)) {
    const std::string heading = tag("b", escape(shortPlace(each.opening.range.begin))) + " in " +
                                code(each.opening.function) + ": " + escape(verdictOf(each));
    items +=
        llvm::formatv("<li><details{0}>{1}{2}</details></li>\n", index < opened ? " open" : "", tag("summary", heading),
                      group("pair", tag("div", sourceOf(each)) + tag("div", detailsOf(each))));
  }
  return items.empty() ? "" : tag("section", tag("h2", title) + tag("ol", items));
}

} // namespace

std::string asHtml(const Advice &advice) {
  constexpr std::size_t Best = 5;
  const std::string next = advice.suggestions.empty()
                               ? ""
                               : tag("p", code("loopweave suggest -i") + " inserts the pragmas, and " + code("--auto") +
                                              " builds as if it had. Threads need " + code("-fopenmp") + ".");
  return page("Loops worth scheduling", tag("p", escape(summaryOf(advice))) + next +
                                            sectionOf("Suggestions, best first", advice.suggestions, Best) +
                                            sectionOf("Did not gain", advice.dropped, 0) +
                                            sectionOf("Blocked", advice.blocked, 0));
}

} // namespace loopweave
