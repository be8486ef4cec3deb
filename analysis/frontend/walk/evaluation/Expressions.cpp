// The evaluator's expressions, calls aside.
#include "analysis/frontend/lifetime/Storage.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Strings.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {
namespace {

constexpr std::size_t LongestTable = 32;

/// It is no `operator new` or `operator delete` of a class.
bool isLibrarys(const FunctionDecl *allocator) {
  return allocator && allocator->isReplaceableGlobalAllocationFunction();
}

/// A product that a variable or a call brings into a sum was rounded. In one expression with the sum it would not be.
void keepRounding(Value &term, const Expr *written) {
  if (term.kind == Value::Kind::Invariant && term.text.find(" * ") != std::string::npos &&
      isa<DeclRefExpr, MemberExpr, CallExpr>(written->IgnoreParenCasts()))
    term.text = "__extension__({ " + term.text + "; })";
}

/// Whether a class holds two copies of the members of some base class.
bool repeatsBase(const CXXRecordDecl *record, std::set<const CXXRecordDecl *> &seen) {
  if (!record || !record->hasDefinition()) return false;
  if (!record->field_empty() && !seen.insert(record->getCanonicalDecl()).second) return true;
  return llvm::any_of(record->bases(), [&](const CXXBaseSpecifier &base) {
    return !base.isVirtual() && repeatsBase(base.getType()->getAsCXXRecordDecl(), seen);
  });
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

Value Evaluator::evaluate(const Expr *expression) {
  if (++steps > limits::EvaluatedExpressions)
    throw Refusal(memory.source.locate(anchor(expression)), "the region and its calls have more than " +
                                                                std::to_string(limits::EvaluatedExpressions) +
                                                                " expressions");
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > limits::ExpressionDepth)
    throw Refusal(memory.source.locate(anchor(expression)),
                  "this expression nests deeper than the limit of " + std::to_string(limits::ExpressionDepth));
  const QualType type = expression->getType();
  const auto integer = expression->isPRValue() && !type.isNull() ? integerType(context, type) : std::nullopt;
  if (Expr::EvalResult result;
      integer && !expression->isValueDependent() && expression->EvaluateAsInt(result, context)) {
    const llvm::APSInt &number = result.Val.getInt();
    Value value = Value::of(number.isSigned() || integer->bits == 64 ? number.getSExtValue() : number.getExtValue());
    if (number.isUnsigned() && integer->bits == 64 && number.isSignBitSet()) value.wraps = integer;
    return value.number.overflowed ? unknown(type) : value;
  }
  usesFloatingPoint |= !type.isNull() && (type->hasFloatingRepresentation() || knownAs(type) == Known::Complex);
  const std::size_t firstInteger = dataIntegers.size(), firstTouch = trace.touches.size();
  const std::pair changesBefore(changes, changedObjects.size());
  const int checksBefore = checks;
  Value value = dispatch(expression);
  if (integer && !value.isInteger()) value = unknown(type);
  if (makesSites && !frames.back().isLibrary && changesBefore == std::pair(changes, changedObjects.size()))
    mention(value, expression, firstInteger, firstTouch, checks > checksBefore);
  return value;
}

/// Notes that the expression, which changes nothing, stands for its value.
void Evaluator::mention(Value &value, const Expr *expression, std::size_t firstInteger, std::size_t firstTouch,
                        bool isChecked) {
  const int frame = frames.back().id;
  if (value.isInteger() && !value.wraps && !symbols.isExact(value.number))
    dataIntegers.push_back({value.number, expression, frame});
  const bool isCall = isa<CallExpr>(expression);
  Lvalue *place = value.places.size() == 1 && !value.places[0].where ? &value.places[0] : nullptr;
  bool isPointer = expression->isPRValue();
  if (isCall && isPointer && !value.isPointer() && value.loadedBy >= static_cast<int>(firstTouch) &&
      value.loadedBy < count(trace.touches)) {
    // An accessor that returns the element by value.
    place = &trace.touches[value.loadedBy].place;
    isPointer = false;
  } else if (!place || (isPointer && !expression->getType()->isPointerType())) {
    return;
  }
  const QualType named = isPointer ? expression->getType()->getPointeeType() : expression->getType();
  if (!context.hasSameUnqualifiedType(named, memory.typeOf(*place))) return;
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  const bool designates = !isPointer && (isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr>(expression) ||
                                         (unary && unary->getOpcode() == UO_Deref));
  const bool points =
      isPointer && (isa<BinaryOperator>(expression) || (isa<ImplicitCastExpr>(expression) && variableOf(expression)));
  if (!designates && !points && !isCall) return;

  // One in a call that has returned gives way. One in a caller stays, unless it only points to the element.
  Mention &slot = place->mentionAt(place->path.size());
  const bool isLive =
      slot.expression && std::ranges::any_of(frames, [&](const Frame &caller) { return caller.id == slot.frame; });
  if (isLive && (slot.isPointer ? isPointer : slot.frame != frame || !designates || place->path.empty())) return;
  slot = {expression, isPointer, {}, frame, isChecked};
  for (const DataInteger &integer : llvm::drop_begin(dataIntegers, std::min(firstInteger, dataIntegers.size())))
    if (integer.frame == frame) slot.integers.push_back(integer);
}

Value Evaluator::temporary(const Expr *expression, Value value) {
  const int object = memory.inner(expression, frames.back().id, expression->getType());
  flow.values[object] = std::move(value);
  return Value::of(Lvalue{object});
}

Value Evaluator::dispatch(const Expr *expression) {
  const QualType type = expression->getType();
  if (const Expr *inner = wrapped(expression)) {
    const llvm::SaveAndRestore noSites(makesSites,
                                       makesSites && !isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(expression));
    return evaluate(inner);
  }
  if (const auto *reference = dyn_cast<DeclRefExpr>(expression)) return evaluateName(reference);
  if (const auto *cast = dyn_cast<CastExpr>(expression)) return evaluateCast(cast);
  if (const auto *operation = dyn_cast<BinaryOperator>(expression)) return evaluateBinary(operation);
  if (const auto *operation = dyn_cast<UnaryOperator>(expression)) return evaluateUnary(operation);
  if (const auto *member = dyn_cast<MemberExpr>(expression)) return evaluateMember(member);
  if (const auto *call = dyn_cast<CallExpr>(expression)) return evaluateCall(call);
  if (const auto *construction = dyn_cast<CXXConstructExpr>(expression)) return evaluateConstruction(construction);
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression)) {
    const Value base = evaluate(element->getBase()), index = evaluate(element->getIdx());
    if (element->getBase()->getType()->isPointerType()) return subscript(base, index, element->getIdx());
    return element->isGLValue() ? subscript(reinterpret(base, type), index, nullptr) : Value();
  }
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expression))
    return select(
        test(choice->getCond()), [&] { return evaluate(choice->getTrueExpr()); },
        [&] { return evaluate(choice->getFalseExpr()); });
  if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expression))
    return type->isBooleanType() ? indicator(test(rewritten)) : evaluate(rewritten->getSemanticForm());
  if (isa<CXXThisExpr>(expression)) {
    if (frames.back().initialized) return Value::of(Lvalue{*frames.back().initialized});
    for (const Frame &frame : llvm::reverse(frames))
      if (const auto *method = dyn_cast<CXXMethodDecl>(frame.function);
          frame.call && method && !method->getParent()->isLambda())
        return frame.self;
    // A lambda from another function has a `this` of its own.
    const DeclContext *home = frames.back().function;
    while (isa<CXXRecordDecl, CapturedDecl>(home) || isLambdaCallOperator(home)) home = home->getParent();
    const FieldDecl *field = frames.back().call ? captureOf(*frames.back().function, nullptr) : nullptr;
    if (field && !field->getType()->isPointerType()) return memberOf(frames.back().self, *field, expression);
    if (home->Encloses(memory.syntax.function)) return Value::of(Lvalue{memory.self()});
    return field ? load(memberOf(frames.back().self, *field, expression), field->getType(), expression) : Value();
  }
  if (const auto *made = dyn_cast<MaterializeTemporaryExpr>(expression))
    return temporary(made, evaluate(made->getSubExpr()));
  if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expression)) {
    const Value value = evaluate(literal->getInitializer());
    return literal->isGLValue() ? temporary(literal, value) : value;
  }
  if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(expression)) {
    checkDestructor(type, bound);
    return evaluate(bound->getSubExpr());
  }
  if (const auto *list = dyn_cast<InitListExpr>(expression)) return evaluateList(list, list->inits());
  if (const auto *list = dyn_cast<CXXParenListInitExpr>(expression))
    return evaluateList(list, const_cast<CXXParenListInitExpr *>(list)->getInitExprs());
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(expression))
    return firstElement(evaluate(list->getSubExpr()), list->getSubExpr()->getType());
  if (const auto *copy = dyn_cast<ArrayInitLoopExpr>(expression))
    return load(evaluate(copy->getCommonExpr()), type, copy);
  if (const auto *literal = dyn_cast<FloatingLiteral>(expression))
    return {.kind = Value::Kind::Invariant, .text = memory.source.spell(literal)};
  if (isa<StringLiteral, PredefinedExpr>(expression))
    return expression->isGLValue() ? temporary(expression, {}) : Value();
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(expression)) return {.kind = Value::Kind::Pointer};
  if (const auto *lambda = dyn_cast<LambdaExpr>(expression)) {
    Value closure;
    for (const LambdaCapture &capture : lambda->captures())
      if (capture.getCaptureKind() == LCK_ByCopy && !lambda->isInitCapture(&capture) && inText())
        if (const auto *variable = dyn_cast<VarDecl>(capture.getCapturedVar())) keepCopyApart(*variable, lambda);
    // The text of a capture is never changed, so it cannot follow a swap.
    const llvm::SaveAndRestore noSites(makesSites, makesSites && fixpoint.exchanged.empty());
    for (const auto &[field, value] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      closure.member(keyOf(field)) = value ? evaluate(value) : Value();
    return closure;
  }
  if (const auto *block = dyn_cast<StmtExpr>(expression)) {
    const std::vector<const Stmt *> body(block->getSubStmt()->body_begin(), block->getSubStmt()->body_end());
    const auto *result = body.empty() || type->isVoidType() ? nullptr : dyn_cast<Expr>(body.back());
    execute({body.begin(), body.end() - (result ? 1 : 0)});
    return result ? evaluate(result) : Value();
  }
  if (const auto *created = dyn_cast<CXXNewExpr>(expression);
      created && created->getNumPlacementArgs() == 0 && isLibrarys(created->getOperatorNew())) {
    if (created->getInitializer()) noteEscape(evaluate(created->getInitializer()), std::nullopt);
    return allocate(created, created->getAllocatedType(),
                    created->getArraySize() ? countOf(*created->getArraySize()) : Value());
  }
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expression);
      size && size->getTypeOfArgument()->isVariableArrayType())
    for (const Stmt *operand : size->children()) execute(operand);
  if (isa<UnaryExprOrTypeTraitExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr, NoInitExpr, ImaginaryLiteral,
          IntegerLiteral, SourceLocExpr>(expression))
    return {};

  // What is left is not followed: its operands are, and it keeps its place in the order.
  std::vector<const Expr *> operands;
  std::vector<Value> values;
  const std::optional<Effect> earlier = unknownCall;
  for (const Stmt *child : expression->children())
    if (const auto *operand = dyn_cast_or_null<Expr>(child)) {
      operands.push_back(operand);
      values.push_back(evaluate(operand));
    }
  if (isa<ShuffleVectorExpr, ConvertVectorExpr>(expression)) return {};
  if (const auto *ending = dyn_cast<CXXDeleteExpr>(expression);
      ending && !ending->getDestroyedType().isDestructedType() && isLibrarys(ending->getOperatorDelete()) &&
      release(values[0]))
    return {};
  if (!isa<CXXThrowExpr>(expression)) return callUnknown(expression, nullptr, operands, values);
  // Whatever the making of the exception changes, the region is over by then.
  unknownCall = earlier;
  addEffect(expression, "the 'throw'", true);
  addHostOnly(expression, "a 'throw'");
  return {};
}

