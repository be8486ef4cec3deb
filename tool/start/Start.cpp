// The program `loopweave`. Loading Clang takes longer than all that the launcher does for a file without pragmas, so
// everything else lives in a library that is loaded only when it is needed.
#include "tool/Scan.h"
#include "tool/Settings.h"

#include <cstdio>
#include <dlfcn.h>
#include <unistd.h>

namespace loopweave {
namespace {

/// The index of the compiler in `loopweave launch --fallback=abort g++ ...`, or 0 for any other command line.
size_t compilerPosition(const std::vector<std::string> &words) {
  if (words.size() < 2 || words[1] != "launch") return 0;
  Options options;
  for (size_t i = 2; i < words.size(); i++) {
    if (!words[i].starts_with('-')) return options.takesAllLoops ? 0 : i;
    const size_t equals = words[i].find('=');
    if (words[i] == "--verify") continue;
    if (!words[i].starts_with("--") || equals == std::string::npos || words[i].starts_with("--verify")) return 0;
    setOption(options, words[i].substr(2, equals - 2), words[i].substr(equals + 1));
  }
  return 0;
}

bool surelyHasNoPragma(const std::vector<std::string> &command) {
  std::vector<std::string> sources;
  for (const std::string &word : command) {
    if (word.starts_with('@') || word.starts_with("-x") || word.starts_with("--language") ||
        word.starts_with("-fmodule-header") || word == "-")
      return false;
    if (hasSourceExtension(word) || hasHeaderExtension(word) || hasDialectExtension(word)) sources.push_back(word);
  }
  return !Scanner().scan(std::filesystem::current_path(), command, sources).mayHavePragmas;
}

/// Becomes the compiler if there is nothing to rewrite. Otherwise returns, and the library deals with any fault.
void launchDirectly(int count, char **arguments) try {
  const size_t compiler = compilerPosition({arguments, arguments + count});
  if (compiler != 0 && surelyHasNoPragma({arguments + compiler, arguments + count}))
    execvp(arguments[compiler], arguments + compiler);
} catch (const std::exception &) {
  return;
}

} // namespace
} // namespace loopweave

int main(int count, char **arguments) {
  loopweave::launchDirectly(count, arguments);
  std::error_code ignored;
  const std::filesystem::path beside =
      std::filesystem::canonical("/proc/self/exe", ignored).parent_path() / LOOPWEAVE_DRIVER;
  void *library = dlopen(beside.c_str(), RTLD_LAZY | RTLD_GLOBAL);
  void *entry = library ? dlsym(library, "loopweaveMain") : nullptr;
  if (entry) return reinterpret_cast<int (*)(int, char **)>(entry)(count, arguments);
  std::fprintf(stderr, "loopweave: error: %s\n", dlerror());
  return 1;
}
