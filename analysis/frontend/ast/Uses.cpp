#include "analysis/frontend/ast/Uses.h"

#include "analysis/frontend/ast/Library.h"
#include "analysis/frontend/ast/LoopHeaders.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Types.h"
#include "analysis/frontend/ast/Wrappers.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace loopweave::ast {
namespace {

using Kind = VariableUse::Kind;

constexpr int MethodDepth = 4;

bool isOneOf(const std::string &name, std::initializer_list<StringRef> names) {
  return llvm::is_contained(names, name);
}

/// Follows a mention outwards through its expression, to where it is consumed.
class Follower {
public:
  Follower(const CodeTree &tree, const DeclRefExpr *reference, int depth = 0)
      : tree(tree), reference(reference), depth(depth) {}

  /// `node` is an object whose `member` owns the memory, or is `this`.
  VariableUse object(const Stmt *node, const FieldDecl &member) const {
    const Stmt *user = userOf(node);
    if (const auto common = whateverItIs(node, user)) return *common;
    if (const auto *unary = dyn_cast<UnaryOperator>(user); unary && unary->getOpcode() == UO_Deref)
      return object(user, member);
    const auto *access = dyn_cast<MemberExpr>(user);
    if (const auto *field = access ? dyn_cast<FieldDecl>(access->getMemberDecl()) : nullptr)
      return field == &member ? owner(user) : use(Kind::Mention, user);
    const auto *call = dyn_cast_or_null<CallExpr>(access ? tree.parent(user) : user);
    const auto *method = call ? dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee()) : nullptr;
    if (!method || !method->isImplicitObjectMemberFunction() || method->isVirtual() || !method->hasBody() ||
        (!access && call->getArg(0) != node) || depth == MethodDepth)
      return use(Kind::Escape, user);
    return callOf(*call, CodeTree::of(*method->getDefinition()), member);
  }

  /// `node` is the vector, smart pointer or pointer variable that owns the memory.
  VariableUse owner(const Stmt *node) const {
    const Stmt *user = userOf(node);
    if (const auto common = whateverItIs(node, user)) return *common;
    if (isCast(user, CK_LValueToRValue)) return pointer(user);
    if (const Stmt *address = user, *call = isa<UnaryOperator>(user) ? userOf(address) : user; pointerClearedBy(call))
      return use(Kind::Release, call);
    if (const auto *binary = dyn_cast<BinaryOperator>(user); binary && binary->getOpcode() == BO_Assign)
      return use(binary->getLHS() == node && isDiscarded(user) ? Kind::Repoint : Kind::Escape, user);
    return method(node, user);
  }

  /// `node` is an lvalue in the memory.
  VariableUse memory(const Stmt *node) const {
    const Stmt *user = userOf(node);
    if (const auto common = whateverItIs(node, user)) return *common;
    if (const std::optional<DirectUse> direct = directUseBy(user); direct && direct->lvalue == node)
      return direct->kind == Kind::Read ? use(Kind::Read, user) : change(direct->kind, user);
    if (isCast(user, CK_ArrayToPointerDecay)) return pointer(user);
    if (const auto *member = dyn_cast<MemberExpr>(user); member && isa<FieldDecl>(member->getMemberDecl()))
      return memory(user);
    if (const auto *unary = dyn_cast<UnaryOperator>(user))
      return unary->getOpcode() == UO_AddrOf ? pointer(user) : memory(user);
    if (isa<ConditionalOperator>(user) || isOneOf(libraryName(user), {"min", "max", "clamp"})) return memory(user);
    if (const auto *copy = dyn_cast<CXXConstructExpr>(user)) {
      const CXXConstructorDecl &constructor = *copy->getConstructor();
      if (constructor.isTrivial()) return use(Kind::Read, user);
      if (isStdVector(copy->getType())) return use(cast<Expr>(node)->isXValue() ? Kind::Update : Kind::Read, user);
    }
    return method(node, user);
  }

private:
  const CodeTree &tree;
  const DeclRefExpr *reference;
  int depth; ///< Of the methods that have been entered.

  /// All that a method does with the memory, and that its caller does with what it returns.
  VariableUse callOf(const CallExpr &call, const CodeTree &method, const FieldDecl &member) const {
    Kind kind = Kind::Mention;
    for (const VariableUse &inside : usesThroughThis(method, member, depth + 1)) {
      Kind own = inside.kind;
      if (own == Kind::Escape && isa<ReturnStmt>(inside.operation) && !method.isInLambda(inside.operation) &&
          call.isLValue() && call.getType()->isArithmeticType())
        own = memory(&call).kind;
      if (own == Kind::Release || own == Kind::Repoint || own == Kind::Escape) return use(Kind::Escape, &call);
      if (own != Kind::Mention && own != Kind::Test) kind = Kind::Update;
    }
    return use(kind, &call);
  }

  VariableUse use(Kind kind, const Stmt *operation) const { return {kind, reference, operation}; }

  static VariableUse ofElements(VariableUse found, bool isSo = true) {
    found.isOfElements = isSo;
    return found;
  }

