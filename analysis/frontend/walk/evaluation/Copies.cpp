#include "analysis/frontend/walk/evaluation/Copies.h"

#include "analysis/frontend/ast/Allocations.h"
#include <llvm/ADT/ScopeExit.h>

using namespace clang;

namespace loopweave::walk {
namespace {

/// A value in which each number is a symbol of its own. Nothing if the type holds anything but a few numbers.
std::optional<Value> sampleOf(Memory &memory, QualType type, int &numbers) {
  constexpr int MostNumbers = 32;
  if (type->isRealType() && ++numbers > MostNumbers) return std::nullopt;
  if (type->isRealFloatingType())
    return Value{.kind = Value::Kind::Invariant, .text = "member" + std::to_string(numbers)};
  if (type->isRealType()) return Value::of(memory.symbols.data());
  std::vector<std::pair<std::int64_t, QualType>> parts;
  for (std::int64_t i = 0; i < constantExtent(type).value_or(0) && i <= MostNumbers; i++)
    parts.emplace_back(i, elementOf(type));
  if (const RecordDecl *record = type->getAsRecordDecl(); record && parts.empty() && !record->isUnion())
    for (const FieldDecl *field : record->fields()) parts.emplace_back(keyOf(field), field->getType());
  Value sample;
  for (const auto &[key, part] : parts) {
    const std::optional<Value> value = sampleOf(memory, part, numbers);
    if (!value) return std::nullopt;
    sample.member(key) = *value;
  }
  return parts.empty() ? std::nullopt : std::optional(sample);
}

bool equals(const Value &copy, const Value &sample) {
  if (sample.kind != Value::Kind::Aggregate) return copy == sample;
  return llvm::all_of(sample.members, [&](const Value::Member &member) {
    return copy.find(member.key) && equals(*copy.find(member.key), member.value);
  });
}

bool copiesSample(Evaluator &evaluator, const CXXMethodDecl &method, const Value &sample) {
  const FunctionDecl *definition = evaluator.stack.definitionFor(nullptr, &method);
  if (!definition || !method.getParamDecl(0)->getType()->isReferenceType()) return false;
  const QualType type = method.getFunctionObjectParameterType();
  const int source = evaluator.memory.inner(definition, 0, type), copy = evaluator.memory.inner(definition, 1, type);
  const Expr *call = new (evaluator.memory.context) OpaqueValueExpr(method.getLocation(), type, VK_LValue);
  const llvm::SaveAndRestore outerFlow(evaluator.point.flow);
  const llvm::scope_exit restoring(evaluator.recorder.checkpoint());
  evaluator.point.flow.values[source] = sample;
  evaluator.point.flow.values[copy] = {};
  const Trace trace = evaluator.run(
      [&] { evaluator.calls.follow(definition, call, Value::of(Lvalue{copy}), {Value::of(Lvalue{source})}); });
  return trace.isRepeatable() && equals(evaluator.environment.valueOf(copy), sample) &&
         equals(evaluator.environment.valueOf(source), sample);
}

} // namespace

bool copiesMemberwise(Evaluator &evaluator, QualType type) {
  if (type.isTriviallyCopyableType(evaluator.memory.context)) return true;
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  int numbers = 0;
  const std::optional<Value> sample =
      record && isInert(type) ? sampleOf(evaluator.memory, type, numbers) : std::nullopt;
  if (!sample) return false;
  // These are no calls of the region.
  const llvm::SaveAndRestore frames(evaluator.fixpoint.frames);
  const llvm::SaveAndRestore callees(evaluator.fixpoint.callees);
  const auto isFaithful = [&](const CXXMethodDecl *method) {
    const auto *constructor = dyn_cast<CXXConstructorDecl>(method);
    if (constructor ? !constructor->isCopyOrMoveConstructor()
                    : !method->isCopyAssignmentOperator() && !method->isMoveAssignmentOperator())
      return true;
    if (method->isDeleted() || method->getAccess() != AS_public) return false;
    return !method->isUserProvided() || copiesSample(evaluator, *method, *sample);
  };
  return llvm::all_of(record->methods(), isFaithful) && llvm::all_of(record->fields(), [&](const FieldDecl *field) {
           return copiesMemberwise(evaluator, innermostOf(field->getType()));
         });
}

} // namespace loopweave::walk
