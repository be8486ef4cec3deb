#include "tool/launch/HostPreprocessing.h"

#include "tool/Files.h"
#include "tool/Project.h"
#include "tool/RawTokens.h"
#include "tool/Scan.h"
#include "tool/Words.h"
#include "tool/launch/Preprocessed.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace loopweave {
namespace {

namespace fs = std::filesystem;

constexpr llvm::StringLiteral Marker = "#pragma loopweave_branch ";

/// Whether the line imports a module, as an implementation unit does with its interface.
bool isImport(llvm::ArrayRef<RawToken> line) {
  const bool isExported = line.front().text == "export";
  line = line.drop_front(isExported ? 1 : 0);
  if (line.size() < 3 || line.back().text != ";") return false;
  const char start = line[1].text.front();
  const bool isNamed = llvm::isAlpha(start) || start == '_';
  if (line[0].text == "import") return isNamed || start == '<' || start == '"' || line[1].text == ":";
  return line[0].text == "module" && isNamed && !isExported &&
         llvm::none_of(line, [](const RawToken &token) { return token.text == ":"; });
}

void findConditionals(HostPreprocessing::File &file) {
  std::vector<size_t> open;
  for (const std::vector<RawToken> &line : linesOf(file.text)) {
    const llvm::StringRef name = directiveOf(line);
    if (name.starts_with("if")) {
      open.push_back(file.conditionals.size());
      file.conditionals.emplace_back();
    }
    if (!open.empty() && (name.starts_with("if") || name.starts_with("el"))) {
      file.conditionals[open.back()].branches.push_back({line.front().offset, line.back().end()});
    } else if (!open.empty() && name == "endif") {
      open.pop_back();
    } else if (isImport(line)) {
      (open.empty() ? file.imports : file.conditionals[open.back()].branches.back().imports)
          .push_back(line.front().offset);
    } else if (name.empty() || name == "define" || name == "pragma") {
      for (size_t i = name.empty() ? 0 : 3; i < line.size(); i++)
        if (line[i].text.starts_with("_") && (i < 2 || line[i - 1].text != "(" || line[i - 2].text != "defined"))
          file.reservedNames.emplace_back(line[i].offset, line[i].text.size());
    }
  }
}

/// Fills `[begin, end)` with `replacement` and spaces. Line ends stay, so the replacement has the first line only.
bool overwrite(std::string &text, unsigned begin, unsigned end, const std::string &replacement) {
  if (begin + replacement.size() > std::min<size_t>(end, text.find_first_of("\r\n", begin))) return false;
  for (unsigned at = begin; at < end; at++)
    if (text[at] != '\r' && text[at] != '\n') text[at] = ' ';
  text.replace(begin, replacement.size(), replacement);
  return true;
}

void pin(const HostPreprocessing::File &file, const HostPreprocessing::Conditional &conditional, std::string &text) {
  static const llvm::Regex aboutCompiler("__has_|__clang|__llvm|__GNU[CG]_|__cpp_|__INTEL_|__NVCOMPILER");
  const bool isUniform = std::ranges::all_of(conditional.branches, [&](const HostPreprocessing::Branch &branch) {
    return branch.taken == 0 || branch.taken == conditional.reached;
  });
  for (const HostPreprocessing::Branch &branch : conditional.branches) {
    const llvm::StringRef directive = llvm::StringRef(file.text).slice(branch.begin, branch.end);
    if (directive.drop_front().ltrim().starts_with("else")) continue;
    const std::string keyword = &branch == conditional.branches.data() ? "#if " : "#elif ";
    if (isUniform && overwrite(text, branch.begin, branch.end, keyword + (branch.taken > 0 ? "1" : "0"))) continue;
    if (!aboutCompiler.match(directive)) continue;
    throw Refusal(locationIn(file.path, file.text, branch.begin),
                  "this condition depends on the compiler and changes from one inclusion to the next, so the loops "
                  "cannot be analyzed as that compiler sees them; test the compiler in an '#if' of its own");
  }
}

/// Where the compiler may have looked for a header to which no flag of the command leads. One that is no system header
/// comes from a wrapper such as `mpicc`.
std::set<std::string> foldersBehind(const fs::path &header, bool isSystem) {
  fs::path folder = header.parent_path();
  if (isSystem) return folder.filename() == "include" ? std::set<std::string>{folder} : std::set<std::string>();
  std::set<std::string> folders{folder};
  while (llvm::is_contained(folder = folder.parent_path(), "include")) folders.insert(folder);
  return folders;
}

} // namespace

