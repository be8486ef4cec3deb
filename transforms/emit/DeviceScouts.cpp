// Prints the scouts as the source's own loops, with each watched site widening the span of its array.
#include "transforms/emit/Printer.h"

#include "analysis/model/Names.h"
#include "transforms/prepare/Pieces.h"

namespace loopweave {

/// The same element as `site`. A block of statements keeps two of these in one expression from interleaving.
static Piece widening(const Piece &site, const Variable &variable, const ScoutedSpan &span, const std::string &wide,
                      const std::string &at) {
  const std::string &first = span.first, &last = span.last;
  return {.text = "",
          .parts = {{span.start + "[__extension__({ const " + wide + " " + at + " = (" + variable.type +
                     " const *)(const void *)&("},
                    site,
                    {") - " + span.start + "; if (" + last + " < " + first + ") " + first + " = " + last + " = " + at +
                     "; else if (" + at + " < " + first + ") " + first + " = " + at + "; else if (" + at + " > " +
                     last + ") " + last + " = " + at + "; " + at + "; })]"}}};
}

Code printScouts(Region region, const DevicePlan &device, const std::map<int, ScoutedSpan> &spans,
                 const Options &options, Expressions expressions, const isl::set &known, std::set<std::string> &taken) {
  if (device.scouts.empty()) return {};
  const std::string at = claimName(taken, "element");
  for (SourceLoop &loop : region.loops) loop.openmp.reset();
  for (const auto &[index, scout] : device.scouts) {
    Statement &statement = region.statements[index] = scout.statement;
    forEachPiece(statement, [&, &watched = scout.watched](Piece &piece) {
      if (!watched.contains(piece.access)) return;
      const int variable = statement.accesses[piece.access].variable;
      piece = widening(piece, region.variables[variable], spans.at(variable), expressions.wideType, at);
    });
  }
  Plan plan;
  static_cast<LoopTree &>(plan) = sourceSchedule(region);
  std::erase_if(plan.leaves, [&](const Leaf &leaf) { return !device.scouts.contains(leaf.statement); });
  for (Leaf &leaf : plan.leaves) leaf.routes.resize(region.statements[leaf.statement].accesses.size());
  return Printer(region, plan, options, taken, expressions).print(known).scoped().quietly("LOOPWEAVE_QUIET");
}

} // namespace loopweave
