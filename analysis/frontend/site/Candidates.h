// The stretches of text that our pragmas involve, before any is modelled.
#pragma once

#include "analysis/frontend/site/Annotations.h"
#include "analysis/frontend/syntax/Tree.h"

#include <deque>
#include <functional>

namespace loopweave::sites {

/// The numbers of pragma lines.
using LineSet = std::set<std::size_t>;

/// A stretch of one function's text, and each instantiation that has a pragma in it.
struct CandidateSite {
  SourceSpan span;
  std::vector<const Tree *> trees;
  LineSet lines = {};      ///< Those of a function lie outside `span`.
  bool lacksStage = false; ///< As in `SiteExtent`.
};

struct Candidates {
  std::deque<Tree> trees;           ///< Of each function that has a pragma.
  std::vector<CandidateSite> sites; ///< In source order, and apart from each other.
  LineSet spareLines;               ///< Those on functions, and those that say `off`, if they lie in no site.
};

/// What these lines ask for cannot be done.
using LinesRefused = std::function<void(const Diagnostic &, const LineSet &)>;

Candidates findCandidates(const Annotations &annotations, clang::ASTContext &context, const LinesRefused &refused);

} // namespace loopweave::sites
