#include "analysis/frontend/walk/drafting/FinalValues.h"

using namespace clang;

namespace loopweave::walk {

FinalValues::FinalValues(Evaluator &evaluator, Outline &outline, Bindings &binder)
    : memory(evaluator.memory), symbols(evaluator.memory.symbols), point(evaluator.point),
      assumptions(evaluator.assumptions), recorder(evaluator.recorder), environment(evaluator.environment),
      outline(outline), binder(binder) {}

void FinalValues::noteLastValue(int object, const Value &value) {
  const Variable &lifetime = memory[object].lifetime;
  if (memory[object].kind != Object::Kind::Outer || !(lifetime.liveOut || lifetime.repeated)) return;
  const auto now = value.isInteger() && value.needs.empty() ? symbols.affine(value.number, point.rank()) : std::nullopt;
  const auto [entry, isFirst] =
      lastValues.try_emplace(object, now ? std::optional(now->intersect_domain(point.domain)) : now);
  if (isFirst) return;
  if (now && entry->second)
    entry->second = entry->second->subtract_domain(point.domain).union_add(now->intersect_domain(point.domain));
  else
    entry->second.reset();
}

/// It is assigned after the loops, which is too late for code that an effect leads to.
void FinalValues::checkSetLate(const std::string &name, const std::vector<Note> &notes) {
  for (const Draft &draft : outline.drafts)
    for (const Effect &effect : draft.statement.effects)
      if (!effect.isQuiet && effect.ending.empty())
        recorder.refuse({effect.location,
                         "'" + name + "' could be looked at after " + effect.description +
                             ", and the new loops set it only at their end",
                         notes});
}

void FinalValues::addFinalValues() {
  for (const auto &[index, last] : lastValues) {
    const Object &object = memory[index];
    const Value value = environment.valueOf(index);
    FinalValue result = {object.spelling.text, memory.source.spell(object.type), last.value_or(constant(0, 0))};
    if (!last && !environment.isExact(value)) {
      environment.moveToMemory(index);
      continue;
    }
    // Were it assigned only for some sizes, compilers would warn of the others.
    if (last && object.lifetime.start == Variable::Start::Indeterminate && !object.lifetime.repeated)
      result.value = last->union_add(constant(0, 0).subtract_domain(last->domain()));
    if (!last) {
      assumptions.commit(value.needs, point.domain);
      result.text = binder.spell(value, object.type);
    }
    if (!object.lifetime.isLocal || findNode(memory.syntax.function->getBody(), llvm::IsaPred<CXXTryStmt>))
      checkSetLate(object.names[0], {{object.location, "declare it in the loop"}});
    outline.finalValues.push_back(result);
  }
}

void FinalValues::leaveLoop(const LastValues &outer, int position, int width) {
  for (const auto &[object, last] : std::exchange(lastValues, outer)) {
    if (!last) {
      lastValues[object].reset();
      continue;
    }
    // { [outer] -> [outer, the last iteration that assigns it] }
    const isl::map around = call(isl_map_project_out, last->domain().identity(), isl_dim_in, position, width);
    const isl::pw_aff latest = last->pullback(around.lexmax_pw_multi_aff()).coalesce();
    const auto [entry, isFirst] = lastValues.try_emplace(object, latest);
    if (!isFirst && entry->second) entry->second = entry->second->subtract_domain(latest.domain()).union_add(latest);
  }
}

void FinalValues::leaveUncertain(const LastValues &outer) {
  for (const auto &[object, last] : std::exchange(lastValues, outer)) lastValues[object].reset();
}

Undo FinalValues::checkpoint() {
  return [this, saved = lastValues] { lastValues = saved; };
}

} // namespace loopweave::walk
