// What a file of generated kernels shares with the driver. It is built twice, with KERNELS set to `original` and to
// `rewritten`.
#pragma once

#include <stdlib.h>

#define POSITIVE(x) ((x) > 0 ? (x) : 0)
#define CLAMP(x, last) ((x) < 0 ? 0 : (x) > (last) ? (last) : (x))

#ifdef __cplusplus
#include <memory>
#include <vector>
extern "C" {
#endif

enum { FloatType, DoubleType };

struct Array {
  size_t count, elementBytes;
  int type;     // Arrays of one type may overlap. Any but the two above is an integer.
  int compared; // Not `scratch`.
};

static inline void describe(struct Array *array, int count, size_t elementBytes, int type, int compared) {
  const struct Array described = {(size_t)count, elementBytes, type, compared};
  *array = described;
}

struct Kernel {
  void (*run)(int n, int m, int p, double *results, void **arrays);
  int (*arrays)(int n, int m, int p, struct Array *arrays); // Returns how many there are.
  int mayOverlap;
};

extern const struct Kernel original[], rewritten[];

#ifdef __cplusplus
}
#endif
