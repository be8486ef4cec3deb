// How the partial results of a reduction start and combine.
#pragma once

#include "transforms/scan/context/Context.h"

namespace loopweave::scan {

/// `Less` for a minimum and `Greater` for a maximum.
Operator operatorOf(Reduction reduction);

ir::Expr identityOf(const Buffer &buffer, const Context &at);
/// What a partial result starts as.
ir::Expr startOf(const Buffer &buffer, const Context &at);
/// The value of `target` once `partial` has been added to it.
ir::Expr combined(Reduction reduction, const ir::Expr &target, const ir::Expr &partial);
/// Leaves `target` alone if there is nothing to add, since the original may never have touched it.
ir::Code handIn(const Buffer &buffer, const ir::Expr &partial, const ir::Expr &target, const Context &at);

/// The name of a reduction that we declare for a partial result, or nothing if OpenMP's own will do.
std::string ownReduction(const Buffer &buffer, const View &view, const Context &at);
/// For the scalar partial results of a loop.
std::vector<ir::LoopReduction> reductionClauses(int loop, const Context &at);

} // namespace loopweave::scan
