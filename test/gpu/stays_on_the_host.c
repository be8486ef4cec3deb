// `auto gpu` offloads only the calls that are worth their launches and transfers.
// RUN: %loopweave %s -o %t.c -- -fopenmp 2>&1 | FileCheck %s --check-prefix=WARNING --implicit-check-not=warning:
// RUN: %loopweave explain %s -- -fopenmp | FileCheck %s --check-prefix=EXPLAIN
// RUN: %clang -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu %t.c -o %t && %clang -w %s -o %t.plain
// RUN: env LIBOMPTARGET_INFO=16 %t > %t.out 2> %t.log && %t.plain | diff - %t.out && FileCheck %s < %t.log
#include <stdio.h>

// EXPLAIN-LABEL: : region
// EXPLAIN: auto leaves these loops as they are: the transfers cost more than the device saves
static void scale(int n, float *a) {
// WARNING: :[[@LINE+1]]:{{.*}} warning: auto gpu leaves these loops on the host, because the transfers cost more
#pragma weave auto gpu
  for (int i = 0; i < n; i++) a[i] *= 2;
}

// EXPLAIN-LABEL: : region
// EXPLAIN: #pragma weave threshold({{[0-9]+}})
static void smooth(int n, int steps, float *a, float *b) {
#pragma weave auto gpu
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
    for (int i = 1; i < n - 1; i++) a[i] = b[i];
  }
}

enum { Size = 1 << 21 };
static float a[Size], b[Size];

int main(void) {
  for (int i = 0; i < Size; i++) a[i] = i % 7;
  scale(Size, a);
  smooth(100, 20, a, b);
  fputs("large\n", stderr);
  smooth(Size, 20, a, b);
  printf("%a %a\n", a[50], a[Size / 2]);
}
// CHECK-NOT: Launching kernel
// CHECK: large
// CHECK: Launching kernel
