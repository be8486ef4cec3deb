// Stages that feed each other row by row run together, and one that needs all of its producer does not.
// occurs: 1+ rows_\w*\[
#include "case.h"

// begin
void edges(int h, int w, const float *in, float *out) {
  std::vector<float> rows((h + 2) * w), squared(h * w);
#pragma weave auto
  {
    for (int y = 0; y < h + 2; y++)
      for (int x = 0; x < w; x++) rows[y * w + x] = in[y * (w + 2) + x + 2] - in[y * (w + 2) + x];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) squared[y * w + x] = rows[y * w + x] * rows[(y + 2) * w + x];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) out[y * w + x] = squared[y * w + x] + 1;
  }
}

void elementwise(int n, const float *a, float *out) {
  std::vector<float> sum(n);
#pragma weave auto
  {
    for (int i = 0; i < n; i++) sum[i] = a[i] + 2;
    for (int i = 0; i < n; i++) out[i] = sum[i] * a[i];
  }
}

void turned(int n, const float *a, float *out) {
  std::vector<float> doubled(n * n);
#pragma weave auto
  {
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) doubled[y * n + x] = 2 * a[y * n + x];
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) out[y * n + x] = doubled[x * n + y] + doubled[y * n + x];
  }
}
// end

int main() {
  for (int n : {0, 1, 5, 301}) {
    auto in = floats((n + 2) * (n + 2)), out = floats(n * n);
    edges(n, n, in.data(), out.data());
    show(out);
    elementwise(n * n, in.data(), out.data());
    show(out);
    turned(n, in.data(), out.data());
    show(out);
  }
}
