#include "analysis/frontend/walk/loops/Walker.h"

#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/model/Strings.h"

#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// The statement inside braces that hold nothing else.
const Stmt *alone(const Stmt *statement) {
  const auto *braces = dyn_cast<CompoundStmt>(statement);
  return braces && braces->size() == 1 ? alone(braces->body_front()) : unwrap(statement);
}

const OMPExecutableDirective *asLoopDirective(const Stmt *statement) {
  return isa<OMPParallelForDirective, OMPParallelForSimdDirective, OMPForDirective, OMPForSimdDirective,
             OMPSimdDirective>(statement)
             ? cast<OMPExecutableDirective>(statement)
             : nullptr;
}

} // namespace

void Walker::walkRegion() {
  copiedCode = memory.syntax.statements;
  for (const Stmt *root : memory.syntax.statements) {
    for (const Stmt::StmtClass kind : {Stmt::BreakStmtClass, Stmt::ContinueStmtClass})
      if (const Stmt *jump = findJump(root, kind))
        throw Refusal(because(jump, "this '" + memory.source.spell(jump) + "' leaves the region"));
    if (const Stmt *jump = findWildGoto(root))
      throw Refusal(because(
          jump, "this 'goto' leaves its loop nest, or goes back or into a block; one in a region may only skip ahead"));
    // A global counter is followed like a local one, and the guard keeps stores away from it.
    forEachNode(root, [&](const Stmt *node) {
      const VarDecl *counter = isa<ForStmt>(node) ? counterOf(node) : nullptr;
      if (!counter || !integerType(memory.context, counter->getType()) || counter->getType().isVolatileQualified() ||
          !memory.context.getSourceManager().isBeforeInTranslationUnit(counter->getLocation(),
                                                                       memory.syntax.statements[0]->getBeginLoc()))
        return true;
      if (const auto object = memory.outer(*counter); object && !memory[*object].lifetime.exclusive)
        evaluator.outerCounters.insert(*object);
      return true;
    });
  }
  block(memory.syntax.statements, nullptr);
  addFinalValues();
  addFinalExchanges();
}

bool Walker::hasLoops(const Stmt *statement) {
  if (!statement) return false;
  statement = unwrap(statement);
  if (isForLoop(statement) || asLoopDirective(statement) || memory.syntax.pragmas.contains(statement)) return true;
  if (const auto *braces = dyn_cast<CompoundStmt>(statement))
    return std::ranges::any_of(braces->body(), [&](const Stmt *inner) { return hasLoops(inner); });
  if (const auto *choice = dyn_cast<IfStmt>(statement))
    return hasLoops(choice->getThen()) || hasLoops(choice->getElse());
  return stageBehind(statement) != nullptr;
}

void Walker::body(const Stmt *statement, bool ownsStages) {
  if (!statement) return;
  const auto *braces = dyn_cast<CompoundStmt>(unwrap(statement));
  if (braces && !memory.syntax.pragmas.contains(braces))
    block({braces->body_begin(), braces->body_end()}, braces, ownsStages);
  else
    block({statement}, nullptr, ownsStages);
}

void Walker::block(const Statements &statements, const CompoundStmt *braces, bool ownsStages) {
  const llvm::SaveAndRestore outerScope(scope);
  const int first = count(drafts), firstPragma = count(pragmas);
  // The branches of an `#if` that were not taken have to find the locals that they use.
  const auto inside =
      braces && !statements.empty() && std::ranges::none_of(statements, [&](const Stmt *one) { return hasLoops(one); })
          ? memory.source.insideOf(braces)
          : std::nullopt;
  const auto hasConditionals = [&] {
    const SourceLocation start = memory.source.startOf(*inside);
    const sites::RawScan scan(memory.context,
                              {start, start.getLocWithOffset(static_cast<int>(inside->end - inside->begin))});
    return std::ranges::any_of(scan.lines, &sites::PreprocessorLine::opensConditional);
  };
  if (inside && hasConditionals())
    leaf(statements, {}, inside);
  else
    sequence(statements);
  for (Pragma &pragma : llvm::drop_begin(pragmas, firstPragma))
    if (ownsStages && pragma.blockLast < 0)
      std::tie(pragma.blockFirst, pragma.blockLast) = std::pair(first, count(drafts));
}

