// A constant in a struct that is stored whole keeps its product fused.
// refused: round constant
// clang-only
// with-openmp
#include "case.h"

// This gives each build of the case Clang's default back. The rewriter, which runs without OpenMP, has it anyway.
#ifdef _OPENMP
#pragma STDC FP_CONTRACT ON
#endif

typedef struct {
  float x, y;
} Pair;

__attribute__((noinline, target("fma"))) void kernel(int n, const float *__restrict a, float *__restrict t, float *__restrict out) {
  Pair pairs[100];
  (void)t;
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) pairs[i] = (Pair){0.3f, 0.9f};
    for (int i = 0; i < n; i++) out[i] = pairs[i].x * 0.7f + a[i];
  }
}

int main(void) {
  float a[100], t[100], out[100];
  fill(a, 100), fill(t, 100), fill(out, 100);
  for (volatile int at = 0; at < 50; at++) kernel(100 - at, a + at, t + at, out + at);
  show(t, sizeof t), show(out, sizeof out);
}
