// Inside the loop `sum` is each thread's own copy, which starts at 0. It is a reference here.
// may-refuse
// with-openmp
#include "case.h"

static void spread(int n, int *a, int &sum) {
#pragma weave reverse(i)
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) a[i] = sum;
}

int main() {
  int a[100], sum = 4;
  spread(100, a, sum);
  show(a, sizeof a);
}
