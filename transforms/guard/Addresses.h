// Where in memory the source touches each variable, as expressions for the guard.
#pragma once

#include "transforms/guard/Boxes.h"
#include "transforms/guard/Guard.h"
#include "transforms/guard/RowTables.h"
#include "transforms/scan/context/Translator.h"

namespace loopweave::guard {

/// The tests that two cells of one flat array are two elements.
struct RowTests {
  isl::set affine;                   ///< The parameters that pass those of them that isl can express.
  ir::Expr others = {};              ///< The rest.
  std::vector<int> axes = {};        ///< They are for cells that first differ on one of these.
  std::optional<int> unbounded = {}; ///< An axis that data picks, for which there is no test.
};

class Addresses {
public:
  /// Names are defined in `guard`, and formulas need be right only for what it knows by then.
  Addresses(const Region &region, Guard &guard, std::set<std::string> &taken)
      : region(region), guard(guard), taken(taken), translator(region) {}

  const CellBox &boxOf(int variable);
  const std::vector<CellBox> &boxesOf(int variable);
  bool hasRange(int variable);

  /// The address of cell zero.
  ir::Expr startOf(const Variable &variable);
  /// The first byte that is touched and the one after the last, which is 0 if none is.
  std::pair<ir::Expr, ir::Expr> rangeOf(int variable);
  /// The same for each row behind a table.
  RowRanges rowRangesOf(int variable) { return rangesAtLevel(variable, region.variables[variable].tables); }
  /// What so many subscripts lead to: tables of pointers, and at last the rows.
  RowRanges rangesAtLevel(int variable, int level);
  /// The variable's boxes, as `loopweave_apart` and `loopweave_rows_hold` take them.
  ir::Expr tableOf(int variable);
  bool hasTable(int variable);

  /// `matters` says whether the cells that first differ on an axis have to be different elements.
  RowTests rowsHold(const Variable &variable, const CellBox &box, const std::function<bool(int axis)> &matters);
  /// `test`, or that nothing is touched.
  ir::Expr ifUsed(const CellBox &box, const ir::Expr &test) const;

private:
  ir::Expr value(const isl::pw_aff &function, const CellBox &box) const;
  ir::Expr define(ir::Definition definition);
  ir::Expr strideOf(const Variable &variable, int axis);
  bool isForward(const Variable &variable, int axis, const CellBox &box) const;
  ir::Expr bytesFrom(const ir::Expr &address, const Variable &variable, const ir::Expr &elements) const;
  std::pair<ir::Expr, ir::Expr> reachOf(const Variable &variable, const CellBox &box);
  std::pair<ir::Expr, ir::Expr> tightReachOf(const Variable &variable, const CellBox &box);
  ir::Expr isThere(const Variable &variable, const ir::Expr &table, const ir::Expr &row, int level) const;

  const Region &region;
  Guard &guard;
  std::set<std::string> &taken;
  const scan::Translator translator;
  std::map<int, CellBox> wholes;
  std::map<int, std::vector<CellBox>> parts;
  std::map<int, std::pair<ir::Expr, ir::Expr>> ranges;
  std::map<int, ir::Expr> tables;
  std::map<std::string, ir::Expr> starts, strides; ///< The names for these texts.
};

} // namespace loopweave::guard
