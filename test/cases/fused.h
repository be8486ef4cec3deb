// The frame of a case whose kernel is built with fused multiply-adds, and called at many sizes.
#include "case.h"

// This gives each build of a case Clang's default back. The rewriter, which runs without OpenMP, has it anyway.
#ifdef _OPENMP
#pragma STDC FP_CONTRACT ON
#endif

#define KERNEL __attribute__((noinline, target("fma"))) void kernel(int n, const float *__restrict a, float *__restrict t, float *__restrict out)
KERNEL;

int main(void) {
  float a[100], t[100], out[100];
  fill(a, 100), fill(t, 100), fill(out, 100);
  for (volatile int at = 0; at < 50; at++) kernel(100 - at, a + at, t + at, out + at);
  show(t, sizeof t), show(out, sizeof out);
}
