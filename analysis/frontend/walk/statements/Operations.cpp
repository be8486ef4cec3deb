#include "analysis/frontend/walk/statements/Operations.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/frontend/walk/statements/Literals.h"
#include "analysis/model/Strings.h"

#include "analysis/frontend/ast/ScalarConstructs.h"
#include <clang/Basic/SourceManager.h>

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
  if (const auto *list = dyn_cast<InitListExpr>(node);
      list && list->getNumInits() == 1 && list->getType()->isRealType())
    return list->getInit(0);
  const auto *conversion = dyn_cast<CastExpr>(node);
  const bool keepsValue =
      conversion && (conversion->getCastKind() == CK_LValueToRValue || conversion->getCastKind() == CK_NoOp);
  return keepsValue ? conversion->getSubExpr() : nullptr;
}

/// A `continue`, a `break` or a `return` ends each way through the statement.
bool alwaysJumps(const Stmt *node) {
  if (const auto *block = dyn_cast_or_null<CompoundStmt>(node)) return llvm::any_of(block->body(), alwaysJumps);
  if (const auto *choice = dyn_cast_or_null<IfStmt>(node))
    return alwaysJumps(choice->getThen()) && alwaysJumps(choice->getElse());
  return isa_and_nonnull<ContinueStmt, BreakStmt, ReturnStmt>(node);
}

bool isPlainIf(const IfStmt *choice) {
  return choice && !choice->getInit() && !choice->getConditionVariable() && !choice->isConsteval();
}

bool declaresLocals(const Stmt *node) {
  const auto isLocal = [](const Decl *one) { return isa<VarDecl>(one) && cast<VarDecl>(one)->hasLocalStorage(); };
  return isa<DeclStmt>(node) && llvm::all_of(cast<DeclStmt>(node)->decls(), isLocal);
}

/// Each call has its own, and declares it.
bool isOwnLocal(const ValueDecl *named) {
  const auto *variable = dyn_cast<VarDecl>(named);
  return variable && variable->hasLocalStorage() && !variable->isInitCapture();
}

/// It computes with nothing but its own numbers.
bool isClosed(const Operation &operation) {
  if (operation.kind == Kind::Call) return !operation.body.empty() && llvm::all_of(operation.body, isClosed);
  return operation.kind != Kind::Opaque && llvm::all_of(operation.operands, isClosed);
}

/// The code, or a function that it calls, has a floating-point product in which no element of an array stands.
bool multipliesScalars(const Stmt *code, std::set<const FunctionDecl *> &seen) {
  return findNode(code, [&](const Stmt *node) {
           if (const auto *product = dyn_cast<BinaryOperator>(node))
             return product->getOpcode() == BO_Mul && product->getType()->isRealFloatingType() &&
                    !findNode(product, llvm::IsaPred<ArraySubscriptExpr, CXXOperatorCallExpr>);
           const FunctionDecl *callee = isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
           return callee && callee->hasBody() && ast::roleOf(callee) == ast::Role::None && seen.insert(callee).second &&
                  multipliesScalars(callee->getBody(), seen);
         }) != nullptr;
}

/// In the type of the value. `factor` names an `int`.
Operation times(const Operation &value, const std::string &factor) {
  const ValueType integer{ValueType::Kind::Signed, 32, "int"};
  const auto converted = [](const Operation &operand, const ValueType &type) {
    return operand.type == type ? operand : Operation{Kind::Convert, type, Operator::None, {operand}};
  };
  const ValueType type = value.type.kind == ValueType::Kind::Floating || value.type.bits >= 32 ? value.type : integer;
  const Operation one{.kind = Kind::Variable, .type = integer, .name = factor};
  return converted({Kind::Binary, type, Operator::Multiply, {converted(value, type), converted(one, type)}},
                   value.type);
}

/// The statements that run from one label of a `switch` on.
struct SwitchArm {
  const Expr *value = nullptr; ///< Null for `default`.
  std::vector<const Stmt *> statements = {};
};

