// The three operands are blocks of one matrix, whose rows interleave in memory.
// occurs: 1+ parallel
#include "case.h"

void update(int m, int n, int depth, const float *a, int lda, const float *b, int ldb, float *c, int ldc) {
// begin
#pragma weave reorder(i, k, j) parallel(i) vectorize(j)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++) c[i * ldc + j] -= a[i * lda + k] * b[k * ldb + j];
// end
}

int main(void) {
  enum { N = 23 };
  static float whole[N * N];
  fill(whole, N * N);
  for (int cut = 1; cut < N; cut += 7)
    update(N - cut, N - cut, cut, whole + cut * N, N, whole + cut, N, whole + cut * N + cut, N);
  show(whole, sizeof whole);
}
