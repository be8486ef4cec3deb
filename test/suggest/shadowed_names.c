// The new loops declare a counter and a pointer again, which adds no warning.
// RUN: %loopweave launch --auto --least-gain=0 gcc -O2 -fopenmp -Wshadow -Werror -c %s -o %t.o 2>&1 | count 0
// RUN: nm %t.o | grep GOMP
// RUN: %loopweave launch --auto --least-gain=0 %clang -O2 -fopenmp -Wshadow -Werror -c %s -o %t.o 2>&1 | count 0

void roots(int n, float *out, const float *in) {
  int i;
  for (i = 0; i < n; i++) out[i] = 1 / (in[i] + 2) / (in[i] + 3);
}

void clear(int h, int w, int stride, float *row) {
  for (int y = 0; y < h; y++) {
    for (int x = 0; x < w; x++) row[x] = 0;
    row += stride;
  }
}
