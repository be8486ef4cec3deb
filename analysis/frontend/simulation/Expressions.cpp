#include "analysis/frontend/ast/Types.h"
#include "analysis/frontend/simulation/Steps.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/StmtVisitor.h>

using namespace clang;

namespace loopweave::simulation {
namespace {

/// It names a variable or a member of one, as a size would.
bool isNamed(const Expr *lvalue) {
  lvalue = lvalue->IgnoreParenImpCasts();
  return isa<DeclRefExpr, CXXThisExpr>(lvalue) ||
         (isa<MemberExpr>(lvalue) && isNamed(cast<MemberExpr>(lvalue)->getBase()));
}

class ExpressionRunner : public ConstStmtVisitor<ExpressionRunner, Datum> {
public:
  explicit ExpressionRunner(Machine &machine) : machine(machine), memory(machine.memory) {}

  /// Of what is not listed, each operand may run, and what it leads to may change.
  Datum VisitStmt(const Stmt *node) {
    machine.perhaps([&] {
      for (const Stmt *child : node->children()) {
        const auto *operand = dyn_cast_or_null<Expr>(child);
        if (!operand) {
          execute(machine, child);
        } else if (const Datum value = evaluate(machine, operand);
                   operand->isGLValue() || operand->getType()->isPointerType()) {
          memory.expose(value), memory.blur(value);
        }
      }
      return Onward;
    });
    return {};
  }

  Datum VisitIntegerLiteral(const Expr *node) { return fold(node); }
  Datum VisitCharacterLiteral(const Expr *node) { return fold(node); }
  Datum VisitCXXBoolLiteralExpr(const Expr *node) { return fold(node); }
  Datum VisitCXXNoexceptExpr(const Expr *node) { return fold(node); }
  Datum VisitUnaryExprOrTypeTraitExpr(const Expr *node) { return fold(node); }
  Datum VisitOpaqueValueExpr(const Expr *) { return {}; }
  Datum VisitStringLiteral(const Expr *) { return memory.create(KnownMemory::Lifetime::Constant); }
  Datum VisitPredefinedExpr(const Expr *node) { return VisitStringLiteral(node); }
  Datum VisitCXXThisExpr(const Expr *) { return machine.frame().self; }
  Datum VisitParenExpr(const ParenExpr *node) { return Visit(node->getSubExpr()); }
  Datum VisitFullExpr(const FullExpr *node) { return Visit(node->getSubExpr()); }
  Datum VisitCXXBindTemporaryExpr(const CXXBindTemporaryExpr *node) { return Visit(node->getSubExpr()); }
  Datum VisitCXXDefaultArgExpr(const CXXDefaultArgExpr *node) { return Visit(node->getExpr()); }
  Datum VisitCXXDefaultInitExpr(const CXXDefaultInitExpr *node) { return Visit(node->getExpr()); }
  Datum VisitSubstNonTypeTemplateParmExpr(const SubstNonTypeTemplateParmExpr *node) {
    return Visit(node->getReplacement());
  }
  Datum VisitCXXRewrittenBinaryOperator(const CXXRewrittenBinaryOperator *node) {
    return Visit(node->getSemanticForm());
  }
  Datum VisitCallExpr(const Expr *node) { return call(machine, node); }
  Datum VisitCXXConstructExpr(const Expr *node) { return call(machine, node); }
  Datum VisitLambdaExpr(const LambdaExpr *node) { return makeClosure(machine, *node); }

  Datum VisitCXXThrowExpr(const Expr *) {
    if (machine.isSure()) throw Abandoned();
    return {};
  }

  Datum VisitCXXNewExpr(const CXXNewExpr *node) {
    VisitStmt(node);
    if (node->getNumPlacementArgs() > 0) return {};
    return exposed(memory.create());
  }

  Datum VisitMaterializeTemporaryExpr(const MaterializeTemporaryExpr *node) {
    const Datum value = evaluate(machine, node->getSubExpr());
    if (node->getType()->isRecordType() || node->getType()->isArrayType()) return value;
    const Datum address = memory.create();
    assign(machine, address, node->getType(), value);
    return address;
  }

