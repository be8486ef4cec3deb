#pragma once

#include "analysis/model/Diagnostic.h"
#include "analysis/model/Isl.h"

namespace loopweave {

/// Nothing tells how much of an array exists, to copy it to a device. Often that is so only for tiny sizes.
struct UnknownSpan : Refusal {
  UnknownSpan(const Refusal &refusal, const isl::set &unless) : Refusal(refusal), unless(unless) {}

  isl::set unless; ///< The parameters with which it is known.
};

} // namespace loopweave