  static bool isCast(const Stmt *node, CastKind kind) {
    const auto *cast = dyn_cast_or_null<CastExpr>(node);
    return cast && cast->getCastKind() == kind;
  }

  /// The parent that does something with `node`. Moves `node` up to be its child.
  const Stmt *userOf(const Stmt *&node) const {
    const Stmt *user = tree.parent(node);
    while (isa_and_nonnull<ParenExpr, FullExpr, MaterializeTemporaryExpr>(user) || isCast(user, CK_NoOp) ||
           isCast(user, CK_BitCast)) {
      node = user;
      user = tree.parent(node);
    }
    return user;
  }

  bool isDiscarded(const Stmt *node) const {
    const Stmt *user = userOf(node);
    if (!user) return false;
    if (const auto *binary = dyn_cast<BinaryOperator>(user); binary && binary->isCommaOp())
      return binary->getLHS() == node || isDiscarded(user);
    if (isa<CompoundStmt>(user)) return !isa_and_nonnull<StmtExpr>(tree.parent(user));
    return isCast(user, CK_ToVoid) || isLoop(user) || isWrapper(user) || isa<IfStmt, SwitchCase, LabelStmt>(user);
  }

  std::optional<VariableUse> whateverItIs(const Stmt *node, const Stmt *user) const {
    if (!user) return use(Kind::Escape, node);
    if (isa<UnaryExprOrTypeTraitExpr>(user) || isCast(user, CK_ToVoid)) return use(Kind::Mention, user);
    // A capture by reference. The uses in the lambda's body tell what it is for, unless it has a name of its own.
    if (const auto *lambda = dyn_cast<LambdaExpr>(user); lambda && node == reference) {
      const auto value = llvm::find(lambda->capture_inits(), node);
      const bool renamed = value == lambda->capture_init_end() ||
                           lambda->isInitCapture(lambda->capture_begin() + (value - lambda->capture_init_begin()));
      return use(renamed ? Kind::Escape : Kind::Mention, user);
    }
    if (const auto *statement = dyn_cast<DeclStmt>(user)) {
      const auto *loop = dyn_cast_or_null<CXXForRangeStmt>(tree.parent(user));
      if (!loop || loop->getRangeStmt() != statement) return use(Kind::Escape, user);
      if (isStdSpan(cast<Expr>(node)->getType())) return use(Kind::Read, loop);
      return use(reachesOutside(*loop) ? Kind::Escape : Kind::Update, loop);
    }
    return {};
  }

  bool reachesOutside(const CXXForRangeStmt &loop) const {
    const VarDecl &element = *loop.getLoopVariable();
    const auto escapes = [](const VariableUse &each) { return each.kind == Kind::Escape; };
    return !element.getType().getNonReferenceType()->isArithmeticType() ||
           (element.getType()->isReferenceType() && llvm::any_of(usesOf(tree, element, false), escapes));
  }

  /// In C++ an assignment is itself an lvalue.
  VariableUse change(Kind kind, const Stmt *operation) const {
    if (isDiscarded(operation)) return use(kind, operation);
    if (!cast<Expr>(operation)->isGLValue()) return use(kind, operation);
    const VariableUse next = memory(operation);
    return use(next.kind == Kind::Escape ? Kind::Escape : next.onlyLooks() ? kind : Kind::Update, operation);
  }

  /// `node` is an object of a class.
  VariableUse method(const Stmt *node, const Stmt *user) const {
    if (const auto *made = dyn_cast<CXXConstructExpr>(user))
      return ofElements(use(Kind::Escape, user), isStdSpan(made->getType()) && made->getNumArgs() == 1);
    const QualType type = cast<Expr>(node)->getType();
    const Stmt *call = isa<MemberExpr>(user) ? tree.parent(user) : user;
    const std::string name = libraryName(call);
    if (isStandard(type, "complex") && !name.empty())
      return type.isConstQualified() && cast<Expr>(call)->isPRValue() ? use(Kind::Read, call)
                                                                      : change(Kind::Update, call);
    if (knownAs(type) == Known::Iterator && roleOf(call) == Role::Iterate)
      return type.isConstQualified() ? use(Kind::Read, call) : change(Kind::Update, call);
    const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(user);
    const bool isObject = isa<MemberExpr>(user) || (overloaded && overloaded->getArg(0) == node);
    if (isObject && isStdSpan(type) && type.isConstQualified()) return use(Kind::Read, call);
    if (!isObject || !(isStdVector(type) || isStdArray(type) || isUniquePointer(type))) return use(Kind::Escape, user);
    if (isOneOf(name, {"operator[]", "at", "front", "back"})) return ofElements(memory(call));
    if (isOneOf(name, {"data", "get", "begin", "end", "cbegin", "cend"})) return ofElements(pointer(call));
    if (isOneOf(name, {"size", "empty", "capacity"})) return use(Kind::Mention, call);
    if (name == "operator bool") return use(Kind::Test, call);
    const bool changes = isOneOf(name, {"fill", "resize", "assign", "reserve", "push_back", "clear"});
    return use(changes ? Kind::Update : Kind::Escape, call);
  }

