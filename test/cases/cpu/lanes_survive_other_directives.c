// A vector loop keeps its lanes when it is written out, jammed, or run by diagonals.
// occurs: 1 parallel for simd
// occurs: 3+ omp simd
#include "case.h"

// begin
void scale(int n, const float *in, float *out) {
#pragma weave vectorize(c) unroll(c)
  for (int i = 0; i < n; i++)
    for (int c = 0; c < 8; c++) out[8 * i + c] = 3 * in[8 * i + c];
}

void sweep(int h, int w, float *a) {
#pragma weave unroll(y, 2) vectorize(x)
  for (int y = 1; y < h; y++)
    for (int x = 1; x < w; x++) a[y * w + x] = (a[(y - 1) * w + x - 1] + a[(y - 1) * w + x]) / 2;
}

void paths(int h, int w, int *a) {
#pragma weave wavefront(y, x) vectorize(x)
  for (int y = 1; y < h; y++)
    for (int x = 1; x < w; x++) a[y * w + x] = (a[(y - 1) * w + x] + a[y * w + x - 1]) % 97;
}
// end

int main(void) {
  {
    float in[40], out[40];
    fill(in, 40);
    scale(5, in, out), show(out, sizeof out);
  }
  {
    float a[8 * 21];
    fill(a, 8 * 21);
    sweep(8, 21, a), show(a, sizeof a);
  }
  {
    int a[9 * 21];
    fill_int(a, 9 * 21, 97);
    paths(9, 21, a), show(a, sizeof a);
  }
}
