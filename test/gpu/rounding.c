// GCC leaves NVIDIA's driver free to fuse, so the program tells the driver not to, unless the flags allow fusing.
// RUN: %loopweave %s -o %t.c -- -fopenmp
// RUN: gcc -O2 -Wall -Wextra -Werror -fopenmp -foffload=disable %t.c -o %t
// RUN: %t | FileCheck %s --check-prefix=EXACT
// RUN: env GOMP_NVPTX_JIT=-O3 %t | FileCheck %s --check-prefix=OWN
// RUN: %loopweave %s -o %t.c -- -fopenmp -ffp-contract=fast
// RUN: gcc -O2 -fopenmp -foffload=disable %t.c -o %t
// RUN: %t | FileCheck %s --check-prefix=FAST
// EXACT: 5 -O0
// OWN: 5 -O3
// FAST: 5 unset
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  float a[8] = {2};
#pragma weave gpu
  for (int i = 0; i < 8; i++) a[i] = a[i] * a[i] + 1;
  printf("%g %s\n", a[0], getenv("GOMP_NVPTX_JIT") ? getenv("GOMP_NVPTX_JIT") : "unset");
}
