// The one way from a parsed translation unit to rewritten files. Every front door goes through it.
#pragma once

#include "analysis/frontend/Frontend.h"
#include "tool/Discoveries.h"
#include "transforms/Rewrite.h"

namespace clang {
class CompilerInstance;
class FileID;
class SourceManager;
} // namespace clang

namespace loopweave {

struct Request {
  Options options;
  bool explain = false;
  /// Sees each site before it is scheduled, with the real path of its file, and may return another in its place.
  std::function<std::optional<Site>(const Site &, const std::string &path)> intercept = {};
  /// Under `Options::takesAllLoops`: whether headers are searched too, and if set, which functions.
  bool reachesHeaders = true;
  std::function<bool(const Edit &body, const std::string &names)> searches = {};
  bool checksRaces = false;
};

struct SourceFile {
  std::string name; ///< As the compiler names it.
  std::string path; ///< Absolute, with symbolic links followed.
  std::string text;
  std::vector<Rewrite> rewrites = {};

  std::string rewritten() const;
};

/// Adds the file if it is not among them.
SourceFile &fileOf(std::vector<SourceFile> &files, clang::SourceManager &sources, clang::FileID id);
/// A header that is included twice yields its sites twice, and has one text to serve both. Throws `Refusal`.
void addRewrite(SourceFile &file, Rewrite rewrite);

/// While `tune` runs the user's build, this variable names a folder. In it, `source` links to the file being tuned, and
/// `rewritten` has the text that every front door is to put out for that file.
constexpr const char *TrialVariable = "LOOPWEAVE_TRIAL";

/// Make one before parsing starts.
class Pipeline {
public:
  explicit Pipeline(clang::Preprocessor &preprocessor) : frontend(preprocessor) {}

  bool sawPragma() const { return frontend.sawPragma(); }

  /// Call after a parse without errors. Refusals become errors of Clang's. Returns the main file, then each header that
  /// has a rewrite.
  std::vector<SourceFile> run(clang::CompilerInstance &compiler, const Request &request);

  Discoveries found; ///< Filled by `run`.

private:
  std::vector<SourceFile> rewriteSites(clang::Sema &sema, const Request &request);

  Frontend frontend;
};

} // namespace loopweave
