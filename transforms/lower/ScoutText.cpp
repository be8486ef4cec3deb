// Works on the statement's tokens. What is not plainly free to go is kept, and what is kept may use no stale value.
#include "transforms/lower/ScoutText.h"

#include "analysis/model/Strings.h"

#include <regex>
#include <span>

namespace loopweave {
namespace {

constexpr std::string_view FusedUpdate = "LOOPWEAVE_ADD_TO";

/// A word, an operator, a pair of brackets with what is between them, or a site with its own text.
struct Token {
  Piece piece;
  std::vector<Token> inside = {};
  std::string closer = {};

  bool is(std::string_view text) const { return piece.access < 0 && piece.text == text; }
  bool isSite() const { return piece.access >= 0; }
  bool isWord() const {
    return !piece.text.empty() &&
           (std::isalpha(static_cast<unsigned char>(piece.text[0])) != 0 || piece.text[0] == '_');
  }
  bool isNumber() const { return !piece.text.empty() && std::isdigit(static_cast<unsigned char>(piece.text[0])) != 0; }
  bool steps() const { return is("++") || is("--"); }
  bool assigns() const {
    return is("and_eq") || is("or_eq") || is("xor_eq") ||
           (piece.text.ends_with('=') && !is("==") && !is("!=") && !is("<=") && !is(">="));
  }
};
using Tokens = std::span<const Token>;

/// Otherwise its own text is right, and its parts need not be: those of a declaration lack the type.
bool isMadeOfParts(const Piece &piece) {
  return (piece.text.empty() && !piece.parts.empty()) || std::ranges::any_of(piece.parts, [](const Piece &part) {
           return part.access >= 0 || part.dimension >= 0 || isMadeOfParts(part);
         });
}

/// Adds tokens to the innermost of the brackets that are `open`. Fails at text that only the preprocessor understands.
bool lex(const Text &text, std::vector<Token> &open) {
  static const std::regex token(
      R"(\s+|//.*|/\*[\s\S]*?\*/|#\s*(?:line|pragma).*|()"
      R"(\w*"(?:\\.|[^"\\])*"|\w*'(?:\\.|[^'\\])*'|\.?\d(?:[eEpP][-+]|[\w.'])*|[\w$\x80-\xff]+|)"
      R"(<=>|<<=?|>>=?|\+\+|--|->|::|&&|\|\||[-+*/%&|^<>=!]=|\S))");
  for (const Piece &piece : text) {
    if (piece.access >= 0) {
      std::vector<Token> own{{{.text = "", .access = piece.access}}};
      if (!lex({{piece.text, -1, -1, piece.parts, piece.hiddenNames}}, own) || own.size() > 1) return false;
      open.back().inside.push_back(own.front());
    } else if (piece.dimension >= 0) {
      open.back().inside.push_back({{.text = "", .dimension = piece.dimension}});
    } else if (isMadeOfParts(piece)) {
      if (!lex(piece.parts, open)) return false;
    } else {
      for (std::sregex_iterator match(piece.text.begin(), piece.text.end(), token), end; match != end; ++match) {
        Token next{{match->str(1)}};
        // Any other word may be the macro that uses them.
        if (next.isWord() && !next.is("if")) next.piece.hiddenNames = piece.hiddenNames;
        if (next.is("#") || next.is("\\")) return false;
        if (next.is("(") || next.is("[") || next.is("{")) {
          open.push_back(next);
        } else if (next.is(")") || next.is("]") || next.is("}")) {
          if (open.size() < 2) return false;
          Token group = std::move(open.back());
          open.pop_back();
          group.closer = next.piece.text;
          open.back().inside.push_back(std::move(group));
        } else if (!next.is("")) {
          open.back().inside.push_back(next);
        }
      }
    }
  }
  return true;
}

Text operator+(Text text, const Text &more) {
  text.insert(text.end(), more.begin(), more.end());
  return text;
}

Text plain(const std::string &text) { return {{text}}; }

Text branches(const Text &test, const Text &yes, const Text &no) {
  return plain("if (") + test + plain(") { ") + yes + (no.empty() ? no : plain("} else { ") + no) + plain("} ");
}

/// The same for two texts that differ only in braces around their statements.
std::string outline(const Text &text) {
  return join(text, "", [](const Piece &piece) {
    if (piece.dimension >= 0) return "#" + std::to_string(piece.dimension);
    if (piece.access >= 0 && piece.parts.empty()) return "@" + std::to_string(piece.access);
    return piece.text == "{ " || piece.text == "} " ? "" : piece.text + outline(piece.parts);
  });
}

