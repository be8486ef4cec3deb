#include "analysis/frontend/walk/state/Environment.h"

#include "analysis/frontend/walk/values/Handles.h"
#include "analysis/model/Strings.h"

#include <ranges>

using namespace clang;

namespace loopweave::walk {
namespace {

bool isScalar(QualType type) {
  return type->isIntegralOrEnumerationType() || type->isPointerType() || knownAs(type) == Known::Iterator;
}

/// Those of one call, or all.
void forgetMentions(Value &value, std::optional<int> frame = {}) {
  for (Lvalue &place : value.places)
    for (std::size_t length = 0; length <= place.path.size(); length++)
      if (!frame || place.mentionAt(length).frame == *frame) place.mentionAt(length) = {};
  for (Value::Member &member : value.members) forgetMentions(member.value, frame);
}

} // namespace

Environment::Environment(Memory &memory, FixpointState &fixpoint, ProgramPoint &point, EarlierValues &earlier,
                         CallStack &stack, Recorder &recorder)
    : memory(memory), symbols(memory.symbols), fixpoint(fixpoint), point(point), earlier(earlier), stack(stack),
      recorder(recorder) {}

std::optional<int> Environment::objectOf(const VarDecl &variable) {
  if (const auto copy = privateCopies.find(stack.nodeOf(variable.getCanonicalDecl())); copy != privateCopies.end())
    return copy->second;
  for (const Frame &frame : llvm::reverse(stack.all()))
    if (const auto object = memory.findInner(&variable, frame.id)) return object;
  return memory.outer(variable);
}

int Environment::declare(const VarDecl &variable, Value value) {
  const int object = memory.inner(&variable, stack.top().id, variable.getType());
  memory[object] = {.declaration = &variable,
                    .type = variable.getType(),
                    .names = {variable.getNameAsString()},
                    .location = memory.source.locate(variable.getLocation()),
                    .depth = point.rank()};
  substitutedLocals.erase(object);
  repeated.erase(object);
  // A callee uses the caller's expression for its argument, but a variable outlives the text of its initializer.
  if (stack.inText())
    forgetMentions(value);
  else if (!isa<ParmVarDecl>(variable))
    forgetMentions(value, stack.top().id);
  if (innermostOf(variable.getType())->isRealFloatingType() && !memory.constancy.isNeverModified(variable))
    value = {.range = value.range};
  point.flow.values[object] = std::move(value);
  return object;
}

Value Environment::valueOf(int object) {
  if (point.flow.values.contains(object)) return point.flow.values[object];
  if (memory[object].kind != Object::Kind::Outer) return memory.unknown(memory[object].type);
  return valueAtStart(object);
}

Value Environment::valueAtStart(int index) {
  const Object &object = memory[index];
  if (object.standsFor) return Value::of(*object.standsFor);
  if (object.declaration && !object.isPrivateCopy && memory.constancy.isUntouched(*object.declaration, object.lifetime))
    if (const auto first = earlier.initializerOf(*object.declaration)) return *first;
  return valueAt(memory, {index}, object.type, object.spelling);
}

void Environment::assign(const Lvalue &place, const Value &value, bool surely) {
  const int index = place.object;
  const Object &object = memory[index];
  noteChange(index);
  const Value before = valueOf(index);
  Value whole = before;
  Value *part = &whole;
  bool exact = surely;
  for (const PathStep &step : place.path) {
    const auto key = step.field ? keyOf(step.field) : step.index.constant();
    if (!key || step.isCast || (step.field && step.field->getParent()->isUnion())) {
      exact = false;
      break;
    }
    part = &part->member(*key);
  }
  // Through a cast it may reach any other part.
  if (std::ranges::any_of(place.path, &PathStep::isCast)) noteEscape(*(part = &whole), std::nullopt);
  *part = exact ? value : place.path.empty() ? memory.unknown(object.type) : Value();
  part->loadedBy = -1;
  if (!place.path.empty()) whole.origin.reset();
  forgetMentions(whole);
  if (!exact || leaking.contains(index) || fixpoint.escaped.contains(index)) noteEscape(value, std::nullopt);
  const bool isFloating = innermostOf(object.type)->isRealFloatingType();
  if (!isFloating)
    point.flow.values[index] = whole;
  else if (object.type->isRealFloatingType())
    point.flow.values[index] = {.range = exact && place.path.empty() ? value.range : RealRange()};

  for (const auto &[loop, older] : loops)
    if (!isFloating && (object.kind == Object::Kind::Outer || older.contains(index)))
      fixpoint.foundStore |= fixpoint.storedIn[loop].insert(index).second;
  fixpoint.foundFact |= fixpoint.foundStore;
  if (!stack.inText() || !namedOnce.contains(index) || !isSubstituted(index)) changedObjects.push_back(index);
  if (!isSubstituted(index)) return;
  recorder.trace().assigned.insert(index);
  if (surely && place.path.empty()) point.flow.assigned.insert(index);
}

bool Environment::isTracked(int index) {
  const Object &object = memory[index];
  if (object.kind != Object::Kind::Outer) return !object.isIndexed();
  return outerCounters.contains(index) || object.standsFor ||
         (object.declaration && !object.handle && object.lifetime.exclusive && isScalar(object.type) &&
          !object.type.isVolatileQualified() && memory.constancy.isModifiedInRegion(*object.declaration));
}

bool Environment::hasKnownValue(int index) {
  const Object &object = memory[index];
  return isTracked(index) || (object.kind == Object::Kind::Outer && object.declaration && object.lifetime.exclusive &&
                              object.type->isRealFloatingType() && !object.type.isVolatileQualified());
}

bool Environment::isSubstituted(int object) {
  if (memory[object].kind != Object::Kind::Outer) return substitutedLocals.contains(object);
  return isTracked(object) && !fixpoint.inMemory.contains(object);
}

bool Environment::isExact(const Value &value) {
  if (value.isInteger()) return symbols.isExact(value.number);
  isl::set covered = universe(point.rank()).complement();
  return value.isPointer() && std::ranges::all_of(value.places, [&](const Lvalue &place) {
           const isl::set where = lift(place.where.value_or(universe(0)), point.rank());
           const bool alone = covered.is_disjoint(where);
           covered = covered.unite(where);
           const Object::Kind kind = memory[place.object].kind;
           return alone && kind != Object::Kind::Local && kind != Object::Kind::Private &&
                  std::ranges::all_of(place.path,
                                      [&](const PathStep &step) { return symbols.isExact(step.index * step.stride); });
         });
}

void Environment::moveToMemory(int object) {
  if (!fixpoint.inMemory.contains(object))
    fixpoint.widenings.emplace_back([object](FixpointState &all) { all.inMemory.insert(object); });
}

bool Environment::hasEscaped(int object) {
  const auto isLost = [&](const VarDecl *view) {
    const auto own = memory.outer(*view);
    return !own || memory.opaqueHandles.contains(view) || fixpoint.escaped.contains(*own);
  };
  return fixpoint.escaped.contains(object) || std::ranges::any_of(memory[object].views, isLost) ||
         (memory[object].handle && hasEscaped(memory[object].handle->object));
}

void Environment::noteEscape(const Value &value, std::optional<int> into) {
  for (const Value::Member &member : value.members) noteEscape(member.value, into);
  for (const Lvalue &place : value.places) {
    const Object &object = memory[place.object];
    if (!into && fixpoint.escaped.insert(place.object).second) fixpoint.foundFact |= hasKnownValue(place.object);
    if (isSubstituted(place.object)) moveToMemory(place.object);
    if (!into && !object.type.isConstQualified()) noteChange(place.object);
    if (object.kind != Object::Kind::Local || !object.declaration) continue;
    // Its storage may move, so its address must not outlast a statement.
    const Diagnostic why = {object.location,
                            "the address of '" + object.names.back() + "' is kept in another variable"};
    for (const Frame &frame : stack.all())
      if (memory.findInner(object.declaration, frame.id) == place.object)
        fixpoint.widenings.emplace_back(
            [why, node = Node(object.declaration, frame.id)](FixpointState &all) { all.tied.emplace(node, why); });
  }
}

void Environment::repeat(const VarDecl &variable, int object) {
  const std::function<void(const Value &)> addTargets = [&](const Value &value) {
    for (const Value::Member &member : value.members) addTargets(member.value);
    for (const Lvalue &place : value.places)
      if (memory[place.object].kind == Object::Kind::Private && !memory[place.object].declaration)
        repeat(variable, place.object);
  };
  if (repeated.emplace(object, stack.nodeOf(&variable)).second) addTargets(valueOf(object));
}

void Environment::noteChange(int object) {
  const auto found = repeated.find(object);
  if (found == repeated.end()) return;
  const auto *variable = static_cast<const VarDecl *>(found->second.first);
  const Diagnostic why = {memory.source.locate(variable->getLocation()),
                          "'" + variable->getNameAsString() +
                              "' keeps state, so it has to live in one piece with the statements that use it"};
  fixpoint.widenings.emplace_back([why, node = found->second](FixpointState &all) { all.tied.emplace(node, why); });
}

bool Environment::leadsToPrivate(const Value &value) {
  return std::ranges::any_of(value.members,
                             [&](const Value::Member &member) { return leadsToPrivate(member.value); }) ||
         std::ranges::any_of(value.places, [&](const Lvalue &place) {
           const Object &object = memory[place.object];
           const bool isLiteral =
               object.type->isArrayType() && innermostOf(object.type)->isAnyCharacterType() && !object.declaration;
           return object.kind == Object::Kind::Private && !isLiteral;
         });
}

bool Environment::isPointedTo(int object) const {
  const std::function<bool(const Value &)> leadsThere = [&](const Value &value) {
    return std::ranges::any_of(value.members, leadsThere, &Value::Member::value) ||
           contains(value.places | std::views::transform(&Lvalue::object), object);
  };
  return std::ranges::any_of(point.flow.values | std::views::values, leadsThere);
}

const std::set<int> &Environment::enterLoop(const Stmt *loop) {
  loops.push_back({stack.nodeOf(loop), {}});
  for (auto &[object, value] : point.flow.values) {
    loops.back().second.insert(object);
    // The fixpoint does not say which floating-point variables a loop assigns.
    const VarDecl *variable = memory[object].declaration;
    if (value.range != RealRange() && !(variable && memory.constancy.isNeverModified(*variable))) value.range = {};
  }
  return fixpoint.storedIn[stack.nodeOf(loop)];
}

void Environment::makePrivate(int local) {
  memory[local].kind = Object::Kind::Private;
  substitutedLocals.erase(local);
}

Environment::Caller Environment::enterCall() const {
  Caller caller = {{}, changedObjects.size()};
  for (const auto &[object, value] : point.flow.values) caller.objects.insert(object);
  return caller;
}

void Environment::leaveCall(const Caller &caller, const Value &result) {
  const auto isOwn = [&](int object) {
    return !caller.objects.contains(object) && memory[object].kind == Object::Kind::Private;
  };
  std::erase_if(point.flow.values, [&](const auto &entry) {
    return isOwn(entry.first) && !contains(result.places | std::views::transform(&Lvalue::object), entry.first);
  });
  changedObjects.erase(
      std::remove_if(changedObjects.begin() + static_cast<long>(caller.stores), changedObjects.end(), isOwn),
      changedObjects.end());
}

Undo Environment::checkpoint() {
  return [this, saved = std::tuple(substitutedLocals, repeated)] { std::tie(substitutedLocals, repeated) = saved; };
}

} // namespace loopweave::walk
