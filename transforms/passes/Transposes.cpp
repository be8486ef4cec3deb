#include "transforms/passes/Transposes.h"

#include "analysis/model/Strings.h"
#include "transforms/ir/Arithmetic.h"
#include "transforms/ir/Visit.h"
#include "transforms/passes/vectors/Emitter.h"
#include "transforms/passes/vectors/Layout.h"

#include <bit>

namespace loopweave::passes {
namespace {

using namespace ir;
using namespace vectors;

/// More rows than this would not stay in registers.
constexpr std::int64_t WidestTile = 16, ShortestRegister = 16;

/// Visits the statements that run whenever the code does. `defined` has the names that come between.
void forEachCertain(const Code &code, std::set<std::string> defined,
                    const std::function<void(const Stmt &, const std::set<std::string> &)> &visit) {
  for (const Stmt &statement : code.statements) {
    std::set<std::string> inside = defined;
    if (const auto *let = statement.as<Let>())
      for (const Definition &definition : let->definitions) inside.insert(definition.name);
    if (statement.as<Let>() || statement.as<LocalScope>())
      forEachCertain(*bodiesOf(statement).front(), inside, visit);
    else
      visit(statement, defined);
    if (const auto *declared = statement.as<Declare>()) defined.insert(declared->definition.name);
  }
}

/// One element for each iteration of the two loops.
struct Column {
  Load access;
  bool isStore = false;
  bool runsBackwards = false; ///< The outer loop walks to the left.
  std::int64_t side = 0;      ///< Of the squares that its elements allow.
};

class Tiler {
public:
  Tiler(const For &outer, const For &inner, const std::set<std::string> &between, std::int64_t height,
        const PassInput &input)
      : outer(outer), inner(inner), height(height), region(input.region), names(input.taken, codeOf(outer)) {
    forEachCertain(inner.body, between, [&](const Stmt &statement, const std::set<std::string> &defined) {
      const auto *instance = statement.as<Instance>();
      if (!instance) return;
      for (const Load &load : instance->loads) consider(load, false, defined);
      for (const Load &store : instance->stores) consider(store, true, defined);
    });
  }

  Code run() {
    if (columns.empty()) return codeOf(outer);
    side = std::ranges::min(columns, {}, &Column::side).side;
    first = name(names.claim(outer.head.counter->text + "_tile"));
    Emitter out(side, names);
    For rows = outer;
    rows.head = within(least(first + side, outer.head.to));
    std::vector<std::pair<Expr, Expr>> tiles; // By element.
    Code before, after;
    for (const Column &column : columns) {
      auto known = std::ranges::find(tiles, column.access.element, &std::pair<Expr, Expr>::first);
      if (known == tiles.end()) {
        const Variable &variable = region.variables[column.access.variable];
        Definition tile = defineVariable(names.claim(variable.name + "_tile"), namedType(variable.type));
        tile.extents = {side, height};
        tile.isAligned = true;
        known = tiles.emplace(known, column.access.element, name(tile.name));
        before += declare(tile);
        (column.isStore ? after : before) +=
            bySquares(column, known->second, out)
                .when(binary(first + side, Operator::LessEqual, outer.head.to), byElements(column, known->second));
      }
      rows.body = replaceSite(rows.body, column.access.site, [&](const Expr &) { return inTile(known->second); });
    }
    const Code tiled = (before + codeOf(rows) + after).under({first, wideType(), outer.head.from, outer.head.to, side});
    Expr areApart;
    for (const Expr &test : tests) areApart = both(areApart, test);
    return tiled.after(out.vectorTypes()).scoped().when(areApart, areApart ? codeOf(outer) : Code());
  }

private:
  void consider(const Load &access, bool isStore, const std::set<std::string> &defined) {
    if (!access.mayMove || !access.element.is(Expr::Kind::Subscript)) return;
    const std::set<std::string> used = namesIn(access.element);
    const Expr &along = outer.head.counter, &down = inner.head.counter;
    const std::optional<std::int64_t> step = stepOf(access.element, along), drop = stepOf(access.element, down);
    if (std::ranges::find_first_of(used, defined) != used.end() || std::abs(step.value_or(0)) != 1 ||
        std::abs(drop.value_or(WidestGroup + 1)) <= WidestGroup)
      return;
    const std::int64_t bytes = region.variables[access.variable].bytes;
    const Expr columnCount = outer.head.to - outer.head.from;
    std::int64_t most = std::min({WidestTile, vectorBytesOf(inner, region) / bytes, height & -height});
    while (!columnCount.isWide() && most > std::max<std::int64_t>(columnCount->high, 1)) most /= 2;
    // Rows are stored one after the other, so they must not share an element.
    while (isStore && drop && most > std::abs(*drop)) most /= 2;
    if (bytes <= 8 && most * bytes >= ShortestRegister && isAlone(access.variable, isStore))
      columns.push_back({access, isStore, *step < 0, most});
  }

