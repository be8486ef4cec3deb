// A statement of the region as the walk leaves it: its arrays have no shapes yet, so its text has no sites.
#pragma once

#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

/// One variable and what it starts with.
struct Declarator {
  const clang::VarDecl *variable = nullptr;
  const clang::Expr *initializer = nullptr;
  std::string name = {};
  const clang::DeclStmt *whole = nullptr; ///< Set if it is alone in a statement whose text can be kept.
  /// For the variable of a range-for: it starts as this range's text, followed by `element`.
  const clang::Expr *range = nullptr;
  std::string element = {};
};

/// A condition on data around a loop. A local holds its value, and each statement inside tests that.
struct Predicate {
  const clang::Expr *condition = nullptr;
  int object = -1;
  std::string name;
  bool holds = true;
};

/// What is known where a statement may end the loop around it.
struct LoopExit {
  Polynomial begun;            ///< The parameter of `Effect::ending`.
  std::map<int, Value> values; ///< Of the scalars, if it does.
  std::set<int> assigned;      ///< Those that the statement itself may change.
};

struct Draft {
  Statement statement; ///< All but its accesses and the text of its code.
  std::vector<Touch> touches;
  std::optional<isl::set> throwing;
  std::vector<const clang::Stmt *> code;
  std::optional<ByteRange> span;
  bool continues = false;               ///< It has a `continue` that ends it.
  bool isBlock = false;                 ///< It needs braces of its own.
  std::optional<Declarator> declarator; ///< In place of `code`.
  std::optional<Declarator> element;    ///< Before `code`: the variable of the range-for whose body that is.
  std::vector<Predicate> predicates;
  /// The part of a loop's header that `code` is, where data ends the loop.
  enum class Header : std::uint8_t { None, Test, Step } header = Header::None;
  std::optional<LoopExit> exit;
  int declaringAccess = -1;
  /// The text of a coordinate: an expression of the statement, if any, and a formula after it.
  struct Subscript {
    const clang::Expr *expression = nullptr;
    std::string formula;
    int frame = 0;
  };
  int frame = 0; ///< The call that its text is in, and the name of `this` there.
  std::string self;
  std::map<int, Marks> calleeMarks; ///< Those inside the calls that it makes, by frame.
  /// By frame, the expressions that read something swapped, and the text that stands for each.
  std::map<int, std::map<const clang::Stmt *, std::string>> redirected;
  std::map<int, std::vector<Subscript>> subscripts; ///< By access.
  Marks marks;                                      ///< So far, the names in a callee that have to be qualified.
  std::map<const clang::Stmt *, int> names;         ///< The object behind each name of a variable.

  Marks &marksIn(int call) { return call == frame ? marks : calleeMarks[call]; }
};

/// The variable is a parameter that refers to a constant with floating-point numbers in it.
bool bindsConstant(const clang::VarDecl &variable, const clang::Expr *argument);

/// The declaration. With a `site`, its `parts` assign to that access instead.
Text textOf(const Source &source, const Declarator &declarator, const Marks &marks, int site = -1);
Text textOf(const Source &source, const Draft &draft);
/// Of its predicates.
Text conditionOf(const Draft &draft);

} // namespace loopweave::walk
