// Arrays that each iteration of a loop fills and uses up, and that are all that keeps its iterations in order:
//
//     for q { for p: row[p] = ...a[q][..]...;  for p: a[q][p] = row[p]; }
#pragma once

#include "transforms/autoschedule/PreparedLoops.h"

namespace loopweave::autoschedule {

/// Those that are no temporaries, and so need `privatize`.
std::vector<int> workArrays(const Region &source, const PreparedLoops &loops);

Region withPrivateCopies(Region region, const std::vector<int> &variables);

} // namespace loopweave::autoschedule
