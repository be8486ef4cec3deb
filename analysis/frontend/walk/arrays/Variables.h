// Turns the touches of a finished walk into variables, accesses and sites.
#pragma once

#include "analysis/frontend/walk/arrays/Cells.h"
#include "analysis/frontend/walk/statements/CallInliner.h"

namespace loopweave::walk {

class Variables {
public:
  Variables(Walker &walker, Memory &memory, CallInliner &helpers, Region &region)
      : walker(walker), memory(memory), helpers(helpers), region(region) {}

  /// Adds to the region a variable for each array and scalar, and to the drafts their accesses and marks.
  void addTouched();
  /// Adds the memory that parameters and pointers are read from. `holders` are those that the model relies on.
  void addHolders(std::set<int> holders);
  /// Whether a buffer of the schedule can stand in for an array that the region makes.
  bool canProvide(int object) const;
  /// The object whose declaration makes the variable's memory.
  const Object &ownerOf(int variable) const;
  /// The variables that lie at or inside the place.
  std::vector<int> at(const Lvalue &place) const;

private:
  std::size_t prefixOf(const Touch &touch, bool isArrayed) const;
  void add(const Lvalue &start, std::vector<ShapedTouch> uses);
  bool changesName(int index) const;
  Variable describe(const Lvalue &start, clang::QualType element);
  void addRestrict(int index, Variable &variable);
  void addPointer(const Lvalue &start, Variable &variable);
  void addAccess(const ShapedTouch &use, int variable);
  void markNames(const Lvalue &start, int variable);
  void checkUnknownCalls(const std::set<int> &holders);

  Walker &walker;
  Memory &memory;
  CallInliner &helpers;
  Region &region;
  std::vector<Lvalue> starts; ///< Of each variable.
};

} // namespace loopweave::walk
