// A sequence of statements of the loop IR, and the ways to nest one. Stmt.h has the statements themselves.
#pragma once

#include "transforms/ir/Expr.h"

namespace loopweave::ir {

/// The declaration of one name.
struct Definition {
  enum class Form : std::uint8_t {
    Constant,
    Variable,
    Alias,   ///< Of a type.
    Vector,  ///< The type of a vector with `value` lanes of `type`.
    Written, ///< `value` is the user's whole declaration.
  };
  std::string name;
  Form form = Form::Constant;
  ValueType type = {};
  Expr value = {};
  std::vector<Expr> extents = {};
  bool isAligned = false; ///< To a cache line.
  bool isZeroed = false;
  bool isChanged = false; ///< The user's code assigns it.
  Expr then = {};         ///< Is evaluated right after it.

  /// The same, without a warning where nothing uses it in the end.
  Definition maybeUnused(bool may = true) const;
};

Definition defineConstant(const std::string &name, const ValueType &type, const Expr &value);
Definition defineVariable(const std::string &name, const ValueType &type, const Expr &value = {});

/// `counter` goes from `from` in steps while it is below `to`.
struct LoopHead {
  Expr counter;
  std::optional<ValueType> type; ///< Set if the loop declares it.
  Expr from, to;
  std::int64_t step = 1;
};

/// Which of the compiler's warnings would be false alarms.
enum class Silence : std::uint8_t { Everything, Bounds, Extensions };

struct Stmt;

class Code {
public:
  Code();
  Code(Stmt statement);
  Code(const Code &);
  Code(Code &&) noexcept;
  Code &operator=(const Code &);
  Code &operator=(Code &&) noexcept;
  ~Code();

  bool empty() const;
  Code &operator+=(Code more);
  friend Code operator+(Code first, Code second) { return std::move(first += std::move(second)); }

  /// Keeps what it declares from the statements that follow.
  Code scoped() const;
  /// As one compound statement.
  Code braced() const;
  /// `if (test) { this } else { otherwise }`; just this if there is no test.
  Code when(const Expr &test, const Code &otherwise = {}) const;
  Code under(const LoopHead &head) const;
  /// After those of the definitions that it turns out to need.
  Code after(const std::vector<Definition> &definitions) const;
  Code quietly(Silence silence) const;

  std::vector<Stmt> statements;
};

Code declare(const Definition &definition);
Code evaluate(const Expr &expression);
Code assign(const Expr &target, const Expr &value, Operator op = Operator::None);

} // namespace loopweave::ir