  /// `node` is a pointer or an iterator into the memory.
  VariableUse pointer(const Stmt *node) const {
    const Stmt *user = userOf(node);
    if (!user) return use(Kind::Escape, node);
    if (isa<ArraySubscriptExpr>(user)) return memory(user);
    if (const auto *member = dyn_cast<MemberExpr>(user); member && member->isArrow())
      return isa<FieldDecl>(member->getMemberDecl()) ? memory(user) : use(Kind::Escape, user);
    if (const auto *unary = dyn_cast<UnaryOperator>(user)) {
      if (unary->getOpcode() == UO_Deref) return memory(user);
      if (unary->getOpcode() == UO_LNot) return use(Kind::Test, user);
    }
    if (const auto *binary = dyn_cast<BinaryOperator>(user)) {
      if (binary->isComparisonOp() || binary->isLogicalOp()) return use(Kind::Test, user);
      if (binary->isAdditiveOp()) return binary->getType()->isPointerType() ? pointer(user) : use(Kind::Test, user);
    }
    const auto *choice = dyn_cast<ConditionalOperator>(user);
    if (isCast(user, CK_PointerToBoolean) || isa<IfStmt>(user) || (choice && choice->getCond() == node))
      return use(Kind::Test, user);
    if (isa<UnaryExprOrTypeTraitExpr>(user) || isCast(user, CK_ToVoid)) return use(Kind::Mention, user);
    const std::string name = libraryName(user);
    if (isa<CXXDeleteExpr>(user) || roleOf(user) == Role::Free) return use(Kind::Release, user);
    const bool keepsNothing =
        isOneOf(name, {"memset", "memcpy", "memmove", "fill", "fill_n", "copy", "copy_n", "iota"});
    const bool isStored = isOneOf(name, {"fill", "fill_n"}) && tree.holds(cast<CallExpr>(user)->getArg(2), node);
    return use(keepsNothing && !isStored && isDiscarded(user) ? Kind::Update : Kind::Escape, user);
  }
};

} // namespace

std::optional<DirectUse> directUseBy(const Stmt *node) {
  if (const auto *load = dyn_cast<CastExpr>(node);
      load && llvm::is_contained({CK_LValueToRValue, CK_LValueToRValueBitCast}, load->getCastKind()))
    return DirectUse{Kind::Read, load->getSubExpr()};
  if (const auto *binary = dyn_cast<BinaryOperator>(node); binary && binary->isAssignmentOp())
    return DirectUse{binary->isCompoundAssignmentOp() ? Kind::Update : Kind::Write, binary->getLHS()};
  if (const auto *unary = dyn_cast<UnaryOperator>(node); unary && unary->isIncrementDecrementOp())
    return DirectUse{Kind::Update, unary->getSubExpr()};
  return std::nullopt;
}

std::vector<VariableUse> usesThroughThis(const CodeTree &method, const FieldDecl &member, int depth) {
  std::vector<VariableUse> uses;
  for (const Stmt *node : method.nodes) {
    if (isa<CXXThisExpr>(node)) uses.push_back(Follower(method, nullptr, depth).object(node, member));
    // The tree does not show the initializer that a member has in its class.
    if (const auto *hidden = dyn_cast<CXXDefaultInitExpr>(node);
        hidden && findNode(hidden->getExpr(), llvm::IsaPred<CXXThisExpr, LambdaExpr>))
      uses.push_back({Kind::Escape, nullptr, node});
  }
  return uses;
}

std::vector<VariableUse> usesOfMember(const CodeTree &tree, const VarDecl &variable, const FieldDecl &member) {
  std::vector<VariableUse> uses;
  for (const Stmt *node : tree.nodes)
    if (const auto *reference = dyn_cast<DeclRefExpr>(node); reference && reference->getDecl() == &variable)
      uses.push_back(Follower(tree, reference).object(node, member));
  return uses;
}

VariableUse useAt(const CodeTree &tree, const DeclRefExpr &reference, bool contents) {
  const QualType type = reference.getDecl()->getType();
  const bool isOwner = contents && (type->isPointerType() || isStdVector(type) || isUniquePointer(type));
  const Follower follower(tree, &reference);
  VariableUse use = isOwner ? follower.owner(&reference) : follower.memory(&reference);
  for (const Stmt *node = &reference; node && node != use.operation && !use.madeConst; node = tree.parent(node))
    if (const auto *view = dyn_cast<CastExpr>(node);
        view && view->getCastKind() == CK_NoOp && view->isGLValue() && view->getType().isConstQualified())
      use.madeConst = view;
  return use;
}

std::vector<VariableUse> usesOf(const CodeTree &tree, const VarDecl &variable, bool contents) {
  std::vector<VariableUse> uses;
  for (const Stmt *node : tree.nodes)
    if (const auto *reference = dyn_cast<DeclRefExpr>(node); reference && reference->getDecl() == &variable)
      uses.push_back(useAt(tree, *reference, contents));
  return uses;
}

} // namespace loopweave::ast
