#include "transforms/schedule/Copies.h"

namespace loopweave {

std::vector<Leaf> inCopiesOfLoops(LoopTree &tree, std::vector<Leaf> leaves, int depth, const std::string &suffix) {
  std::map<int, int> copyOf;
  for (Leaf &leaf : leaves)
    for (int level = depth; level < count(leaf.loops); level++) {
      if (!copyOf.contains(leaf.loops[level])) {
        Loop copy = tree.loops[leaf.loops[level]];
        if (!copy.name.empty()) copy.name += suffix;
        copyOf[leaf.loops[level]] = tree.addLoop(copy);
      }
      leaf.loops[level] = copyOf[leaf.loops[level]];
    }
  return leaves;
}

std::vector<Leaf> copyLoop(LoopTree &tree, int loop, const std::string &suffix,
                           const std::function<isl::set(const Leaf &)> &kept) {
  const Span span = tree.leavesOf(loop);
  std::vector<Leaf> leaves;
  for (int index = span.first; index < span.last; index++) {
    Leaf leaf = tree.leaves[index];
    leaf.counters = leaf.counters.intersect_range(kept(leaf)).coalesce();
    if (!leaf.counters.is_empty()) leaves.push_back(leaf);
  }
  return inCopiesOfLoops(tree, leaves, tree.depthOf(loop), suffix);
}

void replaceLeaves(LoopTree &tree, Span old, const std::vector<Leaf> &leaves) {
  const auto first = tree.leaves.begin() + old.first;
  tree.leaves.insert(tree.leaves.erase(first, first + (old.last - old.first)), leaves.begin(), leaves.end());
}

} // namespace loopweave
