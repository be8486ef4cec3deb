#include "tool/lsp/Completion.h"

#include "analysis/model/Strings.h"
#include "analysis/model/Vocabulary.h"
#include "tool/Json.h"

#include <llvm/Support/Regex.h>

namespace loopweave {
namespace {

using Kind = Completion::Kind;

constexpr llvm::StringLiteral WordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool continuesAt(llvm::StringRef text, size_t lineEnd) { return text.take_front(lineEnd).rtrim('\r').ends_with("\\"); }

/// The bounds of the line around `offset`, with its continuations.
std::pair<size_t, size_t> logicalLine(llvm::StringRef text, size_t offset) {
  size_t begin = text.take_front(offset).rfind('\n'), end = text.find('\n', offset);
  while (begin != llvm::StringRef::npos && continuesAt(text, begin)) begin = text.take_front(begin).rfind('\n');
  while (end != llvm::StringRef::npos && continuesAt(text, end)) end = text.find('\n', end + 1);
  return {begin + 1, std::min(end, text.size())};
}

llvm::StringRef blockAround(llvm::StringRef text, size_t offset) {
  size_t begin = offset, end = offset;
  const auto opens = [](char c) { return static_cast<int>(c == '{') - static_cast<int>(c == '}'); };
  for (int depth = 0; begin > 0 && depth < 1;) depth += opens(text[--begin]);
  for (int depth = 0; end < text.size() && depth > -1;) depth += opens(text[end++]);
  return text.slice(begin, end);
}

/// Adds the last group of each match.
void addMatches(std::set<std::string> &names, llvm::StringRef text, const char *pattern) {
  const llvm::Regex regex(pattern, llvm::Regex::Newline);
  for (llvm::SmallVector<llvm::StringRef> groups; regex.match(text, &groups);) {
    names.insert(groups.back().str());
    text = text.substr(static_cast<size_t>(groups.front().end() - text.begin()));
  }
}

std::vector<Completion> directives(bool needsWeave) {
  std::vector<Completion> items;
  if (needsWeave) items.push_back({Kind::Directive, "weave", "weave DIRECTIVE...", "Starts a Loopweave schedule"});
  for (const DirectiveInfo &term : Vocabulary)
    if (!needsWeave || contains(Keywords, term.name))
      items.push_back({Kind::Directive, std::string(term.name), std::string(term.usage), std::string(term.summary)});
  if (!needsWeave)
    items.push_back({Kind::Directive, "as", "as(a, b, ...)", "Names the loops that the directive before it makes"});
  return items;
}

void addScheduledLoops(std::set<std::string> &loops, const Report &report, size_t begin, size_t end) {
  if (report.files.empty()) return;
  for (const Rewrite &rewrite : report.files.front().rewrites) {
    const Edit &edit = rewrite.replacement;
    if (edit.begin.offset > end || edit.begin.offset + edit.length < begin) continue;
    for (const Explanation &explanation : rewrite.explanations)
      for (const Explanation::Node &node :
           explanation.steps.empty() ? explanation.after : explanation.steps.back().loops)
        if (node.isLoop) loops.insert(node.name.substr(node.name.rfind('.') + 1));
  }
}

} // namespace

std::vector<Completion> complete(std::string text, size_t offset,
                                 const std::function<Report(const std::string &)> &analyzeText) {
  for (size_t at = 0; at < text.size(); at++)
    if (endsLine(text, at)) text[at] = '\n';
  const auto [lineBegin, lineEnd] = logicalLine(text, offset);
  const llvm::StringRef line = llvm::StringRef(text).slice(lineBegin, offset);
  llvm::SmallVector<llvm::StringRef> groups;
  if (!llvm::Regex("^[ \t]*#[ \t]*pragma[ \t]+([a-z_]*)(.*)").match(line, &groups)) return {};
  if (groups[2].empty()) return directives(/*needsWeave=*/true);
  if (!contains(Keywords, std::string_view(groups[1]))) return {};
  if (line.count('(') <= line.count(')')) return directives(/*needsWeave=*/false);

  const llvm::StringRef block = blockAround(text, lineBegin);
  std::set<std::string> loops, stages;
  addMatches(loops, block, "for[ \t]*\\(([^;=]*[^[:alnum:]_;=])?([[:alpha:]_][[:alnum:]_]*)[ \t]*[=:{][^:]");
  addMatches(stages, block, "([[:alpha:]_][[:alnum:]_]*)\\[[^;={}]*\\][ \t]*[-+*/|&^]?=[^=]");
  addMatches(stages, block, "^[ \t]*([[:alpha:]_][[:alnum:]_]*)\\([^;={}]*\\)[ \t]*[-+*/|&^]?=[^=]");
  addMatches(stages, block, "[ \t,]stage[ \t]*\\([ \t]*([[:alnum:]_]+)[ \t]*\\)");

  // Blank the directive that is being typed, or the whole line if it is the first.
  const llvm::StringRef before = line.take_front(line.rfind('(')).rtrim().rtrim(WordCharacters);
  const bool isFirst = before.rtrim().ends_with("pragma") || before.rtrim().ends_with("weave");
  std::string repaired = text;
  for (size_t at = isFirst ? lineBegin : lineBegin + before.rtrim(" \t,").size(); at < lineEnd; at++)
    if (repaired[at] != '\n') repaired[at] = ' ';
  const auto blockBegin = static_cast<size_t>(block.data() - text.data());
  addScheduledLoops(loops, analyzeText(repaired), blockBegin, blockBegin + block.size());

  std::vector<Completion> items;
  for (const std::string &loop : loops) items.push_back({Kind::Loop, loop, "loop"});
  if (!line.rtrim(WordCharacters).ends_with("."))
    for (const std::string &stage : stages) items.push_back({Kind::Stage, stage, "stage"});
  return items;
}

} // namespace loopweave
