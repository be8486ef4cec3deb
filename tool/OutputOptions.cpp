#include "tool/OutputOptions.h"

#include <llvm/ADT/StringExtras.h>

#include <utility>

namespace loopweave {

OutputOptions::OutputOptions(const std::vector<std::string> &words) {
  for (size_t i = 0; i < words.size(); i++) {
    const llvm::StringRef word = words[i];
    const bool hasNext = i + 1 < words.size();
    if (hasNext &&
        llvm::is_contained({"-aux-info", "-dumpbase", "--dumpbase", "-dumpbase-ext", "--dumpbase-ext", "-dumpdir",
                            "--dumpdir", "--dump", "-wrapper", "--for-assembler", "--entry", "-h", "-R"},
                           word)) {
      values[word.ltrim('-').str()] = words[++i];
      taken.insert(taken.end(), {word.str(), words[i]});
    } else if (word.starts_with("-aux-info=") || word.starts_with("-fdeps-")) {
      values[word.ltrim('-').split('=').first.str()] = word.split('=').second;
      taken.push_back(word.str());
    } else if (word.starts_with("-Wp,")) {
      splitForwarded(word.split(',').second.str());
    } else if (hasNext && llvm::is_contained({"-Xpreprocessor", "-Xclang", "-Xlinker", "-Xassembler"}, word)) {
      const std::string &value = words[++i];
      const bool reachesPreprocessor = word == "-Xpreprocessor" || word == "-Xclang";
      std::vector<std::string> &list = reachesPreprocessor && takeForwarded(value) ? taken : rest;
      list.insert(list.end(), {word.str(), value});
    } else {
      rest.push_back(word.str());
    }
  }
}

bool OutputOptions::takeForwarded(const std::string &word) {
  if (!awaited.empty()) {
    values[std::exchange(awaited, "")] = word;
  } else if (llvm::is_contained({"-MD", "-MMD", "-MF", "-dependency-file"}, word)) {
    awaited = "MF";
  } else if (word == "-MT" || word == "-MQ") {
    awaited = "MT";
  } else if (word.starts_with("-MF")) {
    values["MF"] = word.substr(3);
  } else {
    return word.starts_with("-M");
  }
  return true;
}

void OutputOptions::splitForwarded(const std::string &list) {
  std::string ours, others;
  for (const llvm::StringRef word : llvm::split(list, ','))
    (takeForwarded(word.str()) ? ours : others) += "," + word.str();
  if (!ours.empty()) taken.push_back("-Wp" + ours);
  if (!others.empty()) rest.push_back("-Wp" + others);
}

} // namespace loopweave