bool HostPreprocessing::add(const fs::path &file) {
  const std::string path = resolve(file);
  const auto [first, last] = spellings.equal_range(path);
  if (std::any_of(first, last, [&](const auto &entry) { return entry.second == file; })) return false;
  if (first == last) findConditionals(files.emplace_back(File{path, readFile(path)}));
  spellings.emplace(path, file);
  return true;
}

void HostPreprocessing::put(OverlayTree &mirror, const File &file, const std::string &text) const {
  std::string redirected = text;
  const std::vector<RawToken> tokens = tokensOf(text);
  for (size_t i = tokens.size(); i-- > 2;)
    if (tokens[i - 2].startsLine && tokens[i - 2].text == "#" && tokens[i - 1].text == "include" &&
        text[tokens[i].offset + 1] == '/')
      redirected.replace(tokens[i].offset + 1, 1, mirror.map("/"));
  for (auto [entry, last] = spellings.equal_range(file.path); entry != last; ++entry)
    mirror.put(entry->second, redirected);
}

void HostPreprocessing::putMarked(OverlayTree &mirror) const {
  for (const auto &[number, file] : llvm::enumerate(files)) {
    std::multimap<unsigned, std::string> insertions;
    for (const auto &[index, conditional] : llvm::enumerate(file.conditionals)) {
      const std::string marker = "\n" + Marker.str() + std::to_string(number) + " " + std::to_string(index) + " ";
      insertions.emplace(conditional.branches.front().begin, marker + "reached\n");
      for (const auto &[branch, place] : llvm::enumerate(conditional.branches))
        insertions.emplace(place.end, marker + std::to_string(branch) + "\n");
    }
    std::string text = file.text;
    for (const auto &[offset, marker] : llvm::reverse(insertions)) text.insert(offset, marker);
    put(mirror, file, text);
  }
}

void HostPreprocessing::putFinal(OverlayTree &mirror, const std::map<std::string, std::string> &rewritten) const {
  for (const File &file : files) put(mirror, file, rewritten.contains(file.path) ? rewritten.at(file.path) : file.text);
}

bool HostPreprocessing::observe(std::string_view preprocessed, const OverlayTree &mirror) {
  for (File &file : files)
    for (Conditional &conditional : file.conditionals) {
      conditional.reached = 0;
      for (Branch &branch : conditional.branches) branch.taken = 0;
    }
  std::map<std::string, bool> isSystem; // By the name in the output.
  bool inBuiltins = false;
  for (llvm::StringRef line : llvm::split(preprocessed, '\n')) {
    line = line.trim();
    if (line.consume_front(Marker)) {
      size_t number = 0, index = 0, branch = 0;
      if (line.consumeInteger(10, number) || !line.consume_front(" ") || line.consumeInteger(10, index)) continue;
      Conditional &conditional = files.at(number).conditionals.at(index);
      (line.trim().getAsInteger(10, branch) ? conditional.reached : conditional.branches.at(branch).taken)++;
    } else if (const std::optional<LineMarker> marker = lineMarkerOf(line)) {
      inBuiltins = marker->name == "<built-in>";
      if (!marker->name.starts_with('<')) isSystem.try_emplace(marker->name, marker->isSystem);
    } else if (inBuiltins && line.consume_front("#define ")) {
      macros[line.split(' ').first.str()] = line.split(' ').second;
    }
  }

  bool isComplete = true;
  for (const auto &[name, system] : isSystem) {
    const std::string original = mirror.unmap(name);
    if (!fs::is_regular_file(original)) continue;
    if (original == name) {
      systemFolders.merge(foldersBehind(name, system));
    } else if (mirror.holds(name)) {
      names.try_emplace(resolve(original), original);
    } else if (!system || hasPragma(readFile(original))) {
      isComplete &= !add(original);
    }
  }
  return isComplete;
}

