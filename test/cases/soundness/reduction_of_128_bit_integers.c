// The starting values of `&` and of a minimum are made from ~0ULL, which has only 64 bits. Clang's output also needs
// libatomic to link.
#include "case.h"

void common(int n, const int *in, unsigned __int128 *mask) {
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++) *mask &= ~((unsigned __int128)1 << in[i]);
}

int main(void) {
  int in[200];
  fill_int(in, 200, 7);
  unsigned __int128 mask = ~(unsigned __int128)0;
  common(200, in, &mask);
  printf("%llx %llx\n", (unsigned long long)(mask >> 64), (unsigned long long)mask);
}
