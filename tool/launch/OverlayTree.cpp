#include "tool/launch/OverlayTree.h"

#include "tool/Files.h"
#include "tool/Settings.h"
#include "tool/Words.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace loopweave {
namespace {

namespace fs = std::filesystem;

// Absolute paths start at `Absolute`. Relative ones start at `Relative`, a link to the working directory's image.
constexpr const char *Absolute = "/a", *Relative = "/r/";

/// A descriptor that locks the folder, or -1 if the folder is another user's or in use.
int claim(const fs::path &folder) {
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    throw Failure("cannot create '" + folder.string() + "': " + std::strerror(errno));
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) return -1;
  struct stat status{};
  if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
    return descriptor;
  close(descriptor);
  return -1;
}

} // namespace

OverlayTree::OverlayTree(const std::string &key) {
  for (int attempt = 0; lock < 0; attempt++) {
    const std::string name = llvm::utohexstr(llvm::xxh3_64bits(std::to_string(attempt) + key), /*LowerCase=*/true, 16);
    root = fs::canonical(fs::temp_directory_path()) / ("loopweave-" + name);
    lock = claim(root);
  }
  for (const fs::directory_entry &leftOver : fs::directory_iterator(root)) fs::remove_all(leftOver);
  open(fs::current_path());
  fs::create_symlink(map(fs::current_path()), fs::path(map("")).parent_path());
}

OverlayTree::~OverlayTree() {
  std::error_code ignored;
  fs::remove_all(root, ignored);
  close(lock);
}

void OverlayTree::open(const fs::path &folder) {
  if (!opened.insert(folder).second) return;
  const fs::path image = map(folder);
  if (folder.has_relative_path()) {
    open(folder.parent_path());
    fs::remove(image);
  }
  fs::create_directory(image);
  std::error_code ignored; // A folder may allow passage and no listing.
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, ignored)) {
    const fs::path &path = entry.path();
    if (path.extension() == ".gch" || path.extension() == ".pch") continue; // They hold the text before the rewrite.
    const fs::path target = entry.is_symlink(ignored) ? fs::path(map(fs::weakly_canonical(path, ignored))) : path;
    fs::create_symlink(target, image / path.filename());
  }
}

void OverlayTree::put(const fs::path &file, const std::string &text) {
  for (fs::path folder = fs::absolute(file); folder.has_relative_path();)
    open(fs::canonical(folder = folder.parent_path()));
  const fs::path real = fs::canonical(file);
  open(real.parent_path());
  fs::remove(map(real)); // Until now a link, which must not be written through.
  writeFiles({{map(real), text}});
}

std::string OverlayTree::map(const std::string &path) const {
  return root.string() + (path.starts_with('/') ? Absolute : Relative) + path;
}

std::string OverlayTree::unmap(std::string text) const {
  // A dependency file escapes spaces, and a compiler cache may make paths relative.
  std::vector<std::string> spellings{root, replaceAll(root, " ", "\\ "), root.lexically_relative(fs::current_path())};
  std::ranges::sort(spellings, std::greater(), &std::string::size);
  for (const std::string &spelling : spellings)
    text = replaceAll(replaceAll(std::move(text), spelling + Absolute, ""), spelling + Relative, "");
  return text;
}

std::vector<std::string> OverlayTree::prefixMaps() const {
  return {"-ffile-prefix-map=" + root.string() + Absolute + "/=/",
          "-ffile-prefix-map=" + root.string() + Relative + "="};
}

bool OverlayTree::holds(const std::string &name) const { return isInside(resolve(name), root); }

} // namespace loopweave
