// The fill value of a helper's vector is a template parameter, and the caller has a variable of that name.
#include "case.h"

template <int K> void pad(const int *in, int *out, int n) {
  std::vector<int> row(n, K);
  for (int x = 1; x < n; x++) row[x] = in[x];
  for (int x = 0; x < n; x++) out[x] = row[x] * 3;
}

void run(const int *in, int *out, int K, int n) {
  #pragma weave vectorize(x)
  for (int y = 0; y < K; y++) pad<7>(in + y * n, out + y * n, n);
}

int main() {
  std::vector<int> in = ints(100), out(100);
  run(in.data(), out.data(), 9, 10);
  show(out);
}
