#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"
#include "analysis/pragma/Spelling.h"
#include "transforms/Rewrite.h"
#include "transforms/assemble/Fallback.h"

#include <map>

namespace loopweave {

/// What takes the place of the declarations and releases that have moved, by offset.
static std::map<unsigned, Edit> removals(const std::string &file, const std::vector<Rewrite> &rewrites) {
  std::map<unsigned, Edit> edits;
  std::map<unsigned, std::vector<std::string>> staying;
  for (const Rewrite &rewrite : rewrites)
    for (const Allocation &allocation : rewrite.moved) {
      if (allocation.statement.begin.file != file) continue;
      const unsigned offset = allocation.statement.begin.offset;
      staying.try_emplace(offset, allocation.declarators).first->second[allocation.index] =
          allocation.attempted == 0 ? attemptAbsurd(allocation) : "";
      std::vector<Edit> all = allocation.companions;
      all.push_back(allocation.statement);
      if (allocation.release) all.push_back(*allocation.release);
      for (const Edit &edit : all) edits[edit.begin.offset] = {edit.begin, edit.length, ""};
      if (const int after = allocation.attempted.value_or(0); after > 0)
        edits[all[after - 1].begin.offset].text = attemptAbsurd(allocation);
    }
  for (auto &[offset, declarators] : staying) {
    std::erase(declarators, "");
    edits[offset].text = join(declarators, " ");
  }
  return edits;
}

/// Drops white space and comments from the front.
static std::string_view skipToCode(std::string_view text) {
  while ((text = skipBlanks(text, "\r\n")).starts_with("//"))
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  return text;
}

/// In a module, declarations of ours must follow `module;`. Returns the length of the text up to the end of that, which
/// is 0 if the module lacks it, or nothing if the text is no module.
static std::optional<std::size_t> moduleOpening(std::string_view text) {
  std::string_view rest = skipToCode(text);
  for (const std::string_view word : {"export", "module"}) {
    if (firstWord(rest) == word)
      rest = skipBlanks(rest.substr(word.size()));
    else if (word == "module")
      return {};
  }
  return rest.starts_with(';') ? text.size() - rest.size() + 1 : 0;
}

void Rewrite::renameFile(const std::string &name) {
  replacement.begin.file = name;
  for (Allocation &allocation : moved) {
    allocation.statement.begin.file = name;
    for (Edit &companion : allocation.companions) companion.begin.file = name;
    if (allocation.release) allocation.release->begin.file = name;
  }
}

std::string applyRewrites(const std::string &file, std::string_view text, const std::vector<Rewrite> &rewrites) {
  std::map<unsigned, Edit> edits = removals(file, rewrites);
  for (auto &[offset, edit] : edits) { // The lines after it keep their numbers.
    const auto lost = std::ranges::count(text.substr(offset, edit.length), '\n') - std::ranges::count(edit.text, '\n');
    const auto last = edit.begin.line + std::ranges::count(text.substr(offset, edit.length), '\n');
    edit.text += lost >= 0 ? std::string(lost, '\n') : "\n#line " + std::to_string(last) + "\n";
  }
  std::set<std::string_view> preludes;
  bool changes = false;
  for (const Rewrite &rewrite : rewrites) {
    if (rewrite.replacement.begin.file != file) continue;
    edits[rewrite.replacement.begin.offset] = rewrite.replacement;
    for (const Edit &edit : rewrite.fusions) edits.emplace(edit.begin.offset, edit);
    preludes.insert(rewrite.preludes.begin(), rewrite.preludes.end());
    changes = true;
  }
  if (!changes) return std::string(text);

  const std::size_t firstEnd = text.find('\n');
  const bool windows = firstEnd != std::string_view::npos && firstEnd > 0 && text[firstEnd - 1] == '\r';
  std::string result;
  const auto put = [&](const std::string &lines) {
    for (const char c : lines) {
      if (c == '\n' && windows && !result.ends_with('\r')) result += '\r';
      result += c;
    }
  };
  constexpr std::string_view ByteOrderMark = "\xEF\xBB\xBF";
  std::size_t done = text.starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0;
  result = text.substr(0, done);
  std::string prelude = join(preludes, "");
  if (const auto opening = preludes.empty() ? std::nullopt : moduleOpening(text.substr(done))) {
    result += text.substr(done, *opening);
    done += *opening;
    put(*opening == 0 ? "module;\n" : "\n");
    // GCC takes nothing there but what is included, which these line markers pretend.
    prelude =
        "#ifndef __clang__\n# 1 \"<loopweave>\" 1\n#endif\n" + prelude + "#ifndef __clang__\n# 1 \"\" 2\n#endif\n";
  }
  const auto line = std::ranges::count(text.substr(0, done), '\n') + 1;
  put(prelude + "#line " + std::to_string(line) + " " + stringLiteral(file) + "\n");
  for (const auto &[offset, edit] : edits) {
    if (offset < done) continue; // A declaration between the stages, which its region has dealt with.
    result += text.substr(done, offset - done);
    done = offset + edit.length;
    if (edit.text.empty() && (text.substr(done).starts_with('\n') || text.substr(done).starts_with("\r\n")))
      result.erase(result.find_last_not_of(" \t") + 1);
    put(edit.text);
  }
  return result += text.substr(done);
}

} // namespace loopweave
