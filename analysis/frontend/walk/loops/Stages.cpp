#include "analysis/frontend/walk/loops/Stages.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/frontend/walk/statements/Relocation.h"
#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/ScopeExit.h>

using namespace clang;

namespace loopweave::walk {

Stages::Stages(Walker &walker)
    : memory(walker.evaluator.memory), stack(walker.evaluator.stack), environment(walker.evaluator.environment),
      expressions(walker.evaluator.expressions), calls(walker.evaluator.calls), evaluator(walker.evaluator),
      outline(walker.outline), scope(walker.scope), finder(walker.finder), pragmaReader(walker.pragmaReader),
      binder(walker.binder), attempts(walker.attempts), drafter(walker.drafter), declarer(walker.declarer),
      blocks(walker.blocks) {}

void Stages::stageInside(const Stmt *statement) {
  const auto *declared = dyn_cast<DeclStmt>(statement);
  const auto isStage = [&](const Stmt *node) {
    const auto *call = dyn_cast<CallExpr>(node);
    return call && call->isPRValue() && call->getType()->isArithmeticType() && finder.calleeWithLoops(call);
  };
  // In a loop on the host, such a call is better left whole. A device would run it on one thread.
  if ((!scope.loops.empty() && !memory.syntax.offloads()) ||
      !(isa<Expr, ReturnStmt>(statement) || (declared && declared->isSingleDecl())) || finder.stageBehind(statement) ||
      findNode(statement, mayNotRun))
    return;
  const auto *call = cast_or_null<CallExpr>(findNode(statement, isStage));
  if (!call) return;
  // The stage runs before the rest of the statement, so what stands before the call must not see what it does.
  const auto *assignment =
      isa<Expr>(statement) ? dyn_cast<BinaryOperator>(cast<Expr>(statement)->IgnoreImplicit()) : nullptr;
  const auto isCall = [&](const Stmt *node) { return node == call; };
  const bool isAssigned = assignment && assignment->isAssignmentOp() && findNode(assignment->getRHS(), isCall);
  const auto mayNotice = [&](const Stmt *node) {
    const auto *load = dyn_cast<CastExpr>(node);
    const VarDecl *variable = variableOf(node);
    const bool isFixed =
        variable && !variable->getType()->isReferenceType() && memory.constancy.isNeverModified(*variable);
    const bool isActive = load ? load->getCastKind() == CK_LValueToRValue && !isFixed
                               : isa<CallExpr, CXXConstructExpr, BinaryOperator, UnaryOperator>(node) &&
                                     cast<Expr>(node)->HasSideEffects(memory.context);
    return isCall(node) || (isActive && !findNode(node, isCall));
  };
  if (findNode(isAssigned ? assignment->getRHS() : statement, mayNotice) == call)
    attemptStage(call, *finder.calleeWithLoops(call));
}

void Stages::declareResult(const ReturnStmt &exit) {
  const Frame frame = stack.top();
  if (discarded.contains(frame.call) && !exit.getRetValue()->HasSideEffects(memory.context)) return;
  const int result = declarer.keepValue(*exit.getRetValue(), frame.function->getReturnType(), "result");
  calls.keepResult({frame.call, stack.all().end()[-2].id}, result);
}

Obstacle Stages::stage(const CallExpr *call, const FunctionDecl &callee) {
  const std::string title = "'" + callee.getNameAsString() + "'";
  Obstacle obstacle;
  forEachNode(callee.getBody(), [&](const Stmt *node) {
    const VarDecl *counter = isForLoop(node) ? counterOf(node) : nullptr;
    // A directive on the loop around the call must not reach a namesake inside it.
    for (const int outer : scope.loops)
      if (counter && outline.loops[outer].loop.name == counter->getName())
        obstacle = because(memory, node, "this loop has the name of one around the call");
    const Expr *result = isa<ReturnStmt>(node) ? cast<ReturnStmt>(node)->getRetValue() : nullptr;
    if (result && !(discarded.contains(call) && !result->HasSideEffects(memory.context)) &&
        (!callee.getReturnType()->isArithmeticType() || node != cast<CompoundStmt>(callee.getBody())->body_back()))
      obstacle = because(memory, node, "this 'return' has a value");
    if (isa<ReturnStmt>(node) && !result && !callee.getReturnType()->isVoidType())
      obstacle = because(memory, node, "this 'return' has no value");
    if (const Stmt *exit = isLoop(node) ? findNode(node, llvm::IsaPred<ReturnStmt>) : nullptr)
      obstacle = because(memory, exit, "this 'return' may end a loop early");
    if (const auto *attributed = dyn_cast<AttributedStmt>(node);
        attributed && hasSpecificAttr<AnnotateAttr>(attributed->getAttrs()) &&
        !memory.syntax.scheduledCallees.contains(&callee))
      obstacle = because(memory, node, title + " has a schedule of its own");
    return !isa<LambdaExpr>(node);
  });
  if (obstacle) return obstacle;

  const Scope outerScope = scope;
  const CallOperands parts = splitCall(call);
  Value self;
  if (parts.object) {
    const QualType type = parts.object->getType();
    const Initial object = [&] {
      Initial initial = {drafter.prepare({parts.object}, parts.object), {}, {}};
      initial.trace = evaluator.run([&] { initial.value = expressions.evaluate(parts.object); });
      return initial;
    }();
    self = object.value;
    const bool isLambda = isLambdaCallOperator(&callee);
    if (!object.trace.isRepeatable() || !(isLambda || environment.isExact(self)))
      return because(memory, parts.object, "the object that " + title + " is called on depends on data");
    const bool isOnThis = isa<CXXThisExpr>(parts.object->IgnoreParenImpCasts());
    if (!isLambda && (!isOnThis || isConvertedFor(parts.object, callee))) {
      const Text written = isOnThis ? Text{{scope.self.empty() ? "this" : scope.self}}
                                    : memory.source.render(parts.object, object.draft.marks);
      scope.self = memory.names.freshFor(call, stack.top().id, "self");
      const QualType pointer = cast<CXXMethodDecl>(callee).getThisType();
      Text text = {{memory.source.declare(pointer, scope.self) + " = (" + memory.source.spell(pointer) + ")" +
                    (type->isPointerType() ? "" : addressOperator(type)) + "("}};
      append(text, written);
      text.push_back({");"});
      binder.bind(scope.self, text);
    }
  }

  // Every argument is worked out before any parameter hides a name.
  std::vector<std::pair<Declarator, Initial>> arguments;
  std::set<std::string> used, declared;
  for (const auto &[parameter, argument] : llvm::zip(callee.parameters(), parts.arguments)) {
    const Declarator declarator = {parameter, argument, parameter->getNameAsString()};
    arguments.emplace_back(declarator, declarer.evaluateInitial(declarator));
    if (needsNoDeclaration(declarator, arguments.back().second)) continue;
    declared.insert(declarator.name);
    for (const std::string &name : identifiersIn(memory.source.spell(argument))) used.insert(name);
    for (const VarDecl *variable : variablesIn(argument)) used.insert(variable->getNameAsString());
  }
  if (declared.contains("") ||
      std::ranges::any_of(declared, [&](const std::string &name) { return used.contains(name); }))
    for (auto &[declarator, initial] : arguments)
      declarator.name = memory.names.freshFor(declarator.initializer, stack.top().id, declarator.name + " argument");
  stack.enter(&callee, call, self);
  const llvm::scope_exit leaving([&] {
    stack.leave();
    stack.startText();
  });
  stack.startText();
  const std::size_t firstBinding = scope.bindings.size();
  for (auto &[declarator, initial] : arguments) {
    if (needsNoDeclaration(declarator, initial))
      environment.declare(*declarator.variable, initial.value);
    else if (Obstacle failed = declarer.declare(declarator, std::move(initial)))
      return failed;
  }
  std::ranges::sort(llvm::drop_begin(scope.bindings, firstBinding), std::less(), [&](const Binding &binding) {
    return std::pair(!memory.names.all().contains(binding.name), binding.name);
  });
  Relocation relocation(memory, callee, scope.self, outline.declaredNames);
  for (const Binding &binding : relocation.imports()) binder.bind(binding.name, binding.declaration);
  if (relocation.problem) return relocation.problem;

  const auto copying = drafter.startCopying();
  if (callee.getIdentifier()) scope.functions.push_back(callee.getNameAsString());
  if (const VarDecl *closure = isLambdaCallOperator(&callee) ? variableOf(parts.object) : nullptr)
    scope.functions.push_back(closure->getNameAsString());
  outline.copiedCode.push_back(callee.getBody());
  const std::size_t firstDraft = outline.drafts.size();
  walkBody(callee);
  scope = outerScope;
  for (const Draft &draft : llvm::drop_begin(outline.drafts, firstDraft))
    if (!draft.statement.effects.empty() && stopsExceptions(callee, memory.sema))
      return Diagnostic{draft.statement.effects[0].location,
                        title + " is noexcept, and a copy of it would let an exception from here out"};
  return drafter.uncopyable();
}

/// The parameter has no name, or is given the caller's variable of the same name.
bool Stages::needsNoDeclaration(const Declarator &declarator, const Initial &initial) {
  const VarDecl &parameter = *declarator.variable;
  const VarDecl *passed = variableOf(declarator.initializer);
  const QualType type = parameter.getType();
  const bool isSameVariable =
      passed && passed->getName() == parameter.getName() && passed->hasLocalStorage() && !initial.namesVariables &&
      initial.trace.isRepeatable() && !bindsConstant(parameter, declarator.initializer) &&
      memory.context.hasSameUnqualifiedType(passed->getType().getNonReferenceType(), type.getNonReferenceType()) &&
      (type->isReferenceType()
           ? passed->getType().getNonReferenceType().isConstQualified() == type->getPointeeType().isConstQualified()
           : (type->isScalarType() && memory.constancy.isNeverModified(parameter) &&
              !declarator.initializer->isEvaluatable(memory.context) && memory.constancy.isNeverModified(*passed) &&
              !passed->getType()->isReferenceType()));
  return isSameVariable || (parameter.getName().empty() && initial.trace.isRepeatable());
}

Obstacle Stages::stageDiscarded(const CallExpr *call, const FunctionDecl &callee) {
  discarded.insert(call);
  return attemptStage(call, callee);
}

Obstacle Stages::attemptStage(const CallExpr *call, const FunctionDecl &callee) {
  const int first = count(outline.drafts);
  Obstacle obstacle = attempts.attempt([&] { return stage(call, callee); });
  if (!obstacle) pragmaReader.addPragmas(call, -1, first);
  return obstacle;
}

void Stages::walkBody(const FunctionDecl &callee) {
  const auto *braces = dyn_cast<CompoundStmt>(callee.getBody());
  if (!braces) return blocks.body(callee.getBody());
  const int first = count(outline.drafts);
  blocks.block({braces->body_begin(), braces->body_end()}, braces);
  pragmaReader.addPragmas(braces, -1, first);
}

} // namespace loopweave::walk
