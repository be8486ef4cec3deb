// The clauses that end the races on the variables of an OpenMP loop.
//
//   #pragma omp parallel for                       #pragma omp parallel for private(t) reduction(+ : sum)
//   for (int i = 0; i < n; i++) {          ->      for (int i = 0; i < n; i++) {
//     t = a[i] * a[i]; sum += t;                     t = a[i] * a[i]; sum += t;
#pragma once

#include "analysis/frontend/races/Sharing.h"
#include "analysis/model/Diagnostic.h"

namespace loopweave::races {

/// The clause that a shared variable lacks. That for an array is right only if each iteration fills it anew.
std::optional<Note> missingClause(const Sharing &sharing, const clang::VarDecl &variable);

} // namespace loopweave::races
