// Between our places and Clang's.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <clang/Basic/SourceManager.h>

namespace loopweave {

/// Invalid if the place is in no file of this translation unit.
clang::SourceLocation toClang(clang::SourceManager &sources, const Location &location);

/// The place as an editor sees it: under the file's real path, and without regard to `#line`.
Location physicalLocation(const clang::SourceManager &sources, clang::SourceLocation location);

/// Absolute, with symbolic links followed. For a buffer that is no file, its name.
std::string realPath(const clang::SourceManager &sources, clang::FileID file);

/// Each file that was read and is no system header.
std::vector<clang::FileID> userFiles(const clang::SourceManager &sources);

} // namespace loopweave
