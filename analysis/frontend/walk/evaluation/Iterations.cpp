// How scalars change from one iteration to the next, and the loops that stay inside one statement.
#include "analysis/frontend/walk/evaluation/Evaluator.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {

const std::set<int> &Evaluator::enterLoop(const Stmt *loop) {
  loops.push_back({nodeOf(loop), {}});
  for (const auto &[object, value] : flow.values) loops.back().second.insert(object);
  return fixpoint.storedIn[nodeOf(loop)];
}

Value Evaluator::probe(const Value &start) {
  return start.isInteger() ? Value::of(symbols.data()) : advance(start, Value::of(symbols.data()));
}

Value Evaluator::stepped(const Value &start, const Polynomial &distance, QualType type) {
  Value value = start;
  if (start.kind == Value::Kind::Aggregate) {
    for (const FieldDecl *field : type->getAsRecordDecl()->fields())
      if (const Value *inner = start.find(keyOf(field)))
        value.member(keyOf(field)) = stepped(*inner, distance, field->getType());
    return value;
  }
  if (!start.isInteger()) return advance(start, Value::of(distance));
  value.number = start.number + distance;
  // Only a signed counter of full width is known not to wrap.
  if (const auto integer = integerType(context, type); !integer->isSigned || integer->bits < 32) value.wraps = integer;
  return value;
}

void Evaluator::learnRecurrences(const std::map<int, Value> &entry, const std::map<int, Value> &probes) {
  const Node loop = loops.back().first;
  // A step is right only if what the body relied on to make it holds.
  for (const auto &[object, start] : entry)
    if (const auto known = fixpoint.recurrences.find({loop, object});
        known != fixpoint.recurrences.end() && known->second.step && !flow.dead)
      commit(valueOf(object).needs, here());
  for (const auto &[object, start] : probes) {
    if (!start.isInteger() && !start.isPointer()) continue;
    const Value end = flow.dead ? start : valueOf(object);
    Recurrence recurrence;
    const auto isAlong = [](const Lvalue &first, Lvalue last) {
      if (!first.path.empty() && first.path.size() == last.path.size())
        last.path.back().index = first.path.back().index;
      return first == last;
    };
    const bool staysInArray =
        start.isPointer() && end.isPointer() && std::ranges::all_of(end.places, [&](const Lvalue &last) {
          return start.places.size() == 1 && isAlong(start.places[0], last);
        });
    const Value apart = staysInArray      ? distance(end, start)
                        : end.isInteger() ? Value::of(end.number - start.number)
                                          : Value();
    if (apart.isInteger() && symbols.isInvariant(apart.number)) recurrence.step = apart.number;
    if (end.isInteger() && symbols.isInvariant(end.number + start.number))
      recurrence.mirror = end.number + start.number;
    for (const auto &[other, value] : probes)
      if (other != object && end == value) recurrence.from = other;
    if (end == start) recurrence.step = 0;
    // An inner loop may not have shown its own recurrences yet. A probe is right for all that stays in its array.
    const std::pair key(loop, object);
    if ((recurrence.step || recurrence.mirror || recurrence.from >= 0) && !flow.dead) {
      fixpoint.recurrences[key] = recurrence;
      fixpoint.foundFact = true;
    } else if (start.isPointer() && !staysInArray && !flow.dead) {
      fixpoint.unknownRecurrences.emplace_back([key](FixpointState &all) { all.recurrences[key] = {}; });
    }
  }
}

/// The number of an iteration, from 0 to as far as the condition shows. `stepping` has first values and steps.
Polynomial Evaluator::anyIteration(const Expr *condition, const std::map<int, std::pair<Value, Polynomial>> &stepping) {
  const isl::map naturals = call(isl_map_lower_bound_si, universe(rank(), 1), isl_dim_out, 0, 0);
  const Polynomial open = symbols.data(naturals);
  if (!condition || stepping.empty()) return open;
  const llvm::SaveAndRestore outerFlow(flow);
  const llvm::SaveAndRestore outerTrace(trace, Trace());
  const llvm::SaveAndRestore trusting(structuralNeeds, std::optional(std::vector<Need>()));
  std::vector<Need> needs;
  for (const auto &[object, motion] : stepping) {
    const Value start = settle(motion.first);
    Value &value = flow.values[object] = stepped(start, motion.second * open, memory[object].type);
    const auto type = std::exchange(value.wraps, std::nullopt);
    if (type && variablesIn(condition).contains(memory[object].declaration))
      needs.push_back({value.number, flow.may, leastOf(*type), mostOf(*type)});
  }
  const Truth truth = test(condition);
  if (!truth.margin || !trace.effects.empty() ||
      std::ranges::any_of(trace.touches, [](const Touch &touch) { return touch.holder < 0; }))
    return open;
  Polynomial room = truth.margin->substitute({{*open.asAtom(), 0}});
  std::optional<std::int64_t> fall = (room - truth.margin->substitute({{*open.asAtom(), 1}})).constant();
  if (fall && *fall < 0 && truth.eitherSign) std::tie(room, fall) = std::pair(room * -1, -*fall);
  if (!fall || *fall <= 0 || !symbols.isLinear(room) || truth.margin->degree() > std::max(room.degree(), 1) ||
      std::ranges::any_of(room.atoms(), [&](int atom) { return atom > *open.asAtom() && !symbols[atom].exact; }))
    return open;

  const auto below = [&](const Polynomial &limit) { // { [instance] -> [iteration] : fall * iteration < limit }
    const isl::map scaled = call(isl_map_from_pw_aff, dimension(1, 0).scale(islValue(*fall)));
    const isl::map smaller = symbols.range(limit, rank()).apply_range(call(isl_map_lex_gt, universe(1).space()));
    return symbols.data(naturals.intersect(smaller.apply_range(scaled.reverse())));
  };
  // Nothing may wrap before the test fails, and an unsigned `!=` must not start beyond its end.
  if (truth.eitherSign && !needs.empty() && (*fall != 1 || !isAtLeast(room, 0))) return open;
  const Polynomial tested = below(room + *fall);
  llvm::append_range(needs, *structuralNeeds);
  for (Need &need : needs) {
    need.value = need.value.substitute({{*open.asAtom(), tested}});
    if (!holds(need)) return open;
  }
  return below(room);
}

