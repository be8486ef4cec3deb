#include "transforms/cost/Work.h"

#include "analysis/model/MathFunctions.h"
#include "analysis/model/Strings.h"
#include "transforms/cost/Machine.h"

namespace loopweave::cost {
namespace {

using Kind = Operation::Kind;

/// No instruction gives its exact result.
bool needsLibrary(const std::string &name) {
  const MathFunction *function = mathFunctionNamed(name);
  return function ? function->libmvecSince > 0 : name.starts_with("fmod");
}

bool readsData(const Operation &operation) {
  return anyOperation(operation.operands, [](const Operation &each) {
    return each.kind == Kind::Element || each.type.kind == ValueType::Kind::Floating;
  });
}

bool isProduct(const Operation &operation) {
  return operation.kind == Kind::Binary && operation.op == Operator::Multiply;
}

/// GCC does not work out floating-point arithmetic that a condition would have skipped, for fear of a trap.
bool guardsArithmetic(const Operation &operation) {
  return (operation.kind == Kind::If || operation.kind == Kind::Select) &&
         anyOperation({operation.operands.begin() + 1, operation.operands.end()}, [](const Operation &each) {
           return each.kind == Kind::Binary && each.type.kind == ValueType::Kind::Floating;
         });
}

/// Adds an operation to `work`, and returns its latency.
double add(const Operation &operation, const Target &target, Work &work) {
  constexpr double HelperOperations = 4;
  const bool isFloating = operation.type.kind == ValueType::Kind::Floating;
  if (operation.kind == Kind::Element && !readsData(operation)) return 0; // Its subscripts step along with the loop.
  double before = 0, own = isFloating ? machine::FloatLatency : 1;
  if (!operation.body.empty()) {
    for (const Operation &step : operation.body) before += add(step, target, work);
    return before;
  }
  for (const Operation &operand : operation.operands) before = std::max(before, add(operand, target, work));
  if (isFloating && operation.kind != Kind::Constant)
    work.widestBytes = std::max(work.widestBytes, operation.type.bits / 8);

  const bool divides = operation.op == Operator::Divide || operation.op == Operator::Remainder;
  const bool sums = operation.op == Operator::Add || operation.op == Operator::Subtract;
  const bool isRoot = operation.name.starts_with("sqrt");
  work.needsWrittenLanes |= operation.isApproximate || (isRoot && target.setsErrno) || guardsArithmetic(operation);
  if (operation.isApproximate) {
    work.vectorCalls++, own = machine::LibraryCall;
  } else if (operation.kind == Kind::Library && needsLibrary(operation.name)) {
    work.scalarCalls++, work.callsLibrary = true, own = machine::LibraryCall;
  } else if (isRoot || (divides && (isFloating || operation.operands.back().kind != Kind::Constant))) {
    work.divisions++, own = 3 * machine::Division;
  } else if (operation.kind == Kind::Call && readsData(operation)) {
    work.operations += HelperOperations, work.isUncertain |= !operation.isBrief;
  } else if (operation.kind == Kind::If) {
    work.operations++, work.branches = true;
  } else if ((operation.op != Operator::None &&
              !(sums && isFloating && std::ranges::any_of(operation.operands, isProduct))) ||
             operation.kind == Kind::Select || operation.kind == Kind::Library ||
             (operation.kind == Kind::Convert && operation.operands[0].kind != Kind::Constant)) {
    work.operations++;
    if (!isFloating && operation.op != Operator::None) work.widestBytes = std::max(work.widestBytes, 2);
  } else {
    own = 0;
  }
  return before + own;
}

} // namespace

Work workOf(const Region &region, const Statement &statement) {
  constexpr double OwnLoopTrips = 16;
  Work work;
  for (const Fragment &fragment : statement.inlined)
    for (const Operation &operation : fragment.operations) add(operation, region.target, work);
  for (const Operation &operation : statement.code.operations) work.latency += add(operation, region.target, work);
  for (const Access &access : statement.accesses)
    if (const Variable &variable = region.variables[access.variable]; variable.fieldRank == 0)
      work.widestBytes = std::max(work.widestBytes, static_cast<int>(variable.bytes));
    else
      work.widestBytes = std::max(work.widestBytes, 4);
  if (statement.hasOwnLoop) work.operations *= OwnLoopTrips, work.divisions *= OwnLoopTrips;
  if (statement.hasOwnLoop || !statement.effects.empty() || statement.callsHarmless) {
    work.scalarCalls = std::max(work.scalarCalls * (statement.hasOwnLoop ? OwnLoopTrips : 1), 1.0);
    work.isUncertain = true;
  }
  return work;
}

double idealCycles(const Region &region, const Statement &statement, bool onLanes) {
  const Work work = workOf(region, statement);
  std::set<std::pair<int, bool>> streams;
  double bytes = 0;
  for (const Access &access : statement.accesses)
    if (const Variable &variable = region.variables[access.variable];
        !variable.axes.empty() && streams.emplace(access.variable, access.isWrite).second)
      bytes += static_cast<double>(variable.bytes);
  const double issue = std::max<double>({work.operations, static_cast<double>(count(statement.accesses)), 2}) / 2 +
                       work.divisions * machine::Division +
                       (work.scalarCalls + work.vectorCalls) * machine::LibraryCall;
  const int lanes = onLanes && work.fitsLanes() ? std::max(region.target.vectorBytes / work.widestBytes, 1) : 1;
  return std::max(issue / lanes, bytes / machine::Level2Bandwidth / 2);
}

} // namespace loopweave::cost
