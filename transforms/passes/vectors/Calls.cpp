#include "transforms/passes/vectors/Calls.h"

#include "analysis/model/MathFunctions.h"
#include "analysis/model/Strings.h"

namespace loopweave::passes::vectors {
namespace {

using namespace ir;

class ExactCalls {
public:
  ExactCalls(Emitter &out, LaneArithmetic &arithmetic) : out(out), arithmetic(arithmetic) {}

  Lanewise call(const std::string &function, const ValueType &type, std::vector<Lanewise> arguments) {
    for (Lanewise &each : arguments)
      if (!each.isUniform()) each = out.named(each, "value");
    const Lanewise &a = arguments.front(), &b = arguments.back();
    if (function == "min") return pick(b, a, b, a);
    if (function == "max") return pick(a, b, b, a);
    if (function == "clamp") return call("min", type, {call("max", type, {a, arguments[1]}), b});
    if (function.ends_with("abs")) return isReal(type) ? withSign(a, {}) : absolute(a, type);
    if (function == "copysign") return withSign(a, b);
    if (function == "isnan") return arithmetic.binary(Operator::NotEqual, type, a, a);
    // GCC makes no instruction of the others without a flag, in case the program looks at its exceptions.
    out.traits.stopsGcc |= function != "fma";
    out.traits.stopsBoth |= function == "sqrt";
    if (function.starts_with('l'))
      return arithmetic.convert(call(function.ends_with("rint") ? "rint" : "round", a.type, {a}), type);
    if (function == "round") return roundHalfAway(a);
    std::vector<Expr> operands;
    for (const Lanewise &each : arguments) operands.push_back(arithmetic.held(each, type));
    return vector(out.intrinsic(function == "nearbyint" ? "rint" : function, type, operands), type);
  }

private:
  /// `lesser < greater ? yes : no`
  Lanewise pick(const Lanewise &lesser, const Lanewise &greater, const Lanewise &yes, const Lanewise &no) {
    return arithmetic.select(arithmetic.binary(Operator::Less, intType(), lesser, greater), yes, no);
  }

  Lanewise absolute(const Lanewise &a, const ValueType &type) {
    const Lanewise opposite = out.named(arithmetic.unary(Operator::Negate, type, a), "opposite");
    Lanewise result = pick(opposite, a, a, opposite);
    result.range.low = std::max<Wide>(result.range.low, 0);
    return result;
  }

  Lanewise withSign(const Lanewise &a, const std::optional<Lanewise> &sign) {
    const ValueType bits = out.vectorOf(laneType(ValueType::Kind::Signed, a.type.bits));
    const Expr magnitude = userText(a.type.bits == 32 ? "0x7fffffff" : "0x7fffffffffffffffLL");
    const auto masked = [&](const Lanewise &each, const Expr &mask) {
      return binary(cast(bits, arithmetic.held(each, a.type)), Operator::BitAnd, mask);
    };
    Expr result = masked(a, magnitude);
    if (sign) result = binary(result, Operator::BitOr, masked(*sign, unary(Operator::Complement, magnitude)));
    return vector(cast(out.vectorOf(a.type), result), a.type);
  }

  /// Each step is exact, so the rounding mode has no say.
  Lanewise roundHalfAway(const Lanewise &a) {
    const ValueType &type = a.type;
    const auto number = [&](const char *digits) {
      return uniform(userText(digits + std::string(type.bits == 32 ? "f" : "")), type);
    };
    const Lanewise whole = out.named(call("trunc", type, {a}), "whole");
    const Lanewise rest = withSign(arithmetic.binary(Operator::Subtract, type, a, whole), {});
    const Lanewise next = arithmetic.binary(Operator::Add, type, whole, withSign(number("1.0"), a));
    return arithmetic.select(arithmetic.binary(Operator::GreaterEqual, intType(), rest, number("0.5")), next, whole);
  }

