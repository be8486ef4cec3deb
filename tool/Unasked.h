// `--auto` and `suggest`: schedules for the loops that no pragma asks for. Nothing here fails a build.
#pragma once

#include "tool/OutputCheck.h"

namespace loopweave {

/// Adds to `files` a rewrite for each opening that gains. Under `Request::explain`, also lists the openings in `found`.
void addUnasked(Frontend &frontend, clang::Sema &sema, const Request &request, std::vector<SourceFile> &files,
                Discoveries &found);

/// Checks the output, and takes such rewrites out again until none is at fault. Returns the faults of the others.
std::vector<OutputFault> withdrawFaulty(const std::function<std::vector<OutputFault>()> &check,
                                        std::vector<SourceFile> &files, Discoveries &found);

bool hasUnasked(const std::vector<SourceFile> &files);

/// Takes out those that pass the test, and the headers that are left with no rewrite.
void dropUnasked(std::vector<SourceFile> &files,
                 const std::function<bool(const SourceFile &, const Rewrite &)> &test = {});

/// The warning for a file that compiles only without such rewrites. `errors` is what the compiler said with them.
std::string withdrawalOf(const std::string &file, llvm::StringRef errors,
                         const std::string &cause = "the compiler rejects the new loops");

} // namespace loopweave
