#include "transforms/guard/RowTables.h"

#include "analysis/model/Names.h"

namespace loopweave::guard {

using namespace ir;

Code rowsApart(const Expr &result, const std::vector<RowRanges> &all, const Target &target, std::set<std::string> &taken) {
  const std::string type = claimName(taken, "byte_range");
  const Expr ranges = name(claimName(taken, "ranges")), filled = name(claimName(taken, "filled"));
  const auto set = [&](int field, const Expr &value) { return assign(subscript(subscript(ranges, filled), field), value); };
  Code work = declare(defineVariable(filled->text, wideType(), 0));
  Expr total;
  for (const RowRanges &rows : all) {
    work += rows.forEachRow(set(0, rows.begin) + set(1, rows.end) + set(2, rows.written ? 1 : 0) + assign(filled, 1, Operator::Add));
    total = total ? binary(total, Operator::Add, rows.count) : rows.count;
  }
  work += assign(result, invoke("loopweave_rows_apart", {ranges, filled})) + evaluate(invoke("__builtin_free", {ranges}));
  const Expr memory =
      invoke("__builtin_calloc", {cast(target.sizeType, binary(total, Operator::Add, 1)), invoke("sizeof", {name(type)})});
  return declare(defineVariable(result->text, intType(), 0)) +
         declare({type, Definition::Form::Alias, namedType(target.addressType()), {}, {3}}) +
         declare(defineVariable(ranges->text, namedType(type + " *const"), cast(type + " *", memory))) + work.when(ranges);
}

} // namespace loopweave::guard
