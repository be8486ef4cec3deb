#include "transforms/emit/Code.h"

#include "analysis/model/Names.h"
#include "analysis/model/Quotes.h"
#include "analysis/model/Strings.h"

#include <regex>

namespace loopweave {

Code &Code::add(const std::string &line) {
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = line.find('\n', start);
    lines.push_back({0, line.substr(start, end - start), line.starts_with('#') && !line.starts_with("#pragma")});
  }
  names.merge(identifiersIn(line));
  return *this;
}

Code &Code::declare(const std::string &line) {
  declares = true;
  return add(line);
}

Code &Code::addSource(const std::string &text, const Location &location, unsigned indent) {
  names.merge(identifiersIn(text));
  if (location.line > 0) lines.push_back({0, "#line " + std::to_string(location.line), true});
  const bool hasRawString = text.find("R\"") != std::string::npos;
  bool continued = false;
  unsigned number = location.line;
  for (std::size_t start = 0; start < text.size(); number++) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    std::string line = text.substr(start, end - start);
    const bool fixed = continued || (hasRawString && start > 0);
    const std::size_t blank = std::min(line.find_first_not_of(" \t"), line.size());
    const bool isDirective = withoutQuotes(line.substr(blank)).starts_with('#');
    continued = line.ends_with('\\');
    if (!fixed && !isDirective) line.erase(0, start == 0 ? blank : std::min<std::size_t>(blank, indent));
    start = end + 1;
    if (const std::string plain = withoutQuotes(line); !fixed && plain.starts_with("#line ")) {
      const bool known = line == "#line " + std::to_string(number);
      number = static_cast<unsigned>(std::strtoul(plain.c_str() + 6, nullptr, 10)) - 1;
      if (known) continue;
    }
    lines.push_back({0, line, fixed || isDirective, true});
  }
  return *this;
}

Code &Code::append(const Code &more) {
  lines.insert(lines.end(), more.lines.begin(), more.lines.end());
  use(more.names);
  declares |= more.declares;
  return *this;
}

Code &Code::addOpenMP(const std::string &directive) { return add("LOOPWEAVE_PRAGMA(omp " + directive + ")"); }

Code Code::under(const std::string &head) const {
  Code block(head.empty() ? "{" : head + " {");
  for (const Line &line : lines) block.lines.push_back({line.depth + 1, line.text, line.verbatim});
  block.use(names);
  return block.add("}");
}

Code Code::when(const std::string &test, const Code &otherwise) const {
  if (test.empty() || (empty() && otherwise.empty())) return *this;
  if (otherwise.empty() && lines.size() == 1 && !declares && !lines[0].isSource && lines[0].text.ends_with(';') &&
      !lines[0].text.starts_with("if (")) {
    Code line("if (" + test + ") " + lines[0].text);
    line.use(names);
    return line;
  }
  Code both = under("if (" + test + ")");
  if (otherwise.empty()) return both;
  both.lines.pop_back();
  return both.append(otherwise.under("} else"));
}

Code Code::quietly(const std::string &macro) const {
  return empty() ? *this : Code(macro).append(*this).add("LOOPWEAVE_END_QUIET");
}

Code Code::after(const std::vector<Definition> &definitions) const {
  std::set<std::string> needed = names;
  std::vector<const Definition *> kept;
  for (auto definition = definitions.rbegin(); definition != definitions.rend(); ++definition) {
    if (needed.erase(definition->name) == 0) continue;
    kept.insert(kept.begin(), &*definition);
    std::set<std::string> used = identifiersIn(definition->text);
    used.erase(definition->name);
    needed.merge(used);
    needed.insert(definition->hiddenNames.begin(), definition->hiddenNames.end());
  }
  // A name that is declared again hides the first from there on, in a block of its own.
  Code all = *this;
  std::set<std::string> declared;
  for (auto definition = kept.rbegin(); definition != kept.rend(); ++definition) {
    if (!declared.insert((*definition)->name).second) all = all.under(""), declared = {(*definition)->name};
    Code line;
    line.declares = true;
    line.addSource((*definition)->text + ((*definition)->mayGoUnused ? " (void)" + (*definition)->name + ";" : ""), {},
                   0);
    all = line.append(all);
  }
  all.names = needed;
  return all;
}

Code Code::withCountersOutside() const {
  static const std::regex declaring(R"(for \(([\w ]+) (\w+)( = .*))"),
      collapsing(R"(LOOPWEAVE_PRAGMA.omp .*collapse\((\d+)\).*)");
  Code all = *this;
  std::smatch parts;
  for (int head = 0; head < count(all.lines); head++) {
    if (!std::regex_match(all.lines[head].text, parts, declaring)) continue;
    int first = head, loops = 1;
    // The block takes in the loop's pragma.
    for (const char *start : {"#pragma", "LOOPWEAVE_PRAGMA(", "LOOPWEAVE_ACC_PRAGMA(", "LOOPWEAVE_LANES("})
      if (head > 0 && all.lines[head - 1].text.starts_with(start)) first = head - 1;
    if (std::regex_match(all.lines[first].text, parts, collapsing)) loops = std::stoi(parts[1]);
    std::string block = "{";
    for (int line = head; line < head + loops && std::regex_match(all.lines[line].text, parts, declaring); line++) {
      block += " " + parts.str(1) + " " + parts.str(2) + ";";
      all.lines[line].text = "for (" + parts.str(2) + parts.str(3);
    }
    const int depth = all.lines[head].depth;
    const auto isInside = [&](const Line &line) { return line.depth > depth; };
    (all.lines[head].text.ends_with('{') ? *std::find_if_not(all.lines.begin() + head + 1, all.lines.end(), isInside)
                                         : all.lines[head])
        .text += " }";
    all.lines.insert(all.lines.begin() + first, {depth, block});
  }
  return all;
}

int Code::perfectLoops() const {
  int loops = 0;
  while (2 * loops < count(lines) && lines[loops].text.starts_with("for (") &&
         std::all_of(
             lines.begin() + loops + 1, lines.end() - loops - 1, [&](const Line &line) { return line.depth > loops; }))
    loops++;
  return loops;
}

std::string Code::print(const std::string &indent) const {
  std::string text;
  for (const Line &line : lines) {
    if (&line != &lines.front())
      text += "\n" + (line.verbatim || line.text.empty()
                          ? ""
                          : indent + std::string(2 * static_cast<std::size_t>(line.depth), ' '));
    text += line.text;
  }
  return text;
}

} // namespace loopweave
