// Updates in place, counters and scalars are restored before the original runs, so the program prints what it would.
// RUN: %loopweave --verify %s -o %t.c -- -I%S/../cases
// RUN: %clang -w -I%S/../cases %s -o %t.plain && %t.plain > %t.expected
// RUN: %clang -Wall -Wextra -Werror -fopenmp -fsanitize=address,undefined %t.c -I%S/../cases -o %t && %t 2> %t.err | diff - %t.expected
// RUN: FileCheck %s < %t.err
// RUN: gcc -std=c99 -O2 -Wall -Wextra -Werror -fopenmp %t.c -I%S/../cases -o %t && %t 2>&1 > /dev/null | FileCheck %s
// RUN: g++ -xc++ -std=c++11 -O2 -Wall -Wextra -Werror %t.c -I%S/../cases -o %t && %t 2>&1 > /dev/null | FileCheck %s
// RUN: %clang -fplugin=%plugin -fplugin-arg-loopweave-verify=1 -I%S/../cases %s -o %t && %t 2>&1 > /dev/null | FileCheck %s
// RUN: %loopweave launch --verify gcc -I%S/../cases %s -o %t && %t 2>&1 > /dev/null | FileCheck %s
#include "case.h"

static int lower_half(int n, float *a, const float *b) {
  int i = 1, j, positive = 0;
  // CHECK: agrees.c:[[#@LINE+1]]: loopweave: 2 of 3 calls compared, 0 differed; original {{[0-9.]+}} ms, scheduled {{[0-9.]+}} ms; the guard failed in the others
#pragma weave tile(i, j, 4, 4)
  for (; i < n; i++)
    for (j = 0; j <= i; j++) {
      a[i * n + j] += b[i * n + j];
      positive += b[i * n + j] > 0;
    }
  return positive + i;
}

static float total(int n, const float *a) {
  float sum = 1;
  // CHECK: agrees.c:[[#@LINE+1]]: loopweave: 1 of 1 calls compared, 0 differed (tolerance: 1e-3
#pragma weave reassociate(sum) reverse(i)
  for (int i = 0; i < n; i++) sum += a[i] * a[i];
  return sum;
}

static void through(int n, const float *a, float *work, float *b) {
  // CHECK: agrees.c:[[#@LINE+1]]: loopweave: 1 of 1 calls compared, 0 differed;
#pragma weave auto scratch(work)
  {
    for (int i = 0; i < n; i++) work[i] += a[i];
    for (int i = 0; i < n; i++) b[i] += work[i];
  }
}

int main(void) {
  static float a[2600], b[2600], work[2600];
  fill(b, 2600);
  printf("%d %d\n", lower_half(50, a, b), lower_half(0, a, b));
  printf("%d\n", lower_half(50, a + 1, a));
  printf("%a\n", total(2600, b));
  through(2600, a, work, b);
  show(b, sizeof b);
  return 0;
}
