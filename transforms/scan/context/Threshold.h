// The run-time test of a `threshold`.
#pragma once

#include "analysis/model/Schedule.h"
#include "transforms/scan/context/Translator.h"

namespace loopweave::scan {

/// As in `(double)h * (double)w >= 50000`; in floating point, so that nothing overflows. No expression if it always
/// holds.
ir::Expr testThreshold(const WorkThreshold &threshold, const Translator &translator);

} // namespace loopweave::scan
