// The loops after an `if` that ends in `continue` are its `else`, whether counters or data decide it.
// occurs: 2+ for \(long to = 0
#include "case.h"

// begin
static void scores(int n, int depth, const float *rows, float *out) {
#pragma weave split(t, 4) parallel(i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (j > i) {
        out[i * n + j] = -1;
        continue;
      }
      float sum = 0;
      for (int t = 0; t < depth; t++) sum += rows[i * depth + t] * rows[j * depth + t];
      out[i * n + j] = sum;
    }
}

static void weighted(int n, int depth, const float *rows, float *out) {
#pragma weave split(t, 4) reverse(i)
  for (int i = 0; i < n; i++) {
    if (rows[i] < 0) {
      out[i] = 0;
      if (rows[i] < -1) continue;
      out[i] = 1;
      continue;
    }
    for (int t = 0; t < depth; t++) out[i] += rows[i * depth + t];
  }
}
// end

int main(void) {
  static float rows[9 * 7], out[9 * 9];
  fill(rows, 9 * 7);
  scores(9, 7, rows, out), show(out, sizeof out);
  weighted(9, 7, rows, out), show(out, sizeof out);
}
