#include "analysis/frontend/walk/statements/StatementTraits.h"

#include "analysis/frontend/walk/text/Syntax.h"

using namespace clang;

namespace loopweave::walk {
namespace {

/// Variables whose values a compiler knows once it has inlined the calls and unrolled the loops.
using Fixed = std::set<const VarDecl *>;

/// The variable that an element or a member is reached from, if there is just one.
const VarDecl *rootOf(const Expr *expression) {
  expression = expression->IgnoreParenImpCasts();
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression)) return rootOf(element->getBase());
  if (const auto *member = dyn_cast<MemberExpr>(expression)) return rootOf(member->getBase());
  const auto *call = dyn_cast<CXXOperatorCallExpr>(expression);
  return call && call->getOperator() == OO_Subscript ? rootOf(call->getArg(0)) : variableOf(expression);
}

class TraitFinder {
public:
  TraitFinder(ASTContext &context, Draft &draft) : context(context), draft(draft) {}

  void run(const std::set<const VarDecl *> &movable, bool offloaded) {
    std::vector<const Stmt *> roots = draft.code;
    for (const std::optional<Declarator> &declarator : {draft.declarator, draft.element})
      if (declarator) roots.push_back(declarator->initializer);
    if (offloaded && draft.declarator && draft.declarator->variable) addVariable(*draft.declarator->variable);
    const auto isRepeated = [&](const VarDecl *variable) {
      return llvm::any_of(draft.statement.code.bindings,
                          [&](const Binding &binding) { return binding.name == variable->getNameAsString(); });
    };
    for (std::size_t next = 0; next < roots.size(); next++)
      for (const VarDecl *variable : variablesIn(roots[next]))
        if (!own.contains(variable) && (movable.contains(variable) || isRepeated(variable))) {
          addVariable(*variable);
          roots.push_back(variable->getInit());
        }
    for (const Stmt *root : roots) visit(root, {});
    draft.statement.needsStack = offloaded
                                     ? hasArray || hasRecord || takesAddress
                                     : subscriptVaries && (hasArray || (hasRecord && pointsAtMember) || viewsBytes);
  }

private:
  bool isFixed(const Expr *value, const Fixed &fixed) const {
    if (!value || value->isValueDependent()) return false;
    return value->isEvaluatable(context) || !findNode(value, [&](const Stmt *node) {
             if (isa<DeclRefExpr>(node))
               return !fixed.contains(variableOf(node)) && !cast<Expr>(node)->isEvaluatable(context);
             return isa<CXXThisExpr, CallExpr>(node);
           });
  }

  void addObject(QualType type) {
    hasArray |= holdsArray(type);
    hasRecord |= type->isRecordType();
  }

  void addVariable(const VarDecl &variable) {
    const Expr *start = variable.getInit();
    const bool isTable = context.getBaseElementType(variable.getType()).isConstQualified() && start &&
                         !start->isValueDependent() && start->isConstantInitializer(context, false);
    if (own.insert(&variable).second && variable.hasLocalStorage() && !isTable) addObject(variable.getType());
  }

  bool isOutside(const Expr *base) const {
    const VarDecl *root = rootOf(base);
    return root && !own.contains(root);
  }

