// From a loop header to a dimension of the domain, and the values of the scalars that change along with the loop.
#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Strings.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {

static bool isList(const CXXForRangeStmt &range) {
  return isa<CXXStdInitializerListExpr>(range.getRangeInit()->IgnoreImplicit());
}

struct Walker::Header {
  const Stmt *loop = nullptr;
  const Expr *condition = nullptr, *next = nullptr;
  const Stmt *body = nullptr;
  int counter = -1;
  QualType type;
  Polynomial step;
  Polynomial early; ///< The part of the step that the condition makes, as in `i-- > 0`.

  isl::set outer;             ///< The domain around the loop.
  std::map<int, Value> entry; ///< The values before it.
  int width = 1;
  Polynomial iteration;             ///< How many have run before this one.
  Polynomial trips;                 ///< How many run in all.
  std::optional<Polynomial> extent; ///< The same, or negative, if that is an invariant.
  bool startsAtZero = true;         ///< Its dimension does.
};

Walker::Obstacle Walker::readHeader(const Stmt *statement, Header &header) {
  const Source &source = memory.source;
  const VarDecl *counter = counterOf(statement);
  const auto *range = dyn_cast<CXXForRangeStmt>(statement);
  const auto *plain = dyn_cast<ForStmt>(statement);
  if (!counter || (plain && plain->getConditionVariable()))
    return because(statement, "it has no counter that its condition tests and its third part steps");
  if (plain && !integerType(memory.context, counter->getType()) && !isHandle(counter->getType()))
    return because(plain->getCond(),
                   "its counter '" + counter->getNameAsString() + "' is no integer, pointer or iterator of a vector");
  header.loop = statement;
  header.condition = range ? range->getCond() : plain->getCond();
  header.next = range ? range->getInc() : plain->getInc();
  header.body = range ? range->getBody() : plain->getBody();
  if (const Stmt *jump = findJump(header.body, Stmt::BreakStmtClass))
    return because(jump, "this 'break' may end it early");
  if (const Stmt *start = range ? range->getInit() : plain->getInit()) {
    if (!isa<DeclStmt>(start)) this->statement(start);
    if (Obstacle obstacle = isa<DeclStmt>(start) ? declarations(cast<DeclStmt>(start)) : Obstacle()) return obstacle;
  }
  if (range) {
    counter = cast<VarDecl>(range->getBeginStmt()->getSingleDecl());
    const Trace trace =
        evaluator.run([&] { evaluator.execute({range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()}); });
    if (trace.changesMemory() || !trace.hostOnly.empty() || !trace.assigned.empty())
      return because(range->getRangeInit(), "making its range has effects");
    if (!trace.redirections.empty()) return because(range->getRangeInit(), "its range is swapped in the region");
  }
  const std::string name = "'" + counter->getNameAsString() + "'";
  const auto object = evaluator.objectOf(*counter);
  if (!object || (!range && !evaluator.isTracked(*object)))
    return because(header.condition, "other code can reach its counter " + name + "; declare it in the loop");
  header.counter = *object;
  header.type = counter->getType();
  Value whole = evaluator.valueOf(*object);
  const Value first = whole.core();
  const Stmt *start = range ? range->getRangeInit() : plain->getInit() ? plain->getInit() : statement;
  const bool isOwnRange = range && first.places.size() == 1 &&
                          (memory[first.places[0].object].kind == Object::Kind::Local || isList(*range));
  if ((!evaluator.isExact(first) && !isOwnRange) || first.places.size() > 1)
    return because(start, range ? "its range is not one array with a fixed start"
                                : "the first value of " + name + " depends on data");
  if (!range && !evaluator.isSubstituted(*object))
    return because(start, "the value of " + name + " is needed where it depends on data; declare it in the loop");

  // One round of the header on an unknown counter shows the step.
  const llvm::SaveAndRestore outerFlow(evaluator.flow);
  const llvm::SaveAndRestore structural(evaluator.structuralNeeds, std::optional(std::vector<Need>()));
  const std::size_t widenings = fixpoint.widenings.size();
  for (const int stored : fixpoint.storedIn[evaluator.nodeOf(statement)])
    if (memory[stored].kind == Object::Kind::Outer || evaluator.flow.values.contains(stored))
      evaluator.flow.values[stored] = evaluator.probe(evaluator.valueOf(stored));
  const Polynomial taken = symbols.data();
  Value probe = first.isPointer() ? evaluator.advance(first, Value::of(taken)) : Value::of(taken);
  whole.core() = probe;
  evaluator.flow.values[*object] = whole;
  const auto moved = [&]() -> std::optional<Polynomial> {
    const Value now = evaluator.valueOf(*object).core(),
                apart = now.isPointer() ? evaluator.distance(now, probe) : Value::of(now.number - taken);
    return now.kind == probe.kind && apart.isInteger() && symbols.isInvariant(apart.number)
               ? std::optional(apart.number)
               : std::nullopt;
  };
  std::optional<Polynomial> early = 0;
  const Trace trace = evaluator.run([&] {
    if (modifiedIn(header.condition).contains(counter) && !range) {
      evaluator.test(header.condition);
      early = moved();
    }
    if (header.next) evaluator.evaluate(header.next);
  });
  fixpoint.widenings.resize(widenings);
  const auto step = moved();
  const Expr *stepping = header.next ? header.next : header.condition;
  if (trace.changesMemory()) return because(stepping, "'" + source.spell(stepping) + "' does more than step counters");
  if (!early || !step || step->isZero())
    return because(stepping, "'" + source.spell(stepping) + "' does not step " + name + " by a fixed amount");
  evaluator.commit(evaluator.valueOf(*object).core().needing(first).needs, evaluator.domain);
  header.step = *step;
  header.early = *early;
  return {};
}

