#include "transforms/passes/vectors/Widener.h"

#include "analysis/model/Strings.h"
#include "transforms/ir/Visit.h"

#include <array>

namespace loopweave::passes::vectors {

using namespace ir;

Widener::Widener(const For &loop, const Region &region, Emitter &out)
    : loop(loop), region(region), out(out), arithmetic(out), scope(loop.head, out, arithmetic) {
  out.traits.stopsBoth = !loop.lanes->carried.empty();
  for (const LoopReduction &reduction : loop.reductions) {
    std::optional<ValueType> type;
    forEachOperationIn(loop.body, [&](const Operation &each, const Computation &code) {
      if (each.kind == Kind::Element && each.leaf >= 0 &&
          scope.resolved(code.leaves[each.leaf].text)->text == reduction.variable->text)
        type = each.type;
    });
    if (!type) throw Unsupported();
    partials.emplace_back(reduction, *type, out, arithmetic, scope);
  }
}

Code Widener::start() {
  return out.capture([&] { std::ranges::for_each(partials, &PartialResults::start); });
}

Code Widener::finish() {
  return out.capture([&] { std::ranges::for_each(partials, &PartialResults::finish); });
}

Code Widener::body(const Expr &count) {
  try {
    return body(count, false);
  } catch (const ReadsEarly &) {
    return body(count, true);
  }
}

Code Widener::body(const Expr &count, bool looksAhead) {
  memory.emplace(region, out, arithmetic, scope);
  forEachOperationIn(loop.body, [&](const Operation &each, const Computation &code) {
    computation = &code;
    if (each.kind == Kind::Assign && isCarried(each.operands[0]) && isSum(each, carries()))
      sums.emplace(out, arithmetic, *memory);
  });
  const auto runAll = [&] {
    scope.leave(0);
    for (const PartialResults &each : partials)
      scope.variables.push_back({each.reduction.variable->text, each.type, vector(each.lanes, each.type)});
    run(loop.body);
  };
  arithmetic.mask.reset();
  sunkStores.clear();
  return out.capture([&] {
    if (count) {
      const Lanewise exists =
          arithmetic.binary(Operator::Less, intType(), arithmetic.ramp(1), uniform(count, intType()));
      arithmetic.mask = memory->everyLane = out.named(exists, "exists");
    }
    if (looksAhead) sums->lookAhead([&] { runAll(), memory->settle(); });
    runAll();
    endIteration();
  });
}

void Widener::endIteration() {
  memory->settle();
  BodyTraits &traits = out.traits;
  traits.isRepeatable &=
      (!hasUnseenReads || memory->stored.empty()) && std::ranges::all_of(memory->stored, [&](const LanePlace &to) {
        return std::ranges::all_of(memory->loaded, [&](const LanePlace &from) {
          return from.variable != to.variable && memory->differ(from, to, traits.apartToRepeat);
        });
      });
  Code update;
  for (std::size_t index = 0; const PartialResults &each : partials) {
    Lanewise next = *scope.variables[index++].value;
    if (memory->everyLane) next = arithmetic.select(*memory->everyLane, next, vector(each.lanes, each.type));
    update += assign(each.lanes, arithmetic.held(next, each.type));
  }
  if (changes) {
    if (!traits.isRepeatable) throw Unsupported();
    traits.apart.insert(traits.apart.end(), traits.apartToRepeat.begin(), traits.apartToRepeat.end());
    scope.leave(0);
    const Code again = out.capture([&] { scope.forEachLane(loop.body); });
    update = again.when(invoke("__builtin_expect", {arithmetic.anyLane(*changes), 0}), update);
  }
  traits.isRepeatable &= partials.empty() && !changes;
  out.emit(update);
}

void Widener::run(const Code &code) {
  for (const Stmt &statement : code.statements) {
    const std::size_t outside = scope.variables.size();
    if (const std::optional<Computation> *own = computationOf(statement)) {
      if (!*own) throw Unsupported();
      run(**own);
      continue;
    }
    if (const auto *choice = statement.as<If>()) {
      const Expr test = scope.resolved(choice->test);
      const Lanewise truth = scope.varies(test) ? scope.valueOf(test, laneType(ValueType::Kind::Signed, 8), "holds")
                                                : Lanewise{Lanewise::Form::Uniform, test, intType(), {0, 1}};
      out.traits.hasScalarWork |= !truth.isUniform();
      branch(arithmetic.truthOf(truth), true, [&] { run(choice->body); }, [&] { run(choice->otherwise); });
    } else if (const auto *let = statement.as<Let>()) {
      for (const Definition &definition : let->definitions) {
        hasUnseenReads |= anyNode(definition.value, [](const Expr &node) { return node.is(Expr::Kind::Element); });
        scope.define(definition);
      }
      run(let->body);
    } else if (statement.as<Instance>() || statement.as<LocalScope>()) {
      run(*bodiesOf(statement).front());
    } else {
      throw Unsupported();
    }
    scope.leave(outside);
  }
}

void Widener::run(const Computation &code) {
  computation = &code;
  const bool isCertain = !arithmetic.mask || (memory->everyLane && arithmetic.mask->expr == memory->everyLane->expr);
  for (const Operation &each : code.operations)
    for (const LanePlace &place : isCertain ? certainPlaces(each) : std::vector<LanePlace>())
      memory->certain.push_back(place);
  for (const Operation &each : code.operations) run(each);
}

void Widener::run(const Operation &statement) {
  const std::size_t outside = scope.variables.size();
  switch (statement.kind) {
  case Kind::Block:
    for (const Operation &each : statement.operands) run(each);
    return scope.leave(outside);
  case Kind::Declare: {
    needLanesOf(statement.type);
    LaneVariable variable{statement.name, statement.type};
    if (!statement.operands.empty()) set(variable, statement.type, value(statement.operands[0]));
    return scope.variables.push_back(variable);
  }
  case Kind::If: return runIf(statement);
  case Kind::Assign: return runAssignment(statement);
  case Kind::Call:
    return scope.forEachLane(evaluate(cast("void", parenthesized(enterText(statement)))), statement.mayStore);
  default: throw Unsupported();
  }
}

void Widener::set(LaneVariable &variable, const ValueType &type, const Lanewise &value) {
  if (variable.definition) throw Unsupported();
  variable.type = type;
  variable.value = out.named(arithmetic.convert(value, type), variable.name == "return" ? "result" : variable.name);
}

void Widener::runAssignment(const Operation &statement) {
  const Operation &target = statement.operands[0], &source = statement.operands[1];
  if (isCarried(target)) return sums ? addToSum(statement) : noteChange(statement);
  const Operator op = statement.op;
  const bool isShift = op == Operator::ShiftLeft || op == Operator::ShiftRight;
  const ValueType type = !isShift ? source.type : target.type.bits < 32 ? intType() : target.type;
  const Operation old{Kind::Convert, type, Operator::None, {target}};
  const Lanewise result = op == Operator::None ? value(source) : valueOfSum(op, type, old, source);
  if (sunkStores.contains(&statement)) return set(scope.variables[sunkStores[&statement]], target.type, result);
  if (LaneVariable *variable = variableOf(target)) return set(*variable, target.type, result);
  const std::optional<LanePlace> place = placeOf(target);
  if (!place) throw Unsupported();
  if (place->elementBytes == 0) enterText(target);
  store(*place, arithmetic.convert(result, target.type));
}

void Widener::store(const LanePlace &place, const Lanewise &value) {
  if (hasReadState) throw Unsupported();
  if (sums && sums->isLookingAhead()) return skippedStores.push_back(place);
  memory->store(place, value);
}

/// Where each way through the statement stores last, if that is one place.
std::optional<LanePlace> Widener::lastStore(const Operation &statement, std::set<const Operation *> &stores) {
  const std::vector<Operation> &parts = statement.operands;
  if (statement.kind == Kind::Block) return parts.empty() ? std::nullopt : lastStore(parts.back(), stores);
  if (statement.kind == Kind::If && parts.size() == 3) {
    const std::optional<LanePlace> place = lastStore(parts[1], stores);
    return place == lastStore(parts[2], stores) ? place : std::nullopt;
  }
  const auto place = statement.kind == Kind::Assign && !isCarried(parts[0]) ? placeOf(parts[0]) : std::nullopt;
  stores.insert(&statement);
  return place && place->elementBytes > 0 ? place : std::nullopt;
}

void Widener::runIf(const Operation &statement) {
  const std::vector<Operation> &parts = statement.operands;
  const Lanewise test = arithmetic.truthOf(value(parts[0]));
  std::set<const Operation *> stores;
  std::optional<LanePlace> place = lastStore(statement, stores);
  if (place && sunkStores.contains(*stores.begin())) place.reset();
  if (place) {
    for (const Operation *each : stores) sunkStores[each] = scope.variables.size();
    scope.variables.push_back({out.names.claim(region.variables[place->variable].name + "_next"), place->type});
  }
  branch(
      test, anyOperation({statement}, isCostly), [&] { run(parts[1]); },
      [&] {
        if (parts.size() > 2) run(parts[2]);
      });
  if (!place) return;
  const Lanewise result = scope.variables.back().value.value();
  scope.variables.pop_back();
  for (const Operation *each : stores) sunkStores.erase(each);
  store(*place, result);
}

void Widener::under(const Lanewise &test, const Action &action) {
  const std::optional<Lanewise> outer = arithmetic.mask;
  const std::size_t outside = scope.variables.size();
  arithmetic.mask = out.named(outer ? arithmetic.logical(Operator::And, *outer, test) : test, "mask");
  action();
  arithmetic.mask = outer;
  scope.leave(outside);
}

void Widener::branch(const Lanewise &truth, bool isWorthSkipping, const Action &yes, const Action &no) {
  if (truth.isUniform() && isWorthSkipping && !arithmetic.mask && loop.lanes->carried.empty())
    return branchTogether(truth, yes, no);
  const Lanewise test = out.named(truth, "test");
  std::vector<LaneVariable> other = scope.variables;
  under(test, yes);
  std::swap(other, scope.variables);
  under(arithmetic.negation(test), no);
  for (std::size_t index = 0; index < other.size(); index++) {
    LaneVariable &variable = scope.variables[index];
    const std::optional<Lanewise> &first = other[index].value;
    if (first && !variable.value)
      variable = other[index];
    else if (first && first->expr != variable.value->expr)
      set(variable, other[index].type, arithmetic.select(test, *first, *variable.value));
  }
}

/// All lanes go one way, so the other need not run.
void Widener::branchTogether(const Lanewise &test, const Action &yes, const Action &no) {
  memory->settle();
  const std::vector<LaneVariable> before = scope.variables;
  const std::vector<LanePlace> certain = memory->certain;
  std::map<std::size_t, LaneVariable> results;
  std::map<std::size_t, Expr> holders;
  const auto way = [&](const Action &action) {
    return out.capture([&] {
      action();
      scope.leave(before.size());
      memory->settle();
      for (std::size_t index = 0; index < before.size(); index++) {
        const LaneVariable &now = scope.variables[index];
        if (!now.value || (before[index].value && before[index].value->expr == now.value->expr)) continue;
        LaneVariable &result = results.try_emplace(index, LaneVariable{now.name, now.type}).first->second;
        if (!result.value) result.value = vector(out.freshName(now.name == "return" ? "result" : now.name), now.type);
        out.emit(assign(result.value->expr, arithmetic.held(*now.value, now.type)));
      }
      scope.variables = before;
      memory->certain = certain;
    });
  };
  const Code first = way(yes), second = way(no);
  for (const auto &[index, result] : results) {
    const Expr start =
        arithmetic.held(before[index].value.value_or(arithmetic.convert(uniform(0), result.type)), result.type);
    out.emit(declare(defineVariable(result.value->expr->text, out.vectorOf(result.type), start)));
    scope.variables[index] = result;
  }
  out.emit(first.when(test.expr, second));
}

const LeafText &Widener::leafOf(const Operation &operation) const {
  if (operation.leaf < 0) throw Unsupported();
  return computation->leaves[operation.leaf];
}

LaneVariable *Widener::variableOf(const Operation &operation) {
  if (operation.kind == Kind::Variable) return scope.find(operation.name);
  if (operation.kind != Kind::Element || leafOf(operation).elementBytes == 0) return nullptr;
  const Expr element = scope.resolved(leafOf(operation).text);
  LaneVariable *variable = element->operands.empty() ? scope.find(element->text) : nullptr;
  if (variable && !operation.name.empty()) throw Unsupported();
  return variable;
}

std::optional<LanePlace> Widener::placeOf(const Operation &operation) {
  if (operation.kind != Kind::Element || variableOf(operation)) return std::nullopt;
  return memory->placeOf(operation, leafOf(operation));
}

std::vector<LanePlace> Widener::certainPlaces(const Operation &operation) {
  if (operation.kind == Kind::Element) {
    const std::optional<LanePlace> place = placeOf(operation);
    return place ? std::vector{*place} : std::vector<LanePlace>();
  }
  const std::vector<Operation> &parts = operation.kind == Kind::Call ? operation.body : operation.operands;
  if (operation.kind == Kind::Opaque || parts.empty()) return {};
  const bool chooses = operation.kind == Kind::If || operation.kind == Kind::Select;
  const bool mayStop = chooses || operation.op == Operator::And || operation.op == Operator::Or;
  std::vector<LanePlace> places;
  for (int index = 0; index < (mayStop ? 1 : count(parts)); index++)
    for (const LanePlace &place : certainPlaces(parts[index])) places.push_back(place);
  if (!chooses || parts.size() < 3) return places;
  const std::vector<LanePlace> otherwise = certainPlaces(parts[2]);
  for (const LanePlace &place : certainPlaces(parts[1]))
    if (contains(otherwise, place)) places.push_back(place);
  return places;
}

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
  case Kind::Convert: return arithmetic.convert(value(operands[0]), operation.type);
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
      const Lanewise result = value(choice.operands[index]);
      set(scope.variables[own], choice.type, result);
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
    for (const Operation *each : left.isFused ? std::array{&left.operands[0], &left.operands[1], &right}
                                              : std::array{&left, &right.operands[0], &right.operands[1]})
      operands.push_back(arithmetic.used(value(*each), type));
    const std::string sum = op == Operator::Add ? "add" : "sub";
    return vector(out.intrinsic(left.isFused ? "mul_" + sum : sum + "_mul", type, operands), type);
  }
  const bool adds = op == Operator::Add || op == Operator::Subtract;
  const Lanewise first = adds ? valueOfTerm(left) : value(left);
  return arithmetic.binary(op, type, first, adds ? valueOfTerm(right) : value(right));
}

