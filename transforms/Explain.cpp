#include "transforms/Explain.h"

#include "transforms/cost/Device.h"
#include "transforms/cost/Forecast.h"
#include "transforms/prepare/Pieces.h"
#include "transforms/print/Expressions.h"
#include "transforms/scan/context/Translator.h"

namespace loopweave {
namespace {

std::vector<std::string> marksOf(const Loop &loop) {
  std::vector<std::string> marks;
  if (loop.isCut())
    marks.push_back("tiles of " + (loop.isCutAtRunTime() ? loop.cutParameter : std::to_string(loop.cutPoints)) +
                    " points");
  if (loop.tileSize > 0) marks.push_back(std::to_string(loop.tileSize) + " iterations");
  if (loop.width > 1 && !loop.isCut() && loop.tileSize == 0) marks.emplace_back("fused");
  if (loop.parallel) marks.emplace_back("parallel");
  if (loop.gpuBlocks) marks.emplace_back("GPU blocks");
  if (loop.gpuThreads) marks.emplace_back("GPU threads");
  if (loop.vector) marks.emplace_back("vector");
  if (loop.unrolled) marks.emplace_back("unrolled");
  return marks;
}

std::string resultsOf(const Region &region, const Statement &statement) {
  std::vector<std::string> names;
  for (const Access &access : statement.accesses)
    if (const std::string &name = region.variables[access.variable].name; access.isWrite && !contains(names, name))
      names.push_back(name);
  return names.empty() ? "line " + std::to_string(statement.code.location.line) : join(names, ", ");
}

Explanation::Tree treeOf(const Region &region, const LoopTree &tree, const Plan *plan = nullptr) {
  Explanation::Tree nodes;
  std::vector<int> open;
  for (const Leaf &leaf : tree.leaves) {
    int depth = 0;
    for (int level = 0; level < count(leaf.loops); level++) {
      const Loop &loop = tree.loops[leaf.loops[level]];
      if (plan && tree.tripCount(leaf.loops[level]) == 1 && !loop.isCut()) continue;
      if (level >= commonDepth(open, leaf.loops))
        nodes.push_back(
            {depth, true, loop.name.empty() ? (loop.vector ? "lanes" : "copies") : loop.name, marksOf(loop)});
      depth++;
    }
    open = leaf.loops;
    Explanation::Node &node = nodes.emplace_back(
        Explanation::Node{depth,
                          false,
                          resultsOf(region, plan ? plan->statementOf(region, leaf) : region.statements[leaf.statement]),
                          {}});
    if (leaf.statement >= count(region.statements))
      node.marks.emplace_back(leaf.routes[1].buffer > leaf.routes[0].buffer ? "copied into the cache" : "copied back");
    if (std::ranges::any_of(leaf.routes, [](const Route &route) { return route.streaming != Route::Streaming::No; }))
      node.marks.emplace_back("streamed");
    if (leaf.scope >= 0) node.marks.push_back("recomputed for each " + tree.loops[leaf.scope].name);
  }
  return nodes;
}

std::string product(std::vector<ir::Expr> sizes, const Target &target) {
  std::erase(sizes, 1);
  if (sizes.empty()) return "1";
  return join(sizes, " * ", [&](const ir::Expr &size) { return print::spell(size, target, ir::Precedence::Unary); });
}

Explanation::Buffer describe(const Region &region, const Plan &plan, const Buffer &buffer) {
  const Variable &variable = region.variables[buffer.variable];
  std::optional<isl::set> cells;
  for (const Statement &statement : region.statements)
    for (const Access &access : statement.accesses)
      if (access.variable == buffer.variable) include(cells, access.cells.range());
  scan::Translator plain;
  for (const Parameter &each : region.parameters)
    plain.bind(each.name, ir::userText(each.text.empty() ? each.name : each.text));
  for (const Loop &loop : plan.loops)
    if (!loop.rowSpanName.empty()) plain.bind(loop.rowSpanName, ir::name("rows_in_" + loop.name));
  const isl::set used = cells.value().params();
  std::vector<ir::Expr> before, after;
  for (int axis = 0; axis < count(variable.axes); axis++) {
    const int position = std::max(variable.localDepth, 0) + axis;
    const std::optional<isl::pw_aff> low = leastOf(*cells, position), high = greatestOf(*cells, position);
    before.push_back(low && high ? plain.value(high->sub(*low).add(constant(0, 1)), used) : ir::name("?"));
  }
  if (buffer.pointsOf >= 0) after.emplace_back(plan.loops[buffer.pointsOf].cutPoints);
  for (const BufferAxis &axis : buffer.axes) after.push_back(plain.value(axis.size, used));
  const char *kind = buffer.kind == Buffer::Kind::Cache                    ? "cache"
                     : buffer.kind == Buffer::Kind::Accumulator            ? "partial results"
                     : product(after, region.target) == "1"                ? "scalar"
                     : std::ranges::any_of(buffer.axes, &BufferAxis::ring) ? "ring"
                                                                           : "tile";
  return {variable.name,
          product(before, region.target),
          product(after, region.target),
          buffer.scope < 0 ? "region" : plan.loops[buffer.scope].name,
          kind,
          buffer.recomputed};
}

/// `(+:float a[i] (convert:float n))`
std::string spell(const Operation &operation) {
  using Kind = Operation::Kind;
  static const std::map<Kind, std::string> words{
      {Kind::Assign, "="}, {Kind::Select, "?"}, {Kind::Convert, "convert"}, {Kind::Declare, "let "},
      {Kind::If, "if"},    {Kind::Block, "do"}, {Kind::Break, "break"},     {Kind::Loop, "while"}};
  const std::string text = writtenText(operation.text);
  if (operation.kind == Kind::Opaque || operation.kind == Kind::Call) return "`" + text + "`";
  if (operation.kind == Kind::Element) return text + operation.name;
  if (operation.kind == Kind::Constant) return text.empty() ? operation.name : text;
  if (operation.kind == Kind::Variable) return operation.name;
  return "(" + (symbolOf(operation.op) + (words.contains(operation.kind) ? words.at(operation.kind) : "")) +
         operation.name + (operation.type.spelling.empty() ? "" : ":" + operation.type.spelling) +
         join(operation.operands, "", [](const Operation &each) { return " " + spell(each); }) + ")";
}

Explanation::Dump modelOf(const Region &region) {
  std::vector<std::string> lines;
  for (const Statement &statement : region.statements)
    for (const Operation &operation : statement.code.operations)
      lines.push_back(join(statement.loops, "", [&](int loop) { return "for " + region.loops[loop].name + ": "; }) +
                      spell(operation));
  return {"the front end", join(lines, "\n")};
}

/// A region that the cost model cannot take goes without.
void addForecast(Explanation &explanation, const Region &source, const Solution *solution) {
  allowIslOperations(limits::AutoIslOperations);
  try {
    if (solution && solution->device) {
      std::ranges::move(cost::DeviceForecast(source, *solution->region, solution->plan, *solution->device).describe(),
                        std::back_inserter(explanation.remarks));
    } else {
      std::optional<cost::CostModel> model;
      if (solution) model.emplace(*solution->region, solution->plan);
      explanation.forecast = cost::forecast(source, model ? &*model : nullptr);
    }
  } catch (const std::exception &) {
    explanation.forecast.reset();
  }
  allowIslOperations();
}

} // namespace

Explanation explain(const Region &source, const Solution &solution, const RegionCode &code) {
  const Region &region = *solution.region;
  const Plan &plan = solution.plan;
  Explanation explanation;
  explanation.location = code.location;
  explanation.instantiation = region.selector;
  Region whole = region;
  for (Statement &statement : whole.statements) statement.absorbed = false;
  explanation.before = treeOf(region, sourceSchedule(whole));
  explanation.after = treeOf(region, plan, &plan);
  for (const Applied &applied : solution.history)
    explanation.steps.push_back(
        {applied.directive.spelling(), applied.directive.location, treeOf(region, applied.schedule)});
  for (const Buffer &buffer : plan.buffers) {
    if (buffer.kind == Buffer::Kind::Accumulator && buffer.scope < 0) continue;
    explanation.buffers.push_back(describe(region, plan, buffer));
    if (buffer.recomputed)
      explanation.remarks.push_back("values of " + region.variables[buffer.variable].name +
                                    " that several iterations need are computed by each of them");
  }
  if (region.coarse)
    explanation.remarks.emplace_back("what each stage needs is rounded up, so a few values at the edges may go unused");
  for (const guard::Guard::Test &test : code.guard.tests)
    explanation.guard.push_back(print::spell(test.holds, region.target) + "  // fails if " + test.failure);
  explanation.remarks.insert(explanation.remarks.end(), code.remarks.begin(), code.remarks.end());
  addForecast(explanation, source, &solution);
  explanation.dumps = code.dumps;
  if (!code.dumps.empty()) explanation.dumps.insert(explanation.dumps.begin(), modelOf(region));
  return explanation;
}

Explanation explainUnchanged(const Region &region, const Location &location) {
  Explanation explanation;
  explanation.location = location;
  explanation.instantiation = region.selector;
  explanation.before = explanation.after = treeOf(region, sourceSchedule(region));
  addForecast(explanation, region, nullptr);
  return explanation;
}

} // namespace loopweave