/// Empty unless each label stands directly in the body, and each `break` there or at the end of a block there.
std::vector<SwitchArm> armsOf(const SwitchStmt *choice) {
  const auto *body = dyn_cast<CompoundStmt>(choice->getBody());
  if (!body || choice->getInit() || choice->getConditionVariable()) return {};
  std::vector<SwitchArm> arms;
  std::size_t firstOpen = 0;
  for (const Stmt *node : body->body()) {
    for (; isa<SwitchCase>(node); node = cast<SwitchCase>(node)->getSubStmt()) {
      const auto *label = dyn_cast<CaseStmt>(node);
      if (label && label->caseStmtIsGNURange()) return {};
      arms.push_back({label ? label->getLHS() : nullptr});
    }
    const auto *block = dyn_cast<CompoundStmt>(node);
    const bool ends = isa<BreakStmt>(node) || (block && isa_and_nonnull<BreakStmt>(block->body_back()));
    std::vector<const Stmt *> parts{node};
    if (ends) parts = block ? std::vector<const Stmt *>(block->body_begin(), block->body_end() - 1) : decltype(parts)();
    const auto jumps = [](const Stmt *part) {
      return findNode(
                 part,
                 llvm::IsaPred<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt, LabelStmt, SwitchCase, AttributedStmt>) !=
             nullptr;
    };
    if (isa<DeclStmt>(node) || llvm::any_of(parts, jumps)) return {};
    for (SwitchArm &arm : llvm::drop_begin(arms, firstOpen)) llvm::append_range(arm.statements, parts);
    if (ends) firstOpen = arms.size();
  }
  return arms;
}

class Typer {
public:
  /// `budget` counts down the nodes that may still be taken from the bodies of callees.
  Typer(const Source &source, const Marks &marks, const ASTContext &context, int &budget)
      : source(source), marks(marks), context(context), budget(budget) {}

  Operation convert(const Stmt *node) const {
    const Mark *mark = markOf(node);
    const Operation value = withoutFactor(node, mark);
    return mark && !mark->factor.empty() ? times(value, mark->factor) : value;
  }

  Operation withoutFactor(const Stmt *node, const Mark *mark) const {
    if (callee && --budget < 0) return {};
    if (mark && mark->access >= 0) return leaf(mark->isPointer ? Kind::Opaque : Kind::Element, node);
    if (mark && !isa<CallExpr>(node) && (!mark->replacement.empty() || mark->expandsMacros))
      return leaf(Kind::Opaque, node);
    if (const Expr *inner = unwrapped(node)) return convert(inner);
    const auto *value = dyn_cast<Expr>(node);
    std::optional<Operation> known = value ? expression(value) : statement(node);
    if (!known && value) known = constant(value);
    return known ? *known : leaf(Kind::Opaque, node);
  }

  Operation declaration(const VarDecl &variable, const std::string &name, const Expr *initializer) const {
    Operation declare{.kind = Kind::Declare, .type = typeOf(variable.getType()), .name = name};
    if (initializer) declare.operands.push_back(convert(initializer));
    return declare;
  }

  /// Statements after which the iteration, or the callee, ends. What follows a jump goes into the other branch:
  /// `if (c) continue; rest` becomes `if (c) {} else { rest }`.
  std::vector<Operation> lastStatements(llvm::ArrayRef<const Stmt *> nodes) const {
    std::vector<Operation> all;
    for (; !nodes.empty(); nodes = nodes.drop_front()) {
      const Stmt *node = nodes.front();
      const auto *exit = dyn_cast<ReturnStmt>(node);
      const auto *choice = dyn_cast<IfStmt>(node);
      const auto rest = alwaysJumps(node) ? llvm::ArrayRef<const Stmt *>() : nodes.drop_front();
      if (isa<ContinueStmt>(node)) break;
      if (isa<BreakStmt>(node) && isInLoop) {
        all.push_back({Kind::Break});
      } else if (exit && callee && !isInLoop && exit->getRetValue()) {
        const Operation value = convert(exit->getRetValue());
        const Operation result{.kind = Kind::Variable, .type = value.type, .name = "return"};
        all.push_back({.kind = Kind::Assign, .type = value.type, .operands = {result, value}});
      } else if (const auto *block = dyn_cast<CompoundStmt>(node); block && rest.empty()) {
        all.push_back(blockOf(lastStatements(std::vector<const Stmt *>(block->body_begin(), block->body_end()))));
      } else if (isPlainIf(choice) &&
                 (rest.empty() || alwaysJumps(choice->getThen()) || alwaysJumps(choice->getElse()))) {
        all.push_back(branches(choice, [&](const Stmt *branch) {
          std::vector<const Stmt *> path(branch ? 1 : 0, branch);
          if (!alwaysJumps(branch)) llvm::append_range(path, rest);
          return path.size() == 1 && isa<CompoundStmt>(path[0]) ? lastStatements(path)[0]
                                                                : blockOf(lastStatements(path));
        }));
      } else {
        addStatement(node, all);
        continue;
      }
      break;
    }
    return all;
  }

private:
  static Operation blockOf(std::vector<Operation> all) { return {.kind = Kind::Block, .operands = std::move(all)}; }

