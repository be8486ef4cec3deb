// The evaluator's integers and conditions.
#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/model/Strings.h"

#include <bit>
#include <sstream>

using namespace clang;

namespace loopweave::walk {
namespace {

constexpr int MostHalo = 1024;
constexpr int MostTurns = 4; ///< `(x + 3 * w) % w` is still followed exactly.

bool fitsIn(const IntegerType &inner, const IntegerType &outer) {
  return leastOf(inner).ge(leastOf(outer)) && mostOf(inner).le(mostOf(outer));
}

isl::pw_aff fixedLike(const isl::pw_aff &value, std::int64_t number) { return constant(rank(value.domain()), number); }

} // namespace

Value Evaluator::unknown(QualType type) {
  const auto integer = type.isNull() ? std::nullopt : integerType(context, type);
  if (!integer) return {};
  return Value::of(integer->bits <= 16 ? symbols.between(leastOf(*integer), mostOf(*integer)) : symbols.data());
}

Value Evaluator::settle(Value value) {
  if (!value.wraps) return value;
  const IntegerType type = *std::exchange(value.wraps, std::nullopt);
  const Need need = {value.number, flow.may, leastOf(type), mostOf(type)};
  if (const auto fixed = value.number.constant()) {
    const isl::val wrapped = islValue(*fixed).sub(*need.least).mod(islValue(type.bits).pow2()).add(*need.least);
    value.number = wrapped.le(islValue(INT64_MAX)) ? wrapped.num_si() : symbols.data();
    return value;
  }
  const auto anything = [&] {
    return Value::of(type.bits <= 16 ? symbols.between(*need.least, *need.most) : symbols.data());
  };
  const bool linear = symbols.isLinear(value.number);
  if (!symbols.isExact(value.number)) {
    if (std::ranges::any_of(value.number.atoms(),
                            [&](int atom) { return symbols[atom].kind == Atom::Kind::Data && !symbols[atom].range; }))
      return anything();
    if (linear) return holds(need) ? value : anything();
    if (!symbols.sufficientCondition(need, here())) return anything();
  } else if (type.bits < 32 && !structuralNeeds) {
    // Small types wrap on purpose more often than not.
    return linear && holds(need) ? value : anything();
  }
  value.needs.push_back(need);
  return value;
}

Value Evaluator::convert(Value value, QualType from, QualType to) {
  value.loadedBy = context.hasSameUnqualifiedType(from, to) ? value.loadedBy : -1;
  if (context.hasSameUnqualifiedType(from, to)) return value;
  if (to->isBooleanType()) return indicator(isNonZero(value, from));
  const auto source = integerType(context, from), target = integerType(context, to);
  if (!source || !target || !value.isInteger()) {
    const auto text = to->isRealFloatingType() || target ? invariantText(value, from) : std::nullopt;
    if (!text) return unknown(to);
    const std::string converted = "(" + memory.source.spell(to.getUnqualifiedType()) + ")" + *text;
    if (!target || !from->isRealFloatingType()) return invariant(converted, to, {value});
    // The original may never convert a number that is out of range.
    const auto limit = [](const isl::val &bound) { return (std::ostringstream() << bound).str() + ".0L"; };
    return invariant("(long double)" + *text + " > " + limit(leastOf(*target).sub(1)) + " && (long double)" + *text +
                         " < " + limit(mostOf(*target).add(1)) + " ? " + converted + " : 0",
                     to, {value});
  }
  if (target->bits > source->bits) value = settle(value);
  if (value.wraps || !fitsIn(*source, *target)) value.wraps = target;
  return value;
}

std::optional<std::string> Evaluator::invariantText(const Value &value, QualType type) {
  if (value.kind == Value::Kind::Invariant) return value.text;
  if (value.isInteger() && value.needs.empty() && symbols.isInvariant(value.number))
    return "(" + integerType(context, type)->spelling + ")" + symbols.spell(value.number);
  if (!value.isPointer() || value.places.size() > 1) return std::nullopt;
  if (value.places.empty()) return "(const volatile void *)0";
  const Lvalue &place = value.places[0];
  const Object &object = memory[place.object];
  if (place.where || object.kind != Object::Kind::Target || object.isMadeInside || place.path.size() != 1 ||
      !place.path[0].index.isZero())
    return std::nullopt;
  return "(const volatile void *)" + object.address;
}

Value Evaluator::invariant(const std::string &text, QualType type, const std::vector<Value> &operands) {
  std::set<int> holders;
  for (const Value &operand : operands) {
    holders.insert(operand.holders.begin(), operand.holders.end());
    for (const Lvalue &place : operand.places) holders.merge(std::set(memory[place.object].spelling.holders));
  }
  if (const auto integer = integerType(context, type))
    return Value::of(symbols.parameter("(" + text + ")", *integer, holders));
  if (!type->isRealFloatingType()) return {};
  return {.kind = Value::Kind::Invariant, .text = "(" + text + ")", .holders = holders};
}

Value Evaluator::arithmetic(BinaryOperatorKind kind, Value left, Value right, QualType type) {
  const auto integer = integerType(context, type);
  if (!integer || !left.isInteger() || !right.isInteger()) {
    if (left.kind != Value::Kind::Invariant || right.kind != Value::Kind::Invariant) return unknown(type);
    return invariant(left.text + " " + BinaryOperator::getOpcodeStr(kind).str() + " " + right.text, type,
                     {left, right});
  }
  if (kind == BO_Shl) {
    const Polynomial bits = (right = settle(right)).number;
    const auto fixed = bits.constant();
    if (fixed ? *fixed < 0 || *fixed > 62 : !symbols.isInvariant(bits)) return unknown(type);
    right.number =
        fixed ? std::int64_t{1} << *fixed
              : symbols.wideParameter("((" + memory.target.wideType + ")1 << (" + symbols.spell(bits) + " & 63))");
    kind = BO_Mul;
  }
  const bool isModular = kind == BO_Add || kind == BO_Sub || kind == BO_Mul;
  auto mask = right.number.constant();
  if (kind == BO_And && mask && !integer->isSigned && integer->bits < 64 && *mask >> (integer->bits - 1) == 1)
    right.number = *(mask = *mask - (std::int64_t{1} << integer->bits));
  const bool takesLowBits = kind == BO_And && mask && *mask >= 0;
  if (kind == BO_And && !mask && left.number.constant()) return arithmetic(kind, right, left, type);
  // `x & ~7` clears the low bits whatever its type makes of the mask.
  if ((!isModular && !takesLowBits) || (isModular && integer->isSigned)) left = settle(left);
  if ((!isModular && !(kind == BO_And && mask)) || (isModular && integer->isSigned)) right = settle(right);
  std::optional<Polynomial> number;
  if (isModular)
    number = kind == BO_Add   ? left.number + right.number
             : kind == BO_Sub ? left.number - right.number
                              : left.number * right.number;
  else if (kind == BO_Div || kind == BO_Rem)
    number = quotientOrRemainder(kind == BO_Div, left.number, right.number);
  else
    number = bitwise(kind, left.number, right.number);
  if (!number || number->overflowed) return unknown(type);
  Value result = Value::of(*number).needing(left).needing(right);
  if (isModular && !integer->isSigned) result.wraps = integer;
  return result;
}

std::optional<Polynomial> Evaluator::quotientOrRemainder(bool isQuotient, const Polynomial &left,
                                                         const Polynomial &right) {
  const auto pick = [&](const Division &division) { return isQuotient ? division.quotient : division.remainder; };
  if (right.isZero()) return std::nullopt;
  const Division division = divide(left, right);
  if (division.remainder.isZero() || contains(rowDivisions, std::pair(left, right))) return pick(division);
  if (!division.quotient.isZero() && left.degree() > 1 && isAtLeast(division.remainder, 0) &&
      isAtLeast(right - division.remainder, 1) && isAtLeast(division.quotient, 0))
    return pick(division);
  if (const auto divisor = right.constant()) {
    if (!symbols.isLinear(left))
      return isQuotient
                 ? std::nullopt
                 : std::optional(symbols.between(islValue(1 - std::abs(*divisor)), islValue(std::abs(*divisor) - 1)));
    const bool isNatural = !symbols.isInvariant(left) && isAtLeast(left, 0);
    const Polynomial result =
        symbols.combine(left, std::abs(*divisor), rank(), [&](const isl::pw_aff &value, const isl::pw_aff &by) {
          if (isNatural) return isQuotient ? value.div(by).floor() : value.mod(std::abs(*divisor));
          return isQuotient ? value.tdiv_q(by) : value.tdiv_r(by);
        });
    return isQuotient && *divisor < 0 ? result * -1 : result;
  }
  if (!symbols.isInvariant(right)) return std::nullopt;
  if (symbols.isInvariant(left)) {
    const std::string divisor = symbols.spell(right);
    return symbols.wideParameter("(" + divisor + " ? " + symbols.spell(left) + (isQuotient ? " / " : " % ") + divisor +
                                 " : 0)");
  }
  if (const auto atom = left.asAtom(); atom && symbols[*atom].position >= 0)
    dividedDimensions.emplace_back(symbols[*atom].position, right);

  // A numerator that stays within a few multiples of the divisor makes a few affine pieces.
  if (symbols.isLinear(left) && isAtLeast(right, 1) && isAtLeast(left + right, 1))
    for (int turns = 1; turns <= MostTurns; turns++) {
      if (!isAtLeast(right * turns - left, 1)) continue;
      return symbols.combine(left, right, rank(), [&](const isl::pw_aff &value, const isl::pw_aff &by) {
        isl::pw_aff result = isQuotient ? fixedLike(value, 0) : value;
        for (int turn = 1; turn < turns; turn++)
          result = call(isl_set_indicator_function, value.ge_set(by.scale(turn)))
                       .cond(isQuotient ? fixedLike(value, turn) : value.sub(by.scale(turn)), result);
        return result;
      });
    }
  // { [instance, result] }
  const isl::pw_aff result = dimension(rank() + 1, rank()), zero = fixedLike(result, 0);
  const auto among = [&](const isl::set &values) {
    return symbols.data(
        call(isl_map_move_dims, call(isl_map_from_domain, values), isl_dim_out, 0, isl_dim_in, rank(), 1));
  };
  if (!isQuotient) {
    const isl::pw_aff divisor = *symbols.affine(right, rank() + 1), size = divisor.max(divisor.neg());
    return among(result.lt_set(size).intersect(isAtLeast(left, 0) ? result.ge_set(zero) : result.gt_set(size.neg())));
  }
  // A coordinate that is scaled, as in `y * from / to`, stays below the new size.
  for (const auto &[varying, factor] : symbols.coefficients(left)) {
    const auto part = varying.empty() ? std::nullopt : divideExactly(left, factor);
    if (!part || !isAtLeast(*part, 0) || !isAtLeast(right - *part, 1)) continue;
    const isl::pw_aff size = *symbols.affine(factor, rank() + 1), one = fixedLike(result, 1);
    return among(result.le_set(size.sub(one).max(zero)).intersect(result.ge_set(size.add(one).min(zero))));
  }
  return std::nullopt;
}

std::optional<Polynomial> Evaluator::bitwise(BinaryOperatorKind kind, const Polynomial &left, const Polynomial &right) {
  const auto fixed = right.constant();
  const auto lowBits = [&](std::uint64_t modulus) {
    if (!symbols.isExact(left) || !symbols.isLinear(left))
      return symbols.between(islValue(0), islValue(static_cast<std::int64_t>(modulus - 1)));
    return symbols.piecewise(symbols.affine(left, rank())->mod(static_cast<long>(modulus)));
  };
  if (fixed && *fixed != INT64_MAX) {
    const auto bits = static_cast<std::uint64_t>(*fixed);
    if (kind == BO_Shr && bits < (symbols.isInvariant(left) ? 32 : 63) && symbols.isLinear(left))
      return symbols.combine(left, std::int64_t{1} << bits, rank(),
                             [](const isl::pw_aff &value, const isl::pw_aff &by) { return value.div(by).floor(); });
    if (kind == BO_And && *fixed >= 0 && std::has_single_bit(bits + 1)) return lowBits(bits + 1);
    if (kind == BO_And && *fixed >= 0 && !symbols.isInvariant(left))
      return symbols.between(islValue(0), islValue(*fixed));
    if (kind == BO_And && *fixed < 0 && std::has_single_bit(-bits) && symbols.isExact(left))
      return left - lowBits(-bits);
    if (kind == BO_Xor && bits == 1 && symbols.isExact(left) && symbols.isLinear(left))
      return left + 1 - lowBits(2) * 2;
  }
  if (symbols.isInvariant(left) && symbols.isInvariant(right)) {
    const std::string second = kind == BO_Shr ? "(" + symbols.spell(right) + " & 63)" : symbols.spell(right);
    return symbols.wideParameter("((" + memory.target.wideType + ")" + symbols.spell(left) + " " +
                                 BinaryOperator::getOpcodeStr(kind).str() + " " + second + ")");
  }
  if (kind != BO_And || !symbols.isLinear(right) || !isAtLeast(right, 0)) return std::nullopt;
  const isl::map below = symbols.range(right, rank()).apply_range(call(isl_map_lex_ge, universe(1).space()));
  return symbols.data(call(isl_map_lower_bound_si, below, isl_dim_out, 0, 0));
}

Value Evaluator::extremum(bool isMax, const Value &first, const Value &second, QualType type) {
  if (!first.isInteger() || !second.isInteger()) return unknown(type);
  const Value left = settle(first), right = settle(second);
  if (!symbols.isLinear(left.number) || !symbols.isLinear(right.number))
    return select(compareIntegers(isMax ? BO_LT : BO_GT, left, right), [&] { return right; }, [&] { return left; });
  const Polynomial number =
      symbols.combine(left.number, right.number, rank(),
                      [&](const isl::pw_aff &a, const isl::pw_aff &b) { return isMax ? a.max(b) : a.min(b); });
  return Value::of(number).needing(left).needing(right);
}

Value Evaluator::distance(const Value &left, const Value &right) {
  if (left.places.size() != 1 || right.places.size() != 1) return {};
  const Lvalue &to = left.places[0], &from = right.places[0];
  if (to.where || from.where || to.path.empty() || to.path.size() != from.path.size() || to.path.back().field)
    return {};
  Polynomial bytes;
  for (const auto &[one, other] : llvm::zip(to.path, from.path))
    bytes = bytes + one.index * one.stride - other.index * other.stride;
  for (int table = 0; table < memory[to.object].tables; table++)
    if (to.path[table].index != from.path[table].index) return {};
  std::optional<Polynomial> steps = divideExactly(bytes, to.path.back().stride);
  if (!steps) return {};
  if (!to.isParallelTo(from, to.path.size())) {
    // Two arguments such as `begin` and `end`.
    const Object &last = memory[to.object], &first = memory[from.object];
    const auto size = to.path.back().stride.constant();
    if (last.kind != Object::Kind::Target || first.kind != Object::Kind::Target || last.isMadeInside ||
        first.isMadeInside || to.path.size() != 1 || !size)
      return {};
    const std::string cast = "(" + memory.target.sizeType + ")";
    steps = *steps + invariant("(" + memory.target.wideType + ")(" + cast + last.address + " - " + cast +
                                   first.address + ") / " + std::to_string(*size),
                               context.LongLongTy, {left, right})
                         .number;
  }
  return Value::of(*steps).needing(left).needing(right);
}

/// The tests that count on a small negative number wrapping round: `i != size_t(-1)`, `unsigned(x - 1) < n`.
std::optional<Truth> Evaluator::compareWrapped(BinaryOperatorKind kind, Value varying, Value fixed) {
  const std::optional<IntegerType> type = std::exchange(varying.wraps, std::nullopt);
  if (!type || type->isSigned || type->bits < 32 || symbols.isInvariant(varying.number) ||
      !symbols.isInvariant(fixed.number) || !symbols.isExact(varying.number) || !symbols.isLinear(varying.number))
    return std::nullopt;
  std::optional<std::int64_t> number = fixed.number.constant();
  if (number == UINT32_MAX && type->bits == 32) number = -1;
  if (number == -1 && (kind == BO_EQ || kind == BO_NE)) {
    varying.needs.push_back({varying.number, flow.may, mostOf(*type).neg(), mostOf(*type).sub(1)});
    return compareIntegers(kind, varying, Value::of(-1));
  }
  const bool isBelow = kind == BO_LT || kind == BO_LE;
  if (!BinaryOperator::isRelationalOp(kind) || (number && !isBelow) || isAtLeast(varying.number, 0))
    return std::nullopt;
  fixed = settle(fixed);
  varying.needs.push_back({varying.number, flow.may, {}, mostOf(*type)});
  // Only a bound at the very end of the type fails this, which the guard can turn away.
  const Need isFarOff = {varying.number - fixed.number, flow.may, mostOf(*type).neg(), {}};
  if (!structuralNeeds && !number && isAtLeast(varying.number, -MostHalo))
    commit({isFarOff}, here());
  else
    varying.needs.push_back(isFarOff);
  const Truth below = compareIntegers(isBelow ? kind : BinaryOperator::negateComparisonOp(kind), varying, fixed),
              natural = compareIntegers(BO_GE, varying, Value::of(0));
  if (!below.exact || !natural.exact) return doubt();
  const Truth inside = {below.yes.intersect(natural.yes), below.no.unite(natural.no).coalesce(), true};
  return isBelow ? inside : inside.negated();
}

Truth Evaluator::compareIntegers(BinaryOperatorKind kind, const Value &first, const Value &second) {
  if (const auto truth = compareWrapped(kind, first, second)) return *truth;
  if (const auto truth = compareWrapped(BinaryOperator::reverseComparisonOp(kind), second, first)) return *truth;
  const Value left = settle(first), right = settle(second);
  const Polynomial difference = right.number - left.number;
  const bool isEquality = kind == BO_EQ || kind == BO_NE;
  const Polynomial margin = kind == BO_LE   ? difference + 1
                            : kind == BO_GT ? difference * -1
                            : kind == BO_GE ? 1 - difference
                                            : difference;
  for (const Need &need : left.needing(right).needs) {
    if (structuralNeeds)
      structuralNeeds->push_back(need);
    else if (!symbols.isLinear(need.value) || !holds(need))
      return doubt();
  }
  Truth truth = doubt();
  if (kind != BO_EQ) truth.margin = margin;
  truth.eitherSign = isEquality;
  if (!symbols.isLinear(margin)) return truth;

  // The sign of the margin at each instance.
  const auto sides = [&](const isl::map &values) {
    const isl::map above = call(isl_map_lower_bound_si, values, isl_dim_out, 0, 1);
    const isl::map zero = call(isl_map_fix_si, values, isl_dim_out, 0, 0);
    const isl::map below = call(isl_map_upper_bound_si, values, isl_dim_out, 0, isEquality ? -1 : 0);
    if (!isEquality) return std::pair(above, below);
    return kind == BO_NE ? std::pair(above.unite(below), zero) : std::pair(zero, above.unite(below));
  };
  const auto [yes, no] = sides(symbols.range(margin, rank()));
  truth.yes = yes.domain().coalesce();
  truth.no = no.domain().coalesce();
  truth.exact = symbols.isExact(margin);

  const Polynomial data = margin.filter([&](const Monomial &term) { return !symbols.isExact({term, 1}); });
  const auto atom = data.asAtom() ? data.asAtom() : (data * -1).asAtom();
  const auto holdsAtom = [&](const auto &entry) { return entry.second.number.atoms().contains(*atom); };
  if (!atom || std::ranges::none_of(flow.values, holdsAtom)) return truth;
  const auto narrowed = [&](const isl::map &margins) {
    return symbols.data(symbols.range((symbols.data(margins) - (margin - data)) * (data.asAtom() ? 1 : -1), rank()));
  };
  truth.ifYes = {{*atom, narrowed(yes)}};
  truth.ifNo = {{*atom, narrowed(no)}};
  return truth;
}

Truth Evaluator::compare(BinaryOperatorKind kind, const Value &left, const Value &right, QualType type) {
  if (left.isInteger() && right.isInteger()) return compareIntegers(kind, left, right);
  if (!reversedBy(type).isNull()) return compare(kind, right, left, reversedBy(type));
  const bool sameObject =
      left.places.size() == 1 && right.places.size() == 1 && left.places[0].object == right.places[0].object;
  // Inside a statement such a condition is treated as data, which keeps it out of every set of the model.
  if (!sameObject && !structuralNeeds) return doubt();
  const auto first = invariantText(left, type), second = invariantText(right, type);
  if (first && second && !sameObject)
    return isNonZero(invariant(*first + " " + BinaryOperator::getOpcodeStr(kind).str() + " " + *second, context.BoolTy,
                               {left, right}),
                     context.BoolTy);
  const Value apart = distance(right, left);
  return apart.isInteger() ? compareIntegers(kind, Value::of(0), apart) : doubt();
}

Truth Evaluator::isNonZero(const Value &value, QualType type) {
  const auto integer = integerType(context, type);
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

Value Evaluator::indicator(const Truth &truth) {
  return Value::of(truth.exact ? symbols.choice({{truth.yes, 1}, {truth.no, 0}}, rank())
                               : symbols.between(islValue(0), islValue(1)));
}

Truth Evaluator::test(const Expr *condition) {
  condition = condition->IgnoreParens();
  if (const auto *full = dyn_cast<FullExpr>(condition)) return test(full->getSubExpr());
  if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(condition)) {
    const auto parts = rewritten->getDecomposedForm();
    if (knownAs(parts.LHS->getType()) != Known::Iterator) return test(rewritten->getSemanticForm());
    const Value left = read(parts.LHS);
    return compare(parts.Opcode, left, read(parts.RHS), parts.LHS->getType());
  }
  if (const auto *cast = dyn_cast<CastExpr>(condition))
    if (cast->getCastKind() == CK_IntegralToBoolean || cast->getCastKind() == CK_PointerToBoolean ||
        (cast->getSubExpr()->isKnownToHaveBooleanValue() &&
         (cast->getCastKind() == CK_IntegralCast || cast->getCastKind() == CK_NoOp)))
      return cast->getSubExpr()->isGLValue() ? isNonZero(evaluate(cast), cast->getType()) : test(cast->getSubExpr());
  if (const auto *unary = dyn_cast<UnaryOperator>(condition); unary && unary->getOpcode() == UO_LNot)
    return test(unary->getSubExpr()).negated();
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(condition);
      call && call->isComparisonOp() && call->getOperator() != OO_Spaceship &&
      knownAs(call->getArg(0)->getType()) == Known::Iterator) {
    const Value left = read(call->getArg(0));
    return compare(BinaryOperator::getOverloadedOpcode(call->getOperator()), left, read(call->getArg(1)),
                   call->getArg(0)->getType());
  }
  const auto *operation = dyn_cast<BinaryOperator>(condition);
  if (operation && (operation->isRelationalOp() || operation->isEqualityOp())) {
    const Value left = evaluate(operation->getLHS());
    return compare(operation->getOpcode(), left, evaluate(operation->getRHS()), operation->getLHS()->getType());
  }
  if (!operation || !operation->isLogicalOp()) return isNonZero(evaluate(condition), condition->getType());

  // `a || b` is `!(!a && !b)`.
  const auto oriented = [&](const Truth &truth) { return operation->getOpcode() == BO_LOr ? truth.negated() : truth; };
  const Truth first = oriented(test(operation->getLHS()));
  Truth second = {universe(rank()), universe(rank()).complement(), true};
  branch(first, [&] { second = oriented(test(operation->getRHS())); }, [] {});
  Truth both = {first.yes.intersect(second.yes).coalesce(), first.no.unite(first.yes.intersect(second.no)).coalesce(),
                first.exact && second.exact, std::nullopt, first.ifYes};
  both.ifYes.insert(both.ifYes.end(), second.ifYes.begin(), second.ifYes.end());
  return oriented(both);
}

} // namespace loopweave::walk
