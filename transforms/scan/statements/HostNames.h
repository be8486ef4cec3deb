// Inside a kernel every array is a pointer into its span and every other value a plain local, so nothing of the host's
// has to be mapped but the spans. Sites see to that themselves; this deals with the names in the text around them.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// Numbers that the user's text reads from members, globals or calls come from locals of the host instead.
ir::Expr withHostValues(const ir::Expr &text, const Fragment &fragment, const Context &at);

/// Declares, at the start of the kernel at hand, the names of the host's that the user's text still has.
ir::Code withHostNames(const ActiveLeaves &active, const ir::Code &body, const Context &at);

bool followsPointer(const std::string &text);

} // namespace loopweave::scan
