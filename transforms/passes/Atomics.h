// The threads of a GPU are too many to have partial results for a whole array each, so they update it atomically. The
// user's update goes to a scalar, which is handed in before the next update and after the statement:
//
//   bins[k] += w;   =>   (*({ commit; bins_at = &bins[k]; bins_part = 0; &bins_part; })) += w;
//                        commit;
#pragma once

#include "transforms/passes/Passes.h"

namespace loopweave::passes {

ir::Code makeAtomic(ir::Code code, const PassInput &input);

} // namespace loopweave::passes
