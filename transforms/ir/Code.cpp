#include "transforms/ir/Stmt.h"

namespace loopweave::ir {

Definition Definition::maybeUnused(bool may) const {
  Definition same = *this;
  if (may) same.then = cast("void", ir::name(name));
  return same;
}

Definition defineConstant(const std::string &name, const ValueType &type, const Expr &value) {
  return {name, Definition::Form::Constant, type, value};
}

Definition defineVariable(const std::string &name, const ValueType &type, const Expr &value) {
  return {name, Definition::Form::Variable, type, value};
}

Code::Code() = default;
Code::Code(Stmt statement) { statements.push_back(std::move(statement)); }
Code::Code(const Code &) = default;
Code::Code(Code &&) noexcept = default;
Code &Code::operator=(const Code &) = default;
Code &Code::operator=(Code &&) noexcept = default;
Code::~Code() = default;

bool Code::empty() const { return statements.empty(); }

Code &Code::operator+=(Code more) {
  for (Stmt &statement : more.statements) statements.push_back(std::move(statement));
  return *this;
}

Code Code::scoped() const { return empty() ? *this : codeOf(LocalScope{*this}); }

Code Code::braced() const { return codeOf(LocalScope{*this, true}); }

Code Code::when(const Expr &test, const Code &otherwise) const {
  return !test || (empty() && otherwise.empty()) ? *this : codeOf(If{test, *this, otherwise});
}

Code Code::under(const LoopHead &head) const { return codeOf(For{head, *this}); }

Code Code::after(const std::vector<Definition> &definitions) const {
  return empty() || definitions.empty() ? *this : codeOf(Let{definitions, *this});
}

Code Code::quietly(Silence silence) const { return empty() ? *this : codeOf(Quiet{silence, *this}); }

Code declare(const Definition &definition) { return codeOf(Declare{definition}); }

Code evaluate(const Expr &expression) { return codeOf(Evaluate{expression}); }

Code assign(const Expr &target, const Expr &value, Operator op) { return evaluate(assignment(target, value, op)); }

Code synchronized(Synchronize::Kind kind, const Code &body) { return codeOf(Synchronize{kind, body}); }

Code userLines(const std::string &text, const Location &location, unsigned indent) {
  return codeOf(UserCode{userText(text), location, indent});
}

Code ThreadShare::loop(const Code &code, const Expr &test, std::int64_t copies) const {
  return codeOf(
      For{.head = {part, intType(), 0, part->high + 1}, .body = code.when(test).after(definitions), .unroll = copies});
}

} // namespace loopweave::ir