Walker::Obstacle Walker::findDomain(Header &header) {
  const int position = evaluator.rank();
  if (position >= limits::LoopDepth)
    throw Refusal(because(header.loop, "loops nest more than " + std::to_string(limits::LoopDepth) + " deep"));
  const Value first = header.entry.at(header.counter).core();
  const Polynomial dimension = symbols.dimension(position);
  const auto step = header.step.constant();
  Polynomial start;
  if (first.isInteger() && step && std::abs(*step) == 1 && symbols.isLinear(first.number))
    start = (first.number + header.early) * *step;
  header.iteration = dimension - start;
  header.startsAtZero = start.isZero();

  const isl::set candidates =
      lift(header.outer, position + 1)
          .intersect(symbols.affine(header.iteration, position + 1)->ge_set(constant(position + 1, 0)));
  evaluator.domain = candidates;
  const llvm::SaveAndRestore structural(evaluator.structuralNeeds, std::optional(std::vector<Need>()));
  std::map<int, Value> probes;
  setIteration(header, probes);
  Truth truth;
  const Trace trace = evaluator.run([&] { truth = evaluator.test(header.condition); });
  const Expr *shown = isa<ForStmt>(header.loop) ? header.condition : cast<CXXForRangeStmt>(header.loop)->getRangeInit();
  const std::string text = "'" + memory.source.spell(shown) + "'";
  if (trace.changesMemory() || trace.assigned.size() > (header.early.isZero() ? 0U : 1U))
    return because(shown, text + " has effects");
  std::vector<Need> needs = *evaluator.structuralNeeds;

  // `margin` falls by the same amount in each iteration, from its first value.
  std::optional<Polynomial> room, fall;
  if (truth.margin && symbols.isExact(*truth.margin)) {
    const int atom = *dimension.asAtom();
    room = truth.margin->substitute({{atom, start}});
    fall = *room - truth.margin->substitute({{atom, start + 1}});
    if (!symbols.isInvariant(*room) || !symbols.isInvariant(*fall)) room = fall = std::nullopt;
  }
  if (!truth.exact && room) {
    // A step that is only known at run time.
    const std::string by = symbols.spell(*fall);
    header.extent = divideExactly(*room, *fall);
    if (!header.extent) {
      if (truth.eitherSign) return because(shown, text + " may never fail");
      header.extent =
          symbols.wideParameter("(" + by + " > 0 ? (" + symbols.spell(*room) + " + " + by + " - 1) / " + by + " : 0)");
    }
    const isl::set enters = symbols.affine(*room, position)->gt_set(constant(position, 0));
    evaluator.commit({{*fall, enters, islValue(1), {}}}, header.outer);
    truth.yes = symbols.affine(*header.extent - header.iteration, position + 1)
                    ->gt_set(constant(position + 1, 0))
                    .intersect(lift(enters, position + 1));
    truth.no = truth.yes.complement();
  } else if (!truth.exact) {
    Diagnostic why = because(shown, text + " depends on data, or is not affine in the counters");
    const auto isChanging = [](const Touch &touch) { return touch.holder < 0; };
    if (const auto read = std::ranges::find_if(trace.touches, isChanging); read != trace.touches.end())
      why.notes.push_back({memory.source.locate(read->anchor), "it reads '" + memory.namesOf(read->place).front() +
                                                                   "', which may differ from one test to the next"});
    return why;
  } else if (fall == 1) {
    header.extent = room;
  }

  // The loop ends at the first point that fails the test.  { [outer] -> [dimension] }
  const auto byOuter = [&](const isl::set &points) {
    return call(isl_map_move_dims, call(isl_map_from_range, points), isl_dim_in, 0, isl_dim_out, 0, position);
  };
  const isl::map failing = byOuter(candidates.intersect(truth.no));
  const isl::set endless = header.outer.subtract(failing.domain());
  if (!endless.is_empty()) {
    if (header.outer.is_subset(endless)) return because(shown, text + " never fails");
    evaluator.assumptions = evaluator.assumptions.subtract(endless.params()).coalesce();
  }
  const isl::pw_aff end = failing.lexmin_pw_multi_aff().at(0).coalesce();
  const isl::set passing = candidates.intersect(truth.yes);
  const isl::set beforeEnd =
      candidates.intersect(loopweave::dimension(position + 1, position).lt_set(extend(end, position + 1)));
  evaluator.domain = (passing.is_subset(beforeEnd) ? passing : beforeEnd).coalesce();
  evaluator.commit(
      needs, candidates.intersect(loopweave::dimension(position + 1, position).le_set(extend(end, position + 1))));
  header.trips = symbols.piecewise(end.sub(*symbols.affine(start, position)).gist(header.outer));

  const auto rows = fixpoint.rowLengths.find(evaluator.nodeOf(header.loop));
  if (rows != fixpoint.rowLengths.end() && header.extent && header.startsAtZero) divideDomain(header, rows->second);
  return {};
}