void Walker::sequence(const Statements &statements) {
  // In a stage, `return` ends the callee as `continue` ends an iteration.
  const bool inStage = evaluator.frames.size() > 1;
  const auto isSkip = [&](const Stmt *node) { return isa<ContinueStmt>(node) || (inStage && isa<ReturnStmt>(node)); };
  for (auto next = statements.begin(); next != statements.end(); ++next) {
    const Stmt *current = unwrap(*next);
    if (const auto *exit = dyn_cast<ReturnStmt>(current); exit && inStage && exit->getRetValue()) declareResult(*exit);
    if (isSkip(current)) return;
    if (const Stmt *jump = findGotoOut(current))
      return leaf({next, statements.end()}, because(jump, "this 'goto' ties it to the statements up to the label"));
    stageInside(current);
    Obstacle why;
    const Stmt *jump = findJump(current, Stmt::ContinueStmtClass);
    if (!jump && inStage) jump = findNode(current, llvm::IsaPred<ReturnStmt>);
    if (jump) {
      const auto *choice = dyn_cast<IfStmt>(current);
      const bool isPlain = choice && isSkip(alone(choice->getThen())) && !choice->getElse() && !choice->getInit() &&
                           !choice->getConditionVariable();
      if (isPlain && !conditional(
                         choice->getCond(), [] {}, [&] { block({next + 1, statements.end()}, nullptr, false); },
                         std::any_of(next + 1, statements.end(), [&](const Stmt *one) { return hasLoops(one); })))
        return;
      why = because(jump, "whether this '" + std::string(isa<ReturnStmt>(jump) ? "return" : "continue") +
                              "' is taken depends on data");
      if (isa<ReturnStmt>(jump)) misnamed = why;
    } else if (const auto *declared = dyn_cast<DeclStmt>(current)) {
      why = attempt([&] { return declarations(declared); });
    } else {
      statement(current);
    }
    if (why) return leaf({next, statements.end()}, why);
  }
}

void Walker::statement(const Stmt *current) {
  if (isa<NullStmt>(current)) return;
  // Outside its template, the branch that is discarded would have to compile too.
  if (const auto *choice = dyn_cast<IfStmt>(current); choice && choice->isConstexpr() && evaluator.frames.size() > 1 &&
                                                      !choice->getInit() && !choice->getConditionVariable())
    return body(choice->getNondiscardedCase(memory.context).value_or(nullptr), false);
  if (!hasLoops(current)) return leaf({current});
  const int first = count(drafts);
  Obstacle why;
  if (const auto *braces = dyn_cast<CompoundStmt>(current)) {
    block({braces->body_begin(), braces->body_end()}, braces);
    addPragmas(braces, -1, first);
  } else if (const auto *choice = dyn_cast<IfStmt>(current)) {
    why = attempt([&]() -> Obstacle {
      const llvm::SaveAndRestore outerScope(scope);
      for (const Stmt *start :
           std::initializer_list<const Stmt *>{choice->getInit(), choice->getConditionVariableDeclStmt()}) {
        if (start && !isa<DeclStmt>(start))
          return because(start, "this statement inside the 'if' comes before its loops");
        if (const Obstacle obstacle = start ? declarations(cast<DeclStmt>(start)) : Obstacle()) return obstacle;
      }
      if (choice->isConsteval()) return because(choice, "'if consteval' stands around it");
      return conditional(
          choice->getCond(), [&] { body(choice->getThen(), false); }, [&] { body(choice->getElse(), false); });
    });
  } else if (const FunctionDecl *callee = stageBehind(current)) {
    discarded.insert(discardedCall(current));
    why = attempt([&] { return stage(discardedCall(current), *callee); });
  } else {
    const OMPExecutableDirective *directive = asLoopDirective(current);
    why = attempt([&] { return loop(directive ? alone(directive->getRawStmt()) : current, directive); });
  }
  if (why) leaf({current}, why);
}

/// Tries to model something, and takes back all that it did if it meets an obstacle.
Walker::Obstacle Walker::attempt(const std::function<Obstacle()> &model) {
  const auto state = [&] {
    return std::tie(scope, lastValues, evaluator.flow, evaluator.domain, evaluator.refusal, evaluator.assumptions,
                    evaluator.conditions, evaluator.substitutedLocals, evaluator.results, usedHolders, buffers);
  };
  const auto saved = std::apply([](const auto &...parts) { return std::tuple(parts...); }, state());
  const std::size_t draftCount = drafts.size(), loopCount = loops.size(), pragmaCount = pragmas.size(),
                    retreatCount = fixpoint.widenings.size();
  Obstacle obstacle = model();
  if (!obstacle) return obstacle;
  state() = saved;
  drafts.resize(draftCount);
  loops.resize(loopCount);
  pragmas.resize(pragmaCount);
  fixpoint.widenings.resize(retreatCount);
  return obstacle;
}

