// The argument of __builtin_prefetch steps the iterator through an overloaded operator.
#include <cstdio>
#include <vector>

static long copy(const std::vector<float> &in, float *out, int n) {
  auto next = in.begin();
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) {
    out[i] = *next;
    __builtin_prefetch(&*++next);
  }
  return next - in.begin();
}

int main() {
  float out[4];
  const long used = copy({1, 2, 3, 4, 5}, out, 4);
  std::printf("%ld %g %g\n", used, out[0], out[3]);
}