/// Models the loop as a nest over rows that is already fused.
void Walker::divideDomain(Header &header, const std::vector<Polynomial> &lengths) {
  header.width = count(lengths) + 1;
  const int position = loopweave::rank(header.outer), rank = position + header.width;
  evaluator.domain = lift(header.outer, rank);
  header.iteration = 0;
  Polynomial whole = *header.extent;
  isl::set anyNegative = universe(0).complement();
  for (int axis = 0; axis < header.width; axis++) {
    const Polynomial stride = axis + 1 < header.width ? lengths[axis] : Polynomial(1);
    std::optional<Polynomial> extent = divideExactly(whole, stride);
    if (!extent) {
      const std::string all = symbols.spell(whole), row = symbols.spell(stride);
      extent = symbols.wideParameter("(" + row + " > 0 ? " + all + " / " + row + " : 0)");
      evaluator.conditions.push_back("(" + all + " <= 0 || (" + row + " > 0 && " + all + " % " + row + " == 0))");
    }
    const isl::pw_aff size = *symbols.affine(*extent, 0), index = loopweave::dimension(rank, position + axis);
    evaluator.domain =
        evaluator.domain.intersect(index.ge_set(constant(rank, 0))).intersect(index.lt_set(extend(size, rank)));
    // Two negative factors would make a positive extent.
    evaluator.assumptions = evaluator.assumptions.subtract(anyNegative.intersect(size.lt_set(constant(0, 0))).params());
    anyNegative = anyNegative.unite(size.lt_set(constant(0, 0)));
    header.iteration = header.iteration + symbols.dimension(position + axis) * stride;
    whole = stride;
  }
  for (int inner = count(lengths); inner > 0; inner--) {
    const Polynomial unit = inner < count(lengths) ? lengths[inner] : Polynomial(1);
    for (const Polynomial &length : llvm::ArrayRef(lengths).take_front(inner))
      evaluator.rowDivisions.emplace_back(divide(header.iteration, unit).quotient, divide(length, unit).quotient);
  }
}

bool Walker::divideIntoRows(const LoopDraft &loop, const std::vector<Polynomial> &lengths, bool onTrust) {
  if (!loop.extent) return false;
  std::vector<Polynomial> chain;
  for (const Polynomial &length : lengths) {
    const auto rows = divideExactly(chain.empty() ? *loop.extent : chain.back(), length);
    if (rows ? *rows != 1 && (chain.empty() || !rows->constant()) : onTrust && chain.empty()) chain.push_back(length);
  }
  const auto isFiner = [node = loop.node, chain](const FixpointState &all) {
    return chain.size() > (all.rowLengths.contains(node) ? all.rowLengths.at(node).size() : 0);
  };
  if (!isFiner(fixpoint)) return false;
  fixpoint.widenings.emplace_back([node = loop.node, chain, isFiner](FixpointState &all) {
    if (isFiner(all)) all.rowLengths[node] = chain;
  });
  return true;
}

