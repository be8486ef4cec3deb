// occurs: 1+ omp\s+target\s+teams\s+distribute\s+LOOPWEAVE_OVER_BLOCKS
#include "case.h"

// begin
static int total(int n, const int *in) {
  int sum = 0;
#pragma weave split(i, 4) gpu_blocks(io) gpu_threads(ii) cache(in, io)
  for (int i = 0; i < n; i++) sum += in[i];
  return sum;
}
// end

int main(void) {
  int in[20];
  fill_int(in, 20, 100);
  for (int n = 0; n <= 20; n += 4) {
#pragma omp parallel
#pragma omp single
    printf("%d\n", total(n, in));
  }
}