Walker::Obstacle Walker::conditional(const Expr *condition, const std::function<void()> &yes,
                                     const std::function<void()> &no, bool hasLoops) {
  Truth truth;
  if (Obstacle obstacle = attempt([&]() -> Obstacle {
        const llvm::SaveAndRestore structural(evaluator.structuralNeeds, std::optional(std::vector<Need>()));
        const Trace trace = evaluator.run([&] { truth = evaluator.test(condition); });
        if (!truth.exact || trace.changesMemory() || !trace.assigned.empty())
          return because(condition,
                         "the condition '" + memory.source.spell(condition) + "' depends on data, or is not affine");
        evaluator.commit(*evaluator.structuralNeeds, evaluator.domain);
        return {};
      })) {
    if (!fixpoint.speculates || !hasLoops) return obstacle;
    predicated(condition, yes, no);
    return {};
  }

  const isl::set outer = evaluator.domain;
  const FlowState before = evaluator.flow;
  const auto follow = [&](const isl::set &where, const std::function<void()> &code) {
    evaluator.flow = before;
    evaluator.domain = outer.intersect(where).coalesce();
    const bool dead = evaluator.domain.is_empty();
    const std::size_t draftCount = drafts.size(), loopCount = loops.size(), pragmaCount = pragmas.size();
    code();
    // A branch that never runs is no stage, unless a pragma inside it says so.
    if (dead && pragmas.size() == pragmaCount && !outer.is_empty()) {
      drafts.resize(draftCount);
      loops.resize(loopCount);
    }
    return FlowState{.may = where, .dead = dead, .values = evaluator.flow.values};
  };
  const FlowState first = follow(truth.yes, yes), second = follow(truth.no, no);
  evaluator.domain = outer;
  evaluator.flow = evaluator.join(first, second);
  return {};
}

void Walker::predicated(const Expr *condition, const std::function<void()> &yes, const std::function<void()> &no) {
  const int object = keepValue(*condition, memory.context.BoolTy, "taken");
  const FlowState before = evaluator.flow;
  const auto follow = [&](bool holds, const std::function<void()> &code) {
    const llvm::SaveAndRestore outerScope(scope);
    const llvm::SaveAndRestore mayNotRun(evaluator.isPredicated, true);
    const LastValues outerLast = std::exchange(lastValues, {});
    scope.predicates.push_back({condition, object, memory[object].names[0], holds});
    evaluator.flow = before;
    code();
    for (const auto &[assigned, last] : std::exchange(lastValues, outerLast)) lastValues[assigned].reset();
    return FlowState{.may = universe(evaluator.rank()), .values = evaluator.flow.values};
  };
  const FlowState first = follow(true, yes), second = follow(false, no);
  evaluator.flow = evaluator.join(first, second);
}

/// Refuses the loops inside one statement of the model if the user wants something done with them.
void Walker::checkHiddenLoops(const Stmt *root, const Obstacle &why) {
  // The evaluator refuses it by name.
  if (isa<OMPExecutableDirective>(root) && !asLoopDirective(root)) return;
  const auto isNamed = [&](const std::string &name) {
    for (const auto &[statement, lines] : memory.syntax.pragmas)
      for (const PragmaSyntax &line : lines)
        for (const Directive &directive : line.directives)
          for (const Argument &argument : directive.arguments)
            if (argument.isName && !argument.value && (argument.text == name || argument.text.ends_with("." + name)))
              return true;
    return false;
  };
  const bool isStage =
      scope.loops.empty() && (evaluator.frames.size() > 1 || !contains(memory.syntax.statements, root)) &&
      std::ranges::none_of(memory.syntax.statements, [&](const Stmt *top) { return unwrap(top) == root; });
  forEachNode(root, [&](const Stmt *node) {
    const VarDecl *counter = isForLoop(node) ? counterOf(node) : nullptr;
    const FunctionDecl *callee = node == root ? stageBehind(node) : nullptr;
    const std::string name = counter ? nameOfLoop(*counter) : callee ? callee->getNameAsString() : "";
    const bool wanted = memory.syntax.pragmas.contains(node) || (!name.empty() && isNamed(name)) ||
                        (why && isStage && node == root && (callee || isForLoop(node))) ||
                        (asLoopDirective(node) && !isa<OMPSimdDirective>(node));
    if (wanted && !fixpoint.speculates)
      fixpoint.widenings.emplace_back([](FixpointState &all) { all.speculates = true; });
    if (!wanted || evaluator.refusal) return true;
    const std::string what = callee                    ? "the loops of '" + name + "'"
                             : counter                 ? "the loop over '" + name + "'"
                             : isa<CompoundStmt>(node) ? "this block"
                                                       : "this loop";
    const Diagnostic reason =
        why.value_or(because(root, "it is inside this statement, which is not a 'for' loop, a block or an 'if'"));
    evaluator.refusal = {reason.location, "cannot schedule " + what + ": " + reason.message, reason.notes};
    if (memory.source.locate(node).line != reason.location.line)
      evaluator.refusal->notes.push_back({memory.source.locate(node), callee ? "called here" : "it starts here"});
    return true;
  });
}

