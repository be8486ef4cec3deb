// Add, concatenate, add. The shape changes on the way, and the four nests still become one pass with no temporary.
//
//   parallel for i in [0, 2 * m)
//     vector for j: out[i][j] = i < m ? 2 * (a[i][j] + b[i][j]) : 2 * b[i - m][j]
#include "harness.h"

#include <vector>

void add_concat_add(int m, int n, const float *a, const float *b, float *out) {
  std::vector<float> sum(m * n), joined(2 * m * n);

#pragma fuse parallel(i) vectorize(j) stream(out, 1 << 24)
  {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) sum[i * n + j] = a[i * n + j] + b[i * n + j];
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) joined[i * n + j] = sum[i * n + j];
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) joined[(i + m) * n + j] = b[i * n + j];
    for (int i = 0; i < 2 * m; i++)
      for (int j = 0; j < n; j++) out[i * n + j] = joined[i * n + j] + joined[i * n + j];
  }
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 2048), n = size_argument(argc, argv, 2, 4096);
  float *a = random_floats(m * n), *b = random_floats(m * n), *out = random_floats(2 * m * n);
  result(out, sizeof(float) * 2 * m * n);
  while (timing()) add_concat_add(m, n, a, b, out);
}