  const Mark *markOf(const Stmt *node) const {
    const auto mark = callee ? marks.end() : marks.find(node);
    return mark == marks.end() ? nullptr : &mark->second;
  }

  ValueType typeOf(QualType type) const {
    const QualType bare = type.getCanonicalType().getUnqualifiedType();
    if (!bare->isBuiltinType() || !bare->isArithmeticType() || type.isVolatileQualified()) return {};
    using Class = ValueType::Kind;
    const Class kind = bare->isBooleanType()         ? Class::Bool
                       : bare->isFloatingType()      ? Class::Floating
                       : bare->isSignedIntegerType() ? Class::Signed
                                                     : Class::Unsigned;
    return {kind, static_cast<int>(context.getTypeSize(bare)), bare.getAsString(context.getPrintingPolicy())};
  }

  bool isNumber(QualType type) const { return typeOf(type).kind != ValueType::Kind::Other; }

  template <class Nodes>
  Operation over(Kind kind, const Stmt *node, const Nodes &operands, Operator op = Operator::None) const {
    Operation operation{kind, isa<Expr>(node) ? typeOf(cast<Expr>(node)->getType()) : ValueType(), op};
    for (const Stmt *operand : operands)
      if (operand) operation.operands.push_back(convert(operand));
    return operation;
  }

  Operation leaf(Kind kind, const Stmt *node) const {
    if (callee) return {.kind = kind};
    Typer inside = *this;
    inside.isInLeaf = true;
    Operation operation = inside.over(kind, node, node->children());
    if (!isInLeaf || kind == Kind::Element) operation.text = source.render(node, marks);
    if (const char *name = kind == Kind::Opaque ? ast::scalarConstruct(context, node) : nullptr)
      operation.name = name, operation.location = placeOf(node);
    operation.mayStore =
        (!isInLeaf || kind == Kind::Call) && kind != Kind::Element && (!isa<Expr>(node) || sites::mayStore(node));
    return operation;
  }

  std::optional<Operation> constant(const Expr *node) const {
    const std::optional<Literal> literal =
        !isInLeaf && isNumber(node->getType()) ? literalOf(context, *node) : std::nullopt;
    if (!literal) return std::nullopt;
    return Operation{
        .kind = Kind::Constant, .type = typeOf(node->getType()), .name = literal->text, .value = literal->integer};
  }

  /// `pixels[x].red`
  std::optional<Operation> member(const MemberExpr *node) const {
    std::string path;
    std::int64_t bits = 0;
    const Expr *whole = node;
    for (; !markOf(whole); whole = cast<MemberExpr>(whole)->getBase()->IgnoreParens()) {
      const auto *step = dyn_cast<MemberExpr>(whole);
      const auto *field = step && !step->isArrow() ? dyn_cast<FieldDecl>(step->getMemberDecl()) : nullptr;
      if (!field || field->isBitField() || !field->getIdentifier() || field->getType()->isReferenceType() ||
          field->getAccess() == AS_private || field->getAccess() == AS_protected)
        return std::nullopt;
      path.insert(0, "." + field->getNameAsString());
      bits += static_cast<std::int64_t>(context.getFieldOffset(field));
    }
    if (markOf(whole)->access < 0 || markOf(whole)->isPointer || !whole->isLValue()) return std::nullopt;
    Operation operation = leaf(Kind::Element, whole);
    operation.type = typeOf(node->getType());
    operation.name = path;
    operation.value = bits / context.getCharWidth();
    return operation;
  }

