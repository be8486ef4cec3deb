#include "analysis/frontend/walk/values/Memory.h"

#include "analysis/frontend/lifetime/Lifetime.h"
#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::walk {
namespace {

constexpr int OuterFrame = -1;
constexpr std::int64_t LongestCopiedArray = 8;

/// `(*p).member` is `p->member`.
std::string select(const std::string &owner, const std::string &member) {
  const StringRef text = owner;
  if (text.ends_with("[0]") && text.contains('\2')) return text.drop_back(4).str() + "->" + member;
  if (text == "(*this)") return "this->" + member;
  return owner + "." + member;
}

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

/// Whether the member's name finds it in an object of a class, through public bases alone.
bool leadsTo(const CXXRecordDecl *record, const NamedDecl &member, const RecordDecl *home) {
  if (!record || record->isAnonymousStructOrUnion() || record->getCanonicalDecl() == home->getCanonicalDecl())
    return true;
  const auto declares = [&](const CXXRecordDecl *one) { return !one->lookup(member.getDeclName()).empty(); };
  if (declares(record)) return false;
  int ways = 0;
  for (const CXXBaseSpecifier &base : record->bases()) {
    const CXXRecordDecl *next = base.getType()->getAsCXXRecordDecl();
    if (!declares(next) && next->forallBases(std::not_fn(declares))) continue;
    if (++ways > 1 || base.getAccessSpecifier() != AS_public || !leadsTo(next, member, home)) return false;
  }
  return ways == 1;
}

/// A public method that does nothing but return the member.
const CXXMethodDecl *getterOf(const FieldDecl &field) {
  for (const CXXMethodDecl *method : cast<CXXRecordDecl>(field.getParent())->methods()) {
    const auto *body = dyn_cast_or_null<CompoundStmt>(method->getBody());
    if (!body || body->size() != 1 || method->getAccess() != AS_public || !method->isConst() || method->isVirtual() ||
        !method->param_empty() || !method->getIdentifier() ||
        !field.getASTContext().hasSameUnqualifiedType(method->getReturnType().getNonReferenceType(), field.getType()))
      continue;
    // An overload could be picked in its place.
    if (!method->getParent()->lookup(method->getDeclName()).isSingleResult()) continue;
    const auto *result = dyn_cast<ReturnStmt>(body->body_front());
    const auto *member = result ? dyn_cast<MemberExpr>(result->getRetValue()->IgnoreParenImpCasts()) : nullptr;
    if (member && member->getMemberDecl() == &field && isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()))
      return method;
  }
  return nullptr;
}

} // namespace

void LvalueText::require(const std::string &condition) {
  if (condition == "1" || StringRef(" && " + guard + " && ").contains(" && " + condition + " && ")) return;
  guard += (guard.empty() ? "" : " && ") + condition;
}

Memory::Memory(Sema &sema, const RegionSyntax &syntax, const Target &target, std::set<std::string> hidden)
    : sema(sema), context(syntax.function->getASTContext()), syntax(syntax), target(target), source(syntax),
      symbols(target.wideType, [this](const std::string &hint) { return freshName(hint); }), hidden(std::move(hidden)) {
  for (const Stmt *statement : syntax.statements) modifiedInRegion.merge(modifiedIn(statement));
  findVisible();
}

