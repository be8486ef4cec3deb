#include "analysis/frontend/walk/evaluation/Initializers.h"

#include "analysis/frontend/ast/Allocations.h"
#include "analysis/frontend/lifetime/Owners.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {

/// The integer members that an owner of arrays takes from the arguments of its constructor.
static Value sizesOf(const VarDecl &owner, llvm::function_ref<std::optional<Value>(const Expr *)> evaluate) {
  Value sizes = {.kind = Value::Kind::Aggregate};
  for (const FieldDecl *member : owner.getType()->getAsRecordDecl()->fields()) {
    const Expr *argument = sites::argumentFor(owner, *member);
    const std::optional<Value> value = argument ? evaluate(argument) : std::nullopt;
    if (value && value->isInteger() && value->needs.empty() && !value->wraps) sizes.member(keyOf(member)) = *value;
  }
  return sizes;
}

Initializers::Initializers(Evaluator &evaluator)
    : memory(evaluator.memory), symbols(evaluator.memory.symbols), context(evaluator.memory.context),
      fixpoint(evaluator.fixpoint), point(evaluator.point), stack(evaluator.stack), assumptions(evaluator.assumptions),
      recorder(evaluator.recorder), environment(evaluator.environment), mentions(evaluator.mentions),
      swaps(evaluator.swaps), expressions(evaluator.expressions) {}

std::optional<Value> Initializers::evaluateOutside(const Expr *expression, bool isCurrent) {
  const auto isBeyondGetter = [](const Stmt *node) {
    const FunctionDecl *callee = isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
    const auto *body = callee ? dyn_cast_or_null<CompoundStmt>(callee->getBody()) : nullptr;
    const auto *subscript = dyn_cast<CXXOperatorCallExpr>(node);
    if (subscript && subscript->getOperator() == OO_Subscript &&
        knownAs(subscript->getArg(0)->getType()) != Known::None)
      return false;
    return isa<CallExpr>(node) && !(body && body->size() == 1 && isa<ReturnStmt>(body->body_front()));
  };
  if (expression->isValueDependent() || expression->HasSideEffects(context, false) ||
      findNode(expression, isBeyondGetter))
    return std::nullopt;
  for (const VarDecl *variable : variablesIn(expression))
    if (variable->hasLocalStorage() && !variable->isUsableInConstantExpressions(context) &&
        cast<Decl>(variable->getDeclContext())->getNonClosureContext() != stack.top().function)
      return std::nullopt;
    else if (memory.constancy.isReplacedAroundRegion(*variable) ||
             (!variable->getType()->isReferenceType() && !variable->getType()->isArrayType() &&
              !memory.constancy.isNeverModified(*variable) && !memory.constancy.keepsBuffer(*variable)))
      return std::nullopt;
  const llvm::scope_exit restoring(recorder.checkpoint());
  recorder.trace() = {};
  const llvm::SaveAndRestore outerDomain(point.domain, universe(0));
  const llvm::SaveAndRestore outerFlow(point.flow, FlowState{.may = point.domain, .values = point.flow.values});
  // No swap has been made yet.
  const auto unswapped = swaps.suspend();
  const auto outerNeeds = assumptions.stopCollecting();
  // It is not part of the statement's text, so nothing in it is a site.
  const auto noSites = mentions.suspend();
  const auto outside = stack.leaveText(expression);
  const auto before = std::tuple(fixpoint.reached, fixpoint.foundFact);
  const Value value = expressions.evaluate(expression);
  const bool readsConstants = std::ranges::all_of(recorder.trace().touches, [&](const Touch &touch) {
    const Object &object = memory[touch.place.object];
    const bool isHeader =
        object.declaration && touch.place.path.empty() && memory.constancy.keepsBuffer(*object.declaration);
    return !touch.isWrite && (object.isConstant || isHeader || (isCurrent && touch.holder >= 0));
  });
  if (readsConstants && (isCurrent || !recorder.trace().readsRows) && recorder.trace().effects.empty() &&
      recorder.trace().redirections.empty())
    return value;
  // What the original read back then may be gone.
  std::tie(fixpoint.reached, fixpoint.foundFact) = before;
  return std::nullopt;
}