  std::optional<Operation> variable(const DeclRefExpr *node) const {
    const ValueDecl *named = node->getDecl();
    const std::optional<Operation> fixed = constant(node);
    if (node->hasQualifier() || node->hasExplicitTemplateArgs() || !isa<VarDecl, BindingDecl>(named) ||
        (callee && (fixed || named->getDeclContext() != callee || !isOwnLocal(named))))
      return fixed;
    return Operation{.kind = Kind::Variable,
                     .type = typeOf(node->getType()),
                     .name = named->getNameAsString(),
                     .value = fixed ? fixed->value : std::nullopt};
  }

  bool isUsers(const Stmt *node) const {
    return !context.getSourceManager().isInSystemHeader(
        context.getSourceManager().getExpansionLoc(node->getBeginLoc()));
  }

  /// Where the user's code makes the call, or one that leads to it.
  Location placeOf(const Stmt *node) const { return isUsers(node) ? source.locate(node) : caller; }

  /// Empty unless the function only computes with the numbers that it is given.
  std::vector<Operation> bodyOf(const CallExpr *node) const {
    const ast::CallOperands parts = ast::splitCall(node);
    const FunctionDecl *function = nullptr;
    const Stmt *code = parts.callee ? parts.callee->getBody(function) : nullptr;
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(function);
    if (!code || isInLeaf || depth >= DeepestCall || !isNumber(node->getType()) || !alwaysJumps(code) ||
        function->isWeak() || (method && method->isVirtual()) || function->param_size() != parts.arguments.size() ||
        (parts.object && parts.object->HasSideEffects(context)))
      return {};
    Typer inside = *this;
    inside.callee = function;
    inside.caller = placeOf(node);
    inside.isInLoop = false;
    inside.depth++;
    const Operation block = inside.lastStatements({code}).front();
    if (!isClosed(block)) return {};
    std::vector<Operation> body;
    for (const auto &[parameter, argument] : llvm::zip(function->parameters(), parts.arguments)) {
      const QualType type = parameter->getType().getNonReferenceType();
      if (!isNumber(type) || (parameter->getType()->isReferenceType() && !type.isConstQualified()) ||
          (isa<CXXDefaultArgExpr>(argument) && !constant(argument)))
        return {};
      // Those of a pack have one name.
      if (!parameter->getName().empty() &&
          llvm::is_contained(llvm::map_range(body, std::mem_fn(&Operation::name)), parameter->getName()))
        return {};
      body.push_back(declaration(*parameter, parameter->getNameAsString(), argument));
      body.back().type = typeOf(type);
    }
    body.push_back(block);
    return body;
  }

  /// Adds the calls without a body that a call leads to.
  void addEnds(const CallExpr *node, const Location &place, std::set<const FunctionDecl *> &seen,
               std::vector<Operation> &ends) const {
    const FunctionDecl *function = node->getDirectCallee();
    if (!function || !seen.insert(function).second) return;
    const Location here = isUsers(node) ? source.locate(node) : place;
    if (const char *name = ast::scalarConstruct(context, node)) return ends.push_back({.name = name, .location = here});
    const ast::Role role = ast::roleOf(function);
    if (ast::isPureMath(*function) || role == ast::Role::Assertion ||
        (!function->hasBody() && role == ast::Role::None && !function->getBuiltinID() && !function->isTrivial()))
      return ends.push_back({.kind = Kind::Library,
                             .type = typeOf(node->getType()),
                             .name = function->getNameAsString(),
                             .location = here});
    if (!function->hasBody() || (role != ast::Role::None && role != ast::Role::ComplexValue)) return;
    forEachNode(function->getBody(), [&](const Stmt *inner) {
      if (const auto *next = dyn_cast<CallExpr>(inner))
        addEnds(next, here, seen, ends);
      else if (const char *name = ast::scalarConstruct(context, inner))
        ends.push_back({.name = name, .location = isUsers(inner) ? source.locate(inner) : here});
      return true;
    });
  }

