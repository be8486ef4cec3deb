#include "tool/tune/Stopwatch.h"

#include <llvm/Support/FormatVariadic.h>

#include <fstream>

namespace loopweave {
namespace {

/// Includes no header, which could come before the user's feature macros. The slots are calls, total and fastest.
constexpr const char *Prelude = R"(#ifndef LOOPWEAVE_STOPWATCH
#define LOOPWEAVE_STOPWATCH
extern int loopweave_clock(int, void *) __asm__("clock_gettime");
extern void *loopweave_open(const char *, const char *) __asm__("fopen");
extern int loopweave_print(void *, const char *, ...) __asm__("fprintf");
extern int loopweave_close(void *) __asm__("fclose");
static long loopweave_times[{0}][3];
static __inline__ long loopweave_now(void) {{
  long now[2];
  loopweave_clock(1, now);
  return now[0] * 1000000000L + now[1];
}
static __inline__ void loopweave_lap(long *slots, long start) {{
  long spent = loopweave_now() - start, fastest = __atomic_load_n(slots + 2, __ATOMIC_RELAXED);
  __atomic_fetch_add(slots, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(slots + 1, spent, __ATOMIC_RELAXED);
  if (fastest == 0 || spent < fastest) __atomic_store_n(slots + 2, spent, __ATOMIC_RELAXED);
}
__attribute__((destructor)) static void loopweave_report(void) {{
  void *log = loopweave_open({1}, "a");
  int site;
  if (!log) return;
  for (site = 0; site < {0}; site++)
    loopweave_print(log, "%d %ld %ld %ld\n", site, loopweave_times[site][0], loopweave_times[site][1], loopweave_times[site][2]);
  loopweave_close(log);
}
#endif
#line 1 {2}
)";

std::string literal(const std::string &text) {
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(text);
  return '"' + escaped + '"';
}

} // namespace

std::string withStopwatch(SourceFile file, const std::set<unsigned> &unscoped, const std::string &log) {
  int site = 0;
  for (Rewrite &rewrite : file.rewrites) {
    Edit &edit = rewrite.replacement;
    const bool isScoped = !unscoped.contains(edit.begin.offset);
    edit.text = llvm::formatv("{0}long loopweave_start{1} = loopweave_now();\n{2}\n"
                              "loopweave_lap(loopweave_times[{1}], loopweave_start{1});{3}",
                              isScoped ? "{ " : "", site++, edit.text, isScoped ? " }" : "");
  }
  std::string text = applyRewrites(file.name, file.text, file.rewrites);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return llvm::formatv(Prelude, site, literal(log), literal(file.name)).str() + text;
}

Timing readTiming(const std::string &log) {
  constexpr double Nanosecond = 1e-9;
  Timing timing;
  std::ifstream stream(log);
  size_t site = 0;
  for (double calls = 0, total = 0, fastest = 0; stream >> site >> calls >> total >> fastest;) {
    timing.bySite[site] += total * Nanosecond;
    timing.calls += calls;
    timing.total += total * Nanosecond;
    timing.fastest += calls * fastest * Nanosecond;
  }
  if (timing.calls > 0) timing.fastest /= timing.calls;
  return timing;
}

} // namespace loopweave
