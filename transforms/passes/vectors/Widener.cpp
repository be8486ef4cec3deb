#include "transforms/passes/vectors/Widener.h"

#include "analysis/model/Strings.h"
#include "transforms/ir/Visit.h"

#include <ranges>
#include <utility>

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
      scope.variables.push_back({each.reduction.variable->text, each.type, each.current()});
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
  for (std::size_t index = 0; PartialResults &each : partials) {
    const Lanewise next = *scope.variables[index++].value;
    update += each.update(memory->everyLane ? arithmetic.select(*memory->everyLane, next, each.current()) : next);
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
  case Kind::Loop: return runLoop(statement);
  case Kind::Break:
    leavers = leavers ? out.named(arithmetic.logical(Operator::Or, *leavers, arithmetic.mask.value()), "leavers")
                      : arithmetic.mask;
    return;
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

bool Widener::addsProducts(const Operation &assignment) {
  const Operation *product = assignment.op == Operator::Add ? integerProductIn(assignment.operands[1]) : nullptr;
  const LaneVariable *variable = product ? variableOf(assignment.operands[0]) : nullptr;
  const auto position = variable ? variable - scope.variables.data() : std::ssize(partials);
  // A search may yet run these lanes again.
  if (position >= std::ssize(partials) || !loop.lanes->carried.empty() || arithmetic.mask ||
      anyOperation(product->operands, &Operation::mayStore))
    return false;
  const Lanewise left = value(product->operands[0]), right = value(product->operands[1]);
  return std::next(partials.begin(), position)->addProducts(left, right);
}

void Widener::runAssignment(const Operation &statement) {
  const Operation &target = statement.operands[0], &source = statement.operands[1];
  if (isCarried(target)) return sums ? addToSum(statement) : noteChange(statement);
  const Operator op = statement.op;
  const bool isShift = op == Operator::ShiftLeft || op == Operator::ShiftRight;
  const ValueType type = !isShift ? source.type : target.type.bits < 32 ? intType() : target.type;
  const Operation old{Kind::Convert, type, Operator::None, {target}};
  if (addsProducts(statement)) return;
  const Lanewise result =
      value(op == Operator::None
                ? source
                : Operation{Kind::Convert, target.type, Operator::None, {{Kind::Binary, type, op, {old, source}}}});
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

bool Widener::mayTouch(const Operation &operation, const LanePlace &place) {
  return anyOperation({operation}, [&](const Operation &each) {
    const std::optional<LanePlace> other = placeOf(each);
    return other ? other->elementBytes == 0 || !memory->differ(place, *other, out.traits.apart)
                 : each.kind == Kind::Opaque || each.kind == Kind::Call;
  });
}

/// The places at which each way through the statement stores at its end, from the last backwards.
std::vector<Widener::CommonStore> Widener::lastStores(const Operation &statement) {
  const std::vector<Operation> &parts = statement.operands;
  std::vector<CommonStore> stores;
  if (statement.kind == Kind::Block) {
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      const std::vector<CommonStore> own = lastStores(*part);
      if (part->kind != Kind::Assign) return stores.empty() ? own : stores;
      if (own.empty() ||
          std::any_of(parts.rbegin(), part, [&](const Operation &later) { return mayTouch(later, own[0].first); }))
        break;
      stores.push_back(own[0]);
    }
  } else if (statement.kind == Kind::If && parts.size() == 3) {
    const std::vector<CommonStore> yes = lastStores(parts[1]), no = lastStores(parts[2]);
    for (std::size_t at = 0; at < std::min(yes.size(), no.size()) && yes[at].first == no[at].first; at++)
      std::ranges::copy(no[at].second, std::back_inserter(stores.emplace_back(yes[at]).second));
  } else if (statement.kind == Kind::Assign && !isCarried(parts[0])) {
    if (const auto place = placeOf(parts[0]); place && place->elementBytes > 0)
      stores.push_back({*place, {&statement}});
  }
  return stores;
}

void Widener::runIf(const Operation &statement) {
  const std::vector<Operation> &parts = statement.operands;
  // If the first half is the same for all lanes, the loads of the second need no mask.
  if (parts[0].op == Operator::And && parts.size() == 2 && anyOperation({parts[0].operands[1]}, isCostly) &&
      sunkStores.empty()) {
    const Operation inner{.kind = Kind::If, .operands = {parts[0].operands[1], parts[1]}};
    return runIf({.kind = Kind::If, .operands = {parts[0].operands[0], inner}});
  }
  const Lanewise test = arithmetic.truthOf(value(parts[0]));
  std::vector<CommonStore> sunk = lastStores(statement);
  std::erase_if(sunk, [&](const CommonStore &each) { return sunkStores.contains(each.second.front()); });
  for (const auto &[place, stores] : sunk) {
    for (const Operation *each : stores) sunkStores[each] = scope.variables.size();
    scope.variables.push_back({out.names.claim(region.variables[place.variable].name + "_next"), place.type});
  }
  const auto way = [&](int index) -> Action {
    return [&, index] {
      if (index < count(parts)) runIfNeeded(parts[index], [&] { run(parts[index]); });
    };
  };
  branch(test, anyOperation({statement}, isCostly), way(1), way(2));
  for (const auto &[place, stores] : sunk | std::views::reverse) {
    const Lanewise result = scope.variables.back().value.value();
    scope.variables.pop_back();
    for (const Operation *each : stores) sunkStores.erase(each);
    store(place, result);
  }
}

/// Skips slow code where no lane is on. The variables then keep their values, which no lane is going to pick.
void Widener::runIfNeeded(const Operation &code, const Action &action) {
  if (!arithmetic.mask || !loop.lanes->carried.empty() || !isWorthSkipping(code)) return action();
  branchTogether(uniform(arithmetic.anyLane(*arithmetic.mask), intType()), action, [] {});
}

void Widener::under(const Lanewise &test, const Action &action) {
  const std::optional<Lanewise> outer = arithmetic.mask;
  const std::size_t outside = scope.variables.size();
  arithmetic.mask = out.named(outer ? arithmetic.logical(Operator::And, *outer, test) : test, "mask");
  action();
  arithmetic.mask = outer;
  scope.leave(outside);
}

void Widener::branch(const Lanewise &truth, bool isCostly, const Action &yes, const Action &no) {
  if (truth.isUniform() && isCostly && !arithmetic.mask && loop.lanes->carried.empty())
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
  const bool wasConditional = std::exchange(memory->isConditional, true);
  const Code first = way(yes), second = way(no);
  memory->isConditional = wasConditional;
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
  if (operation.kind == Kind::Opaque || operation.kind == Kind::Loop || parts.empty()) return {};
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