  Operation call(const CallExpr *node) const {
    const FunctionDecl *function = node->getDirectCallee();
    const ast::Role role = ast::roleOf(function);
    const bool isLibrary =
        function && (ast::isPureMath(*function) || role == ast::Role::Min || role == ast::Role::Max ||
                     role == ast::Role::Clamp || role == ast::Role::Absolute);
    if (const auto fixed = node->getNumArgs() == 0 ? constant(node) : std::nullopt) return *fixed;
    if (role == ast::Role::Identity && isNumber(node->getType()) && !node->isGLValue()) return convert(node->getArg(0));
    Operation operation = isLibrary ? over(Kind::Library, node, node->arguments()) : leaf(Kind::Call, node);
    operation.type = typeOf(node->getType());
    operation.location = placeOf(node);
    if (function) operation.name = function->getNameAsString();
    // The user may have a namesake.
    if (isLibrary && context.getLangOpts().CPlusPlus && !operation.name.starts_with("__builtin_"))
      operation.text = {{"::" + function->getQualifiedNameAsString()}};
    // Or a macro, which a helper's text has not met.
    if (isLibrary && callee && !operation.name.starts_with("__builtin_"))
      operation.text = function->isExternC() && function->getBuiltinID() ? Text{{"__builtin_" + operation.name}}
                       : operation.text.empty()                          ? Text{{"(" + operation.name + ")"}}
                                                                         : around("(", operation.text, ")");
    if (isLibrary) return operation;
    operation.body = bodyOf(node);
    // Whoever declares a function `const` or `pure` takes it to be worth saving.
    operation.isBrief = function && function->hasBody() && !function->hasAttr<ConstAttr>() &&
                        !function->hasAttr<PureAttr>() && !findNode(function->getBody(), [](const Stmt *each) {
                          return isLoop(each) || isa<CallExpr, CXXConstructExpr>(each);
                        });
    if (const Mark *mark = isInLeaf ? nullptr : markOf(node))
      for (const int access : mark->returned) {
        const Operation element{
            .kind = Kind::Element, .type = operation.type, .text = {{.text = "", .access = access}}};
        // Under some condition, it returns that.
        operation.operands.push_back({Kind::Select, operation.type, Operator::None, {{}, element, {}}, "return"});
      }
    std::set<const FunctionDecl *> seen;
    if (!callee) addEnds(node, operation.location, seen, operation.operands);
    seen.clear();
    operation.multipliesArguments = function && function->hasBody() && multipliesScalars(function->getBody(), seen);
    return operation;
  }

  std::optional<Operation> binary(const BinaryOperator *node) const {
    const auto *update = dyn_cast<CompoundAssignOperator>(node);
    const Operator op =
        operatorOf(update ? BinaryOperator::getOpForCompoundAssignment(node->getOpcode()) : node->getOpcode());
    const bool isReal = node->getType()->isRealFloatingType();
    // A pragma in the source may say how this operator rounds.
    if ((op == Operator::None && !node->isAssignmentOp()) || (isReal && node->hasStoredFPFeatures()))
      return std::nullopt;
    // Clang fuses a product that follows a comma, which a vector would hold rounded.
    const auto hasComma = [](const Stmt *term) {
      const auto *pair = dyn_cast<BinaryOperator>(cast<Expr>(term)->IgnoreParens());
      return pair && pair->isCommaOp();
    };
    if (isReal && (op == Operator::Add || op == Operator::Subtract) && llvm::any_of(node->children(), hasComma))
      return std::nullopt;
    // Clang rounds a product of constants, and does not fuse it.
    if (const auto fixed = isReal && node->getOpcode() == BO_Mul ? constant(node) : std::nullopt) return fixed;
    Operation operation = over(node->isAssignmentOp() ? Kind::Assign : Kind::Binary, node, node->children(), op);
    if (const std::optional<Fusion> fusion = source.fusionAt(node))
      operation.operands[fusion->operands[0] == node->getLHS() ? 1 : 0].isFused = true;
    return operation;
  }

  std::optional<bool> outcomeOf(const Expr *condition) const {
    bool holds = false;
    const bool isFixed =
        !isInLeaf && !condition->HasSideEffects(context) && condition->EvaluateAsBooleanCondition(holds, context);
    return isFixed ? std::optional(holds) : std::nullopt;
  }

