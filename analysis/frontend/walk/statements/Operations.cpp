#include "analysis/frontend/walk/statements/Operations.h"

#include "analysis/frontend/ast/Library.h"

using namespace clang;

namespace loopweave::walk {
namespace {

using Kind = Operation::Kind;

/// The operator of C that is spelled so, among `[first, last]`.
Operator operatorSpelled(StringRef spelling, Operator first, Operator last) {
  for (auto op = static_cast<unsigned>(first); op <= static_cast<unsigned>(last); op++)
    if (spelling == symbolOf(static_cast<Operator>(op))) return static_cast<Operator>(op);
  return Operator::None;
}

Operator operatorOf(BinaryOperatorKind kind) {
  return operatorSpelled(BinaryOperator::getOpcodeStr(kind), Operator::Multiply, Operator::Or);
}

/// What is inside a node that changes neither value nor type, or null.
const Expr *unwrapped(const Stmt *node) {
  if (const auto *parentheses = dyn_cast<ParenExpr>(node)) return parentheses->getSubExpr();
  if (const auto *full = dyn_cast<FullExpr>(node)) return full->getSubExpr();
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(node)) return temporary->getSubExpr();
  if (const auto *sign = dyn_cast<UnaryOperator>(node); sign && sign->getOpcode() == UO_Plus) return sign->getSubExpr();
  const auto *conversion = dyn_cast<CastExpr>(node);
  const bool keepsValue =
      conversion && (conversion->getCastKind() == CK_LValueToRValue || conversion->getCastKind() == CK_NoOp);
  return keepsValue ? conversion->getSubExpr() : nullptr;
}

class Typer {
public:
  Typer(const Source &source, const Marks &marks, const ASTContext &context)
      : source(source), marks(marks), context(context) {}

  Operation convert(const Stmt *node) const {
    const auto mark = marks.find(node);
    if (mark != marks.end() && mark->second.access >= 0)
      return leaf(mark->second.isPointer ? Kind::Opaque : Kind::Element, node);
    if (mark != marks.end() && !isa<CallExpr>(node)) return leaf(Kind::Opaque, node);
    if (const Expr *inner = unwrapped(node)) return convert(inner);
    const auto *value = dyn_cast<Expr>(node);
    const std::optional<Operation> known = value ? expression(value) : statement(node);
    return known ? *known : leaf(Kind::Opaque, node);
  }

  Operation declaration(const VarDecl &variable, const std::string &name, const Expr *initializer) const {
    Operation declare{.kind = Kind::Declare, .type = typeOf(variable.getType()), .name = name};
    if (initializer) declare.operands.push_back(convert(initializer));
    return declare;
  }

private:
  ValueType typeOf(QualType type) const {
    const QualType bare = type.getCanonicalType().getUnqualifiedType();
    if (!bare->isBuiltinType() || !bare->isArithmeticType()) return {};
    using Class = ValueType::Kind;
    const Class kind = bare->isBooleanType()         ? Class::Bool
                       : bare->isFloatingType()      ? Class::Floating
                       : bare->isSignedIntegerType() ? Class::Signed
                                                     : Class::Unsigned;
    return {kind, static_cast<int>(context.getTypeSize(bare)), bare.getAsString(context.getPrintingPolicy())};
  }

  template <class Nodes>
  Operation over(Kind kind, const Stmt *node, const Nodes &operands, Operator op = Operator::None) const {
    Operation operation{kind, isa<Expr>(node) ? typeOf(cast<Expr>(node)->getType()) : ValueType(), op};
    for (const Stmt *operand : operands)
      if (operand) operation.operands.push_back(convert(operand));
    return operation;
  }

  Operation leaf(Kind kind, const Stmt *node) const {
    Typer inside = *this;
    inside.isInLeaf = true;
    Operation operation = inside.over(kind, node, node->children());
    if (!isInLeaf || kind == Kind::Element) operation.text = source.render(node, marks);
    return operation;
  }