  /// Its loads may come early, or its one store late, given `tests`.
  bool isAlone(int variable, bool isStore) {
    std::vector<Expr> needed = tests;
    int own = 0;
    for (const Statement &statement : region.statements)
      for (const Access &access : statement.accesses)
        if (access.variable == variable)
          own += isStore || access.isWrite;
        else if ((isStore || access.isWrite) && !liesApart(region, variable, access.variable, needed))
          return false;
    if (own != (isStore ? 1 : 0)) return false;
    tests = needed;
    return true;
  }

  /// The outer loop from the start of a tile.
  LoopHead within(const Expr &end) const {
    return {outer.head.counter, outer.head.type, inTypeOf(outer.head, first), inTypeOf(outer.head, end)};
  }

  Expr inTile(const Expr &tile) const {
    return subscript(subscript(tile, outer.head.counter - first), inner.head.counter - inner.head.from);
  }

  Code byElements(const Column &column, const Expr &tile) const {
    const Expr &element = column.access.element;
    return (column.isStore ? assign(element, inTile(tile)) : assign(inTile(tile), element))
        .under(inner.head)
        .under(within(outer.head.to));
  }

  Code bySquares(const Column &column, const Expr &tile, Emitter &out) const {
    const Variable &variable = region.variables[column.access.variable];
    const ValueType number =
        laneType(variable.isFloating && variable.bytes >= 4 ? ValueType::Kind::Floating : ValueType::Kind::Unsigned,
                 static_cast<int>(8 * variable.bytes));
    const Expr square = out.freshName("square"), row = intName(out.freshName("row")->text, 0, side - 1);
    const Expr top = height > side ? intName(out.freshName("top")->text, 0, height - side) : 0;
    const auto move = [&](const Expr &element, bool isStore) {
      const Expr lanes = out.vectorAt(addressOf(element), number, !isStore), own = subscript(square, row);
      return isStore ? assign(lanes, own) : assign(own, lanes);
    };
    const auto eachRow = [&](const Code &code) {
      return codeOf(For{.head = {row, intType(), 0, side}, .body = code, .unroll = side});
    };
    const auto counter = [](const LoopHead &head, const Expr &value) {
      return defineConstant(head.counter->text, *head.type, inTypeOf(head, value));
    };
    const Code array = eachRow(move(column.access.element, column.isStore)
                                   .after({counter(outer.head, first + (column.runsBackwards ? side - 1 : 0)),
                                           counter(inner.head, inner.head.from + top + row)}));
    const Code own =
        eachRow(move(subscript(subscript(tile, column.runsBackwards ? side - 1 - row : row), top), !column.isStore));
    Definition rows = defineVariable(square->text, out.vectorOf(number));
    rows.extents = {side};
    const Code turn = evaluate(out.intrinsic("transpose", number, {square}));
    const Code code = declare(rows) + (column.isStore ? own + turn + array : array + turn + own);
    return height > side ? code.under({top, intType(), 0, height, side}) : code;
  }

  const For &outer, &inner;
  const std::int64_t height;
  const Region &region;
  NameScope names;
  std::vector<Column> columns;
  std::vector<Expr> tests;
  std::int64_t side = 0;
  Expr first;
};

Code inTiles(const For &outer, const PassInput &input) {
  if (outer.lanes || outer.threads || outer.head.step != 1 || !outer.head.type) return codeOf(outer);
  std::vector<std::pair<const For *, std::set<std::string>>> body;
  forEachCertain(outer.body, {},
                 [&](const Stmt &statement, const auto &defined) { body.emplace_back(statement.as<For>(), defined); });
  const For *inner = body.size() == 1 ? body[0].first : nullptr;
  if (!inner || !inner->isPlainVector() || inner->head.step != 1 || !inner->head.type) return codeOf(outer);
  const std::int64_t height = linearForm(inner->head.from).distanceTo(linearForm(inner->head.to)).value_or(0);
  const auto moves = [&](const std::string &each) {
    return each == outer.head.counter->text || body[0].second.contains(each);
  };
  if (height < 2 || height > ShortLoop || std::ranges::any_of(namesIn(inner->head.from + inner->head.to), moves))
    return codeOf(outer);
  return Tiler(outer, *inner, body[0].second, height, input).run();
}

} // namespace

Code transposeTiles(Code code, const PassInput &input) {
  if (!admitsVectors(input.region)) return code;
  return mapKind<For>(std::move(code), [&](const For &loop) { return inTiles(loop, input); });
}

} // namespace loopweave::passes
