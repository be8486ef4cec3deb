// A pragma stands before a definition or its brace, whatever kind of function that is.
// trace: (PC){18}
#include "case.h"

#pragma weave fuse split(i, N)
template <int N, class T = float> static T plain(int n, const T *in, T *out) {
  if (n <= 0) return 0;
  std::vector<T> mid(n);
  for (int i = 0; i < n; i++) mid[i] = probe('P', in[i] * 0.3f);
  for (int i = 0; i < n; i++) out[i] = probe('C', mid[i] + 1);
  return out[0];
}

struct Filter {
  int n;
  std::vector<float> mid, out;

  #pragma weave fuse
  Filter(const float *in, int count = {3}) : n{count}, mid(n), out{0, 0, 0} {
    for (int i = 0; i < n; i++) mid[i] = probe('P', in[i]);
    for (int i = 0; i < n; i++) out[i] = probe('C', mid[i] * 2);
  }

  auto run(const float *in) noexcept -> float
  #pragma weave fuse assume(n > 0)
  {
    for (int i = 0; i < n; i++) mid[i] = probe('P', in[i] * 3);
    for (int i = 0; i < n; i++) out[i] += probe('C', mid[i]);
    return out[1];
  }
};

#pragma weave fuse
template <class T> void never_instantiated(T *a) {
  for (int i = 0; i < 3; i++) a[i] = 0;
  for (int i = 0; i < 3; i++) a[i] += 1;
}

#define TWICE for (int pass = 0; pass < 2; pass++)

int main() {
  auto in = floats(3), mid = floats(3), out = floats(3);
  printf("%a %a\n", plain<2>(3, in.data(), out.data()), plain<2>(0, in.data(), out.data()));
  Filter filter(in.data());
  printf("%a\n", filter.run(in.data()));
  #pragma weave fuse
  const auto again = [](const float *from, float *via, float *to) {
    for (int i = 0; i < 3; i++) via[i] = probe('P', from[i] + 1);
    for (int i = 0; i < 3; i++) to[i] += probe('C', via[i]);
  };
  again(in.data(), mid.data(), out.data());
  TWICE
  #pragma weave fuse
  {
    for (int i = 0; i < 3; i++) mid[i] = probe('P', out[i] * 0.3f);
    for (int i = 0; i < 3; i++) out[i] += probe('C', mid[i]);
  }
  show(out);
}
