#include "transforms/guard/RowTables.h"

#include "analysis/model/Names.h"

namespace loopweave::guard {

using namespace ir;

Code rowsApart(const Expr &result, const std::vector<RowRanges> &all, const Target &target,
               std::set<std::string> &taken) {
  const std::string type = claimName(taken, "byte_range");
  const Expr ranges = name(claimName(taken, "ranges")), filled = name(claimName(taken, "filled"));
  const auto set = [&](int field, const Expr &value) {
    return assign(subscript(subscript(ranges, filled), field), value);
  };
  Code work = declare(defineVariable(filled->text, wideType(), 0));
  Expr total;
  for (const RowRanges &rows : all) {
    // Past that many, several arrays count as one.
    constexpr int MostArrays = 63;
    std::int64_t avoided = 0;
    for (const int other : rows.avoids) avoided |= std::int64_t{1} << other % MostArrays;
    work += rows.forEachRow(set(0, rows.begin) + set(1, rows.end) + set(2, (&rows - all.data()) % MostArrays) +
                            set(3, avoided) + assign(filled, 1, Operator::Add));
    total = total ? binary(total, Operator::Add, rows.count) : rows.count;
  }
  work +=
      assign(result, invoke("loopweave_rows_apart", {ranges, filled})) + evaluate(invoke("__builtin_free", {ranges}));
  const Expr memory = invoke("__builtin_calloc",
                             {cast(target.sizeType, binary(total, Operator::Add, 1)), invoke("sizeof", {name(type)})});
  return declare({type, Definition::Form::Alias, namedType(target.addressType()), {}, {4}}) +
         declare(defineVariable(ranges->text, namedType(type + " *const"), cast(type + " *", memory))) +
         work.when(ranges);
}

} // namespace loopweave::guard
