#include "analysis/frontend/walk/values/Memory.h"

#include "analysis/frontend/lifetime/Lifetime.h"
#include "analysis/model/Strings.h"

#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::walk {
namespace {

constexpr int OuterFrame = -1;

/// The offset of a base class that is not virtual.
std::optional<std::int64_t> offsetOfBase(const RecordDecl *derived, const RecordDecl *base) {
  if (!derived) return std::nullopt;
  if (derived->getCanonicalDecl() == base->getCanonicalDecl()) return 0;
  const auto *record = dyn_cast<CXXRecordDecl>(derived);
  if (!record) return std::nullopt;
  for (const CXXBaseSpecifier &parent : record->bases()) {
    const CXXRecordDecl *next = parent.getType()->getAsCXXRecordDecl();
    if (const auto rest = offsetOfBase(next, base); rest && !parent.isVirtual())
      return *rest + record->getASTContext().getASTRecordLayout(record).getBaseClassOffset(next).getQuantity();
  }
  return std::nullopt;
}

} // namespace

void LvalueText::require(const std::string &condition) {
  if (condition == "1" || StringRef(" && " + guard + " && ").contains(" && " + condition + " && ")) return;
  guard += (guard.empty() ? "" : " && ") + condition;
}

Memory::Memory(Sema &sema, const RegionSyntax &syntax, const Target &target, std::set<std::string> hidden)
    : sema(sema), context(syntax.function->getASTContext()), syntax(syntax), target(target), source(syntax),
      visibility(syntax, std::move(hidden)), constancy(syntax), names(context),
      symbols(target.wideType, [this](const std::string &hint) { return names.fresh(hint); }) {}

int Memory::add(Object object) {
  objects.push_back(std::move(object));
  return count(objects) - 1;
}

std::optional<int> Memory::findByText(const std::string &key, const LvalueText &spelling) const {
  const auto found = byText.find(key);
  if (found == byText.end() || objects[found->second].spelling.guard != spelling.guard) return std::nullopt;
  return found->second;
}

int Memory::addByText(const std::string &key, Object object) {
  const auto [entry, isNew] = byText.try_emplace(key, count(objects));
  (isNew ? objects.emplace_back() : objects[entry->second]) = std::move(object);
  return entry->second;
}

int Memory::inner(const void *node, int frame, QualType type) {
  if (byNode.try_emplace({node, frame}, count(objects)).second) add({.type = type});
  return byNode[{node, frame}];
}

std::optional<int> Memory::findInner(const void *node, int frame) const {
  const auto found = byNode.find({node, frame});
  return found == byNode.end() ? std::nullopt : std::optional(found->second);
}

std::string Memory::copyInPreamble(const std::string &name, const std::string &type, const std::string &value) {
  const std::string copy = names.fresh(name);
  preamble.push_back({copy, {{type + copy + " = " + value + ";"}}});
  return copy;
}

std::optional<int> Memory::outer(const VarDecl &declaration) {
  const VarDecl *variable = declaration.getCanonicalDecl();
  if (const auto known = findInner(variable, OuterFrame)) return known;
  const std::string name = variable->getNameAsString();
  const DeclContext *function = variable->getParentFunctionOrMethod();
  const bool isGlobal = !function || variable->isLocalExternDecl();
  const bool qualified = isGlobal && target.isCxx && !variable->isLocalExternDecl();
  if (!qualified && visibility.isLocalName(name) && !visibility.finds(*variable)) return std::nullopt;
  while (function && isa<CapturedDecl>(function)) function = function->getParent();
  if (isGlobal ? !visibility.isAccessible(*variable) ||
                     (!variable->isCXXClassMember() &&
                      context.getSourceManager().isBeforeInTranslationUnit(syntax.statements.front()->getBeginLoc(),
                                                                           variable->getLocation()))
               : !function->Encloses(syntax.function) || name.empty())
    return std::nullopt;

  const QualType type = declaration.getType();
  Object object = {.kind = Object::Kind::Outer,
                   .declaration = &declaration,
                   .type = type.getNonReferenceType(),
                   .spelling = {qualified ? source.qualifiedName(*variable) : name},
                   .names = {name},
                   .location = source.locate(declaration.getLocation())};
  if (!qualified && visibility.isHidden(name))
    object.spelling.text = target.isCxx ? copyInPreamble(name, "auto &", name)
                                        : "(*" + copyInPreamble(name, "__typeof__(" + name + ") *", "&" + name) + ")";
  else if (!qualified)
    namesReliedOn.insert(name);
  if (!type->isReferenceType()) {
    object.isConstant = constancy.isNeverModified(declaration);
    const bool isScalar = !type->isRecordType() && !type->isArrayType();
    // What cannot reach its elements cannot reach the vector either.
    const bool isOwner = knownAs(type) == Known::Vector || knownAs(type) == Known::Smart;
    if (!isGlobal && !(object.isConstant && isScalar))
      object.views = describeLifetime(syntax, declaration, isArray(type) || isOwner, object.lifetime);
    object.lifetime.exclusive |= object.isConstant && (isScalar || type.isConstant(context));
  }
  return byNode[{variable, OuterFrame}] = add(object);
}

