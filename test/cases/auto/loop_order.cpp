// Each sum keeps its order while another loop gets the lanes, the copies or the threads.
// occurs: 6+ if \(parallel :
#include "case.h"

// begin
void by_rows(int n, const float *a, const float *x, float *y) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
}

void by_columns(int n, const float *a, const float *x, float *y) {
#pragma weave auto
  for (int j = 0; j < n; j++) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += a[i * n + j] * x[i];
    y[j] = sum;
  }
}

void running_sums(int n, float *a) {
#pragma weave auto
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++) a[i * n + j] += a[(i - 1) * n + j];
}

void transpose(int n, const float *a, float *b) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[j * n + i] = a[i * n + j];
}

void there_and_back(int n, const float *a, const float *x, float *ax, float *y) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    ax[i] = 0;
    for (int j = 0; j < n; j++) ax[i] += a[i * n + j] * x[j];
    for (int k = 0; k < n; k++) y[k] += a[i * n + k] * ax[i];
  }
}

void down_and_across(int n, float *a, float *b) {
#pragma weave auto
  for (int i = 1; i < n; i++) {
    for (int j = 0; j < n; j++) a[i * n + j] = 0.5f * a[i * n + j] - a[(i - 1) * n + j] / 4;
    for (int k = 1; k < n; k++) b[i * n + k] = 0.5f * b[i * n + k - 1] + a[i * n + k];
  }
}
// end

int main() {
  for (int n : {0, 1, 13, 601}) {
    auto a = floats(n * n), b = floats(n * n), x = floats(n), y = floats(n), z = floats(n);
    by_rows(n, a.data(), x.data(), y.data());
    by_columns(n, a.data(), y.data(), z.data());
    running_sums(n, a.data());
    transpose(n, a.data(), b.data());
    there_and_back(n, b.data(), z.data(), x.data(), y.data());
    show(y);
    down_and_across(n, a.data(), b.data());
    show(b);
  }
}
