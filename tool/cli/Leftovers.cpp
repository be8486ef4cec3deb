#include "tool/cli/Leftovers.h"

#include "analysis/model/Names.h"
#include "analysis/pragma/Spelling.h"
#include "tool/Files.h"
#include "tool/RawTokens.h"
#include "tool/Scan.h"
#include "tool/Words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace loopweave {
namespace {

/// As a string literal. It quotes the pragma, which an output in place has nowhere else.
std::string complaint(llvm::StringRef pragma) {
  std::string words;
  for (const char c : pragma)
    if (const bool isBlank = llvm::StringRef(" \t\r\n\\").contains(c); !isBlank || !words.ends_with(' '))
      words += isBlank ? ' ' : c;
  return stringLiteral("Loopweave has not applied '" + words +
                       "', which its flags left out; rewrite the source again with the macros of this build");
}

/// A continuation for each line end in `text`.
std::string continuations(llvm::StringRef text) {
  std::string lines;
  for (size_t at = 0; (at = text.find('\n', at)) != llvm::StringRef::npos; at++)
    lines += text.take_front(at).ends_with("\r") ? " \\\r\n" : " \\\n";
  return lines;
}

void warn(const Location &place, const std::string &reason) {
  llvm::errs() << spell(place) << ": warning: " << reason << "\n";
}

/// Collects the edits for one text, in order.
struct Replacer {
  const std::string &path, &text;
  std::vector<Edit> edits = {};

  llvm::StringRef between(const RawToken &first, const RawToken &last) const {
    return llvm::StringRef(text).slice(first.offset, last.end());
  }

  void replace(const RawToken &first, const RawToken &last, const std::string &replacement) {
    edits.push_back({locationIn(path, text, first.offset), last.end() - first.offset,
                     replacement + continuations(between(first, last))});
  }

  /// Those that are spelled out on the line.
  void replacePragmas(const std::vector<RawToken> &line) {
    const llvm::StringRef directive = directiveOf(line);
    if (directive == "pragma" && line.size() > 2 && isOurPragma(between(line[2], line.back())))
      replace(line[1], line.back(), "error " + complaint(between(line[2], line.back())));
    // A header's macro may yet serve a source that has not been rewritten.
    if (!directive.empty() && (directive != "define" || !hasSourceExtension(path))) return;
    for (size_t i = 2; i < line.size(); i++) {
      if (line[i - 2].text != "_Pragma" || line[i].text.size() < 2 || !line[i].text.starts_with("\"")) continue;
      const std::string_view pragma = skipBlanks(line[i].text.drop_front().drop_back());
      if (isOurPragma(pragma)) replace(line[i], line[i], stringLiteral("GCC error " + complaint(pragma)));
    }
  }

  void replaceInclude(const std::vector<RawToken> &line, const std::set<std::string> &untaken) {
    const llvm::StringRef header = line.size() > 2 ? between(line[2], line.back()) : "";
    if (untaken.contains(header.drop_back(header.empty() ? 0 : 1).str()))
      replace(line[1], line.back(), "error " + complaint("the pragmas of " + header.str()));
  }

  /// One that starts the line, as a pragma does.
  void replaceMacro(const std::vector<RawToken> &line, const PragmaMacros &macros, bool isConditional) {
    const PragmaMacros::Makes makes =
        line[0].text == "_Pragma" ? PragmaMacros::Makes::Nothing : macros.makesPragma(line);
    if (makes == PragmaMacros::Makes::Perhaps)
      warn(locationIn(path, text, line[0].offset),
           "a build in which this macro makes a pragma will ignore that; rewrite the source with that build's macros");
    if (makes != PragmaMacros::Makes::Surely || !isConditional) return;
    size_t last = 0;
    for (int depth = 0; last + 1 < line.size() && (depth > 0 || (last == 0 && line[1].text == "("));) {
      last++;
      depth += int(line[last].text == "(") - int(line[last].text == ")");
    }
    replace(line[0], line[last],
            "_Pragma(" + stringLiteral("GCC error " + complaint(between(line[0], line[last]))) + ")");
  }
};

std::string applied(const std::vector<Edit> &edits, std::string text) {
  for (const Edit &edit : llvm::reverse(edits)) text.replace(edit.begin.offset, edit.length, edit.text);
  return text;
}

} // namespace

Leftovers::Leftovers(const Project &project) : project(project) {
  for (const std::string &path : project.read) {
    if (!std::filesystem::is_regular_file(path)) continue;
    // A macro whose definition becomes an error needs none where it is used.
    const std::string text = readFile(path);
    Replacer replacer{path, text};
    for (const std::vector<RawToken> &line : linesOf(text)) replacer.replacePragmas(line);
    macros.addDefinitions(texts.emplace_back(applied(replacer.edits, text)));
  }
}

std::vector<Edit> Leftovers::editsFor(const std::string &path, const std::string &text) const {
  Replacer replacer{path, text};
  const auto untaken = project.untakenIncludes.find(path);
  int conditionals = 0;
  for (const std::vector<RawToken> &line : linesOf(text)) {
    const llvm::StringRef directive = directiveOf(line);
    conditionals += int(directive.starts_with("if")) - int(directive == "endif");
    if (directive.empty()) replacer.replaceMacro(line, macros, conditionals > 0);
    if (conditionals > 0 && directive == "include" && untaken != project.untakenIncludes.end())
      replacer.replaceInclude(line, untaken->second);
    replacer.replacePragmas(line);
  }
  return replacer.edits;
}

std::string Leftovers::replace(const std::string &path, std::string text) const {
  const std::vector<Edit> edits = editsFor(path, text);
  return applied(edits, std::move(text));
}

void Leftovers::warnOfEach(const std::string &path, const std::string &text) const {
  for (const Edit &leftover : editsFor(path, text))
    warn(leftover.begin, "a build that takes this branch will ignore this pragma, since one output file cannot hold a "
                         "header; use --out-dir or -i");
}

} // namespace loopweave