/// What a scalar is after some iterations, if its recurrence is known.
std::optional<Value> Walker::valueAfter(const Header &header, int object, const Polynomial &iterations) {
  const auto recurrenceOf = [&](int which) {
    const auto found = fixpoint.recurrences.find({evaluator.nodeOf(header.loop), which});
    return found == fixpoint.recurrences.end() ? Recurrence() : found->second;
  };
  const Recurrence recurrence = object == header.counter ? Recurrence{header.step} : recurrenceOf(object);
  const Value &start = header.entry.at(object);
  if (!start.isInteger() && !start.isPointer() && object != header.counter) return std::nullopt;
  if (recurrence.step) return evaluator.stepped(start, *recurrence.step * iterations, memory[object].type);
  std::vector<Value> cycle = {start};
  if (recurrence.mirror)
    cycle.push_back(evaluator.stepped(start, *recurrence.mirror - start.number * 2, memory[object].type));
  for (int from = recurrence.from; !recurrence.mirror && from != object; from = recurrenceOf(from).from) {
    if (from < 0 || cycle.size() > header.entry.size()) return std::nullopt;
    cycle.push_back(header.entry.at(from));
  }
  const auto turns = symbols.affine(iterations, evaluator.rank());
  if (!turns) return std::nullopt;
  const auto phaseIs = [&](int phase) { return turns->mod(count(cycle)).eq_set(constant(evaluator.rank(), phase)); };
  Value value = cycle[0];
  isl::set covered = phaseIs(0);
  for (int phase = 1; phase < count(cycle); phase++) {
    value = evaluator.merge(value, covered, cycle[phase], phaseIs(phase));
    covered = covered.unite(phaseIs(phase));
  }
  return value;
}

/// Gives each scalar that the loop changes its value at the start of an iteration. One whose recurrence is not yet
/// known gets an unknown of its own, which `learnRecurrences` looks for.
void Walker::setIteration(const Header &header, std::map<int, Value> &probes) {
  const Node node = evaluator.nodeOf(header.loop);
  for (const auto &[object, start] : header.entry) {
    if (object != header.counter && !fixpoint.storedIn[node].contains(object)) continue;
    Value &value = evaluator.flow.values[object];
    if (object == header.counter || fixpoint.recurrences.contains({node, object}))
      value = valueAfter(header, object, header.iteration).value_or(evaluator.unknown(memory[object].type));
    else
      probes[object] = value = evaluator.probe(start);
  }
}

/// Sets the values after the loop.
void Walker::leave(const Header &header, const LastValues &outer) {
  const int position = loopweave::rank(header.outer);
  const std::map<int, Value> inside = std::exchange(evaluator.flow.values, header.entry);
  evaluator.domain = header.outer;
  evaluator.flow.may = universe(position);
  for (const auto &[object, last] : std::exchange(lastValues, outer)) {
    if (!last) {
      lastValues[object].reset();
      continue;
    }
    // { [outer] -> [outer, the last iteration that assigns it] }
    const isl::map around = call(isl_map_project_out, last->domain().identity(), isl_dim_in, position, header.width);
    const isl::pw_aff latest = last->pullback(around.lexmax_pw_multi_aff()).coalesce();
    const auto [entry, isFirst] = lastValues.try_emplace(object, latest);
    if (!isFirst && entry->second) entry->second = entry->second->subtract_domain(latest.domain()).union_add(latest);
  }
  for (const auto &[object, value] : inside) {
    const bool wasThere = header.entry.contains(object);
    if (wasThere ? value == header.entry.at(object) && object != header.counter
                 : memory[object].kind != Object::Kind::Outer)
      continue;
    // A polynomial keeps strides whole, which the exact count, never below 0, would not.
    const auto recurrence = fixpoint.recurrences.find({evaluator.nodeOf(header.loop), object});
    const bool isStepped = recurrence != fixpoint.recurrences.end() && recurrence->second.step && header.extent;

    std::optional<Value> after =
        wasThere ? valueAfter(header, object, isStepped ? *header.extent : header.trips) : std::nullopt;
    if (after && isStepped) after->needs.push_back({*header.extent, header.outer, islValue(0), {}});
    if (after && object == header.counter) after = evaluator.stepped(*after, header.early, header.type);
    evaluator.flow.values[object] = after.value_or(evaluator.unknown(memory[object].type));
    if (!evaluator.isSubstituted(object)) continue;
    if (object == header.counter || recurrence != fixpoint.recurrences.end())
      noteLastValue(object, evaluator.valueOf(object));
  }
}

