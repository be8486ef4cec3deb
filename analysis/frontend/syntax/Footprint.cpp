#include "analysis/frontend/syntax/Footprint.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/ast/Uses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>

#include <map>

using namespace clang;

namespace loopweave::sites {
namespace {

constexpr int CallDepth = 12;
constexpr int Steps = 1000000; ///< For one statement. Past it, the statement is opaque.

bool isLibrary(const FunctionDecl &function) {
  return function.getBuiltinID() != 0 ||
         function.getASTContext().getSourceManager().isInSystemHeader(function.getLocation());
}

/// Whether a value of this type leads to memory that it does not own.
bool isView(QualType type, const ASTContext &context) {
  return type->isPointerType() || type->isReferenceType() ||
         (type->isRecordType() && !type->isDependentType() && type.isTriviallyCopyableType(context));
}

bool isAccessor(const FunctionDecl *function) {
  return llvm::is_contained(
             {Role::Subscript, Role::At, Role::Start, Role::End, Role::Back, Role::Size, Role::IsEmpty, Role::IsSet},
             roleOf(function)) ||
         (roleOf(function) == Role::Iterate &&
          llvm::is_contained({OO_Subscript, OO_Star, OO_Arrow}, function->getOverloadedOperator()));
}

bool hasUsersDestructor(QualType type) {
  while (!type->isDependentType() && (isArray(type) || ownsPlainly(type))) type = elementOf(type);
  return type.isDestructedType() && !isStandard(type, "basic_string") && !isStandard(type, "allocator");
}

/// C lets one member of a union be read after another has been written.
bool isInUnion(const Expr *lvalue) {
  lvalue = lvalue->IgnoreParenImpCasts();
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(lvalue)) return isInUnion(element->getBase());
  const auto *member = dyn_cast<MemberExpr>(lvalue);
  const auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
  return field && (field->getParent()->isUnion() || (!member->isArrow() && isInUnion(member->getBase())));
}

/// Visits one function's worth of code.
class Visitor {
public:
  Visitor(Footprint &footprint, int &steps, bool entersLibrary = false)
      : footprint(footprint), steps(steps), entersLibrary(entersLibrary) {}

  void visit(const Stmt *node) {
    if (--steps < 0) footprint.opaque = true;
    const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(node);
    if (steps < 0 || (size && !size->getTypeOfArgument()->isVariableArrayType())) return;
    note(node);
    for (const Expr *hidden : hiddenChildrenOf(node)) visit(hidden);
    if (const auto *lambda = dyn_cast<LambdaExpr>(node)) {
      for (const Expr *capture : lambda->capture_inits())
        if (capture) visit(capture);
      return;
    }
    const auto *loop = dyn_cast<ForStmt>(node);
    const bool takesBreak = isLoop(node) || isa<SwitchStmt>(node);
    breakable += int(takesBreak);
    for (const Stmt *child : childrenOf(node)) {
      const std::size_t before = footprint.writes.size();
      visit(child);
      if (!loop || child != loop->getInc()) continue;
      for (const MemoryUse &write : ArrayRef(footprint.writes).drop_front(before))
        footprint.counters.insert(write.variable);
    }
    breakable -= int(takesBreak);
  }

  void read(const Expr *lvalue) { touch(footprint.reads, lvalue); }

private:
  Footprint &footprint;
  int &steps;
  const bool entersLibrary; ///< Those of its functions that are not in the table.
  int depth = 0;
  std::vector<const FunctionDecl *> entered; ///< A call of one of them again is not followed.
  int breakable = 0;
  bool isInBlock = false; ///< What is declared from here on also ends here.
  std::vector<Path> self = {{}};
  std::map<const ValueDecl *, std::vector<Path>> parameters;

