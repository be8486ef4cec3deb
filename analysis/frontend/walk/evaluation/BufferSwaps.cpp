// Vectors, structs and pointers in memory that the region swaps.
//
//   for (int t = 0; t < steps; t++) {            for (int t = 0; t < steps; t++) {
//     for (...) v[i] = f(u[i]);                    double *u_now = t % 2 == 0 ? u_data : v_data, *v_now = ...;
//     u.swap(v);                                   for (...) v_now[i] = f(u_now[i]);
//   }                                            }
//                                                if (steps % 2 == 1) { the swap }
//
// Nothing moves until the new loops have ended. Each such place has a tracked integer that says whose first contents it
// holds by now, a swap exchanges those integers, and a load goes to the place that its integer names.
#include "analysis/frontend/walk/evaluation/Evaluator.h"
#include "analysis/model/Strings.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// Whether the test holds for the type or, if it is a class of the user's, for a member or a base.
bool anyPart(QualType type, bool (*test)(QualType)) {
  if (test(type)) return true;
  const RecordDecl *record = knownAs(type) == Known::None ? type->getAsRecordDecl() : nullptr;
  if (!record) return false;
  const auto *derived = dyn_cast<CXXRecordDecl>(record);
  return std::ranges::any_of(record->fields(), [&](const FieldDecl *one) { return anyPart(one->getType(), test); }) ||
         (derived && llvm::any_of(derived->bases(), [&](const auto &base) { return anyPart(base.getType(), test); }));
}

/// A swap of it would copy elements, or run the user's code.
bool resistsSwap(QualType type) {
  if (isArray(type) || type->isUnionType() || type.isVolatileQualified() || type->isReferenceType()) return true;
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record) return false;
  if (knownAs(type) == Known::Vector) {
    // A short string keeps its characters inside itself, and another allocator may have to copy.
    const auto arguments = cast<ClassTemplateSpecializationDecl>(record)->getTemplateArgs().asArray();
    const CXXRecordDecl *allocator = arguments.back().getAsType()->getAsCXXRecordDecl();
    return arguments.size() > 2 ||
           (arguments.size() == 2 && (!allocator || allocator->getDefinition() == nullptr || !allocator->isEmpty()));
  }
  if (knownAs(type) != Known::None || record->isTriviallyCopyable()) return false;
  const auto isUsersMove = [](const CXXMethodDecl *method) {
    const auto *constructor = dyn_cast<CXXConstructorDecl>(method);
    return (constructor ? constructor->isMoveConstructor() : method->isMoveAssignmentOperator()) &&
           (!method->isDefaulted() || method->getAccess() != AS_public);
  };
  return !record->hasMoveConstructor() || !record->hasMoveAssignment() || record->isDynamicClass() ||
         llvm::any_of(record->methods(), isUsersMove) ||
         (record->getDestructor() && !record->getDestructor()->isDefaulted());
}

bool mayOverlap(const Lvalue &one, const Lvalue &other) {
  if (one.object != other.object) return false;
  for (const auto &[mine, theirs] : llvm::zip(one.path, other.path)) {
    if (mine.isCast || theirs.isCast || (mine.field && mine.field->getParent()->isUnion())) break;
    if (mine.field != theirs.field || (mine.index - theirs.index).constant().value_or(0) != 0) return false;
  }
  return true;
}

/// The part of `whole` that matches `part`, which lies `depth` steps inside another object of that type.
Lvalue counterpart(Lvalue whole, const Lvalue &part, std::size_t depth) {
  for (PathStep step : llvm::drop_begin(part.path, depth)) {
    step.mention = {};
    whole.path.push_back(step);
  }
  return whole;
}

} // namespace

std::optional<int> Evaluator::exchangedAround(const Lvalue &place) const {
  for (const auto &[index, one] : llvm::enumerate(fixpoint.exchanged))
    if (one.place.contains(place)) return index;
  return std::nullopt;
}

