#include "analysis/frontend/walk/evaluation/Dispatcher.h"

#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Strings.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// It is no `operator new` or `operator delete` of a class.
bool isLibrarys(const FunctionDecl *allocator) {
  return allocator && allocator->isReplaceableGlobalAllocationFunction();
}

/// The expression that another one merely wraps.
const Expr *wrapped(const Expr *expression) {
  if (const Expr *inner = expression->IgnoreParens(); inner != expression) return inner;
  if (const auto *full = dyn_cast<FullExpr>(expression)) return full->getSubExpr();
  if (const auto *argument = dyn_cast<SubstNonTypeTemplateParmExpr>(expression)) return argument->getReplacement();
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(expression)) return argument->getExpr();
  if (const auto *member = dyn_cast<CXXDefaultInitExpr>(expression)) return member->getExpr();
  if (const auto *opaque = dyn_cast<OpaqueValueExpr>(expression)) return opaque->getSourceExpr();
  if (const auto *pseudo = dyn_cast<PseudoObjectExpr>(expression)) return pseudo->getResultExpr();
  return nullptr;
}

} // namespace

Dispatcher::Dispatcher(Evaluator &evaluator)
    : memory(evaluator.memory), context(evaluator.memory.context), point(evaluator.point), stack(evaluator.stack),
      recorder(evaluator.recorder), environment(evaluator.environment), mentions(evaluator.mentions),
      pointers(evaluator.pointers), comparisons(evaluator.comparisons), accesses(evaluator.accesses),
      lookup(evaluator.lookup), casts(evaluator.casts), operators(evaluator.operators),
      assertions(evaluator.assertions), executor(evaluator.executor), calls(evaluator.calls),
      containers(evaluator.containers) {}

Value Dispatcher::evaluate(const Expr *expression) {
  if (++steps > limits::EvaluatedExpressions)
    throw Refusal(memory.source.locate(stack.anchor(expression)), "the region and its calls have more than " +
                                                                      std::to_string(limits::EvaluatedExpressions) +
                                                                      " expressions");
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > limits::ExpressionDepth)
    throw Refusal(memory.source.locate(stack.anchor(expression)),
                  "this expression nests deeper than the limit of " + std::to_string(limits::ExpressionDepth));
  const QualType type = expression->getType();
  const auto integer = expression->isPRValue() && !type.isNull() ? integerType(context, type) : std::nullopt;
  if (Expr::EvalResult result; integer && !expression->isValueDependent() &&
                               expression->EvaluateAsInt(result, context) &&
                               !findNode(expression, llvm::IsaPred<CXXBindTemporaryExpr>)) {
    const llvm::APSInt &number = result.Val.getInt();
    Value value = Value::of(number.isSigned() || integer->bits == 64 ? number.getSExtValue() : number.getExtValue());
    if (number.isUnsigned() && integer->bits == 64 && number.isSignBitSet()) value.wraps = integer;
    return value.number.overflowed ? memory.unknown(type) : value;
  }
  if (!type.isNull() && (type->hasFloatingRepresentation() || knownAs(type) == Known::Complex)) sawFloatingPoint = true;
  const Mentions::Start start = mentions.start();
  Value value = dispatch(expression);
  if (integer && !value.isInteger()) value = memory.unknown(type);
  mentions.note(value, expression, start);
  return value;
}

Value Dispatcher::read(const Expr *expression) {
  const llvm::SaveAndRestore reading(readAtOnce, expression->IgnoreParenNoopCasts(context));
  const Value value = evaluate(expression);
  return expression->isGLValue() && value.kind != Value::Kind::Function
             ? accesses.load(value, expression->getType(), expression)
             : value;
}

Value Dispatcher::temporary(const Expr *expression, Value value) {
  const int object = memory.inner(expression, stack.top().id, expression->getType());
  point.flow.values[object] = std::move(value);
  return Value::of(Lvalue{object});
}

