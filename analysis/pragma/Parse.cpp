#include "analysis/pragma/Parse.h"

#include "analysis/model/Strings.h"
#include "analysis/model/Vocabulary.h"

#include <llvm/ADT/StringRef.h>

namespace loopweave {
namespace {

/// Tokens `[first, last)`.
struct Run {
  std::size_t first, last;
};

class Parser {
public:
  explicit Parser(std::span<const PragmaToken> tokens) : tokens(tokens) {}

  /// Throws `PragmaError`.
  ParsedPragma parse() {
    parseDirective();
    while (next < tokens.size()) {
      if (is(next, ",")) ++next;
      is(next, "as") ? parseAs() : parseDirective();
    }
    return std::move(parsed);
  }

private:
  std::span<const PragmaToken> tokens;
  std::size_t next = 0;
  ParsedPragma parsed;

  bool is(std::size_t at, std::string_view text) const { return at < tokens.size() && tokens[at].text == text; }
  bool isIdentifier(Run run) const { return run.last == run.first + 1 && tokens[run.first].isWord; }

  bool isName(Run run) const {
    for (std::size_t at = run.first; at < run.last; ++at)
      if ((at - run.first) % 2 == 0 ? !tokens[at].isWord : !is(at, ".") && !is(at, "->")) return false;
    return (run.last - run.first) % 2 == 1;
  }

  Argument argumentOf(Run run) const {
    Argument argument{"", tokens[run.first].location, isName(run)};
    for (std::size_t at = run.first; at < run.last; ++at) {
      if (at > run.first && tokens[at].spaceBefore && !argument.isName) argument.text += ' ';
      argument.text += tokens[at].text;
    }
    return argument;
  }

  [[noreturn]] void unknownDirective() const {
    const std::string &word = tokens[next].text;
    const auto distance = [&](const DirectiveInfo &grammar) {
      return llvm::StringRef(word).edit_distance_insensitive(grammar.name);
    };
    const DirectiveInfo &nearest = *std::ranges::min_element(Vocabulary, {}, distance);
    const std::string message = "unknown directive '" + word + "'";
    if (distance(nearest) > (nearest.name.size() + 2) / 3)
      throw PragmaError{next, message + "; the directives are " + join(directiveNames(), ", ")};
    throw PragmaError{next, message + "; did you mean '" + std::string(nearest.name) + "'?", std::string(nearest.name)};
  }

  /// The token after the bracket that closes the one at `open`.
  std::size_t afterBrackets(std::size_t open) const {
    static constexpr std::string_view Opening = "([{", Closing = ")]}";
    std::string expected;
    for (std::size_t at = open; at < tokens.size(); ++at) {
      if (tokens[at].text.size() != 1) continue;
      const char mark = tokens[at].text[0];
      if (const std::size_t kind = Opening.find(mark); kind != std::string_view::npos) expected += Closing[kind];
      if (Closing.find(mark) == std::string_view::npos) continue;
      if (mark != expected.back()) throw PragmaError{at, std::string("expected '") + expected.back() + "'"};
      expected.pop_back();
      if (expected.empty()) return at + 1;
    }
    throw PragmaError{tokens.size(), std::string("expected '") + expected.back() + "'"};
  }

  /// The token after the one at `at`, or after the brackets that open there.
  std::size_t step(std::size_t at) const {
    return is(at, "(") || is(at, "[") || is(at, "{") ? afterBrackets(at) : at + 1;
  }

  /// As `step`, but template arguments count as brackets too, so that their commas separate nothing.
  std::size_t stepOverTemplate(std::size_t open, std::size_t end) const {
    if (!is(open, "<") || !tokens[open - 1].isWord) return step(open);
    int depth = 0;
    for (std::size_t at = open; at < end; at = step(at)) {
      depth += int(is(at, "<")) - int(is(at, ">")) - 2 * int(is(at, ">>"));
      if (depth <= 0) return at + 1;
    }
    return open + 1;
  }

  std::vector<Run> parseArguments() {
    std::vector<Run> runs;
    if (!is(next, "(")) return runs;
    const std::size_t open = next;
    next = afterBrackets(open);
    const std::size_t close = next - 1;
    if (close == open + 1) return runs;
    for (std::size_t first = open + 1; first <= close; first = runs.back().last + 1) {
      std::size_t last = first;
      while (last < close && !is(last, ",")) last = stepOverTemplate(last, close);
      if (last == first) throw PragmaError{first, "expected an argument"};
      runs.push_back({first, last});
    }
    return runs;
  }

