// The host finds how far index lists reach, once for all steps, and the guard then tests that nothing overlaps.
// fallback
// crossings: 1 1
// occurs: 4 omp\s+target\s+teams
#include "case.h"

#include <stdlib.h>

// begin
static void gather(int n, const int *index, const float *table, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = table[index[i]] + 1;
}

static void scatter(int n, const int *index, const float *in, float *out) {
#pragma weave gpu
#pragma omp parallel for
  for (int i = 0; i < n; i++) out[index[i]] = in[i];
}

static int power_steps(int n, const int *start, const int *column, const float *value, float *x, float *y) {
  int k = 0;
#pragma weave auto gpu
  for (; k < 40; k++) {
    int large = 0;
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int j = start[i]; j < start[i + 1]; j++) sum += value[j] * x[column[j]];
      y[i] = sum;
    }
    for (int i = 0; i < n; i++) x[i] = y[i] / 2, large += y[i] > 0.001f;
    if (large == 0) break;
  }
  return k;
}
// end

static float *some_floats(int count) {
  float *values = malloc(count * sizeof *values);
  fill(values, count);
  return values;
}

static void report(float *data, int count) {
  show(data, count * sizeof *data);
  fputs("next\n", stderr);
}

int main(void) {
  int index[30], start[11];
  float *table = some_floats(30), *out = some_floats(30), *x = some_floats(10), *y = some_floats(10);
  for (int i = 0; i < 30; i++) index[i] = i * 7 % 30;
  gather(0, NULL, NULL, NULL);
  gather(30, index, table, out);
  report(out, 30);
  gather(30, index, out, out);
  report(out, 30);
  scatter(12, index, table, out);
  report(out, 30);
  for (int i = 0; i < 30; i++) index[i] %= 10;
  for (int i = 0; i <= 10; i++) start[i] = i * i * 3 / 10;
  printf("%d\n", power_steps(10, start, index, table, x, y));
  report(x, 10);
  free(table), free(out), free(x), free(y);
}