Value Dispatcher::dispatch(const Expr *expression) {
  const QualType type = expression->getType();
  if (const Expr *inner = wrapped(expression)) {
    const auto noSites = mentions.suspend(isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(expression));
    return evaluate(inner);
  }
  if (const auto *reference = dyn_cast<DeclRefExpr>(expression)) return lookup.evaluateName(reference);
  if (const auto *cast = dyn_cast<CastExpr>(expression)) return casts.evaluateCast(cast);
  if (const auto *operation = dyn_cast<BinaryOperator>(expression)) return operators.evaluateBinary(operation);
  if (const auto *operation = dyn_cast<UnaryOperator>(expression)) return operators.evaluateUnary(operation);
  if (const auto *member = dyn_cast<MemberExpr>(expression)) return evaluateMember(member);
  if (const auto *call = dyn_cast<CallExpr>(expression)) return calls.evaluateCall(call);
  if (const auto *construction = dyn_cast<CXXConstructExpr>(expression))
    return calls.evaluateConstruction(construction);
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression)) {
    const Value base = evaluate(element->getBase()), index = evaluate(element->getIdx());
    if (element->getBase()->getType()->isPointerType()) return pointers.subscript(base, index, element->getIdx());
    return element->isGLValue() ? pointers.subscript(pointers.reinterpret(base, type), index, nullptr) : Value();
  }
  if (const auto *check = dyn_cast<ConditionalOperator>(expression);
      check && roleOf(check->getFalseExpr()) == Role::Assertion && assertions.evaluate(check->getCond()))
    return {};
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expression))
    return operators.evaluateChoice(choice, false);
  if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expression))
    return type->isBooleanType() ? comparisons.indicator(operators.test(rewritten))
                                 : evaluate(rewritten->getSemanticForm());
  if (isa<CXXThisExpr>(expression)) return lookup.evaluateThis(expression);
  if (const auto *made = dyn_cast<MaterializeTemporaryExpr>(expression))
    return temporary(made, evaluate(made->getSubExpr()));
  if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expression)) {
    const Value value = evaluate(literal->getInitializer());
    return literal->isGLValue() ? temporary(literal, value) : value;
  }
  if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(expression)) {
    const Value value = evaluate(bound->getSubExpr());
    calls.destroyLater(type, value, bound);
    return value;
  }
  if (const auto *list = dyn_cast<InitListExpr>(expression)) return evaluateList(list, list->inits());
  if (const auto *list = dyn_cast<CXXParenListInitExpr>(expression))
    return evaluateList(list, const_cast<CXXParenListInitExpr *>(list)->getInitExprs());
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(expression))
    return pointers.firstElement(evaluate(list->getSubExpr()), list->getSubExpr()->getType());
  if (const auto *copy = dyn_cast<ArrayInitLoopExpr>(expression);
      copy && innermostOf(type).isTriviallyCopyableType(context))
    return accesses.load(evaluate(copy->getCommonExpr()), type, copy);
  if (const auto *literal = dyn_cast<FloatingLiteral>(expression)) {
    const double number = literal->getValueAsApproximateDouble();
    return {.kind = Value::Kind::Invariant,
            .text = memory.source.spell(literal),
            .range = RealRange::of(number, number).convertedTo(type)};
  }
  if (isa<StringLiteral, PredefinedExpr>(expression))
    return expression->isGLValue() ? temporary(expression, {}) : Value();
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(expression)) return {.kind = Value::Kind::Pointer};
  if (const auto *lambda = dyn_cast<LambdaExpr>(expression)) return lookup.evaluateLambda(lambda);
  if (const auto *block = dyn_cast<StmtExpr>(expression)) {
    const std::vector<const Stmt *> body(block->getSubStmt()->body_begin(), block->getSubStmt()->body_end());
    const auto *result = body.empty() || type->isVoidType() ? nullptr : dyn_cast<Expr>(body.back());
    executor.execute({body.begin(), body.end() - (result ? 1 : 0)});
    return result ? evaluate(result) : Value();
  }
  if (const auto *created = dyn_cast<CXXNewExpr>(expression);
      created && created->getNumPlacementArgs() == 0 && isLibrarys(created->getOperatorNew())) {
    if (created->getInitializer()) environment.noteEscape(evaluate(created->getInitializer()), std::nullopt);
    return containers.allocate(created, created->getAllocatedType(),
                               created->getArraySize() ? containers.countOf(*created->getArraySize()) : Value());
  }
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expression);
      size && size->getTypeOfArgument()->isVariableArrayType())
    for (const Stmt *operand : size->children()) executor.execute(operand);
  if (isa<UnaryExprOrTypeTraitExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr, NoInitExpr, ImaginaryLiteral,
          IntegerLiteral, SourceLocExpr>(expression))
    return {};

  return evaluateOpaque(expression);
}

