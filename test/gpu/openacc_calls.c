// GCC builds a function for an OpenACC device only if it is marked or inlined, so the kernel must hold its text.
// REQUIRES: nvptx-none-as
// RUN: %loopweave %s --offload=openacc --fallback=abort -o %t.c
// DEFINE: %{nvidia} = -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 -fcf-protection=none -no-pie
// RUN: gcc -Wall -Wextra -Werror -fopenacc %{nvidia} -fno-stack-protector %t.c -o %t
// RUN: %t | FileCheck %s
// CHECK: 0 0 2 8
#include <stdio.h>

static int square(int x) { return x * x; }

int twice_square(int x) {
  if (x < 0) return 0;
  return 2 * square(x);
}

int main(void) {
  int values[4] = {-1, 0, 1, 2};
#pragma weave gpu
  for (int i = 0; i < 4; i++) values[i] = twice_square(values[i]);
  printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
}
