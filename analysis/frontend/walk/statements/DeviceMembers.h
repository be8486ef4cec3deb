// In a kernel Clang takes a member only from an object that has a name. So for a device, `cell(i).x` becomes
//
//   __extension__({ auto &&owner = cell(i); owner.x; })
#pragma once

#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

/// Marks each such member in the code, which lies in this frame and whose other marks are complete.
void nameOwnersOfMembers(Memory &memory, const clang::Stmt *code, int frame, Marks &marks,
                         const std::vector<Access> &accesses);

/// GCC cannot map a span, so the size of one from before the region is read there.
void copySizesOfSpans(Memory &memory, const clang::Stmt *code, Marks &marks);

} // namespace loopweave::walk
