// The user's code, with the places marked that a schedule may have to change.
#pragma once

#include "analysis/model/Strings.h"

#include <string>
#include <vector>

namespace loopweave {

/// A piece prints as `text`, with three exceptions, in this order:
///  1. `dimension` is set: it prints as the value of that dimension of the statement's domain, in parentheses if need
///  be.
///  2. `access` is set and its storage has moved: it prints as an lvalue in the new storage.
///  3. Something in `parts` changes, or the update `operandOf` has to wrap around: it prints as its `parts`.
///
/// So `a[i] = AROUND(t);` is `{"a[i]", access 2}`, `{" = "}`, `{"AROUND(t)", parts: the expansion}`, `{";"}`, and the
/// macro is expanded only if `t` moves. `float s{0};` has the parts `{"s", access 0}`, `{" = 0;"}`.
struct Piece {
  std::string text;
  int access = -1; ///< Index into `Statement::accesses`. For `x += e`, the write.
  int dimension = -1;
  std::vector<Piece> parts = {};
  /// Names that `text` uses without showing them: those that a macro or a lambda's default capture picks up.
  std::vector<std::string> hiddenNames = {};
  /// If set, what is printed for `text`: the same with the marks of Quotes.h. A mark may be a piece of its own.
  std::string quoted = {};
  bool isBound = false; ///< A reference is bound to the access, so it has to stay an lvalue.
  int operandOf = -1;   ///< An access that updates a narrow integer. `parts` cast this operand to an unsigned type.

  const std::string &printed() const { return quoted.empty() ? text : quoted; }
};

using Text = std::vector<Piece>;

/// The text when no storage moves.
inline std::string plainText(const Text &text) { return join(text, "", std::mem_fn(&Piece::text)); }

} // namespace loopweave
