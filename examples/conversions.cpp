// Widen, widen, add, narrow: an average that cannot overflow. One loop is left, and it keeps every conversion.
//
//   parallel vector for i: out[i] = int((int64_t(a[i]) + int64_t(b[i])) >> 1)
#include "harness.h"

#include <cstdint>
#include <vector>

void conversions(int n, const int *a, const int *b, int *out) {
  std::vector<std::int64_t> wide_a(n), wide_b(n), sum(n);

#pragma fuse split(i, 4096) parallel(io) vectorize(ii) stream(out, 1 << 24)
  {
    for (int i = 0; i < n; i++) wide_a[i] = a[i];
    for (int i = 0; i < n; i++) wide_b[i] = b[i];
    for (int i = 0; i < n; i++) sum[i] = wide_a[i] + wide_b[i];
    for (int i = 0; i < n; i++) out[i] = static_cast<int>(sum[i] >> 1);
  }
}

int main(int argc, char **argv) {
  int n = size_argument(argc, argv, 1, 16000000);
  int *a = random_ints(n, 31), *b = random_ints(n, 31), *out = random_ints(n, 31);
  result(out, sizeof(int) * n);
  while (timing()) conversions(n, a, b, out);
}