  void note(const Stmt *node) {
    isInBlock |= isa<CompoundStmt>(node);
    if (isa<ForStmt, CXXForRangeStmt>(node)) footprint.hasLoop = true;
    if (isa<AsmStmt, AtomicExpr, CXXDeleteExpr, VAArgExpr, CoroutineSuspendExpr, CXXInheritedCtorInitExpr>(node))
      footprint.opaque = footprint.stores = true;
    if (const auto *made = dyn_cast<CXXBindTemporaryExpr>(node))
      footprint.destroys |= hasUsersDestructor(made->getType());
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(node))
      footprint.synchronizes |=
          !isa<OMPSimdDirective>(directive) && !isOpenMPParallelDirective(directive->getDirectiveKind());
    if (isa<CXXThrowExpr>(node) || (depth == 0 && isa<ReturnStmt, GotoStmt, IndirectGotoStmt>(node)) ||
        (breakable == 0 && isa<BreakStmt, ContinueStmt>(node)))
      footprint.leaves = true;

    if (const auto *statement = dyn_cast<DeclStmt>(node)) {
      for (const Decl *declared : statement->decls()) {
        if (const auto *named = dyn_cast<NamedDecl>(declared)) footprint.declared.insert(named);
        if (const auto *variable = dyn_cast<VarDecl>(declared); variable && isInBlock)
          footprint.destroys |= variable->hasAttr<CleanupAttr>() || hasUsersDestructor(variable->getType());
      }
    } else if (const auto *reference = dyn_cast<DeclRefExpr>(node); reference && depth == 0) {
      footprint.referenced.insert(reference->getDecl());
    } else if (const auto *member = dyn_cast<MemberExpr>(node); member && depth == 0 && member->isImplicitAccess()) {
      footprint.referenced.insert(member->getMemberDecl());
    } else if (const std::optional<DirectUse> direct = directUseBy(node)) {
      if (direct->kind != VariableUse::Kind::Write) touch(footprint.reads, direct->lvalue);
      if (direct->kind != VariableUse::Kind::Read) touch(footprint.writes, direct->lvalue);
    } else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(node)) {
      visit(argument->getExpr());
    } else if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(node)) {
      visit(initializer->getExpr());
    } else if (isa<CallExpr, CXXConstructExpr>(node)) {
      noteCall(llvm::cast<Expr>(node));
    }
  }

  void touch(std::vector<MemoryUse> &touches, const Expr *lvalue) {
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(lvalue)) lvalue = argument->getExpr();
    if (lvalue->IgnoreImplicit()->isPRValue()) return;
    const QualType type = lvalue->getType();
    if (type.isNull() || type.isVolatileQualified() || type->isAtomicType()) footprint.opaque = footprint.stores = true;
    const VarDecl *variable = variableHolding(lvalue);
    if (!type.isNull()) touches.push_back({pathsOf(lvalue), type, variable, isInUnion(lvalue)});
    const bool isOwn = variable && variable->hasLocalStorage() && footprint.declared.contains(variable);
    footprint.stores |= &touches == &footprint.writes && !isOwn;
  }

  void update(const Expr *lvalue) {
    touch(footprint.reads, lvalue);
    touch(footprint.writes, lvalue);
  }

  /// The definition to follow, if that is what surely runs.
  const FunctionDecl *definitionOf(const CallOperands &call) const {
    const FunctionDecl *callee = call.callee, *defined = nullptr;
    if (!callee || callee->isTrivial() || !callee->hasBody(defined) ||
        (isLibrary(*callee) && (!entersLibrary || libraryFunction(callee))))
      return nullptr;
    const auto *method = dyn_cast<CXXMethodDecl>(callee);
    return (method && method->isVirtual()) || llvm::is_contained(entered, defined) ? nullptr : defined;
  }

  /// A visitor for the body of a callee.
  Visitor entering(const CallOperands &call, const FunctionDecl &definition) {
    Visitor inner(footprint, steps, entersLibrary);
    inner.depth = depth + 1;
    inner.entered = entered;
    inner.entered.push_back(&definition);
    if (isLambdaCall(definition)) {
      inner.parameters = parameters;
      inner.self = self;
    } else {
      inner.self = call.object ? pathsOf(call.object) : std::vector<Path>{};
    }
    for (const auto &[parameter, argument] : llvm::zip(definition.parameters(), call.arguments)) {
      footprint.declared.insert(parameter);
      inner.parameters[parameter] =
          isView(parameter->getType(), definition.getASTContext()) ? pathsOf(argument) : std::vector<Path>{};
    }
    return inner;
  }

  static bool isLambdaCall(const FunctionDecl &function) {
    const auto *method = dyn_cast<CXXMethodDecl>(&function);
    return method && method->getParent()->isLambda();
  }

  void noteCall(const Expr *expression) {
    const CallOperands call = splitCall(expression);
    const FunctionDecl *definition = definitionOf(call);
    const bool hadStored = footprint.stores;
    if (definition && depth < CallDepth)
      followCall(call, definition);
    else
      noteUnseenCall(expression, call);
    if (call.callee &&
        (call.callee->hasAttr<ConstAttr>() || call.callee->hasAttr<PureAttr>() || onlyReads(*call.callee)))
      footprint.stores = hadStored;
  }

  void followCall(const CallOperands &call, const FunctionDecl *definition) {
    Visitor inner = entering(call, *definition);
    const bool hadLoop = std::exchange(footprint.hasLoop, false);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer *initializer : constructor->inits()) inner.visit(initializer->getInit());
    inner.visit(definition->getBody());
    if (footprint.hasLoop && depth == 0) footprint.stageFunctions.push_back(definition);
    footprint.hasLoop |= hadLoop;
  }

  /// Whether a callee touches nothing but its operands, and keeps the size of each container.
  static bool isContained(const CallOperands &call) {
    const FunctionDecl &callee = *call.callee;
    const ASTContext &context = callee.getASTContext();
    if (callee.isTrivial() || callee.hasAttr<ConstAttr>()) return true;
    const Role role = roleOf(&callee);
    if (isPureMath(callee) ||
        llvm::is_contained({Role::Allocate, Role::MakeUnique, Role::Assertion, Role::Iterate}, role))
      return true;
    const bool isStandards = callee.getEnclosingNamespaceContext()->isStdNamespace() && isLibrary(callee);
    if (role == Role::None && !(isStandards && (callee.isConstexpr() || isa<CXXConstructorDecl>(callee)))) return false;
    if (!callee.isInlined() && !callee.isTemplateInstantiation()) return false;
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&callee)) {
      const QualType built = constructor->getFunctionObjectParameterType();
      if (built.isTriviallyCopyableType(context) || role == Role::MakeFromOwned ||
          (isUniquePointer(built) && constructor->isMoveConstructor()))
        return true;
      if (!isStdVector(built) && !isStandard(built, "allocator")) return false;
    }
    const auto isPlain = [&](const Expr *operand) {
      const QualType type = operand->getType();
      return type->isArithmeticType() || isStandard(type, "complex") || isStandard(type, "allocator") ||
             isStandard(type, "initializer_list") || (isStdVector(type) && type.isConstQualified());
    };
    return llvm::all_of(call.arguments, isPlain) &&
           (call.object ? isPlain(call.object) || isAccessor(call.callee)
                        : !call.arguments.empty() || callee.isConstexpr() || isa<CXXConstructorDecl>(callee));
  }

  void noteUnseenCall(const Expr *expression, const CallOperands &call) {
    if (call.callee && call.callee->isNoReturn() && roleOf(call.callee) != Role::Assertion) footprint.leaves = true;
    footprint.asserts |= roleOf(call.callee) == Role::Assertion;
    footprint.checksRange |= roleOf(call.callee) == Role::At;
    const bool contained = call.callee && isContained(call);
    if (!contained) footprint.opaque = footprint.stores = true;
    const auto pass = [&](const Expr *operand) {
      const QualType type = operand->getType();
      if (operand->isGLValue())
        type.isConstQualified() || operand->isXValue() ? touch(footprint.reads, operand) : update(operand);
      // Text may be read for its length.
      if (!type->isPointerType() || (contained && !type->getPointeeType()->isAnyCharacterType())) return;
      footprint.reads.push_back({pathsOf(operand), type->getPointeeType()});
      if (!contained && !type->getPointeeType().isConstQualified()) footprint.writes.push_back(footprint.reads.back());
    };
    if (call.object && contained && isAccessor(call.callee)) {
      // It touches no element, though a view or an iterator has to be read.
      const QualType type = call.object->getType();
      if (isStdVector(type))
        footprint.usesContainer = true;
      else if (!isStdArray(type))
        footprint.reads.push_back({{}, call.callee->getASTContext().VoidPtrTy, variableHolding(call.object)});
    } else if (call.object) {
      pass(call.object);
    } else if (isa<CXXConstructExpr>(expression) && isStdSpan(expression->getType()) && call.arguments.size() == 1 &&
               isStdVector(call.arguments[0]->getType())) {
      footprint.usesContainer = true;
      return;
    }
    llvm::for_each(call.arguments, pass);
  }

  std::vector<Path> pathsOfVariable(const ValueDecl *declared) {
    if (const auto bound = parameters.find(declared); bound != parameters.end()) return bound->second;
    const auto *variable = dyn_cast<VarDecl>(declared);
    // The initializer may mention the variable itself.
    parameters[declared] = {{declared}};
    if (variable && variable->isLocalVarDecl() && variable->hasInit() &&
        isView(variable->getType(), variable->getASTContext())) {
      const std::vector<Path> targets = pathsOf(variable->getInit());
      llvm::append_range(parameters[declared], targets);
    }
    return parameters[declared];
  }

  std::vector<Path> pathsOf(const Expr *expression) {
    if (--steps < 0) return {};
    expression = expression->IgnoreParenCasts();
    if (const auto *reference = dyn_cast<DeclRefExpr>(expression))
      return isa<FunctionDecl>(reference->getDecl()) ? std::vector<Path>{} : pathsOfVariable(reference->getDecl());
    if (isa<CXXThisExpr>(expression)) return self;
    if (const auto *member = dyn_cast<MemberExpr>(expression)) {
      std::vector<Path> paths = pathsOf(member->getBase());
      if (!isa<CXXMethodDecl>(member->getMemberDecl()))
        for (Path &path : paths) path.push_back(member->getMemberDecl());
      return paths;
    }
    std::vector<Path> paths;
    if (isa<CallExpr>(expression)) {
      const CallOperands call = splitCall(expression);
      if (const FunctionDecl *definition = definitionOf(call); definition && depth < CallDepth) {
        Visitor inner = entering(call, *definition);
        for (const Stmt *statement : childrenOf(definition->getBody()))
          if (const auto *exit = dyn_cast<ReturnStmt>(statement); exit && exit->getRetValue())
            paths = inner.pathsOf(exit->getRetValue());
        return paths;
      }
      if (call.object) return pathsOf(call.object);
    }
    for (const Stmt *child : childrenOf(expression)) {
      const auto *operand = dyn_cast<Expr>(child);
      if (operand && !operand->getType().isNull() && (operand->isGLValue() || !operand->getType()->isArithmeticType()))
        llvm::append_range(paths, pathsOf(operand));
    }
    llvm::sort(paths);
    paths.erase(llvm::unique(paths), paths.end());
    return paths;
  }
};

