// Puts the guard, the new loops and the original ones together.
#pragma once

#include "analysis/model/Options.h"
#include "transforms/emit/Guard.h"

namespace loopweave {

/// One region, printed.
struct PrintedRegion {
  const Region *region = nullptr;
  std::string summary; ///< Its directives.
  Location location;
  std::vector<Definition> parameters;
  Guard guard;
  Code loops;
  std::vector<int> unusedVariables; ///< The new loops never touch their memory.
};

struct SiteText {
  std::string text;
  std::vector<Allocation> moved;
};

SiteText assemble(const Site &site, const std::vector<PrintedRegion> &regions, const Options &options,
                  std::set<std::string> &taken);

/// The declarations of the preamble and the parameters, which are added to `expressions`.
std::vector<Definition> declareParameters(const Region &region, Expressions &expressions);

/// Gives the counters that were declared outside their loops the values that the original leaves in them.
/// With `swaps`, also makes the swaps that the new loops have put off.
Code assignFinalValues(const Region &region, const Expressions &expressions, const isl::set &known, bool swaps);

/// Lets a failed guard write to standard error without a header. GCC ignores the label inside a template, so this goes
/// at the top of the file.
constexpr std::string_view ReportingPrelude =
    "extern __PTRDIFF_TYPE__ loopweave_write(int, const void *, __SIZE_TYPE__) __asm__(\"write\");\n";

} // namespace loopweave