  Datum VisitDeclRefExpr(const DeclRefExpr *node) {
    if (const auto *binding = dyn_cast<BindingDecl>(node->getDecl()))
      return binding->getBinding() ? evaluate(machine, binding->getBinding()) : Datum();
    const auto *variable = dyn_cast<VarDecl>(node->getDecl());
    if (!variable) return node->isPRValue() ? fold(node) : memory.create(KnownMemory::Lifetime::Constant);
    // Clang gives a name to the operand of a clause.
    if (isa<OMPCapturedExprDecl>(variable) && variable->getInit() && !machine.frame().variables.contains(variable)) {
      bind(machine, *variable, evaluate(machine, variable->getInit()));
      return machine.frame().variables.extract(variable).mapped();
    }
    return machine.addressOf(*variable);
  }

  Datum VisitMemberExpr(const MemberExpr *node) {
    const Datum object = evaluate(machine, node->getBase());
    if (const auto *variable = dyn_cast<VarDecl>(node->getMemberDecl())) return machine.addressOf(*variable);
    const auto *field = dyn_cast<FieldDecl>(node->getMemberDecl());
    if (!field) return {};
    const Datum address = addressOfField(machine, object, *field);
    const std::optional<CellType> cell = machine.cellOf(field->getType());
    return cell && (field->getType()->isReferenceType() || node->isPRValue()) ? memory.load(address, *cell) : address;
  }

  Datum VisitArraySubscriptExpr(const ArraySubscriptExpr *node) {
    const auto *decay = dyn_cast<ImplicitCastExpr>(node->getBase());
    const Expr *base = decay && decay->getCastKind() == CK_ArrayToPointerDecay ? decay->getSubExpr() : node->getBase();
    const Datum start = evaluate(machine, base), index = evaluate(machine, node->getIdx());
    // A size that is taken to be large may be known to fit the array.
    const std::optional<std::int64_t> extent =
        base != node->getBase() ? ast::constantExtent(base->getType()) : std::nullopt;
    if (!node->getBase()->getType()->isPointerType() ||
        (!machine.large.empty() && extent && index.constant() >= extent))
      return start.plus(std::nullopt);
    return operate(machine, BO_Add, start, node->getBase()->getType(), index, node->getIdx()->getType());
  }

  Datum VisitCastExpr(const CastExpr *node) {
    const Expr *operand = node->getSubExpr();
    Datum value = evaluate(machine, operand);
    switch (node->getCastKind()) {
    case CK_LValueToRValue: return read(value, operand);
    case CK_ArrayToPointerDecay: return exposed(value);
    case CK_NoOp:
    case CK_BitCast:
    case CK_LValueBitCast:
    case CK_UserDefinedConversion:
    case CK_ConstructorConversion: return value;
    case CK_NullToPointer: return {0};
    case CK_IntegralCast:
    case CK_IntegralToBoolean:
    case CK_PointerToBoolean: return convert(machine, value, node->getType());
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase: return toBase(value, *node);
    default: return node->isGLValue() || node->getType()->isPointerType() ? value.plus(std::nullopt) : Datum();
    }
  }

  Datum VisitUnaryOperator(const UnaryOperator *node) {
    const Expr *operand = node->getSubExpr();
    const QualType type = operand->getType(), integer = machine.context.IntTy;
    Datum value = evaluate(machine, operand);
    switch (node->getOpcode()) {
    case UO_AddrOf: return exposed(value);
    case UO_Deref:
    case UO_Plus:
    case UO_Extension: return value;
    case UO_Minus: return convert(machine, operate(machine, BO_Sub, {0}, type, value, type), type);
    case UO_Not: return convert(machine, operate(machine, BO_Sub, {-1}, type, value, type), type);
    case UO_LNot:
      return operate(machine, BO_EQ, convert(machine, value, machine.context.BoolTy), integer, {0}, integer);
    default: break;
    }
    if (!node->isIncrementDecrementOp()) return node->isGLValue() ? value.plus(std::nullopt) : Datum();
    const Datum old = read(value, operand);
    const Datum stepped =
        convert(machine, operate(machine, node->isIncrementOp() ? BO_Add : BO_Sub, old, type, {1}, integer), type);
    const Datum result = write(value, operand, stepped, node);
    return node->isPostfix() ? old : result;
  }

