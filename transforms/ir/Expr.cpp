#include "transforms/ir/Expr.h"

#include "analysis/model/Names.h"

#include <algorithm>
#include <utility>

namespace loopweave::ir {

using Kind = Expr::Kind;

std::string shortName(const ValueType &number, std::int64_t lanes) {
  using enum ValueType::Kind;
  const char *letter = number.kind == Floating ? "f" : number.kind == Signed ? "i" : "u";
  return letter + std::to_string(number.bits) + (lanes > 0 ? "x" + std::to_string(lanes) : "");
}

ValueType laneType(ValueType::Kind kind, int bits) {
  using enum ValueType::Kind;
  if (kind == Floating) return {kind, bits, bits == 32 ? "float" : "double"};
  const std::string word = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long long";
  if (kind == Signed) return {kind, bits, bits == 8 ? "signed char" : word};
  return {Unsigned, bits, "unsigned " + word};
}

Expr::Expr(std::int64_t value)
    : Expr(Node{.type = value > INT_MIN && value <= INT_MAX ? intType() : wideType(), .low = value, .high = value}) {}

Expr::Expr(Node node) {
  node.hasMoved =
      node.kind == Kind::Moved || std::ranges::any_of(node.operands, [](const Expr &each) { return each->hasMoved; });
  this->node = std::make_shared<const Node>(std::move(node));
}

const Expr &Expr::operator[](std::size_t operand) const { return node->operands.at(operand); }

bool Expr::operator==(const Expr &other) const {
  if (!node || !other.node || node == other.node) return node == other.node;
  return node->kind == other->kind && node->op == other->op && node->text == other->text &&
         literal() == other.literal() && ((!is(Kind::Cast) && !is(Kind::Intrinsic)) || node->type == other->type) &&
         node->operands == other->operands;
}

bool Expr::is(Kind kind) const { return node && node->kind == kind; }

bool Expr::is(Operator op) const { return (is(Kind::Unary) || is(Kind::Binary)) && node->op == op; }

std::optional<std::int64_t> Expr::literal() const {
  return is(Kind::Integer) ? std::optional(node->low) : std::nullopt;
}

bool Expr::isWide() const { return node->type != intType(); }

static Precedence precedenceOf(Operator op) {
  if (op <= Operator::SizeOf) return Precedence::Unary;
  if (op <= Operator::Remainder) return Precedence::Product;
  if (op <= Operator::Subtract) return Precedence::Sum;
  if (op <= Operator::ShiftRight) return Precedence::Shift;
  if (op <= Operator::NotEqual) return Precedence::Comparison;
  if (op <= Operator::BitOr) return Precedence::Mask;
  return op == Operator::And ? Precedence::And : Precedence::Or;
}

Precedence Expr::precedence() const {
  switch (node->kind) {
  case Kind::Integer: return node->low < 0 ? Precedence::Unary : Precedence::Primary;
  case Kind::Unary:
  case Kind::Binary: return precedenceOf(node->op);
  case Kind::Assign:
  case Kind::AtomicUpdate: return Precedence::Assignment;
  case Kind::Select: return Precedence::Choice;
  // A wide literal has a suffix.
  case Kind::Cast:
    return node->type == wideType() && (*this)[0].literal() ? (*this)[0].precedence() : Precedence::Unary;
  case Kind::AllOf: return Precedence::And;
  default: return node->tightness;
  }
}

Expr name(const std::string &name) { return Expr({.kind = Kind::Name, .text = name}); }

Expr nameOf(const std::string &name, const Expr &value) {
  return value.isWide() ? ir::name(name) : intName(name, value->low, value->high);
}

Expr intName(const std::string &name, std::int64_t low, std::int64_t high) {
  return Expr({.kind = Kind::Name, .type = intType(), .low = low, .high = high, .text = name});
}

Expr unary(Operator op, const Expr &operand) { return Expr({Kind::Unary, {operand}, op}); }

Expr binary(const Expr &left, Operator op, const Expr &right) {
  if (precedenceOf(op) == Precedence::Comparison) return Expr({Kind::Binary, {left, right}, op, intType(), 0, 1});
  return Expr({Kind::Binary, {left, right}, op});
}

Expr assignment(const Expr &target, const Expr &value, Operator op) {
  return Expr({Kind::Assign, {target, value}, op});
}

Expr choose(const Expr &test, const Expr &yes, const Expr &no) {
  return Expr({.kind = Kind::Select,
               .operands = {test, yes, no},
               .type = yes.isWide() || no.isWide() ? wideType() : intType(),
               .low = std::min(yes->low, no->low),
               .high = std::max(yes->high, no->high)});
}

Expr cast(const ValueType &type, const Expr &operand) {
  return Expr({.kind = Kind::Cast, .operands = {operand}, .type = type});
}

Expr subscript(const Expr &array, const Expr &index) { return Expr({Kind::Subscript, {array, index}}); }

Expr invoke(const std::string &callee, std::vector<Expr> arguments) {
  return Expr({.kind = Kind::Call, .operands = std::move(arguments), .text = callee});
}

Expr parenthesized(const Expr &operand) { return Expr({Kind::Parentheses, {operand}}); }

Expr both(const Expr &left, const Expr &right) {
  return !left ? right : !right ? left : binary(left, Operator::And, right);
}

Expr either(const Expr &left, const Expr &right) {
  return !left ? right : !right ? left : binary(left, Operator::Or, right);
}

Expr worthHoisting(const std::string &wantedName, const Expr &value) {
  return Expr({Kind::Invariant,
               {value},
               Operator::None,
               value->type,
               value->low,
               value->high,
               wantedName,
               {},
               value.precedence()});
}

Expr userText(const std::string &text, Precedence tightness, const std::set<std::string> &hiddenNames) {
  Expr::Node node{.kind = Kind::Text, .text = text, .names = identifiersIn(text), .tightness = tightness};
  node.names.insert(hiddenNames.begin(), hiddenNames.end());
  return Expr(std::move(node));
}

Expr splice(const std::vector<Expr> &parts) {
  Expr::Node whole{Kind::Splice}, stretch{Kind::Text};
  const auto endStretch = [&] {
    if (!stretch.text.empty() || !stretch.names.empty())
      whole.operands.emplace_back(std::exchange(stretch, {Kind::Text}));
  };
  for (const Expr &outer : parts)
    for (const Expr &part : outer.is(Kind::Splice) ? outer->operands : std::vector{outer}) {
      if (part.is(Kind::Text)) {
        stretch.text += part->text;
        stretch.names.insert(part->names.begin(), part->names.end());
        continue;
      }
      endStretch();
      whole.operands.push_back(part);
    }
  endStretch();
  return Expr(std::move(whole));
}

Expr movedTo(const Expr &site, const Expr &replacement) {
  Expr::Node node = *site;
  node.operands = {Expr({Kind::Moved, {replacement}})};
  return Expr(std::move(node));
}

std::vector<Expr> shownOperands(const Expr &expression) {
  return expression.is(Kind::Expansion) ? std::vector{expression[expression->hasMoved ? 1 : 0]} : expression->operands;
}

bool anyNode(const Expr &expression, const std::function<bool(const Expr &)> &test) {
  return expression && (test(expression) || std::ranges::any_of(shownOperands(expression), [&](const Expr &operand) {
                          return anyNode(operand, test);
                        }));
}

Expr mapNodes(const Expr &expression, const std::function<Expr(const Expr &)> &change) {
  if (!expression) return expression;
  if (expression->operands.empty()) return change(expression);
  Expr::Node node = *expression;
  for (Expr &operand : node.operands) operand = mapNodes(operand, change);
  return change(Expr(std::move(node)));
}

void addNames(const Expr &expression, std::set<std::string> &names) {
  anyNode(expression, [&](const Expr &node) {
    if (node.is(Kind::Name) || node.is(Kind::Call)) names.insert(node->text);
    if (node.is(Kind::Cast)) names.merge(identifiersIn(node->type.spelling));
    names.insert(node->names.begin(), node->names.end());
    return false;
  });
}

std::set<std::string> namesIn(const Expr &expression) {
  std::set<std::string> names;
  addNames(expression, names);
  return names;
}

} // namespace loopweave::ir
