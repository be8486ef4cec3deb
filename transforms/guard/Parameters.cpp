#include "transforms/guard/Parameters.h"

#include "analysis/model/Names.h"
#include "transforms/ir/Visit.h"
#include "transforms/scan/context/Translator.h"

namespace loopweave::guard {

using namespace ir;

static bool usesAny(const std::string &text, const std::set<std::string> &names) {
  return std::ranges::any_of(identifiersIn(text), [&](const std::string &each) { return names.contains(each); });
}

/// The model is right about what the original reads, as far as that can be told without these names.
static Expr modelHolds(const Region &region, const std::set<std::string> &unknown) {
  isl::set assumed = region.assumptions;
  for (const std::string &each : unknown) assumed = withoutParameter(assumed, each);
  Expr holds = scan::Translator(region).test(assumed, region.facts);
  for (const std::string &condition : region.conditions)
    if (!usesAny(condition, unknown)) holds = both(holds, parenthesized(userText(condition)));
  return holds;
}

static Definition defineScan(const TableScan &scan, const Expr &isSafe) {
  const Expr first = userText(scan.first, Precedence::Unary), end = userText(scan.end);
  Definition ends = defineVariable(scan.name, namedType("__INT64_TYPE__"), Expr({Expr::Kind::List, {0, 0}}));
  ends.extents = {2};
  ends.then =
      invoke("loopweave_scan", {name(scan.name), name(scan.counter), first, isSafe ? choose(isSafe, end, first) : end,
                                parenthesized(userText(scan.entry))});
  return ends;
}

std::vector<Definition> defineParameters(const Region &region) {
  // A pointer that is loaded only for some sizes comes after those.
  std::vector<Definition> definitions, late, afterScans;
  for (const Binding &binding : region.preamble) {
    std::vector<Expr> pieces;
    for (const Piece &piece : binding.declaration)
      pieces.push_back(userText(piece.text, Precedence::Primary, {piece.hiddenNames.begin(), piece.hiddenNames.end()}));
    const Definition definition{binding.name, Definition::Form::Written, {}, splice(pieces)};
    const std::set<std::string> used = freeNames(definition);
    const auto isUsed = [&](const Parameter &each) { return !each.text.empty() && used.contains(each.name); };
    (std::ranges::any_of(region.parameters, isUsed) ? late : definitions).push_back(definition);
  }
  std::set<std::string> scanned;
  for (const TableScan &scan : region.scans) scanned.insert(scan.name);
  for (const Parameter &each : region.parameters) {
    if (each.text.empty()) continue;
    const bool needsScan = usesAny(each.text, scanned);
    if (needsScan) scanned.insert(each.name);
    const auto define =
        std::ranges::count(region.statements, each.name, &Statement::ending) > 0 ? defineVariable : defineConstant;
    (needsScan ? afterScans : definitions)
        .push_back(define(each.name, wideType(), cast(wideType(), parenthesized(userText(each.text)))));
  }
  definitions.insert(definitions.end(), late.begin(), late.end());
  for (const TableScan &scan : region.scans) definitions.push_back(defineScan(scan, modelHolds(region, scanned)));
  definitions.insert(definitions.end(), afterScans.begin(), afterScans.end());
  return definitions;
}

} // namespace loopweave::guard
