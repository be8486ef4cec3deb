// The Clang side of the pipeline: pragmas and an AST go in, and Sites come out.
#pragma once

#include "analysis/frontend/Openings.h"
#include "analysis/frontend/ParallelLoops.h"

#include <functional>
#include <memory>

namespace clang {
class Preprocessor;
class Sema;
} // namespace clang

namespace loopweave {

namespace output {
class Quotations;
} // namespace output

/// Make one before parsing starts, and keep it until the parse is over.
class Frontend {
public:
  /// Registers the handlers of our pragmas. They report malformed ones through the preprocessor's diagnostics.
  explicit Frontend(clang::Preprocessor &preprocessor);
  ~Frontend();
  Frontend(const Frontend &) = delete;
  Frontend &operator=(const Frontend &) = delete;

  bool sawPragma() const;

  /// What the marks in the sites' text stand for.
  const output::Quotations &quotations() const;

  /// After a parse without errors: models each site, with a fresh isl budget, and hands it to `found`.
  /// A `Refusal` from the modelling or from `found` goes to `refused`, and the other sites are still visited.
  void forEachSite(clang::Sema &sema, const std::function<void(const Site &)> &found,
                   const std::function<void(const Diagnostic &)> &refused);
  /// The same for the loops that have no pragma.
  void forEachOpening(clang::Sema &sema, const OpeningSearch &search);
  void forEachParallelLoop(clang::Sema &sema, const std::function<void(const ParallelLoop &)> &visit);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace loopweave
