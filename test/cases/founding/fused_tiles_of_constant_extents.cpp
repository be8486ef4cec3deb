// Tiles of a fused loop are cut again, unrolled, and put on lanes and threads.
#include "case.h"

void twice(int m, int n, const float *in, float *out) {
#pragma fuse(i, j) split(ij, 32) split(iji, 4) parallel(ijo) unroll(ijii)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) out[i * n + j] += in[j * m + i];
#pragma fuse(i, j) parallel(ij)
  for (int i = 0; i < m; i++)
    for (int j = 1; j < n; j++) out[i * n + j] += in[j * m + i];
#pragma fuse(i, j) vectorize(ij, 8)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) out[i * n + j] *= in[i * n + j];
#pragma fuse(i, j) split(ij, 5) unroll(ijo, 2)
  for (int i = 0; i < m; i++)
    for (int j = 0; j <= i && j < n; j++) out[i * n + j] -= i;
#pragma weave parallel(i, j)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) out[i * n + j] -= j;
}

int main() {
  for (int m : {0, 1, 7, 16})
    for (int n : {0, 1, 6, 33}) {
      auto in = floats(m * n), out = floats(m * n);
      twice(m, n, in.data(), out.data());
      show(out);
    }
}
