// Tiny loops, a recurrence and loops around an unknown call keep their text, and small loops get no threads.
// occurs: 1 omp simd
// occurs: 0 omp parallel
#include "case.h"

// begin
template <int N> void tiny(const float *a, float *b) {
#pragma weave auto
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) b[i * N + j] += a[j * N + i];
}

void recurrence(int n, float *a) {
#pragma weave auto
  for (int i = 1; i < n; i++) a[i] += 0.5f * a[i - 1];
}

void noisy(int n, const float *a) {
#pragma weave auto
  for (int i = 0; i < n; i++) printf("%a\n", a[i]);
}

void small(const float *a, float *b) {
#pragma weave auto
  for (int y = 0; y < 64; y++)
    for (int x = 0; x < 64; x++) b[y * 64 + x] += a[y * 64 + x];
}
// end

int main() {
  auto a = floats(4096), b = floats(4096);
  tiny<4>(a.data(), b.data());
  recurrence(100, b.data());
  small(a.data(), b.data());
  noisy(20, b.data());
  show(b);
}
