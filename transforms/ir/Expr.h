// The expressions of the loop IR: immutable trees, which are cheap to copy.
#pragma once

#include "analysis/model/Types.h"

#include <climits>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <vector>

namespace loopweave::ir {

inline ValueType intType() { return {ValueType::Kind::Signed, 32}; }
/// Of 64 bits.
inline ValueType wideType() { return {ValueType::Kind::Signed, 64}; }
/// `f32` or `u8`, and with lanes `f32x16`.
std::string shortName(const ValueType &number, std::int64_t lanes = 0);
/// The number of that kind and width, as every target spells it.
ValueType laneType(ValueType::Kind kind, int bits);
inline ValueType namedType(const std::string &spelling) { return {.spelling = spelling}; }

/// How tightly C binds an expression, the loosest first.
enum class Precedence : std::uint8_t {
  Assignment,
  Choice,
  Or,
  And,
  Mask,
  Comparison,
  Shift,
  Sum,
  Product,
  Unary,
  Primary
};

/// One access of one leaf of the Plan.
struct AccessId {
  int leaf = -1, access = -1;
  auto operator<=>(const AccessId &) const = default;
};

/// The line breaks that a stretch of the user's text had. It keeps them, so that the lines after it keep their numbers.
struct LineBreaks {
  int count = 0;
  unsigned indent = 0;
};

class Expr {
public:
  enum class Kind : std::uint8_t {
    Integer,
    Name,
    Unary,
    Binary,
    Assign, ///< With an operator, the compound assignment.
    Select,
    Cast,
    Subscript,
    Call,
    Intrinsic, ///< An operation on vectors of `low` lanes of `type`, which compilers spell differently.
    Parentheses,
    List,         ///< `{a, b}`
    AllOf,        ///< A conjunction, with a line for each operand.
    Block,        ///< Evaluates each operand as a statement, and has the value of the last.
    AtomicUpdate, ///< Of `*pointer` by `value`, unless the pointer is null. `Less` and `Greater` keep an extreme.
    Invariant,    ///< Its operand is worth a name before the innermost loop, if that does not change it.
    Text,         ///< The user's.
    Splice,       ///< Stretches of the user's text with expressions between them.
    Element,      ///< The site of an access in the user's text. Its operand is what stands there now.
    Moved,        ///< What stands in a site in place of the user's text.
    Expansion,    ///< The user's text as written, and the same with its sites shown. That counts once one has moved.
  };
  struct Node;

  /// No expression. As a test it stands for "always".
  Expr() = default;
  Expr(std::int64_t value);
  explicit Expr(Node node);

  explicit operator bool() const { return node != nullptr; }
  const Node *operator->() const { return node.get(); }
  const Node &operator*() const { return *node; }
  const Expr &operator[](std::size_t operand) const;
  /// Both are spelled alike.
  bool operator==(const Expr &other) const;

  bool is(Kind kind) const;
  bool is(Operator op) const;
  std::optional<std::int64_t> literal() const;
  /// It is not known to be an `int`.
  bool isWide() const;
  Precedence precedence() const;

private:
  std::shared_ptr<const Node> node;
};

struct Expr::Node {
  Kind kind = Kind::Integer;
  std::vector<Expr> operands = {};
  Operator op = Operator::None;
  ValueType type = wideType();
  std::int64_t low = INT_MIN, high = INT_MAX; ///< Of an `int`. For an Integer, its value.
  std::string text = {};                      ///< A name, a callee, or the user's text with its quotation marks.
  std::set<std::string> names = {};           ///< Those that the user's text uses, through macros too.
  Precedence tightness = Precedence::Primary; ///< Of the user's text.
  AccessId access = {};                       ///< Of an Element.
  LineBreaks breaks = {};                     ///< Of an Element or an Expansion.
  bool hasMoved = false;                      ///< It is, or holds, a Moved.
};

Expr name(const std::string &name);
/// A name for a value: it has that value's type and range.
Expr nameOf(const std::string &name, const Expr &value);
Expr intName(const std::string &name, std::int64_t low = INT_MIN, std::int64_t high = INT_MAX);

// These build exactly the node that they are asked for. See Arithmetic.h for sums and products of indices.
Expr unary(Operator op, const Expr &operand);
Expr binary(const Expr &left, Operator op, const Expr &right);
Expr assignment(const Expr &target, const Expr &value, Operator op = Operator::None);
Expr choose(const Expr &test, const Expr &yes, const Expr &no);
Expr cast(const ValueType &type, const Expr &operand);
inline Expr cast(const std::string &type, const Expr &operand) { return cast(namedType(type), operand); }
Expr subscript(const Expr &array, const Expr &index);
Expr invoke(const std::string &callee, std::vector<Expr> arguments = {});
Expr parenthesized(const Expr &operand);
inline Expr addressOf(const Expr &operand) { return unary(Operator::AddressOf, operand); }
inline Expr pointee(const Expr &operand) { return unary(Operator::Dereference, operand); }
inline Expr less(const Expr &left, const Expr &right) { return binary(left, Operator::Less, right); }
inline Expr negated(const Expr &test) { return unary(Operator::Not, test); }
/// These two skip an operand that is no expression.
Expr both(const Expr &left, const Expr &right);
Expr either(const Expr &left, const Expr &right);
/// The same value, marked for the pass `hoist`.
Expr worthHoisting(const std::string &wantedName, const Expr &value);

Expr userText(const std::string &text, Precedence tightness = Precedence::Primary,
              const std::set<std::string> &hiddenNames = {});
/// Nested splices become one, and so do neighbouring stretches of text.
Expr splice(const std::vector<Expr> &parts);
/// The Element `site` with something else standing there.
Expr movedTo(const Expr &site, const Expr &replacement);

/// The operands that the output has: of an Expansion, the one that counts.
std::vector<Expr> shownOperands(const Expr &expression);
/// Whether `test` holds for a node that the output has.
bool anyNode(const Expr &expression, const std::function<bool(const Expr &)> &test);
/// Replaces each node by what `change` makes of it, the operands first.
Expr mapNodes(const Expr &expression, const std::function<Expr(const Expr &)> &change);
void addNames(const Expr &expression, std::set<std::string> &names);
std::set<std::string> namesIn(const Expr &expression);

} // namespace loopweave::ir
