// Runs one statement on symbols, through the calls that it makes, and notes what it touches.
//
// This class only owns and connects the parts. Those of `state` and `operations` know nothing of the ones after them;
// those of `evaluation` call each other, as the syntax nests.
#pragma once

#include "analysis/frontend/walk/evaluation/Assertions.h"
#include "analysis/frontend/walk/evaluation/Calls.h"
#include "analysis/frontend/walk/evaluation/Casts.h"
#include "analysis/frontend/walk/evaluation/Containers.h"
#include "analysis/frontend/walk/evaluation/Dispatcher.h"
#include "analysis/frontend/walk/evaluation/Executor.h"
#include "analysis/frontend/walk/evaluation/Initializers.h"
#include "analysis/frontend/walk/evaluation/InnerLoops.h"
#include "analysis/frontend/walk/evaluation/LibraryCalls.h"
#include "analysis/frontend/walk/evaluation/NameLookup.h"
#include "analysis/frontend/walk/evaluation/Operators.h"
#include "analysis/frontend/walk/operations/Accesses.h"
#include "analysis/frontend/walk/operations/Comparisons.h"
#include "analysis/frontend/walk/operations/Recurrences.h"
#include "analysis/frontend/walk/state/Hooks.h"

namespace loopweave::walk {

class Evaluator {
public:
  Evaluator(Memory &memory, FixpointState &fixpoint);
  Evaluator(const Evaluator &) = delete;
  Evaluator &operator=(const Evaluator &) = delete;

  /// Runs code as one statement of the model, at the point's domain. The values of scalars carry over to the next.
  Trace run(const std::function<void()> &code);

  Memory &memory;
  FixpointState &fixpoint;
  ProgramPoint point;
  Initializers initializers{*this};

  CallStack stack{memory, fixpoint};
  Assumptions assumptions{memory, point};
  Hooks hooks{memory, fixpoint, point, assumptions};
  Recorder recorder{memory, fixpoint, point, stack};
  Environment environment{memory, fixpoint, point, initializers, stack, recorder};
  Mentions mentions{memory, stack, recorder, environment};
  Branches branches{memory, point, recorder, environment};

  Divisions divisions{memory, point, assumptions};
  Arithmetic arithmetic{memory, point, assumptions, divisions};
  Reals reals{memory, fixpoint, point, assumptions};
  Pointers pointers{memory, point, mentions, arithmetic};
  Comparisons comparisons{memory, point, assumptions, branches, arithmetic, pointers};
  Recurrences recurrences{memory, fixpoint, point, assumptions, environment, pointers};
  FixedMemory invariants{memory, fixpoint, point, assumptions, recorder};
  BufferSwaps swaps{memory, fixpoint, point, stack, assumptions, recorder, environment, invariants};
  Accesses accesses{memory,   fixpoint,    point,    initializers, stack,      assumptions,
                    recorder, environment, branches, arithmetic,   invariants, swaps};

  Dispatcher expressions{*this};
  NameLookup lookup{*this};
  Casts casts{*this};
  Operators operators{*this};
  Assertions assertions{*this};
  Executor executor{*this};
  InnerLoops innerLoops{*this};
  Calls calls{*this};
  Containers containers{*this};
  LibraryCalls library{*this};
};

} // namespace loopweave::walk
