#include "analysis/frontend/site/Selector.h"

#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/model/Strings.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>
#include <clang/Basic/SourceManager.h>

#include <map>
#include <set>

using namespace clang;

namespace loopweave::sites {
namespace {

/// For each template parameter, the test that it has its argument. Empty where the argument cannot be written.
using Tests = std::map<std::string, std::string>;

class Describer {
public:
  Describer(const ASTContext &context, SourceLocation site) : context(context), site(site) {}

  std::map<std::string, std::int64_t> sizes; ///< Of the classes that cannot be written.

  Tests describe(const FunctionDecl &function) {
    for (const DeclContext *scope = &function; scope;) {
      const auto *enclosing = dyn_cast<FunctionDecl>(scope);
      if (enclosing) addFunction(*enclosing);
      if (const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(scope)) addClass(*record);
      scope = enclosing && enclosing->getFriendObjectKind() ? scope->getLexicalParent() : scope->getParent();
    }
    return std::move(tests);
  }

private:
  const ASTContext &context;
  SourceLocation site;
  Tests tests;
  /// A member defined outside its class names the class's parameters anew. Outermost first.
  std::vector<const TemplateParameterList *> renamed;

  bool isVisible(const Decl *declared) const {
    const auto *named = dyn_cast<NamedDecl>(declared);
    return named && named->getIdentifier() && !declared->getParentFunctionOrMethod() &&
           declared->getAccess() != AS_private && declared->getAccess() != AS_protected &&
           context.getSourceManager().isBeforeInTranslationUnit(declared->getCanonicalDecl()->getLocation(), site);
  }

  bool canWrite(const TemplateArgument &argument) const {
    if (argument.getKind() == TemplateArgument::Type) return canWrite(argument.getAsType());
    if (argument.getKind() == TemplateArgument::Integral) return canWrite(argument.getIntegralType());
    return argument.getKind() == TemplateArgument::Pack &&
           llvm::all_of(argument.pack_elements(), [&](const TemplateArgument &each) { return canWrite(each); });
  }

  bool canWrite(const TagDecl &tag) const {
    if (const auto *outer = dyn_cast<TagDecl>(tag.getDeclContext()); outer && !canWrite(*outer)) return false;
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(&tag);
    if (!instance) return isVisible(&tag);
    return isVisible(instance->getSpecializedTemplate()) &&
           llvm::all_of(instance->getTemplateArgs().asArray(),
                        [&](const TemplateArgument &argument) { return canWrite(argument); });
  }

  bool canWrite(QualType type) const {
    type = type.getCanonicalType();
    if (type->isPointerType() || type->isReferenceType()) return canWrite(type->getPointeeType());
    if (const ArrayType *array = context.getAsConstantArrayType(type)) return canWrite(array->getElementType());
    if (const auto *function = type->getAs<FunctionProtoType>())
      return canWrite(function->getReturnType()) &&
             llvm::all_of(function->param_types(), [&](QualType each) { return canWrite(each); });
    if (const TagDecl *tag = type->getAsTagDecl()) return canWrite(*tag);
    return isa<BuiltinType, BitIntType, ComplexType>(type);
  }

  std::string spell(QualType type) const {
    PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    return TypeName::getFullyQualifiedName(type.getCanonicalType(), context, policy, /*WithGlobalNsPrefix=*/true);
  }

  std::string sameType(const std::string &name, QualType type) {
    if (const QualType object = type.getNonReferenceType(); object->isRecordType() && !object->isIncompleteType())
      sizes[name] = context.getTypeSizeInChars(object).getQuantity();
    return canWrite(type) ? "__is_same(" + name + ", " + spell(type) + ")" : "";
  }

  std::string testOf(const NamedDecl &parameter, const TemplateArgument &argument) {
    const std::string name = parameter.getName().str();
    if (argument.getKind() == TemplateArgument::Type) return sameType(name, argument.getAsType());
    if (argument.getKind() == TemplateArgument::Integral) {
      const llvm::APSInt &value = argument.getAsIntegral();
      const QualType type = argument.getIntegralType();
      if (type->isBooleanType()) return (value.isZero() ? "!" : "") + name;
      const std::string digits = llvm::toString(value, 10) + (value.isUnsigned() ? "u" : "");
      const std::string wide = value.isUnsigned() ? "(unsigned long long)" : "(long long)";
      const bool deduced = cast<NonTypeTemplateParmDecl>(parameter).getType()->getContainedAutoType() != nullptr;
      const std::string typeTest = deduced ? sameType("decltype(" + name + ")", type) : "";
      return (typeTest.empty() ? "" : typeTest + " && ") + (type->isEnumeralType() || deduced ? wide : "") + name +
             " == " + digits;
    }
    if (!isa<TemplateTypeParmDecl>(parameter) || !canWrite(argument)) return "";
    const auto typeOf = [&](const TemplateArgument &each) { return spell(each.getAsType()); };
    return "__is_same(void (*)(" + name + "...), void (*)(" + join(argument.pack_elements(), ", ", typeOf) + "))";
  }

