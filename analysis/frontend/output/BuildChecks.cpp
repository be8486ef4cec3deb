#include "analysis/frontend/output/BuildChecks.h"

#include "analysis/frontend/ast/Calls.h"
#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/ast/Wrappers.h"
#include "analysis/frontend/output/MacroChecks.h"
#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/frontend/syntax/Tree.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Strings.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/CharInfo.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/SetVector.h>

using namespace clang;

namespace loopweave::output {
namespace {

using sites::SourceSpan;

/// Visits the declarations that some code depends on.
class Dependencies : public ConstDynamicRecursiveASTVisitor {
public:
  Dependencies(Sema &sema, const RegionSyntax &syntax, const std::set<const FunctionDecl *> &followed,
               SourceSpan region)
      : macros(sema, region, checks), context(sema.getASTContext()), sources(sema.getSourceManager()), syntax(syntax),
        followed(followed), region(region) {}

  std::set<std::string> checks, conditions;
  MacroChecks macros;

  void run(const std::vector<QualType> &elements) {
    macros.addText({region.begin, region.end.getLocWithOffset(-1)});
    for (const Stmt *statement : syntax.statements) TraverseStmt(statement);
    for (const FunctionDecl *function : followed) need(function);
    for (const QualType element : elements) addSize(element->getAsTagDecl());
    for (std::size_t next = 0; next < needed.size(); next++) add(*needed[next]);
    addKeepers();
  }

  bool VisitExpr(const Expr *value) override {
    const QualType type = value->getType();
    const auto *letter = dyn_cast<CharacterLiteral>(value);
    if (!type.isNull() && !(letter && isASCII(static_cast<std::int64_t>(letter->getValue()))) &&
        (type->isSpecificBuiltinType(BuiltinType::Char_S) || type->isSpecificBuiltinType(BuiltinType::Char_U)))
      checks.insert(type->isSignedIntegerType() ? "LOOPWEAVE_EXPECT((char)-1 < 0);"
                                                : "LOOPWEAVE_EXPECT((char)-1 > 0);");
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *reference) override { return need(reference->getDecl()); }
  bool VisitTypedefTypeLoc(TypedefTypeLoc type) override { return need(type.getDecl()); }
  bool VisitMemberExpr(const MemberExpr *member) override {
    // The new loops may reach it by its offset.
    if (const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl()); field && field->getAccess() != AS_public)
      need(field->getParent());
    return need(member->getMemberDecl());
  }
  bool VisitArraySubscriptExpr(const ArraySubscriptExpr *entry) override {
    std::string part;
    const Expr *table = entry;
    Expr::EvalResult value;
    for (; const auto *step = dyn_cast<ArraySubscriptExpr>(table); table = step->getBase()->IgnoreParenImpCasts()) {
      if (step->isValueDependent() || !step->getIdx()->EvaluateAsInt(value, context)) return true;
      part.insert(0, "[" + llvm::toString(value.Val.getInt(), 10) + "]");
    }
    if (const VarDecl *variable = ast::variableOf(table); variable && entry->EvaluateAsInt(value, context))
      addConstant(*variable, part, entry->getType(), value.Val);
    return true;
  }
  bool VisitUnaryExprOrTypeTraitExpr(const UnaryExprOrTypeTraitExpr *size) override {
    addSize(size->getTypeOfArgument()->getBaseElementTypeUnsafe()->getAsTagDecl());
    return true;
  }

private:
  bool need(const NamedDecl *declared) {
    if (declared && declared->getLocation().isValid() && !sources.isInSystemHeader(declared->getLocation()))
      needed.insert(declared);
    return true;
  }

