// Changes to the Region itself, made before its data flow is analyzed.
#pragma once

#include "analysis/model/Region.h"

namespace loopweave {

bool hasDirective(const Region &region, const std::string &name);

/// Takes in what `stage`, `scratch`, `reassociate`, `approximate`, `disjoint`, `resident` and the user's clauses
/// declare.
void applyDeclarations(Region &region);

/// Narrows the statements to the sizes that the guard admits, so that an `assume` can make a schedule legal.
void applyAssumptions(Region &region);

/// The region for just these parameters, which the guard then tests. None if that is no change, or if a nest could no
/// longer run, with `room` iterations in each loop that could have them.
std::optional<Region> narrowed(const Region &region, const isl::set &sizes, int room);

/// An easier region, for a chain of stages whose exact needs are too intricate; none if there is no chain. Needs are
/// rounded up, and clamped loops that walk one array together are assumed to have one extent, since image classes give
/// each image a width of its own.
std::optional<Region> coarsened(const Region &region);

/// Makes one statement of neighbours in one loop body, and forgets the locals that then live inside one statement.
/// That keeps the user's text together and the analysis small. Returns whether anything changed.
bool mergeStatements(Region &region);

/// A statement that only adds to scalars, under a test that keeps its window inside an image, gets just the instances
/// that pass. The window's loops then end at the edges, and tiles away from those are full.
void dropIdleInstances(Region &region);

/// Where the branches of a statement together surely store to one element of the variable, each counts as that store.
void uniteBranches(Region &region, int variable);

/// Carries out each `inline`:
///
///     for i  t[i] = f(i);                       for i { float t_1, t_2;
///     for i  out[i] = t[i] + t[i + 1];    ->            t_1 = f(i);  t_2 = f(i + 1);  out[i] = t_1 + t_2; }
void inlineStages(Region &region);

} // namespace loopweave
