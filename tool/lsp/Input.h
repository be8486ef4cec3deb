// Where the language server's messages come from.
#pragma once

#include <llvm/Support/LSP/Transport.h>

#include <csignal>
#include <poll.h>

namespace loopweave {

/// The editor, which may die and leave the server's input open.
class ClientProcess {
public:
  /// An id that names no process is ignored: the editor may be outside the server's container.
  void watch(std::int64_t process) {
    if (process > 0 && exists(static_cast<pid_t>(process))) id = static_cast<pid_t>(process);
  }
  bool isGone() const { return id != 0 && !exists(id); }

private:
  static bool exists(pid_t process) { return kill(process, 0) == 0 || errno == EPERM; }

  pid_t id = 0;
};

/// Passes on the messages of standard input that `admit` agrees to. Calls `idle` whenever none is waiting, so that a
/// burst of keystrokes costs one analysis.
class Input : public llvm::lsp::JSONTransportInput {
public:
  Input(const ClientProcess &client, std::function<void()> idle, std::function<bool(const std::string &)> admit)
      : client(client), idle(std::move(idle)), admit(std::move(admit)) {
    std::setvbuf(stdin, nullptr, _IONBF, 0);
  }
  bool hasError() const override { return file.hasError(); }
  bool isEndOfInput() const override { return file.isEndOfInput() || (client.isGone() && !arrivesWithin(0)); }
  llvm::LogicalResult readDelimitedMessage(std::string &message) override { return file.readDelimitedMessage(message); }
  llvm::LogicalResult readStandardMessage(std::string &message) override {
    constexpr int Second = 1000;
    if (!arrivesWithin(0)) idle();
    return llvm::success(arrivesWithin(Second) && succeeded(file.readStandardMessage(message)) && admit(message));
  }

private:
  static bool arrivesWithin(int milliseconds) {
    pollfd waiting{fileno(stdin), POLLIN, 0};
    return poll(&waiting, 1, milliseconds) > 0;
  }

  llvm::lsp::JSONTransportInputOverFile file{stdin};
  const ClientProcess &client;
  std::function<void()> idle;
  std::function<bool(const std::string &)> admit;
};

} // namespace loopweave
