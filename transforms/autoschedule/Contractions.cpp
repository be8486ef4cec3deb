// c[i][j] += a[i][k] * b[k][j], with any number of loops of each kind and whatever stands before and after the sum:
//
//     for batches, jc, kc:  pack b
//       parallel for rows, io:  for jo:  a tile of c in registers
//         for k:  unrolled ii:  vector ji
#include "transforms/autoschedule/Patterns.h"

namespace loopweave::autoschedule {
namespace {

struct Contraction {
  std::set<int> sums;        ///< The variables that accumulate.
  int column = -1, row = -1; ///< The loops of the register tile.
  std::vector<int> panels;   ///< The reads that change along `column` and not along `row`.
  std::vector<int> batches;  ///< The other independent loops, if a panel changes along them.
  std::vector<int> rows;     ///< If none does.
  std::vector<int> terms;    ///< The loops of the sum.
};

std::optional<Contraction> recognize(const Survey &survey, const Nest &nest) {
  const std::vector<Access> &accesses = survey.statementOf(nest.main).accesses;
  const auto stride = [&](int access, int loop) { return survey.stride(nest.main, access, loop); };
  Contraction found;
  std::vector<int> free;
  for (const int loop : nest.path) {
    if (survey.tree.loops[loop].width > 1) return std::nullopt;
    (survey.isIndependent(loop, nest.depth) ? free : found.terms).push_back(loop);
  }
  for (int access = 0; access < count(accesses); access++) {
    if (!accesses[access].isWrite) continue;
    if (std::ranges::any_of(found.terms, [&](int loop) { return stride(access, loop) != Stride::None; }))
      return std::nullopt;
    found.sums.insert(accesses[access].variable);
  }
  if (found.sums.empty() || std::ranges::all_of(found.terms, [&](int loop) { return survey.isShort(loop); }))
    return std::nullopt;

  std::vector<int> operands = interval(0, count(accesses));
  std::erase_if(operands, [&](int access) {
    return std::ranges::all_of(found.terms, [&](int loop) { return stride(access, loop) == Stride::None; });
  });
  // Lanes go along the rows of the result, or failing that along those of an operand.
  const auto merit = [&](int loop) {
    int stores = 0;
    for (const int leaf : leavesIn(nest.leaves))
      for (int access = 0; access < count(survey.statementOf(leaf).accesses); access++)
        if (survey.statementOf(leaf).accesses[access].isWrite && survey.stride(leaf, access, loop) == Stride::Unit)
          stores++;
    return std::tuple(!survey.isShort(loop), stores, survey.countStrides({nest.main}, loop, Stride::Unit),
                      indexOf(free, loop));
  };
  if (free.size() < 2) return std::nullopt;
  found.column = std::ranges::max(free, {}, merit);
  std::erase(free, found.column);
  std::erase_if(operands, [&](int access) { return stride(access, found.column) == Stride::None; });
  found.panels = operands;
  for (const int loop : free) {
    const bool reuses = std::ranges::all_of(operands, [&](int access) { return stride(access, loop) == Stride::None; });
    (reuses ? found.rows : found.batches).push_back(loop);
  }
  if (operands.empty() || found.rows.empty() || survey.isShort(found.column)) return std::nullopt;
  found.row =
      std::ranges::max(found.rows, {}, [&](int loop) { return std::pair(!survey.isShort(loop), indexOf(free, loop)); });
  std::erase(found.rows, found.row);
  return found;
}

struct Extras {
  bool packs = false, blocksTerms = false, cachesSum = false;
};

Recipe write(const Survey &survey, const Nest &nest, const Contraction &shape, Extras extras) {
  constexpr std::int64_t TermBlock = 256;
  const Target &target = survey.target;
  const std::vector<Access> &accesses = survey.statementOf(nest.main).accesses;
  const std::int64_t bytes = survey.elementBytes(nest.main);
  // Six rows take three quarters of the registers, and leave the rest to the operands.
  const std::int64_t lanes = std::max<std::int64_t>(target.vectorBytes / bytes, 1);
  std::int64_t width = std::min(lanes * target.vectorRegisters / 8, ShortLoop), height = 6;
  // With 32 registers, half the width serves better for a second panel, or for the many partial tiles of a triangle.
  if (target.vectorRegisters > 16 && (shape.panels.size() > 1 || survey.isUneven(nest, shape.column) ||
                                      survey.trips(shape.column).value_or(width) < width))
    width /= 2, height = 8;
  if (const std::optional<std::int64_t> rows = survey.trips(shape.row);
      rows && *rows < 64 && *rows % height != 0 && *rows % 4 == 0)
    height = 4;
  height = std::max<std::int64_t>(height / count(shape.sums), 1);
  // A panel fills three eighths of the second-level cache; a sum that is not cut is taken to be four blocks long.
  // Where the rows come from a panel's own array, they are packed anew for each panel, so few and wide ones are better.
  const bool packsRows = std::ranges::any_of(interval(0, count(accesses)), [&](int access) {
    return !contains(shape.panels, access) && accesses[access].variable == accesses[shape.panels.front()].variable;
  });
  const std::int64_t panelRows = TermBlock * (extras.blocksTerms ? 1 : packsRows ? 2 : 4);
  const std::int64_t panelWidth =
      std::max<std::int64_t>(target.level2Bytes * 3 / 8 / (panelRows * bytes * width * count(shape.panels)), 1) * width;

  Writer writer(survey, nest);
  Names order;
  const auto place = [&](const std::vector<int> &loops) {
    for (const int loop : loops) order.push_back(survey.nameOf(loop));
  };
  place(shape.batches);
  if (extras.packs) order.push_back(writer.block(survey.nameOf(shape.column), panelWidth));
  Names team = order;
  if (extras.blocksTerms) order.push_back(writer.block(survey.nameOf(shape.terms.front()), TermBlock));
  const std::string panelLoop = order.empty() ? "" : order.back();
  const int outer = count(order);
  const Writer::Halves row = writer.split(survey.nameOf(shape.row), height);
  const Writer::Halves column = writer.split(survey.nameOf(shape.column), width);
  place(shape.rows);
  order.push_back(row.outer);
  if (std::ranges::all_of(shape.batches, [&](int loop) { return survey.isShort(loop); }))
    team.assign(order.begin() + outer, order.end());
  order.push_back(column.outer);
  place(shape.terms);
  order.insert(order.end(), {row.inner, column.inner});
  writer.add("reorder", order);
  writer.threads("parallel", team, nest, 4, survey.isUneven(nest, shape.row));
  writer.add("unroll", {row.inner});
  writer.add("vectorize", {column.inner});

  if (extras.blocksTerms) writer.focus({nest.main, nest.main + 1}, 0);
  std::set<int> packed;
  for (const int access : shape.panels)
    if (extras.packs && packed.insert(accesses[access].variable).second)
      writer.cache(accesses[access].variable, panelLoop);
  for (const int sum : shape.sums)
    if (extras.cachesSum) writer.cache(sum, column.outer);
  return writer.recipe;
}

/// The threads of a block, and the sums that each keeps in registers.
struct BlockShape {
  std::int64_t threadRows, threadColumns, rows, columns;
  std::int64_t terms; ///< That pass through shared memory at a time. With 0, each thread goes through all by itself.
};

/// A thread's columns lie apart, so that neighbouring threads reach neighbouring addresses.
Recipe writeForDevice(const Survey &survey, const Nest &nest, const Contraction &shape, bool cachesSum,
                      const BlockShape &block) {
  Writer writer(survey, nest);
  Names order;
  for (const int loop : nest.path)
    if (contains(shape.batches, loop) || contains(shape.rows, loop)) order.push_back(survey.nameOf(loop));
  order.push_back(writer.block(survey.nameOf(shape.row), block.threadRows * block.rows));
  order.push_back(writer.block(survey.nameOf(shape.column), block.threadColumns * block.columns));
  const Names blocks = order;
  const Writer::Halves row = writer.split(survey.nameOf(shape.row), block.rows),
                       column = writer.split(survey.nameOf(shape.column), block.threadColumns);
  const bool sharesPanels = block.terms > 0;
  const std::string terms = survey.nameOf(shape.terms.front());
  const Writer::Halves term = sharesPanels ? writer.split(terms, block.terms) : Writer::Halves{"", terms};
  if (sharesPanels) order.push_back(term.outer);
  order.insert(order.end(), {row.outer, column.inner, term.inner});
  for (const int loop : shape.terms)
    if (loop != shape.terms.front()) order.push_back(survey.nameOf(loop));
  order.insert(order.end(), {row.inner, column.outer});
  writer.add("reorder", order);
  writer.add("gpu_blocks", blocks);
  writer.add("gpu_threads", {row.outer, column.inner});
  writer.add("unroll", {row.inner});
  writer.add("unroll", {column.outer});

  const std::vector<Access> &accesses = survey.statementOf(nest.main).accesses;
  std::set<int> staged;
  for (int access = 0; access < count(accesses); access++)
    if (sharesPanels && survey.stride(nest.main, access, shape.terms.front()) != Stride::None &&
        staged.insert(accesses[access].variable).second)
      writer.cache(accesses[access].variable, term.outer);
  for (const int sum : shape.sums)
    if (cachesSum) writer.cache(sum, sharesPanels ? blocks.back() : column.inner);
  return writer.recipe;
}

} // namespace

Proposal tileContraction(const Survey &survey, const Nest &nest) {
  const std::optional<Contraction> shape = recognize(survey, nest);
  if (!shape) return {};
  const bool inMemory = std::ranges::all_of(shape->sums, [&](int sum) {
    return !survey.region.variables[sum].axes.empty() && survey.region.variables[sum].localDepth < 0;
  });
  if (survey.offloads) {
    if (survey.isShort(shape->row) || survey.isShort(shape->terms.front())) return {};
    constexpr std::int64_t ManyColumns = 256, RowBytes = 128;
    const std::int64_t bytes = std::max<std::int64_t>(survey.region.variables[*shape->sums.begin()].bytes, 4);
    const bool sharesPanels = survey.keepsRegistersAcrossBarriers;
    std::vector recipes{writeForDevice(survey, nest, *shape, inMemory, {16, 16, 4, 4, sharesPanels ? 16 : 0})};
    const BlockShape large = sharesPanels ? BlockShape{4, 32, 16, 4, RowBytes / bytes} : BlockShape{8, 32, 8, 4, 0};
    if (shape->sums.size() == 1 && shape->terms.size() == 1 && bytes <= 8 &&
        std::min(survey.trips(shape->row).value_or(ManyColumns), survey.trips(shape->column).value_or(ManyColumns)) >=
            ManyColumns)
      recipes.insert(recipes.begin(), writeForDevice(survey, nest, *shape, inMemory, large));
    return recipes;
  }
  const bool strided = std::ranges::any_of(
      shape->panels, [&](int access) { return survey.stride(nest.main, access, shape->column) != Stride::Unit; });
  const bool packs = strided || shape->terms.size() == 1;

  // Panels outside the rows would need a copy of a work array for each row of the whole nest.
  if (std::ranges::any_of(shape->sums, [&](int sum) { return survey.region.variables[sum].privatized; }))
    return {write(survey, nest, *shape, {false, false, true}), write(survey, nest, *shape, {})};
  std::vector<Recipe> recipes;
  if (inMemory && packs && shape->terms.size() == 1) recipes.push_back(write(survey, nest, *shape, {true, true, true}));
  if (inMemory) recipes.push_back(write(survey, nest, *shape, {packs, false, true}));
  recipes.push_back(write(survey, nest, *shape, {packs, false, false}));
  if (packs && !strided) recipes.push_back(write(survey, nest, *shape, {}));
  return recipes;
}

} // namespace loopweave::autoschedule
