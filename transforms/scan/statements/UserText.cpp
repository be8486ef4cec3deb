#include "transforms/scan/statements/UserText.h"

#include "transforms/prepare/Pieces.h"
#include "transforms/scan/statements/Counters.h"
#include "transforms/scan/statements/Elements.h"

namespace loopweave::scan {
namespace {

using namespace ir;

/// Clang cannot step an `int` subscript that holds a tile's start plus a lane, and tests it for overflow in each row of
/// a register tile. Text that is nothing but the array, counters and sizes loses nothing by being written anew.
bool stepsBadly(const ActiveAccess &access, const Expr &written, const Context &at) {
  const Variable &variable = at.variableOf(access.in(at));
  const std::vector<Counter> &counters = at.statementOf(access.live).code.counters;
  return at.inLanes && !at.usersCounters.contains(at.counter) && variable.layout == Variable::Layout::Flat &&
         at.isUnder(access.live, &Loop::unrolled) &&
         std::ranges::all_of(namesIn(written), [&](const std::string &each) {
           return each == variable.base || std::ranges::count(counters, each, &Counter::name) > 0 ||
                  std::ranges::count(at.region.parameters, each, &Parameter::name) > 0;
         });
}

/// The element that the model names, if it is cheaper here than the user's subscript: a clamp that cannot bind, or a
/// row and column that a flat loop would have to work out.
std::optional<std::vector<isl::pw_aff>> simplerCell(const ActiveAccess &access, const Expr &written,
                                                    const Context &at) {
  const Statement &statement = at.statementOf(access.live);
  const Access &self = access.in(at);
  const Variable &variable = at.variableOf(self);
  // Under a mask, Clang 22 works out a remainder that all lanes share only if the first lane is on.
  const auto isRemainder = [](const Operation &each) { return each.op == Operator::Remainder; };
  const bool divides = at.inLanes && ((self.cells.wrap().involves_locals() && !statement.domain.involves_locals()) ||
                                      (access.fragment && anyInSite(*access.fragment, access.index, isRemainder)));
  const bool costly =
      divides || self.cells.n_basic_map() > statement.domain.n_basic_set() || stepsBadly(access, written, at);
  if (variable.axes.empty() || (!self.certain && !divides) || !statement.effects.empty() || (!costly && !at.flat))
    return std::nullopt;
  const auto cell = cellOf(access, at);
  const auto isSteady = [&](const isl::pw_aff &value) {
    return piecesOf(value).size() == 1 || !involves(value, at.counter);
  };
  return cell && (contiguousOffset(variable, *cell, at) || (costly && std::ranges::all_of(*cell, isSteady)))
             ? cell
             : std::nullopt;
}

/// The element in its buffer, or at some points the value that the buffer never held.
Expr bufferedValue(const ActiveAccess &access, bool staysLvalue, const Context &at) {
  const Route &route = access.route();
  if (!route.outside || access.in(at).isWrite || route.fetched) return storedElement(access, at);
  const isl::set elsewhere = access.live.points.intersect(*route.outside).params();
  if (elsewhere.is_disjoint(at.known)) return storedElement(access, at);
  const isl::set rest = at.known.subtract(elsewhere).coalesce();
  const Expr element = rest.is_empty() ? Expr() : storedElement(access, at.knowingOnly(rest));
  const Expr outside =
      staysLvalue && route.fromStart ? at.globals.startValues.at(access.in(at).variable) : outsideValue(access, at);
  return element ? parenthesized(choose(at.test(elsewhere), outside, element)) : outside;
}

/// What stands in a site in place of `written`, if anything does.
Expr replacementOf(const ActiveAccess &access, const Expr &written, bool staysLvalue, const Context &at) {
  const Access &self = access.in(at);
  const Route &route = access.route();
  if (self.sharedSite >= 0) return at.onDevice ? pickedElement(access, at) : Expr();
  if (at.kernel && reducesIntoArray(at.plan, route)) return storedElement(access, at);
  if (!route.accumulators.empty()) return bufferElement(access, route.accumulators.back(), at);

  Expr element;
  if (route.buffer >= 0)
    element = bufferedValue(access, staysLvalue, at);
  else if (at.onDevice || !written || (self.loadsAddress && (at.inThreads || at.inLanes)))
    element = realElement(access, at);
  else if (const auto cell = simplerCell(access, written, at))
    element = realElement(self.variable, *cell, at);
  else
    at.globals.usedVariables.insert(self.variable);
  if (!route.wraps || at.variableOf(self).bytes < 4) return element; // A narrow type wraps through its operand.
  const std::string pointer = at.variableOf(self).unsignedType + " *";
  return parenthesized(pointee(cast(pointer, addressOf(element ? element : parenthesized(written)))));
}

void addHiddenNames(const Piece &piece, std::set<std::string> &names) {
  names.insert(piece.hiddenNames.begin(), piece.hiddenNames.end());
  for (const Piece &part : piece.parts) addHiddenNames(part, names);
}

int breaksIn(const Expr &expression) {
  int breaks = static_cast<int>(std::ranges::count(expression->text, '\n'));
  for (const Expr &operand : shownOperands(expression)) breaks += breaksIn(operand);
  return std::max(breaks, expression->breaks.count);
}

class Converter {
public:
  Converter(const ActiveLeaf &live, const Fragment *fragment, const Context &at)
      : live(live), fragment(fragment), at(at) {}

