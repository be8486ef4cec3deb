// Whether the copy operations that a class defines do what the built-in ones would.
#pragma once

#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

/// Copying one, by construction or by assignment, gives each member the value of its counterpart and does nothing else.
bool copiesMemberwise(Evaluator &evaluator, clang::QualType type);

} // namespace loopweave::walk
