#include "tool/tune/Candidate.h"

#include "analysis/model/Strings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopweave {
namespace {

unsigned lineStart(llvm::StringRef text, unsigned offset) {
  size_t end = text.take_front(offset).rfind('\n');
  while (end != llvm::StringRef::npos && text.take_front(end).rtrim('\r').ends_with("\\"))
    end = text.take_front(end).rfind('\n');
  return static_cast<unsigned>(end + 1);
}

CandidateLine lineAt(llvm::StringRef text, unsigned offset) {
  const unsigned begin = lineStart(text, offset);
  size_t end = text.find('\n', offset);
  while (end != llvm::StringRef::npos && text.take_front(end).rtrim('\r').ends_with("\\"))
    end = text.find('\n', end + 1);
  const llvm::StringRef line = text.slice(begin, end == llvm::StringRef::npos ? end : end + 1);
  return {begin, static_cast<unsigned>(line.size()), line.take_front(line.find_first_not_of(" \t")).str(),
          line.ltrim().starts_with("#") ? parseCalls(line) : std::vector<DirectiveCall>{}};
}

/// The calls for one directive with what the tool chose filled in. `written` if instantiations disagree.
std::vector<DirectiveCall> explicitForm(const Directive &directive, const SiteSummary &survey) {
  std::vector<DirectiveCall> written = parseCalls(directive.spelling());
  std::optional<std::vector<DirectiveCall>> chosen;
  for (const Explanation &explanation : survey.explanations)
    for (const Explanation::Step &step : explanation.steps) {
      if (step.location.offset != directive.location.offset) continue;
      std::vector<DirectiveCall> calls = parseCalls(step.directive);
      if (calls.empty() || calls.front().name != directive.name || (chosen && *chosen != calls)) return written;
      chosen = std::move(calls);
    }
  if (chosen && chosen->front().arguments.size() > directive.arguments.size()) return *chosen;
  for (auto [text, argument] : llvm::zip(written.front().arguments, directive.arguments)) {
    const auto differs = [&](const Directive &other) {
      return other.location.offset == directive.location.offset &&
             std::ranges::any_of(other.arguments, [&](const Argument &a) {
               return a.text == argument.text && a.value != argument.value;
             });
    };
    if (argument.value && std::ranges::none_of(survey.directives, differs)) text = std::to_string(*argument.value);
  }
  return written;
}

} // namespace

std::vector<DirectiveCall> parseCalls(std::string_view text) {
  std::vector<DirectiveCall> calls;
  const auto isWord = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  int depth = 0;
  for (llvm::StringRef rest = text; !rest.empty() && !rest.starts_with("//"); rest = rest.substr(1)) {
    if (rest.starts_with("/*")) {
      rest = rest.substr(rest.find("*/")).substr(1);
    } else if (depth == 0 && isWord(rest.front())) {
      const llvm::StringRef word = rest.take_while(isWord);
      if (word != "pragma" && word != "weave") calls.push_back({word.str()});
      rest = rest.substr(word.size() - 1);
    } else if (!calls.empty() && !llvm::StringRef("\\\r\n").contains(rest.front())) {
      const char c = rest.front();
      depth -= c == ')' ? 1 : 0;
      if ((depth == 0 && c == '(') || (depth == 1 && c == ','))
        calls.back().arguments.emplace_back();
      else if (depth > 0 && !calls.back().arguments.empty())
        calls.back().arguments.back() += c;
      depth += c == '(' ? 1 : 0;
    }
  }
  for (DirectiveCall &call : calls) {
    for (std::string &argument : call.arguments) argument = llvm::StringRef(argument).trim().str();
    std::erase(call.arguments, "");
  }
  return calls;
}

std::string DirectiveCall::spelling() const {
  return arguments.empty() ? name : name + "(" + join(arguments, ", ") + ")";
}

