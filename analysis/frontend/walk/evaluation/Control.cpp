// The evaluator's control flow: statements, branches and jumps.
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/frontend/walk/evaluation/Reductions.h"
#include "analysis/model/Strings.h"

#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {

bool Trace::isRepeatable() const {
  return effects.empty() && assigned.empty() && !costly && hostOnly.empty() && redirections.empty() &&
         std::ranges::all_of(touches, [](const Touch &touch) { return touch.holder >= 0; });
}

Evaluator::Evaluator(Memory &memory, FixpointState &fixpoint)
    : frames{{.function = memory.syntax.function}}, memory(memory), symbols(memory.symbols), fixpoint(fixpoint),
      context(memory.context) {
  flow.may = domain;
  memory.evaluateExtent = [this](const Expr *size) -> std::optional<Polynomial> {
    const auto value = size ? evaluateOutside(size) : std::nullopt;
    return value && value->isInteger() ? std::optional(value->number) : std::nullopt;
  };
}

Trace Evaluator::run(const std::function<void()> &code) {
  flow = {.may = universe(rank()), .certain = !isPredicated, .values = std::move(flow.values)};
  trace = {};
  dataIntegers.clear();
  unreadable.clear();
  changedObjects.clear();
  textFrames = frames.size();
  std::vector<FlowState> skipped;
  continues = &skipped;
  code();
  continues = nullptr;
  for (const FlowState &other : skipped) flow = join(flow, other);
  // The model knows nothing of memory that one statement makes, so no other may follow a pointer there.
  for (auto &[object, value] : flow.values)
    if ((memory[object].kind != Object::Kind::Private || isSubstituted(object)) && leadsToPrivate(value)) value = {};
  for (Touch &touch : trace.touches) {
    if (!touch.isWrite || touch.bytes || isPredicated) continue;
    for (const auto &[place, where] : flow.written)
      if (place.contains(touch.place) && !flow.dead) touch.written = touch.written.unite(where);
  }
  return std::move(trace);
}

void Evaluator::refuse(const Stmt *at, const std::string &message, std::vector<Note> notes) {
  if (refusal) return;
  if (!inText()) notes.push_back({memory.source.locate(anchor(at)), "reached through this call"});
  refusal = Diagnostic{memory.source.locate(at), message, std::move(notes)};
}

void Evaluator::addEffect(const Stmt *at, const std::string &description, bool leaves) {
  const std::string callee = inText() ? "" : " in '" + frames[textFrames].function->getNameAsString() + "'";
  trace.effects.push_back({memory.source.locate(anchor(at)), description + callee, leaves});
  changes++;
}

void Evaluator::addHostOnly(const Stmt *at, const std::string &description) {
  trace.hostOnly.push_back({memory.source.locate(anchor(at)), description});
}

void Evaluator::commit(const std::vector<Need> &needs, const isl::set &where) {
  for (const Need &need : needs) {
    if (symbols.isLinear(need.value)) {
      assumptions = assumptions.subtract(symbols.failures(need, where).params()).coalesce();
      continue;
    }
    const std::string condition = symbols.sufficientCondition(need, where).value_or("0");
    if (condition != "1" && !contains(conditions, condition)) conditions.push_back(condition);
  }
}

Value Evaluator::merge(const Value &first, const isl::set &firstWhere, const Value &second,
                       const isl::set &secondWhere) {
  if (first == second) return first;
  if (first.kind != second.kind) return {};
  const auto choose = [&](const Polynomial &one, const Polynomial &other) {
    return symbols.choice({{firstWhere, one}, {secondWhere, other}}, rank());
  };
  Value result = Value{.kind = first.kind}.needing(first).needing(second);
  if (first.isInteger() || first.isPointer()) result.number = choose(first.number, second.number);
  if (first.isInteger()) {
    result.wraps = first.wraps ? first.wraps : second.wraps;
  } else if (first.kind == Value::Kind::Aggregate) {
    for (const auto &[key, value] : first.members)
      if (const Value *other = second.find(key)) result.member(key) = merge(value, firstWhere, *other, secondWhere);
  } else if (!first.isPointer()) {
    return {};
  } else if (first.places.size() == 1 && second.places.size() == 1 && !first.places[0].where &&
             !second.places[0].where && first.places[0].path.size() == second.places[0].path.size() &&
             first.places[0].isParallelTo(second.places[0], first.places[0].path.size()) &&
             !first.places[0].path.empty() && !first.places[0].path.back().mention.expression &&
             !second.places[0].path.back().mention.expression) {
    result.places = first.places;
    for (auto [step, other] : llvm::zip(result.places[0].path, second.places[0].path)) {
      step.index = choose(step.index, other.index);
      step.mention = {};
    }
  } else {
    for (const auto &[value, where] : {std::pair(&first, firstWhere), std::pair(&second, secondWhere)})
      for (Lvalue place : value->places) {
        place.where = place.where ? where.intersect(lift(*place.where, rank())) : where;
        if (!place.where->is_empty()) result.places.push_back(place);
      }
    constexpr std::size_t MostPlaces = 32;
    if (result.places.size() > MostPlaces) return {};
  }
  return result;
}

