#include "analysis/frontend/walk/drafting/Drafter.h"

#include "analysis/frontend/ast/Uses.h"
#include "analysis/frontend/walk/statements/Relocation.h"

#include "analysis/frontend/walk/statements/DeviceCopies.h"
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::walk {

Drafter::Drafter(Evaluator &evaluator, Outline &outline, Scope &scope, PragmaReader &pragmaReader, Bindings &binder,
                 FinalValues &finalValues, Redirections &redirector)
    : memory(evaluator.memory), point(evaluator.point), stack(evaluator.stack), environment(evaluator.environment),
      accesses(evaluator.accesses), executor(evaluator.executor), calls(evaluator.calls), evaluator(evaluator),
      outline(outline), scope(scope), pragmaReader(pragmaReader), binder(binder), finalValues(finalValues),
      redirector(redirector) {}

void Drafter::leaf(const Statements &statements, const Obstacle &why, std::optional<ByteRange> span,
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
    pragmaReader.checkHiddenLoops(one, why);
    draft.continues |= findJump(one, Stmt::ContinueStmtClass) != nullptr;
    if (const Stmt *jump = stack.inCall() ? findNode(one, llvm::IsaPred<ReturnStmt>) : nullptr)
      copyProblem = because(memory, jump, "this 'return' leaves a loop, or depends on data");
  }
  std::map<int, int> timesNamed;
  for (const auto &[name, object] : draft.names) timesNamed[object]++;
  std::set<int> once;
  for (const auto &[object, times] : timesNamed)
    if (times == 1) once.insert(object);
  const auto naming = environment.nameOnce(once);
  Trace trace = evaluator.run([&] {
    std::vector<FlowState> broken;
    const auto breaking = evaluator.branches.catchBreaks(broken);
    if (element) executor.executeDeclaration(*element->variable, element->range);
    executor.execute(statements);
    evaluator.branches.rejoin(broken);
  });
  for (const Stmt *one : statements)
    if (const Stmt *jump = findJump(one, Stmt::BreakStmtClass); jump && !draft.exit)
      addExit(draft, trace, jump, "the 'break' out of the loop");
  emit(std::move(draft), std::move(trace));
}

void Drafter::headerPart(const Expr *part, Draft::Header kind) {
  Draft draft = prepare({part}, part);
  draft.header = kind;
  const bool isTest = kind == Draft::Header::Test;
  Trace trace = evaluator.run([&] { isTest ? (void)evaluator.operators.test(part) : executor.execute(part); });
  if (isTest) addExit(draft, trace, part, "the test '" + memory.source.spell(part) + "', which ends the loop");
  emit(std::move(draft), std::move(trace));
}

void Drafter::addExit(Draft &draft, Trace &trace, const Stmt *at, const std::string &description) {
  const auto earlier = std::ranges::count_if(outline.drafts, [](const Draft &other) { return other.exit.has_value(); });
  const Polynomial begun = memory.symbols.named("0 /* exit " + std::to_string(earlier + 1) + " */", "ended",
                                                {memory.target.wideType, 48, false}, {});
  trace.effects.push_back({.location = memory.source.locate(at),
                           .description = description,
                           .leaves = true,
                           .ending = memory.symbols[*begun.asAtom()].parameter.name});
  draft.exit = {begun, point.flow.values, trace.assigned};
  point.followsBreak = true;
}

