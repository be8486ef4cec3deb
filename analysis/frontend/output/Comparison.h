// Checks, on a parse of the output, that each name, call and conversion in copied text resolves as it did at its
// source.
#pragma once

#include "analysis/frontend/output/Quotations.h"
#include "analysis/model/Diagnostic.h"

#include <map>

namespace loopweave::output {

struct ChangedMeaning {
  clang::FileID file;
  std::size_t offset = 0; ///< In the output.
  Note note;              ///< At the source.
};

/// `ranges` has the marks of each rewritten file of `parsedOutput`. At most one difference is found in each site.
std::vector<ChangedMeaning> findChangedMeanings(const Quotations &quotations, clang::ASTContext &parsedOutput,
                                                const std::map<clang::FileID, std::vector<QuotedRange>> &ranges);

} // namespace loopweave::output