void Evaluator::checkNotExchanged(const Lvalue &place, const Expr *at) {
  for (const Exchanged &one : fixpoint.exchanged)
    if (!isRedirecting && at && mayOverlap(one.place, place))
      refuse(at, "'" + memory.namesOf(one.place).front() +
                     "' is swapped in the region, so it can only be read there, " +
                     "element by element or member by member");
}

/// The number of the place among those that are exchanged, if it can be one.
std::optional<int> Evaluator::admit(const Value &pointer, QualType type) {
  if (pointer.places.size() != 1 || pointer.places[0].where || anyPart(type, resistsSwap)) return std::nullopt;
  Lvalue place = pointer.places[0];
  const bool isNumberInArray = !place.path.empty() && !place.path.back().field && !anyPart(type, isHandle);
  const bool isInsideLibrary = llvm::any_of(place.path, [&](const PathStep &step) {
    return step.field && step.field->isReserved(context.getLangOpts()) != ReservedIdentifierStatus::NotReserved;
  });
  if (isTracked(place.object) || isNumberInArray || isInsideLibrary ||
      memory[place.object].kind == Object::Kind::Rows || !context.hasSameUnqualifiedType(memory.typeOf(place), type))
    return std::nullopt;
  fixpoint.sawExchange |= anyPart(type, isHandle);
  if (!fixpoint.followsExchanges || !spellIfInvariant(place)) return std::nullopt;
  if (const auto known = exchangedAround(place))
    return fixpoint.exchanged[*known].place == place ? known : std::nullopt;
  if (llvm::any_of(fixpoint.exchanged, [&](const Exchanged &one) { return mayOverlap(one.place, place); }))
    return std::nullopt;

  const int index = count(fixpoint.exchanged);
  for (std::size_t length = 0; length <= place.path.size(); length++) place.mentionAt(length) = {};
  const int standIn = memory.inner(&fixpoint.exchanged, index, context.IntTy);
  memory[standIn] = {.kind = Object::Kind::Outer, .type = context.IntTy, .names = {""}, .standsFor = index};
  memory[standIn].lifetime.liveOut = false;
  fixpoint.exchanged.push_back({place, type.getUnqualifiedType(), standIn, index});
  // What it leads to may end up under another name.
  fixpoint.escaped.insert(place.object);
  fixpoint.foundFact = true;
  return index;
}

void Evaluator::receive(int index, const Origin &origin) {
  const auto [kept, dropped] = std::minmax({fixpoint.exchanged[index].leader, fixpoint.exchanged[origin.place].leader});
  for (Exchanged &one : fixpoint.exchanged)
    if (one.leader == dropped) one.leader = kept;
  fixpoint.foundFact |= kept != dropped;
  assign({fixpoint.exchanged[index].standIn}, Value::of(origin.contents), true);
}

Origin Evaluator::originOf(int index) { return {index, valueOf(fixpoint.exchanged[index].standIn).number}; }

bool Evaluator::swapContents(const Value &first, const Value &second, QualType type) {
  const auto one = admit(first, type), other = admit(second, type);
  if (!one || !other) return false;
  const Origin old = originOf(*one);
  receive(*one, originOf(*other));
  receive(*other, old);
  return true;
}

bool Evaluator::storeExchanged(const Value &pointer, const Value &value, QualType type, const Expr *lvalue) {
  const auto index = anyPart(type, isHandle) ? admit(pointer, type) : std::nullopt;
  if (!index) return false;
  const bool isUnmoved = std::ranges::all_of(
      value.places, [](const Lvalue &place) { return place.path.size() == 1 && place.path[0].index.isZero(); });
  if (value.origin && isUnmoved && context.hasSameUnqualifiedType(fixpoint.exchanged[value.origin->place].type, type))
    receive(*index, *value.origin);
  else
    refuse(lvalue, "the region changes '" + memory.source.spell(lvalue) + "', and not by a swap",
           {{memory.source.locate(lvalue), "work with a local copy of the pointer, and store it after the region"}});
  return true;
}

