#include "transforms/guard/PackedRows.h"

#include "analysis/model/Names.h"
#include "transforms/ir/NameScope.h"
#include "transforms/scan/context/Translator.h"

namespace loopweave::guard {
namespace {

using namespace ir;

/// Whether the vectors have that element.
Expr exists(const Variable &variable, const std::vector<Expr> &cell, const scan::Translator &translator) {
  Expr vector = userText(variable.base), test;
  for (int axis = 0; axis <= variable.tables; axis++) {
    const Expr index = axis < variable.tables ? cell[axis] : translator.offset(variable, cell, axis);
    test = both(test, both(binary(index, Operator::GreaterEqual, 0),
                           less(index, cast(wideType(), splice({vector, userText(".size()")})))));
    vector = subscript(vector, index);
  }
  return test;
}

isl::set writtenCells(const Region &region, int variable, const isl::set &cells) {
  isl::set written = isl::set::empty(cells.space());
  for (const Statement &statement : region.statements)
    for (const Access &access : statement.accesses)
      if (access.variable == variable && access.isWrite)
        written = written.unite(keepDims(access.cells.range(), 0, rank(cells)));
  return written.intersect(cells).coalesce();
}

} // namespace

Expr packRows(const Region &region, int variable, const isl::set &known, std::set<std::string> &taken,
              scan::DeviceData &data) {
  const Variable &self = region.variables[variable];
  const DeviceArray &array = data.plan.arrays.at(variable);
  const scan::Translator translator(region);
  scan::DeviceSpan &span = data.spans[variable];
  const isl::set cells = array.cells.intersect_params(known).coalesce(), used = cells.params();
  const int axes = rank(cells);
  const Expr isUsed = translator.test(used, known);
  const auto define = [&](const std::string &role, Expr value) {
    if (value.literal()) return value;
    const std::string claimed = claimName(taken, self.name + role);
    data.enter += declare(defineConstant(claimed, wideType(), isUsed ? choose(isUsed, value, 0) : value).maybeUnused());
    return name(claimed);
  };

  span.lows.assign(axes, 0);
  span.pitches.assign(axes, 1);
  Expr total = cells.is_empty() ? 0 : 1;
  for (int axis = axes - 1; axis >= 0 && !cells.is_empty(); axis--) {
    const isl::pw_aff low = leastOf(cells, axis).value(), high = greatestOf(cells, axis).value();
    span.lows[axis] = define("_low", translator.value(low, used));
    span.pitches[axis] = define("_pitch", total);
    total = translator.value(high.sub(low).add(constant(0, 1)), used) * total;
  }
  if (isUsed) total = choose(isUsed, total, 0);
  const Expr block = span.elements.pointer = name(claimName(taken, self.name + "_packed"));
  data.packedRows.push_back({block->text, claimName(taken, self.name + "_memory"), self.type, total});

  const auto copy = [&](const isl::set &some, bool packs) {
    if (some.is_empty()) return Code();
    NameScope names(taken);
    std::vector<LoopHead> heads;
    std::vector<Expr> cell;
    isl::set here = some, box = some.params();
    for (int axis = 0; axis < axes; axis++) {
      const isl::pw_aff low = leastOf(some, axis).value(), high = greatestOf(some, axis).value();
      const std::string counter = names.claim(axis < self.tables ? "row" : "column");
      cell.push_back(name(counter));
      heads.push_back({cell.back(), wideType(), translator.value(low, some.params()),
                       translator.value(high.add(constant(0, 1)), some.params())});
      here = here.intersect(dimension(axes, axis).eq_set(parameter(axes, counter)));
      box = box.intersect(parameter(0, counter).ge_set(low).intersect(parameter(0, counter).le_set(high)).params());
    }
    const Expr own = translator.element(self, cell), packed = subscript(block, span.packedOffset(cell));
    Code code = (packs ? assign(packed, own) : assign(own, packed))
                    .when(array.reach == DeviceArray::Reach::WithinSize ? exists(self, cell, translator) : Expr())
                    .when(translator.test(here.params().coalesce(), box.coalesce()));
    for (int axis = axes - 1; axis >= 0; axis--) code = code.under(heads[axis]);
    return code.when(translator.test(some.params(), known));
  };
  span.pack = copy(cells, true);
  span.unpack = copy(writtenCells(region, variable, cells), false);
  return total;
}

} // namespace loopweave::guard
