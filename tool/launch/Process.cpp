#include "tool/launch/Process.h"

#include "tool/Settings.h"

#include <llvm/Support/Program.h>

#include <atomic>
#include <fstream>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace loopweave {
namespace {

std::atomic<int> held = 0; ///< The signal that came.
std::atomic<pid_t> child = 0;
int holders = 0;

/// GCC's driver does not pass a signal on, so the programs that it leaves behind are made ours.
void stopChild() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (const pid_t running = child; running != 0) kill(running, SIGTERM);
}

void hold(int signal) {
  held = signal;
  stopChild();
}

void stopOrphans() {
  for (pid_t orphan = 0; std::ifstream("/proc/thread-self/children") >> orphan;)
    if (kill(orphan, SIGTERM) != 0 || waitpid(orphan, nullptr, 0) < 0) return;
}

} // namespace

HeldSignals::HeldSignals() {
  holders++;
  struct sigaction holding{};
  holding.sa_handler = hold;
  holding.sa_flags = SA_RESTART;
  for (size_t i = 0; i < StopSignals.size(); i++) {
    sigaction(StopSignals[i], nullptr, &before[i]);
    if (before[i].sa_handler != SIG_IGN) sigaction(StopSignals[i], &holding, nullptr);
  }
}

HeldSignals::~HeldSignals() {
  for (size_t i = 0; i < StopSignals.size(); i++) sigaction(StopSignals[i], &before[i], nullptr);
  if (--holders > 0 || held == 0) return;
  std::signal(held, SIG_DFL);
  std::raise(held);
}

int run(const std::vector<std::string> &words, Redirects redirects) {
  const HeldSignals signals;
  if (held != 0) return 1;
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(words.front());
  if (!program) throw Failure("cannot run '" + words.front() + "': " + program.getError().message());
  std::string problem;
  const std::vector<llvm::StringRef> arguments(words.begin(), words.end());
  const llvm::sys::ProcessInfo process =
      llvm::sys::ExecuteNoWait(*program, arguments, std::nullopt, redirects, 0, &problem);
  child = process.Pid;
  if (held != 0) stopChild();
  const int status = process.Pid == 0 ? -1 : llvm::sys::Wait(process, std::nullopt, &problem).ReturnCode;
  child = 0;
  if (held != 0) {
    stopOrphans();
    return 1;
  }
  if (status < 0) throw Failure("'" + words.front() + "' failed: " + problem);
  return status;
}

} // namespace loopweave