bool Widener::isCarried(const Operation &operation) const {
  return operation.kind == Kind::Element && operation.leaf >= 0 &&
         contains(loop.lanes->carried, leafOf(operation).variable);
}

void Widener::addToSum(const Operation &assignment) {
  const Operation &target = assignment.operands[0];
  const std::optional<LanePlace> place = placeOf(target);
  if (!place || !isSum(assignment, carries()) || memory->everyLane) throw Unsupported();
  std::optional<LanePlace> previous = assignment.op == Operator::None ? std::nullopt : place;
  Operation rest = assignment.operands[1];
  const ValueType type = laneType(ValueType::Kind::Unsigned, std::max(target.type.bits, 32));
  // `a[i] += a[i - 1]` has the old element among its terms.
  if (place->stride != 0 && previous)
    rest = {Kind::Binary, rest.type, assignment.op, {{Kind::Convert, rest.type, Operator::None, {target}}, rest}},
    previous.reset();
  const bool subtracts = previous && assignment.op == Operator::Subtract;
  takeTerm(rest, target.type.bits, [&](const Operation &term) {
    if (previous || !isCarried(term) || (place->stride != 0 && placeOf(term) == place)) return false;
    previous = placeOf(term);
    return true;
  });
  if (!previous || previous->variable != place->variable) throw Unsupported();
  const Lanewise term = arithmetic.convert(value(rest), type);
  sums->add(*place, *previous, subtracts ? arithmetic.unary(Operator::Negate, type, term) : term);
}