FlowState Evaluator::join(const FlowState &first, const FlowState &second) {
  if (first.dead || second.dead) return first.dead ? second : first;
  FlowState result = {.may = first.may.unite(second.may).coalesce(), .certain = first.certain && second.certain};
  std::set<int> objects;
  for (const FlowState *side : {&first, &second})
    for (const auto &[object, value] : side->values) objects.insert(object);
  for (const int object : objects) {
    const auto one = first.values.find(object), other = second.values.find(object);
    const bool inFirst = one != first.values.end(), inSecond = other != second.values.end();
    if (!(inFirst && inSecond) && memory[object].kind != Object::Kind::Outer) {
      // Its scope has ended, or a reference still leads to a temporary of one side.
      result.values[object] = inFirst ? one->second : other->second;
      continue;
    }

    result.values[object] = merge(inFirst ? one->second : valueAtStart(object), first.may,
                                  inSecond ? other->second : valueAtStart(object), second.may);
  }
  std::ranges::set_intersection(first.assigned, second.assigned, std::inserter(result.assigned, result.assigned.end()));

  for (const FlowState *side : {&first, &second})
    for (const auto &[place, where] : side->written) {
      if (std::ranges::any_of(result.written, [&](const auto &old) { return old.first == place; })) continue;
      isl::set surely = result.may;
      for (const FlowState *path : {&first, &second}) {
        isl::set unwritten = path->may;
        for (const auto &[other, there] : path->written)
          if (other.contains(place)) unwritten = unwritten.subtract(there);
        surely = surely.subtract(unwritten);
      }
      if (!surely.is_empty()) result.written.emplace_back(place, surely.coalesce());
    }
  return result;
}

void Evaluator::branch(const Truth &truth, const std::function<void()> &yes, const std::function<void()> &no) {
  const FlowState before = flow;
  const int exitsBefore = exits, doubtfulBefore = doubtfulExits;
  std::set<int> changed;
  const auto follow = [&](const isl::set &where, const auto &narrowed, const std::function<void()> &code) {
    flow = before;
    flow.may = before.may.intersect(where);
    flow.certain &= truth.exact;
    flow.dead |= flow.may.is_empty();
    for (const auto &[atom, narrower] : narrowed)
      for (auto &[object, value] : flow.values) value.number = value.number.substitute({{atom, narrower}});
    const std::map<int, Value> start = narrowed.empty() ? std::map<int, Value>() : flow.values;
    const isl::set entering = flow.may;
    const std::pair earlier(trace.effects.size(), unknownCall);
    if (!flow.dead) code();
    // A check that the bounds of the loops make sure of neither throws nor aborts.
    if (trace.effects.size() > earlier.first && domain.is_disjoint(entering)) {
      trace.effects.resize(earlier.first);
      unknownCall = earlier.second;
    }
    for (const auto &[object, value] : narrowed.empty() ? flow.values : start) {
      const std::map<int, Value> &old = narrowed.empty() ? before.values : flow.values;
      if (!old.contains(object) || !(old.at(object) == value)) changed.insert(object);
    }
    return flow;
  };
  FlowState first = follow(truth.yes, truth.ifYes, yes), second = follow(truth.no, truth.ifNo, no);
  // What was only narrowed is again what it was.
  if (!first.dead && !second.dead)
    for (const auto &[object, value] : before.values)
      if (!changed.contains(object)) first.values[object] = second.values[object] = value;
  flow = join(first, second);
  if (exits == exitsBefore) flow.may = before.may;
  flow.certain = before.certain && doubtfulExits == doubtfulBefore;
}

Value Evaluator::select(const Truth &truth, const std::function<Value()> &yes, const std::function<Value()> &no) {
  std::optional<Value> first, second;
  const auto keep = [&](std::optional<Value> &slot, const std::function<Value()> &code) {
    const Value value = code();
    if (!flow.dead) slot = value;
  };
  branch(truth, [&] { keep(first, yes); }, [&] { keep(second, no); });
  if (!first || !second) return first.value_or(second.value_or(Value()));
  Value result = merge(*first, truth.yes, *second, truth.no);
  result.loadedBy = -1;
  return result;
}

