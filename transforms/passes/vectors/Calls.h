// The calls of a vector loop that have no body to follow: instructions where those give the same bits, libmvec where
// `approximate` allows it, and else one call for each lane.
#pragma once

#include "analysis/model/Directive.h"
#include "transforms/passes/vectors/Scope.h"

namespace loopweave::passes::vectors {

Lanewise callOnLanes(const Operation &call, std::vector<Lanewise> arguments, Emitter &out, LaneArithmetic &arithmetic,
                     LaneScope &scope);

/// Neither compiler makes vector instructions of this call or construct without a flag from the user.
bool staysScalar(const Operation &call);

/// Says that it runs lane by lane, or with `stopsLoop` that it keeps its whole loop scalar.
Diagnostic warnOfScalarCode(const Operation &call, const Directive &vectorize, bool stopsLoop);

} // namespace loopweave::passes::vectors
