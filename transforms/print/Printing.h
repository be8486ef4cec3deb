// What all of the printer shares: the language that it writes, and the macros that it has used so far.
#pragma once

#include "analysis/model/Options.h"
#include "analysis/model/Target.h"

#include <set>

namespace loopweave::print {

struct Printing {
  const Target &target;
  Options::Offload dialect = Options::Offload::OpenMP;
  bool isDump = false;                 ///< Pragmas stand bare.
  std::set<std::string> preludes = {}; ///< What the text needs at the top of its file.
  std::string processor = {};          ///< Set inside a version for another processor.

  /// Returns `name`, and notes its definition if it is a macro of ours.
  std::string use(const std::string &name);
  /// A pragma of OpenMP, or of the dialect for offload. `text` starts with `omp` or `acc`.
  std::string pragma(const std::string &text);
};

} // namespace loopweave::print