/// Runs a short loop that only works out a number, such as an offset from a list of strides, turn by turn.
bool Evaluator::runToEnd(const Expr *condition, const std::vector<const Stmt *> &body, const Expr *next) {
  constexpr int MostTurns = 8;
  const auto doesMore = [](const Stmt *node) {
    return isForLoop(node) || isa<WhileStmt, DoStmt, BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>(node) ||
           (isa<Expr>(node) && !cast<Expr>(node)->getType().isNull() && cast<Expr>(node)->getType()->isFloatingType());
  };
  if (std::ranges::any_of(body, [&](const Stmt *part) { return findNode(part, doesMore); })) return false;
  const auto saved = std::tuple(flow, trace, refusal, changes);
  const llvm::SaveAndRestore noSites(makesSites, false);
  trace = {};
  for (int turn = 0; turn <= MostTurns; turn++) {
    const Truth truth = test(condition);
    Trace changing = trace;
    std::erase_if(changing.touches, [&](const Touch &touch) { return memory[touch.place.object].isConstant; });
    if (!truth.exact || !changing.isRepeatable() || flow.dead) break;
    if (truth.yes.is_empty()) {
      const std::vector<Touch> reads = std::exchange(trace, std::get<Trace>(saved)).touches;
      llvm::append_range(trace.touches, reads);
      return true;
    }
    if (!truth.no.is_empty()) break;
    execute(body);
    evaluate(next);
  }
  std::tie(flow, trace, refusal, changes) = saved;
  return false;
}

void Evaluator::executeLoop(const Stmt *loop, const Expr *condition, const std::vector<const Stmt *> &body,
                            const Expr *next) {
  std::vector<FlowState> broken, continued;
  const llvm::SaveAndRestore outerBreaks(breaks, &broken), outerContinues(continues, &continued);
  const auto iterate = [&](const std::function<void()> &atEnd) {
    execute(body);
    for (const FlowState &other : continued) flow = join(flow, other);
    if (next && !flow.dead) evaluate(next);
    atEnd();
    for (const FlowState &other : broken) flow = join(flow, other);
  };
  // `do { } while (0)` is a block.
  bool repeats = true;
  if (isa<DoStmt>(loop) && next->EvaluateAsBooleanCondition(repeats, context) && !repeats) return iterate([] {});

  const auto *header = dyn_cast<ForStmt>(loop);
  if (!inText() && condition && next && !(header && header->getConditionVariable()) && runToEnd(condition, body, next))
    return;
  std::map<int, Value> entry, probes;
  std::map<int, std::pair<Value, Polynomial>> stepping;
  for (const int object : enterLoop(loop)) {
    if (!flow.values.contains(object) && memory[object].kind != Object::Kind::Outer) continue;
    const Value start = entry[object] = valueOf(object);
    const auto known = fixpoint.recurrences.find({nodeOf(loop), object});
    flow.values[object] = unknown(memory[object].type);
    if (known == fixpoint.recurrences.end())
      probes[object] = flow.values[object] = probe(start);
    else if (known->second.step && (start.isInteger() || start.isPointer()))
      stepping[object] = {start, *known->second.step};
  }
  const auto *repeat = dyn_cast<WhileStmt>(loop);
  const Stmt *declared = repeat   ? repeat->getConditionVariableDeclStmt()
                         : header ? header->getConditionVariableDeclStmt()
                                  : nullptr;
  const Polynomial iteration = anyIteration(declared ? nullptr : condition, stepping);
  for (const auto &[object, motion] : stepping)
    flow.values[object] = stepped(motion.first, motion.second * iteration, memory[object].type);
  execute(declared);
  Truth enters = condition ? test(condition) : doubt();
  enters = {enters.yes, universe(rank()), false, std::nullopt, enters.ifYes};
  // A probe that the condition narrowed would no longer be found.
  std::erase_if(enters.ifYes, [&](const auto &narrowed) {
    return std::ranges::any_of(probes,
                               [&](const auto &entry) { return entry.second.number.atoms().contains(narrowed.first); });
  });
  branch(enters, [&] { iterate([&] { learnRecurrences(entry, probes); }); }, [] {});
  for (const auto &[object, start] : entry)
    flow.values[object] = start.isPointer() && (probes.contains(object) || stepping.contains(object))
                              ? probe(start)
                              : unknown(memory[object].type);
  leaveLoop();
  // After `while (i >= n) i -= n;` the condition is false.
  if (repeat && !declared && broken.empty() && !flow.dead && !condition->HasSideEffects(context)) {
    const llvm::SaveAndRestore outerTrace(trace, Trace());
    for (const auto &[atom, narrower] : test(condition).ifNo)
      for (auto &[object, value] : flow.values) value.number = value.number.substitute({{atom, narrower}});
  }
}

} // namespace loopweave::walk