std::size_t find(Tokens tokens, std::string_view text) {
  return std::ranges::find_if(tokens, [&](const Token &token) { return token.is(text); }) - tokens.begin();
}

/// Whether a test holds for a token at any depth.
bool anywhere(Tokens tokens, const std::function<bool(const Token &)> &test) {
  return std::ranges::any_of(tokens, [&](const Token &token) { return test(token) || anywhere(token.inside, test); });
}

/// The first operator that may not be one of this expression, since it may lie in a template's arguments, or is a comma
/// between `?` and `:`.
std::size_t findDoubtful(Tokens tokens) {
  const auto closes = [](const Token &token) { return token.is(">") || token.is(">>"); };
  for (std::size_t at = 0; at < tokens.size(); at++) {
    const Tokens before = tokens.first(at), after = tokens.subspan(at);
    const bool isComma = tokens[at].is(",");
    if (isComma && find(before, "?") < at && find(after, ":") < after.size()) return at;
    if (find(before, "<") == at || !(isComma || tokens[at].is("&&") || tokens[at].is("||") || tokens[at].is("?")))
      continue;
    for (std::size_t end = at; end < tokens.size(); end++)
      if (closes(tokens[end]) && (isComma || (end + 1 < tokens.size() && tokens[end + 1].is("(")))) return at;
  }
  return tokens.size();
}

class Cutter {
public:
  Cutter(const Statement &statement, const SiteRoles &roles) : source(statement), roles(roles) {}

  Scout run() {
    // A local that is given a stale value anywhere is stale everywhere.
    for (std::size_t known = SIZE_MAX; std::exchange(known, staleNames.size()) != staleNames.size();) {
      scout = {source, {}, {}};
      for (Fragment &fragment : scout.statement.inlined) cut(fragment);
      cut(scout.statement.code);
    }
    return scout;
  }

private:
  std::vector<Token> tokensOf(const Text &text) {
    std::vector<Token> open(1);
    if (lex(text, open) && open.size() == 1) return open.front().inside;
    scout.obstacle = -1;
    return {};
  }

  void cut(Fragment &fragment) {
    forEachOperation(fragment.operations, [&](const Operation &each) {
      // The tokens do not show what it changes.
      if (each.kind == Operation::Kind::Call && (each.mayStore || source.callsHarmless)) scout.obstacle = -1;
      if (each.kind == Operation::Kind::Library || each.kind == Operation::Kind::Call) functions.insert(each.name);
    });
    locals = fragment.locals;
    for (const Binding &binding : fragment.bindings) {
      if (binding.isChanged) locals.insert(binding.name);
      const std::vector<Token> tokens = tokensOf(binding.declaration);
      // It stands apart from the conditions under which its name is used.
      if (anywhere(tokens, [&](const Token &token) { return isWatched(token); })) scout.obstacle = -1;
      if (isStale(tokens))
        staleNames.insert(binding.name);
      else
        keep(tokens);
    }
    fragment.text = block(tokensOf(fragment.text));
    fragment.operations.clear();
    fragment.location = {};
  }

  bool isWatched(const Token &token) const { return roles.watched.contains(token.piece.access); }

  bool isStaleName(const Token &token) const {
    return staleNames.contains(token.piece.text) ||
           std::ranges::find_first_of(token.piece.hiddenNames, staleNames) != token.piece.hiddenNames.end();
  }

  bool isStale(Tokens tokens) const {
    return anywhere(tokens,
                    [&](const Token &token) { return roles.stale.contains(token.piece.access) || isStaleName(token); });
  }

  /// A site, whose element is found but not read.
  Text locate(const Token &site) { return {{.text = "", .access = site.piece.access, .parts = keep(site.inside)}}; }

  Text keep(Tokens tokens) {
    Text text;
    for (std::size_t at = 0; at < tokens.size(); at++) {
      const Token &token = tokens[at];
      if (isStaleName(token)) scout.obstacle = scout.obstacle.value_or(staleSource);
      if (!token.isSite()) {
        text.push_back(token.piece);
        text = std::move(text) + keep(token.inside) + plain(token.closer + " ");
        continue;
      }
      // An address may be taken long before a condition decides whether it is followed.
      const bool isAddress =
          at > 0 && tokens[at - 1].is("&") &&
          (at < 2 || !(tokens[at - 2].isSite() || tokens[at - 2].isWord() || tokens[at - 2].is("(")));
      if (roles.stale.contains(token.piece.access) || (isAddress && isWatched(token)))
        scout.obstacle = token.piece.access;
      scout.read.insert(token.piece.access);
      text = std::move(text) + locate(token) + plain(" ");
    }
    return text;
  }

