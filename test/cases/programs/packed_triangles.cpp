// Upper and lower triangles, by a formula or by a running index, through plain pointers.
#include "case.h"

void upper(int n, const float *x, float *packed) {
#pragma weave parallel(i) reverse(i)
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) packed[i * n - i * (i + 1) / 2 + j - i - 1] += x[i] - x[j];
}

void with_diagonal(size_t n, const float *x, float *packed) {
#pragma weave parallel(i) reverse(i)
  for (size_t i = 0; i < n; i++) {
    const size_t row = i * (i + 1) >> 1;
    for (size_t j = 0; j <= i; j++) packed[row + j] += x[i] * x[j];
  }
}

int running(int n, const float *x, float *packed) {
  int k = 2;
#pragma weave parallel(i) reverse(i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) packed[k++] += x[i] + x[j];
  return k;
}

void walking(int n, const float *x, float *packed) {
#pragma weave parallel(i) reverse(i)
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) *packed++ += x[i] / (2 + x[j]);
}

void downwards(int n, const float *x, float *packed) {
  long k = 0;
#pragma weave parallel(i) reverse(i)
  for (int i = n; i > 0; i--)
    for (int j = 0; j < i; j++) packed[k++] += x[j] * float(i);
}

int main() {
  for (int n : {-1, 0, 1, 2, 3, 11}) {
    const int size = n > 0 ? n : 0;
    auto x = floats(size), packed = floats(size * (size + 1) / 2 + 2);
    upper(n, x.data(), packed.data());
    with_diagonal(size, x.data(), packed.data());
    printf("%d\n", running(n, x.data(), packed.data()));
    walking(n, x.data(), packed.data());
    downwards(n, x.data(), packed.data());
    show(packed);
  }
}
