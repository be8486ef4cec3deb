// A value that two points need is kept once for an inner tile of a fused loop, as it is for an outer one.
// occurs: 1+ omp\s+parallel
// occurs: 0 vector
#include "case.h"

// begin
void kernel(int n, int m, const float *in, float *out) {
  std::vector<float> rows((n + 1) * m);
  for (int y = 1; y < n; y++)
    for (int x = 0; x < m; x++) rows[y * m + x] = in[y * m + x] * 3;
#pragma weave fuse(i, j) split(ij, 8) split(iji, 3) as(part, point) parallel(part) compute_at(part)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) out[i * m + j] = rows[i * m + j] + rows[(i + 1) * m + j];
}
// end

int main() {
  for (int m : {1, 2, 5, 11, 0}) {
    std::vector<float> in = floats(6 * m), out(6 * m);
    kernel(6, m, in.data(), out.data());
    show(out);
  }
}