  Text evaluate(Tokens tokens) { return plain("(void)(") + keep(tokens) + plain("); "); }

  /// Whether a local that is given this value is stale.
  bool infects(const Token &name, Tokens value) {
    anywhere(value, [&](const Token &token) {
      if (staleSource < 0 && roles.stale.contains(token.piece.access)) staleSource = token.piece.access;
      return false;
    });
    if (isStale(value)) staleNames.insert(name.piece.text);
    return staleNames.contains(name.piece.text);
  }

  /// What must still run of a condition and of what is left of its two branches.
  Text choice(Tokens test, const Text &yes, const Text &no) {
    return yes.empty() && no.empty() ? discard(test) : branches(keep(test), yes, no);
  }

  /// What must still run of the assignment `whole`.
  Text update(Tokens whole, Tokens target, Tokens value) {
    if (isElement(target)) return discard(value) + discard(target);
    return target.size() == 1 && target[0].isWord() && infects(target[0], value) ? discard(value) : evaluate(whole);
  }

  /// It evaluates each of its arguments, and changes none.
  bool isFunction(const Token &word) const { return functions.contains(word.piece.text); }

  /// The statements that stand for an expression whose value is not needed.
  Text discard(Tokens tokens) {
    const std::size_t doubtful = findDoubtful(tokens);
    if (const std::size_t comma = find(tokens, ","); comma < doubtful)
      return discard(tokens.first(comma)) + discard(tokens.subspan(comma + 1));
    if (tokens.size() == 2 && tokens[0].is(FusedUpdate)) {
      const Tokens all = tokens[1].inside;
      return update(tokens, all.first(find(all, ",")), all.subspan(find(all, ",") + 1));
    }
    const std::size_t question = find(tokens, "?"),
                      equals = std::ranges::find_if(tokens, &Token::assigns) - tokens.begin();
    if (equals < std::min(question, doubtful)) return update(tokens, tokens.first(equals), tokens.subspan(equals + 1));
    if (doubtful < tokens.size()) return evaluate(tokens);
    if (question < tokens.size()) {
      std::size_t colon = question;
      for (int open = 1; open > 0 && ++colon < tokens.size();) open += tokens[colon].is("?") - tokens[colon].is(":");
      if (colon == tokens.size()) return evaluate(tokens);
      return choice(tokens.first(question), discard(tokens.subspan(question + 1, colon - question - 1)),
                    discard(tokens.subspan(colon + 1)));
    }
    if (const std::size_t at = std::min(find(tokens, "||"), find(tokens, "or")); at < tokens.size())
      return choice(tokens.first(at), {}, discard(tokens.subspan(at + 1)));
    if (const std::size_t at = std::min(find(tokens, "&&"), find(tokens, "and")); at < tokens.size())
      return choice(tokens.first(at), discard(tokens.subspan(at + 1)), {});
    return dependsOnMacro(tokens) || changesLocal(tokens) ? evaluate(tokens) : operands(tokens);
  }

  /// Whether what may be a macro stands for an operator, or takes a local that it may change or a watched site that it
  /// need not evaluate.
  bool dependsOnMacro(Tokens tokens) const {
    const auto matters = [&](const Token &token) { return isWatched(token) || locals.contains(token.piece.text); };
    for (std::size_t at = 1; at < tokens.size(); at++) {
      if (!tokens[at - 1].isWord() || isFunction(tokens[at - 1]) || (at >= 2 && tokens[at - 2].is("::"))) continue;
      const Token &next = tokens[at];
      if (next.is("(") ? anywhere(next.inside, matters) : next.isSite() || next.isWord() || next.isNumber())
        return true;
    }
    return false;
  }

  /// A site or a member of one.
  static bool isElement(Tokens tokens) {
    return !tokens.empty() && find(tokens, "->") == tokens.size() &&
           (tokens[0].isSite() || (tokens[0].is("(") && isElement(tokens[0].inside)));
  }

