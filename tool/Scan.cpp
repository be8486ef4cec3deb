#include "tool/Scan.h"

#include "analysis/model/Strings.h"
#include "tool/Vocabulary.h"

#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace loopweave {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

/// Drops white space, line continuations, comments and any of `also` from the front.
std::string_view skipSpace(std::string_view text, std::string_view also = "") {
  while (!text.empty()) {
    if (text.starts_with("/*"))
      text.remove_prefix(std::min(text.find("*/", 2), text.size() - 2) + 2);
    else if (contains(" \t\r\n\\"sv, text.front()) || contains(also, text.front()))
      text.remove_prefix(1);
    else
      break;
  }
  return text;
}

bool startsOurPragma(std::string_view text) {
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, isWordCharacter));
  // A directive without `weave` before it draws a warning, but `#pragma unroll` is the compiler's.
  return word == "weave" || (word != "unroll" && std::ranges::count(Vocabulary, word, &Term::name) > 0);
}

/// Calls `visit` with the text before and after each occurrence of a whole word.
template <class Visit> void forEachWord(std::string_view text, std::string_view word, Visit visit) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + word.size())) {
    const std::string_view before = text.substr(0, at), after = text.substr(at + word.size());
    if ((before.empty() || !isWordCharacter(before.back())) && (after.empty() || !isWordCharacter(after.front())))
      visit(before, after);
  }
}

/// Calls `visit` with the operands of each `#name`.
template <class Visit> void forEachDirective(std::string_view text, std::string_view name, Visit visit) {
  forEachWord(text, name, [&](std::string_view before, std::string_view after) {
    before = before.substr(0, before.find_last_not_of(" \t\r\n\\") + 1);
    if (before.ends_with('#') || before.ends_with("*/") || before.ends_with("%:")) visit(skipSpace(after));
  });
}

Scanner::Summary summarize(std::string_view text) {
  Scanner::Summary summary;
  summary.pragma = hasPragma(text);
  forEachWord(text, "_Pragma", [&](std::string_view, std::string_view after) {
    after = skipSpace(after, "(");
    if (after.starts_with('"'))
      summary.pragma |= startsOurPragma(skipSpace(after, "\""));
    else
      summary.pragmaOperator = true;
  });
  for (std::string_view keyword : Keywords) forEachWord(text, keyword, [&](auto, auto) { summary.keyword = true; });
  for (std::string_view name : {"include", "include_next", "import"})
    forEachDirective(text, name, [&](std::string_view operand) {
      if (operand.starts_with('"') || operand.starts_with('<'))
        summary.includes.emplace_back(operand.substr(0, operand.find_first_of("\">\n", 1)));
      else
        summary.computedInclude = true;
    });
  return summary;
}

/// The values of the flags that begin with one of `names`, be they joined to the flag or in the next argument.
std::vector<std::string> valuesOf(const std::vector<std::string> &arguments, const std::vector<std::string> &names) {
  std::vector<std::string> values;
  for (size_t i = 0; i < arguments.size(); i++)
    for (const std::string &name : names) {
      if (!arguments[i].starts_with(name)) continue;
      const size_t next = i + 1 < arguments.size() && arguments[i + 1] == "-Xclang" ? i + 2 : i + 1;
      if (arguments[i] != name)
        values.push_back(arguments[i].substr(name.size() + (arguments[i][name.size()] == '=' ? 1 : 0)));
      else if (next < arguments.size())
        values.push_back(arguments[next]);
    }
  return values;
}

std::vector<std::string> searchPath(const std::vector<std::string> &arguments) {
  std::vector<std::string> folders =
      valuesOf(arguments, {"-I", "-iquote", "-isystem", "-idirafter", "--include-directory"});
  for (const char *name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    const char *value = std::getenv(name);
    std::istringstream list(value ? value : "");
    for (std::string folder; std::getline(list, folder, ':');) folders.push_back(folder);
  }
  folders.emplace_back("/usr/local/include");
  return folders;
}

} // namespace

bool hasSourceExtension(const fs::path &file) {
  return contains(
      std::array{".c"sv, ".cc"sv, ".cp"sv, ".cpp"sv, ".cxx"sv, ".c++"sv, ".C"sv, ".CPP"sv, ".cppm"sv, ".i"sv, ".ii"sv},
      file.extension().string());
}

bool hasPragma(std::string_view text) {
  bool found = false;
  forEachDirective(text, "pragma", [&](std::string_view operands) { found |= startsOurPragma(operands); });
  return found;
}

const std::optional<Scanner::Summary> &Scanner::summaryOf(const fs::path &file) {
  auto [entry, isNew] = summaries.try_emplace(file.string());
  std::error_code ignored;
  if (isNew && fs::is_regular_file(file, ignored)) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    entry->second = summarize(text.view());
  }
  return entry->second;
}

Scanner::Result Scanner::scan(const fs::path &directory, const std::vector<std::string> &arguments,
                              const std::vector<std::string> &sources) {
  const std::vector<std::string> folders = searchPath(arguments);
  Result result;
  Summary all = summarize(join(valuesOf(arguments, {"-D"}), "\n"));
  std::set<fs::path> seen;
  std::vector<fs::path> pending;
  const auto reach = [&](const fs::path &file) {
    if (!result.files.contains(file) && summaryOf(file) && seen.insert(fs::canonical(file)).second) {
      result.files.insert(file);
      pending.push_back(file);
    }
  };
  const auto search = [&](const std::string &name) {
    for (const std::string &folder : folders) reach(directory / folder / name);
  };

  for (const std::string &source : sources) reach(directory / source);
  for (const std::string &name : valuesOf(arguments, {"-include", "--include", "-imacros"})) {
    if (name.ends_with(".pch")) continue;
    reach(directory / name);
    search(name);
  }
  while (!pending.empty()) {
    const fs::path file = std::move(pending.back());
    pending.pop_back();
    const Summary summary = summaryOf(file).value_or(Summary{});
    all.pragma |= summary.pragma;
    all.computedInclude |= summary.computedInclude;
    all.pragmaOperator |= summary.pragmaOperator;
    all.keyword |= summary.keyword;
    for (const std::string &include : summary.includes) {
      if (include.front() == '"') reach(file.parent_path() / include.substr(1));
      search(include.substr(1));
    }
  }
  result.mayHavePragmas = all.pragma || all.computedInclude || (all.pragmaOperator && all.keyword);
  return result;
}

} // namespace loopweave
