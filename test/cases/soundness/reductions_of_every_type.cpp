// Partial results of narrow, wide and floating-point types, each of which would go wrong in its own type's arithmetic.
// optimized
// occurs: 8+ reduction\(
#include "case.h"
#include <algorithm>
#include <cmath>

// begin
unsigned short product(int n, const unsigned short *in) {
  unsigned short all = 0; // So the original never overflows an int.
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) all *= in[i];
  return all;
}

__int128 least(int n, const int *in) {
  __int128 best = (__int128)1 << 100;
#pragma weave split(i, 16) parallel(io) vectorize(ii)
  for (int i = 0; i < n; i++) best = std::min(best, ((__int128)1 << 90) + in[i]);
  return best;
}

void extremes(int n, const float *in, float *results) {
  float sticky = NAN, replaced = NAN, chosen = NAN, infinite = NAN;
#pragma weave parallel(i) reassociate(sticky, replaced, chosen, infinite)
  for (int i = 0; i < n; i++) {
    sticky = std::max(sticky, in[i]);
    replaced = std::min(in[i], replaced);
    chosen = chosen > in[i] ? chosen : in[i];
    infinite = fmaxf(infinite, -INFINITY);
  }
  results[0] = sticky, results[1] = replaced, results[2] = chosen, results[3] = infinite;
}

void by_bin(int n, const float *__restrict in, float *__restrict bins) {
#pragma weave parallel(i) reassociate(bins)
  for (int i = 0; i < n; i++) bins[i % 3] = fminf(bins[i % 3], in[i]);
}
// end

int main() {
  const std::vector<unsigned short> large(99, 65535);
  auto in = floats(99);
  printf("%d %d\n", product(99, large.data()), (int)least(99, ints(99).data()));
  for (const int n : {99, 1, 0}) {
    float results[4], bins[3] = {NAN, NAN, -5};
    extremes(n, in.data(), results);
    by_bin(n, in.data(), bins);
    printf("%a %a %a %a, %a %a %a\n", results[0], results[1], results[2], results[3], bins[0], bins[1], bins[2]);
  }
}
