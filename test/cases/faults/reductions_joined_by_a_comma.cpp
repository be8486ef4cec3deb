// Each side of a comma is an update of its own.
// occurs: 1+ omp\s+parallel
#include "case.h"

// begin
long long tally(int n, const int *in, int *out) {
  long long total = 0;
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++) out[i] += in[i], total += in[i];
  return total;
}
// end

int main() {
  for (int n : {0, 1, 100}) {
    auto in = ints(n), out = ints(n);
    printf("%lld\n", tally(n, in.data(), out.data()));
    show(out);
  }
}
