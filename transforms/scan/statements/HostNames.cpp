#include "transforms/scan/statements/HostNames.h"

#include "analysis/model/Names.h"
#include "analysis/model/Quotes.h"
#include "transforms/ir/Visit.h"

namespace loopweave::scan {
namespace {

using namespace ir;

bool inName(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool isReadOnlyNumber(const Region &region, int index) {
  const Variable &variable = region.variables[index];
  return variable.axes.empty() && variable.localDepth < 0 && (variable.isInteger || variable.isFloating) &&
         !isWritten(region, index);
}

/// What the user's text calls a variable: a member needs no `this->` and a global no `::`, unless a local hides it.
std::string writtenName(const Variable &variable) {
  const std::string name = variable.base.substr(variable.base.starts_with("this->") ? 6
                                                : variable.base.starts_with("::")   ? 2
                                                                                    : 0);
  const bool isHidden = variable.axes.empty() && isIdentifier(name) && !contains(variable.names, name);
  return isHidden ? variable.base : name;
}

/// `(p).a` for `p.a`, as a call that has been written out spells it.
std::string withObjectInParentheses(const std::string &member) {
  const std::size_t dot = member.rfind('.'), arrow = member.rfind("->");
  const std::size_t end = dot == std::string::npos ? arrow : arrow == std::string::npos ? dot : std::max(dot, arrow);
  return end == std::string::npos ? member : "(" + member.substr(0, end) + ")" + member.substr(end);
}

/// Applies `edit` to each stretch of the user's text, which is then no longer a copy.
Expr editText(const Expr &text, const std::function<void(std::string &)> &edit) {
  return mapNodes(text, [&](const Expr &node) {
    if (!node.is(Expr::Kind::Text)) return node;
    std::string code = withoutQuotes(node->text);
    std::set<std::string> hidden = node->names;
    for (const std::string &visible : identifiersIn(node->text)) hidden.erase(visible);
    edit(code);
    return userText(code, node->tightness, hidden);
  });
}

/// What follows this code is in no literal and no comment, and is no member.
bool isFollowedByName(const std::string &code) { return identifiersIn(code + " loopweave").contains("loopweave"); }

/// Replaces an expression wherever it stands alone in the user's text. Returns whether it stood anywhere.
bool substitute(Expr &text, const std::string &expression, const std::string &name) {
  bool found = false;
  const Expr edited = editText(text, [&](std::string &code) {
    for (std::size_t at = 0; (at = code.find(expression, at)) != std::string::npos; at++) {
      const std::string before = code.substr(0, at);
      const bool inside = at > 0 && (inName(before.back()) || before.ends_with("::") || !isFollowedByName(before));
      if (inside || inName(code[at + expression.size()])) continue;
      code.replace(at, expression.size(), name);
      found = true;
    }
  });
  if (found) text = edited;
  return found;
}

/// Replaces the expressions by the name of a copy, which is claimed where `copies` lacks one.
template <class Key>
void useCopy(Expr &text, const std::vector<std::string> &expressions, std::map<Key, std::string> &copies,
             const Key &key, const std::string &wanted, std::set<std::string> &taken) {
  const std::string copy = copies.contains(key) ? copies.at(key) : claimName(taken, wanted);
  for (const std::string &expression : expressions)
    if (substitute(text, expression, copy)) copies[key] = copy;
  if (!copies.contains(key)) taken.erase(copy);
}

/// A pointer can then stand in for the vector or span of that name.
bool isOnlySubscripted(const Code &body, const std::string &name) {
  return !anyExpression(body, [&](const Expr &node) {
    std::string code = node->text;
    for (std::size_t at = 0; (at = code.find(name + "[", at)) != std::string::npos; at++) code.insert(at++, "_");
    return identifiersIn(code).contains(name);
  });
}

bool bindsPointer(const Fragment &fragment, const Variable &variable) {
  return std::ranges::any_of(fragment.bindings, [&](const Binding &binding) {
    return std::ranges::any_of(
        binding.declaration, [&](const Piece &piece) { return identifiersIn(piece.text).contains(variable.pointer); });
  });
}

/// The declarations that hide the host's names inside one kernel.
class Shadows {
public:
  Shadows(const ActiveLeaves &active, const Code &body, const Context &at)
      : at(at), kernel(*at.kernel), body(body), used(freeNames(body)) {
    for (const ActiveLeaf &live : active)
      for (int index = 0; index < count(live.leaf->routes); index++)
        if (const Access &access = at.statementOf(live).accesses[index];
            access.site < 0 && access.sharedSite < 0 && live.leaf->routes[index].buffer < 0)
          noteWithoutSite(access, at.statementOf(live));
    for (const int index : swapped) shadowPointer(index, at.region.variables[index].pointer, true);
    for (int index = 0; index < count(at.region.variables); index++) shadow(index);
  }

  std::vector<Definition> definitions;

private:
  [[noreturn]] void refuse(const Variable &variable, const Location &location) const {
    refuseOffload(at.device().plan.directive, "cannot redirect this use of " + variable.name + " to the device",
                  {{location, "copy it to a local variable or pointer before the region, and use that"}});
  }

  void noteWithoutSite(const Access &access, const Statement &statement) {
    const Variable &variable = at.variableOf(access);
    if (variable.changesName && bindsPointer(statement.code, variable)) {
      swapped.insert(access.variable);
      return;
    }
    const bool replaced = kernel.scalars.contains(access.variable) && isReadOnlyNumber(at.region, access.variable);
    const bool named = replaced || used.contains(writtenName(variable));
    const bool isPointer = variable.address == variable.base && variable.layout == Variable::Layout::Flat;
    if (!named || (variable.axes.empty() ? !variable.isLocal && isWritten(at.region, access.variable) : !isPointer))
      refuse(variable, access.location);
    passedOn.insert(access.variable);
  }

  /// A pointer that is only tested, or is never followed, keeps the value that it has on the host.
  void shadowPointer(int index, const std::string &pointer, bool isFollowed) {
    const Section &elements = at.device().spans.at(index).elements;
    const Expr &first = at.device().spans.at(index).first;
    const std::string &stem = at.region.variables[index].name, &size = at.region.target.sizeType;
    const std::string host = claimName(at.globals.taken, stem + "_host"),
                      type = claimName(at.globals.taken, stem + "_pointer");
    kernel.before += declare({type, Definition::Form::Alias, namedType("__typeof__(" + pointer + " + 0)")}) +
                     declare(defineVariable(host, namedType(size),
                                            cast(size, name(pointer)))); // Clang would see through a constant.
    const Expr mapped =
        cast(size, elements.pointer) - unary(Operator::SizeOf, pointee(elements.pointer)) * cast(size, first);
    const Expr value =
        isFollowed ? choose(binary(elements.size, Operator::Greater, 0), mapped, name(host)) : name(host);
    definitions.push_back(defineVariable(pointer, namedType(type), cast(type, parenthesized(value))).maybeUnused());
  }

  void shadow(int index) {
    const Variable &variable = at.region.variables[index];
    const std::string written = writtenName(variable);
    // Its rows have been packed, and nothing on the device stands for the table.
    if (variable.hasRows() && at.device().spans.contains(index)) {
      for (const std::string &name : identifiersIn(written))
        if (used.contains(name)) refuse(variable, variable.location);
      return;
    }
    if (!isIdentifier(written)) {
      // Of a struct that is partly on the device, a kernel that names it would get no more.
      const bool isOutOfReach =
          followsPointer(variable.base) || (variable.address == variable.base && at.device().spans.contains(index));
      for (const std::string &root : identifiersIn(variable.base))
        if (isOutOfReach && variable.base.starts_with(root) && root != "this" && used.contains(root))
          refuse(variable, variable.location);
      return;
    }
    if (!used.contains(written) || std::ranges::count(definitions, written, &Definition::name) > 0) return;
    const bool hasSpan = at.device().spans.contains(index);
    if (variable.axes.empty() && !variable.isLocal &&
        (variable.invariant ? variable.isInteger : passedOn.contains(index))) {
      std::string &copy = kernel.scalars[index];
      if (copy.empty()) copy = claimName(at.globals.taken, variable.name + "_value");
      definitions.push_back(defineConstant(written, namedType(variable.type), name(copy)).maybeUnused());
    } else if (hasSpan && variable.address == variable.base && (passedOn.contains(index) || !variable.knownSize)) {
      shadowPointer(index, written, passedOn.contains(index));
    } else if (hasSpan && variable.address == variable.base && variable.fieldRank > 0) {
      refuse(variable, variable.location); // A helper may read members of its first element, outside the span.
    } else if (hasSpan && variable.address != variable.base && variable.layout == Variable::Layout::Flat &&
               variable.axes.size() == 1 && isOnlySubscripted(body, written)) {
      const DeviceSpan &span = at.device().spans.at(index);
      const Expr start = binary(span.elements.pointer, Operator::Subtract, span.first);
      definitions.push_back(defineVariable(written, namedType(variable.type + " *const"), start).maybeUnused());
    }
  }

  const Context &at;
  Kernel &kernel;
  const Code &body;
  const std::set<std::string> used;
  std::set<int> passedOn; ///< Some access to these has no site, as where a pointer is handed to a function.
  std::set<int> swapped;  ///< A binding picks one of these by its pointer.
};

} // namespace

bool followsPointer(const std::string &text) {
  return text.find("->") != std::string::npos || text.find_first_of("*[") != std::string::npos;
}

Expr withHostValues(const Expr &written, const Fragment &fragment, const Context &at) {
  if (!at.kernel) return written;
  const auto isBound = [&](const std::string &expression) {
    const std::set<std::string> names = identifiersIn(expression);
    return std::ranges::any_of(fragment.bindings,
                               [&](const Binding &binding) { return names.contains(binding.name); }) ||
           fragment.locals.contains(expression.substr(0, expression.find_first_of(".-[")));
  };
  Expr text = written;
  for (const Parameter &each : at.region.parameters)
    if (each.text.ends_with("()") && !isBound(each.text))
      substitute(text, each.text, "((" + each.type.spelling + ")" + each.name + ")");
  for (int index = 0; index < count(at.region.variables); index++) {
    const Variable &variable = at.region.variables[index];
    if (isBound(variable.base)) continue;
    for (const std::string &spelling : {variable.base, writtenName(variable)}) {
      if (isBound(spelling)) continue;
      if (!variable.axes.empty() && variable.address.find(".data()") != std::string::npos) {
        // A span's elements go by its pointer.
        const std::string owner = spelling.ends_with(".data()") ? spelling.substr(0, spelling.rfind('.')) : spelling;
        const std::string size = owner + ".size()";
        substitute(text, owner + ".empty()", "(" + size + " == 0)");
        substitute(text, owner + ".size_bytes()", "(" + size + " * sizeof(" + variable.type + "))");
        substitute(text, "std::size(" + owner + ")", size);
        substitute(text, "std::ssize(" + owner + ")", "((__PTRDIFF_TYPE__)" + size + ")");
        useCopy(text, {size}, at.kernel->sizes, size, variable.name + "_length", at.globals.taken);
        substitute(text, spelling + ".data()", "(&" + spelling + "[0])");
      }
      if (isReadOnlyNumber(at.region, index) && !isIdentifier(spelling))
        useCopy(text, {spelling, withObjectInParentheses(spelling)}, at.kernel->scalars, index,
                variable.name + "_value", at.globals.taken);
    }
  }
  return text;
}

Code withHostNames(const ActiveLeaves &active, const Code &body, const Context &at) {
  const std::vector<Definition> shadows = Shadows(active, body, at).definitions;
  return shadows.empty() ? body : body.scoped().after(shadows);
}

} // namespace loopweave::scan
