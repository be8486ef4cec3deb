#include "transforms/passes/vectors/Computations.h"

#include "analysis/model/MathFunctions.h"
#include "transforms/ir/Visit.h"
#include "transforms/passes/vectors/Calls.h"
#include <span>

namespace loopweave::passes::vectors {

using namespace ir;
using Kind = Operation::Kind;

static bool isInteger(const ValueType &type) {
  return type.kind == ValueType::Kind::Signed || type.kind == ValueType::Kind::Unsigned;
}

bool mayStopCompilers(const std::vector<Operation> &operations) {
  bool found = false;
  forEachOperation(operations, [&](const Operation &each) {
    const auto isStride = [](const Operation &factor) { return factor.value > 1 && factor.value <= WidestGroup; };
    found |= each.kind == Kind::If || each.kind == Kind::Select || each.kind == Kind::Library || staysScalar(each) ||
             each.op == Operator::And || each.op == Operator::Or ||
             (each.op == Operator::Multiply && isInteger(each.type) && std::ranges::any_of(each.operands, isStride));
  });
  return found;
}

const std::optional<Computation> *computationOf(const Stmt &statement) {
  if (const auto *own = statement.as<Evaluate>()) return &own->computation;
  return statement.as<UserCode>() ? &statement.as<UserCode>()->computation : nullptr;
}

void forEachOperationIn(const Code &code, const std::function<void(const Operation &, const Computation &)> &visit) {
  anyStatement(code, [&](const Stmt &statement) {
    if (const std::optional<Computation> *own = computationOf(statement); own && *own)
      forEachOperation((*own)->operations, [&](const Operation &each) { visit(each, **own); });
    return false;
  });
}

Lanewise constantOf(const Operation &constant) {
  if (constant.name.empty()) throw Unsupported();
  const bool isNegative = constant.name.starts_with('-');
  const Expr digits = userText(constant.name.substr(isNegative ? 1 : 0));
  Lanewise value = uniform(isNegative ? unary(Operator::Negate, digits) : digits, constant.type);
  if (!constant.value) return value;
  value.range = {*constant.value, *constant.value};
  if (constant.name == std::to_string(*constant.value)) value.expr = *constant.value;
  return value;
}

bool isCostly(const Operation &operation) {
  return operation.kind == Kind::Element || operation.kind == Kind::Call || operation.kind == Kind::Library ||
         operation.kind == Kind::Opaque || operation.kind == Kind::Loop;
}

bool isWorthSkipping(const Operation &code) {
  constexpr int Division = 1, Call = 3, Slow = 2;
  int cost = 0;
  bool leaves = false;
  const std::span all(&code, 1);
  forEachOperation(all, [&](const Operation &each) {
    const bool divides = (each.op == Operator::Divide || each.op == Operator::Remainder) &&
                         (isReal(each.type) || !each.operands.back().value);
    const MathFunction *function = each.kind == Kind::Library ? mathFunctionNamed(each.name) : nullptr;
    if (divides || (function && function->name == "sqrt"))
      cost += Division;
    else if (function && function->libmvecSince > 0)
      cost += Call;
    leaves |= each.kind == Kind::Break;
  });
  return cost >= Slow && !leaves;
}

bool keepsLowBits(const Operation &operation) {
  const Operator op = operation.op;
  return isInteger(operation.type) &&
         (operation.kind == Kind::Convert
              ? isInteger(operation.operands[0].type)
              : operation.kind == Kind::Binary &&
                    (op == Operator::Add || op == Operator::Subtract || op == Operator::Multiply ||
                     op == Operator::ShiftLeft || (op >= Operator::BitAnd && op <= Operator::BitOr)));
}

const Operation *integerProductIn(const Operation &term) {
  if (!keepsLowBits(term) || term.type.bits < 32) return nullptr;
  return term.kind == Kind::Convert      ? integerProductIn(term.operands[0])
         : term.op == Operator::Multiply ? &term
                                         : nullptr;
}

bool isProduct(const Operation &term) {
  const bool passesOn = (term.kind == Kind::Unary && term.op == Operator::Negate) ||
                        (term.kind == Kind::Convert && term.type == term.operands[0].type);
  return passesOn ? isProduct(term.operands[0]) : term.kind == Kind::Binary && term.op == Operator::Multiply;
}

static bool adds(Operator op) { return op == Operator::Add || op == Operator::Subtract; }

bool isSum(const Operation &assignment, const OperationTest &isOld) {
  const Operation *source = &assignment.operands[1];
  while (source->kind == Kind::Convert && isInteger(source->type)) source = &source->operands[0];
  if (!isInteger(assignment.operands[0].type) || !isInteger(assignment.operands[1].type)) return false;
  if (assignment.op != Operator::None) return adds(assignment.op);
  return source->kind == Kind::Binary && adds(source->op) && anyOperation(source->operands, isOld);
}

void takeTerm(Operation &sum, int bits, const OperationTest &takes) {
  if (!isInteger(sum.type) || sum.type.bits < bits) return;
  if (takes(sum)) {
    sum = {.kind = Kind::Constant, .type = sum.type, .name = "0", .value = 0};
  } else if (sum.kind == Kind::Convert || (sum.kind == Kind::Binary && adds(sum.op))) {
    takeTerm(sum.operands[0], bits, takes);
    if (sum.op == Operator::Add) takeTerm(sum.operands[1], bits, takes);
  }
}

bool mayKeep(const Operation &choice, const OperationTest &test) {
  const auto keeps = [&](const Operation &each) {
    return test(each.kind == Kind::Convert ? each.operands[0] : each) || mayKeep(each, test);
  };
  if (choice.kind == Kind::Convert) return mayKeep(choice.operands[0], test);
  if (choice.kind == Kind::Select) return keeps(choice.operands[1]) || keeps(choice.operands[2]);
  const MathFunction *function = mathFunctionNamed(choice.name);
  const bool isExtreme = function && (function->name.ends_with("min") || function->name.ends_with("max"));
  return isExtreme && std::ranges::any_of(choice.operands, [&](const Operation &each) {
           return each.kind != Kind::Library && keeps(each);
         });
}

} // namespace loopweave::passes::vectors