  std::optional<Operation> expression(const Expr *node) const {
    if (const auto *called = dyn_cast<CallExpr>(node)) return call(called);
    if (const auto *made = dyn_cast<CXXConstructExpr>(node); made && !made->getConstructor()->isTrivial())
      return leaf(Kind::Call, node);
    if (!isNumber(node->getType())) return std::nullopt;
    if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr>(node)) {
      Operation literal = constant(node).value_or(Operation{Kind::Constant, typeOf(node->getType())});
      literal.text = leaf(Kind::Constant, node).text;
      return literal;
    }
    if (const auto *reference = dyn_cast<DeclRefExpr>(node)) return variable(reference);
    if (const auto *part = dyn_cast<MemberExpr>(node)) return member(part);
    if (!isa<CastExpr, ConditionalOperator, BinaryOperator, UnaryOperator>(node) ||
        !llvm::all_of(node->children(), [&](const Stmt *each) { return isNumber(cast<Expr>(each)->getType()); }))
      return std::nullopt;
    if (const auto *conversion = dyn_cast<CastExpr>(node);
        conversion && llvm::is_contained({CK_LValueBitCast, CK_LValueToRValueBitCast}, conversion->getCastKind()))
      return std::nullopt;
    // Clang compiles only the operand that is chosen, and may then fuse it.
    if (const auto *choice = dyn_cast<ConditionalOperator>(node))
      if (const std::optional<bool> holds = outcomeOf(choice->getCond()))
        return convert(*holds ? choice->getTrueExpr() : choice->getFalseExpr());
    if (const auto *operation = dyn_cast<BinaryOperator>(node)) return binary(operation);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    if (!unary) return over(isa<CastExpr>(node) ? Kind::Convert : Kind::Select, node, node->children());
    const Operator op =
        operatorSpelled(UnaryOperator::getOpcodeStr(unary->getOpcode()), Operator::Negate, Operator::Complement);
    return op == Operator::None ? std::nullopt : std::optional(over(Kind::Unary, node, node->children(), op));
  }

  template <class Convert> Operation branches(const IfStmt *choice, const Convert &branch) const {
    if (const auto taken = choice->getNondiscardedCase(context)) return branch(*taken);
    if (const std::optional<bool> holds = outcomeOf(choice->getCond()))
      return branch(*holds ? choice->getThen() : choice->getElse());
    Operation operation{.kind = Kind::If, .operands = {convert(choice->getCond()), branch(choice->getThen())}};
    if (Operation other = branch(choice->getElse()); other.kind != Kind::Block || !other.operands.empty())
      operation.operands.push_back(std::move(other));
    return operation;
  }

  /// A declaration adds one operation for each variable, and `n++` is `n += 1`.
  void addStatement(const Stmt *node, std::vector<Operation> &all) const {
    const auto *declared = markOf(node) ? nullptr : dyn_cast<DeclStmt>(node);
    const auto *step = markOf(node) ? nullptr : dyn_cast<UnaryOperator>(node);
    if (declared && declaresLocals(declared)) {
      for (const Decl *one : declared->decls())
        all.push_back(
            declaration(*cast<VarDecl>(one), cast<VarDecl>(one)->getNameAsString(), cast<VarDecl>(one)->getInit()));
    } else if (const auto *pair = dyn_cast<BinaryOperator>(node); pair && pair->isCommaOp() && !markOf(node)) {
      addStatement(pair->getLHS(), all), addStatement(pair->getRHS(), all);
    } else if (step && step->isIncrementDecrementOp() && step->getType()->isIntegerType()) {
      const QualType type = step->getType(),
                     promoted = context.isPromotableIntegerType(type) ? context.getPromotedIntegerType(type) : type;
      all.push_back(
          over(Kind::Assign, step, step->children(), step->isIncrementOp() ? Operator::Add : Operator::Subtract));
      all.back().operands.push_back({.kind = Kind::Constant, .type = typeOf(promoted), .name = "1", .value = 1});
    } else if (!declared || !callee) { // A callee's uses of any other name are constants, or opaque.
      all.push_back(convert(node));
    }
  }

  /// A chain of `if` and `else`.
  std::optional<Operation> cases(const SwitchStmt *choice) const {
    constexpr std::size_t MostArms = 8;
    std::vector<SwitchArm> arms = armsOf(choice);
    if (arms.empty() || arms.size() > MostArms || isInLeaf || !isNumber(choice->getCond()->getType()) ||
        choice->getCond()->HasSideEffects(context))
      return std::nullopt;
    if (const auto last = std::ranges::find(arms, nullptr, &SwitchArm::value); last != arms.end())
      std::swap(arms.front(), *last); // The chain is built from its end.
    std::vector<Operation> otherwise;
    for (const SwitchArm &arm : arms) {
      Operation block{Kind::Block};
      for (const Stmt *part : arm.statements) addStatement(part, block.operands);
      if (arm.value) {
        const std::optional<Operation> label = constant(arm.value);
        if (!label) return std::nullopt;
        const Operation test{Kind::Binary,
                             typeOf(context.getLogicalOperationType()),
                             Operator::Equal,
                             {convert(choice->getCond()), *label}};
        otherwise.insert(otherwise.begin(), {test, block});
        block = {.kind = Kind::If, .operands = otherwise};
      }
      otherwise = {block};
    }
    return otherwise.front();
  }

  Operation ownLoop(const Stmt *node, const Expr *test, const Stmt *body, const Operation &step) const {
    Typer inside = *this;
    inside.isInLoop = true;
    Operation loop{.kind = Kind::Loop, .operands = {convert(test), blockOf(inside.lastStatements({body})), step}};
    if (const char *name = ast::scalarConstruct(context, node)) loop.name = name, loop.location = placeOf(node);
    return loop;
  }

  std::optional<Operation> statement(const Stmt *node) const {
    const auto asOne = [&](const Stmt *part) {
      std::vector<Operation> all;
      if (part) addStatement(part, all);
      return all.size() == 1 ? all[0] : blockOf(all);
    };
    if (const auto *choice = dyn_cast<IfStmt>(node); isPlainIf(choice)) return branches(choice, asOne);
    if (const auto *choice = dyn_cast<SwitchStmt>(node)) return cases(choice);
    if (declaresLocals(node)) return asOne(node);
    const auto *counted = dyn_cast<ForStmt>(node);
    if (const auto *plain = dyn_cast<WhileStmt>(node); plain && !plain->getConditionVariable())
      return ownLoop(node, plain->getCond(), plain->getBody(), {Kind::Block});
    if (counted && counted->getCond() && !counted->getConditionVariable()) {
      Operation block{Kind::Block};
      if (counted->getInit()) addStatement(counted->getInit(), block.operands);
      block.operands.push_back(ownLoop(node, counted->getCond(), counted->getBody(), asOne(counted->getInc())));
      return block;
    }
    if (!isa<CompoundStmt, NullStmt>(node)) return std::nullopt;
    Operation block{Kind::Block};
    for (const Stmt *part : node->children()) addStatement(part, block.operands);
    return block;
  }

  static constexpr int DeepestCall = 8;

  const Source &source;
  const Marks &marks;
  const ASTContext &context;
  int &budget;
  bool isInLeaf = false;                ///< The text of something around the node covers it.
  bool isInLoop = false;                ///< One of the statement's own, or of the callee's.
  const FunctionDecl *callee = nullptr; ///< The node is in its body, and has no text that could be copied.
  Location caller;
  int depth = 0;
};

} // namespace

std::vector<Operation> operationsOf(const Source &source, const Draft &draft, const ASTContext &context) {
  int budget = 1000;
  const Typer typer(source, draft.marks, context, budget);
  std::vector<Operation> operations;
  for (const std::optional<Declarator> &each : {draft.element, draft.declarator})
    if (each)
      operations.push_back(typer.declaration(*each->variable, each->name, each->range ? nullptr : each->initializer));
  if (draft.declarator && draft.declaringAccess >= 0)
    operations.back().text = {{.text = draft.declarator->name, .access = draft.declaringAccess}};
  if (!draft.declarator) llvm::append_range(operations, typer.lastStatements(draft.code));
  if (draft.isBlock && !draft.declarator) operations = {{.kind = Kind::Block, .operands = operations}};
  if (draft.predicates.empty()) return operations;
  return {
      {.kind = Kind::If, .operands = {{.text = conditionOf(draft)}, {.kind = Kind::Block, .operands = operations}}}};
}

} // namespace loopweave::walk
