#include "analysis/frontend/walk/algebra/Symbols.h"

#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"
#include "analysis/model/Relations.h"
#include "analysis/model/Strings.h"

#include <sstream>

namespace loopweave::walk {
namespace {

constexpr std::size_t MostAlternatives = 128;

bool isInvariantFunction(const isl::pw_aff &value) {
  return !call(isl_pw_aff_involves_dims, value.get(), isl_dim_in, 0, call(isl_pw_aff_dim, value.get(), isl_dim_in));
}

} // namespace

isl::val leastOf(const IntegerType &type) { return type.isSigned ? islValue(type.bits - 1).pow2().neg() : islValue(0); }
isl::val mostOf(const IntegerType &type) { return islValue(type.bits - (type.isSigned ? 1 : 0)).pow2().sub(1); }

isl::val wrappedInto(const IntegerType &type, std::int64_t number) {
  return islValue(number).sub(leastOf(type)).mod(islValue(type.bits).pow2()).add(leastOf(type));
}

isl::set lift(const isl::set &set, int rank) {
  return call(isl_set_add_dims, set, isl_dim_set, rank - loopweave::rank(set));
}

isl::map lift(const isl::map &relation, int rank) {
  return call(isl_map_add_dims, relation, isl_dim_in, rank - rankIn(relation));
}

bool involvesDimensions(const isl::set &set) {
  return call(isl_set_involves_dims, set.get(), isl_dim_set, 0, rank(set));
}

Polynomial Symbols::add(Atom atom) {
  atoms.push_back(std::move(atom));
  return Polynomial::ofAtom(count(atoms) - 1);
}

Polynomial Symbols::dimension(int position) {
  if (byPosition.emplace(position, count(atoms)).second)
    add({.kind = Atom::Kind::Dimension, .position = position, .exact = true});
  return Polynomial::ofAtom(byPosition[position]);
}

Polynomial Symbols::parameter(const std::string &text, const IntegerType &type, std::set<int> holders, bool plain) {
  if (byText.emplace(text, count(atoms)).second) {
    const Parameter parameter = {plain ? text : freshName(text), plain ? "" : text, type};
    byName[parameter.name] = count(atoms);
    add({.kind = Atom::Kind::Parameter, .parameter = parameter, .invariant = true, .exact = true});
  }
  atoms[byText[text]].holders.merge(holders);
  return Polynomial::ofAtom(byText[text]);
}

Polynomial Symbols::named(const std::string &text, const std::string &hint, const IntegerType &type,
                          std::set<int> holders, Atom::Scan role) {
  if (byText.emplace(text, count(atoms)).second) {
    const Parameter parameter = {freshName(hint), text, type};
    byName[parameter.name] = count(atoms);
    add({.kind = Atom::Kind::Parameter, .parameter = parameter, .scan = role, .invariant = true, .exact = true});
  }
  return parameter(text, type, std::move(holders));
}

isl::set Symbols::unscanned(isl::set set, Atom::Scan role) const {
  for (int i = call(isl_set_dim, set.get(), isl_dim_param) - 1; i >= 0; i--)
    if (atoms[byName.at(isl_set_get_dim_name(set.get(), isl_dim_param, i))].scan >= role)
      set = call(isl_set_project_out, set, isl_dim_param, i, 1);
  return set;
}

bool Symbols::isBoundedByScan(const Polynomial &polynomial) const {
  return std::ranges::any_of(polynomial.atoms(), [&](int atom) {
    const std::optional<isl::map> &values = atoms[atom].range;
    return values && !unscanned(values->range()).space().is_equal(values->range().space());
  });
}

Polynomial Symbols::piecewise(const isl::pw_aff &function) {
  isl::pw_aff value = function.coalesce();
  if (value.isa_aff() && value.as_aff().is_cst()) {
    if (const auto fixed = constantOf(value)) return *fixed;
  }
  const bool invariant = isInvariantFunction(value);
  if (invariant) value = extend(call(isl_pw_aff_project_domain_on_params, value), 0);
  for (int atom = 0; atom < count(atoms); atom++)
    if (atoms[atom].value && call(isl_pw_aff_plain_is_equal, atoms[atom].value->get(), value.get()))
      return Polynomial::ofAtom(atom);
  return add({.kind = Atom::Kind::Piecewise, .value = value, .invariant = invariant, .exact = true});
}

Polynomial Symbols::data(std::optional<isl::map> range) {
  if (range) range = range->coalesce();
  return add({.kind = Atom::Kind::Data, .range = range});
}

Polynomial Symbols::between(const isl::val &least, const isl::val &most) {
  return data(call(isl_map_upper_bound_val, call(isl_map_lower_bound_val, universe(0, 1), isl_dim_out, 0, least),
                   isl_dim_out, 0, most));
}

Polynomial Symbols::choice(const std::vector<Alternative> &alternatives, int rank) {
  const auto all = [&](auto test) { return std::ranges::all_of(alternatives, test); };
  if (all([&](const Alternative &one) { return one.value == alternatives[0].value; })) return alternatives[0].value;
  bool exact = all([&](const Alternative &one) { return isExact(one.value); });
  isl::set covered = universe(rank).complement();
  for (const Alternative &one : alternatives) {
    exact = exact && covered.is_disjoint(one.where);
    covered = covered.unite(one.where);
  }
  const auto isSimple = [&](const Alternative &one) { return isLinear(one.value) && one.value.degree() <= 1; };
  const bool invariant =
      exact && all([&](const Alternative &one) { return isInvariant(one.value) && !involvesDimensions(one.where); });
  Polynomial result;
  if (!all(isSimple) && !invariant) {
    result = add({.kind = Atom::Kind::Choice, .exact = exact});
  } else if (exact) {
    std::optional<isl::pw_aff> value;
    for (const Alternative &one : alternatives) {
      const isl::pw_aff piece = affine(one.value, rank)->intersect_domain(one.where);
      value = value ? value->union_add(piece) : piece;
    }
    result = piecewise(*value);
  } else {
    isl::map values = universe(rank, 1).complement();
    for (const Alternative &one : alternatives)
      values = values.unite(range(one.value, rank).intersect_domain(one.where));
    result = data(values);
  }
  if (const auto atom = result.asAtom(); atom && !invariant) atoms[*atom].alternatives = alternatives;
  return result;
}

std::optional<Polynomial> Symbols::half(const Polynomial &value) {
  if (!isExact(value)) return std::nullopt;
  if (const auto plain = divideExactly(value, 2)) return plain;
  // A power is as odd as its base.
  Polynomial parity;
  for (const auto &[monomial, coefficient] : value.terms) {
    const std::set<int> bases(monomial.begin(), monomial.end());
    parity = parity + Polynomial({bases.begin(), bases.end()}, coefficient);
  }
  if (!divideExactly(parity, 2)) return std::nullopt;
  if (isInvariant(value)) return wideParameter("(" + wideType + ")" + spell(value, "unsigned " + wideType) + " / 2");
  for (int atom = 0; atom < count(atoms); atom++)
    if (atoms[atom].kind == Atom::Kind::Half && atoms[atom].doubled == value) return Polynomial::ofAtom(atom);
  return add({.kind = Atom::Kind::Half, .doubled = value, .exact = true});
}

Polynomial Symbols::twice(const Polynomial &value) const {
  Polynomial sum;
  for (const auto &[monomial, coefficient] : value.terms) {
    const bool isHalf = monomial.size() == 1 && atoms[monomial[0]].kind == Atom::Kind::Half;
    sum = sum + (isHalf ? atoms[monomial[0]].doubled : Polynomial(monomial, 2)) * coefficient;
  }
  sum.overflowed |= value.overflowed;
  return sum;
}

std::optional<Polynomial> Symbols::polynomialOf(const isl::aff &function) {
  if (function.involves_locals() || !call(isl_aff_get_denominator_val, function.get()).is_one()) return std::nullopt;
  Polynomial sum = function.constant_val().num_si();
  for (const isl_dim_type type : {isl_dim_in, isl_dim_param})
    for (int i = 0; i < isl_aff_dim(function.get(), type); i++) {
      const Polynomial atom = type == isl_dim_in
                                  ? dimension(i)
                                  : Polynomial::ofAtom(byName.at(isl_aff_get_dim_name(function.get(), type, i)));
      sum = sum + atom * call(isl_aff_get_coefficient_val, function.get(), type, i).num_si();
    }
  return sum;
}

Polynomial Symbols::unfolded(const Polynomial &value, const isl::set &where) {
  std::map<int, Polynomial> plain;
  for (const int atom : value.atoms()) {
    if (!atoms[atom].value || rank(atoms[atom].value->domain()) > rank(where)) continue;
    const isl::pw_aff function = extend(*atoms[atom].value, rank(where));
    function.foreach_piece([&](const isl::set &, const isl::multi_aff &piece) {
      const auto same = where.is_subset(function.eq_set(piece.at(0))) ? polynomialOf(piece.at(0)) : std::nullopt;
      if (same) plain.emplace(atom, *same);
    });
  }
  return value.substitute(plain);
}

std::map<Monomial, Polynomial> Symbols::factorsOf(const Polynomial &value) const {
  std::map<Monomial, Polynomial> factors;
  for (const auto &[varying, invariant] : coefficients(value))
    for (const auto &[monomial, coefficient] : invariant.terms)
      factors[monomial] = factors[monomial] + Polynomial(varying, coefficient);
  return factors;
}

std::optional<std::pair<Polynomial, Polynomial>> Symbols::extremes(const Polynomial &value, const isl::set &where) {
  if (value.overflowed) return std::nullopt;
  Polynomial least, greatest;
  for (const auto &[monomial, factor] : factorsOf(value)) {
    const isl::set values = range(factor, rank(where)).intersect_domain(where).range();
    if (values.is_empty() || !call(isl_set_is_bounded, values.get())) return std::nullopt;
    const auto end = [&](const isl::pw_multi_aff &value) {
      return unfolded(piecewise(extend(value.at(0), 0)), call(isl_set_from_params, values.params()));
    };
    const Polynomial scale(monomial, 1), low = end(values.lexmin_pw_multi_aff()),
                                         high = end(values.lexmax_pw_multi_aff());
    const bool keepsOrder = low == high || failures({scale, where, islValue(0), {}}, where).is_empty();
    const auto term = [&](const Polynomial &ifPositive, const Polynomial &ifNegative) {
      if (keepsOrder) return scale * ifPositive;
      return scale * wideParameter("(" + spell(linearized(scale)) + " < 0 ? " + spell(ifNegative) + " : " +
                                   spell(ifPositive) + ")");
    };
    least = least + term(low, high);
    greatest = greatest + term(high, low);
  }
  return std::pair(least, greatest);
}

bool Symbols::reachesExtremes(const Polynomial &value, const isl::set &where) {
  std::optional<isl::map> factors;
  std::optional<isl::set> lows, highs;
  const auto extend = [](std::optional<isl::set> &corners, const isl::set &ends) {
    corners = corners ? call(isl_set_flat_product, *corners, ends) : ends;
  };
  for (const auto &[monomial, factor] : factorsOf(value)) {
    const isl::map own = range(factor, rank(where)).intersect_domain(where);
    factors = factors ? call(isl_map_flat_range_product, *factors, own) : own;
    const isl::set low = own.range().lexmin(), high = own.range().lexmax();
    const bool keepsOrder = failures({Polynomial(monomial, 1), where, islValue(0), {}}, where).is_empty();
    extend(lows, keepsOrder ? low : low.unite(high));
    extend(highs, keepsOrder ? high : low.unite(high));
  }
  return !factors || possible(lows->unite(*highs)).is_subset(factors->range());
}

Polynomial Symbols::combine(const Polynomial &left, const Polynomial &right, int rank, const Operation &operation) {
  const auto first = affine(left, rank), second = affine(right, rank);
  if (first && second) return piecewise(operation(*first, *second));
  // { [instance, left, right] -> [result] }
  const int wider = rank + 2;
  const isl::pw_aff result = operation(first ? extend(*first, wider) : loopweave::dimension(wider, rank),
                                       second ? extend(*second, wider) : loopweave::dimension(wider, rank + 1));
  const isl::set operands = call(isl_map_flat_range_product, range(left, rank), range(right, rank)).wrap().flatten();
  return data(
      call(isl_map_project_out, call(isl_map_from_pw_aff, result).intersect_domain(operands), isl_dim_in, rank, 2));
}

bool Symbols::isInvariant(const Polynomial &polynomial) const {
  return !polynomial.overflowed &&
         std::ranges::all_of(polynomial.atoms(), [&](int atom) { return atoms[atom].invariant; });
}

bool Symbols::isExact(const Polynomial &polynomial) const {
  return !polynomial.overflowed && std::ranges::all_of(polynomial.atoms(), [&](int atom) { return atoms[atom].exact; });
}

bool Symbols::isLinear(const Polynomial &polynomial) const {
  return !polynomial.overflowed && std::ranges::all_of(coefficients(polynomial), [&](const auto &term) {
    const Monomial &varying = term.first;
    return varying.empty() ||
           (varying.size() == 1 && term.second.constant() && atoms[varying[0]].kind != Atom::Kind::Choice &&
            atoms[varying[0]].kind != Atom::Kind::Half);
  });
}

std::map<Monomial, Polynomial> Symbols::coefficients(const Polynomial &polynomial) const {
  std::map<Monomial, Polynomial> result;
  for (const auto &[monomial, coefficient] : polynomial.terms) {
    Monomial varying, invariant;
    for (const int atom : monomial) (atoms[atom].invariant ? invariant : varying).push_back(atom);
    result[varying] = result[varying] + Polynomial(invariant, coefficient);
  }
  return result;
}

Polynomial Symbols::productParameter(const Monomial &factors) {
  // Unsigned arithmetic cannot overflow, even for sizes at which the original never multiplies.
  const Polynomial product = wideParameter(spell(Polynomial(factors, 1), "unsigned " + wideType));
  std::vector<std::string> names;
  for (const int factor : factors)
    if (atoms[factor].kind == Atom::Kind::Parameter) names.push_back(atoms[factor].parameter.name);
  if (names.size() == factors.size()) atoms[product.asAtom().value()].parameter.factors = names;
  return product;
}

Polynomial Symbols::linearized(const Polynomial &polynomial) {
  Polynomial sum;
  for (const auto &[monomial, coefficient] : polynomial.terms) {
    sum = sum + (monomial.size() > 1 ? productParameter(monomial) : Polynomial(monomial, 1)) * coefficient;
  }
  return sum;
}

std::optional<isl::pw_aff> Symbols::affine(const Polynomial &polynomial, int rank) {
  if (!isExact(polynomial) || !isLinear(polynomial)) return std::nullopt;
  isl::pw_aff sum = constant(rank, 0);
  for (const auto &[monomial, coefficient] : linearized(polynomial).terms) {
    isl::pw_aff term = constant(rank, 1);
    if (!monomial.empty()) {
      const Atom &atom = atoms[monomial[0]];
      term = atom.value                           ? extend(*atom.value, rank)
             : atom.kind == Atom::Kind::Parameter ? loopweave::parameter(rank, atom.parameter.name)
                                                  : loopweave::dimension(rank, atom.position);
    }
    sum = sum.add(term.scale(islValue(coefficient)));
  }
  return sum;
}

isl::map Symbols::range(const Polynomial &polynomial, int rank) {
  if (!isLinear(polynomial)) return universe(rank, 1);
  const auto isData = [&](const Monomial &monomial) { return !isExact(Polynomial(monomial, 1)); };
  isl::map sum = call(isl_map_from_pw_aff, *affine(polynomial.filter(std::not_fn(isData)), rank));
  for (const auto &[monomial, coefficient] : polynomial.filter(isData).terms) {
    const std::optional<isl::map> &values = atoms[monomial[0]].range;
    const isl::pw_aff added = loopweave::dimension(2, 0).add(loopweave::dimension(2, 1).scale(islValue(coefficient)));
    sum = call(isl_map_flat_range_product, sum, values ? lift(*values, rank) : universe(rank, 1))
              .apply_range(tupleOf(2, {added}));
  }
  return sum;
}

std::vector<Alternative> Symbols::expand(const Alternative &start) const {
  const auto hidesStride = [&](int atom, const Polynomial &whole) {
    if (atoms[atom].kind == Atom::Kind::Choice) return true;
    // An offset such as `y > 0 ? -w : 0` steps over whole rows.
    const auto &alternatives = atoms[atom].alternatives;
    return whole.terms.contains({atom}) && whole.degree() > 1 &&
           std::ranges::any_of(
               alternatives,
               [&](const Alternative &one) { return one.value.degree() > 0 && isInvariant(one.value); }) &&
           std::ranges::none_of(alternatives, [&](const Alternative &one) {
             return std::ranges::any_of(one.value.atoms(), [&](int inner) {
               return !atoms[inner].invariant && atoms[inner].alternatives.empty();
             });
           });
  };
  std::vector<Alternative> done, open = {start};
  while (!open.empty()) {
    if (done.size() + open.size() > MostAlternatives) return {start};
    const Alternative next = open.back();
    open.pop_back();
    const std::set<int> all = next.value.atoms();
    const auto chosen = std::ranges::find_if(all, [&](int atom) { return hidesStride(atom, next.value); });
    if (chosen == all.end()) {
      done.push_back(next);
      continue;
    }
    for (const Alternative &one : atoms[*chosen].alternatives) {
      const isl::set where = next.where.intersect(lift(one.where, rank(next.where)));
      if (where.is_empty()) continue;
      open.push_back({where, next.value.substitute({{*chosen, one.value}}), one.positive});
      for (const Polynomial &each : next.positive)
        open.back().positive.push_back(each.substitute({{*chosen, one.value}}));
    }
  }
  return done.empty() ? std::vector{start} : done;
}

std::string Symbols::spell(const Polynomial &polynomial) const { return spell(polynomial, wideType); }

std::string Symbols::spellAs(const Polynomial &polynomial, const IntegerType &type, bool wraps) const {
  const bool mayOverflow = (wraps || (!type.isSigned && type.bits >= 64)) && !polynomial.asAtom();
  return spell(polynomial, mayOverflow ? "unsigned " + wideType : wideType);
}

std::string Symbols::spell(const Polynomial &polynomial, const std::string &type) const {
  const auto spellAtom = [&](int index) {
    const Atom &atom = atoms[index];
    if (atom.kind == Atom::Kind::Parameter) return atom.parameter.name;
    if (atom.kind == Atom::Kind::Dimension) return dimensionMark(atom.position);
    if (atom.value) return formulaOf(*atom.value, wideType);
    if (atom.kind == Atom::Kind::Half) return "(" + spell(atom.doubled) + " / 2)";
    std::string text;
    for (const Alternative &one : atom.alternatives)
      text += &one == &atom.alternatives.back() ? spell(one.value)
                                                : formulaOf(one.where, wideType) + " ? " + spell(one.value) + " : ";
    return "(" + text + ")";
  };
  if (const auto fixed = polynomial.constant(); fixed && *fixed >= 0) return std::to_string(*fixed);
  std::string text;
  for (auto term = polynomial.terms.rbegin(); term != polynomial.terms.rend(); ++term) {
    const auto &[monomial, coefficient] = *term;
    const std::string magnitude = std::to_string(std::abs(coefficient));
    text += text.empty() ? (coefficient < 0 ? "-" : "") : (coefficient < 0 ? " - " : " + ");
    text += monomial.empty() ? magnitude : "(" + type + ")" + join(monomial, " * ", spellAtom);
    if (!monomial.empty() && magnitude != "1") text += " * " + magnitude;
  }
  return polynomial.asAtom() ? text : "(" + text + ")";
}

isl::set Symbols::possible(isl::set set) const {
  const isl::val magnitude = islValue(limits::Magnitude);
  const std::vector<const Parameter *> parameters = parametersOf(set);
  for (int i = 0; i < count(parameters); i++) {
    const IntegerType &type = parameters[i]->type;
    set = call(isl_set_lower_bound_val, set, isl_dim_param, i, leastOf(type).max(magnitude.neg()));
    set = call(isl_set_upper_bound_val, set, isl_dim_param, i, mostOf(type).min(magnitude));
  }
  return set;
}

std::vector<const Parameter *> Symbols::parametersOf(const isl::set &set) const {
  std::vector<const Parameter *> all;
  for (int i = 0; i < call(isl_set_dim, set.get(), isl_dim_param); i++)
    all.push_back(&atoms[byName.at(isl_set_get_dim_name(set.get(), isl_dim_param, i))].parameter);
  return all;
}

isl::set Symbols::projectedOut(isl::set set, const std::function<bool(const Parameter &)> &goes) const {
  for (const Parameter *each : parametersOf(set))
    if (goes(*each)) set = withoutParameter(set, each->name);
  return set;
}

isl::set Symbols::withoutWrapped(isl::set set) const {
  for (const Parameter *each : parametersOf(set))
    if (!each->type.isSigned && each->type.bits >= 64)
      set = set.intersect(nonNegative(loopweave::parameter(0, each->name)).params());
  return set;
}

isl::set Symbols::failures(const Need &need, const isl::set &where) {
  const int dimensions = rank(where);
  const isl::map values = range(need.value, dimensions).intersect_domain(where.intersect(lift(need.where, dimensions)));
  isl::set failing = universe(dimensions).complement();
  const auto add = [&](const isl::map &outside) {
    if (!possible(outside.domain()).is_empty()) failing = failing.unite(outside.domain());
  };
  if (need.least) add(call(isl_map_upper_bound_val, values, isl_dim_out, 0, need.least->sub(1)));
  if (need.most) add(call(isl_map_lower_bound_val, values, isl_dim_out, 0, need.most->add(1)));
  return failing;
}

std::optional<std::string> Symbols::sufficientCondition(const Need &need, const isl::set &instances) {
  const int dimensions = rank(instances);
  std::vector<std::string> tests;
  for (const Alternative &one : expand({instances.intersect(lift(need.where, dimensions)), need.value})) {
    if (one.where.is_empty()) continue;
    // Each product of parameters has an affine factor, whose extremes bound the term.
    std::vector<std::string> lows, highs;
    for (const auto &[monomial, factor] : factorsOf(one.value)) {
      const isl::set values = range(factor, dimensions).intersect_domain(one.where).range();
      if (!call(isl_set_is_bounded, values.get())) return std::nullopt;
      const std::string low = formulaOf(extend(values.lexmin_pw_multi_aff().at(0), 0), wideType);
      const std::string high = formulaOf(extend(values.lexmax_pw_multi_aff().at(0), 0), wideType);
      const std::string scale = monomial.empty() ? "1.0" : spell(Polynomial(monomial, 1), "double");
      const auto term = [&](const std::string &ifPositive, const std::string &ifNegative) {
        const bool signMatters = !monomial.empty() && low != high;
        return scale + " * (double)" +
               (signMatters ? "(" + scale + " < 0 ? " + ifNegative + " : " + ifPositive + ")" : ifPositive);
      };
      lows.push_back(term(low, high));
      highs.push_back(term(high, low));
    }
    // Doubles count exactly up to 2^53.
    const auto limit = [](const isl::val &bound) {
      const isl::val largest = islValue(52).pow2();
      return (std::ostringstream() << bound.min(largest).max(largest.neg())).str() + ".0";
    };
    std::vector<std::string> bounds;
    if (need.least) bounds.push_back(join(lows, " + ") + " >= " + limit(*need.least));
    if (need.most) bounds.push_back(join(highs, " + ") + " <= " + limit(*need.most));
    tests.push_back("(!" + formulaOf(call(isl_set_from_params, one.where.params()), wideType) + " || (" +
                    join(bounds, " && ") + "))");
  }
  return tests.empty() ? "1" : join(tests, " && ");
}

std::vector<const Atom *> Symbols::parametersAmong(std::set<std::string> names) const {
  std::vector<const Atom *> used;
  for (auto atom = atoms.rbegin(); atom != atoms.rend(); ++atom) {
    if (atom->kind != Atom::Kind::Parameter || !names.contains(atom->parameter.name)) continue;
    used.insert(used.begin(), &*atom);
    for (const std::string &name : identifiersIn(atom->parameter.text)) names.insert(name);
  }
  return used;
}

} // namespace loopweave::walk