void Evaluator::leave(std::vector<FlowState> *destination) {
  if (destination) destination->push_back(flow);
  exits++;
  doubtfulExits += flow.certain ? 0 : 1;
  flow.dead = true;
}

void Evaluator::execute(const std::vector<const Stmt *> &statements) {
  for (const Stmt *statement : statements) execute(statement);
}

void Evaluator::execute(const Stmt *statement) {
  if (const auto *label = dyn_cast_or_null<LabelStmt>(statement)) {
    for (const FlowState &other : std::exchange(jumps[label->getDecl()], {})) flow = join(flow, other);
    return execute(label->getSubStmt());
  }
  if (!statement || flow.dead) return;
  statement = unwrap(statement);
  const std::size_t firstTouch = trace.touches.size();
  const auto skip = [] {};
  if (const auto *expression = dyn_cast<Expr>(statement)) {
    const auto *pair = dyn_cast<BinaryOperator>(expression->IgnoreImplicit()->IgnoreParens());
    if (pair && pair->isCommaOp()) return execute({pair->getLHS(), pair->getRHS()});
    evaluate(expression);
  } else if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
    execute({block->body_begin(), block->body_end()});
  } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration))
        executeDeclaration(*variable, declarations);
      else if (const auto *alias = dyn_cast<TypedefNameDecl>(declaration))
        for (const Expr *size : sizesWrittenIn(alias->getUnderlyingType())) evaluate(size);
  } else if (const auto *choice = dyn_cast<IfStmt>(statement)) {
    execute({choice->getInit(), choice->getConditionVariableDeclStmt()});
    if (choice->isConsteval())
      execute(choice->isNegatedConsteval() ? choice->getThen() : choice->getElse());
    else
      branch(test(choice->getCond()), [&] { execute(choice->getThen()); }, [&] { execute(choice->getElse()); });
  } else if (const auto *loop = dyn_cast<ForStmt>(statement)) {
    execute(loop->getInit());
    executeLoop(loop, loop->getCond(), {loop->getBody()}, loop->getInc());
  } else if (const auto *range = dyn_cast<CXXForRangeStmt>(statement)) {
    execute({range->getInit(), range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()});
    executeLoop(range, range->getCond(), {range->getLoopVarStmt(), range->getBody()}, range->getInc());
  } else if (const auto *repeat = dyn_cast<WhileStmt>(statement)) {
    executeLoop(repeat, repeat->getCond(), {repeat->getBody()}, nullptr);
  } else if (const auto *once = dyn_cast<DoStmt>(statement)) {
    executeLoop(once, nullptr, {once->getBody()}, once->getCond());
  } else if (const auto *cases = dyn_cast<SwitchStmt>(statement)) {
    executeSwitch(cases);
  } else if (const auto *result = dyn_cast<ReturnStmt>(statement)) {
    const Value value = result->getRetValue() ? evaluate(result->getRetValue()) : Value();
    if (inText()) {
      // The model goes on as if it had not returned: nothing that follows may run any earlier.
      addEffect(result, "the 'return' out of the loop", true);
      noteEscape(value, std::nullopt);
      return;
    }
    if (!flow.dead) frames.back().returns.emplace_back(flow, value);
    leave(nullptr);
  } else if (isa<BreakStmt, ContinueStmt>(statement)) {
    leave(isa<BreakStmt>(statement) ? breaks : continues);
  } else if (const auto *jump = dyn_cast<GotoStmt>(statement)) {
    leave(&jumps[jump->getLabel()]);
  } else if (const auto *attempt = dyn_cast<CXXTryStmt>(statement)) {
    addEffect(attempt, "the 'try' block");
    addHostOnly(attempt, "a 'try' block");
    if (!unknownCall) unknownCall = trace.effects.back();
    for (const Stmt *part : attempt->children()) {
      const auto *handler = dyn_cast<CXXCatchStmt>(part);
      if (handler && handler->getExceptionDecl()) declare(*handler->getExceptionDecl(), {});
      // Any statement may be the last to run.
      const auto *body = cast<CompoundStmt>(handler ? handler->getHandlerBlock() : part);
      for (const Stmt *inner : body->body()) branch(doubt(), [&] { execute(inner); }, skip);
    }
  } else if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement)) {
    if (!isa<OMPSimdDirective>(directive))
      refuse(directive,
             "'omp " + llvm::omp::getOpenMPDirectiveName(directive->getDirectiveKind()).str() +
                 "' cannot be part of a region; only 'omp parallel for', 'omp for' and 'omp simd' on its loops can");
    if (directive->hasAssociatedStmt()) execute(directive->getRawStmt());
  } else if (!isa<NullStmt>(statement)) {
    refuse(statement, isa<AsmStmt>(statement) ? "an 'asm' statement cannot be part of a region"
                                              : "this kind of statement cannot be part of a region");
  }

  const Update update = updateIn(context, statement);
  if (update.reduction == Reduction::None) return;
  std::vector<Touch *> halves;
  for (Touch &touch : llvm::drop_begin(trace.touches, firstTouch))
    if (touch.lvalue && contains(update.lvalues, touch.lvalue->IgnoreParenImpCasts())) halves.push_back(&touch);
  const auto write = std::ranges::find_if(halves, &Touch::isWrite);
  if (write == halves.end()) return;
  for (Touch *half : halves)
    if (half->place.isParallelTo((*write)->place, (*write)->place.path.size()) &&
        (half->place == (*write)->place || !isa<ConditionalOperator>(half->lvalue->IgnoreParenImpCasts())))
      half->reduction = update.reduction;
}