void Widener::noteChange(const Operation &assignment) {
  const Operation &target = assignment.operands[0], &source = assignment.operands[1];
  const std::optional<LanePlace> place = placeOf(target);
  if (!place || place->stride != 0 || assignment.op != Operator::None || memory->everyLane) throw Unsupported();
  std::optional<Lanewise> changed = arithmetic.mask;
  if (mayKeep(source, [&](const Operation &each) { return isCarried(each) && placeOf(each) == place; })) {
    const ValueType bits = laneType(ValueType::Kind::Signed, target.type.bits);
    const auto bitsOf = [&](const Operation &each) {
      return vector(cast(out.vectorOf(bits), arithmetic.held(value(each), target.type)), bits);
    };
    const Lanewise next = bitsOf(source),
                   differs = arithmetic.binary(Operator::NotEqual, intType(), next, bitsOf(target));
    changed = changed ? arithmetic.logical(Operator::And, *changed, differs) : differs;
  } else if (!changed || (!isCarried(source) && anyOperation({source}, carries()))) {
    throw Unsupported(); // Most iterations would have to run again.
  }
  if (changes && changes->expr == changed->expr) return;
  changes = out.named(changes ? arithmetic.logical(Operator::Or, *changes, *changed) : *changed, "changes");
}

} // namespace loopweave::passes::vectors
