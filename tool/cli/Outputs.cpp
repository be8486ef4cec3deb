#include "tool/cli/Outputs.h"

#include "tool/Files.h"
#include "tool/Settings.h"

namespace loopweave {
namespace {

namespace fs = std::filesystem;

void protectInputs(const Project &project, const std::vector<Output> &outputs) {
  for (const Output &output : outputs)
    if (project.read.contains(resolve(output.path)))
      throw UsageError("the output '" + output.path.string() + "' is also an input; -i rewrites files in place");
}

/// The files keep their places below the deepest folder that holds them all, so that includes still find each other.
void writeToFolder(const fs::path &folder, const Project &project) {
  fs::path root = fs::path(*project.inputs.begin()).parent_path();
  for (const SourceFile &file : project.files)
    while (!isInside(file.path, root)) root = root.parent_path();

  std::vector<Output> outputs;
  for (const std::string &path : project.read) {
    if (!isInside(path, root)) continue;
    const auto file = std::ranges::find(project.files, path, &SourceFile::path);
    outputs.push_back({folder / fs::path(path).lexically_relative(root),
                       file == project.files.end() ? readFile(path) : file->rewritten()});
  }
  protectInputs(project, outputs);
  for (const Output &output : outputs) fs::create_directories(output.path.parent_path());
  writeFiles(outputs);
}

void writeInPlace(const Project &project) {
  std::vector<Output> outputs;
  for (const SourceFile &file : project.files) {
    if (file.rewrites.empty()) continue;
    if (readFile(file.path) != file.text) throw Failure("'" + file.path + "' changed while it was being rewritten");
    outputs.push_back({file.path, file.rewritten()});
  }
  writeFiles(outputs);
}

} // namespace

void writeResult(const CommandLine &line, const Project &project, const std::string &text) {
  if (line.output.empty() || line.output == "-") return print(text);
  protectInputs(project, {{line.output, ""}});
  writeFiles({{line.output, text}});
}

void writeRewritten(const CommandLine &line, const Project &project) {
  if (line.inPlace) return writeInPlace(project);
  if (!line.outputFolder.empty()) return writeToFolder(line.outputFolder, project);
  if (project.files.size() > 1)
    throw Refusal(project.files[1].rewrites.front().replacement.begin,
                  "these pragmas are in a header, which one output file cannot hold; use --out-dir or -i");
  writeResult(line, project, project.files.front().rewritten());
}

} // namespace loopweave
