// What a statement computes, as a typed tree. Each conversion of C is a node, so the operands of an arithmetic operator
// have its type. Whatever has no kind of its own is a leaf with the user's text.
#pragma once

#include "analysis/model/Diagnostic.h"
#include "analysis/model/Text.h"
#include "analysis/model/Types.h"

#include <functional>

namespace loopweave {

struct Operation {
  enum class Kind : std::uint8_t {
    Opaque,
    Constant,
    Variable, ///< One that has no site: a counter, a binding, a size, or a local of the statement.
    Element,  ///< The site of an access, or a member of that. Its operands are the subscripts that the user wrote.
    Unary,
    Binary,
    Assign, ///< With an operator, the compound assignment, which computes in the type of its second operand.
    Select,
    Convert,
    Library, ///< A call that is known to be a function of its arguments, and has no body to follow.
    Call,    ///< Any other. After its own operands come the Library calls that it leads to, without theirs.
    Declare, ///< A local, and its initial value if it has one.
    If,
    Block,
    Loop, ///< One inside the statement: its test, its body and its step.
    Break,
  };
  Kind kind = Kind::Opaque;
  ValueType type = {};
  Operator op = Operator::None;
  std::vector<Operation> operands = {};
  /// Of a Variable or a Declare; the unqualified one of a callee; a Constant as a literal; the `.a.b` of a member.
  /// For an Opaque or a Loop that compilers leave scalar, what a message calls it.
  std::string name = {};
  Text text = {};                         ///< Of an Opaque, a Call, a Constant or an Element.
  std::optional<std::int64_t> value = {}; ///< Of an integer that is constant; the offset of a member, in bytes.
  /// For a Call that only computes with numbers: a Declare for each parameter, which starts as its argument, and then a
  /// Block that assigns the variable `return`.
  std::vector<Operation> body = {};
  Location location = {};           ///< Of a Library call or such an Opaque, or of the user's call that leads there.
  bool isFused = false;             ///< A product that is spelled as fused with the sum around it.
  bool isApproximate = false;       ///< Trusted: a vector version of this Library call may stand in for it.
  bool mayStore = false;            ///< An Opaque or a Call that may change something.
  bool multipliesArguments = false; ///< A Call that may have a floating-point product of nothing but its arguments.
  bool isBrief = false;             ///< A Call of a function that has no loop and makes no call.
  int leaf = -1; ///< In the loop IR, the number of the expression that has taken the place of `text`.
};

/// Whether `test` holds for a node at any depth.
inline bool anyOperation(const std::vector<Operation> &operations, const std::function<bool(const Operation &)> &test) {
  for (const Operation &each : operations)
    if (test(each) || anyOperation(each.operands, test)) return true;
  return false;
}

/// Visits each node, those in the bodies of calls included, inner ones first.
template <class Operations, class Visit> void forEachOperation(Operations &operations, const Visit &visit) {
  for (auto &each : operations) {
    forEachOperation(each.operands, visit);
    forEachOperation(each.body, visit);
    visit(each);
  }
}

} // namespace loopweave
