#include "analysis/frontend/walk/drafting/Outline.h"

using namespace clang;

namespace loopweave::walk {

bool ReductionClause::admits(Reduction update) const {
  return !declared.empty() || update == operation ||
         (isExtreme(update) && isExtreme(operation) && isMinimum(update) == isMinimum(operation));
}

bool divideIntoRows(FixpointState &fixpoint, const LoopDraft &loop, const std::vector<Polynomial> &lengths,
                    bool onTrust) {
  if (!loop.extent) return false;
  std::vector<Polynomial> chain;
  for (const Polynomial &length : lengths) {
    const auto rows = divideExactly(chain.empty() ? *loop.extent : chain.back(), length);
    if (rows ? *rows != 1 && (chain.empty() || !rows->constant()) : onTrust && chain.empty()) chain.push_back(length);
  }
  const auto isFiner = [node = loop.node, chain](const FixpointState &all) {
    return chain.size() > (all.rowLengths.contains(node) ? all.rowLengths.at(node).size() : 0);
  };
  if (!isFiner(fixpoint)) return false;
  fixpoint.widenings.emplace_back([node = loop.node, chain, isFiner](FixpointState &all) {
    if (isFiner(all)) all.rowLengths[node] = chain;
  });
  return true;
}

Undo Outline::checkpoint() {
  return [this, counts = std::array{drafts.size(), loops.size(), pragmas.size()},
          saved = std::tuple(usedHolders, buffers)] {
    drafts.resize(counts[0]);
    loops.resize(counts[1]);
    pragmas.resize(counts[2]);
    std::tie(usedHolders, buffers) = saved;
  };
}

} // namespace loopweave::walk
