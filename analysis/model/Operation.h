// What a statement computes, as a typed tree. Each conversion of C is a node, so the operands of an arithmetic operator
// have its type. Whatever has no kind of its own is a leaf with the user's text.
#pragma once

#include "analysis/model/Text.h"
#include "analysis/model/Types.h"

#include <functional>

namespace loopweave {

struct Operation {
  enum class Kind : std::uint8_t {
    Opaque,
    Constant,
    Variable, ///< One that has no site: a counter, a binding, a size, or a local of the statement.
    Element,  ///< The site of an access. Its operands are the subscripts that the user wrote.
    Unary,
    Binary,
    Assign, ///< With an operator, the compound assignment, which computes in the type of its second operand.
    Select,
    Convert,
    Library, ///< A call that the library table knows to be a function of its arguments.
    Call,    ///< Any other.
    Declare, ///< A local, and its initial value if it has one.
    If,
    Block,
  };
  Kind kind = Kind::Opaque;
  ValueType type = {};
  Operator op = Operator::None;
  std::vector<Operation> operands = {};
  std::string name = {}; ///< Of a Variable or a Declare; the unqualified one of a callee.
  Text text = {};        ///< Of an Opaque, a Constant or an Element.
};

/// Whether `test` holds for a node at any depth.
inline bool anyOperation(const std::vector<Operation> &operations, const std::function<bool(const Operation &)> &test) {
  for (const Operation &each : operations)
    if (test(each) || anyOperation(each.operands, test)) return true;
  return false;
}

} // namespace loopweave
