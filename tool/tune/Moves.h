// The schedules that lie one step from another. Many are illegal; the analysis weeds those out.
#pragma once

#include "tool/tune/Candidate.h"

namespace loopweave {

/// Likely gains first: missing threads and lanes, then sizes, then changes of structure. Both arguments are of one
/// site.
std::vector<Candidate> neighbours(const Candidate &candidate, const SiteSummary &survey);

} // namespace loopweave
