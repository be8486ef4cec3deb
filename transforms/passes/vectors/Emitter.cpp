#include "transforms/passes/vectors/Emitter.h"

#include "analysis/model/Strings.h"

#include <ranges>
#include <utility>

namespace loopweave::passes::vectors {

using namespace ir;

ValueType Emitter::vectorOf(const ValueType &number, std::int64_t share) {
  needLanesOf(number);
  const ValueType lane = laneType(number.kind, number.bits);
  traits.widestBits = std::max(traits.widestBits, static_cast<int>(lane.bits / share));
  for (const Definition &known : types)
    if (known.type == lane && known.value.literal() == lanes / share) return namedType(known.name);
  const std::string own = names.claim(shortName(lane, lanes / share));
  return namedType(types.emplace_back(own, Definition::Form::Vector, lane, lanes / share).name);
}

Expr Emitter::vectorAt(const Expr &address, const ValueType &number, bool isLoad) {
  return pointee(cast((isLoad ? "const " : "") + vectorOf(number).spelling + " *", address));
}

Expr Emitter::intrinsic(const std::string &operation, const ValueType &number, std::vector<Expr> operands,
                        std::int64_t count) {
  vectorOf(number, count > 0 && count < lanes ? lanes / count : 1);
  return Expr({.kind = Expr::Kind::Intrinsic,
               .operands = std::move(operands),
               .type = laneType(number.kind, number.bits),
               .low = count > 0 ? count : lanes,
               .text = operation});
}

// Each step takes two vectors: what has been picked so far, and the next source.
Expr Emitter::shuffle(const std::vector<Expr> &sources, const std::vector<std::int64_t> &picks) const {
  Expr picked = sources.front();
  for (int next = std::min(1, count(sources) - 1); next < count(sources); next++) {
    std::vector<Expr> operands{picked, sources[next]};
    for (int lane = 0; lane < count(picks); lane++) {
      const std::int64_t source = picks[lane] / lanes, within = picks[lane] % lanes;
      operands.emplace_back(picks[lane] < 0 || source > next ? -1
                            : source == 0 && next <= 1       ? within
                            : source == next                 ? lanes + within
                                                             : lane);
    }
    picked = invoke("loopweave_shuffle", operands);
  }
  return picked;
}

void Emitter::define(const Definition &definition) {
  if (stretches.empty() || !stretches.back().code.empty()) stretches.emplace_back();
  stretches.back().definitions.push_back(definition);
}

Expr Emitter::freshName(const std::string &wanted) {
  // The library's parameters have names that are not ours to use.
  const std::size_t start = wanted.find_first_not_of("_0123456789");
  const std::string stem = start == std::string::npos ? "value" : wanted.substr(start);
  const int use = ++uses[stem];
  return name(names.claim(use == 1 ? stem : stem + (stem.ends_with('_') ? "" : "_") + std::to_string(use)));
}

Lanewise Emitter::named(Lanewise value, const std::string &wanted) {
  const bool isWrapped = value.isUniform() && (value.expr.is(Expr::Kind::Cast) || value.expr.is(Operator::Negate));
  if ((isWrapped ? value.expr[0] : value.expr)->operands.empty()) return value;
  const std::string own = freshName(wanted)->text;
  define(defineConstant(own, value.isUniform() ? value.type : vectorOf(value.type), value.expr));
  value.expr = name(own);
  value.asUnsigned = value.uncut = {};
  return value;
}

Expr Emitter::variable(const std::string &wanted, const ValueType &type, const Expr &start) {
  const std::string own = freshName(wanted)->text;
  emit(declare(defineVariable(own, type, start ? start : Expr({Expr::Kind::List, {0}}))));
  return name(own);
}

void Emitter::emit(Code code) {
  if (stretches.empty()) stretches.emplace_back();
  stretches.back().code += std::move(code);
}

Code Emitter::capture(const std::function<void()> &build) {
  std::vector<Stretch> outer = std::exchange(stretches, {});
  build();
  Code code;
  for (Stretch &stretch : stretches | std::views::reverse)
    code = (std::move(stretch.code) + std::move(code)).after(stretch.definitions);
  stretches = std::move(outer);
  return code;
}

} // namespace loopweave::passes::vectors
