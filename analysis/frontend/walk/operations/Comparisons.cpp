#include "analysis/frontend/walk/operations/Comparisons.h"

using namespace clang;

namespace loopweave::walk {
namespace {

constexpr int MostHalo = 1024;

std::optional<isl::val> constantOf(const Value &value) {
  const auto number = value.number.constant();
  if (!number || !value.needs.empty()) return std::nullopt;
  return value.wraps ? wrappedInto(*value.wraps, *number) : islValue(*number);
}

} // namespace

Comparisons::Comparisons(Memory &memory, ProgramPoint &point, Assumptions &assumptions, Branches &branches,
                         Arithmetic &arithmetic, Pointers &pointers)
    : memory(memory), symbols(memory.symbols), context(memory.context), point(point), assumptions(assumptions),
      branches(branches), arithmetic(arithmetic), pointers(pointers) {}

Truth Comparisons::compare(BinaryOperatorKind kind, const Value &left, const Value &right, QualType type) {
  if (left.isInteger() && right.isInteger()) return compareIntegers(kind, left, right);
  if (!reversedBy(type).isNull()) return compare(kind, right, left, reversedBy(type));
  if (!left.places.empty() && !right.places.empty()) pointers.observe(left, right);
  const bool sameObject =
      left.places.size() == 1 && right.places.size() == 1 && left.places[0].object == right.places[0].object;
  // Inside a statement such a condition is treated as data, which keeps it out of every set of the model.
  if (!sameObject && !assumptions.isCollecting()) return point.doubt();
  const auto first = arithmetic.invariantText(left, type), second = arithmetic.invariantText(right, type);
  if (first && second && !sameObject)
    return isNonZero(arithmetic.invariant(*first + " " + BinaryOperator::getOpcodeStr(kind).str() + " " + *second,
                                          context.BoolTy, {left, right}),
                     context.BoolTy);
  const Value apart = pointers.distance(right, left);
  return apart.isInteger() ? compareIntegers(kind, Value::of(0), apart) : point.doubt();
}

Truth Comparisons::compareIntegers(BinaryOperatorKind kind, const Value &first, const Value &second) {
  // The largest unsigned numbers, as in `size_t(-1)`, are no coefficients.
  if (const auto one = constantOf(first), other = constantOf(second); one && other && (first.wraps || second.wraps))
    return compareIntegers(kind, Value::of(one->sub(*other).sgn()), Value::of(0));
  if (const auto truth = compareWrapped(kind, first, second)) return *truth;
  if (const auto truth = compareWrapped(BinaryOperator::reverseComparisonOp(kind), second, first)) return *truth;
  if (const auto truth = compareProduct(kind, first, second)) return *truth;
  const Value left = arithmetic.settle(first), right = arithmetic.settle(second);
  const Polynomial difference = right.number - left.number;
  const bool isEquality = kind == BO_EQ || kind == BO_NE;
  const Polynomial margin = kind == BO_LE   ? difference + 1
                            : kind == BO_GT ? difference * -1
                            : kind == BO_GE ? 1 - difference
                                            : difference;
  for (const Need &need : left.needing(right).needs) {
    if (assumptions.isCollecting())
      assumptions.collect(need);
    else if (!symbols.isLinear(need.value) || !assumptions.holds(need))
      return point.doubt();
  }
  Truth truth = point.doubt();
  if (kind != BO_EQ) truth.margin = margin;
  truth.eitherSign = isEquality;
  if (!symbols.isLinear(margin)) {
    if (isEquality || margin.overflowed || !left.needing(right).needs.empty()) return truth;
    if (const std::optional<Truth> both = compareWithExtreme(margin)) return *both;
    truth.positiveIfYes = {margin};
    truth.positiveIfNo = {1 - margin};
    return truth;
  }

  // The sign of the margin at each instance.
  const auto sides = [&](const isl::map &values) {
    const isl::map above = call(isl_map_lower_bound_si, values, isl_dim_out, 0, 1);
    const isl::map zero = call(isl_map_fix_si, values, isl_dim_out, 0, 0);
    const isl::map below = call(isl_map_upper_bound_si, values, isl_dim_out, 0, isEquality ? -1 : 0);
    if (!isEquality) return std::pair(above, below);
    return kind == BO_NE ? std::pair(above.unite(below), zero) : std::pair(zero, above.unite(below));
  };
  const auto [yes, no] = sides(symbols.range(margin, point.rank()));
  // No table is scanned for the sake of a condition.
  truth.yes = symbols.unscanned(yes.domain()).coalesce();
  truth.no = symbols.unscanned(no.domain()).coalesce();
  truth.exact = symbols.isExact(margin);

  const Polynomial data = margin.filter([&](const Monomial &term) { return !symbols.isExact({term, 1}); });
  const auto atom = data.asAtom() ? data.asAtom() : (data * -1).asAtom();
  const auto holdsAtom = [&](const auto &entry) { return entry.second.number.atoms().contains(*atom); };
  if (!atom || std::ranges::none_of(point.flow.values, holdsAtom)) return truth;
  const auto narrowed = [&](const isl::map &margins) {
    return symbols.data(
        symbols.range((symbols.data(margins) - (margin - data)) * (data.asAtom() ? 1 : -1), point.rank()));
  };
  truth.ifYes = {{*atom, narrowed(yes)}};
  truth.ifNo = {{*atom, narrowed(no)}};
  return truth;
}

Truth Comparisons::isNonZero(const Value &value, QualType type) {
  const auto integer = integerType(context, type);
  if (value.isInteger() && indicated.contains(value.number)) {
    Truth truth = point.doubt();
    truth.positiveIfYes = indicated.at(value.number).positiveIfYes;
    truth.positiveIfNo = indicated.at(value.number).positiveIfNo;
    return truth;
  }
  if (value.isInteger()) return compareIntegers(integer && !integer->isSigned ? BO_LT : BO_NE, Value::of(0), value);
  if (value.isPointer() && value.places.empty()) return compareIntegers(BO_NE, Value::of(0), Value::of(0));
  if (value.places.size() == 1 && !value.places[0].where &&
      (!memory[value.places[0].object].isIndexed() || memory[value.places[0].object].isMadeInside))
    return compareIntegers(BO_EQ, Value::of(0), Value::of(0));
  return compare(BO_NE, value,
                 value.isPointer() ? Value{.kind = Value::Kind::Pointer}
                                   : Value{.kind = Value::Kind::Invariant, .text = "0"},
                 type);
}

Value Comparisons::indicator(const Truth &truth) {
  if (truth.exact) return Value::of(symbols.choice({{truth.yes, 1}, {truth.no, 0}}, point.rank()));
  const Polynomial number = symbols.between(islValue(0), islValue(1));
  if (!truth.positiveIfYes.empty() || !truth.positiveIfNo.empty()) indicated.emplace(number, truth);
  return Value::of(number);
}

/// To be below a minimum is to be below both its operands, of which one may be linear.
std::optional<Truth> Comparisons::compareWithExtreme(const Polynomial &margin) {
  for (const auto &[monomial, coefficient] : margin.terms) {
    if (monomial.size() != 1 || symbols[monomial[0]].alternatives.size() != 2) continue;
    const std::vector<Alternative> sides = symbols[monomial[0]].alternatives;
    const auto isTheTighter = [&, sign = coefficient > 0 ? 1 : -1](const Alternative &one, const Alternative &other) {
      return std::ranges::any_of(one.positive, [&](const Polynomial &positive) {
        return (positive - (other.value - one.value) * sign).constant().value_or(2) <= 1;
      });
    };
    const auto holdsFor = [&](const Alternative &one) {
      return compareIntegers(BO_LT, Value::of(0), Value::of(margin.substitute({{monomial[0], one.value}})));
    };
    if ((margin - Polynomial(monomial, coefficient)).atoms().contains(monomial[0]) ||
        !isTheTighter(sides[0], sides[1]) || !isTheTighter(sides[1], sides[0]))
      continue;
    const Truth first = holdsFor(sides[0]);
    return first.conjoined(holdsFor(sides[1]));
  }
  return std::nullopt;
}

/// `unsigned(y * stride - pad) < unsigned(h)`, which tests both ends at once.
std::optional<Truth> Comparisons::compareProduct(BinaryOperatorKind kind, const Value &varying, const Value &fixed) {
  if ((kind != BO_LT && kind != BO_GE) || !varying.wraps || varying.wraps->isSigned ||
      varying.fromSigned != varying.number || symbols.isLinear(varying.number) || !symbols.isInvariant(fixed.number) ||
      !varying.needing(fixed).needs.empty() || (fixed.wraps && fixed.wraps->bits < varying.wraps->bits))
    return std::nullopt;
  assumptions.commit({{fixed.number, point.flow.may, islValue(0), islValue(varying.wraps->bits - 1).pow2()}},
                     point.domain);
  Truth inside = point.doubt();
  inside.positiveIfYes = {varying.number + 1, fixed.number - varying.number};
  return kind == BO_LT ? inside : inside.negated();
}

Value Comparisons::extremum(bool isMax, const Value &first, const Value &second, QualType type) {
  if (type->isRealFloatingType()) return {.range = first.range.extremum(isMax, second.range, false)};
  if (!first.isInteger() || !second.isInteger()) return memory.unknown(type);
  const Value left = arithmetic.settle(first), right = arithmetic.settle(second);
  if (!symbols.isLinear(left.number) || !symbols.isLinear(right.number))
    return branches.select(
        compareIntegers(isMax ? BO_LT : BO_GT, left, right), [&] { return right; }, [&] { return left; });
  const Polynomial number =
      symbols.combine(left.number, right.number, point.rank(),
                      [&](const isl::pw_aff &a, const isl::pw_aff &b) { return isMax ? a.max(b) : a.min(b); });
  return Value::of(number).needing(left).needing(right);
}

/// The tests that count on a small negative number wrapping round: `i != size_t(-1)`, `unsigned(x - 1) < n`.
std::optional<Truth> Comparisons::compareWrapped(BinaryOperatorKind kind, Value varying, Value fixed) {
  const std::optional<IntegerType> type = std::exchange(varying.wraps, std::nullopt);
  if (!type || type->isSigned || type->bits < 32 || symbols.isInvariant(varying.number) ||
      !symbols.isInvariant(fixed.number) || !symbols.isExact(varying.number) || !symbols.isLinear(varying.number))
    return std::nullopt;
  std::optional<std::int64_t> number = fixed.number.constant();
  if (number == UINT32_MAX && type->bits == 32) number = -1;
  if (number == -1 && (kind == BO_EQ || kind == BO_NE)) {
    varying.needs.push_back({varying.number, point.flow.may, mostOf(*type).neg(), mostOf(*type).sub(1)});
    return compareIntegers(kind, varying, Value::of(-1));
  }
  const bool isBelow = kind == BO_LT || kind == BO_LE;
  if (!BinaryOperator::isRelationalOp(kind) || (number && !isBelow) || assumptions.isAtLeast(varying.number, 0))
    return std::nullopt;
  fixed = arithmetic.settle(fixed);
  varying.needs.push_back({varying.number, point.flow.may, {}, mostOf(*type)});
  // Only a bound at the very end of the type fails this, which the guard can turn away.
  const Need isFarOff = {varying.number - fixed.number, point.flow.may, mostOf(*type).neg(), {}};
  if (!assumptions.isCollecting() && !number && assumptions.isAtLeast(varying.number, -MostHalo))
    assumptions.commit({isFarOff}, point.here());
  else
    varying.needs.push_back(isFarOff);
  const Truth below = compareIntegers(isBelow ? kind : BinaryOperator::negateComparisonOp(kind), varying, fixed),
              natural = compareIntegers(BO_GE, varying, Value::of(0));
  if (!below.exact || !natural.exact) return point.doubt();
  const Truth inside = {below.yes.intersect(natural.yes), below.no.unite(natural.no).coalesce(), true};
  return isBelow ? inside : inside.negated();
}

} // namespace loopweave::walk
