#include "analysis/frontend/walk/loops/Blocks.h"

#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/model/Strings.h"

#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// The statement inside braces that hold nothing else.
const Stmt *alone(const Stmt *statement) {
  const auto *braces = dyn_cast<CompoundStmt>(statement);
  return braces && braces->size() == 1 ? alone(braces->body_front()) : unwrap(statement);
}

} // namespace

Blocks::Blocks(Walker &walker)
    : memory(walker.evaluator.memory), point(walker.evaluator.point), environment(walker.evaluator.environment),
      stack(walker.evaluator.stack), outline(walker.outline), scope(walker.scope), finder(walker.finder),
      pragmaReader(walker.pragmaReader), attempts(walker.attempts), drafter(walker.drafter), declarer(walker.declarer),
      conditionals(walker.conditionals), loopModeller(walker.loopModeller), openLoops(walker.openLoops),
      stages(walker.stages), teams(walker.teams) {}

void Blocks::block(const Statements &statements, const CompoundStmt *braces, bool ownsStages) {
  const llvm::SaveAndRestore outerScope(scope);
  const int first = count(outline.drafts), firstPragma = count(outline.pragmas);
  // The branches of an `#if` that were not taken have to find the locals that they use.
  const auto inside = braces && !statements.empty() &&
                              std::ranges::none_of(statements, [&](const Stmt *one) { return finder.hasLoops(one); })
                          ? memory.source.insideOf(braces)
                          : std::nullopt;
  const auto hasConditionals = [&] {
    const SourceLocation start = memory.source.startOf(*inside);
    const sites::RawScan scan(memory.context,
                              {start, start.getLocWithOffset(static_cast<int>(inside->end - inside->begin))});
    return std::ranges::any_of(scan.lines, &sites::PreprocessorLine::opensConditional);
  };
  if (inside && hasConditionals())
    drafter.leaf(statements, {}, inside);
  else
    sequence(statements);
  for (Pragma &pragma : llvm::drop_begin(outline.pragmas, firstPragma))
    if (ownsStages && (pragma.blockLast == OpenBlock || (pragma.blockLast == CallersBlock && !stack.inCall())))
      std::tie(pragma.blockFirst, pragma.blockLast) = std::pair(first, count(outline.drafts));
}

void Blocks::body(const Stmt *statement, bool ownsStages) {
  if (!statement) return;
  const auto *braces = dyn_cast<CompoundStmt>(unwrap(statement));
  if (braces && !memory.syntax.pragmas.contains(braces))
    block({braces->body_begin(), braces->body_end()}, braces, ownsStages);
  else
    block({statement}, nullptr, ownsStages);
}

void Blocks::statement(const Stmt *current) {
  if (isa<NullStmt>(current)) return;
  const int first = count(outline.drafts);
  // Outside its template, the branch that is discarded would have to compile too.
  if (const auto *choice = dyn_cast<IfStmt>(current);
      choice && choice->isConstexpr() && stack.inCall() && !choice->getInit() && !choice->getConditionVariable()) {
    body(choice->getNondiscardedCase(memory.context).value_or(nullptr), false);
    return pragmaReader.addPragmas(choice, -1, first);
  }
  if (!finder.hasLoops(current)) return drafter.leaf({current});
  Obstacle why;
  if (const auto *braces = dyn_cast<CompoundStmt>(current)) {
    block({braces->body_begin(), braces->body_end()}, braces);
    pragmaReader.addPragmas(braces, -1, first);
  } else if (const auto *choice = dyn_cast<IfStmt>(current)) {
    why = attempts.attempt([&]() -> Obstacle {
      const llvm::SaveAndRestore outerScope(scope);
      for (const Stmt *start :
           std::initializer_list<const Stmt *>{choice->getInit(), choice->getConditionVariableDeclStmt()}) {
        if (start && !isa<DeclStmt>(start))
          return because(memory, start, "this statement inside the 'if' comes before its loops");
        if (const Obstacle obstacle = start ? declarer.declareAll(cast<DeclStmt>(start)) : Obstacle()) return obstacle;
      }
      if (choice->isConsteval()) return because(memory, choice, "'if consteval' stands around it");
      return conditionals.conditional(
          choice->getCond(), [&] { body(choice->getThen(), false); }, [&] { body(choice->getElse(), false); });
    });
    if (!why) pragmaReader.addPragmas(choice, -1, first);
  } else if (const FunctionDecl *callee = finder.stageBehind(current)) {
    why = stages.stageDiscarded(discardedCall(current), *callee);
  } else if (isPartOfTeamBlock(current)) {
    teams.walk(cast<OMPExecutableDirective>(*current));
  } else if (!isLoop(current) && !asLoopDirective(current)) {
    why = because(memory, current, "its loops are inside a statement that is no loop, block, 'if' or plain call");
  } else {
    const OMPExecutableDirective *directive = asLoopDirective(current);
    if (scope.team && directive && !isa<OMPSimdDirective>(directive)) teams.checkOwnVariables(*directive);
    why = attempts.attempt(
        [&] { return loopModeller.loop(directive ? alone(directive->getRawStmt()) : current, directive); });
    if (why && openLoops.admits(current)) why = attempts.attempt([&] { return openLoops.loop(current); });
  }
  if (why) drafter.leaf({current}, why);
}

