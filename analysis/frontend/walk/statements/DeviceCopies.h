// A device has only what is mapped. The kernel's own text gets copies of the rest, but a function that it calls cannot.
#pragma once

#include "analysis/frontend/walk/state/Recorder.h"
#include "analysis/frontend/walk/statements/Draft.h"

namespace loopweave::walk {

/// Clang takes no constant along that a kernel binds to a reference, so `std::min(x, Most)` gets a local for `Most`.
void copyBoundConstants(Memory &memory, const clang::Stmt *code, Marks &marks);

/// Where an array in a struct is on the device, the rest of the struct is not. So each other member that is read gets a
/// local.
void copyMembersBesideArrays(Memory &memory, const std::vector<Touch> &touches, Marks &marks);

/// What the code computes depends on whether it has the host's addresses or the device's.
bool dependsOnAddresses(Memory &memory, const Draft &draft, const Trace &trace);

/// The first use of a global by what the code calls, leaving out the calls that are `writtenOut`.
std::optional<Effect> globalBehindCalls(Memory &memory, const clang::Stmt *code,
                                        const std::set<const clang::Stmt *> &writtenOut);

} // namespace loopweave::walk