bool overlap(const Path &one, const Path &other) {
  return llvm::all_of(llvm::zip(one, other), [](const auto &pair) { return std::get<0>(pair) == std::get<1>(pair); });
}

/// The paths that lead to data from outside the statements.
std::set<Path> outerPaths(const Footprint &footprint, const std::vector<MemoryUse> &touches) {
  std::set<Path> paths;
  for (const MemoryUse &touch : touches) {
    if (touch.type->isPointerType() || (touch.variable && footprint.counters.contains(touch.variable))) continue;
    if (touch.variable && footprint.declared.contains(touch.variable)) continue;
    for (const Path &path : touch.paths)
      if (!path.empty() && !footprint.declared.contains(path.front())) paths.insert(path);
  }
  return paths;
}

} // namespace

const VarDecl *variableHolding(const Expr *lvalue) {
  lvalue = lvalue->IgnoreParenImpCasts();
  if (const auto *reference = dyn_cast<DeclRefExpr>(lvalue)) {
    const auto *variable = dyn_cast<VarDecl>(reference->getDecl());
    return variable && !variable->getType()->isReferenceType() ? variable->getCanonicalDecl() : nullptr;
  }
  if (const auto *member = dyn_cast<MemberExpr>(lvalue)) {
    const ValueDecl *field = member->getMemberDecl();
    const bool inside = isa<FieldDecl>(field) && !member->isArrow() && !field->getType()->isReferenceType();
    return inside ? variableHolding(member->getBase()) : nullptr;
  }
  const Expr *base = nullptr;
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue)) base = subscript->getBase();
  if (libraryName(lvalue) == "operator[]") base = splitCall(lvalue).object;
  if (!base) return nullptr;
  const QualType type = base->IgnoreParenImpCasts()->getType();
  return type->isArrayType() || isStdVector(type) || isStdArray(type) ? variableHolding(base) : nullptr;
}