  Datum VisitBinaryOperator(const BinaryOperator *node) {
    const Expr *left = node->getLHS(), *right = node->getRHS();
    if (node->isLogicalOp()) return logical(*node);
    if (node->isAssignmentOp()) {
      Datum value = evaluate(machine, right);
      const Datum address = evaluate(machine, left);
      if (const auto *update = dyn_cast<CompoundAssignOperator>(node))
        value = convert(machine,
                        operate(machine, BinaryOperator::getOpForCompoundAssignment(node->getOpcode()),
                                read(address, left), update->getComputationLHSType(), value, right->getType()),
                        left->getType());
      return write(address, left, value, node);
    }
    const Datum first = evaluate(machine, left);
    Datum second = evaluate(machine, right);
    if (node->isCommaOp()) return second;
    if (node->isPtrMemOp()) return first.plus(std::nullopt);
    return convert(machine, operate(machine, node->getOpcode(), first, left->getType(), second, right->getType()),
                   node->getType());
  }

  Datum VisitConditionalOperator(const ConditionalOperator *node) {
    if (const std::optional<bool> truth = decide(machine, node->getCond()))
      return evaluate(machine, *truth ? node->getTrueExpr() : node->getFalseExpr());
    const Datum first = exposed(possibly(node->getTrueExpr()));
    return first.join(exposed(possibly(node->getFalseExpr())));
  }

  Datum VisitInitListExpr(const InitListExpr *node) {
    const QualType type = node->getType();
    if (node->isTransparent() || (type->isScalarType() && node->getNumInits() == 1)) return Visit(node->getInit(0));
    const Datum object = memory.create();
    const RecordDecl *record = type->getAsRecordDecl();
    const auto *derived = dyn_cast_or_null<CXXRecordDecl>(record);
    const bool isPlain = record && !record->isUnion() && (!derived || derived->getNumBases() == 0) &&
                         llvm::none_of(record->fields(), std::mem_fn(&FieldDecl::isBitField));
    for (const auto &[index, part] : llvm::enumerate(node->inits())) {
      const Datum value = part ? evaluate(machine, part) : Datum();
      if (part && type->isConstantArrayType()) {
        const QualType pointer = machine.context.getPointerType(part->getType());
        assign(machine, operate(machine, BO_Add, object, pointer, {std::int64_t(index)}, machine.context.LongTy),
               part->getType(), value);
      } else if (isPlain && std::ptrdiff_t(index) < std::distance(record->field_begin(), record->field_end())) {
        const FieldDecl &field = **std::next(record->field_begin(), std::ptrdiff_t(index));
        assign(machine, addressOfField(machine, object, field), field.getType(), value);
      }
    }
    return type->isScalarType() ? Datum() : object;
  }

private:
  Machine &machine;
  KnownMemory &memory;

  Datum fold(const Expr *node) const {
    Expr::EvalResult result;
    if (!node->EvaluateAsInt(result, machine.context) || !result.Val.getInt().isRepresentableByInt64()) return {};
    return Datum{0}.plus(result.Val.getInt().getExtValue());
  }

  Datum exposed(Datum address) const {
    memory.expose(address);
    return address;
  }

  Datum possibly(const Expr *node) const {
    Datum value;
    machine.perhaps([&] { return value = evaluate(machine, node), Onward; });
    return value;
  }

  Datum logical(const BinaryOperator &node) const {
    const bool decisive = node.getOpcode() == BO_LOr;
    const std::optional<bool> first = decide(machine, node.getLHS());
    if (first == decisive) return {int(decisive)};
    const std::optional<bool> second =
        truthOf(machine, first ? evaluate(machine, node.getRHS()) : possibly(node.getRHS()));
    return second && (first || second == decisive) ? Datum{int(*second)} : Datum();
  }

