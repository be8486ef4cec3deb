// What the last stage needs of the first comes out with a piece that has no integer point.
// occurs: 1+ for \(long jo
#include "case.h"

#include <stdlib.h>

// begin
static void chain(int n, int m, float *first, float *out) {
  const int w = m + 2;
  float *tmp2 = calloc((n + 2) * w, sizeof *tmp2), *tmp3 = calloc((n + 2) * w, sizeof *tmp3);
  float *tmp6 = calloc((n + 2) * w, sizeof *tmp6), *tmp7 = calloc((n + 2) * w, sizeof *tmp7);
  for (int i = 0; i < n + 2; i++)
    for (size_t j = 0; j < (size_t)(m + 4 > 0 ? m + 4 : 0); j++)
      if (m > 4) first[i * (m + 4) + j] = (float)(i + j);
  for (int i = 0; i < n + 2; i++)
    for (int j = i; j < m + 2; j++) {
      tmp2[i * w + j] = first[i * (m + 4) + j + 1] / 3 + first[i * (m + 4) + j + 2];
      tmp3[i * w + j] += first[i * (m + 4) + j] / 3;
    }
  for (int y = 0; y < n + 2; y++)
    for (int x = 0; x <= m + 1; x++) {
      tmp6[y * w + x] = tmp3[y * w + x] + tmp3[(n + 1 - y) * w + x] / 3;
      tmp7[(n + 1 - y) * w + x] += tmp3[y * w + x] * tmp2[y * w + x];
    }
#pragma weave split(j, 4) compute_at(ji)
  for (int i = 0; i < n + 1; i++)
    for (int j = m; j >= 2; j--)
      out[i * w + j] = tmp7[(i + 1) * w + j - 2] + tmp7[i * w + j + 1] + tmp2[i * w + j - 2] + tmp7[(i + 1) * w + j + 1];
  free(tmp2);
  free(tmp3);
  free(tmp6);
  free(tmp7);
}
// end

int main(void) {
  for (int m = 0; m < 12; m += 3) {
    float first[7 * 13], out[7 * 13];
    fill(first, 7 * 13), fill(out, 7 * 13);
    chain(5, m, first, out);
    show(first, sizeof first), show(out, sizeof out);
  }
}