/// The new loops need not set a scalar that the model has a formula for, so no part can do without an earlier one that
/// has changed such a scalar for it.
void Blocks::markPart(const Stmt *statement, int part, int firstDraft, const std::map<int, Value> &before) {
  for (Draft &draft : llvm::drop_begin(outline.drafts, firstDraft)) draft.statement.part = part;
  const auto names = [](const Stmt *code, const VarDecl *variable) {
    return findThroughCalls(code, [&](const Stmt *node) { return variableOf(node) == variable; }) != nullptr;
  };
  for (const VarDecl *variable : stepped)
    if ((names(statement, variable) && !setsFirst(statement, variable)) ||
        llvm::any_of(outline.cuts.declarations, [&](const Stmt *each) { return names(each, variable); }))
      outline.cuts.lines.clear();
  for (const auto &[object, value] : point.flow.values)
    if (before.contains(object) ? !(before.at(object) == value) : memory[object].kind == Object::Kind::Outer)
      if (environment.isSubstituted(object) && memory[object].declaration) stepped.insert(memory[object].declaration);
}

void Blocks::sequence(const Statements &statements) {
  // In a stage, `return` ends the callee as `continue` ends an iteration.
  const bool inStage = stack.inCall();
  const auto isSkip = [&](const Stmt *node) { return isa<ContinueStmt>(node) || (inStage && isa<ReturnStmt>(node)); };
  for (auto next = statements.begin(); next != statements.end(); ++next) {
    const Stmt *current = unwrap(*next);
    const auto part = inStage ? outline.cuts.parts.end() : outline.cuts.parts.find(*next);
    const bool isPart = part != outline.cuts.parts.end();
    const llvm::scope_exit marking(
        [&, first = count(outline.drafts), before = isPart ? point.flow.values : std::map<int, Value>()] {
          if (isPart) markPart(*next, part->second, first, before);
        });
    if (const auto *exit = dyn_cast<ReturnStmt>(current); exit && inStage && exit->getRetValue())
      stages.declareResult(*exit);
    if (isSkip(current)) return;
    if (const Stmt *jump = findGotoOut(current))
      return drafter.leaf({next, statements.end()},
                          because(memory, jump, "this 'goto' ties it to the statements up to the label"));
    stages.stageInside(current);
    Obstacle why;
    const Stmt *jump = findJump(current, Stmt::ContinueStmtClass);
    if (!jump && inStage) jump = findNode(current, llvm::IsaPred<ReturnStmt>);
    if (jump) {
      const auto *choice = dyn_cast<IfStmt>(current);
      const auto *steps = choice ? dyn_cast<CompoundStmt>(choice->getThen()) : nullptr;
      const bool loopsFollow =
          std::any_of(next + 1, statements.end(), [&](const Stmt *one) { return finder.hasLoops(one); });
      // The rest is then its `else`.
      const bool worksFirst = steps && loopsFollow && isa_and_nonnull<ContinueStmt>(steps->body_back());
      const bool isPlain = choice && (worksFirst || isSkip(alone(choice->getThen()))) && !choice->getElse() &&
                           !choice->getInit() && !choice->getConditionVariable();
      if (isPlain && !conditionals.conditional(
                         choice->getCond(), [&] { body(worksFirst ? steps : nullptr, false); },
                         [&] { block({next + 1, statements.end()}, nullptr, false); }, loopsFollow))
        return;
      why = because(memory, jump,
                    "whether this '" + std::string(isa<ReturnStmt>(jump) ? "return" : "continue") +
                        "' is taken depends on data");
      if (isa<ReturnStmt>(jump)) drafter.noteUncopyable(*why);
    } else if (const auto *declared = dyn_cast<DeclStmt>(current)) {
      why = attempts.attempt([&] { return declarer.declareAll(declared); });
    } else {
      statement(current);
    }
    if (why) return drafter.leaf({next, statements.end()}, why);
  }
}

} // namespace loopweave::walk