/// Walks the body of a range-for. Its variable is the range's element at `index`, or else a formula.
Walker::Obstacle Walker::rangeBody(const CXXForRangeStmt &range, const std::string &index) {
  const QualType type = range.getRangeInit()->getType();
  const auto *iterator = cast<VarDecl>(range.getBeginStmt()->getSingleDecl());
  const bool isIndexable =
      isArray(type) ||
      (isHandle(type) &&
       !type->getAsCXXRecordDecl()->lookup(memory.context.DeclarationNames.getCXXOperatorName(OO_Subscript)).empty());
  const VarDecl *variable = range.getLoopVariable();
  // The text of the range is evaluated again for each element.
  for (const VarDecl *named : variablesIn(range.getRangeInit())) {
    const std::optional<int> object = evaluator.objectOf(*named);
    const Value start = evaluator.valueOf(evaluator.objectOf(*iterator).value());
    if (named->getName() == variable->getName())
      return because(range.getRangeInit(), "its range has the name of its variable");
    if (object && fixpoint.storedIn[evaluator.nodeOf(&range)].contains(*object) &&
        !llvm::is_contained(llvm::map_range(start.places, std::mem_fn(&Lvalue::object)), *object))
      return because(range.getRangeInit(), "its body changes '" + named->getNameAsString() + "', which its range uses");
  }
  const Declarator element = {variable, variable->getInit(),  variable->getNameAsString(),
                              nullptr,  range.getRangeInit(), (isIndexable ? "[" : ".begin()[") + index + "]"};
  Initial initial = evaluateInitial(element);
  bool hasText = true;
  if (!isIndexable && (isList(range) || !isHandle(iterator->getType()) ||
                       !findNode(iterator->getInit(), llvm::IsaPred<CXXMemberCallExpr>))) {
    if (!initial.value.isInteger() || !evaluator.isExact(initial.value) || !initial.trace.isRepeatable() ||
        !memory.isNeverModified(*variable))
      return because(range.getRangeInit(),
                     "its range is neither an array nor a run of integers that it takes by value");
    initial.namesVariables = true;
    hasText = false;
  }
  const Obstacle tie = attempt([&] { return declare(element, std::move(initial)); });
  if (!tie)
    body(range.getBody());
  else if (hasText)
    leaf({range.getBody()}, tie, {}, element);
  return hasText ? Obstacle() : tie;
}

