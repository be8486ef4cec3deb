// The author's threads vouch for subscripts from data and for an unknown call.
// occurs: 2+ omp.*simd
#include "case.h"

float (*volatile hidden)(float);
static float halve(float x) { return x / 2; }

// begin
void permute(int n, const int *to, const float *weight, float *out) {
  #pragma weave split(i, 8) parallel(io) vectorize(ii)
  #pragma omp parallel for
  for (int i = 0; i < n; i++) out[to[i]] += weight[to[n - 1 - i]];
  #pragma weave split(i, 4) parallel(io) reverse(ii)
  #pragma omp parallel for
  for (int i = 0; i < n; i++) out[to[i]] *= 3;
}

void rows(int h, int w, float (*f)(float), const float *in, float *out) {
  float scale;
  #pragma weave split(y, 2) parallel(yo) vectorize(x)
  #pragma omp parallel for private(scale)
  for (int y = 0; y < h; y++) {
    scale = f(in[y]);
    for (int x = 0; x < w; x++) out[y * w + x] *= scale;
  }
}
// end

int main(void) {
  int to[35];
  float weight[35], out[35];
  for (int i = 0; i < 35; i++) to[i] = i * 4 % 35;
  fill(weight, 35);
  fill(out, 35);
  hidden = halve;
  permute(35, to, weight, out);
  rows(5, 7, hidden, weight, out);
  show(out, sizeof out);
}
