// Sums of products whose operands are results of the same nest. Most terms of a block need only finished blocks, and
// run as a matrix product:
//
//     for diagonal:  parallel for blocks:  for kc:  pack;  register tiles;    the terms at the edge, and the rest
#include "transforms/autoschedule/Patterns.h"

#include <array>

namespace loopweave::autoschedule {
namespace {

/// The three loops of one sum, and its accesses.
struct Product {
  int leaf = -1;
  int row = -1, column = -1, term = -1;
  int sum = -1;              ///< A variable.
  std::set<int> panels = {}; ///< The variables of the operands that move along `column`.
};

int unitStores(const Survey &survey, const Nest &nest, int loop) {
  int stores = 0;
  for (const int leaf : leavesIn(nest.leaves))
    for (int access = 0; access < count(survey.statementOf(leaf).accesses); access++)
      if (survey.statementOf(leaf).accesses[access].isWrite && survey.stride(leaf, access, loop) == Stride::Unit)
        stores++;
  return stores;
}

std::optional<Product> productIn(const Survey &survey, const Nest &nest, int leaf) {
  std::vector<int> loops(survey.tree.leaves[leaf].loops.begin() + nest.depth, survey.tree.leaves[leaf].loops.end());
  const std::vector<Access> &accesses = survey.statementOf(leaf).accesses;
  if (loops.size() != 3 || std::ranges::count_if(accesses, &Access::isWrite) != 1 ||
      std::ranges::any_of(loops, [&](int loop) { return survey.isShort(loop) || survey.tree.loops[loop].width > 1; }))
    return std::nullopt;
  const auto store = static_cast<int>(std::ranges::find_if(accesses, &Access::isWrite) - accesses.begin());
  const auto moves = [&](int access, int loop) { return survey.stride(leaf, access, loop) != Stride::None; };
  Product product{.leaf = leaf, .sum = accesses[store].variable};
  for (const int loop : loops)
    if (!moves(store, loop)) product.term = loop;
  if (product.term < 0) return std::nullopt;
  std::erase(loops, product.term);
  if (unitStores(survey, nest, loops[0]) > unitStores(survey, nest, loops[1])) std::swap(loops[0], loops[1]);
  product.row = loops[0], product.column = loops[1];
  for (int access = 0; access < count(accesses); access++) {
    if (!moves(access, product.term) || !moves(access, product.column)) continue;
    if (moves(access, product.row)) return std::nullopt;
    product.panels.insert(accesses[access].variable);
  }
  return product.panels.empty() ? std::nullopt : std::optional(product);
}

Recipe write(const Survey &survey, const Nest &nest, const std::vector<Product> &products, bool isComplete) {
  constexpr std::int64_t TermBlock = 512, TilesInBlock = 16;
  const Product &main = products.front();
  const bool freeColumns =
      std::ranges::all_of(products, [&](const Product &each) { return survey.isIndependent(each.column, nest.depth); });
  // A narrow block leaves few terms at its edge.
  const Target &target = survey.target;
  const bool isNarrow = !freeColumns && target.vectorRegisters > 16;
  const std::int64_t lanes = std::max<std::int64_t>(target.vectorBytes / survey.elementBytes(main.leaf), 1);
  const std::int64_t width = std::min(lanes * target.vectorRegisters / (isNarrow ? 16 : 8), ShortLoop),
                     height = isNarrow ? 8 : 6;

  Writer writer(survey, nest);
  const std::string row = survey.nameOf(main.row), column = survey.nameOf(main.column), term = survey.nameOf(main.term);
  Names band;
  for (const int loop : survey.tree.leaves[main.leaf].loops)
    if (survey.tree.depthOf(loop) >= nest.depth) band.push_back(survey.nameOf(loop));
  const bool termsLast = band.back() == term;
  if (termsLast) band.pop_back();
  writer.add("skew", band);
  const Names tiles = writer.tile({row, column}, {TilesInBlock * height, width});
  Names order{tiles[freeColumns ? 1 : 0], tiles[freeColumns ? 0 : 1]};
  const Names blocks = order;
  if (termsLast) band = {row, column}; // A tile of sums is laid out in this order.
  for (const std::string &loop : band) order.push_back(loop == row ? tiles[2] : loop == column ? tiles[3] : loop);
  writer.add("reorder", order);
  writer.threads(freeColumns ? "parallel" : "wavefront", freeColumns ? Names{blocks[0]} : blocks, nest,
                 freeColumns ? 4 : 32, !freeColumns);
  writer.add("isolate", {term, blocks[1]});
  const std::string panelLoop = writer.block(term, TermBlock);
  const Writer::Halves rows = writer.split(tiles[2], height);
  writer.add("reorder", {panelLoop, rows.outer, term, rows.inner, tiles[3]});
  writer.add("unroll", {rows.inner});
  writer.add("vectorize", {tiles[3]});
  for (const int panel : main.panels) writer.cache(panel, panelLoop);
  if (!isComplete) return writer.recipe;
  writer.cache(main.sum, rows.outer);

  for (const Product &product : products) {
    const int innermost = survey.tree.leaves[product.leaf].loops.back();
    if (!survey.isIndependent(product.column) || survey.countStrides({product.leaf}, product.column, Stride::Far) > 0)
      continue;
    if (products.size() > 1) writer.focus({product.leaf, product.leaf + 1}, 0);
    if (innermost != product.column) writer.add("reorder", {survey.nameOf(innermost) + "_edge", tiles[3] + "_edge"});
    writer.add("vectorize", {tiles[3] + "_edge"});
  }
  return writer.recipe;
}

/// Both ends of the sum move with the element, as in a table over intervals.
bool sumsBetween(const Survey &survey, const Product &product) {
  const Leaf &leaf = survey.tree.leaves[product.leaf];
  const int position = survey.tree.positionOf(leaf, product.term);
  const isl::map terms = unflatten(keepDims(leaf.counters.range(), 0, position + 1), position);
  return std::ranges::all_of(std::array{leastOf(terms), greatestOf(terms)}, [&](const std::optional<isl::pw_aff> &end) {
    return end && std::ranges::all_of(piecesOf(*end), [&](const auto &piece) {
             return call(isl_aff_involves_dims, piece.second.get(), isl_dim_in, 0, position);
           });
  });
}

/// Such a sum has terms at two edges of its block, so blocks are small, and one row at a time is in registers.
Recipe inRows(const Survey &survey, const Nest &nest, const Product &product, bool caches) {
  constexpr std::int64_t Block = 32;
  Writer writer(survey, nest);
  const Names band{survey.nameOf(product.row), survey.nameOf(product.column)};
  const std::string term = survey.nameOf(product.term);
  writer.add("skew", band);
  const Names tiles = writer.tile(band, {Block, Block});
  writer.threads("wavefront", {tiles[0], tiles[1]}, nest, 32, true);
  writer.add("isolate", {term, tiles[1]});
  writer.add("reorder", {term, tiles[3]});
  writer.add("vectorize", {tiles[3]});
  if (caches) writer.cache(product.sum, tiles[2]);
  return writer.recipe;
}

} // namespace

Proposal tileFactorization(const Survey &survey, const Nest &nest) {
  std::vector<Product> products;
  for (const int leaf : nest.deepest) {
    const std::optional<Product> product = productIn(survey, nest, leaf);
    const auto names = [&](const Product &each) {
      return std::tuple(survey.nameOf(each.row), survey.nameOf(each.column), survey.nameOf(each.term), each.sum,
                        each.panels);
    };
    if (!product || (!products.empty() && names(*product) != names(products.front()))) return {};
    products.push_back(*product);
  }
  if (sumsBetween(survey, products.front()))
    return {inRows(survey, nest, products.front(), true), inRows(survey, nest, products.front(), false)};
  return {write(survey, nest, products, true), write(survey, nest, products, false)};
}

} // namespace loopweave::autoschedule