  Operation call(const CallExpr *node) const {
    const FunctionDecl *callee = node->getDirectCallee();
    const ast::Role role = ast::roleOf(callee);
    const bool isLibrary = callee && (ast::isPureMath(*callee) || role == ast::Role::Min || role == ast::Role::Max ||
                                      role == ast::Role::Clamp || role == ast::Role::Absolute);
    Operation operation = isLibrary ? over(Kind::Library, node, node->arguments()) : leaf(Kind::Call, node);
    if (callee) operation.name = callee->getNameAsString();
    return operation;
  }

  std::optional<Operation> binary(const BinaryOperator *node) const {
    const auto *update = dyn_cast<CompoundAssignOperator>(node);
    const Operator op =
        operatorOf(update ? BinaryOperator::getOpForCompoundAssignment(node->getOpcode()) : node->getOpcode());
    if (op == Operator::None && !node->isAssignmentOp()) return std::nullopt;
    return over(node->isAssignmentOp() ? Kind::Assign : Kind::Binary, node, node->children(), op);
  }

  std::optional<Operation> expression(const Expr *node) const {
    if (const auto *called = dyn_cast<CallExpr>(node)) return call(called);
    if (const auto *made = dyn_cast<CXXConstructExpr>(node); made && !made->getConstructor()->isTrivial())
      return leaf(Kind::Call, node);
    const auto isNumber = [&](const Stmt *each) {
      return typeOf(cast<Expr>(each)->getType()).kind != ValueType::Kind::Other;
    };
    if (!isNumber(node)) return std::nullopt;
    if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr>(node))
      return leaf(Kind::Constant, node);
    if (const auto *reference = dyn_cast<DeclRefExpr>(node);
        reference && !reference->hasQualifier() && !reference->hasExplicitTemplateArgs())
      return Operation{
          .kind = Kind::Variable, .type = typeOf(node->getType()), .name = reference->getDecl()->getNameAsString()};
    if (!isa<CastExpr, ConditionalOperator, BinaryOperator, UnaryOperator>(node) ||
        !llvm::all_of(node->children(), isNumber))
      return std::nullopt;
    if (const auto *operation = dyn_cast<BinaryOperator>(node)) return binary(operation);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    if (!unary) return over(isa<CastExpr>(node) ? Kind::Convert : Kind::Select, node, node->children());
    const Operator op =
        operatorSpelled(UnaryOperator::getOpcodeStr(unary->getOpcode()), Operator::Negate, Operator::Complement);
    return op == Operator::None ? std::nullopt : std::optional(over(Kind::Unary, node, node->children(), op));
  }

  std::optional<Operation> statement(const Stmt *node) const {
    if (isa<CompoundStmt, NullStmt>(node)) return over(Kind::Block, node, node->children());
    if (const auto *choice = dyn_cast<IfStmt>(node); choice && !choice->getInit() && !choice->getConditionVariable() &&
                                                     !choice->isConstexpr() && !choice->isConsteval())
      return over(Kind::If, node, node->children());
    const auto *declared = dyn_cast<DeclStmt>(node);
    const auto *variable =
        declared && declared->isSingleDecl() ? dyn_cast<VarDecl>(declared->getSingleDecl()) : nullptr;
    if (!variable || !variable->hasLocalStorage()) return std::nullopt;
    return declaration(*variable, variable->getNameAsString(), variable->getInit());
  }

  const Source &source;
  const Marks &marks;
  const ASTContext &context;
  bool isInLeaf = false; ///< The text of something around the node covers it.
};

} // namespace

std::vector<Operation> operationsOf(const Source &source, const Draft &draft, const ASTContext &context) {
  const Typer typer(source, draft.marks, context);
  std::vector<Operation> operations;
  for (const std::optional<Declarator> &each : {draft.element, draft.declarator})
    if (each)
      operations.push_back(typer.declaration(*each->variable, each->name, each->range ? nullptr : each->initializer));
  if (draft.declarator && draft.declaringAccess >= 0)
    operations.back().text = {{.text = draft.declarator->name, .access = draft.declaringAccess}};
  for (const Stmt *root : draft.declarator ? std::vector<const Stmt *>() : draft.code)
    operations.push_back(typer.convert(root));
  if (draft.predicates.empty()) return operations;
  return {
      {.kind = Kind::If, .operands = {{.text = conditionOf(draft)}, {.kind = Kind::Block, .operands = operations}}}};
}

} // namespace loopweave::walk
