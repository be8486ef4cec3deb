// Sums into a local, through a pointer, into an element, along rows and into bins.
// occurs: 5+ reduction\(
#include "case.h"

// begin
int total(int m, int n, const int *a) {
  int sum = 3;
#pragma weave gpu
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) sum += a[i * n + j];
  return sum;
}

void greatest(int n, const float *a, float *most) {
#pragma weave split(i, 8) gpu_blocks(io) gpu_threads(ii) reassociate(most)
  for (int i = 0; i < n; i++)
    if (a[i] > *most) *most = a[i];
}

void rows(int m, int n, const int *a, int *sums) {
#pragma weave gpu_blocks(i) gpu_threads(j)
  for (int i = 0; i < m; i++) {
    sums[i] = 0;
    for (int j = 0; j < n; j++) sums[i] += a[i * n + j];
  }
}

void few_rows(int m, int n, const int *a, int *sums) {
#pragma weave gpu(j)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) sums[i] += a[i * n + j];
}

void histogram(int n, const int *a, int *bins) {
#pragma weave gpu
  for (int i = 0; i < n; i++) bins[a[i] & 7]++;
}
// end

int main(void) {
  for (int n = 0; n < 40; n += 13) {
    int a[200], sums[5], bins[8] = {0};
    float values[40], most = -2;
    fill_int(a, 200, 1000), fill(values, 40);
    printf("%d\n", total(5, n, a));
    greatest(n, values, &most), rows(5, n, a, sums), few_rows(5, n, a, sums), histogram(n, a, bins);
    show(&most, sizeof most), show(sums, sizeof sums), show(bins, sizeof bins);
  }
}
