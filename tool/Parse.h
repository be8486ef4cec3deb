// Runs Clang and the pipeline over one translation unit, and keeps all that they say.
#pragma once

#include "tool/Pipeline.h"

#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Tooling/CompilationDatabase.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace loopweave {

using Command = clang::tooling::CompileCommand;

/// Its places are physical ones, under real paths.
struct Message {
  Diagnostic diagnostic;
  bool isError = true;
  bool isOurs = true; ///< About a pragma, rather than a compile error.
};

struct Report {
  bool failed = false;
  bool sawPragma = false;
  bool parsed = false; ///< The code compiles and its pragmas are well formed, so the pipeline ran.
  std::vector<Message> messages = {};
  std::string printed = {}; ///< The messages as Clang prints them.
  std::vector<SourceFile> files = {};
  std::set<std::string> read = {}; ///< The real paths of all the user's files that the parse has read.
  Discoveries found = {};
};

/// A translation unit that is ready to parse.
struct Unit {
  std::shared_ptr<clang::CompilerInvocation> invocation; ///< Null if the command is wrong; see `problem`.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystem;
  std::map<std::string, std::string> unsaved = {}; ///< Text to use in place of files, by path.
  std::string problem = {};
};

/// Takes a command of Clang's or GCC's. Flags that Clang does not know, or that only concern output, are dropped.
Unit unitOf(const Command &command);

/// Puts the words of each `@FILE` in its place. Throws `Failure`.
std::vector<std::string> expandResponseFiles(llvm::ArrayRef<std::string> words, const std::string &directory);

/// Includes the source of a precompiled header in its place: it may be another compiler's, and it hides its pragmas.
void expandPrecompiledHeader(clang::CompilerInvocation &invocation, llvm::vfs::FileSystem &fileSystem);

/// Lets OpenMP pragmas reach the AST without defining `_OPENMP`. Returns false if they already do.
bool parseOpenMP(clang::CompilerInvocation &invocation);

/// Clang's own warnings are left to the compiler that builds the output.
Report analyze(const Unit &unit, const Request &request);

} // namespace loopweave
