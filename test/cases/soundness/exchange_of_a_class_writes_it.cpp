// std::exchange stores to its first argument, also when that is a class.
// refused: reverse prev
#include <complex>
#include <utility>
#include <cstdio>
using C = std::complex<float>;
C in[4] = {1, 2, 3, 4}, out[4];
int main() {
  C prev = 0;
  #pragma weave reverse(i)
  for (int i = 0; i < 4; i++) out[i] = in[i] - std::exchange(prev, in[i]);
  for (C z : out) std::printf("%g ", z.real());
}
