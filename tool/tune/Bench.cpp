#include "tool/tune/Bench.h"

#include "tool/Files.h"
#include "tool/Settings.h"
#include "tool/Words.h"

#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace loopweave {
namespace {

namespace fs = std::filesystem;

volatile std::sig_atomic_t interrupted = 0;

std::string quoted(const std::string &word) { return "'" + replaceAll(word, "'", "'\\''") + "'"; }

std::string defaultBuild(const CommandLine &line, const fs::path &source) {
  std::string command = source.extension() == ".c" ? "${CC:-cc}" : "${CXX:-c++}";
  command += " -O3 -march=native -fopenmp -ffp-contract=off {}";
  for (const std::string &flag : line.flags.flags.value_or(std::vector<std::string>{})) command += " " + quoted(flag);
  return command + " -lm -o {exe}";
}

} // namespace

Bench::Bench(const CommandLine &line, const Command &command)
    : source(resolve(fs::path(command.Directory) / command.Filename)), buildCommand(line.build), runCommand(line.run) {
  llvm::SmallString<128> created;
  if (std::error_code error = llvm::sys::fs::createUniqueDirectory("loopweave-tune", created))
    throw Failure("cannot create a temporary folder: " + error.message());
  folder = created.c_str();
  copy = folder / ("candidate" + source.extension().string());
  program = folder / "program";

  const auto mentions = [&](const char *word) { return (buildCommand + runCommand).find(word) != std::string::npos; };
  usesDefaultBuild = buildCommand.empty() && mentions("{exe}") && !mentions("{}") && !mentions("-o {exe}");
  if (usesDefaultBuild) buildCommand = defaultBuild(line, source);
  usesOwnBuild = !mentions("{}");
  for (std::string *text : {&buildCommand, &runCommand})
    *text = replaceAll(replaceAll(*text, "{}", quoted(copy.string())), "{exe}", quoted(program.string()));

  if (usesOwnBuild) {
    fs::create_symlink(source, folder / "source");
    fs::create_symlink(copy, folder / "rewritten");
    setenv(TrialVariable, folder.c_str(), 1);
    setenv("CCACHE_DISABLE", "1", 1);
  } else { // The copy must find the headers that lie beside the source.
    const char *path = std::getenv("CPATH");
    setenv("CPATH", (source.parent_path().string() + (path ? ":" + std::string(path) : "")).c_str(), 1);
  }
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, [](int) { interrupted = 1; });
}

Bench::~Bench() {
  touchSource();
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

Command Bench::asBuilt(Command command) const {
  if (usesDefaultBuild)
    command.CommandLine.insert(command.CommandLine.begin() + 1, {"-O3", "-march=native", "-fopenmp"});
  return command;
}

bool Bench::wasInterrupted() { return interrupted != 0; }

/// Has the user's build compile the file again.
void Bench::touchSource() const {
  std::error_code ignored;
  if (usesOwnBuild) fs::last_write_time(source, fs::file_time_type::clock::now(), ignored);
}

std::string Bench::lastOutput() const { return readFile(folder / "output"); }

bool Bench::shell(const std::string &command, Clock::time_point deadline) const {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (folder / "output").c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP); // So that all it starts can be stopped together.
  std::string name = "sh", flag = "-c", script = command;
  const std::array<char *, 4> arguments{name.data(), flag.data(), script.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, "/bin/sh", &files, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw Failure("cannot run /bin/sh: " + std::string(std::strerror(error)));

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (wasInterrupted() || Clock::now() > deadline) kill(-child, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

bool Bench::build(const std::string &text, Clock::time_point deadline) {
  if (programs.contains(text)) return fs::copy_file(programs.at(text), program, fs::copy_options::overwrite_existing);
  writeFiles({{copy, text}});
  touchSource();
  if (!buildCommand.empty() && !shell(buildCommand, deadline)) return false;
  if (usesDefaultBuild) {
    const fs::path kept = folder / ("program" + std::to_string(programs.size()));
    fs::copy_file(program, programs[text] = kept);
  }
  return true;
}

std::optional<Timing> Bench::run(const std::string &text, Clock::time_point deadline) {
  if (wasInterrupted()) return {};
  if (built != text) {
    built.reset();
    if (!build(text, deadline)) return {};
    built = text;
  }
  fs::remove(log());
  if (!shell(runCommand, deadline)) return {};
  return readTiming(log());
}

} // namespace loopweave
