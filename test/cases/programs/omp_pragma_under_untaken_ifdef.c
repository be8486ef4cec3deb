// The file is rewritten without OpenMP and built with it. The statement stays outside the region, and lines keep their
// numbers.
#include "case.h"

static int teams;

void soften(int h, int w, const float *in, float *out) {
#if defined _OPENMP
  teams++;
  #pragma omp parallel for
#endif
  #pragma weave vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = in[y * w + x] * __LINE__;
  printf("%d %d\n", __LINE__, teams < 2);
}

int main(void) {
  float in[35], out[35];
  fill(in, 35);
  soften(5, 7, in, out);
  show(out, sizeof out);
}
