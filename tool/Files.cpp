#include "tool/Files.h"

#include "tool/Settings.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace loopweave {
namespace {

namespace fs = std::filesystem;

void check(std::error_code error, const fs::path &path) {
  if (error) throw Failure("cannot write '" + path.string() + "': " + error.message());
}

void send(llvm::raw_fd_ostream &stream, const Output &output, bool close = false) {
  stream << output.text;
  stream.flush();
  if (close) stream.close(); // A network file system may report a full disk only now.
  const std::error_code error = stream.error();
  stream.clear_error();
  check(error, output.path);
}

} // namespace

std::string readFile(const fs::path &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path.string());
  if (!buffer) throw Failure("cannot read '" + path.string() + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

fs::path resolve(const fs::path &path) {
  fs::path result = fs::weakly_canonical(fs::absolute(path));
  return fs::is_symlink(result) ? resolve(result.parent_path() / fs::read_symlink(result)) : result;
}

bool isInside(const fs::path &path, const fs::path &folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

void writeFiles(const std::vector<Output> &outputs) {
  std::map<fs::path, fs::path> drafts; // By the file that each replaces.
  llvm::scope_exit discard([&] {
    std::error_code ignored;
    for (const auto &[target, draft] : drafts) fs::remove(draft, ignored);
  });

  for (const Output &output : outputs) {
    std::error_code error;
    const fs::file_status status = fs::status(output.path, error);
    if (fs::exists(status) && !fs::is_regular_file(status)) { // A device or a pipe cannot be replaced.
      llvm::raw_fd_ostream device(output.path.string(), error);
      check(error, output.path);
      send(device, output);
      continue;
    }
    const fs::path target = resolve(output.path);
    if (drafts.contains(target)) throw Failure("two outputs would both be written to '" + target.string() + "'");
    int descriptor = -1;
    llvm::SmallString<256> draft;
    const fs::path model = target.parent_path() / ".loopweave-%%%%%%%%";
    check(llvm::sys::fs::createUniqueFile(model.string(), descriptor, draft), output.path);
    drafts[target] = draft.c_str();
    llvm::sys::RemoveFileOnSignal(draft);
    llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
    if (llvm::sys::fs::file_status old; !llvm::sys::fs::status(target.string(), old)) {
      // Only some users may give a file away.
      std::ignore = llvm::sys::fs::changeFileOwnership(descriptor, old.getUser(), old.getGroup());
      fs::permissions(draft.c_str(), status.permissions());
    }
    send(stream, output, /*close=*/true);
  }

  for (const auto &[target, draft] : drafts) check(llvm::sys::fs::rename(draft.string(), target.string()), target);
}

void print(const std::string &text) { send(llvm::outs(), {"standard output", text}); }

} // namespace loopweave
