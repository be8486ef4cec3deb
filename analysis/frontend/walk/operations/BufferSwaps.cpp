#include "analysis/frontend/walk/operations/BufferSwaps.h"

#include "analysis/frontend/ast/Swaps.h"
#include "analysis/frontend/walk/values/Handles.h"
#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Strings.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {
namespace {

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

BufferSwaps::BufferSwaps(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, CallStack &stack,
                         Assumptions &assumptions, Recorder &recorder, Environment &environment,
                         FixedMemory &invariants)
    : memory(memory), symbols(memory.symbols), fixpoint(fixpoint), context(memory.context), point(point), stack(stack),
      assumptions(assumptions), recorder(recorder), environment(environment), invariants(invariants) {}

bool BufferSwaps::swapContents(const Value &first, const Value &second, QualType type) {
  const auto one = admit(first, type), other = admit(second, type);
  if (!one || !other) return false;
  const Origin old = originOf(*one);
  receive(*one, originOf(*other));
  receive(*other, old);
  return true;
}

bool BufferSwaps::storeExchanged(const Value &pointer, const Value &value, QualType type, const Expr *lvalue) {
  const auto index = holdsHandle(type) ? admit(pointer, type) : std::nullopt;
  if (!index) return false;
  const bool isUnmoved = std::ranges::all_of(
      value.places, [](const Lvalue &place) { return place.path.size() == 1 && place.path[0].index.isZero(); });
  if (value.origin && isUnmoved && context.hasSameUnqualifiedType(fixpoint.exchanged[value.origin->place].type, type))
    receive(*index, *value.origin);
  else
    recorder.refuse(
        lvalue, "the region changes '" + memory.source.spell(lvalue) + "', and not by a swap",
        {{memory.source.locate(lvalue), "work with a local copy of the pointer, and store it after the region"}});
  return true;
}

std::optional<Value> BufferSwaps::loadExchanged(const Value &pointer, QualType type, const Expr *lvalue,
                                                const Load &loadFirstContents) {
  const auto index = pointer.places.size() == 1 && !isRedirecting ? exchangedAround(pointer.places[0]) : std::nullopt;
  if (!index) return std::nullopt;
  const Lvalue &place = pointer.places[0];
  const Exchanged own = fixpoint.exchanged[*index];
  const std::size_t depth = own.place.path.size();
  const llvm::SaveAndRestore redirecting(isRedirecting, true);
  const auto contents = contentsOf(*index);
  if (contents.empty()) refuseSwaps(*index, memory.source.locate(stack.anchor(lvalue)));

  Value redirected = pointer;
  if (!contents.empty() && (contents.size() > 1 || contents[0].first != *index)) {
    redirected.places.clear();
    for (const auto &[other, where] : contents) {
      redirected.places.push_back(counterpart(fixpoint.exchanged[other].place, place, depth));
      redirected.places.back().where = contents.size() > 1 ? std::optional(where) : std::nullopt;
    }
    // The expression to replace: the innermost in the statement's own text, or else in a call that it makes.
    Redirection redirection = {.source = place, .places = redirected.places, .at = stack.anchor(lvalue)};
    std::size_t length = place.path.size();
    for (const bool isOwnText : {false, true})
      for (std::size_t i = depth; i <= place.path.size(); i++) {
        const Mention &mention = place.mentionAt(i);
        const VarDecl *named = variableOf(mention.expression);
        if (mention.expression && !(named && named->isImplicit()) && isOwnText == (mention.frame == stack.textFrame()))
          std::tie(redirection.mention, length) = std::pair(mention, i);
      }
    for (Lvalue &other : redirection.places) other.path.resize(other.path.size() - (place.path.size() - length));
    recorder.trace().redirections.push_back(redirection);
  }
  Value value = loadFirstContents(redirected);
  const auto firstValue = [&](int other) {
    const Lvalue part = counterpart(fixpoint.exchanged[other].place, place, depth);
    const auto spelling = invariants.spellIfInvariant(part);
    return spelling ? valueAt(memory, part, type, *spelling) : Value();
  };
  for (const auto &[other, one] : llvm::enumerate(fixpoint.exchanged))
    if (one.leader == own.leader) equateSizes(value, firstValue(own.leader), firstValue(static_cast<int>(other)));
  if (place.path.size() == depth) value.origin = originOf(*index);
  return value;
}

void BufferSwaps::checkNotExchanged(const Lvalue &place, const Expr *at) {
  for (const Exchanged &one : fixpoint.exchanged)
    if (!isRedirecting && at && mayOverlap(one.place, place))
      recorder.refuse(at, "'" + namesOf(memory, one.place).front() +
                              "' is swapped in the region, so it can only be read there, " +
                              "element by element or member by member");
}

std::optional<int> BufferSwaps::exchangedAround(const Lvalue &place) const {
  for (const auto &[index, one] : llvm::enumerate(fixpoint.exchanged))
    if (one.place.contains(place)) return index;
  return std::nullopt;
}

std::vector<std::pair<int, isl::set>> BufferSwaps::contentsOf(int index) {
  std::vector<std::pair<int, isl::set>> found;
  const auto contents = symbols.affine(originOf(index).contents, point.rank());
  for (const auto &[other, one] : llvm::enumerate(fixpoint.exchanged)) {
    if (!contents || one.leader != fixpoint.exchanged[index].leader) continue;
    const isl::set where =
        contents->eq_set(constant(point.rank(), static_cast<int>(other))).gist(point.domain).coalesce();
    if (point.domain.is_empty() ? static_cast<int>(other) == index : !where.is_disjoint(point.domain))
      found.emplace_back(other, where);
  }
  return found;
}

void BufferSwaps::refuseSwaps(int index, const Location &at) {
  const std::string name = "'" + namesOf(memory, fixpoint.exchanged[index].place).front() + "'";
  recorder.refuse({at,
                   "cannot tell what " + name + " holds here",
                   {{at, "a swap has to run in each iteration of one loop, or outside all loops"}}});
}

/// The number of the place among those that are exchanged, if it can be one.
std::optional<int> BufferSwaps::admit(const Value &pointer, QualType type) {
  if (pointer.places.size() != 1 || pointer.places[0].where || !isSwappedCheaply(type)) return std::nullopt;
  Lvalue place = pointer.places[0];
  const bool isNumberInArray = !place.path.empty() && !place.path.back().field && !holdsHandle(type);
  const bool isInsideLibrary = llvm::any_of(place.path, [&](const PathStep &step) {
    return step.field && step.field->isReserved(context.getLangOpts()) != ReservedIdentifierStatus::NotReserved;
  });
  if (environment.isTracked(place.object) || isNumberInArray || isInsideLibrary ||
      memory[place.object].kind == Object::Kind::Rows || !context.hasSameUnqualifiedType(memory.typeOf(place), type))
    return std::nullopt;
  fixpoint.sawExchange |= holdsHandle(type);
  if (!fixpoint.followsExchanges || !invariants.spellIfInvariant(place)) return std::nullopt;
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

Origin BufferSwaps::originOf(int index) {
  return {index, environment.valueOf(fixpoint.exchanged[index].standIn).number};
}

void BufferSwaps::receive(int index, const Origin &origin) {
  const auto [kept, dropped] = std::minmax({fixpoint.exchanged[index].leader, fixpoint.exchanged[origin.place].leader});
  for (Exchanged &one : fixpoint.exchanged)
    if (one.leader == dropped) one.leader = kept;
  fixpoint.foundFact |= kept != dropped;
  environment.assign({fixpoint.exchanged[index].standIn}, Value::of(origin.contents), true);
}

/// Gives `value` the sizes and strides of `leader`, at the price of their being those of `other` too.
void BufferSwaps::equateSizes(Value &value, const Value &leader, const Value &other) {
  for (auto &[key, member] : value.members)
    if (leader.find(key) && other.find(key)) equateSizes(member, *leader.find(key), *other.find(key));
  if (value.kind != leader.kind || leader.number == other.number) return;
  const Need need = {leader.number - other.number, point.flow.may, islValue(0), islValue(0)};
  value.number = leader.number;
  if (value.isInteger())
    value.needs.push_back(need);
  else
    assumptions.commit({need}, point.here());
}

} // namespace loopweave::walk