  /// The functions that make, use and release the region's local data, from which its lifetime has been read.
  void addKeepers() {
    const auto isOwn = [&](const Expr *object) {
      const VarDecl *variable = object ? ast::variableOf(object) : nullptr;
      return variable && variable->hasLocalStorage() && !isa<ParmVarDecl>(variable) && needed.contains(variable);
    };
    llvm::SetVector<const FunctionDecl *> keepers;
    const auto keep = [&](const FunctionDecl *function) {
      if (const FunctionDecl *definition = function ? function->getDefinition() : nullptr;
          definition && !definition->isImplicit() && !sources.isInSystemHeader(definition->getLocation()))
        keepers.insert(definition);
    };
    for (const NamedDecl *declared : needed) {
      const auto *variable = dyn_cast<VarDecl>(declared);
      if (!variable || !variable->isLocalVarDecl() || !variable->hasInit()) continue;
      if (const auto *made = dyn_cast<CXXConstructExpr>(variable->getInit()->IgnoreImplicit()))
        keep(made->getConstructor()), keep(made->getConstructor()->getParent()->getDestructor());
    }
    ast::forEachNode(syntax.function->getBody(), [&](const Stmt *node) {
      if (const ast::CallOperands call = isa<CallExpr>(node) ? ast::splitCall(cast<Expr>(node)) : ast::CallOperands();
          call.callee && (isOwn(call.object) || ast::onlyAllocates(call.callee) || ast::onlyFrees(call.callee) ||
                          ast::pointerClearedBy(node)))
        keep(call.callee);
      return true;
    });
    for (std::size_t next = 0; next < keepers.size(); next++) {
      if (const auto span = sites::tokenSpan(context, keepers[next]->getSourceRange())) macros.addConditionals(*span);
      ast::forEachNode(keepers[next]->getBody(), [&](const Stmt *node) {
        if (const auto *call = dyn_cast<CXXMemberCallExpr>(node);
            call && isa<CXXThisExpr>(call->getImplicitObjectArgument()->IgnoreImpCasts()))
          keep(call->getMethodDecl());
        return true;
      });
    }
  }

  /// Its name at the region, if a header declares it. What the region's own file declares cannot change unseen,
  /// but for the size of an enumeration.
  std::optional<std::string> nameInHeader(const NamedDecl &declared) const {
    const SourceLocation place = sources.getExpansionLoc(declared.getLocation());
    if (!declared.getIdentifier() || declared.isTemplated() ||
        (sources.isWrittenInSameFile(place, region.begin) && !isa<EnumDecl>(declared)) ||
        !sources.isBeforeInTranslationUnit(place, region.begin) ||
        isa<VarTemplateSpecializationDecl, ClassTemplateSpecializationDecl>(declared))
      return std::nullopt;
    std::string name = declared.getNameAsString();
    if (!context.getLangOpts().CPlusPlus)
      return declared.getParentFunctionOrMethod() || isHiddenInC(declared) ? std::nullopt : std::optional(name);
    for (const Decl *inner = &declared; !isa<TranslationUnitDecl>(inner);) {
      if (inner->getAccess() == AS_private || inner->getAccess() == AS_protected) return std::nullopt;
      inner = cast<Decl>(inner->getDeclContext());
      const auto *scope = dyn_cast<NamedDecl>(inner);
      if (isa<FunctionDecl, ClassTemplateSpecializationDecl>(inner) ||
          (isa<RecordDecl>(inner) && !scope->getIdentifier()))
        return std::nullopt;
      if (scope && scope->getIdentifier() && !cast<DeclContext>(inner)->isTransparentContext())
        name.insert(0, scope->getNameAsString() + "::");
    }
    return "::" + name;
  }

  bool isHiddenInC(const NamedDecl &declared) const {
    return llvm::any_of(syntax.function->decls(), [&](const Decl *local) {
      return isa<NamedDecl>(local) && cast<NamedDecl>(local)->getDeclName() == declared.getDeclName();
    });
  }

  void addSize(const TagDecl *type) {
    if (!type || !type->getDefinition() || type->isDependentType() || sources.isInSystemHeader(type->getLocation()))
      return;
    need(type->getDefinition());
    if (const auto name = nameInHeader(*type))
      checks.insert("LOOPWEAVE_EXPECT(sizeof(" + type->getKindName().str() + " " + *name + ") == " +
                    std::to_string(context.getTypeSizeInChars(context.getCanonicalTagType(type)).getQuantity()) + ");");
  }

  void addLayout(const RecordDecl &record) {
    std::vector<SourceSpan> methods;
    for (const Decl *member : record.decls()) {
      if (const auto *field = dyn_cast<FieldDecl>(member)) {
        need(field);
        need(field->getType()->getBaseElementTypeUnsafe()->getAsRecordDecl());
      } else if (member->getAsFunction() && member->getSourceRange().isValid()) {
        if (const auto span = sites::tokenSpan(context, member->getSourceRange())) methods.push_back(*span);
      }
    }
    if (const auto *derived = dyn_cast<CXXRecordDecl>(&record); derived && derived->hasDefinition())
      for (const CXXBaseSpecifier &base : derived->bases()) need(base.getType()->getAsRecordDecl());
    if (const auto span = sites::tokenSpan(context, record.getSourceRange())) macros.addConditionals(*span, methods);
  }