std::optional<Value> Initializers::initializerOf(const VarDecl &variable) {
  if (known.contains(&variable)) return known[&variable];
  known[&variable] = std::nullopt;
  if (variable.getType()->isReferenceType() && memory.constancy.isReplacedAroundRegion(variable)) return std::nullopt;
  // A declaration that could move into the region has arguments that still mean the same.
  if (const auto owner = sites::onlyOwnsArrays(variable) ? memory.outer(variable) : std::nullopt;
      owner && memory[*owner].lifetime.allocation)
    return known[&variable] = sizesOf(variable, [&](const Expr *argument) { return evaluateAtRegion(argument, true); });
  const QualType type = variable.getType();
  const Expr *initializer = isa<ParmVarDecl>(variable) || variable.isCXXForRangeDecl() ||
                                    (type->isReferenceType() && !variable.hasLocalStorage())
                                ? nullptr
                                : variable.getAnyInitializer();
  // Of a floating-point constant only the range is followed, and only where no build can change it.
  if (const auto *literal = initializer ? dyn_cast<FloatingLiteral>(initializer->IgnoreParenImpCasts()) : nullptr;
      literal && !literal->getLocation().isMacroID() && variable.hasLocalStorage() && type->isRealFloatingType() &&
      type.isConstQualified() && !memory.source.isNamedUnderConditional(variable))
    return known[&variable] = evaluateAtRegion(initializer, false);
  if (!initializer || type.isRestrictQualified() || innermostOf(type)->isRealFloatingType()) return std::nullopt;
  // A static variable keeps what it got in the first call.
  if (!variable.hasLocalStorage() && !memory.constancy.isFixedStatic(variable)) return std::nullopt;
  // Another build may assign it.
  if (variable.hasLocalStorage() && type->isIntegralOrEnumerationType() && !type.isConstQualified() &&
      memory.source.isNamedUnderConditional(variable))
    return std::nullopt;
  const auto value = evaluateAtRegion(initializer, false);
  const auto isPlain = [&](const Polynomial &number) {
    return std::ranges::all_of(number.atoms(), [&](int atom) { return symbols[atom].kind == Atom::Kind::Parameter; });
  };
  const std::function<bool(const Value &)> isUseful = [&](const Value &part) {
    if (part.kind == Value::Kind::Aggregate) return std::ranges::all_of(part.members, isUseful, &Value::Member::value);
    if (part.kind == Value::Kind::Function) return true;
    if (!part.isPointer()) return part.isInteger() ? isPlain(part.number) : &part != &*value;
    return part.places.size() == 1 && !part.places[0].where && environment.isExact(part) &&
           std::ranges::all_of(part.places[0].path, isPlain, &PathStep::index);
  };
  return known[&variable] = value && isUseful(*value) ? value : std::nullopt;
}

std::optional<Polynomial> Initializers::sizeAsDeclared(const VarDecl &vector) {
  const auto *made = vector.getInit() ? dyn_cast<CXXConstructExpr>(skipCopies(vector.getInit())) : nullptr;
  if (!made || made->getNumArgs() == 0 || !made->getArg(0)->getType()->isIntegerType()) return std::nullopt;
  const auto resizes = [&](const Stmt *node) {
    const auto *call = dyn_cast<CXXMemberCallExpr>(node);
    return call && llvm::is_contained({Role::Resize, Role::Change}, roleOf(call)) &&
           variableOf(call->getImplicitObjectArgument()) == &vector;
  };
  if (findNode(memory.syntax.function->getBody(), resizes)) return std::nullopt;
  // A negative size has thrown by now.
  const auto size = evaluateAtRegion(made->getArg(0), true);
  if (!size || !size->isInteger() || !symbols.isInvariant(size->number) || !size->needs.empty() ||
      (size->wraps && size->wraps->bits < 64))
    return std::nullopt;
  return size->number;
}

/// The same for an expression of the region's own function, whichever call is running.
std::optional<Value> Initializers::evaluateAtRegion(const Expr *expression, bool isCurrent) {
  const auto outside = environment.withoutCopies();
  stack.enterRegion();
  const llvm::scope_exit leaving([&] { stack.leave(); });
  return evaluateOutside(expression, isCurrent);
}

} // namespace loopweave::walk