/// In a lambda's body the name means the copy, so the variable's storage must not move.
void Evaluator::keepCopyApart(const VarDecl &variable, const Expr *lambda) {
  const std::optional<int> object = objectOf(variable);
  if (!object || isSubstituted(*object) || variable.getType()->isPointerType()) return;
  if (memory[*object].kind == Object::Kind::Local && !memory.isNeverModified(variable))
    noteEscape(Value::of(Lvalue{*object}), object);
  const std::string name = variable.getNameAsString();
  if (memory[*object].kind == Object::Kind::Outer && memory.isModifiedInRegion(variable))
    refuse(lambda, "this lambda copies '" + name + "', which the region changes",
           {{memory.source.locate(lambda), "capture it as [copy = " + name + "]"}});
}

std::optional<int> Evaluator::objectOf(const VarDecl &variable) {
  if (const auto copy = privateCopies.find(nodeOf(variable.getCanonicalDecl())); copy != privateCopies.end())
    return copy->second;
  for (const Frame &frame : llvm::reverse(frames))
    if (const auto object = memory.findInner(&variable, frame.id)) return object;
  return memory.outer(variable);
}

Value Evaluator::evaluateName(const DeclRefExpr *reference) {
  const ValueDecl *named = reference->getDecl();
  if (const auto *function = dyn_cast<FunctionDecl>(named))
    return {.kind = Value::Kind::Function, .function = function};
  if (const auto *binding = dyn_cast<BindingDecl>(named)) {
    if (!objectOf(*cast<VarDecl>(binding->getDecomposedDecl()))) return Value::of(Lvalue{memory.outer(*binding)});
    // The binding's expression has no text of its own.
    const llvm::SaveAndRestore outerCall(frames.back().call, inText() ? reference : frames.back().call);
    const llvm::SaveAndRestore outerFrames(textFrames, std::min(textFrames, frames.size() - 1));
    const llvm::SaveAndRestore noSites(makesSites, false);
    return evaluate(binding->getBinding());
  }
  const auto *variable = dyn_cast<VarDecl>(named);
  if (!variable) return reference->isGLValue() ? temporary(reference, {}) : Value();
  const std::string name = variable->getNameAsString();
  if (const auto *captured = dyn_cast<OMPCapturedExprDecl>(variable))
    return temporary(reference, evaluate(captured->getInit()));
  if (variable->getTLSKind() != VarDecl::TLS_None || variable->hasAttr<OMPThreadPrivateDeclAttr>())
    addEffect(reference, "the use of '" + name + "', of which each thread has its own");

  const auto object = objectOf(*variable);
  // A capture is the variable itself, unless that is out of reach or is a copy that may differ.
  if (const FieldDecl *field = frames.back().call ? captureOf(*frames.back().function, variable) : nullptr)
    if (!object || variable->isInitCapture() || !memory.isSameAsCaptured(*variable, *field))
      return memberOf(frames.back().self, *field, reference);
  if (object && memory[*object].isPrivateCopy) return Value::of(Lvalue{*object});
  if (!object || memory[*object].kind == Object::Kind::Outer) {
    // A statement's own copy of a scalar is not what a callee sees under that name.
    if (object && !inText() && isSubstituted(*object)) moveToMemory(*object);
    return evaluateOuter(*variable, reference);
  }
  const bool isAlias = variable->getType()->isReferenceType() ||
                       (variable->getType()->isVariableArrayType() && valueOf(*object).isPointer());
  return isAlias ? valueOf(*object) : Value::of(Lvalue{*object});
}