  void add(const TemplateParameterList &parameters, const TemplateArgumentList &arguments) {
    for (const auto &[parameter, argument] : llvm::zip(parameters, arguments.asArray()))
      if (parameter->getIdentifier() && !parameter->isImplicit())
        tests[parameter->getName().str()] = testOf(*parameter, argument);
  }

  void addFunction(const FunctionDecl &function) {
    const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
    if (!pattern) return;
    for (unsigned index = 0; index < pattern->getNumTemplateParameterLists(); ++index)
      if (!pattern->getTemplateParameterList(index)->empty())
        renamed.push_back(pattern->getTemplateParameterList(index));
    const FunctionTemplateDecl *generic = pattern->getDescribedFunctionTemplate();
    if (!generic || !function.getTemplateSpecializationArgs()) return;
    add(*generic->getTemplateParameters(), *function.getTemplateSpecializationArgs());
    // The type of an `auto` parameter has no name but `decltype`.
    if (llvm::none_of(*generic->getTemplateParameters(), [](const NamedDecl *each) { return each->isImplicit(); }))
      return;
    for (const ParmVarDecl *written : pattern->parameters()) {
      if (!written->getIdentifier() || !written->getType()->isDependentType()) continue;
      const std::string name = "decltype(" + written->getName().str() + ")";
      tests[name] = "";
      for (const ParmVarDecl *parameter : function.parameters())
        if (parameter->getName() == written->getName() && !written->isParameterPack())
          tests[name] = sameType(name, parameter->getType());
    }
  }

  void addClass(const ClassTemplateSpecializationDecl &record) {
    const CXXRecordDecl *pattern = record.getTemplateInstantiationPattern();
    if (!pattern) return;
    const TemplateParameterList *parameters = pattern->getDescribedTemplateParams();
    if (!renamed.empty()) {
      parameters = renamed.back();
      renamed.pop_back();
    }
    if (parameters) add(*parameters, record.getTemplateInstantiationArgs());
  }
};

} // namespace

std::vector<std::string> selectorsOf(const std::vector<const FunctionDecl *> &functions, SourceLocation site) {
  std::vector<Tests> all;
  all.reserve(functions.size());
  std::map<std::pair<const FunctionDecl *, std::string>, std::int64_t> sizes;
  for (const FunctionDecl *function : functions) {
    Describer describer(function->getASTContext(), site);
    all.push_back(describer.describe(*function));
    for (const auto &[parameter, size] : describer.sizes) sizes[{function, parameter}] = size;
  }

  std::vector<std::string> selectors;
  for (const auto &[function, tests] : llvm::zip(functions, all)) {
    const SourceManager &sources = function->getASTContext().getSourceManager();
    const auto refuse = [&](const std::string &reason) {
      throw Refusal(locate(sources, site),
                    reason + ", so the new loops cannot be tied to the instantiation that they were proved for; pass "
                             "a type that is declared before the template",
                    {{locate(sources, function->getPointOfInstantiation()), "instantiated here"}});
    };
    std::set<std::string> terms;
    for (const auto &[parameter, test] : tests) {
      if (!test.empty()) {
        terms.insert(test);
        continue;
      }
      // Only in the main file do we see every instantiation, so that ruling out the others is enough.
      if (!sources.isInMainFile(site)) refuse("the argument for '" + parameter + "' cannot be named in this header");
      if (const auto size = sizes.find({function, parameter}); size != sizes.end())
        terms.insert("sizeof(" + parameter + ") == " + std::to_string(size->second));
      for (const Tests &other : all)
        if (other.contains(parameter) && !other.at(parameter).empty()) terms.insert("!(" + other.at(parameter) + ")");
    }
    const std::string selector = join(terms, " && ");
    selectors.push_back(selector);
  }
  return selectors;
}

} // namespace loopweave::sites