void Memory::findVisible() {
  const auto add = [&](const Decl *declaration) {
    if (const auto *named = dyn_cast<NamedDecl>(declaration); named && named->getIdentifier()) {
      // In C a tag has a name space of its own.
      if (target.isCxx || !isa<TagDecl>(named)) visibleByName[named->getName().str()] = named;
    }
    hasUsingDirective |= isa<UsingDirectiveDecl, UsingEnumDecl>(declaration);
  };
  std::vector<const Decl *> scopes;
  for (const DeclContext *scope = syntax.function; !scope->isFileContext(); scope = scope->getParent())
    scopes.insert(scopes.begin(), cast<Decl>(scope));
  const Stmt *first = unwrap(syntax.statements.front());
  const SourceManager &files = context.getSourceManager();
  const SourceLocation start = files.getExpansionLoc(first->getBeginLoc());
  for (const Decl *scope : scopes) {
    const auto *function = dyn_cast<FunctionDecl>(scope);
    const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(scope);
    if (const TemplateDecl *pattern = function ? static_cast<const TemplateDecl *>(function->getPrimaryTemplate())
                                      : record ? record->getSpecializedTemplate()
                                               : nullptr)
      llvm::for_each(*pattern->getTemplateParameters(), add);
    if (!function) continue;
    llvm::for_each(function->parameters(), add);
    bool reached = false;
    forEachNode(function->getBody(), [&](const Stmt *node) {
      reached |= node == first || (function != syntax.function && isa<LambdaExpr>(node) &&
                                   files.isPointWithin(start, node->getBeginLoc(), node->getEndLoc()));
      if (reached) return false;
      if (const auto *declarations = dyn_cast<DeclStmt>(node))
        for (const Decl *declaration : declarations->decls()) {
          add(declaration);
          if (const auto *names = dyn_cast<EnumDecl>(declaration); names && !names->isScoped())
            llvm::for_each(names->enumerators(), add);
          if (const auto *group = dyn_cast<DecompositionDecl>(declaration)) llvm::for_each(group->bindings(), add);
        }
      bool holds = false;
      forEachNode(node, [&](const Stmt *inner) {
        const auto *lambda = dyn_cast<LambdaExpr>(inner);
        holds |= inner == first || (lambda && lambda->getLambdaClass()->Encloses(syntax.function));
        return !holds;
      });
      return holds;
    });
  }
}

bool Memory::mayCapture(const std::string &name) const {
  if (visibleByName.contains(name) || hasUsingDirective) return true;
  const auto declares = [&](const CXXRecordDecl *record) { return !record->lookup(&context.Idents.get(name)).empty(); };
  for (const DeclContext *scope = syntax.function; scope; scope = scope->getParent())
    if (const auto *record = dyn_cast<CXXRecordDecl>(scope);
        record && (declares(record) || !record->forallBases(std::not_fn(declares))))
      return true;
  return false;
}

const VarDecl *Memory::visible(const std::string &name) const {
  return visibleByName.contains(name) ? dyn_cast<VarDecl>(visibleByName.at(name)) : nullptr;
}

bool Memory::isNeverModified(const VarDecl &variable) {
  if (variable.getType().isVolatileQualified()) return false;
  if (variable.getType().isConstant(context)) {
    const CXXRecordDecl *record = innermostOf(variable.getType())->getAsCXXRecordDecl();
    return !record || !record->hasMutableFields();
  }
  const DeclContext *function = variable.getParentFunctionOrMethod();
  while (function && isa<CapturedDecl>(function)) function = function->getParent();
  if (!function || variable.hasExternalStorage()) return false;
  if (!modifiedByFunction.contains(function))
    modifiedByFunction[function] = modifiedIn(cast<Decl>(function)->getBody());
  return !modifiedByFunction[function].contains(&variable);
}

bool Memory::isOnlyNamed(const VarDecl &variable) {
  if (isNeverModified(variable)) return true;
  const DeclContext *function = variable.getParentFunctionOrMethod();
  if (!function || !variable.hasLocalStorage() || variable.getType()->isReferenceType()) return false;
  std::set<const Stmt *> plain;
  bool isOnly = true;
  // A lambda outside any function has no such context.
  const Decl *owner = cast<Decl>(function)->getNonClosureContext();
  forEachNode((owner ? owner : cast<Decl>(function))->getBody(), [&](const Stmt *node) {
    const auto *load = dyn_cast<CastExpr>(node);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    const auto *binary = dyn_cast<BinaryOperator>(node);
    if ((load && load->getCastKind() == CK_LValueToRValue) || (unary && unary->isIncrementDecrementOp()) ||
        (binary && binary->isAssignmentOp()))
      plain.insert(cast<Expr>(*node->child_begin())->IgnoreParens());
    if (const auto *lambda = dyn_cast<LambdaExpr>(node); lambda && !lambda->getLambdaClass()->Encloses(function)) {
      isOnly &= !modifiedIn(lambda).contains(&variable);
      return false;
    }
    // What reads it through a constant reference changes nothing.
    if (load && load->getCastKind() == CK_NoOp && load->getType().isConstQualified()) plain.insert(load->getSubExpr());
    isOnly &= !isa<DeclRefExpr>(node) || variableOf(node) != &variable || plain.contains(node);
    return isOnly;
  });
  return isOnly;
}

