// The expressions of a vector loop's body, for all lanes at once.
#include "transforms/passes/vectors/Widener.h"

#include "analysis/model/Strings.h"

#include <array>

namespace loopweave::passes::vectors {

using namespace ir;

const Expr &Widener::enterText(const Operation &operation) {
  const LeafText &leaf = leafOf(operation);
  const bool readsState =
      std::ranges::any_of(leaf.inner, [&](int each) { return contains(loop.lanes->carried, each); });
  if ((readsState && (sums || operation.mayStore || scope.varies(leaf.text))) ||
      (hasReadState && (arithmetic.mask || operation.mayStore)) ||
      (sums && sums->isLookingAhead() && (operation.mayStore || !skippedStores.empty())))
    throw Unsupported();
  hasReadState |= readsState;
  hasUnseenReads |= !leaf.inner.empty();
  if (!leaf.inner.empty() || operation.mayStore) memory->settle();
  out.traits.isRepeatable &= !operation.mayStore;
  out.traits.hasScalarWork |= operation.mayStore;
  const std::size_t before = out.traits.scalarCalls.size();
  forEachOperation(operation.operands, [&](const Operation &each) {
    if (staysScalar(each)) out.traits.scalarCalls.push_back(each);
  });
  (out.traits.scalarCalls.size() > before ? out.traits.stopsBoth : out.traits.hasScalarWork) |= scope.varies(leaf.text);
  return leaf.text;
}

Lanewise Widener::value(const Operation &operation) {
  const std::vector<Operation> &operands = operation.operands;
  needLanesOf(operation.type);
  switch (operation.kind) {
  case Kind::Constant: return constantOf(operation);
  case Kind::Variable: return valueOfName(operation.name, operation);
  case Kind::Element: return valueOfElement(operation);
  case Kind::Convert:
    return arithmetic.convert(
        keepsLowBits(operation) ? lowBitsOf(operands[0], operation.type.bits) : value(operands[0]), operation.type);
  case Kind::Unary: return arithmetic.unary(operation.op, operation.type, value(operands[0]));
  case Kind::Select: return valueOfChoice(operation);
  case Kind::Binary:
    if (operation.op == Operator::And || operation.op == Operator::Or) return valueOfLogic(operation);
    return valueOfSum(operation.op, operation.type, operands[0], operands[1]);
  case Kind::Library: {
    std::vector<Lanewise> arguments;
    for (const Operation &each : operands) arguments.push_back(value(each));
    return callOnLanes(operation, arguments, out, arithmetic, scope);
  }
  case Kind::Call:
    if (!operation.body.empty()) return valueOfCall(operation);
    [[fallthrough]];
  case Kind::Opaque:
    return scope.valueOf(parenthesized(enterText(operation)), operation.type, "value", operation.mayStore);
  default: throw Unsupported();
  }
}

Lanewise Widener::lowBitsOf(const Operation &operation, int bits) {
  if (!keepsLowBits(operation) || operation.type.bits <= bits) return value(operation);
  needLanesOf(operation.type);
  const Lanewise first = lowBitsOf(operation.operands[0], bits);
  if (operation.kind == Kind::Convert) return arithmetic.convert(first, operation.type);
  const Operation &second = operation.operands[1];
  return arithmetic.lowBits(operation.op, operation.type, first,
                            operation.op == Operator::ShiftLeft ? value(second) : lowBitsOf(second, bits), bits);
}

Lanewise Widener::valueOfName(const std::string &name, const Operation &operation) {
  const LaneVariable *variable = scope.find(name);
  if (variable && !variable->definition)
    return variable->value.value_or(arithmetic.convert(uniform(0), operation.type));
  if (variable && variable->definition->form == Definition::Form::Written) {
    out.traits.hasScalarWork |= variable->varies;
    return scope.valueOf(ir::name(name), operation.type, name);
  }
  if (variable) return scope.valueOfIndex(variable->definition->value, operation.type, name);
  if (name == loop.head.counter->text) return scope.valueOfIndex(loop.head.counter, operation.type, name + "_lanes");
  Lanewise shared = uniform(ir::name(name), operation.type);
  // In another instantiation of a template, which old compilers check this code for too, it may have another type.
  if (region.isInTemplate && region.target.standard < 2017) shared.expr = cast(operation.type, shared.expr);
  if (operation.value) shared.range = {*operation.value, *operation.value};
  return shared;
}

Lanewise Widener::valueOfElement(const Operation &element) {
  if (const LaneVariable *variable = variableOf(element)) return valueOfName(variable->name, element);
  const LanePlace place = placeOf(element).value();
  if (place.elementBytes == 0) enterText(element);
  if (sums && isCarried(element)) return sums->read(place);
  if (sums && sums->isLookingAhead())
    for (const LanePlace &skipped : skippedStores)
      if (!memory->differ(skipped, place, out.traits.apart)) throw Unsupported();
  const int masked = memory->maskedLoads;
  const Lanewise loaded = memory->load(place);
  // The state may be out of date, and the original may never get here.
  if (hasReadState && memory->maskedLoads > masked && !isCarried(element)) throw Unsupported();
  hasReadState |= isCarried(element);
  return loaded;
}

Lanewise Widener::valueOfCall(const Operation &call) {
  std::vector<LaneVariable> frame{{.name = "", .type = {}, .startsCall = true}, {"return", call.type}};
  for (const Operation &parameter : call.body)
    if (parameter.kind == Kind::Declare) {
      LaneVariable variable{parameter.name.empty() ? "unnamed" : parameter.name, parameter.type};
      set(variable, parameter.type, value(parameter.operands[0]));
      frame.push_back(variable);
    }
  const std::size_t outside = scope.variables.size();
  scope.variables.insert(scope.variables.end(), frame.begin(), frame.end());
  run(call.body.back());
  const Lanewise result = scope.variables[outside + 1].value.value();
  scope.leave(outside);
  return result;
}

Lanewise Widener::valueOfChoice(const Operation &choice) {
  const Lanewise test = arithmetic.truthOf(value(choice.operands[0]));
  const std::size_t own = scope.variables.size();
  scope.variables.push_back({"return", choice.type});
  const auto way = [&](int index) {
    return [&, index] {
      runIfNeeded(choice.operands[index], [&] {
        const Lanewise result = value(choice.operands[index]);
        set(scope.variables[own], choice.type, result);
      });
    };
  };
  branch(test, anyOperation(choice.operands, isCostly), way(1), way(2));
  const Lanewise result = scope.variables[own].value.value();
  scope.leave(own);
  return result;
}

Lanewise Widener::valueOfLogic(const Operation &operation) {
  if (anyOperation(operation.operands, &Operation::mayStore)) throw Unsupported();
  const Lanewise first = out.named(arithmetic.truthOf(value(operation.operands[0])), "test");
  Lanewise second;
  under(operation.op == Operator::And ? first : arithmetic.negation(first),
        [&] { second = arithmetic.truthOf(value(operation.operands[1])); });
  return arithmetic.logical(operation.op, first, second);
}

/// Clang fuses a product with the sum that it stands in, so it has to stay there, and be of the sum's type.
Lanewise Widener::valueOfTerm(const Operation &term) {
  if (!isReal(term.type) || !isProduct(term)) return value(term);
  if (term.kind == Kind::Convert) return valueOfTerm(term.operands[0]);
  if (term.kind == Kind::Unary) return arithmetic.unary(term.op, term.type, valueOfTerm(term.operands[0]));
  const Lanewise left = value(term.operands[0]), right = value(term.operands[1]);
  const bool isShared = left.isUniform() && right.isUniform();
  return arithmetic.binary(term.op, term.type, isShared ? vector(arithmetic.held(left, term.type), term.type) : left,
                           right);
}

/// Or of any other binary operator.
Lanewise Widener::valueOfSum(Operator op, const ValueType &type, const Operation &left, const Operation &right) {
  if (hasReadState && !isReal(type) && (op == Operator::Divide || op == Operator::Remainder) && !right.value)
    throw Unsupported();
  if (left.isFused || right.isFused) {
    std::vector<Expr> operands;
    std::vector<bool> isShared;
    for (const Operation *each : left.isFused ? std::array{&left.operands[0], &left.operands[1], &right}
                                              : std::array{&left, &right.operands[0], &right.operands[1]}) {
      const Lanewise operand = value(*each);
      isShared.push_back(operand.isUniform());
      operands.push_back(arithmetic.used(operand, type));
    }
    // Clang negates the first factor, and only that of a whole vector folds into the instruction.
    if (op == Operator::Subtract && !left.isFused && isShared[1] && !isShared[2]) {
      std::swap(operands[1], operands[2]);
      out.traits.suitsX86 |= loop.lanes->wholeVector > 0;
    }
    const std::string sum = op == Operator::Add ? "add" : "sub";
    return vector(out.intrinsic(left.isFused ? "mul_" + sum : sum + "_mul", type, operands), type);
  }
  const bool adds = op == Operator::Add || op == Operator::Subtract;
  const Lanewise first = adds ? valueOfTerm(left) : value(left);
  return arithmetic.binary(op, type, first, adds ? valueOfTerm(right) : value(right));
}

} // namespace loopweave::passes::vectors
