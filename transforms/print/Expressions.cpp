#include "transforms/print/Expressions.h"

#include "analysis/model/Quotes.h"
#include "analysis/model/Strings.h"
#include "transforms/print/VectorMacros.h"

namespace loopweave::print {
namespace {

using ir::Expr;
using ir::Precedence;
using Kind = Expr::Kind;

std::string list(const std::vector<Expr> &items, std::string_view separator, Printing &output,
                 Precedence least = Precedence::Assignment) {
  return join(items, separator, [&](const Expr &item) { return spell(item, output, least); });
}

std::string unaryText(const Expr &node, Printing &output) {
  const bool doublesMinus = node.is(Operator::Negate) && (node[0].is(Operator::Negate) || node[0].literal());
  return symbolOf(node->op) + std::string(node.is(Operator::SizeOf) ? " " : "") +
         spell(node[0], output, doublesMinus ? Precedence::Primary : Precedence::Unary);
}

/// Operands get parentheses where C needs them, and also where compilers or readers would stumble.
std::string binaryText(const Expr &node, Printing &output) {
  const Precedence own = node.precedence();
  const auto side = [&](int index) {
    const Expr &operand = node[index];
    switch (own) {
    case Precedence::Product: return spell(operand, output, index == 0 ? own : Precedence::Unary);
    case Precedence::Sum: return spell(operand, output, index == 0 ? own : Precedence::Product);
    case Precedence::Comparison: return spell(operand, output, Precedence::Shift);
    case Precedence::And: return spell(operand, output, own);
    case Precedence::Or: return spell(operand, output, operand.precedence() == own ? own : Precedence::Comparison);
    default: return spell(operand, output, Precedence::Unary);
    }
  };
  return side(0) + " " + symbolOf(node->op) + " " + side(1);
}

std::string castText(const Expr &node, Printing &output) {
  if (node->type == ir::wideType() && node[0].literal())
    return spell(node[0], output) + (output.target.wideType == "long" ? "L" : "LL");
  return "(" + spell(node->type, output.target) + ")" + spell(node[0], output, Precedence::Unary);
}

std::string atomicText(const Expr &node, Printing &output) {
  const std::string pointer = spell(node[0], output), value = spell(node[1], output);
  const std::string update =
      node->op == Operator::Less || node->op == Operator::Greater
          ? output.pragma("omp atomic compare") + " if (*" + pointer + (node->op == Operator::Less ? " > " : " < ") +
                value + ") { *" + pointer + " = " + value + "; }"
          : output.pragma(output.dialect == Options::Offload::OpenMP ? "omp atomic" : "acc atomic") + " *" + pointer +
                " " + symbolOf(node->op) + "= " + value + ";";
  return "if (" + pointer + ") { " + update + " }";
}

std::string keepingLines(const Expr &node, Printing &output) {
  const std::string text = spell(ir::shownOperands(node).front(), output);
  const auto lost = node->breaks.count - std::ranges::count(text, '\n');
  return lost > 0 ? text + std::string(lost, '\n') + std::string(node->breaks.indent, ' ') : text;
}

std::string bareText(const Expr &node, Printing &output) {
  switch (node->kind) {
  case Kind::Integer: return std::to_string(node->low);
  case Kind::Name: return output.use(node->text);
  case Kind::Text: return node->text;
  case Kind::Unary: return unaryText(node, output);
  case Kind::Binary: return binaryText(node, output);
  case Kind::Assign: return spell(node[0], output) + " " + symbolOf(node->op) + "= " + spell(node[1], output);
  case Kind::Select:
    return spell(node[0], output, Precedence::Or) + " ? " + spell(node[1], output, Precedence::Or) + " : " +
           spell(node[2], output, Precedence::Choice);
  case Kind::Cast: return castText(node, output);
  case Kind::Subscript: return spell(node[0], output, Precedence::Primary) + "[" + spell(node[1], output) + "]";
  case Kind::Call: return output.use(node->text) + "(" + list(node->operands, ", ", output) + ")";
  case Kind::Intrinsic: return useIntrinsic(node, output) + "(" + list(node->operands, ", ", output) + ")";
  case Kind::Parentheses: return "(" + spell(node[0], output) + ")";
  case Kind::List: return "{" + list(node->operands, ", ", output) + "}";
  case Kind::AllOf: return list(node->operands, " &&\n    ", output, Precedence::And);
  case Kind::Block:
    return "__extension__({ " + join(node->operands, " ", [&](const Expr &each) { return asStatement(each, output); }) +
           " })";
  case Kind::AtomicUpdate: return atomicText(node, output);
  case Kind::Invariant:
  case Kind::Splice: return list(node->operands, "", output);
  case Kind::Moved: return quoted(NoQuotation, spell(node[0], output));
  case Kind::Element:
  case Kind::Expansion: return keepingLines(node, output);
  }
  return {};
}

std::string declarator(const ir::Definition &definition, Printing &output) {
  using Form = ir::Definition::Form;
  if (definition.form == Form::Vector)
    return "typedef " + useVectorType(definition.type, definition.value->low, output) + " " + definition.name + ";";
  const std::string type = spell(definition.type, output.target);
  std::string text = (definition.form == Form::Constant ? "const "
                      : definition.form == Form::Alias  ? "typedef "
                                                        : "") +
                     type + (type.ends_with('*') ? "" : " ") + definition.name;
  for (const Expr &extent : definition.extents) text += "[" + spell(extent, output) + "]";
  if (definition.isAligned) text += " __attribute__((__aligned__(64)))";
  if (definition.isZeroed) text += !output.target.isCxx ? " = {0}" : definition.extents.empty() ? "{}" : " = {}";
  return text + (definition.value ? " = " + spell(definition.value, output) : "") + ";";
}

} // namespace

std::string spell(const Expr &expression, Printing &output, Precedence least) {
  const std::string text = bareText(expression, output);
  return expression.precedence() >= least ? text : "(" + text + ")";
}

std::string spell(const Expr &expression, const Target &target, Precedence least) {
  Printing output{target};
  return spell(expression, output, least);
}

std::string spell(const ValueType &type, const Target &target) {
  return !type.spelling.empty() ? type.spelling : type.bits == 64 ? target.wideType : "int";
}

std::string asStatement(const Expr &expression, Printing &output) {
  return spell(expression, output) + (expression.is(Kind::AtomicUpdate) ? "" : ";");
}

std::string spell(const ir::Definition &definition, Printing &output) {
  const std::string text = definition.form == ir::Definition::Form::Written ? spell(definition.value, output)
                                                                            : declarator(definition, output);
  return definition.then ? text + " " + asStatement(definition.then, output) : text;
}

} // namespace loopweave::print
