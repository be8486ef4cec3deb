// The options that change the output. Every front door fills in the same struct.
#pragma once

#include <cstdint>
#include <string>

namespace loopweave {

struct Options {
  enum class Offload : std::uint8_t { OpenMP, OpenACC } offload = Offload::OpenMP;
  enum class Fallback : std::uint8_t {
    Original, ///< Run the original loops when the guard fails.
    Abort,    ///< Leave them out, and stop with a message.
    Report,   ///< Run them, and say on standard error which test failed.
  } fallback = Fallback::Original;
  /// The widest processor beyond that of the flags which vector loops get a version for.
  enum class Dispatch : std::uint8_t { None, Avx2, Avx512 } dispatch = Dispatch::None;
  /// `auto` leaves loops alone unless it expects them to run this many times as fast. With 0 it takes its best schedule
  /// whatever that gains, and for calls of any size.
  double leastGain = 1.1;
  bool takesAllLoops = false;  ///< `--auto`: loops without a pragma get `auto` too.
  bool measures = false;       ///< Those loops take turns with the original ones, and both are timed.
  std::string measuredAs = {}; ///< Set for one site: it is timed so, under this name.
  bool verify = false;
  bool picture = false; ///< Explanations get one, which takes time.
  bool dumpsIR = false; ///< Explanations get the loop IR after each pass.
};

} // namespace loopweave
