#include "analysis/frontend/walk/evaluation/NameLookup.h"

#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>

using namespace clang;

namespace loopweave::walk {

NameLookup::NameLookup(Evaluator &evaluator)
    : memory(evaluator.memory), fixpoint(evaluator.fixpoint), stack(evaluator.stack), recorder(evaluator.recorder),
      environment(evaluator.environment), mentions(evaluator.mentions), accesses(evaluator.accesses),
      initializers(evaluator.initializers), expressions(evaluator.expressions) {}

Value NameLookup::evaluateName(const DeclRefExpr *reference) {
  const ValueDecl *named = reference->getDecl();
  if (const auto *function = dyn_cast<FunctionDecl>(named))
    return {.kind = Value::Kind::Function, .function = function};
  if (const auto *binding = dyn_cast<BindingDecl>(named)) {
    if (!environment.objectOf(*cast<VarDecl>(binding->getDecomposedDecl())))
      return Value::of(Lvalue{memory.outer(*binding)});
    // The binding's expression has no text of its own.
    const auto hidden = stack.hideBehind(reference);
    const auto noSites = mentions.suspend();
    return expressions.evaluate(binding->getBinding());
  }
  const auto *variable = dyn_cast<VarDecl>(named);
  if (!variable) return reference->isGLValue() ? expressions.temporary(reference, {}) : Value();
  const std::string name = variable->getNameAsString();
  if (const auto *captured = dyn_cast<OMPCapturedExprDecl>(variable))
    return expressions.temporary(reference, expressions.evaluate(captured->getInit()));
  if (isThreadLocal(variable))
    recorder.addEffect(reference, "the use of '" + name + "', of which each thread has its own");

  const auto object = environment.objectOf(*variable);
  // A capture is the variable itself, unless that is out of reach or is a copy that may differ.
  if (const FieldDecl *field = stack.top().call ? captureOf(*stack.top().function, variable) : nullptr)
    if (!object || variable->isInitCapture() || !memory.constancy.isSameAsCaptured(*variable, *field))
      return accesses.memberOf(stack.top().self, *field, reference);
  if (object && memory[*object].isPrivateCopy) return Value::of(Lvalue{*object});
  if (!object || memory[*object].kind == Object::Kind::Outer) {
    // A statement's own copy of a scalar is not what a callee sees under that name.
    if (object && !stack.inText() && environment.isSubstituted(*object)) environment.moveToMemory(*object);
    return evaluateOuter(*variable, reference);
  }
  const bool isAlias = variable->getType()->isReferenceType() ||
                       (variable->getType()->isVariableArrayType() && environment.valueOf(*object).isPointer());
  return isAlias ? environment.valueOf(*object) : Value::of(Lvalue{*object});
}

Value NameLookup::evaluateOuter(const VarDecl &variable, const Expr *at) {
  const QualType type = variable.getType();
  const auto object = memory.outer(variable);
  const bool isFixed = type->isReferenceType() || memory.constancy.isNeverModified(variable);
  const auto initial = isFixed ? initializers.initializerOf(variable) : std::nullopt;
  if (initial && type->isReferenceType()) return *initial;
  if (type->isReferenceType()) memory.opaqueHandles.insert(&variable);
  if (initial && (!object || !(isArray(type) || type->isRecordType()))) return expressions.temporary(at, *initial);
  if (object) return Value::of(Lvalue{*object});
  if (variable.hasLocalStorage()) return {};
  if (!isFixed)
    recorder.addEffect(at,
                       "the use of '" + variable.getNameAsString() + "', which cannot be named where the region is");
  return expressions.temporary(at, {});
}

Value NameLookup::evaluateThis(const Expr *expression) {
  if (stack.top().initialized) return Value::of(Lvalue{*stack.top().initialized});
  for (const Frame &frame : llvm::reverse(stack.all()))
    if (const auto *method = dyn_cast<CXXMethodDecl>(frame.function);
        frame.call && method && !method->getParent()->isLambda())
      return frame.self;
  // A lambda from another function has a `this` of its own.
  const DeclContext *home = stack.top().function;
  while (isa<CXXRecordDecl, CapturedDecl>(home) || isLambdaCallOperator(home)) home = home->getParent();
  const FieldDecl *field = stack.top().call ? captureOf(*stack.top().function, nullptr) : nullptr;
  if (field && !field->getType()->isPointerType()) return accesses.memberOf(stack.top().self, *field, expression);
  if (home->Encloses(memory.syntax.function)) return Value::of(Lvalue{memory.self()});
  return field ? accesses.load(accesses.memberOf(stack.top().self, *field, expression), field->getType(), expression)
               : Value();
}

Value NameLookup::evaluateLambda(const LambdaExpr *lambda) {
  Value closure;
  for (const LambdaCapture &capture : lambda->captures())
    if (capture.getCaptureKind() == LCK_ByCopy && !lambda->isInitCapture(&capture) && stack.inText())
      if (const auto *variable = dyn_cast<VarDecl>(capture.getCapturedVar())) keepCopyApart(*variable, lambda);
  const auto copiesTarget = [&](const LambdaCapture &capture) {
    return capture.getCaptureKind() == LCK_ByCopy && capture.getCapturedVar()->getType()->isReferenceType();
  };
  // The text of a capture is never changed, so it cannot follow a swap, or an element that a reference names.
  const auto noSites = mentions.suspend(!fixpoint.exchanged.empty() || llvm::any_of(lambda->captures(), copiesTarget));
  for (const auto &[field, value] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
    closure.member(keyOf(field)) = value ? expressions.evaluate(value) : Value();
  return closure;
}

/// In a lambda's body the name means the copy, so the variable's storage must not move.
void NameLookup::keepCopyApart(const VarDecl &variable, const Expr *lambda) {
  const std::optional<int> object = environment.objectOf(variable);
  if (!object || environment.isSubstituted(*object) || variable.getType()->isPointerType()) return;
  if (memory[*object].kind == Object::Kind::Local && !memory.constancy.isNeverModified(variable))
    environment.noteEscape(Value::of(Lvalue{*object}), object);
  const std::string name = variable.getNameAsString();
  if (memory[*object].kind == Object::Kind::Outer && memory.constancy.isModifiedInRegion(variable))
    recorder.refuse(lambda, "this lambda copies '" + name + "', which the region changes",
                    {{memory.source.locate(lambda), "capture it as [copy = " + name + "]"}});
}

} // namespace loopweave::walk
