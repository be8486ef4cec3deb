#include "transforms/passes/vectors/Scope.h"

#include "transforms/ir/Visit.h"

#include <ranges>

namespace loopweave::passes::vectors {

using namespace ir;
using Kind = Expr::Kind;

LaneScope::LaneScope(const LoopHead &head, Emitter &out, LaneArithmetic &arithmetic)
    : head(head), lane(intName(out.names.claim("lane"), 0, out.lanes - 1)), out(out), arithmetic(arithmetic),
      first(nameOf(out.names.claim(head.counter->text + "_first"), head.counter)) {}

LaneVariable *LaneScope::find(const std::string &name) {
  for (LaneVariable &variable : variables | std::views::reverse) {
    if (variable.startsCall) break;
    if (variable.name == name) return &variable;
  }
  return nullptr;
}

void LaneScope::define(const Definition &definition) {
  if (definition.isChanged || !definition.extents.empty() || definition.name == head.counter->text) throw Unsupported();
  LaneVariable variable{definition.name, definition.type};
  if (definition.value) {
    variable.definition = definition;
    // Its own name is in the text of a binding.
    const std::set<std::string> used = freeNames(definition);
    variable.varies = varies(userText("", Precedence::Primary, used));
    if (definition.form != Definition::Form::Written) variable.definition->value = resolved(definition.value);
  }
  variables.push_back(variable);
}

Expr LaneScope::resolved(const Expr &index) {
  return mapNodes(index, [&](const Expr &node) -> Expr {
    if (node.is(Kind::Element) || node.is(Kind::Moved)) return node[0];
    const LaneVariable *variable = node.is(Kind::Name) ? find(node->text) : nullptr;
    if (!variable || !variable->definition || variable->definition->form == Definition::Form::Written) return node;
    const Expr &value = variable->definition->value;
    return node.isWide() && !value.isWide() ? cast(wideType(), value) : value;
  });
}

bool LaneScope::varies(const Expr &text) {
  return std::ranges::any_of(namesIn(text), [&](const std::string &each) {
    const LaneVariable *variable = find(each);
    return variable ? variable->varies || (!variable->definition && (!variable->value || !variable->value->isUniform()))
                    : each == head.counter->text;
  });
}

std::optional<std::int64_t> LaneScope::strideOf(const Expr &index) {
  std::int64_t stride = 0;
  for (const auto &[term, factor] : linearForm(index).terms) {
    if (term == head.counter)
      stride = factor;
    else if (varies(term))
      return std::nullopt;
  }
  return stride;
}

std::vector<Definition> LaneScope::scalarDefinitions() {
  std::vector<Definition> definitions;
  for (LaneVariable &variable : variables) {
    if (variable.startsCall) throw Unsupported();
    if (variable.value && variable.value->isMask())
      variable.value = out.named(vector(arithmetic.held(*variable.value, variable.type), variable.type), variable.name);
    if (variable.definition)
      definitions.push_back(*variable.definition);
    else if (variable.type.kind != ValueType::Kind::Other || !variable.type.spelling.empty())
      definitions.push_back(defineVariable(variable.name, variable.type,
                                           variable.value ? cast(variable.type, laneOf(*variable.value)) : 0));
  }
  return definitions;
}

void LaneScope::forEachLane(const Code &code, bool mayAssign) {
  Code each = code;
  for (const std::string &used : mayAssign ? freeNames(code) : std::set<std::string>())
    if (LaneVariable *variable = find(used); variable && !variable->definition) {
      const Expr start = variable->value ? arithmetic.held(*variable->value, variable->type) : Expr();
      variable->value = vector(out.variable(used, out.vectorOf(variable->type), start), variable->type);
      each += assign(laneOf(*variable->value), name(used));
    }
  std::vector<Definition> definitions = scalarDefinitions();
  definitions.insert(definitions.begin(),
                     defineConstant(head.counter->text, *head.type, binary(first, Operator::Add, lane)));
  const Code loop = out.capture([&] { overLanes(each.after(definitions)); });
  out.emit(loop.after({defineConstant(first->text, *head.type, head.counter)}).scoped());
}

void LaneScope::overLanes(const Code &code) {
  out.emit(code.when(arithmetic.mask ? laneOf(*arithmetic.mask) : Expr()).under({lane, intType(), 0, out.lanes}));
}

Lanewise LaneScope::valueOf(const Expr &text, const ValueType &type, const std::string &stem, bool mayStore) {
  needLanesOf(type);
  if (mayStore || varies(text)) {
    const Lanewise all = vector(out.variable(stem, out.vectorOf(type)), type);
    forEachLane(assign(laneOf(all), text), mayStore);
    return all;
  }
  const auto isOwn = [&](const std::string &each) { return find(each) != nullptr; };
  if (!arithmetic.mask && std::ranges::none_of(namesIn(text), isOwn)) return out.named(uniform(text, type), stem);
  const Lanewise one = uniform(out.variable(stem, type, 0), type);
  out.emit(assign(one.expr, text)
               .after(scalarDefinitions())
               .when(arithmetic.mask ? arithmetic.anyLane(*arithmetic.mask) : Expr())
               .scoped());
  return one;
}

Lanewise LaneScope::valueOfIndex(const Expr &index, const ValueType &type, const std::string &stem) {
  const std::optional<std::int64_t> stride = strideOf(index);
  if (!stride) return valueOf(index, type, stem);
  const Lanewise start = uniform(index.is(Kind::Name) ? index : cast(type, index), type);
  if (*stride == 0) return start;
  const Lanewise sum =
      arithmetic.binary(Operator::Add, type.bits < 32 ? intType() : type, start, arithmetic.ramp(*stride));
  return out.named(arithmetic.convert(sum, type), stem);
}

} // namespace loopweave::passes::vectors
