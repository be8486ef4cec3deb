#include "tool/cli/Outputs.h"

#include "tool/Files.h"
#include "tool/Settings.h"
#include "tool/Words.h"
#include "tool/cli/Leftovers.h"

namespace loopweave {
namespace {

namespace fs = std::filesystem;

void protectInputs(const std::set<std::string> &inputs, const std::vector<Output> &outputs) {
  for (const Output &output : outputs)
    if (inputs.contains(resolve(output.path)))
      throw UsageError("the output '" + output.path.string() + "' is also an input; -i rewrites files in place");
}

/// The new text of each file that changes, by path.
std::map<std::string, std::string> changesOf(const Project &project) {
  std::map<std::string, std::string> changes;
  const Leftovers leftovers(project);
  for (const std::string &path : project.read) {
    const auto file = std::ranges::find(project.files, path, &SourceFile::path);
    const bool isKnown = file != project.files.end();
    if (!isKnown && !fs::is_regular_file(path)) continue;
    const std::string before = isKnown ? file->text : readFile(path);
    std::string after = leftovers.replace(path, isKnown ? file->rewritten() : before);
    if (after != before) changes[path] = std::move(after);
  }
  return changes;
}

/// The files keep their places below the deepest folder that holds them all, so that includes still find each other.
void writeToFolder(const fs::path &folder, const Project &project) {
  fs::path root = fs::path(*project.inputs.begin()).parent_path();
  const auto widen = [&](const std::string &path) {
    while (!isInside(path, root)) root = root.parent_path();
  };
  const std::map<std::string, std::string> changes = changesOf(project);
  for (const SourceFile &file : project.files) widen(file.path);
  for (const auto &[path, text] : changes) widen(path);

  std::vector<Output> outputs;
  for (const std::string &path : project.read) {
    if (!isInside(path, root)) continue;
    outputs.push_back(
        {folder / fs::path(path).lexically_relative(root), changes.contains(path) ? changes.at(path) : readFile(path)});
  }
  protectInputs(project.read, outputs);
  for (const Output &output : outputs) fs::create_directories(output.path.parent_path());
  writeFiles(outputs);
}

void writeInPlace(const Project &project) {
  std::vector<Output> outputs;
  for (const auto &[path, text] : changesOf(project)) {
    const auto file = std::ranges::find(project.files, path, &SourceFile::path);
    if (file != project.files.end() && readFile(path) != file->text)
      throw Failure("'" + path + "' changed while it was being rewritten");
    outputs.push_back({path, text});
  }
  writeFiles(outputs);
}

} // namespace

void writeResult(const CommandLine &line, const std::set<std::string> &inputs, const std::string &text) {
  if (line.output.empty() || line.output == "-") return print(text);
  protectInputs(inputs, {{line.output, ""}});
  writeFiles({{line.output, text}});
}

void writeRewritten(const CommandLine &line, const Project &project) {
  if (line.inPlace) return writeInPlace(project);
  if (!line.outputFolder.empty()) return writeToFolder(line.outputFolder, project);
  if (project.files.size() > 1)
    throw Refusal(project.files[1].rewrites.front().replacement.begin,
                  "these pragmas are in a header, which one output file cannot hold; use --out-dir or -i");
  const SourceFile &main = project.files.front();
  const Leftovers leftovers(project);
  for (const std::string &path : project.read)
    if (path != main.path && fs::is_regular_file(path)) leftovers.warnOfEach(path, readFile(path));
  writeResult(line, project.read, leftovers.replace(main.path, main.rewritten()));
}

} // namespace loopweave
