// Separating the copies of a statement replaces the vector loop by new ones.
// may-refuse
#include "case.h"

#include <stdlib.h>

void run(int n, int m, const float *in, float *out, float *more) {
  float *first = (float *)calloc(n * (m + 2), sizeof(float)), *second = (float *)malloc(n * (m + 1) * sizeof(float));
#pragma weave fuse distribute(j) vectorize(j, 4)
  {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m + 2; j++) first[i * (m + 2) + j] = in[i * (m + 2) + j];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m + 1; j++) second[i * (m + 1) + j] = first[i * (m + 2) + j + 1];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j += 2) {
        out[i * m + j] = second[i * (m + 1) + j] * second[(i + 1) % n * (m + 1) + j + 1];
        if (i + i < n) more[i * m + j] += second[i * (m + 1) + j + 1] * out[i * m + j] + first[i * (m + 2) + j + 1];
      }
  }
  free(first);
  free(second);
}

int main(void) {
  static float in[200], out[200], more[200];
  fill(in, 200);
  run(7, 9, in, out, more);
  show(out, sizeof out);
  show(more, sizeof more);
}