void Evaluator::executeDeclaration(const VarDecl &variable, const Stmt *at) {
  if (variable.hasExternalStorage()) return;
  if (variable.isStaticLocal() && !memory.isFixedStatic(variable)) {
    const std::string description = "the static variable '" + variable.getNameAsString() + "'";
    if (inText()) refuse(at, description + " would exist once for each copy of the loop; declare it before the region");
    addEffect(at, description);
    fixpoint.escaped.insert(declare(variable, {}));
    return;
  }
  for (const Expr *size : sizesWrittenIn(variable.getType())) evaluate(size);
  checkDestructor(variable.getType(), at);
  if (variable.hasAttr<CleanupAttr>()) addEffect(at, "the cleanup of '" + variable.getNameAsString() + "'");
  declare(variable, initialValue(variable, variable.getInit()));
  if (const auto *group = dyn_cast<DecompositionDecl>(&variable)) declareParts(*group);
}

void Evaluator::declareParts(const DecompositionDecl &group) {
  for (const BindingDecl *binding : group.bindings())
    if (const VarDecl *holder = binding->getHoldingVar()) declare(*holder, initialValue(*holder, holder->getInit()));
}

void Evaluator::executeSwitch(const SwitchStmt *choice) {
  execute({choice->getInit(), choice->getConditionVariableDeclStmt()});
  const Value chosen = evaluate(choice->getCond());
  const auto *body = dyn_cast<CompoundStmt>(choice->getBody());
  std::vector<FlowState> broken;
  const llvm::SaveAndRestore outerBreaks(breaks, &broken);
  const int doubtfulBefore = doubtfulExits;
  const FlowState before = flow;
  const auto entering = [&](const Truth &truth) {
    FlowState entry = before;
    entry.may = before.may.intersect(truth.yes);
    entry.certain &= truth.exact;
    entry.dead = entry.may.is_empty();
    return entry;
  };
  std::map<const SwitchCase *, Truth> labels;
  Truth otherwise = {universe(rank()), universe(rank()), true};
  for (const SwitchCase *label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase()) {
    const auto *value = dyn_cast<CaseStmt>(label);
    if (!value) continue;
    labels[label] =
        value->getRHS() ? doubt() : compare(BO_EQ, chosen, evaluate(value->getLHS()), choice->getCond()->getType());
    otherwise.yes = otherwise.yes.intersect(labels[label].no);
    otherwise.exact &= labels[label].exact;
  }
  bool hasDefault = false;
  flow.dead = true;
  for (const Stmt *statement :
       body ? std::vector<const Stmt *>(body->body_begin(), body->body_end()) : std::vector{choice->getBody()}) {
    while (const auto *label = dyn_cast<SwitchCase>(statement)) {
      hasDefault |= isa<DefaultStmt>(label);
      flow = join(flow, entering(isa<DefaultStmt>(label) ? otherwise : labels.at(label)));
      labels.erase(label);
      statement = label->getSubStmt();
    }
    execute(statement);
  }
  if (!labels.empty()) refuse(labels.begin()->first, "a 'case' inside another statement cannot be part of a region");
  if (!hasDefault) flow = join(flow, entering(otherwise));
  for (const FlowState &other : broken) flow = join(flow, other);
  flow.certain = before.certain && doubtfulExits == doubtfulBefore;
}

} // namespace loopweave::walk
