// Runs the compiler so that a signal to the launcher stops it too, and leaves nothing behind.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace loopweave {

/// The signals that ask a program to stop.
inline constexpr std::array StopSignals{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};

/// While one exists, such a signal only stops what `run` has started. The launcher dies of it when the last one goes.
class HeldSignals {
public:
  HeldSignals();
  ~HeldSignals();
  HeldSignals(const HeldSignals &) = delete;
  HeldSignals &operator=(const HeldSignals &) = delete;

private:
  std::array<struct sigaction, StopSignals.size()> before{};
};

/// Empty, or a file or nothing for each standard stream.
using Redirects = llvm::ArrayRef<std::optional<llvm::StringRef>>;

/// Returns the exit status, which is not 0 after a signal that is being held. Throws `Failure`.
int run(const std::vector<std::string> &words, Redirects redirects = {});

} // namespace loopweave