  Datum toBase(Datum address, const CastExpr &node) const {
    const QualType from = node.getSubExpr()->getType();
    const CXXRecordDecl *derived = from->isPointerType() ? from->getPointeeCXXRecordDecl() : from->getAsCXXRecordDecl();
    for (const CXXBaseSpecifier *step : node.path()) {
      if (step->isVirtual()) return address.plus(std::nullopt);
      const CXXRecordDecl *base = step->getType()->getAsCXXRecordDecl();
      address = address.plus(machine.context.getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity());
      derived = base;
    }
    return address;
  }

  Datum read(const Datum &address, const Expr *lvalue) const {
    const QualType type = lvalue->getType();
    if (type->isAtomicType()) return {};
    machine.note(address, false, lvalue);
    if (type->isRecordType()) {
      const Datum copy = memory.create();
      assign(machine, copy, type, address);
      return copy;
    }
    const std::optional<CellType> cell = machine.cellOf(type);
    return cell && !type.isVolatileQualified() ? memory.load(address, *cell, !isNamed(lvalue)) : Datum();
  }

  /// Returns the result of the assignment.
  Datum write(const Datum &address, const Expr *lvalue, const Datum &value, const Expr *whole) const {
    if (!lvalue->getType()->isAtomicType()) machine.note(address, true, lvalue, whole);
    assign(machine, address, lvalue->getType(), value);
    return whole->isGLValue() ? address : lvalue->refersToBitField() ? Datum() : value;
  }
};

} // namespace

Datum evaluate(Machine &machine, const Expr *expression) {
  machine.step();
  return ExpressionRunner(machine).Visit(expression);
}

std::optional<bool> decide(Machine &machine, const Expr *condition) {
  return truthOf(machine, evaluate(machine, condition));
}

Datum addressOfField(Machine &machine, const Datum &object, const FieldDecl &field) {
  if (field.isBitField() || field.getParent()->isInvalidDecl()) return object.plus(std::nullopt);
  return object.plus(
      machine.context.toCharUnitsFromBits(std::int64_t(machine.context.getFieldOffset(&field))).getQuantity());
}

void assign(Machine &machine, const Datum &address, QualType type, const Datum &value) {
  if (const std::optional<CellType> cell = machine.cellOf(type)) {
    if (type->isReferenceType()) machine.memory.expose(value);
    return machine.memory.store(address, *cell, value);
  }
  if (!type->isRecordType() && !type->isArrayType()) return;
  const RecordDecl *record = type->getAsRecordDecl();
  const auto *derived = dyn_cast_or_null<CXXRecordDecl>(record);
  if (!record || record->isUnion() || (derived && derived->getNumBases() > 0)) {
    if (!ast::innermostOf(type)->isFloatingType()) machine.memory.blur(address);
    return;
  }
  for (const FieldDecl *field : record->fields()) {
    machine.step();
    const Datum source = addressOfField(machine, value, *field);
    const std::optional<CellType> cell = machine.cellOf(field->getType());
    assign(machine, addressOfField(machine, address, *field), field->getType(),
           cell ? machine.memory.load(source, *cell) : source);
  }
}

void bind(Machine &machine, const VarDecl &variable, const Datum &value) {
  const QualType type = variable.getType();
  if (type->isReferenceType() && !type->getPointeeType().isConstQualified()) machine.memory.expose(value);
  const bool isObject = type->isRecordType() || type->isConstantArrayType();
  // A string, from which an array takes its contents, is a constant.
  if (type->isReferenceType() || (isObject && value.isExactAddress() && machine.memory.isNewerThan(value, 1))) {
    machine.frame().variables[variable.getCanonicalDecl()] = value;
    return;
  }
  bindAnew(machine, variable);
  if (!isObject) assign(machine, machine.addressOf(variable), type, value);
}

void bindAnew(Machine &machine, const VarDecl &variable) {
  machine.frame().variables[variable.getCanonicalDecl()] = machine.memory.create();
}

} // namespace loopweave::simulation
