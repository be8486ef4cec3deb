// The run-time side of --verify. It includes no header, which could come before the user's feature macros. Its symbols
// are weak, so that a program has one copy and one report however many files were rewritten.
#include "transforms/guard/Verify.h"

namespace loopweave::guard {

const char *const VerifyRuntime = R"c(#ifndef LOOPWEAVE_VERIFY
#define LOOPWEAVE_VERIFY __attribute__((weak))
#ifdef __cplusplus
extern "C" {
#endif
extern int loopweave_verify_print(int, const char *, ...) __asm__("dprintf");
extern int loopweave_verify_clock(int, void *) __asm__("clock_gettime");
extern int loopweave_verify_flush(void *) __asm__("fflush");
extern void loopweave_verify_exit(int) __asm__("_exit");

/* Elements of one variable that follow each other in a row. */
struct loopweave_verify_span {
  const char *name;
  char kind, *memory, *copy;
  int variable, axes;
  __SIZE_TYPE__ size, count;
  __INT64_TYPE__ first[8];
};
struct loopweave_verify_region {
  struct loopweave_verify_region *next;
  const char *place;
  long calls, compared, differing, tolerant;
  double scheduled, original;
};
struct loopweave_verify_run {
  const char *place;
  struct loopweave_verify_span next, *spans;
  __SIZE_TYPE__ count, room;
  char *copies;
  double started, scheduled;
};
LOOPWEAVE_VERIFY struct loopweave_verify_region *loopweave_verify_regions;
LOOPWEAVE_VERIFY char loopweave_verify_lock;

LOOPWEAVE_VERIFY void *loopweave_verify_resize(void *memory, __SIZE_TYPE__ bytes) {
  memory = __builtin_realloc(memory, bytes + 1);
  if (memory) return memory;
  loopweave_verify_print(2, "loopweave: --verify has no memory for a copy of the results\n");
  __builtin_abort();
}
LOOPWEAVE_VERIFY double loopweave_verify_now(void) {
  long now[2];
  loopweave_verify_clock(1, now);
  return 1e3 * (double)now[0] + 1e-6 * (double)now[1];
}
LOOPWEAVE_VERIFY struct loopweave_verify_run *loopweave_verify_start(const char *place) {
  struct loopweave_verify_run *run = (struct loopweave_verify_run *)loopweave_verify_resize(0, sizeof *run);
  __builtin_memset(run, 0, sizeof *run);
  run->place = place;
  return run;
}
LOOPWEAVE_VERIFY void loopweave_verify_variable(struct loopweave_verify_run *run, const char *name, char kind,
                                                __SIZE_TYPE__ size, int axes) {
  run->next.name = name;
  run->next.kind = kind;
  run->next.size = size;
  run->next.axes = axes;
  run->next.count = 1;
  run->next.variable++;
}
LOOPWEAVE_VERIFY void loopweave_verify_watch(struct loopweave_verify_run *run, void *element, const void *at) {
  __SIZE_TYPE__ bytes = (__SIZE_TYPE__)run->next.axes * sizeof run->next.first[0];
  if (run->count > 0) {
    struct loopweave_verify_span *last = run->spans + run->count - 1;
    if (last->variable == run->next.variable && last->memory + last->count * last->size == (char *)element &&
        __builtin_memcmp(last->first, at, bytes - sizeof last->first[0]) == 0) {
      last->count++;
      return;
    }
  }
  if (run->count == run->room) {
    run->room = 2 * run->room + 16;
    run->spans = (struct loopweave_verify_span *)loopweave_verify_resize(run->spans, run->room * sizeof *run->spans);
  }
  run->next.memory = (char *)element;
  if (at) __builtin_memcpy(run->next.first, at, bytes);
  run->spans[run->count++] = run->next;
}
/* Each span's copy holds what it had before, and then what the new loops left. */
LOOPWEAVE_VERIFY void loopweave_verify_save(struct loopweave_verify_run *run) {
  __SIZE_TYPE__ index, bytes = 0;
  char *copy;
  for (index = 0; index < run->count; index++) bytes += run->spans[index].count * run->spans[index].size;
  copy = run->copies = (char *)loopweave_verify_resize(0, 2 * bytes);
  for (index = 0; index < run->count; index++) {
    struct loopweave_verify_span *span = run->spans + index;
    span->copy = (char *)__builtin_memcpy(copy, span->memory, span->count * span->size);
    copy += 2 * span->count * span->size;
  }
  run->started = loopweave_verify_now();
}
LOOPWEAVE_VERIFY void loopweave_verify_restore(struct loopweave_verify_run *run) {
  struct loopweave_verify_span *span;
  __SIZE_TYPE__ index, at;
  run->scheduled = loopweave_verify_now() - run->started;
  for (index = 0; index < run->count; index++) {
    span = run->spans + index;
    __builtin_memcpy(span->copy + span->count * span->size, span->memory, span->count * span->size);
  }
  for (index = 0; index < run->count; index++)
    for (span = run->spans + index, at = 0; at < span->count * span->size; at++)
      if (span->copy[span->count * span->size + at] != span->copy[at]) span->memory[at] = span->copy[at];
  run->started = loopweave_verify_now();
}
LOOPWEAVE_VERIFY int loopweave_verify_is_real(const struct loopweave_verify_span *span) {
  return (span->kind == 'f' || span->kind == '~') &&
         (span->size == sizeof(float) || span->size == sizeof(double) || span->size == sizeof(long double));
}
LOOPWEAVE_VERIFY long double loopweave_verify_real(const char *element, __SIZE_TYPE__ size) {
  union { float single; double twice; long double most; } value;
  __builtin_memcpy(&value, element, size);
  return size == sizeof(float) ? (long double)value.single : size == sizeof(double) ? (long double)value.twice : value.most;
}
LOOPWEAVE_VERIFY int loopweave_verify_is_unsigned(const struct loopweave_verify_span *span) {
  return span->kind == 'u' || span->kind == 'U';
}
LOOPWEAVE_VERIFY __INT64_TYPE__ loopweave_verify_integer(const struct loopweave_verify_span *span, const char *element) {
  union { __INT8_TYPE__ one; __INT16_TYPE__ two; __INT32_TYPE__ four; __INT64_TYPE__ eight; } value;
  __builtin_memcpy(&value, element, span->size);
  value.eight = span->size == 1 ? value.one : span->size == 2 ? value.two : span->size == 4 ? value.four : value.eight;
  if (loopweave_verify_is_unsigned(span) && span->size < 8) value.eight &= ((__INT64_TYPE__)1 << 8 * span->size) - 1;
  return value.eight;
}
LOOPWEAVE_VERIFY void loopweave_verify_show(const struct loopweave_verify_span *span, const char *element) {
  __SIZE_TYPE__ at;
  if (loopweave_verify_is_real(span)) {
    loopweave_verify_print(2, "%.*Lg", span->size == 4 ? 9 : span->size == 8 ? 17 : 21, loopweave_verify_real(element, span->size));
  } else if ((span->kind == 'i' || span->kind == 'I' || loopweave_verify_is_unsigned(span)) && span->size <= 8) {
    loopweave_verify_print(2, loopweave_verify_is_unsigned(span) ? "%llu" : "%lld", loopweave_verify_integer(span, element));
  } else {
    for (at = 0; at < span->size; at++) loopweave_verify_print(2, at ? " %02x" : "bytes %02x", element[at] & 255);
  }
}
/* The greatest finite magnitude that the original left in the variable whose spans start at `index`. */
LOOPWEAVE_VERIFY long double loopweave_verify_scale(const struct loopweave_verify_run *run, __SIZE_TYPE__ index) {
  const struct loopweave_verify_span *span;
  long double greatest = 0, value;
  __SIZE_TYPE__ at;
  for (span = run->spans + index; span < run->spans + run->count && span->variable == run->spans[index].variable; span++)
    for (at = 0; at < span->count; at++) {
      value = __builtin_fabsl(loopweave_verify_real(span->memory + at * span->size, span->size));
      if (value > greatest && value <= __LDBL_MAX__) greatest = value;
    }
  return greatest;
}
LOOPWEAVE_VERIFY int loopweave_verify_agree(const struct loopweave_verify_span *span, const char *ours, const char *theirs,
                                            long double tolerance) {
  long double a, b;
  if (__builtin_memcmp(ours, theirs, span->size) == 0) return 1;
  if ((span->kind == 'I' || span->kind == 'U') && span->size <= 8)
    return (__UINT64_TYPE__)loopweave_verify_integer(span, ours) - (__UINT64_TYPE__)loopweave_verify_integer(span, theirs) + 1 <= 2;
  if (!loopweave_verify_is_real(span)) return 0;
  a = loopweave_verify_real(ours, span->size);
  b = loopweave_verify_real(theirs, span->size);
  if (__builtin_isunordered(a, b)) return __builtin_isunordered(a, a) && __builtin_isunordered(b, b);
  if (span->kind == '~') return __builtin_fabsl(a - b) <= tolerance;
  return span->size > sizeof(double) && a <= b && b <= a; /* A long double has padding. */
}
LOOPWEAVE_VERIFY void loopweave_verify_compare(const struct loopweave_verify_run *run, struct loopweave_verify_region *region) {
  long double tolerance = 0;
  __SIZE_TYPE__ index, at;
  int axis;
  for (index = 0; index < run->count; index++) {
    const struct loopweave_verify_span *span = run->spans + index;
    const char *ours = span->copy + span->count * span->size;
    if (span->kind == '~' && loopweave_verify_is_real(span) && (index == 0 || span[-1].variable != span->variable)) {
      tolerance = (span->size == sizeof(float) ? 1e-3L : 1e-9L) * loopweave_verify_scale(run, index);
      region->tolerant = 1;
    }
    if (span->kind == 'I' || span->kind == 'U') region->tolerant = 1;
    if (span->kind == '-' || __builtin_memcmp(ours, span->memory, span->count * span->size) == 0) continue;
    for (at = 0; at < span->count; at++) {
      if (loopweave_verify_agree(span, ours + at * span->size, span->memory + at * span->size, tolerance)) continue;
      if (region->differing++ > 0) return;
      loopweave_verify_print(2, "%s: loopweave: results differ: %s", run->place, span->name);
      for (axis = 0; axis < span->axes; axis++)
        loopweave_verify_print(2, "[%lld]", span->first[axis] + (axis + 1 == span->axes ? (__INT64_TYPE__)at : 0));
      loopweave_verify_print(2, " is ");
      loopweave_verify_show(span, ours + at * span->size);
      loopweave_verify_print(2, " with the schedule and ");
      loopweave_verify_show(span, span->memory + at * span->size);
      loopweave_verify_print(2, " in the original\n%s: note: check each restrict and disjoint, and compile with -ffp-contract=off\n", run->place);
      return;
    }
  }
}
LOOPWEAVE_VERIFY void loopweave_verify_finish(struct loopweave_verify_run *run) {
  double original = loopweave_verify_now() - run->started;
  struct loopweave_verify_region **link = &loopweave_verify_regions, *region;
  while (__atomic_test_and_set(&loopweave_verify_lock, __ATOMIC_ACQUIRE)) continue;
  while (*link && __builtin_strcmp((*link)->place, run->place) != 0) link = &(*link)->next;
  if (!*link) {
    *link = (struct loopweave_verify_region *)__builtin_memset(loopweave_verify_resize(0, sizeof **link), 0, sizeof **link);
    (*link)->place = __builtin_strcpy((char *)loopweave_verify_resize(0, __builtin_strlen(run->place)), run->place);
  }
  region = *link;
  region->calls++;
  if (run->copies) {
    region->compared++;
    region->scheduled += run->scheduled;
    region->original += original;
    loopweave_verify_compare(run, region);
  }
  __atomic_clear(&loopweave_verify_lock, __ATOMIC_RELEASE);
  __builtin_free(run->copies);
  __builtin_free(run->spans);
  __builtin_free(run);
}
LOOPWEAVE_VERIFY void loopweave_verify_report(void) {
  struct loopweave_verify_region *region;
  long differing = 0;
  while ((region = loopweave_verify_regions) != 0) {
    loopweave_verify_print(2, "%s: loopweave: %ld of %ld calls compared, %ld differed", region->place, region->compared,
                           region->calls, region->differing);
    if (region->tolerant) loopweave_verify_print(2, " (tolerance: 1e-3 of the largest float, 1e-9 of the largest double)");
    if (region->compared > 0)
      loopweave_verify_print(2, "; original %.3f ms, scheduled %.3f ms", region->original, region->scheduled);
    if (region->compared < region->calls) loopweave_verify_print(2, "; the guard failed in the others");
    loopweave_verify_print(2, "\n");
    differing += region->differing;
    loopweave_verify_regions = region->next;
    __builtin_free((void *)(__UINTPTR_TYPE__)region->place);
    __builtin_free(region);
  }
  if (differing == 0) return;
  loopweave_verify_flush(0);
  loopweave_verify_exit(1);
}
__attribute__((destructor(101))) static void loopweave_verify_at_exit(void) { loopweave_verify_report(); }
#ifdef __cplusplus
}
#endif
#endif
)c";

} // namespace loopweave::guard
