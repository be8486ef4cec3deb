// Time steps on a square grid, with the OpenMP that their author would add.

void five_points(int n, double *a, double *b, double *c) {
#pragma weave auto
  for (int t = 0; t < 20; t++) {
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        c[y * n + x] =
            0.2 * (b[y * n + x] + b[y * n + x - 1] + b[y * n + x + 1] + b[(y - 1) * n + x] + b[(y + 1) * n + x]);
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        b[y * n + x] =
            0.2 * (c[y * n + x] + c[y * n + x - 1] + c[y * n + x + 1] + c[(y - 1) * n + x] + c[(y + 1) * n + x]);
  }
}

void torus(int n, double *a, double *b, double *c) {
#pragma weave auto
  for (int t = 0; t < 20; t++) {
#pragma omp parallel for
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        c[y * n + x] = 0.25 * (b[y * n + (x + n - 1) % n] + b[y * n + (x + 1) % n] + b[(y + n - 1) % n * n + x] +
                               b[(y + 1) % n * n + x]);
#pragma omp parallel for
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        b[y * n + x] = 0.25 * (c[y * n + (x + n - 1) % n] + c[y * n + (x + 1) % n] + c[(y + n - 1) % n * n + x] +
                               c[(y + 1) % n * n + x]);
  }
}

void copy_back(int n, double *a, double *b, double *c) {
#pragma weave auto
  for (int t = 0; t < 40; t++) {
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        c[y * n + x] = 0.25 * (b[y * n + x - 1] + b[y * n + x + 1] + b[(y - 1) * n + x] + b[(y + 1) * n + x]);
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) b[y * n + x] = c[y * n + x];
  }
}

void staggered(int n, double *a, double *b, double *c) {
#pragma weave auto
  for (int t = 0; t < 40; t++) {
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        b[y * n + x] -= 0.3 * (a[y * n + x] - a[(y - 1) * n + x]);
        c[y * n + x] -= 0.3 * (a[y * n + x] - a[y * n + x - 1]);
      }
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        a[y * n + x] -= 0.3 * (b[(y + 1) * n + x] - b[y * n + x] + c[y * n + x + 1] - c[y * n + x]);
  }
}
