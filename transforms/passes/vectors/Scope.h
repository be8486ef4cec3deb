// What each name in the body of a vector loop stands for, and how to get at one lane of it.
#pragma once

#include "transforms/passes/vectors/Arithmetic.h"
#include "transforms/passes/vectors/Layout.h"

#include <map>

namespace loopweave::passes::vectors {

/// A variable of the body. Each assignment gives it another value, under another name.
struct LaneVariable {
  std::string name;
  ValueType type;
  std::optional<Lanewise> value = {};
  std::optional<ir::Definition> definition = {}; ///< Instead, for a counter or a binding, which stays a scalar.
  bool varies = false;                           ///< That is not the same for all lanes.
  bool startsCall = false;                       ///< No variable: the ones before it belong to a caller.
};

class LaneScope {
public:
  LaneScope(const ir::LoopHead &head, Emitter &out, LaneArithmetic &arithmetic);

  /// The innermost of that name, or null.
  LaneVariable *find(const std::string &name);
  void define(const ir::Definition &definition);
  /// Forgets what has been declared since there were this many variables.
  void leave(std::size_t count) { variables.resize(count); }

  /// With the counters that the body defines written out, and without the marks of sites.
  ir::Expr resolved(const ir::Expr &index);
  /// How much a resolved index grows from one lane to the next, if that is a constant.
  std::optional<std::int64_t> strideOf(const ir::Expr &index);
  bool varies(const ir::Expr &text);

  /// The value of scalar code: once if all lanes share it, and else lane by lane.
  Lanewise valueOf(const ir::Expr &text, const ValueType &type, const std::string &stem, bool mayStore = false);
  /// The same for an index of ours, which needs no loop if it has a stride.
  Lanewise valueOfIndex(const ir::Expr &index, const ValueType &type, const std::string &stem);
  /// Runs scalar code for each lane that is on, with each name as that lane sees it. `mayAssign` keeps its changes to
  /// the variables.
  void forEachLane(const ir::Code &code, bool mayAssign = false);
  /// The same for code that has no names but ours.
  void overLanes(const ir::Code &code);
  /// One lane of a value that has a name, in such code.
  ir::Expr laneOf(const Lanewise &value) const { return value.isUniform() ? value.expr : subscript(value.expr, lane); }

  std::vector<LaneVariable> variables;
  const ir::LoopHead head;
  const ir::Expr lane;

private:
  /// Those that scalar code may name, outermost first.
  std::vector<ir::Definition> scalarDefinitions();

  Emitter &out;
  LaneArithmetic &arithmetic;
  const ir::Expr first;
};

} // namespace loopweave::passes::vectors
