#include "analysis/frontend/walk/arrays/Placements.h"

#include "analysis/model/Relations.h"

namespace loopweave::walk {

/// The parameters of an offset that are no part of a stride, and bound no loop.
static std::set<int> placementOf(Walker &walker, const Symbols &symbols, const Polynomial &offset) {
  std::set<int> atoms = offset.atoms();
  for (const auto &[varying, factor] : symbols.coefficients(offset))
    for (const int atom : varying.empty() ? std::set<int>() : factor.atoms()) atoms.erase(atom);
  std::erase_if(atoms, [&](int atom) {
    return symbols[atom].kind != Atom::Kind::Parameter || llvm::any_of(walker.outline.drafts, [&](const Draft &draft) {
             return involves(call(isl_map_from_domain, draft.statement.domain), symbols[atom].parameter.name);
           });
  });
  return atoms;
}

std::vector<std::vector<ShapedTouch>> partsOfArray(Walker &walker, Memory &memory, const Lvalue &start,
                                                   const std::vector<ShapedTouch> &uses) {
  const Object &object = memory[start.object];
  if (object.isInside() || object.tables > 0 || !object.lifetime.liveOut || memory.syntax.offloads() ||
      llvm::none_of(uses, [](const ShapedTouch &use) { return use.touch->isWrite; }))
    return {uses};
  std::map<std::set<int>, std::vector<ShapedTouch>> parts;
  for (const ShapedTouch &use : uses)
    parts[placementOf(walker, memory.symbols, offsetOf(*use.touch, start.path.size()))].push_back(use);
  // In `a[i] = a[i + k]`, k is rather a distance within one array.
  for (const auto &[one, own] : parts)
    for (const auto &[other, others] : parts)
      if (one != other && std::ranges::includes(one, other)) return {uses};
  FixpointState &fixpoint = walker.evaluator.fixpoint;
  fixpoint.sawUseForTest |= parts.size() > 1;
  if (!fixpoint.assumesMore && !memory.syntax.leavesAllToAuto()) return {uses};
  const auto each = llvm::make_second_range(parts);
  return {each.begin(), each.end()};
}

} // namespace loopweave::walk
