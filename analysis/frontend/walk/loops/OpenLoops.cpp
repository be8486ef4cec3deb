#include "analysis/frontend/walk/loops/OpenLoops.h"

#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Relations.h"
#include "analysis/model/Strings.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// No program lives to launch this many kernels.
constexpr std::int64_t MostSteps = limits::Magnitude / 2;

/// The last statement, inside any braces.
const Stmt *lastOf(const Stmt *statement) {
  const auto *braces = dyn_cast<CompoundStmt>(unwrap(statement));
  return braces && !braces->body_empty() ? lastOf(braces->body_back()) : unwrap(statement);
}

bool isAlone(const Stmt *statement) {
  const auto *braces = dyn_cast<CompoundStmt>(unwrap(statement));
  return !braces || (braces->size() == 1 && isAlone(braces->body_front()));
}

/// The first part of a `for` as statements, if it does the same when it runs twice.
std::optional<std::string> repeatable(const Memory &memory, const Stmt *start) {
  if (!start) return "";
  const auto isPure = [&](const Expr *value) { return value && !value->HasSideEffects(memory.context); };
  if (const auto *store = dyn_cast<BinaryOperator>(start); store && store->getOpcode() == BO_Assign) {
    const VarDecl *target = variableOf(store->getLHS());
    if (!target || !isPure(store->getRHS()) || !store->getRHS()->isEvaluatable(memory.context)) return std::nullopt;
    return memory.source.spell(start) + "; ";
  }
  if (!isa<DeclStmt>(start)) return std::nullopt;
  std::string text;
  for (const Decl *declaration : cast<DeclStmt>(start)->decls()) {
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable || !variable->getType()->isScalarType() || !isPure(variable->getInit())) return std::nullopt;
    const std::string name = variable->getNameAsString();
    text += memory.source.declare(variable->getType(), name) + " = " + memory.source.spell(variable->getInit()) +
            "; (void)" + name + "; ";
  }
  return text;
}

} // namespace

bool OpenLoops::admits(const Stmt *loop) const {
  const Memory &memory = walker.evaluator.memory;
  if (!memory.syntax.offloads() || walker.evaluator.stack.inCall() || !isa<ForStmt, WhileStmt, DoStmt>(loop) ||
      loop != lastOf(memory.syntax.statements.back()))
    return false;
  const LoopParts parts = partsOfLoop(memory.context, loop);
  return !parts.tested && walker.finder.hasLoops(parts.body);
}

Obstacle OpenLoops::loop(const Stmt *statement) {
  Evaluator &evaluator = walker.evaluator;
  Memory &memory = evaluator.memory;
  ProgramPoint &point = evaluator.point;
  const LoopParts parts = partsOfLoop(memory.context, statement);
  const Stmt *start = parts.start.front();
  const llvm::SaveAndRestore outerScope(walker.scope);
  const llvm::SaveAndRestore outerBreak(point.followsBreak);
  if (start && !isa<DeclStmt>(start)) walker.blocks.statement(start);
  if (Obstacle obstacle =
          isa_and_nonnull<DeclStmt>(start) ? walker.declarer.declareAll(cast<DeclStmt>(start)) : Obstacle())
    return obstacle;

  LoopHeader header;
  std::tie(header.loop, header.condition, header.next, header.body) =
      std::tuple(statement, parts.condition, parts.next, parts.body);
  header.outer = point.domain;
  header.iteration = memory.symbols.dimension(0);
  for (const int object : evaluator.environment.enterLoop(statement))
    if (memory[object].kind == Object::Kind::Outer) point.flow.values[object] = evaluator.environment.valueOf(object);
  const llvm::scope_exit leaving([&] { evaluator.environment.leaveLoop(); });
  header.entry = point.flow.values;
  const std::optional<isl::set> entered = firstTest(header, start);
  const bool isCounted = findDomain(header);
  if (entered && !isCounted) {
    point.domain = point.domain.intersect_params(*entered);
    header.trips = memory.symbols.piecewise(memory.symbols.affine(header.trips, 0)
                                                ->intersect_params(*entered)
                                                .union_add(constant(0, 0).intersect_params(entered->complement())));
  }

  std::map<int, Value> probes;
  point.flow.values = header.entry;
  walker.inductions.setIteration(header, probes);
  const std::map<int, Value> atTop = point.flow.values;
  const VarDecl *counter = counterOf(statement);
  const int index = count(walker.outline.loops), firstDraft = count(walker.outline.drafts);
  walker.outline.loops.push_back({{counter ? nameOfLoop(*counter) : "step", memory.source.locate(statement), 1, {}},
                                  evaluator.stack.nodeOf(statement)});
  walker.scope.loops.push_back(index);
  const LastValues outerLast = walker.finalValues.enterScope();
  if (!isCounted) testAtTop(header, entered.has_value());
  walker.blocks.body(header.body);
  if (header.next)
    walker.drafter.headerPart(header.next, isa<DoStmt>(statement) ? Draft::Header::Test : Draft::Header::Step);
  evaluator.recurrences.learn(header.entry, probes, header.iteration);
  const auto hidesLoops = [&](const Draft &draft) {
    return draft.statement.loops.size() == 1 &&
           llvm::any_of(draft.code, [&](const Stmt *code) { return walker.finder.hasLoops(code); });
  };
  if (llvm::any_of(walker.outline.drafts, hidesLoops) && !evaluator.fixpoint.speculates)
    evaluator.fixpoint.widenings.emplace_back([](FixpointState &all) { all.speculates = true; });
  if (Obstacle obstacle = leaveLoop(header, atTop, outerLast)) return obstacle;
  walker.scope.loops.pop_back();
  walker.pragmaReader.addPragmas(statement, index, firstDraft);
  return {};
}