  std::optional<Operand::Kind> tileOperand(const std::vector<Run> &runs, std::size_t index) const {
    if (!isName(runs[index])) return Operand::Kind::Size;
    if (runs.size() % 2 != 0 || index < runs.size() / 2) return {};
    if (isIdentifier(runs[index])) return Operand::Kind::SizeOrLoop;
    // `tile(a.i, a.j)` names two loops, and `tile(i, sizes.rows)` a loop and a member of a constant.
    if (isIdentifier(runs[index - runs.size() / 2])) return Operand::Kind::Size;
    return {};
  }

  std::optional<Operand::Kind> operandAt(Takes takes, const std::vector<Run> &runs, std::size_t index) const {
    if (takes == Takes::Condition) return Operand::Kind::Condition;
    if (takes == Takes::LoopsAndSizes) return tileOperand(runs, index);
    if (takes == Takes::NamesAndSize && index > 0 && index + 1 == runs.size() && !isName(runs[index]))
      return Operand::Kind::Size;
    if (takes == Takes::LoopAndSize && (index == 1 || (runs.size() == 1 && !isName(runs[0]))))
      return Operand::Kind::Size;
    return {};
  }

  void parseDirective() {
    if (next == tokens.size() || !tokens[next].isWord) throw PragmaError{next, "expected a directive"};
    const DirectiveInfo *grammar = directiveNamed(tokens[next].text);
    if (!grammar) unknownDirective();
    const std::size_t start = next++;
    Directive directive{tokens[start].text, {}, {}, tokens[start].location};
    std::vector<Run> runs = parseArguments();
    if (directive.name == "auto" && runs.empty() && is(next, "gpu") && !is(next + 1, "(")) {
      runs.push_back({next, next + 1});
      ++next;
    }

    const std::string usage = "; write " + std::string(grammar->usage);
    if (runs.size() < grammar->least) throw PragmaError{start, directive.name + " needs an argument" + usage};
    if (runs.size() > grammar->most)
      throw PragmaError{runs[grammar->most].first, "too many arguments for " + directive.name + usage};
    for (std::size_t index = 0; index < runs.size(); ++index) {
      const Run run = runs[index];
      const Argument &argument = directive.arguments.emplace_back(argumentOf(run));
      if (const auto kind = operandAt(grammar->takes, runs, index))
        parsed.operands.push_back({*kind, parsed.directives.size(), index, run.first, run.last});
      else if (!argument.isName || (directive.name == "stage" && !isIdentifier(run)))
        throw PragmaError{run.first, directive.name + " needs a name here, not '" + argument.text + "'" + usage};
      else if (directive.name == "auto" && argument.text != "gpu")
        throw PragmaError{run.first, "auto takes no argument but 'gpu'"};
    }
    parsed.directives.push_back(std::move(directive));
  }

  void parseAs() {
    const std::size_t start = next++;
    Directive &directive = parsed.directives.back();
    if (directiveNamed(directive.name)->action != Action::MakesLoops)
      throw PragmaError{start, "'as' names the loops that a directive makes, and " + directive.name + " makes none"};
    if (!directive.as.empty()) throw PragmaError{start, "the loops of " + directive.name + " already have names"};
    for (const Run run : parseArguments()) {
      const Argument name = argumentOf(run);
      if (!isIdentifier(run)) throw PragmaError{run.first, "'as' needs an identifier here, not '" + name.text + "'"};
      if (std::ranges::count(directive.as, name.text, &Argument::text) != 0)
        throw PragmaError{run.first, "'as' gives the name '" + name.text + "' to two loops"};
      directive.as.push_back(name);
    }
    if (directive.as.empty()) throw PragmaError{start, "'as' needs a name for each loop; write as(outer, inner)"};
  }
};

} // namespace

std::variant<ParsedPragma, PragmaError> parsePragma(std::span<const PragmaToken> tokens) {
  try {
    return Parser(tokens).parse();
  } catch (const PragmaError &error) {
    return error;
  }
}

std::vector<std::string_view> directiveNames() {
  std::vector<std::string_view> names(Vocabulary.size());
  std::ranges::transform(Vocabulary, names.begin(), &DirectiveInfo::name);
  return names;
}

} // namespace loopweave
