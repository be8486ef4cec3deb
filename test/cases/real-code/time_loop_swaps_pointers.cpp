// A time loop that swaps its two arrays is skewed and tiled, and leaves the pointers as the original does.
// trace: a+b+a.*
#include "case.h"
#include <utility>

float *with_swap(int steps, int n, float *now, float *next) {
  #pragma weave skew(t, i) tile(t, i, 2, 4)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) next[i] = probe('a' + t, now[i - 1] + now[i + 1]) / 2;
    std::swap(now, next);
  }
  return now;
}

void with_third_pointer(int steps, int n, float *a, float *b) {
  [[maybe_unused]] float *now = a, *next = b;
  #pragma weave parallel(y)
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 0; x < n; x++) next[y * n + x] = (now[(y - 1) * n + x] + now[(y + 1) * n + x]) / 2;
    float *old = now;
    now = next;
    next = old;
  }
  show(now, n * n * sizeof(float));
}

void with_index(int steps, int n, float (*both)[64]) {
  int current = 0;
  #pragma weave parallel(i)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) both[1 - current][i] = (both[current][i - 1] + both[current][i + 1]) / 2;
    current = 1 - current;
  }
  show(both[current], sizeof both[0]);
}

int main() {
  for (int steps : {3, 0, 1, 4})
    for (int n : {20, 0, 3}) {
      auto a = floats(n * n), b = floats(n * n);
      show(with_swap(steps, n, a.data(), b.data()), n * sizeof(float));
      with_third_pointer(steps, n, a.data(), b.data());
      show(a), show(b);
      float both[2][64];
      fill(both[0], 64), fill(both[1], 64);
      with_index(steps, n, both);
    }
}