std::optional<isl::set> OpenLoops::firstTest(const LoopHeader &header, const Stmt *start) {
  Evaluator &evaluator = walker.evaluator;
  Memory &memory = evaluator.memory;
  const std::optional<std::string> before = repeatable(memory, start);
  if (!header.condition || !before || memory.syntax.statements.size() > 1 || !isAlone(memory.syntax.statements[0]))
    return std::nullopt;
  const llvm::SaveAndRestore outerFlow(evaluator.point.flow);
  const Trace trace = evaluator.run([&] { evaluator.operators.test(header.condition); });
  if (trace.changesMemory() || trace.costly || !trace.assigned.empty() || !modifiedIn(header.condition).empty())
    return std::nullopt;
  const std::string test = "(" + memory.source.spell(header.condition) + ") ? 1 : 0";
  const Polynomial passes =
      memory.symbols.named(before->empty() ? test : "__extension__({ " + *before + test + "; })", "enters", {}, {});
  return memory.symbols.affine(passes, 0)->gt_set(constant(0, 0)).params();
}

bool OpenLoops::findDomain(LoopHeader &header) {
  Evaluator &evaluator = walker.evaluator;
  Symbols &symbols = evaluator.memory.symbols;
  ProgramPoint &point = evaluator.point;
  const isl::pw_aff step = dimension(1, 0);
  const isl::set candidates = point.domain = lift(header.outer, 1).intersect(nonNegative(step));
  isl::pw_aff end = constant(0, MostSteps);
  bool isCounted = !header.condition, isBounded = false;
  if (header.condition) {
    const auto collecting = evaluator.assumptions.startCollecting();
    std::map<int, Value> probes;
    walker.inductions.setIteration(header, probes);
    Truth truth;
    const Trace trace = evaluator.run([&] { truth = evaluator.operators.test(header.condition); });
    const isl::set failing = candidates.subtract(truth.yes);
    isBounded = !trace.changesMemory() && !trace.costly && trace.assigned.empty() &&
                header.outer.params().is_subset(failing.params());
    isCounted = isBounded && truth.exact;
    if (isBounded) {
      end = loopweave::leastOf(failing, 0).value().coalesce();
      evaluator.assumptions.commit(evaluator.assumptions.collected(),
                                   candidates.intersect(step.le_set(extend(end, 1))));
    }
  }
  point.domain = candidates.intersect(step.lt_set(extend(end, 1))).coalesce();
  header.trips = symbols.piecewise(end);
  // With no bound, no guard could tell that a count does not wrap around.
  for (const auto &[object, value] : header.entry)
    if (const auto last = isBounded ? std::nullopt : walker.inductions.valueAfter(header, object, header.trips);
        last && last->wraps && last->wraps->bits < 64 && last->number != value.number)
      evaluator.fixpoint.unknownRecurrences.emplace_back([key = std::pair(evaluator.stack.nodeOf(header.loop), object)](
                                                             FixpointState &all) { all.recurrences[key] = {}; });
  return isCounted;
}

void OpenLoops::testAtTop(const LoopHeader &header, bool skipsFirst) {
  ProgramPoint &point = walker.evaluator.point;
  const llvm::SaveAndRestore allSteps(point.domain);
  if (skipsFirst) point.domain = point.domain.intersect(dimension(1, 0).gt_set(constant(1, 0)));
  walker.drafter.headerPart(header.condition, Draft::Header::Test);
  point.followsBreak = !skipsFirst;
}

/// At each way out, a scalar has to be what it is at the top of this iteration or of the next.
Obstacle OpenLoops::leaveLoop(const LoopHeader &header, const std::map<int, Value> &atTop, const LastValues &outer) {
  Evaluator &evaluator = walker.evaluator;
  Memory &memory = evaluator.memory;
  ProgramPoint &point = evaluator.point;
  const std::map<int, Value> atEnd = std::exchange(point.flow.values, header.entry);
  point.domain = header.outer;
  point.flow.may = universe(0);
  walker.finalValues.leaveUncertain(outer);
  for (const int object : evaluator.fixpoint.storedIn[evaluator.stack.nodeOf(header.loop)]) {
    if (memory[object].kind != Object::Kind::Outer) continue;
    isl::pw_aff steps = memory.symbols.affine(header.trips, 0).value();
    const Draft *midway = nullptr;
    for (const Draft &draft : walker.outline.drafts) {
      if (!draft.exit || !atTop.contains(object)) continue;
      const Value &there = draft.exit->values.at(object);
      const bool isBehind = there == atTop.at(object);
      if (draft.exit->assigned.contains(object) || (!isBehind && there != atEnd.at(object))) midway = &draft;
      const isl::pw_aff begun = memory.symbols.affine(draft.exit->begun, 0).value();
      const isl::set taken = begun.gt_set(constant(0, 0));
      steps = steps.subtract_domain(taken).union_add(begun.sub(constant(0, isBehind)).intersect_domain(taken));
    }
    std::optional<Value> after = atTop.contains(object)
                                     ? walker.inductions.valueAfter(header, object, memory.symbols.piecewise(steps))
                                     : std::nullopt;
    const Variable &lifetime = memory[object].lifetime;
    if (after && midway && memory[object].standsFor)
      return Diagnostic{midway->statement.effects.back().location, "it may end between two swaps of the same array"};
    if (midway && (lifetime.liveOut || lifetime.repeated)) after.reset();
    point.flow.values[object] = after.value_or(memory.unknown(memory[object].type));
  }
  return {};
}

} // namespace loopweave::walk
