#include "analysis/frontend/walk/state/Recorder.h"

using namespace clang;

namespace loopweave::walk {

Recorder::Recorder(Memory &memory, FixpointState &fixpoint, const ProgramPoint &point, CallStack &stack)
    : memory(memory), fixpoint(fixpoint), point(point), stack(stack) {}

void Recorder::refuse(const Stmt *at, const std::string &message, std::vector<Note> notes) {
  if (!stack.inText()) notes.push_back({memory.source.locate(stack.anchor(at)), "reached through this call"});
  refuse({memory.source.locate(at), message, std::move(notes)});
}

void Recorder::addEffect(const Stmt *at, const std::string &description, bool leaves) {
  const std::string callee = stack.inText() ? "" : " in '" + stack.calledFromText()->getNameAsString() + "'";
  current.effects.push_back({memory.source.locate(stack.anchor(at)), description + callee, leaves});
  changes++;
  // The user's own threads stop nothing that the others do.
  if (!leaves || point.inUsersThreads) return;
  left = left.unite(point.here().params()).coalesce();
  if (point.rank() > 0 && !std::exchange(fixpoint.mayLeaveLoop, true)) fixpoint.foundFact |= fixpoint.reliesOnWholeLoop;
}

void Recorder::addHostOnly(const Stmt *at, const std::string &description) {
  current.hostOnly.push_back({memory.source.locate(stack.anchor(at)), description});
}

void Recorder::noteAddresses(const Value &value, const Value *other) {
  for (const Value::Member &member : value.members) noteAddresses(member.value);
  for (const Lvalue &place : value.places) {
    const auto isElsewhere = [&](const Lvalue &each) {
      return each.object != place.object && !memory[each.object].isOfRegion();
    };
    current.comparesAddresses |= other && !memory[place.object].isOfRegion();
    current.usesAddress |=
        !memory[place.object].isOfRegion() && (!other || std::ranges::any_of(other->places, isElsewhere));
  }
}

void Recorder::noteGlobalRead(const Stmt *at, const std::string &description) {
  if (!firstGlobalRead) firstGlobalRead = {memory.source.locate(stack.anchor(at)), description};
}

void Recorder::dropEffectsSince(const Effects &before) {
  current.effects.resize(before.count);
  dropUnknownCallSince(before);
}

Undo Recorder::checkpoint() {
  return [this, saved = std::tuple(current, changes, refused, firstUnknownCall, left)] {
    std::tie(current, changes, refused, firstUnknownCall, left) = saved;
  };
}

Undo Recorder::checkpointRefusal() {
  return [this, saved = refused] { refused = saved; };
}

bool Trace::isRepeatable() const {
  return effects.empty() && assigned.empty() && !costly && hostOnly.empty() && redirections.empty() &&
         std::ranges::all_of(touches, [](const Touch &touch) { return touch.holder >= 0; });
}

} // namespace loopweave::walk
