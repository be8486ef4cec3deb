// Keeps the optimizer from carrying a stored constant into a fused product. See output/ConstantFactors.h.
//
//   t[i] = 0.3f;     =>     t[i] = (hidden_one * (0.3f));
#pragma once

#include "analysis/frontend/walk/statements/Draft.h"

namespace loopweave::walk {

/// The region has taken over the statements of the drafts. Throws `Refusal` for a constant that cannot be hidden, if a
/// directive may bring its store together with the product.
void hideConstants(Memory &memory, std::vector<Draft> &drafts, Region &region);

} // namespace loopweave::walk
