// Stops a compiler of another version before any other code of the plugin runs.
#include <clang/Basic/Version.inc>

#include <cstdio>
#include <cstdlib>
#include <string>

// Every reference to Clang and LLVM is weak, so the plugin loads into any version and can say what is wrong.
namespace clang {
__attribute__((weak, visibility("default"))) std::string getClangFullCPPVersion();
} // namespace clang

namespace {

__attribute__((constructor(102))) void checkVersion() {
  const std::string built = std::to_string(CLANG_VERSION_MAJOR) + "." + std::to_string(CLANG_VERSION_MINOR);
  const std::string host = &clang::getClangFullCPPVersion ? clang::getClangFullCPPVersion() : "another program";
  if (host.find("Clang " + built + ".") != std::string::npos) return;
  std::fprintf(stderr,
               "error: this Loopweave plugin is for Clang %s, and was loaded into %s\n"
               "note: with this compiler, use 'loopweave launch COMPILER ARGS...' in place of -fplugin\n",
               built.c_str(), host.c_str());
  std::_Exit(1);
}

} // namespace
