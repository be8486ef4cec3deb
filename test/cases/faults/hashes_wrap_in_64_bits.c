// occurs: 4+ omp\s+parallel
// fallback
#include "case.h"

#include <stdint.h>

// begin
static void mixed_counter(int n, uint64_t seed, uint64_t (*out)[4]) {
#pragma weave parallel(i) unroll(j, 2)
  for (int i = 0; i < n; i++) {
    uint64_t z = seed + (uint64_t)i * 0x1e3779b97f4a7c15u;
    z += 0x7000000000000000u;
    for (int j = 0; j < 4; j++) out[i][j] = z >> j;
  }
}

static void stepped_state(int n, uint64_t seed, uint64_t (*out)[4]) {
  uint64_t state = seed;
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) {
    state += 0x5851f42d4c957f2du;
    for (int j = 0; j < 4; j++) out[i][j] = state ^ (state >> (30 + j));
  }
  out[0][0] += state;
}

static void mixed_seed(int n, uint64_t seed, uint64_t (*out)[4]) {
#pragma weave parallel(i) unroll(j, 2)
  for (int i = 0; i < n; i++) {
    uint64_t z = seed ^ (seed >> n);
    z = z * 0x2545f4914f6cdd1du;
    uint64_t high = seed >> 7, part = seed / 3, rest = seed % (uint64_t)(n + 1);
    high++, part++, rest++;
    for (int j = 0; j < 4; j++) out[i][j] = z + high * j + part + rest;
  }
}

static void as_real(int n, uint64_t seed, uint64_t (*out)[4]) {
#pragma weave parallel(i)
  for (int i = 0; i < n; i++)
    if ((double)(seed * 0x2545f4914f6cdd1du) > 1e19)
      for (int j = 0; j < 4; j++) out[i][j] += j;
}
// end

int main(void) {
  static const uint64_t seeds[] = {5, 1u << 30, 0x7fffffffffffffffu, 0x8000000000000001u, 0xfedcba9876543210u};
  void (*const kernels[])(int, uint64_t, uint64_t (*)[4]) = {mixed_counter, stepped_state, mixed_seed, as_real};
  uint64_t out[20][4] = {{0}};
  for (int s = 0; s < 5; s++)
    for (int k = 0; k < 4; k++) {
      kernels[k](20, seeds[s], out);
      show(out, sizeof out);
    }
}
