// In a matrix times a vector each lane takes a row, so that no sum changes its order.
// optimized
// occurs: 1 float matrix_tile\[
#include "case.h"

// begin
static void apply(int rows, int n, const float *matrix, const float *x, float *out) {
#pragma weave auto
  for (int i = 0; i < rows; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) sum += matrix[i * n + j] * x[j];
    out[i] = sum;
  }
}
// end

int main(void) {
  static float matrix[203 * 301], x[301], out[203];
  fill(matrix, 203 * 301), fill(x, 301);
  apply(203, 301, matrix, x, out), show(out, sizeof out);
  apply(5, 3, matrix, x, out), show(out, sizeof out);
}
