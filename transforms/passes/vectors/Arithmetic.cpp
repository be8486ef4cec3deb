#include "transforms/passes/vectors/Arithmetic.h"

namespace loopweave::passes::vectors {
namespace {

using namespace ir;
using Class = ValueType::Kind;
using Form = Lanewise::Form;

constexpr std::int64_t ExactInFloat = 1 << 24;

bool isComparison(Operator op) { return op >= Operator::Less && op <= Operator::NotEqual; }
bool isShift(Operator op) { return op == Operator::ShiftLeft || op == Operator::ShiftRight; }
bool isDivision(Operator op) { return op == Operator::Divide || op == Operator::Remainder; }
bool mayOverflow(Operator op) {
  return op == Operator::Add || op == Operator::Subtract || op == Operator::Multiply || op == Operator::ShiftLeft;
}

Lanewise uniformTruth(const Expr &test) { return {Form::Uniform, test, intType(), {0, 1}}; }
Lanewise maskIn(const Expr &lanes, int bits) { return {Form::Mask, lanes, laneType(Class::Signed, bits), {0, 1}}; }

/// The narrowest lanes that hold the range, and are no narrower than `bits` or than the operands'.
ValueType holding(const IntegerRange &range, int bits, std::initializer_list<const Lanewise *> operands) {
  bool prefersSigned = true;
  for (const Lanewise *each : operands) {
    if (each->isUniform()) continue;
    if (each->type.bits >= bits) prefersSigned = each->type.kind == Class::Signed;
    bits = std::max(bits, each->type.bits);
  }
  for (const int own = bits; bits <= 64; bits *= 2)
    for (const bool first : {true, false})
      if (const ValueType type =
              laneType(first == (prefersSigned || bits > own) ? Class::Signed : Class::Unsigned, bits);
          range.fits(type))
        return type;
  throw Unsupported();
}

/// Of the result, before it wraps around. Nothing if that is not worth working out.
std::optional<IntegerRange> rangeOf(Operator op, const IntegerRange &a, const IntegerRange &b) {
  const auto atCorners = [&](const auto &apply) {
    const auto [low, high] =
        std::minmax({apply(a.low, b.low), apply(a.low, b.high), apply(a.high, b.low), apply(a.high, b.high)});
    return IntegerRange{low, high};
  };
  const IntegerRange small{-(Wide{1} << 62), Wide{1} << 62}, counts{0, 62};
  if (op == Operator::Add) return IntegerRange{a.low + b.low, a.high + b.high};
  if (op == Operator::Subtract) return IntegerRange{a.low - b.high, a.high - b.low};
  if (op == Operator::Multiply && a.within(small) && b.within(small)) return atCorners(std::multiplies());
  if (op == Operator::Divide && b.low > 0) return atCorners(std::divides());
  if (op == Operator::Remainder && b.low > 0) return IntegerRange{a.low < 0 ? 1 - b.high : 0, b.high - 1};
  if (op == Operator::ShiftLeft && a.within(small) && b.within(counts))
    return atCorners([](Wide x, Wide count) { return x * (Wide{1} << count); });
  if (op == Operator::ShiftRight)
    return b.within(counts) ? atCorners([](Wide x, Wide count) { return x >> count; }) : a.united({0, 0});
  if (op == Operator::BitAnd && (a.low >= 0 || b.low >= 0))
    return IntegerRange{0, a.low < 0 ? b.high : b.low < 0 ? a.high : std::min(a.high, b.high)};
  if (op < Operator::BitAnd || op > Operator::BitOr) return std::nullopt;
  Wide size = 1;
  while (!a.united(b).within({-size, size - 1})) size *= 2;
  return IntegerRange{a.low < 0 || b.low < 0 ? -size : 0, size - 1};
}

} // namespace

// GCC makes a branch of a choice, copies what follows into both ways, and then dares not run that for all lanes.
void LaneArithmetic::noteUse(const Lanewise &a) { out.traits.stopsGcc |= !a.isUniform() && (a.isChosen || mask); }

static Expr scalarOf(const Lanewise &a, const ValueType &type) {
  if (!isReal(type) && a.range.low == a.range.high && a.range.fits(type) && a.range.fits(intType()))
    return static_cast<std::int64_t>(a.range.low);
  const ValueType lane = laneType(type.kind, type.bits);
  return a.type.kind == lane.kind && a.type.bits == lane.bits && (isReal(lane) || lane.bits == 32) ? a.expr
                                                                                                   : cast(lane, a.expr);
}

Expr LaneArithmetic::operand(const Lanewise &a, const ValueType &type) {
  // g++ looks through the cast of a truth value, and then finds it too wide for narrow lanes.
  const bool isNarrowedTruth = !isReal(type) && type.bits < 32 && a.range.low == 0 && a.range.high == 1;
  return !a.isUniform() || isNarrowedTruth ? held(a, type) : scalarOf(a, type);
}

Expr LaneArithmetic::held(const Lanewise &value, const ValueType &wanted) {
  const ValueType type = laneType(wanted.kind, wanted.bits);
  if (value.isUniform()) return out.intrinsic("splat", type, {scalarOf(value, type)});
  const Lanewise a = numberOf(value);
  if (a.type == type) return a.expr;
  if (a.type.bits == type.bits)
    return a.asUnsigned && type.kind == Class::Unsigned ? a.asUnsigned : cast(out.vectorOf(type), a.expr);
  out.vectorOf(a.type);
  const bool cutsAnyway = a.uncut && IntegerRange::of(laneType(Class::Unsigned, type.bits)).within(a.range);
  return out.intrinsic(shortName(a.type) + "_to", type, {cutsAnyway ? a.uncut : a.expr});
}

Lanewise LaneArithmetic::numberOf(const Lanewise &a) {
  return a.isMask() ? Lanewise{Form::Vector, ir::unary(Operator::Negate, a.expr), a.type, {0, 1}} : a;
}

Lanewise LaneArithmetic::truthOf(const Lanewise &a) {
  if (a.isMask() || (a.isUniform() && !isReal(a.type) && a.range.within({0, 1}))) return a;
  return compare(Operator::NotEqual, a, convert(uniform(0), a.type));
}

Expr LaneArithmetic::maskOf(const Lanewise &truth, int bits) {
  const ValueType type = laneType(Class::Signed, bits);
  const Lanewise lanes = !truth.isUniform()          ? vector(truth.expr, truth.type)
                         : truth.expr.literal() == 1 ? uniform(-1)
                                                     : uniform(choose(truth.expr, -1, 0), intType());
  return out.named(vector(held(lanes, type), type), "mask").expr;
}

Expr LaneArithmetic::anyLane(const Lanewise &truth) {
  return truth.isUniform() ? truth.expr : out.intrinsic("any", truth.type, {truth.expr});
}

Lanewise LaneArithmetic::negation(const Lanewise &truth) {
  return truth.isUniform() ? uniformTruth(negated(truth.expr))
                           : maskIn(ir::unary(Operator::Complement, truth.expr), truth.type.bits);
}

Lanewise LaneArithmetic::logical(Operator op, const Lanewise &a, const Lanewise &b) {
  if (a.isUniform() && b.isUniform()) return uniformTruth(ir::binary(a.expr, op, b.expr));
  const int bits = std::max(a.isUniform() ? 0 : a.type.bits, b.isUniform() ? 0 : b.type.bits);
  const auto side = [&](const Lanewise &each) {
    return each.isMask() && each.type.bits == bits ? each.expr : maskOf(each, bits);
  };
  const Expr left = side(a);
  return maskIn(ir::binary(left, op == Operator::And ? Operator::BitAnd : Operator::BitOr, side(b)), bits);
}

Lanewise LaneArithmetic::ramp(std::int64_t step) {
  const IntegerRange range = IntegerRange{0, 0}.united({step * (out.lanes - 1), step * (out.lanes - 1)});
  const ValueType type = holding(range, 32, {});
  std::vector<Expr> steps;
  for (std::int64_t lane = 0; lane < out.lanes; lane++) steps.emplace_back(lane * step);
  return out.named({Form::Vector, Expr({Expr::Kind::List, steps}), type, range}, "steps");
}

Lanewise LaneArithmetic::compare(Operator op, Lanewise a, Lanewise b) {
  if (a.isUniform() && b.isUniform()) return uniformTruth(ir::binary(a.expr, op, b.expr));
  a = numberOf(a), b = numberOf(b);
  if (isReal(a.type)) noteUse(a), noteUse(b);
  const ValueType type = isReal(a.type) ? a.type : holding(a.range.united(b.range), 8, {&a, &b});
  Lanewise result = maskIn(ir::binary(operand(a, type), op, operand(b, type)), type.bits);
  // The lanes of a comparison are `char` or `long`, which are other types than ours.
  if (const ValueType own = out.vectorOf(result.type); type.bits == 8 || type.bits == 64)
    result.expr = cast(own, result.expr);
  if (type.bits == 64 && out.lanes == 2) result.expr = out.intrinsic("mask", result.type, {result.expr});
  const bool isStrict = op == Operator::Less || op == Operator::Greater;
  if (op <= Operator::GreaterEqual && (isStrict || !isReal(type)))
    std::tie(result.lesser, result.greater) =
        op <= Operator::LessEqual ? std::pair(a.expr, b.expr) : std::pair(b.expr, a.expr);
  return result;
}

Lanewise LaneArithmetic::unary(Operator op, const ValueType &type, const Lanewise &a) {
  if (op == Operator::Not) return negation(truthOf(a));
  if (isReal(type)) return {a.form, ir::unary(op, a.expr), a.type};
  const Lanewise from = convert(uniform(op == Operator::Negate ? 0 : -1), type);
  Lanewise result = integers(Operator::Subtract, type, from, a);
  if (result.isUniform()) result.expr = ir::unary(op, a.expr);
  return result;
}

Lanewise LaneArithmetic::binary(Operator op, const ValueType &type, const Lanewise &a, const Lanewise &b) {
  if (isComparison(op)) return compare(op, a, b);
  if (!isReal(type)) return integers(op, type, a, b);
  if (a.isUniform() && b.isUniform()) return uniform(ir::binary(a.expr, op, b.expr), type);
  noteUse(a), noteUse(b);
  const Expr left = operand(a, type);
  return vector(ir::binary(left, op, operand(b, type)), type);
}

Lanewise LaneArithmetic::integers(Operator op, const ValueType &type, Lanewise a, Lanewise b) {
  if (a.isMask() && b.isMask() && (op == Operator::BitAnd || op == Operator::BitOr))
    return logical(op == Operator::BitAnd ? Operator::And : Operator::Or, a, b);
  a = numberOf(a), b = numberOf(b);
  const bool mayTrap = isShift(op) ? !b.range.within({0, type.bits - 1}) : isDivision(op) && b.range.low <= 0;
  if (mask && mayTrap) b = select(*mask, b, convert(uniform(1), type));
  const std::optional<IntegerRange> exact = rangeOf(op, a.range, b.range);
  const bool fits = exact && exact->fits(type);
  const IntegerRange range = fits ? *exact : IntegerRange::of(type);
  const bool wraps =
      mayOverflow(op) && type.kind == Class::Signed && (!fits || (op == Operator::ShiftLeft && a.range.low < 0));
  if (a.isUniform() && b.isUniform() && !(mask && wraps))
    return {Form::Uniform, ir::binary(a.expr, op, b.expr), type, range};

  // No processor multiplies or shifts bytes.
  int bits = op == Operator::Multiply || isShift(op) || isDivision(op) ? 16 : 8;
  while (isShift(op) && bits < type.bits && b.range.high >= bits) bits *= 2;
  const IntegerRange all = range.united(a.range).united(isShift(op) ? range : b.range);
  const ValueType own = fits && !wraps ? holding(all, bits, {&a, &b}) : laneType(type.kind, type.bits);
  // A lane that is off may overflow, and so may a partial result.
  const ValueType working = wraps ? laneType(Class::Unsigned, own.bits) : own;
  const Expr left = b.isUniform() || isShift(op) ? held(a, working) : operand(a, working);
  const Expr result = ir::binary(left, op, operand(b, working));
  return {Form::Vector, wraps ? cast(out.vectorOf(own), result) : result, own, range, wraps ? result : Expr()};
}

Lanewise LaneArithmetic::lowBits(Operator op, const ValueType &type, const Lanewise &a, const Lanewise &b, int bits) {
  const ValueType narrow = laneType(Class::Unsigned, std::max(bits, op == Operator::Multiply || isShift(op) ? 16 : 8));
  const std::optional<IntegerRange> exact = rangeOf(op, a.range, b.range);
  const auto fits = [&](Class kind) {
    return exact && exact->united(a.range).united(b.range).fits(laneType(kind, narrow.bits));
  };
  if ((a.isUniform() && b.isUniform()) || a.isMask() || b.isMask() || fits(Class::Signed) || fits(Class::Unsigned) ||
      (isShift(op) && !b.range.within({0, narrow.bits - 1})))
    return integers(op, type, a, b);
  const Expr left = b.isUniform() || isShift(op) ? held(a, narrow) : operand(a, narrow);
  return vector(ir::binary(left, op, operand(b, narrow)), narrow);
}

Lanewise LaneArithmetic::convert(const Lanewise &value, const ValueType &type) {
  needLanesOf(type);
  if (type.kind == Class::Bool) return truthOf(value);
  const bool fromReal = isReal(value.type);
  if (fromReal && isReal(type) && value.type.bits == type.bits) return value;
  const bool keeps = !fromReal && !isReal(type) && value.range.fits(type);
  // Where no lane is on, a number may be too large to become an integer.
  const bool mayTrap = mask && fromReal && !isReal(type);
  if (value.isUniform() && !mayTrap) {
    const bool isSame = !fromReal && value.type.kind == type.kind && value.type.bits == type.bits;
    Lanewise result = uniform(isSame ? value.expr : cast(type, value.expr), type);
    if (keeps) result.range = value.range;
    if (const auto number = value.expr.literal(); number && isReal(type) && *number >= 0 && *number < ExactInFloat)
      result.expr = userText(std::to_string(*number) + (type.bits == 32 ? ".0f" : ".0"));
    return result;
  }
  if (keeps) return value;
  // The lanes stay as wide as they are, and as the masks that may choose among them.
  if (!fromReal && type.kind == Class::Unsigned && type.bits < std::min(value.type.bits, 32)) {
    const IntegerRange range = IntegerRange::of(type);
    return {Form::Vector, ir::binary(value.expr, Operator::BitAnd, static_cast<std::int64_t>(range.high)),
            value.type,   range,
            {},           value.expr};
  }
  if (!fromReal && !isReal(type)) return vector(held(value, type), type);
  const auto converted = [&](const Expr &lanes, const ValueType &to) {
    return vector(invoke("__builtin_convertvector", {lanes, name(out.vectorOf(to).spelling)}), to);
  };
  noteUse(value);
  if (!fromReal)
    return converted(held(value, value.range.fits(intType()) ? intType() : holding(value.range, 32, {})), type);
  const Expr source = held(mayTrap ? select(*mask, value, convert(uniform(0), value.type)) : value, value.type);
  return isReal(type) || type.bits >= 32 ? converted(source, type) : convert(converted(source, intType()), type);
}

Lanewise LaneArithmetic::select(const Lanewise &test, const Lanewise &ifYes, const Lanewise &ifNo) {
  const IntegerRange range = ifYes.range.united(ifNo.range);
  if (test.isUniform() && ifYes.isUniform() && ifNo.isUniform())
    return {Form::Uniform, choose(test.expr, ifYes.expr, ifNo.expr),
            ifYes.type.bits >= ifNo.type.bits ? ifYes.type : ifNo.type, range};
  const Lanewise yes = numberOf(ifYes), no = numberOf(ifNo);
  const ValueType type = isReal(yes.type) ? yes.type : holding(range, 8, {&yes, &no});
  const bool isLeast = test.lesser == yes.expr && test.greater == no.expr,
             isMost = test.greater == yes.expr && test.lesser == no.expr;
  std::vector<Expr> operands;
  if (!isLeast && !isMost) operands.push_back(maskOf(test, type.bits));
  for (const Lanewise *each : {&yes, &no}) operands.push_back(held(*each, type));
  Lanewise result = vector(out.intrinsic(isLeast ? "min" : isMost ? "max" : "select", type, operands), type);
  result.range = range;
  if (isLeast) result.range.high = std::min(yes.range.high, no.range.high);
  if (isMost) result.range.low = std::max(yes.range.low, no.range.low);
  result.isChosen = isReal(type);
  return result;
}

} // namespace loopweave::passes::vectors
