#include "analysis/frontend/walk/loops/Loops.h"

#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/model/Strings.h"

#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {

Loops::Loops(Walker &walker)
    : memory(walker.evaluator.memory), symbols(walker.evaluator.memory.symbols), fixpoint(walker.evaluator.fixpoint),
      point(walker.evaluator.point), stack(walker.evaluator.stack), assumptions(walker.evaluator.assumptions),
      environment(walker.evaluator.environment), divisions(walker.evaluator.divisions),
      arithmetic(walker.evaluator.arithmetic), recurrences(walker.evaluator.recurrences),
      expressions(walker.evaluator.expressions), evaluator(walker.evaluator), outline(walker.outline),
      scope(walker.scope), pragmaReader(walker.pragmaReader), binder(walker.binder), finalValues(walker.finalValues),
      attempts(walker.attempts), drafter(walker.drafter), declarer(walker.declarer), blocks(walker.blocks),
      headerReader(walker.headerReader), inductions(walker.inductions), domains(walker.domains), openmp(walker.openmp) {
}

Obstacle Loops::loop(const Stmt *statement, const OMPExecutableDirective *directive) {
  const Node node = stack.nodeOf(statement);

  const Scope outerScope = scope;
  const auto copies = environment.scopeOfCopies();
  const llvm::SaveAndRestore outerThreads(point.inUsersThreads);
  const std::map<int, Value> restored = directive ? openmp.privatize(*directive, statement) : std::map<int, Value>();
  LoopHeader header;
  if (Obstacle obstacle = headerReader.readHeader(statement, header)) return obstacle;
  header.outer = point.domain;
  for (const int object : environment.enterLoop(statement))
    if (memory[object].kind == Object::Kind::Outer) point.flow.values[object] = environment.valueOf(object);
  const llvm::scope_exit leaving([&] { environment.leaveLoop(); });
  const auto rows = divisions.scopeOfLoop();
  noteEntry(header);
  if (Obstacle obstacle = domains.findDomain(header)) return obstacle;

  std::map<int, Value> probes;
  inductions.setIteration(header, probes);
  Value counter = recurrences.stepped(environment.valueOf(header.counter), header.early, header.type);
  if (const auto type = std::exchange(counter.core().wraps, std::nullopt); type && header.width == 1)
    assumptions.commit({{counter.core().number, universe(0), leastOf(*type), mostOf(*type)}}, point.domain);
  point.flow.values[header.counter] = counter;

  const VarDecl *named = counterOf(statement);
  const int index = count(outline.loops), firstDraft = count(outline.drafts), position = loopweave::rank(header.outer);
  outline.loops.push_back(
      {{nameOfLoop(*named), memory.source.locate(statement), header.width, std::exchange(scope.functions, {})},
       node,
       position,
       header.startsAtZero && header.width == 1 ? header.extent : std::nullopt});
  outline.loops.back().bounds = header.extent.value_or(header.trips).atoms();
  if (directive) {
    InheritedOpenMP &inherited =
        outline.loops.back().loop.openmp.emplace(openmp.inherit(*directive, outline.loops.back()));
    point.inUsersThreads |= inherited.parallel;
    if (inherited.parallel) inherited.iterations = point.domain, inherited.reached = header.outer.params();
    if (inherited.orphaned && point.isPredicated)
      return because(memory, directive, "whether a thread gets to this 'omp for' depends on data");
  }
  scope.loops.push_back(index);
  const LastValues outerLast = finalValues.enterScope();
  const std::size_t divided = divisions.dimensionsDivided().size();

  if (Obstacle obstacle = walkBody(header, counter)) return obstacle;
  if (Obstacle obstacle = walkStep(header, counter)) return obstacle;
  recurrences.learn(header.entry, probes, header.width == 1 ? std::optional(header.iteration) : std::nullopt);
  // `i / w % h` shows one length in each pass.
  std::vector<Polynomial> lengths = header.width > 1 ? fixpoint.rowLengths.at(node) : std::vector<Polynomial>();
  for (const auto &[at, length] : llvm::drop_begin(divisions.dimensionsDivided(), divided))
    if (at == position) lengths.push_back(header.width > 1 ? length * lengths[0] : length);
  std::ranges::sort(lengths, std::greater(),
                    [](const Polynomial &length) { return std::pair(length.degree(), length); });
  divideIntoRows(fixpoint, {{}, node, position, header.startsAtZero ? header.extent : std::nullopt}, lengths, false);
  if (directive) openmp.checkScalars(*directive, statement, outline.loops[index]);
  inductions.leaveLoop(header, outerLast);
  for (const auto &[object, value] : restored) point.flow.values[object] = value;
  scope = outerScope;
  pragmaReader.addPragmas(statement, index, firstDraft);
  return {};
}

/// Keeps the values that the loop starts with.
void Loops::noteEntry(LoopHeader &header) {
  point.flow.values[header.counter] = environment.valueOf(header.counter);
  header.entry = point.flow.values;
  Value &first = header.entry[header.counter].core();
  const auto collecting = assumptions.startCollecting();
  point.flow.may = universe(point.rank());
  // An unsigned counter may start just below zero, to count down over nothing.
  if (!header.type->isUnsignedIntegerType() || header.step.constant().value_or(0) >= 0)
    first = arithmetic.settle(first);
  assumptions.commit(std::exchange(first.needs, {}), header.outer);
  // A `do` is modelled with one more test, before its first iteration, and that must not count.
  if (isa<DoStmt>(header.loop))
    header.entry[header.counter] = recurrences.stepped(header.entry[header.counter], header.early * -1, header.type);
}

