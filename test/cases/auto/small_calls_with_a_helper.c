// The helper has no loop, so the model knows the work, and a call on a few elements still runs the original loops.
// occurs: 1 if \(\(double\)inputs .* >= \d+
// fallback
#include <stdio.h>

static double slope(const double *curve, double y) { return y > curve[0] ? curve[1] : y * (1 - y); }

// begin
void propagate(int inputs, int outputs, const double *restrict weights, const double *restrict errors,
               const double *restrict curve, const double *restrict levels, double *restrict blame) {
#pragma weave auto
  for (int j = 0; j < inputs; j++) {
    double sum = 0;
    for (int k = 0; k < outputs; k++) sum += errors[k] * weights[k * inputs + j];
    blame[j] = slope(curve, levels[j]) * sum;
  }
}
// end

int main(void) {
  static double weights[300 * 200], errors[200], levels[300], blame[300];
  const double curve[2] = {0.5, 0.125};
  for (int i = 0; i < 300 * 200; i++) weights[i] = i % 11, errors[i % 200] = i % 3, levels[i % 300] = i % 5 / 4.0;
  for (int size = 3; size <= 300; size *= 10) {
    propagate(size, size * 2 / 3, weights, errors, curve, levels, blame);
    printf("%a %a\n", blame[1], blame[size - 1]);
  }
}