  void enter(const FunctionDecl *callee, llvm::ArrayRef<const Expr *> arguments, const Fixed &outer) {
    const FunctionDecl *definition = nullptr;
    const Stmt *body = callee ? callee->getBody(definition) : nullptr;
    if (!body) return;
    Fixed fixed;
    // An operator's object comes first, and is no parameter.
    for (const auto &[parameter, argument] :
         llvm::zip(llvm::reverse(definition->parameters()), llvm::reverse(arguments))) {
      addVariable(*parameter);
      if (parameter->getType()->isIntegerType() && isFixed(argument, outer) && !modifiedIn(body).contains(parameter))
        fixed.insert(parameter);
    }
    if (!entered.emplace(definition, fixed).second) return;
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer *member : constructor->inits()) visit(member->getInit(), fixed);
    visit(body, fixed);
  }

  void visitLoop(const ForStmt &loop, Fixed fixed) {
    visit(loop.getInit(), fixed);
    if (const VarDecl *counter = counterOf(&loop); counter && isFixed(counter->getInit(), fixed)) {
      fixed.insert(counter);
      if (!isFixed(loop.getCond(), fixed) || !isFixed(loop.getInc(), fixed) ||
          modifiedIn(loop.getBody()).contains(counter))
        fixed.erase(counter);
    }
    for (const Stmt *part : std::initializer_list<const Stmt *>{loop.getCond(), loop.getInc(), loop.getBody()})
      visit(part, fixed);
  }

  void noteObjects(const Stmt *node) {
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration)) addVariable(*variable);
    if (isa<MaterializeTemporaryExpr, CompoundLiteralExpr>(node)) addObject(cast<Expr>(node)->getType());
    if (const auto *address = dyn_cast<UnaryOperator>(node); address && address->getOpcode() == UO_AddrOf)
      pointsAtMember |= isa<MemberExpr>(address->getSubExpr()->IgnoreParens());
    const auto *conversion = dyn_cast<ExplicitCastExpr>(node);
    if (!conversion || !llvm::is_contained({CK_BitCast, CK_LValueBitCast}, conversion->getCastKind())) return;
    pointsAtMember = true;
    viewsBytes |= llvm::any_of(variablesIn(conversion),
                               [&](const VarDecl *each) {
                                 return each->hasLocalStorage() && each->getType()->isArithmeticType();
                               }) &&
                  findNode(conversion, [](const Stmt *each) {
                    return isa<UnaryOperator>(each) && cast<UnaryOperator>(each)->getOpcode() == UO_AddrOf;
                  });
  }

  void noteAddresses(const Stmt *node) {
    const auto note = [&](const Expr *value) {
      if (!value || !value->isGLValue() || !value->getType()->isScalarType()) return;
      value = value->IgnoreParenImpCasts();
      takesAddress |= !isa<ArraySubscriptExpr, CXXOperatorCallExpr>(value);
    };
    takesAddress |= isa<MaterializeTemporaryExpr>(node);
    if (const auto *address = dyn_cast<UnaryOperator>(node); address && address->getOpcode() == UO_AddrOf)
      note(address->getSubExpr());
    if (const auto *call = dyn_cast<CallExpr>(node)) llvm::for_each(call->arguments(), note);
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration)) note(variable->getInit());
  }

  void noteSubscripts(const Stmt *node, const Fixed &fixed) {
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(node))
      subscriptVaries |= !isOutside(element->getBase()) && !isFixed(element->getIdx(), fixed);
    if (const auto *sum = dyn_cast<BinaryOperator>(node);
        sum && sum->getType()->isPointerType() && (sum->isAdditiveOp() || sum->isCompoundAssignmentOp()))
      subscriptVaries |= !isOutside(sum->getLHS()) && !isFixed(sum->getRHS(), fixed);
  }

  void visit(const Stmt *root, const Fixed &fixed) {
    forEachNode(root, [&](const Stmt *node) {
      if (isa<CallExpr>(node) && draft.names.contains(node)) return false; // It has run as a stage.
      const auto *repeat = dyn_cast<DoStmt>(node);
      draft.statement.hasOwnLoop |=
          isForLoop(node) || isa<WhileStmt>(node) || (repeat && !isFixed(repeat->getCond(), {}));
      noteObjects(node);
      noteAddresses(node);
      noteSubscripts(node, fixed);
      if (const auto *loop = dyn_cast<ForStmt>(node)) return visitLoop(*loop, fixed), false;
      if (const auto *made = dyn_cast<CXXConstructExpr>(node))
        enter(made->getConstructor(), {made->getArgs(), made->getNumArgs()}, fixed);
      if (const auto *call = dyn_cast<CallExpr>(node);
          call && !(isOutside(call) && knownAs(call->getArg(0)->getType()) != Known::None))
        enter(call->getDirectCallee(), {call->getArgs(), call->getNumArgs()}, fixed);
      return true;
    });
  }

  ASTContext &context;
  Draft &draft;
  std::set<const VarDecl *> own;
  std::set<std::pair<const FunctionDecl *, Fixed>> entered;
  bool hasArray = false, hasRecord = false, takesAddress = false;
  bool pointsAtMember = false; ///< As `(&x)[i]` does, which makes an array of a record.
  bool viewsBytes = false;     ///< As `(char *)&x` does, which makes one of a number.
  bool subscriptVaries = false;
};

} // namespace

void findStatementTraits(Memory &memory, std::vector<Draft> &drafts, bool offloaded) {
  // The model has no axes for these, and a schedule may give each iteration its own.
  std::set<const VarDecl *> movable;
  for (const Draft &draft : drafts)
    for (const Touch &touch : draft.touches)
      if (const VarDecl *variable = memory[touch.place.object].declaration;
          touch.isWrite && variable && holdsArray(variable->getType()) &&
          (!touch.anchor || !isArray(variable->getType())))
        movable.insert(variable);
  for (Draft &draft : drafts) TraitFinder(memory.context, draft).run(movable, offloaded);
}

} // namespace loopweave::walk
