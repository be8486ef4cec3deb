// A call whose argument all lanes share is not made where no lane is on.
// occurs: 1+ i32x|vector_size|omp simd
#include "case.h"

// begin
static void scale(int n, unsigned m, const int *a, int *b) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++)
    if (a[i] > 0 && m != 0) b[i] = a[i] << (__builtin_clz(m) & 7);
}
// end

int main(int argc, char **argv) {
  (void)argv;
  int a[20], b[20] = {0};
  fill_int(a, 20, 9);
  scale(20, argc - 1, a, b);
  show(b, sizeof b);
}
