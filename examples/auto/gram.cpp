// The lower triangle of A times its transpose.
#include "../harness.h"

void gram(int n, int depth, const float *a, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < depth; k++) c[i * n + j] += a[i * depth + k] * a[j * depth + k];
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 900), depth = size_argument(argc, argv, 2, 700);
  float *a = signed_floats(n * depth), *c = signed_floats(n * n);
  result(c, sizeof(float) * n * n);
  while (timing()) gram(n, depth, a, c);
}
