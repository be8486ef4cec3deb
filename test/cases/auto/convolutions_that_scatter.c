// No loop of these walks the result, until it is sheared.
// optimized
// occurs: 3+ omp parallel
#include "case.h"

// begin
static void convolve(int n, int m, const float *x, const float *h, float *y) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) y[i + j] += x[i] * h[j];
}

static void correlate(int n, int m, const float *x, const float *h, float *y) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) y[i - j + m] += x[i] * h[j];
}

static void upsample(int n, const float *x, const float *h, float *y) {
#pragma weave shear(j, i, 2) reorder(j, i) parallel(j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 5; j++) y[2 * i + j] += x[i] * h[j];
}
// end

static void backward(int outputs, int inputs, int size, int k, const float *w, const float *dy, float *dx) {
  const int inner = size - k + 1;
#pragma weave auto
  for (int o = 0; o < outputs; o++)
    for (int y = 0; y < inner; y++)
      for (int x = 0; x < inner; x++)
        for (int c = 0; c < inputs; c++)
          for (int i = 0; i < k; i++)
            for (int j = 0; j < k; j++)
              dx[(c * size + y + i) * size + x + j] += dy[(o * inner + y) * inner + x] * w[((o * inputs + c) * k + i) * k + j];
}

int main(void) {
  static float x[60000], h[2000], y[60000];
  fill(x, 60000), fill(h, 2000);
  const int sizes[][2] = {{0, 3}, {1, 1}, {5, 1500}, {1300, 700}, {20000, 31}};
  for (int each = 0; each < 5; each++) {
    convolve(sizes[each][0], sizes[each][1], x, h, y);
    correlate(sizes[each][0], sizes[each][1], x, h, y);
    upsample(sizes[each][0], x, h, y);
    backward(3, 2, 28 * each + 25, each + 1, h, x, y);
    show(y, sizeof y);
  }
}
