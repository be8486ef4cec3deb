// Models a site and hands it on. Where that is refused, it tries a model that assumes more, and then the loops inside:
//
//   #pragma weave parallel(y)                   while (error > limit) {
//   while (error > limit) {              ->       #pragma weave parallel(y)
//     for (int y = 0; ...) ...                    for (int y = 0; ...) ...
//   }                                           }
#pragma once

#include "analysis/frontend/SiteDescriber.h"
#include "analysis/frontend/walk/BuildRegion.h"
#include <functional>

namespace loopweave {

class SiteModeller {
public:
  /// For a stretch inside the site. Throws `Refusal`.
  using Describe = std::function<SiteSyntax(sites::SourceSpan)>;
  /// Throws `Refusal` if the schedule is refused.
  using Found = std::function<void(const Site &)>;

  SiteModeller(const SiteDescriber &describer, Describe describe, const Found &found)
      : sema(describer.sema), annotations(describer.annotations), target(describer.target),
        describe(std::move(describe)), found(found) {}

  /// Throws `Refusal`.
  void run(const SiteSyntax &whole);
  /// Does not go inside. Returns why the site has no model, if it has none. A schedule that is refused throws.
  std::optional<Diagnostic> deliver(const SiteSyntax &syntax);

private:
  using Statements = std::vector<const clang::Stmt *>;
  struct Descent;

  Site withRegions(const SiteSyntax &syntax, std::vector<Region> regions) const;
  bool deliverAssumingMore(const SiteSyntax &syntax, bool hasUseForTests);
  bool deliverWith(const SiteSyntax &syntax, Extra extra);
  bool goInside(const SiteSyntax &whole, const Diagnostic &obstacle);
  std::optional<Diagnostic> deliverPart(Descent &descent, const Statements &part);
  bool spread(Descent &descent, Statements part);
  bool enter(Descent &descent, const clang::Stmt *statement);

  clang::Sema &sema;
  const sites::Annotations &annotations;
  const Target &target;
  const Describe describe;
  const Found &found;
  std::vector<Diagnostic> pending; ///< Warnings that go with the first part that is delivered.
};

} // namespace loopweave