Value Evaluator::evaluateOuter(const VarDecl &variable, const Expr *at) {
  const QualType type = variable.getType();
  const auto object = memory.outer(variable);
  const bool isFixed = type->isReferenceType() || memory.isNeverModified(variable);
  const auto initial = isFixed ? initializerOf(variable) : std::nullopt;
  if (initial && type->isReferenceType()) return *initial;
  if (type->isReferenceType()) memory.opaqueHandles.insert(&variable);
  if (initial && (!object || !(isArray(type) || type->isRecordType()))) return temporary(at, *initial);
  if (object) return Value::of(Lvalue{*object});
  if (variable.hasLocalStorage()) return {};
  if (!isFixed)
    addEffect(at, "the use of '" + variable.getNameAsString() + "', which cannot be named where the region is");
  return temporary(at, {});
}

/// The value of an expression from before the region. It may read memory only if it `isCurrent`: known to mean the same
/// where the region starts.
std::optional<Value> Evaluator::evaluateOutside(const Expr *expression, bool isCurrent) {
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
        cast<Decl>(variable->getDeclContext())->getNonClosureContext() != frames.back().function)
      return std::nullopt;
    else if (!variable->getType()->isReferenceType() && !variable->getType()->isArrayType() &&
             !memory.isNeverModified(*variable) && !memory.keepsBuffer(*variable))
      return std::nullopt;
  const llvm::SaveAndRestore outerTrace(trace, Trace());
  const llvm::SaveAndRestore outerRefusal(refusal);
  const llvm::SaveAndRestore outerIntegers(dataIntegers);
  const llvm::SaveAndRestore outerUnknown(unknownCall);
  const llvm::SaveAndRestore outerChanges(changes);
  const llvm::SaveAndRestore outerDomain(domain, universe(0));
  const llvm::SaveAndRestore outerFlow(flow, FlowState{.may = domain, .values = flow.values});
  // No swap has been made yet.
  const llvm::SaveAndRestore unswapped(isRedirecting, true);
  const llvm::SaveAndRestore outerNeeds(structuralNeeds, std::optional<std::vector<Need>>());
  // It is not part of the statement's text, so nothing in it is a site.
  const llvm::SaveAndRestore noSites(makesSites, false);
  const llvm::SaveAndRestore outerFrames(textFrames, frames.size() - 1);
  const llvm::SaveAndRestore outerCall(frames.back().call, frames.back().call ? frames.back().call : expression);
  const Value value = evaluate(expression);
  const bool readsConstants = std::ranges::all_of(trace.touches, [&](const Touch &touch) {
    const Object &object = memory[touch.place.object];
    const bool isHeader = object.declaration && touch.place.path.empty() && memory.keepsBuffer(*object.declaration);
    return !touch.isWrite && (object.isConstant || isHeader || (isCurrent && touch.holder >= 0));
  });
  return readsConstants && (isCurrent || !trace.readsRows) && trace.effects.empty() && trace.redirections.empty()
             ? std::optional(value)
             : std::nullopt;
}

