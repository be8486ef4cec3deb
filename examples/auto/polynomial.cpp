// Evaluates a polynomial at many points by Horner's rule.
#include "../harness.h"

void polynomial(int n, int degree, const double *coefficients, const double *x, double *y) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    double value = 0;
    for (int k = 0; k <= degree; k++) value = value * (x[i] - 0.5) + coefficients[k];
    y[i] = value;
  }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 1000000), degree = size_argument(argc, argv, 2, 40);
  double *coefficients = random_doubles(degree + 1), *x = random_doubles(n), *y = random_doubles(n);
  result(y, sizeof(double) * n);
  while (timing()) polynomial(n, degree, coefficients, x, y);
}
