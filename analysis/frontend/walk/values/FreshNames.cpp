#include "analysis/frontend/walk/values/FreshNames.h"

#include "analysis/model/Strings.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace loopweave::walk {

std::string FreshNames::fresh(const std::string &hint) {
  static const std::set<std::string> noise = {"this", "long",   "unsigned", "const",    "int", "char", "void",
                                              "std",  "double", "float",    "volatile", "for", "auto"};
  std::vector<std::string> words;
  SmallVector<StringRef> parts;
  llvm::SplitString(hint, parts, " !%&()*+,-./:;<=>?[]^{|}~");
  for (const StringRef part : parts) {
    const std::string word = part.trim('_').str();
    if (words.size() < 3 && !noise.contains(word) && !word.empty() && !isDigit(word[0]) && !contains(words, word))
      words.push_back(word);
  }
  const std::string stem = words.empty() ? "size" : join(words, "_");
  std::string name = stem;
  for (int number = 0; context.Idents.find(name) != context.Idents.end() || given.contains(name); number++)
    name = stem + "_" + std::to_string(number);
  given.insert(name);
  return name;
}

std::string FreshNames::freshFor(const void *node, int frame, const std::string &hint) {
  std::string &name = namesByNode[{node, frame}];
  return name.empty() ? name = fresh(hint) : name;
}

} // namespace loopweave::walk