std::string CandidateLine::spelling(const std::string &lineEnd) const {
  constexpr size_t Columns = 100;
  std::string text = "#pragma weave";
  for (const DirectiveCall &call : calls) {
    const size_t used = text.size() - (text.rfind('\n') + 1);
    if (&call != calls.data() && call.name != "as" && used + call.spelling().size() >= Columns)
      text += " \\" + lineEnd + indent + "   ";
    text += " " + call.spelling();
  }
  return text;
}

Candidate merged(Candidate some, const Candidate &others) {
  llvm::append_range(some, others);
  std::ranges::sort(some, {}, &CandidateLine::offset);
  return some;
}

Candidate writtenPragmas(const std::string &text, const SiteSummary &survey) {
  std::map<unsigned, CandidateLine> lines;
  for (const Directive &directive : survey.directives)
    if (CandidateLine line = lineAt(text, directive.location.offset); !line.calls.empty())
      lines.emplace(line.offset, line);
  Candidate candidate;
  for (const auto &[offset, line] : lines) candidate.push_back(line);
  return candidate;
}

Candidate spelledOut(const std::string &text, const SiteSummary &survey) {
  Candidate candidate = writtenPragmas(text, survey);
  for (CandidateLine &line : candidate) {
    std::map<unsigned, std::vector<DirectiveCall>> byOffset;
    for (const Directive &directive : survey.directives)
      if (lineStart(text, directive.location.offset) == line.offset && directive.name != "auto")
        byOffset.try_emplace(directive.location.offset, explicitForm(directive, survey));
    line.calls.clear();
    for (const auto &[offset, calls] : byOffset) llvm::append_range(line.calls, calls);
  }
  const Candidate written = candidate;
  std::set<unsigned> done; // The first instantiation of a template speaks for all.
  for (const Explanation &explanation : survey.explanations) {
    if (!done.insert(explanation.location.offset).second) continue;
    for (const auto &[pragma, place] : llvm::zip(explanation.pragmas, explanation.pragmaLocations)) {
      const CandidateLine below = lineAt(text, place.offset);
      auto own = std::ranges::find_if(candidate, [&](const CandidateLine &line) {
        return line.offset == below.offset || (line.length > 0 && line.offset + line.length == below.offset);
      });
      if (own == candidate.end()) own = candidate.insert(own, {below.offset, 0, below.indent, {}});
      const auto users = std::ranges::find(written, own->offset, &CandidateLine::offset);
      for (const DirectiveCall &call : parseCalls(pragma))
        if (call.name == "as" || users == written.end() || !contains(users->calls, call)) own->calls.push_back(call);
    }
  }
  std::ranges::sort(candidate, {}, &CandidateLine::offset);
  return candidate;
}

std::vector<Candidate> runnersUp(const std::string &text, const SiteSummary &survey) {
  std::vector<Candidate> candidates;
  if (survey.explanations.empty()) return candidates;
  for (const Explanation::Alternative &lines : survey.explanations.front().alternatives) {
    SiteSummary other = survey;
    Explanation &chosen = other.explanations.front();
    chosen.pragmas.clear(), chosen.pragmaLocations.clear();
    for (const auto &[pragma, place] : lines) chosen.pragmas.push_back(pragma), chosen.pragmaLocations.push_back(place);
    candidates.push_back(spelledOut(text, other));
  }
  return candidates;
}

std::string withPragmas(const std::string &text, const Candidate &candidate) {
  const std::string lineEnd = llvm::StringRef(text).detectEOL().str();
  std::string result = text;
  for (const CandidateLine &line : llvm::reverse(candidate)) {
    const llvm::StringRef old = llvm::StringRef(text).substr(line.offset, line.length);
    if (parseCalls(old) == line.calls) continue;
    const llvm::StringRef comment = old.substr(old.find("//")).rtrim();
    const std::string pragma = line.calls.empty() ? "" : line.spelling(lineEnd) + (comment.empty() ? "" : " ");
    result.replace(line.offset, line.length,
                   pragma.empty() && comment.empty() ? "" : line.indent + pragma + comment.str() + lineEnd);
  }
  return result;
}

} // namespace loopweave