/// The same for an expression of the region's own function, whichever call is running.
std::optional<Value> Evaluator::evaluateAtRegion(const Expr *expression, bool isCurrent) {
  frames.push_back({.function = memory.syntax.function});
  const llvm::scope_exit leaving([&] { frames.pop_back(); });
  return evaluateOutside(expression, isCurrent);
}

/// The value that a variable from before the region still has, if that says more than a parameter of its own would:
/// `pitch = w + 2`, `inner = a + w`, a table of offsets.
std::optional<Value> Evaluator::initializerOf(const VarDecl &variable) {
  if (initializers.contains(&variable)) return initializers[&variable];
  initializers[&variable] = std::nullopt;
  const QualType type = variable.getType();
  const Expr *initializer = isa<ParmVarDecl>(variable) || variable.isCXXForRangeDecl() ||
                                    (type->isReferenceType() && !variable.hasLocalStorage())
                                ? nullptr
                                : variable.getAnyInitializer();
  if (!initializer || type.isRestrictQualified() || innermostOf(type)->isRealFloatingType()) return std::nullopt;
  // A static variable keeps what it got in the first call.
  if (!variable.hasLocalStorage() && !memory.isFixedStatic(variable)) return std::nullopt;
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
    return part.places.size() == 1 && !part.places[0].where && isExact(part) &&
           std::ranges::all_of(part.places[0].path, isPlain, &PathStep::index);
  };
  return initializers[&variable] = value && isUseful(*value) ? value : std::nullopt;
}