Walker::Obstacle Walker::loop(const Stmt *statement, const OMPExecutableDirective *directive) {
  const Node node = evaluator.nodeOf(statement);

  const Scope outerScope = scope;
  const llvm::SaveAndRestore outerCopies(evaluator.privateCopies);
  const llvm::SaveAndRestore outerThreads(evaluator.inUsersThreads);
  const std::map<int, Value> restored = directive ? privatize(*directive, statement) : std::map<int, Value>();
  Header header;
  if (Obstacle obstacle = readHeader(statement, header)) return obstacle;
  header.outer = evaluator.domain;
  for (const int object : evaluator.enterLoop(statement))
    if (memory[object].kind == Object::Kind::Outer) evaluator.flow.values[object] = evaluator.valueOf(object);
  const llvm::scope_exit leaving([&] { evaluator.leaveLoop(); });
  const llvm::SaveAndRestore outerDivisions(evaluator.rowDivisions);
  evaluator.flow.values[header.counter] = evaluator.valueOf(header.counter);
  header.entry = evaluator.flow.values;
  Value &first = header.entry[header.counter].core();
  {
    const llvm::SaveAndRestore structural(evaluator.structuralNeeds, std::optional(std::vector<Need>()));
    evaluator.flow.may = universe(evaluator.rank());
    // An unsigned counter may start just below zero, to count down over nothing.
    if (!header.type->isUnsignedIntegerType() || header.step.constant().value_or(0) >= 0)
      first = evaluator.settle(first);
    evaluator.commit(std::exchange(first.needs, {}), header.outer);
  }
  if (Obstacle obstacle = findDomain(header)) return obstacle;

  std::map<int, Value> probes;
  setIteration(header, probes);
  Value counter = evaluator.stepped(evaluator.valueOf(header.counter), header.early, header.type);
  if (const auto type = std::exchange(counter.core().wraps, std::nullopt); type && header.width == 1)
    evaluator.commit({{counter.core().number, universe(0), leastOf(*type), mostOf(*type)}}, evaluator.domain);
  evaluator.flow.values[header.counter] = counter;

  const auto *range = dyn_cast<CXXForRangeStmt>(statement);
  const VarDecl *named = counterOf(statement);
  const int index = count(loops), firstDraft = count(drafts), position = loopweave::rank(header.outer);
  loops.push_back(
      {{nameOfLoop(*named), memory.source.locate(statement), header.width, std::exchange(scope.functions, {})},
       node,
       position,
       header.startsAtZero && header.width == 1 ? header.extent : std::nullopt});
  loops.back().bounds = header.extent.value_or(header.trips).atoms();
  if (directive) {
    InheritedOpenMP &inherited = loops.back().loop.openmp.emplace(inherit(*directive, loops.back()));
    evaluator.inUsersThreads |= inherited.parallel;
    if (inherited.orphaned) inherited.iterations = evaluator.domain, inherited.reached = header.outer.params();
    if (inherited.orphaned && evaluator.isPredicated)
      return because(directive, "whether a thread gets to this 'omp for' depends on data");
  }
  scope.loops.push_back(index);
  scope.stable.insert(header.counter);
  const LastValues outerLast = std::exchange(lastValues, {});
  const std::size_t divisions = evaluator.dividedDimensions.size();

  const std::string name =
      range ? memory.nameFor(named, node.second, nameOfLoop(*named) + " index") : named->getNameAsString();
  const IntegerType wide = {memory.target.wideType, 64, true};
  const auto value = range || counter.isInteger()
                         ? symbols.affine(range ? header.iteration : counter.number, evaluator.rank())
                         : std::nullopt;
  if (memory[header.counter].kind != Object::Kind::Outer) declaredNames.insert(name);
  if (value && (range || !modifiedIn(header.body).contains(named)))
    scope.counters.push_back({name, range ? wide : *integerType(memory.context, header.type), *value});
  else if (range)
    bind(name, textOfFormula("const " + wide.spelling + " " + name + " = " + symbols.spell(header.iteration) + ";"));
  else
    scope.bindings.push_back(copyOf(header.counter, counter));
  if (!range)
    body(header.body);
  else if (Obstacle obstacle = rangeBody(*range, name))
    return obstacle;

  if (!(evaluator.valueOf(header.counter) == counter))
    return because(statement, "its body changes '" + named->getNameAsString() + "'");
  const std::size_t widenings = fixpoint.widenings.size();
  if (header.next && (modifiedIn(header.next).size() > 1 || !fixpoint.exchanged.empty())) {
    const Trace trace = evaluator.run([&] { evaluator.evaluate(header.next); });
    for (const int object : trace.assigned)
      if (object != header.counter) noteLastValue(object, {});
    if (fixpoint.widenings.size() > widenings && !fixpoint.foundFact)
      return because(header.next, "what '" + memory.source.spell(header.next) + "' steps depends on data");
  }
  evaluator.learnRecurrences(header.entry, probes);
  // `i / w % h` shows one length in each pass.
  std::vector<Polynomial> lengths = header.width > 1 ? fixpoint.rowLengths.at(node) : std::vector<Polynomial>();
  for (const auto &[at, length] : llvm::drop_begin(evaluator.dividedDimensions, divisions))
    if (at == position) lengths.push_back(header.width > 1 ? length * lengths[0] : length);
  std::ranges::sort(lengths, std::greater(),
                    [](const Polynomial &length) { return std::pair(length.degree(), length); });
  divideIntoRows({{}, node, position, header.startsAtZero ? header.extent : std::nullopt}, lengths, false);
  if (directive) checkScalars(*directive, statement, loops[index]);
  leave(header, outerLast);
  for (const auto &[object, value] : restored) evaluator.flow.values[object] = value;
  scope = outerScope;
  addPragmas(statement, index, firstDraft);
  return {};
}

} // namespace loopweave::walk