Draft Walker::prepare(const Statements &code, const Stmt *first) {
  Draft draft;
  draft.code = code;
  draft.frame = evaluator.frames.back().id;
  draft.self = scope.self;
  Statement &statement = draft.statement;
  statement.loops = scope.loops;
  statement.domain = evaluator.domain;
  statement.code.counters = scope.counters;
  for (Counter &counter : statement.code.counters) counter.value = extend(counter.value, evaluator.rank());
  statement.code.bindings = scope.bindings;
  const auto span = memory.source.spanOf({first});
  const SourceLocation start = span ? memory.source.startOf(*span) : first->getBeginLoc();
  statement.code.location = memory.source.presume(start);
  statement.code.indent = memory.source.indentAt(start);

  std::set<int> copied = scope.stable;
  for (const Stmt *root : code) {
    draft.marks.merge(qualify(root));
    std::set<const Decl *> own;
    forEachNode(root, [&](const Stmt *node) {
      if (const auto *declared = dyn_cast<DeclStmt>(node)) own.insert(declared->decl_begin(), declared->decl_end());
      return true;
    });
    for (const Decl *inner : own)
      if (const auto object = memory.findInner(inner, evaluator.frames.back().id)) {
        memory[*object].kind = Object::Kind::Private;
        evaluator.substitutedLocals.erase(*object);
      }
    forEachNode(root, [&](const Stmt *node) {
      if (const auto result = evaluator.results.find(evaluator.nodeOf(node)); result != evaluator.results.end()) {
        draft.names[node] = result->second;
        draft.marks[node].replacement = {{memory[result->second].names[0]}};
        return false;
      }
      const auto *part = isa<DeclRefExpr>(node) ? dyn_cast<BindingDecl>(cast<DeclRefExpr>(node)->getDecl()) : nullptr;
      if (part && memory.isOuter(*part)) draft.marks[node].replacement = {{memory[memory.outer(*part)].spelling.text}};
      const VarDecl *variable = isa<DeclRefExpr>(node) ? variableOf(node) : nullptr;
      // What the statement declares itself has no object yet, and must not pass for an outer variable.
      const bool isDeclared = variable && !memory.context.getSourceManager().isBeforeInTranslationUnit(
                                              code[0]->getBeginLoc(), variable->getLocation());
      const auto object = variable && !own.contains(variable) && (isDeclared || code[0]->getBeginLoc().isMacroID())
                              ? evaluator.objectOf(*variable)
                              : std::nullopt;
      if (!object) return true;
      draft.names[node] = *object;
      if (const Object &named = memory[*object];
          named.kind == Object::Kind::Local && named.names[0] != variable->getName())
        draft.marks[node].replacement = {{named.names[0]}};
      else if (named.isPrivateCopy && !evaluator.isSubstituted(*object))
        draft.marks[node].replacement = {{named.spelling.text}};
      if (evaluator.isSubstituted(*object) && copied.insert(*object).second)
        statement.code.bindings.push_back(copyOf(*object, evaluator.valueOf(*object)));
      return true;
    });
  }
  return draft;
}

