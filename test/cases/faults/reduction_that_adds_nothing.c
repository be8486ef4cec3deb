// Under `reduction(+ : sum)`, `sum` is the thread's copy, also where the body only reads or assigns it.
// refused: sum workers
// with-openmp
#include "case.h"

int reads(const int *in, int *out, int n) {
  int sum = 7;
  #pragma weave vectorize(i)
  #pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) out[i] = in[i] + sum;
  return sum;
}

int assigns(int *out, int n) {
  int workers = 0;
  #pragma weave split(i, 2)
  #pragma omp parallel for reduction(+ : workers) num_threads(2) schedule(static)
  for (int i = 0; i < n; i++) {
    workers = 1;
    for (int j = 0; j < n; j++) out[i * n + j] = 1;
  }
  return workers;
}

int main(void) {
  int in[64], out[64];
  fill_int(in, 64, 100);
  printf("%d\n", reads(in, out, 64));
  show(out, sizeof out);
  printf("%d\n", assigns(out, 8));
}
