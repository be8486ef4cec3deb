#include "transforms/guard/Scouts.h"

#include "analysis/model/Names.h"
#include "transforms/prepare/Pieces.h"
#include "transforms/scan/Scan.h"

namespace loopweave::guard {

/// The same element as `site`. A block of statements keeps two of these in one expression from interleaving.
static Piece widening(const Piece &site, const Variable &variable, const ScoutedSpan &span, const std::string &wide,
                      const std::string &at) {
  const std::string &start = span.start->text, &first = span.first->text, &last = span.last->text;
  return {.text = "",
          .parts = {{start + "[__extension__({ const " + wide + " " + at + " = (" + variable.type +
                     " const *)(const void *)&("},
                    site,
                    {") - " + start + "; if (" + last + " < " + first + ") " + first + " = " + last + " = " + at +
                     "; else if (" + at + " < " + first + ") " + first + " = " + at + "; else if (" + at + " > " +
                     last + ") " + last + " = " + at + "; " + at + "; })]"}}};
}

ir::Code scouts(Region region, const DevicePlan &device, const std::map<int, ScoutedSpan> &spans,
                const Options &options, const isl::set &known, std::set<std::string> &taken) {
  if (device.scouts.empty()) return {};
  const std::string at = claimName(taken, "element");
  for (SourceLoop &loop : region.loops) loop.openmp.reset();
  for (const auto &[index, scout] : device.scouts) {
    Statement &statement = region.statements[index] = scout.statement;
    forEachPiece(statement, [&, &watched = scout.watched](Piece &piece) {
      if (!watched.contains(piece.access)) return;
      const int variable = statement.accesses[piece.access].variable;
      piece = widening(piece, region.variables[variable], spans.at(variable), region.target.wideType, at);
    });
  }
  Plan plan;
  static_cast<LoopTree &>(plan) = sourceSchedule(region);
  std::erase_if(plan.leaves, [&](const Leaf &leaf) { return !device.scouts.contains(leaf.statement); });
  for (Leaf &leaf : plan.leaves) leaf.routes.resize(region.statements[leaf.statement].accesses.size());
  return scan::scanPlan(region, plan, options, known, taken).code.scoped().quietly(ir::Silence::Everything);
}

} // namespace loopweave::guard
