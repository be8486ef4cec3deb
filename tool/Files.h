// Reading files, and writing them so that none is ever left half written.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace loopweave {

/// Throws `Failure`.
std::string readFile(const std::filesystem::path &path);

/// Absolute, with symbolic links followed, even one to a file that does not exist yet.
std::filesystem::path resolve(const std::filesystem::path &path);

bool isInside(const std::filesystem::path &path, const std::filesystem::path &folder);

struct Output {
  std::filesystem::path path;
  std::string text;
};

/// Writes each text beside its file, and renames them into place once all are complete. Keeps owners and permissions,
/// and follows symbolic links. Throws `Failure`.
void writeFiles(const std::vector<Output> &outputs);

/// To standard output. Throws `Failure`.
void print(const std::string &text);

} // namespace loopweave
