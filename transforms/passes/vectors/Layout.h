// Where the elements that a vector loop names lie in relation to each other.
#pragma once

#include "analysis/model/Region.h"
#include "transforms/ir/Stmt.h"

namespace loopweave::passes::vectors {

/// Shuffles pay for up to this many interleaved numbers.
constexpr std::int64_t WidestGroup = 4;

/// The output has to be C99 or C++11 for the host, and a vector has to round as a scalar does, which x87's do not.
bool admitsVectors(const Region &region);

/// Of a register, where a vector loop runs.
inline int vectorBytesOf(const ir::For &loop, const Region &region) {
  return loop.lanes->processor ? loop.lanes->processor->vectorBytes : region.target.vectorBytes;
}

/// The user's own clauses count iterations, and so rule that out.
inline bool mayRunInBlocks(const ir::For &loop) {
  return loop.head.step == 1 && loop.head.type && !loop.threads->clauses && !loop.threads->waits;
}
/// Parts a loop with both threads and lanes. The threads share out blocks, and `inside` gets the vector loop over one.
ir::Code inBlocks(const ir::For &loop, std::int64_t size, std::set<std::string> &taken,
                  const std::function<ir::Code(const ir::For &)> &inside);

/// A value of the loop's counter, in the counter's type.
ir::Expr inTypeOf(const ir::LoopHead &head, const ir::Expr &value);

/// A sum of multiples of expressions that are no sums.
struct LinearForm {
  std::vector<std::pair<ir::Expr, std::int64_t>> terms;
  std::int64_t constant = 0;

  /// How much greater `other` is, if that is a constant.
  std::optional<std::int64_t> distanceTo(const LinearForm &other) const;
};

LinearForm linearForm(const ir::Expr &index);

/// How many elements further on a subscript names when the counter grows by one, if that is a constant.
std::optional<std::int64_t> stepOf(const ir::Expr &element, const ir::Expr &counter);

/// Whether two variables of one vector loop share no element. `tests` gets what has to hold for that.
bool liesApart(const Region &region, int first, int second, std::vector<ir::Expr> &tests);

} // namespace loopweave::passes::vectors