void Walker::emit(Draft draft, Trace trace) {
  for (const int object : trace.assigned) noteLastValue(object, evaluator.valueOf(object));
  // All that it does is to give scalars values, and those who use them have these already.
  if (!trace.assigned.empty() && !trace.changesMemory() && !trace.costly) return;
  // It releases an array that the schedule provides, or tests that there is one.
  const auto isBuffer = [&](const auto &name) {
    const Value value = evaluator.flow.values.contains(name.second) ? evaluator.valueOf(name.second) : Value();
    return value.places.size() == 1 && memory[value.places[0].object].isMadeInside;
  };
  if (trace.isRepeatable() && std::ranges::any_of(draft.names, isBuffer)) return;
  redirect(draft, trace);
  for (const int object : trace.assigned) {
    Binding *copy = nullptr;
    for (Binding &binding : draft.statement.code.bindings)
      if (binding.name == memory[object].names.back()) copy = &binding;
    if (!copy) continue;
    copy->isChanged = true;
    // Two statements that change their copies must not look as if they could share one.
    const auto isAlike = [&](const Binding &other) {
      return plainText(other.declaration) == plainText(copy->declaration);
    };
    do copy->declaration.push_back({" (void)" + copy->name + ";"});
    while (!drafts.empty() && std::ranges::any_of(drafts.back().statement.code.bindings, isAlike));
  }
  draft.predicates = scope.predicates;
  for (const Predicate &predicate : draft.predicates) {
    draft.names[predicate.condition] = predicate.object;
    llvm::append_range(trace.touches, evaluator
                                          .run([&] {
                                            evaluator.load(Value::of(Lvalue{predicate.object}), memory.context.BoolTy,
                                                           predicate.condition);
                                          })
                                          .touches);
  }
  draft.touches = std::move(trace.touches);
  draft.throwing = trace.throwing;
  draft.statement.effects = std::move(trace.effects);
  draft.statement.hostOnly = std::move(trace.hostOnly);
  drafts.push_back(std::move(draft));
}

void Walker::leaf(const Statements &statements, const Obstacle &why, std::optional<ByteRange> span,
                  const std::optional<Declarator> &element) {
  Statements named = statements;
  if (element) named.push_back(element->range);
  Draft draft = prepare(named, statements.front());
  draft.code = statements;
  draft.element = element;
  draft.span = span ? span : memory.source.spanOf(statements);
  if (span) draft.statement.code.location = memory.source.presume(memory.source.startOf(*span));
  draft.isBlock = span || element || statements.size() > 1 || isa<DeclStmt>(statements[0]);
  for (const Stmt *one : statements) {
    checkHiddenLoops(one, why);
    draft.continues |= findJump(one, Stmt::ContinueStmtClass) != nullptr;
    if (const Stmt *jump = evaluator.frames.size() > 1 ? findNode(one, llvm::IsaPred<ReturnStmt>) : nullptr)
      misnamed = because(jump, "this 'return' leaves a loop, or depends on data");
  }
  std::map<int, int> mentions;
  for (const auto &[name, object] : draft.names) mentions[object]++;
  const llvm::SaveAndRestore namedOnce(evaluator.namedOnce);
  for (const auto &[object, times] : mentions)
    if (times == 1) evaluator.namedOnce.insert(object);
  emit(std::move(draft), evaluator.run([&] {
    if (element) evaluator.executeDeclaration(*element->variable, element->range);
    evaluator.execute(statements);
  }));
}

void Walker::addPragmas(const Stmt *statement, int loop, int first) {
  const auto lines = memory.syntax.pragmas.find(statement);
  if (lines == memory.syntax.pragmas.end()) return;
  for (const PragmaSyntax &line : lines->second) {
    pragmas.push_back({line.directives, loop, count(scope.loops), first, count(drafts), 0, -1});
    for (const Expr *condition : line.assumed) assume(condition);
  }
}

void Walker::assume(const Expr *condition) {
  const llvm::SaveAndRestore structural(evaluator.structuralNeeds, std::optional(std::vector<Need>()));
  Truth truth;
  const Trace trace = evaluator.run([&] { truth = evaluator.test(condition); });
  if (truth.exact && !trace.changesMemory()) {
    evaluator.commit(*evaluator.structuralNeeds, evaluator.domain);
    const isl::set failing = involvesDimensions(truth.no) ? truth.no.intersect(evaluator.domain) : truth.no;
    evaluator.assumptions = evaluator.assumptions.subtract(failing.params()).coalesce();
    return;
  }
  const auto isInside = [&](const VarDecl *variable) {
    const auto object = evaluator.objectOf(*variable);
    return !object || memory[*object].kind != Object::Kind::Outer || evaluator.isTracked(*object);
  };
  if (trace.changesMemory() || std::ranges::any_of(variablesIn(condition), isInside))
    evaluator.refuse(condition,
                     "assume(" + memory.source.spell(condition) + ") cannot be tested before the region starts");
  evaluator.conditions.push_back("(" + memory.source.spell(condition) + ")");
}

} // namespace loopweave::walk
