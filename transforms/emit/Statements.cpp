// Binds the user's counters around their untouched text, and replaces only the accesses whose storage has moved.
#include "transforms/emit/Printer.h"

#include "analysis/dependence/Dataflow.h"
#include "analysis/model/Names.h"
#include "analysis/model/Quotes.h"
#include "transforms/prepare/Pieces.h"

namespace loopweave {

std::vector<std::optional<isl::pw_aff>> Printer::valuesAt(const ActiveLeaf &live, const isl::map &values,
                                                          const PrintContext &place) const {
  const isl::set all = live.points.apply(values);
  std::vector<std::optional<isl::pw_aff>> found;
  for (int position = 0; position < rank(all); position++) {
    std::optional<isl::pw_aff> &value = found.emplace_back(statedValue(all, position));
    if (value) continue;
    const isl::set one = keepDims(all.intersect_params(place.known), position, 1).coalesce();
    value = statedValue(one, 0);
    if (!value && unflatten(one, 0).is_single_valued())
      value = simplify(extend(call(isl_set_dim_min, one, 0), 0), place.known);
  }
  return found;
}

/// Gives a name to a value that the innermost loop does not change, if there is a place for that before the loop.
Expr Printer::beforeLoop(const std::string &name, const Expr &value, const PrintContext &place) const {
  if (!place.beforeLoop || identifiersIn(value.text).contains(place.counter)) return value;
  for (const Definition &known : *place.beforeLoop)
    if (known.text.ends_with(" " + known.name + " = " + value.text + ";"))
      return Expr{known.name, Expr::Primary, value.wide, value.low, value.high};
  return loopNames->define(name, value, *place.beforeLoop);
}

/// An `int` counter is the loop's own plus what the loop does not change, so that compilers see it step evenly.
Expr Printer::counterValue(const isl::pw_aff &value, const IntegerType &type, const PrintContext &place) const {
  const Expr whole = expressions.value(value, place.known);
  if (type.bits != 32 || !type.isSigned)
    return whole.literal.value_or(-1) >= 0 ? whole : Expr{"(" + type.spelling + ")" + whole.at(Expr::Unary)};
  if (!whole.wide || !whole.asInt.empty()) return Expressions::narrow(whole);
  std::vector<std::string> loops{place.counter};
  for (const std::string &name : identifiersIn(whole.text))
    if (!outsideNames.contains(name)) loops.push_back(name);
  for (const std::string &loop : loops) {
    if (!expressions.symbols.contains(loop) || expressions.symbols.at(loop).wide || !involves(value, loop)) continue;
    for (const int sign : {1, -1}) {
      const isl::pw_aff rest = simplify(value.sub(parameter(0, loop).scale(islValue(sign))), place.known);
      if (involves(rest, loop) || !fitsInt(rest, place.known)) continue;
      const Expr wide = expressions.value(rest, place.known);
      Expr start = Expressions::narrow(wide);
      // GCC would move the whole sum into unsigned arithmetic, and then gather the elements one by one.
      if (place.inLanes && loop == place.counter && wide.wide && wide.precedence == Expr::Sum)
        start = beforeLoop(loop + "_base", start, place);
      return {start.at(Expr::Sum) + (sign > 0 ? " + " : " - ") + loop};
    }
  }
  return Expressions::narrow(whole);
}

std::string Printer::realElement(int variable, const std::vector<Expr> &cell) {
  usedVariables.insert(variable);
  return expressions.element(region.variables[variable], cell);
}

std::optional<std::vector<isl::pw_aff>> Printer::cellOf(const ActiveLeaf &live, const Access &access,
                                                        const PrintContext &place) const {
  const isl::map cells = keepOut(access.cells, 0, count(region.variables[access.variable].axes));
  std::vector<isl::pw_aff> cell;
  for (const std::optional<isl::pw_aff> &value :
       valuesAt(live, slice(rank(live.points), 0, rankIn(cells)).apply_range(cells), place)) {
    if (!value) return std::nullopt;
    cell.push_back(*value);
  }
  return cell;
}

std::string Printer::realElement(int variable, const std::vector<isl::pw_aff> &cell, const PrintContext &place) {
  usedVariables.insert(variable);
  const Variable &self = region.variables[variable];
  if (const std::optional<Expr> offset = contiguousOffset(self, cell, place))
    return self.quickBase() + "[" + offset->text + "]";
  std::vector<Expr> texts;
  texts.reserve(cell.size());
  for (const isl::pw_aff &value : cell) texts.push_back(expressions.value(value, place.known));
  return realElement(variable, texts);
}

std::string Printer::realElement(const ActiveLeaf &live, int access, const PrintContext &place) {
  if (place.onDevice) return deviceElement(live, access, place, nullptr);
  const Access &self = statementOf(live).accesses[access];
  return realElement(self.variable, cellOf(live, self, place).value(), place);
}

std::string Printer::storedElement(const ActiveLeaf &live, int access, const PrintContext &place,
                                   const Fragment *fragment) {
  const int buffer = live.leaf->routes[access].buffer;
  return buffer < 0 ? realElement(live, access, place) : bufferElement(live, access, buffer, place, fragment);
}

/// What a site prints as; nothing if it stays as `written`.
std::optional<std::string> Printer::site(const ActiveLeaf &live, const Piece &piece,
                                         const std::optional<std::string> &written, const PrintContext &place,
                                         const Fragment *fragment) {
  const int access = piece.access;
  const Access &self = statementOf(live).accesses[access];
  const Variable &variable = region.variables[self.variable];
  const Route &route = live.leaf->routes[access];
  if (const auto found = place.redirected.find({live.leaf, access}); found != place.redirected.end())
    return found->second;
  if (place.kernel && reducesIntoArray(plan, route))
    return atomicSite(live, access, storedElement(live, access, place, fragment));
  if (!route.accumulators.empty()) return bufferElement(live, access, route.accumulators.back(), place, fragment);

  std::optional<std::string> element;
  if (route.buffer >= 0) {
    const isl::set elsewhere = route.outside && !self.isWrite && !route.fetched
                                   ? live.points.intersect(*route.outside).params()
                                   : isl::set::empty(place.known.space());
    PrintContext inBuffer = place;
    if (!elsewhere.is_disjoint(place.known)) inBuffer.known = place.known.subtract(elsewhere).coalesce();
    if (!inBuffer.known.is_empty()) element = storedElement(live, access, inBuffer, fragment);
    if (!elsewhere.is_disjoint(place.known)) {
      const std::string outside =
          piece.isBound && route.fromStart ? startValues.at(self.variable) : outsideValue(live, access, place);
      element =
          element ? "(" + expressions.test(elsewhere, place.known) + " ? " + outside + " : " + *element + ")" : outside;
    }
  } else if (place.onDevice) {
    element = deviceElement(live, access, place, fragment);
  } else if (!written || (self.loadsAddress && (place.inThreads || place.inLanes))) {
    element = realElement(live, access, place);
  } else if (const auto cell = simplerCell(live, self, *written, place)) {
    element = realElement(self.variable, *cell, place);
  } else {
    usedVariables.insert(self.variable);
  }
  if (route.wraps)
    element = "(*(" + variable.unsignedType + " *)&" + (element ? *element : "(" + written.value() + ")") + ")";
  return element;
}

/// Clang cannot step an `int` subscript that holds a tile's start plus a lane, and tests it for overflow in each row of
/// a register tile. Text that is nothing but the array, counters and sizes loses nothing by being written anew.
bool Printer::stepsBadly(const ActiveLeaf &live, const Variable &variable, const std::string &written,
                         const PrintContext &place) const {
  const std::vector<Counter> &counters = statementOf(live).code.counters;
  return place.inLanes && !openCounters.contains(place.counter) && variable.layout == Variable::Layout::Flat &&
         std::ranges::any_of(live.leaf->loops, [&](int loop) { return plan.loops[loop].unrolled.has_value(); }) &&
         std::ranges::all_of(identifiersIn(written), [&](const std::string &name) {
           return name == variable.base || std::ranges::count(counters, name, &Counter::name) > 0 ||
                  std::ranges::count(region.parameters, name, &Parameter::name) > 0;
         });
}

/// The element that the model names, if it is cheaper here than the user's subscript: a clamp that cannot bind, or a
/// row and column that a flat loop would have to work out.
std::optional<std::vector<isl::pw_aff>> Printer::simplerCell(const ActiveLeaf &live, const Access &access,
                                                             const std::string &written,
                                                             const PrintContext &place) const {
  const Variable &variable = region.variables[access.variable];
  // Under a mask, Clang 22 works out a remainder that all lanes share only if the first lane is on.
  const bool divides = place.inLanes && written.find('%') != std::string::npos;
  const bool costly = divides || access.cells.n_basic_map() > statementOf(live).domain.n_basic_set() ||
                      stepsBadly(live, variable, written, place);
  if (variable.axes.empty() || (!access.certain && !divides) || !statementOf(live).effects.empty() ||
      (!costly && !place.flat))
    return std::nullopt;
  const auto cell = cellOf(live, access, place);
  const auto isSteady = [&](const isl::pw_aff &value) {
    return piecesOf(value).size() == 1 || !involves(value, place.counter);
  };
  return cell && (contiguousOffset(variable, *cell, place) || (costly && std::ranges::all_of(*cell, isSteady)))
             ? cell
             : std::nullopt;
}

std::string Printer::outsideValue(const ActiveLeaf &live, int access, const PrintContext &place) {
  const int variable = statementOf(live).accesses[access].variable;
  if (!live.leaf->routes[access].fromStart) return realElement(live, access, place);
  return "(" + region.variables[variable].type + ")" + startValues.at(variable);
}

std::string Printer::text(const Text &pieces, const ActiveLeaf &live, const Fragment *fragment,
                          const PrintContext &place, std::set<std::string> &hidden, bool &changed) {
  std::string all;
  for (const Piece &piece : pieces) {
    if (piece.dimension >= 0) {
      isl::map instance = slice(rank(live.points), 0, rankIn(live.leaf->counters));
      if (fragment && fragment->instance) instance = instance.apply_range(*fragment->instance);
      all += expressions.value(valuesAt(live, keepOut(instance, piece.dimension, 1), place)[0].value(), place.known)
                 .at(Expr::Primary);
      changed = true;
      continue;
    }
    bool expands = piece.text.empty() && !piece.parts.empty();
    std::set<std::string> inner;
    const std::string parts = text(piece.parts, live, fragment, place, inner, expands);
    std::optional<std::string> own = expands ? parts : piece.printed();
    if (own->empty() && piece.access >= 0) own.reset();
    const std::optional<std::string> moved = piece.access >= 0 ? site(live, piece, own, place, fragment) : std::nullopt;
    changed |= expands || moved;
    replacesText |= moved.has_value();
    const std::string printed = moved ? quoted(NoQuotation, *moved) : own.value();
    all += printed;
    // The lines after a piece stay where they were.
    const auto lost = std::ranges::count(piece.text, '\n') - std::ranges::count(printed, '\n');
    if (lost > 0) all += std::string(lost, '\n') + std::string(fragment ? fragment->indent + 4 : 0, ' ');
    if (moved) continue;
    hidden.merge(inner);
    if (!expands) hidden.insert(piece.hiddenNames.begin(), piece.hiddenNames.end());
  }
  return all;
}

/// Takes out the definitions that can stand before the loop, if a binding is among them. `varying` are the names that
/// the loop declares.
static std::vector<Definition> takeInvariants(std::vector<Definition> &definitions, std::set<std::string> varying,
                                              const Fragment &fragment) {
  std::vector<Definition> taken, kept;
  std::set<std::string> passed; // A definition that moves must not capture these.
  for (const Definition &definition : definitions) {
    std::set<std::string> names = identifiersIn(definition.text);
    names.insert(definition.hiddenNames.begin(), definition.hiddenNames.end());
    const bool stays = definition.isChanged || passed.contains(definition.name) ||
                       std::ranges::find_first_of(names, varying) != names.end();
    (stays ? kept : taken).push_back(definition);
    if (stays) varying.insert(definition.name), passed.merge(names);
  }
  if (std::ranges::find_first_of(taken, fragment.bindings, {}, &Definition::name, &Binding::name) == taken.end())
    return {};
  definitions = kept;
  return taken;
}

Code Printer::fragment(const ActiveLeaf &live, const Fragment &fragment, const PrintContext &place) {
  // Text that a kernel changes is no longer a copy.
  const auto localize = [&](std::string &code) {
    const std::string copy = withoutQuotes(code);
    std::string local = copy;
    localizeSizes(local, fragment, place);
    if (local != copy) code = local;
  };
  bool changed = false;
  hiddenNames.clear();
  std::string source = text(fragment.text, live, &fragment, place, hiddenNames, changed);
  localize(source);
  if (withoutQuotes(source).find_first_not_of(" \t\n;") == std::string::npos) return {};
  Code code;
  code.addSource(source, fragment.location, fragment.indent);
  code.use(hiddenNames);
  code.mayDeclare(fragment.location.line > 0 && std::ranges::count(writtenText(fragment.text), ';') > 1);

  // A name that only `assert` or a branch of `#if` uses may end up unused.
  const std::set<std::string> visible = identifiersIn(source);
  const bool conditional = visible.contains("assert") || visible.contains("endif");
  std::vector<Definition> definitions;
  const auto bind = [&](int counters) {
    for (const Binding &binding : fragment.bindings) {
      if (std::min(binding.countersBefore, count(fragment.counters)) != counters) continue;
      Definition &definition = definitions.emplace_back(Definition{binding.name, ""});
      const std::set<int> before = usedVariables;
      definition.text = text(binding.declaration, live, &fragment, place, definition.hiddenNames, changed);
      localize(definition.text);
      definition.isChanged = binding.isChanged;
      definition.mayGoUnused = conditional;
      usedVariables = before;
    }
  };
  isl::map instance = slice(rank(live.points), 0, rankIn(live.leaf->counters));
  if (fragment.instance) instance = instance.apply_range(*fragment.instance);
  for (int index = 0; index < count(fragment.counters); index++) {
    bind(index);
    const Counter &counter = fragment.counters[index];
    if (openCounters.contains(counter.name) || (fragment.bindings.empty() && !code.uses(counter.name))) continue;
    const isl::pw_aff value =
        valuesAt(live, instance.apply_range(call(isl_map_from_pw_aff, counter.value)), place)[0].value();
    // Clang would round the products of a constant, where it has fused those of the counter.
    const bool isConstant = region.usesFloatingPoint && expressions.value(value, place.known).literal;
    definitions.push_back({counter.name,
                           (isConstant ? "" : "const ") + counter.type.spelling + " " + counter.name + " = " +
                               counterValue(value, counter.type, place).text + ";",
                           {},
                           conditional});
  }
  bind(count(fragment.counters));
  if (place.invariants && !fragment.bindings.empty() && statementOf(live).inlined.empty() &&
      place.invariants->known.is_subset(place.known)) {
    std::set<std::string> varying{place.counter};
    for (const auto &[buffer, view] : place.views) varying.insert(view.name);
    place.invariants->definitions = takeInvariants(definitions, varying, fragment);
  }
  return code.after(definitions);
}

Code Printer::statement(const ActiveLeaf &live, const PrintContext &place) {
  const Statement &self = statementOf(live);
  // Prints something for those of the points that are in `subset`.
  const auto within = [&](const isl::set &subset,
                          const std::function<Code(const ActiveLeaf &, const PrintContext &)> &print) {
    const ActiveLeaf part{live.leaf, live.points.intersect(subset)};
    PrintContext there = place;
    there.known = place.known.intersect(part.points.params()).coalesce();
    return there.known.is_empty()
               ? Code()
               : print(part, there).when(expressions.test(part.points.params(), place.known)).scoped();
  };
  Code before, after;
  if (self.needsStack) indexedOnStack.insert(-1);
  for (int index = 0; index < count(self.accesses); index++) {
    const Route &route = live.leaf->routes[index];
    if (route.buffer < 0 && self.accesses[index].site < 0) usedVariables.insert(self.accesses[index].variable);
    if (route.outside && self.accesses[index].isWrite)
      before.append(within(*route.outside, [&](const ActiveLeaf &part, const PrintContext &there) {
        return Code(storedElement(part, index, there, nullptr) + " = " + outsideValue(part, index, there) + ";");
      }));
    if (route.owner)
      after.append(within(*route.owner, [&](const ActiveLeaf &part, const PrintContext &there) {
        return Code(realElement(part, index, there) + " = " + storedElement(part, index, there, nullptr) + ";");
      }));
  }
  for (const Fragment &inlined : self.inlined)
    before.append(
        within(call(isl_set_add_dims, inlined.when.value(), isl_dim_set, rankOut(live.leaf->counters)),
               [&](const ActiveLeaf &part, const PrintContext &there) { return fragment(part, inlined, there); }));
  Code own = withStreamedStores(live, place, [&](const PrintContext &here) {
    return withAtomicUpdates(live, here, [&] { return fragment(live, self.code, here); });
  });
  own.mayDeclare(std::ranges::any_of(self.declares, [&](int variable) { return !touches(self, variable); }));
  std::vector<Definition> scalars;
  for (const std::string &declaration : self.inlinedDeclarations)
    scalars.push_back(
        {declaration.substr(declaration.rfind(' ') + 1), declaration + (region.target.isCxx ? "{};" : " = {0};")});
  return before.append(after.empty() ? own : own.scoped()).append(after).after(scalars);
}

} // namespace loopweave
