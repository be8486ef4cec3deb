// The kernels of algebra.c as calls. LAPACK sees each matrix transposed, and the heavy diagonal needs no pivoting.
#include <cblas.h>
#include <f77blas.h>

void cholesky(int n, double *a, double *b, double *c) {
  int status;
  dpotrf_("U", &n, a, &n, &status);
}

void lu(int n, double *a, double *b, double *c) {
  int pivots[n], status;
  dgetrf_(&n, &n, a, &n, pivots, &status);
}

void triangular_solve(int n, double *a, double *b, double *c) {
  cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, n, 1, a, n, b, n);
}

void triangular_product(int n, double *a, double *b, double *c) {
  cblas_dtrmm(CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, n, n, 1, a, n, b, n);
}

void symmetric_product(int n, double *a, double *b, double *c) {
  cblas_dsymm(CblasRowMajor, CblasLeft, CblasLower, n, n, 1, a, n, b, n, 1, c, n);
}

void symmetric_update(int n, double *a, double *b, double *c) {
  cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, n, 1, b, n, 1, c, n);
}
