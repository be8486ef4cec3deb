// Runs the body of a loop once for all lanes. A condition becomes a mask: both ways run, and each variable then takes
// the value of the way that its lane went.
#pragma once

#include "transforms/passes/vectors/Computations.h"
#include "transforms/passes/vectors/PartialResults.h"
#include "transforms/passes/vectors/Recurrences.h"

#include <list>

namespace loopweave::passes::vectors {

class Widener {
public:
  Widener(const ir::For &loop, const Region &region, Emitter &out);

  /// What comes before and after the loop, once each body is known.
  ir::Code start();
  ir::Code finish();
  /// One vector of iterations from the counter on; with `count`, just so many. Throws `Unsupported`.
  ir::Code body(const ir::Expr &count = {});

private:
  using Kind = Operation::Kind;
  using Action = std::function<void()>;

  ir::Code body(const ir::Expr &count, bool looksAhead);
  void endIteration();

  void run(const ir::Code &code);
  void run(const ir::Computation &code);
  void run(const Operation &statement);
  void runIf(const Operation &statement);
  void runLoop(const Operation &own);
  /// Positions among the variables.
  std::set<std::size_t> assignedIn(const Operation &statement);
  bool addsProducts(const Operation &assignment);
  void runAssignment(const Operation &statement);
  void branch(const Lanewise &test, bool isCostly, const Action &yes, const Action &no);
  void branchTogether(const Lanewise &test, const Action &yes, const Action &no);
  void runIfNeeded(const Operation &code, const Action &action);
  void under(const Lanewise &test, const Action &action);
  void set(LaneVariable &variable, const ValueType &type, const Lanewise &value);

  Lanewise value(const Operation &operation);
  /// Any integer with the same low bits.
  Lanewise lowBitsOf(const Operation &operation, int bits);
  Lanewise valueOfName(const std::string &name, const Operation &operation);
  Lanewise valueOfElement(const Operation &element);
  Lanewise valueOfCall(const Operation &call);
  Lanewise valueOfChoice(const Operation &choice);
  Lanewise valueOfLogic(const Operation &operation);
  Lanewise valueOfSum(Operator op, const ValueType &type, const Operation &left, const Operation &right);
  Lanewise valueOfTerm(const Operation &term);
  /// Scalar code that the operation's text stands for is about to run.
  const ir::Expr &enterText(const Operation &operation);

  const ir::LeafText &leafOf(const Operation &operation) const;
  /// Null unless the operation names a variable of the body.
  LaneVariable *variableOf(const Operation &operation);
  std::optional<LanePlace> placeOf(const Operation &operation);
  std::vector<LanePlace> certainPlaces(const Operation &operation);
  /// A place, and the assignments to it on each way through a statement.
  using CommonStore = std::pair<LanePlace, std::vector<const Operation *>>;
  std::vector<CommonStore> lastStores(const Operation &statement);
  bool mayTouch(const Operation &operation, const LanePlace &place);
  void store(const LanePlace &place, const Lanewise &value);

  bool isCarried(const Operation &operation) const;
  OperationTest carries() const {
    return [this](const Operation &each) { return isCarried(each); };
  }
  void addToSum(const Operation &assignment);
  void noteChange(const Operation &assignment);

  const ir::For &loop;
  const Region &region;
  Emitter &out;
  LaneArithmetic arithmetic;
  LaneScope scope;
  std::list<PartialResults> partials;
  std::optional<LaneMemory> memory;
  std::optional<RunningSums> sums; ///< Set if the variables that the loop carries are such.
  const ir::Computation *computation = nullptr;
  std::map<const Operation *, std::size_t> sunkStores; ///< These only set a variable, which is stored after their `if`.
  std::vector<LanePlace> skippedStores;                ///< While looking ahead.
  std::optional<Lanewise> changes;                     ///< The lanes that would change the state of a search.
  std::optional<Lanewise> leavers;                     ///< Those that have met a `break`.
  bool hasReadState = false, hasUnseenReads = false;
};

} // namespace loopweave::passes::vectors
