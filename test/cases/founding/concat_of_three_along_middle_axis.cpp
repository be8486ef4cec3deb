// Three pieces are joined along the middle of three axes, in one pass.
// trace: ([ABC]O){54}
#include "case.h"

void join(int m, int p, int q, int n, const float *a, float *out) {
  const int all = p + q + 2;
  std::vector<float> joined(m * all * n);
#pragma fuse
  {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < p; j++)
        for (int k = 0; k < n; k++) joined[(i * all + j) * n + k] = probe('A', a[k] + i);
    for (int i = 0; i < m; i++)
      for (int j = 0; j < q; j++)
        for (int k = 0; k < n; k++) joined[(i * all + p + j) * n + k] = probe('B', a[k] * j);
    for (int i = 0; i < m; i++)
      for (int j = 0; j < 2; j++)
        for (int k = 0; k < n; k++) joined[(i * all + p + q + j) * n + k] = probe('C', a[k] - j);
    for (int i = 0; i < m; i++)
      for (int j = 0; j < all; j++)
        for (int k = 0; k < n; k++) out[(i * all + j) * n + k] = probe('O', joined[(i * all + j) * n + k] * 2);
  }
}

int main() {
  auto a = floats(3), out = floats(54);
  join(2, 3, 4, 3, a.data(), out.data());
  show(out);
}
