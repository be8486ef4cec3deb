#include "transforms/passes/vectors/Recurrences.h"

#include "transforms/ir/Visit.h"

namespace loopweave::passes::vectors {

using namespace ir;

/// Stands for a running sum while its terms are worked out, which must not need it.
constexpr const char *Unknown = "loopweave_sum";

/// The sums of a vector's first lanes may overflow where the running sum does not.
static ValueType wrapping(const ValueType &type) { return laneType(ValueType::Kind::Unsigned, type.bits); }

RunningSums::Sum &RunningSums::sumAt(const LanePlace &place) {
  Sum &sum = sums.try_emplace(place.variable, Sum{place}).first->second;
  if (sum.place != place) throw Unsupported();
  return sum;
}

void RunningSums::lookAhead(const std::function<void()> &body) {
  looksAhead = true;
  const Code code = out.capture(body);
  looksAhead = false;
  if (freeNames(code).contains(Unknown) || termsAhead.empty()) throw Unsupported();
  for (const Definition &terms : termsAhead) out.emit(declare(terms));
  out.emit(code.scoped());
  for (auto &[variable, sum] : sums) sum.isUpdated = false;
}

Lanewise RunningSums::inclusive(const LanePlace &previous, const Lanewise &terms) {
  const ValueType &type = terms.type;
  const Expr zero = out.named(vector(Expr({Expr::Kind::List, {0}}), type), "zero").expr;
  Lanewise sum = terms;
  for (std::int64_t shift = 1; shift < out.lanes; shift *= 2) {
    std::vector<std::int64_t> picks;
    for (std::int64_t lane = 0; lane < out.lanes; lane++) picks.push_back(out.lanes + lane - shift);
    sum = out.named(vector(binary(sum.expr, Operator::Add, out.shuffle({zero, sum.expr}, picks)), type), "sums");
  }
  return out.named(vector(binary(sum.expr, Operator::Add, cast(type, previous.lvalue())), type), "sums");
}

void RunningSums::start(Sum &sum) {
  const Lanewise terms = vector(sum.terms, wrapping(sum.place.type));
  sum.now = inclusive(sum.place, terms);
  sum.before = out.named(vector(binary(sum.now->expr, Operator::Subtract, terms.expr), terms.type), "sums");
}

Lanewise RunningSums::read(const LanePlace &place) {
  Sum &sum = sumAt(place);
  if (place.stride != 0) return memory.load(place);
  if (looksAhead) return uniform(name(Unknown), place.type);
  if (!sum.now && !sum.terms && termsAhead.empty()) throw ReadsEarly();
  if (!sum.now && !sum.terms) throw Unsupported();
  if (!sum.now) start(sum);
  return arithmetic.convert(*(sum.isUpdated ? sum.now : sum.before), place.type);
}

void RunningSums::add(const LanePlace &place, const LanePlace &previous, const Lanewise &term) {
  Sum &sum = sumAt(place);
  if (!place.stride || memory.distance(previous, place) != place.stride || sum.isUpdated ||
      (place.stride != 0 && (arithmetic.mask || looksAhead)))
    throw Unsupported();
  sum.isUpdated = true;
  out.traits.isRepeatable = false;
  const ValueType type = wrapping(place.type);
  const Lanewise all = vector(arithmetic.held(term, type), type);
  const Lanewise own = arithmetic.mask ? arithmetic.select(*arithmetic.mask, all, uniform(0)) : all;
  if (looksAhead) {
    sum.terms = out.freshName("terms");
    termsAhead.push_back(defineVariable(sum.terms->text, out.vectorOf(type)));
    return out.emit(assign(sum.terms, own.expr));
  }
  if (!sum.now) sum.now = inclusive(previous, sum.terms ? vector(sum.terms, type) : out.named(own, "terms"));
  if (place.stride != 0) return memory.store(place, *sum.now);
  out.emit(assign(place.lvalue(), cast(place.type, subscript(sum.now->expr, out.lanes - 1))));
}

} // namespace loopweave::passes::vectors
