// Dense algebra as textbooks have it.
#include <math.h>

void cholesky(int n, double *a, double *b, double *c) {
#pragma weave auto
  for (int k = 0; k < n; k++) {
    a[k * n + k] = sqrt(a[k * n + k]);
    for (int i = k + 1; i < n; i++) a[i * n + k] /= a[k * n + k];
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j <= i; j++) a[i * n + j] -= a[i * n + k] * a[j * n + k];
  }
}

void lu(int n, double *a, double *b, double *c) {
#pragma weave auto
  for (int k = 0; k < n; k++) {
    for (int j = k + 1; j < n; j++) a[k * n + j] /= a[k * n + k];
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++) a[i * n + j] -= a[i * n + k] * a[k * n + j];
  }
}

void triangular_solve(int n, double *a, double *b, double *c) {
#pragma weave auto
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double rest = b[i * n + j];
      for (int k = 0; k < i; k++) rest -= a[i * n + k] * b[k * n + j];
      b[i * n + j] = rest / a[i * n + i];
    }
}

void triangular_product(int n, double *a, double *b, double *c) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = i; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      b[i * n + j] = sum;
    }
}

void symmetric_product(int n, double *a, double *b, double *c) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += (k <= i ? a[i * n + k] : a[k * n + i]) * b[k * n + j];
}

void symmetric_update(int n, double *a, double *b, double *c) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += b[i * n + k] * b[j * n + k];
      c[i * n + j] += sum;
    }
}