bool Memory::isFixedStatic(const VarDecl &variable) {
  const auto mayVary = [&](const Stmt *node) {
    const VarDecl *named = isa<DeclRefExpr>(node) ? variableOf(node) : nullptr;
    const FunctionDecl *callee = isa<CallExpr>(node) ? cast<CallExpr>(node)->getDirectCallee() : nullptr;
    if (named) return named == &variable || named->hasLocalStorage() || !isFixedStatic(*named);
    const bool isMath = callee && (isPureMath(*callee) || (callee->isInStdNamespace() && callee->isConstexpr()));
    return isa<CallExpr, CXXConstructExpr, CXXThisExpr, CXXNewExpr, LambdaExpr>(node) && !isMath;
  };
  const VarDecl *defined = nullptr;
  const Expr *value = variable.getAnyInitializer(defined);
  return isNeverModified(variable) && (!value ||
                                       (!value->isValueDependent() &&
                                        value->isConstantInitializer(context, variable.getType()->isReferenceType())) ||
                                       defined->hasConstantInitialization() || !findNode(value, mayVary));
}

bool Memory::isUntouched(const Object &variable) const {
  return variable.lifetime.isLocal && !variable.lifetime.repeated &&
         !modifiedIn(syntax.function->getBody(), unwrap(syntax.statements.front())).contains(variable.declaration);
}

bool Memory::keepsBuffer(const VarDecl &variable) const {
  static const std::set<std::string> harmless = {"operator[]", "at",  "data",  "get", "size",
                                                 "begin",      "end", "front", "back"};
  const Known known = knownAs(variable.getType());
  if ((known != Known::Vector && known != Known::Smart) || !variable.hasLocalStorage() ||
      variable.getDeclContext() != syntax.function)
    return false;
  std::set<const Stmt *> allowed;
  const auto allow = [&](const Expr *use) { allowed.insert(use ? use->IgnoreParenImpCasts() : nullptr); };
  bool keeps = true;
  forEachNode(syntax.function->getBody(), [&](const Stmt *node) {
    const auto *call = dyn_cast<CallExpr>(node);
    const auto *method = call ? dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee()) : nullptr;
    if (method && harmless.contains(method->getNameAsString())) {
      const auto *member = dyn_cast<CXXMemberCallExpr>(call);
      allow(member ? member->getImplicitObjectArgument() : call->getArg(0));
    }
    if (const auto *view = dyn_cast<CXXConstructExpr>(node);
        view && knownAs(view->getType()) == Known::Span && view->getNumArgs() == 1)
      allow(view->getArg(0));
    if (const auto *cast = dyn_cast<ImplicitCastExpr>(node);
        cast && known == Known::Vector && cast->getType().isConstQualified())
      allow(cast);
    // Its body shows what it does with its captures.
    if (const auto *lambda = dyn_cast<LambdaExpr>(node))
      for (const auto &[capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits()))
        if (!lambda->isInitCapture(&capture)) allow(value);
    keeps &= !isa<DeclRefExpr>(node) || variableOf(node) != &variable || allowed.contains(node);
    return keeps;
  });
  return keeps;
}

bool Memory::isAccessible(const NamedDecl &member) const {
  if (member.getAccess() == AS_public || member.getAccess() == AS_none) return true;
  const auto *owner = cast<CXXRecordDecl>(member.getDeclContext());
  for (const DeclContext *scope = syntax.function; scope; scope = scope->getParent())
    if (const auto *record = dyn_cast<CXXRecordDecl>(scope))
      if (record->getCanonicalDecl() == owner->getCanonicalDecl() ||
          (member.getAccess() == AS_protected && record->isDerivedFrom(owner)))
        return true;
  return false;
}

