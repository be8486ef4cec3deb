// From a Plan to the loop IR. This is the last place that sees isl, beside the guard.
#pragma once

#include "analysis/model/Options.h"
#include "transforms/scan/context/DeviceData.h"
#include "transforms/scan/context/Translator.h"

namespace loopweave::scan {

struct ScannedLoops {
  ir::Code code;
  std::set<int> usedVariables; ///< Those whose own memory the loops use.
};

/// The loops, for parameters in `known`. `device` is set if they are offloaded, and gets remarks on their kernels.
/// `isTurnOf` has a test for the outermost loop around some statements.
ScannedLoops scanPlan(const Region &region, const Plan &plan, const Options &options, const isl::set &known,
                      std::set<std::string> &taken, DeviceData *device = nullptr,
                      const std::map<int, ir::Expr> &isTurnOf = {});

} // namespace loopweave::scan
