// What the user could add to a pragma to make a refused schedule legal.
#pragma once

#include "analysis/dependence/Judge.h"

namespace loopweave {

/// The Plan for a changed region, if the judge passes it.
using Trial = std::function<std::optional<Plan>(const Region &)>;

/// A note with the smallest change that is known to help, if there is one. `culprit` is the directive to blame.
std::optional<Note> findRemedy(const Region &region, const Violation &violation, const Directive &culprit,
                               const Trial &trial);

} // namespace loopweave
