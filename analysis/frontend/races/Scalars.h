// Races on the scalars of an OpenMP loop, which the model would replace by formulas, and the clauses that end them.
//
//   #pragma omp parallel for                       #pragma omp parallel for private(t) reduction(+ : sum)
//   for (int i = 0; i < n; i++) {          ->      for (int i = 0; i < n; i++) {
//     t = a[i] * a[i]; sum += t;                     t = a[i] * a[i]; sum += t;
#pragma once

#include "analysis/frontend/races/Sharing.h"
#include "analysis/model/Diagnostic.h"

namespace loopweave::races {

/// The shared scalars that each iteration writes, or takes a minimum or maximum into, with two iterations that show
/// it. The first lies `chunk` before the second.
std::map<std::string, Diagnostic> racesOnScalars(const Sharing &sharing, std::int64_t chunk);

/// The clause that a shared variable lacks. That for an array is right only if each iteration fills it anew.
std::optional<Note> missingClause(const Sharing &sharing, const clang::VarDecl &variable);

} // namespace loopweave::races