  /// Whether an expression with no assignment or condition at its top may change a local.
  static bool changesLocal(Tokens tokens) {
    for (std::size_t at = 0; at < tokens.size(); at++) {
      const Token &token = tokens[at];
      const bool stepsElement = isElement(tokens.subspan(at + 1)) || (at > 0 && isElement(tokens.subspan(at - 1)));
      if ((token.steps() && !stepsElement) || token.is("{") || token.is(";") || !token.piece.hiddenNames.empty())
        return true;
    }
    return false;
  }

  Text operands(Tokens tokens) {
    Text text;
    for (const Token &token : tokens)
      text = std::move(text) + (isWatched(token) ? plain("(void)&") + locate(token) + plain("; ")
                                : token.isSite() ? operands(token.inside)
                                                 : discard(token.inside));
    return text;
  }

  /// Whether a branch only finds the elements that the last part of its condition has found, as in a minimum.
  bool locatesAgain(Tokens test, const Text &branch) {
    if (find(test, "||") < test.size() || find(test, "or") < test.size() || find(test, "?") < test.size()) return false;
    while (find(test, "&&") < test.size()) test = test.subspan(find(test, "&&") + 1);
    const auto changes = [](const Token &token) { return token.assigns() || token.steps() || token.is(";"); };
    return !branch.empty() && isStale(test) && !anywhere(test, changes) && outline(operands(test)) == outline(branch);
  }

  Text block(Tokens tokens) {
    Text text;
    while (!tokens.empty()) text = std::move(text) + statement(tokens);
    return text;
  }

  static Tokens take(Tokens &tokens, std::size_t count) {
    const Tokens taken = tokens.first(std::min(count, tokens.size()));
    tokens = tokens.subspan(taken.size());
    return taken;
  }

  /// Takes one statement off the front.
  Text statement(Tokens &tokens) {
    if (tokens.empty()) return {};
    const Token &first = tokens[0];
    const auto braced = [](const Text &text) { return plain("{ ") + text + plain("} "); };
    if (first.is("[")) return take(tokens, 1), statement(tokens); // An attribute.
    if (first.is("{")) {
      const Text inside = block(take(tokens, 1)[0].inside);
      return inside.empty() ? inside : braced(inside);
    }
    if (first.is("if") || first.is("for") || first.is("while") || first.is("switch") || first.is("do")) {
      const Tokens head = take(tokens, first.is("do") ? 1 : find(tokens, "(") + 1);
      const Text body = statement(tokens);
      if (first.is("do")) return keep(head) + braced(body) + keep(take(tokens, find(tokens, ";") + 1));
      Text other;
      if (first.is("if") && find(tokens, "else") == 0 && !take(tokens, 1).empty()) other = statement(tokens);
      const Tokens test = head.back().inside;
      if (first.is("if") && other.empty() && locatesAgain(test, body)) return discard(test);
      const bool mayDeclare = std::ranges::any_of(test, &Token::assigns) || find(test, ";") < test.size();
      if (first.is("if") && body.empty() && other.empty() && !mayDeclare) return discard(test);
      return keep(head) + braced(body) + (other.empty() ? other : plain("else ") + braced(other));
    }
    if (first.is("case") || (first.isWord() && tokens.size() > 1 && tokens[1].is(":")))
      return keep(take(tokens, find(tokens, ":") + 1)) + plain("; ");
    const Tokens whole = take(tokens, find(tokens, ";") + 1), own = whole.first(find(whole, ";"));
    if (own.empty()) return {};
    const std::size_t equals = std::ranges::find_if(own, &Token::assigns) - own.begin();
    if (!first.isWord() || first.is(FusedUpdate) || (equals == 1 && own.size() > 1)) return discard(own);
    const Tokens value = own.subspan(std::min(equals + 1, own.size()));
    const auto inType = [](const Token &token) { return token.isWord() || token.is("::"); };
    const bool declaresOne =
        equals > 1 && std::ranges::all_of(own.first(equals), inType) && find(value, ",") == value.size();
    return declaresOne && infects(own[equals - 1], value) ? discard(value) : keep(whole);
  }

  const Statement &source;
  const SiteRoles &roles;
  Scout scout;
  std::set<std::string> functions{"LOOPWEAVE_MUL_ADD", "LOOPWEAVE_ADD_MUL"};
  std::set<std::string> locals, staleNames;
  int staleSource = -1; ///< The first site that made a name stale.
};

} // namespace

Scout scoutOf(const Statement &statement, const SiteRoles &roles) { return Cutter(statement, roles).run(); }

} // namespace loopweave
