// One directive of a pragma, with its sizes evaluated and its names still unresolved.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <cstdint>

namespace loopweave {

/// `i`, `out.i`, `this->out`, `64` or `4 / sizeof(T)`.
struct Argument {
  std::string text; ///< As written. A name has no spaces in it.
  Location location = {};
  bool isName = false;                    ///< Identifiers joined by `.` or `->`.
  std::optional<std::int64_t> value = {}; ///< Set where a size may stand and the text is a constant in scope.
  std::string parameter = {};             ///< The parameter of the Region that it is, if it is a run-time size.
};

struct Directive {
  std::string name; ///< `auto gpu` is `auto` with the argument `gpu`.
  std::vector<Argument> arguments = {};
  std::vector<Argument> as = {}; ///< The names of a following `as(...)`.
  Location location = {};

  /// As a user would write it: `split(i, 4) as(tile, i)`.
  std::string spelling() const;
};

/// A directive that changes no loop and no storage. It stays on its loop, and a pass over the loop IR carries it out.
struct LoopHint {
  Directive directive;
  std::vector<int> variables;
  std::int64_t number = 0;
};

} // namespace loopweave
