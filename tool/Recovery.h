// For work whose crash must not end the program.
#pragma once

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <exception>

namespace loopweave {

/// Returns false if the work crashed on this thread. What it was changing is then not to be trusted.
inline bool survives(llvm::function_ref<void()> work) {
  std::exception_ptr thrown; // An exception must not unwind through LLVM.
  const void *trace = llvm::SavePrettyStackState();
  llvm::CrashRecoveryContext::Enable();
  const bool ended = llvm::CrashRecoveryContext().RunSafely([&] {
    try {
      work();
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  llvm::RestorePrettyStackState(trace);
  if (thrown) std::rethrow_exception(thrown);
  return ended;
}

} // namespace loopweave