std::optional<Location> HostPreprocessing::firstImport() const {
  for (const File &file : files) {
    if (!names.empty() && !names.contains(file.path)) continue;
    std::vector<unsigned> offsets = file.imports;
    for (const Conditional &conditional : file.conditionals)
      for (const Branch &branch : conditional.branches)
        if (branch.taken > 0) llvm::append_range(offsets, branch.imports);
    if (!offsets.empty())
      return locationIn(names.empty() ? file.path : nameOf(file.path), file.text, std::ranges::min(offsets));
  }
  return {};
}

std::map<std::string, std::string> HostPreprocessing::pinnedTexts() const {
  std::map<std::string, std::string> texts;
  for (const File &file : files) {
    std::string text = file.text;
    for (const Conditional &conditional : file.conditionals)
      if (conditional.reached > 0) pin(file, conditional, text);
    for (const auto &[offset, length] : file.reservedNames)
      if (const std::string value = integerMacro(file.text.substr(offset, length)); !value.empty())
        overwrite(text, offset, offset + length, value);
    if (text != file.text) texts[file.path] = std::move(text);
  }
  return texts;
}

std::string HostPreprocessing::integerMacro(const std::string &name) const {
  static const llvm::Regex integer("^(0x)?[0-9a-f]+[UL]*$");
  const std::string value = macro(name);
  return name.starts_with('_') && integer.match(value) ? value : "";
}

std::vector<std::string> HostPreprocessing::pinnedFlags(std::vector<std::string> flags) const {
  for (size_t i = 0; i < flags.size(); i++) {
    const size_t equals = flags[i].find('=');
    if (equals == std::string::npos || !(flags[i].starts_with("-D") || (i > 0 && flags[i - 1] == "-D"))) continue;
    const std::string body = flags[i].substr(equals + 1);
    const std::vector<RawToken> tokens = tokensOf(body);
    for (const RawToken &token : llvm::reverse(tokens))
      if (const std::string value = integerMacro(token.text.str()); !value.empty())
        flags[i].replace(equals + 1 + token.offset, token.text.size(), value);
  }
  return flags;
}

std::vector<std::string> HostPreprocessing::defaults(bool isCxx) const {
  std::vector<std::string> flags{macro("__CHAR_UNSIGNED__").empty() ? "-fsigned-char" : "-funsigned-char"};
  const std::string date = macro(isCxx ? "__cplusplus" : "__STDC_VERSION__");
  static const std::map<std::string, std::string> cxx{
      {"1997", "98"}, {"2011", "11"}, {"2014", "14"}, {"2017", "17"}, {"2020", "20"}},
      c{{"1999", "99"}, {"2011", "11"}, {"2017", "17"}, {"2023", "23"}};
  const auto &standards = isCxx ? cxx : c;
  if (auto standard = standards.find(date.substr(0, 4)); standard != standards.end())
    flags.push_back((isCxx ? "-std=gnu++" : "-std=gnu") + standard->second);
  llvm::append_range(flags, LenientFlags);
  for (const std::string &folder : systemFolders) flags.push_back("-idirafter" + folder);
  return flags;
}

std::string HostPreprocessing::macro(const std::string &name) const {
  return macros.contains(name) ? macros.at(name) : "";
}

std::string HostPreprocessing::nameOf(const std::string &path) const {
  return names.contains(path) ? names.at(path) : "";
}

} // namespace loopweave
