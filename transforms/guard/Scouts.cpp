#include "transforms/guard/Scouts.h"

#include "analysis/model/Names.h"
#include "transforms/ir/Visit.h"
#include "transforms/passes/Teams.h"
#include "transforms/prepare/Pieces.h"
#include "transforms/scan/Scan.h"

namespace loopweave::guard {

using namespace ir;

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

Code scouts(Region region, const PlannedScouts &planned, const ScoutedSpans &spans, const Options &options,
            const isl::set &known, std::set<std::string> &taken) {
  if (planned.empty()) return {};
  const std::string at = claimName(taken, "element");
  for (SourceLoop &loop : region.loops) loop.openmp.reset();
  for (const auto &[index, scout] : planned) {
    Statement &statement = region.statements[index] = scout.statement;
    forEachPiece(statement, [&, &watched = scout.watched](Piece &piece) {
      if (!watched.contains(piece.access)) return;
      const int variable = statement.accesses[piece.access].variable;
      piece = widening(piece, region.variables[variable], spans.at(variable), region.target.wideType, at);
    });
  }
  Plan plan;
  static_cast<LoopTree &>(plan) = sourceSchedule(region);
  std::erase_if(plan.leaves, [&](const Leaf &leaf) { return !planned.contains(leaf.statement); });
  for (Leaf &leaf : plan.leaves) leaf.routes.resize(region.statements[leaf.statement].accesses.size());
  return scan::scanPlan(region, plan, options, known, taken).code.scoped().quietly(Silence::Everything);
}

void runInGuard(const Code &scouts, const ScoutedSpans &spans, const Target &target, Guard &guard) {
  Expr passes;
  for (const Guard::Test &test : guard.tests)
    if (test.needsWork) passes = both(passes, test.holds);
  guard.work += scouts.when(passes).scoped();
  for (auto [variables, ranges, failure] : guard.openPairs) {
    for (const int side : {0, 1}) {
      if (ranges[side].first) continue;
      const auto &[start, first, last] = spans.at(variables[side]);
      const auto address = [&, start = start](const Expr &offset) {
        const std::string &size = target.sizeType;
        return cast(size, start) + unary(Operator::SizeOf, pointee(start)) * cast(size, offset);
      };
      ranges[side] = {address(first), parenthesized(choose(less(last, first), 0, address(last + 1)))};
    }
    const Expr apart = either(binary(ranges[0].second, Operator::LessEqual, ranges[1].first),
                              binary(ranges[1].second, Operator::LessEqual, ranges[0].first));
    guard.tests.push_back({.holds = apart, .failure = failure, .needsWork = true});
  }
}

/// Scouts store nothing but the ends of the spans, so their outermost loops can be shared out.
static Code sharedOut(Code code, const ScoutedSpans &spans, bool needsMode) {
  return mapTopLevel(std::move(code), [&](Stmt statement) -> Code {
    auto *loop = statement.as<For>();
    if (statement.as<Instance>()) return statement;
    if (!loop) {
      for (Code *body : bodiesOf(statement)) *body = sharedOut(std::move(*body), spans, needsMode);
      return statement;
    }
    loop->threads.emplace();
    for (const auto &[variable, span] : spans)
      loop->reductions.insert(loop->reductions.end(),
                              {{"min", span.first, Operator::Less}, {"max", span.last, Operator::Greater}});
    return codeOf(Team{.body = std::move(statement), .needsMode = needsMode});
  });
}

std::vector<std::string> addScouts(const GuardScouts &planned, bool onThreads, const passes::PassInput &input,
                                   Guard &guard) {
  if (guard.openPairs.empty()) return {};
  const Region &region = input.region;
  ScoutedSpans spans;
  std::vector<std::string> remarks;
  for (const int index : planned.variables) {
    const Variable &variable = region.variables[index];
    const auto declared = [&](const std::string &suffix, const ValueType &type, const Expr &value) {
      const Expr own = name(claimName(input.taken, variable.name + suffix));
      guard.findings += declare(defineVariable(own->text, type, value));
      return own;
    };
    const Expr most = userText("__INT64_MAX__");
    spans[index] = {declared("_start", namedType(variable.type + " *const"),
                             cast(variable.type + " *", parenthesized(userText(variable.address)))),
                    declared("_first", wideType(), most), declared("_last", wideType(), unary(Operator::Negate, most))};
    remarks.push_back(variable.name +
                      ": data decides which elements are touched, so the guard finds them first; disjoint(" +
                      variable.nameInPragmas() + ") would save that time");
  }
  Code code = scouts(region, planned.scouts, spans, input.options, guard.known, input.taken);
  if (onThreads) code = passes::startTeams(sharedOut(std::move(code), spans, region.usesFloatingPoint), input);
  runInGuard(code, spans, region.target, guard);
  return remarks;
}

} // namespace loopweave::guard