  /// Sets `changed` if the result differs from the text as written.
  Expr convert(const Text &text, bool &changed) const {
    std::vector<Expr> parts;
    for (const Piece &piece : text) parts.push_back(convert(piece, changed));
    return splice(parts);
  }

private:
  Expr convert(const Piece &piece, bool &changed) const {
    if (piece.dimension >= 0) {
      changed = true;
      const Expr value = at.value(at.valueAt(live, keepOut(instanceOf(live, fragment), piece.dimension, 1)));
      return value.precedence() == Precedence::Primary ? value : parenthesized(value);
    }
    const LineBreaks breaks{static_cast<int>(std::ranges::count(piece.text, '\n')),
                            fragment ? fragment->indent + 4 : 0};
    const Expr own = withoutItsSite(piece, breaks, changed);
    if (piece.access < 0) return own;
    const bool isBlank = piece.printed().empty() && piece.parts.empty();
    const Expr site(
        {.kind = Expr::Kind::Element, .operands = {own}, .access = at.idOf(live, piece.access), .breaks = breaks});
    const Expr moved = replacementOf({live, piece.access, fragment}, isBlank ? Expr() : own, piece.isBound, at);
    changed |= bool(moved);
    return moved ? movedTo(site, moved) : site;
  }

  Expr withoutItsSite(const Piece &piece, const LineBreaks &breaks, bool &changed) const {
    bool expands = (piece.text.empty() && !piece.parts.empty()) ||
                   (piece.operandOf >= 0 && live.leaf->routes[piece.operandOf].wraps);
    const Expr parts = convert(piece.parts, expands);
    changed |= expands;
    Expr shown = parts;
    if (!expands) {
      std::set<std::string> hidden;
      addHiddenNames(piece, hidden);
      shown = userText(piece.printed(), Precedence::Primary, hidden);
      // A pass may still move one of the sites.
      if (anyNode(parts,
                  [](const Expr &node) { return node.is(Expr::Kind::Element) || node.is(Expr::Kind::Expansion); }))
        return Expr({.kind = Expr::Kind::Expansion, .operands = {shown, parts}, .breaks = breaks});
    }
    const int lost = piece.access < 0 ? breaks.count - breaksIn(shown) : 0;
    return lost > 0 ? splice({shown, userText(std::string(lost, '\n') + std::string(breaks.indent, ' '))}) : shown;
  }

  const ActiveLeaf &live;
  const Fragment *fragment;
  const Context &at;
};

} // namespace

Expr withSites(const Text &text, const ActiveLeaf &live, const Fragment *fragment, const Context &at) {
  bool changed = false;
  return Converter(live, fragment, at).convert(text, changed);
}

} // namespace loopweave::scan
