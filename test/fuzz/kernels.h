// What generated kernels share with the code that calls them.
#ifndef KERNELS_H
#define KERNELS_H

#include <stdbool.h>
#include <stdlib.h>

#define POSITIVE(x) ((x) > 0 ? (x) : 0)
#define CLAMP(x, last) ((x) < 0 ? 0 : (x) > (last) ? (last) : (x))

#ifdef __cplusplus
#define EXPORTED extern "C" __attribute__((visibility("default")))
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

// For the code around a kernel, which is not worth the optimizer's time.
#ifdef __clang__
#define UNOPTIMIZED __attribute__((optnone, noinline, no_sanitize("address", "undefined")))
#else
#define UNOPTIMIZED __attribute__((optimize("O0")))
#endif

enum { Results = 32, MostRows = 64 };
enum Parts { FloatParts, DoubleParts, LongDoubleParts, BoolParts, IntegerParts };

struct Array {
  size_t count;
  enum Parts kind;
  size_t parts, partBytes; // Of each element.
  int limit;               // If not 0, the parts are whole numbers below it.
  int group;               // Arrays of one group may overlap, unless it is negative.
  int compared;            // Not `scratch`.
};

static inline void describe(struct Array *array, size_t count, enum Parts kind, size_t parts, size_t partBytes,
                            int limit, int group, int compared) {
  const struct Array described = {count, kind, parts, partBytes, limit, group, compared};
  *array = described;
}

static inline void copyBytes(void *to, const void *from, size_t bytes) {
  if (bytes > 0) __builtin_memcpy(to, from, bytes);
}

struct Kernel {
  void (*run)(int n, int m, int p, double *results, void **arrays);
  int (*arrays)(int n, int m, int p, struct Array *arrays); // Returns how many there are.
  unsigned long long seed;
  int mayOverlap;
  int flushes; // Some of its calls are made with flush-to-zero on.
};

#endif
