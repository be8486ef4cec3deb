// From a stretch of text to all that is known of it before it is modelled.
#pragma once

#include "analysis/frontend/output/Fusion.h"
#include "analysis/frontend/site/Candidates.h"

namespace loopweave {

struct SiteSyntax {
  Site site; ///< Without its regions.
  sites::SourceSpan span;
  std::vector<RegionSyntax> instantiations;
  std::vector<std::string> selectors;      ///< One for each of those.
  std::optional<Diagnostic> obstacle = {}; ///< Why only parts of it can be replaced.
};

class SiteDescriber {
public:
  SiteDescriber(const sites::Annotations &annotations, output::Quotations &quotations, clang::Sema &sema);

  const sites::Annotations &annotations;
  clang::Sema &sema;
  const Target target;

  /// Throws `Refusal`.
  SiteSyntax describe(const sites::CandidateSite &candidate);
  /// The same, as if `#pragma weave auto` stood at `anchor`, on the one loop there or on all the statements.
  SiteSyntax describeWithAuto(const sites::CandidateSite &candidate, const Location &anchor);
  /// Statements with no pragmas, whose text need not be fit to replace.
  RegionSyntax syntaxOf(const clang::FunctionDecl &function, std::vector<const clang::Stmt *> statements);

private:
  output::Quotations &quotations;
  output::Fusions fusions;
};

/// Runs the work on one site with a fresh isl budget. Returns why the site is refused, if it is.
std::optional<Diagnostic> refusalOf(const Location &site, const std::function<void()> &work);

} // namespace loopweave