std::vector<std::pair<int, isl::set>> Evaluator::contentsOf(int index) {
  std::vector<std::pair<int, isl::set>> found;
  const auto contents = symbols.affine(originOf(index).contents, rank());
  for (const auto &[other, one] : llvm::enumerate(fixpoint.exchanged)) {
    if (!contents || one.leader != fixpoint.exchanged[index].leader) continue;
    const isl::set where = contents->eq_set(constant(rank(), static_cast<int>(other))).gist(domain).coalesce();
    if (domain.is_empty() ? static_cast<int>(other) == index : !where.is_disjoint(domain))
      found.emplace_back(other, where);
  }
  return found;
}

/// Gives `value` the sizes and strides of `leader`, at the price of their being those of `other` too.
void Evaluator::equateSizes(Value &value, const Value &leader, const Value &other) {
  for (auto &[key, member] : value.members)
    if (leader.find(key) && other.find(key)) equateSizes(member, *leader.find(key), *other.find(key));
  if (value.kind != leader.kind || leader.number == other.number) return;
  const Need need = {leader.number - other.number, flow.may, islValue(0), islValue(0)};
  value.number = leader.number;
  if (value.isInteger())
    value.needs.push_back(need);
  else
    commit({need}, here());
}

std::optional<Value> Evaluator::loadExchanged(const Value &pointer, QualType type, const Expr *lvalue) {
  const auto index = pointer.places.size() == 1 && !isRedirecting ? exchangedAround(pointer.places[0]) : std::nullopt;
  if (!index) return std::nullopt;
  const Lvalue &place = pointer.places[0];
  const Exchanged own = fixpoint.exchanged[*index];
  const std::size_t depth = own.place.path.size();
  const llvm::SaveAndRestore redirecting(isRedirecting, true);
  const auto contents = contentsOf(*index);
  if (contents.empty()) refuseSwaps(*index, memory.source.locate(anchor(lvalue)));

  Value redirected = pointer;
  if (!contents.empty() && (contents.size() > 1 || contents[0].first != *index)) {
    redirected.places.clear();
    for (const auto &[other, where] : contents) {
      redirected.places.push_back(counterpart(fixpoint.exchanged[other].place, place, depth));
      redirected.places.back().where = contents.size() > 1 ? std::optional(where) : std::nullopt;
    }
    // The expression to replace: the innermost in the statement's own text, or else in a call that it makes.
    Redirection redirection = {.source = place, .places = redirected.places, .at = anchor(lvalue)};
    std::size_t length = place.path.size();
    for (const bool isOwnText : {false, true})
      for (std::size_t i = depth; i <= place.path.size(); i++) {
        const Mention &mention = place.mentionAt(i);
        const VarDecl *named = variableOf(mention.expression);
        if (mention.expression && !(named && named->isImplicit()) &&
            isOwnText == (mention.frame == frames[textFrames - 1].id))
          std::tie(redirection.mention, length) = std::pair(mention, i);
      }
    for (Lvalue &other : redirection.places) other.path.resize(other.path.size() - (place.path.size() - length));
    trace.redirections.push_back(redirection);
  }
  Value value = load(redirected, type, lvalue);
  const auto firstValue = [&](int other) {
    const Lvalue part = counterpart(fixpoint.exchanged[other].place, place, depth);
    const auto spelling = spellIfInvariant(part);
    return spelling ? memory.valueAt(part, type, *spelling) : Value();
  };
  for (const auto &[other, one] : llvm::enumerate(fixpoint.exchanged))
    if (one.leader == own.leader) equateSizes(value, firstValue(own.leader), firstValue(static_cast<int>(other)));
  if (place.path.size() == depth) value.origin = originOf(*index);
  return value;
}

void Evaluator::refuseSwaps(int index, const Location &at) {
  if (refusal) return;
  const std::string name = "'" + memory.namesOf(fixpoint.exchanged[index].place).front() + "'";
  refusal = {at,
             "cannot tell what " + name + " holds here",
             {{at, "a swap has to run in each iteration of one loop, or outside all loops"}}};
}

} // namespace loopweave::walk
