#include "analysis/frontend/walk/operations/Arithmetic.h"

#include <bit>

using namespace clang;

namespace loopweave::walk {

static bool hasHalf(const Symbols &symbols, const Polynomial &value) {
  return std::ranges::any_of(value.atoms(), [&](int atom) { return symbols[atom].kind == Atom::Kind::Half; });
}

Arithmetic::Arithmetic(Memory &memory, ProgramPoint &point, Assumptions &assumptions, Divisions &divisions)
    : memory(memory), symbols(memory.symbols), context(memory.context), point(point), assumptions(assumptions),
      divisions(divisions) {}

/// Then a shift to the right is a division.
bool Arithmetic::isNeverNegativeOrEven(const Value &value, std::int64_t shift) {
  if (shift == 1 && symbols.half(value.number)) return true;
  const auto isNatural = [&](int atom) { return assumptions.isAtLeast(Polynomial::ofAtom(atom), 0); };
  return std::ranges::all_of(value.number.terms, [](const auto &term) { return term.second > 0; }) &&
         std::ranges::all_of(value.number.atoms(), isNatural);
}

/// `i * (i - 1)` does not wrap if neither factor is large, and the second is negative only where the first is 0.
Value Arithmetic::settleProduct(Value value) {
  const auto isCounter = [&](int atom) { return symbols[atom].position >= 0; };
  const std::set<int> atoms = value.number.atoms();
  const auto counter = std::ranges::find_if(atoms, isCounter);
  if (counter == atoms.end() || symbols.isLinear(value.number)) return value;
  const Polynomial first = Polynomial::ofAtom(*counter);
  const auto second = divideExactly(value.number, first);
  if (!second || !second->atoms().contains(*counter) || !symbols.affine(*second, point.rank()) ||
      !assumptions.isAtLeast(first, 0))
    return value;
  const isl::set positive =
      point.flow.may.intersect(symbols.affine(first, point.rank())->gt_set(constant(point.rank(), 0)));
  const isl::val most = islValue((value.wraps->bits - 1) / 2).pow2();
  value.needs.push_back({first, positive, {}, most});
  value.needs.push_back({*second, positive, islValue(0), most.sub(1)});
  value.wraps.reset();
  return value;
}

Value Arithmetic::apply(BinaryOperatorKind kind, Value left, Value right, QualType type) {
  const auto integer = integerType(context, type);
  if (!integer || !left.isInteger() || !right.isInteger()) {
    const bool isInvariant = left.kind == Value::Kind::Invariant && right.kind == Value::Kind::Invariant;
    Value result = isInvariant
                       ? invariant(left.text + " " + BinaryOperator::getOpcodeStr(kind).str() + " " + right.text, type,
                                   {left, right})
                       : memory.unknown(type);
    result.range = left.range.combined(kind, right.range, type);
    return result;
  }
  if (const auto shift = right.number.constant(); kind == BO_Shr && shift > 0 && shift < 31 &&
                                                  !symbols.isLinear(left.number) && isNeverNegativeOrEven(left, *shift))
    return apply(BO_Div, left, Value::of(std::int64_t{1} << *shift), type);
  if (kind == BO_Shr && !right.number.constant() && symbols.isInvariant(right.number) &&
      !symbols.isInvariant(left.number) && isNeverNegativeOrEven(left, 0))
    return apply(BO_Div, left, apply(BO_Shl, Value::of(1), right, context.LongLongTy), type);
  if (kind == BO_Div && left.wraps) left = settleProduct(left);
  const bool shiftWraps = kind == BO_Shl && context.getLangOpts().CPlusPlus14;
  if (kind == BO_Shl) {
    const Polynomial bits = (right = settle(right)).number;
    const auto fixed = bits.constant();
    const std::string &wide = memory.target.wideType;
    const int most = shiftWraps ? 31 : 62; // The guard's own product must not overflow.
    if (fixed ? *fixed < 0 || *fixed > most : !symbols.isInvariant(bits)) return memory.unknown(type);
    right.number =
        fixed ? std::int64_t{1} << *fixed
              : symbols.wideParameter("(" + wide + ")((unsigned " + wide + ")1 << (" + symbols.spell(bits) + " & 63))");
    kind = BO_Mul;
  }
  const bool isModular = kind == BO_Add || kind == BO_Sub || kind == BO_Mul;
  auto mask = right.number.constant();
  if (kind == BO_And && mask && !integer->isSigned && integer->bits < 64 && *mask >> (integer->bits - 1) == 1)
    right.number = *(mask = *mask - (std::int64_t{1} << integer->bits));
  const bool takesLowBits = kind == BO_And && mask && *mask >= 0;
  if (kind == BO_And && !mask && left.number.constant()) return apply(kind, right, left, type);
  // `x & ~7` clears the low bits whatever its type makes of the mask.
  if ((!isModular && !takesLowBits) || (isModular && integer->isSigned)) left = settle(left);
  if ((!isModular && !(kind == BO_And && mask)) || (isModular && integer->isSigned)) right = settle(right);
  std::optional<Polynomial> number;
  if (isModular)
    number = kind == BO_Add   ? left.number + right.number
             : kind == BO_Sub ? left.number - right.number
                              : left.number * right.number;
  else if (kind == BO_Div || kind == BO_Rem)
    number = divisions.quotientOrRemainder(kind == BO_Div, left.number, right.number);
  else
    number = bitwise(kind, left.number, right.number);
  if (!number || number->overflowed) return memory.unknown(type);
  Value result = Value::of(*number).needing(left).needing(right);
  if (isModular && (!integer->isSigned || shiftWraps)) result.wraps = integer;
  return result;
}

Value Arithmetic::settle(Value value) {
  if (!value.wraps) return value;
  const IntegerType type = *std::exchange(value.wraps, std::nullopt);
  const Need need = {value.number, point.flow.may, leastOf(type), mostOf(type)};
  if (const auto fixed = value.number.constant()) {
    const isl::val wrapped = wrappedInto(type, *fixed);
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
    if (linear && assumptions.holds(need)) return value;
    // A small number from data, such as a bin, is added to the start of its row. A hash wraps on purpose.
    constexpr std::int64_t Small = 1 << 16;
    const Polynomial data = value.number.filter([&](const Monomial &term) { return !symbols.isExact({term, 1}); });
    if (linear && (type.bits < 32 || !(symbols.isBoundedByScan(data) ||
                                       assumptions.holds({data, point.flow.may, islValue(0), islValue(Small)}))))
      return anything();
    if (!symbols.sufficientCondition(need, point.here())) return anything();
  } else if (!linear && hasHalf(symbols, value.number)) {
    return anything();
  } else if (type.bits < 32 && !assumptions.isCollecting()) {
    // Small types wrap on purpose more often than not.
    return linear && assumptions.holds(need) ? value : anything();
  }
  value.needs.push_back(need);
  return value;
}

Value Arithmetic::invariant(const std::string &text, QualType type, const std::vector<Value> &operands) {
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

std::optional<std::string> Arithmetic::invariantText(const Value &value, QualType type) {
  if (value.kind == Value::Kind::Invariant) return value.text;
  if (value.isInteger() && value.needs.empty() && symbols.isInvariant(value.number)) {
    const IntegerType own = integerType(context, type).value();
    return "(" + own.spelling + ")" + symbols.spellAs(value.number, own, value.wraps.has_value());
  }
  if (!value.isPointer() || value.places.size() > 1) return std::nullopt;
  if (value.places.empty()) return type->isFunctionPointerType() ? "0" : "(const volatile void *)0";
  const Lvalue &place = value.places[0];
  const Object &object = memory[place.object];
  if (place.where || object.kind != Object::Kind::Target || object.isMadeInside || place.path.size() != 1 ||
      !place.path[0].index.isZero())
    return std::nullopt;
  return "(const volatile void *)" + object.address;
}

std::optional<Polynomial> Arithmetic::bitwise(BinaryOperatorKind kind, const Polynomial &left,
                                              const Polynomial &right) {
  const auto fixed = right.constant();
  const auto lowBits = [&](std::uint64_t modulus) {
    if (!symbols.isExact(left) || !symbols.isLinear(left))
      return symbols.between(islValue(0), islValue(static_cast<std::int64_t>(modulus - 1)));
    return symbols.piecewise(symbols.affine(left, point.rank())->mod(static_cast<long>(modulus)));
  };
  if (fixed && *fixed != INT64_MAX) {
    const auto bits = static_cast<std::uint64_t>(*fixed);
    if (kind == BO_Shr && bits < (symbols.isInvariant(left) ? 32 : 63) && symbols.isLinear(left))
      return symbols.combine(left, std::int64_t{1} << bits, point.rank(),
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
  if (kind != BO_And || !symbols.isLinear(right) || !assumptions.isAtLeast(right, 0)) return std::nullopt;
  const isl::map below = symbols.range(right, point.rank()).apply_range(call(isl_map_lex_ge, universe(1).space()));
  return symbols.data(call(isl_map_lower_bound_si, below, isl_dim_out, 0, 0));
}

} // namespace loopweave::walk