/// The size of a vector whose declaration could move into the region, so that the new loops need not ask the vector.
std::optional<Polynomial> Evaluator::sizeAsDeclared(const VarDecl &vector) {
  const auto *made = vector.getInit() ? dyn_cast<CXXConstructExpr>(sites::skipCopies(vector.getInit())) : nullptr;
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

Value Evaluator::evaluateMember(const MemberExpr *member) {
  const Value base = evaluate(member->getBase());
  if (const auto *variable = dyn_cast<VarDecl>(member->getMemberDecl())) return evaluateOuter(*variable, member);
  const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (!field) return {};
  if (member->isArrow() || member->getBase()->isGLValue()) return memberOf(base, *field, member);
  const Value value = lookUp(base, memory.stepTo(*field, member->getBase()->getType()), member->getType());
  return member->isGLValue() ? temporary(member, value) : value;
}

Value Evaluator::evaluateCast(const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  const QualType from = operand->getType(), to = cast->getType();
  const CastKind kind = cast->getCastKind();
  if (kind == CK_IntegralToBoolean || kind == CK_PointerToBoolean) return indicator(test(operand));
  if (kind == CK_LValueToRValue) {
    // Each side of `c ? a[i] : b[i]` is read where it stands.
    if (const auto *choice = dyn_cast<ConditionalOperator>(operand->IgnoreParens()))
      return select(
          test(choice->getCond()), [&] { return read(choice->getTrueExpr()); },
          [&] { return read(choice->getFalseExpr()); });
    return read(operand);
  }
  for (const Expr *size : hiddenChildrenOf(cast)) evaluate(size);
  const Value value = evaluate(operand);
  switch (kind) {
  case CK_NoOp:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion:
  case CK_AddressSpaceConversion: return value;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: return convertClass(cast, value);
  case CK_ArrayToPointerDecay: return firstElement(value, from);
  case CK_NullToPointer: return {.kind = Value::Kind::Pointer};
  case CK_BitCast: return to->isPointerType() ? reinterpret(value, to->getPointeeType()) : Value();
  case CK_LValueBitCast: return reinterpret(value, to);
  case CK_LValueToRValueBitCast: load(value, from, operand); return {};
  case CK_IntegralCast:
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
  case CK_FloatingToBoolean:
  case CK_FloatingCast: return convert(value, from, to);
  case CK_PointerToIntegral: noteEscape(value, std::nullopt); return {};
  default: return {};
  }
}

/// A place keeps the class that it is known as, and finds the members of its bases by itself.
Value Evaluator::convertClass(const CastExpr *cast, const Value &value) {
  const bool isDown = cast->getCastKind() == CK_BaseToDerived;
  const QualType type = isDown ? cast->getType() : cast->getSubExpr()->getType();
  const QualType derived = type->isPointerType() ? type->getPointeeType() : type;
  const CXXRecordDecl *record = derived->getAsCXXRecordDecl();
  if (std::set<const CXXRecordDecl *> seen; repeatsBase(record, seen)) return {};
  const auto stepsAsBase = [&](const Lvalue &place) {
    const CXXRecordDecl *known = memory.typeOf(place)->getAsCXXRecordDecl();
    return !place.path.empty() && !place.path.back().field && known && record->isDerivedFrom(known) &&
           memory.sizeOf(derived) != memory.sizeOf(memory.typeOf(place));
  };
  if (!isDown || llvm::none_of(value.places, stepsAsBase)) return value;
  for (const CXXBaseSpecifier *step : cast->path()) {
    const CXXRecordDecl *base = step->getType()->getAsCXXRecordDecl();
    if (!context.getASTRecordLayout(record).getBaseClassOffset(base).isZero()) return {};
    record = base;
  }
  return reinterpret(value, derived);
}

Value Evaluator::update(const Expr *lvalue, const Value &pointer, bool yieldsOld,
                        const std::function<Value(Value)> &change) {
  const Value before = load(pointer, lvalue->getType(), lvalue), after = change(before);
  store(pointer, after, lvalue->getType(), lvalue);
  Value result = yieldsOld                         ? before
                 : context.getLangOpts().CPlusPlus ? pointer
                 : lvalue->refersToBitField()      ? unknown(lvalue->getType())
                                                   : after;
  result.loadedBy = -1;
  return result;
}

Value Evaluator::evaluateUnary(const UnaryOperator *operation) {
  const Expr *operand = operation->getSubExpr();
  const QualType type = operation->getType();
  if (operation->getOpcode() == UO_LNot) return indicator(test(operation));
  Value value = evaluate(operand);
  if (operation->isIncrementDecrementOp())
    return update(operand, value, operation->isPostfix(), [&](const Value &old) {
      const Value step = Value::of(operation->isIncrementOp() ? 1 : -1);
      if (type->isPointerType()) return advance(old, step);
      const QualType wide = context.isPromotableIntegerType(type) ? context.getPromotedIntegerType(type) : type;
      return convert(arithmetic(BO_Add, convert(old, type, wide), step, wide), wide, type);
    });
  switch (operation->getOpcode()) {
  case UO_AddrOf:
    // `&a[0][0]` is the usual way to walk over all rows.
    for (Lvalue &place : value.places)
      if (const std::size_t length = place.path.size(); length > memory[place.object].tables + 1U &&
                                                        !place.path[length - 1].field &&
                                                        !place.path[length - 2].field && !place.path.back().isCast) {
        PathStep flat = place.path.back();
        flat.index = 0;
        flat.isCast = true;
        place.path.push_back(flat);
      }
    return value;
  case UO_Deref:
  case UO_Plus: return value;
  case UO_Minus:
    return value.isInteger()                      ? arithmetic(BO_Sub, Value::of(0), value, type)
           : value.kind == Value::Kind::Invariant ? invariant("-" + value.text, type, {value})
                                                  : Value();
  case UO_Not: return arithmetic(BO_Sub, Value::of(-1), value, type);
  case UO_Real:
  case UO_Imag:
    return operation->isGLValue()
               ? advance(reinterpret(value, type), Value::of(operation->getOpcode() == UO_Imag ? 1 : 0))
               : Value();
  default: return callUnknown(operation, nullptr, {operand}, {value});
  }
}

Value Evaluator::evaluateBinary(const BinaryOperator *operation) {
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  const QualType type = operation->getType();
  BinaryOperatorKind kind = operation->getOpcode();
  if (operation->isLogicalOp() || operation->isRelationalOp() || operation->isEqualityOp())
    return indicator(test(operation));
  const auto offset = [&](const Value &pointer, Value steps) {
    if (!steps.isInteger()) return advance(pointer, steps);
    if (steps.wraps && steps.wraps->bits < 64) steps = settle(steps);
    if (kind == BO_Sub) steps.number = steps.number * -1;
    return advance(pointer, steps);
  };
  if (operation->isAssignmentOp()) {
    const Value value = evaluate(right), pointer = evaluate(left);
    const auto *compound = dyn_cast<CompoundAssignOperator>(operation);
    if (!compound) {
      store(pointer, value, left->getType(), left);
      return operation->isGLValue() ? pointer : left->refersToBitField() ? unknown(type) : value;
    }
    kind = BinaryOperator::getOpForCompoundAssignment(kind);
    return update(left, pointer, false, [&](const Value &old) {
      if (type->isPointerType()) return offset(old, value);
      const QualType wide = compound->getComputationResultType();
      return convert(arithmetic(kind, convert(old, type, compound->getComputationLHSType()), value, wide), wide, type);
    });
  }
  if (const std::optional<Fusion> fusion = memory.source.fusionAt(operation)) return evaluateFusion(*fusion, type);
  Value first = evaluate(left), second = evaluate(right);
  if (kind == BO_Comma) return second;
  if (operation->isAdditiveOp()) keepRounding(first, left), keepRounding(second, right);
  if (operation->isPtrMemOp()) return {};
  if (type->isPointerType()) return left->getType()->isPointerType() ? offset(first, second) : offset(second, first);
  return left->getType()->isPointerType() ? distance(first, second) : arithmetic(kind, first, second, type);
}

Value Evaluator::evaluateFusion(const Fusion &fusion, QualType type) {
  std::vector<Value> values;
  std::string text = fusion.texts[0];
  bool isInvariant = true;
  for (const auto &[operand, after] : llvm::zip(fusion.operands, llvm::drop_begin(fusion.texts))) {
    values.push_back(evaluate(operand));
    keepRounding(values.back(), operand);
    isInvariant &= values.back().kind == Value::Kind::Invariant;
    text += values.back().text + after;
  }
  return isInvariant ? invariant(text, type, values) : Value();
}

Value Evaluator::evaluateList(const Expr *list, llvm::ArrayRef<Expr *> values) {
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
  } else if (constantExtent(type) == count(values) && values.size() <= LongestTable) {
    for (int i = 0; i < count(values); i++) keys.push_back(i);
    aggregate.number = count(values);
  }
  if (braces && braces->hasArrayFiller()) noteEscape(evaluate(braces->getArrayFiller()), std::nullopt);
  Value value;
  for (std::size_t i = 0; i < values.size(); i++) {
    if (isa<CXXDefaultInitExpr>(values[i]) && findNode(wrapped(values[i]), llvm::IsaPred<CXXThisExpr>)) {
      const int self = temporary(list, aggregate).places[0].object;
      const llvm::SaveAndRestore outerObject(frames.back().initialized, std::optional(self));
      value = evaluate(values[i]);
      aggregate = valueOf(self);
    } else if (i == 0 || values[i] != values[i - 1]) { // `[0 ... 2] = e` evaluates it once.
      value = evaluate(values[i]);
    }
    if (i >= keys.size())
      noteEscape(value, std::nullopt);
    else if (keys[i] < 0)
      aggregate.members.insert(aggregate.members.end(), value.members.begin(), value.members.end());
    else
      aggregate.member(keys[i]) = value;
  }
  return aggregate;
}

} // namespace loopweave::walk
