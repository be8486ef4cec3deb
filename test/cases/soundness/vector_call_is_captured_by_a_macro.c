// A helper calls the library's logf. A later macro of that name captures the call that the vector code spells.
#include <math.h>
#include <stdio.h>
static inline float exact(float x) { return x > 0 ? logf(x) : 0; }
static inline float fast_logf(float x) { return x - 1; }
#define logf(x) fast_logf(x)
void error_of(int n, const float *a, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) out[i] = fabsf(exact(a[i]) - logf(a[i]));
}
int main(void) {
  float a[8] = {1, 2, 3, 4, 5, 6, 7, 8}, out[8];
  error_of(8, a, out);
  for (int i = 0; i < 8; i++) printf("%g\n", out[i]);
}
