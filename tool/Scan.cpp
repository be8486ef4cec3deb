#include "tool/Scan.h"

#include "analysis/model/Strings.h"
#include "analysis/pragma/Spelling.h"

#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

namespace loopweave {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

/// Drops white space, line continuations and comments from the front.
std::string_view skipSpace(std::string_view text) { return skipBlanks(text, "\r\n\\"); }

bool startsOurPragma(std::string_view text) { return Spelling(text).concernsUs(); }

/// Calls `visit` with the text before and after each occurrence of `part`.
template <class Visit> void forEach(std::string_view text, std::string_view part, Visit visit) {
  for (size_t from = 0; const void *hit = memmem(text.data() + from, text.size() - from, part.data(), part.size());) {
    const auto at = static_cast<size_t>(static_cast<const char *>(hit) - text.data());
    from = at + part.size();
    visit(text.substr(0, at), text.substr(from));
  }
}

/// The same for a whole word.
template <class Visit> void forEachWord(std::string_view text, std::string_view word, Visit visit) {
  forEach(text, word, [&](std::string_view before, std::string_view after) {
    if ((before.empty() || !isWordCharacter(before.back())) && firstWord(after).empty()) visit(before, after);
  });
}

std::string_view trimEnd(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

/// Calls `visit` with the name and the operands of each preprocessor directive.
template <class Visit> void forEachDirective(std::string_view text, Visit visit) {
  for (const std::string_view hash : {"#", "%:"})
    forEach(text, hash, [&](std::string_view before, std::string_view after) {
      before = trimEnd(before, " \t\f\v");
      if (!before.empty() && !contains("\r\n"sv, before.back()) && !before.ends_with("*/") && before != "\xEF\xBB\xBF")
        return;
      after = skipSpace(after);
      visit(firstWord(after), skipSpace(after.substr(firstWord(after).size())));
    });
}

Scanner::Summary summarize(std::string_view text) {
  Scanner::Summary summary;
  forEachDirective(text, [&](std::string_view name, std::string_view operands) {
    if (name == "pragma") {
      summary.pragma |= startsOurPragma(operands);
    } else if (name == "define") {
      summary.keyword |= contains(Keywords, firstWord(skipSpace(operands.substr(firstWord(operands).size()))));
    } else if (name == "include" || name == "include_next" || name == "import") {
      if (operands.starts_with('"') || operands.starts_with('<'))
        summary.includes.emplace_back(operands.substr(0, operands.find_first_of("\">\n", 1)));
      else
        summary.computedInclude = true;
    }
  });
  forEachWord(text, "_Pragma", [&](std::string_view, std::string_view after) {
    after = skipBlanks(after, "\r\n(L");
    if (after.starts_with('"'))
      summary.pragma |= startsOurPragma(skipBlanks(after, "\""));
    else
      summary.pragmaOperator = true;
  });
  // To reach `_Pragma`, a keyword must start a macro's argument, a macro's text or a string.
  for (const std::string_view keyword : Keywords)
    forEachWord(text, keyword, [&](std::string_view before, std::string_view) {
      before = trimEnd(before, " \t\r\n\\");
      summary.keyword |= before.ends_with("*/") || (!before.empty() && contains("(,)\"="sv, before.back()));
    });
  // Other spellings are too many to look for, except where a macro's name says that it makes a pragma.
  forEach(text, "PRAGMA", [&](std::string_view, std::string_view after) {
    after = skipBlanks(after.substr(firstWord(after).size()));
    summary.keyword |= after.starts_with('(') && startsOurPragma(skipBlanks(after, "(\""));
  });
  return summary;
}

/// The arguments, with those that are passed on to the preprocessor unwrapped.
std::vector<std::string> unwrapped(const std::vector<std::string> &arguments) {
  std::vector<std::string> words;
  for (const std::string &argument : arguments) {
    if (argument.starts_with("-Wp,")) {
      std::istringstream list(argument.substr("-Wp,"sv.size()));
      for (std::string word; std::getline(list, word, ',');) words.push_back(word);
    } else if (argument != "-Xclang" && argument != "-Xpreprocessor") {
      words.push_back(argument);
    }
  }
  return words;
}

/// The values of the flags that begin with one of `names`, be they joined to the flag or in the next argument.
std::vector<std::string> valuesOf(const std::vector<std::string> &arguments, const std::vector<std::string> &names) {
  std::vector<std::string> values;
  for (size_t i = 0; i < arguments.size(); i++)
    for (const std::string &name : names) {
      if (!arguments[i].starts_with(name)) continue;
      if (arguments[i] != name)
        values.push_back(arguments[i].substr(name.size() + (arguments[i][name.size()] == '=' ? 1 : 0)));
      else if (i + 1 < arguments.size())
        values.push_back(arguments[i + 1]);
    }
  return values;
}

std::vector<std::string> searchPath(const std::vector<std::string> &arguments) {
  std::vector<std::string> folders = valuesOf(arguments, {"-I", "-iquote", "-isystem", "-cxx-isystem", "-idirafter",
                                                          "--include-directory", "--include-directory-after"});
  for (const std::string &prefix : valuesOf(arguments, {"-iprefix"}))
    for (const std::string &folder : valuesOf(arguments, {"-iwithprefix", "-iwithprefixbefore"}))
      folders.push_back(prefix + folder);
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
  constexpr auto Extensions =
      std::to_array<std::string_view>({".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CC", ".CPP", ".CXX", ".C++",
                                       ".cppm", ".ccm", ".cxxm", ".c++m", ".ixx", ".i", ".ii", ".iim"});
  return contains(Extensions, file.extension().string());
}

bool hasHeaderExtension(const fs::path &file) {
  constexpr auto Extensions =
      std::to_array<std::string_view>({".h", ".hh", ".hp", ".hpp", ".hxx", ".h++", ".H", ".HPP", ".tcc"});
  return contains(Extensions, file.extension().string());
}

bool hasDialectExtension(const fs::path &file) {
  constexpr auto Extensions =
      std::to_array<std::string_view>({".cu", ".cui", ".hip", ".hipi", ".m", ".mi", ".mm", ".M", ".mii", ".cl", ".cli",
                                       ".clcpp", ".clii", ".hlsl", ".iih"});
  return contains(Extensions, file.extension().string());
}

bool hasPragma(std::string_view text) {
  bool found = false;
  forEachDirective(text, [&](std::string_view name, std::string_view operands) {
    found |= name == "pragma" && startsOurPragma(operands);
  });
  return found;
}

const std::optional<Scanner::Summary> &Scanner::summaryOf(const fs::path &file) {
  auto [entry, isNew] = summaries.try_emplace(file.string());
  std::error_code ignored;
  if (isNew && fs::is_regular_file(file, ignored)) {
    std::string text(fs::file_size(file), '\0');
    std::ifstream(file, std::ios::binary).read(text.data(), static_cast<std::streamsize>(text.size()));
    entry->second = summarize(text);
  }
  return entry->second;
}

Scanner::Result Scanner::scan(const fs::path &directory, const std::vector<std::string> &command,
                              const std::vector<std::string> &sources) {
  const std::vector<std::string> arguments = unwrapped(command);
  const std::vector<std::string> folders = searchPath(arguments);
  Result result;
  Summary all = summarize(join(valuesOf(arguments, {"-D", "--define-macro"}), "\n"));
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
  for (const std::string &name : valuesOf(arguments, {"-include", "--include", "-imacros", "--imacros"})) {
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

std::set<std::string> Scanner::includesOfUnreadPragmas(const fs::path &directory,
                                                       const std::vector<std::string> &command, const fs::path &file,
                                                       const std::set<std::string> &read) {
  const auto isUnread = [&](const fs::path &header) { return !read.contains(fs::canonical(header)); };
  const auto hasUnreadPragma = [&](const fs::path &header) {
    return summaryOf(header).value_or(Summary{}).pragma && isUnread(header);
  };
  const std::vector<std::string> folders = valuesOf(unwrapped(command), {"-iquote", "-I"});
  std::set<std::string> found;
  for (const std::string &include : summaryOf(file).value_or(Summary{}).includes) {
    std::vector<fs::path> headers;
    if (include.front() == '"') headers.push_back(file.parent_path() / include.substr(1));
    for (const std::string &folder : folders) headers.push_back(directory / folder / include.substr(1));
    std::erase_if(headers, [&](const fs::path &header) { return !summaryOf(header); });
    if (!headers.empty() && std::ranges::all_of(headers, isUnread) &&
        std::ranges::any_of(scan(directory, command, {headers.front()}).files, hasUnreadPragma))
      found.insert(include);
  }
  return found;
}

} // namespace loopweave
