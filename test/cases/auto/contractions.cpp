// Products of several spellings get register tiles and packed panels, at sizes that leave partial tiles.
// occurs: 3+ _cache_memory = 
#include "case.h"

// begin
void scaled(int m, int n, int depth, const float *a, const float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++) c[i * n + j] *= 0.5f;
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * depth + k] * b[k * n + j];
  }
}

void dense_layer(int m, int n, int depth, const float *x, const float *w, float *y) {
#pragma weave auto
  for (int row = 0; row < m; row++)
    for (int unit = 0; unit < n; unit++) {
      float sum = 0;
      for (int k = 0; k < depth; k++) sum += x[row * depth + k] * w[unit * depth + k];
      y[row * n + unit] = sum > 0 ? sum : 0;
    }
}

void lower_gram(int n, int depth, const float *a, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * a[j * depth + k];
}

void convolve(int filters, int channels, int n, const float *in, const float *w, float *out) {
#pragma weave auto
  for (int f = 0; f < filters; f++)
    for (int x = 0; x < n; x++)
      for (int c = 0; c < channels; c++)
        for (int d = 0; d < 3; d++) out[f * n + x] += in[c * (n + 2) + x + d] * w[(f * channels + c) * 3 + d];
}
// end

int main() {
  for (int n : {0, 1, 7, 205}) {
    const int m = n / 3 + 1, depth = n + 60;
    auto a = floats(n * depth + depth), b = floats((n + 2) * depth), c = floats(n * n + n), w = floats(m * depth * 3);
    scaled(m, n, depth, a.data(), b.data(), c.data());
    show(c);
    dense_layer(m, n, depth, a.data(), b.data(), c.data());
    show(c);
    lower_gram(n, depth, a.data(), c.data());
    show(c);
    convolve(m, depth, n, b.data(), w.data(), c.data());
    show(c);
  }
}
