// The user's text as an expression. It stays as it is, but for the sites whose storage has moved.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

ir::Expr withSites(const Text &text, const ActiveLeaf &live, const Fragment *fragment, const Context &at);

} // namespace loopweave::scan
