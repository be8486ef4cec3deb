// A command line of GCC's or Clang's, taken apart as far as the launcher needs.
#pragma once

#include "tool/OutputOptions.h"

#include <functional>
#include <string>
#include <vector>

namespace loopweave {

class CompilerCommand {
public:
  /// Expands response files. Throws `Failure`.
  explicit CompilerCommand(const std::vector<std::string> &words);

  struct Source {
    std::string name;
    std::string language; ///< From `-x`, or empty.

    /// The language, as `-x` would name it, even if the extension decides it.
    std::string kind() const;
  };

  std::vector<std::string> wrappers; ///< Before the compiler: `ccache`.
  std::string compiler;
  std::vector<std::string> arguments;
  std::vector<Source> sources;
  std::vector<Source> foreign;            ///< Inputs that may hold pragmas, and that the launcher cannot rewrite.
  std::vector<std::string> headers;       ///< Inputs that get precompiled.
  std::vector<std::string> systemFolders; ///< Of `-isystem` and `-idirafter`.
  bool preprocesses = false;              ///< `-E`
  bool listsDependenciesOnly = false;     ///< `-M` or `-MM`

  bool isCxx(const Source &source) const;

  /// The arguments with the sources and search paths mapped. A prefix map of the user's gets a mapped twin.
  std::vector<std::string> mapped(const std::function<std::string(const std::string &)> &map) const;
  /// The same, less all that concerns output and every input that is no source.
  std::vector<std::string> forPreprocessing(const std::function<std::string(const std::string &)> &map) const;
  /// The arguments that compile just this source.
  std::vector<std::string> only(const Source &source) const;
  /// The files that the command may write, and that name the files it read.
  std::vector<std::string> textOutputs() const;
  /// Its standard output is such text.
  bool printsNames() const;

private:
  enum class Role { Other, Source, OtherInput, Language, Path, PrefixMap, Output, Precompiled };
  /// One option with its values.
  struct Piece {
    Role role = Role::Other;
    std::vector<std::string> words;
    size_t valueAt = 0; ///< Where the value starts in the last word.
  };
  std::vector<std::string> render(const std::function<std::string(const std::string &)> &map,
                                  const std::vector<Role> &without) const;

  /// Files an input under `sources`, `headers` or `foreign`.
  Role addInput(const Source &input, bool makesHeaderUnits);
  std::vector<std::string> defaultDependencyFiles() const;

  OutputOptions sideOutputs{{}};
  std::vector<Piece> pieces;
  std::string output, dependencyFile, commandRecord;
  bool writesDependencies = false;
};

} // namespace loopweave
