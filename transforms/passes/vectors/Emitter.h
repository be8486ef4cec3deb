// Takes down the vector form of one loop's body, and notes what it comes to need.
#pragma once

#include "analysis/model/Operation.h"
#include "transforms/ir/NameScope.h"
#include "transforms/ir/Stmt.h"
#include "transforms/passes/vectors/Lanewise.h"

#include <map>

namespace loopweave::passes::vectors {

/// What decides whether the vector form is worth having, and how its loop ends.
struct BodyTraits {
  int widestBits = 8;
  bool stopsGcc = false;      ///< GCC would leave the loop scalar.
  bool stopsBoth = false;     ///< So would Clang.
  bool suitsX86 = false;      ///< One of them would make poor use of the vectors of that processor.
  bool hasScalarWork = false; ///< Something runs lane by lane that a compiler might vectorize.
  bool isRepeatable = true;   ///< An iteration may run twice, given `apartToRepeat`.
  std::vector<ir::Expr> apart = {}, apartToRepeat = {}; ///< Tests that two arrays are not the same.
  std::vector<Operation> scalarCalls = {};
  std::set<std::string> approximations = {}; ///< The macros that tell whether each of their calls would link.
  int libmvecSince = 0;
};

class Emitter {
public:
  Emitter(std::int64_t lanes, ir::NameScope &names, std::string processor = "")
      : lanes(lanes), names(names), processor(std::move(processor)) {}

  /// The vector with lanes of this type, or with one such lane for each `share` of the loop's.
  ValueType vectorOf(const ValueType &number, std::int64_t share = 1);
  const std::vector<ir::Definition> &vectorTypes() const { return types; }
  ir::Expr vectorAt(const ir::Expr &address, const ValueType &number, bool isLoad);
  /// For another number of lanes, if that is given.
  ir::Expr intrinsic(const std::string &operation, const ValueType &number, std::vector<ir::Expr> operands,
                     std::int64_t count = 0);
  /// Lane `i` is lane `picks[i]` of all the sources in a row.
  ir::Expr shuffle(const std::vector<ir::Expr> &sources, const std::vector<std::int64_t> &picks) const;

  /// `sum`, then `sum_2`, and so on.
  ir::Expr freshName(const std::string &wanted);
  /// The same value under a name, so that it is worked out once, and here.
  Lanewise named(Lanewise value, const std::string &wanted);
  /// A variable that starts as `start`, or else as zero.
  ir::Expr variable(const std::string &wanted, const ValueType &type, const ir::Expr &start = {});
  void emit(ir::Code code);
  /// What `build` emits, as code of its own.
  ir::Code capture(const std::function<void()> &build);

  const std::int64_t lanes;
  ir::NameScope &names;
  const std::string processor; ///< As in `ir::Processor`.
  BodyTraits traits;
  std::vector<ir::Definition> invariants; ///< These come before the loop.

private:
  /// Definitions, of which only the needed ones stay, and the statements after them.
  struct Stretch {
    std::vector<ir::Definition> definitions;
    ir::Code code;
  };

  void define(const ir::Definition &definition);

  std::vector<ir::Definition> types;
  std::vector<Stretch> stretches;
  std::map<std::string, int> uses; ///< Of each wanted name.
};

} // namespace loopweave::passes::vectors