  /// The tests that a number, or each number in a table or struct, is what it is now. Only vectors that are written out
  /// have the value of a real, and none from a table.
  void testValue(const std::string &name, QualType type, const APValue &value, std::vector<std::string> &tests) const {
    if (value.isInt() && value.getInt().isRepresentableByInt64() && value.getInt() != INT64_MIN) {
      tests.push_back("(long long)" + name + " == " + llvm::toString(value.getInt(), 10));
    } else if (value.isFloat() && syntax.mayVectorize() && value.getFloat().isFinite() && !name.ends_with(']') &&
               context.getTypeSize(type) <= 64) {
      llvm::SmallString<32> digits;
      llvm::APFloat(value.getFloat().convertToDouble()).toString(digits, 0, 0);
      tests.push_back("(double)" + name + " == " + digits.str().str());
    } else if (value.isArray() && value.getArraySize() <= limits::LongestTable) {
      for (unsigned index = 0; index < value.getArraySize(); index++)
        testValue(name + "[" + std::to_string(index) + "]", context.getAsArrayType(type)->getElementType(),
                  index < value.getArrayInitializedElts() ? value.getArrayInitializedElt(index)
                                                          : value.getArrayFiller(),
                  tests);
    } else if (value.isStruct()) {
      for (const FieldDecl *field : type->getAsRecordDecl()->fields())
        if (field->getIdentifier() && !field->isMutable() &&
            (field->getAccess() == AS_public || field->getAccess() == AS_none))
          testValue(name + "." + field->getNameAsString(), field->getType(),
                    value.getStructField(field->getFieldIndex()), tests);
    }
  }

  /// One that is no constant expression is tested in the guard, where compilers fold the test.
  void addConstant(const ValueDecl &declared, const std::string &part, QualType type, const APValue &value) {
    std::vector<std::string> tests;
    if (const auto name = nameInHeader(declared)) testValue(*name + part, type, value, tests);
    if (tests.empty()) return;
    const auto *variable = dyn_cast<VarDecl>(&declared);
    if (!variable || (context.getLangOpts().CPlusPlus && variable->isUsableInConstantExpressions(context)))
      checks.insert("LOOPWEAVE_EXPECT(" + join(tests, " && ") + ");");
    else
      conditions.insert(join(tests, " && "));
  }

  void addVariable(const VarDecl &variable) {
    const Expr *first = variable.getAnyInitializer();
    if (Expr::EvalResult value; first && !first->isValueDependent() && variable.getType().isConstQualified() &&
                                !variable.getType().isVolatileQualified() && nameInHeader(variable) &&
                                first->EvaluateAsConstantExpr(value, context))
      addConstant(variable, "", variable.getType(), value.Val);
  }

  void add(const NamedDecl &declared) {
    if (const auto *record = dyn_cast<RecordDecl>(&declared)) return addLayout(*record);
    if (const auto *function = dyn_cast<FunctionDecl>(&declared)) {
      // An attribute vouches for any body.
      const FunctionDecl *definition = function->getDefinition();
      if (!definition || function->hasAttr<ConstAttr>() || function->hasAttr<PureAttr>() ||
          !(followed.contains(definition) || definition->isConstexpr()))
        return;
      macros.addText(definition->getSourceRange());
      macros.addOverloads(*definition);
      TraverseDecl(definition);
      return;
    }
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(&declared)) {
      addConstant(*enumerator, "", enumerator->getType(), APValue(enumerator->getInitVal()));
      need(cast<EnumDecl>(enumerator->getDeclContext()));
    } else if (const auto *variable = dyn_cast<VarDecl>(&declared)) {
      addVariable(*variable);
    } else if (const auto *alias = dyn_cast<TypedefNameDecl>(&declared)) {
      const QualType type = alias->getUnderlyingType().getCanonicalType();
      if (const auto name = type->isBuiltinType() && type->isArithmeticType() ? nameInHeader(declared) : std::nullopt)
        checks.insert("LOOPWEAVE_EXPECT_TYPE(" + *name + ", " + type.getAsString(context.getPrintingPolicy()) + ");");
    }
    macros.addText(declared.getSourceRange());
    TraverseDecl(&declared);
  }

  const ASTContext &context;
  const SourceManager &sources;
  const RegionSyntax &syntax;
  const std::set<const FunctionDecl *> &followed;
  const SourceSpan region;
  llvm::SetVector<const NamedDecl *> needed;
};

} // namespace

BuildChecks buildChecksFor(Sema &sema, const RegionSyntax &syntax, const std::set<const FunctionDecl *> &followed,
                           const std::vector<QualType> &elements) {
  const ASTContext &context = sema.getASTContext();
  const SourceSpan region = {sites::statementSpan(context, syntax.statements.front()).value().begin,
                             sites::statementSpan(context, syntax.statements.back()).value().end};
  Dependencies dependencies(sema, syntax, followed, region);
  dependencies.run(elements);
  return {dependencies.checks, dependencies.macros.compilerTests, dependencies.conditions};
}

} // namespace loopweave::output
