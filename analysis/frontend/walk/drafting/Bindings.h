// The declarations that are repeated before each statement, and the text of the values in them.
#pragma once

#include "analysis/frontend/walk/drafting/Outline.h"
#include "analysis/frontend/walk/evaluation/Evaluator.h"

namespace loopweave::walk {

class Bindings {
public:
  Bindings(Evaluator &evaluator, Outline &outline, Scope &scope);

  void bind(const std::string &name, Text declaration);
  Binding copyOf(int object, const Value &value);
  std::string spell(const Value &value, clang::QualType type);

private:
  Memory &memory;
  Symbols &symbols;
  ProgramPoint &point;
  Assumptions &assumptions;
  Environment &environment;
  BufferSwaps &swaps;
  Outline &outline;
  Scope &scope;
};

} // namespace loopweave::walk