std::string Memory::freshName(const std::string &hint) {
  static const std::set<std::string> noise = {"this", "long",   "unsigned", "const",    "int", "char", "void",
                                              "std",  "double", "float",    "volatile", "for", "auto"};
  std::vector<std::string> words;
  SmallVector<StringRef> parts;
  llvm::SplitString(hint, parts, " !%&()*+,-./:;<=>?[]^{|}~");
  for (const StringRef part : parts) {
    const std::string word = part.trim('_').str();
    if (words.size() < 3 && !noise.contains(word) && !word.empty() && !isDigit(word[0]) && !contains(words, word))
      words.push_back(word);
  }
  const std::string stem = words.empty() ? "size" : join(words, "_");
  std::string name = stem;
  for (int number = 0; context.Idents.find(name) != context.Idents.end() || freshNames.contains(name); number++)
    name = stem + "_" + std::to_string(number);
  freshNames.insert(name);
  return name;
}

std::string Memory::nameFor(const void *node, int frame, const std::string &hint) {
  std::string &name = namesByNode[{node, frame}];
  return name.empty() ? name = freshName(hint) : name;
}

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
  const std::string copy = freshName(name);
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
  if (!qualified && isLocalName(name) && visibleByName.at(name)->getCanonicalDecl() != variable) return std::nullopt;
  while (function && isa<CapturedDecl>(function)) function = function->getParent();
  if (isGlobal ? !isAccessible(*variable) || (!variable->isCXXClassMember() &&
                                              context.getSourceManager().isBeforeInTranslationUnit(
                                                  syntax.statements.front()->getBeginLoc(), variable->getLocation()))
               : !function->Encloses(syntax.function) || name.empty())
    return std::nullopt;

  const QualType type = declaration.getType();
  Object object = {.kind = Object::Kind::Outer,
                   .declaration = &declaration,
                   .type = type.getNonReferenceType(),
                   .spelling = {qualified ? source.qualifiedName(*variable) : name},
                   .names = {name},
                   .location = source.locate(declaration.getLocation())};
  if (!qualified && hidden.contains(name))
    object.spelling.text = target.isCxx ? copyInPreamble(name, "auto &", name)
                                        : "(*" + copyInPreamble(name, "__typeof__(" + name + ") *", "&" + name) + ")";
  else if (!qualified)
    namesReliedOn.insert(name);
  if (!type->isReferenceType()) {
    object.isConstant = isNeverModified(declaration);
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
                  .spelling = {isBitField && !hidden.contains(name)
                                   ? name
                                   : copyInPreamble(name, isBitField ? "auto " : "auto &", name)},
                  .names = {name},
                  .location = source.locate(binding.getLocation())});
}

bool Memory::isOuter(const BindingDecl &binding) const {
  const DeclContext *function = binding.getParentFunctionOrMethod();
  return function && function->Encloses(syntax.function) &&
         context.getSourceManager().isBeforeInTranslationUnit(binding.getLocation(),
                                                              syntax.statements[0]->getBeginLoc());
}

