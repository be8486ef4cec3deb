// Runs each pass on a few lines of IR, and prints the result.
#include "analysis/model/Quotes.h"
#include "transforms/ir/Arithmetic.h"
#include "transforms/ir/Stmt.h"
#include "transforms/passes/Atomics.h"
#include "transforms/passes/Collapse.h"
#include "transforms/passes/Hoist.h"
#include "transforms/passes/Lanes.h"
#include "transforms/passes/OldC.h"
#include "transforms/passes/Prefetch.h"
#include "transforms/passes/Preload.h"
#include "transforms/passes/Quiet.h"
#include "transforms/passes/Simplify.h"
#include "transforms/passes/Streams.h"
#include "transforms/passes/Teams.h"
#include "transforms/print/Print.h"

#include <cstdio>

using namespace loopweave;
using namespace ir;
using namespace passes;

static const Expr x = name("x"), y = name("y"), w = name("w");
static const AccessId Read{0, 0}, Write{0, 1};

static Expr at(const char *array, const Expr &index) { return subscript(userText(array), index); }

static Expr site(const AccessId &access, const Expr &element) {
  return Expr({.kind = Expr::Kind::Element, .operands = {element}, .access = access});
}

/// `out[x] = in[index];`
static Instance copy(const Expr &index = x) {
  const Expr text = splice({site(Write, at("out", x)), userText(" = "), site(Read, at("in", index)), userText(";")});
  return {codeOf(UserCode{text})};
}

static For loop(const Expr &counter, const Expr &to, const Code &body) { return {{counter, wideType(), 0, to}, body}; }

static For onLanes(For loop) { return loop.lanes.emplace(), loop; }

static For onThreads(For loop, int collapse = 1) { return loop.threads = Worksharing{collapse}, loop; }

static void show(const char *title, Code (*pass)(Code, const PassInput &), const Code &code) {
  Region region;
  for (const char *each : {"in", "out"}) {
    Variable &variable = region.variables.emplace_back();
    variable.name = each, variable.type = "float", variable.bytes = 4;
  }
  std::set<std::string> taken;
  std::vector<Directive> served;
  std::vector<Diagnostic> warnings;
  print::Printing output{region.target};
  const Code result = simplify(pass(code, {region, Options(), taken, served, warnings, [](int, int) { return false; }}));
  std::printf("== %s\n%s\n", title, withoutQuotes(print::printCode(result, "", output)).c_str());
}

static void onTheHost() {
  const Expr row = worthHoisting("row", y % 3), moving = worthHoisting("column", x % 3), unsafe = worthHoisting("ring", y % w);
  show("hoist", hoistInvariants, codeOf(loop(x, w, assign(at("a", row + moving), at("b", row + unsafe)))));

  Definition local = defineVariable("t", namedType("float"));
  local.extents = {4};
  show("lanes", shapeLanes,
       codeOf(onLanes(loop(x, 8, codeOf(copy())))) + codeOf(onLanes(loop(x, 8, assign(subscript(name("t"), y), 0).after({local})))));

  Instance streamed = copy();
  streamed.streamed = {{.variable = 1, .sites = {Write}, .element = at("out", x), .mayFillLine = true}};
  show("streams", streamStores, codeOf(onLanes(loop(x, w, codeOf(streamed)))) + codeOf(loop(x, w, codeOf(streamed))));

  Instance reading = copy(y * w + x);
  reading.loads = {{0, Read, at("in", y * w + x), at("in", y)}};
  For rows = loop(y, 9, codeOf(loop(x, w, codeOf(reading))));
  rows.hints = {{{.name = "prefetch", .location = {}}, {0}, 2}};
  show("prefetch", addPrefetches, codeOf(rows));

  show("quiet", silenceFalseAlarms, evaluate(movedTo(site(Read, x), y)));
  const Code shared = codeOf(onThreads(loop(x, w, codeOf(copy()))));
  show("teams", startTeams, codeOf(Team{shared}) + codeOf(Team{.body = shared, .needsMode = true}));
  const Code triangle = codeOf(loop(x, w, codeOf(loop(name("k"), x, evaluate(x)))));
  show("collapse", collapseLoops, codeOf(onThreads(loop(y, w, triangle), 3)));
  show("old C", [](Code code, const PassInput &) { return declareCountersOutside(std::move(code)); },
       codeOf(onThreads(loop(y, w, codeOf(loop(x, w, evaluate(x)))), 2)));
  const std::vector<Definition> some{defineConstant("y", intType(), 1), defineConstant("w", intType(), 2), defineConstant("x", intType(), y)};
  show("simplify", [](Code code, const PassInput &) { return code; }, evaluate(x).after(some).scoped() + evaluate(0).after(some).scoped());
}

static void onTheDevice() {
  Instance update = copy();
  update.atomics = {{1, Write, true, Operator::Add, "float", 0}};
  show("atomics", makeAtomic, codeOf(update));

  const Expr part = intName("part", 0, 3);
  show("preload", preload,
       codeOf(ThreadShare{part, {defineConstant("x", wideType(), y + part)}, less(x, w), {}, {{0, Read, at("in", x), {}}}, codeOf(copy())}));
}

int main() {
  onTheHost();
  onTheDevice();
}
