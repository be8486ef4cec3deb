// Under OpenACC, `auto gpu` gives each thread a tile of a product that GCC keeps in registers through the whole sum.
// REQUIRES: nvptx-none-as
// RUN: %loopweave --offload=openacc %s -o %t.c -- -fopenacc -ffp-contract=fast
// RUN: gcc -O3 -fopenacc -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 %t.c -o %t
// RUN: %t | FileCheck %s --check-prefix=RESULT
// RESULT: 1200 1200

// For each block of the PTX, how many multiply-adds, loads and stores it has.
// RUN: strings %t | awk '/^\$L/ { print fused, loads, stores; fused = loads = stores = 0 } \
// RUN:   /^fma/ { fused++ } /^ld\./ { loads++ } /^st\./ { stores++ }' | FileCheck %s
// CHECK: {{^}}32 12 0{{$}}
#include <stdio.h>

void multiply(int m, int n, int depth, const float *a, const float *b, float *c) {
#pragma weave auto gpu
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * b[k * n + j];
}

int main(int count, char **arguments) {
  enum { Size = 600 };
  static float a[Size * Size], b[Size * Size], c[Size * Size];
  (void)arguments;
  for (int i = 0; i < Size * Size; i++) a[i] = 1, b[i] = 2;
  multiply(Size * count, Size * count, Size * count, a, b, c);
  printf("%g %g\n", c[0], c[Size * Size - 1]);
}