int Memory::privateCopy(int original, const void *directive, int frame, bool startsEqual) {
  const auto [entry, isNew] = privateCopies.try_emplace({original, directive, frame}, count(objects));
  if (!isNew) return entry->second;
  Object copy = objects[original];
  const std::string from = copy.spelling.text, name = freshName(copy.names[0] + " private");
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

Polynomial Memory::sizeOf(QualType type) {
  if (type->isIncompleteType() || type->isFunctionType()) return 1;
  if (type->isConstantSizeType()) return context.getTypeSizeInChars(type).getQuantity();
  const auto *array = context.getAsVariableArrayType(type);
  const auto extent = array ? evaluateExtent(array->getSizeExpr()) : Polynomial(*constantExtent(type));
  return extent.value_or(symbols.data()) * sizeOf(elementOf(type));
}

PathStep Memory::stepTo(const FieldDecl &field, QualType type) const {
  const auto base = offsetOfBase(type->getAsRecordDecl(), field.getParent());
  const auto offset = static_cast<std::int64_t>(context.getFieldOffset(&field) / context.getCharWidth());
  return {.field = &field, .index = base.value_or(0) + offset, .type = field.getType(), .isCast = !base};
}

std::string Memory::asBase(const std::string &owner, QualType type, QualType base) const {
  // A cast of this kind also reaches a private base.
  if (type.isConstQualified()) base.addConst();
  return "((" + source.spell(context.getLValueReferenceType(base)) + ")" + owner + ")";
}

std::string Memory::spellMember(const std::string &owner, QualType type, const PathStep &step) const {
  if (step.field->isAnonymousStructOrUnion()) return owner;
  if (isAccessible(*step.field) && step.field->getIdentifier()) {
    const RecordDecl *home = step.field->getParent();
    while (home->isAnonymousStructOrUnion()) home = cast<RecordDecl>(home->getParent());
    const bool isFound = leadsTo(type->getAsCXXRecordDecl(), *step.field, home);
    return select(isFound ? owner : asBase(owner, type, context.getCanonicalTagType(home)),
                  step.field->getNameAsString());
  }
  // Code that the region calls can reach members that the region itself cannot name. The array is there to fail in a
  // build that lays the class out in another way.
  const std::string pointer = source.spell(context.getPointerType(step.type.getNonReferenceType()));
  const std::string size = std::to_string(context.getTypeSizeInChars(type).getQuantity());
  const std::string address = "((const char *)__builtin_addressof(" + owner + ") + " + symbols.spell(step.index) +
                              " * sizeof(char[sizeof(" + owner + ") == " + size + " ? 1 : -1]))";
  return step.type->isReferenceType() ? "(**(" + pointer + " const *)" + address + ")"
                                      : "(*(" + pointer + ")(void *)" + address + ")";
}

/// Whether a statement that surely runs before the region reads a member through the pointer that leads to a target.
bool Memory::isFollowedBeforeRegion(const Object &target) {
  const VarDecl *pointer = target.declaration;
  if (!pointer || !pointer->hasLocalStorage() || !isNeverModified(*pointer)) return false;
  const Stmt *first = unwrap(syntax.statements.front());
  const auto follows = [&](const Stmt *node) {
    const auto *load = dyn_cast<ImplicitCastExpr>(node);
    const auto *member =
        load && load->getCastKind() == CK_LValueToRValue ? dyn_cast<MemberExpr>(load->getSubExpr()) : nullptr;
    return member && member->isArrow() && variableOf(member->getBase()) == pointer;
  };
  const auto *body = dyn_cast<CompoundStmt>(syntax.function->getBody());
  if (!body) return false;
  for (const Stmt *statement : body->body()) {
    if (findNode(statement, [&](const Stmt *node) { return node == first || isa<GotoStmt>(node); })) break;
    if (isa<Expr, DeclStmt>(statement) && !findNode(statement, mayNotRun) && findNode(statement, follows)) return true;
  }
  return false;
}

std::optional<LvalueText> Memory::spell(const Lvalue &place, const Reached &reached) {
  const Object &object = objects[place.object];
  const auto isFixed = [&](const PathStep &step) {
    return !step.isCast && symbols.isInvariant(step.index) && !(step.field && step.field->isBitField());
  };
  if (object.isInside() || object.kind == Object::Kind::Private || !std::ranges::all_of(place.path, isFixed))
    return std::nullopt;
  LvalueText spelling = object.spelling;
  for (std::size_t i = 0; i < place.path.size(); i++) {
    const PathStep &step = place.path[i];
    if (step.field) {
      spelling.text = spellMember(spelling.text, i > 0 ? place.path[i - 1].type : object.type, step);
      continue;
    }
    const std::string index = symbols.spell(step.index);
    const bool throughPointer = i == 0 && object.kind == Object::Kind::Target && !object.size;
    const bool isOnlyElement = throughPointer && step.index.isZero() && step.type->isRecordType();
    if (isOnlyElement) {
      const auto condition = isFollowedBeforeRegion(object) ? "1" : reached(spelling.text);
      if (!condition) return std::nullopt;
      spelling.require(*condition);
      spelling.require(spelling.text);
    } else if (i == 0 && object.size && knownAs(object.handleType) == Known::Vector) {
      spelling.require("(" + target.sizeType + ")" + index + " < " + spelling.text + ".size()");
    } else if (!step.index.constant() || (object.isIndexed() && static_cast<int>(i) <= object.tables)) {
      const auto condition = reached(spelling.text + "[" + index + "]");
      if (!condition) return std::nullopt;
      spelling.require(*condition);
    }
    const bool toMember = i + 1 < place.path.size() && place.path[i + 1].field;
    spelling.text += (isOnlyElement && toMember ? "\2[" : "[") + index + "]";
  }
  std::erase(spelling.text, '\2');
  return spelling;
}

LvalueText Memory::spell(const Lvalue &place) {
  return *spell(place, [](const std::string &) { return "1"; });
}

std::vector<std::string> Memory::namesOf(const Lvalue &place) {
  std::vector<std::string> names = objects[place.object].names;
  std::string whole = names.empty() ? "" : names.front();
  bool arrow = whole == "this";
  for (const PathStep &step : place.path) {
    if (step.field && step.field->getIdentifier()) {
      whole += (arrow ? "->" : ".") + step.field->getNameAsString();
      names.insert(names.begin(), whole);
      if (whole.starts_with("this->")) names.insert(names.begin() + 1, whole.substr(std::strlen("this->")));
      std::erase(names, step.field->getNameAsString());
      names.push_back(step.field->getNameAsString());
    }
    arrow = !step.field;
  }
  if (names.size() > 1) std::erase(names, "this");
  return names;
}

int Memory::holderOf(const Lvalue &place, QualType type, const LvalueText &spelling) {
  const auto [entry, isNew] =
      holderByText.emplace((type->isReferenceType() ? "&" : "") + spelling.text, count(holders));
  if (isNew) holders.push_back({place, type, spelling});
  holders[entry->second].spelling.guard = spelling.guard;
  return entry->second;
}

int Memory::targetOf(const Lvalue &handle, QualType type, const LvalueText &spelling) {
  // A reference has the text of what it is bound to, which may be a handle in turn.
  const std::string key = (type->isReferenceType() ? "&" : "") + spelling.text;
  if (const auto known = findByText(key, spelling)) return *known;
  const Object owner = objects[handle.object];
  const Known known = knownAs(type);
  if (owner.declaration && !owner.isIndexed()) opaqueHandles.insert(owner.declaration);
  Object object = {.kind = type->isReferenceType() ? Object::Kind::Outer : Object::Kind::Target,
                   .declaration = handle.path.empty() ? owner.declaration : nullptr,
                   .type = elementOf(type),
                   .spelling = spelling,
                   .names = namesOf(handle),
                   .location = owner.location,
                   .handle = handle,
                   .handleType = type};
  std::string &text = object.spelling.text;
  if (type->isReferenceType()) return addByText(key, object);

  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  const auto has = [&](const char *name) { return !record->lookup(&context.Idents.get(name)).empty(); };
  const bool isCopied = object.declaration && known != Known::Vector && known != Known::Smart &&
                        object.declaration->hasLocalStorage() &&
                        (isModifiedInRegion(*object.declaration) || isHidden(object.names[0]));
  std::string pointer = isCopied ? object.names[0] : text;
  if (known == Known::Smart) pointer += ".get()";
  if (known == Known::Iterator) pointer += ".base()";
  if (!reversedBy(type).isNull() && !reversedBy(type)->isPointerType()) pointer += ".base()";
  if (known == Known::Span) pointer += has("data") ? ".data()" : ".begin()";
  if (known == Known::Vector) pointer = has("data") ? text + ".data()" : "(" + text + ".size() ? &" + text + "[0] : 0)";
  if (known == Known::Vector || known == Known::Span)
    object.size = symbols.parameter(spelling.guarded(text + ".size()"), *integerType(context, context.getSizeType()),
                                    spelling.holders);
  if (known != Known::Vector) text = pointer;
  // The region declares the name again, or steps a copy of the pointer under it.
  if (isCopied)
    pointer = text =
        copyInPreamble(object.names.back(), target.isCxx ? "auto " : "__typeof__(" + pointer + ") ", pointer);
  object.address = spelling.guarded(pointer);

  const bool ownerIsLocal = owner.kind == Object::Kind::Outer && owner.lifetime.isLocal;
  if (object.declaration && !owner.isPrivateCopy && !object.declaration->getType()->isReferenceType() &&
      object.declaration->hasLocalStorage()) {
    object.views = describeLifetime(syntax, *object.declaration, true, object.lifetime);
  } else if (known == Known::Vector && ownerIsLocal) {
    object.lifetime.exclusive = object.lifetime.isLocal = true;
  }
  return addByText(key, object);
}

std::string Memory::pointerTo(int index) {
  const Object &object = objects[index];
  // Compilers need not agree on where a lambda keeps its captures.
  const bool inClosure = object.handle && std::ranges::any_of(object.handle->path, [](const PathStep &step) {
                           return step.field && !step.field->getIdentifier();
                         });
  if (inClosure || object.type.isVolatileQualified()) return "";
  const std::string &owner = object.names.front();
  const std::string name = nameFor(&object, -3, owner + (owner.find("data") == std::string::npos ? " data" : ""));
  const std::string type = source.spell(context.getPointerType(object.type));
  const Binding binding = {name, {{type + "const " + name + " = (" + type + ")" + object.address + ";"}}};
  const auto known = std::ranges::find(preamble, name, &Binding::name);
  (known == preamble.end() ? preamble.emplace_back() : *known) = binding;
  return name;
}

std::optional<int> Memory::rowsOf(const Lvalue &handle, QualType type) {
  const Object owner = objects[handle.object];
  const bool isOwned = knownAs(type) == Known::Vector;
  if (handle.path.empty() || handle.path.back().field || handle.path.back().isCast ||
      !(isOwned || type->isPointerType()))
    return std::nullopt;
  Object object = {.kind = Object::Kind::Rows, .type = elementOf(type), .tables = 1, .handleType = type};
  Lvalue table = handle;
  table.path.pop_back();
  if (owner.kind == Object::Kind::Rows) {
    if (isOwned != (knownAs(owner.handleType) == Known::Vector) || count(table.path) != owner.tables)
      return std::nullopt;
    object.tables += owner.tables;
    table = *owner.handle;
  }
  const auto spelling = spell(table, [](const std::string &) { return std::nullopt; });
  if (!spelling) return std::nullopt;
  const std::string key = spelling->text + std::string(object.tables, '*');
  if (const auto known = findByText(key, *spelling)) return known;
  const Object &holder = objects[table.object];
  const bool isWhole = table.path.empty() && holder.isIndexed();
  object.spelling = *spelling;
  object.names = namesOf(table);
  object.location = owner.location;
  object.handle = table;
  object.address = isWhole ? holder.address : spelling->guarded("&" + spelling->text + "[0]");
  if (holder.declaration && !holder.isIndexed()) opaqueHandles.insert(holder.declaration);
  object.lifetime.exclusive = isOwned && holder.lifetime.isLocal && !holder.isIndexed();
  if (isOwned && isWhole && knownAs(holder.handleType) == Known::Vector) object.lifetime = holder.lifetime;
  return addByText(key, object);
}

std::optional<Polynomial> Memory::rowLength(int rows, bool isGreatest) {
  const Object &object = objects[rows];
  if (object.kind != Object::Kind::Rows) return std::nullopt;
  const Object &table = objects[object.handle->object];
  const bool isWhole = table.isIndexed() && object.handle->path.empty();
  if (isWhole ? knownAs(table.handleType) != Known::Vector : !isArray(typeOf(*object.handle))) return std::nullopt;
  const std::string length = nameFor(&object, isGreatest ? -1 : -2, isGreatest ? "longest" : "shortest");
  std::string loops, row = object.spelling.text;
  for (int level = 0; level < object.tables; level++) {
    const std::string inner = nameFor(&object, level, "row");
    loops += "for (const auto &" + inner + " : " + std::exchange(row, inner) + ") ";
  }
  const std::string &wide = target.wideType, size = "(" + wide + ")" + row + ".size()";
  return symbols.parameter(object.spelling.guarded("[&]() -> " + wide + " { " + wide + " " + length + " = -1; " +
                                                   loops + "if (" + length + " < 0 || " + size +
                                                   (isGreatest ? " > " : " < ") + length + ") " + length + " = " +
                                                   size + "; return " + length + "; }()"),
                           {wide, 64, true}, object.spelling.holders);
}

const VarDecl &Memory::variableFor(const FunctionDecl &function, const Expr &value, QualType type) {
  VarDecl *&result = madeVariables[&value];
  if (!result)
    result = VarDecl::Create(context, const_cast<FunctionDecl *>(&function), value.getBeginLoc(), value.getBeginLoc(),
                             &context.Idents.get("value"), type, nullptr, SC_None);
  result->setImplicit();
  return *result;
}

Value Memory::handleAt(const Lvalue &place, QualType type, const LvalueText &spelling) {
  const int object = targetOf(place, type, spelling);
  if (type->isReferenceType()) return Value::of(Lvalue{object});
  const QualType element = objects[object].type;
  Value pointer = Value::of(Lvalue{object, {{.stride = sizeOf(element), .type = element}}});
  pointer.number = objects[object].size.value_or(0);
  return pointer;
}

Value Memory::valueAt(const Lvalue &place, QualType type, const LvalueText &path) {
  const Object &object = objects[place.object];
  LvalueText spelling = path;
  if (type.isVolatileQualified()) return {};
  const RecordDecl *record = isHandle(type) || isArray(type) ? nullptr : type->getAsRecordDecl();
  if (record || isArray(type)) {
    Value aggregate = {.kind = Value::Kind::Aggregate};
    const auto add = [&](std::int64_t key, const PathStep &step, const std::string &text) {
      spelling.text = text;
      aggregate.member(key) = valueAt(place.then(step), step.type, spelling);
    };
    const std::int64_t extent = constantExtent(type).value_or(0);
    for (std::int64_t i = 0; i < extent && extent <= LongestCopiedArray; i++)
      add(i, {.index = i, .stride = sizeOf(elementOf(type)), .type = elementOf(type)},
          path.text + "[" + std::to_string(i) + "]");
    if (!record || record->isUnion() || knownAs(type) != Known::None) return aggregate;
    const auto addFields = [&](const RecordDecl *part) {
      for (const FieldDecl *field : part->fields())
        if (const PathStep step = stepTo(*field, type); !field->isBitField() && !step.isCast)
          add(keyOf(field), step, spellMember(path.text, type, step));
      return true;
    };
    addFields(record);
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record)) derived->forallBases(addFields);
    return aggregate;
  }

  // A class of the user's may hide the methods of the vector that it is derived from.
  if (knownAs(type) == Known::Vector && knownAs(typeOf(place)) == Known::None && typeOf(place)->isRecordType())
    spelling.text = asBase(path.text, typeOf(place), type.getUnqualifiedType());
  if (!object.isConstant) spelling.holders.insert(holderOf(place, type, path));
  if (type->isFunctionPointerType()) return {};
  if (isHandle(type) || type->isReferenceType()) return handleAt(place, type, spelling);
  const FieldDecl *field = place.path.empty() ? nullptr : place.path.back().field;
  if (const CXXMethodDecl *getter = field && !isAccessible(*field) ? getterOf(*field) : nullptr) {
    Lvalue owner = place;
    owner.path.pop_back();
    if (leadsTo(typeOf(owner)->getAsCXXRecordDecl(), *getter, getter->getParent()))
      spelling.text = select(spell(owner).text, getter->getNameAsString() + "()");
  }
  // Parameters are worked out before anything hides a name.
  const bool isVariable =
      place.path.empty() && object.declaration && !object.handle && object.declaration->hasLocalStorage();
  const std::string text = isVariable ? object.names[0] : spelling.guarded(spelling.text);
  const auto integer = integerType(context, type);
  if (!integer)
    return type->isRealFloatingType() ? Value{.kind = Value::Kind::Invariant, .text = text, .holders = spelling.holders}
                                      : Value{};
  const bool plain = object.declaration && text == object.declaration->getName() && integer->spelling == "int" &&
                     !isModifiedInRegion(*object.declaration) && !isHidden(text);
  return Value::of(symbols.parameter(text, *integer, spelling.holders, plain));
}

} // namespace loopweave::walk
