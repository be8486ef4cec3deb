// What the user wrote stays, and auto adds what it lacks.
// occurs: 1 num_threads\(2\)
#include "case.h"

#include <algorithm>

// begin
void tiled(int n, const float *a, float *b) {
#pragma weave tile(y, x, 8, 32) auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) b[y * n + x] += a[y * n + x];
}

float greatest(int n, const float *a) {
  float top = -9;
#pragma weave auto reassociate(top)
  for (int i = 0; i < n; i++) top = std::max(top, a[i]);
  return top;
}

void threaded(int n, const float *a, float *b) {
#pragma weave auto
#pragma omp parallel for num_threads(2)
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++) b[y * n + x] -= 2 * a[y * n + x];
}
// end

int main() {
  for (int n : {0, 3, 500}) {
    auto a = floats(n * n), b = floats(n * n);
    tiled(n, a.data(), b.data());
    threaded(n, a.data(), b.data());
    show(b);
    printf("%a\n", greatest(n * n, b.data()));
  }
}