int Memory::outer(const BindingDecl &binding) {
  if (const auto known = findInner(&binding, OuterFrame)) return *known;
  const std::string name = binding.getNameAsString();
  // Clang cannot take a structured binding into an OpenMP construct.
  const bool isBitField = binding.getBinding()->refersToBitField();
  if (isBitField) namesReliedOn.insert(name);
  return byNode[{&binding, OuterFrame}] =
             add({.kind = Object::Kind::Outer,
                  .type = binding.getType().getNonReferenceType(),
                  .spelling = {isBitField && !visibility.isHidden(name)
                                   ? name
                                   : copyInPreamble(name, isBitField ? "auto " : "auto &", name)},
                  .names = {name},
                  .location = source.locate(binding.getLocation())});
}

int Memory::privateCopy(int original, const void *directive, int frame, bool startsEqual) {
  const auto [entry, isNew] = privateCopies.try_emplace({original, directive, frame}, count(objects));
  if (!isNew) return entry->second;
  Object copy = objects[original];
  const std::string from = copy.spelling.text, name = names.fresh(copy.names[0] + " private");
  std::string declaration = "__typeof__(" + from + ") " + name;
  if (startsEqual && copy.type->isArrayType())
    declaration += "; __builtin_memcpy(&" + name + ", &" + from + ", sizeof " + name + ")";
  else if (startsEqual || copy.type->isArithmeticType() || copy.type->isPointerType())
    declaration += " = " + (startsEqual ? from : "0");
  preamble.push_back({name, {{declaration + ";"}}});
  copy.spelling = {name};
  copy.isPrivateCopy = true;
  copy.views.clear();
  copy.lifetime = {};
  copy.lifetime.isLocal = copy.lifetime.exclusive = true;
  copy.lifetime.liveOut = false;
  return add(copy);
}

int Memory::self() {
  if (const auto known = findInner(nullptr, OuterFrame)) return *known;
  const DeclContext *method = syntax.function;
  while (!isa<CXXMethodDecl>(method) || cast<CXXMethodDecl>(method)->getParent()->isLambda())
    method = method->getParent();
  return byNode[{nullptr, OuterFrame}] = add({.kind = Object::Kind::Outer,
                                              .type = cast<CXXMethodDecl>(method)->getFunctionObjectParameterType(),
                                              .spelling = {"(*this)"},
                                              .names = {"this"},
                                              .location = source.locate(syntax.function->getLocation())});
}

QualType Memory::typeOf(const Lvalue &place) const {
  return place.path.empty() ? objects[place.object].type : place.path.back().type;
}

bool Memory::isUnderAligned(const Lvalue &place) const {
  const CharUnits natural = context.getTypeAlignInChars(innermostOf(typeOf(place)));
  return llvm::any_of(place.path,
                      [&](const PathStep &step) { return step.field && context.getDeclAlign(step.field) < natural; });
}

/// What a size was when the function declared a variable-length array with it, before the region. Empty for any other.
static std::string measuredExtent(const Memory &memory, const Expr *size) {
  for (const Decl *declared : memory.syntax.function->decls()) {
    const auto *variable = dyn_cast<VarDecl>(declared);
    if (!variable || !memory.visibility.finds(*variable) || memory.visibility.isHidden(variable->getNameAsString()))
      continue;
    std::string whole = "sizeof " + variable->getNameAsString();
    for (QualType type = variable->getType(); type->isArrayType(); type = elementOf(type), whole += "[0]")
      if (const auto *array = memory.context.getAsVariableArrayType(type); array && array->getSizeExpr() == size)
        return "(" + whole + "[0] ? " + whole + " / " + whole + "[0] : 0)";
  }
  return "";
}

Polynomial Memory::sizeOf(QualType type) {
  if (type->isIncompleteType() || type->isFunctionType()) return 1;
  if (type->isConstantSizeType()) return context.getTypeSizeInChars(type).getQuantity();
  const auto *array = context.getAsVariableArrayType(type);
  const auto extent = array ? evaluateExtent(array->getSizeExpr()) : Polynomial(*constantExtent(type));
  if (extent) return *extent * sizeOf(elementOf(type));
  const std::string measured = measuredExtent(*this, array->getSizeExpr());
  return (measured.empty() ? symbols.data() : symbols.named(measured, "extent", {target.wideType, 64, true}, {})) *
         sizeOf(elementOf(type));
}

PathStep Memory::stepTo(const FieldDecl &field, QualType type) const {
  const auto base = offsetOfBase(type->getAsRecordDecl(), field.getParent());
  const auto offset = static_cast<std::int64_t>(context.getFieldOffset(&field) / context.getCharWidth());
  return {.field = &field, .index = base.value_or(0) + offset, .type = field.getType(), .isCast = !base};
}

int Memory::holderOf(const Lvalue &place, QualType type, const LvalueText &spelling) {
  const auto [entry, isNew] =
      holderByText.emplace((type->isReferenceType() ? "&" : "") + spelling.text, count(holders));
  if (isNew) holders.push_back({place, type, spelling});
  holders[entry->second].spelling.guard = spelling.guard;
  return entry->second;
}

const VarDecl &Memory::variableFor(const FunctionDecl &function, const Expr &value, QualType type) {
  VarDecl *&result = madeVariables[&value];
  if (!result)
    result = VarDecl::Create(context, const_cast<FunctionDecl *>(&function), value.getBeginLoc(), value.getBeginLoc(),
                             &context.Idents.get("value"), type, nullptr, SC_None);
  result->setImplicit();
  return *result;
}

Value Memory::unknown(QualType type) {
  const auto integer = type.isNull() ? std::nullopt : integerType(context, type);
  if (!integer) return {};
  return Value::of(integer->bits <= 16 ? symbols.between(leastOf(*integer), mostOf(*integer)) : symbols.data());
}

} // namespace loopweave::walk
