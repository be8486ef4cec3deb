// What every example's main() needs, in the common subset of C11 and C++17.
//
// An example takes its sizes as arguments. It prints a hash of each result on standard output, and its best time on
// standard error. The hashes are those of the first call, so they do not depend on how often the kernel is repeated.
//
//   EXAMPLE_SECONDS  How long to go on repeating the kernel; 0 calls it once. The default is 0.5.
//   EXAMPLE_DUMP     A file that gets the results' bytes, for a comparison that allows for rounding.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { HarnessMaxResults = 8 };

static struct {
  const void *results[HarnessMaxResults];
  size_t bytes[HarnessMaxResults];
  int resultCount;
  uint32_t seed;
  long calls;
  double started, spent, best, budget;
} harness;

static inline void harness_fail(const char *what, const char *detail) {
  fprintf(stderr, "error: %s%s\n", what, detail);
  exit(2);
}

// The size at `position` on the command line, counting from 1, or `otherwise` if there are fewer arguments.
static inline int size_argument(int argc, char **argv, int position, int otherwise) {
  if (position >= argc) return otherwise;
  char *end;
  long size = strtol(argv[position], &end, 10);
  if (end == argv[position] || *end || size < 0 || size > INT32_MAX) harness_fail("not a size: ", argv[position]);
  return (int)size;
}

// Memory that starts on a cache line and lasts as long as the program.
static inline void *allocate(size_t bytes) {
  void *memory = aligned_alloc(64, bytes / 64 * 64 + 64);
  if (!memory) harness_fail("out of memory", "");
  return memory;
}

static inline uint32_t scramble(uint32_t bits) {
  bits *= 0x9e3779b1u;
  return (bits ^ bits >> 15) * 0x85ebca6bu;
}

// Values in [0.25, 1.25) whose sums round, so that a changed order of operations changes the hash.
static inline float random_float(uint32_t index) { return 0.25f + (float)(int)(scramble(index) >> 8) / 16777216.0f; }

static inline void fill_random(float *values, size_t count) {
  uint32_t seed = scramble(++harness.seed);
  for (size_t i = 0; i < count; i++) values[i] = random_float(seed + (uint32_t)i);
}

static inline float *random_floats(size_t count) {
  float *values = (float *)allocate(count * sizeof *values);
  fill_random(values, count);
  return values;
}

// Values in [-0.5, 0.5).
static inline float *signed_floats(size_t count) {
  float *values = random_floats(count);
  for (size_t i = 0; i < count; i++) values[i] -= 0.75f;
  return values;
}

static inline double *random_doubles(size_t count) {
  double *values = (double *)allocate(count * sizeof *values);
  uint32_t seed = scramble(++harness.seed);
  for (size_t i = 0; i < count; i++) values[i] = random_float(seed + (uint32_t)i) * 0.999;
  return values;
}

// Values in [0, 2^bits), for 1 to 31 bits.
static inline int *random_ints(size_t count, int bits) {
  int *values = (int *)allocate(count * sizeof *values);
  uint32_t seed = scramble(++harness.seed);
  for (size_t i = 0; i < count; i++) values[i] = (int)(scramble(seed + (uint32_t)i) >> (32 - bits));
  return values;
}

static inline uint8_t *random_bytes(size_t count) {
  uint8_t *values = (uint8_t *)allocate(count);
  uint32_t seed = scramble(++harness.seed);
  for (size_t i = 0; i < count; i++) values[i] = (uint8_t)(scramble(seed + (uint32_t)i) >> 24);
  return values;
}

// Names memory that the kernel writes.
static inline void result(const void *data, size_t bytes) {
  if (harness.resultCount == HarnessMaxResults) harness_fail("too many results", "");
  harness.results[harness.resultCount] = data;
  harness.bytes[harness.resultCount++] = bytes;
}

static inline unsigned long long harness_hash(const void *data, size_t bytes) {
  uint64_t hash = bytes, word;
  size_t at = 0;
  for (; at + sizeof word <= bytes; at += sizeof word) {
    memcpy(&word, (const char *)data + at, sizeof word);
    hash = ((hash << 23 | hash >> 41) ^ word) * 0x9e3779b97f4a7c15u;
  }
  for (; at < bytes; at++) hash = (hash ^ ((const unsigned char *)data)[at]) * 0x9e3779b97f4a7c15u;
  return hash;
}

static inline void harness_show_results(void) {
  for (int r = 0; r < harness.resultCount; r++) printf("%016llx\n", harness_hash(harness.results[r], harness.bytes[r]));
  const char *path = getenv("EXAMPLE_DUMP");
  if (!path) return;
  FILE *dump = fopen(path, "wb");
  if (!dump) harness_fail("cannot write ", path);
  for (int r = 0; r < harness.resultCount; r++) fwrite(harness.results[r], 1, harness.bytes[r], dump);
  if (ferror(dump) || fclose(dump)) harness_fail("cannot write ", path);
}

// Seconds since the first call, which keeps nanoseconds within a double's precision.
static inline double harness_now(void) {
  static time_t origin;
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  if (!origin) origin = now.tv_sec;
  return (double)(now.tv_sec - origin) + 1e-9 * (double)now.tv_nsec;
}

// `while (timing()) kernel(...);` repeats the kernel, and prints the hashes and the best time.
static inline int timing(void) {
  double took = harness_now() - harness.started;
  if (harness.calls == 1) {
    harness_show_results();
    const char *seconds = getenv("EXAMPLE_SECONDS");
    harness.budget = seconds ? strtod(seconds, NULL) : 0.5;
    harness.best = took;
  }
  if (harness.calls > 0) {
    // The first call is cold. It counts for little, so that only a very slow kernel goes without a second.
    harness.spent += harness.calls == 1 ? took / 8 : took;
    if (took < harness.best) harness.best = took;
    if (harness.spent >= harness.budget) {
      fprintf(stderr, "%.6f ms\n", 1e3 * harness.best);
      return 0;
    }
  }
  harness.calls++;
  harness.started = harness_now();
  return 1;
}
