#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/frontend/ast/Mutations.h"

using namespace clang;

namespace loopweave::walk {
namespace {

/// `(*p).member` is `p->member`.
std::string spellSelection(const std::string &owner, const std::string &member) {
  const StringRef text = owner;
  if (text.ends_with("[0]") && text.contains('\2')) return text.drop_back(4).str() + "->" + member;
  if (text == "(*this)") return "this->" + member;
  return owner + "." + member;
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
        method->isDeprecated() || method->getRefQualifier() == RQ_RValue || !method->param_empty() ||
        !method->getIdentifier() ||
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

/// Whether a statement that surely runs before the region reads a member through the pointer that leads to a target.
bool isFollowedBeforeRegion(Memory &memory, const Object &target) {
  const VarDecl *pointer = target.declaration;
  if (!pointer || !pointer->hasLocalStorage() || !memory.constancy.isNeverModified(*pointer)) return false;
  const Stmt *first = unwrap(memory.syntax.statements.front());
  const auto follows = [&](const Stmt *node) {
    const auto *load = dyn_cast<ImplicitCastExpr>(node);
    const auto *member =
        load && load->getCastKind() == CK_LValueToRValue ? dyn_cast<MemberExpr>(load->getSubExpr()) : nullptr;
    return member && member->isArrow() && variableOf(member->getBase()) == pointer;
  };
  const auto *body = dyn_cast<CompoundStmt>(memory.syntax.function->getBody());
  if (!body) return false;
  const auto mayFree = [](const Stmt *node) {
    const auto isOwner = [](const Expr *argument) {
      const QualType target = argument->getType()->getPointeeType();
      return !target.isNull() && !target.isConstQualified() && !target->isArithmeticType();
    };
    return isa<CXXDeleteExpr>(node) ||
           (isa<CallExpr>(node) && llvm::any_of(cast<CallExpr>(node)->arguments(), isOwner));
  };
  bool isFollowed = false;
  for (const Stmt *statement : body->body()) {
    if (unwrap(statement) == first) break;
    const bool isLast = findNode(statement, [&](const Stmt *node) { return node == first || isa<GotoStmt>(node); });
    isFollowed |=
        !isLast && isa<Expr, DeclStmt>(statement) && !findNode(statement, mayNotRun) && findNode(statement, follows);
    isFollowed &= !findNode(statement, mayFree);
    if (isLast) break;
  }
  return isFollowed;
}

/// A local that gets its first value under a condition.
bool mayBeUnset(Memory &memory, const Object &object) {
  const VarDecl *variable = object.kind == Object::Kind::Outer ? object.declaration : nullptr;
  return variable && variable->isLocalVarDecl() && variable->hasLocalStorage() && !variable->hasInit() &&
         variable->getType()->isPointerType() && memory.constancy.isOnlyNamed(*variable) &&
         !setsFirst(memory.syntax.function->getBody(), variable);
}

/// The array may end before this constant subscript, as a flexible member does.
bool mayEndBefore(QualType array, const Polynomial &index) {
  const auto *fixed = dyn_cast<ConstantArrayType>(array->getUnqualifiedDesugaredType());
  return array->isIncompleteArrayType() || (fixed && index.constant() >= fixed->getSExtSize());
}

} // namespace

std::string spellAsBase(Memory &memory, const std::string &owner, QualType type, QualType base) {
  // A cast of this kind also reaches a private base.
  if (type.isConstQualified()) base.addConst();
  return "((" + memory.source.spell(memory.context.getLValueReferenceType(base)) + ")" + owner + ")";
}

std::string spellMember(Memory &memory, const std::string &owner, QualType type, const PathStep &step) {
  if (step.field->isAnonymousStructOrUnion()) return owner;
  if (memory.visibility.isAccessible(*step.field) && step.field->getIdentifier()) {
    const RecordDecl *home = step.field->getParent();
    while (home->isAnonymousStructOrUnion()) home = cast<RecordDecl>(home->getParent());
    const bool isFound = leadsTo(type->getAsCXXRecordDecl(), *step.field, home);
    return spellSelection(isFound ? owner : spellAsBase(memory, owner, type, memory.context.getCanonicalTagType(home)),
                          step.field->getNameAsString());
  }
  // Code that the region calls can reach members that the region itself cannot name. The array is there to fail in a
  // build that lays the class out in another way.
  const std::string pointer = memory.source.spell(memory.context.getPointerType(step.type.getNonReferenceType()));
  const std::string size = std::to_string(memory.context.getTypeSizeInChars(type).getQuantity());
  const std::string address = "((const char *)__builtin_addressof(" + owner + ") + " +
                              memory.symbols.spell(step.index) + " * sizeof(char[sizeof(" + owner + ") == " + size +
                              " ? 1 : -1]))";
  return step.type->isReferenceType() ? "(**(" + pointer + " const *)" + address + ")"
                                      : "(*(" + pointer + ")(void *)" + address + ")";
}

std::optional<LvalueText> spellPlace(Memory &memory, const Lvalue &place, const Reached &reached) {
  const Object &object = memory[place.object];
  const auto isFixed = [&](const PathStep &step) {
    return !step.isCast && memory.symbols.isInvariant(step.index) && !(step.field && step.field->isBitField());
  };
  if (object.isInside() || object.kind == Object::Kind::Private || !std::ranges::all_of(place.path, isFixed))
    return std::nullopt;
  LvalueText spelling = object.spelling;
  const auto requireReached = [&](const std::string &element) {
    const auto condition = reached(element);
    if (condition) spelling.require(*condition);
    return condition.has_value();
  };
  if (mayBeUnset(memory, object)) requireReached(spelling.text);
  for (std::size_t i = 0; i < place.path.size(); i++) {
    const PathStep &step = place.path[i];
    const QualType whole = i > 0 ? place.path[i - 1].type : object.type;
    if (step.field) {
      spelling.text = spellMember(memory, spelling.text, whole, step);
      if (step.field->getParent()->isUnion() && step.type->isRecordType() && !requireReached(spelling.text))
        return std::nullopt;
      continue;
    }
    const std::string index = memory.symbols.spell(step.index);
    const bool throughPointer = i == 0 && object.kind == Object::Kind::Target && !object.size;
    const bool isOnlyElement = throughPointer && step.index.isZero() && step.type->isRecordType();
    if (isOnlyElement) {
      if (!isFollowedBeforeRegion(memory, object) && !requireReached(spelling.text)) return std::nullopt;
      spelling.require(spelling.text);
    } else if (i == 0 && object.size && knownAs(object.handleType) == Known::Vector) {
      spelling.require("(" + memory.target.sizeType + ")" + index + " < " + spelling.text + ".size()");
    } else if (!step.index.constant() || (object.isIndexed() && static_cast<int>(i) <= object.tables) ||
               (i > 0 && mayEndBefore(whole, step.index))) {
      if (!requireReached(spelling.text + "[" + index + "]")) return std::nullopt;
    }
    const bool toMember = i + 1 < place.path.size() && place.path[i + 1].field;
    spelling.text += (isOnlyElement && toMember ? "\2[" : "[") + index + "]" + (i == 0 ? object.rowMember : "");
  }
  std::erase(spelling.text, '\2');
  return spelling;
}

LvalueText spellPlace(Memory &memory, const Lvalue &place) {
  return *spellPlace(memory, place, [](const std::string &) { return "1"; });
}

std::vector<std::string> namesOf(Memory &memory, const Lvalue &place) {
  std::vector<std::string> names = memory[place.object].names;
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

std::optional<std::string> spellThroughGetter(Memory &memory, const Lvalue &place) {
  const FieldDecl *field = place.path.empty() ? nullptr : place.path.back().field;
  const CXXMethodDecl *getter = field && !memory.visibility.isAccessible(*field) ? getterOf(*field) : nullptr;
  if (!getter) return std::nullopt;
  Lvalue owner = place;
  owner.path.pop_back();
  if (!leadsTo(memory.typeOf(owner)->getAsCXXRecordDecl(), *getter, getter->getParent())) return std::nullopt;
  return spellSelection(spellPlace(memory, owner).text, getter->getNameAsString() + "()");
}

} // namespace loopweave::walk