Obstacle Loops::walkBody(const LoopHeader &header, const Value &counter) {
  const auto *range = dyn_cast<CXXForRangeStmt>(header.loop);
  const VarDecl *named = counterOf(header.loop);
  const std::string name =
      range ? memory.names.freshFor(named, stack.top().id, nameOfLoop(*named) + " index") : named->getNameAsString();
  if (memory[header.counter].kind != Object::Kind::Outer) outline.declaredNames.insert(name);
  if (header.stepsMidway) { // Each statement gets a copy, as of any other scalar.
    blocks.body(header.body);
    return {};
  }
  Statements statements = {header.body};
  if (!isForLoop(header.loop) && header.next)
    statements.assign(cast<CompoundStmt>(header.body)->body_begin(), cast<CompoundStmt>(header.body)->body_end() - 1);
  const auto changesCounter = [&](const Stmt *statement) { return modifiedIn(statement).contains(named); };
  const IntegerType wide = {memory.target.wideType, 64, true};
  const auto value = range || counter.isInteger()
                         ? symbols.affine(range ? header.iteration : counter.number, point.rank())
                         : std::nullopt;
  scope.stable.insert(header.counter);
  if (value && (range || llvm::none_of(statements, changesCounter)))
    scope.counters.push_back({name, range ? wide : *integerType(memory.context, header.type), *value});
  else if (range)
    binder.bind(name,
                textOfFormula("const " + wide.spelling + " " + name + " = " + symbols.spell(header.iteration) + ";"));
  else
    scope.bindings.push_back(binder.copyOf(header.counter, counter));
  if (range) return rangeBody(*range, name);
  if (statements == Statements{header.body})
    blocks.body(header.body);
  else
    blocks.block(statements, nullptr);
  return {};
}

Obstacle Loops::walkStep(const LoopHeader &header, const Value &counter) {
  const Value now = environment.valueOf(header.counter),
              stepped = recurrences.stepped(counter, header.step - header.early, header.type);
  const bool isAsExpected =
      header.stepsMidway ? now.kind == stepped.kind && now.number == stepped.number && now.places == stepped.places
                         : now == counter;
  if (!isAsExpected)
    return because(memory, header.loop, "its body changes '" + counterOf(header.loop)->getNameAsString() + "'");
  if (header.stepsMidway) return {};
  // What depends on data moves to memory, and the next pass then finds that the header does more than step counters.
  if (header.next && (modifiedIn(header.next).size() > 1 || !fixpoint.exchanged.empty())) {
    const Trace trace = evaluator.run([&] { expressions.evaluate(header.next); });
    for (const int object : trace.assigned)
      if (object != header.counter) finalValues.noteLastValue(object, {});
  }
  return {};
}

/// Walks the body of a range-for. Its variable is the range's element at `index`, or else a formula.
Obstacle Loops::rangeBody(const CXXForRangeStmt &range, const std::string &index) {
  const QualType type = range.getRangeInit()->getType();
  const auto *iterator = cast<VarDecl>(range.getBeginStmt()->getSingleDecl());
  const bool isIndexable =
      isArray(type) ||
      (isHandle(type) &&
       !type->getAsCXXRecordDecl()->lookup(memory.context.DeclarationNames.getCXXOperatorName(OO_Subscript)).empty());
  const VarDecl *variable = range.getLoopVariable();
  // The text of the range is evaluated again for each element.
  for (const VarDecl *named : variablesIn(range.getRangeInit())) {
    const std::optional<int> object = environment.objectOf(*named);
    const Value start = environment.valueOf(environment.objectOf(*iterator).value());
    if (named->getName() == variable->getName())
      return because(memory, range.getRangeInit(), "its range has the name of its variable");
    if (object && fixpoint.storedIn[stack.nodeOf(&range)].contains(*object) &&
        !llvm::is_contained(llvm::map_range(start.places, std::mem_fn(&Lvalue::object)), *object))
      return because(memory, range.getRangeInit(),
                     "its body changes '" + named->getNameAsString() + "', which its range uses");
  }
  const Declarator element = {variable, variable->getInit(),  variable->getNameAsString(),
                              nullptr,  range.getRangeInit(), (isIndexable ? "[" : ".begin()[") + index + "]"};
  Initial initial = declarer.evaluateInitial(element);
  bool hasText = true;
  if (!isIndexable && (runsOverList(range) || !isHandle(iterator->getType()) ||
                       !findNode(iterator->getInit(), llvm::IsaPred<CXXMemberCallExpr>))) {
    if (!initial.value.isInteger() || !environment.isExact(initial.value) || !initial.trace.isRepeatable() ||
        !memory.constancy.isNeverModified(*variable))
      return because(memory, range.getRangeInit(),
                     "its range is neither an array nor a run of integers that it takes by value");
    initial.namesVariables = true;
    hasText = false;
  }
  const Obstacle tie = attempts.attempt([&] { return declarer.declare(element, std::move(initial)); });
  if (!tie)
    blocks.body(range.getBody());
  else if (hasText)
    drafter.leaf({range.getBody()}, tie, {}, element);
  return hasText ? Obstacle() : tie;
}

} // namespace loopweave::walk
