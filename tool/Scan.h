// A quick look at the text of a translation unit, to pass over those that have none of our pragmas.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace loopweave {

/// Of C or C++.
bool hasSourceExtension(const std::filesystem::path &file);
bool hasHeaderExtension(const std::filesystem::path &file);
/// Of another language that is built on C, such as CUDA.
bool hasDialectExtension(const std::filesystem::path &file);

/// Whether the text has a `#pragma` line that is ours, or is meant to be.
bool hasPragma(std::string_view text);

/// Follows `#include` lines through the folders that a command names, whatever `#if` they stand under, so it errs
/// towards finding a pragma. It does not read the compiler's own system headers. Remembers each file that it has read.
class Scanner {
public:
  struct Result {
    bool mayHavePragmas = false;
    std::set<std::filesystem::path> files; ///< Absolute, as the includes spell them.
  };
  Result scan(const std::filesystem::path &directory, const std::vector<std::string> &command,
              const std::vector<std::string> &sources);

  /// The `#include` lines of a file, as `Summary` has them, that lead through the user's own folders to a pragma in a
  /// file outside `read`, which holds real paths.
  std::set<std::string> includesOfUnreadPragmas(const std::filesystem::path &directory,
                                                const std::vector<std::string> &command,
                                                const std::filesystem::path &file, const std::set<std::string> &read);

  /// What matters of one file.
  struct Summary {
    std::vector<std::string> includes; ///< Each with its opening `"` or `<`.
    bool pragma = false;
    bool computedInclude = false;
    bool pragmaOperator = false; ///< A `_Pragma` whose text comes from a macro's argument.
    bool keyword = false;        ///< A word that would make such a pragma ours.
  };

private:
  const std::optional<Summary> &summaryOf(const std::filesystem::path &file);

  std::map<std::string, std::optional<Summary>> summaries; ///< Empty for a file that does not exist.
};

} // namespace loopweave
