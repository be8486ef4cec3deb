// A temporary view of the file system in which some files have other contents.
//
// GCC cannot be handed a file's text, so it is pointed here instead. The folders above each replaced file are real, and
// all else in them is a link to the original. So every `#include`, with `..` or without, finds what it found before.
#pragma once

#include "tool/launch/Process.h"

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace loopweave {

class OverlayTree {
public:
  /// The same key gives the same folder, so that a compiler cache sees the same paths each time. Throws `Failure`.
  explicit OverlayTree(const std::string &key);
  ~OverlayTree();
  OverlayTree(const OverlayTree &) = delete;
  OverlayTree &operator=(const OverlayTree &) = delete;

  void put(const std::filesystem::path &file, const std::string &text);

  /// The name in the mirror of a path, relative or absolute.
  std::string map(const std::string &path) const;
  /// The text with each name in the mirror turned back into the path that it came from.
  std::string unmap(std::string text) const;
  /// Flags that make the compiler do the same in `__FILE__` and in debug information.
  std::vector<std::string> prefixMaps() const;
  /// Whether a name that the compiler printed leads to a text given to `put`.
  bool holds(const std::string &name) const;

  /// A place for a file of the launcher's own.
  std::string scratch(const std::string &name) const { return root / name; }

private:
  void open(const std::filesystem::path &folder);

  HeldSignals signals; ///< Until the folder is gone.
  std::filesystem::path root;
  int lock = -1;
  std::set<std::filesystem::path> opened;
};

} // namespace loopweave