  Emitter &out;
  LaneArithmetic &arithmetic;
};

/// The lanes whose result is zero for an argument that is common in data, but that the library hands to its scalar
/// code: a black pixel to a power, or the exponential of a masked score.
std::optional<Lanewise> plainZeros(std::string_view function, const ValueType &type,
                                   const std::vector<Lanewise> &arguments, Emitter &out, LaneArithmetic &arithmetic) {
  const auto compare = [&](const Lanewise &a, Operator op, int b) {
    return arithmetic.binary(op, intType(), a, arithmetic.convert(uniform(b), a.type));
  };
  if (function == "exp") return compare(arguments[0], Operator::Less, type.bits == 32 ? -105 : -746);
  if (function != "pow" || arguments[0].isUniform()) return std::nullopt;
  // An odd power of -0 keeps the sign.
  const ValueType bits = laneType(ValueType::Kind::Signed, type.bits);
  const Lanewise base = vector(cast(out.vectorOf(bits), arithmetic.held(arguments[0], type)), bits);
  return arithmetic.logical(Operator::And, compare(base, Operator::Equal, 0),
                            compare(arguments[1], Operator::Greater, 0));
}

Lanewise approximately(const MathFunction &function, const ValueType &type, std::vector<Lanewise> arguments,
                       Emitter &out, LaneArithmetic &arithmetic) {
  const std::string name(function.name);
  const auto number = [&](int value) { return arithmetic.convert(uniform(value), type); };
  for (Lanewise &each : arguments)
    if (!each.isUniform()) each = out.named(each, "value");
  std::optional<Lanewise> isZero = plainZeros(name, type, arguments, out, arithmetic);
  if (isZero)
    isZero = out.named(*isZero, "is_zero"), arguments[0] = arithmetic.select(*isZero, number(1), arguments[0]);
  // The library has nothing shorter than a register.
  const std::int64_t lanes = std::max<std::int64_t>(out.lanes, 128 / type.bits);
  const auto resized = [&](const Expr &source, std::int64_t from, std::int64_t to) {
    std::vector<Expr> operands{source, source};
    for (std::int64_t lane = 0; lane < to; lane++) operands.emplace_back(lane % from);
    return from == to ? source : invoke("__builtin_shufflevector", operands);
  };
  std::vector<Expr> operands;
  for (const Lanewise &each : arguments) {
    // An argument out of the usual range is slow, and a lane that is off may have any.
    const Lanewise own = arithmetic.mask ? arithmetic.select(*arithmetic.mask, each, number(1)) : each;
    const Lanewise held = vector(arithmetic.held(own, type), type);
    operands.push_back(resized((lanes > out.lanes ? out.named(held, "value") : held).expr, out.lanes, lanes));
  }
  out.traits.stopsBoth = true;
  out.traits.approximations.insert("LOOPWEAVE_HAS_" + name + "_" + shortName(type, lanes) +
                                   (out.processor.empty() ? "" : "_" + out.processor));
  out.traits.libmvecSince = std::max(out.traits.libmvecSince, function.libmvecSince);
  const Lanewise result = vector(resized(out.intrinsic(name, type, operands, lanes), lanes, out.lanes), type);
  return isZero ? arithmetic.select(*isZero, number(0), result) : result;
}

std::string plainName(const Operation &call) { return call.name.substr(call.name.starts_with("__builtin_") ? 10 : 0); }

} // namespace

Lanewise callOnLanes(const Operation &call, std::vector<Lanewise> arguments, Emitter &out, LaneArithmetic &arithmetic,
                     LaneScope &scope) {
  const MathFunction *function = mathFunctionNamed(call.name);
  const bool isUniform = std::ranges::all_of(arguments, &Lanewise::isUniform);
  if (function && function->libmvecSince == 0)
    return ExactCalls(out, arithmetic).call(std::string(function->name), call.type, arguments);
  if (function && call.isApproximate && !isUniform)
    return approximately(*function, call.type, arguments, out, arithmetic);

  const std::string callee = call.text.empty() ? call.name : plainText(call.text);
  std::vector<Expr> scalars;
  for (int index = 0; index < count(arguments); index++) {
    const ValueType &type = call.operands[index].type;
    const Lanewise &each = arguments[index];
    scalars.push_back(each.isUniform() ? each.expr
                                       : scope.laneOf(out.named(vector(arithmetic.held(each, type), type), "value")));
  }
  out.traits.stopsBoth |= staysScalar(call);
  if (isUniform) return scope.valueOf(invoke(callee, scalars), call.type, plainName(call) + "_value");
  out.traits.hasScalarWork = true;
  if (staysScalar(call)) out.traits.scalarCalls.push_back(call);
  const Lanewise result = vector(out.variable(plainName(call) + "_lanes", out.vectorOf(call.type)), call.type);
  scope.overLanes(assign(scope.laneOf(result), invoke(callee, scalars)));
  return result;
}

bool staysScalar(const Operation &call) {
  if (call.kind == Operation::Kind::Opaque || call.kind == Operation::Kind::Loop) return !call.name.empty();
  if (call.kind == Operation::Kind::Binary) return isReal(call.type) && call.type.bits > 64;
  if (call.kind != Operation::Kind::Library) return false;
  if (const MathFunction *function = mathFunctionNamed(call.name))
    return function->libmvecSince > 0 || function->name == "sqrt";
  // Most other built-ins count or move bits, or classify a number.
  return !call.name.starts_with("__builtin_") || isReal(call.type);
}

Diagnostic warnOfScalarCode(const Operation &call, const Directive &vectorize, bool stopsLoop) {
  const std::string effect = stopsLoop ? "keeps the loop of " + vectorize.spelling() + " scalar"
                                       : "runs lane by lane under " + vectorize.spelling();
  if (call.kind == Operation::Kind::Binary)
    return {vectorize.location, "arithmetic in '" + call.type.spelling + "', which has no vectors, " + effect};
  if (call.kind != Operation::Kind::Library) return {call.location, "this " + call.name + " " + effect};
  const MathFunction *function = mathFunctionNamed(call.name);
  const std::string name = plainName(call);
  if (name.find("assert") != std::string::npos)
    return {call.location,
            "this assertion keeps the loop of " + vectorize.spelling() + " from running on whole vectors",
            {{call.location, "the guard takes over an accessor's assertion if it only compares counters and sizes; "
                             "-DNDEBUG removes any"}}};
  Diagnostic warning{call.location, "the call to '" + name + "' " + effect};
  if (!function || (call.type.bits > 64)) return warning;
  if (!stopsLoop && !call.isApproximate && function->libmvecSince > 0)
    warning.notes.push_back(
        {vectorize.location, "approximate(" + name + ") allows a vector version, within 4 units in the last place"});
  else
    warning.notes.push_back(
        {call.location,
         "it has a vector version only where the code around it computes with plain numbers, with no switch or jump"});
  return warning;
}

} // namespace loopweave::passes::vectors