Value Dispatcher::evaluateMember(const MemberExpr *member) {
  const Value base = evaluate(member->getBase());
  if (const auto *variable = dyn_cast<VarDecl>(member->getMemberDecl())) return lookup.evaluateOuter(*variable, member);
  const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (!field) return {};
  if (member->isArrow() || member->getBase()->isGLValue()) return accesses.memberOf(base, *field, member);
  const Value value = accesses.lookUp(base, memory.stepTo(*field, member->getBase()->getType()), member->getType());
  return member->isGLValue() ? temporary(member, value) : value;
}

Value Dispatcher::evaluateList(const Expr *list, llvm::ArrayRef<Expr *> values) {
  const QualType type = list->getType();
  const auto *braces = dyn_cast<InitListExpr>(list);
  const RecordDecl *record = type->getAsRecordDecl();
  if (values.size() == 1 &&
      (knownAs(type) == Known::Array || (braces && braces->isTransparent()) || type->isScalarType()))
    return evaluate(values[0]);
  Value aggregate = {.kind = Value::Kind::Aggregate};
  std::vector<std::int64_t> keys;
  if (record) {
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record)) keys.assign(derived->getNumBases(), -1);
    for (const FieldDecl *field : record->fields())
      if (!field->isUnnamedBitField()) keys.push_back(keyOf(field));
  } else if (constantExtent(type) == count(values) && values.size() <= limits::LongestTable) {
    for (int i = 0; i < count(values); i++) keys.push_back(i);
    aggregate.number = count(values);
  }
  if (braces && braces->hasArrayFiller()) environment.noteEscape(evaluate(braces->getArrayFiller()), std::nullopt);
  Value value;
  for (std::size_t i = 0; i < values.size(); i++) {
    if (isa<CXXDefaultInitExpr>(values[i]) && findNode(wrapped(values[i]), llvm::IsaPred<CXXThisExpr>)) {
      const int self = temporary(list, aggregate).places[0].object;
      const llvm::SaveAndRestore outerObject(stack.top().initialized, std::optional(self));
      value = evaluate(values[i]);
      aggregate = environment.valueOf(self);
      point.flow.values[self].member(-1) = value; // Under a key of no field, so that the test sees the new member too.
      if (environment.isPointedTo(self))
        recorder.refuse(list, "this object holds an address inside itself, which cannot be followed");
    } else if (i == 0 || values[i] != values[i - 1]) { // `[0 ... 2] = e` evaluates it once.
      value = evaluate(values[i]);
    }
    if (i >= keys.size())
      environment.noteEscape(value, std::nullopt);
    else if (keys[i] < 0)
      aggregate.members.insert(aggregate.members.end(), value.members.begin(), value.members.end());
    else
      aggregate.member(keys[i]) = value;
  }
  return aggregate;
}

/// It is not followed: its operands are, and it keeps its place in the order.
Value Dispatcher::evaluateOpaque(const Expr *expression) {
  std::vector<const Expr *> operands;
  std::vector<Value> values;
  const Recorder::Effects before = recorder.effects();
  for (const Stmt *child : expression->children())
    if (const auto *operand = dyn_cast_or_null<Expr>(child)) {
      operands.push_back(operand);
      values.push_back(evaluate(operand));
    }
  if (isa<ShuffleVectorExpr, ConvertVectorExpr>(expression)) return {};
  if (const auto *ending = dyn_cast<CXXDeleteExpr>(expression);
      ending && !ending->getDestroyedType().isDestructedType() && isLibrarys(ending->getOperatorDelete()) &&
      containers.release(values[0]))
    return {};
  if (!isa<CXXThrowExpr>(expression)) return calls.callUnknown(expression, nullptr, operands, values);
  // Whatever the making of the exception changes, the region is over by then.
  recorder.dropUnknownCallSince(before);
  recorder.addEffect(expression, "the 'throw'", true);
  recorder.addHostOnly(expression, "a 'throw'");
  return {};
}

} // namespace loopweave::walk