Draft Drafter::prepare(const Statements &code, const Stmt *first) {
  Draft draft;
  draft.code = code;
  draft.frame = stack.top().id;
  draft.self = scope.self;
  Statement &statement = draft.statement;
  statement.loops = scope.loops;
  statement.domain = point.domain;
  statement.code.counters = scope.counters;
  for (Counter &counter : statement.code.counters) counter.value = extend(counter.value, point.rank());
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
    statement.code.locals.merge(namesDeclaredIn(root));
    for (const Decl *inner : own)
      if (const auto object = memory.findInner(inner, stack.top().id)) environment.makePrivate(*object);
    forEachNode(root, [&](const Stmt *node) {
      if (const auto result = calls.resultOf(node)) {
        draft.names[node] = *result;
        draft.marks[node].replacement = {{memory[*result].names[0]}};
        return false;
      }
      const auto *part = isa<DeclRefExpr>(node) ? dyn_cast<BindingDecl>(cast<DeclRefExpr>(node)->getDecl()) : nullptr;
      if (part && memory.visibility.isOuter(*part))
        draft.marks[node].replacement = {{memory[memory.outer(*part)].spelling.text}};
      const VarDecl *variable = isa<DeclRefExpr>(node) ? variableOf(node) : nullptr;
      // What the statement declares itself has no object yet, and must not pass for an outer variable.
      const bool isDeclared = variable && !memory.context.getSourceManager().isBeforeInTranslationUnit(
                                              code[0]->getBeginLoc(), variable->getLocation());
      const auto object = variable && !own.contains(variable) && (isDeclared || code[0]->getBeginLoc().isMacroID())
                              ? environment.objectOf(*variable)
                              : std::nullopt;
      if (!object) return true;
      draft.names[node] = *object;
      if (const Object &named = memory[*object];
          named.kind == Object::Kind::Local && named.names[0] != variable->getName())
        draft.marks[node].replacement = {{named.names[0]}};
      else if (named.isPrivateCopy && !environment.isSubstituted(*object))
        draft.marks[node].replacement = {{named.spelling.text}};
      if (environment.isSubstituted(*object) && copied.insert(*object).second)
        statement.code.bindings.push_back(binder.copyOf(*object, environment.valueOf(*object)));
      return true;
    });
  }
  return draft;
}

void Drafter::emit(Draft draft, Trace trace) {
  for (const int object : trace.assigned) finalValues.noteLastValue(object, environment.valueOf(object));
  // All that it does is to give scalars values, and those who use them have these already.
  if (!trace.assigned.empty() && !trace.changesMemory() && !trace.costly) return;
  // It releases an array that the schedule provides, or tests that there is one.
  const auto isBuffer = [&](const auto &name) {
    const Value value = point.flow.values.contains(name.second) ? environment.valueOf(name.second) : Value();
    return value.places.size() == 1 && memory[value.places[0].object].isMadeInside;
  };
  if (trace.isRepeatable() && std::ranges::any_of(draft.names, isBuffer)) return;
  redirector.redirect(draft, trace);
  // Its text may also assign a copy in a branch that the guard rules out.
  std::set<int> assigned(trace.assigned.begin(), trace.assigned.end());
  for (const Stmt *root : draft.code)
    forEachNode(root, [&](const Stmt *node) {
      const std::optional<DirectUse> use = directUseBy(node);
      const auto named = use && use->kind != VariableUse::Kind::Read ? draft.names.find(use->lvalue->IgnoreParens())
                                                                     : draft.names.end();
      if (named != draft.names.end() && environment.isSubstituted(named->second)) assigned.insert(named->second);
      return true;
    });
  for (const int object : assigned) {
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
    while (!outline.drafts.empty() && std::ranges::any_of(outline.drafts.back().statement.code.bindings, isAlike));
  }
  draft.predicates = scope.predicates;
  for (const Predicate &predicate : draft.predicates) {
    draft.names[predicate.condition] = predicate.object;
    llvm::append_range(trace.touches, evaluator
                                          .run([&] {
                                            accesses.load(Value::of(Lvalue{predicate.object}), memory.context.BoolTy,
                                                          predicate.condition);
                                          })
                                          .touches);
  }
  draft.touches = std::move(trace.touches);
  draft.throwing = trace.throwing;
  draft.statement.callsHarmless = trace.callsHarmless;
  draft.statement.effects = std::move(trace.effects);
  draft.statement.hostOnly = std::move(trace.hostOnly);
  if (memory.syntax.offloads() && dependsOnAddresses(memory, draft, trace))
    draft.statement.hostOnly.push_back({draft.statement.code.location, "the use of an address as a value"});
  outline.drafts.push_back(std::move(draft));
}

Marks Drafter::qualify(const Stmt *code) {
  if (!stack.inCall()) return {};
  Relocation relocation(memory, *stack.top().function, scope.self, outline.declaredNames);
  Marks marks = relocation.qualify(code);
  if (relocation.problem) copyProblem = relocation.problem;
  return marks;
}

} // namespace loopweave::walk
