// The matrix products as a user of a BLAS writes them.
#include <cblas.h>

void sgemm(int m, int n, int depth, const float *a, const float *b, float *c) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, depth, 1, a, depth, b, n, 1, c, n);
}

void sgemm_relu(int m, int n, int depth, const float *a, const float *b, const float *bias, float *c) {
  sgemm(m, n, depth, a, b, c);
  // On one thread: OpenBLAS's own threads are still spinning on the other cores, and OpenMP's would compete with them.
  for (long i = 0; i < m; i++) {
#pragma omp simd
    for (long j = 0; j < n; j++) {
      const float biased = c[i * n + j] + bias[j];
      c[i * n + j] = biased > 0 ? biased : 0;
    }
  }
}
