#include "transforms/scan/Scan.h"

#include "analysis/model/Names.h"
#include "transforms/scan/Tree.h"
#include "transforms/scan/statements/Buffers.h"
#include "transforms/scan/statements/Counters.h"

namespace loopweave::scan {
namespace {

using namespace ir;

/// Works out how many rows a tile of each cut loop may span, which is a parameter to isl.
void defineRowSpans(Context &at, NameScope &names, std::vector<Definition> &definitions) {
  for (const int index : at.plan.liveLoops()) {
    const Loop &cut = at.plan.loops[index];
    if (cut.rowSpanName.empty()) continue;
    if (cut.isCutAtRunTime()) {
      const Expr span = least(at.translator.symbol(cut.cutParameter) - 1, at.value(cut.rowLength[0]));
      at.translator.bind(cut.rowSpanName, names.define(cut.name + "_span", greatest(span, 0), definitions));
      continue;
    }
    Expr length = 1;
    for (const isl::pw_aff &extent : cut.rowLength) length = length * at.value(extent);
    const Expr rows = choose(binary(length, Operator::Greater, 0), (cut.cutPoints - 2) / length + 1, 0);
    at.translator.bind(cut.rowSpanName, cut.cutPoints < 2 ? 0 : names.define(cut.name + "_rows", rows, definitions));
  }
}

/// As a literal in the user's expression, a zero would draw warnings, and GCC would turn `0 - (float)i` into -0.
void defineStartValues(const Context &at, NameScope &names, std::vector<Definition> &definitions) {
  for (const Buffer &buffer : at.plan.buffers) {
    const Variable &variable = at.region.variables[buffer.variable];
    if (variable.start != Variable::Start::Value || at.globals.startValues.contains(buffer.variable)) continue;
    const Expr &start = at.globals.startValues[buffer.variable] = name(names.claim(variable.name + "_start"));
    definitions.push_back(defineVariable(start->text, namedType(variable.type),
                                         cast(variable.type, parenthesized(userText(variable.startValue)))));
  }
}

Code withTransfers(const DeviceData &device, Code loops) {
  if (!device.exit.empty())
    loops = (userLines("__label__ " + device.exit + ";") + loops.scoped() +
             userLines(device.exit + ": __attribute__((__unused__));"))
                .braced();
  const Code all = device.enter + loops.scoped() + device.leave;
  return device.packedRows.empty() ? all : codeOf(Allocate{device.packedRows, all});
}

std::vector<int> buffersOfRegion(const Context &at) {
  std::vector<int> buffers = heapBuffersOf(-1, at);
  for (int index = 0; index < count(at.plan.buffers); index++)
    if (const Buffer &buffer = at.plan.buffers[index];
        buffer.scope < 0 && buffer.kind != Buffer::Kind::Accumulator && !contains(buffers, index))
      buffers.push_back(index);
  return buffers;
}

} // namespace

ScannedLoops scanPlan(const Region &region, const Plan &plan, const Options &options, const isl::set &known,
                      std::set<std::string> &taken, DeviceData *device, const std::map<int, Expr> &isTurnOf) {
  Globals globals{options, taken, device, known, parameterRanges(region), overflowingParameters(region), isTurnOf};
  for (const Parameter &each : region.parameters) globals.outsideNames.insert(each.name);
  for (const Variable &variable : region.variables)
    globals.outsideNames.merge(identifiersIn(variable.base + " " + variable.startValue + " " + variable.type));
  if (device)
    for (const auto &[variable, span] : device->spans) globals.usedVariables.insert(variable);

  Context at{region, plan, globals, Translator(region), known};
  at.onDevice = device != nullptr;
  at.translator.fixStrides(region, known);
  NameScope names(taken);
  std::vector<Definition> definitions;
  defineRowSpans(at, names, definitions);
  defineStartValues(at, names, definitions);
  ActiveLeaves active;
  for (const Leaf &leaf : plan.leaves) active.push_back({&leaf, leaf.points()});
  const Code code = withBuffers(buffersOfRegion(at), at, [&](const Context &inside) {
    const Code loops = nodes(restricted(active, known), 0, inside);
    return device ? withTransfers(*device, loops) : loops;
  });
  return {code.after(definitions), globals.usedVariables};
}

} // namespace loopweave::scan
