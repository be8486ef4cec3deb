#include "transforms/guard/Measure.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"
#include "transforms/ir/Stmt.h"

namespace loopweave::guard {

using namespace ir;

Code startMeasuring(const std::string &place) {
  const auto key = static_cast<std::uint32_t>(std::hash<std::string>()(place)) | 1U << 31;
  return userLines("LOOPWEAVE_MEASURE(" + std::to_string(key) + "u, " + stringLiteral(place) + ");");
}

Guard::Test isTurnOfNewLoops() {
  return {userText("loopweave_call.turn"), "it is the turn of the original loops", false};
}

Code notePass() { return evaluate(invoke("loopweave_measure_guard", {userText("&loopweave_call"), 0})); }

Code noteFailure(const std::string &reason) {
  return evaluate(invoke("loopweave_measure_guard", {userText("&loopweave_call"), userText(stringLiteral(reason))}));
}

// The turns follow the Thue-Morse sequence, so that a cycle of sizes, as in a pyramid, is shared out evenly. Each
// thread counts for itself, so that those of a team agree. As for --verify, there is no header, and the symbols are
// weak.
const char *const MeasureRuntime = R"c(#ifndef LOOPWEAVE_MEASURE
#define LOOPWEAVE_MEASURE(key, place) \
  struct loopweave_measure_call loopweave_call __attribute__((cleanup(loopweave_measure_stop))) = loopweave_measure_start(key, place)
#define LOOPWEAVE_SHARED(declaration) extern __attribute__((weak)) declaration; __attribute__((weak)) declaration
#ifdef __cplusplus
extern "C" {
#endif
extern int loopweave_measure_clock(int, void *) __asm__("clock_gettime");
extern char *loopweave_measure_setting(const char *) __asm__("getenv");
extern void *loopweave_measure_open(const char *, const char *) __asm__("fopen");
extern int loopweave_measure_print(void *, const char *, ...) __asm__("fprintf");
extern int loopweave_measure_close(void *) __asm__("fclose");
enum { loopweave_measure_slots = 8192 };
struct loopweave_measure_region {
  const char *place, *failure;
  __INT64_TYPE__ calls[2], time[2], guards[2];
  unsigned key, swaps;
};
struct loopweave_measure_call {
  struct loopweave_measure_region *region;
  __INT64_TYPE__ start, turn;
};
LOOPWEAVE_SHARED(struct loopweave_measure_region loopweave_measure_regions[loopweave_measure_slots + 1]);
__attribute__((weak)) __thread unsigned loopweave_measure_turns[loopweave_measure_slots + 1];

LOOPWEAVE_SHARED(__INT64_TYPE__ loopweave_measure_now(void)) {
  long now[2];
  loopweave_measure_clock(1, now);
  return (__INT64_TYPE__)now[0] * 1000000000 + now[1];
}
LOOPWEAVE_SHARED(struct loopweave_measure_call loopweave_measure_start(unsigned key, const char *place)) {
  struct loopweave_measure_call call;
  unsigned slot = key % loopweave_measure_slots, held;
  for (; slot < loopweave_measure_slots; slot++) {
    struct loopweave_measure_region *region = loopweave_measure_regions + slot;
    held = __atomic_load_n(&region->key, __ATOMIC_ACQUIRE);
    if (held == 0) {
      __atomic_store_n(&region->swaps, loopweave_measure_setting("LOOPWEAVE_MEASURE_SWAP") != 0, __ATOMIC_RELAXED);
      if (__atomic_compare_exchange_n(&region->key, &held, key, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        region->place = place;
        break;
      }
    }
    if (held == key) break;
  }
  call.region = loopweave_measure_regions + slot;
  call.turn = (unsigned)__builtin_parity(loopweave_measure_turns[slot]++) ^ __atomic_load_n(&call.region->swaps, __ATOMIC_RELAXED);
  call.start = loopweave_measure_now();
  return call;
}
LOOPWEAVE_SHARED(void loopweave_measure_guard(struct loopweave_measure_call *call, const char *failure)) {
  __atomic_fetch_add(call->region->guards + (failure != 0), 1, __ATOMIC_RELAXED);
  if (failure) __atomic_store_n(&call->region->failure, failure, __ATOMIC_RELAXED);
}
LOOPWEAVE_SHARED(void loopweave_measure_stop(struct loopweave_measure_call *call)) {
  __atomic_fetch_add(call->region->time + call->turn, loopweave_measure_now() - call->start, __ATOMIC_RELAXED);
  __atomic_fetch_add(call->region->calls + call->turn, 1, __ATOMIC_RELAXED);
}
__attribute__((destructor)) static void loopweave_measure_report(void) {
  const char *name = loopweave_measure_setting("LOOPWEAVE_MEASURE_LOG");
  void *file = name ? loopweave_measure_open(name, "a") : 0;
  struct loopweave_measure_region *region;
  if (!file) return;
  for (region = loopweave_measure_regions; region < loopweave_measure_regions + loopweave_measure_slots; region++) {
    if (!region->place) continue;
    loopweave_measure_print(file, "%.0f %.0f %.0f %.0f %.0f %.0f\t%s\t%s\n", (double)region->calls[0], (double)region->time[0],
                            (double)region->calls[1], (double)region->time[1], (double)region->guards[0],
                            (double)region->guards[1], region->place, region->failure ? region->failure : "");
    __builtin_memset(region, 0, sizeof *region);
  }
  loopweave_measure_close(file);
}
#ifdef __cplusplus
}
#endif
#endif
)c";

} // namespace loopweave::guard
