// Makes our parse of the user's files see what the real compiler sees.
//
// The real compiler preprocesses copies that have a marker in each branch of each `#if`. Our parse then reads copies in
// which those conditions are `1` or `0`, and the compiler's own integer macros are their values. Every byte keeps its
// offset, so the rewrites apply to the user's text.
#pragma once

#include "analysis/model/Diagnostic.h"
#include "tool/launch/CompilerCommand.h"
#include "tool/launch/OverlayTree.h"

#include <map>

namespace loopweave {

class HostPreprocessing {
public:
  /// Returns false for a file that it has already. Throws `Failure`.
  bool add(const std::filesystem::path &file);

  /// Puts the copies with markers into the mirror.
  void putMarked(OverlayTree &mirror) const;
  /// Puts the user's text into the mirror, or that of `rewritten`, which is by real path.
  void putFinal(OverlayTree &mirror, const std::map<std::string, std::string> &rewritten) const;

  /// Reads the output of `-E -dD`. Returns false if it shows files that had no markers; they have been added.
  bool observe(std::string_view preprocessed, const OverlayTree &mirror);

  /// A line that imports a module, and that the real compiler has read. Before `observe`, one outside every `#if`.
  std::optional<Location> firstImport() const;

  /// The texts for our parse, by real path. Throws `Refusal` for a condition that cannot be pinned down.
  std::map<std::string, std::string> pinnedTexts() const;
  /// The flags, with the values of the compiler's own integer macros in each `-D`.
  std::vector<std::string> pinnedFlags(std::vector<std::string> flags) const;
  /// Flags that give Clang the real compiler's defaults.
  std::vector<std::string> defaults(bool isCxx) const;
  /// The value of one of the real compiler's own macros; empty if it has none.
  std::string macro(const std::string &name) const;
  /// How the real compiler names a file, or empty if it did not read it through the mirror.
  std::string nameOf(const std::string &path) const;

  struct Branch {
    unsigned begin = 0, end = 0; ///< Of the directive, from its `#` to the end of its line.
    int taken = 0;
    std::vector<unsigned> imports = {}; ///< The offsets of the lines that import a module.
  };
  /// An `#if` with its `#elif`s and `#else`.
  struct Conditional {
    std::vector<Branch> branches;
    int reached = 0;
  };
  struct File {
    std::string path, text;
    std::vector<Conditional> conditionals = {};
    std::vector<unsigned> imports = {};                            ///< Those in no branch.
    std::vector<std::pair<unsigned, unsigned>> reservedNames = {}; ///< Outside conditions: offset and length.
  };

private:
  /// Empty unless the name is reserved, and the real compiler defines it as an integer.
  std::string integerMacro(const std::string &name) const;
  void put(OverlayTree &mirror, const File &file, const std::string &text) const;

  std::vector<File> files;
  std::multimap<std::string, std::filesystem::path> spellings; ///< Of each real path.
  std::map<std::string, std::string> macros, names;
  std::set<std::string> systemFolders;
};

} // namespace loopweave