bool isAttributed(const Tree &tree, const DeclRefExpr *reference) {
  const Expr *whole = reference;
  while (isa<Expr>(tree.parent(whole)) && variableHolding(cast<Expr>(tree.parent(whole))) == reference->getDecl())
    whole = cast<Expr>(tree.parent(whole));
  if (whole->isPRValue()) return !whole->IgnoreParenImpCasts()->getType()->isArrayType();
  return directUseBy(tree.parent(whole)).has_value();
}

bool mayStore(const Stmt *code) {
  Footprint footprint;
  int steps = Steps;
  Visitor(footprint, steps, true).visit(code);
  return footprint.stores || steps < 0;
}

void Footprint::add(const Stmt *statement) {
  int steps = Steps;
  Visitor(*this, steps).visit(statement);
}

void Footprint::addValue(const Expr *expression) {
  add(expression);
  int steps = Steps;
  if (expression->isGLValue()) Visitor(*this, steps).read(expression);
}

bool Footprint::feeds(const Footprint &reader) const {
  const std::set<Path> needed = outerPaths(reader, reader.reads);
  return llvm::any_of(outerPaths(*this, writes), [&](const Path &written) {
    return llvm::any_of(needed, [&](const Path &read) { return overlap(written, read); });
  });
}

bool Footprint::answersTo(StringRef name) const {
  if (!hasLoop) return false;
  SmallVector<StringRef> parts;
  llvm::SplitString(name, parts, ".->");
  if (parts.front() == "this") parts.erase(parts.begin());
  const auto isCalled = [](const NamedDecl *declared, StringRef part) {
    return declared->getIdentifier() && declared->getName() == part;
  };
  const auto isFunction = [&](const FunctionDecl *function) { return isCalled(function, name); };
  const auto isLambda = [&](const NamedDecl *used) {
    const auto *variable = dyn_cast<VarDecl>(used);
    return variable && isCalled(used, name) && llvm::any_of(stageFunctions, [&](const FunctionDecl *function) {
             return function->getParent() == variable->getType()->getAsCXXRecordDecl();
           });
  };
  return llvm::any_of(stageFunctions, isFunction) || llvm::any_of(referenced, isLambda) ||
         llvm::any_of(outerPaths(*this, writes),
                      [&](const Path &path) { return !std::ranges::search(path, parts, isCalled).empty(); });
}

} // namespace loopweave::sites
